//! Makes a skill's files from a recording or from a goal, and improves them.

mod import;
mod improve;
mod learn;
mod record;
mod selectors;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};
pub use import::{Imported, import};
pub use improve::improve;
pub use learn::{LearnRequest, Learned, MOST_EXPLORERS, learn};
pub use record::{Recorded, record};
use serde_json::{Map, Value, json};
use url::{Position, Url};

use crate::config::{
    Invalid, Workspace, new_skill_folder, write_contract, write_instructions, write_steps,
};
use crate::skill::{Action, CONTRACT, INSTRUCTIONS, Step, Steps, literal};

/// A skill that has no files yet.
#[derive(Default)]
pub struct Draft {
    pub goal: String,
    pub steps: Vec<Step>,
    /// Besides `base_url`.
    pub inputs: Vec<DraftInput>,
    pub expect: Vec<Value>,
    /// That of the first page, which becomes `base_url`.
    origin: Option<url::Origin>,
    other_hosts: BTreeSet<String>,
}

pub struct DraftInput {
    pub name: String,
    pub is_secret: bool,
    pub default: Option<String>,
}

impl Draft {
    /// All three files or none, and only if they pass `check`.
    pub fn write(&self, root: &Path, name: &str, effects: &str) -> Result<()> {
        let (name, folder) = new_skill_folder(root, name)?;
        let steps = Steps { main: self.steps.clone(), finally: Vec::new() };
        let workflow = (1..).zip(&steps.main).map(|(number, step)| match &step.action {
            Action::Fill { value, .. } => format!("{number}. {} with {value}", step.action),
            action => format!("{number}. {action}"),
        });
        let workflow = workflow.collect::<Vec<_>>().join("\n");
        std::fs::create_dir_all(root.join("skills"))?;
        let trial = tempfile::Builder::new().prefix(".draft").tempdir_in(root.join("skills"))?;
        let drafted = trial.path().join("skills").join(&name);
        std::fs::create_dir_all(&drafted)?;
        for (file, text) in [
            ("steps.yaml", write_steps(&steps)),
            (CONTRACT, write_contract(&self.contract(effects))),
            (INSTRUCTIONS[0], write_instructions(&name, &self.goal, &self.goal, &workflow)?),
        ] {
            std::fs::write(drafted.join(file), text)?;
        }
        if let Err(Invalid { problems, .. }) = Workspace::load(trial.path()).flow(&name) {
            bail!(Invalid {
                message: "the skill would have problems, and is not written".into(),
                problems
            });
        }
        folder.parent().map(std::fs::create_dir_all).transpose()?;
        Ok(std::fs::rename(drafted, folder)?)
    }

    fn contract(&self, effects: &str) -> Map<String, Value> {
        let start = self.steps.iter().find_map(|step| match &step.action {
            Action::Open(address) => Some(address),
            _ => None,
        });
        let base_url =
            json!({ "default": self.origin.as_ref().map(url::Origin::ascii_serialization) });
        let input = |DraftInput { name, is_secret, default }: &DraftInput| {
            let keys = match default {
                _ if *is_secret => json!({ "secret": true }),
                Some(value) => json!({ "default": literal(value) }),
                None => json!({}),
            };
            (name.clone(), keys)
        };
        let inputs =
            [("base_url".to_owned(), base_url)].into_iter().chain(self.inputs.iter().map(input));
        let entries = [
            ("goal", json!(self.goal)),
            ("start", json!(start)),
            ("effects", json!(effects)),
            ("hosts", json!(self.other_hosts)),
            ("inputs", Value::Object(inputs.collect())),
            ("expect", json!(self.expect)),
        ];
        entries
            .into_iter()
            .filter(|(_, it)| *it != json!([]))
            .map(|(key, it)| (key.into(), it))
            .collect()
    }

    /// Lists its host, and gives it as a template.
    fn visit(&mut self, url: &Url) -> String {
        let origin = self.origin.get_or_insert_with(|| url.origin());
        let rest = literal(&url[Position::BeforePath..]);
        if *origin == url.origin() {
            return format!("{{{{ base_url }}}}{rest}");
        }
        self.other_hosts.extend(url.host_str().map(str::to_owned));
        format!("{}{rest}", url.origin().ascii_serialization())
    }

    /// Gives `wanted`, or that with a number if it is taken.
    fn add_input(&mut self, wanted: &str, is_secret: bool) -> String {
        let is_free = |name: &String| {
            !["base_url", "unique", "today", "result"].contains(&name.as_str())
                && self.inputs.iter().all(|known| known.name != *name)
        };
        let numbered = (2..).map(|number| format!("{wanted}_{number}"));
        let name =
            [wanted.to_owned()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        self.inputs.push(DraftInput { name: name.clone(), is_secret, default: None });
        name
    }
}
