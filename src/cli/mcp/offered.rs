//! A skill as an agent's tool: its name, its arguments, and which of them the agent may choose.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::config::Workspace;
use crate::replay::{Job, Services};
use crate::schedule::{Given, Monitor, UsePending};
use crate::skill::{Action, Input, template_names};
use crate::text::clip;

/// The strictest of the model APIs takes no longer name.
const MOST_NAME_BYTES: usize = 64;
const MOST_VALUE_BYTES: usize = 100_000;

pub struct Offered {
    pub name: String,
    pub job: Job,
    pub may_heal: bool,
    /// The values that the skill's monitors give its inputs.
    monitors_inputs: Vec<(String, String)>,
}

/// `chosen` names monitors, and `inputs` go to each skill that takes them.
pub fn all(
    workspace: &Workspace,
    chosen: &[String],
    inputs: &BTreeMap<String, Given>,
) -> Vec<Offered> {
    let mut all: Vec<Offered> = Vec::new();
    for flow in workspace.skill_names().filter_map(|name| workspace.flow(name).ok()) {
        let skill = flow.root().name.clone();
        let own: Vec<&Monitor> = workspace.monitors.iter().filter(|it| it.skill == skill).collect();
        let monitor = own
            .iter()
            .find(|it| chosen.contains(&it.name))
            .or(own.first().filter(|_| own.len() == 1));
        let mut setup = monitor.map(|it| it.setup.clone()).unwrap_or_default();
        setup.inputs.extend(
            inputs
                .clone()
                .into_iter()
                .filter(|(name, _)| flow.input_names().contains(&name.as_str())),
        );
        let plain = |(name, given): (&String, &Given)| match given {
            Given::Template(text) if !text.contains("{{") => Some((name.clone(), text.clone())),
            _ => None,
        };
        all.push(Offered {
            name: tool_name(&skill, &all),
            may_heal: !flow.is_irreversible()
                && monitor.is_none_or(|it| it.heal && it.use_pending != UsePending::Never),
            monitors_inputs: own.iter().flat_map(|it| &it.setup.inputs).filter_map(plain).collect(),
            job: Job::new(flow, setup),
        });
    }
    all
}

fn tool_name(skill: &str, taken: &[Offered]) -> String {
    let plain = skill.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    if plain.len() <= MOST_NAME_BYTES
        && !plain.starts_with("skillwatch_")
        && taken.iter().all(|it| it.name != plain)
    {
        return plain;
    }
    let mark = hex::encode(&Sha256::digest(skill)[..3]);
    format!("{}-{mark}", &plain[..plain.len().min(MOST_NAME_BYTES - mark.len() - 1)])
}

impl Offered {
    pub fn tool(&self, services: &Services) -> Tool {
        let (skill, fixed) = (self.job.flow.root(), self.fixed_inputs());
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for input in self.open_inputs() {
            let (mut property, usual) = (json!({ "type": "string" }), self.usual_value(input));
            input.description.iter().for_each(|text| property["description"] = json!(text));
            usual
                .iter()
                .filter(|it| !it.contains("{{"))
                .for_each(|value| property["default"] = json!(value));
            if let known @ [_, ..] = &self.known_values(input, services)[..]
                && fixed.contains(&input.name)
            {
                property["enum"] = json!(known);
            }
            required.extend(usual.is_none().then_some(&input.name));
            properties.insert(input.name.clone(), property);
        }
        let schema = json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
        let outputs: BTreeSet<&str> = self
            .job
            .flow
            .skills()
            .flat_map(|it| &it.steps.main)
            .filter_map(|it| it.action.output())
            .collect();
        let is_irreversible = self.job.flow.is_irreversible();
        let goal = clip(skill.contract.goal.trim(), 800);
        let stop = if goal.ends_with(char::is_alphanumeric) { "." } else { "" };
        let parts = [
            (!goal.is_empty()).then(|| goal + stop),
            Some(format!("It replays the skill {}.", skill.name)),
            (!outputs.is_empty())
                .then(|| format!("Its outputs: {}.", Vec::from_iter(outputs).join(", "))),
            is_irreversible
                .then(|| "It cannot be undone, so never call it twice for one purpose.".into()),
        ];
        let description = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
        Tool::new(self.name.clone(), description, schema.as_object().cloned().unwrap_or_default())
            .with_annotations(ToolAnnotations::new().destructive(is_irreversible).open_world(true))
    }

    pub fn job_with(&self, given: &Map<String, Value>, services: &Services) -> Result<Job> {
        let (mut job, fixed) = (self.job.clone(), self.fixed_inputs());
        for (name, value) in given.iter().filter(|(_, value)| !value.is_null()) {
            let Some(input) = self.open_inputs().find(|input| input.name == *name) else {
                bail!(
                    "`{name}` is no argument of this tool. A secret is set where the server runs"
                );
            };
            let text = match value {
                Value::String(text) if text.len() <= MOST_VALUE_BYTES => text.clone(),
                Value::Number(_) | Value::Bool(_) => value.to_string(),
                _ => bail!("`{name}` is a text of at most {MOST_VALUE_BYTES} bytes"),
            };
            if fixed.contains(name) && !self.known_values(input, services).contains(&text) {
                bail!(
                    "`{name}` decides where the skill's secrets go, so it takes only a value from the contract, a monitor or `skillwatch mcp --input`"
                );
            }
            job.setup.inputs.insert(name.clone(), Given::Text(text));
        }
        match self
            .open_inputs()
            .find(|it| it.default.is_none() && !job.setup.inputs.contains_key(&it.name))
        {
            Some(input) => bail!("the argument `{}` is missing", input.name),
            None => Ok(job),
        }
    }

    pub fn holds_secrets(&self) -> bool {
        let setup = &self.job.setup;
        self.job.flow.has_secrets()
            || setup.inputs.values().any(|given| matches!(given, Given::Secret(_)))
            || !setup.headers.is_empty()
            || setup.basic_auth.is_some()
    }

    /// Those that are no secret. A prose skill with no contract has only its monitor's.
    fn open_inputs(&self) -> impl Iterator<Item = &Input> {
        let contract = &self.job.flow.root().contract;
        let is_secret = |it: &Input| {
            it.secret || matches!(self.job.setup.inputs.get(&it.name), Some(Given::Secret(_)))
        };
        contract.inputs.iter().filter(move |input| contract.is_written && !is_secret(input))
    }

    fn usual_value(&self, input: &Input) -> Option<String> {
        match self.job.setup.inputs.get(&input.name) {
            Some(Given::Text(text) | Given::Template(text)) => Some(text.clone()),
            _ => input.default.clone(),
        }
    }

    fn known_values(&self, input: &Input, services: &Services) -> Vec<String> {
        let usual = services.open_inputs(&self.job).remove(&input.name).or(self.usual_value(input));
        let others = self
            .monitors_inputs
            .iter()
            .filter(|(name, _)| *name == input.name)
            .map(|it| it.1.clone());
        // A monitor's secrets are for its own site.
        let others = others.filter(|_| self.job.setup.label.is_none());
        Vec::from_iter(usual.into_iter().chain(others).collect::<BTreeSet<_>>())
    }

    /// The inputs that choose a host, if the skill has secrets which would follow it there.
    fn fixed_inputs(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        let skills = || self.job.flow.skills().filter(|_| self.holds_secrets());
        for contract in skills().map(|skill| &skill.contract) {
            let site = contract.start.as_deref().map(before_the_path);
            let hosts =
                contract.hosts.iter().chain(contract.inputs.iter().flat_map(|it| &it.hosts));
            // A template that has been cut in two may have named any of them.
            let any = || contract.inputs.iter().map(|it| it.name.clone()).collect();
            names.extend(
                hosts
                    .map(String::as_str)
                    .chain(site)
                    .flat_map(|it| template_names(it).unwrap_or_else(|_| any())),
            );
        }
        let defaults = skills()
            .flat_map(|it| &it.contract.inputs)
            .filter_map(|it| Some((&it.name, it.default.as_ref()?)));
        let passed = skills().flat_map(|it| it.steps.all()).flat_map(|step| match &step.action {
            Action::Use { with, .. } => with.iter().collect(),
            _ => Vec::new(),
        });
        let sources: Vec<(&String, &String)> = defaults.chain(passed).collect();
        loop {
            let more = sources.iter().filter(|(name, _)| names.contains(*name));
            let more: BTreeSet<String> =
                more.flat_map(|(_, text)| template_names(text).unwrap_or_default()).collect();
            if more.is_subset(&names) {
                return names;
            }
            names.extend(more);
        }
    }
}

fn before_the_path(address: &str) -> &str {
    let host = address.find("://").map_or(0, |scheme| scheme + 3);
    address[host..].find('/').map_or(address, |path| &address[..host + path])
}
