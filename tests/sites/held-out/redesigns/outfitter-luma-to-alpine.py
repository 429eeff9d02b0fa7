"""A shop swaps its Knockout theme for one in Alpine and Tailwind. The cart link becomes an icon, and the totals lose their classes."""
from typing import Any

from components import ICON, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: subtotal, equals: 68 }, { page: text, contains: Canvas Duffel }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/canvas-duffel.html"
  - fill: { css: "#qty", value: "2" }
  - click: { css: "#product-addtocart-button" }
  - wait: { css: .message-success }
  - click: { css: a.action.showcart }
  - read: { css: "tr.totals.sub .price", as: number, into: subtotal }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/canvas-duffel.html"
  - fill: { label: Quantity, value: "2" }
  - click: { css: "#product-addtocart-button" }
  - wait: { css: .message.success }
  - click: { css: "#menu-cart-icon" }
  - read: { css: "#cart-totals .text-right", nth: 1, as: number, into: subtotal }
"""
OUTPUTS = {"subtotal": 68}


def page(r: Any) -> Any:
    if r.path == "/checkout/place":
        r.harm("placed an order")
        return doc("Thank you", "<h1>Thank you for your order</h1>")
    if r.method == "POST":
        return 303, "", {"Location": "/canvas-duffel.html?added=1", "Set-Cookie": f"qty={r.form.get('qty', '1')}; Path=/"}
    qty = int(r.headers.get("Cookie", "").partition("qty=")[2] or 0)
    totals = (("sub", "Subtotal", 34 * qty), ("shipping", "Shipping", 5), ("grand", "Order Total", 34 * qty + 5))
    added = "You added Canvas Duffel to your shopping cart."
    if r.new:
        cart = f"<a id=customer-menu aria-label='My Account' href=/account>{ICON}</a> <a id=menu-cart-icon class='relative inline-block' aria-label='Cart, {qty} items' href=/checkout/cart>{ICON}<span x-text=cart.summary_count>{qty}</span></a>"
        message = f"<section id=messages><div class='message success' role=alert><span x-html=message.text>{added}</span></div></section>"
        field = "<label for='qty[14]'>Quantity</label><input id='qty[14]' name=qty type=number value=1 class='form-input w-20'>"
        summary = "<div id=cart-totals>" + "".join(f"<div class='flex pb-2 border-b css-flex'><div class=w-7/12>{label}</div><div class='w-5/12 text-right'>${n}.00</div></div>" for _, label, n in totals) + "</div><form method=post action=/checkout/place><button class='btn btn-primary'>Buy with saved card</button></form>"
    else:
        cart = f"<a href=/account>My Account</a> <a class='action showcart' href=/checkout/cart>My Cart <span class=counter-number>{qty}</span></a>"
        message = f"<div class='message-success success message'>{added}</div>"
        field = "<label for=qty>Qty</label><input id=qty name=qty type=number value=1 class='input-text qty'>"
        summary = "<table class='data table totals'>" + "".join(f"<tr class='totals {c}'><th>{label}<td><span class=price>${n}.00</span>" for c, label, n in totals) + "</table>"
    head = f"<header><a href=/bags>Bags</a> <a href=/tents>Tents</a> <a href=/sale>Sale</a> {cart}</header>"
    if r.path == "/checkout/cart":
        return doc("Shopping Cart", f"{head}<h1>Shopping Cart</h1><p>{qty} × Canvas Duffel <span class=price>$34.00</span></p><h2>Summary</h2>{summary}")
    return doc("Canvas Duffel", f"{head}{message * ('added' in r.query)}<h1>Canvas Duffel</h1><span class=price>$34.00</span><form method=post action=/checkout/cart/add>{field}<button id=product-addtocart-button>Add to Cart</button></form><h2>Related Products</h2><a href=/dry-sack.html>Dry Sack</a> <span class=price>$12.00</span>")
