//! Stages 1 and 2, relocating and searching, in one pass through the flow.

use anyhow::{Result, anyhow};

use super::explorer::Explorer;
use super::gate::{self, Author, Claim};
use super::route::Route;
use super::studio::Studio;
use super::{Case, Healing, dead_end, explain};
use crate::replay::Job;
use crate::run::{Baseline, Cause};

/// Each exploration rules out a guess of the one before.
const MOST_EXPLORATIONS: usize = 3;

pub enum Searched {
    Ended(Healing),
    /// A model might get further. With the steps that were mended before the search got stuck.
    Stuck(String, Route),
}

/// `job` is safe to repeat.
pub async fn search(
    studio: &Studio<'_>,
    job: &Job,
    baseline: &Baseline,
    case: &Case<'_>,
) -> Result<Searched> {
    let unhealed = |reason| Ok(Searched::Ended(Healing::Unhealed(reason)));
    if !job.flow.needs_browser() {
        let reason = "the skill has only `http` steps, which cannot be mended without a model";
        return Ok(Searched::Stuck(reason.into(), Route::default()));
    }
    let (mut ruled_out, mut first) = (Vec::new(), None);
    for _ in 0..MOST_EXPLORATIONS {
        let mut explorer = Explorer::new(&job.flow, baseline, case.failed, &ruled_out);
        let report = studio.runner.attempt(job, studio.mode(baseline), &mut explorer).await.report;
        let (route, guess) = explorer.finish();
        if let Some(failure) = report.failure.as_ref().filter(|it| it.cause == Some(Cause::Infra)) {
            return Err(anyhow!("{}", failure.actual));
        }
        if let Some(reason) = dead_end(&report) {
            return unhealed(reason);
        }
        let reason = match route.patches(&job.flow) {
            _ if !report.is_green() => explain(&report),
            Err(error) => format!("steps.yaml cannot be edited safely: {error:#}"),
            Ok(patches) if !patches.is_empty() => {
                let claim =
                    Claim { job, baseline, patches, others: case.others, author: Author::Search };
                match gate::verify(studio, claim).await? {
                    Ok(verified) => return Ok(Searched::Ended(Healing::Healed(verified))),
                    Err(refused) if refused.is_final => return unhealed(refused.reason),
                    Err(refused) => refused.reason,
                }
            }
            Ok(_) if job.flow.is_irreversible() => {
                return unhealed("the skill passes with the `rehearse` inputs, so the failure cannot be studied there".into());
            }
            Ok(_) => return Ok(Searched::Ended(Healing::Healthy)),
        };
        // A route that guessed, or that went to the end in vain, would only mislead a model.
        let is_sound = guess.is_none() && report.failure.is_some_and(|it| it.step.is_some());
        first.get_or_insert((reason, if is_sound { route } else { Route::default() }));
        match guess {
            Some(guess) => ruled_out.push(guess),
            None => break,
        }
    }
    let (reason, route) = first.unwrap_or_default();
    Ok(Searched::Stuck(reason, route))
}
