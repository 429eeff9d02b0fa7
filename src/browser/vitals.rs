//! The Web Vitals that each tab's documents report as they go.

use serde_json::json;
use tokio::time::Instant;

use super::connection::{Message, text};
use super::context::Context;
use super::state::State;
use crate::run::Vitals;

pub(super) const BINDING: &str = "skillwatchVitals";
const MOST_PAGES: usize = 100;

pub(super) fn note(state: &mut State, event: &Message) {
    let world = event.params["executionContextId"].as_i64();
    let mut frames = state.frames.values();
    let frame = frames.find(|frame| frame.session == event.session && frame.world == world);
    let (Some(frame), Ok(vitals)) = (frame, serde_json::from_str(text(&event.params["payload"])))
    else {
        return;
    };
    match state.vitals.iter_mut().find(|(document, _)| *document == frame.document) {
        Some((_, known)) => *known = vitals,
        None => state.vitals.push((frame.document.clone(), vitals)),
    }
    if state.vitals.len() > MOST_PAGES {
        state.vitals.remove(0);
    }
}

impl Context {
    /// Lets the current page report what it has yet to. With `is_checked`, that includes what it
    /// paints until it has loaded.
    pub async fn await_vitals(&self, is_checked: bool, deadline: Instant) {
        let left = deadline.saturating_duration_since(Instant::now()).as_millis() as u64;
        let _ = self
            .invoke(&self.tab(), "awaitVitals", &[json!(is_checked), json!(left)], deadline)
            .await;
    }

    pub fn final_vitals(&self) -> Option<Vitals> {
        let state = self.shared.state();
        let current = &state.frames.get(&state.tab)?.document;
        state.vitals.iter().find(|(document, _)| document == current).map(|it| it.1.clone())
    }

    /// The current page's are the last. Their addresses are not redacted.
    pub fn vitals(&self) -> Vec<Vitals> {
        let state = self.shared.state();
        let (mut all, current) = (state.vitals.clone(), state.frames.get(&state.tab));
        all.sort_by_key(|(document, _)| current.is_some_and(|tab| tab.document == *document));
        all.into_iter().map(|(_, vitals)| vitals).collect()
    }
}
