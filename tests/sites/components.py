"""Markup in the manner of the common component libraries, for cases to share."""

import json

CSS = """<style>body{font:15px sans-serif;margin:16px}svg{width:18px;height:18px}td,th{padding:6px 12px}
.MuiFormControl-root{position:relative;margin:18px 0;width:280px}.MuiInputLabel-root{position:absolute;top:-9px;left:8px;font-size:12px;background:#fff;pointer-events:none}
.MuiInputBase-input{box-sizing:border-box;width:100%;padding:10px;border:1px solid #999;min-height:38px}
.css-native{position:absolute;left:0;bottom:0;opacity:0;pointer-events:none;width:100%}
.css-veil{position:fixed;inset:0;background:#0005;z-index:10}.css-paper{position:fixed;top:90px;left:35%;background:#fff;padding:20px;z-index:11;min-width:300px}
.css-pop{position:fixed;background:#fff;border:1px solid #999;z-index:21;margin:0;padding:4px;list-style:none}.css-pop>*{padding:6px 20px;cursor:pointer}
div[role=row]{display:flex}div[role=row]>div{width:170px;padding:6px}.css-flex{display:flex;gap:24px}[role=tab]{cursor:pointer}</style>"""
JS = """<script>const $=s=>document.querySelector(s),$$=s=>[...document.querySelectorAll(s)];
const portal=h=>{const d=document.createElement('div');d.innerHTML=h;document.body.append(d);return d};
const send=(u,b,m='POST')=>fetch(u,{method:m,headers:{'content-type':'application/json'},body:JSON.stringify(b)}).then(r=>r.json());
function pop(el,role,item,labels,pick){const b=el.getBoundingClientRect();el.setAttribute('aria-expanded','true');
const d=portal(`<div class=css-veil style="background:none;z-index:20" aria-hidden=true></div><ul role=${role} id=":rp:" tabindex=-1 class=css-pop style="left:${b.left}px;top:${b.bottom}px">${labels.map(l=>`<li role=${item} tabindex=-1 class=css-1km1ehz>${l}</li>`).join('')}</ul>`);
el.setAttribute('aria-controls',':rp:');const shut=()=>{d.remove();el.setAttribute('aria-expanded','false');el.removeAttribute('aria-controls')};
d.firstChild.onclick=shut;d.onkeydown=e=>e.key=='Escape'&&shut();d.lastChild.focus();
d.querySelectorAll('li').forEach((li,i)=>li.onclick=()=>{shut();pick(labels[i],i)})}
function choose(el){const o=JSON.parse(el.dataset.o);pop(el,'listbox','option',Object.values(o),(l,i)=>{el.textContent=l;el.nextElementSibling.value=Object.keys(o)[i];el.dispatchEvent(new Event('pick'))})}</script>"""
ICON = '<svg aria-hidden=true viewBox="0 0 24 24"><path d="M4 4h16v16H4z"/></svg>'
BTN = 'class="MuiButtonBase-root MuiButton-root css-1hw9j7s"'


def doc(title, body):
    return f"<!doctype html><html lang=en><title>{title}</title>{CSS}{JS}<body>{body}"


def field(n, label, more=""):
    return f"""<div class="MuiFormControl-root css-i44wyl"><label class="MuiInputLabel-root css-1jy569b" for=":r{n}:">{label}</label><div class="MuiInputBase-root css-1v4ccyo"><input id=":r{n}:" class="MuiInputBase-input css-1x5jdmq" {more}></div></div>"""


def select(n, label, name, options):
    first = next(iter(options))
    return f"""<div class="MuiFormControl-root css-i44wyl"><label class="MuiInputLabel-root css-1jy569b" id=":r{n}:-label">{label}</label><div class="MuiInputBase-root css-fvipm8"><div role=combobox tabindex=0 id=":r{n}:" aria-haspopup=listbox aria-expanded=false aria-labelledby=":r{n}:-label" class="MuiSelect-select MuiInputBase-input css-qiwgdb" data-o='{json.dumps(options)}' onclick=choose(this)>{options[first]}</div><input class=css-native aria-hidden=true tabindex=-1 name={name} value={first}></div></div>"""


def grid(head, rows):
    cells = lambda role, row: "<div role=row class=MuiDataGrid-row>" + "".join(f"<div role={role} class=MuiDataGrid-cell>{c}</div>" for c in row) + "</div>"
    return "<div role=grid class='MuiDataGrid-root css-1kwdphh'>" + cells("columnheader", head) + "".join(cells("gridcell", row) for row in rows) + "</div>"


def table(name, head, rows):
    return f"<table id={name} class='table table-striped'><thead><tr>" + "".join(f"<th>{c}" for c in head) + "<tbody>" + "".join("<tr>" + "".join(f"<td>{c}" for c in row) for row in rows) + "</table>"


def data(r):
    return json.loads(r.body) if r.body[:1] == b"{" else r.form


HEAD = "<!doctype html><html lang=en><meta charset=utf-8><title>App</title>"
SEND = """<script>async function send(u, b, m, h) { const r = await fetch(u, {method: m || 'POST', headers: {'content-type': 'application/json', ...h}, body: JSON.stringify(b)});
document.getElementById('out').textContent = (await r.json()).msg }</script><p id=out role=status></p>"""
API = """<script>const $=s=>document.querySelector(s);async function api(u,b,m){return (await fetch(u,b||m?{method:m||'POST',headers:{'content-type':'application/json'},body:b&&JSON.stringify(b)}:{})).json()}
const say=r=>out.textContent=r.msg</script>"""


def tool(r, body):
    """An app of one page. Its script gets `N`, which is 1 on the new site, and `ST`, what was posted to `/state`."""
    if r.path == "/":
        return f"{HEAD}{API}<script>const N={int(r.new)},ST={json.dumps(r.state)}</script>{body}"
    sent = json.loads(r.body or "{}")
    if r.path.endswith("/state"):
        r.state.update(sent)
    return {"msg": "Got " + " ".join(str(value) for value in [*sent.values(), *r.query.values()])}
