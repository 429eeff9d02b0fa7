//! The doubts of one run that are still open, and what would settle each.

use crate::heal::question::Question;
use crate::matching::Doubt;
use crate::run::Element;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Awaits {
    Person,
    /// A later write that is the green run's, value for value.
    Write,
    /// Such a write, or the next step's element coming up as it did.
    Next,
    /// Such a write, or a request of the green run's that carries the field's value.
    Request,
    /// Such a write or request, or a control run without the value.
    Value,
    /// A control run without the write, as the contract proves the job by itself.
    Job,
}

#[derive(Clone)]
pub struct Open {
    pub question: Question,
    pub awaits: Awaits,
    /// Its step's place among those that were taken.
    pub taken: usize,
}

#[derive(Clone, Default)]
pub struct Doubts(pub Vec<Open>);

impl Doubts {
    pub fn settle(&mut self, is_settled: impl Fn(&Open) -> bool) {
        self.0.retain(|open| !is_settled(open));
    }

    /// Those that no control run can settle.
    pub fn questions(&self) -> Vec<Question> {
        let asked = self.0.iter().filter(|it| !matches!(it.awaits, Awaits::Value | Awaits::Job));
        asked.map(|open| open.question.clone()).collect()
    }

    /// Whether the flow may have taken a wrong turn: one is about more than the words of a result.
    pub fn may_be_astray(&self) -> bool {
        self.0.iter().any(|open| open.awaits != Awaits::Job)
    }
}

/// `number` is the step's.
pub fn question(doubt: Doubt, number: usize, old: &Element, new: &Element) -> String {
    let place = |it: &Element| match (it.label(), &it.heading) {
        (Some(label), _) if doubt != Doubt::OtherHeading => format!("labelled \"{label}\""),
        (_, heading) if heading.is_empty() => "with no heading".into(),
        (_, heading)
            if doubt == Doubt::OtherHeading
                && old.heading == new.heading
                && !it.lead_in.is_empty() =>
        {
            format!("under \"{heading}\" after \"{}\"", it.lead_in)
        }
        (_, heading) => format!("under \"{heading}\""),
    };
    match doubt {
        Doubt::Reworded | Doubt::Graver if new.role == "tool" => {
            let mark = if new.is_consequential { ", and is marked as consequential" } else { "" };
            format!(
                "Step {number} used {old}. Now {new} describes itself as \"{}\"{mark}. Is it the same tool?",
                new.lead_in
            )
        }
        Doubt::Reworded | Doubt::Displaced | Doubt::Graver | Doubt::OtherItem => {
            format!("Step {number} used {old}. Is {new} the same thing under another name?")
        }
        Doubt::OtherLabel | Doubt::OtherHeading | Doubt::OtherValue => format!(
            "Step {number} read {old}, {}. Is {new}, {}, the same value?",
            place(old),
            place(new)
        ),
        Doubt::OtherTitle => format!(
            "Step {number} read {old}, in \"{}\". Is {new}, in \"{}\", the same value?",
            old.record.join(" "),
            new.record.join(" ")
        ),
        Doubt::OtherMessage => format!("Step {number} waited for {old}. Does {new} mean the same?"),
        Doubt::Asserted => format!("Step {number} checks {old}. May it check {new} instead?"),
        Doubt::NeverSeen => {
            format!("Step {number} has no passing run to compare with. Does it mean {new}?")
        }
    }
}
