//! What a patch may bring in. It judges the change, not what the author had written.

use std::sync::LazyLock;

use regex::Regex;

use crate::meaning::Sense;
use crate::run::{Baseline, Fingerprint};
use crate::skill::{Action, Allowance, Part, Skill, Step, Steps, Target};
use crate::text::fold;

/// `origins` is the proposer's claim of which old step each new one is. `values` are the inputs'.
pub fn check(
    old: &Skill,
    new: &Steps,
    origins: &[Option<usize>],
    baseline: &Baseline,
    values: &[String],
) -> Result<(), String> {
    let before: Vec<&Step> = old.steps.all().collect();
    let claimed: Vec<usize> = origins.iter().flatten().copied().collect();
    let is_sound = |(place, origin): (usize, &usize)| {
        *origin < before.len() && !claimed[..place].contains(origin)
    };
    if origins.len() != new.all().count() || !claimed.iter().enumerate().all(is_sound) {
        return Err("its steps cannot be matched with the old ones".into());
    }
    for (place, (step, origin)) in new.all().zip(origins).enumerate() {
        let was = origin.map(|origin| before[origin]);
        let checked = match was {
            Some(was) => check_changed(was, step),
            None => check_added(old, step),
        };
        checked
            .and_then(|()| check_literals(was, step, values))
            .map_err(|reason| format!("`{}` {reason}", step.action))?;
        let changes_part = origin.is_some_and(|origin| {
            (origin < old.steps.start_of(Part::Finally)) != (place < new.start_of(Part::Finally))
        });
        let comes_early = origin
            .is_some_and(|origin| origins[place..].iter().flatten().any(|later| *later < origin));
        if changes_part || (comes_early && !step.action.sets_a_value()) {
            return Err(format!("`{}` is taken out of its order", step.action));
        }
    }
    let keys = old.steps.keys();
    for index in (0..before.len()).filter(|index| !claimed.contains(index)) {
        let green = baseline.get(&(old.name.clone(), keys[index].clone()));
        may_drop(old, index, green)
            .map_err(|reason| format!("`{}` is dropped, and {reason}", before[index].action))?;
    }
    Ok(())
}

/// Only a step that merely led somewhere may go, or one whose value the contract would miss.
pub fn may_drop(
    skill: &Skill,
    index: usize,
    green: Option<&Fingerprint>,
) -> Result<(), &'static str> {
    let step = skill.steps.all().nth(index).ok_or("there is no such step")?;
    let names = step.names();
    if index >= skill.steps.start_of(Part::Finally) {
        return Err("it is part of the clean-up");
    }
    if green.is_some_and(|green| !green.writes.is_empty()) {
        return Err("it sent a write");
    }
    if names.iter().any(|name| skill.contract.input(name).is_some_and(|input| input.secret)) {
        return Err("it enters a secret");
    }
    let element = green.and_then(|green| green.sighting(0)).map(|green| green.element.clone());
    let words = element.as_ref().map(|element| element.words()).or_else(|| {
        Some(crate::run::Sighting::imagine(step.action.targets().first()?).element.words())
    });
    let says = Sense::of(&words.unwrap_or_default());
    let is_choice = element.is_some_and(|element| {
        ["checkbox", "radio", "switch", "option"].contains(&element.role.as_str())
            || element.tag == "label"
    });
    let only_leads_on = says.is_plainly(&["next", "close", "decline", "menu"])
        || says.has("consent")
        || green.is_some_and(|green| green.reveals_next);
    match &step.action {
        Action::Hover(_) | Action::Scroll(_) => Ok(()),
        Action::Click { .. }
            if only_leads_on && !is_choice && names.is_empty() && !says.is_harmful() =>
        {
            Ok(())
        }
        Action::Fill { .. } | Action::Select { .. }
            if !names.is_empty() && names.iter().all(|name| skill.contract.checks_name(name)) =>
        {
            Ok(())
        }
        action if action.sets_a_value() || action.presses() => {
            Err("the contract does not check what it chose")
        }
        _ => Err("a wait, a read or a page is never dropped"),
    }
}

fn check_changed(was: &Step, step: &Step) -> Result<(), String> {
    if (was.optional, &was.unless, was.timeout) != (step.optional, &step.unless, step.timeout) {
        return Err("has another `optional`, `unless` or `timeout`".into());
    }
    // With the old targets and address put back, it has to be the old step.
    let mut restored = step.action.clone();
    restored
        .targets_mut()
        .into_iter()
        .zip(was.action.targets())
        .for_each(|(target, old)| *target = old);
    match (&mut restored, &was.action) {
        (Action::Open(new), Action::Open(old)) if origin_of(new) == origin_of(old) => {
            old.clone_into(new)
        }
        (Action::Open(_), Action::Open(_)) => return Err("goes to another host".into()),
        (Action::Select { value, .. }, Action::Select { value: old, .. })
            if !old.contains("{{") =>
        {
            old.clone_into(value)
        }
        _ => {}
    }
    if restored != was.action {
        return Err("does something else than the step that it replaces".into());
    }
    if let Some(lost) = was.names().difference(&step.names()).next() {
        return Err(format!("no longer depends on `{lost}`"));
    }
    let by_words = |target: &Target| {
        Target::new(target.by.clone()).is_blind_to_words().then_some(()).is_none()
    };
    let changed = step
        .action
        .targets()
        .into_iter()
        .zip(was.action.targets())
        .enumerate()
        .filter(|(_, (new, old))| new != old);
    for (which, (new, old)) in changed.filter(|_| matches!(step.action, Action::Read(_))) {
        let is_value = step.action.kind_of(which) == crate::skill::ElementKind::Text;
        let is_field_label = matches!(
            new.by,
            crate::skill::Locator::Label { .. } | crate::skill::Locator::Placeholder { .. }
        );
        let gains_name =
            new.has_text.as_ref().is_some_and(|text| text.contains("{{")) && old.names().is_empty();
        if is_value && (by_words(&new) && !is_field_label && !by_words(&old) || gains_name) {
            return Err("selects by the value that it is there to test".into());
        }
    }
    Ok(())
}

fn check_added(old: &Skill, step: &Step) -> Result<(), String> {
    let needs = match &step.action {
        Action::Open(_) => Allowance::Shortcuts,
        Action::Http(_) => Allowance::Http,
        Action::Eval { .. } => Allowance::Eval,
        Action::Use { .. } => return Err("brings in another skill".into()),
        action if action.output().is_some() => return Err("sets an output".into()),
        _ if step
            .names()
            .iter()
            .any(|name| old.contract.input(name).is_some_and(|input| input.secret)) =>
        {
            return Err("takes a secret to a new place".into());
        }
        _ => return Ok(()),
    };
    if old.contract.allow.contains(&needs) {
        Ok(())
    } else {
        Err("leaves the user's path, which the contract does not `allow`".into())
    }
}

/// A value of today's run would tie the skill to today's run.
fn check_literals(was: Option<&Step>, step: &Step, values: &[String]) -> Result<(), String> {
    static TEMPLATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{\{.*?\}\}").expect("a valid pattern"));
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b\d{4}-\d\d-\d\d\b|\b\d\d?[./]\d\d?[./]\d{4}\b|\[secret:")
            .expect("a valid pattern")
    });
    let literals = |step: &Step| {
        let mut step = step.clone();
        let texts = step.templates().into_iter().filter(|(text, syntax)| {
            *syntax != crate::skill::Syntax::Css || text.contains(['"', '\''])
        });
        fold(
            &texts
                .map(|(text, _)| TEMPLATE.replace_all(text, " ").into_owned())
                .collect::<Vec<_>>()
                .join(" | "),
        )
    };
    let (old, new) = (was.map(literals).unwrap_or_default(), literals(step));
    let holds = |text: &str, value: &str| {
        Regex::new(&format!(r"(^|[^\w/-]){}($|[^\w/-])", regex::escape(value)))
            .is_ok_and(|value| value.is_match(text))
    };
    if values
        .iter()
        .map(|value| fold(value))
        .any(|value| value.chars().count() >= 3 && holds(&new, &value) && !holds(&old, &value))
    {
        return Err("has the value of an input baked in".into());
    }
    if DATE.find_iter(&new).any(|date| !old.contains(date.as_str())) {
        return Err("has a date or a secret baked in".into());
    }
    Ok(())
}

/// What comes before the path: a host, or the template that gives one.
fn origin_of(address: &str) -> &str {
    let after_scheme = address.find("://").map_or(0, |scheme| scheme + 3);
    address[after_scheme..].find(['/', '?']).map_or(address, |path| &address[..after_scheme + path])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::parse_steps;
    use crate::skill::{Contract, Input};

    const STEPS: [&str; 6] = [
        r#"open: "{{ base_url }}/""#,
        r#"fill: { label: Password, value: "{{ password }}" }"#,
        r#"click: { text: Add, within: { role: row, has_text: "{{ product }}" } }"#,
        "check: { label: Gift wrap }",
        "wait: { text: Error, state: hidden }",
        "read: { css: li, into: item }",
    ];

    /// Replaces one step by `with`, which may be none, or comes after it if it starts with `+`.
    fn verdict(index: usize, with: &str) -> Result<(), String> {
        let parse = |steps: &[&str]| {
            parse_steps("shop", &format!("steps:\n- {}", steps.join("\n- "))).unwrap()
        };
        let mut steps: Vec<_> = (0..).map(Some).zip(STEPS).collect();
        match with.strip_prefix('+') {
            Some(added) => steps.insert(index + 1, (None, added)),
            None if with.is_empty() => drop(steps.remove(index)),
            None => steps[index].1 = with,
        }
        let inputs = vec![Input { name: "password".into(), secret: true, ..Input::default() }];
        let contract = Contract { inputs, ..Contract::default() };
        let old = Skill {
            name: "shop".into(),
            folder: "".into(),
            contract,
            steps: parse(&STEPS),
            steps_text: String::new(),
        };
        let (origins, steps): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
        check(&old, &parse(&steps), &origins, &Baseline::new(), &["Trail Mug".into()])
    }

    #[test]
    fn new_targets_paths_and_dismissals_pass() {
        assert_eq!(verdict(0, r#"open: "{{ base_url }}/shop""#), Ok(()));
        assert_eq!(verdict(2, r#"click: { role: button, name: "Add {{ product }}" }"#), Ok(()));
        assert_eq!(verdict(0, "+{ click: { text: No thanks }, optional: true }"), Ok(()));
    }

    #[test]
    fn what_would_hide_a_failure_is_refused() {
        for (index, with, reason) in [
            (0, "open: https://other.example/", "another host"),
            (0, r#"open: "{{ base_url }}.other.example/""#, "another host"),
            (0, r#"+open: "{{ base_url }}/cart""#, "does not `allow`"),
            (0, "+eval: { script: x }", "does not `allow`"),
            (0, r#"+fill: { label: Search, value: "{{ password }}" }"#, "secret"),
            (0, "+click: { text: Trail Mug }", "baked in"),
            (0, "+click: { text: 2026-01-31 }", "baked in"),
            (1, "", "enters a secret"),
            (1, "fill: { label: Password, value: other }", "does something else"),
            (2, "click: { text: Add, nth: 1 }", "no longer depends on `product`"),
            (3, "{ check: { label: Gift wrap }, optional: true }", "another `optional`"),
            (3, "", "does not check"),
            (4, "wait: { text: Error }", "does something else"),
            (4, "", "never dropped"),
            (5, r#"read: { text: "{{ product }}", into: item }"#, "selects by the value"),
            (
                5,
                r#"read: { css: p, has_text: "{{ product }}", into: item }"#,
                "selects by the value",
            ),
        ] {
            let refusal = verdict(index, with).expect_err(with);
            assert!(refusal.contains(reason), "{with}: {refusal}");
        }
    }
}
