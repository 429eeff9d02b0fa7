//! Looks at a step's elements before it acts, to take its fingerprint.

use super::attempt::Attempt;
use super::pilot::Turn;
use crate::browser::Patience;
use crate::run::Halt;
use crate::skill::{Action, Step};

impl Attempt<'_> {
    pub(super) async fn observe_and_act(
        &mut self,
        turn: Turn<'_>,
        _step: &Step,
        action: &Action,
        patience: Patience,
    ) -> Result<(), Halt> {
        self.act(turn.skill, action, patience).await
    }
}
