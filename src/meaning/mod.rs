//! What the words on a control, a field or a heading mean, as far as a small lexicon can tell.
//! A word that it lacks stands for itself.

mod cue;

pub use cue::{charge_in, has_cue, has_price, only_previews, widens, without_cue};

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Harm,
    Verb,
    Onward,
    Thing,
    Mark,
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sense(BTreeSet<(Class, String)>);

/// Nothing for a filler.
type Meaning = Option<(Class, &'static str)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    /// Each says something that the other contradicts.
    Conflict,
    Unknown,
    /// They share a word or a meaning, and nothing contradicts.
    Akin,
    Same,
}

const LONGEST_PHRASE: usize = 4;

/// From each phrase to its meaning. A filler has none.
static LEXICON: LazyLock<HashMap<Vec<String>, Meaning>> = LazyLock::new(|| {
    let mut lexicon = HashMap::new();
    let entries = include_str!("lexicon.txt")
        .lines()
        .filter(|line| !line.starts_with('#') && !line.starts_with("cue "))
        .filter_map(|line| line.split_once(": "));
    for (head, phrases) in entries {
        let classes = [
            ("harm", Class::Harm),
            ("verb", Class::Verb),
            ("onward", Class::Onward),
            ("thing", Class::Thing),
            ("mark", Class::Mark),
        ];
        let meaning = classes
            .into_iter()
            .find_map(|(word, class)| Some((class, head.strip_prefix(word)?.trim())));
        for phrase in phrases.split(", ") {
            lexicon.entry(words(phrase)).or_insert(meaning);
        }
    }
    lexicon
});

/// Splits names from code too: `addToCart`, `add_to_cart`. Numbers and input values say nothing
/// about what a thing is.
fn words(text: &str) -> Vec<String> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\{\{.*?\}\}|\p{Lu}?\p{Ll}+|\p{L}+|[+×✕✖✓✔→›»…⋮⋯≡\p{So}]")
            .expect("a valid pattern")
    });
    let singular = |word: String| match word.strip_suffix('s') {
        Some(stem) if stem.len() > 2 && !stem.ends_with('s') && word != "changes" => {
            stem.to_owned()
        }
        _ => word,
    };
    WORD.find_iter(text)
        .map(|word| word.as_str())
        .filter(|word| !word.starts_with("{{"))
        .map(|word| singular(word.to_lowercase()))
        .collect()
}

impl Sense {
    pub fn of(text: &str) -> Self {
        let all = words(text);
        // An arrow or an ellipsis beside words is decoration.
        let has_letters = all.iter().any(|word| word.starts_with(char::is_alphabetic));
        let all: Vec<String> = all
            .into_iter()
            .filter(|word| !has_letters || word.starts_with(char::is_alphabetic))
            .collect();
        let (mut rest, mut sense) = (all.as_slice(), BTreeSet::new());
        while let Some(word) = rest.first() {
            let known = (1..=LONGEST_PHRASE.min(rest.len()))
                .rev()
                .find_map(|length| Some((length, LEXICON.get(&rest[..length])?)));
            match known {
                Some((_, meaning)) => {
                    sense.extend(meaning.map(|(class, name)| (class, name.to_owned())))
                }
                None => sense.extend([(Class::Unknown, word.clone())]),
            }
            rest = &rest[known.map_or(1, |(length, _)| length)..];
        }
        Self(sense)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `name` is an entry of the lexicon.
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(class, own)| *class != Class::Unknown && own == name)
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.has(name))
    }

    /// Whether it says one of these, and names no other action.
    pub fn is_plainly(&self, names: &[&str]) -> bool {
        let is_other_action = |(class, name): &(Class, String)| {
            *class <= Class::Verb && !names.contains(&name.as_str())
        };
        self.has_any(names) && !self.0.iter().any(is_other_action)
    }

    /// Only the words that the lexicon has. Class names and addresses are mostly noise besides.
    pub fn known(mut self) -> Self {
        self.0.retain(|(class, _)| *class != Class::Unknown);
        self
    }

    pub fn is_harmful(&self) -> bool {
        self.adds_harm_to(&Self::default())
    }

    /// Whether it deletes, pays or signs out, and `before` did not.
    pub fn adds_harm_to(&self, before: &Self) -> bool {
        self.0.difference(&before.0).any(|(class, _)| *class == Class::Harm)
    }

    /// Whether it names a kind of list or value, such as "cancelled", that `before` did not.
    pub fn adds_mark_to(&self, before: &Self) -> bool {
        self.0.difference(&before.0).any(|(class, _)| *class == Class::Mark)
    }

    /// Whether it names a list or an action that sits beside the real one, and is easily taken for
    /// it, where `before` did not.
    pub fn is_detour_from(&self, before: &Self) -> bool {
        let detours = [
            "wishlist",
            "waitlist",
            "suggestions",
            "newsletter",
            "past",
            "cancelled",
            "removed",
            "draft",
            "failure",
        ];
        detours.iter().any(|name| self.has(name) && !before.has(name))
    }

    /// Whether a message says that something went another way than `before` said.
    pub fn is_bad_news(&self, before: &Self) -> bool {
        self.is_detour_from(before) || self.has("negation") && !before.has("negation")
    }

    pub fn is_an_error(&self) -> bool {
        self.has("failure")
    }

    pub fn with(mut self, other: &Self) -> Self {
        self.0.extend(other.0.iter().cloned());
        self
    }

    pub fn includes(&self, other: &Self) -> bool {
        !other.is_empty() && self.0.is_superset(&other.0)
    }

    /// Whether it speaks of something, other than an action, that `other` does not.
    pub fn adds_subject_to(&self, other: &Self) -> bool {
        self.0.difference(&other.0).any(|(class, _)| *class >= Class::Thing)
    }

    /// What it says and `other` does not.
    pub fn without(&self, other: &Self) -> Self {
        Self(self.0.difference(&other.0).cloned().collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether the two agree in part, and each has a subject of its own: "Basic plan", "Pro plan".
    pub fn swaps_subject_with(&self, other: &Self) -> bool {
        !self.0.is_disjoint(&other.0) && self.adds_subject_to(other) && other.adds_subject_to(self)
    }

    /// Whether it has a word that the lexicon lacks, which may be a name.
    pub fn has_unknown(&self) -> bool {
        self.0.iter().any(|(class, _)| *class == Class::Unknown)
    }

    pub fn relation(&self, other: &Self) -> Relation {
        let has_own = |a: &Self, b: &Self, classes: &[Class]| {
            a.0.difference(&b.0).any(|(class, _)| classes.contains(class))
        };
        let differ_in =
            |classes: &[Class]| has_own(self, other, classes) && has_own(other, self, classes);
        if differ_in(&[Class::Harm, Class::Verb]) || differ_in(&[Class::Thing, Class::Mark]) {
            Relation::Conflict
        } else if self.0.is_disjoint(&other.0) {
            Relation::Unknown
        } else if self == other {
            Relation::Same
        } else {
            Relation::Akin
        }
    }
}

/// As `Sense::relation`, but equal texts are the same even if all their words are fillers.
pub fn relation(a: &str, b: &str) -> Relation {
    let bare = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    if !bare(a).is_empty() && bare(a) == bare(b) {
        Relation::Same
    } else {
        Sense::of(a).relation(&Sense::of(b))
    }
}

#[cfg(test)]
mod tests {
    use super::Relation::*;
    use super::*;

    #[test]
    fn labels_relate_by_meaning() {
        for (a, b, expected) in [
            ("Add to cart", "Put in basket", Same),
            ("Add to cart", "Ajouter au panier", Same),
            ("Cart (2)", "Your shopping bag", Same),
            ("Yes, I'm sure", "Yes, I’m sure", Same),
            ("addToCart", "Add {{ product }} to cart", Same),
            ("Save", "Save profile", Akin),
            ("Save", "Submit", Unknown),
            ("Add to cart", "Add to wishlist", Conflict),
            ("Save draft", "Delete draft", Conflict),
            ("Upcoming bookings", "Cancelled bookings", Conflict),
            ("First name", "Last name", Conflict),
            ("Total", "Subtotal", Conflict),
        ] {
            assert_eq!(relation(a, b), expected, "{a} / {b}");
        }
    }

    #[test]
    fn harm_counts_only_where_it_is_new() {
        assert!(Sense::of("Buy now").adds_harm_to(&Sense::of("Add to cart")));
        assert!(Sense::of("Löschen").is_harmful());
        assert!(!Sense::of("Remove").adds_harm_to(&Sense::of("Delete")));
    }
}
