//! The few ways in which text from a page is compared and shortened.

use std::sync::LazyLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

/// One space for each run of white space, and none at the ends. Soft hyphens and spaces of no width go.
pub fn squash(text: &str) -> String {
    text.replace(['\u{ad}', '\u{200b}'], "").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether what a person typed can be looked for in a page. Shorter text turns up by chance.
pub fn is_telling(typed: &str) -> bool {
    typed.trim().chars().count() >= 3
}

/// The form in which texts are compared: squashed, composed, in lower case, and without what
/// capitals lose, as in `Größe`, `ılık` and `οδός`.
pub fn fold(text: &str) -> String {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(i)\u0307|([α-ω]\u0308?)\u0301").expect("a valid pattern"));
    let lower = squash(text).to_lowercase();
    if lower.is_ascii() {
        return lower;
    }
    let apart: String = lower.nfd().collect();
    let plain = MARK.replace_all(&apart, "$1$2");
    plain.replace('ß', "ss").replace('ς', "σ").replace('ı', "i").nfc().collect()
}

/// What a text says, after case, spacing, punctuation and a count in brackets, which is no year. A tone mark, a
/// currency and the sign in "News+" or "C#" say something.
pub fn letters(text: &str) -> String {
    static SAID: LazyLock<Regex> = LazyLock::new(|| {
        let word = r"[\p{Alphabetic}\p{N}\p{Sc}\p{M}--\p{Variation_Selector}]+[+#%]*";
        Regex::new(&format!(r"\(((?:19|20)\d\d)\)|\(\d+\)|({word})")).expect("a valid pattern")
    });
    let words = SAID.captures_iter(text).filter_map(|found| found.get(1).or(found.get(2)));
    words.flat_map(|word| word.as_str().nfc()).collect::<String>().to_lowercase()
}

pub fn clip(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// As in "1 step" and "2 steps".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Its first words in lower case, with dashes between.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words
        .take(6)
        .map(|word| word.to_lowercase().chars().take(15).collect())
        .collect::<Vec<String>>()
        .join("-")
}

/// As one part of an address's path.
pub fn path_segment(text: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// As one word of a shell's command.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=@%+,".contains(c);
    match !text.is_empty() && text.chars().all(is_plain) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

/// The same data with each string changed. `change` also gets the name of the field that holds it.
pub fn map_strings<T: Serialize + DeserializeOwned>(
    data: &T,
    change: &dyn Fn(&str, &str) -> String,
) -> T {
    fn walk(name: &str, value: &mut Value, change: &dyn Fn(&str, &str) -> String) {
        match value {
            Value::String(text) if !text.is_empty() => *text = change(name, text),
            Value::Array(items) => items.iter_mut().for_each(|item| walk(name, item, change)),
            Value::Object(fields) => {
                fields.iter_mut().for_each(|(name, field)| walk(name, field, change))
            }
            _ => {}
        }
    }
    let mut value = serde_json::to_value(data).expect("plain data has only text keys");
    walk("", &mut value, change);
    serde_json::from_value(value).expect("only the content of strings has changed")
}
