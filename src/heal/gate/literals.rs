//! What the text of a new step may hold: no value of today's run, and no secret in a new place.

use std::mem::discriminant;
use std::sync::LazyLock;

use regex::Regex;

use crate::skill::{Action, Contract, Skill, Step, template_names};
use crate::text::fold;

/// A value of today's run would tie the skill to today's run.
pub fn check_literals(was: Option<&Step>, step: &Step, values: &[String]) -> Result<(), String> {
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
        return Err("has the value of an input hard-coded".into());
    }
    if DATE.find_iter(&new).any(|date| !old.contains(date.as_str())) {
        return Err("has a date or a secret hard-coded".into());
    }
    Ok(())
}

/// A secret stays where it was. In a skill with no steps it may be typed, and only whole: a piece
/// of it, or another form, would get past redaction.
pub fn check_secrets(skill: &Skill, was: Option<&Step>, step: &Step) -> Result<(), String> {
    static WHOLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\{\{ *\w+ *(\| *totp *)?\}\}$").expect("a valid pattern"));
    let with_secrets = |step: &Step| -> Vec<String> {
        let mut step = step.clone();
        let texts = step.templates().into_iter().map(|(text, _)| text.clone());
        texts
            .filter(|text| names_a_secret(&skill.contract, text))
            .map(|text| text.replace(' ', ""))
            .collect()
    };
    let (old, new) = (was.map(with_secrets).unwrap_or_default(), with_secrets(step));
    let is_typed = matches!(&step.action, Action::Fill { value, .. } if WHOLE.is_match(value) && new == [value.replace(' ', "")]);
    let stays = old == new
        && was.is_some_and(|was| discriminant(&was.action) == discriminant(&step.action));
    match new.is_empty() || stays || skill.is_prose() && is_typed {
        true => Ok(()),
        false => Err("takes a secret to a new place".into()),
    }
}

pub fn names_a_secret(contract: &Contract, template: &str) -> bool {
    let is_secret = |name: &String| contract.input(name).is_some_and(|input| input.secret);
    template_names(template).is_ok_and(|names| names.iter().any(is_secret))
}
