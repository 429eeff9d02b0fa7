//! A patch that a person has made by showing a step's element. The gate trusts it no more than any other.

use anyhow::Result;
use tokio::time::Instant;

use super::context::HealContext;
use super::fleet::spare_peers;
use super::gate::{self, Claim, Peer, Ruling};
use super::healing::Healing;
use super::journal::Progress;
use super::patch::{Aim, Author, Planned, SkillPatch};
use super::question::Question;
use super::rehearsal::{IRREVERSIBLE, prepare, safe_to_try};
use super::search::{Choice, Query, retargeted};
use crate::browser::{Brief, Candidate};
use crate::replay::{Attempt, Job, Services, StepCursor};
use crate::run::{Fingerprint, Halt};
use crate::skill::Action;

const MOST_QUESTIONS: usize = 6;

/// Nothing if no lasting target matches the element alone.
pub async fn retarget(
    attempt: &Attempt<'_>,
    cursor: StepCursor<'_>,
    green: Option<&Fingerprint>,
    shown: &Candidate,
) -> Result<Option<Planned>, Halt> {
    let Some(query) = Query::new(attempt, cursor, cursor.step, 0, green) else { return Ok(None) };
    let choice = Choice::shown(shown.clone(), attempt.masker().element(&shown.element));
    let mut step = retargeted(attempt, &query, &choice).await?;
    if step.is_none() {
        let brief =
            Brief { by_words: !matches!(cursor.step.action, Action::Read(_)), ..Brief::default() };
        step = attempt.name(shown, brief).await?.map(|target| {
            let mut step = cursor.step.clone();
            *step.action.targets_mut()[0] = target;
            step
        });
    }
    let why = "A person showed the element that has taken its place.".to_owned();
    Ok(step.map(|step| Planned { origin: Some(cursor.index), step, why }))
}

pub struct Shower<'a> {
    pub name: String,
    /// Whether a request may be sent that the green run did not send. Whether an element is the
    /// right one, they have said by showing it.
    pub allows: &'a (dyn Fn(&Question) -> bool + Sync),
}

pub async fn prove(
    services: &Services,
    (live, peers): (&Job, &[Peer]),
    mut patches: Vec<SkillPatch>,
    person: Shower<'_>,
    progress: Progress<'_>,
) -> Result<Healing> {
    let diff: String = patches.iter().map(SkillPatch::diff).collect();
    let refused =
        |reason| Ok(Healing::Unhealed { reason, suggestion: None, refused: Some(diff.clone()) });
    if safe_to_try(services, live).is_none() {
        return refused(IRREVERSIBLE.into());
    }
    let (job, baseline) = &prepare(services, live).await?;
    let context = &HealContext::new(services, job, Some(Aim::Heal), progress);
    let deadline = || Instant::now() + services.settings.limits.heal;
    for _ in 0..MOST_QUESTIONS {
        patches.iter_mut().for_each(|patch| patch.approvals = context.approvals());
        let claim =
            Claim { job, baseline, patches: &patches, author: Author::Search, follow: None };
        let questions = match context.until(deadline(), gate::verify(context, claim)).await {
            Ok(ruling) => match ruling? {
                Ruling::Verified(verified) => {
                    return spare_peers(context, verified, peers, deadline()).await;
                }
                Ruling::Refused { reason, .. } => return refused(reason),
                Ruling::Unsure(questions) => questions,
            },
            Err(late) => return refused(late),
        };
        if let Some(open) = questions.iter().find(|it| it.held.is_some() && !(person.allows)(it)) {
            return refused(format!("this was not answered with yes: {}", open.text));
        }
        let by = |it: &Question| match it.held {
            Some(_) => person.name.clone(),
            None => format!("{}, who showed it", person.name),
        };
        context.approve(questions.iter().map(|it| it.approved_by(&by(it))));
    }
    refused("each test of the patch raises a new question".into())
}
