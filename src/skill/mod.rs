//! A skill as plain data: its contract, its steps, and the text that they were read from.

mod check;
mod contract;
mod keystroke;
mod network;
mod number;
mod step;
mod target;
mod template;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use check::{Check, PagePart, Subject, Test, Verdict};
pub use contract::{Allowance, Contract, Effects, Input, Inputs};
pub use keystroke::{Key, Keystroke};
pub use network::{Hosts, Network, RequestPattern, Rules, is_link_local};
pub use number::{is_known_locale, read_number};
pub use step::{
    Action, Button, DialogAnswer, DragEnd, ElementKind, Http, More, Part, Read, ReadField, Scroll,
    Step, Steps, Tab, Wait,
};
pub use target::{Locator, Target, TextMatch};
pub use template::{Scope, Syntax, template_names};

#[derive(Clone, Debug)]
pub struct Skill {
    /// The path below `skills/`.
    pub name: String,
    pub folder: PathBuf,
    pub contract: Contract,
    pub steps: Steps,
    /// `steps.yaml` exactly as it was saved, which is what a patch edits.
    pub steps_text: String,
}

/// A skill together with every skill that it uses, however indirectly.
#[derive(Clone, Debug)]
pub struct Flow {
    root: String,
    skills: BTreeMap<String, Arc<Skill>>,
}

pub fn steps_file(skill: &str) -> String {
    format!("skills/{skill}/steps.yaml")
}

impl Flow {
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
        Some(Self { root: root.to_owned(), skills })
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

    /// The same flow with other steps for one of its skills.
    pub fn with_steps(&self, name: &str, steps: Steps, steps_text: &str) -> Self {
        let mut flow = self.clone();
        if let Some(skill) = flow.skills.get_mut(name) {
            let skill = Arc::make_mut(skill);
            skill.steps = steps;
            steps_text.clone_into(&mut skill.steps_text);
        }
        flow
    }

    /// The same flow, with one more kind of request that it never sends.
    pub fn forbidding(mut self, pattern: RequestPattern) -> Self {
        self.skills
            .entry(self.root.clone())
            .and_modify(|root| Arc::make_mut(root).contract.forbid.push(pattern));
        self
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

    pub fn is_irreversible(&self) -> bool {
        self.skills().any(|skill| skill.contract.effects == Effects::Irreversible)
    }

    pub fn needs_browser(&self) -> bool {
        let mut steps = self.skills().flat_map(|skill| skill.steps.all());
        steps.any(Step::needs_browser)
    }
}
