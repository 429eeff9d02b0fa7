//! Reads `steps.yaml`.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use super::problem::{Invalid, Problem, suggest};
use super::reader::{At, Document};
use super::target::{is_target, target};
use crate::skill::{
    Action, Button, Clicking, DialogAnswer, DragEnd, Http, Keystroke, More, Property, Read,
    ReadField, Scroll, Step, Steps, Tab, ToolCall, Wait, steps_file,
};

pub(super) const ACTIONS: [&str; 22] = [
    "use", "open", "back", "reload", "click", "hover", "check", "uncheck", "fill", "select",
    "press", "drag", "scroll", "upload", "download", "wait", "read", "dialog", "tab", "http",
    "eval", "tool",
];
const PROPERTIES: [(&str, Property); 10] = [
    ("text", Property::Text),
    ("name", Property::Name),
    ("value", Property::Value),
    ("checked", Property::Checked),
    ("enabled", Property::Enabled),
    ("editable", Property::Editable),
    ("focused", Property::Focused),
    ("roles", Property::Roles),
    ("url", Property::Url),
    ("title", Property::Title),
];
pub(super) const OPTIONS: [&str; 7] =
    ["optional", "drop_writes", "timeout", "id", "unless", "with", "hints"];

/// Reads the text of a skill's `steps.yaml` by itself.
pub fn parse_steps(skill: &str, text: &str) -> Result<Steps, Vec<Problem>> {
    let document = Document::unparsed(&steps_file(skill), text.to_owned()).parsed();
    let steps = read_steps(&document);
    if document.errors() == 0 { Ok(steps) } else { Err(document.problems()) }
}

/// One that was typed on a line, as in `click: { text: Go }, optional: true`.
pub fn parse_step(text: &str) -> Result<Step, Invalid> {
    let text = text.trim().trim_start_matches("- ");
    // Outside braces an address needs no quotes, and inside them further keys may follow.
    let read = |text: String| {
        let document = Document::unparsed("the step", text).parsed();
        let read = document.value().and_then(step).filter(|_| document.errors() == 0);
        read.ok_or_else(|| Invalid {
            message: "that is not a step".into(),
            problems: document.problems(),
        })
    };
    read(text.into()).or_else(|fault| read(format!("{{ {text} }}")).or(Err(fault)))
}

/// The steps that could be read.
pub fn read_steps(document: &Document) -> Steps {
    let top = document.top(&["steps", "finally"]);
    let part =
        |key| top.and_then(|top| top.get(key)).iter().flat_map(At::list).filter_map(step).collect();
    let steps = Steps { main: part("steps"), finally: part("finally") };
    if steps.main.is_empty() && document.errors() == 0 {
        document.report(1, "the skill has no steps", "list them under `steps:`");
    }
    steps
}

fn step(at: At) -> Option<Step> {
    if let Some(word) = at.node.text() {
        return match word {
            "back" => Some(Step { line: at.node.line, ..Step::new(Action::Back) }),
            "reload" => Some(Step { line: at.node.line, ..Step::new(Action::Reload) }),
            _ => at.fail(
                format!("\"{word}\" is not a step"),
                "write a step as in `- click: { text: Save }`, with a space after the colon",
            ),
        };
    }
    let named: Vec<_> =
        at.entries().into_iter().filter(|(name, _)| !OPTIONS.contains(name)).collect();
    let (actions, strays): (Vec<_>, Vec<_>) =
        named.into_iter().partition(|(name, _)| ACTIONS.contains(name));
    for (name, _) in &strays {
        let (key, known) =
            if actions.is_empty() { ("step", &ACTIONS[..]) } else { ("key", &OPTIONS[..]) };
        at.key(name)
            .fail::<()>(format!("unknown {key} `{name}`"), suggest(name, known.iter().copied()));
    }
    let action = match actions[..] {
        [(name, argument)] => action(name, argument, at.get("with")),
        [] if strays.is_empty() => {
            at.fail("this step does nothing", format!("add one of: {}", ACTIONS.join(", ")))
        }
        [] => None,
        [(first, _), (second, _), ..] => at.key(second).fail(
            format!("one step has both `{first}` and `{second}`"),
            "start each step with `- `",
        ),
    };
    let (optional, drops_writes) = (at.is_set("optional"), at.is_set("drop_writes"));
    let unless = at.get("unless").and_then(|unless| target(unless, &[]));
    let timeout = at.get("timeout").and_then(|timeout| timeout.duration());
    let id = at.get("id").and_then(|id| id.word());
    let hints =
        at.get("hints").iter().flat_map(At::list).filter_map(|it| target(it, &[])).collect();
    Some(Step {
        action: action?,
        optional,
        drops_writes,
        unless,
        timeout,
        id,
        hints,
        line: at.node.line,
    })
}

fn action(name: &str, at: At, with: Option<At>) -> Option<Action> {
    if let Some(with) = with.filter(|_| name != "use") {
        return with.fail("`with` goes only with `use`", "remove it");
    }
    let valued = |beside: &[&str]| {
        let target = target(at, beside);
        target.zip(at.is_map().then(|| at.need(beside[0], "…")?.template()).flatten())
    };
    Some(match name {
        "use" => Action::Use {
            skill: at.word()?,
            with: with.map(|with| with.templates()).unwrap_or_default(),
        },
        "open" => Action::Open(address(at)?),
        "back" => Action::Back,
        "reload" => Action::Reload,
        "click" => {
            let buttons =
                [("left", Button::Left), ("middle", Button::Middle), ("right", Button::Right)];
            let button = at.get("button").and_then(|button| button.choice(&buttons));
            let count =
                at.get("count").and_then(|count| count.choice(&[("1", 1), ("2", 2), ("3", 3)]));
            let keys = ["Alt", "Control", "Meta", "Shift"].map(|key| (key, key.to_owned()));
            let held = at.get("hold").iter().flat_map(At::one_or_more).collect::<Vec<_>>();
            let hold = held.iter().filter_map(|key| key.choice(&keys)).collect();
            let how = Clicking { count, button, hold, at: at.get("at").and_then(offset) };
            Action::Click { target: target(at, &["count", "button", "hold", "at"])?, how }
        }
        "hover" => Action::Hover(target(at, &[])?),
        "check" => Action::Check(target(at, &[])?),
        "uncheck" => Action::Uncheck(target(at, &[])?),
        "fill" => {
            let typed = at.is_set("typed");
            valued(&["value", "typed"]).map(|(target, value)| Action::Fill {
                target,
                value,
                typed,
            })?
        }
        "select" => valued(&["value"]).map(|(target, value)| Action::Select { target, value })?,
        "press" if !at.is_map() => Action::Press { target: None, key: key(at)? },
        "press" if !is_target(at) => {
            Action::Press { target: None, key: key(at.with_keys(&["key"])?.need("key", "Enter")?)? }
        }
        "press" => {
            let key = at.need("key", "Enter").and_then(key);
            Action::Press { target: Some(target(at, &["key"])?), key: key? }
        }
        "drag" => drag(at)?,
        "scroll" if at.get("by").is_some() => {
            Action::Scroll(Scroll::By { by: offset(at.with_keys(&["by"])?.get("by")?)? })
        }
        "scroll" => Action::Scroll(Scroll::To(target(at, &[])?)),
        "upload" => {
            let (target, file) = valued(&["file"])?;
            if !Path::new(&file)
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
            {
                return at.fail(
                    "a file to upload must lie inside the skill's folder",
                    "put it there, and give its path from there",
                );
            }
            Action::Upload { target, file }
        }
        "download" => {
            let into = at.need("into", "NAME").and_then(output_name);
            Action::Download { target: target(at, &["into"])?, into: into? }
        }
        "wait" => Action::Wait(wait(at)?),
        "read" => Action::Read(read(at)?),
        "dialog" => Action::Dialog(
            at.choice(&[("accept", DialogAnswer::Accept), ("dismiss", DialogAnswer::Dismiss)])?,
        ),
        "tab" if at.is_map() => {
            Action::Tab(Tab::Url(at.with_keys(&["url"])?.need("url", "REGEX")?.pattern()?))
        }
        "tab" => Action::Tab(at.choice(&[
            ("newest", Tab::Newest),
            ("opened", Tab::Opened),
            ("first", Tab::First),
            ("new", Tab::New),
            ("close", Tab::Close),
        ])?),
        "http" => Action::Http(http(at)?),
        "tool" => Action::Tool(tool(at)?),
        _ => {
            let into = at.with_keys(&["script", "into"])?.get("into").and_then(output_name);
            Action::Eval { script: at.need("script", "document.title")?.word()?, into }
        }
    })
}

pub fn address(at: At) -> Option<String> {
    let url = at.template()?.trim().to_owned();
    let lower = url.to_lowercase();
    if ["http://", "https://", "{{", "{%"].iter().any(|start| lower.starts_with(start)) {
        return Some(url);
    }
    at.fail(
        format!("\"{url}\" is not a whole http or https address"),
        "start it with https:// or with \"{{ base_url }}\"",
    )
}

fn key(at: At) -> Option<String> {
    let key = at.template()?;
    match Keystroke::parse(&key) {
        Err(reason) if !key.contains("{{") => {
            at.fail(reason, "name a key as in Enter, ArrowDown, a or Control+k")
        }
        _ => Some(key),
    }
}

pub fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

pub fn is_output_name(name: &str) -> bool {
    is_name(name) && !["unique", "today"].contains(&name)
}

fn output_name(at: At) -> Option<String> {
    let name = at.text()?;
    if is_output_name(&name) {
        return Some(name);
    }
    at.fail(
        format!("\"{name}\" cannot name an output"),
        "use letters, digits and `_`, and neither `unique` nor `today`",
    )
}

fn offset(at: At) -> Option<[i32; 2]> {
    match at.list()[..] {
        [x, y] => Some([x.parse("a whole number", "-40")?, y.parse("a whole number", "-40")?]),
        _ => at.fail("expected two numbers", "write them as in [40, -20], in pixels"),
    }
}

fn drag(at: At) -> Option<Action> {
    let from = at
        .with_keys(&["from", "to", "by"])?
        .need("from", "TARGET")
        .and_then(|from| target(from, &[]));
    let end = match (at.get("to"), at.get("by")) {
        (Some(to), None) => DragEnd::To(target(to, &[])?),
        (None, Some(by)) => DragEnd::By(offset(by)?),
        _ => return at.fail("a drag needs one end", "give either `to: TARGET` or `by: [dx, dy]`"),
    };
    Some(Action::Drag { from: from?, end })
}

fn wait(at: At) -> Option<Wait> {
    if !at.is_map() {
        return at.duration().map(Wait::For);
    }
    if let Some(url) = at.get("url") {
        at.with_keys(&["url"])?;
        return Some(Wait::Url { url: url.pattern()? });
    }
    let hidden =
        at.get("state").and_then(|state| state.choice(&[("visible", false), ("hidden", true)]));
    target(at, &["state"]).map(if hidden == Some(true) { Wait::Hidden } else { Wait::Visible })
}

fn read_field(at: At, beside: &[&str]) -> Option<ReadField> {
    let attribute = at.get("attribute").and_then(|name| name.word());
    let number = at.get("as").and_then(|kind| kind.choice(&[("text", false), ("number", true)]));
    let property = at.get("property").and_then(|name| match attribute {
        Some(_) => name.fail("a read takes `attribute` or `property`, not both", "remove one"),
        None => name.choice(&PROPERTIES),
    });
    let target = target(at, &[beside, &["attribute", "property", "as"]].concat())?;
    Some(ReadField { target, attribute, property, number: number.unwrap_or(false) })
}

fn read(at: At) -> Option<Read> {
    let value = read_field(at, &["into", "all", "fields", "more", "max", "key", "assert"]);
    let into = at.is_map().then(|| at.need("into", "NAME").and_then(output_name)).flatten();
    let named = at.get("fields").iter().flat_map(At::entries).collect::<Vec<_>>();
    let fields: BTreeMap<_, _> = named
        .iter()
        .filter_map(|(name, field)| Some((name.to_string(), read_field(*field, &[])?)))
        .collect();
    let paging = at.get("more").and_then(|more| more.with_keys(&["click", "scroll", "max", "key"]));
    let more = paging.and_then(|more| match (more.get("click"), more.get("scroll")) {
        (Some(next), None) => target(next, &[]).map(More::Click),
        (None, Some(end)) => end.choice(&[("end", More::Scroll(()))]),
        _ => more
            .fail("`more` needs one way to go on", "give either `click: TARGET` or `scroll: end`"),
    });
    let setting = |name| at.get(name).or_else(|| paging?.get(name));
    let max = setting("max").and_then(|max| max.positive()).map(|max| max as usize);
    let key = setting("key").and_then(|key| {
        key.choice(&named.iter().map(|(name, _)| (*name, name.to_string())).collect::<Vec<_>>())
    });
    let all = at.is_set("all") || more.is_some();
    Some(Read {
        value: value?,
        all,
        fields,
        more,
        max,
        key,
        into: into?,
        assert: at.is_set("assert"),
    })
}

fn tool(at: At) -> Option<ToolCall> {
    at.with_keys(&["name", "with", "into"])?;
    let with = at.get("with").iter().flat_map(At::entries).collect::<Vec<_>>();
    let with = with.into_iter().map(|(name, value)| (name.to_owned(), value.json())).collect();
    let into = at.get("into").and_then(output_name);
    Some(ToolCall { name: at.need("name", "search_flights")?.word()?, with, into })
}

fn http(at: At) -> Option<Http> {
    at.with_keys(&[
        "url", "method", "headers", "json", "form", "body", "status", "into", "select",
    ])?;
    let url = at.need("url", "https://…").and_then(address);
    let json = at.get("json").map(|json| json.json());
    let form = at.get("form").map(|form| form.templates());
    let body = at.get("body").and_then(|body| match body.node.text() {
        Some(_) => body.template(),
        None => body.fail("a `body` is text", "put quotes around it, or use `json` or `form`"),
    });
    let bodies = ["json", "form", "body"].iter().filter(|key| at.get(key).is_some()).count();
    if bodies > 1 {
        at.fail::<()>("a request has one body", "keep one of `json`, `form` and `body`");
    }
    let status = at.get("status").map(statuses).unwrap_or_default();
    let methods =
        ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"].map(|method| (method, method));
    let usual = if bodies > 0 { "POST" } else { "GET" };
    let method =
        at.get("method").and_then(|method| method.choice(&methods)).unwrap_or(usual).to_owned();
    let select = at.get("select").and_then(|select| {
        let path = select.template()?;
        match serde_json_path::JsonPath::parse(&path) {
            Err(error) if !path.contains("{{") => select
                .fail(format!("this is not a JSONPath: {error}"), "write it as in $.items[0].name"),
            _ => Some(path),
        }
    });
    let header = |(name, at): (&str, At)| {
        at.header_name(name).and(at.template()).map(|it| (name.to_owned(), it))
    };
    let headers = at.get("headers").iter().flat_map(At::entries).filter_map(header).collect();
    let into = at.get("into").and_then(output_name);
    Some(Http { url: url?, method, headers, json, form, into, select, body, status })
}

fn statuses(list: At) -> Vec<u16> {
    let status = |at: &At| match at.parse("a status", "200, or [301, 308]")? {
        status @ 200..600 => Some(status),
        _ => at.fail("a status is a number from 200 to 599", "write it as in 404"),
    };
    let all = list.one_or_more();
    if all.is_empty() && !list.is_map() {
        list.fail::<()>("`status` names no status", "write it as in 200, or remove it");
    }
    all.iter().filter_map(status).collect()
}
