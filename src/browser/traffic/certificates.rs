//! The certificates that listed hosts show.

use chrono::{DateTime, Utc};
use url::Url;
use x509_cert::der::Decode;
use x509_cert::time::Time;

use super::Traffic;
use crate::run::Certificate;

impl Traffic {
    pub fn saw_certificate(&mut self, host: &str, port: u16, der: &[u8]) {
        let Ok(parsed) = x509_cert::Certificate::from_der(der) else { return };
        let validity = parsed.tbs_certificate().validity();
        let time = |time: Time| DateTime::UNIX_EPOCH + time.to_unix_duration();
        self.note_certificate(host, port, time(validity.not_before), time(validity.not_after));
    }

    /// As the browser reports it. Under a monitor's `ca`, the browser sees only our relay's.
    pub(in crate::browser) fn saw_validity(&mut self, url: &Url, from: f64, until: f64) {
        let time = |seconds| DateTime::from_timestamp(seconds as i64, 0);
        if let (Some(host), Some(port)) = (url.host_str(), url.port_or_known_default())
            && let (Some(issued), Some(expires)) = (time(from), time(until))
            && self.access.authorities.is_empty()
        {
            self.note_certificate(host, port, issued, expires);
        }
    }

    fn note_certificate(
        &mut self,
        host: &str,
        port: u16,
        issued: DateTime<Utc>,
        expires: DateTime<Utc>,
    ) {
        let seen =
            Certificate { host: host.trim_matches(['[', ']']).into(), port, issued, expires };
        if self.rules.hosts.lists(host, port) && !self.certificates.contains(&seen) {
            self.certificates.push(seen);
        }
    }
}
