//! A step owes each write that it sent when green. One that is lost is asked about, or ends the heal.

use super::doubts::Awaits;
use super::expected::{successful, was_covered};
use super::{Guard, Scrutiny, Taken};
use crate::browser::Sent;
use crate::heal::question::digest;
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
            Some((text, digest([&*taken.about, "silent"])))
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
        let writers: Vec<&Taken> =
            self.taken.iter().filter(|it| !self.writes_of(it).is_empty()).collect();
        let last = writers.iter().rposition(|taken| taken.part == Part::Main);
        let mut lost = Vec::new();
        for (place, &taken) in writers.iter().enumerate() {
            let is_last = Some(place) == last;
            if !taken.is_changed && !is_last && (taken.part != Part::Main || taken.step.optional) {
                continue;
            }
            let until = writers.get(place + 1).map_or(usize::MAX, |next| next.first);
            let own = sent.iter().filter(|it| (taken.first..until).contains(&it.step));
            let own: Vec<&Sent> =
                own.filter(|it| it.held.is_none() && !it.request.is_unasked).collect();
            for green in self.writes_of(taken).into_iter().filter(RequestPrint::succeeded) {
                // Another step may now send it.
                if !self.is_paid(taken, &green, &own)
                    && (is_last || !was_covered(&green, &successful(&green, sent)))
                {
                    let may_fall_silent = !taken.is_changed && !is_last;
                    let in_its_place = in_place_of(&green, taken, &own, sent, may_fall_silent);
                    lost.push(LostWrite { taken, green, in_its_place });
                }
            }
        }
        lost
    }

    /// Whether the step has sent it with success, or a request that the guard let take its place.
    fn is_paid(&self, taken: &Taken, green: &RequestPrint, own: &[&Sent]) -> bool {
        let (greens, own) = (self.writes_of(taken), || own.iter().map(|it| &it.request));
        let is_kept = own().any(|it| green.goes_as(it));
        let replaces_it = |it: &RequestPrint| match it.is_read {
            true => self.approved_for(taken).any(|approved| approved.goes_as(it)),
            false => !greens.iter().any(|other| other.goes_as(it)),
        };
        own().any(|it| {
            it.succeeded_like(green) && if is_kept { green.goes_as(it) } else { replaces_it(it) }
        })
    }
}

/// What a main step sends that has stopped sending `green`, if that may do as well: its other
/// writes, a `GET`, or nothing where a later step may have taken over.
fn in_place_of(
    green: &RequestPrint,
    taken: &Taken,
    own: &[&Sent],
    sent: &[Sent],
    may_fall_silent: bool,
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
    let is_sent_later = (may_fall_silent || taken.step.action.sets_a_value())
        && sent.iter().any(|it| it.step > taken.first && !it.request.is_unasked);
    let now = read.map(|it| it.request.to_string()).or(is_sent_later.then(|| "nothing".into()));
    now.filter(|_| taken.doubt.is_none())
}
