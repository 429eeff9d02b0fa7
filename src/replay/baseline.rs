//! The fingerprints of a job's green runs: which apply to it, and when they are renewed.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};

use super::conclude::Attempted;
use super::services::{Job, Services};
use crate::run::{Baseline, Fingerprint};

/// Fingerprints cost time to take, so a green run renews them only this often.
const BASELINE_AGE: TimeDelta = TimeDelta::hours(24);

impl Services {
    /// The fingerprints of the job's steps on its site, and when the oldest was taken, if all are
    /// there and need no renewal.
    pub async fn baseline(&self, job: &Job) -> Result<(Baseline, Option<DateTime<Utc>>)> {
        let (site, shelf) = (self.site(job), self.shelf(job));
        let (mut baseline, taken_at) = self.stored(job, &shelf).await?;
        if shelf != site {
            let mut merged = self.stored(job, &site).await?.0;
            merged.append(&mut baseline);
            baseline = merged;
        }
        Ok((baseline, taken_at.filter(|taken_at| Utc::now() - *taken_at < BASELINE_AGE)))
    }

    async fn stored(&self, job: &Job, shelf: &str) -> Result<(Baseline, Option<DateTime<Utc>>)> {
        let (mut baseline, mut oldest) = (Baseline::new(), Some(Utc::now()));
        for skill in job.flow.skills() {
            let (stored, keys) =
                (self.store.fingerprints(&skill.name, shelf).await?, skill.steps.keys());
            for key in &keys {
                // Steps that are written alike are told apart by their order, which holds only
                // while there are as many.
                let is_its_own = |(_, green): &&(_, Fingerprint)| match green.copies {
                    0 => copies(key, stored.keys()) == copies(key, &keys),
                    then => then == copies(key, &keys),
                };
                let found = stored.get(key).filter(is_its_own);
                let taken_at = found.filter(|(_, green)| green.copies > 0).map(|(at, _)| *at);
                oldest = oldest.zip(taken_at).map(|(one, other)| one.min(other));
                baseline
                    .extend(found.map(|(_, it)| ((skill.name.clone(), key.clone()), it.clone())));
            }
        }
        Ok((baseline, oldest))
    }

    /// Keeps the fingerprints of a green attempt, and forgets those of steps that are gone. A step
    /// that it skipped keeps those that it had.
    pub(super) async fn renew(
        &self,
        job: &Job,
        mut known: Baseline,
        attempted: &Attempted,
    ) -> Result<()> {
        let (mut taken, mut learned) = (attempted.fingerprints(), Baseline::new());
        for skill in job.flow.skills() {
            let keys = skill.steps.keys();
            for key in &keys {
                let place = (skill.name.clone(), key.clone());
                let earlier = known.remove(&place).unwrap_or_default();
                let mut green = taken.remove(&place).unwrap_or_else(|| earlier.clone());
                green.follow(&earlier);
                learned.insert(place, Fingerprint { copies: copies(key, &keys), ..green });
            }
        }
        let shelf = self.shelf(job);
        self.store.save_fingerprints(&shelf, &learned, Utc::now()).await?;
        for skill in job.flow.skills().filter(|skill| shelf == self.site(job) || skill.is_patched) {
            self.store.prune_fingerprints(&skill.name, &shelf, &skill.steps.keys()).await?;
        }
        Ok(())
    }

    /// Between renewals, notes which values of the writes differ from one green run to the next.
    pub(super) async fn note_variation(
        &self,
        job: &Job,
        (mut known, taken_at): (Baseline, DateTime<Utc>),
        attempted: &Attempted,
    ) -> Result<()> {
        let mut taken = attempted.fingerprints();
        known.retain(|key, green| {
            let Some(mut now) =
                taken.remove(key).filter(|it| it.writes.len() == green.writes.len())
            else {
                return false;
            };
            let is_news = now.follow(green);
            green.writes = now.writes;
            is_news
        });
        if known.is_empty() {
            return Ok(());
        }
        self.store.save_fingerprints(&self.shelf(job), &known, taken_at).await
    }

    /// What a patch's runs see is kept apart until it is merged.
    fn shelf(&self, job: &Job) -> String {
        let is_patched = job.flow.skills().any(|skill| skill.is_patched);
        format!("{}{}", self.site(job), if is_patched { " patched" } else { "" })
    }
}

/// How many of `keys` are those of steps that are written as this one is.
fn copies<'a>(key: &str, keys: impl IntoIterator<Item = &'a String>) -> usize {
    keys.into_iter().filter(|other| other.split('-').next() == key.split('-').next()).count()
}
