//! `inspect` in a terminal: steps are tried one by one, and kept.

use std::path::Path;

use anyhow::{Result, bail};
use futures::future::BoxFuture;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{matches, nearest, page};
use crate::author::inspect::{Inspection, Visitor, is_reference};
use crate::author::{Draft, DraftInput};
use crate::cli::ask::{self, NewSkill};
use crate::cli::{patches, printable};
use crate::config::{Invalid, parse_step, parse_target, rewrite_steps, write_step, write_steps};
use crate::replay::Job;
use crate::run::Halt;
use crate::skill::{Action, STEPS, Skill, Step, Steps};

const HELP: &str = include_str!("help.txt");

pub struct Session<'a> {
    root: &'a Path,
    skill: &'a Skill,
    /// Nothing for a skill that has files.
    address: Option<Url>,
    hosts: &'a [String],
    cut_off: &'a CancellationToken,
    /// The skill's steps before its clean-up, each with its place in the file as that was.
    steps: Vec<(Option<usize>, Step)>,
    /// The place among them of the next.
    next: usize,
    /// The last that was tried with success.
    tried: Option<Step>,
    /// The text of `steps.yaml`.
    written: String,
    is_saved: bool,
}

fn say(text: &str) {
    println!("{}", printable(text));
}

impl<'a> Session<'a> {
    pub fn new(
        root: &'a Path,
        job: &'a Job,
        address: Option<Url>,
        hosts: &'a [String],
        cut_off: &'a CancellationToken,
    ) -> Self {
        let skill = &**job.flow.root();
        let steps = skill
            .steps
            .main
            .iter()
            .cloned()
            .enumerate()
            .map(|(place, step)| (Some(place), step))
            .collect();
        Self {
            root,
            skill,
            address,
            hosts,
            cut_off,
            steps,
            next: 0,
            tried: None,
            written: skill.steps_text.clone(),
            is_saved: true,
        }
    }

    /// So that nothing which was kept is lost.
    pub fn unsaved(&self) -> String {
        match self.is_saved {
            true => String::new(),
            false => format!("These steps are in no file:\n{}", write_steps(&self.as_steps())),
        }
    }

    fn as_steps(&self) -> Steps {
        Steps {
            main: self.steps.iter().map(|(_, step)| step.clone()).collect(),
            finally: self.skill.steps.finally.clone(),
        }
    }

    fn whats_next(&self) -> String {
        let next = self.steps.get(self.next).map(|(_, step)| write_step(step));
        next.map(|step| format!("\nNext is step {}, {step}", self.next + 1)).unwrap_or_default()
    }

    async fn obey(
        &mut self,
        inspection: &mut Inspection<'_, '_>,
        line: &str,
    ) -> Result<String, Halt> {
        let said = |done: Result<String>| {
            done.unwrap_or_else(|error| {
                error.downcast_ref().map_or(format!("{error:#}"), Invalid::in_full)
            })
        };
        Ok(match line.split_once(' ').unwrap_or((line, "")) {
            ("help" | "?", _) => HELP.trim_end().into(),
            ("outline", _) => page(&inspection.look().await?),
            ("keep", _) => said(self.keep()),
            ("save", name) => said(self.save(name.trim())),
            ("next" | "drop", _) if self.next >= self.steps.len() => "No written step is left.".into(),
            ("drop", _) => {
                self.steps.remove(self.next);
                said(self.write()) + &self.whats_next()
            }
            ("next", _) => {
                let (is_done, text) = take(inspection, &self.steps[self.next].1).await?;
                (self.next, self.tried) = (self.next + usize::from(is_done), None);
                text + &self.whats_next()
            }
            _ if is_reference(line) || parse_target(line).is_ok() => matches(&inspection.try_target(line).await?),
            _ => match parse_step(line) {
                Ok(step) if inspection.spells_a_password(&step).await => {
                    "A password stays out of steps: set SKILLWATCH_SECRET_PASSWORD, begin again with `--secret password`, and fill in \"{{ password }}\".".into()
                }
                Ok(step) => {
                    let (is_done, text) = take(inspection, &step).await?;
                    self.tried = is_done.then_some(step);
                    text + if is_done { "\nType `keep` to keep it." } else { "" }
                }
                Err(_) if line.starts_with('{') => parse_target(line).err().map(|it| it.in_full()).unwrap_or_default(),
                Err(invalid) => format!("{}\nType `help` to see what you can type.", invalid.in_full()),
            },
        })
    }

    fn keep(&mut self) -> Result<String> {
        let Some(step) = self.tried.take() else {
            bail!("Try a step first. Only one that has just worked can be kept.")
        };
        self.steps.insert(self.next, (None, step));
        self.next += 1;
        let written = self.write()?;
        Ok(format!("It is step {}. {written}{}", self.next, self.whats_next()))
    }

    fn write(&mut self) -> Result<String> {
        self.is_saved = false;
        if self.address.is_some() {
            return Ok("Type `save NAME` when you have all the steps.".into());
        }
        let (file, old) = (self.skill.folder.join(STEPS), &self.skill.steps);
        if std::fs::read_to_string(&file)? != self.written {
            bail!("{} has changed meanwhile, so it is left alone.", file.display());
        }
        let clean_up = (old.main.len()..old.all().count()).map(Some);
        let origins: Vec<_> =
            self.steps.iter().map(|(origin, _)| *origin).chain(clean_up).collect();
        let text = rewrite_steps(&self.skill.steps_text, old, &self.as_steps(), &origins)?;
        patches::replace(&file, &text)?;
        (self.written, self.is_saved) = (text, true);
        Ok(format!("Wrote skills/{}/{STEPS}.", self.skill.name))
    }

    fn save(&mut self, name: &str) -> Result<String> {
        let Some(url) = &self.address else { bail!("What you keep or drop is written at once.") };
        let new = NewSkill::named(self.root, name)?;
        let mut draft = Draft::on(url, self.hosts);
        draft.goal = format!("Do {} on {}.", new.name, url.host_str().unwrap_or_default());
        for mut step in self.as_steps().main {
            if let Action::Open(address) = &mut step.action
                && let Some(url) = Url::parse(address).ok().filter(|_| !address.contains("{{"))
            {
                *address = draft.visit(&url);
            }
            draft.steps.push(step);
        }
        let inputs = self.skill.contract.inputs.iter().filter(|input| input.name != "base_url");
        let input = |it: &crate::skill::Input| DraftInput {
            name: it.name.clone(),
            is_secret: it.secret,
            default: it.default.clone(),
        };
        draft.inputs = inputs.map(input).collect();
        draft.expect.extend(new.expectation(true)?);
        draft.write(self.root, &new.name, new.effects()?)?;
        self.is_saved = true;
        Ok(format!(
            "Wrote skills/{0}. Run it with `skillwatch run {0}`, and schedule it in a file of schedules/:\n  monitors: [{{ name: {1}, skill: {0}, every: 15m }}]",
            new.name,
            new.name.replace('/', "-")
        ))
    }
}

/// Whether it worked, and what there is to say.
async fn take(inspection: &mut Inspection<'_, '_>, step: &Step) -> Result<(bool, String), Halt> {
    Ok(match inspection.take(step).await? {
        Ok(Some(read)) => (true, read),
        Ok(None) if step.action.sets_a_value() => (true, "Done.".into()),
        Ok(None) => (true, page(&inspection.look().await?)),
        Err((trouble, near)) => (false, format!("It failed: {trouble}.{}", nearest(&near))),
    })
}

impl Visitor for Session<'_> {
    fn visit<'a>(
        &'a mut self,
        mut inspection: Inspection<'a, '_>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move {
            self.next = inspection.next.min(self.steps.len());
            say(&page(&inspection.look().await?));
            let near = nearest(&inspection.near_the_failure().await);
            inspection.failure.inspect(|failure| say(&format!("\n{failure}{near}")));
            say(&format!(
                "{}\nType a step, a target, a reference such as e12, or `help`.",
                self.whats_next()
            ));
            while let Some(Some(line)) = self.cut_off.run_until_cancelled(ask::line("> ")).await {
                match line.trim() {
                    "" => {}
                    "quit" | "exit" => break,
                    line => match self.obey(&mut inspection, line).await {
                        Ok(text) => say(&text),
                        Err(Halt::Site(trouble)) => say(&trouble.to_string()),
                        Err(halt) => return Err(halt),
                    },
                }
            }
            Ok(())
        })
    }
}
