//! Leads a person through a skill. Nothing of the run is stored, as its pages hold what they typed.

mod leader;
mod lesson;

use std::fmt;

use anyhow::{Result, anyhow};
use leader::Leader;
use rand::Rng;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use crate::config::Invalid;
use crate::heal::SkillPatch;
use crate::replay::{Job, Mode, Quota, Services};
use crate::schedule::Given;
use crate::skill::{Action, Check};

pub struct Guided {
    pub ending: Ending,
    /// What the contract expected, and did not find.
    pub unmet: Vec<String>,
    pub unchecked: Vec<String>,
    pub skipped: Vec<String>,
    /// From what the person has shown. They are not proved.
    pub patches: Vec<SkillPatch>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Passed,
    Failed,
    /// The checks that could be made have passed.
    Unchecked,
    Left,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Passed => "Done. The result is as it should be.",
            Self::Failed => "The result is not as it should be.",
            Self::Unchecked => "Done, but a part of the result cannot be checked here.",
            Self::Left => "The guide was left before its end.",
        })
    }
}

pub async fn guide(services: &Services, job: &Job, cut_off: &CancellationToken) -> Result<Guided> {
    let root = job.flow.root();
    if root.is_prose() || !job.flow.needs_browser() {
        return Err(Invalid::new(format!(
            "`{}` has no steps on a page to lead through",
            root.name
        ))
        .into());
    }
    let (own, unchecked) = for_a_person(job);
    let baseline = &services.baseline(job).await?.0;
    let mode = Mode::steered(baseline, Quota::TakeOvers);
    let mut leader = Leader::new(baseline, unchecked, cut_off);
    let report = services.attempt(&own, mode, &mut leader, cut_off).await.report;
    let plans = leader.shown_plans();
    let Leader { skipped, unchecked, ending, .. } = leader;
    let Some((ending, unmet)) = ending else {
        let (is_ours, reason) =
            report.failure.map(|it| (it.cause.is_some(), it.actual)).unwrap_or_default();
        return Err(if is_ours { anyhow!(reason) } else { Invalid::new(reason).into() });
    };
    let planned = plans
        .iter()
        .filter_map(|(name, plan)| SkillPatch::from_plan(job.flow.get(name)?, plan).transpose());
    Ok(Guided { ending, unmet, unchecked, skipped, patches: planned.collect::<Result<_>>()? })
}

/// Whether the guide would have to act in the person's place to get the step's output.
fn is_left_out(action: &Action) -> bool {
    match action {
        Action::Http(request) => !["GET", "HEAD"].contains(&&*request.method),
        Action::Read(read) => read.more.is_some(),
        _ => matches!(action, Action::Eval { .. } | Action::Tool(_) | Action::Download { .. }),
    }
}

/// The job without what needs a secret, a session or a model, and the checks that this costs.
fn for_a_person(job: &Job) -> (Job, Vec<String>) {
    let (mut own, mut unchecked) = (job.clone(), Vec::new());
    let lost: Vec<&str> = job
        .flow
        .skills()
        .flat_map(|it| it.steps.all())
        .filter(|it| is_left_out(&it.action))
        .filter_map(|it| it.action.output())
        .collect();
    let is_lost = |check: &Check| {
        check.needs_a_judge() || check.output().is_some_and(|it| lost.contains(&it))
    };
    for skill in job.flow.skills() {
        unchecked
            .extend(skill.contract.expect.iter().filter(|it| is_lost(it)).map(Check::to_string));
        own.flow = own.flow.changing(&skill.name, |skill| {
            let contract = &mut skill.contract;
            contract.expect.retain(|check| !is_lost(check));
            contract.outcomes.retain(|(_, checks)| !checks.iter().any(is_lost));
            (contract.limits, contract.warn) = Default::default();
        });
        // They type their own. A stand-in has to pass for a TOTP seed.
        for secret in skill.contract.inputs.iter().filter(|input| input.secret) {
            let stand_in = (0..32).map(|_| rand::rng().random_range('A'..='Z')).collect();
            own.setup.inputs.insert(secret.name.clone(), Given::Text(stand_in));
        }
    }
    let setup = &mut own.setup;
    (setup.session, setup.browsers, setup.viewport, setup.films) = Default::default();
    (own, unchecked)
}
