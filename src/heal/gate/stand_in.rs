//! Whether the element that a model chose may stand in for the one that a step meant.

use crate::heal::identity::{objection, other_anchor};
use crate::meaning::{Relation, Sense, relation};
use crate::run::{Element, ElementSnapshot};
use crate::skill::{Action, Contract, ElementKind, Step, template_names};

/// As `objection`, for a model's step. `old` is the step that it replaces, with what that meant. A
/// model may move a read to another heading, as a judge then looks at it.
pub fn objection_to_model(
    contract: &Contract,
    old: Option<(&ElementSnapshot, &Step)>,
    action: &Action,
    new: &Element,
) -> Option<String> {
    let is_secret = |name: &String| contract.input(name).is_some_and(|input| input.secret);
    if let Action::Fill { value, .. } = action
        && let Some(secret) = template_names(value).into_iter().flatten().find(is_secret)
        && new.input_type != "password"
    {
        let green = old.map(|(green, _)| &green.element);
        if secret.to_lowercase().contains("pass") {
            if green.is_none_or(|green| green.input_type != new.input_type) {
                return Some(format!("{new} is no password field"));
            }
        } else if green.is_none() && !asks_for(new, &secret) {
            return Some(format!("{new} does not ask for `{secret}`"));
        }
    }
    let Some((green, was)) = old else {
        let harms = action.presses() && new.does().adds_harm_to(&Sense::of(&contract.goal));
        return harms.then(|| format!("{new} deletes, pays or signs out, which the goal does not"));
    };
    if green.is_in_another_record(new) && action.kind_of(0) != ElementKind::Text {
        return Some(format!("{new} belongs to another record"));
    }
    match (&was.action, action) {
        (Action::Read(_), _) if is_editable(new) && !is_editable(&green.element) => {
            Some(format!("{new} holds what was typed, not what the site says"))
        }
        (Action::Read(_), _) => other_anchor(green, new),
        (Action::Wait(_), _) => {
            let (before, now) = (green.element.words(), new.words());
            let is_worse = relation(&before, &now) == Relation::Conflict
                || Sense::of(&now).is_bad_news(&Sense::of(&before));
            is_worse.then(|| format!("{new} does not mean what {} meant", green.element))
        }
        // A list of options, or a field, may have become buttons.
        (
            Action::Select { value, .. } | Action::Fill { value, .. },
            Action::Click { .. } | Action::Check(_),
        ) => {
            let is_the_option =
                value.contains("{{") || relation(value, &new.words()) >= Relation::Akin;
            (!is_the_option).then(|| format!("{new} is not the option \"{value}\""))
        }
        // A "Yes" may now say what it agrees to. Its write is still held against the green run's.
        (Action::Click { .. }, Action::Click { .. })
            if Sense::of(&green.element.words()).is_plainly(&["submit"])
                && new.does().is_harmful()
                && !new.does().adds_harm_to(&Sense::of(&contract.goal)) =>
        {
            None
        }
        _ => objection(green, new, action.kind_of(0)),
    }
}

fn is_editable(element: &Element) -> bool {
    ["input", "textarea"].contains(&&*element.tag)
        || ["textbox", "searchbox"].contains(&&*element.role)
}

/// A secret goes into a field that is meant for it, never into a comment or a search.
fn asks_for(field: &Element, secret: &str) -> bool {
    const CREDENTIALS: &str = "key token secret code pin otp user login mail account";
    let said =
        format!("{} {} {}", field.words(), field.code_words(), field.autocomplete).to_lowercase();
    let secret = secret.to_lowercase();
    let mut words = secret.split('_').chain(CREDENTIALS.split(' ')).filter(|word| word.len() >= 3);
    field.tag == "input" && field.role != "searchbox" && words.any(|word| said.contains(word))
}
