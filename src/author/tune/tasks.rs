//! The skills that an edit is measured on, and what a model scores on them.

use anyhow::Result;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::patterns::Case;
use crate::config::Workspace;
use crate::heal::agent::try_from_goal;
use crate::replay::{Job, Services};
use crate::schedule::Setup;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Score {
    pub passed: usize,
    pub tries: usize,
}

/// The job of each skill that a contract alone can decide, from the skill's first monitor if it
/// has one. The order is one that nobody has chosen.
pub fn candidates(workspace: &Workspace, setup: impl Fn(&mut Job)) -> Vec<Job> {
    let job = |name: &str| {
        let flow = workspace.flow(name).ok()?;
        let (root, monitor) = (flow.root(), workspace.monitors.iter().find(|it| it.skill == name));
        // A try would leave out the clean-up of a skill that this one uses.
        let owes_more = flow.skills().any(|it| it.name != name && !it.steps.finally.is_empty());
        let is_fit = !root.is_prose() && !root.contract.goal.is_empty() && flow.needs_browser();
        let is_fit = is_fit && !owes_more && !flow.is_irreversible() && !flow.needs_a_model();
        let own = Setup { session: None, ..monitor.map(|it| it.setup.clone()).unwrap_or_default() };
        let mut job = Job::new(flow, own);
        setup(&mut job);
        is_fit.then_some(job)
    };
    let mut jobs: Vec<Job> = workspace.skill_names().filter_map(job).collect();
    jobs.sort_by_key(|job| Sha256::digest(name(job)));
    jobs
}

pub fn name(job: &Job) -> &str {
    &job.flow.root().name
}

/// With what went wrong in each try.
pub async fn measure(
    services: &Services,
    tasks: &[Job],
    (harness, tries): (&str, usize),
    progress: &(dyn Fn(&str) + Sync),
) -> Result<(Score, Vec<Case>)> {
    let (mut score, mut cases) = (Score::default(), Vec::new());
    for task in (0..tries).flat_map(|_| tasks) {
        score.tries += 1;
        progress(&format!("[{}/{}] {}", score.tries, tries * tasks.len(), name(task)));
        let job =
            Job { flow: task.flow.clone().with_harness(harness.into()), setup: task.setup.clone() };
        let tried = Box::pin(try_from_goal(services, &job)).await?;
        score.passed += usize::from(tried.has_passed);
        cases.push(Case::new(format!("a try of {}", name(task)), &tried.log, tried.ending));
    }
    Ok((score, cases))
}
