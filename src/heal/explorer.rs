//! Goes through the flow once, and mends each step that is broken as its turn comes, so that
//! several changes make one patch and no step's timeout is waited out.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::time::Instant;

use super::effect::{Ledger, Standing, writes_since};
use super::identity::{lost_anchor, objection, other_anchor};
use super::likeness::nested;
use super::patch::{Plan, Planned};
use super::relocate::{Choice, Relocation, Sought};
use super::route::Route;
use crate::browser::Patience;
use crate::meaning::{Relation, relation};
use crate::replay::{Attempt, StepCursor, StepDriver};
use crate::run::{Baseline, Cause, Element, Fingerprint, Halt, Report, StepPlace, Trouble};
use crate::skill::{Action, ElementKind, Flow, Step};
use crate::text::fold;

const MOST_MOVES_FOR_A_STEP: usize = 7;
/// A step that was slow when green gets that long again, up to this, even on a settled page.
const LONGEST_LOOK: Duration = Duration::from_secs(3);

/// A choice that could have been another: a step, and what was done about it.
pub type Guess = (String, usize, String);

pub struct Explorer<'a> {
    pub(super) ledger: Ledger<'a>,
    /// Steps that the failed run got through, and which are therefore waited for in full.
    worked: Vec<&'a StepPlace>,
    ruled_out: &'a [Guess],
    plans: BTreeMap<String, Plan>,
    /// What stands in the place of the step whose turn it is, so far.
    pub(super) planned: Vec<Planned>,
    /// Steps that were taken before their cursor.
    pub(super) hoisted: Vec<(String, usize)>,
    /// The moves of this cursor, so that none is made twice.
    pub(super) tried: Vec<String>,
    /// The path to the element that the step before hovered.
    pub(super) hovered: Option<String>,
    last_guess: Option<Guess>,
}

/// What a move did about a broken step.
pub(super) enum Move {
    /// The page has changed, so the step is worth another look.
    LookAgain,
    Retarget(Box<(Step, Choice)>),
    /// The step was taken, or is not needed.
    Done,
}

impl StepDriver for Explorer<'_> {
    fn take<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        cursor: StepCursor<'a>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move {
            (self.planned, self.tried) = (Vec::new(), Vec::new());
            if !self.hoisted.contains(&(cursor.skill.name.clone(), cursor.index)) {
                self.mend(attempt, cursor).await.inspect_err(|_| attempt.blame(cursor))?;
            }
            let taken = attempt.performed().last().and_then(|it| it.fingerprint.snapshot(0));
            self.hovered = taken
                .filter(|_| matches!(cursor.step.action, Action::Hover(_)))
                .map(|seen| seen.element.xpath.clone());
            self.plans
                .entry(cursor.skill.name.clone())
                .or_default()
                .insert(cursor.index, std::mem::take(&mut self.planned));
            Ok(())
        })
    }
}

pub(super) fn decline<T>(reason: impl Into<String>) -> Result<T, Halt> {
    Err(Trouble::Declined(reason.into()).into())
}

impl<'a> Explorer<'a> {
    pub fn new(
        flow: &'a Flow,
        baseline: &'a Baseline,
        failed: &'a Report,
        ruled_out: &'a [Guess],
    ) -> Self {
        let worked = failed
            .trace
            .steps
            .iter()
            .take_while(|step| step.result != "failed")
            .filter(|step| step.result == "done");
        Self {
            ledger: Ledger::new(flow, baseline),
            worked: worked.map(|step| &step.place).collect(),
            ruled_out,
            plans: BTreeMap::new(),
            planned: Vec::new(),
            hoisted: Vec::new(),
            tried: Vec::new(),
            hovered: None,
            last_guess: None,
        }
    }

    /// The steps so far, and the last choice that another exploration could make otherwise.
    pub fn finish(self) -> (Route, Option<Guess>) {
        (Route::of_plans(&self.plans), self.last_guess)
    }

    pub(super) fn green(&self, cursor: StepCursor) -> Option<&'a Fingerprint> {
        self.ledger.green(&cursor.skill.name, cursor.index)
    }

    pub(super) fn is_open(&self, cursor: StepCursor, what: &str) -> bool {
        !self.tried.iter().any(|tried| tried == what)
            && !self.ruled_out.contains(&(cursor.skill.name.clone(), cursor.index, what.to_owned()))
    }

    pub(super) fn guess(&mut self, cursor: StepCursor, what: String) {
        self.last_guess = Some((cursor.skill.name.clone(), cursor.index, what));
    }

    fn patience(&self, attempt: &Attempt, cursor: StepCursor) -> Patience {
        let deadline = attempt.deadline(cursor.step);
        if self.worked.contains(&&cursor.place()) && self.tried.is_empty() && !cursor.step.optional
        {
            return Patience::until(deadline);
        }
        let took = self
            .green(cursor)
            .filter(|_| self.tried.is_empty())
            .map_or(0, |green| green.duration_ms);
        Patience {
            deadline,
            ends_when_settled: Some(Instant::now() + Duration::from_millis(took).min(LONGEST_LOOK)),
        }
    }

    async fn mend(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<(), Halt> {
        let as_written = Planned::as_written(cursor.index, cursor.step);
        if attempt.is_excused(cursor.step).await? {
            self.planned.push(as_written);
            return Ok(());
        }
        let (mut current, mut control) = (as_written.clone(), None::<Element>);
        let mut first_trouble = None;
        for _ in 0..MOST_MOVES_FOR_A_STEP {
            let senders = self.senders_before(attempt, cursor, control.as_ref()).await?;
            let (which, trouble) =
                match self.try_step(attempt, cursor, &current.step, control.as_ref()).await? {
                    Ok(first) => {
                        self.planned.push(current);
                        self.follow_up(attempt, cursor, control.as_ref(), first).await?;
                        return self.send_opened_form(attempt, cursor, senders).await;
                    }
                    Err(broken) => broken,
                };
            if attempt.cause_of(&trouble).await != Some(Cause::Drift) {
                return Err(trouble.into());
            }
            tracing::debug!(step = %current.step.action, %trouble, tried = ?self.tried, "broken");
            let expected = first_trouble.get_or_insert_with(|| trouble.clone()).clone();
            match self.next_move(attempt, cursor, &current.step, which, &trouble).await {
                Ok(Move::Done) => return Ok(()),
                Ok(Move::LookAgain) => {}
                Ok(Move::Retarget(mended)) => {
                    let (step, choice) = *mended;
                    let was = self
                        .green(cursor)
                        .and_then(|green| green.snapshot(which))
                        .map(|green| format!("{} ", green.element));
                    current = Planned {
                        step,
                        why: format!(
                            "{}is now {}",
                            was.unwrap_or_else(|| "it ".into()),
                            choice.element
                        ),
                        ..current
                    };
                    control = control.filter(|_| which > 0).or(Some(choice.element));
                }
                Err(Halt::Site(_)) if cursor.step.optional => {
                    self.planned.push(as_written);
                    attempt.blame(cursor);
                    attempt.skip(cursor.step);
                    return Ok(());
                }
                Err(Halt::Site(Trouble::Declined(reason))) => {
                    return decline(format!("{}: {expected}; {reason}", cursor.step.action));
                }
                Err(halt) => return Err(halt),
            }
        }
        decline(format!(
            "{}: {MOST_MOVES_FOR_A_STEP} moves did not bring it within reach",
            cursor.step.action
        ))
    }

    /// Takes the step, unless one of its targets is broken. Gives its place in the trace, or else
    /// which target is broken, and how.
    pub(super) async fn try_step(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        step: &Step,
        control: Option<&Element>,
    ) -> Result<Result<usize, (usize, Trouble)>, Halt> {
        let patience = self.patience(attempt, cursor);
        if let Some(broken) = self.broken_target(attempt, cursor, step, patience).await? {
            return Ok(Err(broken));
        }
        let old_words = control
            .map(|_| Sought::new(step, cursor.step, 0, self.green(cursor)).green.element.words());
        let standing = old_words
            .as_deref()
            .zip(control)
            .map_or(Standing::Unchanged, |(words, control)| Standing::Moved(words, control));
        self.ledger.hold(attempt, &cursor.skill.name, cursor.index, &standing);
        let first = attempt.performed().len();
        let patience = Patience { deadline: attempt.deadline(step), ..patience };
        match attempt.perform(cursor, step, patience).await {
            Err(Halt::Site(Trouble::MissingField(name))) => {
                Ok(Err((step.action.field_place(&name).unwrap_or(0), Trouble::Missing)))
            }
            Err(Halt::Site(Trouble::Replaced(found))) if matches!(step.action, Action::Read(_)) => {
                Ok(Err((step.action.targets().len() - 1, Trouble::Replaced(found))))
            }
            Err(Halt::Site(trouble)) if trouble.is_about_a_target() => Ok(Err((0, trouble))),
            performed => performed.map(|()| Ok(first)),
        }
    }

    /// A target that matches nothing, several things, or another element than it used to.
    async fn broken_target(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        step: &Step,
        patience: Patience,
    ) -> Result<Option<(usize, Trouble)>, Halt> {
        let (action, written) = (attempt.render(step)?.action, cursor.step.action.targets());
        for (which, target) in
            step.action.targets().iter().enumerate().filter(|_| action.needs_its_target())
        {
            let green = self.green(cursor).and_then(|green| green.snapshot(which));
            let (kind, is_next_page) = (
                action.kind_of(which),
                matches!(action, Action::Read(_)) && action.kind_of(which) == ElementKind::Press,
            );
            let may_be_empty = matches!(&action, Action::Read(read) if read.all && cursor.skill.contract.admits_empty(&read.into));
            let now = match attempt
                .sight(&action, which, if which == 0 { patience } else { Patience::none() })
                .await
            {
                Ok(now) => now,
                Err(Halt::Site(_))
                    if is_next_page || (green.is_none() && (which > 0 || may_be_empty)) =>
                {
                    continue;
                }
                Err(Halt::Site(trouble)) if trouble.is_about_a_target() => {
                    return Ok(Some((which, trouble)));
                }
                Err(halt) => return Err(halt),
            };
            let Some(green) = green.filter(|_| {
                *target == written[which] && (now.matches == 1 || kind == ElementKind::Text)
            }) else {
                continue;
            };
            let is_another = match kind {
                ElementKind::Text => {
                    matches!(action, Action::Read(_))
                        && (other_anchor(green, &now.element).is_some() || green.has_slid_to(&now))
                }
                _ if !target.is_blind_to_words() => false,
                _ => {
                    objection(green, &now.element, kind).is_some() && green.twins == 0
                        || green.is_in_another_record(&now.element)
                }
            };
            let is_in_doubt = match kind {
                ElementKind::Text => {
                    matches!(action, Action::Read(_))
                        && lost_anchor(green, &now.element, true).is_some()
                }
                _ => {
                    target.is_blind_to_words()
                        && (relation(&green.element.words(), &now.element.words()) < Relation::Akin
                            || green.element.form != now.element.form)
                }
            };
            let has_better = is_in_doubt
                && matches!(Sought::new(step, cursor.step, which, self.green(cursor)).relocate(attempt, &|_| false).await?, Relocation::Found(choice) if choice.is_sure && choice.element.xpath != now.element.xpath);
            if is_another || has_better {
                return Ok(Some((which, Trouble::Replaced(now.element.to_string()))));
            }
        }
        Ok(None)
    }

    async fn next_move(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        step: &Step,
        which: usize,
        trouble: &Trouble,
    ) -> Result<Move, Halt> {
        if step.action.targets().is_empty() {
            return Err(trouble.clone().into());
        }
        let sought = Sought::new(step, cursor.step, which, self.green(cursor));
        match trouble {
            Trouble::Covered(cover) => {
                return self
                    .dismiss_overlay(attempt, cursor)
                    .await?
                    .map_or_else(|| decline(format!("nothing harmless closes {cover}")), Ok);
            }
            Trouble::NoOption(offered) => {
                return self.reworded_option(attempt, cursor, step, &sought, offered).await;
            }
            Trouble::Disabled => {
                let control = &step.action.targets()[which];
                return decline(format!("{control} is disabled, which is the site's doing"));
            }
            Trouble::Ambiguous { .. }
                if sought.green.element.does().is_harmful() && step.action.presses() =>
            {
                return decline("a wrong guess cannot be undone: narrow the target by hand");
            }
            Trouble::Moving | Trouble::StillThere(_) | Trouble::NothingCame(_) => {
                return Err(trouble.clone().into());
            }
            _ => {}
        }
        let name = |element: &Element| {
            format!("choose {} {} {}", element.xpath, element.words(), element.hidden)
        };
        let (mut struck_out, mut unnamed) = (None, None::<Element>);
        loop {
            // If the right element has no lasting name, only its wrapper or its content may stand in.
            let is_out = |element: &Element| {
                !self.is_open(cursor, &name(element))
                    || unnamed.as_ref().is_some_and(|right| !nested(right, element))
            };
            match sought.relocate(attempt, &is_out).await? {
                Relocation::Unsafe(reason) => return decline(reason),
                Relocation::Absent(reason) => break struck_out = struck_out.or(reason),
                Relocation::Found(choice)
                    if cursor.step.optional && (!choice.is_sure || choice.element.hidden) =>
                {
                    break;
                }
                Relocation::Found(choice) if choice.element.hidden => {
                    if self.reveal(attempt, cursor, &sought, &choice).await? {
                        return Ok(Move::LookAgain);
                    }
                    self.tried.push(name(&choice.element));
                }
                Relocation::Found(choice) if self.is_already_open(cursor, &choice) => {
                    self.guess(cursor, "drop".into());
                    return Ok(Move::Done);
                }
                Relocation::Found(choice) => {
                    self.tried.push(name(&choice.element));
                    if let Some(step) = sought.retarget(attempt, &choice).await? {
                        if !choice.is_sure {
                            self.guess(cursor, name(&choice.element));
                        }
                        return Ok(Move::Retarget(Box::new((step, *choice))));
                    }
                    struck_out = Some(format!(
                        "{} could be it, but no lasting target names it alone",
                        choice.element
                    ));
                    unnamed = Some(choice.element);
                }
            }
        }
        let searched = if cursor.step.optional || which > 0 {
            None
        } else {
            self.search(attempt, cursor, &sought).await?
        };
        searched.map_or_else(
            || {
                decline(struck_out.unwrap_or_else(|| {
                    "nothing on the page, or a few harmless moves away, is what it meant".into()
                }))
            },
            Ok,
        )
    }

    /// An option whose label changed and whose value did not is the same option.
    async fn reworded_option(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        step: &Step,
        sought: &Sought<'_>,
        offered: &[String],
    ) -> Result<Move, Halt> {
        let Action::Select { target, value } = &step.action else {
            return decline("the option is gone");
        };
        let old = sought
            .green
            .options
            .iter()
            .find(|(label, _)| fold(label) == fold(value) && !value.contains("{{"));
        let now = attempt.sight(&attempt.render(step)?.action, 0, Patience::none()).await?;
        let is_same = |(label, key): &&(String, String)| {
            let was_anothers =
                sought.green.options.iter().any(|(known, _)| fold(known) == fold(label));
            old.is_some_and(|(old_label, old_key)| {
                key == old_key
                    && key.contains(char::is_alphabetic)
                    && relation(old_label, label) != Relation::Conflict
            }) && !was_anothers
                && offered.contains(label)
        };
        let Some((label, _)) = now.options.iter().find(is_same) else {
            return decline(
                "the option that the flow sets is gone, and another would not be the same",
            );
        };
        let step = Step {
            action: Action::Select { target: target.clone(), value: label.clone() },
            ..step.clone()
        };
        attempt.perform(cursor, &step, Patience::until_settled(attempt.deadline(&step))).await?;
        self.planned.push(Planned {
            origin: Some(cursor.index),
            step,
            why: format!("the option \"{value}\" is now \"{label}\", with the same value"),
        });
        Ok(Move::Done)
    }

    /// After a step was taken: did it do what it did when green? `first` is its place in the trace.
    async fn follow_up(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        control: Option<&Element>,
        first: usize,
    ) -> Result<(), Halt> {
        if let Action::Open(_) = cursor.step.action {
            self.follow_moved_page(attempt, cursor).await?;
        }
        self.ledger.note_arrival(attempt, &cursor.skill.name, cursor.index);
        let wrote = self
            .ledger
            .caused(&cursor.skill.name, cursor.index, &writes_since(attempt, 0), first)
            .filter(|_| cursor.step.action.presses());
        if cursor.step.action.presses() && (control.is_some() || wrote.is_some()) {
            attempt.page()?.settle(attempt.deadline(cursor.step)).await?;
        }
        let subject = control.map_or_else(|| cursor.step.action.to_string(), Element::to_string);
        let sent = writes_since(attempt, first);
        if let Some(reason) = sent.iter().find_map(|sent| sent.withheld.as_ref()) {
            return decline(format!("{subject} was stopped before it acted: {reason}"));
        }
        match wrote {
            Some(green)
                if sent.is_empty()
                    && !self.finish_write(attempt, cursor).await?
                    && control.is_some() =>
            {
                decline(format!(
                    "{subject} sends nothing, where the green run sent {green}: its handler may be dead"
                ))
            }
            Some(green) if !sent.is_empty() => self.pass_review(attempt, cursor, green).await,
            _ => Ok(()),
        }
    }
}
