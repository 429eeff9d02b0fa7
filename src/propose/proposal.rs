//! A proved patch, and how far it has come.

use std::collections::BTreeMap;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::cover::Cover;
use crate::forge::FileChange;
use crate::heal::{Aim, FileEdit, Proved, SkillPatch};
use crate::incident::{Event, Fix};
use crate::replay::Job;
use crate::schedule::UsePending;
use crate::skill::Flow;

#[derive(Clone, Serialize, Deserialize)]
pub struct Proposal {
    pub patch: SkillPatch,
    pub by_model: bool,
    /// The first that needed it.
    pub monitor: String,
    /// The monitors that need it and that it is proved on. Database format 4 has none.
    #[serde(default)]
    pub covers: Option<Vec<Cover>>,
    /// The id of the heal that proved it.
    #[serde(default)]
    pub heal: Option<String>,
    /// Who is told of it.
    #[serde(default)]
    pub owner: Option<String>,
    /// The incident whose mail first told of its pull request.
    #[serde(default)]
    pub thread: Option<String>,
    #[serde(default)]
    pub proposed_at: DateTime<Utc>,
    /// The mail address of whoever asked for a new skill, which has no monitor yet.
    #[serde(default)]
    pub asked_by: Option<String>,
    /// The signatures of the failures that it is known to answer.
    pub failures: Vec<String>,
    pub title: String,
    pub body: String,
    pub reviewer: Option<String>,
    /// PNGs in base64 by file name, until they are pushed.
    pub pictures: BTreeMap<String, String>,
    /// Their addresses afterwards.
    pub picture_links: BTreeMap<String, String>,
    /// Proposals that wait on one branch share its pull request.
    pub branch: String,
    /// Where it can be reviewed, or why it is not there yet.
    pub location: Result<String, String>,
    pub pull_request: Option<u64>,
    /// The commit of the base branch that it was last tried on.
    pub base: Option<String>,
    /// A later one, on which it is to be proved again.
    pub moved_base: Option<String>,
    /// How many replays it passed when it was last proved again.
    pub replays_on_base: Option<usize>,
    /// What is published says something that no longer holds.
    #[serde(default)]
    pub is_stale: bool,
    #[serde(flatten)]
    pub stage: Stage,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredStage", into = "StoredStage")]
pub enum Stage {
    Waiting,
    /// A person closed it.
    Declined,
    /// We are closing it, with this note.
    Closing(String),
}

#[derive(Serialize, Deserialize)]
struct StoredStage {
    is_declined: bool,
    farewell: Option<String>,
}

/// PNGs of the page where the run failed, and of the last page of a run with the patch.
#[derive(Default)]
pub struct Pictures {
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

/// The patches that heal a flow and wait for review.
pub struct Pending {
    pub proved: Proved,
    pub fix: Fix,
    /// The monitor's site shows the old design and the new one in turn.
    pub is_split: bool,
    /// The monitor is irreversible, so they were proved only with its `rehearse` inputs.
    pub is_rehearsed: bool,
}

impl From<StoredStage> for Stage {
    fn from(stored: StoredStage) -> Self {
        match stored.farewell {
            Some(note) => Self::Closing(note),
            None if stored.is_declined => Self::Declined,
            None => Self::Waiting,
        }
    }
}

impl From<Stage> for StoredStage {
    fn from(stage: Stage) -> Self {
        let is_declined = stage == Stage::Declined;
        Self {
            is_declined,
            farewell: if let Stage::Closing(note) = stage { Some(note) } else { None },
        }
    }
}

impl Proposal {
    pub fn is_waiting(&self) -> bool {
        self.stage == Stage::Waiting
    }

    pub fn is_waiting_heal(&self) -> bool {
        self.is_waiting() && self.patch.aim == Aim::Heal
    }

    pub fn covers(&self) -> Vec<Cover> {
        self.covers.clone().unwrap_or_else(|| vec![Cover::by_name(&self.monitor)])
    }

    pub fn cover_of(&self, job: &Job) -> Option<Cover> {
        self.covers().into_iter().find(|cover| cover.is_for(job))
    }

    /// Keeps the covers that `keeps` says, and notes if that is news.
    pub fn keep_covers(&mut self, keeps: impl Fn(&Cover) -> bool) -> bool {
        let (kept, gone): (Vec<_>, Vec<_>) = self.covers().into_iter().partition(keeps);
        self.covers = Some(kept);
        self.is_stale |= !gone.is_empty();
        !gone.is_empty()
    }

    /// The commit that holds its pictures.
    pub fn picture_commit(&self) -> Option<&str> {
        self.picture_links.values().next()?.rsplit('/').nth(1)
    }

    /// `workspace` is the folder's place in the repository.
    pub fn files(&self, workspace: &Path) -> Vec<FileChange> {
        let file = |FileEdit { path, before, after }| FileChange {
            path: workspace.join(path).display().to_string(),
            before,
            after,
        };
        self.patch.files().into_iter().map(file).collect()
    }

    pub fn why_declined(&self) -> String {
        format!(
            "a person closed the fix for this failure ({}), so it is neither run nor proposed \
             again until the site or the skill changes, or `skillwatch retry` asks for it",
            self.location.as_deref().unwrap_or_default()
        )
    }
}

impl Pictures {
    pub(super) fn encoded(self) -> BTreeMap<String, String> {
        let named = [("before.png", self.before), ("after.png", self.after)].into_iter();
        named.filter_map(|(name, png)| Some((name.into(), BASE64_STANDARD.encode(png?)))).collect()
    }
}

impl Pending {
    pub fn may_run(&self, rule: UsePending) -> bool {
        let is_trusted = !self.proved.by_model && !self.is_rehearsed;
        rule == UsePending::Always || rule == UsePending::ModelFree && is_trusted
    }

    pub fn apply(&self, flow: &Flow) -> Option<Flow> {
        self.proved.patches.iter().try_fold(flow.clone(), |flow, patch| patch.apply(flow).ok())
    }

    /// For a monitor that it is known to heal.
    pub fn into_event(self, rule: UsePending) -> Event {
        Event::Healed { is_in_use: self.may_run(rule), fix: self.fix, is_new: false }
    }
}

/// The branch that is named after a skill. Git allows neither `a` beside `a/b`, nor every character.
pub fn branch(skill: &str) -> String {
    let flat = skill.replace('/', "--");
    let safe = flat.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "-");
    match safe == flat && !skill.contains("--") {
        true => format!("skillwatch/{safe}"),
        false => format!("skillwatch/{safe}-{}", hex::encode(&Sha256::digest(skill)[..3])),
    }
}
