//! A patch that the healer is unsure of, and a person's answer to it.

use serde::{Deserialize, Serialize};

use super::patch::SkillPatch;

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// One plain question, to which "yes" means that the patch is right. It holds text from the page.
    pub text: String,
    /// The request that was held back, if that is what it is about.
    pub held: Option<String>,
    /// What the green run sent there.
    pub green: Option<String>,
}

/// A "yes" to one question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub by: String,
    pub question: String,
}

impl Suggestion {
    pub fn diff(&self) -> String {
        self.patches.iter().map(SkillPatch::diff).collect()
    }

    /// What the next heal is begun with, once `by` has said yes.
    pub fn approved_by(&self, by: &str) -> Vec<Approval> {
        let approve = |it: &Question| Approval { by: by.to_owned(), question: it.text.clone() };
        self.earlier.iter().cloned().chain(self.questions.iter().map(approve)).collect()
    }
}
