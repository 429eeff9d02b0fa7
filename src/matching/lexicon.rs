//! Looks for the words of `lexicon.txt`.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::words::phrase;
use crate::run::Element;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// It deletes, pays, signs out, ends or resets something.
    Harm,
    /// A list or an action that sits beside the real one, and is easily taken for it.
    Aside,
    Failure,
    Negation,
    Everything,
    NothingFound,
    Decline,
    Close,
    Consent,
    Onward,
    Back,
}

/// Each line's topic, and its phrases.
static MEANINGS: LazyLock<Vec<(Topic, Vec<String>)>> = LazyLock::new(|| {
    let lines = include_str!("lexicon.txt").lines().filter(|line| !line.starts_with('#'));
    let entries = lines.filter_map(|line| line.split_once(": "));
    let topic = |name: &str| serde_json::from_value(name.into()).expect("a known topic");
    entries
        .map(|(name, phrases)| (topic(name), phrases.split(", ").map(spaced).collect()))
        .collect()
});

/// Its words in the singular, with a space around each. A sign counts only where it stands alone.
fn spaced(text: &str) -> String {
    static INPUT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{\{.*?\}\}").expect("a valid pattern"));
    match phrase(&INPUT.replace_all(text, " ")) {
        words if words.trim().is_empty() => format!(" {} ", text.trim()),
        words => words.split_inclusive(' ').map(singular).collect(),
    }
}

fn singular(word: &str) -> String {
    let stem = word.strip_suffix("s ").filter(|stem| stem.len() > 2 && !stem.ends_with('s'));
    stem.map_or_else(|| word.to_owned(), |stem| format!("{stem} "))
}

impl Topic {
    /// Whether a control's words close, decline or go back.
    pub fn is_way_out(words: &str) -> bool {
        [Self::Close, Self::Decline, Self::Back].iter().any(|topic| topic.is_in(words))
    }

    /// An icon has only what its code calls it.
    pub fn closes(control: &Element) -> bool {
        // In `gap-x-2`, the x is an axis.
        let code = control.code_words().replace("-x-", " ").replace(['-', '_'], " ");
        Self::Close.is_in(control.words())
            || !control.words().contains(char::is_alphabetic) && Self::Close.is_in(&code)
    }

    pub fn signs_out(control: &Element) -> bool {
        let words = spaced(control.words());
        let line = MEANINGS.iter().find(|(_, phrases)| phrases[0] == " sign out ");
        line.is_some_and(|(_, phrases)| phrases.contains(&words))
    }

    pub fn is_in(self, text: &str) -> bool {
        self.is_added("", text)
    }

    /// Whether `new` has a meaning of this topic that `old` lacks.
    pub fn is_added(self, old: &str, new: &str) -> bool {
        let (old, new) = (spaced(old), spaced(new));
        let has = |text: &str, phrases: &[String]| phrases.iter().any(|it| text.contains(it));
        let mut meanings = MEANINGS.iter().filter(|(topic, _)| *topic == self);
        meanings.any(|(_, phrases)| has(&new, phrases) && !has(&old, phrases))
    }
}
