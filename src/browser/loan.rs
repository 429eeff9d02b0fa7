//! A context that is lent to a person: what they may do to it, and what a picture cannot show them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::context::Context;
use super::input::{keystroke, mouse};
use super::page::Point;
use super::screen::Screen;
use super::state::State;
use crate::skill::{Button, Keystroke};
use crate::text::clip;

const MOST_CHARACTERS_SHOWN: usize = 500;

#[derive(Clone, Serialize)]
pub struct Loan {
    pub holder: String,
    /// What the run needs help with.
    pub stuck: String,
    pub until: DateTime<Utc>,
}

/// An `alert`, a `confirm` or a `prompt` that waits for the person.
#[derive(Clone, Serialize)]
pub struct Dialog {
    #[serde(skip)]
    pub session: String,
    pub kind: String,
    pub message: String,
}

/// The `<select>` that has the focus. The browser's own list is outside the page, and takes no input of ours.
#[derive(Deserialize, Serialize)]
pub struct DropDown {
    options: Vec<DropDownOption>,
    /// -1 for none.
    chosen: i64,
}

#[derive(Deserialize, Serialize)]
struct DropDownOption {
    label: String,
    is_disabled: bool,
}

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
    Forward,
    /// The option at this place in the `DropDown`.
    Choose {
        index: usize,
    },
    /// To the `Dialog`.
    Answer {
        accepts: bool,
        text: String,
    },
}

impl Context {
    /// Until `take_back`, a person acts, who may visit any public host.
    pub fn lend(&self, loan: Loan) {
        let loan = Loan { stuck: self.screen().fit_to_show(&loan.stuck), ..loan };
        let mut state = self.shared.state();
        (state.loan, state.typed) = (Some(loan), Some(vec![String::new()]));
        self.traffic().lock().lend();
    }

    /// The person has gone, and answers no more dialogs. What they have set off is still theirs.
    pub fn end_loan(&self) {
        let mut state = self.shared.state();
        state.loan = None;
        state.unsettle();
        self.screen().answer(&mut state, false, "");
    }

    /// Forgets what they did, and keeps what they typed out of the trace, as a secret. True if
    /// they typed anything.
    pub fn take_back(&self) -> bool {
        let mut state = self.shared.state();
        let mut traffic = self.traffic().lock();
        traffic.take_back();
        let typed = state.typed.take().unwrap_or_default();
        for text in typed.iter().filter(|text| crate::text::is_telling(text)) {
            traffic.secrets.add("typed", text.trim(), None);
        }
        state.console.clear();
        (state.is_settled, state.restless_since) = (false, None);
        typed.iter().any(|text| !text.is_empty())
    }
}

impl Screen {
    pub fn loan(&self) -> Option<Loan> {
        self.shared.state().loan.clone()
    }

    pub fn dialog(&self) -> Option<Dialog> {
        let dialog = self.shared.state().dialog.clone()?;
        Some(Dialog { message: self.fit_to_show(&dialog.message), ..dialog })
    }

    /// With `choice`, that option is chosen first.
    pub async fn drop_down(&self, choice: Option<usize>) -> Option<DropDown> {
        let function = include_str!("page/drop-down.js").trim_end().trim_end_matches(';');
        for world in self.all_worlds() {
            let found = self.call(&world, function, json!(choice)).await;
            if let Some(mut list) = found.and_then(|it| serde_json::from_value::<DropDown>(it).ok())
            {
                list.options.iter_mut().for_each(|it| it.label = self.fit_to_show(&it.label));
                return Some(list);
            }
        }
        None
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
            Gesture::Forward => {
                vec![("Runtime.evaluate", json!({ "expression": "history.forward()" }))]
            }
            Gesture::Choose { index } => {
                let screen = self.clone();
                tokio::spawn(async move { screen.drop_down(Some(index)).await });
                return;
            }
            Gesture::Answer { accepts, text } => return self.answer(&mut state, accepts, &text),
        };
        for (method, params) in commands {
            self.connection.send(&session, method, params);
        }
    }

    fn answer(&self, state: &mut State, accepts: bool, text: &str) {
        if let Some(Dialog { session, .. }) = state.dialog.take() {
            let answer = json!({ "accept": accepts, "promptText": text });
            self.connection.send(&session, "Page.handleJavaScriptDialog", answer);
        }
    }

    fn fit_to_show(&self, text: &str) -> String {
        clip(&self.secrets().redact(text), MOST_CHARACTERS_SHOWN)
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
        Gesture::Answer { text, .. } => typed.extend([text.clone(), String::new()]),
        _ => {}
    }
}
