//! Helps a person or a model to write a skill: from a recording, a test, a goal or the page itself.

pub mod guide;
mod import;
mod improve;
pub mod inspect;
mod learn;
pub mod playwright;
mod record;
mod selectors;
pub mod tune;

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
use crate::skill::{Action, CONTRACT, INSTRUCTIONS, Step, Steps, literal, template_names};
use crate::text::squash;

/// A skill that has no files yet.
#[derive(Clone, Default)]
pub struct Draft {
    pub goal: String,
    pub steps: Vec<Step>,
    pub finally: Vec<Step>,
    /// Comments for the top of `steps.yaml`.
    pub remarks: Vec<String>,
    /// Those that it uploads, by name.
    pub files: Vec<(String, Vec<u8>)>,
    /// Besides `base_url`.
    pub inputs: Vec<DraftInput>,
    pub expect: Vec<Value>,
    /// That of the first page, which becomes `base_url`. It is opaque if that has no default.
    origin: Option<url::Origin>,
    other_hosts: BTreeSet<String>,
}

#[derive(Clone)]
pub struct DraftInput {
    pub name: String,
    pub is_secret: bool,
    pub default: Option<String>,
}

impl Draft {
    /// For the site of this page, and these other hosts.
    pub fn on(start: &Url, hosts: &[String]) -> Self {
        Self {
            origin: Some(start.origin()),
            other_hosts: hosts.iter().cloned().collect(),
            ..Self::default()
        }
    }

    /// All three files or none, and only if they pass `check`.
    pub fn write(&self, root: &Path, name: &str, effects: &str) -> Result<()> {
        let (name, folder) = new_skill_folder(root, name)?;
        let steps = Steps { main: self.steps.clone(), finally: self.finally.clone() };
        let workflow = (1..).zip(&steps.main).map(|(number, step)| match &step.action {
            Action::Fill { value, .. } => format!("{number}. {} with {value}", step.action),
            action => format!("{number}. {action}"),
        });
        let workflow = workflow.collect::<Vec<_>>().join("\n");
        std::fs::create_dir_all(root.join("skills"))?;
        let trial = tempfile::Builder::new().prefix(".draft").tempdir_in(root.join("skills"))?;
        let drafted = trial.path().join("skills").join(&name);
        std::fs::create_dir_all(&drafted)?;
        // First, so that none can stand in for a file of the skill's own.
        self.files
            .iter()
            .try_for_each(|(file, content)| std::fs::write(drafted.join(file), content))?;
        let remarks: String = self.remarks.iter().map(|it| format!("# {}\n", squash(it))).collect();
        for (file, text) in [
            ("steps.yaml", remarks + &write_steps(&steps)),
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
        // Only inputs are known at the start, and it is no place for a secret.
        let is_plain =
            |it: &&String| template_names(it).is_ok_and(|it| it.iter().all(|it| it == "base_url"));
        let start = start.filter(is_plain).map_or("{{ base_url }}/", String::as_str);
        let base_url = match self.origin.as_ref().filter(|origin| origin.is_tuple()) {
            Some(origin) => json!({ "default": origin.ascii_serialization() }),
            None => json!({}),
        };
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
    pub fn visit(&mut self, url: &Url) -> String {
        let origin = self.origin.get_or_insert_with(|| url.origin());
        let rest = literal(&url[Position::BeforePath..]);
        if *origin == url.origin() {
            return format!("{{{{ base_url }}}}{rest}");
        }
        self.other_hosts.extend(url.host_str().map(str::to_owned));
        format!("{}{rest}", url.origin().ascii_serialization())
    }

    pub fn secrets(&self) -> impl Iterator<Item = &String> {
        self.inputs.iter().filter(|input| input.is_secret).map(|input| &input.name)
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
