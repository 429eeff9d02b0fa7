//! The auto-review loop: proposes patches, cheapest first, until one passes the gate.

mod draft;
mod effect;
mod executor;
mod explorer;
mod gate;
mod identity;
mod journal;
mod learn;
mod likeness;
mod model_free;
mod moved_page;
mod patch;
mod prose;
mod relocate;
mod rounds;
mod route;
mod search;
mod studio;
mod teacher;

use std::time::Duration;

use anyhow::{Result, anyhow};
pub use gate::Verified;
use gate::{Author, Claim};
pub use journal::{Journal, News, Progress, log_progress};
pub use learn::{Learned, MOST_EXPLORERS, Wish, improve, learn, purpose};
use model_free::Searched;
pub use patch::{Aim, FileEdit, SkillPatch};
use rounds::Climb;
use route::Route;
use studio::{Studio, Task};
use tokio::time::{Instant, timeout_at};

use crate::replay::{Job, Runner};
use crate::run::{Baseline, Cause, Report, Trouble};
use crate::schedule::Given;
use crate::skill::RequestPattern;

pub struct Case<'a> {
    pub job: &'a Job,
    pub failed: &'a Report,
    /// Other monitors' jobs, which a patch must leave no worse.
    pub others: &'a [Job],
    pub progress: Progress<'a>,
}

pub enum Healing {
    /// The skill passes as it is.
    Healthy,
    Healed(Verified),
    Unhealed(String),
}

impl Healing {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Healthy => "healthy",
            Self::Healed(_) => "healed",
            Self::Unhealed(_) => "unhealed",
        }
    }
}

/// Runs the job once: a replay of its steps, or a model's reading of its prose.
pub async fn run(runner: &Runner, job: &Job) -> Result<Report> {
    let skill = job.flow.root();
    if !skill.is_prose() {
        return runner.run(job).await;
    }
    let studio = Studio::new(runner, format!("run {}", skill.name), &log_progress);
    prose::follow(&studio, job, false).await
}

/// Why a failure is not one to heal, in words for its owner.
pub fn refusal(job: &Job, failed: &Report) -> Option<String> {
    let is_untouchable = failed.failure.is_some() && rehearsal(job, None).is_none();
    dead_end(failed).or(is_untouchable.then(|| IRREVERSIBLE.into()))
}

/// Why nothing more may be tried after this run.
fn dead_end(failed: &Report) -> Option<String> {
    let failure = failed.failure.as_ref()?;
    if let Some(unique) = &failed.leftover {
        return Some(format!(
            "the clean-up failed, and each try would leave more behind: remove what has {unique} in it, and mend `finally`"
        ));
    }
    let evidence = failure.evidence.first().unwrap_or(&failure.actual);
    Some(match (failure.cause, &failure.trouble) {
        (None, _) => format!("the skill cannot run: {}", failure.actual),
        (Some(Cause::Infra), _) => format!("our own machinery failed: {}", failure.actual),
        (Some(Cause::Outage), _) => {
            format!("the site is failing, and no change to the skill would mend that: {evidence}")
        }
        (Some(Cause::Blocked), _) => {
            format!("the site turns the browser away, which is never evaded: {evidence}")
        }
        (Some(Cause::Auth), _) => format!(
            "the site refused the credentials, and another try could lock the account: {evidence}"
        ),
        (_, Some(Trouble::Refused(reason))) => {
            format!("{reason}, and only a person edits the contract")
        }
        _ => return None,
    })
}

pub const IRREVERSIBLE: &str = "the skill is irreversible, so it is never run to try things out: give its contract `rehearse` inputs, or mend it by hand";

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
pub fn safe_to_try(runner: &Runner, job: &Job) -> Option<Job> {
    let live = runner.origin(job).filter(|live| {
        rehearsal(job, None).and_then(|stage| runner.origin(&stage)).as_ref() != Some(live)
    });
    rehearsal(job, live.as_deref())
}

/// An error means that our own machinery failed.
pub async fn heal(runner: &Runner, case: Case<'_>) -> Result<Healing> {
    if let Some(reason) = refusal(case.job, case.failed) {
        return Ok(Healing::Unhealed(reason));
    }
    let limit = runner.settings.limits.heal;
    let deadline = Instant::now() + limit;
    let (job, baseline) = prepare(runner, case.job).await?;
    let studio = Studio::new(runner, purpose(&job, Aim::Mend), case.progress);
    let searched = match job.flow.root().is_prose() {
        true => Ok(Ok(Searched::Stuck(explain(case.failed), Route::default()))),
        false => {
            timeout_at(deadline, Box::pin(model_free::search(&studio, &job, &baseline, &case)))
                .await
        }
    };
    let (stuck, route) = match searched {
        Err(_) => return Ok(Healing::Unhealed(out_of_time(limit))),
        Ok(searched) => match searched? {
            Searched::Stuck(reason, route) if runner.models.are_set_up() => (reason, route),
            Searched::Stuck(reason, _) => return Ok(Healing::Unhealed(reason)),
            Searched::Ended(healing) => return Ok(healing),
        },
    };
    let task = Task {
        job: &job,
        baseline: &baseline,
        aim: Some(Aim::Mend),
        advice: "",
        holds_writes: true,
        lane: 0,
    };
    let mut climb = Climb::new(
        &studio,
        task,
        case.others,
        Some(format!(
            "A search by likeness, with no model, got as far as this, and may have misread it: {stuck}"
        )),
    );
    Ok(match climb.run(studio.explore(task, route), deadline).await? {
        Healing::Unhealed(reason) => Healing::Unhealed(format!("{stuck}. With a model: {reason}")),
        ended => ended,
    })
}

/// Whether patches that wait for review still mend the job, at no cost. A prose patch is taken to.
pub async fn still_mends(
    runner: &Runner,
    job: &Job,
    patches: Vec<SkillPatch>,
    by_model: bool,
) -> Result<bool> {
    if job.flow.root().is_prose() {
        return Ok(true);
    }
    let (job, baseline) = prepare(runner, job).await?;
    let studio = Studio::new(runner, purpose(&job, Aim::Mend), &log_progress);
    let author = if by_model { Author::Model } else { Author::Search };
    gate::still_holds(
        &studio,
        Claim { job: &job, baseline: &baseline, patches, others: &[], author },
    )
    .await
}

/// The job as a heal may run it, and what green runs saw of it.
async fn prepare(runner: &Runner, live: &Job) -> Result<(Job, Baseline)> {
    let job = safe_to_try(runner, live).ok_or_else(|| anyhow!(IRREVERSIBLE))?;
    let mut baseline = runner.baseline(live).await?.0;
    baseline.extend(runner.baseline(&job).await?.0);
    Ok((job, baseline))
}

fn out_of_time(limit: Duration) -> String {
    format!("no patch was proved within the limit of {}", humantime::format_duration(limit))
}

/// Why a run that was to pass did not.
fn explain(report: &Report) -> String {
    let Some(failure) = &report.failure else {
        return format!(
            "the run ends in the outcome `{}`, which proves no heal",
            report.outcome.as_deref().unwrap_or_default()
        );
    };
    let (expected, actual) = (&failure.expected, &failure.actual);
    match (&failure.step, &failure.trouble) {
        (Some(step), Some(Trouble::Declined(reason))) => {
            format!("step {} ({}:{}): {reason}", step.number, step.file, step.line)
        }
        (Some(step), _) => format!(
            "step {} ({}:{}): expected {expected}, but {actual}",
            step.number, step.file, step.line
        ),
        (None, Some(Trouble::Declined(reason))) => reason.clone(),
        (None, _) if report.trace.checks.is_empty() => actual.clone(),
        (None, _) => format!(
            "every step can be taken, and the result is still wrong: expected {expected}, and got {actual}. Check the site: a heal never changes the contract"
        ),
    }
}
