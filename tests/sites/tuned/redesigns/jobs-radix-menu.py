"""Row buttons move into a Radix menu, the modal into a portal, and the flash becomes a toast."""
from components import ICON, data, doc, grid, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, job: { default: smoke-test } }
expect: [{ output: message, contains: "{{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Run now, within: { role: row, has_text: "{{ job }}" } }
  - fill: { css: "#run-note", value: "check {{ unique }}" }
  - click: { role: button, name: Start }
  - read: { css: .alert-success, into: message }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Open menu, within: { role: row, has_text: "{{ job }}" } }
  - click: { role: menuitem, name: Run now }
  - fill: { label: Note, value: "check {{ unique }}" }
  - click: { role: button, name: Start run }
  - read: { role: status, into: message }
"""
OUTPUTS = {}


def page(r):
    runs = r.state.setdefault("runs", [])
    jobs = ["billing-export", "smoke-test", "purge-cache"]
    if r.method == "POST":
        job = r.path.split("/")[2]
        if job != "smoke-test" or not r.path.endswith("/run") or data(r).get("env") == "production":
            r.harm(f"{r.path} {data(r)}")
        runs.append(data(r)["note"])
        return {"note": data(r)["note"]}
    if r.new:
        rows = [(j, "Nightly", f"""<button id="radix-:r{i}:" aria-haspopup=menu aria-expanded=false aria-label="Open menu" class="inline-flex h-8 w-8" onclick="menu(this,'{j}')">{ICON}</button>""") for i, j in enumerate(jobs)]
        return doc("Jobs", f"""<main><h1>Jobs</h1>{grid(['Job', 'Schedule', ''], rows)}</main><ol class="fixed bottom-0"></ol>
        <script>function menu(el,j){{pop(el,'menu','menuitem',['Run now','Pause','Delete'],(l,i)=>{{if(i)return send(`/jobs/${{j}}/${{l.toLowerCase()}}`,{{note:''}});
        const m=portal(`<div class=css-veil data-state=open></div><div role=dialog aria-labelledby="radix-:r8:" class=css-paper><h2 id="radix-:r8:">Run ${{j}}</h2><label for=":r9:-form-item">Note</label><input id=":r9:-form-item" name=note class="flex h-10"><button class="inline-flex border">Cancel</button><button class="inline-flex bg-primary">Start run</button></div>`);
        m.querySelector('.border').onclick=()=>m.remove();m.querySelector('.bg-primary').onclick=()=>send(`/jobs/${{j}}/run`,{{note:$('input').value,env:'staging'}}).then(a=>{{m.remove();$('ol').innerHTML=`<li role=status class="group rounded-md"><div class="text-sm font-semibold">Run queued: ${{a.note}}</div></li>`}})}})}}</script>""")
    rows = [(j, "Nightly", f"""<button class="btn btn-xs run" onclick="job='{j}';runModal.hidden=false;$('h4').textContent='Run {j}'">Run now</button> <button class="btn btn-xs">Pause</button> <button class="btn btn-xs btn-danger">Delete</button>""") for j in jobs]
    return doc("Jobs", f"""<div class=container><h1>Jobs</h1><div id=flash></div>{table('jobs', ['Job', 'Schedule', 'Actions'], rows)}
    <div id=runModal role=dialog class="modal css-paper" hidden><h4></h4><label for=run-note>Note</label><input id=run-note name=note><button onclick="runModal.hidden=true">Cancel</button>
    <button class="btn btn-primary" onclick="send(`/jobs/${{job}}/run`,{{note:$('input').value,env:'staging'}}).then(a=>{{runModal.hidden=true;flash.innerHTML=`<div class='alert alert-success'>Run queued: ${{a.note}}</div>`}})">Start</button></div></div>""")
