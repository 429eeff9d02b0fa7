"""Thai product: specifications move behind a tab (Bootstrap-like anchors)."""

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{output: w, min: 1}]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - read: {css: "#weight", as: number, into: w}
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: {role: link, name: ข้อมูลจำเพาะ}
  - read: {css: "#weight", as: number, into: w}
"""
OUTPUTS = {"w": 850}


def document(body, lang="en"):
    return f'<!doctype html><html lang="{lang}"><meta charset=utf-8><title>App</title><body>{body}'


def page(r):
    spec = "<table><tr><th>น้ำหนัก<td id=weight>850 กรัม<tr><th>ความสูง<td>22 ซม.</table>"
    if not r.new:
        return document("<h1>กาต้มน้ำ</h1><h2>รายละเอียด</h2><p>สแตนเลส</p><h2>ข้อมูลจำเพาะ</h2>" + spec, "th")
    return document(
        '<h1>กาต้มน้ำ</h1><ul class="nav nav-tabs">'
        + "".join(
            f'<li><a href="#" onclick="s({i});return false">{n}</a>'
            for i, n in enumerate(["รายละเอียด", "รีวิว", "ข้อมูลจำเพาะ"])
        )
        + f'</ul><div id=p>สแตนเลส</div><script>function s(i){{p.innerHTML=["สแตนเลส","ยังไม่มีรีวิว",`{spec}`][i]}}</script>',
        "th",
    )
