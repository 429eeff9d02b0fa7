//! Puts a proved patch before its owner: as a pull request, or else a local branch or a file.

mod address;
mod body;
mod local;
mod proposal;
mod remote;
pub mod suggestion;
mod upkeep;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::RwLock;

use anyhow::{Result, ensure};
pub use body::PrContext;
use chrono::{TimeDelta, Utc};
pub use proposal::Pictures;
use proposal::{Pending, Proposal, branch};
pub use remote::Remote;
use tokio::sync::Mutex;

use crate::config::Settings;
use crate::heal::{Aim, SkillPatch, Verified};
use crate::incident::Fix;
use crate::notify::Concern;
use crate::skill::Flow;
use crate::store::{Lease, Store};

/// Why a patch is not up for review, until the first try to put it there.
const JUST_PROVED: &str = "it has only just been proved";

pub struct Proposer {
    store: Store,
    root: PathBuf,
    patch_folder: PathBuf,
    remote: Option<Remote>,
    /// As in the store, by skill.
    proposals: RwLock<BTreeMap<String, Proposal>>,
    /// The store's revision that they were read at. Held while they change.
    revision: Mutex<Option<i64>>,
}

impl Proposer {
    pub fn new(settings: &Settings, store: Store) -> Result<Self> {
        let remote = settings.repo.as_ref().map(|repo| Remote::new(repo, settings.mirror()));
        Ok(Self {
            store,
            root: settings.root.clone(),
            patch_folder: settings.state.join("patches"),
            remote: remote.transpose()?,
            proposals: RwLock::default(),
            revision: Mutex::default(),
        })
    }

    /// Catches up with what other replicas have proposed. A patch that one of them is about to
    /// publish stays out of sight, or its owner would hear that it has no pull request.
    pub async fn refresh(&self) -> Result<()> {
        if !self.store.is_shared() {
            return Ok(());
        }
        let latest = Some(self.store.proposals_revision().await?);
        let mut revision = self.revision.lock().await;
        if *revision != latest {
            let shown = |stored: Proposal| match &stored.location {
                Err(reason) if reason == JUST_PROVED => self.get(&stored.patch.skill),
                _ => Some(stored),
            };
            self.replace_all(self.store.proposals().await?.into_iter().filter_map(shown).collect());
            *revision = latest;
        }
        Ok(())
    }

    /// Held while the mirror or the forge is worked on.
    async fn work(&self) -> Result<Lease> {
        let lease = self.store.lease("proposing").await?;
        let _changing = self.revision.lock().await;
        self.replace_all(self.store.proposals().await?);
        Ok(lease)
    }

    fn replace_all(&self, proposals: Vec<Proposal>) {
        let by_skill = proposals.into_iter().map(|it| (it.patch.skill.clone(), it));
        *self.proposals.write().expect("no panic holds this lock") = by_skill.collect();
    }

    /// Brings the mirror up to the branch's head, and gives that commit.
    pub async fn fetch(&self) -> Result<Option<String>> {
        let _working = self.work().await?;
        match &self.remote {
            Some(remote) => remote.fetch().await.map(Some),
            None => Ok(None),
        }
    }

    pub fn pending(&self, flow: &Flow) -> Option<Pending> {
        let heals = Some(self.heals(flow)).filter(|heals| !heals.is_empty())?;
        let locations: Result<Vec<String>, String> =
            heals.iter().map(|it| it.location.clone()).collect();
        let diff = heals.iter().map(|proposal| proposal.patch.diff()).collect();
        Some(Pending {
            by_model: heals.iter().any(|proposal| proposal.by_model),
            fix: Fix { diff, location: locations.map(|all| all.join(" and ")) },
            patches: heals.into_iter().map(|proposal| proposal.patch).collect(),
        })
    }

    /// Whether a heal of the flow was found for this monitor.
    pub fn is_healed_for(&self, flow: &Flow, monitor: &str) -> bool {
        self.heals(flow).iter().any(|proposal| proposal.monitor == monitor)
    }

    /// The reason, if a person has turned down the fix for the failure with this signature.
    pub fn declined(&self, flow: &Flow, failure: &str) -> Option<String> {
        let answers =
            |it: &Proposal| it.is_declined && it.failures.iter().any(|own| own == failure);
        self.applying(flow).into_iter().find(answers).map(|it| it.why_declined())
    }

    /// Whether a patch for one of its skills is open, or was turned down.
    pub fn has_offered(&self, flow: &Flow) -> bool {
        flow.skills().any(|skill| self.get(&skill.name).is_some())
    }

    /// Where a skill's patch waits, or why it is not there yet.
    pub fn location(&self, skill: &str) -> Option<Result<String, String>> {
        self.get(skill).filter(Proposal::is_waiting).map(|proposal| proposal.location)
    }

    /// The published patches that heal nothing, each with its monitor and whoever asked for it.
    pub fn offers(&self) -> Vec<(String, Option<String>, Concern)> {
        let offer = |Proposal { patch, monitor, asked_by, title, location, .. }| {
            let (diff, drafts_contract) = (patch.diff(), body::drafts_contract(&patch));
            let (location, is_new) = (location.ok()?, patch.is_new_skill());
            Some((
                monitor,
                asked_by,
                Concern::Offer { title, location, diff, drafts_contract, is_new },
            ))
        };
        self.all().into_iter().filter(|it| it.patch.aim != Aim::Heal).filter_map(offer).collect()
    }

    /// Gives the reason if a person has turned this very patch down. The pictures are taken only
    /// if there is a pull request to show them in.
    pub async fn propose(
        &self,
        verified: &Verified,
        pr: &PrContext<'_>,
        pictures: impl Future<Output = Pictures>,
    ) -> Result<Option<String>> {
        let _working = self.work().await?;
        let known = |patch: &SkillPatch| {
            let known = self.get(&patch.skill).filter(|known| known.closing_note.is_none());
            known.filter(|known| known.patch.files().first() == patch.files().first())
        };
        let declined = verified.patches().iter().filter_map(known).find(|known| known.is_declined);
        if let Some(mut declined) = declined {
            let reason = declined.why_declined();
            declined.failures.extend(pr.failure.clone());
            return self.save(declined).await.map(|()| Some(reason));
        }
        let mut proposals = Vec::new();
        for patch in verified.patches().iter().filter(|patch| known(patch).is_none()) {
            let proposal = self.draw_up(patch, verified, pr)?;
            // Stored first, so that a crash while it is pushed does not lose it.
            self.store.save_proposal(&patch.skill, &proposal).await?;
            tracing::info!(skill = patch.skill, "patch proved");
            proposals.push(proposal);
        }
        let are_shown =
            !proposals.is_empty() && self.remote.as_ref().is_some_and(Remote::shows_pictures);
        let pictures = if are_shown { pictures.await.encoded() } else { BTreeMap::new() };
        for proposal in proposals {
            self.publish(Proposal { pictures: pictures.clone(), ..proposal }).await?;
        }
        Ok(None)
    }

    fn draw_up(&self, patch: &SkillPatch, verified: &Verified, pr: &PrContext) -> Result<Proposal> {
        let earlier = self.get(&patch.skill).filter(|earlier| !earlier.is_declined);
        Ok(Proposal {
            patch: patch.clone(),
            by_model: verified.by_model(),
            monitor: pr.monitor.into(),
            asked_by: pr.asked_by.map(str::to_owned),
            failures: pr.failure.iter().cloned().collect(),
            title: body::title(patch),
            body: body::body(patch, verified, pr)?,
            reviewer: pr.reviewer.map(str::to_owned),
            pictures: BTreeMap::new(),
            picture_links: BTreeMap::new(),
            location: Err(JUST_PROVED.into()),
            pull_request: earlier.as_ref().and_then(|earlier| earlier.pull_request),
            branch: earlier.map_or_else(|| branch(&patch.skill), |earlier| earlier.branch),
            base: pr.base.clone(),
            moved_base: None,
            replays_on_base: None,
            is_declined: false,
            closing_note: None,
        })
    }

    async fn publish(&self, mut proposal: Proposal) -> Result<()> {
        let published = match &self.remote {
            Some(remote) => self.publish_within_limits(remote, &mut proposal).await,
            None => local::publish(&self.root, &self.patch_folder, &proposal).await,
        };
        let (skill, location) = (&proposal.patch.skill, published.map_err(|it| format!("{it:#}")));
        match &location {
            Ok(location) => tracing::info!(skill, location, "patch proposed"),
            Err(_) if location == proposal.location => {}
            Err(error) => tracing::warn!(skill, error, "the patch could not be proposed"),
        }
        self.save(Proposal { location, ..proposal }).await
    }

    async fn publish_within_limits(
        &self,
        remote: &Remote,
        proposal: &mut Proposal,
    ) -> Result<String> {
        let (earlier, now) = (proposal.pull_request, Utc::now());
        if earlier.is_none() {
            let (most_open, most_per_hour) = (remote.repo.max_open, remote.repo.max_per_hour);
            let open =
                self.all().into_iter().filter(|it| it.is_waiting() && it.pull_request.is_some());
            ensure!(
                open.count() < most_open as usize,
                "as many pull requests are open as `repo.max_open` allows, which is {most_open}"
            );
            ensure!(
                self.store.openings_since(now - TimeDelta::hours(1)).await? < most_per_hour.into(),
                "as many pull requests were opened in the last hour as `repo.max_per_hour` \
                 allows, which is {most_per_hour}"
            );
        }
        let location = remote.publish(proposal).await?;
        if proposal.pull_request != earlier {
            self.store.note_opening(now).await?;
        }
        Ok(location)
    }

    fn get(&self, skill: &str) -> Option<Proposal> {
        self.proposals.read().expect("no panic holds this lock").get(skill).cloned()
    }

    fn all(&self) -> Vec<Proposal> {
        self.proposals.read().expect("no panic holds this lock").values().cloned().collect()
    }

    /// Those that were made for the flow's skills as they are.
    fn applying(&self, flow: &Flow) -> Vec<Proposal> {
        let applying = flow.skills().filter_map(|skill| {
            self.get(&skill.name).filter(|proposal| proposal.patch.applies_to(skill))
        });
        applying.collect()
    }

    fn heals(&self, flow: &Flow) -> Vec<Proposal> {
        let is_heal = |it: &Proposal| it.is_waiting() && it.patch.aim == Aim::Heal;
        self.applying(flow).into_iter().filter(is_heal).collect()
    }

    async fn save(&self, proposal: Proposal) -> Result<()> {
        let (skill, _changing) = (proposal.patch.skill.clone(), self.revision.lock().await);
        self.store.save_proposal(&skill, &proposal).await?;
        self.proposals.write().expect("no panic holds this lock").insert(skill, proposal);
        Ok(())
    }

    async fn forget(&self, skill: &str) -> Result<()> {
        let _ = std::fs::remove_file(local::patch_file(&self.patch_folder, skill));
        let _changing = self.revision.lock().await;
        self.store.forget_proposal(skill).await?;
        self.proposals.write().expect("no panic holds this lock").remove(skill);
        Ok(())
    }
}
