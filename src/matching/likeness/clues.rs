//! The clues that say whether two elements are the same one, and what each weighs.

use super::profile::{Profile, Rarity, is_field};
use crate::matching::words::{Words, is_generated};
use crate::run::Element;

/// The share of its weight that a clue keeps when only one element has the property: redesigns add
/// and drop properties more often than they change them.
const ONE_SIDED: f64 = 0.5;
/// The share of its weight that a generated identifier keeps.
const GENERATED: f64 = 0.25;
/// Taken off a candidate that stands beside the old element's label, and so is not that element.
const BYSTANDER_PENALTY: f64 = 0.25;
/// The distance in pixels at which two elements count as half near.
const NEAR: f64 = 200.0;

pub struct Comparison {
    /// What the elements are.
    identity: [Clue; 13],
    /// Where they sit and how they look.
    setting: [Clue; 13],
    /// The old element had nothing to know it by but its setting.
    anonymous: bool,
    beside_old_label: bool,
    another: bool,
}

/// With a weight of 0, a clue has no say.
#[derive(Clone, Copy, Default)]
struct Clue {
    agreement: f64,
    weight: f64,
}

impl Comparison {
    pub fn of(rarity: &Rarity, old: &Profile, new: &Profile) -> Self {
        let (a, b) = (old.element, new.element);
        let keys = [(&*a.id, &*b.id), (&*a.testid, &*b.testid), (old.field_name, new.field_name)];
        let same_key = keys.into_iter().any(|(a, b)| is_same_key(a, b));
        Self {
            identity: identity(rarity, old, new),
            setting: setting(old, new),
            anonymous: old.labels.is_empty()
                && old.link.is_empty()
                && old.icon.is_empty()
                && keys.into_iter().all(|(key, _)| key.is_empty() || is_generated(key)),
            beside_old_label: !same_key && new.sits_beside(old),
            another: !same_key && (old.sits_beside(new) || asks_for_something_else(old, new)),
        }
    }

    pub fn score(&self) -> f64 {
        let penalty = if self.beside_old_label { BYSTANDER_PENALTY } else { 0.0 };
        (mean(self.identity.iter().chain(&self.setting)) - penalty).clamp(0.0, 1.0)
    }

    /// The score without position and looks, if the old element had more than those.
    pub fn identity(&self) -> Option<f64> {
        (!self.anonymous).then(|| mean(self.identity.iter()))
    }

    /// Whether the candidate is a sibling of the old element, however much it looks like it.
    pub fn is_another(&self) -> bool {
        self.another
    }
}

fn identity(rarity: &Rarity, old: &Profile, new: &Profile) -> [Clue; 13] {
    let (a, b) = (old.element, new.element);
    let by_rarity = |a: &Words, b: &Words| a.weighted_overlap(b, |word| rarity.of(word));
    [
        label(old, new).times(3.0),
        words(&old.link, &new.link, by_rarity).times(1.5),
        words(&old.vocabulary, &new.vocabulary, by_rarity).times(0.75),
        key(&a.id, &b.id).times(0.75),
        key(old.field_name, new.field_name).times(1.0),
        key(&a.testid, &b.testid).times(0.75),
        all_labels(old, new).times(1.0),
        if_both(&old.caption, &new.caption, Words::overlap).times(2.0),
        if_both(&old.icon, &new.icon, by_rarity).times(1.0),
        texts(&a.placeholder, &b.placeholder).times(0.5),
        texts(&a.alt, &b.alt).times(0.5),
        category(purpose(a), purpose(b)).times(1.0),
        category(&a.input_type, &b.input_type).if_against().times(1.0),
    ]
}

fn setting(old: &Profile, new: &Profile) -> [Clue; 13] {
    let (a, b) = (old.element, new.element);
    let (near, depth, size) = geometry(a, b);
    [
        near.times(1.0),
        depth.times(1.5),
        size.times(1.0),
        if_both(&old.neighbors, &new.neighbors, Words::containment).times(0.5),
        category(&a.id_xpath, &b.id_xpath).times(0.5),
        words(&old.class, &new.class, Words::overlap).times(0.25),
        category(&a.tag, &b.tag).times(0.25),
        category(&a.role, &b.role).times(0.25),
        category(&a.form, &b.form).times(0.5),
        texts(&a.heading, &b.heading).times(0.5),
        texts(&a.record.join(" "), &b.record.join(" ")).times(0.5),
        if_both(&Words::of_code(&a.ancestry), &Words::of_code(&b.ancestry), Words::overlap)
            .times(0.25),
        Clue::new(f64::from(is_shown(a) == is_shown(b))).if_against().times(1.5),
    ]
}

/// "First name" and "Last name" share nearly everything, but each has a word that the other lacks.
fn asks_for_something_else(old: &Profile, new: &Profile) -> bool {
    let (a, b) = (old.element, new.element);
    let same_purpose = !purpose(a).is_empty() && purpose(a) == purpose(b);
    let (Some(before), Some(after)) = (old.labels.first(), new.labels.first()) else {
        return false;
    };
    is_field(a)
        && !same_purpose
        && !before.reads_as(after)
        && !before.words.is_within(&after.words)
        && !after.words.is_within(&before.words)
}

/// The closest pair of labels, since text turns into an icon's name and back.
fn label(old: &Profile, new: &Profile) -> Clue {
    let pairs = old.labels.iter().flat_map(|a| new.labels.iter().map(move |b| a.similarity(b)));
    Clue::if_either(!old.labels.is_empty(), !new.labels.is_empty(), || pairs.fold(0.0, f64::max))
}

/// Tells apart two "Edit" buttons named "Edit Ann" and "Edit Bob".
fn all_labels(old: &Profile, new: &Profile) -> Clue {
    if old.labels.len() < 2 || new.labels.len() < 2 {
        return Clue::default();
    }
    let all = |profile: &Profile| Words::union(profile.labels.iter().map(|label| &label.words));
    Clue::new(all(old).overlap(&all(new)))
}

/// A key that was kept says more than one that was renamed.
fn key(a: &str, b: &str) -> Clue {
    if is_same_key(a, b) {
        return Clue::new(1.0).times(3.0);
    }
    let agreement =
        || if a == b { 1.0 } else { 0.9 * Words::of_code(a).overlap(&Words::of_code(b)) };
    let clue = Clue::if_either(!a.is_empty(), !b.is_empty(), agreement);
    if is_generated(a) || is_generated(b) { clue.times(GENERATED) } else { clue }
}

/// A numbered key, such as `tab2`, passes to whatever comes second now.
fn is_same_key(a: &str, b: &str) -> bool {
    !a.is_empty() && a == b && !is_generated(a) && !a.contains(char::is_numeric)
}

fn purpose(field: &Element) -> &str {
    if matches!(field.autocomplete.as_str(), "on" | "off") { "" } else { &field.autocomplete }
}

/// Pages park spare copies of their controls beyond the top or left edge.
fn is_shown(element: &Element) -> bool {
    !element.hidden && element.x + element.width >= 0.0 && element.y + element.height >= 0.0
}

/// Nearness, depth and size. Depth is a ratio, so a footer stays a footer when the page grows.
fn geometry(a: &Element, b: &Element) -> (Clue, Clue, Clue) {
    let has_box = |element: &Element| element.width > 0.0 || element.height > 0.0;
    if !has_box(a) || !has_box(b) {
        return Default::default();
    }
    let ratio =
        |a: f64, b: f64, slack: f64| (a.min(b).max(0.0) + slack) / (a.max(b).max(0.0) + slack);
    (
        Clue::new(NEAR / (NEAR + (a.x - b.x).hypot(a.y - b.y))),
        Clue::new(ratio(a.y, b.y, 100.0)),
        Clue::new(ratio(a.width, b.width, 1.0) * ratio(a.height, b.height, 1.0)),
    )
}

fn words(a: &Words, b: &Words, measure: impl Fn(&Words, &Words) -> f64) -> Clue {
    Clue::if_either(!a.is_empty(), !b.is_empty(), || measure(a, b))
}

/// For properties whose absence says nothing.
fn if_both(a: &Words, b: &Words, measure: impl Fn(&Words, &Words) -> f64) -> Clue {
    if a.is_empty() || b.is_empty() { Clue::default() } else { Clue::new(measure(a, b)) }
}

fn texts(a: &str, b: &str) -> Clue {
    if a.is_empty() || b.is_empty() {
        return Clue::default();
    }
    if_both(&Words::of_text(a), &Words::of_text(b), Words::overlap)
}

fn category(a: &str, b: &str) -> Clue {
    if a.is_empty() || b.is_empty() { Clue::default() } else { Clue::new(f64::from(a == b)) }
}

fn mean<'a>(clues: impl Iterator<Item = &'a Clue>) -> f64 {
    let (sum, weight) = clues.fold((0.0, 0.0), |(sum, weight), clue| {
        (sum + clue.agreement * clue.weight, weight + clue.weight)
    });
    if weight > 0.0 { sum / weight } else { 0.0 }
}

impl Clue {
    fn new(agreement: f64) -> Self {
        Self { agreement, weight: 1.0 }
    }

    fn if_either(old_has: bool, new_has: bool, agreement: impl FnOnce() -> f64) -> Self {
        match (old_has, new_has) {
            (true, true) => Self::new(agreement()),
            (false, false) => Self::default(),
            _ => Self::new(0.0).times(ONE_SIDED),
        }
    }

    /// For properties that most candidates share, so that only a difference is news.
    fn if_against(self) -> Self {
        if self.agreement < 1.0 { self } else { Self::default() }
    }

    fn times(self, factor: f64) -> Self {
        Self { weight: self.weight * factor, ..self }
    }
}
