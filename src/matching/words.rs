//! Cuts text, identifiers and addresses into words, and measures how far two sets of them agree.

use std::cmp::Ordering;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use unicode_normalization::char::is_combining_mark;
use url::{Host, Url};

use crate::text::letters;

/// Lowercase words, sorted and without repeats.
#[derive(Clone, Default, PartialEq)]
pub struct Words(Vec<String>);

/// Something that an element says to its user.
pub struct Label {
    /// Its words in order, with a space around each.
    pub phrase: String,
    pub words: Words,
    trigrams: Vec<[char; 3]>,
}

impl Words {
    pub fn of_text(text: &str) -> Self {
        runs(text).map(str::to_lowercase).collect()
    }

    /// The words that a developer chose, as in `cartItem_2`, without counters and hashes.
    pub fn of_code(code: &str) -> Self {
        runs(code)
            .flat_map(chosen_words)
            .filter(|word| word.len() > 1)
            .map(str::to_lowercase)
            .collect()
    }

    /// Scheme, port and file type are left out: they change while the destination stays.
    pub fn of_link(href: &str) -> Self {
        if href.is_empty() || href.ends_with('#') || href.starts_with("javascript:") {
            return Self::default();
        }
        let Ok(url) = Url::parse(href).or_else(|_| Url::parse("http://0.0.0.0/")?.join(href))
        else {
            return Self::of_text(href);
        };
        let host = match url.host() {
            Some(Host::Domain(domain)) => domain.rsplit_once('.').map_or("", |(name, _)| name),
            _ => "",
        };
        let path = match url.path().rsplit_once('.') {
            Some((stem, "htm" | "html" | "php" | "asp" | "aspx" | "jsp")) => stem,
            _ => url.path(),
        };
        let parts = [
            host.trim_start_matches("www"),
            path,
            url.query().unwrap_or(""),
            url.fragment().unwrap_or(""),
        ];
        parts.into_iter().flat_map(runs).map(str::to_lowercase).collect()
    }

    pub fn union<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        sets.into_iter().flat_map(|set| set.0.iter().cloned()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn has(&self, word: &str) -> bool {
        self.iter().any(|own| own == word)
    }

    /// As `is_within`, numbers aside.
    pub fn has_letters_within(&self, other: &Self) -> bool {
        self.iter().all(|word| word.contains(char::is_numeric) || other.has(word))
    }

    pub fn is_within(&self, other: &Self) -> bool {
        shared(&self.0, &other.0).len() == self.0.len()
    }

    /// Whether one says all that the other does, as "Start run" and "Start", or "Networking" and "Network".
    pub fn extends_or_shortens(&self, other: &Self) -> bool {
        let begins = |short: &Self, long: &Self| {
            let is_kept = |word: &str| {
                long.has(word) || word.len() > 3 && long.iter().any(|it| it.starts_with(word))
            };
            !short.is_empty() && short.iter().all(is_kept)
        };
        begins(self, other) || begins(other, self)
    }

    /// The Dice coefficient.
    pub fn overlap(&self, other: &Self) -> f64 {
        dice(&self.0, &other.0)
    }

    /// The Dice coefficient, where each word counts for its weight.
    pub fn weighted_overlap(&self, other: &Self, weight: impl Fn(&str) -> f64) -> f64 {
        if self == other && !self.is_empty() {
            return 1.0;
        }
        let common: f64 = shared(&self.0, &other.0).into_iter().map(|word| weight(word)).sum();
        if common == 0.0 {
            0.0
        } else {
            2.0 * common / self.iter().chain(other.iter()).map(weight).sum::<f64>()
        }
    }

    /// How much of the smaller set the larger one holds.
    pub fn containment(&self, other: &Self) -> f64 {
        shared(&self.0, &other.0).len() as f64 / self.0.len().min(other.0.len()).max(1) as f64
    }
}

impl FromIterator<String> for Words {
    fn from_iter<I: IntoIterator<Item = String>>(words: I) -> Self {
        Self(sorted_set(words.into_iter().collect()))
    }
}

impl Label {
    pub fn of(text: &str) -> Option<Self> {
        let mut phrase = phrase(text);
        if phrase.trim().is_empty() {
            // A sign such as "+" is all that some buttons say.
            phrase = format!(" {} ", text.trim());
        }
        let words: Words = phrase.split_whitespace().map(str::to_owned).collect();
        let letters: Vec<char> = phrase.chars().collect();
        let trigrams =
            sorted_set(letters.windows(3).map(|three| [three[0], three[1], three[2]]).collect());
        (!words.is_empty()).then_some(Self { phrase, words, trigrams })
    }

    /// Whether the letters are the same, as in "Log in" and "LOGIN".
    pub fn reads_as(&self, other: &Self) -> bool {
        self.letters().eq(other.letters())
    }

    /// Spelling finds "Business" in "Businesses"; containment finds "Create account" in "Create
    /// free account"; and the same letters beat both.
    pub fn similarity(&self, other: &Self) -> f64 {
        if self.reads_as(other) {
            return 1.0;
        }
        0.3 * dice(&self.trigrams, &other.trigrams) + 0.45 * self.words.containment(&other.words)
    }

    fn letters(&self) -> impl Iterator<Item = u8> {
        self.phrase.bytes().filter(|&byte| byte != b' ')
    }
}

/// The lowercase words of a text with a space around each, so that `contains` finds whole words.
pub fn phrase(text: &str) -> String {
    runs(text).fold(String::from(" "), |phrase, word| phrase + word + " ").to_lowercase()
}

/// Equality after case, spacing and punctuation, and after a count in brackets. A text of nothing
/// but signs, such as "+", has to be the very same. An empty one is like no other.
pub fn reads_the_same(one: &str, other: &str) -> bool {
    // A figure's own sign and point are no punctuation.
    static IN_FIGURE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:^|\s|\p{Sc})[-−]\p{Sc}?\d|\d[.,]\d").expect("a valid pattern")
    });
    let marks = |text: &str| {
        IN_FIGURE.find_iter(text).map(|it| it.as_str().trim().to_owned()).collect::<Vec<_>>()
    };
    // One that is only added or left out is taken for an ornament.
    static SYMBOL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\p{S}").expect("a valid pattern"));
    let [own, others] =
        [one, other].map(|text| SYMBOL.find_iter(text).map(|it| it.as_str()).collect::<String>());
    let swaps_a_symbol = !own.is_empty() && !others.is_empty() && own != others;
    match letters(one) {
        own if own.is_empty() => !one.trim().is_empty() && one.trim() == other.trim(),
        own => own == letters(other) && marks(one) == marks(other) && !swaps_a_symbol,
    }
}

pub fn reads_the_same_but_for_numbers(one: &str, other: &str) -> bool {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[0-9]+([.,][0-9]+)*").expect("a valid pattern"));
    reads_the_same(&NUMBER.replace_all(one, "0"), &NUMBER.replace_all(other, "0"))
}

/// Whether a tool seems to have made the identifier, as with `:r3:`, `input-7` and `css-1x2y3z`.
/// A lone digit that ends a word, as in `address2`, is usually a developer's. The page scripts use
/// the same pattern.
pub fn is_generated(code: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            RegexBuilder::new(include_str!("generated_id.regex")).case_insensitive(true).build();
        pattern.expect("a valid pattern")
    });
    PATTERN.is_match(code)
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !is_tone_or_accent(c))
        .filter(|run| !run.is_empty())
}

/// An emoji's variation selector is a combining mark too.
fn is_tone_or_accent(c: char) -> bool {
    is_combining_mark(c) && c != '\u{fe0f}'
}

/// Splits camel case. A hash gives nothing: it has digits inside, or changes case too often.
fn chosen_words(run: &str) -> Vec<&str> {
    let run = run.trim_end_matches(|c: char| c.is_ascii_digit());
    if run.is_empty() || run.bytes().any(|byte| byte.is_ascii_digit()) {
        return Vec::new();
    }
    let (mut words, mut start) = (Vec::new(), 0);
    for (at, pair) in run.as_bytes().windows(2).enumerate() {
        if pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase() {
            words.push(&run[start..=at]);
            start = at + 1;
        }
    }
    words.push(&run[start..]);
    let scrambled = words.len() > 1 && (words[0].len() == 1 || run.len() < 3 * words.len());
    if scrambled { Vec::new() } else { words }
}

fn sorted_set<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

fn dice<T: Ord>(a: &[T], b: &[T]) -> f64 {
    2.0 * shared(a, b).len() as f64 / (a.len() + b.len()).max(1) as f64
}

fn shared<'a, T: Ord>(a: &'a [T], b: &[T]) -> Vec<&'a T> {
    let (mut common, mut i, mut j) = (Vec::new(), 0, 0);
    while i < a.len() && j < b.len() {
        match a[i].cmp(&b[j]) {
            Ordering::Less => i += 1,
            Ordering::Greater => j += 1,
            Ordering::Equal => {
                common.push(&a[i]);
                (i, j) = (i + 1, j + 1);
            }
        }
    }
    common
}
