//! What the parts of one heal share.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

use super::journal::Progress;
use super::patch::Aim;
use super::question::Approval;
use crate::llm::Account;
use crate::replay::{Job, Mode, Services};
use crate::run::Baseline;

pub struct HealContext<'a> {
    pub services: &'a Services,
    pub account: Account<'a>,
    pub progress: Progress<'a>,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    approvals: Vec<Approval>,
    /// The page's text where a step was first found broken, before the heal had tried anything there.
    first_looks: HashMap<(String, usize), String>,
}

impl<'a> HealContext<'a> {
    pub fn new(services: &'a Services, purpose: String, progress: Progress<'a>) -> Self {
        let account = services.models.account(purpose);
        Self { services, account, progress, memory: Mutex::default() }
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().expect("no panic holds this lock")
    }

    pub(super) fn approvals(&self) -> Vec<Approval> {
        self.memory().approvals.clone()
    }

    pub(super) fn approve(&self, approvals: impl IntoIterator<Item = Approval>) {
        self.memory().approvals.extend(approvals);
    }

    pub(super) fn first_look(&self, skill: &str, index: usize) -> Option<String> {
        self.memory().first_looks.get(&(skill.to_owned(), index)).cloned()
    }

    pub(super) fn note_first_look(&self, skill: &str, index: usize, shown: String) {
        self.memory().first_looks.entry((skill.to_owned(), index)).or_insert(shown);
    }

    pub(super) fn mode(&'a self, baseline: &'a Baseline) -> Mode<'a> {
        Mode { baseline, takes_fingerprints: false, is_hurried: true, account: Some(&self.account) }
    }
}

/// What the store files the cost under.
pub fn purpose(job: &Job, aim: Aim) -> String {
    let verb = match aim {
        Aim::Heal => "heal",
        Aim::Faster | Aim::Shorter => "improve",
        Aim::Draft => "draft",
    };
    format!("{verb} {}", job.flow.root().name)
}
