//! Draws a guide's light and card on the page, and hears what the person does about them.

use std::collections::HashMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};

use super::context::Context;
use super::listener::{BrowserDeed, Heard};
use super::survey::Candidate;
use crate::run::Halt;
use crate::skill::{ElementKind, Target};

const PACE: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Guidance {
    /// The steps that the person may take now, the next first.
    pub watches: Vec<Watch>,
    /// What glows.
    pub spot: Option<Target>,
    pub card: Option<Card>,
    /// The next press only points at an element of this kind.
    pub pointing: Option<ElementKind>,
}

#[derive(Clone, Serialize)]
pub struct Watch {
    pub id: String,
    pub deed: &'static str,
    pub target: Option<Target>,
    pub key: String,
    /// The person has gone back to it, so a box that is set already does not take it.
    pub is_revisited: bool,
}

#[derive(Serialize)]
pub struct Card {
    pub heading: String,
    pub text: String,
    pub notes: Vec<String>,
    /// With their labels.
    pub buttons: Vec<(CardButton, &'static str)>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CardButton {
    Back,
    Skip,
    Show,
    Opener,
    Cancel,
    Finish,
}

pub enum Signal {
    /// The step with this id, and what its field then held unless that is a password.
    Did(String, Option<String>),
    Pressed(CardButton),
    Shown(Box<Candidate>),
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Reported {
    Did { id: String, typed: Option<String> },
    Button { name: CardButton },
    Shown { index: usize },
}

/// What one frame is told.
#[derive(Default, Serialize)]
struct Share<'a> {
    watches: Vec<&'a Watch>,
    spot: Option<&'a Target>,
    /// The spot is only the frame that the element is in.
    is_holder: bool,
    card: Option<&'a Card>,
    pointing: Option<ElementKind>,
}

pub struct Signals(mpsc::UnboundedReceiver<Heard>);

impl Context {
    pub async fn begin_guiding(&self) -> Result<Signals, Halt> {
        self.listen(include_str!("page/guide.js"), "default").await.map(Signals)
    }

    /// A page forgets it unless it is told again every few seconds.
    pub async fn show(&self, guidance: &Guidance) {
        let frames = async |target| {
            self.frames_to(target, Duration::ZERO, Instant::now()).await.unwrap_or_default()
        };
        let live: Vec<String> = self
            .shared
            .state()
            .frames
            .iter()
            .filter(|(_, it)| it.world.is_some())
            .map(|it| it.0.clone())
            .collect();
        let blank = || Share { pointing: guidance.pointing, ..Share::default() };
        let mut shares: HashMap<String, Share> =
            live.into_iter().map(|frame| (frame, blank())).collect();
        shares.entry(self.tab()).or_default().card = guidance.card.as_ref();
        for watch in &guidance.watches {
            let own = frames(watch.target.as_ref()).await.pop();
            // A key may go to any frame.
            let hearing = shares
                .iter_mut()
                .filter(|(frame, _)| watch.target.is_none() || own.as_ref() == Some(frame));
            hearing.for_each(|(_, share)| share.watches.push(watch));
        }
        let outward = std::iter::successors(guidance.spot.as_ref(), |target| target.frame());
        for (depth, (frame, target)) in
            frames(guidance.spot.as_ref()).await.into_iter().rev().zip(outward).enumerate()
        {
            let share = shares.entry(frame).or_default();
            (share.spot, share.is_holder) = (Some(target), depth > 0);
        }
        let tell = async |(frame, share): (String, Share)| {
            self.invoke(&frame, "showGuidance", &[json!(share)], Instant::now()).await
        };
        futures::future::join_all(shares.into_iter().map(tell)).await;
    }
}

impl Signals {
    /// Nothing if the person has done nothing for a moment.
    pub async fn next(&mut self, page: &Context) -> Option<Signal> {
        let (frame, payload) = loop {
            match timeout(PACE, self.0.recv()).await.ok()?? {
                Heard::Page { frame, payload } => break (frame, payload),
                Heard::Browser(BrowserDeed::Visit { .. }) => {}
                Heard::Browser(_) => return None,
            }
        };
        Some(match serde_json::from_str(&payload).ok()? {
            Reported::Did { id, typed } => {
                page.touch();
                Signal::Did(id, typed)
            }
            Reported::Button { name } => Signal::Pressed(name),
            Reported::Shown { index } => {
                let (_, frame) = page.find_frame(&frame).await?;
                let shown: Candidate =
                    page.query(&frame.id, "referredTo", index.into()).await.ok()?;
                Signal::Shown(shown.inside(&frame).into())
            }
        })
    }
}
