//! Turns a reference, which lasts for one page, into targets that will last.

use crate::browser::{Brief, Candidate};
use crate::replay::Attempt;
use crate::replay::{generalize, renders_as};
use crate::run::{Element, Halt};
use crate::skill::{Locator, Target, TextMatch};
use crate::text::fold;

/// The best first. `record` is the text that tells the element's record from the others, if known.
pub async fn targets(
    attempt: &Attempt<'_>,
    candidate: &Candidate,
    plain: Brief,
    record: Option<String>,
) -> Result<Vec<Target>, Halt> {
    let (element, masker) = (&candidate.element, attempt.masker());
    let plain = Brief { values: attempt.input_values(), ..plain };
    let scoped = |text: &String| Brief { record_text: Some(text.clone()), ..plain.clone() };
    let mut briefs: Vec<Brief> = record.iter().map(scoped).collect();
    if plain.all || plain.list.is_some() {
        briefs = vec![plain.clone()];
    } else {
        // A value must not be found by itself, so its own text is no key to its record.
        let keys = element.record.iter().filter(|piece| {
            piece.contains(char::is_alphabetic) && !fold(&element.text).contains(&fold(piece))
        });
        let (inputs, others): (Vec<_>, Vec<_>) =
            keys.partition(|piece| masker.text(piece).starts_with("{{"));
        briefs.extend(inputs.into_iter().take(1).map(scoped));
        briefs.push(plain.clone());
        briefs.extend(others.into_iter().take(2).map(scoped));
        briefs.push(Brief { by_place: true, ..plain.clone() });
    }
    let mut found = Vec::new();
    for brief in &briefs {
        for target in attempt.page()?.targets_for(candidate, brief).await? {
            let general = generalize(attempt, &target);
            found.extend(renders_as(attempt, &general, &target).then_some(general));
        }
    }
    Ok(found)
}

/// A choice that is named by the value that the old step entered. Left to `generalize`, a value as
/// short as `2` would be taken for chance.
pub fn by_value(attempt: &Attempt, choice: &Element, template: &str) -> Option<Target> {
    let is_named = attempt.fill(template).is_ok_and(|value| fold(&value) == fold(&choice.name));
    (template.contains("{{") && is_named && !choice.role.is_empty()).then(|| {
        let name = Some(TextMatch::Whole(template.to_owned()));
        Target::new(Locator::Role { role: choice.role.clone(), name })
    })
}
