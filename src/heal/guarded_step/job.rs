//! A message or a label has other words: is the job proved without it?

use super::expected::{successful, was_sent};
use super::{Guard, Taken};
use crate::matching::{Purpose, Wanted, Words, reads_the_same};
use crate::replay::Attempt;
use crate::run::{Element, RequestKind};
use crate::skill::{Check, PagePart, Subject, Test};
use crate::text::fold;
use crate::writes::RequestPrint;

impl Guard<'_> {
    /// Whether the green run's write has succeeded, and the contract asks for a result of it that
    /// does not rest on these words.
    pub(super) fn proves_the_job(
        &self,
        attempt: &Attempt<'_>,
        taken: &Taken,
        wanted: &Wanted,
        new: &Element,
    ) -> bool {
        let mut sent = attempt.sent();
        sent.retain(|it| it.is_deed() && !it.is_sign_in());
        let last = self.taken.iter().rev().map(|it| self.writes_of(it)).find(|it| !it.is_empty());
        let mut greens = last.unwrap_or_default();
        // A usage report that goes with it may differ.
        if greens.iter().any(RequestPrint::carries_an_input) {
            greens.retain(RequestPrint::carries_an_input);
        }
        let is_same_write = !greens.is_empty()
            && greens.iter().all(|green| was_sent(green, &successful(green, &sent)));
        // The words may be there to stop what comes next.
        let is_safeguard = self.has_write_ahead(&taken.skill, taken.origin.unwrap_or_default());
        // A check for a part of a text says nothing of the words that the text has gained.
        let has_no_new_words = Words::of_text(new.value())
            .has_letters_within(&Words::of_text(wanted.element().value()));
        let is_own = |check: &Check| {
            check.output().is_some()
                && check.output() == taken.step.action.output()
                && (has_no_new_words || matches!(check.test, Test::Equals(_)))
        };
        let is_apart = |check: &Check, text: &str| {
            let is_result = check.output().is_some()
                || check.subject == Subject::Page(PagePart::Text) && text.contains("{{");
            let text = fold(&attempt.fill(text).unwrap_or_default());
            is_result && new.unmasked.last().is_some_and(|own| !fold(own).contains(&text))
        };
        let is_unharmed =
            wanted.purpose == Purpose::Message || reads_the_same(&wanted.element().text, &new.text);
        let mut checks = self.expected.flow.skills().flat_map(|skill| &skill.contract.expect);
        // A form that is turned down comes back with what was typed.
        let requests = attempt.traffic.lock().requests();
        let is_answer = requests
            .iter()
            .rfind(|it| it.kind == RequestKind::Page)
            .is_some_and(|it| it.method != "GET");
        let may_be_echo =
            is_answer && wanted.purpose != Purpose::Message && new.text.contains("{{");
        let later = taken.origin.unwrap_or_default() + 1..self.written_main(&taken.skill);
        let leaves_the_page =
            later.filter_map(|it| self.green(&taken.skill, it)).any(|it| it.arrival.is_some());
        let is_checked_on_answer =
            |text: &str| is_answer && !leaves_the_page && text.contains("{{");
        is_same_write
            && !is_safeguard
            && !may_be_echo
            && wanted.is_seen
            && checks.any(|check| {
                check
                    .expected_text()
                    .filter(|text| !is_checked_on_answer(text))
                    .is_some_and(|text| is_own(check) || is_unharmed && is_apart(check, &text))
            })
    }
}
