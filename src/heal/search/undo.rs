//! Puts the page back after a control was tried in vain.

use super::lessons::Guess;
use super::moved_page::is_route;
use super::pass::Search;
use crate::heal::guarded_step::{Mark, Outcome};
use crate::heal::patch::Planned;
use crate::matching::Words;
use crate::replay::{Attempt, StepCursor};
use crate::run::{Halt, Trouble};
use crate::skill::Action;

/// A menu or a tab that stays in the patch only if the step then works on something that it showed.
pub(super) struct Opened {
    /// The keys of the likeliest of those.
    pub news: Vec<String>,
    /// Unless it has left the page.
    pub undo: Option<Action>,
    /// As in `StepSearch::tried`.
    pub what: String,
    /// The rest is from before it was tried.
    mark: Mark,
    planned: usize,
    shown: Words,
    url: String,
    was_clear: bool,
}

impl Search<'_> {
    pub(super) async fn before_opening(
        &self,
        attempt: &Attempt<'_>,
        what: String,
    ) -> Result<Opened, Halt> {
        let page = attempt.page()?;
        Ok(Opened {
            news: Vec::new(),
            undo: None,
            what,
            mark: self.guard.mark(),
            planned: self.step.planned.len(),
            shown: Words::of_text(&attempt.shown_text().await),
            url: page.url(),
            was_clear: page.overlay().await?.is_none(),
        })
    }

    /// What was opened for nothing may cover the rest, or have taken its place.
    pub(super) async fn close(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        opened: Opened,
    ) -> Result<(), Halt> {
        let what = opened.what.clone();
        if !self.undo(attempt, cursor, opened).await? {
            tracing::debug!(what, "spoiled the page");
            self.pass.spoilers.push(Guess::new(cursor, what, false));
        }
        Ok(())
    }

    /// False if the page is not as it was.
    pub(super) async fn undo(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        opened: Opened,
    ) -> Result<bool, Halt> {
        let is_left_open = async |attempt: &Attempt<'_>| {
            Ok::<_, Halt>(opened.was_clear && attempt.page()?.overlay().await?.is_some())
        };
        let undo = match opened.undo {
            _ if has_left(&opened.url, &attempt.page()?.url()) => Some(Action::Back),
            // A dialog opens though its request is held.
            None => is_left_open(attempt).await?.then(Action::escape),
            undo => undo,
        };
        // An open list may cover its own button.
        for undo in undo.into_iter().flat_map(|undo| [undo, Action::escape()]) {
            let planned = Planned::added(undo, String::new());
            let patience = attempt.until_settled(&planned.step);
            let outcome = self.try_step(attempt, cursor, &planned, patience).await?;
            if !matches!(outcome, Outcome::Broken(_, Trouble::Covered(_))) {
                break;
            }
        }
        let shown = Words::of_text(&attempt.shown_text().await);
        let is_as_it_was =
            opened.shown.has_letters_within(&shown) && !is_left_open(attempt).await?;
        self.step.shown_at_first.get_or_insert(opened.shown);
        self.step.planned.truncate(opened.planned);
        self.guard.take_back(opened.mark);
        Ok(is_as_it_was)
    }
}

fn has_left(then: &str, now: &str) -> bool {
    let page = |url: &'_ str| match url.split_once('#') {
        Some((page, fragment)) if !is_route(fragment) => page.to_owned(),
        _ => url.to_owned(),
    };
    page(then) != page(now)
}
