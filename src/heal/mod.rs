//! The auto-review loop: proposes patches, cheapest first, until one passes the gate.

pub mod agent;
mod context;
mod failure;
mod fleet;
mod gate;
mod guarded_step;
mod healing;
mod journal;
mod patch;
mod question;
mod rehearsal;
mod route;
mod search;
pub mod shown;
mod suggestion;
mod variants;

use agent::{Climb, Task};
use anyhow::Result;
pub use context::{HealContext, purpose};
use failure::dead_end;
pub use failure::{check_machinery, explain};
use fleet::Fleet;
pub use fleet::{Proved, spare_peers};
pub use gate::{Peer, Verified};
pub use healing::Healing;
pub use journal::{HealEvent, Journal, Progress, Round, log_progress};
pub use patch::{Aim, FileEdit, Plan, Planned, SkillPatch};
pub use question::{Approval, Question};
use rehearsal::prepare;
pub use rehearsal::{IRREVERSIBLE, safe_to_try};
pub use route::Route;
use search::{Problem, Searched};
pub use suggestion::Suggestion;
use tokio::time::Instant;

use crate::replay::{Job, Services};
use crate::run::Report;

/// How often a heal begins again because the site changed while its patch was being proved.
const MOST_RESTARTS: usize = 2;

pub struct Case<'a> {
    pub job: &'a Job,
    pub failed: &'a Report,
    /// A patch must leave them no worse.
    pub peers: &'a [Peer],
    /// What waits for review for the job's skills, which a new patch extends.
    pub waiting: Option<&'a Proved>,
    /// That has not been proved on this job, and so is tried first.
    pub may_adopt: bool,
    pub may_use_models: bool,
    /// What waits for other skills on the job's site.
    pub precedents: &'a [Proved],
    /// The doubts that a person has settled.
    pub approvals: &'a [Approval],
    pub progress: Progress<'a>,
}

/// One run of a prose skill.
pub async fn follow_prose(services: &Services, job: &Job) -> Result<Report> {
    agent::follow(&HealContext::new(services, job, None, &log_progress), job, false).await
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
    let context = &HealContext::new(services, &job, Some(Aim::Heal), case.progress);
    context.approve(case.approvals.iter().cloned());
    let fleet = Fleet { context, job: &job, baseline: &baseline };
    if let Some(waiting) = case.waiting.filter(|_| case.may_adopt)
        && let Ok(adopted) = context.until(deadline, fleet.adopt(waiting)).await
        && let Some(verified) = adopted?
    {
        return Ok(Healing::Healed(verified));
    }
    let mut restarts = 0;
    loop {
        let own = match own_patch(fleet, &case, deadline).await? {
            Healing::Healed(verified) => verified,
            ended => return Ok(ended),
        };
        let widening = async {
            let widened = fleet.widen(own.clone(), case.waiting, case.peers).await?;
            let is_outdated = matches!(widened, Healing::Unhealed { .. })
                && restarts < MOST_RESTARTS
                && !gate::still_holds(context, fleet.claim(own.patches(), own.author())).await?;
            Ok(Some(widened).filter(|_| !is_outdated))
        };
        let late =
            |reason| Healing::Unhealed { reason, suggestion: None, refused: Some(own.diff()) };
        let widened: Result<_> =
            context.until(deadline, widening).await.unwrap_or_else(|reason| Ok(Some(late(reason))));
        match widened? {
            Some(healing) => return Ok(healing),
            None => restarts += 1,
        }
    }
}

/// One that is proved on the job alone.
async fn own_patch(fleet: Fleet<'_>, case: &Case<'_>, deadline: Instant) -> Result<Healing> {
    let followed = fleet.context.until(deadline, fleet.follow(case.precedents, case.failed)).await;
    if let Some(verified) = followed.unwrap_or(Ok(None))? {
        return Ok(Healing::Healed(verified));
    }
    Ok(match propose(fleet, case, deadline).await? {
        // The search has found the waiting patch again, which nobody has refused.
        Healing::Unhealed { reason, suggestion, refused } => {
            let waiting = case.waiting.map(|it| it.patches.iter().map(SkillPatch::diff).collect());
            let refused = refused.filter(|diff| Some(diff) != waiting.as_ref());
            Healing::Unhealed { reason, suggestion, refused }
        }
        ended => ended,
    })
}

/// With no model, and then with one.
async fn propose(fleet: Fleet<'_>, case: &Case<'_>, deadline: Instant) -> Result<Healing> {
    let Fleet { context, job, baseline } = fleet;
    let problem = Problem { job, baseline, failed: case.failed };
    let (stuck, suggestion, refused, route) =
        match search::search(context, problem, deadline).await? {
            Searched {
                healing: Healing::Unhealed { reason, suggestion, refused },
                route: Some(route),
                ..
            } if case.may_use_models && context.services.models.are_set_up() => {
                (reason, suggestion, refused, route)
            }
            ended => return Ok(ended.healing),
        };
    let task = Task {
        job,
        baseline,
        aim: Some(Aim::Heal),
        advice: "",
        holds_writes: true,
        hidden: None,
        lane: 0,
    };
    let occasion =
        format!("A search with no model got as far as this, and may have misread it: {stuck}");
    let mut climb = Climb::new(context, task, Some(occasion));
    Ok(match climb.run(agent::explore(context, task, route), deadline).await? {
        Healing::Unhealed { reason, refused: later, .. } => {
            let stop = if stuck.ends_with(['.', '?']) { "" } else { "." };
            let reason = format!("{stuck}{stop} With a model: {reason}");
            Healing::Unhealed { reason, suggestion, refused: later.or(refused) }
        }
        ended => ended,
    })
}

/// Whether patches that wait for review still heal the job. Only a prose skill costs a model's calls.
pub async fn still_heals(services: &Services, job: &Job, proved: &Proved) -> Result<bool> {
    let (job, baseline) = prepare(services, job).await?;
    let context = &HealContext::new(services, &job, Some(Aim::Heal), &log_progress);
    let claim =
        Fleet { context, job: &job, baseline: &baseline }.claim(&proved.patches, proved.author());
    let deadline = Instant::now() + services.settings.limits.heal;
    context.until(deadline, gate::still_holds(context, claim)).await.map_err(anyhow::Error::msg)?
}
