//! Says why a run of a heal failed, and whether anything more may be tried.

use anyhow::{Result, bail};

use crate::run::{Cause, Report, Trouble};

/// Why nothing more may be tried after this run.
pub fn dead_end(failed: &Report) -> Option<String> {
    let failure = failed.failure.as_ref()?;
    if let Some(unique) = &failed.leftover {
        return Some(format!(
            "the clean-up failed, so each try would leave more test data on the site: remove what has {unique} in it, and fix `finally`"
        ));
    }
    let evidence = failure.evidence.first().unwrap_or(&failure.actual);
    Some(match (failure.cause, &failure.trouble) {
        (None, _) => format!("the skill cannot run: {}", failure.actual),
        (Some(Cause::Infra), _) => format!("skillwatch itself failed: {}", failure.actual),
        (Some(Cause::Outage), _) => {
            format!("the site is failing, and no change to the skill would fix that: {evidence}")
        }
        (Some(Cause::Blocked), _) => {
            format!(
                "the site blocks the browser, and skillwatch never works around that: {evidence}"
            )
        }
        (Some(Cause::Auth), _) => format!(
            "the site refused the credentials, and another try could lock the account: {evidence}"
        ),
        (_, Some(Trouble::Refused(reason))) => {
            format!("{reason}, and only a person may change the contract")
        }
        (_, Some(Trouble::OverLimit(_))) => {
            "the skill works, and a timing or another measure is never a reason to change it".into()
        }
        _ => return None,
    })
}

/// Fails if the run came to no result, through a fault of ours.
pub fn check_machinery(report: &Report) -> Result<()> {
    let Some(failure) = report.failure.as_ref().filter(|it| it.cause == Some(Cause::Infra)) else {
        return Ok(());
    };
    match &report.leftover {
        Some(unique) => bail!("{}; what has {unique} in it is left on the site", failure.actual),
        None => bail!("{}", failure.actual),
    }
}

/// Why a run that was to pass did not.
pub fn explain(report: &Report) -> String {
    let Some(failure) = &report.failure else {
        return format!(
            "the run ends in the outcome `{}`, and only the expected result counts as proof",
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
            "every step works, but the result is still wrong (expected {expected}, but got {actual}), and skillwatch never changes what counts as success"
        ),
    }
}
