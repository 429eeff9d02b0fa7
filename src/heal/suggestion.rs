//! A patch that the healer is unsure of.

use serde::{Deserialize, Serialize};

use super::patch::SkillPatch;
use super::question::{Approval, Question, digest};

/// It is unproved, is never run, and is never a pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    /// The same whenever the same patch raises the same questions.
    pub id: String,
    pub patches: Vec<SkillPatch>,
    /// At least one.
    pub questions: Vec<Question>,
    /// The answers that the heal was begun with.
    pub earlier: Vec<Approval>,
    /// A PNG of the page where the first question arose.
    #[serde(skip)]
    pub picture: Option<Vec<u8>>,
}

impl Suggestion {
    /// `site` keeps one site's answer from serving for another.
    pub(super) fn new(
        site: &str,
        patches: Vec<SkillPatch>,
        mut questions: Vec<Question>,
        earlier: Vec<Approval>,
    ) -> Self {
        let diff: String = patches.iter().map(SkillPatch::diff).collect();
        let asked =
            questions.iter().flat_map(|it| [&*it.about, it.held.as_deref().unwrap_or_default()]);
        let id = digest([site, &diff].into_iter().chain(asked));
        let picture = questions.iter_mut().find_map(|question| question.picture.take());
        Self { id, patches, questions, earlier, picture }
    }

    pub fn diff(&self) -> String {
        self.patches.iter().map(SkillPatch::diff).collect()
    }

    /// What the next heal is begun with, once `by` has said yes.
    pub fn approved_by(&self, by: &str) -> Vec<Approval> {
        let answers = self.questions.iter().map(|question| question.approved_by(by));
        self.earlier.iter().cloned().chain(answers).collect()
    }
}
