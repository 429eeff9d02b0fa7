//! An element's properties cut into words once, and how rare each word is on a page.

use std::collections::HashMap;

use crate::matching::words::{Label, Words, phrase};
use crate::run::Element;

pub struct Profile<'a> {
    pub element: &'a Element,
    /// What a user might call it.
    pub labels: Vec<Label>,
    /// What a value is the value of. Empty for controls, which say that in their labels.
    pub caption: Words,
    /// Empty for links, where no server reads it.
    pub field_name: &'a str,
    pub link: Words,
    pub class: Words,
    pub icon: Words,
    /// Its words from all properties, so that the text "Search" can meet the id `search-button`.
    pub vocabulary: Words,
    pub neighbors: Words,
    pub neighbor_phrase: String,
}

/// How many candidates use each word.
pub struct Rarity<'a>(HashMap<&'a str, u32>);

impl<'a> Profile<'a> {
    pub fn of(element: &'a Element) -> Self {
        let labels = labels(element);
        let link = Words::of_link(&element.href);
        let class = Words::of_code(&element.class);
        let icon = Words::of_code(&element.icon);
        let codes = [&element.id, &element.testid, &element.field_name, &element.autocomplete];
        let codes = codes.map(|code| Words::of_code(code));
        let hints = [&element.alt, &element.placeholder].map(|hint| Words::of_text(hint));
        let said = labels.iter().map(|label| &label.words);
        let vocabulary =
            Words::union(said.chain([&link, &class, &icon]).chain(&codes).chain(&hints));
        let neighbor_phrase = phrase(&element.neighbor_text);
        Self {
            element,
            labels,
            caption: if is_value(element) {
                Words::of_text(&element.caption)
            } else {
                Words::default()
            },
            field_name: if element.tag == "a" { "" } else { &element.field_name },
            link,
            class,
            icon,
            vocabulary,
            neighbors: neighbor_phrase.split_ascii_whitespace().map(str::to_owned).collect(),
            neighbor_phrase,
        }
    }

    /// Whether the text around this element holds a label of `other` that is not also its own.
    pub fn sits_beside(&self, other: &Self) -> bool {
        let is_own = |label: &Label| {
            self.labels.iter().any(|own| own.reads_as(label) || label.words.is_within(&own.words))
        };
        !other.labels.iter().any(is_own)
            && other.labels.iter().any(|label| self.neighbor_phrase.contains(&label.phrase))
    }
}

impl<'a> Rarity<'a> {
    pub fn among(profiles: &'a [Profile]) -> Self {
        let mut counts = HashMap::new();
        for word in profiles.iter().flat_map(|profile| profile.vocabulary.iter()) {
            *counts.entry(word).or_default() += 1;
        }
        Self(counts)
    }

    /// A word stays rare up to three uses, since a control's wrappers repeat its text.
    pub fn of(&self, word: &str) -> f64 {
        let uses = self.0.get(word).copied().unwrap_or(0);
        (3.0 / f64::from(uses.max(3))).sqrt()
    }
}

fn labels(element: &Element) -> Vec<Label> {
    let Element { text, name, alt, placeholder, caption, .. } = element;
    // A field's text is its value or its options, so it comes last.
    let (main, fallbacks) = if is_field(element) {
        (vec![name], vec![caption, placeholder, alt, text])
    } else if is_value(element) {
        (vec![text, name, caption], vec![alt])
    } else {
        (vec![text, name], vec![alt])
    };
    let mut labels: Vec<_> = main.into_iter().filter_map(|text| Label::of(text)).collect();
    labels.dedup_by(|a, b| a.reads_as(b));
    if labels.is_empty() {
        labels.extend(fallbacks.into_iter().find_map(|text| Label::of(text)));
    }
    labels
}

pub fn is_field(element: &Element) -> bool {
    let takes_input = matches!(element.tag.as_str(), "input" | "select" | "textarea")
        || matches!(
            element.role.as_str(),
            "textbox" | "searchbox" | "combobox" | "listbox" | "spinbutton"
        );
    takes_input && !element.is_button
}

fn is_value(element: &Element) -> bool {
    !(is_field(element) || element.clickable || element.is_button)
}
