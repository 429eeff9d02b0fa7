//! The skills and schedules of one folder.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::codeowners::Codeowners;
use super::harness::read_harness;
use super::last_good::{Texts, earlier_monitors, restore_skills, skill_texts};
use super::problem::{Invalid, Problem, suggest};
use super::reader::Document;
use super::schedules::read_monitors;
use super::skill_md::agent_name;
use super::skills::Skills;
use crate::forge::Kind;
use crate::schedule::Monitor;
use crate::skill::{Flow, Skill, steps_file};

#[derive(Clone, Default)]
pub struct Workspace {
    skills: Skills,
    harness: Arc<str>,
    /// Those that have no problem of their own.
    pub monitors: Vec<Monitor>,
    /// Of every file, in order, with the warnings.
    pub problems: Vec<Problem>,
    /// It is among `problems` too.
    pub codeowners_problem: Option<Problem>,
}

impl Workspace {
    /// A bad file costs only what depends on it.
    pub fn load(root: &Path) -> Self {
        Self::load_over(root, &Texts::new(), None).0
    }

    /// A skill or schedule with a problem is taken as it was in `last_good`, and still reported.
    /// Also gives what is to be passed as `last_good` the next time.
    pub fn load_over(root: &Path, last_good: &Texts, forge: Option<Kind>) -> (Self, Texts) {
        let mut skills = Skills::load(root);
        let mut problems: Vec<Problem> = skills.broken.values().flatten().cloned().collect();
        let mut texts = skill_texts(root, &skills, last_good);
        if !last_good.is_empty()
            && let Err(error) = restore_skills(root, &mut skills, &texts)
        {
            tracing::error!(%error, "the last good skills cannot be restored");
        }
        let (mut monitors, mut earlier, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
        let (files, others): (Vec<_>, _) =
            schedule_files(root).into_iter().partition(|it| is_yaml(it));
        problems.extend(others.into_iter().filter_map(misnamed));
        for file in files {
            let document = Document::read(root, &file).parsed();
            monitors.extend(read_monitors(&document, root, &skills, &mut taken));
            problems.extend(document.problems());
            if document.errors() == 0 {
                texts.insert(file, document.text);
            } else if let Some(text) = last_good.get(&file) {
                earlier.extend(earlier_monitors(root, &file, text, &skills));
                texts.insert(file, text.clone());
            }
        }
        let mut names: HashSet<String> = monitors.iter().map(|it| it.name.clone()).collect();
        monitors.extend(earlier.into_iter().filter(|it| names.insert(it.name.clone())));

        let (codeowners, mut owners) = (Codeowners::load(root, forge), HashMap::new());
        let codeowners_problem = codeowners.as_ref().err().cloned();
        let codeowners = codeowners.unwrap_or_default();
        problems.extend(codeowners_problem.clone());
        for monitor in &mut monitors {
            let owner = owners.entry(monitor.skill.clone());
            let owner = owner.or_insert_with_key(|skill| codeowners.of(&steps_file(skill)));
            monitor.owner = monitor.owner.or(owner);
        }
        let harness = read_harness(root).map_err(|faults| problems.extend(faults));
        let harness = harness.ok().flatten().unwrap_or_default().into();
        problems.sort();
        problems.dedup();
        (Self { skills, harness, monitors, problems, codeowners_problem }, texts)
    }

    /// The skills that run as they last were, each with the problems that it has now.
    pub fn restored_skills(&self) -> impl Iterator<Item = (&String, &Vec<Problem>)> {
        self.skills.broken.iter().filter(|(name, _)| self.skills.usable.contains_key(*name))
    }

    /// Broken skills too.
    pub fn skill_names(&self) -> impl Iterator<Item = &str> {
        self.skills.names()
    }

    /// False if a monitor may be missing on account of a problem.
    pub fn schedules_are_sound(&self) -> bool {
        self.schedule_problems().next().is_none()
    }

    pub fn schedule_problems(&self) -> impl Iterator<Item = &Problem> {
        self.problems
            .iter()
            .filter(|problem| problem.file.starts_with("schedules/") && !problem.is_warning)
    }

    pub fn skill(&self, name: &str) -> Option<&Skill> {
        self.skills.usable.get(name).map(|skill| &**skill)
    }

    pub fn flow(&self, name: &str) -> Result<Flow, Invalid> {
        let missing = || {
            let remedy = suggest(name, self.skills.names());
            Invalid::new(format!("there is no skill `{name}`: {remedy}"))
        };
        let flow =
            Flow::gather(name, &self.skills.usable).map(|it| it.with_harness(self.harness.clone()));
        flow.ok_or_else(|| self.problem_of(name).unwrap_or_else(missing))
    }

    /// With the skill's files as they are now, even if its last good version still runs.
    pub fn problem_of(&self, skill: &str) -> Option<Invalid> {
        let problems = self.skills.broken.get(skill)?.clone();
        Some(Invalid { message: format!("the skill `{skill}` has problems"), problems })
    }

    pub fn monitor(&self, name: &str) -> Result<&Monitor, Invalid> {
        self.monitors.iter().find(|monitor| monitor.name == name).ok_or_else(|| {
            let remedy = suggest(name, self.monitors.iter().map(|monitor| monitor.name.as_str()));
            let problems = self.schedule_problems().cloned().collect();
            Invalid { message: format!("there is no usable monitor `{name}`: {remedy}"), problems }
        })
    }
}

fn schedule_files(root: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(root.join("schedules"))
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let entries = entries
        .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .flatten();
    entries
        .filter_map(|file| Some(file.path().strip_prefix(root).ok()?.to_str()?.to_owned()))
        .collect()
}

fn is_yaml(file: &str) -> bool {
    [".yaml", ".yml"].iter().any(|end| file.to_lowercase().ends_with(end))
}

/// An editor may add its own ending, which the system then hides. Others, such as `.bak`, are meant.
fn misnamed(file: String) -> Option<Problem> {
    let (meant, end) = file.rsplit_once('.')?;
    let is_added = ["txt", "text", "rtf", "doc", "docx"].contains(&&*end.to_lowercase());
    (is_added && is_yaml(meant)).then(|| Problem {
        message: format!("the name ends in `.{end}`, so its monitors are not run"),
        remedy: format!("rename it to {meant}"),
        file: file.clone(),
        line: 1,
        excerpt: String::new(),
        is_warning: true,
    })
}

/// The name as it is spelled from now on, and the folder, which is not there yet.
pub fn new_skill_folder(root: &Path, name: &str) -> Result<(String, PathBuf), Invalid> {
    let name = name.trim().trim_end_matches('/');
    let is_plain = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && part.len() <= 100
            && !part.contains(char::is_control)
    };
    let folder = root.join("skills").join(name);
    if !name.split('/').all(is_plain) {
        return Err(Invalid::new("the name is a path below skills/, as in shop/search"));
    }
    let wanted = agent_name(name);
    if name.rsplit('/').next() != Some(&wanted) {
        return Err(Invalid::new(format!(
            "the Agent Skills format wants lower case, digits and single dashes in a skill's name: end it in `{wanted}`"
        )));
    }
    if folder.exists() {
        return Err(Invalid::new(format!("skills/{name} is already there: give another name")));
    }
    Ok((name.to_owned(), folder))
}
