"""A Japanese parcel tracker is rewritten in Next.js. The form is reworded, and the result table becomes a summary with a timeline."""
from typing import Any

from components import doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, number: { default: "482910375566" } }
expect: [{ output: status, matches: "受付|輸送中|配達中|配達完了" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: 荷物のお問い合わせ }
  - fill: { css: "input[name=number01]", value: "{{ number }}" }
  - click: { role: button, name: お問い合わせ開始 }
  - read: { css: td.state, into: status }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: 荷物を追跡 }
  - fill: { label: 送り状番号, value: "{{ number }}" }
  - click: { role: button, name: 追跡する }
  - read: { css: "[class^=Summary_status]", into: status }
"""
OUTPUTS = {"status": "配達中"}
MONITOR = {"locale": "ja-JP"}
EVENTS = [("5月8日 17:02", "荷物受付", "港センター"), ("5月9日 03:40", "輸送中", "中央ベース"), ("5月9日 08:15", "配達中", "北営業所")]


def page(r: Any) -> Any:
    number = r.query.get("trackingNo" if r.new else "number01")
    body = "<h1>みなと便</h1><p>全国へ翌日お届けします。"
    if r.path == "/tracking" and r.new:
        body = "<h1>荷物を追跡</h1><form class=Form_root__k29sL><label for=':R1m:' class=Field_label__x0Pq1>送り状番号</label><input id=':R1m:' name=trackingNo inputmode=numeric class=Field_input__b7TzC placeholder='例：1234-5678-9012'><button class=Button_primary__Qe41a>追跡する</button></form>"
        if number == "482910375566":
            body += f"<section class=Summary_root__a81Lm><h2>{number}</h2><dl><dt>配達状況<dd class=Summary_status__Zp3vd>配達中<dt>お届け予定<dd class=Summary_date__u2Hn8>5月9日 午前中</dl></section><ol class=Timeline_list__m5Rr0>" + "".join(f"<li class=Timeline_item__c9Ye2><time>{at}</time> <b>{what}</b> {where}" for at, what, where in EVENTS) + "</ol>"
    elif r.path == "/tracking":
        body = "<h1>荷物のお問い合わせ</h1><form><table><tr><th>送り状番号<td><input name=number01 size=14></table><input type=submit value=お問い合わせ開始> <input type=reset value=クリア></form>"
        if number == "482910375566":
            body += f"<table class=result><tr><th>送り状番号<th>配達状況<th>お届け予定<tr><td>{number}<td class=state>配達中<td>5月9日 午前中</table>"
    nav = f"<a href=/send>荷物を送る</a> <a href=/tracking>{'荷物を追跡' if r.new else '荷物のお問い合わせ'}</a> <a href=/redelivery>再配達</a> <a href=/contact>お問い合わせ</a>"
    html = f"<div id=__next><header class=Header_root__1fQx9><nav>{nav}</nav></header><main>{body}</main></div>" if r.new else f"<div id=gnavi>{nav}</div><div id=contents>{body}</div>"
    return doc("みなと便", html).replace("lang=en", "lang=ja")
