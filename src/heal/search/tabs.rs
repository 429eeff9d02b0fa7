//! For a link that now opens a tab of its own, or that no longer does.

use super::pass::{Progress, Search};
use crate::heal::patch::Planned;
use crate::replay::{Attempt, StepCursor};
use crate::run::Halt;
use crate::skill::{Action, Tab};

impl Search<'_> {
    /// Whether the last press that worked has opened one.
    pub(super) fn has_opened_tab(&self, attempt: &Attempt) -> bool {
        attempt.page().is_ok_and(|page| page.tab_count() > self.tabs_before_press)
    }

    /// If the step before led to another page when green, and has now opened a tab.
    pub(super) async fn enter_new_tab(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<Option<Progress>, Halt> {
        let green = self.green_of_last_press();
        let has_moved =
            green.is_some_and(|it| it.arrival.is_some()) && self.has_opened_tab(attempt);
        if !has_moved || !self.step.tried.is_empty() || !self.begin_try(cursor, "tab") {
            return Ok(None);
        }
        self.guess(cursor, "tab".into(), false);
        let why = "The page now opens in a new tab.".into();
        let planned = Planned::added(Action::Tab(Tab::Newest), why);
        Ok(self.add(attempt, cursor, planned, &|_| false).await?.then_some(Progress::LookAgain))
    }

    /// For a `tab` step, where the step before has shown its page in this tab.
    pub(super) async fn stay_in_tab(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Option<Progress> {
        let has_shown = attempt.shown_text().await != attempt.shown_before_press();
        if has_shown { self.drop_step(attempt, cursor).await } else { None }
    }
}
