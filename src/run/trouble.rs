//! Why a step did not happen. Typed, because diagnosis and healing match on it.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "detail", rename_all = "snake_case")]
pub enum Trouble {
    Missing,
    /// No record has this field, or no element this attribute.
    MissingField(String),
    Ambiguous {
        count: usize,
        first: Vec<String>,
    },
    Hidden,
    Moving,
    Disabled,
    Covered(String),
    WrongKind(String),
    /// Something else stands where the target was.
    Replaced(String),
    StillThere(String),
    NoOption(Vec<String>),
    /// What should have followed did not: an address, a tab, a download.
    NothingCame(String),
    /// A value cannot be used, or the contract does not hold.
    BadValue(String),
    /// A measure in `expect` does not hold.
    OverLimit(String),
    /// An `http` step got an error status.
    Status(u16),
    /// DNS, TLS, the connection, or no answer in time.
    Unreachable(String),
    /// The contract's rules on hosts, requests or secrets stopped it.
    Refused(String),
    /// A heal will not go on, for this reason.
    Declined(String),
    /// The skill itself is at fault, in a way that only a run can show.
    BadSkill(String),
}

/// Why a run ends before its last step.
#[derive(Debug)]
pub enum Halt {
    Site(Trouble),
    Machinery(anyhow::Error),
}

impl Trouble {
    /// Whether a changed page could explain it.
    pub fn is_about_a_target(&self) -> bool {
        !matches!(
            self,
            Self::BadValue(_)
                | Self::OverLimit(_)
                | Self::Status(_)
                | Self::Unreachable(_)
                | Self::Refused(_)
                | Self::Declined(_)
                | Self::BadSkill(_)
        )
    }
}

impl From<Trouble> for Halt {
    fn from(trouble: Trouble) -> Self {
        Self::Site(trouble)
    }
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Self {
        Self::Machinery(error)
    }
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Missing => write!(f, "nothing on the page matches"),
            Self::MissingField(name) => write!(f, "no match has `{name}`"),
            Self::Ambiguous { count, first } => {
                write!(f, "{count} elements match: {}", first.join(", "))
            }
            Self::Hidden => write!(f, "it is there, but hidden"),
            Self::Moving => write!(f, "it keeps moving or being replaced"),
            Self::Disabled => write!(f, "it is disabled"),
            Self::Covered(cover) => write!(f, "it is covered by {cover}"),
            Self::WrongKind(found) => {
                write!(f, "the match is {found}, which cannot take this step")
            }
            Self::Replaced(found) => write!(f, "it is gone, and {found} is there instead"),
            Self::StillThere(found) => write!(f, "{found} is still there"),
            Self::NoOption(options) => write!(f, "the only options are: {}", options.join(", ")),
            Self::Status(status) => write!(f, "the answer has status {status}"),
            Self::NothingCame(text)
            | Self::BadValue(text)
            | Self::OverLimit(text)
            | Self::Unreachable(text)
            | Self::Refused(text)
            | Self::Declined(text)
            | Self::BadSkill(text) => f.write_str(text),
        }
    }
}
