//! Decides whether a request may go out, and notes what it would do.

use url::Url;

use super::{Outgoing, Sent, Traffic};
use crate::run::RequestKind;
use crate::writes::{Observer, RequestPrint, ids_in, is_collector, is_write};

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
    pub(in crate::browser) fn refuses_on_socket(&mut self, url: &Url, content: &str) -> bool {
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
            error: None,
            is_pending: false,
            step: self.cause,
            request,
            kind,
            held: None,
            posted_secret: self.secrets.appear_in(body),
        })
    }

    /// A page is never that, and the site that is watched may itself be a collector.
    pub(super) fn is_background(&self, &Outgoing { method, url, kind, .. }: &Outgoing) -> bool {
        let is_declared = self.rules.background.iter().any(|it| it.matches(method, url));
        kind != RequestKind::Page
            && (is_declared || is_collector(url) && !self.rules.hosts.is_first_party(url))
    }

    /// Our proxy checks addresses too, but plain HTTP to a monitor's own proxy does not pass it.
    fn refuse_literal_address(&self, url: &Url) -> Option<String> {
        let host = url.host_str()?.trim_matches(['[', ']']);
        self.rules.refuse_address(host, url.port_or_known_default()?, host.parse().ok()?)
    }
}
