//! Carries out the model's orders, after the checks that the gate would make of them later.

use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use super::dialogue::Next;
use super::order::{Order, Verb, mistake};
use super::{Ending, Executor, Held, places_ahead};
use crate::browser::Patience;
use crate::config::write_step;
use crate::heal::gate::{Policy, allowance_for, check_literals, names_a_secret};
use crate::heal::guarded_step::Outcome;
use crate::heal::patch::{Aim, Author, Planned};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Cause, Halt, Trouble};
use crate::skill::{Action, Flow, Skill, Step};
use crate::text::{clip, squash};

/// A step gets this long on a settled page, besides the time that it took when green.
const LOOK: Duration = Duration::from_secs(1);
/// A wall says little else. A longer page merely has a CAPTCHA somewhere.
const WALL_CHARACTERS: usize = 1500;

impl Executor<'_> {
    /// The inner error is the model's to hear.
    pub(super) async fn obey(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        order: &Order,
    ) -> Result<Result<Next, String>, Halt> {
        if matches!(order.verb, Verb::Resume | Verb::Finish) {
            return Ok(self.hand_back(attempt, cursor, order).map(|()| Next::HandBack));
        }
        let planned = match self.plan(attempt, cursor, order).await {
            Ok(planned) => planned,
            Err(Halt::Site(trouble)) => return Ok(Err(trouble.to_string())),
            Err(halt) => return Err(halt),
        };
        let written = write_step(&planned.step);
        if let Err(trouble) = self.take_step(attempt, cursor, &planned).await? {
            return Ok(Err(format!("{written}: {trouble}")));
        }
        let got = match (&planned.step.action, planned.step.action.output()) {
            (_, Some(name)) => attempt.output(name).map(ToString::to_string),
            (Action::Http(_), None) => attempt.last_answer().map(squash),
            _ => None,
        };
        let got = got.map(|got| format!(" gave {}", clip(&attempt.redact(&got), 1200)));
        // One that only looks at an answer is no part of the way.
        if !matches!(&planned.step.action, Action::Http(http) if http.into.is_none() && http.method == "GET" && planned.origin.is_none())
        {
            self.route.push(planned);
        }
        Ok(Ok(Next::Talk(format!("{written}{}", got.unwrap_or_default()))))
    }

    fn policy<'p>(&'p self, attempt: &Attempt, skill: &'p Skill) -> Policy<'p> {
        let (baseline, values) =
            (self.task.baseline, attempt.open_inputs().into_values().collect());
        Policy { old: skill, baseline, values, author: Author::Model }
    }

    fn hand_back(
        &mut self,
        attempt: &Attempt,
        cursor: StepCursor,
        order: &Order,
    ) -> Result<(), String> {
        let (skill, ahead) = (cursor.skill, places_ahead(cursor));
        let is_open = |index: &usize| !self.route.has(&skill.name, *index);
        let after_last =
            ahead.clone().rfind(|index| !is_open(index)).map_or(ahead.start, |it| it + 1);
        let from = match (order.verb, order.step) {
            (Verb::Finish, _) => ahead.end,
            (_, Some(number)) => number.saturating_sub(1).min(ahead.end),
            (_, None) => after_last,
        };
        if from < ahead.start {
            return Err(format!(
                "the written steps before step {} have had their turn",
                ahead.start + 1
            ));
        }
        self.check_left_out(attempt, cursor, from)?;
        self.resumes.insert(skill.name.clone(), from);
        Ok(())
    }

    /// Whether the written steps before `end` that nothing stands for may be dropped.
    fn check_left_out(
        &self,
        attempt: &Attempt,
        cursor: StepCursor,
        end: usize,
    ) -> Result<(), String> {
        let skill = cursor.skill;
        let (policy, steps): (_, Vec<&Step>) =
            (self.policy(attempt, skill), skill.steps.all().collect());
        let taken: Vec<&Step> = self.route.steps_of(&skill.name).map(|it| &it.step).collect();
        for index in
            (places_ahead(cursor).start..end).filter(|it| !self.route.has(&skill.name, *it))
        {
            if !matches!(steps[index].action, Action::Use { .. }) {
                policy.check_drop(index, &taken).map_err(|reason| {
                    format!("written step {} cannot be left out, as {reason}: replace it, or resume from it", index + 1)
                })?;
            }
        }
        Ok(())
    }

    async fn plan(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        order: &Order,
    ) -> Result<Planned, Halt> {
        let skill = cursor.skill;
        let by_output = || {
            let into = order.into.as_deref()?;
            skill.steps.all().position(|step| step.action.output() == Some(into))
        };
        let origin = order.replaces.map(|number| number.wrapping_sub(1)).or_else(by_output);
        let origin = origin.filter(|_| !skill.is_prose());
        let old = origin.and_then(|origin| skill.steps.all().nth(origin));
        if let Some(origin) = origin {
            let is_ahead =
                places_ahead(cursor).contains(&origin) && !self.route.has(&skill.name, origin);
            let only_looks = old.is_some_and(|old| old.action.output().is_some())
                && origin < cursor.index.max(places_ahead(cursor).end);
            if !is_ahead && !only_looks {
                return mistake("`replaces` must name a written step that is still to be taken");
            }
            // Better to hear of it before the write than after.
            let writes = self.guard.green(&skill.name, origin).is_some_and(|it| it.wrote());
            if writes && order.verb == Verb::Click {
                self.check_left_out(attempt, cursor, origin).or_else(mistake)?;
            }
        }
        order.check_templates(&skill.steps)?;
        if order.record.as_ref().is_some_and(|text| names_a_secret(&skill.contract, text)) {
            return mistake("a secret cannot name a record");
        }
        let choices = order.choices(attempt, &self.view.snapshot, old).await?;
        let policy = self.policy(attempt, skill);
        let check = |step: &Step| match self.task.aim {
            Some(Aim::Draft) => policy
                .check_step(old, step, None)
                .and_then(|()| check_literals(None, step, &policy.values)),
            _ => policy.check_step(old, step, None),
        };
        let mut verdicts = choices.steps.iter().map(|step| check(step).map(|()| step));
        let step = match verdicts.clone().find(Result::is_ok).or_else(|| verdicts.next()) {
            Some(Ok(step)) => step.clone(),
            Some(Err(reason)) => return mistake(format!("the gate would refuse this: {reason}")),
            None => return mistake("there is no such step"),
        };
        if self.task.hidden.is_some_and(|flow| is_a_new_shortcut(attempt, flow, &step)) {
            return mistake("only the start may be opened: go on from there as a person would");
        }
        let holds_a_secret = |name: &String| {
            attempt
                .output(name)
                .is_some_and(|it| attempt.redact(&it.to_string()).contains("[secret:"))
        };
        if let Some(name) = step.names().into_iter().find(holds_a_secret)
            && old.is_none_or(|old| !old.names().contains(&name))
        {
            return mistake(format!("`{name}` holds a secret, which goes to no new place"));
        }
        let meant =
            old.and_then(|old| attempt.wanted(old, 0, self.guard.green(&skill.name, origin?)));
        let why = match (&choices.element, &meant) {
            _ if old == Some(&step) => String::new(),
            (Some(element), Some(meant)) => {
                format!("The step used {}, and now uses {element}.", meant.element())
            }
            _ if old.is_some() => "The site now needs this step done in another way.".into(),
            _ => "The site now needs this step.".into(),
        };
        Ok(Planned { origin, step, why })
    }

    /// Any step, the written ones too. The inner error says how it failed.
    pub(super) async fn take_step(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        planned: &Planned,
    ) -> Result<Result<(), String>, Halt> {
        let (skill, step) = (cursor.skill, &planned.step);
        if step.needs_browser() && attempt.page().is_err() {
            return Ok(Err("this skill has no browser".into()));
        }
        let green = planned.origin.and_then(|origin| self.guard.green(&skill.name, origin));
        let look = LOOK + Duration::from_millis(green.map_or(0, |green| green.duration_ms));
        let deadline = attempt.deadline(step);
        let is_awaited = matches!(step.action, Action::Wait(_)) && planned.origin.is_none();
        let ends_when_settled = (!is_awaited).then(|| Instant::now() + look);
        let outcome = match attempt.is_excused(step).await {
            Ok(true) => Ok(Outcome::Done),
            Ok(false) => {
                self.guard
                    .take(attempt, cursor, planned, Patience { deadline, ends_when_settled })
                    .await
            }
            Err(halt) => Err(halt),
        };
        let trouble = match outcome {
            Ok(Outcome::Done) => None,
            Ok(Outcome::Broken(..)) if step.optional => {
                attempt.blame(cursor);
                attempt.skip(step);
                None
            }
            Ok(Outcome::Broken(_, trouble)) | Err(Halt::Site(trouble)) => Some(trouble),
            Ok(Outcome::Refused(reason)) => {
                return Ok(Err(format!("the gate would refuse this: {reason}")));
            }
            Ok(Outcome::Asked) => {
                let question = self.guard.doubts.0.pop().expect("a question was asked").question;
                return self
                    .stop(Ending::Held(Box::new(Held { planned: planned.clone(), question })));
            }
            Err(halt) => return Err(halt),
        };
        self.stop_at_a_wall(attempt, step, trouble.as_ref()).await?;
        if trouble.is_some() {
            attempt.abandon();
        }
        Ok(trouble.map_or(Ok(()), |trouble| Err(attempt.redact(&trouble.to_string()))))
    }

    /// No model gets to try another password, to face a bot wall, or to work round an outage.
    async fn stop_at_a_wall(
        &self,
        attempt: &Attempt<'_>,
        step: &Step,
        trouble: Option<&Trouble>,
    ) -> Result<(), Halt> {
        let cause = attempt.cause_of(trouble.unwrap_or(&Trouble::Missing)).await;
        let is_wall = match cause {
            Some(Cause::Auth) => trouble.is_some() || step.action.presses(),
            Some(Cause::Outage) => trouble.is_some() || !self.task.job.flow.root().is_prose(),
            Some(Cause::Blocked) => {
                trouble.is_some()
                    || attempt.page_now().await.is_none_or(|page| page.text.len() < WALL_CHARACTERS)
            }
            _ => false,
        };
        let went_no_further = || Trouble::Declined("the site went no further".into());
        if is_wall { Err(trouble.cloned().unwrap_or_else(went_no_further).into()) } else { Ok(()) }
    }
}

/// Whether it takes a way that a user would not, and that the flow neither takes nor allows.
fn is_a_new_shortcut(attempt: &Attempt, flow: &Flow, step: &Step) -> bool {
    let contract = &flow.root().contract;
    let filled = |address: &str| Url::parse(&attempt.fill(address).ok()?).ok();
    let is_it = |old: &Action| match (old, &step.action) {
        (Action::Open(old), Action::Open(new)) => {
            filled(old).is_some_and(|it| filled(new) == Some(it))
        }
        (old, new) => old == new,
    };
    let written = flow.skills().flat_map(|it| it.steps.all()).map(|it| it.action.clone());
    allowance_for(&step.action).is_some_and(|needed| !contract.allow.contains(&needed))
        && !written.chain(contract.start.clone().map(Action::Open)).any(|old| is_it(&old))
}
