//! The words for a site that works, but is slow or has a certificate that is near its end.

use chrono::Utc;

use super::{Alert, Kind};
use crate::incident::{AlertCause, DegradationNews};
use crate::run::Certificate;

const TIME: &str = "%Y-%m-%d %H:%M:%S UTC";

impl Alert {
    pub fn of_degradation(news: &DegradationNews, monitor: &str, site: Option<String>) -> Self {
        let on_site = site.map(|site| format!(", on {site}")).unwrap_or_default();
        let (kind, it, subject, summary) = match news {
            DegradationNews::Began(it) => (
                Kind::Degraded,
                it,
                format!("{monitor} is degraded: the site works, but not as well as it should"),
                format!(
                    "Users may notice it, but the site works.\n\nMonitor: {monitor}{on_site}\n{}\n\
                     What to do: Look into it when you can. You will be told when it is over.",
                    it.warnings
                        .iter()
                        .map(|it| format!("Warning: {it}"))
                        .collect::<Vec<_>>()
                        .join("\n")
                ),
            ),
            DegradationNews::Ended(it) => (
                Kind::Recovered,
                it,
                format!("{monitor} is no longer degraded"),
                format!(
                    "The monitor {monitor} has recovered: it passes with no warnings{on_site}. They \
                     began at {}.\n\nThere is nothing to do.",
                    it.since.format(TIME)
                ),
            ),
        };
        let thread = format!("{}-degraded", it.id);
        Self { cause: Some(AlertCause::Degraded), ..Self::plain(kind, thread, &subject, summary) }
    }

    pub fn of_certificate(certificate: &Certificate, monitor: &str) -> Self {
        let Certificate { host, expires, .. } = certificate;
        let subject = certificate.expiry_in_words(Utc::now());
        let summary = format!(
            "Users are not affected yet, but {subject}, at {}. From then on, browsers refuse the \
             site.\n\nSeen by: {monitor}, and any other monitor that visits {host}\n\
             What to do: Renew the certificate, or find out why it does not renew itself.",
            expires.format(TIME)
        );
        let thread = format!("certificate-{}-{}", crate::text::slug(host), expires.timestamp());
        let plain = Self::plain(Kind::CertificateExpiring, thread, &subject, summary);
        Self { cause: Some(AlertCause::Certificate), ..plain }
    }
}
