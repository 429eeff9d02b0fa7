//! What was typed in a recording. The file does not say which field hid its text, so each value
//! becomes an input, and a secret one unless it is known to be none.

use std::sync::LazyLock;

use regex::Regex;

use super::Taken;
use crate::author::selectors::Selector;
use crate::author::{Draft, DraftInput};
use crate::config::Invalid;
use crate::text::slug;

/// Shorter text turns up anywhere by chance.
pub const TELLING_CHARACTERS: usize = 4;
/// As in a year or a postcode.
const MOST_DIGITS_KEPT: usize = 5;

pub struct Typed {
    /// Its input's.
    pub name: String,
    /// What the field held, each time that it changed.
    pub values: Vec<String>,
    pub is_kept: bool,
    field: Vec<Selector>,
}

/// Adds their inputs to the draft. `keep` names those that the user knows to be no secret.
pub fn typed_values(
    steps: &[Taken],
    keep: &[String],
    draft: &mut Draft,
) -> Result<Vec<Typed>, Invalid> {
    let mut all: Vec<Typed> = Vec::new();
    for step in steps.iter().filter(|step| step.types_a_value()) {
        // A password is typed on after a look at it, or typed again to confirm it.
        let goes_on = |it: &Typed| {
            !it.is_kept
                && it.field.iter().any(|own| step.selectors.contains(own))
                && it.values.iter().any(|value| step.value.starts_with(value))
        };
        if let Some(known) =
            all.iter_mut().find(|it| it.values.contains(&step.value) || goes_on(it))
        {
            known.values.push(step.value.clone());
            continue;
        }
        let name = draft.add_input(&step.input_name(), true);
        let is_kept = keep.contains(&name) || is_no_secret(&step.value, steps);
        let (values, field) = (vec![step.value.clone()], step.selectors.clone());
        if let Some(DraftInput { is_secret, default, .. }) =
            draft.inputs.last_mut().filter(|_| is_kept)
        {
            (*is_secret, *default) = (false, Some(step.value.clone()));
        }
        all.push(Typed { name, values, is_kept, field });
    }
    let names: Vec<&str> = all.iter().map(|it| &*it.name).collect();
    match keep.iter().find(|name| !names.contains(&name.as_str())) {
        Some(name) => Err(Invalid::new(format!(
            "--keep names `{name}`, and the inputs are: {}",
            names.join(", ")
        ))),
        None => Ok(all),
    }
}

/// It went only into controls that cannot hide text, and is no long number, such as a card's. That
/// the page showed it afterwards proves nothing: a list of API keys does.
fn is_no_secret(value: &str, steps: &[Taken]) -> bool {
    static OPEN_CONTROL: LazyLock<Regex> = LazyLock::new(|| {
        let roles = r#"\[role="(searchbox|combobox|listbox|radio|checkbox|slider)"\]$"#;
        Regex::new(&format!(r"{roles}|(^|> |^xpath/.*/|^pierce/)select(\[\d+\]|:nth-.*)?$"))
            .expect("a valid pattern")
    });
    let is_open = |field: &Taken| {
        !field.is_named_as_a_password() && field.last_parts().any(|it| OPEN_CONTROL.is_match(it))
    };
    value.matches(char::is_numeric).count() <= MOST_DIGITS_KEPT
        && steps.iter().filter(|it| it.kind == "change" && it.value == value).all(is_open)
}

impl Taken {
    fn types_a_value(&self) -> bool {
        self.kind == "change" && !self.value.is_empty() && !self.value.contains("fakepath")
    }

    fn last_parts(&self) -> impl Iterator<Item = &str> {
        self.selectors.iter().filter_map(|selector| selector.parts().last()).map(String::as_str)
    }

    /// By the field's label, or else its id or name. A `text/` selector is its value.
    fn input_name(&self) -> String {
        static KEY: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"^\w*(?:#([\w-]+)|\[name=["']?([\w-]+)["']?\])$"#)
                .expect("a valid pattern")
        });
        if self.is_named_as_a_password() {
            return "password".into();
        }
        let labels = self.last_parts().filter_map(|it| it.strip_prefix("aria/")?.split('[').next());
        let keys = self.last_parts().filter_map(|it| KEY.captures(it)?.iter().flatten().last());
        let names = labels.chain(keys.map(|key| key.as_str())).map(|it| slug(it).replace('-', "_"));
        let is_usable = |name: &String| {
            name.is_ascii()
                && name.starts_with(char::is_alphabetic)
                && crate::skill::is_variable(name)
        };
        names.into_iter().find(is_usable).unwrap_or("value".into())
    }

    /// This only ever keeps a value out. What comes before the last piece of a path names the form.
    fn is_named_as_a_password(&self) -> bool {
        let mut names = self.last_parts().filter_map(|part| match part.split_once('/') {
            Some(("aria" | "text", name)) => Some(name),
            Some(("xpath", path)) => path.rsplit('/').next(),
            _ => part.rsplit(" > ").next(),
        });
        names.any(names_a_password)
    }
}

pub fn names_a_password(name: &str) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let stems = "passw|passcode|passphrase|pwd|kennwort|wachtwoord|contrase|senha|mot de passe|secret\\b|lösenord|hasło|пароль|密码|パスワード";
        Regex::new(&format!(r"(?i){stems}|(^|[^a-z])(pass|pw|pin|cvc|cvv|otp)\d?($|[^a-z])|(?-i:[a-z]Pass($|[^a-z]))")).expect("a valid pattern")
    });
    WORDS.is_match(name)
}
