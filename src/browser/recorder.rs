//! Hears what a person does in a context that has a window.

use std::collections::HashMap;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};
use url::Url;

use super::connection::{Connection, Message, text};
use super::context::Context;
use super::page::WORLD;
use super::state::{Shared, State};
use crate::run::{ElementSnapshot, Halt};
use crate::skill::Target;

const BINDING: &str = "skillwatchRecorder";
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
    is_pointing: bool,
}

/// As the browser reports it.
pub enum Heard {
    Page { frame: String, payload: String },
    Deed(Box<Deed>),
    Download,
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
    /// The last click gave a file.
    Download,
    Upload,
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
    /// The dialog that the last step brought up was accepted.
    Accept {
        /// What was typed into it.
        answer: String,
    },
    /// By the address bar.
    Open {
        url: Url,
    },
    Back,
    Reload,
    /// A page that was seen, or a frame that was used.
    Visit {
        url: Url,
    },
    /// The next deeds are in the tab at this place, from 0, which has this address.
    Tab {
        place: usize,
        url: String,
    },
    Proof {
        #[serde(flatten)]
        element: Marked,
        text: String,
    },
    Hello,
    Finish,
}

impl Context {
    /// From now on the person may visit any public host.
    pub async fn record(&self) -> Result<Recorder<'_>, Halt> {
        let (sender, heard) = mpsc::unbounded_channel();
        self.shared.recorder.get_or_init(|| sender);
        self.traffic().lock().lend();
        arm(&self.browser.connection, &self.tab_session());
        self.ask(
            "Browser.setDownloadBehavior",
            json!({ "behavior": "deny", "eventsEnabled": true }),
        )
        .await?;
        let (frames, tab) = (HashMap::new(), self.tab());
        Ok(Recorder { context: self, heard, frames, tab, next: Vec::new(), is_pointing: false })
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
                Ok(Some(Heard::Deed(deed))) => return Some(*deed),
                Ok(Some(Heard::Download)) => return Some(Deed::Download),
                Ok(Some(Heard::Page { frame, payload })) => self.hear(frame, &payload).await,
                Err(_) if self.context.is_sound() && !self.context.tab().is_empty() => {}
                _ => return None,
            }
        }
    }

    async fn hear(&mut self, frame: String, payload: &str) {
        let Ok(mut deed) = serde_json::from_str::<Deed>(payload) else { return };
        if !self.frames.contains_key(&frame)
            && let Some(found) = self.find(&frame).await
        {
            self.frames.insert(frame.clone(), found);
        }
        self.is_pointing |= matches!(deed, Deed::Finish);
        if matches!(deed, Deed::Hello | Deed::Finish) {
            let frames: Vec<String> = self.context.shared.state().frames.keys().cloned().collect();
            for frame in frames.iter().filter(|_| self.is_pointing) {
                let _ = self.context.invoke(frame, "startPointing", &[], Instant::now()).await;
            }
            return;
        }
        let (tab, holder) = self.frames.get(&frame).cloned().unwrap_or((self.tab.clone(), None));
        if let Deed::Click(marked)
        | Deed::Fill { field: marked, .. }
        | Deed::Select { list: marked, .. }
        | Deed::Toggle { toggle: marked, .. }
        | Deed::Proof { element: marked, .. } = &mut deed
        {
            marked.targets.iter_mut().for_each(|it| it.frame = holder.clone().map(Box::new));
        }
        self.next.push(deed);
        let state = self.context.shared.state();
        let address =
            |id: &String| state.frames.get(id).map(|it| it.url.clone()).unwrap_or_default();
        self.next.extend(Url::parse(&address(&frame)).ok().map(|url| Deed::Visit { url }));
        if std::mem::replace(&mut self.tab, tab.clone()) != tab {
            let place = state.tabs.iter().position(|open| *open == tab).unwrap_or(usize::MAX);
            self.next.push(Deed::Tab { place, url: address(&tab) });
        }
    }

    async fn find(&self, frame: &str) -> Option<(String, Option<Target>)> {
        let (tabs, addresses) = {
            let state = self.context.shared.state();
            (state.tabs.clone(), state.frames.values().map(|it| it.url.clone()).collect::<Vec<_>>())
        };
        // Only the frames of listed hosts are looked into.
        for url in addresses.iter().filter_map(|address| Url::parse(address).ok()) {
            let _ =
                self.context.traffic().lock().rules.hosts.add(url.host_str().unwrap_or_default());
        }
        for tab in tabs {
            let mut left = vec![self.context.frame_of_tab(&tab)];
            while let Some(outer) = left.pop() {
                if outer.id == frame {
                    return Some((tab, outer.target));
                }
                let inner = self.context.frames_in(&outer).await.unwrap_or_default();
                left.extend(inner.into_iter().map(|(_, inner)| inner));
            }
        }
        None
    }
}

pub(super) fn arm(connection: &Connection, session: &str) {
    let binding = json!({ "name": BINDING, "executionContextName": WORLD });
    connection.send(session, "Runtime.addBinding", binding);
    let script = json!({ "source": include_str!("page/record.js"), "worldName": WORLD, "runImmediately": true });
    connection.send(session, "Page.addScriptToEvaluateOnNewDocument", script);
}

/// Passes on what matters to a recorder. True if the event is the person's to answer.
pub(super) fn overhear(shared: &Shared, state: &State, event: &Message) -> bool {
    let (Some(recorder), params) = (shared.recorder.get(), &event.params) else { return false };
    let is_tab = |id: &Value| state.tabs.iter().any(|tab| id == tab);
    let url = |value: &Value| Url::parse(text(value)).ok().filter(|url| url.origin().is_tuple());
    let heard = match event.method.as_str() {
        "Page.javascriptDialogOpening" => return true,
        "Page.javascriptDialogClosed" if params["result"] == true => {
            Some(Heard::Deed(Deed::Accept { answer: text(&params["userInput"]).into() }.into()))
        }
        "Runtime.bindingCalled" if params["name"] == BINDING => {
            let world = params["executionContextId"].as_i64();
            let mut frames = state.frames.iter();
            let own = frames.find(|(_, it)| it.session == event.session && it.world == world);
            own.map(|(id, _)| Heard::Page {
                frame: id.clone(),
                payload: text(&params["payload"]).into(),
            })
        }
        // One that the page has not asked for comes from the browser's own buttons.
        "Page.frameStartedNavigating" if is_tab(&params["frameId"]) => {
            let is_asked = state
                .frames
                .get(text(&params["frameId"]))
                .is_some_and(|it| it.navigation.is_some());
            let deed = match text(&params["navigationType"]) {
                _ if is_asked => None,
                "differentDocument" => url(&params["url"]).map(|url| Deed::Open { url }),
                "historyDifferentDocument" => Some(Deed::Back),
                "reload" | "reloadBypassingCache" => Some(Deed::Reload),
                _ => None,
            };
            deed.map(|deed| Heard::Deed(deed.into()))
        }
        "Network.requestWillBeSent"
            if params["type"] == "Document" && is_tab(&params["frameId"]) =>
        {
            url(&params["request"]["url"]).map(|url| Heard::Deed(Deed::Visit { url }.into()))
        }
        _ => None,
    };
    if let Some(heard) = heard {
        let _ = recorder.send(heard);
    }
    false
}
