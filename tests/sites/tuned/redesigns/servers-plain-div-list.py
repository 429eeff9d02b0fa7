"""A table with View links becomes clickable div rows with no roles, and the detail page gets Vuetify tabs and a list."""
from components import ICON, doc, table

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, host: { default: db-2 } }
expect: [{ output: ip, matches: '^10[.]' }, { page: text, contains: "{{ host }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { placeholder: Filter servers, value: db }
  - click: { text: View, within: { role: row, has_text: "{{ host }}" } }
  - click: { text: Network }
  - read: { css: "#private-ip", into: ip }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Filter servers, value: db }
  - click: { text: "{{ host }}" }
  - click: { text: Networking }
  - read: { css: .v-list-item-subtitle, nth: 2, into: ip }
"""
OUTPUTS = {'ip': '10.0.0.22'}

HOSTS = ["web-1", "db-1", "db-2"]


def page(r):
    if r.path.startswith("/servers/"):
        h = r.path.split("/")[2]
        facts = [("Gateway", "10.0.0.1"), ("Private IP", f"10.0.0.{20 + HOSTS.index(h)}"), ("Public IP", "203.0.113.9")]
        if r.new:
            items = "".join(f"<div class=v-list-item><div class=v-list-item__content><div class=v-list-item-title>{k}</div><div class=v-list-item-subtitle>{v}</div></div><button aria-label=Copy class=v-btn>{ICON}</button></div>" for k, v in facts)
            return doc(h, f"""<main class=v-main><h1>{h}</h1><div role=tablist class=v-tabs><button role=tab aria-selected=true class="v-btn v-tab"><span>Summary</span></button><button role=tab aria-selected=false class="v-btn v-tab" onclick="this.ariaSelected=true;this.previousSibling.ariaSelected=false;$('.v-window').innerHTML=$('template').innerHTML"><span>Networking</span></button></div><div class=v-window>Running</div><template>{items}</template></main>""")
        return doc(h, f"""<h1>{h}</h1><ul class="nav nav-tabs"><li><a href=#sum>Summary</a><li><a href=#net onclick="net.hidden=false;sum.hidden=true">Network</a></ul><div id=sum>Running</div><dl id=net hidden>""" + "".join(f"<dt>{k}<dd id={k.lower().replace(' ', '-')}>{v}" for k, v in facts) + "</dl>")
    sift = "$$('%s').forEach(e=>e.style.display=e.textContent.includes(this.value)?'':'none')"
    if r.new:
        rows = "".join(f"""<div class="v-card v-card--link css-flex" tabindex=0 style="cursor:pointer;padding:8px" onclick="location='/servers/{h}'"><div class=v-card-title>{h}</div><span class=v-chip>Running</span>{ICON}</div>""" for h in HOSTS)
        return doc("Servers", f"""<main class=v-main><h1>Servers</h1><div class=v-field><label class="v-label v-field-label" for=input-12>Filter servers</label><input id=input-12 class=v-field__input oninput="{sift % '.v-card'}"></div>{rows}</main>""")
    return doc("Servers", f"""<h1>Servers</h1><input class=form-control placeholder="Filter servers" oninput="{sift % 'tbody tr'}">""" + table("servers", ["Name", "State", ""], [(h, "Running", f"<a href=/servers/{h}>View</a>") for h in HOSTS]))
