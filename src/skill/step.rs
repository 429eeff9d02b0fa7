//! The steps of `steps.yaml`: each is an action, with when and how long it is tried.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::template::names_in;
use super::{Action, Syntax, Target, Wait};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Steps {
    pub main: Vec<Step>,
    pub finally: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Main,
    Finally,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub action: Action,
    pub optional: bool,
    /// Whatever it would write is not sent, as for a banner that is only to be closed.
    pub drops_writes: bool,
    /// The step is skipped if this shows.
    pub unless: Option<Target>,
    pub timeout: Option<Duration>,
    pub id: Option<String>,
    /// Other names of its element, which only a heal reads.
    pub hints: Vec<Target>,
    pub line: usize,
}

impl Steps {
    pub fn part(&self, part: Part) -> &[Step] {
        match part {
            Part::Main => &self.main,
            Part::Finally => &self.finally,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Step> {
        self.main.iter().chain(&self.finally)
    }

    /// The place in `all` of a part's first step.
    pub fn start_of(&self, part: Part) -> usize {
        match part {
            Part::Main => 0,
            Part::Finally => self.main.len(),
        }
    }

    pub fn used_skills(&self) -> impl Iterator<Item = &str> {
        self.all().filter_map(|step| match &step.action {
            Action::Use { skill, .. } => Some(skill.as_str()),
            _ => None,
        })
    }

    /// Names each step of `all` by what it does, so that the name outlives edits to other steps.
    pub fn keys(&self) -> Vec<String> {
        let mut seen = BTreeMap::<String, usize>::new();
        let key = |step: &Step| {
            let hash = hex::encode(&Sha256::digest(step.action.written().to_string())[..8]);
            let repeat = seen.entry(hash.clone()).or_default();
            *repeat += 1;
            format!("{hash}-{repeat}")
        };
        self.all().map(key).collect()
    }
}

/// Two steps are the same wherever they stand in the file.
impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        self.action == other.action
            && (self.optional, &self.unless) == (other.optional, &other.unless)
            && self.drops_writes == other.drops_writes
            && (self.timeout, &self.id) == (other.timeout, &other.id)
    }
}

impl Step {
    pub fn new(action: Action) -> Self {
        Self {
            action,
            optional: false,
            drops_writes: false,
            unless: None,
            timeout: None,
            id: None,
            hints: Vec::new(),
            line: 0,
        }
    }

    /// Every string that is a template.
    pub fn templates(&mut self) -> Vec<(&mut String, Syntax)> {
        let unless = self.unless.iter_mut().flat_map(Target::templates);
        self.action.templates().into_iter().chain(unless).collect()
    }

    /// The inputs and outputs that its templates use.
    pub fn names(&self) -> BTreeSet<String> {
        names_in(self.clone().templates())
    }

    fn is_plain_http(&self) -> bool {
        matches!(self.action, Action::Http(_) | Action::Use { .. } | Action::Wait(Wait::For(_)))
    }

    pub fn needs_browser(&self) -> bool {
        !self.is_plain_http() || self.unless.is_some()
    }
}
