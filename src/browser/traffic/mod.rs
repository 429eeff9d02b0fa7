//! The log of every request of one run, from the browser or from an `http` step.

mod admission;
mod answers;
mod awaited;
mod certificates;
mod site_time;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

use rustls::pki_types::CertificateDer;
use tokio::time::Instant;
use url::Url;

use self::awaited::Awaited;
use crate::run::{Certificate, InputMasker, Request, RequestKind};
use crate::secret::Secrets;
use crate::skill::{Network, Rules};
use crate::text::clip;
use crate::writes::{Diff, RequestPrint, WritePolicy};

const MOST_REQUESTS: usize = 2000;

/// How a monitor reaches its site.
#[derive(Clone, Default)]
pub struct Access {
    /// These and `basic_auth` go to listed hosts only.
    pub headers: Vec<(String, String)>,
    pub basic_auth: Option<(String, String)>,
    pub proxy: Option<Url>,
    pub authorities: Vec<CertificateDer<'static>>,
}

#[derive(Clone, Default)]
pub struct SharedTraffic(Arc<Mutex<Traffic>>);

#[derive(Default)]
pub struct Traffic {
    pub rules: Rules,
    pub secrets: Secrets,
    pub masker: InputMasker,
    pub access: Access,
    /// The index in the trace of the step that is under way.
    pub step: usize,
    /// Sees each request before it is sent.
    pub policy: Option<WritePolicy>,
    /// Reads and the answers to writes are noted too, as for a fingerprint or a heal.
    pub is_thorough: bool,
    /// Where the flow starts.
    pub home: Option<url::Origin>,
    /// The step that last did something to the page, to which what it sends is laid.
    cause: usize,
    /// Nothing has been done to the page since it loaded.
    is_untouched: bool,
    /// When the page was last touched, loaded, or answered by its own site.
    last_news: Option<Instant>,
    /// When another domain last gave an answer that was waited for, and that call's place in its chain.
    last_outside_news: Option<(Instant, usize)>,
    last_awaited_fetch: Option<Instant>,
    last_touch: Option<Instant>,
    /// When a worker last opened a socket, or passed an input on to one.
    worker_socket: Option<Instant>,
    /// The signs of the requests that green runs never saw answered.
    pub known_long_polls: BTreeSet<String>,
    /// The ids in the answers to this run's writes.
    given: HashSet<String>,
    entries: Vec<Entry>,
    /// The run's own entries, while a person has its browser.
    set_aside: Option<Vec<Entry>>,
    /// The writes of a person who had the browser.
    sent_by_hand: Vec<RequestPrint>,
    /// No step may send one of those again.
    pub refuses_repeats: bool,
    /// Why our proxy last failed to reach a host, and whether that was our own refusal.
    dead_ends: Vec<(String, String, bool)>,
    /// When the run began.
    pub began: Option<Instant>,
    /// The times in which the site's page kept the run waiting.
    waits: Vec<Range<Instant>>,
    pub certificates: Vec<Certificate>,
    /// OpenTelemetry's header for the step under way, if that is on.
    pub traceparent: Option<String>,
}

/// Their names are in lower case. They are for checks alone, and never stored.
pub type Headers = Vec<(String, String)>;

pub struct Outgoing<'a> {
    /// The same for each hop of a redirect.
    pub id: &'a str,
    pub method: &'a str,
    pub url: &'a Url,
    pub kind: RequestKind,
}

#[derive(Clone, Debug)]
pub struct Sent {
    /// The index in the trace of the step that caused it.
    pub step: usize,
    pub request: RequestPrint,
    pub kind: RequestKind,
    /// Why the policy held it back.
    pub held: Option<Diff>,
    /// In its body. A header's secret only says who is asking.
    pub posted_secret: bool,
    /// Why it got no answer that the page could use, if that is the site's fault.
    pub error: Option<String>,
    /// Its page still waits for the head of its answer.
    pub is_pending: bool,
}

struct Entry {
    id: String,
    url: Url,
    request: Request,
    sent: Option<Sent>,
    is_off_limits: bool,
    content_type: String,
    awaited: Option<Awaited>,
    began: Instant,
    ended: Option<Instant>,
    /// The page sent it by its own clock, and not for anything that was done to it.
    is_poll: bool,
    /// Those of a page's answer.
    headers: Headers,
}

impl Sent {
    /// It posted a secret, and nothing made for this run.
    pub fn is_sign_in(&self) -> bool {
        self.posted_secret && !self.request.carries("{{ unique }}")
    }

    /// It is a write that a step caused, and that went out.
    pub fn is_deed(&self) -> bool {
        self.held.is_none() && !self.request.is_read && !self.request.is_unasked
    }
}

impl SharedTraffic {
    pub fn lock(&self) -> MutexGuard<'_, Traffic> {
        self.0.lock().expect("no panic holds this lock")
    }
}

impl Traffic {
    /// Notes that the step under way does something.
    pub fn touched(&mut self) {
        (self.cause, self.is_untouched) = (self.step, false);
        (self.last_news, self.last_touch) = (Some(Instant::now()), Some(Instant::now()));
    }

    /// Notes that a tab has a new document.
    pub(super) fn loaded(&mut self) {
        (self.is_untouched, self.last_news) = (true, Some(Instant::now()));
        self.last_touch = self.last_news;
    }

    /// For a time, requests went unseen. True if one of them may have had to be stopped.
    pub(super) fn lose_sight(&mut self) -> bool {
        self.entries.iter_mut().for_each(|entry| entry.awaited = None);
        self.policy.is_some()
            || !self.rules.forbid.is_empty()
            || self.rules.network == Network::Strict
    }

    pub(super) fn lend(&mut self) {
        self.set_aside = Some(std::mem::take(&mut self.entries));
    }

    pub(super) fn take_back(&mut self) {
        let theirs =
            std::mem::replace(&mut self.entries, self.set_aside.take().unwrap_or_default());
        let sent = theirs.into_iter().filter_map(|entry| Some(entry.sent?.request));
        self.sent_by_hand.extend(sent.filter(|request| !request.is_read));
        self.entries.iter_mut().for_each(|entry| entry.awaited = None);
    }

    pub fn was_sent_by_hand(&self, write: &RequestPrint) -> bool {
        self.sent_by_hand.iter().any(|sent| sent.goes_as(write))
    }

    /// Notes that credentials went out with the latest request to this address.
    pub fn authenticated(&mut self, url: &Url) {
        if let Some(entry) = self.entries.iter_mut().rfind(|entry| entry.url == *url) {
            entry.request.carried_secret = true;
        }
    }

    pub(super) fn has_written_in_step(&self) -> bool {
        let mut sent = self.entries.iter().filter_map(|entry| entry.sent.as_ref());
        sent.any(|sent| sent.step == self.step && !sent.request.is_read && !sent.request.is_unasked)
    }

    pub(super) fn find(&self, id: &str) -> Option<&Request> {
        self.entries.iter().rfind(|entry| entry.id == id).map(|entry| &entry.request)
    }

    /// The latest request for a top-level page.
    pub(super) fn last_page(&self) -> Option<&Request> {
        self.entries
            .iter()
            .map(|entry| &entry.request)
            .rfind(|request| request.kind == RequestKind::Page)
    }

    /// Why this step was kept from a page on a host that it may not visit.
    pub(super) fn barred_page(&self) -> Option<String> {
        let barred = self
            .entries
            .iter()
            .rfind(|entry| entry.is_off_limits && entry.request.kind == RequestKind::Page)?;
        barred.request.error.clone().filter(|_| barred.request.step == self.step)
    }

    /// Redacted, for the trace.
    pub fn requests(&self) -> Vec<Request> {
        let redacted = |entry: &Entry| Request {
            url: clip(&self.secrets.redact(entry.url.as_str()), 500),
            error: entry.request.error.as_deref().map(|error| self.secrets.redact(error)),
            start_ms: self.began.map_or(0, |began| (entry.began - began).as_millis() as u64),
            duration_ms: entry.ended.map(|ended| (ended - entry.began).as_millis() as u64),
            ..entry.request.clone()
        };
        self.entries.iter().map(redacted).collect()
    }

    /// The site's own requests that have failed, and were not retried with success.
    pub fn failures(&self) -> Vec<Request> {
        let has_failed =
            |it: &Request| it.matters && (it.is_server_failure() || it.status >= Some(400));
        // Most runs have none, and are spared a redacted copy of every request.
        if !self.entries.iter().any(|entry| has_failed(&entry.request)) {
            return Vec::new();
        }
        let all = self.requests();
        all.iter().filter(|it| has_failed(it) && !it.was_made_good(&all)).cloned().collect()
    }

    /// Its writes, and in a thorough run its reads.
    pub fn sent(&self) -> Vec<Sent> {
        let answered = |entry: &Entry| {
            let mut sent = entry.sent.clone()?;
            sent.request.status = entry.request.status;
            sent.is_pending = entry.awaited.is_some() && entry.request.status.is_none();
            if entry.request.is_server_failure() {
                sent.error.clone_from(&entry.request.error);
            }
            Some(sent)
        };
        self.entries.iter().filter_map(answered).collect()
    }

    /// A gateway's error page lacks the headers that let a page on another origin see it.
    pub(super) fn answer_was_withheld(&mut self, id: &str) {
        let entry = self.entries.iter_mut().rfind(|entry| entry.id == id);
        if let Some(sent) = entry.and_then(|entry| entry.sent.as_mut()) {
            sent.error = Some("a CORS error".into());
        }
    }

    /// The browser reports a request twice, in either order: when it begins, and when we may stop it.
    fn entry(&mut self, outgoing: &Outgoing) -> &mut Entry {
        let Outgoing { id, method, url, kind } = *outgoing;
        let known = self.entries.iter().rposition(|entry| {
            entry.id == id
                && entry.request.method == method
                && entry.url == *url
                && entry.request.status.is_none()
        });
        let index = known.unwrap_or_else(|| {
            if self.entries.len() >= MOST_REQUESTS {
                let is_dull = |entry: &Entry| {
                    entry.sent.as_ref().is_none_or(|it| it.request.is_read && it.held.is_none())
                        && !(entry.request.matters && entry.request.is_server_failure())
                };
                self.entries.remove(self.entries.iter().position(is_dull).unwrap_or(0));
            }
            let is_own = kind != RequestKind::Other
                && self.rules.hosts.is_first_party(url)
                && !self.is_background(outgoing);
            let request = Request {
                step: self.step,
                method: method.to_owned(),
                kind,
                matters: kind == RequestKind::Page || is_own,
                ..Request::default()
            };
            let (id, url, content_type) = (id.to_owned(), url.clone(), String::new());
            self.entries.push(Entry {
                id,
                url,
                request,
                sent: None,
                is_off_limits: false,
                content_type,
                awaited: None,
                began: Instant::now(),
                ended: None,
                is_poll: false,
                headers: Headers::new(),
            });
            self.entries.len() - 1
        });
        &mut self.entries[index]
    }
}
