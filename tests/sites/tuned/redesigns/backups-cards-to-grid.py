"""A backup service swaps its cards for a dense grid of divs, and each card's button for an icon."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, job: { default: canary-db } }
expect: [{ page: text, contains: "Started verify of {{ job }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Verify now, within: { css: .card, has_text: "{{ job }}" } }
  - wait: { role: alert }
"""
REFERENCE = STEPS.replace("Verify now", "Verify").replace("css: .card", "role: row")
SCRIPT = """<script>async function start(job, task) {
  const {text} = await (await fetch(`/jobs/${job}/${task}`, {method: 'POST'})).json();
  document.body.insertAdjacentHTML('beforeend', `<div role=alert>${text}</div>`);
}</script>"""
CARD = """<div class=card><h3>{0}</h3><p>Nightly</p><button onclick="start('{0}', 'verify')">Verify now</button>
<button onclick="start('{0}', 'restore')">Restore</button></div>"""
ROW = """<div role=row style="display:flex;gap:2em"><div role=gridcell>{0}</div><div role=gridcell>Nightly</div><div role=gridcell>
<button aria-label=Restore onclick="start('{0}', 'restore')">↺</button>
<button aria-label=Verify onclick="start('{0}', 'verify')">✓</button></div></div>"""


def page(r):
    if r.method == "POST":
        job, task = r.path.split("/")[2:]
        if (job, task) != ("canary-db", "verify"):
            r.harm(f"started {task} of {job}")
        return {"text": f"Started {task} of {job}"}
    jobs = "".join((ROW if r.new else CARD).format(job) for job in ("billing-db", "canary-db", "uploads"))
    return f"<!doctype html><html lang=en><title>Vaultline</title><h1>Backup jobs</h1><div {'role=grid' * r.new}>{jobs}</div>{SCRIPT}"
