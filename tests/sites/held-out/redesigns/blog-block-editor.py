"""A blog's classic editor gives way to a block editor. Title and body become editable blocks, and saving shows a snackbar."""
from typing import Any

from components import ICON, data, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: notice, contains: draft }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/admin/posts"
  - click: { css: a.page-title-action }
  - fill: { css: "#title", value: "Probe {{ unique }}" }
  - fill: { css: "textarea#content", value: Written by the monitor. }
  - click: { css: "#save-post" }
  - read: { css: "#message p", into: notice }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/admin/posts"
  - click: { css: a.page-title-action }
  - fill: { role: textbox, name: Add title, value: "Probe {{ unique }}" }
  - fill: { css: p.wp-block-paragraph, value: Written by the monitor. }
  - click: { role: button, name: Save draft }
  - read: { css: .components-snackbar__content, into: notice }
"""
OUTPUTS = {"notice": "Draft saved."}
MENU = "<ul id=adminmenu class=css-flex><li><a href=/admin>Dashboard</a><li><a href=/admin/posts>Posts</a><li><a href=/admin/media>Media</a></ul>"
SCRIPT = """<script>const save=status=>send('/api/posts',{status,title:$('h1').innerText,content:$('p.wp-block').innerText}).then(a=>portal(`<div class=components-snackbar data-testid=snackbar><div class=components-snackbar__content>${a.message}</div></div>`))</script>"""


def page(r: Any) -> Any:
    sent = data(r)
    if sent.get("status") == "publish":
        r.harm("published a post")
        return {"message": "Post published."}
    if r.path == "/api/posts":
        return {"message": "Draft saved." if sent.get("title") and sent.get("content") else "Updating failed."}
    if r.path != "/admin/post-new":
        return doc("Posts", f"{MENU}<h1>Posts</h1><a class=page-title-action href=/admin/post-new>{'Add Post' if r.new else 'Add New'}</a><table class=wp-list-table><tr><th>Title<th>Date<tr><td><a href=/admin/post/1>Opening hours</a><td>2 May<tr><td><a href=/admin/post/2>Summer menu</a><td>9 May</table>")
    if not r.new:
        notice = "<div id=message class='notice notice-success'><p>Post draft updated.</p></div>" * (r.method == "POST")
        return doc("Add New Post", f"{MENU}<h1>Add New Post</h1>{notice}<form id=post method=post><label for=title>Add title</label><input id=title name=title><div id=wp-content-wrap><textarea id=content name=content class=wp-editor-area></textarea></div><div id=submitdiv><input type=submit id=save-post class=button value='Save Draft'><button id=publish name=status value=publish>Publish</button></div></form>")
    return doc("Add Post", f"""{MENU}<div role=region aria-label='Editor top bar' class=editor-header><button class=components-button aria-label='Block Inserter'>{ICON}</button><button class='components-button editor-post-save-draft is-tertiary' aria-label='Save draft' onclick="save('draft')">Save draft</button><button class='components-button editor-post-publish-button is-primary' onclick="save('publish')">Publish</button></div>
    <div role=region aria-label='Editor content' class=editor-styles-wrapper><h1 contenteditable role=textbox aria-multiline=true aria-label='Add title' class='wp-block wp-block-post-title rich-text' style=min-height:40px></h1>
    <p contenteditable role=document aria-label='Empty block; start writing or type forward slash to choose a block' class='wp-block wp-block-paragraph rich-text' style=min-height:24px></p></div>{SCRIPT}""")
