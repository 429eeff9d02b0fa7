//! Questions for whoever is at the terminal. They go to standard error, so `--json` stays whole.

use std::io::{IsTerminal, Write, stdin};

use anyhow::Result;
use serde_json::{Value, json};

use crate::config::Invalid;
use crate::skill::literal;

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

impl NewSkill {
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
