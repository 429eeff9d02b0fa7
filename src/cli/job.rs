//! The arguments that say what to run, for `run` and `heal`.

use crate::config::{Invalid, Workspace};
use crate::replay::Job;
use crate::schedule::Given;

#[derive(clap::Args)]
pub struct JobArguments {
    /// The skill: its path below skills/
    #[arg(required_unless_present = "monitor")]
    skill: Option<String>,
    /// A value for one of the skill's inputs
    #[arg(long = "input", short, value_name = "NAME=VALUE")]
    inputs: Vec<String>,
    /// Take the skill, its inputs and the browser's options from this monitor
    #[arg(long, value_name = "NAME")]
    monitor: Option<String>,
}

impl JobArguments {
    pub fn job(&self, workspace: &Workspace) -> Result<Job, Invalid> {
        let monitor = self.monitor.as_ref().map(|name| workspace.monitor(name)).transpose()?;
        let name = self
            .skill
            .as_ref()
            .or(monitor.map(|monitor| &monitor.skill))
            .expect("clap demands one of the two");
        // The shell completes a skill's name as a path.
        let as_path = name.trim_start_matches("./").trim_end_matches('/');
        let flow = workspace.flow(name).or_else(|unknown| {
            workspace.flow(as_path.strip_prefix("skills/").unwrap_or(as_path)).or(Err(unknown))
        })?;
        let mut setup = monitor.map(|monitor| monitor.setup.clone()).unwrap_or_default();
        for pair in &self.inputs {
            let (name, value) = pair
                .split_once('=')
                .ok_or_else(|| Invalid::new("write each input as --input NAME=VALUE"))?;
            if !flow.input_names().contains(&name) {
                let remedy = crate::config::suggest(name, flow.input_names());
                return Err(Invalid::new(format!(
                    "`{}` has no input `{name}`: {remedy}",
                    flow.root().name
                )));
            }
            setup.inputs.insert(name.to_owned(), Given::Text(value.to_owned()));
        }
        Ok(Job { flow, setup })
    }
}
