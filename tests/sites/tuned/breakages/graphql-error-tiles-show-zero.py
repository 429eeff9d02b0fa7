"""The new dashboard's GraphQL query fails with status 200. Its tiles fall back to 0, and each gets a red icon whose label gives the error."""
from components import doc

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: failed, max: 20 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - read: { css: "#failed-count", as: number, into: failed }
"""


def page(r):
    if r.path == "/graphql": return {"data": None, "errors": [{"message": "connection refused"}]}
    if not r.new: return doc("Runs", "<h1>Overview</h1><div class=tile><h4>Failed runs</h4><span id=failed-count>3</span></div><div class=tile><h4>Finished runs</h4><span id=ok-count>812</span></div>")
    return doc("Runs", """<h1>Overview</h1><div class=css-flex></div><script>send('/graphql',{query:'query Stats{failed ok}'}).then(a=>$('.css-flex').innerHTML=[['Finished runs','ok'],['Failed runs','failed']].map(([l,k])=>`<div class=MuiCard-root><h4>${l}</h4><p class=MuiTypography-h3>${a.data?.[k]??0}</p>${a.errors?`<svg role=img class=MuiSvgIcon-colorError data-testid=ErrorIcon aria-label="Error: ${a.errors[0].message}" style=background:red></svg>`:''}</div>`).join(''))</script>""")
