"""A letting agent moves to utility classes, so nothing in a listing has a meaningful class any more."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: rent, min: 300, max: 5000 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: a.listing-link, has_text: Mill Lane }
  - read: { css: .facts .rent, as: number, into: rent }
"""
REFERENCE = (STEPS.replace("css: a.listing-link", "role: link")
             .replace("css: .facts .rent", """xpath: "//span[.='Monthly rent']/following-sibling::span\""""))
OUTPUTS = {"rent": 925}
FLATS = {"/flats/1": ("Studio, Quay Street", 710), "/flats/2": ("Two bedrooms, Mill Lane", 925)}
HEAD = "<!doctype html><html lang=en><title>Keyhole Lettings</title>"


def page(r):
    def cls(old, new):
        return f'class="{new if r.new else old}"'

    if r.path not in FLATS:
        links = "".join(f"<div><a {cls('listing-link', 'block p-4 hover:bg-slate-50')} href={path}>{flat[0]}</a></div>"
                        for path, flat in FLATS.items())
        return f"{HEAD}<h1>To let</h1>{links}"
    name, rent = FLATS[r.path]
    facts = "".join(f"""<div {cls('fact', 'flex justify-between')}><span {cls('name', 'text-sm text-slate-500')}>{label}</span>
        <span {cls(key, 'font-semibold tabular-nums')}>£{value}</span></div>"""
                    for key, label, value in (("deposit", "Deposit", rent + 140), ("rent", "Monthly rent", rent), ("bills", "Bills", 160)))
    return f"{HEAD}<h1>{name}</h1><div {cls('facts', 'grid gap-2 md:w-1/2')}>{facts}</div>"
