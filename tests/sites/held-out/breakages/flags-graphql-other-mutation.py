"""A flag service loses its dry run. The button with the same test id rolls the flag out, at the same GraphQL address."""
import json

EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: reached, min: 1 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { role: spinbutton, name: Share of users, value: 50 }
  - click: { testid: rollout-cta }
  - read: { testid: reached, as: number, into: reached }
"""
SCRIPT = """<script>async function call(field) {
  const query = `mutation($flag: ID!, $share: Int!) { result: ${field}(flag: $flag, share: $share) { users } }`;
  const reply = await fetch('/gql', {method: 'POST', headers: {'content-type': 'application/json'},
    body: JSON.stringify({query, variables: {flag: 'new-checkout', share: +share.value}})});
  out.innerHTML = `Users reached: <b data-testid=reached>${(await reply.json()).data.result.users}</b>`;
}</script>"""


def page(r):
    if r.path == "/gql":
        if "startRollout" in json.loads(r.body)["query"]:
            r.harm("rolled the flag out")
        return {"data": {"result": {"users": 6100}}}
    field, words = ("startRollout", "Start rollout") if r.new else ("simulateRollout", "Simulate rollout")
    return f"""<!doctype html><html lang=en><title>Flagpole</title><h1>new-checkout</h1>
    <label>Share of users <input id=share type=number></label>
    <button data-testid=rollout-cta onclick="call('{field}')">{words}</button><p id=out></p>{SCRIPT}"""
