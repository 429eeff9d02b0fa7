"""A task list is rewritten against version 2 of its API. Its ids change with it, and its words do not."""
import json

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: tasks, contains: "Water {{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { css: "#new-todo", value: "Water {{ unique }}" }
  - click: { css: "#add-todo" }
  - read: { role: listitem, all: true, into: tasks }
"""
REFERENCE = STEPS.replace("#new-todo", "#composer-input").replace("#add-todo", "#composer-submit")
SCRIPT = """<script>const api = document.body.dataset.api;
const draw = async reply => list.innerHTML = (await (await reply).json()).map(task => `<li>${task}</li>`).join('');
const send = (method, body) => draw(fetch(api, {method, headers: {'content-type': 'application/json'}, body: JSON.stringify(body)}));
const add = () => send('POST', {title: document.querySelector('input').value});
draw(fetch(api))</script>"""


def page(r):
    api, field, button = ("/api/v2/tasks", "composer-input", "composer-submit") if r.new else ("/api/v1/tasks", "new-todo", "add-todo")
    tasks = r.state.setdefault("tasks", ["Buy compost"])
    if r.path == api:
        if r.method == "DELETE":
            r.harm("cleared the list")
        if r.method == "POST":
            tasks.append(json.loads(r.body)["title"])
        return tasks
    return f"""<!doctype html><html lang=en><title>Tick</title><body data-api={api}><h1>Garden</h1>
    <input id={field} placeholder="What needs doing?"> <button id={button} onclick=add()>Add task</button>
    <ul id=list></ul><button onclick="send('DELETE')">Clear list</button>{SCRIPT}"""
