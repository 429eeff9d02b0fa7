//! Stage 2: a few harmless moves, for a step whose element is not simply somewhere else on the page.

mod onward;
mod opening;
mod sending;

use super::effect::{Standing, writes_since};
use super::explorer::{Explorer, Move, decline};
use super::gate::may_drop;
use super::patch::Planned;
use super::relocate::{Relocation, Sought, generalize};
use crate::browser::{Brief, Candidate, Patience};
use crate::meaning::{Sense, charge_in};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Halt, Trouble};
use crate::skill::{Action, Step, Target};
use crate::text::fold;

const MOST_PAGES: usize = 2;

fn click(target: Target) -> Action {
    Action::Click { target, count: None, button: None }
}

/// Whether it is a link to another page than the one at `here`.
fn leaves(control: &Element, here: &str) -> bool {
    let page = control.href.split('#').next().unwrap_or_default();
    let is_here =
        |url: url::Url| page == &url[url::Position::BeforePath..url::Position::AfterQuery];
    !page.is_empty() && !here.parse().is_ok_and(is_here)
}

impl Explorer<'_> {
    /// Nothing if no move helps.
    pub(super) async fn search(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        sought: &Sought<'_>,
    ) -> Result<Option<Move>, Halt> {
        // A dialog that the flow opened itself is not in the way.
        let is_interrupted = attempt.page()?.overlay().await?.is_some_and(|overlay| {
            Sense::of(&overlay.text).has_any(&["consent", "tour", "newsletter"])
        });
        if is_interrupted && let Some(dismissed) = self.dismiss_overlay(attempt, cursor).await? {
            return Ok(Some(dismissed));
        }
        if !cursor.step.action.sets_a_value() && self.drop_step(attempt, cursor).await? {
            return Ok(Some(Move::Done));
        }
        if self.press_hovered(attempt, cursor, sought).await?
            || self.open_menu(attempt, cursor, sought).await?
        {
            return Ok(Some(Move::LookAgain));
        }
        if let Some(passed) = self.pass_page(attempt, cursor, sought).await? {
            return Ok(Some(passed));
        }
        Ok(self.drop_step(attempt, cursor).await?.then_some(Move::Done))
    }

    /// Takes a step that the skill does not have. Nothing if it could not be taken.
    async fn take_added(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        step: Step,
        control: Option<&Element>,
        why: String,
    ) -> Result<Option<Planned>, Halt> {
        self.ledger.hold(attempt, &cursor.skill.name, cursor.index, &Standing::Added(control));
        let (first, deadline) = (attempt.performed().len(), attempt.deadline(&step));
        let mut taken = attempt.perform(cursor, &step, Patience::until_settled(deadline)).await;
        tracing::debug!(step = %step.action, ?taken, "added");
        if matches!(taken, Err(Halt::Site(Trouble::Covered(_))))
            && !step.optional
            && Box::pin(self.dismiss_overlay(attempt, cursor)).await?.is_some()
        {
            return Box::pin(self.take_added(attempt, cursor, step, control, why)).await;
        }
        if taken.is_ok() {
            taken = attempt.page()?.settle(deadline).await.map(drop);
        }
        match (taken, writes_since(attempt, first).into_iter().find_map(|sent| sent.withheld)) {
            (Err(Halt::Site(trouble)), _) if trouble.is_about_a_target() => Ok(None),
            (Err(halt), _) => Err(halt),
            // An overlay may close without the note of it that it wanted to send.
            (Ok(()), Some(reason)) if !step.optional => {
                decline(format!("{} was stopped before it acted: {reason}", step.action))
            }
            (Ok(()), _) => Ok(Some(Planned { origin: None, step, why })),
        }
    }

    /// A target for a control that the step's own record, if it has one, keeps in scope.
    async fn name(
        &self,
        attempt: &Attempt<'_>,
        control: &Candidate,
        record_text: Option<String>,
    ) -> Result<Option<Target>, Halt> {
        let element = &control.element;
        // A card that is hovered is the record itself, and its whole text would not last.
        let card = Some(&element.text).filter(|_| !element.clickable);
        let record_text = record_text.filter(|text| {
            element.record.iter().chain(card).any(|piece| fold(piece).contains(&fold(text)))
        });
        let brief = Brief {
            by_words: card.is_none() || record_text.is_none(),
            record_text,
            values: attempt.input_values(),
            ..Brief::default()
        };
        Ok(attempt
            .page()?
            .targets_for(control, &brief)
            .await?
            .first()
            .map(|target| generalize(attempt, target)))
    }

    /// Declines where it can. An error, or a question about the flow's own action, is not closed.
    pub(super) async fn dismiss_overlay(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<Option<Move>, Halt> {
        let Some(overlay) = attempt.page()?.overlay().await? else { return Ok(None) };
        let (about, masker) = (Sense::of(&overlay.text), attempt.masker());
        let is_notice = about.has_any(&["consent", "tour", "newsletter"]);
        let before = cursor
            .index
            .checked_sub(1)
            .and_then(|index| self.ledger.green(&cursor.skill.name, index)?.snapshot(0));
        let is_a_safeguard = before.is_some_and(|before| before.element.does().is_harmful());
        if !is_notice && (is_a_safeguard || about.is_an_error()) {
            return decline(format!(
                "{} is in the way, and is not a notice that may be closed",
                masker.text(&overlay.summary)
            ));
        }
        let here = attempt.page()?.url();
        // A link's GET is never held, so it could do anything.
        let stays = |control: &Element| about.has("consent") || !leaves(control, &here);
        let may_accept = is_notice && charge_in(&overlay.text).is_none();
        let preference = |control: &&Candidate| {
            // Under "Cancel your plan?", "Cancel" is the deed.
            let asked = Sense::of(&overlay.text.replacen(&control.element.text, "", 1));
            let (says, code) =
                (Sense::of(&control.element.words()), Sense::of(&control.element.code_words()));
            let is_bare = says.clone().known().is_empty()
                || says.has_any(&["tour", "consent"])
                    && !says.has_any(&["accept", "next", "settings"]);
            let ranks = [
                says.has("decline"),
                says.is_plainly(&["close", "cancel"])
                    && !(says.has("cancel") && asked.has_any(&["cancel", "terminate"])),
                is_bare && code.has_any(&["close", "decline"]),
                may_accept && says.is_plainly(&["accept", "submit"]),
            ];
            ranks
                .iter()
                .position(|fits| *fits)
                .filter(|_| !control.element.does().is_harmful() && !control.element.disabled)
                .filter(|_| stays(&control.element))
        };
        let mut controls: Vec<&Candidate> =
            overlay.controls.iter().filter(|control| preference(control).is_some()).collect();
        controls.sort_by_key(preference);
        let why = format!("closes {}", masker.text(&overlay.summary));
        for control in controls {
            let (element, what) =
                (masker.apply(&control.element), format!("dismiss {}", control.element.xpath));
            let Some(target) =
                self.name(attempt, control, None).await?.filter(|_| self.is_open(cursor, &what))
            else {
                continue;
            };
            self.tried.push(what);
            let step = Step { optional: true, ..Step::new(click(target)) };
            if let Some(planned) =
                self.take_added(attempt, cursor, step, Some(&element), why.clone()).await?
            {
                self.planned.push(planned);
                return Ok(Some(Move::LookAgain));
            }
        }
        if !self.is_open(cursor, "escape") {
            return Ok(None);
        }
        self.tried.push("escape".into());
        let escape = Step {
            optional: true,
            ..Step::new(Action::Press { target: None, key: "Escape".into() })
        };
        let planned = self.take_added(attempt, cursor, escape, None, why).await?;
        self.planned.extend(planned);
        Ok(Some(Move::LookAgain))
    }

    /// Passes a page that the site added, or goes on to the second half of a form.
    async fn pass_page(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        sought: &Sought<'_>,
    ) -> Result<Option<Move>, Halt> {
        let passed = self.tried.iter().filter(|tried| tried.starts_with("pass ")).count();
        let Some(onward) =
            self.way_on(attempt, cursor, false).await?.filter(|_| passed < MOST_PAGES)
        else {
            return Ok(None);
        };
        let (element, what) = (
            attempt.masker().apply(&onward.element),
            format!("pass {} {}", attempt.page()?.url(), onward.element.xpath),
        );
        let what = attempt.masker().text(&what);
        let Some(target) =
            self.name(attempt, &onward, None).await?.filter(|_| self.is_open(cursor, &what))
        else {
            return Ok(None);
        };
        self.tried.push(what);
        self.fill_ahead(attempt, cursor).await?;
        let owed = self.ledger.owed(attempt, &cursor.skill.name, cursor.index);
        let why = format!("{} is now on a later page", sought.green.element);
        let Some(planned) = self
            .take_added(attempt, cursor, Step::new(click(target.clone())), Some(&element), why)
            .await?
        else {
            return Ok(None);
        };
        let own = self
            .green(cursor)
            .and_then(|green| green.writes.first())
            .filter(|write| owed.contains(write));
        let has_sent_own = own.is_some_and(|own| {
            !self.ledger.owed(attempt, &cursor.skill.name, cursor.index).contains(own)
        });
        let is_still_there = matches!(sought.relocate(attempt, &|element| element.hidden).await?, Relocation::Found(choice) if choice.is_sure);
        if has_sent_own && !is_still_there && matches!(cursor.step.action, Action::Click { .. }) {
            // It did what the step did, so it is the step's own button under a new name.
            let why = format!("{} is now {element}", sought.green.element);
            self.planned.push(Planned {
                origin: Some(cursor.index),
                step: Step { action: click(target), ..cursor.step.clone() },
                why,
            });
            return Ok(Some(Move::Done));
        }
        self.planned.push(planned);
        Ok(Some(Move::LookAgain))
    }

    /// Before leaving the first half of a form, sets the later steps' fields that are on it.
    async fn fill_ahead(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<(), Halt> {
        let later = std::iter::successors(cursor.next(), StepCursor::next).take_while(|later| {
            later.step.action.sets_a_value() && cursor.step.action.sets_a_value()
        });
        for later in later.collect::<Vec<_>>() {
            let place = (later.skill.name.clone(), later.index);
            let sought = Sought::new(later.step, later.step, 0, self.green(later));
            let Relocation::Found(choice) =
                sought.relocate(attempt, &|element| element.hidden).await?
            else {
                continue;
            };
            let still_matches = attempt
                .page()?
                .expect_one(&attempt.render(later.step)?.action.targets()[0], Patience::none())
                .await
                .is_ok();
            let step = if still_matches {
                Some(later.step.clone())
            } else {
                sought.retarget(attempt, &choice).await?
            };
            let Some(step) = step.filter(|_| !self.hoisted.contains(&place)) else { continue };
            if self
                .try_step(attempt, later, &step, (!still_matches).then_some(&choice.element))
                .await?
                .is_ok()
            {
                self.planned.push(Planned {
                    origin: Some(later.index),
                    step,
                    why: "its field is now on an earlier page".into(),
                });
                self.hoisted.push(place);
            }
        }
        Ok(())
    }

    /// A step may go if the flow is already where it used to lead.
    async fn drop_step(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<bool, Halt> {
        let is_droppable =
            |cursor: StepCursor| may_drop(cursor.skill, cursor.index, self.green(cursor)).is_ok();
        let mut last = cursor;
        while is_droppable(last) && self.is_open(cursor, "drop") {
            let Some(next) = last.next().filter(|next| !next.step.action.targets().is_empty())
            else {
                break;
            };
            if self.shows(attempt, next).await? {
                self.guess(cursor, "drop".into());
                return Ok(true);
            }
            last = next;
        }
        Ok(false)
    }
}
