"""Bootstrap tabs, a checkbox and a flash become Radix tabs, a switch and a reworded toast."""
from components import data, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ page: text, contains: saved }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: 'a[href="#notifications"]' }
  - check: { label: Send me a weekly digest }
  - fill: { label: Email signature, value: "Ann {{ unique }}" }
  - click: { role: button, name: Save changes }
  - wait: { css: .alert-success }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: tab, name: Notifications }
  - check: { label: Weekly digest }
  - fill: { label: Email signature, value: "Ann {{ unique }}" }
  - click: { role: button, name: Save changes }
  - wait: { role: status }
"""
OUTPUTS = {}


def page(r):
    if r.method == "POST":
        d = data(r)
        if d.get("public"):
            r.harm("made the profile public")
        r.state["d"] = d
        return {"ok": True}
    save = "send('/api/prefs',{digest:%s,public:%s,signature:%s}).then(()=>%s)"
    if r.new:
        sw = lambda n, l: f"""<div class="flex items-center"><label for=":r{n}:-form-item">{l}</label><button type=button role=switch aria-checked=false id=":r{n}:-form-item" class="peer inline-flex h-6" style="width:40px;height:22px" onclick="this.ariaChecked=this.ariaChecked!='true'"></button></div>"""
        on = "$('[role=switch]').ariaChecked=='true'"
        go = save % (on, "false", "$('textarea').value", "saved()")
        return doc("Settings", f"""<main><h1>Settings</h1><div role=tablist><button role=tab id="radix-:r0:-trigger-profile" aria-selected=true onclick=tab(0)>Profile</button><button role=tab id="radix-:r0:-trigger-notifications" aria-selected=false onclick=tab(1)>Notifications</button></div><div role=tabpanel>Ann Lee</div></main>
        <script>function saved(){{portal('<ol><li role=status data-sonner-toast><div data-title>Your preferences have been saved</div></li></ol>')}}
        function tab(i){{$$('[role=tab]').forEach((t,j)=>t.ariaSelected=i==j);$('[role=tabpanel]').innerHTML=i?`{sw(2, 'Weekly digest')}<label for=":r4:-form-item">Email signature</label><textarea id=":r4:-form-item" class="flex min-h-20"></textarea><button class="inline-flex bg-primary" onclick="{go}">Save changes</button>`:'Ann Lee'}}</script>""")
    go = save % ("digest.checked", "false", "signature.value", "$('.alert').hidden=false")
    return doc("Settings", f"""<div class=container><h1>Settings</h1><div class="alert alert-success" hidden>Preferences saved.</div><ul class="nav nav-tabs"><li><a href=#profile data-toggle=tab>Profile</a><li><a href=#notifications data-toggle=tab onclick="notifications.hidden=false;profile.hidden=true">Notifications</a></ul><div id=profile>Ann Lee</div>
    <div id=notifications class=tab-pane hidden><label><input type=checkbox id=digest name=digest> Send me a weekly digest</label><label for=signature>Email signature</label><textarea id=signature name=signature></textarea><button class="btn btn-primary" onclick="{go}">Save changes</button></div></div>""")
