//! Who decides how each step is taken. A replay takes it as written; a heal looks first.

use std::time::Duration;

use futures::future::BoxFuture;

use super::attempt::Attempt;
use crate::run::{Failure, Halt, StepKey, StepPlace};
use crate::skill::{Part, Skill, Step, steps_file};

pub trait StepDriver: Send {
    /// Never called for `use`: the attempt goes into the used skill by itself.
    fn take<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        cursor: StepCursor<'a>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(attempt.take_as_written(cursor))
    }

    /// When a skill's steps have had their turns.
    fn before_checks<'a>(
        &'a mut self,
        _attempt: &'a mut Attempt<'_>,
        _skill: &'a Skill,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async { Ok(()) })
    }

    /// When a skill's checks have held.
    fn after_checks<'a>(
        &'a mut self,
        _attempt: &'a mut Attempt<'_>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async { Ok(()) })
    }

    /// While the page is as the steps and checks have left it. No time limit runs.
    fn before_clean_up<'a>(
        &'a mut self,
        _attempt: &'a mut Attempt<'_>,
        _failure: Option<&'a Failure>,
    ) -> BoxFuture<'a, ()> {
        Box::pin(async {})
    }

    /// What it may take beyond the run's limit.
    fn extra_time(&self) -> Duration {
        Duration::ZERO
    }

    /// Whether the last page of a run that passes is kept for a judge.
    fn wants_evidence(&self) -> bool {
        false
    }
}

/// A step whose turn has come.
#[derive(Clone, Copy)]
pub struct StepCursor<'a> {
    pub skill: &'a Skill,
    pub part: Part,
    /// Its place in `Steps::all`.
    pub index: usize,
    pub step: &'a Step,
    pub(super) keys: &'a [String],
}

pub struct Plain;

impl StepDriver for Plain {}

impl<'a> StepCursor<'a> {
    /// For steps that come after the written ones.
    pub fn after(skill: &'a Skill, step: &'a Step) -> Self {
        Self { skill, part: Part::Main, index: skill.steps.main.len(), step, keys: &[] }
    }

    pub fn key(&self) -> StepKey {
        (self.skill.name.clone(), self.keys.get(self.index).cloned().unwrap_or_default())
    }

    pub fn place(&self) -> StepPlace {
        StepPlace {
            file: steps_file(&self.skill.name),
            number: self.index + 1,
            line: self.step.line,
        }
    }

    /// The next step of the same part.
    pub fn next(&self) -> Option<Self> {
        let step = self
            .skill
            .steps
            .part(self.part)
            .get(self.index + 1 - self.skill.steps.start_of(self.part))?;
        Some(Self { index: self.index + 1, step, ..*self })
    }
}
