//! Which of the green run's writes this run has sent, and what the proof says of them.

use super::expected::was_sent;
use super::{Guard, Taken};
use crate::browser::Sent;
use crate::heal::question::{Question, digest};
use crate::replay::Attempt;
use crate::run::Fingerprint;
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
        if self.is_answered(&about) || self.approved_for(taken).next().is_some() {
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

    /// Nothing if it has been answered.
    pub fn about_missing_control(&self, taken: &Taken) -> Option<Question> {
        let about = digest([&*taken.about, "uncontrolled"]);
        let text = format!(
            "The flow cannot safely run to its end without `{}`, so nothing shows that the contract checks that step. Does the patched flow still do the job?",
            taken.step.action
        );
        (!self.is_answered(&about)).then(|| Question::new(text, &about))
    }

    pub fn approved_for(&self, taken: &Taken) -> impl Iterator<Item = &RequestPrint> {
        let own = self.approvals.iter().filter(|it| it.about == taken.about);
        own.filter_map(|it| it.request.as_ref())
    }
}
