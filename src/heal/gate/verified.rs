//! What the gate gives for patches that passed it.

use super::checks::Gate;
use super::gain::Gain;
use crate::heal::journal::Round;
use crate::heal::patch::{Author, SkillPatch};
use crate::llm::Spent;

/// Nothing but the gate can make one.
pub struct Verified {
    patches: Vec<SkillPatch>,
    proof: Vec<String>,
    by_model: bool,
    gain: Option<Gain>,
    rounds: Vec<Round>,
    spent: Spent,
}

impl Verified {
    pub(super) fn new(gate: Gate) -> Self {
        Self {
            patches: gate.patches.to_vec(),
            proof: gate.proof,
            by_model: gate.author == Author::Model,
            gain: gate.gain,
            rounds: Vec::new(),
            spent: gate.context.account.spent(),
        }
    }

    /// With the rounds that led to it, and what they cost.
    pub(in crate::heal) fn after(self, rounds: Vec<Round>, spent: Spent) -> Self {
        Self { rounds, spent, ..self }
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
        self.by_model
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
