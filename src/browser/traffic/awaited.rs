//! Which of a page's requests are waited for, and for how long.

use std::time::Duration;

use sha2::{Digest, Sha256};
use tokio::time::Instant;
use url::{Position, Url};

use super::{Entry, Outgoing, Traffic};
use crate::browser::settle::{RESTLESS_LIMIT, Ticking};
use crate::run::{Request, RequestKind};

/// A read that takes longer is taken for a long poll.
const LONG_POLL: Duration = Duration::from_secs(5);
const LONGEST_SCRIPT: Duration = Duration::from_secs(10);
/// A write is waited for as long as the step may take.
const LONGEST_WRITE: Duration = Duration::from_secs(3600);
/// A body that the page never reads never finishes.
const UNREAD_BODY: Duration = Duration::from_secs(1);
/// For a new worker to begin its own requests.
const WORKER_START: Duration = Duration::from_millis(300);
/// A request to a third party that begins later than this after any news was not caused by it.
const PROMPTLY: Duration = Duration::from_secs(3);
/// A request that is repeated this soon after an input or a new page is not a poll's.
const AT_ONCE: Duration = Duration::from_millis(250);

pub(super) struct Awaited {
    frame: String,
    until: Instant,
    /// The page has asked the same before.
    is_poll: bool,
    /// How many calls to other domains led up to it, each begun by the answer to the last.
    links: usize,
    /// Its body has begun to come, or is declared to come in parts.
    is_streaming: bool,
}

impl Entry {
    fn awaited(&self) -> Option<&Awaited> {
        self.awaited.as_ref().filter(|awaited| Instant::now() < awaited.until)
    }

    fn is_a_hung_script(&self) -> bool {
        self.request.kind == RequestKind::Script && self.began.elapsed() >= LONG_POLL
    }

    /// A stream's path tends to name a session, and may be shared with answers of another type.
    fn stream_sign(&self) -> String {
        let parts = self.url.path().split('/').filter(|part| !part.contains(char::is_numeric));
        sign(&format!(
            "{} {} {}",
            self.url.authority(),
            parts.collect::<String>(),
            self.content_type
        ))
    }
}

impl Traffic {
    /// Notes a request that a frame has begun.
    pub fn begun(&mut self, outgoing: &Outgoing, frame: &str) {
        let Outgoing { id, method, url, kind } = *outgoing;
        let patience = match kind {
            _ if self.is_background(outgoing) => None,
            RequestKind::Fetch if method != "GET" => Some(LONGEST_WRITE),
            _ if self.known_long_polls.contains(&long_poll_sign(url)) => None,
            RequestKind::Fetch | RequestKind::Style => Some(LONG_POLL),
            RequestKind::Script => Some(LONGEST_SCRIPT),
            _ => None,
        };
        let chain = self.last_outside_news.filter(|(at, _)| at.elapsed() < AT_ONCE);
        let links = chain.map_or(0, |(_, links)| links + 1);
        let is_prompted =
            is_chained(links) || self.last_news.is_some_and(|at| at.elapsed() < PROMPTLY);
        let is_poll =
            method == "GET" && self.entries.iter().any(|it| it.id != id && it.url == *url);
        let is_caused = self.last_touch.is_some_and(|at| at.elapsed() < AT_ONCE);
        let entry = self.entry(outgoing);
        entry.is_poll = kind == RequestKind::Fetch && (is_poll && !is_caused || patience.is_none());
        let is_own = entry.request.matters;
        entry.awaited =
            patience.filter(|_| is_own || is_prompted || method != "GET").map(|time| Awaited {
                frame: frame.to_owned(),
                until: Instant::now() + time,
                is_poll,
                links,
                is_streaming: false,
            });
        if kind == RequestKind::Fetch && entry.awaited.is_some() {
            self.last_awaited_fetch = Some(Instant::now());
        }
    }

    /// An API on another domain may take several calls in turn, such as for a token and then the data.
    /// An address that has answered before is being polled.
    pub(super) fn note_outside_news(&mut self, id: &str) {
        let Some(entry) = self.entries.iter().rfind(|it| it.id == id) else { return };
        let is_earlier = |other: &Entry| {
            other.id != id
                && other.ended.is_some()
                && other.request.method == entry.request.method
                && other.url[..Position::AfterPath] == entry.url[..Position::AfterPath]
        };
        if let Some(awaited) = entry.awaited().filter(|_| !entry.request.matters)
            && !self.entries.iter().any(is_earlier)
        {
            self.last_outside_news = Some((Instant::now(), awaited.links));
        }
    }

    /// The head of its answer has come.
    pub(super) fn await_body(&mut self, id: &str) {
        let Some(entry) =
            self.entries.iter_mut().rfind(|it| it.id == id && it.request.status.is_some())
        else {
            return;
        };
        let is_stream = entry.content_type.contains("event-stream");
        let time =
            if entry.content_type.ends_with("script") { LONGEST_SCRIPT } else { UNREAD_BODY };
        entry.awaited.iter_mut().for_each(|awaited| awaited.until = Instant::now() + time);
        // One that no input asked for is a subscription.
        if is_stream && (self.is_untouched || self.known_long_polls.contains(&entry.stream_sign()))
        {
            entry.awaited = None;
        } else if is_stream {
            self.await_rest_of_body(id);
        }
    }

    /// The page is reading it.
    pub(in crate::browser) fn await_rest_of_body(&mut self, id: &str) {
        let Some(entry) = self.entries.iter_mut().rfind(|it| it.id == id) else { return };
        let may_end = entry.request.kind == RequestKind::Fetch
            && !self.known_long_polls.contains(&entry.stream_sign());
        if let Some(awaited) = entry.awaited.as_mut().filter(|it| may_end && !it.is_streaming) {
            (awaited.until, awaited.is_streaming) = (Instant::now() + LONG_POLL, true);
        }
    }

    /// A document that is gone waits for nothing.
    pub(in crate::browser) fn left(&mut self, frame: &str) {
        for entry in &mut self.entries {
            entry
                .awaited
                .take_if(|awaited| awaited.frame == frame && Instant::now() < awaited.until);
        }
    }

    /// Whether a page waits for a request to its own site, or a write, that began in this step.
    pub(in crate::browser) fn is_busy_in_step(&self) -> bool {
        self.awaited_in_step().any(|request| request.matters)
    }

    /// Whether a page waits for a fetch that began in this step, from anywhere.
    pub(in crate::browser) fn is_fetching_in_step(&self) -> bool {
        self.awaited_in_step().any(|request| request.kind == RequestKind::Fetch)
    }

    fn awaited_in_step(&self) -> impl Iterator<Item = &Request> {
        let awaited = self.entries.iter().filter(|entry| entry.awaited().is_some());
        awaited.map(|entry| &entry.request).filter(|request| request.step >= self.step)
    }

    /// Whether a fetch that is waited for has begun since then, though it may have ended too.
    pub(in crate::browser) fn has_fetched_since(&self, then: Instant) -> bool {
        self.last_awaited_fetch.is_some_and(|at| at >= then)
    }

    pub(in crate::browser) fn awaits_a_script(&self) -> bool {
        self.entries
            .iter()
            .any(|it| it.request.kind == RequestKind::Script && it.awaited().is_some())
    }

    /// The request for a worker's script has its id, and ends where the page does not see it.
    pub(in crate::browser) fn worker_started(&mut self, id: &str) {
        for entry in self.entries.iter_mut().filter(|entry| entry.id == id) {
            entry.awaited.iter_mut().for_each(|it| it.until = Instant::now() + WORKER_START);
        }
    }

    /// The page's scripts cannot see a worker's socket, nor learn what it brings.
    pub(in crate::browser) fn worker_used_a_socket(&mut self, is_new: bool) {
        if is_new || self.last_touch.is_some_and(|at| at.elapsed() < AT_ONCE) {
            self.worker_socket = Some(Instant::now());
        }
    }

    /// Whether a page waits for any answer that could change it. We have `waited` for that so far.
    pub(in crate::browser) fn is_loading(&self, waited: Duration) -> bool {
        if waited < LONG_POLL && self.worker_socket.is_some_and(|at| at.elapsed() < RESTLESS_LIMIT)
        {
            return true;
        }
        self.entries.iter().any(|entry| {
            let Some(awaited) = entry.awaited() else { return false };
            match entry.request.kind {
                _ if awaited.is_poll && waited >= RESTLESS_LIMIT + LONG_POLL => false,
                _ if entry.request.matters => true,
                RequestKind::Fetch if is_chained(awaited.links) => waited < LONG_POLL * 2,
                RequestKind::Fetch => waited < LONG_POLL,
                RequestKind::Script => waited < LONGEST_SCRIPT,
                _ => false,
            }
        })
    }

    /// The reads, the bodies and the third parties' scripts that we gave up on are endless, unless
    /// another to the same path has ended.
    pub(in crate::browser) fn long_polls(&self) -> Ticking {
        let may_hang = self.entries.iter().filter(|it| match it.request.kind {
            RequestKind::Script => !it.request.matters,
            kind => kind == RequestKind::Fetch,
        });
        let mut ticking = Ticking::default();
        for entry in may_hang {
            let is_answered = entry.request.status.is_some();
            ticking.finished.extend(is_answered.then(|| long_poll_sign(&entry.url)));
            match &entry.awaited {
                None if is_answered => ticking.finished.insert(entry.stream_sign()),
                // A short step limit may end the wait for a script before its time is up.
                Some(_) if entry.awaited().is_some() && !entry.is_a_hung_script() => false,
                Some(it) if it.is_streaming => ticking.endless.insert(entry.stream_sign()),
                Some(_) if !is_answered => ticking.endless.insert(long_poll_sign(&entry.url)),
                _ => false,
            };
        }
        ticking
    }
}

/// Adverts make longer chains than an API does.
fn is_chained(links: usize) -> bool {
    (1..=4).contains(&links)
}

fn long_poll_sign(url: &Url) -> String {
    sign(&url[Position::BeforeHost..Position::AfterPath])
}

/// Hashed, as a path may hold a secret.
fn sign(address: &str) -> String {
    format!("request:{}", hex::encode(&Sha256::digest(address)[..8]))
}
