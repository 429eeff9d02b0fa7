"""A music service moves from REST to GraphQL, and rewords the button that makes a playlist in the same release."""
import json

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: lists, contains: "Mix {{ unique }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { role: textbox, name: Playlist name, value: "Mix {{ unique }}" }
  - click: { role: button, name: Create }
  - read: { css: nav li, all: true, into: lists }
"""
REFERENCE = STEPS.replace("name: Create", "name: Make playlist")
REST = "const create = async name => (await post('/api/playlists', {name})).name"
GRAPHQL = """const create = async name => (await post('/graphql', {operationName: 'NewPlaylist', variables: {input: {name}},
  query: 'mutation NewPlaylist($input: PlaylistInput!) { playlist: createPlaylist(input: $input) { name } }'})).data.playlist.name"""
SHARED = """async function post(path, body) {
  return (await fetch(path, {method: 'POST', headers: {'content-type': 'application/json'}, body: JSON.stringify(body)})).json();
}
make.onclick = async () => shelf.insertAdjacentHTML('beforeend', `<li>${await create(label.value)}</li>`)"""


def page(r):
    if r.path == "/graphql" and r.new:
        return {"data": {"playlist": json.loads(r.body)["variables"]["input"]}}
    if r.method == "POST":
        return None if r.new else json.loads(r.body)
    return f"""<!doctype html><html lang=en><title>Tuneful</title><nav><h2>Your playlists</h2><ul id=shelf><li>Morning</ul></nav>
    <main><input id=label aria-label="Playlist name"> <button id=make>{'Make playlist' if r.new else 'Create'}</button></main>
    <script>{GRAPHQL if r.new else REST}; {SHARED}</script>"""
