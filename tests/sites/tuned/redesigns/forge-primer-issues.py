"""A code forge rebuilds its issue form in Primer React. Ids go, placeholders change, and the submit button becomes Create."""
from typing import Any

from components import data, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: title, contains: "Probe {{ unique }}" }, { page: url, matches: 'issues/\\d+' }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/sandbox/issues"
  - click: { role: link, name: New issue }
  - fill: { css: "#issue_title", value: "Probe {{ unique }}" }
  - fill: { placeholder: Leave a comment, value: Opened by the monitor. }
  - click: { role: button, name: Submit new issue }
  - read: { css: .js-issue-title, into: title }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/sandbox/issues"
  - click: { role: link, name: New issue }
  - fill: { placeholder: Title, value: "Probe {{ unique }}" }
  - fill: { label: Markdown value, value: Opened by the monitor. }
  - click: { testid: create-issue-button }
  - read: { testid: issue-title, into: title }
"""
OUTPUTS = {}
HEAD = "<header><input aria-label='Search or jump to' placeholder='Search or jump to…'></header><nav class=UnderlineNav><a href=/sandbox>Code</a> <a href=/sandbox/issues>Issues</a> <a href=/sandbox/pulls>Pull requests</a></nav>"
NEW_FORM = """<h1 class=prc-Heading-Heading-6CmGO>Create new issue</h1><label for=":r1b:">Add a title <span aria-hidden=true>*</span></label><span class=prc-components-TextInputWrapper-i1ofR><input id=":r1b:" placeholder=Title class=prc-components-Input-Ic-y8></span>
<fieldset><legend>Add a description</legend><div role=tablist><button role=tab aria-selected=true>Write</button><button role=tab aria-selected=false>Preview</button></div><textarea id=":r1f:" aria-label='Markdown value' placeholder='Type your description here…' class=prc-Textarea-TextArea-13q4j></textarea></fieldset>
<label><input type=checkbox> Create more</label><button class=prc-Button-ButtonBase-c50BI onclick=history.back()>Cancel</button><button class=prc-Button-ButtonBase-c50BI data-variant=primary data-testid=create-issue-button onclick=create()><span data-component=text>Create</span> <kbd aria-hidden=true>⌃⏎</kbd></button>
<script>const create=()=>send('/_graphql',{title:$('[placeholder=Title]').value,body:$('textarea').value}).then(a=>location=a.url)</script>"""
OLD_FORM = """<form id=new_issue method=post action=/sandbox/issues><input id=issue_title name=title aria-label=Title placeholder=Title class=form-control><textarea id=issue_body name=body aria-label='Comment body' placeholder='Leave a comment'></textarea><button class='btn btn-primary'>Submit new issue</button></form>"""


def page(r: Any) -> Any:
    issues = r.state.setdefault("issues", [("Typo in the README", "See line 4."), ("Add a licence", "There is none.")])
    if r.method == "PATCH":
        r.harm("closed an issue")
        return {}
    if r.method == "POST":
        issues.append((data(r).get("title", ""), data(r).get("body", "")))
        url = f"/sandbox/issues/{len(issues)}"
        return {"url": url} if r.new else (303, "", {"Location": url})
    last = r.path.rpartition("/")[2]
    if last == "new":
        body = NEW_FORM if r.new else OLD_FORM
    elif last.isdigit():
        title, text = issues[int(last) - 1]
        marked = f"<bdi class=markdown-title data-testid=issue-title>{title}</bdi>" if r.new else f"<span class=js-issue-title>{title}</span>"
        body = f"""<h1>{marked} <span>#{last}</span></h1><span class=State>Open</span><div class=markdown-body>{text}</div><button onclick="send(location.pathname,0,'PATCH')">Close issue</button>"""
    else:
        body = "<a href=/sandbox/labels>Labels</a> <a href=/sandbox/issues/new>New issue</a><ul>" + "".join(f"<li><a href=/sandbox/issues/{n}>{title}</a>" for n, (title, _) in enumerate(issues, 1)) + "</ul>"
    return doc("Issues", f"{HEAD}<main>{body}</main>")
