//! Keeps each proposal in step with what people, the site and the base branch do.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::{Proposal, Proposer, Stage, local, proved};
use crate::config::Workspace;
use crate::forge::PrState;
use crate::heal::{Aim, Proved};
use crate::replay::Job;
use crate::schedule::Monitor;
use crate::skill::Flow;

const SKILL_CHANGED: &str =
    "The skill has changed on the base branch, so this patch no longer applies.";
const SITE_WENT_BACK: &str = "The site has changed back, and the skill passes without this patch.";

impl Proposer {
    /// Catches up with merges, closings and edits, and tries again what could not be done.
    pub async fn reconcile(&self, workspace: &Workspace, base: Option<&str>) -> Result<()> {
        let (_working, mut outcome) = (self.work().await?, Ok(()));
        let monitors: HashMap<&str, &Monitor> =
            workspace.monitors.iter().map(|it| (&*it.name, it)).collect();
        for mut proposal in self.all() {
            // One that is renamed or pointed elsewhere has to prove the patch again.
            let stands = |cover: &super::Cover| match monitors.get(&*cover.monitor) {
                Some(monitor) => Job::of(monitor, workspace).is_none_or(|job| cover.is_for(&job)),
                None => !workspace.schedules_are_sound(),
            };
            if is_outdated(&proposal, workspace) || matches!(proposal.stage, Stage::Closing(_)) {
                outcome = outcome.and(self.retire(proposal, SKILL_CHANGED).await);
            } else if proposal.patch.aim == Aim::Heal && proposal.keep_covers(stands) {
                self.save(proposal).await?;
            }
        }
        let mut reviews: BTreeMap<_, Vec<Proposal>> = BTreeMap::new();
        for proposal in self.all().into_iter().filter(|it| !matches!(it.stage, Stage::Closing(_))) {
            let key = (proposal.branch.clone(), proposal.pull_request);
            reviews.entry(key).or_default().push(proposal);
        }
        for members in reviews.into_values() {
            let is_sound = |it: &Proposal| {
                workspace.restored_skills().all(|(name, _)| *name != it.patch.skill)
            };
            let base = base.filter(|_| members.iter().all(is_sound));
            outcome = outcome.and(self.watch(members, base).await);
        }
        outcome
    }

    /// `members` share a branch and a pull request.
    async fn watch(&self, mut members: Vec<Proposal>, base: Option<&str>) -> Result<()> {
        let (branch, is_stale) = (members[0].branch.clone(), members.iter().any(|it| it.is_stale));
        let is_unpublished = members.iter().any(|it| it.location.is_err());
        let Some((remote, number)) = self.remote.as_ref().zip(members[0].pull_request) else {
            return if is_unpublished || is_stale { self.publish(members).await } else { Ok(()) };
        };
        if is_unpublished {
            return self.publish(members).await;
        }
        let state = remote.state(number).await?;
        let stage = if state == PrState::Closed { Stage::Declined } else { Stage::Waiting };
        let has_moved = |it: &Proposal| {
            base.is_some() && [&it.base, &it.moved_base].iter().all(|it| it.as_deref() != base)
        };
        let needs_a_push = state == PrState::Open && (is_stale || members.iter().any(has_moved));
        let may_push = needs_a_push && remote.is_untouched(&branch).await?;
        for member in members.iter_mut().filter(|it| needs_a_push || it.stage != stage) {
            if stage == Stage::Declined {
                remote.drop_pictures(member).await;
                member.picture_links.clear();
            }
            match base.filter(|_| needs_a_push && has_moved(member)).map(str::to_owned) {
                None => {}
                moved if may_push => member.moved_base = moved,
                moved => (member.base, member.moved_base) = (moved, None),
            }
            (member.stage, member.is_stale) = (stage.clone(), member.is_stale && may_push);
            self.save(member.clone()).await?;
        }
        if is_stale && may_push { self.publish(members).await } else { Ok(()) }
    }

    /// Those that this monitor is to prove on `base`.
    fn behind(&self, job: &Job, base: &str) -> Vec<Proposal> {
        let is_its = |it: &Proposal| match it.patch.aim {
            Aim::Heal => it.cover_of(job).is_some(),
            _ => job.setup.label.as_ref() == Some(&it.monitor),
        };
        let mut own = self.applying(&job.flow);
        own.retain(|it| it.is_waiting() && is_its(it));
        if own.iter().any(|it| it.moved_base.as_deref() == Some(base)) { own } else { Vec::new() }
    }

    pub fn left_behind(&self, job: &Job, base: &str) -> Option<Proved> {
        proved(self.behind(job, base))
    }

    /// `replays` is how many the patches have passed on `base`. With none, they stay where they are.
    pub async fn note_proof(&self, job: &Job, base: &str, replays: Option<usize>) -> Result<()> {
        let (Some(remote), _working) = (&self.remote, self.work().await?) else {
            return Ok(());
        };
        for skill in self.behind(job, base).into_iter().map(|it| it.patch.skill) {
            let Some(mut proposal) = self.get(&skill) else { continue };
            if proposal.moved_base.take().as_deref() != Some(base) {
                continue;
            }
            proposal.base = Some(base.into());
            // The next poll publishes it, unless a person has closed it or worked on it by then.
            if replays.is_some() && remote.mirror.head().await? == base {
                (proposal.replays_on_base, proposal.is_stale) = (replays, true);
                tracing::info!(skill, base, "patch proved again");
            }
            self.save(proposal).await?;
        }
        Ok(())
    }

    /// For a monitor that passes without its patches again.
    pub async fn withdraw(&self, job: &Job) -> Result<()> {
        let _working = self.work().await?;
        self.release(job, |_| true).await
    }

    /// Ends the monitor's need for some of its patches. One that no other needs is closed.
    pub(super) async fn release(
        &self,
        job: &Job,
        is_meant: impl Fn(&Proposal) -> bool,
    ) -> Result<()> {
        for mut proposal in self.heals(&job.flow).into_iter().filter(|it| is_meant(it)) {
            if !proposal.keep_covers(|cover| !cover.is_for(job)) {
                continue;
            }
            if !proposal.covers().is_empty() {
                self.save(proposal).await?;
            } else if let Err(error) = self.retire(proposal, SITE_WENT_BACK).await {
                tracing::warn!(error = format!("{error:#}"), "the pull request is not closed yet");
            }
        }
        Ok(())
    }

    /// A person has asked for a fix again.
    pub async fn forget_declined(&self, flow: &Flow) -> Result<()> {
        let _working = self.work().await?;
        let known = flow.skills().filter_map(|skill| self.get(&skill.name));
        for proposal in known.filter(|it| it.stage == Stage::Declined).collect::<Vec<_>>() {
            self.forget(&proposal.patch.skill).await?;
        }
        Ok(())
    }

    /// Its review goes on without it, unless it was the last one there.
    async fn retire(&self, mut proposal: Proposal, note: &str) -> Result<()> {
        let mate =
            self.mates(&proposal).pop().filter(|it| it.pull_request == proposal.pull_request);
        let mut is_shown = false;
        match (mate, self.remote.as_ref().zip(proposal.pull_request)) {
            (Some(mate), _) => self.save(Proposal { is_stale: true, ..mate }).await?,
            (None, Some((remote, number))) => {
                let note =
                    if let Stage::Closing(own) = &proposal.stage { own } else { note }.to_owned();
                // Stored first, so that after a crash our own closing is not taken for a person's.
                proposal.stage = Stage::Closing(note.clone());
                self.save(proposal.clone()).await?;
                is_shown = !remote.close(&proposal.branch, number, &note).await?;
            }
            (None, None) => {
                let _ =
                    std::fs::remove_file(local::patch_file(&self.patch_folder, &proposal.branch));
            }
        }
        if let Some(remote) = self.remote.as_ref().filter(|_| !is_shown) {
            remote.drop_pictures(&proposal).await;
        }
        self.forget(&proposal.patch.skill).await
    }
}

fn is_outdated(Proposal { patch, .. }: &Proposal, workspace: &Workspace) -> bool {
    match workspace.skill(&patch.skill) {
        Some(skill) => !patch.applies_to(skill),
        None => workspace.skill_names().any(|name| name == patch.skill) == patch.is_new_skill(),
    }
}
