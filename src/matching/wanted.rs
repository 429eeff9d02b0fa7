//! What is known of the element that one target of a step meant.

use std::sync::LazyLock;

use regex::Regex;

use super::record::Record;
use crate::run::{Element, ElementSnapshot, Fingerprint};
use crate::skill::{Action, ElementKind, Locator, Step, Target};

/// What the step does with its element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Press,
    /// It leads to the next page of a list that is read.
    Pager,
    Field,
    /// A checkbox, a radio button or a switch.
    Choice,
    Value,
    /// A list, or a field of its records.
    List,
    /// It is waited for.
    Message,
}

impl Purpose {
    pub fn is_control(self) -> bool {
        matches!(self, Self::Press | Self::Pager | Self::Field | Self::Choice)
    }

    pub fn is_read(self) -> bool {
        matches!(self, Self::Value | Self::List)
    }
}

#[derive(Clone, Debug)]
pub struct Wanted {
    /// As it was written.
    pub target: Target,
    pub green: ElementSnapshot,
    pub purpose: Purpose,
    pub record: Record,
    /// False if there is no green run, and `green` is only what the target itself says.
    pub is_seen: bool,
    /// The step sent a write when green.
    pub wrote: bool,
    /// One of those writes was a `DELETE`.
    pub deleted: bool,
    /// The field that the step before has set, if that shared its form when green.
    pub field_before: Option<Element>,
    /// An added step has just opened its record's own page or details, where a value need not stand beside the name.
    pub is_on_record_page: bool,
}

impl Wanted {
    /// `which` is a place among the step's targets. `fill` renders a template.
    pub fn new(
        step: &Step,
        which: usize,
        fingerprint: Option<&Fingerprint>,
        fill: &dyn Fn(&str) -> String,
    ) -> Option<Self> {
        let (action, target) = (&step.action, step.action.subjects().into_iter().nth(which)?);
        let seen = fingerprint.and_then(|green| green.snapshot(which));
        let hints = if which == 0 { &step.hints[..] } else { &[] };
        let green = seen.cloned().unwrap_or_else(|| imagine(&target, hints));
        let purpose = match (action, action.kind_of(which)) {
            (Action::Read(_), ElementKind::Press) => Purpose::Pager,
            (Action::Read(read), _) if read.all || which > 0 => Purpose::List,
            (Action::Read(_), _) => Purpose::Value,
            (_, ElementKind::Press) if green.element.is_choice() => Purpose::Choice,
            (_, ElementKind::Press) => Purpose::Press,
            (_, ElementKind::Field | ElementKind::Select) => Purpose::Field,
            (_, ElementKind::Toggle) => Purpose::Choice,
            (_, ElementKind::Text) => Purpose::Message,
        };
        let record =
            if which == 0 { Record::of(&target, &green, purpose, fill) } else { Record::Any };
        let wrote = fingerprint.is_some_and(Fingerprint::wrote);
        let mut writes = fingerprint.into_iter().flat_map(Fingerprint::asked_writes);
        Some(Self {
            deleted: writes.any(|write| write.deletes()),
            target,
            green,
            purpose,
            record,
            is_seen: seen.is_some(),
            wrote,
            field_before: None,
            is_on_record_page: false,
        })
    }

    pub fn element(&self) -> &Element {
        &self.green.element
    }

    /// Whether the old button sent its write from a dialog, and this one is in a dialog too.
    pub fn may_be_sent_by(&self, control: &Element) -> bool {
        self.wrote && self.element().is_in_dialog && control.is_in_dialog && control.is_button
    }

    /// Whether each record of a list has this control, and the step is about none of them.
    pub fn cannot_choose(&self, control: &Element) -> bool {
        let is_about_none = self.is_seen && self.record == Record::Any && self.green.twins == 0;
        self.purpose == Purpose::Press
            && is_about_none
            && control.is_item()
            && control.is_in_other_records
    }

    /// Whether it is the box that selects the step's record, for a toolbar to act on.
    pub fn is_selected_by(&self, control: &Element) -> bool {
        let is_in_record = self.record.text().is_some() && self.record.holds(control);
        ["checkbox", "radio"].contains(&&*control.role) && control.is_item() && is_in_record
    }

    /// Whether it belongs to a field that stood beside this one.
    pub fn is_option_of_another(&self, option: &Element) -> bool {
        let name = &option.field_name;
        !name.is_empty()
            && *name != self.element().field_name
            && self.green.siblings.iter().any(|it| it.field_name == *name)
    }

    /// For a list or a field that has become a choice: the option that says `value`.
    pub fn option(self, value: &str) -> Self {
        let field_name = self.green.element.field_name.clone();
        let element = Element { name: value.into(), field_name, ..Element::default() };
        let green = ElementSnapshot { element, ..ElementSnapshot::default() };
        Self { green, purpose: Purpose::Choice, record: Record::Any, is_seen: false, ..self }
    }
}

/// What a target and its hints say of the element.
fn imagine(target: &Target, hints: &[Target]) -> ElementSnapshot {
    let mut element = described_by(target);
    for hinted in hints.iter().map(described_by) {
        for (own, hinted) in [
            (&mut element.role, hinted.role),
            (&mut element.name, hinted.name),
            (&mut element.testid, hinted.testid),
            (&mut element.id, hinted.id),
        ] {
            if own.is_empty() {
                *own = hinted;
            }
        }
    }
    ElementSnapshot { element, matches: 1, ..ElementSnapshot::default() }
}

fn described_by(target: &Target) -> Element {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"[#.]([\w-]+)|=\s*["']?([^"'\]]+)"#).expect("a valid pattern")
    });
    let mut element = Element::default();
    match &target.by {
        Locator::Any { any } => return any.first().map(described_by).unwrap_or_default(),
        Locator::Role { role, name } => {
            element.role = if role == "any" { String::new() } else { role.clone() };
            element.name = name.as_ref().map_or("", |name| name.text()).to_owned();
        }
        Locator::Label { label: text }
        | Locator::Text { text }
        | Locator::Placeholder { placeholder: text } => {
            element.name = text.text().trim_start_matches("(?i)").to_owned();
        }
        Locator::Testid { testid } => element.testid.clone_from(testid),
        Locator::Css { css: selector } | Locator::Xpath { xpath: selector } => {
            let names =
                NAME.captures_iter(selector).filter_map(|found| found.get(1).or(found.get(2)));
            element.id = names.last().map(|name| name.as_str().to_owned()).unwrap_or_default();
        }
    }
    element.caption = target.under.clone().or(target.column.clone()).unwrap_or_default();
    element
}
