//! Which of the green run's writes this run has sent, and what the proof says of them.

use super::expected::{was_covered, was_sent};
use super::{Guard, Scrutiny, Taken};
use crate::browser::Sent;
use crate::replay::Attempt;
use crate::run::Fingerprint;
use crate::skill::Part;
use crate::writes::{Leeway, RequestPrint, Verdict, compare};

impl Guard<'_> {
    /// Whether the green writes of this step have gone out already.
    pub fn has_sent_for(&self, attempt: &Attempt, skill: &str, index: usize) -> bool {
        self.has_sent(&attempt.sent(), skill, index)
    }

    pub fn has_sent(&self, sent: &[Sent], skill: &str, index: usize) -> bool {
        let writes = self.expected.of(skill, index);
        !writes.is_empty() && writes.iter().all(|green| was_sent(green, sent))
    }

    /// For a step that only read: whether the value that was just set has sent the same reads.
    pub fn has_fetched_for(&self, attempt: &Attempt, green: &Fingerprint) -> bool {
        let set = self.acting().map(|(_, it)| it).filter(|it| it.step.action.sets_a_value());
        let mut sent = attempt.sent();
        sent.retain(|it| {
            set.is_some_and(|set| it.step >= set.first)
                && it.held.is_none()
                && it.request.succeeded()
        });
        let has_gone = |read| {
            sent.iter().any(|it| compare(read, &it.request, Leeway::default()) == Verdict::Same)
        };
        !green.wrote() && !green.reads.is_empty() && green.reads.iter().all(has_gone)
    }

    /// A write that a step of the green run sent by the same operation, to the same address.
    pub fn green_write_like(&self, request: &RequestPrint) -> Option<&RequestPrint> {
        self.greens().flat_map(Fingerprint::asked_writes).find(|green| green.goes_as(request))
    }

    pub(super) fn writes_of(&self, taken: &Taken) -> Vec<RequestPrint> {
        taken.origin.map(|origin| self.expected.of(&taken.skill, origin)).unwrap_or_default()
    }

    /// For the proof: what each moved step sent, and where each moved read reads.
    pub fn findings(&self, sent: &[Sent]) -> Vec<String> {
        let finding = |taken: &Taken| {
            let action = &taken.step.action;
            if let (Some(name), Some(element)) = (action.output(), &taken.element) {
                let anchor =
                    element.label().or(Some(&element.heading)).filter(|it| !it.is_empty())?;
                return Some(format!(
                    "Value: `{name}` now comes from under the label or heading \"{anchor}\"."
                ));
            }
            let write = &sent.iter().rfind(|it| it.step == taken.first && it.is_deed())?.request;
            let greens =
                self.expected.all().flat_map(Fingerprint::asked_writes).collect::<Vec<_>>();
            let kin = match self
                .writes_of(taken)
                .pop()
                .map(|green| (compare(&green, write, Leeway::default()), green))
            {
                _ if greens.iter().any(|green| green.goes_as(write) && was_sent(green, sent)) => {
                    "with the same values as in the last passing run".to_owned()
                }
                Some((Verdict::Changed(diff), green)) => {
                    format!("where the last passing run sent {green}: {diff}")
                }
                _ => "which the last passing run did not send".to_owned(),
            };
            Some(format!("Effect: `{action}` sends {write}, {kin}."))
        };
        let has_strayed =
            self.taken.iter().position(|it| it.is_changed).unwrap_or(self.taken.len());
        let telling =
            self.taken[has_strayed..].iter().filter(|it| it.is_changed || it.step.action.presses());
        telling.filter_map(finding).chain(self.notes.iter().cloned()).collect()
    }

    /// Why a run that passed proves nothing: a write of the green run never went out.
    pub fn missing_write(&self, sent: &[Sent]) -> Option<String> {
        let writers: Vec<(&Taken, _)> =
            self.taken.iter().filter_map(|it| Some((it, self.writes_of(it).pop()?))).collect();
        let last = writers.iter().rposition(|(taken, _)| taken.part == Part::Main);
        let unsent = writers.iter().enumerate().find(|(place, (taken, green))| {
            let until = writers.get(place + 1).map_or(usize::MAX, |(next, _)| next.first);
            let deeds = || {
                let is_its = |it: &&Sent| (taken.first..until).contains(&it.step) && it.is_deed();
                sent.iter().filter(is_its).map(|it| &it.request)
            };
            // Another write's success does not make up for the failure of this one.
            let is_kept = deeds().any(|it| green.goes_as(it));
            let has_written =
                deeds().any(|it| it.succeeded_like(green) && (!is_kept || green.goes_as(it)));
            let is_excused = was_sent(green, sent) && Some(*place) != last || !green.succeeded();
            let is_answered =
                self.approvals.iter().any(|it| it.about == taken.about && it.request.is_some());
            !has_written
                && !is_excused
                && !is_answered
                && (taken.is_changed || Some(*place) == last)
        });
        let silent = unsent.map(|(_, (taken, green))| {
            let action = &taken.step.action;
            match sent.iter().find(|it| it.step == taken.first && it.request.is_turned_down) {
                Some(Sent { request, .. }) => format!("`{action}` sends {request}, whose answer reports a failure"),
                None => format!("`{action}` sends no request that succeeds, where the last passing run sent {green}"),
            }
        });
        let mut dropped =
            self.dropped.iter().flat_map(|(skill, index)| self.expected.of(skill, *index));
        let is_checked = matches!(self.scrutiny, Scrutiny::Full);
        let lost = dropped.find(|green| is_checked && !was_covered(green, sent));
        silent.or(lost.map(|green| {
            format!("it drops the step that sent {green}, and nothing else sends that")
        }))
    }
}
