//! Climbs from a skill that works to steps that cost less.

use anyhow::Result;
use tokio::time::Instant;

use super::learn::learn;
use crate::heal::agent::{Climb, Task, explore};
use crate::heal::{
    Aim, HealContext, Healing, IRREVERSIBLE, Peer, Progress, Route, explain, safe_to_try,
    spare_peers,
};
use crate::replay::{Job, Services};

/// For a skill that passes. A prose skill gains most by getting steps, whatever the aim.
pub async fn improve(
    services: &Services,
    job: &Job,
    aim: Aim,
    peers: &[Peer],
    progress: Progress<'_>,
) -> Result<Healing> {
    let Some(job) = safe_to_try(services, job) else {
        return Ok(Healing::unhealed(IRREVERSIBLE.into()));
    };
    if job.flow.root().is_prose() {
        return Ok(learn(services, &job, 1, progress).await?.healing);
    }
    // The gate holds a patch against the fingerprints of a green run.
    let lock = services.lock(job.setup.lock.as_deref()).await?;
    let plain = services.run(&job).await?;
    drop(lock);
    if !plain.is_green() {
        return Ok(Healing::unhealed(format!("the skill does not pass: {}", explain(&plain))));
    }
    let context = HealContext::new(services, &job, Some(aim), progress);
    let baseline = services.baseline(&job).await?.0;
    let task = Task {
        job: &job,
        baseline: &baseline,
        aim: Some(aim),
        advice: "",
        holds_writes: true,
        hidden: None,
        lane: 0,
    };
    let as_written = explore(&context, task, Route::default());
    let deadline = || Instant::now() + services.settings.limits.heal;
    match Climb::new(&context, task, None).run(as_written, deadline()).await? {
        // The climb may well have used all of its time.
        Healing::Healed(verified) => spare_peers(&context, verified, peers, deadline()).await,
        ended => Ok(ended),
    }
}
