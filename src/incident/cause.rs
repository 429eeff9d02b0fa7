//! What an alert is about, as a channel's `causes` name it.

use serde::{Deserialize, Serialize};

use crate::run::Cause;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AlertCause {
    Degraded,
    Certificate,
    #[serde(untagged)]
    Failure(Cause),
}

impl AlertCause {
    pub const ALL: [(&str, Self); 8] = [
        ("outage", Self::Failure(Cause::Outage)),
        ("wrong_result", Self::Failure(Cause::WrongResult)),
        ("drift", Self::Failure(Cause::Drift)),
        ("blocked", Self::Failure(Cause::Blocked)),
        ("auth", Self::Failure(Cause::Auth)),
        ("infra", Self::Failure(Cause::Infra)),
        ("degraded", Self::Degraded),
        ("certificate", Self::Certificate),
    ];

    /// The site works, so it can wait for the morning.
    pub fn is_quiet(self) -> bool {
        !matches!(self, Self::Failure(_))
    }
}
