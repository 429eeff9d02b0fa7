//! The auto-review loop: proposes patches, cheapest first, until one passes the gate.

pub mod agent;
mod context;
mod failure;
mod gate;
mod guarded_step;
mod healing;
mod journal;
mod naming;
mod patch;
mod question;
mod rehearsal;
mod route;
mod search;
mod suggestion;

use agent::{Climb, Task};
use anyhow::{Result, anyhow};
pub use context::{HealContext, purpose};
use failure::dead_end;
pub use failure::explain;
use gate::Claim;
pub use gate::Verified;
pub use healing::Healing;
pub use journal::{HealEvent, Journal, Progress, Round, log_progress};
use patch::Author;
pub use patch::{Aim, FileEdit, SkillPatch};
pub use question::Approval;
pub use rehearsal::{IRREVERSIBLE, safe_to_try};
pub use route::Route;
use search::{Problem, Searched};
pub use suggestion::Suggestion;
use tokio::time::Instant;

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
    let deadline = Instant::now() + services.settings.limits.heal;
    let (job, baseline) = prepare(services, case.job).await?;
    let context = HealContext::new(services, purpose(&job, Aim::Heal), case.progress);
    context.approve(case.approvals.iter().cloned());
    let (job, baseline, others) = (&job, &baseline, case.others);
    let problem = Problem { job, baseline, failed: case.failed, others };
    let (stuck, suggestion, refused, route) =
        match search::search(&context, problem, deadline).await? {
            Searched {
                healing: Healing::Unhealed { reason, suggestion, refused },
                route: Some(route),
            } if services.models.are_set_up() => (reason, suggestion, refused, route),
            ended => return Ok(ended.healing),
        };
    let task =
        Task { job, baseline, aim: Some(Aim::Heal), advice: "", holds_writes: true, lane: 0 };
    let occasion =
        format!("A search with no model got as far as this, and may have misread it: {stuck}");
    let mut climb = Climb::new(&context, task, others, Some(occasion));
    Ok(match climb.run(agent::explore(&context, task, route), deadline).await? {
        Healing::Unhealed { reason, refused: later, .. } => {
            let stop = if stuck.ends_with(['.', '?']) { "" } else { "." };
            let reason = format!("{stuck}{stop} With a model: {reason}");
            Healing::Unhealed { reason, suggestion, refused: later.or(refused) }
        }
        ended => ended,
    })
}

/// Whether patches that wait for review still heal the job. Only a prose skill costs a model's calls.
pub async fn still_heals(
    services: &Services,
    job: &Job,
    patches: Vec<SkillPatch>,
    by_model: bool,
) -> Result<bool> {
    let (job, baseline) = prepare(services, job).await?;
    let context = HealContext::new(services, purpose(&job, Aim::Heal), &log_progress);
    context.approve(patches.iter().take(1).flat_map(|patch| patch.approvals.clone()));
    let author = if by_model { Author::Model } else { Author::Search };
    let (patches, follow) = (&patches, Some(&agent::Follower as _));
    gate::still_holds(
        &context,
        Claim { job: &job, baseline: &baseline, patches, others: &[], author, follow },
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
