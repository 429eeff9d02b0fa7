//! A monitor's open incidents. Each has one cause, so an outage during which a patch waits has its
//! own times and its own thread.

use std::mem::take;

use chrono::{DateTime, Utc};

use super::{Context, Fix, Health, Incident, Notice, Notification};
use crate::run::Failure;

impl Health {
    pub fn open_incidents(&self) -> impl Iterator<Item = &Incident> {
        self.set_aside.iter().chain(&self.incident)
    }

    pub(super) fn open_incidents_mut(&mut self) -> impl Iterator<Item = &mut Incident> {
        self.set_aside.iter_mut().chain(&mut self.incident)
    }

    /// The incident of this failure's cause, which is opened if need be.
    pub(super) fn turn_to_cause(
        &mut self,
        failure: &Failure,
        run: &str,
        now: DateTime<Utc>,
    ) -> &mut Incident {
        let is_its = |it: &Incident| it.failure.cause == failure.cause;
        if let Some(present) = self.incident.take_if(|it| is_its(it)) {
            return self.incident.insert(present);
        }
        let mut next = match self.set_aside.iter().position(is_its) {
            Some(place) => self.set_aside.remove(place),
            None => Incident::new(run.to_owned(), failure.clone(), now),
        };
        next.heal_afresh(now);
        self.turn_to(next)
    }

    /// Turns to the incident that this patch answers. False if there is none.
    pub(super) fn turn_to_fixed(&mut self, fix: &Fix) -> bool {
        let digest = fix.digest();
        let claim = |it: &Incident| {
            let has_it = it.patch.as_ref().map_or(it.said.has_a_fix(), |own| own.digest == digest);
            (has_it, it.is_healable())
        };
        let claims = self.open_incidents().map(claim).zip(0..);
        let Some((_, place)) = claims.filter(|((_, is_healable), _)| *is_healable).max() else {
            return false;
        };
        if place < self.set_aside.len() {
            let next = self.set_aside.remove(place);
            self.turn_to(next);
        }
        true
    }

    /// What belongs to the monitor goes along: its heal, its suggestion and its leftovers.
    fn turn_to(&mut self, mut next: Incident) -> &mut Incident {
        if let Some(mut last) = self.incident.take() {
            next.review = take(&mut last.review);
            next.has_heal_under_way = take(&mut last.has_heal_under_way);
            next.healing_since = last.healing_since.take();
            next.said.leftovers.append(&mut last.said.leftovers);
            self.set_aside.push(last);
        }
        self.incident.insert(next)
    }

    /// The monitor passes. One that flaps stays open, and with `keeps_present` so does that one.
    pub(super) fn close_incidents(
        &mut self,
        keeps_present: bool,
        is_patched: bool,
        now: DateTime<Utc>,
    ) -> Vec<Notification> {
        let present = self.incident.take_if(|_| !keeps_present);
        let all = take(&mut self.set_aside).into_iter().chain(present);
        let (flapping, ended): (Vec<_>, Vec<_>) = all.partition(|it| it.is_flapping);
        self.set_aside = flapping;
        self.incident = self.incident.take().or_else(|| self.set_aside.pop());
        let close = |mut it: Incident| {
            let was_calm = is_patched && it.patch.is_some() && !it.calm_down();
            if was_calm { None } else { it.tell(Notice::Recovered { is_patched }, now) }
        };
        ended.into_iter().filter_map(close).collect()
    }
}

impl Incident {
    fn new(id: String, failure: Failure, now: DateTime<Utc>) -> Self {
        Self {
            id,
            opened_at: now,
            failure,
            unhealed: None,
            patch: None,
            context: Context::default(),
            review: Default::default(),
            is_flapping: false,
            is_acknowledged: false,
            is_in_doubt: false,
            is_confirmed: false,
            has_subsided: false,
            relapsed_at: None,
            healing_since: None,
            has_heal_under_way: false,
            failed_heals: 0,
            next_heal_at: now,
            said: Default::default(),
        }
    }
}
