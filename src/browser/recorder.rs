//! Tells what a person does, with the targets that could do it again.

use std::collections::HashMap;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};
use url::Url;

use super::context::Context;
use super::listener::{BrowserDeed, Heard};
use crate::run::{ElementSnapshot, Halt};
use crate::skill::Target;

/// How often it is seen whether the window is still open.
const PACE: Duration = Duration::from_millis(250);

pub struct Recorder<'a> {
    context: &'a Context,
    heard: mpsc::UnboundedReceiver<Heard>,
    /// Of each frame that was used: its tab, and how a step names it.
    frames: HashMap<String, (String, Option<Target>)>,
    /// The tab of the last deed.
    tab: String,
    next: Vec<Deed>,
    /// The person is to point at something to check. With whether that ends the recording.
    pointing: Option<bool>,
}

/// An element: its targets, the most lasting first, and its fingerprint. Neither is redacted.
#[derive(Deserialize)]
pub struct Marked {
    pub targets: Vec<Target>,
    pub sighting: ElementSnapshot,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Deed {
    Click(Marked),
    /// The last click was the second of two.
    Double,
    /// What was hovered to bring up the element of the next click.
    Hover(Marked),
    Drag {
        from: Marked,
        /// Nothing if it was only moved.
        to: Option<Box<Marked>>,
        by: [i32; 2],
    },
    Upload {
        #[serde(flatten)]
        field: Marked,
        /// The field is hidden, and the last click opened its chooser.
        is_behind_a_click: bool,
        name: String,
        /// In base64. Nothing if the file is too large.
        content: Option<String>,
    },
    /// With the field's whole text, each time that it changes.
    Fill {
        #[serde(flatten)]
        field: Marked,
        text: String,
        is_secret: bool,
    },
    Select {
        #[serde(flatten)]
        list: Marked,
        text: String,
    },
    Toggle {
        #[serde(flatten)]
        toggle: Marked,
        is_on: bool,
    },
    Key {
        key: String,
    },
    #[serde(skip)]
    Browser(BrowserDeed),
    /// The next deeds are in the tab at this place, from 0, which has this address.
    Tab {
        place: usize,
        url: String,
    },
    Proof {
        #[serde(flatten)]
        element: Marked,
        text: String,
        /// For a checkbox or the like.
        is_on: Option<bool>,
        #[serde(default)]
        is_last: bool,
    },
    Hello,
    /// One of our buttons was pressed.
    Point {
        is_last: bool,
    },
}

impl Context {
    /// From now on the person may visit any public host.
    pub async fn record(&self) -> Result<Recorder<'_>, Halt> {
        let heard = self.listen(include_str!("page/record.js"), "deny").await?;
        let (frames, tab) = (HashMap::new(), self.tab());
        Ok(Recorder { context: self, heard, frames, tab, next: Vec::new(), pointing: None })
    }
}

impl Recorder<'_> {
    /// Nothing once the window is closed.
    pub async fn next(&mut self) -> Option<Deed> {
        loop {
            if let Some(deed) = self.next.pop() {
                return Some(deed);
            }
            match timeout(PACE, self.heard.recv()).await {
                Ok(Some(Heard::Browser(deed))) => return Some(Deed::Browser(deed)),
                Ok(Some(Heard::Page { frame, payload })) => self.hear(frame, &payload).await,
                Err(_) if self.context.is_open() => {}
                _ => return None,
            }
        }
    }

    async fn hear(&mut self, frame: String, payload: &str) {
        let Ok(mut deed) = serde_json::from_str::<Deed>(payload) else { return };
        if !self.frames.contains_key(&frame)
            && let Some((tab, found)) = self.context.find_frame(&frame).await
        {
            self.frames.insert(frame.clone(), (tab, found.target));
        }
        match &mut deed {
            Deed::Point { is_last } => self.pointing = Some(*is_last),
            Deed::Proof { is_last, .. } => *is_last = self.pointing.take().unwrap_or_default(),
            _ => {}
        }
        if matches!(deed, Deed::Hello | Deed::Point { .. } | Deed::Proof { .. }) {
            let frames: Vec<String> = self.context.shared.state().frames.keys().cloned().collect();
            for frame in
                frames.iter().filter(|_| self.pointing.is_some() || !matches!(deed, Deed::Hello))
            {
                let _ = self
                    .context
                    .invoke(frame, "setPointing", &[json!(self.pointing)], Instant::now())
                    .await;
            }
        }
        let (tab, holder) = self.frames.get(&frame).cloned().unwrap_or((self.tab.clone(), None));
        let marked = match &mut deed {
            Deed::Hello | Deed::Point { .. } => return,
            Deed::Click(marked)
            | Deed::Hover(marked)
            | Deed::Fill { field: marked, .. }
            | Deed::Upload { field: marked, .. }
            | Deed::Select { list: marked, .. }
            | Deed::Toggle { toggle: marked, .. }
            | Deed::Proof { element: marked, .. } => vec![marked],
            Deed::Drag { from, to, .. } => to.as_deref_mut().into_iter().chain([from]).collect(),
            _ => Vec::new(),
        };
        for target in marked.into_iter().flat_map(|marked| &mut marked.targets) {
            target.frame = holder.clone().map(Box::new);
        }
        self.next.push(deed);
        let state = self.context.shared.state();
        let address =
            |id: &String| state.frames.get(id).map(|it| it.url.clone()).unwrap_or_default();
        self.next.extend(
            Url::parse(&address(&frame)).ok().map(|url| Deed::Browser(BrowserDeed::Visit { url })),
        );
        if std::mem::replace(&mut self.tab, tab.clone()) != tab {
            let place = state.tabs.iter().position(|open| *open == tab).unwrap_or(usize::MAX);
            self.next.push(Deed::Tab { place, url: address(&tab) });
        }
    }
}
