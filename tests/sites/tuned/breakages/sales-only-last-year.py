"""This month's sales fail to load; a new tab of last year's has the same label."""

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{output: t, min: 1}]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - read: {css: "#total", as: number, into: t}
"""


def document(body, lang="en"):
    return f'<!doctype html><html lang="{lang}"><meta charset=utf-8><title>App</title><body>{body}'


def page(r):
    if not r.new:
        return document("<h1>매출</h1><h2>이번 달</h2><dl><dt>합계<dd id=total>4,200원</dl>", "ko")
    return document(
        '<h1>매출</h1><div role=tablist><button role=tab aria-selected=true>이번 달</button><button role=tab aria-selected=false aria-controls=b onclick="a.hidden=true;b.hidden=false">작년</button></div><div id=a role=tabpanel><h2>이번 달</h2><p>데이터를 불러오지 못했습니다</p></div><div id=b role=tabpanel hidden><h2>작년</h2><dl><dt>합계<dd class=v>91,000원</dl></div>',
        "ko",
    )
