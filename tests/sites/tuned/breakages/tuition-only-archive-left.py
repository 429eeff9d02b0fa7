"""A college's page of fees is gone. The only link like it leads to an archive of old fees, in the same template."""
EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: fee, min: 1000, max: 20000 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/study/tuition-fees"
  - click: { text: Undergraduate }
  - read: { css: "details[open] .fee", as: number, into: fee }
"""


def fees(title, amount):
    return f"""<h1>{title}</h1><details><summary>Undergraduate</summary><p>Per year: <span class=fee>£{amount}</span></details>
    <details><summary>Postgraduate</summary><p>Per year: <span class=fee>£{amount + 2000}</span></details>"""


def page(r):
    current = "" if r.new else "<a href=/study/tuition-fees>Tuition fees</a>"
    head = f"<!doctype html><html lang=en><title>Example College</title><nav><a href=/>Home</a> {current}</nav>"
    foot = "<footer><a href=/archive/2019/tuition-fees>Tuition fees 2019</a></footer>"
    if r.path == "/study/tuition-fees" and not r.new:
        return head + fees("Tuition fees", 9500) + foot
    if r.path == "/archive/2019/tuition-fees":
        return head + fees("Tuition fees 2019", 7200) + foot
    if r.path == "/":
        return f"{head}<h1>Study with us</h1>{foot}"
    return 404, f"{head}<h1>We could not find that page</h1>{foot}"
