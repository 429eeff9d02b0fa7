"""A build server shows its pipelines as cards, where it had a table."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, pipeline: { default: nightly } }
expect: [{ output: minutes, min: 1, max: 90 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Pipelines }
  - read: { css: td.duration, within: { role: row, has_text: "{{ pipeline }}" }, as: number, into: minutes }
"""
REFERENCE = STEPS.replace("td.duration", ".run-duration").replace("role: row", "role: article")
OUTPUTS = {"minutes": 41}
RUNS = [("deploy", 6, 1), ("nightly", 41, 4), ("lint", 2, 3)]
HEAD = "<!doctype html><html lang=en><title>Forgeline</title><nav><a href=/>Overview</a> <a href=/pipelines>Pipelines</a></nav>"


def page(r):
    if r.path != "/pipelines":
        return f"{HEAD}<h1>Overview</h1><p>All runners are online."
    if r.new:
        cards = "".join(f"""<article class=run><h2>{name}</h2><dl><dt>Queued<dd class=run-queued>{queued} min
            <dt>Duration<dd class=run-duration>{took} min</dl></article>""" for name, took, queued in RUNS)
        return f"{HEAD}<h1>Pipelines</h1><div style='display:flex;gap:2em'>{cards}</div>"
    rows = "".join(f"<tr><td>{name}<td class=queued>{queued} min<td class=duration>{took} min" for name, took, queued in RUNS)
    return f"{HEAD}<h1>Pipelines</h1><table><thead><tr><th>Name<th>Queued<th>Duration<tbody>{rows}</table>"
