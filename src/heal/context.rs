//! What the parts of one heal share.

use std::sync::Mutex;

use super::journal::Progress;
use super::patch::Aim;
use crate::llm::Account;
use crate::replay::{Job, Mode, Services};
use crate::run::{Baseline, Write};

pub struct HealContext<'a> {
    pub services: &'a Services,
    pub account: Account<'a>,
    pub progress: Progress<'a>,
    /// The writes that the teacher has allowed.
    leaves: Mutex<Vec<Write>>,
}

impl<'a> HealContext<'a> {
    pub fn new(services: &'a Services, purpose: String, progress: Progress<'a>) -> Self {
        Self {
            services,
            account: services.models.account(purpose),
            progress,
            leaves: Mutex::default(),
        }
    }

    pub fn leaves(&self) -> Vec<Write> {
        self.leaves.lock().expect("no panic holds this lock").clone()
    }

    pub fn allow(&self, writes: impl IntoIterator<Item = Write>) {
        let mut leaves = self.leaves.lock().expect("no panic holds this lock");
        for write in writes {
            if !leaves.iter().any(|known| known.is_like(&write)) {
                leaves.push(write);
            }
        }
    }

    pub fn mode(&'a self, baseline: &'a Baseline) -> Mode<'a> {
        Mode { baseline, takes_fingerprints: true, is_hurried: true, account: Some(&self.account) }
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
