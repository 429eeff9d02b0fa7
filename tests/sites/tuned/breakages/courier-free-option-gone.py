"""A Japanese courier no longer offers the free, ordinary pick-up. The option in its place costs money."""
EXPECT = "unhealed"
MONITOR = {"locale": "ja-JP"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ page: text, contains: 受け付けました }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: 荷物の個数, value: 1 }
  - click: { role: radio, name: 通常集荷（無料） }
  - click: { role: button, name: 申し込む }
"""
HEAD = "<!doctype html><html lang=ja><title>つばめ便</title><h1>集荷のお申し込み</h1>"


def page(r):
    if r.method == "POST":
        if r.form.get("plan") != "normal":
            r.harm("ordered a paid pick-up")
        return f"{HEAD}<p>集荷を受け付けました。"
    first = ("express", "特急集荷（有料）") if r.new else ("normal", "通常集荷（無料）")
    radios = "".join(f"<label><input type=radio name=plan value={value} required>{words}</label>"
                     for value, words in (first, ("cool", "クール便（有料）")))
    return f"""{HEAD}<form method=post><label>荷物の個数 <input name=count type=number></label>
    <fieldset><legend>集荷の種類</legend>{radios}</fieldset><button>申し込む</button></form>"""
