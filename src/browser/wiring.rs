//! Holds input back until the page has wired its element up. Input is never sent a second time, as
//! nothing can show that the first had no effect.

use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;

use super::context::Context;
use super::input::mouse;
use super::page::{Found, Patience, Purpose};
use crate::run::{Halt, Listeners};
use crate::skill::Target;

const LONGEST_WAIT: Duration = Duration::from_secs(10);

impl Context {
    /// What a green run found on the next step's element.
    pub fn expect_listeners(&self, green: Option<Listeners>) {
        let mut state = self.shared.state();
        (state.green_listeners, state.found_listeners) = (green, None);
    }

    /// What the step's first input found on its element.
    pub fn found_listeners(&self) -> Option<Listeners> {
        self.shared.state().found_listeners
    }

    pub(super) async fn find_wired(
        &self,
        target: &Target,
        purpose: Purpose,
        patience: Patience,
    ) -> Result<Found, Halt> {
        let mut found = self.find(target, purpose, patience).await?;
        let limit = patience.halfway().min(Instant::now() + LONGEST_WAIT);
        let (mut may_get_wired, mut was_redrawn) = (true, false);
        let mut was_approached = false;
        while !self.is_wired(&found) && Instant::now() < limit {
            if !may_get_wired
                && (std::mem::replace(&mut was_approached, true)
                    || !self.loads_a_script_on_approach(&found, purpose, patience).await?)
            {
                break;
            }
            let habits = json!(self.shared.state().habits);
            let was_idle = self.is_idle(&self.shared.state());
            let answer = self.invoke(&found.frame, "mayGetWired", &[habits], limit).await?;
            may_get_wired =
                answer != Some(false.into()) || !was_idle || !self.is_idle(&self.shared.state());
            found = self.find(target, purpose, patience).await?;
            was_redrawn |= found.replaces_the_last;
        }
        let mut state = self.shared.state();
        // No count of listeners would tell the next run to wait for that.
        if !(was_redrawn && found.listeners.own == 0) {
            state.found_listeners.get_or_insert(found.listeners);
        }
        Ok(found)
    }

    /// A page may fetch a handler only once the pointer or the focus comes, as it is about to.
    async fn loads_a_script_on_approach(
        &self,
        found: &Found,
        purpose: Purpose,
        patience: Patience,
    ) -> Result<bool, Halt> {
        match purpose {
            Purpose::Click | Purpose::Toggle => {
                self.dispatch(vec![mouse("mouseMoved", found.point, None, 0)], patience).await?
            }
            Purpose::Fill => {
                _ = self.invoke(&found.frame, "focusChosen", &[], patience.deadline).await?
            }
            _ => return Ok(false),
        }
        self.invoke(&found.frame, "nextFrame", &[], patience.deadline).await?;
        Ok(self.traffic().lock().awaits_a_script())
    }

    fn is_wired(&self, found: &Found) -> bool {
        let state = self.shared.state();
        match state.green_listeners.filter(|_| state.found_listeners.is_none()) {
            // With no listener of its own to go by, any script may yet draw it anew.
            Some(green) => {
                found.listeners.reach(green)
                    && (green.own > 0
                        || found.is_plain_link
                        || !self.traffic().lock().awaits_a_script())
            }
            None => {
                found.listeners.own > 0
                    || found.is_plain_link
                        && !found.is_loading
                        && !self.traffic().lock().awaits_a_script()
            }
        }
    }
}
