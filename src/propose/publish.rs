//! From a proved patch to the review that it waits in.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use chrono::{TimeDelta, Utc};

use super::proposal::{Pictures, Proposal, Stage, branch};
use super::review::Review;
use super::{Cover, JUST_PROVED, PrContext, Proposer, Remote, body, local};
use crate::heal::{Proved, SkillPatch, Verified};

/// Skills of one site that break within this time are taken to be broken by one release.
const ONE_RELEASE: TimeDelta = TimeDelta::hours(24);
const MOST_SKILLS_IN_A_REVIEW: usize = 20;

pub enum Proposed {
    /// It waits for review, and nobody has been shown it before.
    New,
    /// It waited for another monitor already.
    Known,
    /// A person has turned this very patch down.
    Declined(String),
    /// Another heal has changed what waits for its skills, so it would overwrite that.
    Outdated,
}

impl Proposer {
    /// `built_on` is what waited for the healed job's skills when its heal began.
    pub async fn propose(
        &self,
        verified: &Verified,
        pr: &PrContext<'_>,
        built_on: Option<&Proved>,
        pictures: Pictures,
    ) -> Result<Proposed> {
        let _working = self.work().await?;
        let known = |patch: &SkillPatch| {
            let known = self.get(&patch.skill).filter(|it| !matches!(it.stage, Stage::Closing(_)));
            known.filter(|known| known.patch.files().first() == patch.files().first())
        };
        let mut all_known = verified.patches().iter().filter_map(known);
        if let Some(mut declined) = all_known.find(|known| known.stage == Stage::Declined) {
            let reason = declined.why_declined();
            declined.failures.extend(pr.failure.clone());
            return self.save(declined).await.map(|()| Proposed::Declined(reason));
        }
        let new: Vec<_> = verified.patches().iter().filter(|it| known(it).is_none()).collect();
        let is_overtaken = |patch: &&SkillPatch| {
            let then =
                built_on.iter().flat_map(|it| &it.patches).find(|it| it.skill == patch.skill);
            let now = self.get(&patch.skill).filter(Proposal::is_waiting_heal);
            now.is_some_and(|now| now.patch.before == patch.before && then != Some(&now.patch))
        };
        if new.iter().any(is_overtaken) {
            return Ok(Proposed::Outdated);
        }
        if let Some((cover, job)) = &pr.healed {
            for mut proposal in verified.patches().iter().filter_map(known) {
                add_cover(&mut proposal, cover, pr);
                self.save(proposal).await?;
            }
            let is_needless =
                |it: &Proposal| verified.patches().iter().all(|own| own.skill != it.patch.skill);
            self.release(job, is_needless).await?;
        }
        let Some(first) = new.first() else { return Ok(Proposed::Known) };

        let are_shown = self.remote.as_ref().is_some_and(Remote::shows_pictures);
        let mut pictures = if are_shown { pictures.encoded() } else { BTreeMap::new() };
        let (mut host, mut reviews) =
            (self.host_for(first, pr).await, BTreeMap::<_, Vec<_>>::new());
        for patch in new {
            let proposal = self.draw_up(patch, verified, pr, host.as_ref()).await?;
            // Stored first, so that a crash while it is pushed does not lose it.
            self.store.save_proposal(&patch.skill, &proposal).await?;
            tracing::info!(skill = patch.skill, "patch proved");
            host.get_or_insert_with(|| proposal.clone());
            let proposal = Proposal { pictures: std::mem::take(&mut pictures), ..proposal };
            reviews.entry(proposal.branch.clone()).or_default().push(proposal);
        }
        for members in reviews.into_values() {
            self.publish(members).await?;
        }
        Ok(Proposed::New)
    }

    /// A heal that waits for the same people, for the same release of the same site.
    async fn host_for(&self, patch: &SkillPatch, pr: &PrContext<'_>) -> Option<Proposal> {
        let site = &pr.healed.as_ref()?.0.site;
        let fits = |it: &Proposal| {
            it.is_waiting_heal()
                && it.patch.skill != patch.skill
                && (&it.owner, &it.reviewer) == (&pr.owner.email, &pr.owner.reviewer)
                && Utc::now() - it.proposed_at < ONE_RELEASE
                && it.covers().iter().any(|cover| cover.site == *site)
                && self.mates(it).len() + 1 < MOST_SKILLS_IN_A_REVIEW
        };
        let host = self.all().into_iter().filter(fits).max_by_key(|it| it.proposed_at)?;
        let takes_more = match &self.remote {
            // With the forge down, it is found out when the two are published.
            Some(remote) => {
                remote.takes_more(&host.branch, host.pull_request).await.unwrap_or(true)
            }
            None => true,
        };
        takes_more.then_some(host)
    }

    async fn draw_up(
        &self,
        patch: &SkillPatch,
        verified: &Verified,
        pr: &PrContext<'_>,
        host: Option<&Proposal>,
    ) -> Result<Proposal> {
        let earlier = self.get(&patch.skill).filter(|earlier| earlier.stage != Stage::Declined);
        if let Some((remote, earlier)) = self.remote.as_ref().zip(earlier.as_ref()) {
            remote.drop_pictures(earlier).await;
        }
        let mut covers = earlier.iter().flat_map(Proposal::covers).collect::<Vec<_>>();
        covers.retain(|cover| verified.passes_on(&cover.monitor));
        let home = earlier.as_ref().or(host);
        let mut proposal = Proposal {
            patch: patch.clone(),
            by_model: verified.by_model(),
            monitor: pr.monitor.into(),
            covers: Some(covers),
            heal: pr.heal.map(str::to_owned),
            owner: home.map_or(&pr.owner.email, |it| &it.owner).clone(),
            thread: home.map_or(pr.incident.map(|it| it.id.clone()), |it| it.thread.clone()),
            proposed_at: home.map_or_else(Utc::now, |it| it.proposed_at),
            asked_by: pr.asked_by.map(str::to_owned),
            failures: pr.failure.iter().cloned().collect(),
            title: body::title(patch),
            body: body::body(patch, verified, pr)?,
            reviewer: pr.owner.reviewer.clone(),
            pictures: BTreeMap::new(),
            picture_links: BTreeMap::new(),
            location: Err(JUST_PROVED.into()),
            pull_request: home.and_then(|it| it.pull_request),
            branch: home.map_or_else(|| self.free_branch(&patch.skill), |it| it.branch.clone()),
            base: pr.base.clone(),
            moved_base: None,
            replays_on_base: None,
            is_stale: false,
            stage: Stage::Waiting,
        };
        pr.healed.iter().for_each(|(cover, _)| add_cover(&mut proposal, cover, pr));
        Ok(proposal)
    }

    /// The skill's own may still hold those that once shared a review with it.
    fn free_branch(&self, skill: &str) -> String {
        let (own, all) = (branch(skill), self.all());
        let mut names =
            [own.clone()].into_iter().chain((2..).map(|number| format!("{own}.{number}")));
        let is_free = |name: &String| all.iter().all(|it| !it.is_waiting() || it.branch != *name);
        names.find(is_free).expect("the numbers do not end")
    }

    /// `changed` share a branch. They are published together with the rest that wait on it.
    pub(super) async fn publish(&self, changed: Vec<Proposal>) -> Result<()> {
        let mut mates = self.mates(&changed[0]);
        mates.retain(|mate| changed.iter().all(|it| it.patch.skill != mate.patch.skill));
        let mut review = Review::of([changed, mates].concat());
        let published = match &self.remote {
            Some(remote) => self.publish_within_limits(remote, &mut review).await,
            None => {
                let (branch, content) = (&review.branch, review.as_a_commit());
                local::publish(&self.root, &self.patch_folder, branch, &content, &review.diff())
                    .await
            }
        };
        let location = published.map_err(|it| format!("{it:#}"));
        let Review { members, branch, pull_request } = review;
        for member in members {
            let skill = &member.patch.skill;
            match (&location, &member.location) {
                // It stays where it is, as it was.
                (Err(_), Ok(_)) => {
                    self.save(member).await?;
                    continue;
                }
                (Ok(location), Err(_)) => tracing::info!(skill, location, "patch proposed"),
                (Err(error), Err(before)) if error != before => {
                    tracing::warn!(skill, error, "the patch could not be proposed");
                }
                _ => {}
            }
            let (location, branch) = (location.clone(), branch.clone());
            self.save(Proposal { location, branch, pull_request, is_stale: false, ..member })
                .await?;
        }
        Ok(())
    }

    async fn publish_within_limits(&self, remote: &Remote, review: &mut Review) -> Result<String> {
        let (earlier, now) = (review.pull_request, Utc::now());
        if earlier.is_none() {
            let (most_open, most_per_hour) = (remote.repo.max_open, remote.repo.max_per_hour);
            let waiting = self.all().into_iter().filter(Proposal::is_waiting);
            let open: BTreeSet<u64> = waiting.filter_map(|it| it.pull_request).collect();
            ensure!(
                open.len() < most_open as usize,
                "as many pull requests are open as `repo.max_open` allows, which is {most_open}"
            );
            ensure!(
                self.store.openings_since(now - TimeDelta::hours(1)).await? < most_per_hour.into(),
                "as many pull requests were opened in the last hour as `repo.max_per_hour` \
                 allows, which is {most_per_hour}"
            );
        }
        let location = remote.publish(review).await?;
        if review.pull_request != earlier {
            self.store.note_opening(now).await?;
        }
        Ok(location)
    }
}

fn add_cover(proposal: &mut Proposal, cover: &Cover, pr: &PrContext) {
    let mut covers = proposal.covers();
    let was_split = covers.iter().any(|it| it.monitor == cover.monitor && it.is_split);
    covers.retain(|it| it.monitor != cover.monitor);
    let thread = proposal.thread.clone().filter(|_| proposal.owner == pr.owner.email);
    let mut cover = cover.clone();
    (cover.thread, cover.is_split) = (thread, cover.is_split || was_split);
    covers.push(cover);
    (proposal.covers, proposal.is_stale) = (Some(covers), true);
    if let Some(failure) = pr.failure.clone().filter(|it| !proposal.failures.contains(it)) {
        proposal.failures.push(failure);
    }
}
