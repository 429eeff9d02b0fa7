//! The stage with no model: passes through the flow until one gives a patch that the gate accepts.

mod address;
mod confirm;
mod dismiss;
mod follow_up;
mod grading;
mod leave_out;
mod lessons;
mod linger;
mod look_ahead;
mod moved_page;
mod moves;
mod naming;
mod opener_clues;
mod openers;
mod option;
mod pass;
mod query;
mod recast;
mod retarget;
mod reveal;
mod scroll;
mod slid;
mod step;
mod submenu;
mod submit;
mod tabs;
mod tool;
mod undo;
mod unlock;
mod wording;

use anyhow::Result;
use lessons::{Lessons, Pass};
pub use naming::retargeted;
pub use pass::Problem;
use pass::Search;
pub use query::{Choice, Query};
use tokio::time::Instant;

use super::MOST_RESTARTS;
use super::context::HealContext;
use super::failure::{check_machinery, dead_end, explain};
use super::gate::{self, Claim, Refusal, Ruling};
use super::healing::Healing;
use super::journal::{HealEvent, Round};
use super::patch::{Author, SkillPatch};
use super::question::Question;
use super::route::Route;
use super::variants::{Variant, merge};
use crate::run::{Cause, Report};
use crate::writes::RequestPrint;

/// Each pass rules out a guess of the one before, or the tries that spoiled its page.
const MOST_PASSES: usize = 5;
const HYPOTHESES: [&str; 2] = [
    "The steps are still right, but their elements have changed or moved.",
    "The last search picked the wrong element.",
];

pub struct Searched {
    pub healing: Healing,
    /// If a model might get further: the steps that were healed before the search got stuck.
    pub route: Option<Route>,
    /// The gate missed an element that the pass had just used, so the site may have changed again.
    is_outdated: bool,
}

impl Searched {
    fn new(healing: Healing, route: Option<Route>) -> Self {
        Self { healing, route, is_outdated: false }
    }
}

pub async fn search(
    context: &HealContext<'_>,
    problem: Problem<'_>,
    deadline: Instant,
) -> Result<Searched> {
    let mut best = None;
    match context.until(deadline, pass_after_pass(context, problem, &mut best)).await {
        Ok(ended) => ended.map(|()| best.expect("there is at least one pass")),
        Err(late) => {
            let asked = best.map(|it| it.healing).filter(Healing::asks);
            Ok(Searched::new(asked.unwrap_or(Healing::unhealed(late)), None))
        }
    }
}

/// `best` outlasts the deadline, so that an early pass's question is still asked.
async fn pass_after_pass(
    context: &HealContext<'_>,
    problem: Problem<'_>,
    best: &mut Option<Searched>,
) -> Result<()> {
    let Problem { job, baseline, failed, .. } = problem;
    if job.flow.root().is_prose() || !job.flow.needs_browser() {
        let http = "the skill has only `http` steps, which cannot be healed without a model";
        let reason = if job.flow.needs_browser() { explain(failed) } else { http.into() };
        *best = Some(Searched::new(Healing::unhealed(reason), Some(Route::default())));
        return Ok(());
    }
    let (mut lessons, mut asking) = (Lessons::default(), None);
    for number in 1..=MOST_PASSES {
        let (title, began) = (&format!("Search {number}"), Instant::now());
        let hypothesis = HYPOTHESES[usize::from(number > 1)];
        (context.progress)(HealEvent::Begun { lane: 0, title, hypothesis });
        let mut search = Search::new(context, problem, &lessons);
        let attempted = context.attempt(job, context.mode(baseline), &mut search).await?;
        let (pass, report) = (search.finish(&attempted), attempted.report);
        for step in &report.trace.steps {
            let result =
                if step.result == "done" { String::new() } else { format!(" ({})", step.result) };
            (context.progress)(HealEvent::Stepped(&format!("{}{result}", step.action)));
        }
        let searched = conclude(context, problem, &report, &pass).await?;
        let result = match &searched.healing {
            Healing::Healed(_) => "proved".to_owned(),
            Healing::Healthy => "the skill passes as it is".to_owned(),
            Healing::Unhealed { reason, .. } => reason.clone(),
        };
        let round = &Round::free(hypothesis, result, pass.route.len(), began);
        (context.progress)(HealEvent::Ended { lane: 0, title, round });
        // The site may show two designs in turn, and this pass may have met the old one.
        let may_be_luck = failed.failure.as_ref().is_some_and(|it| it.cause == Some(Cause::Drift));
        if matches!(searched.healing, Healing::Healthy) && may_be_luck && number < MOST_PASSES {
            continue;
        }
        let is_outdated = searched.is_outdated && number <= MOST_RESTARTS;
        let (is_final, is_asked) =
            (searched.route.is_none() || report.leftover.is_some(), searched.healing.asks());
        // A question is worth more than a miss, and the first of either is the likeliest.
        if !matches!(searched.healing, Healing::Unhealed { .. })
            || best.as_ref().is_none_or(|best| !best.healing.asks() && (is_asked || is_final))
        {
            *best = Some(searched);
            asking = (is_asked && !is_final).then(|| (lessons.clone(), pass.questions.clone()));
        }
        if is_final || !lessons.learn(pass, is_asked, number == 1) && !is_outdated {
            break;
        }
    }
    if let Some((lessons, questions)) = asking
        && let Some(surer) = look_again(context, problem, &lessons, &questions).await?
    {
        *best = Some(surer);
    }
    Ok(())
}

/// An answer covers a request with its values, so one that changes by itself, as a session's id
/// does, would make the answer useless. The same pass once more shows which do.
async fn look_again(
    context: &HealContext<'_>,
    problem: Problem<'_>,
    lessons: &Lessons,
    asked: &[Question],
) -> Result<Option<Searched>> {
    if !asked.iter().filter_map(|it| it.request.as_ref()).any(RequestPrint::has_plain_values) {
        return Ok(None);
    }
    let mut search = Search::new(context, problem, lessons);
    let mode = context.mode(problem.baseline);
    let attempted = context.attempt(problem.job, mode, &mut search).await?;
    let mut pass = search.finish(&attempted);
    pass.questions.iter_mut().for_each(|question| question.follow(asked));
    let searched = conclude(context, problem, &attempted.report, &pass).await?;
    Ok(Some(searched).filter(|it| it.healing.asks() || attempted.report.leftover.is_some()))
}

async fn conclude(
    context: &HealContext<'_>,
    problem: Problem<'_>,
    report: &Report,
    pass: &Pass,
) -> Result<Searched> {
    let job = problem.job;
    check_machinery(report)?;
    let ended = |healing| Ok(Searched::new(healing, None));
    let mut patches = match pass.route.patches(&job.flow) {
        Ok(patches) => patches,
        Err(error) => {
            return ended(Healing::unhealed(format!(
                "steps.yaml cannot be edited safely: {error:#}"
            )));
        }
    };
    patches.iter_mut().for_each(|patch| patch.approvals = context.approvals());
    // A route that guessed, or that went to the end in vain, would only mislead a model.
    let is_sound = pass.guess.is_none()
        && !pass.is_stopped_by_question
        && report.failure.as_ref().is_some_and(|it| it.step.is_some());
    let route = Some(if is_sound { pass.route.clone() } else { Route::default() });
    let refused = |reason: String, patches: &[SkillPatch]| {
        let diff: String = patches.iter().map(SkillPatch::diff).collect();
        Healing::Unhealed {
            reason,
            suggestion: None,
            refused: Some(diff).filter(|it| !it.is_empty()),
        }
    };
    let is_asked = !pass.questions.is_empty()
        && !patches.is_empty()
        && (pass.is_stopped_by_question || report.is_green());
    let healing = match dead_end(report) {
        _ if is_asked && pass.fault.is_none() => {
            Healing::unsure(context, job, patches, pass.questions.clone())
        }
        Some(reason) => return ended(Healing::unhealed(reason)),
        None if !report.is_green() => refused(explain(report), &patches),
        None if patches.is_empty() && job.flow.is_irreversible() => {
            let reason = "the skill passes with the `rehearse` inputs, so the failure cannot be studied there";
            return ended(Healing::unhealed(reason.into()));
        }
        None if patches.is_empty() => return ended(Healing::Healthy),
        None => match pass.fault.clone() {
            Some(fault) => refused(fault, &patches),
            None => match prove(context, problem, &patches).await? {
                Ruling::Verified(verified) => return ended(Healing::Healed(verified)),
                Ruling::Unsure(questions) => Healing::unsure(context, job, patches, questions),
                Ruling::Refused { reason, kind: Refusal::Final } => {
                    return ended(refused(reason, &patches));
                }
                Ruling::Refused { reason, kind } => {
                    let is_outdated = kind == Refusal::MissingTarget;
                    return Ok(Searched { healing: refused(reason, &patches), route, is_outdated });
                }
            },
        },
    };
    Ok(Searched::new(healing, route))
}

/// A replay that lacks an element which the search found may have met the old design, as in an A/B
/// test. Then a patch for both is tried.
async fn prove(
    context: &HealContext<'_>,
    Problem { job, baseline, .. }: Problem<'_>,
    patches: &[SkillPatch],
) -> Result<Ruling> {
    let claim = Claim { job, baseline, patches, author: Author::Search, follow: None };
    let ruling = gate::verify(context, claim).await?;
    if matches!(ruling, Ruling::Refused { kind: Refusal::MissingTarget, .. })
        && let Some(both) = merge(&job.flow, &[Variant::Unpatched, Variant::Patched(patches)])
        && let Ruling::Verified(verified) =
            gate::verify(context, Claim { patches: &both, ..claim }).await?
    {
        return Ok(Ruling::Verified(verified.on_a_split_site()));
    }
    Ok(ruling)
}
