//! Tells the browser what a step has to wait for, from what green runs saw and what comes next,
//! and keeps what a run that takes fingerprints learns about that.

use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use super::attempt::Attempt;
use super::driver::StepCursor;
use crate::browser::{Context, Lookout, Patience, PendingLook, Sent};
use crate::run::{Fingerprint, Habits, Halt};
use crate::skill::{Action, Contract, Part, Step, Wait};

/// How long the timers that an input set get to send a write or leave the page, if no green run
/// has shown whether they do.
const AFTERMATH: Duration = Duration::from_secs(1);

/// What the contracts check between the end of a step and the next action.
#[derive(Clone, Copy, Default)]
pub(super) struct ChecksAhead {
    pub status: bool,
    pub text: bool,
}

impl ChecksAhead {
    /// `outer` is what comes after the cursor's skill, in the skill that uses it.
    pub fn of(cursor: StepCursor, outer: Self) -> Self {
        let contract: &Contract = &cursor.skill.contract;
        let is_last = cursor.part == Part::Main && following(cursor).all(|it| !surely_acts(it));
        Self {
            status: is_last && (outer.status || contract.checks_status()),
            text: is_last && (outer.text || contract.checks_text()),
        }
    }
}

fn following<'a>(cursor: StepCursor<'a>) -> impl Iterator<Item = &'a Step> {
    std::iter::successors(cursor.next(), StepCursor::next).map(|cursor| cursor.step)
}

fn surely_acts(step: &Step) -> bool {
    !step.action.is_passive() && !step.optional
}

impl Attempt<'_> {
    /// A run that takes fingerprints waits for everything, so that no lesson outlives its cause.
    fn green(&self, cursor: StepCursor) -> Option<&Fingerprint> {
        self.mode.baseline.get(&cursor.key()).filter(|_| !self.mode.takes_fingerprints)
    }

    pub(super) fn habits(&self) -> Habits {
        let mut habits = Habits { ticks: self.ignored_ticks.clone(), ..Habits::default() };
        if !self.mode.takes_fingerprints {
            self.mode.baseline.values().for_each(|green| habits.add(&green.habits));
        }
        habits
    }

    /// Any message of a socket may be the one with news, so it is listened to as in a first run.
    fn habits_but_sockets(&self) -> Habits {
        let mut habits = self.habits();
        for signs in [&mut habits.ticks, &mut habits.polls] {
            signs.retain(|sign| !sign.starts_with("socket:"));
        }
        habits
    }

    /// After a write, any timer may be the one that draws its error, so each gets a turn.
    pub(super) fn suspect_ticks(&self) {
        let Some(page) = &self.browser else { return };
        let mut habits = self.habits_but_sockets();
        if self.sent().iter().any(Sent::is_deed) {
            habits.polls.clone_from(&habits.ticks);
        }
        page.assume(habits);
    }

    /// Before a read or a check that a result which is still to come would prove wrong.
    pub(super) async fn await_results(&self, deadline: Instant) -> Result<(), Halt> {
        let Some(page) = &self.browser else { return Ok(()) };
        page.settle(deadline).await?;
        if page.has_overdue_tasks() {
            page.await_jobs(self.habits().ticks, deadline).await?;
        }
        Ok(())
    }

    /// `step` is the cursor's own, or one that is tried in its place.
    pub(super) fn pace(&self, cursor: StepCursor, step: &Step) {
        let Some(page) = &self.browser else { return };
        let green = self.green(cursor).filter(|_| step.action == cursor.step.action);
        page.expect_listeners(green.and_then(|green| green.listeners));
        page.assume(match step.action {
            Action::Read(_) => {
                let ticks = green.map(|green| green.unrelated.clone()).unwrap_or_default();
                Habits { ticks, ..Habits::default() }
            }
            _ if step.optional && green.is_some_and(|it| it.snapshot(0).is_some()) => {
                self.habits_but_sockets()
            }
            _ => self.habits(),
        });
        if surely_acts(step) && !matches!(step.action, Action::Http(_)) {
            let passive = following(cursor).take_while(|step| !surely_acts(step));
            let is_input = step.action.is_input();
            let reads = passive.filter_map(|step| match self.render(step).ok()?.action {
                Action::Read(read)
                    if !read.all || is_input && !read.assert && read.more.is_none() =>
                {
                    Some(PendingLook::Read(read.into()))
                }
                Action::Wait(Wait::Visible(target)) if is_input && !target.is_blind_to_words() => {
                    Some(PendingLook::Wait(target.into()))
                }
                _ => None,
            });
            page.look_out(Lookout {
                wants_text: self.checks_ahead.text,
                reads: reads.collect(),
                ..Lookout::default()
            });
        }
    }

    /// The next action would cut off a write or a navigation that this one has put in a timer.
    pub(super) async fn await_aftermath(
        &self,
        cursor: StepCursor<'_>,
        action: &Action,
        (left, patience): (&str, Patience),
    ) -> Result<(), Halt> {
        let next = cursor.next().map(|next| &next.step.action);
        let leaves_next = matches!(next, Some(Action::Open(_) | Action::Reload | Action::Back));
        // What one field looks up may overwrite the next.
        let is_field_next = action.sets_a_value() && next.is_some_and(Action::sets_a_value);
        let may_set_off = match action {
            Action::Fill { .. } => leaves_next || is_field_next,
            _ => action.is_input(),
        };
        let is_action_next = next.is_some_and(|next| !next.is_passive());
        let Some(page) = self.browser.as_ref().filter(|_| may_set_off && is_action_next) else {
            return Ok(());
        };
        let longest = match self.green(cursor) {
            green if page.url().split('#').next() != left.split('#').next() => {
                if leaves_next && !green.is_some_and(|green| self.is_where_it_led(green, page)) {
                    page.await_relay(patience.deadline).await?;
                }
                return Ok(());
            }
            None if leaves_next => AFTERMATH * 2,
            None => AFTERMATH,
            Some(green) if green.wrote() => AFTERMATH * 2,
            Some(green) if green.arrival.is_some() && page.url() == left => AFTERMATH * 2,
            Some(green) if is_field_next && !green.reads.is_empty() => AFTERMATH,
            Some(_) => return Ok(()),
        };
        if matches!(action, Action::Fill { .. })
            && !leaves_next
            && page.offers_suggestions(patience.deadline).await?
        {
            return Ok(());
        }
        let may_write = self.green(cursor).map_or(leaves_next, Fingerprint::wrote);
        let aftermath = page.await_aftermath(longest, may_write, patience.deadline);
        let next =
            cursor.next().filter(|it| !it.step.optional).and_then(|it| self.render(it.step).ok());
        match next.and_then(|step| step.action.targets().into_iter().next()) {
            Some(target) => page.timing_the_lack_of(&target, aftermath).await,
            None => aftermath.await,
        }
    }

    /// The end of the flow would cut off a write that its last action has put in a timer.
    pub(super) async fn await_last_write(
        &self,
        contract: &Contract,
        deadline: Instant,
    ) -> Result<(), Halt> {
        let last = self.performed.iter().rposition(|step| !step.is_passive);
        let last = last.filter(|last| self.performed[*last].is_input);
        let (Some(page), Some(last)) = (&self.browser, last) else { return Ok(()) };
        if !contract.checks_text() || self.sent().iter().any(|it| it.step >= last && it.is_deed()) {
            return Ok(());
        }
        let green = self.performed[last..].iter().flat_map(|it| self.mode.baseline.get(&it.key));
        let longest = match green.map(Fingerprint::wrote).max() {
            Some(true) => AFTERMATH * 2,
            Some(false) if !self.mode.takes_fingerprints => return Ok(()),
            _ => AFTERMATH,
        };
        page.await_aftermath(longest, false, deadline).await
    }

    /// A relay may have the path of its destination, and carry its token after that.
    fn is_where_it_led(&self, green: &Fingerprint, page: &Context) -> bool {
        let carries_a_token =
            |url: &Url| [url.query(), url.fragment()].iter().flatten().any(|it| it.contains('='));
        let url = page.url().parse().ok().filter(|url| !carries_a_token(url));
        let path = url.map(|url| self.masker().path(&url));
        green.arrival.as_ref().map(|it| &it.path) == path.as_ref()
    }

    /// Lays what has gone on for ever to the latest step.
    pub(super) fn note_habits(&mut self) {
        let Some(page) = self.browser.as_ref().filter(|_| self.mode.takes_fingerprints) else {
            return;
        };
        let ticking = page.take_ticking();
        let mut done = self.performed.iter_mut().filter(|step| step.record.result == "done");
        if let Some(step) = done.next_back() {
            step.fingerprint.habits.add(&Habits { ticks: ticking.endless, polls: ticking.polls });
        }
        self.finished_tasks.extend(ticking.finished);
        let is_endless = |sign: &String| !self.finished_tasks.contains(sign);
        for Habits { ticks, polls } in
            self.performed.iter_mut().map(|it| &mut it.fingerprint.habits)
        {
            ticks.retain(is_endless);
            polls.retain(is_endless);
        }
    }
}
