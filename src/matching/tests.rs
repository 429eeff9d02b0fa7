//! Each decision, on a corpus of elements that needs no browser.

use serde_json::{Value, json};

use super::*;
use crate::config::parse_steps;
use crate::run::{ElementSnapshot, Fingerprint, InputMasker};
use crate::secret::Secrets;

/// One step, what the green run saw of it, and the candidates that it is offered.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Scene {
    step: String,
    /// Nothing if there was no green run.
    was: Option<Value>,
    #[serde(default)]
    beside: Vec<Sibling>,
    #[serde(default)]
    wrote: bool,
    field_before: Option<Element>,
    /// The labels and headings on the page now.
    #[serde(default)]
    page: Vec<Sibling>,
    /// Each is what differs from the old element, and the verdict.
    #[serde(default)]
    moved: Vec<(Value, String)>,
    /// The same, for what the step's own target matches.
    #[serde(default)]
    kept: Vec<(Value, String)>,
}

fn element(base: &Value, changes: &Value) -> Element {
    let mut fields = base.as_object().cloned().unwrap_or_default();
    fields.extend(changes.as_object().cloned().unwrap_or_default());
    let masker = InputMasker::new([("item".into(), "Mug".into())], Secrets::default());
    masker.element(&serde_json::from_value(fields.into()).unwrap())
}

/// The name of each case's verdict, and of the one that it should have.
fn verdicts() -> Vec<(String, String, String)> {
    let corpus: std::collections::BTreeMap<String, Scene> =
        serde_saphyr::from_str(include_str!("corpus.yaml")).unwrap();
    let mut verdicts = Vec::new();
    for (title, scene) in corpus {
        let step = parse_steps("", &format!("steps:\n- {}", scene.step)).unwrap().main.remove(0);
        let was = scene.was.clone().unwrap_or_default();
        let snapshot = ElementSnapshot {
            element: element(&was, &Value::Null),
            siblings: scene.beside,
            ..Default::default()
        };
        let write = serde_json::from_value(json!({ "method": "POST", "path": "/" })).unwrap();
        let writes = scene.wrote.then_some(write).into_iter().collect();
        let green =
            Fingerprint { snapshots: vec![Some(snapshot)], writes, ..Fingerprint::default() };
        let fill = |template: &str| template.replace("{{ item }}", "Mug");
        let wanted = Wanted::new(&step, 0, scene.was.as_ref().map(|_| &green), &fill).unwrap();
        let wanted = Wanted { field_before: scene.field_before, ..wanted };
        let cases =
            scene.moved.iter().map(|it| (it, true)).chain(scene.kept.iter().map(|it| (it, false)));
        for ((changes, right), is_moved) in cases {
            let verdict = if is_moved { compare } else { compare_kept }(
                &wanted,
                &element(&was, changes),
                &scene.page,
            );
            let name = match verdict {
                Verdict::Same => "Same".to_owned(),
                Verdict::Unsure(doubt) => format!("unsure {doubt:?}"),
                Verdict::Different(reason) => {
                    format!("{reason:?}").split('(').next().unwrap().to_owned()
                }
            };
            verdicts.push((format!("{title}: {changes}"), name, right.clone()));
        }
    }
    verdicts
}

#[test]
fn each_candidate_gets_its_verdict() {
    let wrong: Vec<_> = verdicts().into_iter().filter(|(_, got, right)| got != right).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_doubt_and_veto_decides_some_case() {
    let decided: Vec<String> =
        verdicts().into_iter().map(|(_, got, _)| got.replace("unsure ", "")).collect();
    let variant = regex::Regex::new(r"(?m)^    ([A-Z]\w+)(,|\(String)").unwrap();
    let names = variant.captures_iter(include_str!("verdict.rs")).map(|found| found[1].to_owned());
    // That one comes from the step, whatever the elements are.
    assert_eq!(names.filter(|name| !decided.contains(name)).collect::<Vec<_>>(), ["Asserted"]);
}

#[test]
fn only_case_spacing_and_punctuation_are_overlooked() {
    for (one, other, is_same) in [
        ("Log in", "LOGIN", true),
        ("Yes, I'm sure", "Yes, I’m sure!", true),
        ("Cart (2)", "Cart (3)", true),
        ("Sales (2026)", "Sales (2027)", false),
        ("+", "+", true),
        ("+", "−", false),
        ("Delete", "Remove", false),
        ("Pay $10", "Pay $100", false),
        ("$1.50", "$150", false),
        ("-5", "5", false),
        ("保存", "删除", false),
        ("Join News", "Join News+", false),
        ("C#", "C++", false),
        ("Delete < 1 day old", "Delete > 1 day old", false),
        ("Backup ✅", "Backup ❌", false),
        ("Pay $5", "Pay €5", false),
        ("ข้าว", "ข่าว", false),
        ("Cafe\u{301}", "Café", true),
        ("+ New ❤️", "New", true),
        ("", "", false),
    ] {
        assert_eq!(reads_the_same(one, other), is_same, "{one} / {other}");
    }
}

#[test]
fn ids_that_a_tool_made_are_known() {
    let made = [":r3:", "input-7", "css-1x2y3z", "sc-bdVaJa", "ember312", "Button_x9k2f"];
    assert_eq!(made.map(is_generated), [true; 6]);
    assert_eq!(
        ["address2", "add-to-cart", "user[email]", "searchBox"].map(is_generated),
        [false; 4]
    );
}
