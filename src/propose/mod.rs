//! Puts a proved patch before its owner: as a pull request, or else a local branch or a file.

mod body;
mod local;
mod remote;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::RwLock;

use anyhow::Result;
pub use body::Occasion;
use remote::Remote;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;

use crate::config::{Settings, Workspace};
use crate::forge::Standing;
use crate::heal::{Aim, FileEdit, SkillPatch, Verified};
use crate::incident::Fix;
use crate::schedule::UsePending;
use crate::skill::Flow;
use crate::store::Store;

pub struct Proposer {
    store: Store,
    root: PathBuf,
    patch_folder: PathBuf,
    remote: Option<Remote>,
    /// As in the store, by skill.
    proposals: RwLock<BTreeMap<String, Proposal>>,
    /// Held while the mirror or the forge is worked on.
    working: Mutex<()>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Proposal {
    patch: SkillPatch,
    title: String,
    body: String,
    reviewer: Option<String>,
    /// Where it can be reviewed, or why it is not there yet.
    location: Result<String, String>,
    pull_request: Option<u64>,
    /// A person closed it.
    is_declined: bool,
    #[serde(default)]
    by_model: bool,
}

/// The mends of a flow that wait for review.
pub struct Pending {
    pub patches: Vec<SkillPatch>,
    pub by_model: bool,
    pub fix: Fix,
}

impl Pending {
    pub fn may_run(&self, rule: UsePending) -> bool {
        rule == UsePending::Always || rule == UsePending::ModelFree && !self.by_model
    }

    pub fn apply(&self, flow: &Flow) -> Option<Flow> {
        self.patches.iter().try_fold(flow.clone(), |flow, patch| patch.apply(flow).ok())
    }
}

impl Proposal {
    /// `workspace` is the folder's place in the repository.
    fn files(&self, workspace: &Path) -> Vec<(String, Option<String>, String)> {
        let file = |edit: FileEdit| {
            (workspace.join(edit.path).display().to_string(), edit.before, edit.after)
        };
        self.patch.files().into_iter().map(file).collect()
    }
}

/// One branch for each skill. Git allows neither `a` beside `a/b`, nor every character.
fn branch(skill: &str) -> String {
    let flat = skill.replace('/', "--");
    let safe = flat.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "-");
    let is_exact = safe == flat && !skill.contains("--");
    format!(
        "skillwatch/{safe}{}",
        if is_exact {
            String::new()
        } else {
            format!("-{}", hex::encode(&Sha256::digest(skill)[..3]))
        }
    )
}

impl Proposer {
    pub async fn new(settings: &Settings, store: Store) -> Result<Self> {
        let stored: Vec<Proposal> = store.proposals().await?;
        Ok(Self {
            store,
            root: settings.root.clone(),
            patch_folder: settings.state.join("patches"),
            remote: settings
                .repo
                .as_ref()
                .map(|repo| Remote::new(repo, settings.mirror()))
                .transpose()?,
            proposals: RwLock::new(
                stored
                    .into_iter()
                    .map(|proposal| (proposal.patch.skill.clone(), proposal))
                    .collect(),
            ),
            working: Mutex::default(),
        })
    }

    /// Brings the mirror up to the branch's head.
    pub async fn fetch(&self) -> Result<()> {
        let _working = self.working.lock().await;
        match &self.remote {
            Some(remote) => remote.fetch().await,
            None => Ok(()),
        }
    }

    fn get(&self, skill: &str) -> Option<Proposal> {
        self.proposals.read().expect("no panic holds this lock").get(skill).cloned()
    }

    /// The mends that wait for review, and that apply to the flow as it is.
    fn mends(&self, flow: &Flow) -> Vec<Proposal> {
        let applying = flow.skills().filter_map(|skill| {
            self.get(&skill.name).filter(|proposal| proposal.patch.applies_to(skill))
        });
        applying.filter(|it| !it.is_declined && it.patch.aim == Aim::Mend).collect()
    }

    pub fn pending(&self, flow: &Flow) -> Option<Pending> {
        let mends = Some(self.mends(flow)).filter(|mends| !mends.is_empty())?;
        let locations: Result<Vec<String>, String> =
            mends.iter().map(|it| it.location.clone()).collect();
        let diff = mends.iter().map(|proposal| proposal.patch.diff()).collect();
        Some(Pending {
            by_model: mends.iter().any(|proposal| proposal.by_model),
            fix: Fix { diff, location: locations.map(|all| all.join(" and ")) },
            patches: mends.into_iter().map(|proposal| proposal.patch).collect(),
        })
    }

    /// Whether a patch for one of its skills is open, or was turned down.
    pub fn has_offered(&self, flow: &Flow) -> bool {
        flow.skills().any(|skill| self.get(&skill.name).is_some())
    }

    /// Gives the reason if a person has turned this very patch down.
    pub async fn propose(
        &self,
        verified: &Verified,
        occasion: &Occasion<'_>,
    ) -> Result<Option<String>> {
        let _working = self.working.lock().await;
        let known = |patch: &SkillPatch| {
            self.get(&patch.skill)
                .filter(|known| known.patch.files().first() == patch.files().first())
        };
        if let Some(declined) =
            verified.patches().iter().filter_map(known).find(|known| known.is_declined)
        {
            let location = declined.location.unwrap_or_default();
            return Ok(Some(format!(
                "a person closed the fix for this failure ({location}), so it is neither run nor proposed again"
            )));
        }
        for patch in verified.patches().iter().filter(|patch| known(patch).is_none()) {
            let proposal = Proposal {
                patch: patch.clone(),
                title: body::title(patch),
                body: body::body(patch, verified, occasion)?,
                reviewer: occasion.reviewer.map(str::to_owned),
                location: Err("it has only just been proved".into()),
                pull_request: None,
                is_declined: false,
                by_model: verified.by_model(),
            };
            // Stored first, so that a crash while it is pushed does not lose it.
            self.store.save_proposal(&patch.skill, &proposal).await?;
            self.publish(proposal).await?;
        }
        Ok(None)
    }

    async fn publish(&self, mut proposal: Proposal) -> Result<()> {
        let published = match &self.remote {
            Some(remote) => remote.publish(&proposal).await,
            None => local::publish(&self.root, &self.patch_folder, &proposal)
                .await
                .map(|location| (location, None)),
        };
        match published {
            Ok((location, number)) => {
                tracing::info!(skill = proposal.patch.skill, location, "patch proposed");
                (proposal.location, proposal.pull_request) = (Ok(location), number);
            }
            Err(error) => {
                tracing::warn!(
                    skill = proposal.patch.skill,
                    error = format!("{error:#}"),
                    "the patch could not be proposed"
                );
                proposal.location = Err(format!("{error:#}"));
            }
        }
        self.save(proposal).await
    }

    async fn save(&self, proposal: Proposal) -> Result<()> {
        self.store.save_proposal(&proposal.patch.skill, &proposal).await?;
        self.proposals
            .write()
            .expect("no panic holds this lock")
            .insert(proposal.patch.skill.clone(), proposal);
        Ok(())
    }

    /// Catches up with merges, closings and edits, and tries again what could not be proposed.
    pub async fn reconcile(&self, workspace: &Workspace) -> Result<()> {
        let _working = self.working.lock().await;
        let all: Vec<Proposal> =
            self.proposals.read().expect("no panic holds this lock").values().cloned().collect();
        for mut proposal in all {
            let Some(skill) = workspace.skill(&proposal.patch.skill) else { continue };
            if !proposal.patch.applies_to(skill) {
                self.retire(
                    &proposal,
                    "The skill has changed on the base branch, so this patch no longer applies.",
                )
                .await?;
            } else if proposal.location.is_err() {
                self.publish(proposal).await?;
            } else if let Some((remote, number)) = self.remote.as_ref().zip(proposal.pull_request) {
                let is_closed = remote.standing(number).await? == Standing::Closed;
                if std::mem::replace(&mut proposal.is_declined, is_closed) != is_closed {
                    self.save(proposal).await?;
                }
            }
        }
        Ok(())
    }

    /// For a flow that passes without its patches again.
    pub async fn withdraw(&self, flow: &Flow) -> Result<()> {
        let _working = self.working.lock().await;
        for proposal in self.mends(flow) {
            self.retire(
                &proposal,
                "The site has gone back, and the skill passes without this patch.",
            )
            .await?;
        }
        Ok(())
    }

    async fn retire(&self, proposal: &Proposal, note: &str) -> Result<()> {
        let skill = &proposal.patch.skill;
        if let Some((remote, number)) = self.remote.as_ref().zip(proposal.pull_request) {
            remote.close(skill, number, note).await?;
        }
        let _ = std::fs::remove_file(local::patch_file(&self.patch_folder, skill));
        self.proposals.write().expect("no panic holds this lock").remove(skill);
        self.store.forget_proposal(skill).await
    }
}
