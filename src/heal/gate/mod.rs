//! Stands between every patch and its pull request, whoever proposed it. It trusts nothing that
//! the proposer says: it reads the patched text afresh, and watches it run. It changes no fingerprint.

mod alternatives;
mod checks;
mod control;
mod detour;
mod drafts;
mod gain;
mod literals;
mod notes;
mod peers;
mod policy;
mod prover;
mod review;
mod verified;

use anyhow::Result;
pub use checks::{Claim, ProseFollower, Refusal};
use checks::{Gate, Stop};
pub use literals::{check_literals, names_a_secret};
pub use peers::{Peer, try_on_peers};
pub use policy::{Policy, allowance_for, may_drop, may_drop_wait};
pub use verified::Verified;

use super::context::HealContext;
use super::journal::HealEvent;
use super::question::Question;

pub enum Ruling {
    Verified(Verified),
    Unsure(Vec<Question>),
    Refused { reason: String, kind: Refusal },
}

pub async fn verify(context: &HealContext<'_>, claim: Claim<'_>) -> Result<Ruling> {
    (context.progress)(HealEvent::Proving);
    let mut gate = Gate::new(context, &claim);
    let checked = gate.check().await;
    rule(gate, checked)
}

/// For patches that have passed the gate on another monitor.
pub async fn verify_here_too(context: &HealContext<'_>, claim: Claim<'_>) -> Result<Ruling> {
    let mut gate = Gate::new(context, &claim);
    let checked = gate.check_runs().await;
    rule(gate, checked)
}

fn rule(gate: Gate, checked: Result<(), Stop>) -> Result<Ruling> {
    let refusal = match &checked {
        Err(Stop::Refused { reason, .. }) => Some(&**reason),
        Err(Stop::Unsure(questions)) => questions.first().map(|it| &*it.text),
        _ => None,
    };
    (gate.context.progress)(HealEvent::Gated { held: &gate.proof, refusal });
    match checked {
        Ok(()) => Ok(Ruling::Verified(Verified::new(gate))),
        Err(Stop::Unsure(questions)) => Ok(Ruling::Unsure(questions)),
        Err(Stop::Refused { reason, kind }) => Ok(Ruling::Refused { reason, kind }),
        Err(Stop::Machinery(error)) => Err(error),
    }
}

/// Whether patches that passed the gate earlier pass one more of its runs.
pub async fn still_holds(context: &HealContext<'_>, claim: Claim<'_>) -> Result<bool> {
    match Gate::new(context, &claim).run_once_more().await {
        Err(Stop::Machinery(error)) => Err(error),
        run => Ok(run.is_ok()),
    }
}
