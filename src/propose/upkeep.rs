//! Keeps each proposal in step with what people, the site and the base branch do.

use anyhow::Result;

use super::{Proposal, Proposer};
use crate::config::Workspace;
use crate::forge::PrState;
use crate::heal::SkillPatch;
use crate::skill::Flow;

const SKILL_CHANGED: &str =
    "The skill has changed on the base branch, so this patch no longer applies.";
const SITE_WENT_BACK: &str = "The site has gone back, and the skill passes without this patch.";

impl Proposer {
    /// Catches up with merges, closings and edits, and tries again what could not be done.
    pub async fn reconcile(&self, workspace: &Workspace, base: Option<&str>) -> Result<()> {
        let (_working, mut outcome) = (self.work().await?, Ok(()));
        for mut proposal in self.all() {
            if let Some(heir) = heir(workspace, &proposal) {
                proposal.monitor = heir;
                self.save(proposal.clone()).await?;
            }
            let name = proposal.patch.skill.as_str();
            let is_outdated = match workspace.skill(name) {
                Some(skill) => !proposal.patch.applies_to(skill),
                None => {
                    workspace.skill_names().any(|other| other == name)
                        == proposal.patch.is_new_skill()
                }
            };
            let is_sound = workspace.restored_skills().all(|(other, _)| other != name);
            let done = if is_outdated || proposal.closing_note.is_some() {
                self.retire(proposal, SKILL_CHANGED).await
            } else if proposal.location.is_err() {
                self.publish(proposal).await
            } else {
                self.watch(proposal, base.filter(|_| is_sound)).await
            };
            outcome = outcome.and(done);
        }
        outcome
    }

    async fn watch(&self, mut proposal: Proposal, base: Option<&str>) -> Result<()> {
        let Some((remote, number)) = self.remote.as_ref().zip(proposal.pull_request) else {
            return Ok(());
        };
        let state = remote.state(number).await?;
        let is_declined = state == PrState::Closed;
        let is_seen = [&proposal.base, &proposal.moved_base].iter().any(|it| it.as_deref() == base);
        match base.filter(|_| state == PrState::Open && !is_seen).map(str::to_owned) {
            None if is_declined == proposal.is_declined => return Ok(()),
            None => {}
            moved if remote.is_untouched(&proposal.branch).await? => proposal.moved_base = moved,
            moved => (proposal.base, proposal.moved_base) = (moved, None),
        }
        self.save(Proposal { is_declined, ..proposal }).await
    }

    /// The flow's patches, and whether a model made any, if this monitor is to prove them on `base`.
    pub fn left_behind(
        &self,
        flow: &Flow,
        monitor: &str,
        base: &str,
    ) -> Option<(Vec<SkillPatch>, bool)> {
        let waiting: Vec<_> =
            self.applying(flow).into_iter().filter(Proposal::is_waiting).collect();
        let is_behind =
            |it: &Proposal| it.monitor == monitor && it.moved_base.as_deref() == Some(base);
        let by_model = waiting.iter().any(|proposal| proposal.by_model);
        let is_any_behind = waiting.iter().any(is_behind);
        is_any_behind.then(|| (waiting.into_iter().map(|it| it.patch).collect(), by_model))
    }

    /// `replays` is how many the patches have passed on `base`. With none, they stay where they are.
    pub async fn rebuild(&self, flow: &Flow, base: &str, replays: Option<usize>) -> Result<()> {
        let (Some(remote), _working) = (&self.remote, self.work().await?) else {
            return Ok(());
        };
        for mut proposal in self.applying(flow) {
            let Some(number) = proposal.pull_request else { continue };
            if proposal.moved_base.take().as_deref() != Some(base) {
                continue;
            }
            // If the forge fails now, it is the next poll that answers which asks for another proof.
            self.save(proposal.clone()).await?;
            proposal.base = Some(base.into());
            if replays.is_some()
                && remote.head().await? == base
                && remote.state(number).await? == PrState::Open
            {
                proposal.replays_on_base = replays;
                remote.publish(&mut proposal).await?;
                tracing::info!(skill = proposal.patch.skill, base, "patch rebuilt");
            }
            self.save(proposal).await?;
        }
        Ok(())
    }

    /// For a flow that passes without its patches again.
    pub async fn withdraw(&self, flow: &Flow) -> Result<()> {
        let _working = self.work().await?;
        for proposal in self.heals(flow) {
            if let Err(error) = self.retire(proposal, SITE_WENT_BACK).await {
                tracing::warn!(error = format!("{error:#}"), "the pull request is not closed yet");
            }
        }
        Ok(())
    }

    /// A person has asked for a fix again.
    pub async fn forget_declined(&self, flow: &Flow) -> Result<()> {
        for proposal in self.applying(flow).into_iter().filter(|proposal| proposal.is_declined) {
            let _working = self.work().await?;
            self.forget(&proposal.patch.skill).await?;
        }
        Ok(())
    }

    async fn retire(&self, mut proposal: Proposal, note: &str) -> Result<()> {
        if let Some((remote, number)) = self.remote.as_ref().zip(proposal.pull_request) {
            let note = proposal.closing_note.get_or_insert_with(|| note.into()).clone();
            // Stored first, so that after a crash our own closing is not taken for a person's.
            self.save(proposal.clone()).await?;
            remote.close(&proposal.branch, number, &note).await?;
        }
        self.forget(&proposal.patch.skill).await
    }
}

/// A monitor that can look after the patch, if the one that needed it is gone or renamed.
fn heir(workspace: &Workspace, proposal: &Proposal) -> Option<String> {
    let mut monitors = workspace.monitors.iter();
    if monitors.clone().any(|monitor| monitor.name == proposal.monitor) {
        return None;
    }
    let uses_it =
        |skill: &str| workspace.flow(skill).is_ok_and(|it| it.get(&proposal.patch.skill).is_some());
    monitors.find(|monitor| uses_it(&monitor.skill)).map(|monitor| monitor.name.clone())
}
