//! Reads `contract.yaml`.

use super::checks::{Names, Section, StepNames, checks};
use super::problem::{Problem, suggest};
use super::reader::{At, Document};
use super::steps::{address, is_name};
use crate::skill::{
    Allowance, Check, Contract, Effects, Hosts, Input, Inputs, Network, RequestPattern, Steps,
};

pub const KEYS: [&str; 15] = [
    "goal",
    "start",
    "effects",
    "inputs",
    "expect",
    "warn",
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
/// For a contract that is not on disk, and these steps.
pub fn parse_contract(text: &str, steps: &Steps) -> Result<Contract, Vec<Problem>> {
    let layers = [Document::unparsed("contract.yaml", text.to_owned()).parsed()];
    let outputs: Vec<&str> = steps.all().filter_map(|step| step.action.output()).collect();
    let ids: Vec<&str> = steps.main.iter().filter_map(|step| step.id.as_deref()).collect();
    let contract = read_contract(&layers, Some(StepNames { outputs: &outputs, ids: &ids }));
    if layers[0].errors() == 0 { Ok(contract) } else { Err(layers[0].problems()) }
}

/// `layers` is the skill's own file, then each that it extends.
pub fn read_contract(layers: &[Document], steps: Option<StepNames>) -> Contract {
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
    let names = Names { inputs: &input_names, steps };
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
    let allowances = [
        ("shortcuts", Allowance::Shortcuts),
        ("http", Allowance::Http),
        ("eval", Allowance::Eval),
        ("tools", Allowance::Tools),
    ];
    let request = |at: At| {
        let pattern = RequestPattern::parse(&at.text()?);
        pattern.map_or_else(|reason| at.fail(reason, "write it as in \"POST /orders*\""), Some)
    };
    let outcome = |(name, at): (&str, At)| (name.to_owned(), checks(at, names, Section::Outcome));
    let expect = expect.into_iter().flat_map(|at| checks(at, names, Section::Expect));
    let (limits, expect) = expect.partition(Check::is_a_measure);
    Contract {
        is_written: true,
        goal: get("goal").and_then(|goal| goal.text()).unwrap_or_default(),
        start: start
            .and_then(|start| start.template_over(&input_names).and_then(|_| address(start))),
        effects: effects.and_then(|effects| effects.choice(&EFFECTS)).unwrap_or_default(),
        expect,
        limits,
        warn: get("warn").map(|at| checks(at, names, Section::Warn)).unwrap_or_default(),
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
            description: at.get("description").and_then(|it| it.node.text()).map(str::to_owned),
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
