//! The moves that may be made about a broken target, in the order in which they are tried.

use super::grading::Grade;
use super::openers::Reach;
use super::pass::{Progress, Search, decline};
use super::query::Query;
use super::retarget::key;
use super::wording::not_found;
use crate::heal::patch::Planned;
use crate::replay::{Attempt, StepCursor};
use crate::run::{Halt, Trouble};
use crate::skill::{Action, Part, Tab, Wait};

#[derive(Clone, Copy, Debug)]
enum Move {
    /// Takes the best element that shows, if it is at least this good.
    Retarget(Grade),
    Reveal(Reach),
    /// Closes a dialog that the flow did not open.
    Dismiss,
    LeaveOut,
    Linger,
    /// Takes the best element, if it shows and has the old one's words among its own. To look
    /// through menus and tabs first could take it off the page.
    Akin,
    /// Takes an element that opens something, for a step that did no more than that.
    OtherOpener,
    /// Sets the value by the kind of control that has replaced the old one.
    Recast,
    /// Sets the later fields first.
    Reorder,
    Scroll,
}

/// Sameness first, then what sends nothing, and guesses last.
const MOVES: [Move; 19] = [
    Move::Retarget(Grade::Same),
    Move::Recast,
    Move::Reveal(Reach::Hidden(Grade::Same)),
    Move::Retarget(Grade::Likely),
    Move::Dismiss,
    Move::Akin,
    Move::Linger,
    Move::LeaveOut,
    Move::Reveal(Reach::Hidden(Grade::Likely)),
    Move::OtherOpener,
    Move::Reveal(Reach::Declared),
    Move::Reveal(Reach::Akin),
    Move::Reorder,
    Move::Scroll,
    Move::Retarget(Grade::Possible),
    Move::Reveal(Reach::Hidden(Grade::Possible)),
    Move::Reveal(Reach::Any),
    Move::LeaveOut,
    Move::Reveal(Reach::NewSection),
];

impl Search<'_> {
    pub(super) async fn next_move(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        base: &Planned,
        which: usize,
        trouble: &Trouble,
    ) -> Result<Progress, Halt> {
        let special = match &cursor.step.action {
            Action::Tool(call) => return self.renamed_tool(attempt, cursor, call).await,
            Action::Tab(Tab::Newest | Tab::Opened) => self.stay_in_tab(attempt, cursor).await,
            Action::Wait(Wait::Url { .. }) => match self.await_new_address(attempt, cursor, base) {
                None => self.leave_out_wait(attempt, cursor).await,
                moved => moved,
            },
            Action::Upload { .. } if *trouble == Trouble::Missing => {
                self.only_file_input(attempt, cursor, base).await?
            }
            _ => None,
        };
        if let Some(progress) = special {
            return Ok(progress);
        }
        let Some(mut query) = Query::new(attempt, cursor, &base.step, which, self.green(cursor))
        else {
            return Err(trouble.clone().into());
        };
        let as_written = query.wanted.clone();
        query.wanted = self.guard.after_last_step(query.wanted);
        match trouble {
            Trouble::Covered(cover) => {
                let closed = self.close_overlay(attempt, cursor).await?;
                return closed.map_or_else(
                    || decline(format!("no safe way was found to close {cover}")),
                    Ok,
                );
            }
            Trouble::NoOption(offered) => {
                return self.reworded_option(attempt, cursor, base, &query, offered).await;
            }
            Trouble::Disabled => {
                if let Some(unlocked) = self.unlock(attempt, cursor, base).await? {
                    return Ok(unlocked);
                }
                return decline(format!(
                    "the site has disabled {}, which no change to the skill can fix",
                    base.step.action.targets()[which]
                ));
            }
            Trouble::Moving | Trouble::StillThere(_) | Trouble::NothingCame(_) => {
                return Err(trouble.clone().into());
            }
            _ => {}
        }
        if let Some(entered) = self.enter_new_tab(attempt, cursor).await? {
            return Ok(entered);
        }
        if which == 0 && self.step.opened.is_some() {
            let tried = self.retarget(attempt, cursor, base, &mut query, Grade::Possible).await?;
            if let Some(progress) = tried {
                return Ok(progress);
            }
        }
        if let Some(opened) = self.step.opened.take().filter(|_| which == 0) {
            self.close(attempt, cursor, opened).await?;
            query.wanted = self.guard.after_last_step(as_written);
            query.forget();
        }
        if which == 0 {
            query.favoured = self.openers_of_next(attempt, cursor).await?;
            query.dialog = attempt.page()?.dialog_in_use().await?;
        }
        for next in MOVES {
            self.step.is_at_last_resorts |=
                matches!(next, Move::Reveal(Reach::Hidden(Grade::Possible)));
            let progress = match next {
                Move::Retarget(Grade::Same) => {
                    self.retarget(attempt, cursor, base, &mut query, Grade::Same).await?
                }
                // Its element may rightly be absent.
                _ if cursor.step.optional => None,
                Move::Retarget(Grade::Possible)
                | Move::Reveal(
                    Reach::Declared | Reach::Akin | Reach::Any | Reach::Hidden(Grade::Possible),
                ) if self.step.has_asked_about_its_words => None,
                Move::Retarget(grade) => {
                    self.retarget(attempt, cursor, base, &mut query, grade).await?
                }
                _ if which > 0 => None,
                Move::Reveal(Reach::Akin) if !base.step.action.sets_a_value() => None,
                Move::Reveal(Reach::NewSection) if self.has_fallback() => None,
                Move::Akin if self.is_best_akin(attempt, cursor, &mut query).await? => {
                    self.retarget(attempt, cursor, base, &mut query, Grade::Possible).await?
                }
                Move::OtherOpener
                    if self.is_best_an_opener(attempt, cursor, &mut query).await? =>
                {
                    self.retarget(attempt, cursor, base, &mut query, Grade::Possible).await?
                }
                Move::Akin | Move::OtherOpener => None,
                Move::Reorder => self.reorder(attempt, cursor, &mut query).await?,
                Move::Scroll => self.scroll_down(attempt, cursor, &mut query).await?,
                Move::Recast => self.recast(attempt, cursor, base, &query).await?,
                Move::Reveal(reach) => self.reveal(attempt, cursor, &mut query, reach).await?,
                Move::Linger => self.linger(attempt, cursor, &mut query).await?,
                Move::Dismiss => self.dismiss_if_in_the_way(attempt, cursor).await?,
                Move::LeaveOut if cursor.part == Part::Main && !self.has_fallback() => {
                    self.leave_out(attempt, cursor).await?
                }
                Move::LeaveOut => self.leave_out_if_done(attempt, cursor).await,
            };
            if let Some(progress) = progress {
                tracing::debug!(?next, %trouble, "moved");
                return Ok(progress);
            }
        }
        let nothing = not_found(&base.step.action.targets()[which]);
        decline(self.step.wrong_result.take().or(self.step.struck_out.take()).unwrap_or(nothing))
    }

    async fn is_best_akin(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        query: &mut Query,
    ) -> Result<bool, Halt> {
        let mut choices = query.choices(attempt).await?.into_iter();
        let best = choices.find(|it| self.is_open(cursor, &key(it)));
        Ok(!self.step.has_asked_about_its_words && best.is_some_and(|it| query.is_akin(&it)))
    }

    async fn is_best_an_opener(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        query: &mut Query,
    ) -> Result<bool, Halt> {
        let mut choices = query.choices(attempt).await?.into_iter();
        let best = choices.find(|it| !it.element.hidden && self.is_open(cursor, &key(it)));
        Ok(self.only_opened(cursor) && best.is_some_and(|it| it.element.opens))
    }
}
