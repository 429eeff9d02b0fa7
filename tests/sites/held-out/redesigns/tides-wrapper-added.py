"""A tide table gains a layout wrapper and a sidebar, which breaks paths copied from the browser's tools."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: height, min: 0.1, max: 12 }, { page: title, contains: North Quay }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { xpath: "/html/body/div[2]/ul/li[2]/a" }
  - read: { xpath: "/html/body/div[2]/p[1]/b", as: number, into: height }
"""
REFERENCE = STEPS.replace("/html/body/div[2]", "//main")
OUTPUTS = {"height": 5.4}
STATIONS = {"/east": ("East Pier", 4.9, 0.8), "/north": ("North Quay", 5.4, 1.1), "/bar": ("Sand Bar", 3.7, 0.4)}


def page(r):
    title = "Stations"
    body = "<ul>" + "".join(f"<li><a href={path}>{station[0]}</a>" for path, station in STATIONS.items()) + "</ul>"
    if r.path in STATIONS:
        title, high, low = STATIONS[r.path]
        body = f"<p>High water: <b>{high} m</b></p><p>Low water: <b>{low} m</b></p>"
    content = f"<div>Harbour tides</div><div><h1>{title}</h1>{body}</div>"
    if r.new:
        content = f"""<div id=root><header>Harbour tides</header><div style=display:flex>
        <aside><p>Wind: <b>12 kn</b></p></aside><main><h1>{title}</h1>{body}</main></div></div>"""
    return f"<!doctype html><html lang=en><title>{title}</title><body>{content}"
