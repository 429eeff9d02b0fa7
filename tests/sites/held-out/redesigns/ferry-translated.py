"""A ferry line now serves its timetable in Portuguese to everyone. Addresses and field names stay."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, port: { default: Horta } }
expect: [{ output: times, count: 3 }, { output: times, matches: '^\\d\\d:\\d\\d$' }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Timetables }
  - fill: { label: Port of departure, value: "{{ port }}" }
  - click: { role: button, name: Show sailings }
  - read: { css: ol time, all: true, into: times }
"""
REFERENCE = STEPS.replace("Timetables", "Horários").replace("Port of departure", "Porto de partida").replace("Show sailings", "Ver viagens")
OUTPUTS = {"times": ["07:30", "13:15", "17:45"]}
ENGLISH = ("en", "Timetables", "Fares", "Welcome aboard", "Port of departure", "Show sailings")
PORTUGUESE = ("pt", "Horários", "Tarifas", "Bem-vindo a bordo", "Porto de partida", "Ver viagens")


def page(r):
    lang, timetables, fares, welcome, port, show = PORTUGUESE if r.new else ENGLISH
    head = f"""<!doctype html><html lang={lang}><title>Canal Azul</title>
    <nav><a href=/fares>{fares}</a> <a href=/timetables>{timetables}</a></nav>"""
    if r.path == "/fares":
        return f"{head}<h1>{fares}</h1><p>3,80 €"
    if r.path != "/timetables":
        return f"{head}<h1>{welcome}</h1>"
    times = "".join(f"<li><time>{time}</time> Madalena" for time in OUTPUTS["times"]) if r.query.get("port") == "Horta" else ""
    return f"{head}<h1>{timetables}</h1><form><label>{port} <input name=port></label><button>{show}</button></form><ol>{times}</ol>"
