//! Turns what one run saw into what any run would see: its input values become `{{ name }}`.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use serde::Serialize;
use serde::de::DeserializeOwned;
use unicode_normalization::UnicodeNormalization;
use url::Url;

use super::Element;
use crate::secret::Secrets;
use crate::text::{fold, map_strings, squash};

#[derive(Clone, Default)]
pub struct InputMasker {
    /// From each value, folded, to the template that gives it.
    templates: BTreeMap<String, String>,
    /// It never turns up by chance, so it counts within a word too.
    unique: Option<String>,
    /// Built on first use: most runs never need it.
    values: Arc<OnceLock<Option<Regex>>>,
    secrets: Secrets,
}

/// A shorter value turns up by chance, so it counts only where it is the whole text.
const DISTINCT_CHARACTERS: usize = 3;
const UNIQUE: &str = "{{ unique }}";
/// Properties that say what an element is, and never hold an input.
const FIXED_PROPERTIES: [&str; 8] =
    ["tag", "role", "input_type", "autocomplete", "xpath", "field_name", "class", "icon"];

impl InputMasker {
    pub fn new(values: impl IntoIterator<Item = (String, String)>, secrets: Secrets) -> Self {
        let usable = |(_, value): &(String, String)| {
            (1..=200).contains(&value.trim().len()) && !secrets.appear_in(value)
        };
        // Folding respells some letters, which a pattern would then miss on the page.
        let template = |(name, value): (String, String)| {
            let spelt = squash(&value).to_lowercase().nfc().collect();
            [fold(&value), spelt].map(|key| (key, format!("{{{{ {name} }}}}")))
        };
        let mut templates: BTreeMap<_, _> =
            values.into_iter().filter(usable).flat_map(template).collect();
        // A step often joins `unique` to an input, which makes one word of the two.
        let unique =
            templates.iter().find(|(_, template)| *template == UNIQUE).map(|it| it.0.clone());
        if let Some(unique) = &unique {
            let joined = |(value, own): (&String, &String)| {
                [
                    (format!("{value}{unique}"), format!("{own}{UNIQUE}")),
                    (format!("{unique}{value}"), format!("{UNIQUE}{own}")),
                ]
            };
            templates.extend(templates.iter().flat_map(joined).collect::<Vec<_>>());
        }
        Self { templates, unique, values: Arc::default(), secrets }
    }

    /// Building the pattern takes longer than most steps' own work, so one for the same values is shared.
    pub fn reusing(self, earlier: &Self) -> Self {
        match self.templates == earlier.templates {
            true => Self { values: earlier.values.clone(), ..self },
            false => self,
        }
    }

    fn pattern(&self) -> Option<Regex> {
        let mut distinct: Vec<&String> = self
            .templates
            .keys()
            .filter(|value| value.chars().count() >= DISTINCT_CHARACTERS)
            .collect();
        distinct.sort_by_key(|value| std::cmp::Reverse(value.len()));
        let whole_words =
            |value: &&String| format!(r"\b{{start-half}}{}\b{{end-half}}", regex::escape(value));
        let pattern = distinct
            .iter()
            .map(whole_words)
            .chain(self.unique.clone())
            .collect::<Vec<_>>()
            .join("|");
        Regex::new(&format!("(?i){pattern}")).ok().filter(|_| !pattern.is_empty())
    }

    /// Braces that the page wrote are spaced apart, so that they never read as a template.
    pub fn text(&self, text: &str) -> String {
        let text = self.secrets.redact(text).replace("{{", "{ {").replace("{%", "{ %");
        let name =
            |found: &Captures| self.placeholder(&found[0]).unwrap_or_else(|| found[0].to_owned());
        self.values
            .get_or_init(|| self.pattern())
            .as_ref()
            .map_or_else(|| text.clone(), |values| values.replace_all(&text, name).into_owned())
    }

    fn placeholder(&self, value: &str) -> Option<String> {
        self.templates.get(&fold(value)).cloned()
    }

    /// The same data with `text` applied to every string.
    pub fn apply<T: Serialize + DeserializeOwned>(&self, data: &T) -> T {
        map_strings(data, &|name, text| {
            if FIXED_PROPERTIES.contains(&name) {
                self.secrets.redact(text)
            } else {
                self.text(text)
            }
        })
    }

    /// With `*` for each segment that names a record.
    pub fn path(&self, url: &Url) -> String {
        static RECORD: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^\d+(\.\w+)?$|\d{3}|^[0-9a-f-]{16,}|\{\{|\[secret:")
                .expect("a valid pattern")
        });
        let segment =
            |segment: &str| match self.text(&percent_decode_str(segment).decode_utf8_lossy()) {
                text if RECORD.is_match(&text) => "*".to_owned(),
                text => text,
            };
        // Redacted whole, as a secret may hold a slash.
        self.secrets.redact(url.path()).split('/').map(segment).collect::<Vec<_>>().join("/")
    }

    /// As `text`, for one value of a request, which may be a short input as a whole.
    pub fn value(&self, value: &str) -> String {
        self.placeholder(value).unwrap_or_else(|| self.text(value))
    }

    pub fn element(&self, raw: &Element) -> Element {
        let unmasked = raw.record.iter().chain([&raw.name, &raw.text]).cloned().collect();
        Element { unmasked, ..self.apply(raw) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_is_masked_however_its_capitals_are_spelt() {
        let masker = InputMasker::new([("street".into(), "Hofstraße".into())], Secrets::default());
        for shown in ["To Hofstraße", "To HOFSTRASSE"] {
            assert_eq!(masker.text(shown), "To {{ street }}");
        }
    }
}
