//! Every request of one run, from the browser or from an `http` step: decides whether it may go
//! out, and records how it fared.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use rustls::pki_types::CertificateDer;
use tokio::time::Instant;
use url::Url;

use crate::run::{InputMasker, Request, RequestKind, Write, is_analytics};
use crate::secret::Secrets;
use crate::skill::{Network, Rules};
use crate::text::clip;

const MOST_REQUESTS: usize = 2000;
/// A read that takes longer is taken for a long poll, which is not waited for.
const LONG_POLL: Duration = Duration::from_secs(5);
/// A body that the page never reads never finishes.
const UNREAD_BODY: Duration = Duration::from_secs(1);

/// Sees each write before it is sent, and gives a reason if it may not be.
pub type Hold = Arc<dyn Fn(&Write) -> Option<String> + Send + Sync>;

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
    pub hold: Option<Hold>,
    entries: Vec<Entry>,
    /// The run's own entries, while a person has its browser.
    set_aside: Option<Vec<Entry>>,
    /// Why our proxy last failed to reach a host, and whether that was our own refusal.
    dead_ends: Vec<(String, String, bool)>,
}

pub struct Outgoing<'a> {
    /// The same for each hop of a redirect.
    pub id: &'a str,
    pub method: &'a str,
    pub url: &'a Url,
    pub kind: RequestKind,
}

#[derive(Clone, Debug)]
pub struct SentWrite {
    pub step: usize,
    pub write: Write,
    /// Why a hold stopped it.
    pub withheld: Option<String>,
    /// In its body. A header's secret only says who is asking.
    pub posted_secret: bool,
}

struct Entry {
    id: String,
    url: Url,
    request: Request,
    write: Option<Write>,
    is_withheld: bool,
    posted_secret: bool,
    is_off_limits: bool,
    content_type: String,
    /// The frame that waits for it, and until when we do.
    awaited: Option<(String, Instant)>,
}

impl SentWrite {
    /// It posted a secret, and nothing made for this run.
    pub fn is_sign_in(&self) -> bool {
        self.posted_secret
            && !self.write.fields.values().any(|value| value.contains("{{ unique }}"))
    }
}

impl SharedTraffic {
    pub fn lock(&self) -> MutexGuard<'_, Traffic> {
        self.0.lock().expect("no panic holds this lock")
    }
}

impl Traffic {
    /// Why the request may not be sent. `headers` holds their values.
    pub fn refuse(&mut self, outgoing: &Outgoing, body: &str, headers: &str) -> Option<String> {
        let Outgoing { method, url, kind, .. } = *outgoing;
        let content = format!("{url}\n{body}\n{headers}");
        let is_document = matches!(kind, RequestKind::Page | RequestKind::Frame);
        let off_limits = (is_document && self.set_aside.is_none())
            .then(|| self.rules.refuse_visit(url))
            .flatten()
            .or_else(|| self.rules.refuse_host(url.host_str()?, url.port_or_known_default()?))
            .or_else(|| self.refuse_literal_address(url))
            .or_else(|| self.secrets.refuse(&content, url, &self.rules.hosts));
        let refusal = off_limits.clone().or_else(|| self.rules.refuse_forbidden(method, url));
        let is_first_party = self.rules.hosts.is_first_party(url);
        let is_write =
            refusal.is_none() && !self.is_report(outgoing) && changes_something(method, body);
        let write = is_write.then(|| self.masker.write(method, url, is_first_party, body));
        let withheld = write.as_ref().zip(self.hold.as_ref()).and_then(|(write, hold)| hold(write));
        let carried_secret = self.secrets.appear_in(&content);
        let posted_secret = self.secrets.appear_in(body);

        let refusal = refusal.or_else(|| withheld.clone());
        let entry = self.entry(outgoing);
        (entry.write, entry.is_withheld, entry.is_off_limits) =
            (write, withheld.is_some(), off_limits.is_some());
        entry.posted_secret |= posted_secret;
        entry.request.matters |= is_write && kind != RequestKind::Other;
        entry.request.carried_secret |= carried_secret && refusal.is_none();
        entry.request.refused = refusal.is_some();
        entry.request.error.clone_from(&refusal);
        refusal
    }

    /// For a time, requests went unseen. True if one of them may have had to be stopped.
    pub(super) fn lose_sight(&mut self) -> bool {
        self.entries.iter_mut().for_each(|entry| entry.awaited = None);
        self.hold.is_some()
            || !self.rules.forbid.is_empty()
            || self.rules.network == Network::Strict
    }

    pub(super) fn lend(&mut self) {
        self.set_aside = Some(std::mem::take(&mut self.entries));
    }

    pub(super) fn take_back(&mut self) {
        self.entries = self.set_aside.take().unwrap_or_default();
        self.entries.iter_mut().for_each(|entry| entry.awaited = None);
    }

    fn is_report(&self, &Outgoing { url, kind, .. }: &Outgoing) -> bool {
        kind != RequestKind::Page && is_analytics(url, self.rules.hosts.lists_url(url))
    }

    /// Our proxy checks addresses too, but plain HTTP to a monitor's own proxy does not pass it.
    fn refuse_literal_address(&self, url: &Url) -> Option<String> {
        let host = url.host_str()?.trim_matches(['[', ']']);
        self.rules.refuse_address(host, url.port_or_known_default()?, host.parse().ok()?)
    }

    /// Notes that credentials went out with the latest request to this address.
    pub fn authenticated(&mut self, url: &Url) {
        if let Some(entry) = self.entries.iter_mut().rfind(|entry| entry.url == *url) {
            entry.request.carried_secret = true;
        }
    }

    /// Notes a request that a frame has begun.
    pub fn begun(&mut self, outgoing: &Outgoing, frame: &str) {
        let is_waited_for =
            matches!(outgoing.kind, RequestKind::Fetch | RequestKind::Script | RequestKind::Style)
                && !self.is_report(outgoing);
        // A write is waited for as long as the step may take.
        let patience = if outgoing.method == "GET" { LONG_POLL } else { Duration::from_secs(3600) };
        let entry = self.entry(outgoing);
        entry.awaited = is_waited_for.then(|| (frame.to_owned(), Instant::now() + patience));
    }

    pub fn answered(&mut self, id: &str, status: u16, content_type: &str, challenged: bool) {
        let Some(entry) =
            self.entries.iter_mut().find(|entry| entry.id == id && entry.request.status.is_none())
        else {
            return;
        };
        (entry.request.status, entry.request.challenged) = (Some(status), challenged);
        content_type.clone_into(&mut entry.content_type);
        let is_streaming = content_type.contains("event-stream");
        entry.awaited = entry
            .awaited
            .take()
            .filter(|_| !is_streaming)
            .map(|(frame, _)| (frame, Instant::now() + UNREAD_BODY));
    }

    /// `error` is nothing if the request finished, or was called off.
    pub fn ended(&mut self, id: &str, error: Option<&str>) {
        self.entries
            .iter_mut()
            .filter(|entry| entry.id == id)
            .for_each(|entry| entry.awaited = None);
        let Some(entry) = self.entries.iter_mut().rfind(|entry| entry.id == id) else { return };
        if let Some(error) =
            error.filter(|_| entry.request.error.is_none() && entry.request.status.is_none())
        {
            // The browser knows only that its proxy failed.
            let dead_end = self.dead_ends.iter().find(|(host, ..)| *host == authority(&entry.url));
            entry.request.error = Some(dead_end.map_or(error, |(_, reason, _)| reason).to_owned());
            entry.request.refused = dead_end.is_some_and(|(.., refused)| *refused);
        }
    }

    /// Notes how our proxy fared with a host: why it failed, and whether that was our own refusal.
    pub(super) fn connected(&mut self, host: &str, port: u16, failure: Option<(String, bool)>) {
        let key = format!("{host}:{port}");
        self.dead_ends.retain(|(known, ..)| *known != key);
        self.dead_ends.extend(failure.map(|(reason, refused)| (key, reason, refused)));
    }

    /// A document that is gone waits for nothing.
    pub(super) fn left(&mut self, frame: &str) {
        for entry in &mut self.entries {
            entry.awaited.take_if(|(waiting, _)| waiting == frame);
        }
    }

    /// Whether a page still waits for a request that began in this step or a later one.
    pub(super) fn is_busy_since(&self, step: usize) -> bool {
        let now = Instant::now();
        self.entries.iter().any(|entry| {
            entry.request.step >= step
                && entry.request.matters
                && entry.awaited.as_ref().is_some_and(|(_, until)| now < *until)
        })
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

    pub(super) fn content_type(&self, url: &str) -> Option<String> {
        let entry = self.entries.iter().rfind(|entry| entry.url.as_str() == url)?;
        Some(entry.content_type.clone()).filter(|known| !known.is_empty())
    }

    /// Redacted, for the trace.
    pub fn requests(&self) -> Vec<Request> {
        let redacted = |entry: &Entry| Request {
            url: clip(&self.secrets.redact(entry.url.as_str()), 500),
            error: entry.request.error.as_deref().map(|error| self.secrets.redact(error)),
            ..entry.request.clone()
        };
        self.entries.iter().map(redacted).collect()
    }

    pub fn writes(&self) -> Vec<SentWrite> {
        let sent = |entry: &Entry| {
            let Request { step, status, .. } = entry.request;
            let write = Write { status, ..entry.write.clone()? };
            Some(SentWrite {
                step,
                write,
                withheld: entry.request.error.clone().filter(|_| entry.is_withheld),
                posted_secret: entry.posted_secret,
            })
        };
        self.entries.iter().filter_map(sent).collect()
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
                    entry.write.is_none()
                        && !(entry.request.matters && entry.request.is_server_failure())
                };
                self.entries.remove(self.entries.iter().position(is_dull).unwrap_or(0));
            }
            let is_own = kind != RequestKind::Other
                && self.rules.hosts.is_first_party(url)
                && !self.is_report(outgoing);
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
                write: None,
                is_withheld: false,
                posted_secret: false,
                is_off_limits: false,
                content_type,
                awaited: None,
            });
            self.entries.len() - 1
        });
        &mut self.entries[index]
    }
}

fn authority(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    format!("{host}:{}", url.port_or_known_default().unwrap_or_default())
}

fn changes_something(method: &str, body: &str) -> bool {
    // GraphQL posts its reads too.
    let is_query = || {
        let json: serde_json::Value = serde_json::from_str(body).unwrap_or_default();
        json["query"].as_str().is_some_and(|query| {
            (query.trim_start().starts_with("query ") || query.trim_start().starts_with('{'))
                && !query.contains("mutation")
        })
    };
    !["GET", "HEAD", "OPTIONS", "PROPFIND", "REPORT"].contains(&method) && !is_query()
}
