//! Stands between every patch and its pull request, whoever proposed it. It trusts nothing that
//! the proposer says: it reads the patched text afresh, and watches it run. It changes no fingerprint.

mod checks;
mod control;
mod detour;
mod drafts;
mod gain;
mod literals;
mod notes;
mod policy;
mod prover;
mod review;
mod verified;

use anyhow::Result;
pub use checks::{Claim, ProseFollower};
use checks::{Gate, Stop};
pub use literals::{check_literals, names_a_secret};
pub use policy::{Policy, may_drop};
pub use verified::Verified;

use super::context::HealContext;
use super::journal::HealEvent;
use super::question::Question;

pub enum Ruling {
    Verified(Verified),
    Unsure(Vec<Question>),
    Refused {
        reason: String,
        /// Another patch must not be tried, as when the site failed or the clean-up did.
        is_final: bool,
    },
}

pub async fn verify(context: &HealContext<'_>, claim: Claim<'_>) -> Result<Ruling> {
    let mut gate = Gate::new(context, &claim);
    let checked = gate.check(claim.others).await;
    let refusal = match &checked {
        Err(Stop::Refused { reason, .. }) => Some(&**reason),
        Err(Stop::Unsure(questions)) => questions.first().map(|it| &*it.text),
        _ => None,
    };
    (context.progress)(HealEvent::Gated { held: &gate.proof, refusal });
    match checked {
        Ok(()) => Ok(Ruling::Verified(Verified::new(gate))),
        Err(Stop::Unsure(questions)) => Ok(Ruling::Unsure(questions)),
        Err(Stop::Refused { reason, is_final }) => Ok(Ruling::Refused { reason, is_final }),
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
