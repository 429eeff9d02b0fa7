//! A step that the patch takes before an earlier one, whose value it may lack or undo.

use super::doubts::Awaits;
use super::{Guard, about};
use crate::heal::patch::Author;
use crate::replay::Attempt;

impl Guard<'_> {
    /// Called just before the step is taken.
    pub async fn bring_forward(&mut self, attempt: &Attempt<'_>, skill: &str, index: usize) {
        self.early.push((skill.to_owned(), index));
        self.is_wary = true;
        if let Some(step) = self.written(skill, index).filter(|_| self.author == Author::Search) {
            let text = format!("May step {} (`{}`) now come earlier?", index + 1, step.action);
            self.doubt(attempt, text, &about(skill, step, None), Awaits::Write).await;
        }
    }

    pub fn is_early(&self, skill: &str, origin: Option<usize>) -> bool {
        self.early.iter().any(|(name, place)| name == skill && Some(*place) == origin)
    }
}
