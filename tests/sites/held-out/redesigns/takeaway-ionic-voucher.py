"""A takeaway's jQuery Mobile site becomes an Ionic app. The basket is a tab, and the voucher form is reworded."""
from typing import Any

from components import ICON, data, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: total, equals: 8.1 }, { page: text, contains: Vegetable korma }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/menu"
  - click: { role: button, name: Add, within: { role: listitem, has_text: Vegetable korma } }
  - click: { role: link, name: Basket }
  - fill: { label: Voucher code, value: TENOFF }
  - click: { role: button, name: Apply }
  - read: { css: "#order-total", as: number, into: total }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/menu"
  - click: { role: button, name: Add Vegetable korma }
  - click: { role: tab, name: Basket }
  - fill: { label: Promo code, value: TENOFF }
  - click: { role: button, name: Apply }
  - read: { css: ion-note, nth: -1, as: number, into: total }
"""
OUTPUTS = {"total": 8.1}
DISHES = [("Onion bhaji", 4.5), ("Vegetable korma", 9.0), ("Pilau rice", 3.2)]
LINKS = {"Menu": "/menu", "Basket": "/basket", "Account": "/account"}
STYLE = "<style>ion-item,ion-tab-bar{display:flex;gap:20px;padding:8px}ion-list,ion-content{display:block}</style>"


def page(r: Any) -> Any:
    if r.path == "/api/orders":
        r.harm("placed an order")
        return {}
    basket = r.headers.get("Cookie", "").partition("basket=")[2]
    if r.path == "/api/basket":
        return 200, {}, {"Set-Cookie": f"basket={basket}{data(r)['dish']}; Path=/"}
    chosen = [DISHES[int(i)] for i in basket]
    subtotal = sum(price for _, price in chosen)
    total = subtotal * (0.9 if r.query.get("code") == "TENOFF" else 1)
    add = """onclick="send('/api/basket',{{dish:{}}})" """.format
    if not r.new:
        body = "<ul class=ui-listview>" + "".join(f"<li class=ui-li-static>{name} £{price:.2f} <button class=ui-btn {add(i)}>Add</button>" for i, (name, price) in enumerate(DISHES)) + "</ul>"
        if r.path == "/basket":
            body = "".join(f"<p>{name} £{price:.2f}" for name, price in chosen) + f"<form><label for=code>Voucher code</label><input id=code name=code><button class=ui-btn>Apply</button></form><p>Total: <b id=order-total>£{total:.2f}</b>"
        return doc("Spice Lane", "<div data-role=navbar>" + " ".join(f"<a class=ui-btn href={url}>{text}</a>" for text, url in LINKS.items()) + f"</div><h1>Spice Lane</h1>{body}")
    line = "<ion-item role=listitem class='item md hydrated'><ion-label>{}</ion-label><ion-note slot=end>£{:.2f}</ion-note>{}</ion-item>".format
    body = "<ion-list role=list>" + "".join(line(name, price, f"<ion-button><button class=button-native aria-label='Add {name}' {add(i)}>{ICON}</button></ion-button>") for i, (name, price) in enumerate(DISHES)) + "</ion-list>"
    if r.path == "/basket":
        body = f"""<ion-list role=list>{''.join(line(*dish, '') for dish in chosen)}</ion-list><form><ion-input><label class=input-wrapper for=ion-input-0><div class=label-text>Promo code</div><input class=native-input id=ion-input-0 name=code></label></ion-input><ion-button><button class=button-native>Apply</button></ion-button></form>
        <ion-list role=list>{line('Subtotal', subtotal, '')}{line('Total', total, '')}</ion-list><ion-button><button class=button-native onclick="send('/api/orders')">Place order</button></ion-button>"""
    tabs = "".join(f"<ion-tab-button><a role=tab class=button-native aria-selected={str(url == r.path).lower()} href={url}>{ICON}<ion-label>{text}</ion-label></a></ion-tab-button>" for text, url in LINKS.items())
    return doc("Spice Lane", f"{STYLE}<ion-app><ion-header role=banner><ion-title>Spice Lane</ion-title></ion-header><ion-content role=main>{body}</ion-content><ion-tab-bar role=tablist>{tabs}</ion-tab-bar></ion-app>")
