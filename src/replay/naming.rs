//! Turns a target that holds today's values into one that serves for any inputs.

use super::attempt::Attempt;
use crate::browser::{Brief, Candidate};
use crate::run::Halt;
use crate::skill::{Action, Locator, Step, Syntax, Target};
use crate::text::fold;

/// Whether the general target still says the same today.
pub fn renders_as(attempt: &Attempt, general: &Target, target: &Target) -> bool {
    let rendered = attempt.render(&Step::new(Action::Hover(general.clone())));
    rendered
        .is_ok_and(|step| fold(&step.action.targets()[0].to_string()) == fold(&target.to_string()))
}

/// The target with the inputs' names in place of their values.
pub fn generalize(attempt: &Attempt, target: &Target) -> Target {
    let (masker, mut general) = (attempt.masker(), target.clone());
    for (text, syntax) in general.templates() {
        // A class may be spelled like an input by chance.
        let is_code = syntax == Syntax::Css && !text.contains('"');
        *text = if is_code { text.clone() } else { masker.text(text) };
    }
    if let Locator::Testid { .. } = target.by {
        general.by = target.by.clone();
    }
    general
}

impl Attempt<'_> {
    /// The most lasting target for an element that still matches it once it is generalized.
    pub async fn name(&self, element: &Candidate, brief: Brief) -> Result<Option<Target>, Halt> {
        let brief = Brief { values: self.input_values(), ..brief };
        let targets = self.page()?.targets_for(element, &brief).await?;
        let mut general = targets.iter().map(|target| (generalize(self, target), target));
        Ok(general.find(|(general, target)| renders_as(self, general, target)).map(|it| it.0))
    }
}
