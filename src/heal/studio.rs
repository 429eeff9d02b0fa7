//! What the parts of one heal share, and one exploration of a flow by the executor.

use std::sync::Mutex;

use anyhow::{Result, anyhow};

use super::executor::{Ending, Executor};
use super::journal::Progress;
use super::patch::Aim;
use super::route::Route;
use super::{dead_end, explain, teacher};
use crate::llm::Account;
use crate::replay::{Attempted, Job, Mode, Runner};
use crate::run::{Baseline, Cause, Write};

const MOST_LOST_BROWSERS: usize = 2;
/// Each request for leave starts the flow again.
const MOST_STARTS: usize = 12;

pub struct Studio<'a> {
    pub runner: &'a Runner,
    pub account: Account<'a>,
    pub progress: Progress<'a>,
    /// The writes that the teacher has allowed.
    leaves: Mutex<Vec<Write>>,
}

/// What the executor is asked to do.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub job: &'a Job,
    pub baseline: &'a Baseline,
    /// Nothing for a run that only follows a prose skill as it is written.
    pub aim: Option<Aim>,
    /// The teacher's hypothesis, or an explorer's strategy.
    pub advice: &'a str,
    /// False for a monitor's own run of a prose skill, whose writes its owner has asked for.
    pub holds_writes: bool,
    /// The number of an explorer that races others, or 0.
    pub lane: usize,
}

pub struct Exploration {
    pub attempted: Attempted,
    pub route: Route,
    /// Why the executor stopped short, if it did.
    pub ending: Option<Ending>,
    /// What the executor tried, and how each try went.
    pub log: Vec<String>,
}

impl<'a> Studio<'a> {
    pub fn new(runner: &'a Runner, purpose: String, progress: Progress<'a>) -> Self {
        Self { runner, account: runner.models.account(purpose), progress, leaves: Mutex::default() }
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

    /// Replays `kept`, and lets the executor go on from where it ends or a step breaks.
    pub async fn explore(&self, task: Task<'_>, kept: Route) -> Result<Exploration> {
        let mut executor = Executor::new(self, task, kept);
        let (mut starts, mut lost_browsers) = (0, 0);
        loop {
            let attempted =
                self.runner.attempt(task.job, self.mode(task.baseline), &mut executor).await;
            let report = &attempted.report;
            starts += 1;
            let may_start_again = starts < MOST_STARTS
                && report.leftover.is_none()
                && (task.holds_writes || !task.job.flow.is_irreversible());
            match executor.ending.take() {
                Some(Ending::Held(held)) if may_start_again => {
                    let leave = teacher::give_leave(self, task, &executor.log, &held).await?;
                    executor.after_leave(*held, leave);
                }
                None if executor.has_lost_browser
                    && may_start_again
                    && lost_browsers < MOST_LOST_BROWSERS =>
                {
                    lost_browsers += 1;
                    executor.start_again("The browser was lost. Another has replayed your steps.");
                }
                ending => {
                    let (route, log) = executor.finish();
                    return Ok(Exploration { attempted, route, ending, log });
                }
            }
        }
    }
}

impl Exploration {
    pub fn is_green(&self) -> bool {
        self.attempted.report.is_green()
    }

    /// Why no further round may be tried. An error if a model or the browser failed.
    pub fn dead_end(&self) -> Result<Option<String>> {
        let report = &self.attempted.report;
        match (&self.ending, &report.failure) {
            (Some(Ending::Model(error)), _) => Err(error.clone().into()),
            (Some(Ending::Blocked(reason)), _) => Ok(Some(format!(
                "the site turns the browser away, which is never evaded: {reason}"
            ))),
            (_, Some(failure)) if failure.cause == Some(Cause::Infra) => {
                Err(anyhow!("{}", failure.actual))
            }
            _ => Ok(dead_end(report)),
        }
    }

    /// How it ended, for the teacher and the owner.
    pub fn result(&self) -> String {
        match &self.ending {
            _ if self.is_green() => "the run passed".into(),
            Some(ending) => ending.to_string(),
            None => explain(&self.attempted.report),
        }
    }

    /// The greater has come further.
    pub fn rank(&self) -> (bool, usize, usize, usize) {
        let report = &self.attempted.report;
        let held = report.trace.checks.iter().filter(|verdict| verdict.held).count();
        let stood_for = self.route.steps().filter(|(_, step)| step.origin.is_some()).count();
        (self.is_green(), held, stood_for, report.outputs.len())
    }
}
