//! What a green run saw of each step: what the element was, and what the step caused.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Element, Habits, Listeners};
use crate::text::letters;
use crate::writes::RequestPrint;

/// A skill's name, and the key that `Steps::keys` gives one of its steps.
pub type StepKey = (String, String);

pub type Baseline = BTreeMap<StepKey, Fingerprint>;

/// Input values stand in it as `{{ name }}`, so that it serves for any inputs. That of a step
/// which was skipped is the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    /// One for each of the action's targets.
    #[serde(rename = "sightings")]
    pub snapshots: Vec<Option<ElementSnapshot>>,
    /// The page that the step led to, if it led to another.
    pub arrival: Option<Arrival>,
    /// The next step's element was not there before this one acted.
    pub reveals_next: bool,
    pub writes: Vec<RequestPrint>,
    /// The first pages and data that the step asked for.
    pub reads: Vec<RequestPrint>,
    /// Some of the words that a press brought onto the page.
    pub showed: Vec<String>,
    /// How many items a list that it read had.
    pub items: usize,
    /// A digest of the last of them.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub last_item: String,
    /// What it downloaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<FileKind>,
    /// How many steps of the skill were written the same way. It is 0 if that was not recorded.
    pub copies: usize,
    /// The signatures of requests that failed though the run was green.
    pub harmless_failures: Vec<String>,
    pub duration_ms: u64,
    /// What went on for ever on the pages that the step waited on.
    #[serde(skip_serializing_if = "Habits::is_empty")]
    pub habits: Habits,
    /// The signs of the page's tasks that had no part in the value that it read.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub unrelated: BTreeSet<String>,
    /// Those of its element when it acted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listeners: Option<Listeners>,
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
    #[serde(rename = "rivals")]
    pub siblings: Vec<Sibling>,
    /// The label and value of each option, for a select.
    pub options: Vec<(String, String)>,
    /// The texts of the first matches. Only a heal's look has them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sibling {
    pub name: String,
    pub field_name: String,
    pub href: String,
    pub icon: String,
    pub caption: String,
    pub heading: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_in_dialog: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Arrival {
    pub path: String,
    pub title: String,
    pub heading: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileKind {
    pub media_type: String,
    pub is_empty: bool,
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {} file", if self.is_empty { "an empty" } else { "a" }, self.media_type)
    }
}

impl Fingerprint {
    pub fn snapshot(&self, which: usize) -> Option<&ElementSnapshot> {
        self.snapshots.get(which)?.as_ref()
    }

    /// What the step's first target matched.
    pub fn element(&self) -> Option<&Element> {
        Some(&self.snapshot(0)?.element)
    }

    /// Those that the step caused, and that the page did not send by itself.
    pub fn asked_writes(&self) -> impl Iterator<Item = &RequestPrint> {
        self.writes.iter().filter(|write| !write.is_unasked)
    }

    pub fn wrote(&self) -> bool {
        self.asked_writes().next().is_some()
    }

    /// The values of `items` and `last_item` for a list.
    pub fn extent_of(list: &[Value]) -> (usize, String) {
        let digest = |item: &Value| hex::encode(&Sha256::digest(letters(&item.to_string()))[..4]);
        (list.len(), list.last().map(digest).unwrap_or_default())
    }

    /// It brought up the next step's element, led to another page, or sent something.
    pub fn had_effect(&self) -> bool {
        self.reveals_next || self.arrival.is_some() || !self.own_requests().is_empty()
    }

    /// All that the step did was to bring up the next one's element, or to lead to another page.
    pub fn only_led_on(&self) -> bool {
        (self.reveals_next || self.arrival.is_some()) && !self.wrote()
    }

    /// It brought up the next step's element without leaving the page.
    pub fn revealed_in_place(&self) -> bool {
        self.reveals_next && self.arrival.is_none()
    }

    /// What vouches for its control: the writes that it caused, or else its reads.
    pub fn own_requests(&self) -> Vec<RequestPrint> {
        let writes: Vec<RequestPrint> = self.asked_writes().cloned().collect();
        if writes.is_empty() { self.reads.clone() } else { writes }
    }

    /// Notes which values of its writes differ from an earlier green run's. True if that is news.
    pub fn follow(&mut self, earlier: &Self) -> bool {
        let mut left: Vec<&RequestPrint> = earlier.writes.iter().collect();
        self.writes.iter_mut().fold(false, |is_news, write| {
            let place = left.iter().position(|old| old.goes_as(write));
            place.is_some_and(|place| write.follow(left.remove(place))) | is_news
        })
    }

    /// In a line, for a model.
    pub fn summary(&self) -> String {
        let seen = self.snapshot(0).map(|ElementSnapshot { element, .. }| {
            let anchor = element.label().unwrap_or(&element.heading);
            let under = (!anchor.is_empty()).then(|| format!(" under \"{anchor}\""));
            format!("was {element}{}", under.unwrap_or_default())
        });
        let sent = self.asked_writes().map(|write| format!("sent {write}"));
        let led = self.arrival.as_ref().map(|arrival| format!("led to {}", arrival.path));
        seen.into_iter().chain(sent).chain(led).collect::<Vec<_>>().join(", ")
    }
}
