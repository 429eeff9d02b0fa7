//! `contract.yaml`: what success means, and what is allowed.

use std::collections::BTreeMap;

use serde::Serialize;

use super::template::{names_in, template_names};
use super::{Check, Network, PagePart, RequestPattern, Subject, Test};

pub type Inputs = BTreeMap<String, String>;

#[derive(Clone, Debug, Default)]
pub struct Contract {
    /// False for a prose skill with no `contract.yaml`, whose monitor gives its inputs and effects.
    pub is_written: bool,
    pub goal: String,
    pub start: Option<String>,
    pub effects: Effects,
    /// In the file's order, as a default may refer to the inputs above it.
    pub inputs: Vec<Input>,
    /// Without its measures, which are in `limits`.
    pub expect: Vec<Check>,
    /// A run fails if it breaks one, but no heal looks at them.
    pub limits: Vec<Check>,
    /// A run that breaks one passes, and its monitor is degraded.
    pub warn: Vec<Check>,
    pub examples: Vec<Inputs>,
    /// Templates. The host of `start` is listed too.
    pub hosts: Vec<String>,
    pub network: Network,
    pub forbid: Vec<RequestPattern>,
    /// Requests that only report on the visit.
    pub background: Vec<RequestPattern>,
    pub rehearse: Option<Inputs>,
    pub allow: Vec<Allowance>,
    pub outcomes: Vec<(String, Vec<Check>)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Effects {
    Repeatable,
    #[default]
    Irreversible,
}

#[derive(Clone, Debug, Default)]
pub struct Input {
    pub name: String,
    pub default: Option<String>,
    pub description: Option<String>,
    pub secret: bool,
    /// Narrows where a secret may go.
    pub hosts: Vec<String>,
}

/// What a heal may bring in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Allowance {
    Shortcuts,
    Http,
    Eval,
    Tools,
}

impl Contract {
    pub fn input(&self, name: &str) -> Option<&Input> {
        self.inputs.iter().find(|input| input.name == name)
    }

    /// The checks of `expect` on an output, or on a part of it.
    pub fn checks_on(&self, output: &str) -> impl Iterator<Item = &Check> {
        self.expect.iter().filter(move |check| check.output() == Some(output))
    }

    /// In words, besides that the goal was reached.
    pub fn stated_checks(&self) -> Vec<String> {
        let stated = self.expect.iter().filter(|check| check.test != Test::Judge(None));
        stated.map(Check::to_string).collect()
    }

    /// Whether some check of `expect` depends on this input.
    pub fn checks_name(&self, name: &str) -> bool {
        self.expect.iter().any(|check| names_in(check.clone().templates()).contains(name))
    }

    pub fn checks_unique(&self) -> bool {
        let is_unique = |input: &&Input| {
            input.default.as_ref().is_some_and(|default| {
                template_names(default).is_ok_and(|names| names.contains("unique"))
            })
        };
        self.checks_name("unique")
            || self.inputs.iter().filter(is_unique).any(|input| self.checks_name(&input.name))
    }

    pub fn checks_status(&self) -> bool {
        self.expect.iter().any(|check| check.subject == Subject::Page(PagePart::Status))
    }

    pub fn checks_text(&self) -> bool {
        let outcomes = self.outcomes.iter().flat_map(|(_, all)| all);
        let mut checks = self.expect.iter().chain(&self.warn).chain(outcomes);
        checks.any(|check| check.subject == Subject::Page(PagePart::Text))
    }

    /// Whether a check goes by the timing of the steps with this id.
    pub fn times(&self, id: &str) -> bool {
        let mut checks = self.limits.iter().chain(&self.warn);
        checks.any(|check| matches!(&check.subject, Subject::Timing(name) if name == id))
    }

    /// Whether the author expects that a list may have no items.
    pub fn admits_empty(&self, output: &str) -> bool {
        let mut checks = self.expect.iter().chain(self.outcomes.iter().flat_map(|(_, all)| all));
        checks.any(|check| {
            matches!(&check.subject, Subject::Output(name) if name == output)
                && matches!(check.test, Test::Count { min: None | Some(0), .. })
        })
    }
}
