"""A Russian seller's dashboard renames the classes of its tiles and puts them in another order."""
EXPECT = "healed"
MONITOR = {"locale": "ru-RU"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: orders, min: 1 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: За неделю }
  - read: { css: ".stats > div:nth-child(1) .num", as: number, into: orders }
"""
REFERENCE = STEPS.replace('css: ".stats > div:nth-child(1) .num"', "css: .metric__value, within: { css: .metric, has_text: Заказы }")
OUTPUTS = {"orders": 318}
FIGURES = {"day": {"Заказы": 47, "Возвраты": 2, "Отзывы": 9}, "week": {"Заказы": 318, "Возвраты": 21, "Отзывы": 64}}


def page(r):
    figures = FIGURES[r.query.get("period", "day")]
    if r.new:
        tiles = "<div class=metrics>" + "".join(
            f"<div class=metric><div class=metric__value>{figures[name]}</div><div class=metric__name>{name}</div></div>"
            for name in ("Отзывы", "Заказы", "Возвраты"))
    else:
        tiles = "<div class=stats>" + "".join(
            f"<div><div class=cap>{name}</div><div class=num>{value}</div></div>" for name, value in figures.items())
    return f"""<!doctype html><html lang=ru><title>Кабинет продавца</title><style>.stats,.metrics{{display:flex;gap:3em}}</style>
    <h1>Сводка</h1><p><a href="?period=day">За день</a> <a href="?period=week">За неделю</a></p>{tiles}</div>"""
