//! What the executor is asked to do, and what came of it.

use std::fmt;

use anyhow::{Result, anyhow};

use crate::heal::failure::{dead_end, explain};
use crate::heal::patch::{Aim, Planned};
use crate::heal::question::Question;
use crate::heal::route::Route;
use crate::llm::ModelError;
use crate::replay::{Attempted, Job};
use crate::run::{Baseline, Cause};
use crate::skill::Flow;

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
    /// The flow as it is written, if the executor has to find it again from its goal.
    pub hidden: Option<&'a Flow>,
    /// The number of an explorer that races others, or 0.
    pub lane: usize,
}

pub struct AgentRun {
    pub attempted: Attempted,
    pub route: Route,
    /// Why the executor stopped short, if it did.
    pub ending: Option<Ending>,
    /// What the executor tried, and how each try went.
    pub log: Vec<String>,
}

impl AgentRun {
    pub fn is_green(&self) -> bool {
        self.attempted.report.is_green()
    }

    /// Why no further round may be tried. An error if a model or the browser failed.
    pub fn dead_end(&self) -> Result<Option<String>> {
        let report = &self.attempted.report;
        match (&self.ending, &report.failure) {
            (Some(Ending::Model(error)), _) => Err(error.clone().into()),
            (Some(Ending::Blocked(reason)), _) => Ok(Some(format!(
                "the site blocks the browser, and skillwatch never works around that: {reason}"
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

/// Why the executor stopped before the flow's end.
pub enum Ending {
    Broken(String),
    Blocked(String),
    Outdated(String),
    OutOfTurns,
    /// It answered twice with no action.
    Silent,
    Held(Box<Held>),
    Model(ModelError),
}

/// A step that waits for the teacher's answer.
pub struct Held {
    pub planned: Planned,
    pub question: Question,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Broken(reason) => write!(f, "the model found the site broken: {reason}"),
            Self::Blocked(reason) => write!(f, "the site blocked the model: {reason}"),
            Self::Outdated(reason) => write!(f, "the model found no way to the goal: {reason}"),
            Self::OutOfTurns => write!(f, "the model used up its turns"),
            Self::Silent => write!(f, "the model stopped without finishing"),
            Self::Held(held) => write!(f, "a step was held back: {}", held.question.text),
            Self::Model(error) => error.fmt(f),
        }
    }
}
