//! One try at a skill that has steps, by a model that is given only its contract.

use anyhow::{Result, bail};
use tokio::time::Instant;

use super::run::explore;
use super::task::{Ending, Task};
use crate::heal::context::HealContext;
use crate::heal::patch::Aim;
use crate::heal::question::Approval;
use crate::heal::rehearsal::prepare;
use crate::heal::route::Route;
use crate::replay::{Job, Services};
use crate::run::{Baseline, Fingerprint};

pub struct Tried {
    pub has_passed: bool,
    /// What the executor did, and how a try that failed ended.
    pub log: Vec<String>,
    pub ending: Option<String>,
}

/// It may send the writes of the skill's green run, each once. Any other is held, as in a heal. An error
/// means that the try says nothing about the model's instructions, and that no other would.
pub async fn try_from_goal(services: &Services, live: &Job) -> Result<Tried> {
    let (mut job, green) = prepare(services, live).await?;
    job.flow = job.flow.changing(&live.flow.root().name, |skill| {
        (skill.steps.main, skill.notes) = Default::default();
        // What the skills that it uses did, it now has to do by itself.
        for used in live.flow.skills().map(|it| &it.contract) {
            let secrets = used
                .inputs
                .iter()
                .filter(|it| it.secret && skill.contract.input(&it.name).is_none());
            skill.contract.inputs.extend(secrets.cloned().collect::<Vec<_>>());
            skill.contract.hosts.extend(used.hosts.iter().filter(|it| !it.contains("{{")).cloned());
        }
        skill.contract.outcomes.clear();
        skill.contract.limits.clear();
    });
    let context = &HealContext::new(services, &job, Some(Aim::Draft), &|_| {});
    let writes = || green.values().flat_map(Fingerprint::asked_writes);
    context.approve(writes().map(Approval::of_a_green_write));
    let task = Task {
        job: &job,
        baseline: &Baseline::new(),
        aim: Some(Aim::Draft),
        advice: "",
        holds_writes: true,
        hidden: Some(&live.flow),
        lane: 0,
    };
    let deadline = Instant::now() + services.settings.limits.heal;
    let run = match context.until(deadline, explore(context, task, Route::default())).await {
        Ok(run) => run?,
        Err(late) => return Ok(Tried { has_passed: false, log: Vec::new(), ending: Some(late) }),
    };
    // The site has just passed, so a wall that only the model sees is its own failure.
    let is_own_failure =
        matches!(run.ending, Some(Ending::Blocked(_))) && run.attempted.report.leftover.is_none();
    if let Some(reason) = run.dead_end()?.filter(|_| !is_own_failure) {
        bail!("{}: {reason}", live.flow.root().name);
    }
    // A weak contract also passes a try that has left the job undone.
    let sent = || run.attempted.sent.iter().filter(|it| it.held.is_none());
    let unsent = writes().find(|green| sent().all(|it| !green.goes_as(&it.request)));
    let ending = match run.is_green() {
        true => unsent.map(|write| format!("the job is not done, as nothing sent {write}")),
        false => Some(run.result()),
    };
    Ok(Tried { has_passed: ending.is_none(), ending, log: run.log })
}
