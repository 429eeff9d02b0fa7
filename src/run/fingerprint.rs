//! What a green run saw of each step: what the element was, and what the step caused.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Element, Write};
use crate::meaning::{Relation, relation};
use crate::skill::{ElementKind, Locator, Step, Target};
use crate::text::fold;

/// A skill's name, and the key that `Steps::keys` gives one of its steps.
pub type StepKey = (String, String);

pub type Baseline = BTreeMap<StepKey, Fingerprint>;

/// Input values stand in it as `{{ name }}`, so that it serves for any inputs. That of a step
/// which was skipped is the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    /// One for each of the action's targets.
    pub sightings: Vec<Option<ElementSnapshot>>,
    /// The page that the step led to, if it led to another.
    pub arrival: Option<Arrival>,
    /// The next step's element was not there before this one acted.
    pub reveals_next: bool,
    pub writes: Vec<Write>,
    /// The signatures of requests that failed though the run was green.
    pub harmless_failures: Vec<String>,
    pub duration_ms: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ElementSnapshot {
    /// The first match.
    pub element: Element,
    pub matches: usize,
    /// How many other elements of its kind had the same name.
    pub twins: usize,
    /// The piece of its record's text that no twin's record has.
    pub record_key: Option<String>,
    /// The other elements of its kind. What was already there is not what the target became.
    pub rivals: Vec<Sibling>,
    /// The label and value of each option, for a select.
    pub options: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sibling {
    pub name: String,
    pub field_name: String,
    pub href: String,
    pub caption: String,
    pub heading: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Arrival {
    pub path: String,
    pub title: String,
    pub heading: String,
}

impl Fingerprint {
    pub fn snapshot(&self, which: usize) -> Option<&ElementSnapshot> {
        self.sightings.get(which)?.as_ref()
    }

    /// In a line, for a model.
    pub fn summary(&self) -> String {
        let seen = self.snapshot(0).map(|ElementSnapshot { element, .. }| {
            let anchor = if element.has_caption() { &element.caption } else { &element.heading };
            let under = (!anchor.is_empty()).then(|| format!(" under \"{anchor}\""));
            format!("was {element}{}", under.unwrap_or_default())
        });
        let sent = self.writes.iter().map(|write| format!("sent {write}"));
        let led = self.arrival.as_ref().map(|arrival| format!("led to {}", arrival.path));
        seen.into_iter().chain(sent).chain(led).collect::<Vec<_>>().join(", ")
    }
}

impl ElementSnapshot {
    /// What a step's target and its hints say of the element, where no green run has seen it.
    pub fn imagine(step: &Step, which: usize) -> Option<Self> {
        let mut element = described_by(step.action.targets().get(which)?);
        for hinted in step.hints.iter().filter(|_| which == 0).map(described_by) {
            for (own, hinted) in [
                (&mut element.role, hinted.role),
                (&mut element.name, hinted.name),
                (&mut element.testid, hinted.testid),
                (&mut element.id, hinted.id),
            ] {
                if own.is_empty() {
                    *own = hinted;
                }
            }
        }
        Some(Self { element, matches: 1, ..Self::default() })
    }

    /// Whether `now` is one of the other elements that were on the page.
    pub fn had_beside(&self, now: &Element) -> bool {
        let old = &self.element;
        let is_as_before = relation(&old.words(), &now.words()) == Relation::Same;
        let took =
            |own: &str, rivals: &str, now: &str| !now.is_empty() && now == rivals && now != own;
        self.rivals.iter().any(|rival| {
            match relation(&rival.name, &now.words()) == Relation::Same {
                // Two controls of one name are told apart by their sections, or by their field names.
                true if is_as_before => {
                    let is_under =
                        |heading: &str| relation(heading, &now.heading) == Relation::Same;
                    is_under(&rival.heading) && !is_under(&old.heading) && now.href.is_empty()
                        || took(&old.field_name, &rival.field_name, &now.field_name)
                }
                // A link has not become the button of the step's own form.
                true if !rival.href.is_empty() && now.is_button && now.shares_form_with(old) => {
                    false
                }
                true => old.href.is_empty() || old.href != now.href,
                false => {
                    !is_as_before
                        && (took(&old.field_name, &rival.field_name, &now.field_name)
                            || took(&old.href, &rival.href, &now.href))
                }
            }
        })
    }

    /// Whether `now` belongs to another record than the one that an input named.
    pub fn is_in_another_record(&self, now: &Element) -> bool {
        let key = self.record_key.as_ref().filter(|key| key.contains("{{"));
        key.is_some_and(|key| {
            !now.record.is_empty()
                && !now.record.iter().any(|piece| fold(piece).contains(&fold(key)))
        })
    }

    /// Whether a read's selector has slid to another value. Labels may be reworded, so a new one
    /// counts only if the old is now beside another value, or the new was before.
    pub fn has_slid_to(&self, now: &Self) -> bool {
        let Some((old, new)) = self.element.fixed_label().zip(now.element.fixed_label()) else {
            return false;
        };
        let shows = |page: &Self, label: &str| {
            page.rivals.iter().any(|rival| fold(&rival.caption) == fold(label))
        };
        relation(old, new) != Relation::Same && (shows(now, old) || shows(self, new))
    }

    /// Whether a selector that matches `now` has certainly lost its element. Lists change from
    /// run to run, so within one only harm counts.
    pub fn is_plainly_not(&self, now: &Element, kind: ElementKind) -> bool {
        let old = &self.element;
        if kind != ElementKind::Press {
            let is_same_field = !old.field_name.is_empty() && old.field_name == now.field_name;
            return !is_same_field
                && old.record.len() < 3
                && (self.had_beside(now)
                    || relation(&old.words(), &now.words()) == Relation::Conflict);
        }
        let is_a_button = now.is_button || now.record.is_empty();
        let means_another = relation(&old.words(), &now.words()) == Relation::Conflict
            || now.does().is_detour_from(&old.does());
        is_a_button && (now.adds_harm_to(old) || means_another && now.is_button)
    }
}

fn described_by(target: &Target) -> Element {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"[#.]([\w-]+)|=\s*["']?([^"'\]]+)"#).expect("a valid pattern")
    });
    let mut element = Element::default();
    match &target.by {
        Locator::Role { role, name } => {
            element.role = if role == "any" { String::new() } else { role.clone() };
            element.name = name.as_ref().map_or("", |name| name.text()).to_owned();
        }
        Locator::Label { label: text }
        | Locator::Text { text }
        | Locator::Placeholder { placeholder: text } => {
            element.name = text.text().trim_start_matches("(?i)").to_owned();
        }
        Locator::Testid { testid } => element.testid.clone_from(testid),
        Locator::Css { css: selector } | Locator::Xpath { xpath: selector } => {
            let names =
                NAME.captures_iter(selector).filter_map(|found| found.get(1).or(found.get(2)));
            element.id = names.last().map(|name| name.as_str().to_owned()).unwrap_or_default();
        }
    }
    if let Some(within) = target.within.as_ref().filter(|_| element.words().trim().is_empty()) {
        element.id = described_by(within).words();
    }
    element
}
