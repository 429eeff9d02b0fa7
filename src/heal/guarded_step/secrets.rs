//! A secret goes into a field that is meant for it, never into a comment or a search.

use crate::run::Element;
use crate::skill::{Action, Contract, template_names};

/// `old` is the field that the step used to fill.
pub fn misplaced_secret(
    contract: &Contract,
    action: &Action,
    old: Option<&Element>,
    new: &Element,
) -> Option<String> {
    let Action::Fill { value, .. } = action else { return None };
    let is_secret = |name: &String| contract.input(name).is_some_and(|input| input.secret);
    let secret = template_names(value).into_iter().flatten().find(is_secret)?;
    match old {
        _ if new.input_type == "password" => None,
        Some(old) if old.input_type == new.input_type => None,
        _ if secret.to_lowercase().contains("pass") => Some(format!("{new} is no password field")),
        None if !asks_for(new, &secret) => Some(format!("{new} does not ask for `{secret}`")),
        _ => None,
    }
}

fn asks_for(field: &Element, secret: &str) -> bool {
    const CREDENTIALS: &str = "key token secret code pin otp user login mail account";
    let said =
        format!("{} {} {}", field.words(), field.code_words(), field.autocomplete).to_lowercase();
    let secret = secret.to_lowercase();
    let mut words = secret.split('_').chain(CREDENTIALS.split(' ')).filter(|word| word.len() >= 3);
    field.tag == "input" && field.role != "searchbox" && words.any(|word| said.contains(word))
}
