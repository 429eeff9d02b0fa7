//! A step owes each write that it sent when green. One that is lost is asked about, or ends the heal.

use super::doubts::Awaits;
use super::expected::{successful, was_covered};
use super::{Guard, Scrutiny, Taken};
use crate::browser::Sent;
use crate::heal::question::digest;
use crate::matching::Words;
use crate::replay::Attempt;
use crate::skill::Part;
use crate::writes::RequestPrint;

struct LostWrite<'a> {
    taken: &'a Taken,
    green: RequestPrint,
    /// What the step now sends, if a person may find that enough.
    in_its_place: Option<String>,
}

impl Guard<'_> {
    pub(super) async fn ask_about_lost_writes(&mut self, attempt: &Attempt<'_>) {
        let ask = |LostWrite { taken, green, in_its_place }| {
            let (action, now): (_, String) = (&taken.step.action, in_its_place?);
            let text = format!("`{action}` sent {green}, and now sends {now}. Is that right?");
            Some((text, digest([&*taken.about, "silent", &green.to_string()])))
        };
        let lost = self.lost_writes(&attempt.sent());
        for (text, about) in lost.into_iter().filter_map(ask).collect::<Vec<_>>() {
            self.doubt(attempt, text, &about, Awaits::Person).await;
        }
    }

    /// Why a run that passed proves nothing: a write of the green run never went out, or failed.
    pub fn missing_write(&self, sent: &[Sent]) -> Option<String> {
        let lost = self.lost_writes(sent).into_iter().find(|it| it.in_its_place.is_none());
        if let Some(LostWrite { taken, green, .. }) = lost {
            let action = &taken.step.action;
            return Some(
                match sent.iter().find(|it| it.step == taken.first && it.request.is_turned_down) {
                    Some(Sent { request, .. }) => {
                        format!("`{action}` sends {request}, whose answer reports a failure")
                    }
                    None => format!(
                        "`{action}` sends no request that succeeds, where the last passing run sent {green}"
                    ),
                },
            );
        }
        let mut dropped =
            self.dropped.iter().flat_map(|(skill, index)| self.expected.of(skill, *index));
        let is_checked = matches!(self.scrutiny, Scrutiny::Full);
        let green = dropped.find(|green| is_checked && !was_covered(green, sent))?;
        Some(format!("it drops the step that sent {green}, and nothing else sends that"))
    }

    fn lost_writes(&self, sent: &[Sent]) -> Vec<LostWrite<'_>> {
        let all = self.taken.iter().map(|taken| (taken, self.writes_of(taken)));
        let writers: Vec<_> = all.filter(|(_, greens)| !greens.is_empty()).collect();
        let last = writers.iter().rposition(|(taken, _)| taken.part == Part::Main);
        let mut lost = Vec::new();
        for (place, &(taken, ref greens)) in writers.iter().enumerate() {
            let is_last = Some(place) == last;
            if !taken.is_changed && !is_last && (taken.part != Part::Main || taken.step.optional) {
                continue;
            }
            let until = writers.get(place + 1).map_or(usize::MAX, |(next, _)| next.first);
            let own = sent.iter().filter(|it| (taken.first..until).contains(&it.step));
            let own: Vec<&Sent> =
                own.filter(|it| it.held.is_none() && !it.request.is_unasked).collect();
            for green in greens.iter().filter(|it| it.succeeded()) {
                // Another step may now send it.
                if !self.is_paid(taken, green, greens, &own)
                    && (is_last || !was_covered(green, &successful(green, sent)))
                {
                    let in_its_place = in_place_of(green, taken, &own, is_last);
                    lost.push(LostWrite { taken, green: green.clone(), in_its_place });
                }
            }
        }
        lost
    }

    /// Whether the step has sent it with success, or a request that the guard let take its place.
    fn is_paid(
        &self,
        taken: &Taken,
        green: &RequestPrint,
        greens: &[RequestPrint],
        own: &[&Sent],
    ) -> bool {
        // An error report or a usage report has none of the inputs, and may come from any press.
        let has_inputs = |it: &RequestPrint| it.carries_an_input() || !green.carries_an_input();
        let is_approved = |sent: &Sent| {
            let by = self.taken.iter().filter(|it| it.first == sent.step && it.origin.is_none());
            by.chain([taken])
                .flat_map(|it| self.approved_for(it))
                .any(|it| it.goes_as(&sent.request))
        };
        let is_from_later_press = |sent: &Sent| {
            let is_its = |it: &&Taken| it.first == sent.step && it.first != taken.first;
            self.taken
                .iter()
                .find(is_its)
                .is_some_and(|it| !it.is_changed && it.step.action.presses())
        };
        let same = || own.iter().map(|it| &it.request).filter(|it| green.goes_as(it));
        // A trial may succeed, and the real thing then be refused.
        if let Some(last) = same().rfind(|it| has_inputs(it)) {
            return last.succeeded_like(green)
                || !green.carries_an_input() && same().any(|it| it.succeeded_like(green));
        }
        if same().next().is_some() {
            return same().all(|it| it.succeeded_like(green));
        }
        let has_failed = self.failed_writes(green, own).into_iter().any(has_inputs);
        own.iter().filter(|it| it.request.succeeded_like(green)).any(|sent| match &sent.request {
            _ if is_approved(sent) => true,
            it if has_failed || it.is_read || greens.iter().any(|other| other.goes_as(it)) => false,
            it if green.carries_an_input() => it.carries_an_input(),
            it => has_akin_address(it, green) && !is_from_later_press(sent),
        })
    }

    /// Without those that were retried with success, or that failed when green too.
    fn failed_writes<'s>(&self, green: &RequestPrint, own: &[&'s Sent]) -> Vec<&'s RequestPrint> {
        let writes: Vec<_> = own.iter().filter(|it| it.is_deed()).map(|it| &it.request).collect();
        let stays_failed = |it: &RequestPrint| {
            let last = writes.iter().rfind(|other| other.goes_as(it));
            last.is_some_and(|last| !last.succeeded_like(green))
        };
        let is_new =
            |it: &RequestPrint| self.green_write_like(it).is_none_or(RequestPrint::succeeded);
        writes.iter().copied().filter(|it| stays_failed(it) && is_new(it)).collect()
    }
}

/// Whether their paths share a word that says more than "api" or a version does.
fn has_akin_address(one: &RequestPrint, other: &RequestPrint) -> bool {
    let others = Words::of_code(&other.path);
    one.path == other.path
        || Words::of_code(&one.path)
            .iter()
            .any(|word| word != "api" && word.len() > 2 && others.has(word))
}

/// What a main step sends that has stopped sending `green`, if that may do as well: its other
/// writes, a `GET`, or nothing where a later step may have taken over.
fn in_place_of(
    green: &RequestPrint,
    taken: &Taken,
    own: &[&Sent],
    is_last: bool,
) -> Option<String> {
    let writes = own.iter().filter(|it| it.is_deed()).map(|it| &it.request);
    let (succeeded, failed): (Vec<_>, Vec<_>) = writes.partition(|it| it.succeeded_like(green));
    // Beside a write with the inputs, one with none may be only a usage report.
    let may_be_report = !green.carries_an_input()
        && failed.iter().all(|it| it.goes_as(green))
        && succeeded.iter().any(|it| it.carries_an_input());
    if taken.part != Part::Main || !failed.is_empty() && !may_be_report {
        return None;
    }
    if let Some(other) = succeeded.first() {
        return Some(format!("only {other} with success"));
    }
    let read = own.iter().find(|it| it.step == taken.first && it.request.succeeded());
    let is_sent_later = !is_last && (!taken.is_changed || taken.step.action.sets_a_value());
    let now = read.map(|it| it.request.to_string()).or(is_sent_later.then(|| "nothing".into()));
    now.filter(|_| taken.doubt.is_none())
}
