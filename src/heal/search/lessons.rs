//! What one pass of the search hands on to the next.

use crate::heal::question::Question;
use crate::heal::route::Route;
use crate::replay::StepCursor;

/// What came of a pass.
#[derive(Default)]
pub struct Pass {
    pub route: Route,
    pub guess: Option<Guess>,
    /// The tries that came to nothing, and left the page changed for those after them.
    pub spoilers: Vec<Guess>,
    /// No later pass need sit them out again.
    pub vain_waits: Vec<Guess>,
    /// It undid a guess for the next steps' sake, which may have changed too.
    pub has_passed_over: bool,
    /// It set a value that nothing came of.
    pub has_idle_value: bool,
    pub questions: Vec<Question>,
    pub is_stopped_by_question: bool,
    /// Why it proves nothing, though it may have passed.
    pub fault: Option<String>,
}

/// A choice that another pass could make otherwise.
#[derive(Clone, PartialEq)]
pub struct Guess {
    step: (String, usize),
    what: String,
    /// Another choice might be proved by what it does, where this one has to be asked about.
    pub may_spare_a_question: bool,
}

impl Guess {
    pub(super) fn new(cursor: StepCursor, what: String, may_spare_a_question: bool) -> Self {
        Self { step: (cursor.skill.name.clone(), cursor.index), what, may_spare_a_question }
    }

    pub(super) fn is(&self, cursor: StepCursor, what: &str) -> bool {
        self.step.0 == cursor.skill.name && self.step.1 == cursor.index && self.what == what
    }
}

/// What the passes before have shown.
#[derive(Clone, Default)]
pub struct Lessons {
    pub ruled_out: Vec<Guess>,
    /// A blind guess need not bring up the next step's element.
    pub keeps_guesses: bool,
    submitting: Submitting,
}

/// One pass tries to send the values that nothing has come of.
#[derive(Clone, Copy, Default, PartialEq)]
enum Submitting {
    #[default]
    Untried,
    Now,
    Tried,
}

impl Lessons {
    pub fn submits_values(&self) -> bool {
        self.submitting == Submitting::Now
    }

    pub fn has_tried_to_submit(&self) -> bool {
        self.submitting != Submitting::Untried
    }

    /// For a pass that healed nothing. False if another would go the same way.
    pub fn learn(&mut self, pass: Pass, is_asked: bool, is_first: bool) -> bool {
        self.ruled_out.extend(pass.vain_waits);
        match self.submitting {
            Submitting::Untried if pass.has_idle_value && !is_asked => {
                self.submitting = Submitting::Now;
                return true;
            }
            Submitting::Now => self.submitting = Submitting::Tried,
            _ => {}
        }
        // What is likeliest gets a second chance on a clean page.
        let is_spoiled = !pass.spoilers.is_empty() && !is_asked;
        let guess = pass.guess.filter(|it| !is_asked || it.may_spare_a_question);
        if pass.has_passed_over && !(is_spoiled && is_first) {
            self.keeps_guesses = true;
            return true;
        }
        self.ruled_out.extend(pass.spoilers);
        self.ruled_out.extend(guess.clone().filter(|_| !(is_spoiled && is_first)));
        is_spoiled || guess.is_some()
    }
}
