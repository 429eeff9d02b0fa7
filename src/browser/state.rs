//! What the browser's events have told us about one context.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::context::Persona;
use super::listener::Listener;
use super::loan::{Dialog, Loan};
use super::reading::Lookout;
use super::settle::Ticking;
use super::tools::PageTool;
use super::traffic::SharedTraffic;
use crate::run::{Habits, Listeners, PastMessages, Vitals};

#[derive(Default)]
pub struct Shared {
    state: Mutex<State>,
    pub changed: Notify,
    /// Both are set when a run takes the context.
    pub traffic: OnceLock<SharedTraffic>,
    /// With whether the language of its requests is set.
    pub persona: OnceLock<(Persona, bool)>,
    /// Held while a picture is taken, as its masks are not to be lifted by another.
    pub picturing: tokio::sync::Mutex<()>,
    pub ended: CancellationToken,
    /// While a person is recorded or guided.
    pub listener: OnceLock<Listener>,
}

#[derive(Default)]
pub struct State {
    /// The main frame of each open tab, oldest first.
    pub tabs: Vec<String>,
    /// The tab that steps act on.
    pub tab: String,
    pub visited_tabs: std::collections::HashSet<String>,
    pub frames: HashMap<String, Frame>,
    /// Frames and workers, past and present, whose requests are this context's.
    pub sources: std::collections::HashSet<String>,
    /// The sessions of its workers.
    pub workers: Vec<String>,
    pub console: Vec<String>,
    pub console_errors: Vec<String>,
    /// Of each tab's documents, past and present, by the id of the request that brought each.
    pub vitals: Vec<(String, Vitals)>,
    pub accepts_next_dialog: bool,
    /// What the last `confirm` dialog that was dismissed had asked.
    pub declined_question: Option<String>,
    pub downloads: Vec<DownloadState>,
    /// The session and node of the input whose file chooser is open.
    pub file_chooser: Option<(String, i64)>,
    /// What is being dragged, in the browser's own terms.
    pub drag: Option<serde_json::Value>,
    /// Requests are answered with an empty page while storage is restored.
    pub is_restoring: bool,
    pub has_crashed: bool,
    /// It is one tab, and those that it opens, in a person's own browser.
    pub is_a_guest: bool,
    /// The connection to a remote browser broke, and was made again.
    pub was_cut_off: bool,
    /// Meanwhile, a request could go out that the run had to stop.
    pub was_unguarded: bool,
    /// Nothing was done to the page since it last settled.
    pub is_settled: bool,
    /// When we began to wait for it to.
    pub settling_since: Option<Instant>,
    /// When its requests had first been answered after that.
    pub restless_since: Option<Instant>,
    pub habits: Habits,
    /// When it last settled, timers or sockets went on that are not known to merely tick.
    pub has_overdue_tasks: bool,
    pub ticking: Ticking,
    pub green_listeners: Option<Listeners>,
    pub found_listeners: Option<Listeners>,
    /// What each new document is to keep an eye on. Nothing if no document keeps one.
    pub lookout: Option<Lookout>,
    /// Those of the documents that have been left since the last action.
    pub messages_left_behind: PastMessages,
    /// What a person has typed, while the context is lent to one.
    pub typed: Option<Vec<String>>,
    pub loan: Option<Loan>,
    pub dialog: Option<Dialog>,
    pub tools: Vec<PageTool>,
    /// The sessions that have been asked to report their tools.
    pub tool_sessions: std::collections::HashSet<String>,
    /// By the id of their call.
    pub tool_answers: HashMap<String, serde_json::Value>,
}

#[derive(Default)]
pub struct Frame {
    pub session: String,
    /// The execution context of our scripts in its document.
    pub world: Option<i64>,
    pub url: String,
    pub status: Option<u16>,
    /// It shows the browser's own error page.
    pub is_unreachable: bool,
    pub navigation: Option<Navigation>,
    /// The id of the request of its latest navigation.
    pub loader: String,
    /// The id of the request that brought its document.
    pub document: String,
    /// Its address, if it shows a file that is no web page.
    pub file: Option<String>,
    /// The address that the page last asked to go to.
    pub requested_url: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Navigation {
    /// The page asked for it, and the browser may yet drop it without a word.
    Requested(Instant),
    Started(Instant),
}

pub struct DownloadState {
    pub id: String,
    pub name: String,
    pub url: String,
    /// Whether it completed, once it has ended.
    pub ended: Option<bool>,
    pub is_too_large: bool,
}

impl Shared {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no panic holds this lock")
    }

    /// Waits until `look` gives something, or the deadline passes.
    pub async fn until<T>(
        &self,
        deadline: Instant,
        mut look: impl FnMut(&mut State) -> Option<T>,
    ) -> Option<T> {
        /// Some conditions come true by age alone.
        const RECHECK: Duration = Duration::from_millis(100);
        loop {
            let changed = self.changed.notified();
            if let Some(found) = look(&mut self.state()) {
                return Some(found);
            }
            if Instant::now() >= deadline {
                return None;
            }
            let _ = tokio::time::timeout_at(deadline.min(Instant::now() + RECHECK), changed).await;
        }
    }
}

impl State {
    pub fn unsettle(&mut self) {
        (self.is_settled, self.settling_since, self.restless_since) = (false, None, None);
    }
}

impl Frame {
    pub fn is_navigating(&self) -> bool {
        match self.navigation {
            Some(Navigation::Requested(at)) => at.elapsed() < Duration::from_secs(1),
            other => other.is_some(),
        }
    }
}
