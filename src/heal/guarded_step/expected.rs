//! What the green run wrote, step by step, and which of that this run has yet to send.

use std::collections::BTreeMap;

use crate::browser::Sent;
use crate::run::{Baseline, Fingerprint};
use crate::skill::{Action, Flow};
use crate::writes::{Leeway, RequestPrint, Verdict, compare, is_merged_into};

pub struct ExpectedWrites<'a> {
    /// As it was before the patch.
    pub flow: &'a Flow,
    /// For each skill, by the places of its steps.
    greens: BTreeMap<&'a str, Vec<Option<&'a Fingerprint>>>,
}

impl<'a> ExpectedWrites<'a> {
    pub fn new(flow: &'a Flow, baseline: &'a Baseline) -> Self {
        let greens = flow.skills().map(|skill| {
            let keys = skill.steps.keys().into_iter();
            (&*skill.name, keys.map(|key| baseline.get(&(skill.name.clone(), key))).collect())
        });
        Self { flow, greens: greens.collect() }
    }

    /// `index` is a place among the skill's steps before the patch.
    pub fn green(&self, skill: &str, index: usize) -> Option<&'a Fingerprint> {
        *self.greens.get(skill)?.get(index)?
    }

    pub fn all(&self) -> impl Iterator<Item = &'a Fingerprint> {
        self.greens.values().flatten().flatten().copied()
    }

    /// The writes that a step caused. One that came late may stand with a wait or a read after it.
    pub fn of(&self, skill: &str, index: usize) -> Vec<RequestPrint> {
        let mut steps = self
            .flow
            .get(skill)
            .into_iter()
            .flat_map(|it| it.steps.all().enumerate().skip(index))
            .peekable();
        let acts = steps.peek().is_some_and(|(_, it)| {
            !it.action.is_passive() && !matches!(it.action, Action::Open(_))
        });
        let own =
            steps.take_while(|(place, step)| acts && (*place == index || step.action.is_passive()));
        let greens = own.filter_map(|(place, _)| self.green(skill, place));
        let writes = greens.flat_map(Fingerprint::asked_writes);
        writes.filter(|write| !self.is_background(write)).cloned().collect()
    }

    /// The writes of the next step that has any, which a step may now send by itself.
    pub fn after(&self, skill: &str, index: usize) -> Vec<RequestPrint> {
        let steps = self.flow.get(skill).into_iter().flat_map(|it| it.steps.all().enumerate());
        let next = steps.skip(index + 1).find(|(_, step)| !step.action.is_passive());
        next.map(|(place, _)| self.of(skill, place)).unwrap_or_default()
    }

    pub fn background(&self) -> Vec<RequestPrint> {
        let writes = self.all().flat_map(|green| &green.writes);
        writes.filter(|write| self.is_background(write)).cloned().collect()
    }

    /// The page sent it by itself, or whichever step was taken. What carries an input is a step's.
    fn is_background(&self, write: &RequestPrint) -> bool {
        let senders = self.flow.skills().flat_map(|skill| {
            let has_it = |(place, _): &(usize, _)| {
                self.green(&skill.name, *place)
                    .is_some_and(|it| it.writes.iter().any(|other| other.goes_as(write)))
            };
            skill
                .steps
                .all()
                .enumerate()
                .filter(has_it)
                .map(|(_, step)| &step.action)
                .collect::<Vec<_>>()
        });
        let senders: Vec<_> = senders.collect();
        let is_unprompted = senders.iter().any(|it| matches!(it, Action::Open(_)));
        let is_everywhere = senders.len() > 2 && senders.iter().any(|it| !it.presses());
        write.is_unasked
            || !write.carries_an_input() && (is_everywhere || is_unprompted && write.lacks_values())
    }
}

/// Whether the very write has gone out, by any step or by the page itself.
pub fn was_sent(green: &RequestPrint, sent: &[Sent]) -> bool {
    let earlier: Vec<RequestPrint> = went_out(sent).cloned().collect();
    let leeway = Leeway { earlier: &earlier, ..Leeway::default() };
    earlier.iter().any(|it| !matches!(compare(green, it, leeway), Verdict::Changed(_)))
}

/// The requests that the site has taken as it took `green`.
pub fn successful(green: &RequestPrint, sent: &[Sent]) -> Vec<Sent> {
    sent.iter().filter(|it| it.request.succeeded_like(green)).cloned().collect()
}

/// As `was_sent`, or as a part of a larger write.
pub fn was_covered(green: &RequestPrint, sent: &[Sent]) -> bool {
    was_sent(green, sent) || went_out(sent).any(|whole| is_merged_into(green, whole))
}

pub fn went_out(sent: &[Sent]) -> impl Iterator<Item = &RequestPrint> {
    sent.iter().filter(|it| it.held.is_none() && !it.request.is_read).map(|it| &it.request)
}
