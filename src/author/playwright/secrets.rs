//! Keeps a test's values out of the skill's files, if their fields or their looks suggest secrets.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::script::Script;
use super::text::{Piece, Text, escaped};
use crate::author::import::{TELLING_CHARACTERS, names_a_password};
use crate::skill::{Locator, Step, Target, literal, strings_in};

/// A shorter password may be the user's name too, as with "admin".
const UNIQUE_BYTES: usize = 8;

impl Script {
    /// The template for what a field is to hold.
    pub(super) fn typed(&mut self, field: &Target, text: &Text) -> String {
        let (field, is_whole) = (words_of(field), text.plain().is_some());
        let piece = |piece: &Piece| match piece {
            Piece::Plain(value)
                if !value.is_empty() && (is_whole || value.len() >= TELLING_CHARACTERS) =>
            {
                self.input_for(&field, value).map_or(piece.clone(), Piece::Name)
            }
            _ => piece.clone(),
        };
        Text(text.0.iter().map(piece).collect()).template()
    }

    /// As in `?token=…`.
    pub(super) fn note_secrets_in_query(&mut self, address: &str) {
        let pairs = address.split(['?', '&', '#']).skip(1).filter_map(|it| it.split_once('='));
        for (name, value) in pairs.filter(|(_, value)| value.len() >= UNIQUE_BYTES) {
            self.input_for(if name == "key" { "api key" } else { name }, value);
        }
    }

    /// Nothing if the value seems to be no secret.
    fn input_for(&mut self, field: &str, value: &str) -> Option<String> {
        let stem = match names_a_password(field) {
            true => "password",
            false if names_a_key(field) || looks_like_a_key(value) => "secret",
            false => return None,
        };
        if let Some((_, input)) = self.secrets.iter().find(|(known, _)| known == value) {
            return Some(input.clone());
        }
        let input = match self.secrets.iter().filter(|(_, it)| it.starts_with(stem)).count() {
            0 => stem.to_owned(),
            earlier => format!("{stem}_{}", earlier + 1),
        };
        self.secrets.push((value.into(), input.clone()));
        Some(input)
    }

    /// A secret may also stand in another field, an address, a target or a check.
    pub(super) fn hide_secrets(&mut self) {
        let draft = &mut self.draft;
        let steps = draft.steps.iter_mut().chain(&mut draft.finally);
        let in_steps = steps.flat_map(Step::templates).map(|(text, _)| text);
        for text in in_steps.chain(draft.expect.iter_mut().flat_map(strings_in)) {
            for (value, input) in self.secrets.iter().filter(|it| it.0.len() >= UNIQUE_BYTES) {
                for written in [escaped(value), literal(value)] {
                    *text = text.replace(&written, &Text::name(input).template());
                }
            }
        }
    }
}

/// What a target says of its field. One with no words of its own is named by what holds it.
fn words_of(target: &Target) -> String {
    let is_bare = match &target.by {
        Locator::Role { name, .. } => name.is_none(),
        Locator::Css { css } => css.chars().all(|c| c.is_ascii_alphabetic() || c == '*'),
        _ => false,
    };
    let outer = target.within.as_deref().filter(|_| is_bare).map(words_of).unwrap_or_default();
    format!("{} {outer}", json!([target.by, target.filter])).replace("(?i)", "")
}

fn names_a_key(field: &str) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)token|credential|(api|access|private|licen[cs]e).{0,4}key")
            .expect("a valid pattern")
    });
    WORDS.is_match(field)
}

/// A card's number, or a long word that changes between letters and digits as no name does.
fn looks_like_a_key(value: &str) -> bool {
    static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(\d[ -]?){13,19}$|(?:[[:alpha:]]+\d+){3}[[:alnum:]]|PRIVATE KEY-")
            .expect("a valid pattern")
    });
    value.len() >= 16 && SHAPES.is_match(value)
}
