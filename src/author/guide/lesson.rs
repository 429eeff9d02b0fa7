//! One step as a person is asked to take it.

use crate::browser::Watch;
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Halt};
use crate::skill::{Action, Button, Clicking, DragEnd, Keystroke, Part, Step, Target, Wait};
use crate::text::clip;

#[derive(Clone)]
pub struct Lesson {
    pub id: String,
    /// With its templates filled in.
    pub action: Action,
    /// As in "Step 2 of 5".
    pub heading: String,
    /// The template of what it fills in.
    pub written_value: Option<String>,
    /// The secret that it enters.
    secret: Option<String>,
    /// Its element in words, once that has been found.
    pub subject: Option<String>,
    /// The address of the page where it came up.
    pub url: String,
}

impl Lesson {
    /// `step` is the cursor's own, or one that the person has shown.
    pub fn new(attempt: &Attempt, cursor: StepCursor, step: &Step) -> Result<Self, Halt> {
        let (skill, steps) = (cursor.skill, &cursor.skill.steps);
        let number = cursor.index + 1 - steps.start_of(cursor.part);
        let part = if cursor.part == Part::Main { "step" } else { "clean-up step" };
        let is_secret =
            |name: &String| skill.contract.input(name).is_some_and(|input| input.secret);
        Ok(Self {
            id: format!("{} {} {}", skill.name, cursor.index, step.action),
            action: attempt.render(step)?.action,
            heading: format!(
                "{}: {} {number} of {}",
                skill.name,
                part,
                steps.part(cursor.part).len()
            ),
            written_value: match &step.action {
                Action::Fill { value, .. } => Some(value.clone()),
                _ => None,
            },
            secret: step.names().into_iter().find(is_secret).map(|name| name.replace('_', " ")),
            subject: None,
            url: attempt.page()?.url(),
        })
    }

    pub fn target(&self) -> Option<Target> {
        self.action.targets().into_iter().next()
    }

    pub fn awaits_a_page(&self) -> bool {
        matches!(self.action, Action::Wait(Wait::Url { .. }) | Action::Tab(_))
    }

    /// Nothing for a step that asks nothing of the person.
    pub fn watch(&self) -> Option<Watch> {
        let mut key = String::new();
        let deed = match &self.action {
            Action::Click { .. } | Action::Download { .. } => "click",
            Action::Fill { .. } => "fill",
            Action::Select { .. } => "select",
            Action::Check(_) => "check",
            Action::Uncheck(_) => "uncheck",
            Action::Hover(_) => "hover",
            Action::Drag { .. } => "drag",
            Action::Upload { .. } => "upload",
            Action::Press { key: name, .. } => {
                key = Keystroke::parse(name).ok()?.key.name;
                "press"
            }
            _ => return None,
        };
        Some(Watch { id: self.id.clone(), deed, target: self.target(), key, is_revisited: false })
    }

    /// `subject` is its element, in words.
    pub fn instruction(&self, subject: &str) -> String {
        match &self.action {
            Action::Click { how: Clicking { count, button, hold, .. }, .. } => {
                let verb = match (count, button) {
                    (_, Some(Button::Right)) => "Right-click",
                    (_, Some(Button::Middle)) => "Middle-click",
                    (Some(2..), _) => "Double-click",
                    _ => "Click",
                };
                let held = if hold.is_empty() {
                    String::new()
                } else {
                    format!(", holding {}", hold.join(" and "))
                };
                format!("{verb} {subject}{held}.")
            }
            Action::Download { .. } => format!("Click {subject} to download the file."),
            Action::Fill { value, .. } => match &self.secret {
                Some(name) => format!("Type your {name} into {subject}."),
                None if value.is_empty() => format!("Empty {subject}."),
                None => format!("Type {} into {subject}.", quoted(value)),
            },
            Action::Select { value, .. } => format!("Choose {} in {subject}.", quoted(value)),
            Action::Check(_) => format!("Tick {subject}."),
            Action::Uncheck(_) => format!("Untick {subject}."),
            Action::Hover(_) => format!("Move the pointer over {subject}."),
            Action::Press { target: Some(_), key } => format!("Press {key} in {subject}."),
            Action::Press { key, .. } => format!("Press {key}."),
            Action::Drag { end: DragEnd::To(to), .. } => format!("Drag {subject} to {to}."),
            Action::Drag { end: DragEnd::By([x, y]), .. } => {
                let ways = [(*x > 0, "right"), (*x < 0, "left"), (*y > 0, "down"), (*y < 0, "up")];
                let ways: Vec<&str> = ways.iter().filter(|way| way.0).map(|way| way.1).collect();
                format!("Drag {subject} {}.", ways.join(" and "))
            }
            Action::Upload { file, .. } => {
                format!("Choose the file {} with {subject}.", quoted(file))
            }
            Action::Wait(Wait::Visible(_)) => format!("Wait for {subject}."),
            _ if self.awaits_a_page() => "Wait for the next page.".into(),
            Action::Wait(Wait::Hidden(_)) => format!("Wait until {subject} has gone."),
            _ => format!("The page should now show {subject}."),
        }
    }
}

fn quoted(text: &str) -> String {
    format!("“{}”", clip(text, 120))
}

/// As in `the button “Save”`.
pub fn in_words(element: &Element) -> String {
    let kind = match element.role.as_str() {
        _ if element.is_editable() => "field",
        "combobox" | "listbox" => "list",
        "checkbox" => "box",
        "radio" => "option",
        "menuitem" => "menu item",
        role @ ("button" | "link" | "tab" | "switch" | "heading" | "option") => role,
        _ => "",
    };
    if let Some(label) = element.label().filter(|_| kind.is_empty() && !element.clickable) {
        return format!("the value for {}", quoted(label.trim_end_matches(':')));
    }
    let row = element
        .record_name()
        .filter(|_| element.clickable)
        .map(|name| format!(" beside {}", quoted(name)));
    match (kind, clip(element.words(), 60).as_str()) {
        (_, "") => format!("the glowing {}", if kind.is_empty() { "element" } else { kind }),
        ("", words) => quoted(words) + &row.unwrap_or_default(),
        (kind, words) => format!("the {kind} {}{}", quoted(words), row.unwrap_or_default()),
    }
}
