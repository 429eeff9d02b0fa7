//! Which of the green run's writes this run has sent, and what the proof says of them.

use super::doubts::Awaits;
use super::expected::{was_covered, was_sent};
use super::{Guard, Scrutiny, Taken};
use crate::browser::Sent;
use crate::heal::question::{Question, digest};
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

    pub fn writes_of(&self, taken: &Taken) -> Vec<RequestPrint> {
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

    /// For a step whose write has changed, and which the contract passes without. Nothing if that is answered.
    pub fn about_unproved_write(&self, taken: &Taken, sent: &[Sent]) -> Option<Question> {
        let about = digest([&*taken.about, "unproved"]);
        if self.is_answered(&about) || self.has_approved_request_of(taken) {
            return None;
        }
        let now = sent.iter().rfind(|it| it.step == taken.first && it.is_deed());
        let (now, green) = (
            now.map(|it| it.request.clone()).unwrap_or_default(),
            self.writes_of(taken).pop().unwrap_or_default(),
        );
        let text = format!(
            "The contract passes on data from earlier runs, so it cannot show that `{}` works. Does its request, {now}, still do the job?",
            taken.step.action
        );
        let (held, green) = (Some(now.in_full()), Some(green.in_full_beside(&now)));
        Some(Question { held, green, ..Question::new(text, &about) })
    }

    fn has_approved_request_of(&self, taken: &Taken) -> bool {
        self.approvals.iter().any(|it| it.about == taken.about && it.request.is_some())
    }

    /// Asks about each step that has stopped writing, and may rightly have.
    pub(super) async fn weigh_silent_steps(&mut self, attempt: &Attempt<'_>) {
        let sent = attempt.sent();
        let ask = |(taken, green): (&Taken, RequestPrint)| {
            let now = in_place_of_write(taken, &sent)?;
            let text = format!(
                "`{}` sent {green}, and now sends {now}. Is that right?",
                taken.step.action
            );
            Some((text, digest([&*taken.about, "silent"])))
        };
        let questions: Vec<_> = self.silent_steps(&sent).into_iter().filter_map(ask).collect();
        for (text, about) in questions {
            self.doubt(attempt, text, &about, Awaits::Person).await;
        }
    }

    /// The steps that owe a write of the green run, each with that write.
    fn silent_steps(&self, sent: &[Sent]) -> Vec<(&Taken, RequestPrint)> {
        let writers: Vec<(&Taken, _)> =
            self.taken.iter().filter_map(|it| Some((it, self.writes_of(it).pop()?))).collect();
        let last = writers.iter().rposition(|(taken, _)| taken.part == Part::Main);
        let unsent = writers.iter().enumerate().filter(|(place, (taken, green))| {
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
            !has_written
                && !is_excused
                && !self.has_approved_request_of(taken)
                && (taken.is_changed || Some(*place) == last)
        });
        unsent.map(|(_, silent)| silent.clone()).collect()
    }

    /// Why a run that passed proves nothing: a write of the green run never went out.
    pub fn missing_write(&self, sent: &[Sent]) -> Option<String> {
        let mut silent = self.silent_steps(sent).into_iter();
        let silent = silent.find(|(taken, _)| in_place_of_write(taken, sent).is_none()).map(|(taken, green)| {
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

/// What a main step sends that no longer writes, if that may do as well: a `GET`,
/// or nothing for a value that a later step sends.
fn in_place_of_write(taken: &Taken, sent: &[Sent]) -> Option<String> {
    let mut own = sent.iter().filter(|it| it.step == taken.first && !it.request.is_unasked);
    if taken.part != Part::Main
        || taken.doubt.is_some()
        || own.clone().any(|it| !it.request.is_read)
    {
        return None;
    }
    let is_sent_later = taken.step.action.sets_a_value()
        && sent.iter().any(|it| it.step > taken.first && !it.request.is_unasked);
    let read = own.find(|it| it.request.succeeded()).map(|it| it.request.to_string());
    read.or(is_sent_later.then(|| "nothing".into()))
}
