//! What one pass of the search hands on to the next.

use crate::heal::question::Question;
use crate::heal::route::Route;
use crate::replay::StepCursor;

/// What came of a pass.
pub struct Pass {
    pub route: Route,
    pub guess: Option<Guess>,
    /// The tries that came to nothing, and left the page changed for those after them.
    pub spoilers: Vec<Guess>,
    /// It undid a guess for the next steps' sake, which may have changed too.
    pub has_passed_over: bool,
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
#[derive(Clone)]
pub struct Lessons {
    pub ruled_out: Vec<Guess>,
    pub looks_ahead: bool,
}

impl Lessons {
    /// For a pass that healed nothing. False if another would go the same way.
    pub fn learn(&mut self, pass: Pass, is_asked: bool, is_first: bool) -> bool {
        // What is likeliest gets a second chance on a clean page.
        let is_spoiled = !pass.spoilers.is_empty() && !is_asked;
        let guess = pass.guess.filter(|it| !is_asked || it.may_spare_a_question);
        if pass.has_passed_over && !(is_spoiled && is_first) {
            self.looks_ahead = false;
            return true;
        }
        self.ruled_out.extend(pass.spoilers);
        self.ruled_out.extend(guess.clone().filter(|_| !(is_spoiled && is_first)));
        is_spoiled || guess.is_some()
    }
}
