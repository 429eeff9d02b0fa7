//! Reads `contract.yaml`.

use super::problem::{Problem, suggest};
use super::reader::{At, Document, unknown_name};
use super::steps::{address, is_name};
use crate::skill::{
    Allowance, Check, Contract, Effects, Hosts, Input, Inputs, Network, PagePart, RequestPattern,
    Subject, Test,
};

pub const KEYS: [&str; 14] = [
    "goal",
    "start",
    "effects",
    "inputs",
    "expect",
    "examples",
    "hosts",
    "network",
    "forbid",
    "background",
    "rehearse",
    "allow",
    "outcomes",
    "extends",
];
pub const EFFECTS: [(&str, Effects); 2] =
    [("repeatable", Effects::Repeatable), ("irreversible", Effects::Irreversible)];
const TESTS: [&str; 9] =
    ["equals", "contains", "lacks", "matches", "min", "max", "count", "schema", "judge"];

/// The names that a contract's checks may use.
#[derive(Clone, Copy)]
struct Names<'a> {
    inputs: &'a [&'a str],
    /// Nothing where the steps could not be read, and any output may exist.
    outputs: Option<&'a [&'a str]>,
}

/// For a contract that is not on disk. `outputs` are those that its steps give.
pub fn parse_contract(text: &str, outputs: &[&str]) -> Result<Contract, Vec<Problem>> {
    let layers = [Document::unparsed("contract.yaml", text.to_owned()).parsed()];
    let contract = read_contract(&layers, Some(outputs));
    if layers[0].errors() == 0 { Ok(contract) } else { Err(layers[0].problems()) }
}

/// `layers` is the skill's own file, then each that it extends.
pub fn read_contract(layers: &[Document], outputs: Option<&[&str]>) -> Contract {
    let tops: Vec<At> = layers.iter().filter_map(|layer| layer.top(&KEYS)).collect();
    let get = |key| tops.iter().find_map(|top| top.get(key));
    let is_whole = layers.iter().all(|layer| layer.root.is_some() || layer.errors() == 0);
    let need = |key, remedy: &str| {
        if get(key).is_none() && is_whole {
            layers[0].report(1, format!("`{key}` is missing"), remedy);
        }
        get(key)
    };
    let items = |key| get(key).iter().flat_map(At::one_or_more).collect::<Vec<_>>();

    let inputs = get("inputs").map(inputs).unwrap_or_default();
    let input_names: Vec<&str> = inputs.iter().map(|input| input.name.as_str()).collect();
    let names = Names { inputs: &input_names, outputs };
    let effects = need(
        "effects",
        "add `effects: repeatable` if the skill is safe to run again and again, or else `effects: irreversible`",
    );
    let expect =
        need("expect", "say what success is, as in `expect: [{ page: text, contains: Welcome }]`");
    let start = if get("hosts").is_some() {
        get("start")
    } else {
        need(
            "start",
            "add the address where the skill begins, as in `start: https://shop.example/`",
        )
    };
    let allowances =
        [("shortcuts", Allowance::Shortcuts), ("http", Allowance::Http), ("eval", Allowance::Eval)];
    let request = |at: At| {
        let pattern = RequestPattern::parse(&at.text()?);
        pattern.map_or_else(|reason| at.fail(reason, "write it as in \"POST /orders*\""), Some)
    };
    let outcome = |(name, at): (&str, At)| (name.to_owned(), checks(at, names));
    Contract {
        is_written: true,
        goal: get("goal").and_then(|goal| goal.text()).unwrap_or_default(),
        start: start
            .and_then(|start| start.template_over(&input_names).and_then(|_| address(start))),
        effects: effects.and_then(|effects| effects.choice(&EFFECTS)).unwrap_or_default(),
        expect: expect.map(|expect| checks(expect, names)).unwrap_or_default(),
        examples: items("examples").into_iter().map(|example| values(example, &inputs)).collect(),
        hosts: get("hosts").map(|list| hosts(list, &input_names)).unwrap_or_default(),
        network: get("network")
            .and_then(|at| at.choice(&[("open", Network::Open), ("strict", Network::Strict)]))
            .unwrap_or_default(),
        forbid: items("forbid").into_iter().filter_map(request).collect(),
        background: items("background").into_iter().filter_map(request).collect(),
        rehearse: get("rehearse")
            .map(|rehearse| values(rehearse, &inputs))
            .filter(|values| !values.is_empty()),
        allow: items("allow").iter().filter_map(|allowed| allowed.choice(&allowances)).collect(),
        outcomes: get("outcomes").iter().flat_map(At::entries).map(outcome).collect(),
        inputs,
    }
}

fn inputs(map: At) -> Vec<Input> {
    let entries = map.entries();
    let mut inputs = Vec::new();
    for (place, (name, at)) in entries.iter().enumerate() {
        if !is_name(name) || ["unique", "today"].contains(name) {
            map.key(name).fail::<()>(
                format!("\"{name}\" cannot name an input"),
                "use letters, digits and `_`, and neither `unique` nor `today`",
            );
        }
        if at.node.text().is_some() && !at.node.is_null() {
            at.fail::<()>(
                "an input is described, not given, here",
                format!("write `{name}: {{ default: … }}`"),
            );
        } else {
            at.with_keys(&["default", "secret", "hosts", "description"]);
        }
        let earlier: Vec<&str> = entries[..place].iter().map(|(name, _)| *name).collect();
        let input = Input {
            name: name.to_string(),
            default: at.get("default").and_then(|default| default.template_over(&earlier)),
            secret: at.is_set("secret"),
            hosts: at.get("hosts").map(|list| hosts(list, &earlier)).unwrap_or_default(),
        };
        if input.secret && input.default.is_some() {
            let variable = super::secrets::variable(name);
            map.key(name)
                .fail::<()>("a secret has no default", format!("remove it, and set {variable}"));
        }
        inputs.push(input);
    }
    inputs
}

fn hosts(list: At, inputs: &[&str]) -> Vec<String> {
    let host = |at: &At| {
        let host = at.template_over(inputs)?;
        match Hosts::default().add(&host) {
            Err(reason) if !host.contains("{{") => at.fail(
                reason,
                "write it as in shop.example or \"*.shop.example\", with no https://",
            ),
            _ => Some(host),
        }
    };
    list.one_or_more().iter().filter_map(host).collect()
}

fn values(map: At, inputs: &[Input]) -> Inputs {
    let names: Vec<&str> = inputs.iter().map(|input| input.name.as_str()).collect();
    let value = |(name, at): (&str, At)| match inputs.iter().find(|input| input.name == name) {
        Some(input) if input.secret => {
            at.fail("a secret's value does not belong in a contract", "remove it")
        }
        Some(_) => Some((name.to_owned(), at.template_over(&[])?)),
        None => {
            at.fail(format!("there is no input `{name}`"), suggest(name, names.iter().copied()))
        }
    };
    map.entries().into_iter().filter_map(value).collect()
}

fn checks(list: At, names: Names) -> Vec<Check> {
    let items = if list.is_map() { vec![list] } else { list.list() };
    if items.is_empty() && (list.node.is_null() || list.node.text().is_none()) {
        list.fail::<()>(
            "there must be at least one check",
            "add one, as in `{ page: text, contains: Welcome }`",
        );
    }
    items.into_iter().filter_map(|item| check(item, names)).flatten().collect()
}

/// One check for each test that the item names.
fn check(at: At, names: Names) -> Option<Vec<Check>> {
    let known = [&["output", "page"][..], &TESTS].concat();
    at.with_keys(&known)?;
    let has_stray_key = at.entries().iter().any(|(name, _)| !known.contains(name));
    let parts = [
        ("url", PagePart::Url),
        ("title", PagePart::Title),
        ("text", PagePart::Text),
        ("status", PagePart::Status),
    ];
    let subject = match (at.get("output"), at.get("page"), at.get("judge")) {
        (None, None, Some(_)) if at.entries().len() > 1 => {
            return at.fail("a `judge` check is only its sentence", "make the rest another check");
        }
        (None, None, Some(_)) => Some(Subject::Page(PagePart::Text)),
        (Some(output), None, None) => output_path(output, names).map(Subject::Output),
        (None, Some(part), None) => part.choice(&parts).map(Subject::Page),
        _ if has_stray_key => None,
        _ => at.fail("a check needs one subject", "give either `output: NAME` or `page: text`"),
    };
    let named: Vec<_> = TESTS.into_iter().filter_map(|name| Some((name, at.get(name)?))).collect();
    if named.is_empty() && !has_stray_key {
        return at.fail("this check tests nothing", format!("add one of: {}", TESTS.join(", ")));
    }
    let tests: Vec<Test> =
        named.into_iter().filter_map(|(name, value)| test(name, value)).collect();
    let subject = subject?;
    let mut checks: Vec<Check> =
        tests.into_iter().map(|test| Check { subject: subject.clone(), test }).collect();
    if let Some(outputs) = names.outputs {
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
    match names.outputs {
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
