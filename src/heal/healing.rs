//! How a heal ends.

use super::context::HealContext;
use super::gate::Verified;
use super::patch::SkillPatch;
use super::question::Question;
use super::suggestion::Suggestion;
use crate::replay::Job;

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

    pub(super) fn unsure(
        context: &HealContext,
        job: &Job,
        patches: Vec<SkillPatch>,
        questions: Vec<Question>,
    ) -> Self {
        let texts: Vec<&str> = questions.iter().map(|question| &*question.text).collect();
        let reason = format!("a possible fix needs your answer: {}", texts.join(" "));
        let suggestion =
            Suggestion::new(&context.services.site(job), patches, questions, context.approvals());
        Self::Unhealed { reason, suggestion: Some(Box::new(suggestion)), refused: None }
    }

    pub(super) fn asks(&self) -> bool {
        matches!(self, Self::Unhealed { suggestion: Some(_), .. })
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Healthy => "healthy",
            Self::Healed(_) => "healed",
            Self::Unhealed { .. } => "unhealed",
        }
    }
}
