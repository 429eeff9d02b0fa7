//! The arguments that say what to run, and with which model.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use crate::config::{Invalid, Role, Settings, Workspace, is_output_name, suggest};
use crate::llm::ModelError;
use crate::replay::Job;
use crate::schedule::{Given, Setup};
use crate::secret::Secrets;
use crate::skill::{Effects, Flow};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
pub struct JobArguments {
    /// The skill: its path below skills/
    #[arg(group = "what")]
    skill: Option<String>,
    /// Take the skill, its inputs and the browser's options from this monitor
    #[arg(long, value_name = "NAME", group = "what")]
    monitor: Option<String>,
    /// For a prose skill: whether it is safe to repeat [default: as its monitors say]
    #[arg(long, value_name = "KIND", value_parser = ["repeatable", "irreversible"])]
    effects: Option<String>,
    #[command(flatten)]
    pub values: Values,
}

#[derive(clap::Args, Clone)]
pub struct Values {
    /// A value for one of the skill's inputs
    #[arg(long = "input", short, value_name = "NAME=VALUE")]
    inputs: Vec<String>,
    /// An input whose value is in SKILLWATCH_SECRET_NAME or secrets_dir
    #[arg(long = "secret", value_name = "NAME")]
    secrets: Vec<String>,
    /// The model for every role: anthropic, anthropic/NAME or openai/NAME
    #[arg(long, value_name = "MODEL")]
    model: Option<String>,
    /// One of the settings' `browsers`, or `local`
    #[arg(long, value_name = "NAME")]
    browser: Option<String>,
}

impl Values {
    pub fn settings(&self, root: &Path) -> Result<Settings> {
        let mut settings = Settings::load(root)?;
        self.model.iter().try_for_each(|flag| settings.models.name_by_flag(flag))?;
        Ok(settings)
    }

    pub fn settings_with_a_model(&self, root: &Path) -> Result<Settings> {
        let settings = self.settings(root)?;
        settings
            .models
            .get(Role::Executor)
            .ok_or_else(|| Invalid::new(ModelError::NotSetUp.to_string()))?;
        Ok(settings)
    }

    pub fn choose_browser(&self, setup: &mut Setup) {
        if let Some(browser) = &self.browser {
            setup.browsers = vec![browser.clone()];
        }
    }

    pub fn inputs(&self) -> Result<BTreeMap<String, Given>, Invalid> {
        let plain = self.inputs.iter().map(|pair| match pair.split_once('=') {
            Some((name, value)) => Ok((name.to_owned(), Given::Text(value.to_owned()))),
            None => Err(Invalid::new("write each input as --input NAME=VALUE")),
        });
        let secret = self.secrets.iter().map(|name| match name.contains('=') {
            true => Err(Invalid::new("give --secret the secret's name, never its value")),
            false => Ok((name.clone(), Given::Secret(name.clone()))),
        });
        plain.chain(secret).collect()
    }
}

impl JobArguments {
    /// If that is what was given in a skill's place.
    pub fn address(&self) -> Option<url::Url> {
        self.skill.as_ref().filter(|it| it.contains("://"))?.parse().ok()
    }

    pub fn names_an_unknown_skill(&self, workspace: &Workspace) -> bool {
        self.skill.as_ref().is_some_and(|name| skill_named(workspace, name).is_none())
    }

    pub fn job(&self, workspace: &Workspace) -> Result<Job, Invalid> {
        let monitor = self.monitor.as_ref().map(|name| workspace.monitor(name)).transpose()?;
        let name = self
            .skill
            .as_ref()
            .or(monitor.map(|monitor| &monitor.skill))
            .expect("clap demands one of the two");
        let flow = flow(workspace, name)?;
        let mut setup = monitor.map(|monitor| monitor.setup.clone()).unwrap_or_default();
        let inputs = self.values.inputs()?;
        inputs.keys().try_for_each(|name| check_input(&flow, name))?;
        setup.inputs.extend(inputs);
        self.values.choose_browser(&mut setup);
        setup.effects = match self.effects.as_deref() {
            Some("repeatable") => Some(Effects::Repeatable),
            Some(_) => Some(Effects::Irreversible),
            None => {
                let own = workspace.monitors.iter().filter(|it| it.skill == flow.root().name);
                let stated = own.filter_map(|monitor| monitor.setup.effects);
                setup.effects.or(stated.max_by_key(|effects| *effects == Effects::Irreversible))
            }
        };
        Ok(Job::new(flow, setup))
    }

    /// The arguments that give the same job again. A secret that was typed is left to be filled in.
    pub fn words(&self, flow: &Flow) -> Vec<String> {
        let Values { inputs, secrets, model, browser } = &self.values;
        let is_secret = |name: &str| {
            flow.skills().filter_map(|skill| skill.contract.input(name)).any(|input| input.secret)
        };
        let shown = |pair: &String| match pair.split_once('=') {
            Some((name, _)) if is_secret(name) => format!("{name}=VALUE"),
            _ => Secrets::default().redact(pair),
        };
        let flags = [
            ("--monitor", Vec::from_iter(self.monitor.clone())),
            ("--effects", Vec::from_iter(self.effects.clone())),
            ("--input", inputs.iter().map(shown).collect()),
            ("--secret", secrets.clone()),
            ("--model", Vec::from_iter(model.clone())),
            ("--browser", Vec::from_iter(browser.clone())),
        ];
        let flags = flags
            .into_iter()
            .flat_map(|(flag, values)| values.into_iter().flat_map(|value| [flag.into(), value]));
        self.skill.iter().cloned().chain(flags).collect()
    }
}

pub fn flow(workspace: &Workspace, name: &str) -> Result<Flow, Invalid> {
    workspace.flow(skill_named(workspace, name).unwrap_or(name))
}

/// The shell completes a skill's name as a path.
fn skill_named<'a>(workspace: &Workspace, typed: &'a str) -> Option<&'a str> {
    let path = typed.trim_start_matches("./").trim_end_matches('/');
    let names = [typed, path.strip_prefix("skills/").unwrap_or(path)];
    names.into_iter().find(|name| workspace.skill_names().any(|known| known == *name))
}

/// A skill with no contract takes any input.
pub fn check_input(flow: &Flow, name: &str) -> Result<(), Invalid> {
    let skill = flow.root();
    let fault = match skill.contract.is_written {
        true if flow.input_names().contains(&name) => return Ok(()),
        true => {
            format!("`{}` has no input `{name}`: {}", skill.name, suggest(name, flow.input_names()))
        }
        false if is_output_name(name) => return Ok(()),
        false => format!("\"{name}\" cannot name an input: use letters, digits and `_`"),
    };
    Err(Invalid::new(fault))
}
