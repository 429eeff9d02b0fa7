//! The words for what is told that is no monitor's incident.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::alert::{clip_diff, is_link, templates};
use super::{Alert, Kind};

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Concern {
    BadFile {
        file: String,
        commit: Option<String>,
        problems: Vec<String>,
    },
    DiskFull {
        folder: String,
    },
    Offline,
    Repository {
        error: String,
    },
    Stuck {
        queue: String,
        error: String,
    },
    Refused {
        queue: String,
        error: String,
    },
    /// A patch for a skill that passes.
    Offer {
        title: String,
        location: String,
        diff: String,
        drafts_contract: bool,
        #[serde(default)]
        is_new: bool,
    },
    /// An irreversible run that has no result.
    CutOff {
        monitor: String,
        by_a_restore: bool,
    },
    /// An attempt that was cut off before its clean-up had ended.
    Leftover {
        /// The monitor, or else the skill.
        name: String,
        unique: String,
    },
    Unlearned {
        skill: String,
        reason: String,
    },
    Test,
}

impl Concern {
    /// The same for as long as it lasts.
    pub fn name(&self) -> String {
        match self {
            Self::Offer { title, location, .. } => format!("{title} {location}"),
            other => other.subjects().0,
        }
    }

    /// Other replicas may not have it, and so cannot say when it is over.
    pub fn is_one_machines(&self) -> bool {
        matches!(self, Self::DiskFull { .. } | Self::Offline | Self::Repository { .. })
    }

    /// The one that does not get its messages.
    pub fn queue(&self) -> Option<&str> {
        match self {
            Self::Stuck { queue, .. } | Self::Refused { queue, .. } => Some(queue),
            _ => None,
        }
    }

    pub fn alert(&self, thread: &str) -> Result<Alert> {
        let summary = templates().render_str(include_str!("concern.txt"), self)?;
        let plain = |kind| Alert::plain(kind, thread.into(), &self.subjects().0, summary);
        Ok(match self {
            Self::Test => plain(Kind::Test),
            Self::BadFile { problems, .. } => {
                Alert { details: Some(problems.join("\n")), ..plain(Kind::Opened) }
            }
            Self::Offer { location, diff, .. } => Alert {
                is_calm: true,
                link: is_link(location).then(|| location.clone()),
                diff: Some(clip_diff(diff)),
                ..plain(Kind::FixProposed)
            },
            Self::Leftover { .. } => Alert { is_calm: true, ..plain(Kind::Leftovers) },
            _ => plain(Kind::Opened),
        })
    }

    /// Nothing if its end is no news.
    pub fn all_clear(&self, thread: &str) -> Option<Alert> {
        let words = self.subjects().1?;
        Some(Alert::plain(Kind::Recovered, thread.into(), &words, format!("All clear: {words}.")))
    }

    /// For its beginning, and for its end.
    fn subjects(&self) -> (String, Option<String>) {
        let (what, begins, ends) = match self {
            Self::BadFile { file, .. } => (file.as_str(), "has a problem", "is sound again"),
            Self::DiskFull { .. } => ("the disk", "is full", "has room again"),
            Self::Offline => ("our own network", "is down", "is back"),
            Self::Repository { .. } => ("the repository", "cannot be fetched", "is back"),
            Self::Stuck { queue, .. } => (queue.as_str(), "takes no messages", "works again"),
            Self::Refused { queue, .. } => {
                (queue.as_str(), "refused a message", "takes messages again")
            }
            Self::Test => ("a test alert", "from `skillwatch doctor`", "is over"),
            Self::Unlearned { skill, .. } => {
                return (format!("{skill} could not be learned"), None);
            }
            Self::Leftover { name, .. } => {
                return (format!("{name}: something may be left on the site"), None);
            }
            Self::CutOff { monitor, by_a_restore: true } => {
                return (
                    format!("{monitor}: an irreversible run is skipped after a restore"),
                    None,
                );
            }
            Self::CutOff { monitor, .. } => {
                return (format!("{monitor}: an irreversible run was cut off"), None);
            }
            Self::Offer { title, .. } => return (format!("{title}: ready for review"), None),
        };
        (format!("{what} {begins}"), Some(format!("{what} {ends}")))
    }
}
