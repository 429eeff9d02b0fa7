//! For an element that the page now draws only once it has been scrolled.

use super::grading::Grade;
use super::pass::{Progress, Search};
use super::query::Query;
use crate::heal::patch::Planned;
use crate::replay::{Attempt, StepCursor};
use crate::run::Halt;
use crate::skill::{Action, Scroll};

impl Search<'_> {
    pub(super) async fn scroll_down(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        query: &mut Query,
    ) -> Result<Option<Progress>, Halt> {
        // Further than any page is long.
        const FAR: i32 = 100_000;
        if !self.begin_try(cursor, "scroll") || !attempt.page()?.can_scroll().await? {
            return Ok(None);
        }
        let scroll = |down| Action::Scroll(Scroll::By { by: [0, down] });
        let mut opened = self.before_opening(attempt, "scroll".into()).await?;
        let why = "The page now draws this part only once it is scrolled to.".into();
        let before = attempt.shown_text().await;
        if self.add(attempt, cursor, Planned::added(scroll(FAR), why), &|_| false).await?
            && self.shows(attempt, cursor, Grade::Same).await?
            && attempt.shown_text().await != before
        {
            // An endless page goes on with another record, under the same labels.
            let number = cursor.index + 1;
            let question = format!(
                "Step {number} finds {} only after scrolling to the end. Is that the same one?",
                query.wanted.element()
            );
            return self.go_on_if_approved(attempt, question).await.map(Some);
        }
        opened.undo = Some(scroll(-FAR));
        self.close(attempt, cursor, opened).await?;
        query.forget();
        Ok(None)
    }
}
