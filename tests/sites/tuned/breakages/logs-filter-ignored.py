"""A restyled log viewer ignores its level filter. The wanted line is in the unfiltered list too."""
EXPECT = "unhealed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: lines, contains: disk full }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - select: { label: Level, value: error }
  - wait: { text: Showing errors only }
  - read: { css: .line, all: true, into: lines }
"""
LINES = [("error", "disk full"), ("info", "job started"), ("warning", "slow reply"), ("info", "job ended")]
SCRIPT = """<script>async function load() {
  const data = await (await fetch('/api/logs?level=' + level.value)).json();
  scope.textContent = data.level == 'any' ? 'Showing all levels' : `Showing ${data.level}s only`;
  out.innerHTML = data.lines.map(line => `<div class=line>${line.join(': ')}</div>`).join('');
}
load()</script>"""


def page(r):
    if r.path == "/api/logs":
        level = "any" if r.new else r.query["level"]
        return {"level": level, "lines": [line for line in LINES if level in ("any", line[0])]}
    return f"""<!doctype html><html lang=en><title>Tailer</title><h1>worker-2</h1><label for=level>{'Severity' if r.new else 'Level'}</label>
    <select id=level onchange=load()><option>any<option>info<option>warning<option>error</select>
    <p id=scope></p><div id=out style=font-family:monospace></div>{SCRIPT}"""
