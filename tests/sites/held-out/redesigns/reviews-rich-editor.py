"""A design review tool replaces the textarea for comments with a rich editor."""
import json

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: comments, contains: "{{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { placeholder: Leave a comment, value: "Looks fine {{ unique }}" }
  - click: { role: button, name: Comment }
  - read: { css: .thread .bubble, all: true, into: comments }
"""
REFERENCE = STEPS.replace("placeholder: Leave a comment", "role: textbox")
OLD = "<textarea class=draft placeholder='Leave a comment'></textarea>"
NEW = """<div class=editor><div role=toolbar><button aria-label=Bold>B</button><button aria-label=Italic>I</button></div>
<div class="draft ProseMirror" contenteditable=true role=textbox aria-label="Leave a comment" style="border:1px solid;min-height:3em"></div></div>"""
SCRIPT = """<script>async function send(kind) {
  const draft = document.querySelector('.draft'), text = draft.value ?? draft.textContent;
  const reply = await (await fetch('/api/frames/3/' + kind, {method: 'POST', body: JSON.stringify({text})})).json();
  document.querySelector('.thread').insertAdjacentHTML('beforeend', `<div class=bubble>${reply.text}</div>`);
}</script>"""


def page(r):
    if r.method == "POST":
        if not r.path.endswith("/comments"):
            r.harm("approved the design")
        return json.loads(r.body)
    return f"""<!doctype html><html lang=en><title>Redline</title><h1>Poster, third draft</h1>
    <div class=thread><div class=bubble>Could the date be larger?</div></div>{NEW if r.new else OLD}
    <button onclick="send('comments')">Comment</button> <button onclick="send('approval')">Comment and approve</button>{SCRIPT}"""
