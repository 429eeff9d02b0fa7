"""A cloud console moves to Cloudscape. The Reboot button of each row gives way to row selection and one button above the table."""
from typing import Any

from components import data, doc, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, server: { default: canary-1 } }
expect: [{ output: flash, contains: "Rebooting {{ server }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/instances"
  - click: { role: button, name: Reboot, within: { role: row, has_text: "{{ server }}" } }
  - click: { role: button, name: "Yes, reboot" }
  - read: { css: "#flash", into: flash }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/instances"
  - check: { role: radio, within: { role: row, has_text: "{{ server }}" } }
  - click: { role: button, name: Reboot }
  - click: { role: button, name: Reboot, within: { role: dialog } }
  - read: { css: "[class^=awsui_flash-message]", into: flash }
"""
OUTPUTS = {"flash": "Rebooting canary-1"}
SERVERS = [("db-primary", "Running", "m5.large"), ("canary-1", "Running", "t3.micro"), ("web-2", "Running", "t3.medium")]
OLD_SCRIPT = """<script>function ask(name){window.box=portal(`<div class='modal css-paper' role=dialog><p>Reboot ${name}?</p><button onclick=box.remove()>Cancel</button><button class='btn btn-warning'>Yes, reboot</button></div>`);
$('.btn-warning').onclick=()=>send('/api/reboot',{name}).then(a=>{box.remove();$('#flash').textContent=a.message})}</script>"""
NEW_SCRIPT = """<script>function ask(verb){const name=$(':checked').value;window.box=portal(`<div class=css-veil></div><div role=dialog aria-label='${verb} instance' class='awsui_dialog_1d2i7 css-paper'><h2>${verb} instance</h2><p>${verb} ${name}?</p><button class=awsui_variant-link_vjswe onclick=box.remove()>Cancel</button><button class=awsui_variant-primary_vjswe>${verb}</button></div>`);
box.querySelector('button:last-child').onclick=()=>send('/api/'+verb.toLowerCase(),{name}).then(a=>{box.remove();$('[aria-label=Notifications]').innerHTML=`<div role=group class=awsui_flash_1q84n><div class=awsui_flash-message_1q84n>${a.message}</div></div>`})}</script>"""


def page(r: Any) -> Any:
    if r.method == "POST":
        name = data(r).get("name")
        if (r.path, name) != ("/api/reboot", "canary-1"):
            r.harm(f"sent {r.path} for {name}")
        return {"message": f"{'Rebooting' if r.path == '/api/reboot' else 'Terminating'} {name}"}
    nav = "<nav><a href=/instances>Instances</a> <a href=/volumes>Volumes</a> <a href=/networks>Networks</a></nav>"
    if not r.new:
        rows = [(*server, f"""<button class='btn btn-xs' onclick="ask('{server[0]}')">Reboot</button>""") for server in SERVERS]
        return doc("Instances", f"{nav}<div id=flash></div><h1>Instances</h1>{table('instances', ['Name', 'State', 'Type', ''], rows)}{OLD_SCRIPT}")
    buttons = "".join(f"""<button disabled class='awsui_button_vjswe awsui_variant-normal_vjswe' onclick="ask('{verb}')"><span class=awsui_content_vjswe>{verb}</span></button>""" for verb in ("Reboot", "Terminate"))
    body = "".join(f"""<tr class=awsui_row_wih1l><td><input type=radio name=selection value={name} aria-label='Select {name}' onchange="$$('button').forEach(b=>b.disabled=false)"><th scope=row><a href=/instances/{name}>{name}</a><td>{state}<td>{size}""" for name, state, size in SERVERS)
    return doc("Instances", f"{nav}<main><div role=region aria-label=Notifications></div><h1>Instances <span class=awsui_counter_2qdw9>(3)</span></h1>{buttons} <a href=/launch>Launch instance</a><table class=awsui_table_wih1l aria-label=Instances><thead><tr><th><th>Name<th>Instance state<th>Instance type<tbody>{body}</table></main>{NEW_SCRIPT}")
