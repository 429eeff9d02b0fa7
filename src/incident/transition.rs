//! From one health to the next.

use std::mem::discriminant;

use chrono::{DateTime, TimeDelta, Utc};

use super::{
    Context, Event, Fix, Health, Incident, Notice, Notification, Pause, Policy, ProvedPatch, State,
    Streak,
};
use crate::run::{Cause, Failure};

/// The pause after a heal that failed. It doubles each time, up to a day.
const FIRST_PAUSE: TimeDelta = TimeDelta::minutes(10);
/// A monitor flaps when it has begun to fail this often within this many runs.
pub(super) const FLAP_ONSETS: usize = 3;
pub(super) const FLAP_RUNS: u64 = 20;
/// It has settled after this many equal results, or after two or more that span this time.
pub(super) const CALM_RUNS: u32 = 10;
const CALM_TIME: TimeDelta = TimeDelta::hours(1);
/// A monitor that runs less often does not wait another run to be told when its cover ends.
const DOUBT_PER_RUN: TimeDelta = TimeDelta::minutes(2);

/// A heal is due whenever this leaves the state at `Healing`.
pub fn advance(
    health: &Health,
    event: Event,
    policy: &Policy,
    now: DateTime<Utc>,
) -> (Health, Vec<Notification>) {
    let mut health = health.clone();
    let event = match event {
        Event::HealEnded(end) => health.end_heal(*end),
        event => event,
    };
    if !health.is_paused(now) {
        let reason = Some(Pause::MAINTENANCE.to_owned());
        health.pause = policy.maintenance_until.map(|until| Pause { until: Some(until), reason });
    }
    health.is_asked &=
        !matches!(event, Event::Passed(_) | Event::Healed { .. } | Event::NotHealed { .. });
    let is_resting = health.pause.is_some();
    let mut told = Vec::new();
    let notification = match event {
        // A run that was under way when the pause began says nothing.
        Event::Failed { .. } | Event::Tick if is_resting => None,
        Event::Failed { failure, no_heal, context, is_patch_waiting } => {
            health.fix.take_if(|_| !is_patch_waiting);
            health.count(false, now);
            health.note_failure(*failure, context, now);
            health.judge_failure(no_heal, policy, now)
        }
        // A site may show two designs in turn.
        Event::Passed(None) if health.has_heal_under_way() => {
            health.count(true, now);
            health.last_passed = Some(now);
            None
        }
        Event::Passed(fix) => {
            health.count(true, now);
            told = health.pass(fix, policy, now);
            None
        }
        Event::Offline => {
            (health.state, health.is_offline) = (State::Unknown, true);
            None
        }
        Event::Healed { fix, is_in_use, is_new } => {
            let has_home = health.incident.as_ref().is_some_and(Incident::is_healable)
                || health.turn_to_fixed(&fix);
            if let Some(incident) = health.incident.as_mut().filter(|_| has_home) {
                incident.put_off_healing(now);
                incident.note_fix(&fix, is_in_use, true);
                if is_new {
                    (incident.context.covered_by, incident.is_in_doubt) = (None, false);
                }
            }
            told = health.patch(fix, is_in_use, has_home, now);
            None
        }
        Event::NotHealed { reason, finding } => {
            (health.state, health.fix) = (State::Failing, None);
            let notice = health.note_finding(reason, finding, now);
            health.incident.as_mut().zip(notice).and_then(|(it, notice)| it.tell(notice, now))
        }
        Event::HealBegun => {
            let is_owed = health.state == State::Healing || health.unused_approval().is_some();
            if let Some(incident) = health.incident.as_mut().filter(|_| is_owed) {
                incident.review.begin_heal();
                incident.has_heal_under_way = true;
                health.state = State::Healing;
            }
            None
        }
        Event::BasisChanged => {
            if let Some(incident) = &mut health.incident {
                incident.review = Default::default();
                incident.heal_afresh(now);
            }
            None
        }
        Event::Tick | Event::HealEnded(_) => {
            let incident = health.incident.as_mut().filter(|_| !health.is_offline);
            incident.and_then(|incident| incident.tell_what_is_due(health.state, policy, now))
        }
    };
    health.set_alarm(policy, now);
    told.extend(notification);
    (health, told)
}

impl Health {
    fn has_heal_under_way(&self) -> bool {
        self.state == State::Healing
            && self.incident.as_ref().is_some_and(|it| it.has_heal_under_way)
    }

    /// What the end of a heal comes to.
    fn end_heal(&mut self, end: Event) -> Event {
        let Some(incident) = &mut self.incident else { return Event::Tick };
        incident.has_heal_under_way = false;
        match (self.state, end) {
            (State::Healing, Event::NotHealed { .. }) if self.streak.passes => Event::Passed(None),
            (State::Healing, end) | (State::Patched, end @ Event::Healed { .. }) => end,
            _ => {
                incident.review.end_heal();
                Event::Tick
            }
        }
    }

    fn count(&mut self, passes: bool, now: DateTime<Utc>) {
        if self.streak.passes != passes || self.streak.length == 0 {
            self.streak = Streak { passes, length: 0, since: now };
        }
        self.streak.length = self.streak.length.saturating_add(1);
        (self.results, self.is_offline) = (self.results + 1, false);
        self.onsets.retain(|onset| onset + FLAP_RUNS > self.results);
        let Streak { length, since, .. } = self.streak;
        self.open_incidents_mut().for_each(|incident| incident.has_subsided = passes);
        let is_calm = length >= CALM_RUNS || length >= 2 && now - since >= CALM_TIME;
        if is_calm && self.open_incidents().any(|it| it.is_flapping) {
            self.onsets.clear();
        }
        for incident in self.open_incidents_mut().filter(|it| it.is_flapping && is_calm) {
            incident.is_flapping = false;
            incident.said.forget_trouble();
        }
    }

    fn note_failure(&mut self, failure: Failure, context: Context, now: DateTime<Utc>) {
        let (was_patched, streak) = (self.state == State::Patched, self.streak.clone());
        for incident in self.open_incidents_mut().filter(|_| was_patched) {
            (incident.is_confirmed, incident.relapsed_at) = (false, Some(now));
            incident.calm_down();
            incident.forget_acknowledgement();
        }
        let incident = self.turn_to_cause(&failure, &context.run, now);
        let kind = |it: &Failure| (it.step.clone(), it.trouble.as_ref().map(discriminant));
        let is_another = kind(&incident.failure) != kind(&failure);
        let has_new_hope =
            context.others_patch.is_some() && context.others_patch != incident.context.others_patch;
        if was_patched || is_another || has_new_hope || incident.context.page != context.page {
            incident.heal_afresh(now);
        }
        incident.is_in_doubt = incident.context.covered_by.is_some()
            && context.covered_by.is_none()
            && incident.context.topic == context.topic
            && now - streak.since <= DOUBT_PER_RUN * streak.length.min(1 << 20) as i32
            && !was_patched;
        incident.said.leftovers.extend(context.leftover.clone());
        let was_fixed = incident.is_fixed();
        (incident.failure, incident.context) = (failure, context);
        // The page says something else now, so a patch that waits unused may be no answer to it.
        if was_fixed && !incident.is_fixed() {
            incident.next_heal_at = incident.next_heal_at.min(now + FIRST_PAUSE);
        }
    }

    fn judge_failure(
        &mut self,
        no_heal: Option<String>,
        policy: &Policy,
        now: DateTime<Utc>,
    ) -> Option<Notification> {
        let incident = self.incident.as_mut()?;
        let cause = incident.failure.cause;
        incident.is_confirmed |= self.streak.length >= policy.alert_after;
        self.state = match cause {
            None | Some(Cause::Infra) => State::Unknown,
            _ if no_heal.is_none() && incident.is_confirmed && now >= incident.next_heal_at => {
                State::Healing
            }
            _ => State::Failing,
        };
        // A suggestion that waits is no answer to a failure of another kind, such as an outage.
        let question = incident.question().filter(|_| no_heal.is_none());
        if no_heal.is_some() {
            incident.unhealed = no_heal;
        }
        // A site that is redesigned time and again does not flap.
        if self.streak.length == policy.alert_after && !incident.is_about_drift() {
            self.onsets.push(self.results);
            if self.onsets.len() >= FLAP_ONSETS && !incident.is_flapping {
                incident.is_flapping = true;
                return incident.tell(Notice::Flapping, now);
            }
        }
        match (self.state, incident.unhealed.clone()) {
            // A wrong result is likely the site's fault, so its owner does not wait for the heal.
            (State::Healing, _) if cause == Some(Cause::WrongResult) => {
                incident.tell(Notice::Failing, now)
            }
            (State::Healing, _) | (_, None) => None,
            (_, Some(reason)) => {
                incident.tell(question.unwrap_or(Notice::Unhealed { reason }), now)
            }
        }
    }

    fn pass(&mut self, fix: Option<Fix>, policy: &Policy, now: DateTime<Utc>) -> Vec<Notification> {
        self.last_passed = Some(now);
        match &mut self.incident {
            Some(incident) if fix.is_some() => incident.review.settle(),
            Some(incident) => incident.review = Default::default(),
            None => {}
        }
        let incident = self.incident.as_ref();
        let is_flapping = incident.is_some_and(|incident| incident.is_flapping);
        let is_too_soon = self.open_incidents().any(|incident| incident.said.anything())
            && self.state != State::Patched
            && self.streak.length < policy.recover_after;
        match fix {
            _ if is_too_soon && !is_flapping => {
                self.state = State::Failing;
                Vec::new()
            }
            Some(fix) => {
                let has_home = self.turn_to_fixed(&fix);
                if let Some(incident) = self.incident.as_mut().filter(|_| has_home) {
                    incident.note_fix(&fix, true, false);
                }
                self.patch(fix, true, has_home, now)
            }
            None => {
                (self.state, self.fix) = (State::Passing, None);
                self.close_incidents(false, false, now)
            }
        }
    }

    /// With `has_home`, the present incident is the one that the fix answers.
    fn patch(
        &mut self,
        fix: Fix,
        is_in_use: bool,
        has_home: bool,
        now: DateTime<Utc>,
    ) -> Vec<Notification> {
        self.state = if is_in_use { State::Patched } else { State::Failing };
        self.fix = fix.location.clone().ok();
        let mut told = if is_in_use { self.close_incidents(has_home, true, now) } else { vec![] };
        let Some(incident) = self.incident.as_mut().filter(|_| has_home) else { return told };
        incident.unhealed = None;
        incident.review.settle();
        let fixed = incident.tell(Notice::Fixed { fix, is_in_use }, now);
        let was_in_trouble = is_in_use && !incident.is_flapping && incident.calm_down();
        told.extend(match fixed {
            None if was_in_trouble => incident.tell(Notice::Recovered { is_patched: true }, now),
            fixed => fixed,
        });
        told
    }

    fn set_alarm(&mut self, policy: &Policy, now: DateTime<Utc>) {
        if let Some(incident) = &mut self.incident {
            let is_healing = self.state == State::Healing;
            incident.has_heal_under_way &= is_healing;
            incident.healing_since = is_healing.then(|| incident.healing_since.unwrap_or(now));
        }
        self.wake_at = match (&self.pause, &self.incident) {
            (Some(pause), _) => pause.until,
            (None, Some(incident)) if !self.is_offline => {
                incident.agenda(self.state, policy).into_iter().map(|(time, _)| time).min()
            }
            (None, _) => None,
        };
    }
}

impl Incident {
    /// A pass with a patch that is known says nothing of the last failure: the site may have gone back.
    fn note_fix(&mut self, fix: &Fix, is_in_use: bool, is_just_proved: bool) {
        let (digest, last) = (fix.digest(), self.patch.take());
        let is_news = is_just_proved || last.as_ref().is_none_or(|it| it.digest != digest);
        let (mut fixed, mut answers) = last.map(|it| (it.fixed, it.answers)).unwrap_or_default();
        if is_news {
            fixed.insert(self.context.signature.clone());
            answers = Some(Box::new((self.failure.clone(), self.context.clone())));
        } else if let Some((failure, Context { run, signature, .. })) = answers.as_deref().cloned()
        {
            (self.failure, self.context.run, self.context.signature) = (failure, run, signature);
        }
        let (location, heal) = (fix.location.clone(), fix.heal.clone());
        self.patch = Some(ProvedPatch { location, heal, is_in_use, fixed, answers, digest });
    }

    /// Forgets the heals that have failed.
    pub(super) fn heal_afresh(&mut self, now: DateTime<Utc>) {
        (self.failed_heals, self.next_heal_at, self.unhealed) = (0, now, None);
    }

    pub(super) fn put_off_healing(&mut self, now: DateTime<Utc>) {
        self.next_heal_at =
            now + (FIRST_PAUSE * (1 << self.failed_heals.min(8))).min(TimeDelta::days(1));
        self.failed_heals += 1;
    }
}
