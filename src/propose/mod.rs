//! Puts a proved patch before its owner: as a pull request, or else a local branch or a file.

mod address;
mod body;
mod cover;
mod harness;
mod local;
mod mirror;
mod pictures;
mod proposal;
mod publish;
mod push;
mod remote;
mod review;
pub mod suggestion;
mod upkeep;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::RwLock;

use anyhow::Result;
pub use body::PrContext;
pub use cover::Cover;
pub use harness::harness;
pub use proposal::{Pending, Pictures};
use proposal::{Proposal, Stage, branch};
pub use publish::Proposed;
pub use remote::Remote;
use tokio::sync::Mutex;

use crate::config::Settings;
use crate::heal::{Aim, Proved};
use crate::incident::Fix;
use crate::notify::Concern;
use crate::replay::Job;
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

    /// The patches of the job's skills that are proved on its monitor.
    pub fn pending(&self, job: &Job) -> Option<Pending> {
        let covered = |it: Proposal| Some((it.cover_of(job)?, it));
        let (covers, heals): (Vec<_>, Vec<_>) =
            self.heals(&job.flow).into_iter().filter_map(covered).unzip();
        let locations: Result<Vec<String>, String> =
            heals.iter().map(|it| it.location.clone()).collect();
        let location = locations.map(|mut all| {
            all.dedup();
            all.join(" and ")
        });
        let diff = heals.iter().map(|proposal| proposal.patch.diff()).collect();
        let thread = covers.iter().find_map(|cover| cover.thread.clone());
        let is_split = covers.iter().any(|cover| cover.is_split);
        let heal = heals.iter().filter_map(|it| it.heal.clone()).max();
        let (fix, is_rehearsed) =
            (Fix { diff, location, thread, heal }, job.flow.is_irreversible());
        Some(Pending { fix, is_split, is_rehearsed, proved: proved(heals)? })
    }

    /// All that wait for the flow's skills, whomever they are proved on.
    pub fn waiting(&self, flow: &Flow) -> Option<Proved> {
        proved(self.heals(flow))
    }

    /// Those of other skills that are proved on this site, the newest first.
    pub fn precedents(&self, flow: &Flow, site: &str) -> Vec<Proved> {
        let mut all = self.all();
        all.retain(|it| {
            it.is_waiting_heal()
                && flow.get(&it.patch.skill).is_none()
                && it.covers().iter().any(|cover| cover.site == site)
        });
        all.sort_by_key(|it| std::cmp::Reverse(it.proposed_at));
        all.into_iter().filter_map(|it| proved(vec![it])).collect()
    }

    /// The reason, if a person has turned down the fix for the failure with this signature.
    pub fn declined(&self, flow: &Flow, failure: &str) -> Option<String> {
        let answers = |it: &Proposal| {
            it.stage == Stage::Declined && it.failures.iter().any(|own| own == failure)
        };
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
        let is_offer = |it: &Proposal| it.is_waiting() && it.patch.aim != Aim::Heal;
        self.all().into_iter().filter(is_offer).filter_map(offer).collect()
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
        self.applying(flow).into_iter().filter(Proposal::is_waiting_heal).collect()
    }

    /// Those that wait in one review with it.
    fn mates(&self, proposal: &Proposal) -> Vec<Proposal> {
        let is_mate = |it: &Proposal| {
            it.is_waiting()
                && it.branch == proposal.branch
                && it.patch.skill != proposal.patch.skill
        };
        self.all().into_iter().filter(is_mate).collect()
    }

    async fn save(&self, proposal: Proposal) -> Result<()> {
        let (skill, _changing) = (proposal.patch.skill.clone(), self.revision.lock().await);
        self.store.save_proposal(&skill, &proposal).await?;
        self.proposals.write().expect("no panic holds this lock").insert(skill, proposal);
        Ok(())
    }

    async fn forget(&self, skill: &str) -> Result<()> {
        let _changing = self.revision.lock().await;
        self.store.forget_proposal(skill).await?;
        self.proposals.write().expect("no panic holds this lock").remove(skill);
        Ok(())
    }
}

fn proved(proposals: Vec<Proposal>) -> Option<Proved> {
    let by_model = proposals.iter().any(|proposal| proposal.by_model);
    let patches: Vec<_> = proposals.into_iter().map(|proposal| proposal.patch).collect();
    (!patches.is_empty()).then_some(Proved { patches, by_model })
}
