//! Every request of one run, from the browser or from an `http` step: decides whether it may go
//! out, and records how it fared.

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
use crate::writes::{
    Diff, Observer, RequestPrint, WritePolicy, ids_in, is_collector, is_write, reports_failure,
};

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
    last_touch: Option<Instant>,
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
    /// Why the request may not be sent.
    pub fn refuse(
        &mut self,
        outgoing: &Outgoing,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Option<String> {
        let Outgoing { method, url, kind, .. } = *outgoing;
        let values: Vec<&str> = headers.iter().map(|(_, value)| *value).collect();
        let content = format!("{url}\n{body}\n{}", values.join("\n"));
        let is_document = matches!(kind, RequestKind::Page | RequestKind::Frame);
        let off_limits = (is_document && self.set_aside.is_none())
            .then(|| self.rules.refuse_visit(url))
            .flatten()
            .or_else(|| self.rules.refuse_host(url.host_str()?, url.port_or_known_default()?))
            .or_else(|| self.refuse_literal_address(url))
            .or_else(|| self.secrets.refuse(&content, url, &self.rules.hosts));
        let refusal = off_limits.clone().or_else(|| self.rules.refuse_forbidden(method, url));
        let mut sent = refusal.is_none().then(|| self.note(outgoing, headers, body)).flatten();
        if let Some((sent, policy)) = sent.as_mut().zip(self.policy.as_mut()) {
            sent.held = policy.admit(&sent.request).err();
        }
        let held = sent.as_ref().and_then(|sent| sent.held.as_ref());
        let refusal = refusal.or(held.map(|diff| format!("it was held back, as {diff}")));
        let is_repeat = |sent: &Sent| self.refuses_repeats && self.was_sent_by_hand(&sent.request);
        let repeat = sent.as_ref().filter(|it| is_repeat(it));
        let refusal = refusal.or(repeat.map(|_| "a person has sent it already".into()));
        let carried_secret = self.secrets.appear_in(&content);

        let entry = self.entry(outgoing);
        entry.request.matters |=
            kind != RequestKind::Other && sent.as_ref().is_some_and(|it| !it.request.is_read);
        (entry.sent, entry.is_off_limits) = (sent, off_limits.is_some());
        entry.request.carried_secret |= carried_secret && refusal.is_none();
        entry.request.refused = refusal.is_some();
        entry.request.error.clone_from(&refusal);
        refusal
    }

    /// Whether this holds a secret that may not go on a socket to that address. The trace then says so.
    pub(super) fn refuses_on_socket(&mut self, url: &Url, content: &str) -> bool {
        let Some(refusal) = self.secrets.refuse(content, url, &self.rules.hosts) else {
            return false;
        };
        let entry = self.entry(&Outgoing { id: "", method: "SEND", url, kind: RequestKind::Other });
        (entry.request.refused, entry.request.error) = (true, Some(refusal));
        true
    }

    /// Nothing for a request that says nothing about what a step does.
    fn note(&mut self, outgoing: &Outgoing, headers: &[(&str, &str)], body: &str) -> Option<Sent> {
        let Outgoing { id, method, url, kind } = *outgoing;
        let earlier_hop = self
            .entries
            .iter()
            .find(|it| it.id == id && (it.url != *url || it.request.method != method));
        let earlier_hop = earlier_hop.map(|it| it.sent.as_ref().is_some_and(Sent::is_deed));
        if earlier_hop == Some(true) {
            self.given.extend(ids_in(url.as_str()));
        }
        let is_repeat = kind == RequestKind::Fetch
            && self
                .entries
                .iter()
                .any(|it| it.id != id && it.url == *url && it.request.succeeded());
        let is_telling_read = (self.is_thorough || self.policy.is_some())
            && matches!(kind, RequestKind::Page | RequestKind::Fetch)
            && self.rules.hosts.is_first_party(url)
            && earlier_hop.is_none()
            && !(is_repeat && body.is_empty());
        if self.is_background(outgoing) || !is_write(method, body) && !is_telling_read {
            return None;
        }
        let host = &url[url::Position::BeforeHost..url::Position::AfterPort];
        let host = if self.home == Some(url.origin()) { "" } else { host };
        let observer = Observer {
            mask: &|text| self.masker.value(text),
            path: self.masker.path(url),
            given: &self.given,
            now: chrono::Utc::now(),
            key: hex::encode(rand::random::<[u8; 16]>()),
        };
        // Redacted whole, as a secret may hold the signs that part one field from the next.
        let mut redacted = url.clone();
        redacted.set_path(&self.secrets.redact(url.path()));
        redacted.set_query(url.query().map(|query| self.secrets.redact(query)).as_deref());
        // The monitor's own headers are the same for every step.
        let is_the_steps = |(name, _): &&(&str, &str)| {
            !self.access.headers.iter().any(|(own, _)| own.eq_ignore_ascii_case(name))
        };
        let redact = |(name, value): &(&str, &str)| (name.to_string(), self.secrets.redact(value));
        let headers: Vec<_> = headers.iter().filter(is_the_steps).map(redact).collect();
        let mut request =
            RequestPrint::new(method, &redacted, &headers, &self.secrets.redact(body), observer);
        request.path.insert_str(0, host);
        request.is_unasked = self.is_untouched;
        Some(Sent {
            step: self.cause,
            request,
            kind,
            held: None,
            posted_secret: self.secrets.appear_in(body),
        })
    }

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

    /// Whether the answer to this request may report a failure, or give an id that a later one uses.
    pub(super) fn wants_answer(&self, id: &str) -> bool {
        let entry = self.entries.iter().rfind(|entry| entry.id == id);
        self.is_thorough
            && entry.is_some_and(|it| {
                it.request.kind == RequestKind::Fetch
                    && it.request.method != "GET"
                    && it.sent.is_some()
            })
    }

    pub(super) fn note_answer(&mut self, id: &str, answer: &str) {
        let entry = self.entries.iter_mut().rfind(|entry| entry.id == id);
        let Some(sent) = entry.and_then(|it| it.sent.as_mut()) else { return };
        sent.request.is_turned_down = reports_failure(answer);
        if sent.is_deed() {
            self.given.extend(ids_in(answer));
        }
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

    /// A page is never that, and the site that is watched may itself be a collector.
    fn is_background(&self, &Outgoing { method, url, kind, .. }: &Outgoing) -> bool {
        let is_declared = self.rules.background.iter().any(|it| it.matches(method, url));
        kind != RequestKind::Page
            && (is_declared || is_collector(url) && !self.rules.hosts.is_first_party(url))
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

    pub fn answered(&mut self, id: &str, status: u16, content_type: &str, challenged: bool) {
        let Some(entry) =
            self.entries.iter_mut().find(|entry| entry.id == id && entry.request.status.is_none())
        else {
            return;
        };
        (entry.request.status, entry.request.challenged) = (Some(status), challenged);
        content_type.clone_into(&mut entry.content_type);
        entry.ended = Some(Instant::now());
        entry.awaited = entry.awaited.take().and_then(|it| it.answered(content_type));
        if entry.request.matters {
            self.last_news = Some(Instant::now());
        }
    }

    /// `error` is nothing if the request finished.
    pub fn ended(&mut self, id: &str, error: Option<&str>) {
        self.entries
            .iter_mut()
            .filter(|entry| entry.id == id)
            .for_each(|entry| entry.awaited = None);
        let Some(entry) = self.entries.iter_mut().rfind(|entry| entry.id == id) else { return };
        if !entry.content_type.contains("event-stream") {
            entry.ended = Some(Instant::now());
        }
        if let Some(error) =
            error.filter(|_| entry.request.error.is_none() && entry.request.status.is_none())
        {
            // The browser knows only that its proxy failed.
            let dead_end = self.dead_ends.iter().find(|(host, ..)| *host == authority(&entry.url));
            entry.request.error = Some(dead_end.map_or(error, |(_, reason, _)| reason).to_owned());
            entry.request.refused = dead_end.is_some_and(|(.., refused)| *refused);
        }
    }

    /// One whose body the page never read has taken the site only until its answer began.
    pub fn called_off(&mut self, id: &str) {
        let last = self.entries.iter().rposition(|entry| entry.id == id);
        let answered = last.and_then(|place| Some((place, self.entries[place].ended?)));
        self.ended(id, None);
        if let Some((place, at)) = answered {
            self.entries[place].ended = Some(at);
        }
    }

    /// The step expects this very answer, so it is no sign of an outage or a wall.
    pub fn expected(&mut self, id: &str) {
        for entry in self.entries.iter_mut().filter(|entry| entry.id == id) {
            entry.request.matters = false;
            self.waits.extend(entry.ended.map(|ended| entry.began..ended));
        }
    }

    /// The browser reports them twice, and only once with the cookies.
    pub(super) fn saw_headers(
        &mut self,
        id: &str,
        headers: impl Iterator<Item = (String, String)>,
    ) {
        let entry = self.entries.iter_mut().rfind(|entry| entry.id == id);
        if let Some(entry) = entry.filter(|entry| entry.request.kind == RequestKind::Page) {
            let is_new = |(name, _): &(_, _)| entry.headers.iter().all(|(known, _)| known != name);
            let new: Headers = headers.filter(is_new).collect();
            entry.headers.extend(new);
        }
    }

    pub(super) fn headers_of(&self, id: &str) -> Option<Headers> {
        Some(self.entries.iter().rfind(|entry| entry.id == id)?.headers.clone())
    }

    /// Notes how our proxy fared with a host: why it failed, and whether that was our own refusal.
    pub(super) fn connected(&mut self, host: &str, port: u16, failure: Option<(String, bool)>) {
        let key = format!("{host}:{port}");
        self.dead_ends.retain(|(known, ..)| *known != key);
        self.dead_ends.extend(failure.map(|(reason, refused)| (key, reason, refused)));
    }

    pub(super) fn has_written_in_step(&self) -> bool {
        let mut sent = self.entries.iter().filter_map(|entry| entry.sent.as_ref());
        sent.any(|sent| sent.step == self.step && !sent.request.is_read && !sent.request.is_unasked)
    }

    /// The last address, status and headers of a request.
    pub(super) fn answer_to(&self, id: &str) -> Option<(String, u16, Headers)> {
        let entry = self.entries.iter().rfind(|entry| entry.id == id)?;
        Some((entry.url.to_string(), entry.request.status?, entry.headers.clone()))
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
            start_ms: self.began.map_or(0, |began| (entry.began - began).as_millis() as u64),
            duration_ms: entry.ended.map(|ended| (ended - entry.began).as_millis() as u64),
            ..entry.request.clone()
        };
        self.entries.iter().map(redacted).collect()
    }

    /// Its writes, and in a thorough run its reads.
    pub fn sent(&self) -> Vec<Sent> {
        let answered = |entry: &Entry| {
            let mut sent = entry.sent.clone()?;
            sent.request.status = entry.request.status;
            Some(sent)
        };
        self.entries.iter().filter_map(answered).collect()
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

fn authority(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    format!("{host}:{}", url.port_or_known_default().unwrap_or_default())
}
