//! A step that the patch leaves out: does the flow do without it?

use super::doubts::Awaits;
use super::{Guard, about};
use crate::heal::patch::Author;
use crate::replay::Attempt;
use crate::run::{Arrival, Element, Fingerprint};
use crate::skill::Action;

impl Guard<'_> {
    /// Called at the point where the step's turn would have come. True if the run cannot go on
    /// without an answer.
    pub async fn leave_out(&mut self, attempt: &Attempt<'_>, skill: &str, index: usize) -> bool {
        self.dropped.push((skill.to_owned(), index));
        (self.has_strayed, self.is_wary) = (true, true);
        let is_judged = self.author == Author::Search && !self.has_sent_for(attempt, skill, index);
        let Some(step) = self.written(skill, index).filter(|_| is_judged) else { return false };
        let (action, green) = (&step.action, self.green(skill, index));
        let now = attempt.arrival().await.unwrap_or_default();
        if self.expected.of(skill, index).is_empty()
            && green.is_some_and(|it| self.has_arrived(action, it, &now))
        {
            return false;
        }
        let number = index + 1;
        let change = match action.targets().is_empty() {
            true => format!(
                "Step {number} (`{action}`) no longer works, and the page is at {}.",
                now.path
            ),
            false => format!("The element of step {number} (`{action}`) is gone."),
        };
        let text = format!("{change} May the skill go on without it?");
        let has_fetched =
            green.is_some_and(|it| it.reads.is_empty() || self.has_fetched_for(attempt, it));
        // What the page shows after that may be an echo, or a fallback.
        let has_failed = attempt.sent().iter().any(|it| {
            let is_its =
                green.is_some_and(|green| green.reads.iter().any(|own| own.goes_as(&it.request)));
            is_its && it.held.is_none() && !it.request.succeeded()
        });
        let awaits = if !has_failed && may_next_step_vouch(action, green, has_fetched) {
            Awaits::Next
        } else {
            Awaits::Person
        };
        let only_looked = matches!(action, Action::Wait(_) | Action::Tab(_));
        self.doubt(attempt, text, &about(skill, step, None), awaits).await
            && awaits == Awaits::Person
            && (!only_looked || self.has_write_ahead(skill, index))
    }

    /// Whether the flow is already on the page that the step led to.
    fn has_arrived(&self, action: &Action, green: &Fingerprint, now: &Arrival) -> bool {
        let is_here = |it: &Fingerprint| it.arrival.as_ref().is_some_and(|it| it.path == now.path);
        is_here(green)
            && match action {
                // Its page may have had the address of the page that opened it.
                Action::Tab(_) => self.greens().filter(|it| is_here(it)).count() == 1,
                _ => !action.sets_a_value() && !action.is_passive(),
            }
    }
}

/// A press that brought nothing up may have set a mode that no request shows, or have refreshed what
/// was there. `has_fetched` if this run has sent its reads all the same.
fn may_next_step_vouch(action: &Action, green: Option<&Fingerprint>, has_fetched: bool) -> bool {
    let is_choice = green.and_then(Fingerprint::element).is_some_and(Element::is_choice);
    match action {
        _ if is_choice => false,
        Action::Hover(_) | Action::Scroll(_) => true,
        _ => {
            action.presses()
                && green.is_some_and(|it| {
                    it.only_led_on() || it.wrote() || it.had_effect() && has_fetched
                })
        }
    }
}
