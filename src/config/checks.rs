//! Reads the checks of a contract.

use super::problem::suggest;
use super::reader::{At, unknown_name};
use crate::skill::{Check, PagePart, RolesPattern, Subject, TIMINGS, Test};

const SUBJECTS: [&str; 4] = ["output", "page", "header", "timing"];
const TESTS: [&str; 11] = [
    "equals", "contains", "lacks", "matches", "min", "max", "count", "schema", "roles", "not",
    "judge",
];
const PARTS: [(&str, PagePart); 6] = [
    ("url", PagePart::Url),
    ("title", PagePart::Title),
    ("text", PagePart::Text),
    ("status", PagePart::Status),
    ("cls", PagePart::Cls),
    ("console_errors", PagePart::ConsoleErrors),
];

/// The names that a contract's checks may use.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub inputs: &'a [&'a str],
    /// Nothing where the steps could not be read, and any name may exist.
    pub steps: Option<StepNames<'a>>,
}

#[derive(Clone, Copy)]
pub struct StepNames<'a> {
    pub outputs: &'a [&'a str],
    /// Those of the steps before the checks.
    pub ids: &'a [&'a str],
}

/// The key that a list of checks stands under.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Expect,
    Warn,
    Outcome,
}

pub fn checks(list: At, names: Names, section: Section) -> Vec<Check> {
    let items = if list.is_map() { vec![list] } else { list.list() };
    if items.is_empty()
        && section != Section::Warn
        && (list.node.is_null() || list.node.text().is_none())
    {
        list.fail::<()>(
            "there must be at least one check",
            "add one, as in `{ page: text, contains: Welcome }`",
        );
    }
    items.into_iter().filter_map(|item| check(item, names, section)).flatten().collect()
}

/// One check for each test that the item names.
fn check(at: At, names: Names, section: Section) -> Option<Vec<Check>> {
    let known = [&SUBJECTS[..], &TESTS].concat();
    at.with_keys(&known)?;
    let has_stray_key = at.entries().iter().any(|(name, _)| !known.contains(name));
    let subjects: Vec<_> =
        SUBJECTS.into_iter().filter_map(|key| Some((key, at.get(key)?))).collect();
    let subject = match (&subjects[..], at.get("judge")) {
        (_, Some(_)) if section == Section::Warn => {
            return at.fail("a `judge` check cannot be a warning", "move it to `expect`");
        }
        ([], Some(_)) if at.entries().len() > 1 => {
            return at.fail("a `judge` check is only its sentence", "make the rest another check");
        }
        ([], Some(_)) => Some(Subject::Page(PagePart::Text)),
        ([("output", path)], None) => output_path(*path, names).map(Subject::Output),
        ([("page", part)], None) => part.choice(&PARTS).map(Subject::Page),
        ([("header", name)], None) => name
            .parse::<reqwest::header::HeaderName>("a header's name", "cache-control")
            .map(|name| Subject::Header(name.to_string())),
        ([(_, name)], None) => timing(*name, names).map(Subject::Timing),
        _ if has_stray_key => None,
        _ => at.fail(
            "a check needs one subject",
            "give one of `output: NAME`, `page: text`, `header: NAME` and `timing: run`",
        ),
    };
    let named: Vec<_> = TESTS.into_iter().filter_map(|name| Some((name, at.get(name)?))).collect();
    if named.is_empty() && !has_stray_key {
        return at.fail("this check tests nothing", format!("add one of: {}", TESTS.join(", ")));
    }
    let is_a_time = at.get("timing").is_some();
    let is_a_number = is_a_time || subject == Some(Subject::Page(PagePart::Cls));
    let read = |(name, value): (&str, At)| match name {
        "min" if is_a_time => time_bound(value).map(Test::Min),
        "max" if is_a_time => time_bound(value).map(Test::Max),
        "min" | "max" => test(name, value),
        _ if is_a_number => value.fail(format!("a measure has no `{name}`"), "give it a `max`"),
        "not" if subject == Some(Subject::Page(PagePart::Text)) => value
            .fail("`not` would miss a message that has gone", "use `lacks` for the page's text"),
        _ => test(name, value),
    };
    let tests: Vec<Test> = named.into_iter().filter_map(read).collect();
    let subject = subject?;
    let bound = |name| {
        let text = at.get(name)?.node.text()?;
        text.parse().ok().or_else(|| Some(humantime::parse_duration(text).ok()?.as_secs_f64()))
    };
    if bound("min")
        .or(is_a_number.then_some(0.0))
        .zip(bound("max"))
        .is_some_and(|(min, max)| min > max)
    {
        return at.fail("no value can meet this check", "raise its `max`, or lower its `min`");
    }
    let mut checks: Vec<Check> =
        tests.into_iter().map(|test| Check { subject: subject.clone(), test }).collect();
    if section == Section::Outcome && checks.iter().any(Check::is_a_measure) {
        return at.fail("a measure cannot tell one outcome from another", "move it to `warn`");
    }
    if let Some(StepNames { outputs, .. }) = names.steps {
        let known = [names.inputs, outputs].concat();
        let templates = checks.iter_mut().flat_map(Check::templates);
        for (message, remedy) in
            templates.filter_map(|(template, _)| unknown_name(template, &known))
        {
            at.fail::<()>(message, remedy);
        }
    }
    Some(checks)
}

fn output_path(at: At, names: Names) -> Option<String> {
    let path = at.word()?;
    let name = path.split('.').next()?;
    match names.steps.map(|steps| steps.outputs) {
        Some([]) => at.fail(
            format!("no step reads into `{name}`"),
            format!("add a `read` step with `into: {name}`"),
        ),
        Some(outputs) if !outputs.contains(&name) => {
            at.fail(format!("no step reads into `{name}`"), suggest(name, outputs.iter().copied()))
        }
        _ => Some(path),
    }
}

fn timing(at: At, names: Names) -> Option<String> {
    let name = at.word()?;
    let Some(StepNames { ids, .. }) = names.steps else { return Some(name) };
    match (TIMINGS.contains(&&*name), ids.contains(&&*name)) {
        (true, true) => at.fail(
            format!("`{name}` is a timing of its own, and also a step's id"),
            "give the step another id",
        ),
        (false, false) => at.fail(
            format!("there is no timing `{name}`, and no step before the checks has that id"),
            suggest(&name, TIMINGS.iter().chain(ids).copied()),
        ),
        _ => Some(name),
    }
}

fn time_bound(at: At) -> Option<String> {
    at.template().filter(|bound| bound.contains("{{") || at.duration().is_some())
}

fn test(name: &str, at: At) -> Option<Test> {
    let bound = || {
        let bound = at.template()?;
        if bound.contains("{{") {
            Some(bound)
        } else {
            at.parse::<f64>("a number", "1234.5").map(|_| bound)
        }
    };
    let whole = |at: At| at.parse("a whole number", "3");
    Some(match name {
        "equals" if at.node.text().is_some() => Test::Equals(at.template()?.into()),
        "equals" => Test::Equals(at.json()),
        "contains" => Test::Contains(at.word().and_then(|_| at.template())?),
        "lacks" => Test::Lacks(at.word().and_then(|_| at.template())?),
        "judge" => Test::Judge(Some(at.word().and_then(|_| at.template())?)),
        "matches" => Test::Matches(at.pattern()?),
        "roles" => match RolesPattern::parse(&at.template()?) {
            Ok(_) => Test::Roles(at.template()?),
            Err(why) => {
                return at.fail(why, "write a node on each line, as in `- button \"Save\"`");
            }
        },
        "not" => match at.with_keys(&["equals", "matches"])?.entries()[..] {
            [(name @ ("equals" | "matches"), value)] => Test::Not(test(name, value)?.into()),
            _ => return at.fail("`not` takes one test", "write it as in `not: { equals: Guest }`"),
        },
        "min" => Test::Min(bound()?),
        "max" => Test::Max(bound()?),
        "count" if at.is_map() => {
            at.with_keys(&["min", "max"])?;
            Test::Count { min: at.get("min").and_then(whole), max: at.get("max").and_then(whole) }
        }
        "count" => whole(at).map(|count| Test::Count { min: Some(count), max: Some(count) })?,
        _ => {
            let mut schema = at.json_with_numbers();
            name_null_types(&mut schema);
            if let Err(error) = jsonschema::validator_for(&schema) {
                return at.fail(
                    format!("this is not a JSON Schema: {error}"),
                    "write it out here in full; `$ref` reaches no other file",
                );
            }
            Test::Schema(schema)
        }
    })
}

/// `type: [number, null]` means the type that is named "null".
fn name_null_types(schema: &mut serde_json::Value) {
    for (key, value) in schema.as_object_mut().into_iter().flatten() {
        match value.as_array_mut() {
            Some(types) if key == "type" => {
                types.iter_mut().filter(|it| it.is_null()).for_each(|it| *it = "null".into())
            }
            Some(schemas) => schemas.iter_mut().for_each(name_null_types),
            None => name_null_types(value),
        }
    }
}
