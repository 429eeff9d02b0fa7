//! For a step whose write now waits behind a confirmation or a page of review.

use super::naming::name;
use super::pass::{Search, decline};
use crate::browser::Survey;
use crate::heal::patch::Planned;
use crate::heal::question::Question;
use crate::matching::{Topic, reads_the_same};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Halt};
use crate::skill::{Action, ElementKind};
use crate::writes::RequestPrint;

/// A page of review may come before a confirmation.
const MOST_CONFIRMATIONS: usize = 2;
const MOST_BUTTONS: usize = 3;

impl Search<'_> {
    /// Presses the button that sends the green run's write, if the step's own has not.
    pub(super) async fn confirm(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<(), Halt> {
        let own = self.guard.taken.last().cloned();
        'confirmations: for _ in 0..MOST_CONFIRMATIONS {
            let sent = attempt.sent();
            let Some(green) = self.guard.unsent(&sent).pop() else { return Ok(()) };
            if self.guard.has_sent_for(attempt, &cursor.skill.name, cursor.index) {
                return Ok(());
            }
            let has_written = own.as_ref().is_some_and(|it| it.has_written(attempt));
            attempt.page()?.settle(attempt.deadline(cursor.step)).await?;
            let mut controls = attempt.page()?.survey(&Survey::of(ElementKind::Press)).await?;
            let known = attempt.know_all(&controls).await;
            let pressed =
                self.guard.taken.last().and_then(|it| it.element.clone()).unwrap_or_default();
            let next = cursor.next().and_then(|next| self.green(next)?.element());
            let is_next_steps =
                |it: &Element| next.is_some_and(|next| reads_the_same(next.words(), it.words()));
            let preference = |it: &Element| {
                let is_way_out = Topic::is_way_out(it.words());
                let is_new = it.followed_press != Some(false)
                    && !has_written
                    && it.href.is_empty()
                    && !it.is_choice();
                let ranks = [
                    it.is_button && posts_to(it, &green),
                    is_new
                        && !is_way_out
                        && (Topic::Onward.is_in(it.words()) || it.words() == pressed.words()),
                    is_new && !is_way_out,
                ];
                ranks.iter().position(|fits| *fits).filter(|_| {
                    let is_pressed = it.xpath == pressed.xpath && it.followed_press == Some(false);
                    let is_usable = !it.hidden && !it.disabled;
                    let only_leaves = is_way_out && it.form.is_empty();
                    is_usable && !is_next_steps(it) && !is_pressed && !only_leaves
                })
            };
            let mut ranked: Vec<_> = known
                .iter()
                .map(preference)
                .zip(controls.drain(..))
                .filter(|(rank, _)| rank.is_some())
                .collect();
            ranked.reverse();
            ranked.sort_by_key(|(rank, _)| *rank);
            // After a blind guess, any other write is that of some other control.
            let is_guess = self.step.is_blind_guess;
            let is_worth_asking = |asked: &Question| !is_guess || asked.holds_one_of(&[&green]);
            for (_, control) in ranked.iter().take(MOST_BUTTONS) {
                let what = format!("confirm {} {}", control.element.xpath, control.element.words());
                let Some(target) =
                    name(attempt, control, None).await?.filter(|_| self.begin_try(cursor, &what))
                else {
                    continue;
                };
                let why = "The site now asks for this confirmation first.".into();
                let planned = Planned::added(Action::click(target), why);
                if self.add(attempt, cursor, planned, &is_worth_asking).await? {
                    if !self.guard.unsent(&attempt.sent()).is_empty() {
                        self.guess(cursor, what, true);
                    }
                    continue 'confirmations;
                }
                if self.has_fallback() {
                    return decline("the site now asks for a confirmation first");
                }
            }
            break;
        }
        Ok(())
    }
}

/// Whether its form goes where the write went.
fn posts_to(control: &Element, write: &RequestPrint) -> bool {
    let (form, wanted) = (
        control.form.split(['?', '#']).next().unwrap_or_default(),
        format!("{} {}", write.method, write.path),
    );
    form.split('/').count() == wanted.split('/').count()
        && form
            .split('/')
            .zip(wanted.split('/'))
            .all(|(own, wanted)| wanted == "*" || own == wanted)
}
