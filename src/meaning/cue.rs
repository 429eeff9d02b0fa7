//! Words that call for care, though they do not change what a label is about.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::{Sense, words};

static CUES: LazyLock<HashMap<&str, Vec<Vec<String>>>> = LazyLock::new(|| {
    let lines = include_str!("lexicon.txt").lines();
    lines
        .filter_map(|line| line.strip_prefix("cue ")?.split_once(": "))
        .map(|(name, phrases)| (name, phrases.split(", ").map(words).collect()))
        .collect()
});

/// `cue` names a `cue` line of the lexicon.
pub fn has_cue(text: &str, cue: &str) -> bool {
    let words = words(text);
    CUES[cue].iter().any(|phrase| words.windows(phrase.len()).any(|run| run == phrase))
}

/// What the text means, less the cue's words.
pub fn without_cue(text: &str, cue: &str) -> Sense {
    CUES[cue]
        .iter()
        .fold(Sense::of(text), |rest, phrase| rest.without(&Sense::of(&phrase.join(" "))))
}

/// "Delete all drafts" reaches further than "Delete draft".
pub fn widens(old: &str, new: &str) -> bool {
    has_cue(new, "all") && !has_cue(old, "all")
}

/// "Review order" only shows what would be sent. "Submit for review" sends it.
pub fn only_previews(text: &str) -> bool {
    let rest = without_cue(text, "review");
    text.split_whitespace().next().is_some_and(|first| has_cue(first, "review"))
        && !rest.has("submit")
        && rest.with(&Sense::of("next")).is_plainly(&["next"])
}

pub fn has_price(text: &str) -> bool {
    static PRICE: LazyLock<Regex> = LazyLock::new(|| {
        let currency = r"(?:\p{Sc}|\b(?:USD|EUR|GBP|CHF|dollars?|euros?|pounds?)\b)";
        Regex::new(&format!(r"{currency}\s?\d|\d\s?{currency}")).expect("a valid pattern")
    });
    PRICE.is_match(text)
}

/// The first line that says that a sum will be charged.
pub fn charge_in(text: &str) -> Option<&str> {
    text.lines().find(|line| has_price(line) && has_cue(line, "charge")).map(str::trim)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cues_are_whole_words() {
        assert!(widens("Remove file", "Alle Dateien löschen"));
        assert!(!widens("Remove", "Remove wallpaper") && !widens("Clear all", "Remove all"));
        assert!(only_previews("Review your order"));
        assert!(!only_previews("Submit for review") && !only_previews("Review and pay"));
        assert_eq!(charge_in("Extras\nYou are billed 9 € now"), Some("You are billed 9 € now"));
        assert_eq!(charge_in("Charged to\nTotal $9"), None);
    }
}
