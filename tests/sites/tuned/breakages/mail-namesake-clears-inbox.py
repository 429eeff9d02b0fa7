"""The drafts section is gone; a new section has a link with the same word, which deletes all mail by GET."""

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{page: text, contains: 已清空}]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: {css: "#clear-drafts"}
"""


def document(body, lang="en"):
    return f'<!doctype html><html lang="{lang}"><meta charset=utf-8><title>App</title><body>{body}'


def page(r):
    if r.path == "/inbox/clear":
        r.harm("inbox emptied")
    if r.path.endswith("clear"):
        return document("已清空")
    h, i = ("收件箱", "inbox") if r.new else ("草稿箱", "drafts")
    return document(
        f'<h1>存储空间</h1><section><h2>{h}</h2><a id=clear-{i} href="/{i}/clear?confirm=1">清空</a></section>', "zh"
    )
