//! After a step has acted: did it do what it did when green?

use std::time::Duration;

use tokio::time::Instant;

use super::doubts::{Awaits, Open, question};
use super::{Guard, Taken, picture};
use crate::browser::Sent;
use crate::heal::patch::Author;
use crate::heal::question::{Question, notice_beside};
use crate::matching::{Doubt, Topic, is_same_page};
use crate::replay::Attempt;
use crate::run::{Arrival, Fingerprint, Halt};
use crate::skill::Action;
use crate::writes::{Diff, Leeway, RequestPrint, Verdict, compare};

const RECHECK: Duration = Duration::from_millis(100);

impl Guard<'_> {
    /// The last step that did something to the page.
    pub fn acting(&self) -> Option<(usize, &Taken)> {
        self.taken.iter().enumerate().rfind(|(_, it)| !it.step.action.is_passive())
    }

    /// Until the step has written, or the page has settled. A message may show only for a moment,
    /// so nothing more is waited for: what comes later meets the same hold.
    pub(super) async fn await_effect(&self, attempt: &Attempt<'_>) -> Result<(), Halt> {
        let (Some(taken), Ok(page)) = (self.taken.last(), attempt.page()) else { return Ok(()) };
        let wrote = !self.writes_of(taken).is_empty();
        let is_watched =
            taken.is_changed || taken.doubt.is_some() || wrote || self.author == Author::Model;
        let deadline = attempt.deadline(&taken.step);
        let is_its = |sent: &Sent| {
            sent.step >= taken.first
                && (sent.held.is_some() || wrote && sent.is_deed() && sent.request.status.is_some())
        };
        while is_watched && !taken.step.action.is_passive() && Instant::now() < deadline {
            let has_written = attempt.sent().iter().any(is_its);
            if has_written && self.author == Author::Search
                || page.settle(deadline.min(Instant::now() + RECHECK)).await?
            {
                break;
            }
        }
        Ok(())
    }

    /// Takes in what has gone out, and what was held. True if that raises a question.
    pub(super) async fn take_stock(&mut self, attempt: &Attempt<'_>) -> Result<bool, Halt> {
        let (sent, policy) = {
            let traffic = attempt.traffic.lock();
            (traffic.sent(), traffic.policy.clone())
        };
        let (Some((place, taken)), Some(policy)) = (self.acting(), policy) else {
            return Ok(false);
        };
        let taken = taken.clone();
        let since = || sent.iter().filter(|it| it.step >= taken.first && it.held.is_none());
        if policy.is_proved && since().any(Sent::is_deed) {
            self.is_wary = false;
            self.doubts.settle(|it| !matches!(it.awaits, Awaits::Person | Awaits::Job));
        } else if policy.is_proved {
            let is_carried = |open: &Open| {
                let names =
                    self.taken.get(open.taken).map(|it| it.step.names()).unwrap_or_default();
                names
                    .iter()
                    .any(|name| since().any(|it| it.request.carries(&format!("{{{{ {name} }}}}"))))
            };
            self.doubts.settle(|it| {
                it.awaits == Awaits::Next
                    || matches!(it.awaits, Awaits::Request | Awaits::Value) && is_carried(it)
            });
        }

        let held: Vec<&Sent> = sent.iter().filter(|it| it.held.is_some()).collect();
        let new = &held[std::mem::replace(&mut self.held_seen, held.len()).min(held.len())..];
        // What an abandoned try set off late is dropped with it, and the gate's replays do not make it.
        let new: Vec<&Sent> = new.iter().copied().filter(|it| it.step == taken.first).collect();
        let has_held_frames = match attempt.page() {
            // Holding anew forgets them.
            Ok(page) if page.has_held_frames().await? => {
                page.hold_frames(true).await.map(|()| true)?
            }
            _ => false,
        };
        if taken.step.drops_writes && !has_held_frames && new.iter().all(|it| !it.request.is_read) {
            if let Some(dropped) = new.first() {
                self.note_dropped_write(attempt, &taken, dropped).await;
            }
            return Ok(false);
        }
        let mut asked = match new.first() {
            Some(held) => {
                let mut asked = self.about_request(&taken, held, policy.nearest(&held.request));
                let added = taken.element.as_ref().filter(|it| {
                    taken.origin.is_none() && it.followed_press != Some(false) && !it.is_editable()
                });
                if let Some(added) = added.filter(|_| !held.request.is_read) {
                    asked.text.insert_str(0, &notice_beside(added));
                }
                asked
            }
            None if has_held_frames => {
                let text = format!(
                    "{}, which sends a WebSocket message that cannot be compared with the last passing run?",
                    self.may_it(&taken)
                );
                Question::new(text, &taken.about)
            }
            None => return Ok(false),
        };
        asked.picture = picture(attempt).await;
        self.doubts.settle(|open| open.question.about == taken.about);
        self.doubts.0.push(Open { question: asked, awaits: Awaits::Person, taken: place });
        Ok(true)
    }

    /// The beginning of a question.
    fn may_it(&self, taken: &Taken) -> String {
        let new = taken
            .element
            .as_ref()
            .map_or_else(|| format!("`{}`", taken.step.action), ToString::to_string);
        let old = self.green_of(taken).and_then(Fingerprint::element);
        match (taken.origin, old.map(ToString::to_string)) {
            (None, _) => match &taken.step.action {
                Action::Press { target: Some(_), key } => {
                    format!("May a new step press {key} in {new}")
                }
                _ => format!("May a new step use {new}"),
            },
            (Some(origin), Some(old)) if old != new => {
                format!("Step {} used {old}. May it now use {new}", origin + 1)
            }
            (Some(origin), _) => format!("May step {} go on using {new}", origin + 1),
        }
    }

    fn about_request(&self, taken: &Taken, sent: &Sent, green: Option<&RequestPrint>) -> Question {
        let mut request = sent.request.clone();
        // A value that has changed since the last answer is one that changes by itself.
        let answered = self
            .approvals
            .iter()
            .rfind(|it| it.request.as_ref().is_some_and(|it| it.goes_as(&request)));
        answered.and_then(|it| it.request.as_ref()).map(|earlier| request.follow(earlier));
        let elsewhere = self
            .green_write_like(&request)
            .filter(|_| green.is_none_or(|it| !it.goes_as(&request)));
        let green = elsewhere.or(green);
        let why = match (green, &sent.held) {
            _ if answered.is_some_and(|it| it.about.is_empty() || it.about == taken.about) => {
                ", with other values than were approved".into()
            }
            (Some(green), _) if elsewhere.is_some() => {
                let known = ", as the last passing run did at another step";
                match compare(green, &request, Leeway::default()) {
                    Verdict::Changed(diff) => format!("{known}, though {diff}"),
                    _ => known.into(),
                }
            }
            (Some(green), _) if green.to_string() != request.to_string() => {
                format!(" in place of {green}")
            }
            (None, _) => format!(", though {}", Diff::Unexpected),
            (_, Some(diff)) => format!(", though {diff}"),
            _ => String::new(),
        };
        // A read's query is most of what it says.
        let said = if request.is_read { request.in_full() } else { request.to_string() };
        Question {
            held: Some(request.in_full()),
            green: green.map(|green| green.in_full_beside(&request)),
            ..Question::new(
                format!("{}, which sends {said}{why}?", self.may_it(taken)),
                &taken.about,
            )
        }
        .with(request)
    }

    /// A banner may be closed without its note of that. Whatever else writes may be more than a banner.
    async fn note_dropped_write(&mut self, attempt: &Attempt<'_>, taken: &Taken, dropped: &Sent) {
        self.notes.push(format!(
            "Effect: `{}` would also send {}, which is dropped in every run.",
            taken.step.action, dropped.request
        ));
        let Some(control) = taken.element.as_ref().filter(|_| taken.is_changed) else { return };
        let around = format!("{} {} {}", control.heading, control.neighbor_text, control.lead_in);
        let is_plain = Topic::Decline.is_in(control.words())
            || Topic::closes(control)
            || Topic::Consent.is_in(&format!("{around} {}", control.ancestry));
        if !is_plain {
            let text = format!(
                "{} to close what covers the page? What it sends, {}, would be dropped.",
                self.may_it(taken),
                dropped.request
            );
            self.doubt(attempt, text, &taken.about, Awaits::Person).await;
        }
    }

    pub(super) async fn weigh_effect(&mut self, attempt: &Attempt<'_>) -> Result<(), Halt> {
        let Some(taken) =
            self.taken.last().filter(|it| it.is_changed && attempt.page().is_ok()).cloned()
        else {
            return Ok(());
        };
        let Some(origin) = taken.origin else { return Ok(()) };
        let unseen = Fingerprint::default();
        let green = self.green(&taken.skill, origin).unwrap_or(&unseen);
        let has_moved = !taken.has_stayed(attempt) || matches!(taken.step.action, Action::Open(_));
        let now = if has_moved { attempt.arrival().await? } else { Arrival::default() };
        let is_there =
            has_moved && green.arrival.as_ref().is_some_and(|then| is_same_page(then, &now));
        // A title alone may be the whole site's.
        self.is_wary |=
            matches!(taken.step.action, Action::Open(_)) && (!is_there || now.heading.is_empty());
        if matches!(taken.step.action, Action::Open(_))
            && self.author == Author::Search
            && !is_there
        {
            let then = green.arrival.clone().unwrap_or_default();
            let text = format!(
                "Step {} opened {} (\"{}\"). Is {} (\"{}\") the same page?",
                origin + 1,
                then.path,
                then.heading,
                now.path,
                now.heading
            );
            self.doubt(attempt, text, &taken.about, Awaits::Write).await;
        }
        let last = taken.step.action.targets().len().saturating_sub(1);
        let (which, is_pager) = match &taken.step.action {
            Action::Read(read) => (last, read.more.is_some()),
            _ => (0, false),
        };
        let list = taken.step.action.output().and_then(|it| attempt.output(it)?.as_array());
        let extent = list.map(|it| Fingerprint::extent_of(it));
        if let Some((items, _)) = extent.as_ref().filter(|it| is_pager && it.0 < green.items) {
            let (number, then) = (origin + 1, green.items);
            let text = format!(
                "Step {number} read {then} items, and now reads {items}. Is that the whole list?"
            );
            self.doubt(attempt, text, &taken.about, Awaits::Person).await;
            return Ok(());
        }
        let is_press = is_pager
            || taken.step.action.presses()
            || matches!(taken.step.action, Action::Hover(_));
        let old = green
            .snapshot(which)
            .map(|it| &it.element)
            .filter(|it| !it.is_choice() && !it.is_editable());
        if old.is_some() && taken.doubt != Some(Doubt::Reworded) && !has_moved {
            self.weigh_idle_press(attempt, &taken, green).await;
        }
        let (Some(Doubt::Reworded), true, Some(old), Some(new)) =
            (taken.doubt, is_press, old, &taken.element)
        else {
            return Ok(());
        };
        let is_proved = attempt.traffic.lock().policy.as_ref().is_some_and(|it| it.is_proved);
        // Any list with pages of the same size is as long.
        let is_same_list = extent == Some((green.items, green.last_item.clone()));
        let wrote = !self.writes_of(&taken).is_empty();
        let leads_to_the_same = if is_pager { is_same_list } else { new.leads_where(old) };
        if is_proved || !wrote && (leads_to_the_same || is_there) {
            self.doubts.settle(|open| open.awaits == Awaits::Next);
            return Ok(());
        }
        self.is_wary = true;
        let next = self.green(&taken.skill, origin + 1).and_then(Fingerprint::element);
        let brought_up =
            green.reveals_next || next.is_some_and(|it| it.followed_press == Some(true));
        let is_hover = matches!(taken.step.action, Action::Hover(_));
        let has_own_effect =
            wrote || green.arrival.is_some() || !green.reads.is_empty() || brought_up || is_hover;
        if !has_own_effect && !is_pager && !green.showed.is_empty() {
            let shown = attempt.words_since_press().await;
            if green.showed.iter().all(|word| shown.contains(word)) {
                return Ok(());
            }
        }
        let awaits = match has_own_effect {
            true if !wrote
                && (brought_up || is_hover)
                && (green.arrival.is_none() || !has_moved) =>
            {
                Awaits::Next
            }
            true => Awaits::Write,
            // It may have set a mode that no request shows.
            false => Awaits::Person,
        };
        let text = match is_pager {
            true => format!(
                "Step {} paged by {old}. Does `{}` read the same list?",
                origin + 1,
                taken.step.action
            ),
            false => question(Doubt::Reworded, origin + 1, old, new),
        };
        self.doubt(attempt, text, &taken.about, awaits).await;
        Ok(())
    }

    /// A control that says the same may have lost its handler. The old one asked for a page or for data.
    async fn weigh_idle_press(
        &mut self,
        attempt: &Attempt<'_>,
        taken: &Taken,
        green: &Fingerprint,
    ) {
        let is_idle = matches!(taken.step.action, Action::Click { .. })
            && !green.reads.is_empty()
            && !attempt.sent().iter().any(|it| it.step >= taken.first && !it.request.is_unasked)
            && attempt.shown_text().await == attempt.shown_before_press();
        if is_idle {
            let text = format!(
                "{}, which sends no {} and changes nothing on the page?",
                self.may_it(taken),
                green.reads[0]
            );
            self.doubt(attempt, text, &taken.about, Awaits::Next).await;
        }
    }

    /// When a skill's checks have held. What the page sends late may still raise a question.
    pub async fn wait_for_late_requests(&mut self, attempt: &Attempt<'_>) -> Result<(), Halt> {
        if let (Some(last), Ok(page), true) = (self.taken.last(), attempt.page(), self.has_strayed)
        {
            page.settle(attempt.deadline(&last.step)).await?;
        }
        self.take_stock(attempt).await?;
        self.ask_about_lost_writes(attempt).await;
        Ok(())
    }
}
