//! The auto-review loop: proposes patches, cheapest first, until one passes the gate.

mod effect;
mod explorer;
mod gate;
mod identity;
mod likeness;
mod moved_page;
mod patch;
mod relocate;
mod search;

use anyhow::{Result, anyhow};
use explorer::Explorer;
pub use gate::Verified;
pub use patch::SkillPatch;

use crate::replay::{Job, Mode, Runner};
use crate::run::{Baseline, Cause, Report, Trouble};
use crate::schedule::Given;
use crate::skill::RequestPattern;

/// Each exploration rules out a guess of the one before.
const MOST_EXPLORATIONS: usize = 3;

pub struct Case<'a> {
    pub job: &'a Job,
    pub failed: &'a Report,
    /// Other monitors' jobs, which a patch must leave no worse.
    pub others: &'a [Job],
}

pub enum Healing {
    /// The skill passes as it is.
    Healthy,
    Healed(Verified),
    Unhealed(String),
}

/// Why a failure is not one to heal, in words for its owner.
pub fn refusal(job: &Job, failed: &Report) -> Option<String> {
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
        _ if !job.flow.needs_browser() => {
            "the skill has only `http` steps, which cannot be mended without a model".into()
        }
        _ => return rehearsal(job, None).is_none().then(|| IRREVERSIBLE.into()),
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
    let out_of_time = || {
        Healing::Unhealed(format!(
            "no patch was proved within the limit of {}",
            humantime::format_duration(limit)
        ))
    };
    tokio::time::timeout(limit, without_a_model(runner, &case))
        .await
        .unwrap_or_else(|_| Ok(out_of_time()))
}

/// Stages 1 and 2, relocating and searching, in one pass through the flow.
async fn without_a_model(runner: &Runner, case: &Case<'_>) -> Result<Healing> {
    let job = safe_to_try(runner, case.job).ok_or_else(|| anyhow!(IRREVERSIBLE))?;
    let mut baseline: Baseline = runner.baseline(case.job).await?.0;
    baseline.extend(runner.baseline(&job).await?.0);
    let (mut ruled_out, mut first_reason) = (Vec::new(), None);
    for _ in 0..MOST_EXPLORATIONS {
        let mut explorer = Explorer::new(&job.flow, &baseline, case.failed, &ruled_out);
        let mode = Mode { baseline: &baseline, takes_fingerprints: true, is_hurried: true };
        let report = runner.attempt(&job, mode, &mut explorer).await.report;
        let (patches, guess) = explorer.finish();
        if let Some(failure) =
            report.failure.as_ref().filter(|failure| failure.cause == Some(Cause::Infra))
        {
            return Err(anyhow!("{}", failure.actual));
        }
        if let Some(reason) = refusal(&job, &report) {
            return Ok(Healing::Unhealed(reason));
        }
        let reason = match patches {
            _ if !report.is_green() => explain(&report),
            Err(error) => format!("steps.yaml cannot be edited safely: {error:#}"),
            Ok(patches) if !patches.is_empty() => match gate::verify(runner, &job, &baseline, patches, case.others).await? {
                Ok(verified) => return Ok(Healing::Healed(verified)),
                Err(refused) if refused.is_final => return Ok(Healing::Unhealed(refused.reason)),
                Err(refused) => refused.reason,
            },
            Ok(_) if job.flow.is_irreversible() => "the skill passes with the `rehearse` inputs, so the failure cannot be studied there".into(),
            Ok(_) => return Ok(Healing::Healthy),
        };
        first_reason.get_or_insert(reason);
        match guess {
            Some(guess) => ruled_out.push(guess),
            None => break,
        }
    }
    Ok(Healing::Unhealed(first_reason.unwrap_or_default()))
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
        (None, _) => format!(
            "every step can be taken, and the result is still wrong: expected {expected}, and got {actual}. Check the site: a heal never changes the contract"
        ),
    }
}
