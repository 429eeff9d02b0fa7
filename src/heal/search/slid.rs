//! Finds the broken targets that a plain run does not stop at.

use super::grading::Grade;
use super::pass::Search;
use super::query::{Choice, Query};
use crate::browser::{Depth, Patience};
use crate::matching::likeness::nested;
use crate::matching::{Doubt, Purpose, Verdict, compare, compare_kept};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Halt, Trouble};
use crate::skill::{Action, Step};

impl Search<'_> {
    /// A target that still matches, though no longer the element that it meant.
    pub(super) async fn has_slid(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        patience: Patience,
    ) -> Result<Option<(usize, Trouble)>, Halt> {
        let action = attempt.render(cursor.step)?.action;
        let failure = self.failed.failure.as_ref();
        // A plain run holds the write after such a field, unless it is the green one.
        let stops_at_fields = self.guard.has_an_approved_request()
            || failure.is_some_and(|it| matches!(it.trouble, Some(Trouble::Replaced(_))));
        for which in 0..action.targets().len() {
            let query = Query::new(attempt, cursor, cursor.step, which, self.green(cursor));
            let is_checked = |it: &Query| {
                it.wanted.is_seen
                    && (it.wanted.target.is_blind_to_words() || it.wanted.purpose == Purpose::Pager)
            };
            let Some(mut query) = query.filter(|it| is_checked(it) && action.needs_its_target())
            else {
                continue;
            };
            let looks = if which == 0 { patience } else { Patience::none() };
            let now = match attempt.sight(&action, which, Depth::Close, looks).await {
                Ok(now) => now,
                Err(Halt::Site(trouble)) if which == 0 && trouble.is_about_a_target() => {
                    return Ok(Some((0, trouble)));
                }
                Err(Halt::Site(_)) => return Ok(None),
                Err(halt) => return Err(halt),
            };
            let (wanted, element) = (&query.wanted, &now.element);
            if matches!(
                compare(wanted, element, &now.siblings),
                Verdict::Same | Verdict::Unsure(Doubt::Displaced)
            ) {
                continue;
            }
            let is_unsure_field = wanted.purpose != Purpose::Press
                && compare_kept(wanted, element, &now.siblings) != Verdict::Same;
            let is_elsewhere = |it: &Choice| {
                it.grade == Grade::Same
                    && !it.element.hidden
                    && !nested(&it.element, element)
                    && it.element.xpath != element.xpath
            };
            let is_by_place = wanted.target.place().is_some()
                && element.is_item()
                && wanted.record.text().is_none()
                && wanted.purpose == Purpose::Press;
            if stops_at_fields && is_unsure_field
                || !is_by_place && query.choices(attempt).await?.iter().any(is_elsewhere)
            {
                return Ok(Some((which, Trouble::Replaced(element.to_string()))));
            }
        }
        Ok(None)
    }

    /// The place of a read's pager among its targets, if that is broken. A last page has no pager
    /// either, so the list has to fall short, and another control has to offer itself.
    pub(super) async fn lost_pager(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        step: &Step,
        patience: Patience,
    ) -> Result<Option<usize>, Halt> {
        if !matches!(&step.action, Action::Read(read) if read.more.is_some()) {
            return Ok(None);
        }
        let (written, green) = (step.action.targets(), self.green(cursor));
        let which = written.len().saturating_sub(1);
        let query = Query::new(attempt, cursor, step, which, green).filter(|it| {
            it.wanted.purpose == Purpose::Pager
                && it.wanted.is_seen
                && it.wanted.target == written[which]
        });
        let Some(mut query) = query else { return Ok(None) };
        let (page, targets) = (attempt.page()?, attempt.render(step)?.action.targets());
        if page.expect_any(&targets[0], patience).await.is_err()
            || page.expect_any(&targets[which], Patience::none()).await.is_ok()
        {
            return Ok(None);
        }
        let length = page.matches(&targets[0]).await?.len();
        let is_short = self.failed.failure.as_ref().is_some_and(|it| it.step.is_none())
            || step != cursor.step && green.is_some_and(|it| length < it.items);
        let is_offered = |it: &Choice| !it.element.hidden && !it.element.disabled;
        Ok((is_short && query.choices(attempt).await?.iter().any(is_offered)).then_some(which))
    }
}
