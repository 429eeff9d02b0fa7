//! How a heal ends.

use super::gate::Verified;
use super::suggestion::Suggestion;

pub enum Healing {
    /// The skill passes as it is.
    Healthy,
    Healed(Verified),
    Unhealed {
        reason: String,
        /// A patch that waits for a person's answer.
        suggestion: Option<Box<Suggestion>>,
        /// The diff of a patch that the gate refused, or that stops short, for a person to finish.
        refused: Option<String>,
    },
}

impl Healing {
    pub fn unhealed(reason: String) -> Self {
        Self::Unhealed { reason, suggestion: None, refused: None }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Healthy => "healthy",
            Self::Healed(_) => "healed",
            Self::Unhealed { .. } => "unhealed",
        }
    }
}
