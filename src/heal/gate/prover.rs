//! Replays a patched flow as it is written, each step through the guard.

use futures::future::BoxFuture;

use super::alternatives::{as_it_applies, serves_several};
use super::detour::{Departure, refuse_detour, refuse_stand_in};
use crate::browser::Patience;
use crate::heal::guarded_step::{Guard, Outcome};
use crate::heal::patch::{Aim, Author, Planned, SkillPatch};
use crate::replay::{Attempt, StepCursor, StepDriver};
use crate::run::{Halt, Trouble};
use crate::skill::{Action, Part};

pub struct Prover<'a> {
    pub guard: Guard<'a>,
    patches: &'a [SkillPatch],
    author: Author,
    control: Option<&'a Control>,
    is_past_control: bool,
    /// The run stopped at a question.
    pub has_asked: bool,
    /// It has come to a step that serves several designs.
    pub has_chosen: bool,
}

/// How a control run departs from the patched flow. A step is its skill and its place there.
pub struct Control {
    pub left_out: (String, usize),
    /// The step is not left out, but types a word that means nothing.
    pub types_nonsense: bool,
    /// The waits whose words are in doubt, which the contract has to do without, and the steps that tidy up.
    pub skipped: Vec<(String, usize)>,
}

impl StepDriver for Prover<'_> {
    fn take<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        cursor: StepCursor<'a>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(
            async move { self.watch(attempt, cursor).await.inspect_err(|_| attempt.blame(cursor)) },
        )
    }

    fn before_checks<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        skill: &'a crate::skill::Skill,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move {
            let end = self.guard.written_main(&skill.name);
            self.refuse_detours(attempt, &skill.name, skill.steps.main.len()).await?;
            self.note_dropped(attempt, &skill.name, skill.steps.main.len(), end).await
        })
    }

    fn after_checks<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move { self.guard.wait_for_late_requests(attempt).await })
    }

    fn wants_evidence(&self) -> bool {
        self.control.is_none()
    }
}

impl<'a> Prover<'a> {
    pub fn new(
        guard: Guard<'a>,
        patches: &'a [SkillPatch],
        author: Author,
        control: Option<&'a Control>,
    ) -> Self {
        Self {
            guard,
            patches,
            author,
            control,
            is_past_control: false,
            has_asked: false,
            has_chosen: false,
        }
    }

    fn origins(&self, skill: &str) -> Option<&'a [Option<usize>]> {
        self.patches.iter().find(|patch| patch.skill == skill).map(|patch| &*patch.origins)
    }

    async fn watch(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<(), Halt> {
        let (skill, place) = (&*cursor.skill.name, (cursor.skill.name.clone(), cursor.index));
        let origins = self.origins(skill);
        let origin = origins.map_or(Some(cursor.index), |origins| origins[cursor.index]);
        let mut step = cursor.step.clone();
        if let Some(control) =
            self.control.filter(|it| it.left_out == place || it.skipped.contains(&place))
        {
            self.is_past_control = true;
            self.guard.omit(skill, origin);
            match &mut step.action {
                Action::Fill { value, .. }
                    if control.types_nonsense && control.left_out == place =>
                {
                    *value = "{{ unique }}".into()
                }
                _ => return Ok(()),
            }
        }
        self.refuse_detours(attempt, skill, cursor.index).await?;
        if let Some(origin) = origin {
            self.note_dropped(attempt, skill, cursor.index, origin).await?;
        }
        if attempt.is_excused(&step).await? {
            attempt.blame(cursor);
            attempt.skip(&step);
            return Ok(());
        }
        let deadline = attempt.deadline(&step);
        let has_outcomes = cursor.part == Part::Main && !cursor.skill.contract.outcomes.is_empty();
        let patience = match step.optional && step.timeout.is_none() || self.is_past_control {
            true => Patience::until_settled(deadline),
            false => Patience::until(deadline),
        };
        let written = origin.and_then(|it| self.guard.written(skill, it));
        if let Some((origin, written)) =
            origin.zip(written).filter(|it| serves_several(it.1, &step))
        {
            self.has_chosen = true;
            let Some(applied) = as_it_applies(attempt, written, &step, patience).await? else {
                attempt.blame(cursor);
                attempt.skip(&step);
                let has_asked = self.guard.leave_out(attempt, skill, origin).await;
                return if has_asked { self.ask() } else { Ok(()) };
            };
            step = applied;
        }
        let mut departure = None;
        if self.author == Author::Model && self.control.is_none() && written == Some(&step) {
            let is_added = origins.is_some_and(|it| it.get(cursor.index + 1) == Some(&None));
            let added = cursor.skill.steps.all().nth(cursor.index + 1).filter(|_| is_added);
            departure =
                Departure::note(attempt, origin.and_then(|it| self.guard.green(skill, it)), added)
                    .await?;
        }
        if let Some(old) = written.filter(|old| self.is_by_model() && **old != step) {
            let green = origin.and_then(|it| self.guard.green(skill, it));
            refuse_stand_in(attempt, old, &step, green).await?;
        }
        let later = origins.map_or(&[][..], |it| &it[cursor.index + 1..]);
        if let Some(origin) = origin.filter(|own| later.iter().flatten().any(|it| it < own)) {
            self.guard.bring_forward(attempt, skill, origin).await;
        }
        let planned = Planned { origin, step, why: String::new() };
        match self.guard.take(attempt, cursor, &planned, patience).await? {
            Outcome::Done => departure.map_or(Ok(()), |it| it.check_arrival(attempt, cursor.step)),
            Outcome::Broken(..)
                if planned.step.optional
                    || has_outcomes && attempt.finds_outcome(&cursor.skill.contract).await? =>
            {
                attempt.blame(cursor);
                attempt.skip(&planned.step);
                Ok(())
            }
            Outcome::Broken(_, trouble) => Err(trouble.into()),
            Outcome::Refused(reason) => Err(Trouble::Declined(reason).into()),
            Outcome::Asked => self.ask(),
        }
    }

    /// Whether it proves a model's heal, which may have gone round what is broken.
    fn is_by_model(&self) -> bool {
        self.author == Author::Model && self.control.is_none() && self.patches[0].aim == Aim::Heal
    }

    fn ask(&mut self) -> Result<(), Halt> {
        self.has_asked = true;
        let asked = self.guard.doubts.0.last().map(|it| it.question.text.clone());
        Err(Trouble::Declined(asked.unwrap_or_default()).into())
    }

    /// For the written steps that a model passes over at its step `index`. Each is looked for before
    /// the steps that are added in its place too, as those may leave its page.
    async fn refuse_detours(
        &self,
        attempt: &Attempt<'_>,
        skill: &str,
        index: usize,
    ) -> Result<(), Halt> {
        let Some(origins) = self.origins(skill).filter(|_| self.is_by_model()) else {
            return Ok(());
        };
        let start = origins[..index].iter().flatten().max().map_or(0, |last| last + 1);
        let end = origins[index..].iter().flatten().next().copied();
        let passed = start..end.unwrap_or_else(|| self.guard.written_main(skill));
        let dropped = passed.filter(|it| !origins.contains(&Some(*it)));
        let steps = dropped.filter_map(|it| self.guard.written(skill, it));
        for step in steps.filter(|it| it.action.presses()).collect::<Vec<_>>() {
            refuse_detour(attempt, step).await?;
        }
        Ok(())
    }

    /// Tells the guard of the written steps before `end` that the patch has passed over by its step
    /// at `index`.
    async fn note_dropped(
        &mut self,
        attempt: &Attempt<'_>,
        skill: &str,
        index: usize,
        end: usize,
    ) -> Result<(), Halt> {
        let Some(origins) = self.origins(skill) else { return Ok(()) };
        let start = origins[..index].iter().flatten().max().map_or(0, |last| last + 1);
        for dropped in (start..end).filter(|it| !origins.contains(&Some(*it))) {
            if self.guard.has_dropped(skill, dropped) {
                continue;
            }
            if self.guard.leave_out(attempt, skill, dropped).await {
                return self.ask();
            }
        }
        Ok(())
    }
}
