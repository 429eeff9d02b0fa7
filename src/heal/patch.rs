//! A change to one skill's files.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::question::Approval;
use crate::config::{parse_steps, rewrite_steps};
use crate::schedule::Gain;
use crate::skill::{Action, CONTRACT, Flow, INSTRUCTIONS, Part, Skill, Step, Steps, steps_file};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SkillPatch {
    pub skill: String,
    pub aim: Aim,
    /// The text of `steps.yaml`, which is empty where there is none.
    pub before: String,
    pub after: String,
    /// For each step of `after`, its place among those of `before`. The gate checks this claim.
    pub origins: Vec<Option<usize>>,
    pub changes: Vec<Change>,
    /// The skill's other files.
    pub beside: Vec<FileEdit>,
    /// The doubts about it that a person or the teacher has settled.
    #[serde(alias = "leaves")]
    pub approvals: Vec<Approval>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    Search,
    /// It may reshape more of a flow, as a judge and a security review follow.
    Model,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aim {
    #[default]
    /// Database format 4 has it as `mend`.
    #[serde(alias = "mend")]
    Heal,
    Faster,
    Shorter,
    /// Steps for a skill that has none.
    Draft,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileEdit {
    /// From the workspace's folder.
    pub path: String,
    /// Nothing for a new file.
    pub before: Option<String>,
    pub after: String,
}

/// One step's change, for a person to read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The number that the step had, or that of the one which it now precedes or follows.
    pub step: usize,
    pub before: Option<String>,
    pub after: Option<String>,
    pub why: String,
}

/// A step of the patched skill.
#[derive(Clone)]
pub struct Planned {
    pub origin: Option<usize>,
    pub step: Step,
    /// Empty if it is as it was.
    pub why: String,
}

/// For each step whose turn came, the steps that stand in its place.
pub type Plan = BTreeMap<usize, Vec<Planned>>;

impl From<Gain> for Aim {
    fn from(gain: Gain) -> Self {
        match gain {
            Gain::Time => Self::Faster,
            Gain::Steps => Self::Shorter,
        }
    }
}

impl Aim {
    /// It improves a skill that has steps, and passes.
    pub fn is_a_gain(self) -> bool {
        matches!(self, Self::Faster | Self::Shorter)
    }
}

impl FileEdit {
    pub fn of(skill: &Skill, file: &str, after: String) -> Self {
        let path = format!("skills/{}/{file}", skill.name);
        Self { path, before: skill.notes.get(file).cloned(), after }
    }

    /// Its name, if it is in the skill's folder.
    pub fn file_in(&self, skill: &Skill) -> Option<&str> {
        self.path.strip_prefix(&format!("skills/{}/", skill.name))
    }

    /// In the form that `git apply` takes, from the workspace's folder.
    pub fn diff(&self) -> String {
        let old = self.before.as_ref().map_or("/dev/null".into(), |_| format!("a/{}", self.path));
        let diff =
            similar::TextDiff::from_lines(self.before.as_deref().unwrap_or_default(), &self.after);
        diff.unified_diff().header(&old, &format!("b/{}", self.path)).to_string()
    }
}

impl Planned {
    pub fn added(action: Action, why: String) -> Self {
        Self { origin: None, step: Step::new(action), why }
    }

    /// The same step, taken in another way.
    pub fn with(&self, action: Action, why: String) -> Self {
        Self { origin: self.origin, step: Step { action, ..self.step.clone() }, why }
    }

    pub fn as_written(index: usize, step: &Step) -> Self {
        Self { origin: Some(index), step: step.clone(), why: String::new() }
    }
}

impl SkillPatch {
    pub fn unchanged(skill: &Skill) -> Self {
        Self {
            skill: skill.name.clone(),
            before: skill.steps_text.clone(),
            after: skill.steps_text.clone(),
            origins: (0..skill.steps.all().count()).map(Some).collect(),
            ..Self::default()
        }
    }

    /// Nothing if the plan changes nothing.
    pub fn from_plan(skill: &Skill, plan: &Plan) -> Result<Option<Self>> {
        let old: Vec<&Step> = skill.steps.all().collect();
        let (mut new, mut origins, mut changes) = (Steps::default(), Vec::new(), Vec::new());
        for (index, step) in old.iter().enumerate() {
            let as_it_was = vec![Planned::as_written(index, step)];
            for planned in plan.get(&index).unwrap_or(&as_it_was) {
                let part = if index < skill.steps.start_of(Part::Finally) {
                    &mut new.main
                } else {
                    &mut new.finally
                };
                part.push(planned.step.clone());
                origins.push(planned.origin);
                let before = planned.origin.map(|origin| old[origin].action.to_string());
                let (step, after) =
                    (planned.origin.unwrap_or(index) + 1, Some(planned.step.action.to_string()));
                changes.extend((!planned.why.is_empty()).then(|| Change {
                    step,
                    before,
                    after,
                    why: planned.why.clone(),
                }));
            }
        }
        for (index, step) in
            old.iter().enumerate().filter(|(index, _)| !origins.contains(&Some(*index)))
        {
            let why = "Its element is gone, and the skill works without it.".into();
            changes.push(Change {
                step: index + 1,
                before: Some(step.action.to_string()),
                after: None,
                why,
            });
        }
        changes.sort_by_key(|change| change.step);
        if new == skill.steps {
            return Ok(None);
        }
        let after = rewrite_steps(&skill.steps_text, &skill.steps, &new, &origins)?;
        Ok(Some(Self { after, origins, changes, ..Self::unchanged(skill) }))
    }

    pub fn steps_edit(&self) -> FileEdit {
        let before = Some(self.before.clone()).filter(|text| !text.is_empty());
        FileEdit { path: steps_file(&self.skill), before, after: self.after.clone() }
    }

    /// Those that it changes.
    pub fn files(&self) -> Vec<FileEdit> {
        let steps = (self.before != self.after).then(|| self.steps_edit());
        steps.into_iter().chain(self.beside.iter().cloned()).collect()
    }

    pub fn is_new_skill(&self) -> bool {
        let is_first_text =
            |edit: &FileEdit| edit.before.is_none() && edit.path.ends_with(INSTRUCTIONS[0]);
        self.before.is_empty() && self.beside.iter().any(is_first_text)
    }

    pub fn diff(&self) -> String {
        self.files().iter().map(FileEdit::diff).collect()
    }

    /// Whether the skill's files are as they were when it was made.
    pub fn applies_to(&self, skill: &Skill) -> bool {
        let is_as_it_was = |edit: &FileEdit| match edit.file_in(skill) {
            Some(CONTRACT) => !skill.contract.is_written,
            file => file.and_then(|file| skill.notes.get(file)) == edit.before.as_ref(),
        };
        self.before == skill.steps_text && self.beside.iter().all(is_as_it_was)
    }

    /// The flow with the patched text, parsed afresh. Its contracts stay as they are, so this is
    /// not for a draft.
    pub fn apply(&self, flow: Flow) -> Result<Flow, String> {
        let steps = (self.before != self.after).then(|| parse_steps(&self.skill, &self.after));
        let steps = steps.transpose().map_err(|problems| problems[0].message.clone())?;
        Ok(flow.changing(&self.skill, |skill| {
            if let Some(steps) = steps {
                (skill.steps, skill.steps_text) = (steps, self.after.clone());
                skill.is_patched = true;
            }
            for edit in &self.beside {
                let file = edit.file_in(skill).unwrap_or_default().to_owned();
                skill.notes.insert(file, edit.after.clone());
            }
        }))
    }
}
