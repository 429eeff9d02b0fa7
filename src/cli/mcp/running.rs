//! Runs a skill for an agent, and heals it on the way if the site has changed.

use anyhow::Result;
use serde_json::{Value, json};

use super::Shared;
use super::offered::Offered;
use crate::heal::{self, Case, Healing, SkillPatch, log_progress};
use crate::replay::Job;
use crate::run::{Cause, Report};
use crate::store::Purpose;

impl Shared {
    pub(super) async fn run(&self, skill: &Offered, job: Job) -> Result<Value> {
        let name = job.flow.root().name.clone();
        let known = self.patches.lock().expect("no panic holds this lock").get(&name).cloned();
        if let Some((patches, patched)) =
            known.and_then(|all| Some((all.clone(), patched(&job, &all)?)))
        {
            let report = self.run_once(&patched).await?;
            if report.cause() != Some(Cause::Drift) {
                return Ok(with_patch(&report, &patches));
            }
        }
        let report = self.run_once(&job).await?;
        if !skill.may_heal
            || job.flow.root().is_prose()
            || !report.cause().is_some_and(Cause::is_healable)
        {
            return Ok(result(&report));
        }
        let case = Case {
            job: &job,
            failed: &report,
            peers: &[],
            waiting: None,
            may_adopt: false,
            // Nobody has reviewed the patch that is about to run.
            may_use_models: false,
            precedents: &[],
            approvals: &[],
            progress: &log_progress,
        };
        let patches = match Box::pin(heal::heal(&self.services, case)).await? {
            Healing::Healed(verified) => verified.patches().to_vec(),
            Healing::Healthy => return Ok(result(&self.run_once(&job).await?)),
            Healing::Unhealed { reason, .. } => {
                let mut result = result(&report);
                result["not_healed"] = reason.into();
                return Ok(result);
            }
        };
        self.patches.lock().expect("no panic holds this lock").insert(name, patches.clone());
        Ok(with_patch(&self.run_once(&patched(&job, &patches).unwrap_or(job)).await?, &patches))
    }

    async fn run_once(&self, job: &Job) -> Result<Report> {
        let _turn = self.services.lock(job.setup.lock.as_deref()).await?;
        let report = Box::pin(crate::job::run(&self.services, job)).await?;
        self.services.store.save_run(&report, None, Purpose::Request).await?;
        Ok(report)
    }
}

/// Nothing once the skill's files have changed.
fn patched(job: &Job, patches: &[SkillPatch]) -> Option<Job> {
    let flow = patches.iter().try_fold(job.flow.clone(), |flow, patch| {
        patch.applies_to(flow.get(&patch.skill)?).then(|| patch.apply(flow).ok())?
    });
    Some(Job { flow: flow?, setup: job.setup.clone() })
}

fn with_patch(report: &Report, patches: &[SkillPatch]) -> Value {
    let mut result = result(report);
    result["patch"] = patches.iter().map(SkillPatch::diff).collect::<String>().into();
    result
}

/// What a failed run has read is not given, as nothing vouches for it.
pub fn result(report: &Report) -> Value {
    let mut result = json!({ "status": report.status(), "id": report.id, "skill": report.skill });
    let more = match &report.failure {
        None => [("outputs", json!(report.outputs)), ("outcome", json!(report.outcome))],
        Some(failure) => [("cause", json!(failure.cause)), ("message", json!(failure.to_string()))],
    };
    more.into_iter().for_each(|(name, value)| result[name] = value);
    result
}
