//! Whether the element that a model chose may stand in for the one that a step meant.

use crate::heal::identity::{objection, other_anchor};
use crate::meaning::{Relation, Sense, relation};
use crate::run::{Element, Sighting};
use crate::skill::{Action, Contract, ElementKind, Step, template_names};

/// As `objection`, for a model's step. `old` is the step that it replaces, with what that meant. A
/// model may move a read to another heading, as a judge then looks at it.
pub fn objection_to_model(
    contract: &Contract,
    old: Option<(&Sighting, &Step)>,
    action: &Action,
    new: &Element,
) -> Option<String> {
    let is_password = |name: &String| {
        contract.input(name).is_some_and(|input| input.secret)
            && name.to_lowercase().contains("pass")
    };
    if let Action::Fill { value, .. } = action
        && template_names(value).is_ok_and(|names| names.iter().any(is_password))
        && new.input_type != "password"
        && old.is_none_or(|(green, _)| green.element.input_type != new.input_type)
    {
        return Some(format!("{new} is no password field"));
    }
    let Some((green, was)) = old else {
        let harms = action.presses() && new.does().adds_harm_to(&Sense::of(&contract.goal));
        return harms.then(|| format!("{new} deletes, pays or signs out, which the goal does not"));
    };
    if green.is_in_another_record(new) && action.kind_of(0) != ElementKind::Text {
        return Some(format!("{new} belongs to another record"));
    }
    match (&was.action, action) {
        (Action::Read(_), _) => other_anchor(green, new),
        (Action::Wait(_), _) => {
            let (before, now) = (green.element.words(), new.words());
            let is_worse = relation(&before, &now) == Relation::Conflict
                || Sense::of(&now).is_bad_news(&Sense::of(&before));
            is_worse.then(|| format!("{new} does not mean what {} meant", green.element))
        }
        // A list of options may have become buttons.
        (Action::Select { value, .. }, Action::Click { .. } | Action::Check(_)) => {
            let is_the_option =
                value.contains("{{") || relation(value, &new.words()) >= Relation::Akin;
            (!is_the_option).then(|| format!("{new} is not the option \"{value}\""))
        }
        _ => objection(green, new, action.kind_of(0)),
    }
}
