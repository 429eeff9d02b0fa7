//! Hears what a person does in a context that has a window, for a recorder or a guide.

use serde_json::{Value, json};
use tokio::sync::mpsc;
use url::Url;

use super::connection::{Connection, Message, text};
use super::context::Context;
use super::scripts::WORLD;
use super::state::{Shared, State};
use super::survey::Frame;
use crate::run::Halt;

const BINDING: &str = "skillwatchListener";

pub struct Listener {
    pub sender: mpsc::UnboundedSender<Heard>,
    /// It runs beside the other page scripts, in each document.
    script: &'static str,
}

pub enum Heard {
    /// What the listener's script reports.
    Page {
        frame: String,
        payload: String,
    },
    Browser(BrowserDeed),
}

/// What no page script can see.
pub enum BrowserDeed {
    /// A dialog was accepted, with what was typed into it.
    Accept {
        answer: String,
    },
    /// By the address bar.
    Open {
        url: Url,
    },
    Back,
    Reload,
    /// A page that was seen.
    Visit {
        url: Url,
    },
    Download,
}

impl Context {
    /// From now on the person may visit any public host. `downloads` is the browser's behaviour for those.
    pub(super) async fn listen(
        &self,
        script: &'static str,
        downloads: &str,
    ) -> Result<mpsc::UnboundedReceiver<Heard>, Halt> {
        let (sender, heard) = mpsc::unbounded_channel();
        self.shared
            .listener
            .get_or_init(|| Listener { sender, script })
            .arm(&self.browser.connection, &self.tab_session());
        self.traffic().lock().lend();
        self.ask(
            "Browser.setDownloadBehavior",
            json!({ "behavior": downloads, "eventsEnabled": true }),
        )
        .await?;
        Ok(heard)
    }

    /// With its tab.
    pub(super) async fn find_frame(&self, frame: &str) -> Option<(String, Frame)> {
        let (tabs, addresses) = {
            let state = self.shared.state();
            (state.tabs.clone(), state.frames.values().map(|it| it.url.clone()).collect::<Vec<_>>())
        };
        // Only the frames of listed hosts are looked into.
        for url in addresses.iter().filter_map(|address| Url::parse(address).ok()) {
            let _ = self.traffic().lock().rules.hosts.add(url.host_str().unwrap_or_default());
        }
        for tab in tabs {
            let mut left = vec![self.frame_of_tab(&tab)];
            while let Some(outer) = left.pop() {
                if outer.id == frame {
                    return Some((tab, outer));
                }
                let inner = self.frames_in(&outer).await.unwrap_or_default();
                left.extend(inner.into_iter().map(|(_, inner)| inner));
            }
        }
        None
    }
}

impl Listener {
    pub(super) fn arm(&self, connection: &Connection, session: &str) {
        let binding = json!({ "name": BINDING, "executionContextName": WORLD });
        connection.send(session, "Runtime.addBinding", binding);
        let source = format!("{}{}", include_str!("page/listener.js"), self.script);
        let script = json!({ "source": source, "worldName": WORLD, "runImmediately": true });
        connection.send(session, "Page.addScriptToEvaluateOnNewDocument", script);
    }
}

/// Passes on what the person does. True if the event is the person's to answer.
pub(super) fn overhear(shared: &Shared, state: &State, event: &Message) -> bool {
    let (Some(Listener { sender, .. }), params) = (shared.listener.get(), &event.params) else {
        return false;
    };
    let is_tab = |id: &Value| state.tabs.iter().any(|tab| id == tab);
    let url = |value: &Value| Url::parse(text(value)).ok().filter(|url| url.origin().is_tuple());
    let heard = match event.method.as_str() {
        "Page.javascriptDialogOpening" => return true,
        "Page.javascriptDialogClosed" if params["result"] == true => {
            Some(Heard::Browser(BrowserDeed::Accept { answer: text(&params["userInput"]).into() }))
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
                "differentDocument" => url(&params["url"]).map(|url| BrowserDeed::Open { url }),
                "historyDifferentDocument" => Some(BrowserDeed::Back),
                "reload" | "reloadBypassingCache" => Some(BrowserDeed::Reload),
                _ => None,
            };
            deed.map(Heard::Browser)
        }
        "Network.requestWillBeSent"
            if params["type"] == "Document" && is_tab(&params["frameId"]) =>
        {
            url(&params["request"]["url"]).map(|url| Heard::Browser(BrowserDeed::Visit { url }))
        }
        _ => None,
    };
    if let Some(heard) = heard {
        let _ = sender.send(heard);
    }
    false
}
