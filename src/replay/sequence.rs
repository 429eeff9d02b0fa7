//! Takes a flow's steps in order, into the skills that it uses, and passes over those not needed.

use std::time::Duration;

use anyhow::anyhow;
use futures::future::BoxFuture;
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::attempt::{Attempt, out_of_time};
use super::conclude::Explained;
use super::driver::{StepCursor, StepDriver};
use super::pace::ChecksAhead;
use crate::browser::Patience;
use crate::run::{Halt, Trouble};
use crate::skill::{Action, Part, Skill, Step};

impl Attempt<'_> {
    pub(super) fn run_skill<'a>(
        &'a mut self,
        skill: &'a Skill,
        driver: &'a mut dyn StepDriver,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move {
            let first = self.performed.len();
            self.run_part(skill, Part::Main, driver).await?;
            if self.outcome.is_some() {
                return Ok(());
            }
            self.traffic.lock().masker = self.masker();
            driver.before_checks(self, skill).await?;
            self.check(&skill.contract).await?;
            if self.outcome.is_none() {
                self.check_measures(&skill.contract, first).await?;
            }
            self.note_what_showed().await;
            self.note_habits();
            driver.after_checks(self).await
        })
    }

    async fn run_part(
        &mut self,
        skill: &Skill,
        part: Part,
        driver: &mut dyn StepDriver,
    ) -> Result<(), Halt> {
        let (keys, outer) = (skill.steps.keys(), self.checks_ahead);
        for (index, step) in (skill.steps.start_of(part)..).zip(skill.steps.part(part)) {
            if self.outcome.is_some() && part == Part::Main {
                break;
            }
            let cursor = StepCursor { skill, part, index, step, keys: &keys };
            self.traffic.lock().masker = self.masker();
            self.checks_ahead = ChecksAhead::of(cursor, outer);
            match &step.action {
                Action::Use { skill: used, .. } => self.use_skill(cursor, used, driver).await?,
                _ => driver.take(self, cursor).await?,
            }
            self.refuse_skip_on_error_page(cursor)?;
        }
        Ok(())
    }

    async fn use_skill(
        &mut self,
        cursor: StepCursor<'_>,
        name: &str,
        driver: &mut dyn StepDriver,
    ) -> Result<(), Halt> {
        self.begin_record(cursor, cursor.step);
        let used = self
            .job
            .flow
            .get(name)
            .ok_or_else(|| anyhow!("the flow lacks the skill {name}"))?
            .clone();
        let Action::Use { with, .. } = self.render(cursor.step)?.action else {
            unreachable!("rendering keeps a step's kind")
        };
        // Its hosts count even if it is skipped: the site may still pass through them.
        let inner =
            self.sources().enter(&used, Some((&self.scope, &with))).map_err(Trouble::BadSkill)?;
        if self.is_excused(cursor.step).await? {
            self.end_record("skipped");
            return Ok(());
        }
        self.end_record("done");
        let (outer, earlier) = (std::mem::replace(&mut self.scope, inner), self.outputs.clone());
        let owed_at = self.owed.len();
        // Owed from now on, in case the run's time ends inside it.
        self.owed.push((used.clone(), self.scope.clone()));
        let depth = self.outer_ids.len();
        self.outer_ids.extend(cursor.step.id.clone());
        let ended = self.run_skill(&used, driver).await;
        self.outer_ids.truncate(depth);
        self.used_outcome = self.outcome.take().or(self.used_outcome.take());
        self.owed[owed_at].1 = std::mem::replace(&mut self.scope, outer);
        for (name, value) in
            self.outputs.iter().filter(|(name, value)| earlier.get(*name) != Some(value))
        {
            self.scope.set(name, value.clone());
        }
        match ended {
            Err(Halt::Site(trouble)) if cursor.step.optional && trouble.is_about_a_target() => {
                Ok(())
            }
            ended => ended,
        }
    }

    /// The caller's clean-up comes first, as it may need the sign-in that a used skill ends. Each
    /// has `limit`, and is tried even if the one before it failed.
    pub(super) async fn clean_up(
        &mut self,
        driver: &mut dyn StepDriver,
        limit: Duration,
    ) -> Option<Explained> {
        if self.suspect.is_some() {
            let _ = self.release().await;
        }
        let mut first_failure = None;
        while let Some((skill, scope)) = self.owed.pop().filter(|_| !self.performed.is_empty()) {
            self.scope = scope;
            let cleaned = timeout(limit, self.run_part(&skill, Part::Finally, driver)).await;
            let cleaned = cleaned.unwrap_or_else(|_| Err(out_of_time("clean-up", limit)));
            first_failure = first_failure.or(self.explain(cleaned).await);
        }
        first_failure
    }

    pub async fn take_as_written(&mut self, cursor: StepCursor<'_>) -> Result<(), Halt> {
        let step = cursor.step;
        if self.is_excused(step).await? {
            self.begin_record(cursor, step);
            self.end_record("skipped");
            return Ok(());
        }
        let deadline = self.deadline(step);
        let has_outcomes = cursor.part == Part::Main && !cursor.skill.contract.outcomes.is_empty();
        if has_outcomes && !step.optional && self.finds_outcome_instead(cursor, deadline).await? {
            return Ok(());
        }
        let patience = if step.optional && step.timeout.is_none() {
            Patience::until_settled(deadline)
        } else {
            Patience::until(deadline)
        };
        match self.perform_as_written(cursor, patience).await {
            Err(Halt::Site(trouble)) if trouble.is_about_a_target() => {
                if !(step.optional
                    || has_outcomes && self.finds_outcome(&cursor.skill.contract).await?)
                {
                    return Err(trouble.into());
                }
                self.skip(step);
                Ok(())
            }
            performed => performed,
        }
    }

    /// Another ending spares the wait for a target that is not going to come.
    async fn finds_outcome_instead(
        &mut self,
        cursor: StepCursor<'_>,
        deadline: Instant,
    ) -> Result<bool, Halt> {
        let Some(target) = self.render(cursor.step)?.action.targets().into_iter().next() else {
            return Ok(false);
        };
        let is_absent =
            self.page()?.expect_any(&target, Patience::until_settled(deadline)).await.is_err();
        Ok(is_absent && self.finds_outcome(&cursor.skill.contract).await?)
    }

    /// Marks the step that just failed as one that was not needed.
    pub fn skip(&mut self, step: &Step) {
        self.end_record("skipped");
        if let Action::Read(read) = &step.action {
            self.set_output(
                &read.into,
                if read.all { Value::Array(Vec::new()) } else { Value::Null },
            );
        }
    }

    /// Whether the step's `unless` shows.
    pub async fn is_excused(&self, step: &Step) -> Result<bool, Halt> {
        if step.unless.is_none() {
            return Ok(false);
        }
        let shown = self.render(step)?.unless.expect("rendering keeps a step's shape");
        let deadline = self.deadline(step);
        let patience = if step.timeout.is_some() {
            Patience::until(deadline)
        } else {
            Patience::until_settled(deadline)
        };
        match self.page()?.expect_any_seen(&shown, patience).await {
            Err(Halt::Site(trouble)) if trouble.is_about_a_target() => Ok(false),
            looked => looked.map(|()| true),
        }
    }
}
