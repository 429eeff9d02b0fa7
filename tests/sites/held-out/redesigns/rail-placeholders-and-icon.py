"""A Japanese journey planner turns its placeholders into examples, and its search button into a magnifier."""
EXPECT = "healed"
MONITOR = {"locale": "ja-JP"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, origin: { default: 京都 }, destination: { default: 奈良 } }
expect: [{ output: fare, min: 100 }, { page: text, contains: "{{ origin }} → {{ destination }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { placeholder: 出発駅, value: "{{ origin }}" }
  - fill: { placeholder: 到着駅, value: "{{ destination }}" }
  - click: { text: 検索 }
  - read: { css: .fare, as: number, into: fare }
"""
REFERENCE = STEPS.replace("出発駅", "例：東京").replace("到着駅", "例：横浜").replace("text: 検索", "role: button, name: 経路を検索")
OUTPUTS = {"fare": 720}
HEAD = "<!doctype html><html lang=ja><title>のりかえ案内</title>"
LENS = "<svg width=16 height=16><circle cx=7 cy=7 r=5 fill=none stroke=black /></svg>"


def page(r):
    if r.path == "/route":
        if not (r.query.get("from") and r.query.get("to")):
            return f"{HEAD}<p>駅名を入力してください。"
        return f"{HEAD}<h1>{r.query['from']} → {r.query['to']}</h1><p>所要時間 <span>45分</span> 運賃 <span class=fare>720円</span>"
    first, second = ("例：東京", "例：横浜") if r.new else ("出発駅", "到着駅")
    button = f"<button aria-label=経路を検索>{LENS}</button>" if r.new else "<button>検索</button>"
    return f"""{HEAD}<h1>のりかえ案内</h1><form action=/route>
      <div><span>出発</span><input name=from placeholder={first}></div>
      <div><span>到着</span><input name=to placeholder={second}></div>
      {button}<button type=reset>クリア</button></form>"""
