//! What a green run saw of each step: what the element was, and what the step caused.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Element, Write};

/// A skill's name, and the key that `Steps::keys` gives one of its steps.
pub type StepKey = (String, String);

pub type Baseline = BTreeMap<StepKey, Fingerprint>;

/// Input values stand in it as `{{ name }}`, so that it serves for any inputs. That of a step
/// which was skipped is the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    /// One for each of the action's targets.
    pub sightings: Vec<Option<Sighting>>,
    /// The page that the step led to, if it led to another.
    pub arrival: Option<Arrival>,
    pub writes: Vec<Write>,
    /// The signatures of requests that failed though the run was green.
    pub harmless_failures: Vec<String>,
    pub duration_ms: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sighting {
    /// The first match.
    pub element: Element,
    pub matches: usize,
    /// How many other elements of its kind had the same name.
    pub twins: usize,
    /// The piece of its record's text that no twin's record has.
    pub record_key: Option<String>,
    /// The other elements of its kind. What was already there is not what the target became.
    pub rivals: Vec<Rival>,
    /// The label and value of each option, for a select.
    pub options: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rival {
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
