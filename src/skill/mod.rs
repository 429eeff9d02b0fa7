//! A skill as plain data: its contract, its steps, and the text that they were read from.

mod action;
mod action_text;
mod check;
mod contract;
mod keystroke;
mod network;
mod number;
mod prose;
mod roles;
mod step;
mod target;
mod template;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use action::{
    Action, Button, Clicking, DialogAnswer, DragEnd, ElementKind, Http, More, Property, Read,
    ReadField, Scroll, Tab, ToolCall, Wait, strings_in,
};
pub use check::{Check, PagePart, Subject, TIMINGS, Test, Verdict};
pub use contract::{Allowance, Contract, Effects, Input, Inputs};
pub use keystroke::{Key, Keystroke};
pub use network::{Hosts, Network, RequestPattern, Rules, is_link_local};
pub use number::{is_known_locale, read_number};
pub use prose::{Prose, hosts_in};
pub use roles::RolesPattern;
pub use step::{Part, Step, Steps};
pub use target::{Filter, Locator, Target, TextMatch};
pub use template::{Scope, Syntax, is_variable, literal, template_names};

#[derive(Clone, Debug, Default)]
pub struct Skill {
    /// The path below `skills/`.
    pub name: String,
    pub folder: PathBuf,
    pub contract: Contract,
    pub steps: Steps,
    /// `steps.yaml` exactly as it was saved, which is what a patch edits.
    pub steps_text: String,
    pub contract_text: String,
    /// The texts of `SKILL.md` and `strategy.md`, by file name.
    pub notes: BTreeMap<String, String>,
    /// Its steps are those of a patch that has not been merged.
    pub is_patched: bool,
}

/// The Agent Skills file has two spellings.
pub const INSTRUCTIONS: [&str; 2] = ["SKILL.md", "skill.md"];
pub const STRATEGY: &str = "strategy.md";
pub const STEPS: &str = "steps.yaml";
pub const CONTRACT: &str = "contract.yaml";

/// A skill together with every skill that it uses, however indirectly.
#[derive(Clone, Debug)]
pub struct Flow {
    root: String,
    skills: BTreeMap<String, Arc<Skill>>,
    /// The workspace's `harness.md`, for the models that drive the flow.
    pub harness: Arc<str>,
}

pub fn steps_file(skill: &str) -> String {
    format!("skills/{skill}/{STEPS}")
}

impl Skill {
    /// It has no steps, so a model follows its instructions and a judge decides the result.
    pub fn is_prose(&self) -> bool {
        self.steps.main.is_empty()
    }

    /// The name and the text of its Agent Skills file.
    pub fn instructions(&self) -> Option<(&str, &str)> {
        INSTRUCTIONS.into_iter().find_map(|file| Some((file, self.notes.get(file)?.as_str())))
    }

    pub fn strategy(&self) -> Option<&str> {
        self.notes.get(STRATEGY).map(String::as_str)
    }
}

impl Flow {
    /// For a skill that uses no other.
    pub fn of(skill: Skill) -> Self {
        let root = skill.name.clone();
        Self { skills: [(root.clone(), Arc::new(skill))].into(), root, harness: Arc::default() }
    }

    /// Nothing if the skill, or one that it uses, is not among `all`.
    pub fn gather(root: &str, all: &BTreeMap<String, Arc<Skill>>) -> Option<Self> {
        let mut skills = BTreeMap::new();
        let mut wanted = vec![root];
        while let Some(name) = wanted.pop() {
            let skill = all.get(name)?;
            if skills.insert(name.to_owned(), skill.clone()).is_none() {
                wanted.extend(skill.steps.used_skills());
            }
        }
        Some(Self { root: root.to_owned(), skills, harness: Arc::default() })
    }

    pub fn root(&self) -> &Arc<Skill> {
        &self.skills[&self.root]
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Skill>> {
        self.skills.get(name)
    }

    pub fn skills(&self) -> impl Iterator<Item = &Arc<Skill>> {
        self.skills.values()
    }

    /// The same flow with one of its skills changed.
    pub fn changing(mut self, name: &str, change: impl FnOnce(&mut Skill)) -> Self {
        self.skills.get_mut(name).map(Arc::make_mut).map(change);
        self
    }

    /// The same flow with other steps for one of its skills.
    pub fn with_steps(&self, name: &str, steps: Steps, steps_text: &str) -> Self {
        self.clone().changing(name, |skill| {
            (skill.steps, skill.steps_text) = (steps, steps_text.to_owned())
        })
    }

    pub fn with_harness(self, harness: Arc<str>) -> Self {
        Self { harness, ..self }
    }

    /// The same flow, with one more kind of request that it never sends.
    pub fn forbidding(self, pattern: RequestPattern) -> Self {
        let root = self.root.clone();
        self.changing(&root, |root| root.contract.forbid.push(pattern))
    }

    /// The inputs that a run can be given: the skill's own, and the secrets of those it uses.
    pub fn input_names(&self) -> Vec<&str> {
        let used =
            self.skills().flat_map(|skill| &skill.contract.inputs).filter(|input| input.secret);
        let mut names: Vec<&str> = self
            .root()
            .contract
            .inputs
            .iter()
            .chain(used)
            .map(|input| input.name.as_str())
            .collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Whether a template in some step has this name in it.
    pub fn mentions(&self, name: &str) -> bool {
        self.skills().flat_map(|skill| skill.steps.all()).any(|step| step.names().contains(name))
    }

    pub fn has_secrets(&self) -> bool {
        self.skills().flat_map(|skill| &skill.contract.inputs).any(|input| input.secret)
    }

    pub fn is_irreversible(&self) -> bool {
        self.skills().any(|skill| skill.contract.effects == Effects::Irreversible)
    }

    pub fn needs_browser(&self) -> bool {
        let mut steps = self.skills().flat_map(|skill| skill.steps.all());
        self.root().is_prose() || steps.any(Step::needs_browser)
    }

    pub fn needs_a_model(&self) -> bool {
        self.skills().any(|skill| {
            let outcomes = skill.contract.outcomes.iter().flat_map(|(_, checks)| checks);
            skill.contract.expect.iter().chain(outcomes).any(Check::needs_a_judge)
        })
    }
}
