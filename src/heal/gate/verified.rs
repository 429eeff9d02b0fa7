//! What the gate gives for patches that passed it.

use std::collections::BTreeMap;

use super::checks::{Gain, Gate};
use crate::heal::journal::Round;
use crate::heal::patch::{Author, SkillPatch};
use crate::llm::Spent;

/// Nothing but the gate can make one.
#[derive(Clone)]
pub struct Verified {
    patches: Vec<SkillPatch>,
    proof: Vec<String>,
    author: Author,
    /// The other monitors that it concerns.
    peers: BTreeMap<PeerResult, Vec<String>>,
    is_split: bool,
    picture: Option<Vec<u8>>,
    gain: Option<Gain>,
    rounds: Vec<Round>,
    spent: Spent,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum PeerResult {
    Passes,
    /// It is irreversible, and its rehearsal passes.
    Rehearsed,
    FailsEitherWay,
    Untried(&'static str),
    Breaks(String),
}

impl Verified {
    pub(super) fn new(gate: Gate) -> Self {
        Self {
            patches: gate.patches.to_vec(),
            proof: gate.proof,
            author: gate.author,
            peers: BTreeMap::new(),
            is_split: gate.is_split,
            picture: gate.picture,
            gain: gate.gain,
            rounds: Vec::new(),
            spent: gate.context.account.spent(),
        }
    }

    /// With the rounds that led to it, and what they cost.
    pub(in crate::heal) fn after(self, rounds: Vec<Round>, spent: Spent) -> Self {
        Self { rounds, spent, ..self }
    }

    pub(super) fn with_peers(
        mut self,
        peers: BTreeMap<PeerResult, Vec<String>>,
        proof: Vec<String>,
    ) -> Self {
        self.proof.extend(proof);
        Self { peers, ..self }
    }

    pub(in crate::heal) fn on_a_split_site(self) -> Self {
        Self { is_split: true, ..self }
    }

    pub fn patches(&self) -> &[SkillPatch] {
        &self.patches
    }

    /// A sentence for each check.
    pub fn proof(&self) -> &[String] {
        &self.proof
    }

    pub fn diff(&self) -> String {
        self.patches.iter().map(SkillPatch::diff).collect()
    }

    pub fn by_model(&self) -> bool {
        self.author == Author::Model
    }

    pub(in crate::heal) fn author(&self) -> Author {
        self.author
    }

    /// Whether another monitor passed a run with it.
    pub fn passes_on(&self, monitor: &str) -> bool {
        let passing = [PeerResult::Passes, PeerResult::Rehearsed];
        passing.iter().filter_map(|it| self.peers.get(it)).flatten().any(|it| it == monitor)
    }

    /// Whether a merge might break a monitor. One that failed its try may pass its own runs, which
    /// have its session.
    pub(in crate::heal) fn leaves_some_untried(&self) -> bool {
        self.peers.keys().any(|it| *it != PeerResult::Passes)
    }

    pub(in crate::heal) fn is_untried_on(&self, monitor: &str) -> bool {
        let untried = self.peers.iter().filter(|(it, _)| matches!(it, PeerResult::Untried(_)));
        untried.flat_map(|(_, monitors)| monitors).any(|it| it == monitor)
    }

    /// Whether its monitor's site shows the old design and the new one in turn.
    pub fn is_split(&self) -> bool {
        self.is_split
    }

    /// A PNG of the page where the last replay ended.
    pub fn picture(&self) -> Option<&[u8]> {
        self.picture.as_deref()
    }

    pub fn rounds(&self) -> &[Round] {
        &self.rounds
    }

    pub fn spent(&self) -> Spent {
        self.spent
    }

    /// What was measured, for a patch that improves a skill.
    pub fn gain(&self) -> Option<&str> {
        Some(&self.gain.as_ref()?.said)
    }

    pub fn gains_more_than(&self, other: &Self) -> bool {
        self.gain
            .as_ref()
            .zip(other.gain.as_ref())
            .is_some_and(|(own, other)| own.ratio < other.ratio)
    }
}
