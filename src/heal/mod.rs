//! The auto-review loop: proposes patches, cheapest first, until one passes the gate.

pub mod agent;
mod context;
mod effect;
mod explorer;
mod failure;
mod gate;
mod healing;
mod identity;
mod journal;
mod likeness;
mod model_free;
mod moved_page;
mod patch;
mod rehearsal;
mod relocate;
mod route;
mod search;
mod suggestion;

use agent::{Climb, Task};
use anyhow::{Result, anyhow};
pub use context::{HealContext, purpose};
pub use failure::explain;
use failure::{dead_end, out_of_time};
pub use gate::Verified;
use gate::{Author, Claim};
pub use healing::Healing;
pub use journal::{HealEvent, Journal, Progress, Round, log_progress};
use model_free::Searched;
pub use patch::{Aim, FileEdit, SkillPatch};
pub use rehearsal::{IRREVERSIBLE, safe_to_try};
pub use route::Route;
pub use suggestion::{Approval, Suggestion};
use tokio::time::{Instant, timeout_at};

use crate::replay::{Job, Services};
use crate::run::{Baseline, Report};

pub struct Case<'a> {
    pub job: &'a Job,
    pub failed: &'a Report,
    /// Other monitors' jobs, which a patch must leave no worse.
    pub others: &'a [Job],
    /// The doubts that a person has settled.
    pub approvals: &'a [Approval],
    pub progress: Progress<'a>,
}

/// One run of a prose skill.
pub async fn follow_prose(services: &Services, job: &Job) -> Result<Report> {
    let purpose = format!("run {}", job.flow.root().name);
    agent::follow(&HealContext::new(services, purpose, &log_progress), job, false).await
}

/// Why a failure is not one to heal, in words for its owner.
pub fn refusal(job: &Job, failed: &Report) -> Option<String> {
    let is_untouchable = failed.failure.is_some() && rehearsal::rehearsal(job, None).is_none();
    dead_end(failed).or(is_untouchable.then(|| IRREVERSIBLE.into()))
}

/// An error means that our own machinery failed.
pub async fn heal(services: &Services, case: Case<'_>) -> Result<Healing> {
    if let Some(reason) = refusal(case.job, case.failed) {
        return Ok(Healing::unhealed(reason));
    }
    let limit = services.settings.limits.heal;
    let deadline = Instant::now() + limit;
    let (job, baseline) = prepare(services, case.job).await?;
    let context = HealContext::new(services, purpose(&job, Aim::Heal), case.progress);
    let searched = match job.flow.root().is_prose() {
        true => Ok(Ok(Searched::Stuck(explain(case.failed), Route::default()))),
        false => {
            timeout_at(deadline, Box::pin(model_free::search(&context, &job, &baseline, &case)))
                .await
        }
    };
    let (stuck, route) = match searched {
        Err(_) => return Ok(Healing::unhealed(out_of_time(limit))),
        Ok(searched) => match searched? {
            Searched::Stuck(reason, route) if services.models.are_set_up() => (reason, route),
            Searched::Stuck(reason, _) => return Ok(Healing::unhealed(reason)),
            Searched::Ended(healing) => return Ok(healing),
        },
    };
    let task = Task {
        job: &job,
        baseline: &baseline,
        aim: Some(Aim::Heal),
        advice: "",
        holds_writes: true,
        lane: 0,
    };
    let mut climb = Climb::new(
        &context,
        task,
        case.others,
        Some(format!(
            "A search by likeness, with no model, got as far as this, and may have misread it: {stuck}"
        )),
    );
    Ok(match climb.run(agent::explore(&context, task, route), deadline).await? {
        Healing::Unhealed { reason, .. } => {
            Healing::unhealed(format!("{stuck}. With a model: {reason}"))
        }
        ended => ended,
    })
}

/// Whether patches that wait for review still mend the job, at no cost. A prose patch is taken to.
pub async fn still_heals(
    services: &Services,
    job: &Job,
    patches: Vec<SkillPatch>,
    by_model: bool,
) -> Result<bool> {
    if job.flow.root().is_prose() {
        return Ok(true);
    }
    let (job, baseline) = prepare(services, job).await?;
    let context = HealContext::new(services, purpose(&job, Aim::Heal), &log_progress);
    let author = if by_model { Author::Model } else { Author::Search };
    gate::still_holds(
        &context,
        Claim { job: &job, baseline: &baseline, patches, others: &[], author },
    )
    .await
}

/// The job as a heal may run it, and what green runs saw of it.
async fn prepare(services: &Services, live: &Job) -> Result<(Job, Baseline)> {
    let job = safe_to_try(services, live).ok_or_else(|| anyhow!(IRREVERSIBLE))?;
    let mut baseline = services.baseline(live).await?.0;
    baseline.extend(services.baseline(&job).await?.0);
    Ok((job, baseline))
}
