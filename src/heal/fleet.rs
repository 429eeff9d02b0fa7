//! One patch for all the monitors of a skill: takes up what other heals have proved, and widens a
//! new patch until merging it breaks nobody.

use anyhow::Result;
use tokio::time::Instant;

use super::agent::Follower;
use super::context::HealContext;
use super::gate::{self, Claim, Peer, Ruling, Verified};
use super::healing::Healing;
use super::journal::{HealEvent, Round};
use super::patch::{Author, SkillPatch};
use super::variants::{Variant, carry_over, merge};
use crate::replay::Job;
use crate::run::{Baseline, Report};
use crate::skill::steps_file;

const MOST_PRECEDENTS: usize = 2;

/// Patches that have passed the gate, and wait for review.
#[derive(Clone, Default)]
pub struct Proved {
    pub patches: Vec<SkillPatch>,
    pub by_model: bool,
}

#[derive(Clone, Copy)]
pub struct Fleet<'a> {
    pub context: &'a HealContext<'a>,
    /// It is safe to repeat.
    pub job: &'a Job,
    pub baseline: &'a Baseline,
}

impl Proved {
    pub(super) fn author(&self) -> Author {
        if self.by_model { Author::Model } else { Author::Search }
    }
}

impl<'a> Fleet<'a> {
    pub fn claim(self, patches: &'a [SkillPatch], author: Author) -> Claim<'a> {
        self.context.approve(patches.iter().flat_map(|patch| patch.approvals.clone()));
        Claim { job: self.job, baseline: self.baseline, patches, author, follow: Some(&Follower) }
    }

    /// For the patches that wait for the job's own skills.
    pub async fn adopt(self, waiting: &Proved) -> Result<Option<Verified>> {
        let claim = self.claim(&waiting.patches, waiting.author());
        let hypothesis = "The patch that waits for another monitor heals this one too.";
        self.journaled(hypothesis, gate::verify_here_too(self.context, claim)).await
    }

    /// For those of other skills on the same site, the newest first.
    pub async fn follow(self, precedents: &[Proved], failed: &Report) -> Result<Option<Verified>> {
        let Some(broken) = failed.failure.as_ref().and_then(|it| it.step.as_ref()) else {
            return Ok(None);
        };
        let reaches_it = |patch: &SkillPatch| {
            let is_near =
                |number| (broken.number.saturating_sub(1)..=broken.number).contains(number);
            steps_file(&patch.skill) == broken.file
                && patch.changes.iter().any(|it| is_near(&it.step))
        };
        let mut tried: Vec<Vec<SkillPatch>> = Vec::new();
        for proved in precedents {
            let carried = proved.patches.iter().find_map(|it| carry_over(&self.job.flow, it));
            let Some(patches) =
                carried.filter(|it| it.iter().any(reaches_it) && !tried.contains(it))
            else {
                continue;
            };
            let proving = gate::verify(self.context, self.claim(&patches, proved.author()));
            let hypothesis =
                "The change that healed another skill on this site heals this one too.";
            let verified = self.journaled(hypothesis, proving).await?;
            tried.push(patches);
            if verified.is_some() || tried.len() == MOST_PRECEDENTS {
                return Ok(verified);
            }
        }
        Ok(None)
    }

    /// `own` is proved on the job alone. The plainest patch that breaks no peer wins, unless one,
    /// or the job's own live site, could not be tried: then the old targets are kept, and come first.
    pub async fn widen(
        self,
        own: Verified,
        waiting: Option<&Proved>,
        peers: &[Peer],
    ) -> Result<Healing> {
        let (old, new) = (Variant::Unpatched, Variant::Patched(own.patches()));
        let is_patched_again =
            |it: &&SkillPatch| own.patches().iter().any(|own| own.skill == it.skill);
        let earlier = waiting.iter().flat_map(|it| &it.patches).filter(is_patched_again);
        let earlier: Vec<SkillPatch> = earlier.cloned().collect();
        let (other, by_model) = (Variant::Patched(&earlier), waiting.is_some_and(|it| it.by_model));
        let author = if by_model && !earlier.is_empty() { Author::Model } else { own.author() };
        let orders: [&[Variant]; 4] =
            [&[other, new], &[old, other, new], &[new, other], &[new, other, old]];

        let is_rehearsed = self.job.flow.is_irreversible();
        let needs_the_old = |it: &Verified| it.leaves_some_untried() || is_rehearsed;
        let mut best = gate::try_on_peers(self.context, own.clone(), peers).await?;
        let merged = orders.map(|order| merge(&self.job.flow, order));
        let diff_of = |patches: &[SkillPatch]| patches.iter().map(SkillPatch::diff).collect();
        let cautious: Option<String> = merged[1].as_deref().map(diff_of);
        let mut diffs = vec![own.diff()];
        for (place, patches) in merged.into_iter().enumerate() {
            let is_old_first = place < 2;
            if best.as_ref().is_ok_and(|it| !needs_the_old(it) || !is_old_first) {
                break;
            }
            let Some(patches) = patches else { continue };
            let diff = diff_of(&patches);
            if diffs.contains(&diff) {
                continue;
            }
            diffs.push(diff);
            let proving = gate::verify(self.context, self.claim(&patches, author));
            let hypothesis = "One patch serves this site's design and those of the other monitors.";
            if let Some(wide) = self.journaled(hypothesis, proving).await? {
                let wide = wide.after(own.rounds().to_vec(), self.context.account.spent());
                let wide = if own.is_split() { wide.on_a_split_site() } else { wide };
                best = gate::try_on_peers(self.context, wide, peers).await?.or(best);
            }
        }
        let best = best.and_then(|it| match (cautious, self.untried_elsewhere(&it, peers)) {
            (Some(diff), _) if needs_the_old(&it) && diff != it.diff() => Err(
                "the patch could not be tried on every site that would run it, and it fails with the old targets kept first".into(),
            ),
            (None, Some(Peer { monitor, .. })) => Err(format!(
                "the patch is not proved on the site of {monitor}, and cannot keep the old steps for it"
            )),
            _ => Ok(it),
        });
        Ok(healing(best, &own))
    }

    /// A monitor that a merge might break, on a site that need not have changed as the job's has.
    fn untried_elsewhere<'p>(self, verified: &Verified, peers: &'p [Peer]) -> Option<&'p Peer> {
        let origin = |job: &Job| self.context.services.origin(job);
        let is_elsewhere = |it: &&Peer| origin(&it.job) != origin(self.job);
        peers.iter().filter(is_elsewhere).find(|it| verified.is_untried_on(&it.monitor))
    }

    async fn journaled(
        self,
        hypothesis: &str,
        proving: impl Future<Output = Result<Ruling>>,
    ) -> Result<Option<Verified>> {
        let (title, began) = ("Patches of other monitors", Instant::now());
        (self.context.progress)(HealEvent::Begun { lane: 0, title, hypothesis });
        let (verified, result) = match Box::pin(proving).await? {
            Ruling::Verified(verified) => (Some(verified), "proved".into()),
            Ruling::Unsure(questions) => (None, format!("unsure: {}", questions[0].text)),
            Ruling::Refused { reason, .. } => (None, reason),
        };
        let round = &Round::free(hypothesis, result, 0, began);
        (self.context.progress)(HealEvent::Ended { lane: 0, title, round });
        Ok(verified)
    }
}

/// For a patch that heals nothing, and so is never widened.
pub async fn spare_peers(
    context: &HealContext<'_>,
    own: Verified,
    peers: &[Peer],
    deadline: Instant,
) -> Result<Healing> {
    let tried = context.until(deadline, gate::try_on_peers(context, own.clone(), peers)).await;
    Ok(healing(tried.unwrap_or_else(|late| Ok(Err(late)))?, &own))
}

fn healing(tried: Result<Verified, String>, own: &Verified) -> Healing {
    match tried {
        Ok(verified) => Healing::Healed(verified),
        Err(reason) => Healing::Unhealed { reason, suggestion: None, refused: Some(own.diff()) },
    }
}
