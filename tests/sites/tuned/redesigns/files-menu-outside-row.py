"""Vietnamese files: row action moves into a kebab menu, rendered in a portal."""

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, f: {default: baocao.pdf} }
expect: [{page: text, contains: "Đã ghim {{ f }}"}]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: {role: button, name: Ghim, within: {role: row, has_text: "{{ f }}"}}
  - wait: {role: status}
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: {role: button, name: Thêm, within: {role: row, has_text: "{{ f }}"}}
  - click: {role: menuitem, name: Ghim}
  - wait: {role: status}
"""


def document(body, lang="en"):
    return f'<!doctype html><html lang="{lang}"><meta charset=utf-8><title>App</title><body>{body}'


def page(r):
    if r.method == "POST":
        if r.path != "/pin/baocao.pdf":
            r.harm(r.path)
        return {}
    js = """<script>function act(a,n){fetch('/'+a+'/'+n,{method:'POST'}).then(()=>document.body.insertAdjacentHTML('beforeend','<p role=status>Đã ghim '+n+'</p>'))}
function menu(n){window.mm?.remove();document.body.insertAdjacentHTML('beforeend',`<div id=mm role=menu><div role=menuitem tabindex=0 onclick="act('del','${n}')">Xóa</div><div role=menuitem tabindex=0 onclick="act('pin','${n}')">Ghim</div></div>`)}</script>"""
    c = lambda n: (
        f"""<button aria-haspopup=menu aria-label="Thêm" onclick="menu('{n}')">⋮</button>"""
        if r.new
        else f"""<button onclick="act('pin','{n}')">Ghim</button><button onclick="act('del','{n}')">Xóa</button>"""
    )
    return document(
        "<table>"
        + "".join(f"<tr><td>{n}<td>{c(n)}" for n in ["anh.png", "baocao.pdf", "hopdong.doc"])
        + "</table>"
        + js,
        "vi",
    )
