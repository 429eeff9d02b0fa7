//! The form in which a heal may run a job again and again.

use anyhow::{Context, Result};

use crate::replay::{Job, Services};
use crate::run::Baseline;
use crate::schedule::Given;
use crate::skill::RequestPattern;

pub const IRREVERSIBLE: &str = "the skill is irreversible, so skillwatch does not run it to try a fix: give its contract `rehearse` inputs, or fix it by hand";

/// The job as a heal may run it: with no saved session, and if it is irreversible, with the
/// `rehearse` inputs and nothing sent to `live_origin`. Nothing if it may not be run at all.
pub fn rehearsal(job: &Job, live_origin: Option<&str>) -> Option<Job> {
    let mut job = job.clone();
    job.setup.session = None;
    if job.flow.is_irreversible() {
        let inputs = job.flow.root().contract.rehearse.clone()?;
        job.setup
            .inputs
            .extend(inputs.into_iter().map(|(name, value)| (name, Given::Template(value))));
        if let Some(live) =
            live_origin.and_then(|origin| RequestPattern::parse(&format!("{origin}/*")).ok())
        {
            job.flow = job.flow.forbidding(live);
        }
    }
    Some(job)
}

/// As `rehearsal`, kept off the live site where the rehearsal has another.
pub fn safe_to_try(services: &Services, job: &Job) -> Option<Job> {
    let live = services.origin(job).filter(|live| {
        rehearsal(job, None).and_then(|stage| services.origin(&stage)).as_ref() != Some(live)
    });
    rehearsal(job, live.as_deref())
}

/// The job as a heal may run it, and what green runs saw of it. Unless it only reads, its attempts
/// take turns with the monitor's own runs.
pub async fn prepare(services: &Services, live: &Job) -> Result<(Job, Baseline)> {
    let mut job = safe_to_try(services, live).context(IRREVERSIBLE)?;
    let mut baseline = services.baseline(live).await?.0;
    baseline.extend(services.baseline(&job).await?.0);
    if baseline.is_empty() || baseline.values().any(|it| it.wrote()) {
        job.setup.lock = job.own_lock().or(job.setup.lock);
    }
    Ok((job, baseline))
}
