//! Looks one level deeper, from a menu that was just opened: in its submenus, and on its pages.

use super::grading::Grade;
use super::naming::name;
use super::openers::Opener;
use super::pass::Search;
use super::query::Query;
use crate::heal::guarded_step::may_visit;
use crate::matching::Purpose;
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Halt};

const MOST_ENTRIES: usize = 4;

impl Search<'_> {
    /// An entry is kept only if it shows a control that says the same as the step's.
    pub(super) async fn open_submenu(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        query: &Query,
    ) -> Result<bool, Halt> {
        let menu = self.step.planned.last().filter(|_| query.wanted.purpose == Purpose::Press);
        let Some(menu) = menu.cloned() else { return Ok(false) };
        let known = attempt.know_all(&query.shown).await;
        let leads_deeper = |it: &Element| {
            let is_submenu = it.opens && it.role != "tab" && !it.is_item();
            it.followed_press == Some(true)
                && (is_submenu || may_visit(it) && it.leads_above(query.wanted.element()))
        };
        let mut entries = Vec::new();
        let deeper = known.iter().zip(&query.shown).filter(|it| leads_deeper(it.0));
        for (element, control) in deeper.take(MOST_ENTRIES) {
            let opener = Opener::from(control.clone());
            let target = name(attempt, control, None).await?;
            entries.extend(target.map(|it| opener.step(it, element, &query.wanted)));
        }
        for entry in entries {
            let url = attempt.page()?.url();
            let opened = self.before_opening(attempt, entry.step.action.to_string()).await?;
            if self.add(attempt, cursor, entry, &|_| false).await?
                && self.shows(attempt, cursor, Grade::Same).await?
            {
                return Ok(true);
            }
            let has_left = attempt.page()?.url() != url;
            self.undo(attempt, cursor, opened).await?;
            // The page that it has come back to has the menu shut.
            let mark = self.guard.mark();
            if has_left && self.add(attempt, cursor, menu.clone(), &|_| false).await? {
                self.take_back_last(mark);
            }
        }
        Ok(false)
    }
}
