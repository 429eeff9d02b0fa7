//! Questions for whoever is at the terminal. They go to standard error, so `--json` stays whole.

use std::io::{IsTerminal, Write, stdin};
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::config::{Invalid, new_skill_folder};
use crate::replay::Services;
use crate::skill::{Flow, literal};

#[derive(clap::Args)]
pub struct NewSkill {
    /// The new skill's path below skills/
    #[arg(long)]
    pub name: String,
    /// Text that the last page shows if the skill has succeeded
    #[arg(long, value_name = "TEXT")]
    expect_text: Option<String>,
    /// Whether it is safe to run again and again
    #[arg(long, value_name = "KIND", value_parser = ["repeatable", "irreversible"])]
    effects: Option<String>,
}

#[derive(clap::Args)]
pub struct Consent {
    /// Do not ask, even if the skill is irreversible
    #[arg(long, short)]
    yes: bool,
}

#[derive(clap::Args)]
pub struct Window {
    /// Show the browser's window
    #[arg(long)]
    pub headed: bool,
}

impl Consent {
    /// Fails unless the flow is safe to repeat, or the user says yes.
    pub fn ask(&self, flow: &Flow, question: &str) -> Result<()> {
        let question = format!("`{}` is irreversible. {question}", flow.root().name);
        match self.yes || !flow.is_irreversible() || confirm(&question, "--yes")? {
            true => Ok(()),
            false => Err(Invalid::new("nothing was done").into()),
        }
    }
}

impl Window {
    pub fn open(&self, mut services: Services) -> Result<Services, Invalid> {
        if self.headed {
            needs_a_display("--headed")?;
            services.pool = services.pool.with_a_window();
        }
        Ok(services)
    }
}

pub fn needs_a_display(what: &str) -> Result<(), Invalid> {
    let has_display = ["DISPLAY", "WAYLAND_DISPLAY"]
        .iter()
        .any(|it| std::env::var_os(it).is_some_and(|it| !it.is_empty()));
    match has_display || !cfg!(target_os = "linux") {
        true => Ok(()),
        false => Err(Invalid::new(format!("{what} opens a window, and there is no display"))),
    }
}

/// Nothing at the end of the input. Other work goes on meanwhile, and may give up on it.
pub async fn line(prompt: &str) -> Option<String> {
    let _ = write!(std::io::stderr(), "{prompt}");
    let (sender, typed) = tokio::sync::oneshot::channel();
    // The runtime would wait for a thread of its own before the process could end.
    std::thread::spawn(|| sender.send(stdin().lines().next().and_then(Result::ok)));
    typed.await.ok().flatten()
}

impl NewSkill {
    /// All else is asked for.
    pub fn named(root: &Path, name: &str) -> Result<Self, Invalid> {
        Ok(Self { name: new_skill_folder(root, name)?.0, expect_text: None, effects: None })
    }

    /// As a check. If it was not given, it is asked for where it is `needed`.
    pub fn expectation(&self, is_needed: bool) -> Result<Option<Value>> {
        let text = match self.expect_text.clone().filter(|text| !text.trim().is_empty()) {
            None if is_needed => {
                ask("Which text on the last page shows success?", "--expect-text")?
            }
            None => return Ok(None),
            Some(text) => text,
        };
        Ok(Some(json!({ "page": "text", "contains": literal(&text) })))
    }

    pub fn effects(&self) -> Result<&str> {
        let question = "Is it safe to repeat, with no order, payment or message each time?";
        Ok(match &self.effects {
            Some(effects) => effects,
            None if confirm(question, "--effects")? => "repeatable",
            None => "irreversible",
        })
    }
}

/// `flag` is what could be given in place of an answer.
pub fn ask(question: &str, flag: &str) -> Result<String> {
    loop {
        write!(std::io::stderr(), "{question} ")?;
        let mut line = String::new();
        if stdin().read_line(&mut line)? == 0 {
            writeln!(std::io::stderr())?;
            return Err(Invalid::new(format!("there was no answer: give {flag}")).into());
        }
        if !line.trim().is_empty() {
            return Ok(line.trim_end_matches(['\r', '\n']).to_owned());
        }
    }
}

/// The answer is not shown.
pub fn ask_secret(question: &str, flag: &str) -> Result<String> {
    match stdin().is_terminal() {
        true => Ok(rpassword::prompt_password(format!("{question} "))?),
        false => ask(question, flag),
    }
}

pub fn confirm(question: &str, flag: &str) -> Result<bool> {
    loop {
        match ask(&format!("{question} [y/n]"), flag)?.trim().to_lowercase().as_str() {
            "y" | "yes" | "repeatable" => return Ok(true),
            "n" | "no" | "irreversible" => return Ok(false),
            _ => {}
        }
    }
}
