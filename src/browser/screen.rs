//! A context as a person sees it from afar.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio::sync::mpsc;

use super::connection::Connection;
use super::context::Context;
use super::state::Shared;

/// Between two pictures for a viewer.
const PACE: Duration = Duration::from_millis(80);

#[derive(Clone)]
pub struct Screen {
    pub(super) connection: Connection,
    pub(super) shared: Arc<Shared>,
}

/// JPEGs, each unlike the one before, until the run ends.
pub type Viewer = mpsc::Receiver<Vec<u8>>;

impl Context {
    pub fn screen(&self) -> Screen {
        Screen { connection: self.browser.connection.clone(), shared: self.shared.clone() }
    }
}

impl Screen {
    pub fn is_open(&self) -> bool {
        !self.shared.ended.is_cancelled()
    }

    /// The browser's own cast would be smoother, and cannot be masked.
    pub fn viewer(&self) -> Viewer {
        let (screen, (pictures, viewer)) = (self.clone(), mpsc::channel(1));
        tokio::spawn(async move {
            let (options, mut last) = (json!({ "format": "jpeg", "quality": 70 }), Vec::new());
            while screen.is_open() && !pictures.is_closed() {
                if let Some(picture) = screen.capture(&options).await.filter(|it| *it != last) {
                    last.clone_from(&picture);
                    let _ = pictures.send(picture).await;
                }
                tokio::time::sleep(PACE).await;
            }
        });
        viewer
    }

    /// Without its query, which may hold what was typed.
    pub fn address(&self) -> String {
        let (secrets, state) = (self.secrets(), self.shared.state());
        let url = state.frames.get(&state.tab).map_or("", |frame| &frame.url);
        secrets.redact(url.split(['?', '#']).next().unwrap_or_default())
    }

    /// A person follows a popup, where a run waits for a `tab` step.
    pub(super) fn session(&self) -> Option<String> {
        let state = self.shared.state();
        let tab = if state.typed.is_some() { state.tabs.last()? } else { &state.tab };
        Some(state.frames.get(tab)?.session.clone())
    }
}
