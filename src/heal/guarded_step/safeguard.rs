//! A wait or a read may be there to stop a later step, so a doubt about it cannot be left open.

use super::Guard;
use super::doubts::Awaits;
use crate::run::Fingerprint;
use crate::skill::{Action, Step};

impl Guard<'_> {
    /// Whether one is in doubt with a write still to come. A wait or an assertion guards a button's `GET` too.
    pub(super) fn doubts_a_safeguard(&self) -> bool {
        let fetches = |green: &Fingerprint| {
            !green.reads.is_empty() && green.element().is_some_and(|it| it.is_button)
        };
        let is_fetch_ahead = |skill, index| {
            self.ahead(skill, index).any(|(skill, place, step)| {
                step.action.presses() && self.green(skill, place).is_some_and(fetches)
            })
        };
        let open = self.doubts.0.iter().filter(|it| it.awaits == Awaits::Person);
        let mut doubted = open.filter_map(|it| self.taken.get(it.taken));
        doubted.any(|it| match (&it.step.action, it.origin) {
            (Action::Read(read), Some(origin)) if !read.assert => {
                self.has_write_ahead(&it.skill, origin)
            }
            (Action::Read(_) | Action::Wait(_), Some(origin)) => {
                self.has_write_ahead(&it.skill, origin) || is_fetch_ahead(&it.skill, origin)
            }
            _ => false,
        })
    }

    pub(super) fn has_write_ahead(&self, skill: &str, index: usize) -> bool {
        self.ahead(skill, index).any(|(skill, place, step)| match self.green(skill, place) {
            Some(_) => !self.expected.of(skill, place).is_empty(),
            None => step.action.presses() && !step.optional,
        })
    }

    /// The flow's main steps that are still to come after this one, each with its skill and place.
    fn ahead(&self, skill: &str, index: usize) -> impl Iterator<Item = (&str, usize, &Step)> {
        let steps = self.expected.flow.skills().flat_map(|own| {
            own.steps.main.iter().enumerate().map(|(place, step)| (&*own.name, place, step))
        });
        steps.filter(move |&(name, place, _)| {
            (name != skill || place > index)
                && !self.taken.iter().any(|it| it.skill == name && it.origin == Some(place))
        })
    }
}
