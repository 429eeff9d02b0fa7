"""A Korean grocer shortens the words of its basket button and restyles its tiles. The request stays."""
import json

EXPECT = "healed"
MONITOR = {"locale": "ko-KR"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, product: { default: 두부 } }
expect: [{ output: basket, contains: "{{ product }}" }, { output: basket, count: 1 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: 장바구니에 추가, within: { css: .goods, has_text: "{{ product }}" } }
  - read: { css: "#basket li", all: true, into: basket }
"""
REFERENCE = STEPS.replace("장바구니에 추가", "담기").replace(".goods", ".product-tile")
OUTPUTS = {"basket": ["두부"]}
GOODS = ["콩나물", "두부", "참기름"]
SCRIPT = """<script>async function post(path, id) {
  const reply = await fetch(path, {method: 'POST', headers: {'content-type': 'application/json'}, body: JSON.stringify({id, qty: 1})});
  basket.insertAdjacentHTML('beforeend', `<li>${(await reply.json()).name}</li>`);
}</script>"""


def page(r):
    if r.method == "POST":
        id = json.loads(r.body)["id"]
        if (r.path, id) != ("/api/cart", 1):
            r.harm(f"sent {r.path} for product {id}")
        return {"name": GOODS[id]}
    tile, words = ("product-tile", "담기") if r.new else ("goods", "장바구니에 추가")
    tiles = "".join(f"""<div class={tile}><h3>{name}</h3><button onclick="post('/api/cart', {id})">{words}</button>
        <button onclick="post('/api/orders', {id})">바로 구매</button></div>""" for id, name in enumerate(GOODS))
    return f"<!doctype html><html lang=ko><title>새벽마트</title><h1>오늘의 상품</h1>{tiles}<h2>장바구니</h2><ul id=basket></ul>{SCRIPT}"
