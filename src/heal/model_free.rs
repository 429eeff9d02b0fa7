//! Stages 1 and 2, relocating and searching, in one pass through the flow.

use anyhow::{Result, anyhow};
use tokio::time::Instant;

use super::context::HealContext;
use super::explorer::Explorer;
use super::gate::{self, Author, Claim};
use super::journal::HealEvent;
use super::journal::Round;
use super::route::Route;
use super::{Case, Healing, dead_end, explain};
use crate::replay::Job;
use crate::run::{Baseline, Cause, Report};

/// Each exploration rules out a guess of the one before.
const MOST_EXPLORATIONS: usize = 3;
const HYPOTHESES: [&str; 2] = [
    "The flow is the same, and its elements have changed or moved.",
    "The last search picked the wrong element.",
];

pub enum Searched {
    Ended(Healing),
    /// A model might get further. With the steps that were mended before the search got stuck.
    Stuck(String, Route),
}

/// `job` is safe to repeat.
pub async fn search(
    context: &HealContext<'_>,
    job: &Job,
    baseline: &Baseline,
    case: &Case<'_>,
) -> Result<Searched> {
    if !job.flow.needs_browser() {
        let reason = "the skill has only `http` steps, which cannot be mended without a model";
        return Ok(Searched::Stuck(reason.into(), Route::default()));
    }
    let (mut ruled_out, mut first) = (Vec::new(), None);
    for number in 1..=MOST_EXPLORATIONS {
        let (title, began) = (&format!("Search {number}"), Instant::now());
        let hypothesis = HYPOTHESES[usize::from(number > 1)];
        (context.progress)(HealEvent::Begun { lane: 0, title, hypothesis });
        let mut explorer = Explorer::new(&job.flow, baseline, case.failed, &ruled_out);
        let report =
            context.services.attempt(job, context.mode(baseline), &mut explorer).await.report;
        let (route, guess) = explorer.finish();
        for step in &report.trace.steps {
            let result =
                if step.result == "done" { String::new() } else { format!(" ({})", step.result) };
            (context.progress)(HealEvent::Stepped(&format!("{}{result}", step.action)));
        }
        let verdict = conclude(context, job, baseline, case, &report, &route).await?;
        let result = match &verdict {
            Ok(Healing::Healed(_)) => "proved".to_owned(),
            Ok(Healing::Healthy) => "the skill passes as it is".to_owned(),
            Ok(Healing::Unhealed { reason, .. }) | Err(reason) => reason.clone(),
        };
        let round = &Round::free(hypothesis, result, route.len(), began);
        (context.progress)(HealEvent::Ended { lane: 0, title, round });
        let reason = match verdict {
            Ok(healing) => return Ok(Searched::Ended(healing)),
            Err(reason) => reason,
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

/// How the heal ends, or why this exploration failed if another may follow.
async fn conclude(
    context: &HealContext<'_>,
    job: &Job,
    baseline: &Baseline,
    case: &Case<'_>,
    report: &Report,
    route: &Route,
) -> Result<Result<Healing, String>> {
    if let Some(failure) = report.failure.as_ref().filter(|it| it.cause == Some(Cause::Infra)) {
        return Err(anyhow!("{}", failure.actual));
    }
    if let Some(reason) = dead_end(report) {
        return Ok(Ok(Healing::unhealed(reason)));
    }
    Ok(match route.patches(&job.flow) {
        _ if !report.is_green() => Err(explain(report)),
        Err(error) => Err(format!("steps.yaml cannot be edited safely: {error:#}")),
        Ok(patches) if !patches.is_empty() => {
            let claim =
                Claim { job, baseline, patches, others: case.others, author: Author::Search };
            match gate::verify(context, claim).await? {
                Ok(verified) => Ok(Healing::Healed(verified)),
                Err(refused) if refused.is_final => Ok(Healing::unhealed(refused.reason)),
                Err(refused) => Err(refused.reason),
            }
        }
        Ok(_) if job.flow.is_irreversible() => Ok(Healing::unhealed(
            "the skill passes with the `rehearse` inputs, so the failure cannot be studied there"
                .into(),
        )),
        Ok(_) => Ok(Healing::Healthy),
    })
}
