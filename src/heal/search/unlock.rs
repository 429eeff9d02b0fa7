//! For a field that now shows, or takes input, only after something else has been done.

use super::grading::Grade;
use super::naming::{name, retargeted};
use super::pass::{Progress, Search};
use super::query::Query;
use crate::browser::{Depth, Patience, Purpose};
use crate::heal::patch::Planned;
use crate::heal::question::notice_beside;
use crate::replay::{Attempt, StepCursor};
use crate::run::Halt;
use crate::skill::Action;

impl Search<'_> {
    /// For a disabled field. The lock may have a reason, so a button that lifts it is asked about. A
    /// disabled button is the site's refusal, and is never worked around.
    pub(super) async fn unlock(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        base: &Planned,
    ) -> Result<Option<Progress>, Halt> {
        if !matches!(base.step.action, Action::Fill { .. } | Action::Select { .. }) {
            return Ok(None);
        }
        if self.fill_ahead(attempt, cursor).await? {
            return Ok(Some(Progress::LookAgain));
        }
        let action = attempt.render(&base.step)?.action;
        let field = attempt.sight(&action, 0, Depth::Glance, Patience::none()).await?.element;
        let purpose = if field.is_editable() { Purpose::Fill } else { Purpose::Select };
        for (button, known) in self.buttons_beside(attempt, cursor, &field).await? {
            let what = format!("unlock {}", button.element.xpath);
            let target = name(attempt, &button, None).await?;
            let Some(target) = target.filter(|_| self.begin_try(cursor, &what)) else { continue };
            let why = "The field now takes input only after this.".into();
            let question = format!(
                "{}The {field} is now locked. May a new step use {known} to unlock it?",
                notice_beside(&known),
            );
            let (opened, planned) = (
                self.before_opening(attempt, what).await?,
                Planned::added(Action::click(target), why),
            );
            let patience = attempt.until_settled(cursor.step);
            if self.add(attempt, cursor, planned, &|_| false).await?
                && attempt.page()?.find(&action.targets()[0], purpose, patience).await.is_ok()
            {
                return self.go_on_if_approved(attempt, question).await.map(Some);
            }
            self.close(attempt, cursor, opened).await?;
        }
        Ok(None)
    }

    /// Sets the fields of the steps that follow, where they show already. False if there is none.
    pub(super) async fn fill_ahead(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<bool, Halt> {
        let mut has_set_any = false;
        let later = std::iter::successors(cursor.next(), StepCursor::next).take_while(|later| {
            later.step.action.sets_a_value() && cursor.step.action.sets_a_value()
        });
        for later in later.collect::<Vec<_>>() {
            let is_set = self.guard.is_early(&later.skill.name, Some(later.index));
            let query = Query::new(attempt, later, later.step, 0, self.green(later));
            let Some(mut query) = query.filter(|_| !is_set) else {
                continue;
            };
            let choices = query.choices(attempt).await?;
            let Some(choice) =
                choices.iter().find(|it| it.grade == Grade::Same && !it.element.hidden)
            else {
                continue;
            };
            let written = attempt.render(later.step)?.action.targets().remove(0);
            let step = match attempt.page()?.expect_one(&written, Patience::none()).await {
                Ok(()) => Some(later.step.clone()),
                Err(_) => retargeted(attempt, &query, choice).await?,
            };
            let Some(step) = step else { continue };
            let why = "This field now has to be set earlier.".to_owned();
            let planned = Planned { origin: Some(later.index), step, why };
            let mark = self.guard.mark();
            self.guard.bring_forward(attempt, &later.skill.name, later.index).await;
            match self.add(attempt, later, planned, &|_| false).await? {
                true => has_set_any = true,
                false => self.guard.take_back(mark),
            }
        }
        Ok(has_set_any)
    }

    /// For a field that does not show. The later ones stay ahead of it only if that brings it up.
    pub(super) async fn reorder(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        query: &mut Query,
    ) -> Result<Option<Progress>, Halt> {
        let (mark, planned) = (self.guard.mark(), self.step.planned.len());
        if !self.begin_try(cursor, "reorder") || !self.fill_ahead(attempt, cursor).await? {
            return Ok(None);
        }
        if self.shows(attempt, cursor, Grade::Same).await? {
            return Ok(Some(Progress::LookAgain));
        }
        self.guard.take_back(mark);
        self.step.planned.truncate(planned);
        query.forget();
        Ok(None)
    }
}
