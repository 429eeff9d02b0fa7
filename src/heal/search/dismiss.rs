//! Closes what covers the page, in an optional step that sends nothing.

use super::naming::name;
use super::pass::{Progress, Search, decline};
use crate::browser::Candidate;
use crate::heal::guarded_step::Outcome;
use crate::heal::patch::Planned;
use crate::heal::question::Question;
use crate::matching::Topic;
use crate::replay::{Attempt, StepCursor};
use crate::run::{Fingerprint, Halt};
use crate::skill::{Action, Step};

const MOST_CLOSERS: usize = 5;

impl Search<'_> {
    /// A dialog that the flow's last press opened is not in the way.
    pub(super) async fn dismiss_if_in_the_way(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<Option<Progress>, Halt> {
        let Some(overlay) = attempt.page()?.overlay().await? else { return Ok(None) };
        let before =
            cursor.index.checked_sub(1).and_then(|it| self.guard.green(&cursor.skill.name, it));
        // The page that the last press led to may have become a dialog.
        let stands_for_a_page = self.green_of_last_press().is_some_and(Fingerprint::only_led_on)
            && self.guard.acting().is_some_and(|(_, it)| it.has_stayed(attempt));
        let is_flows_own = before.is_some_and(Fingerprint::revealed_in_place)
            || stands_for_a_page
            || self.step.planned.iter().any(|it| !it.step.optional)
            || self.guard.acting().is_some_and(|(_, it)| {
                it.origin.is_none() && it.element.as_ref().is_some_and(|it| it.opens)
            });
        if is_flows_own && !Topic::Consent.is_in(&overlay.text)
            || !self.begin_try(cursor, &format!("overlay {}", overlay.summary))
        {
            return Ok(None);
        }
        self.dismiss(attempt, cursor).await
    }

    /// To close a dialog that the flow is filling in would throw its values away.
    pub(super) async fn dismiss(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<Option<Progress>, Halt> {
        match attempt.page()?.dialog_in_use().await? {
            Some(_) => Ok(None),
            None => self.close_overlay(attempt, cursor).await,
        }
    }

    pub(super) async fn close_overlay(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<Option<Progress>, Halt> {
        let Some(mut overlay) = attempt.page()?.overlay().await? else { return Ok(None) };
        let summary = attempt.masker().text(&overlay.summary);
        let is_consent = Topic::Consent.is_in(&overlay.text);
        if Topic::Failure.is_in(&overlay.text) && !is_consent {
            return decline(format!("{summary} covers the page, and it reports an error"));
        }
        let alarm = (overlay.is_alarm && !is_consent).then(|| {
            format!("The site now shows an alert, {summary}. May every run close it and go on?")
        });
        overlay.controls.retain(|Candidate { element, .. }| {
            let does_harm =
                Topic::Harm.is_in(element.words()) && !Topic::is_way_out(element.words());
            !element.disabled && !element.is_choice() && !does_harm
        });
        // The quiet way out tends to come last.
        overlay.controls.reverse();
        overlay.controls.sort_by_key(preference);
        let why = format!("The site now shows {summary}, which this step closes.");
        // What sends one of these does the flow's own work, perhaps to another record.
        let writes: Vec<_> = self.guard.greens().flat_map(Fingerprint::asked_writes).collect();
        for control in overlay.controls.iter().take(MOST_CLOSERS) {
            let what = attempt.masker().text(&format!(
                "dismiss {} {} {}",
                control.element.xpath,
                control.element.words(),
                overlay.text
            ));
            let Some(target) =
                name(attempt, control, None).await?.filter(|_| self.begin_try(cursor, &what))
            else {
                continue;
            };
            // A form's post cannot be dropped, as the page waits for its answer.
            let drops_writes = !control.element.form.starts_with("POST");
            let step = Step { optional: true, drops_writes, ..Step::new(Action::click(target)) };
            let (mark, doubts) = (self.guard.mark(), self.guard.doubts.0.len());
            let mut planned = Planned { origin: None, step, why: why.clone() };
            if let Some(text) = alarm.clone()
                && !self.may_try(attempt, cursor, &planned, text).await
            {
                return Ok(None);
            }
            let patience = attempt.until_settled(&planned.step);
            let outcome = self.try_step(attempt, cursor, &planned, patience).await?;
            let has_changed =
                attempt.page()?.overlay().await?.is_none_or(|now| now.text != overlay.text);
            let first = self.guard.taken.last().map_or(0, |it| it.first);
            let has_dropped = attempt.sent().iter().any(|it| it.step == first && it.held.is_some());
            match outcome {
                Outcome::Done if has_changed => {
                    if self.guard.doubts.0.len() > doubts || preference(control) > 1 {
                        self.guess(cursor, what, true);
                    }
                    planned.step.drops_writes &= has_dropped;
                    self.step.planned.push(planned);
                    return Ok(Some(Progress::LookAgain));
                }
                // It stays until its write is answered.
                Outcome::Done if has_dropped => {
                    self.guard.take_back(mark);
                    planned.step.drops_writes = false;
                    let is_worth_asking = |asked: &Question| !asked.holds_one_of(&writes);
                    if self.add(attempt, cursor, planned, &is_worth_asking).await? {
                        return Ok(Some(Progress::LookAgain));
                    }
                }
                Outcome::Asked => self.set_aside(Some(&planned), mark),
                _ => self.guard.take_back(mark),
            }
        }
        let escape = Step { optional: true, ..Step::new(Action::escape()) };
        let mark = self.guard.mark();
        if alarm.is_some()
            || !self.begin_try(cursor, "escape")
            || !self
                .add(attempt, cursor, Planned { origin: None, step: escape, why }, &|_| false)
                .await?
        {
            return Ok(None);
        }
        if attempt.page()?.overlay().await?.is_some_and(|now| now.text == overlay.text) {
            self.take_back_last(mark);
            return Ok(None);
        }
        Ok(Some(Progress::LookAgain))
    }
}

/// The lowest is tried first.
fn preference(control: &Candidate) -> usize {
    let element = &control.element;
    let ranks = [
        Topic::Decline.is_in(element.words()),
        Topic::closes(element),
        element.href.is_empty() && !element.opens && !element.code_words().contains("primary"),
        element.href.is_empty(),
    ];
    ranks.iter().position(|fits| *fits).unwrap_or(ranks.len())
}
