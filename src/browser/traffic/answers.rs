//! Records how each request was answered, or why it was not.

use tokio::time::Instant;
use url::Url;

use super::{Headers, Traffic};
use crate::run::RequestKind;
use crate::writes::{ids_in, reports_failure};

impl Traffic {
    /// Whether the answer to this request may report a failure, or give an id that a later one uses.
    pub(in crate::browser) fn wants_answer(&self, id: &str) -> bool {
        let entry = self.entries.iter().rfind(|entry| entry.id == id);
        self.is_thorough
            && entry.is_some_and(|it| {
                it.request.kind == RequestKind::Fetch
                    && it.request.method != "GET"
                    && it.sent.is_some()
            })
    }

    pub(in crate::browser) fn note_answer(&mut self, id: &str, answer: &str) {
        let entry = self.entries.iter_mut().rfind(|entry| entry.id == id);
        let Some(sent) = entry.and_then(|it| it.sent.as_mut()) else { return };
        sent.request.is_turned_down = reports_failure(answer);
        if sent.is_deed() {
            self.given.extend(ids_in(answer));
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
        if entry.request.matters {
            self.last_news = Some(Instant::now());
        }
        self.note_outside_news(id);
        self.await_body(id);
    }

    /// `error` is nothing if the request finished.
    pub fn ended(&mut self, id: &str, error: Option<&str>) {
        self.note_outside_news(id);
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
    pub(in crate::browser) fn saw_headers(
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

    pub(in crate::browser) fn headers_of(&self, id: &str) -> Option<Headers> {
        Some(self.entries.iter().rfind(|entry| entry.id == id)?.headers.clone())
    }

    /// Notes how our proxy fared with a host: why it failed, and whether that was our own refusal.
    pub(in crate::browser) fn connected(
        &mut self,
        host: &str,
        port: u16,
        failure: Option<(String, bool)>,
    ) {
        let key = format!("{host}:{port}");
        self.dead_ends.retain(|(known, ..)| *known != key);
        self.dead_ends.extend(failure.map(|(reason, refused)| (key, reason, refused)));
    }

    /// The last address, status and headers of a request.
    pub(in crate::browser) fn answer_to(&self, id: &str) -> Option<(String, u16, Headers)> {
        let entry = self.entries.iter().rfind(|entry| entry.id == id)?;
        Some((entry.url.to_string(), entry.request.status?, entry.headers.clone()))
    }

    pub(in crate::browser) fn content_type(&self, url: &str) -> Option<String> {
        let entry = self.entries.iter().rfind(|entry| entry.url.as_str() == url)?;
        Some(entry.content_type.clone()).filter(|known| !known.is_empty())
    }
}

fn authority(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    format!("{host}:{}", url.port_or_known_default().unwrap_or_default())
}
