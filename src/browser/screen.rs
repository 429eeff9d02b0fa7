//! A context as a person sees it from afar, and what they may do to it when it is lent to them.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::sync::mpsc;

use super::connection::Connection;
use super::context::Context;
use super::input::{keystroke, mouse};
use super::page::Point;
use super::state::Shared;
use crate::skill::{Button, Keystroke};

/// Between two pictures for a viewer.
const PACE: Duration = Duration::from_millis(80);
/// Shorter text turns up everywhere by chance.
const TELLING_CHARACTERS: usize = 3;

#[derive(Clone)]
pub struct Screen {
    pub(super) connection: Connection,
    pub(super) shared: Arc<Shared>,
}

/// JPEGs, each unlike the one before, until the run ends.
pub type Viewer = mpsc::Receiver<Vec<u8>>;

/// A place is a fraction of the picture's width and height.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Gesture {
    Move {
        x: f64,
        y: f64,
        is_held: bool,
    },
    Press {
        x: f64,
        y: f64,
        count: u32,
    },
    Release {
        x: f64,
        y: f64,
        count: u32,
    },
    Wheel {
        x: f64,
        y: f64,
        dx: f64,
        dy: f64,
    },
    /// As in a `press` step.
    Key {
        key: String,
    },
    Text {
        text: String,
    },
    Reload,
    Back,
}

impl Context {
    pub fn screen(&self) -> Screen {
        Screen { connection: self.browser.connection.clone(), shared: self.shared.clone() }
    }

    /// Until `take_back`, a person acts, who may visit any public host.
    pub fn lend(&self) {
        self.shared.state().typed = Some(vec![String::new()]);
        self.traffic().lock().lend();
    }

    /// Forgets what they did, and keeps what they typed out of the trace, as a secret. True if
    /// they typed anything.
    pub fn take_back(&self) -> bool {
        let mut state = self.shared.state();
        let mut traffic = self.traffic().lock();
        traffic.take_back();
        let typed = state.typed.take().unwrap_or_default();
        for text in typed.iter().filter(|text| text.trim().chars().count() >= TELLING_CHARACTERS) {
            traffic.secrets.add("typed", text.trim(), None);
        }
        state.console.clear();
        (state.is_settled, state.restless_since) = (false, None);
        typed.iter().any(|text| !text.is_empty())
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

    /// Does nothing unless the context is lent.
    pub fn apply(&self, gesture: Gesture) {
        let Some((session, (persona, _))) = self.session().zip(self.shared.persona.get()) else {
            return;
        };
        let mut state = self.shared.state();
        let Some(typed) = &mut state.typed else { return };
        note(typed, &gesture);
        let (width, height) = persona.viewport;
        let at = |x: f64, y: f64| Point { x: x * f64::from(width), y: y * f64::from(height) };
        let left = Some(Button::Left);
        let commands = match gesture {
            Gesture::Move { x, y, is_held } => {
                vec![mouse("mouseMoved", at(x, y), left.filter(|_| is_held), 0)]
            }
            Gesture::Press { x, y, count } => vec![mouse("mousePressed", at(x, y), left, count)],
            Gesture::Release { x, y, count } => vec![mouse("mouseReleased", at(x, y), left, count)],
            Gesture::Wheel { x, y, dx, dy } => {
                let (method, mut wheel) = mouse("mouseWheel", at(x, y), None, 0);
                (wheel["deltaX"], wheel["deltaY"]) = (dx.into(), dy.into());
                vec![(method, wheel)]
            }
            Gesture::Key { key } => Keystroke::parse(&key).iter().flat_map(keystroke).collect(),
            Gesture::Text { text } => vec![("Input.insertText", json!({ "text": text }))],
            Gesture::Reload => vec![("Page.reload", json!({}))],
            Gesture::Back => vec![("Runtime.evaluate", json!({ "expression": "history.back()" }))],
        };
        for (method, params) in commands {
            self.connection.send(&session, method, params);
        }
    }

    /// A person follows a popup, where a run waits for a `tab` step.
    pub(super) fn session(&self) -> Option<String> {
        let state = self.shared.state();
        let tab = if state.typed.is_some() { state.tabs.last()? } else { &state.tab };
        Some(state.frames.get(tab)?.session.clone())
    }
}

/// Keeps each stretch of typing, as a field would have it.
fn note(typed: &mut Vec<String>, gesture: &Gesture) {
    let Some(stretch) = typed.last_mut() else { return };
    match gesture {
        Gesture::Text { text } => stretch.push_str(text),
        Gesture::Key { key } if key.chars().count() == 1 => stretch.push_str(key),
        Gesture::Key { key } if key == "Backspace" => drop(stretch.pop()),
        Gesture::Key { .. } | Gesture::Press { .. } if !stretch.is_empty() => {
            typed.push(String::new());
        }
        _ => {}
    }
}
