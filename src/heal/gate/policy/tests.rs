//! What the policy lets through, and what it refuses.

use super::*;
use crate::config::parse_steps;
use crate::skill::{Contract, Input};

const STEPS: [&str; 7] = [
    r#"open: "{{ base_url }}/""#,
    r#"fill: { label: Password, value: "{{ password }}" }"#,
    r#"click: { text: Add, within: { role: row, has_text: "{{ product }}" } }"#,
    "check: { label: Gift wrap }",
    "wait: { text: Error, state: hidden }",
    "read: { css: li, into: item }",
    "wait: { text: Added }",
];

/// Replaces one step by `with`, which may be none, or comes after it if it starts with `+`.
fn verdict(index: usize, with: &str) -> Result<(), String> {
    let parse =
        |steps: &[&str]| parse_steps("shop", &format!("steps:\n- {}", steps.join("\n- "))).unwrap();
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
        ..Skill::default()
    };
    let (origins, steps): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
    let (baseline, values) = (&Baseline::new(), vec!["Trail Mug".into()]);
    Policy { old: &old, baseline, values, author: Author::Search }.check(&parse(&steps), &origins)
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
        (0, "+click: { text: Trail Mug }", "hard-coded"),
        (0, "+click: { text: 2026-01-31 }", "hard-coded"),
        (1, "", "enters a secret"),
        (1, "fill: { label: Password, value: other }", "another kind of action"),
        (2, "click: { text: Add, nth: 1 }", "no longer depends on `product`"),
        (3, "{ check: { label: Gift wrap }, timeout: 1m }", "another `optional`"),
        (4, "{ wait: { text: Error, state: hidden }, optional: true }", "is made optional"),
        (4, "wait: { text: Error }", "another kind of action"),
        (4, "", "all that checks the step before"),
        (5, r#"read: { text: "{{ product }}", into: item }"#, "by the very value"),
        (5, r#"read: { css: p, has_text: "{{ product }}", into: item }"#, "by the very value"),
        (6, "wait: { testid: status }", "which words it waits for"),
    ] {
        let refusal = verdict(index, with).expect_err(with);
        assert!(refusal.contains(reason), "{with}: {refusal}");
    }
}
