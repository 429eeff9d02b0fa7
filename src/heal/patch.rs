//! A change to one skill's `steps.yaml`.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::config::rewrite_steps;
use crate::skill::{Part, Skill, Step, Steps, steps_file};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillPatch {
    pub skill: String,
    pub before: String,
    pub after: String,
    /// For each step of `after`, its place among those of `before`. The gate checks this claim.
    pub origins: Vec<Option<usize>>,
    pub changes: Vec<Change>,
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

impl SkillPatch {
    /// Nothing if the plan changes nothing.
    pub fn from_plan(skill: &Skill, plan: &Plan) -> Result<Option<Self>> {
        let old: Vec<&Step> = skill.steps.all().collect();
        let (mut new, mut origins, mut changes) = (Steps::default(), Vec::new(), Vec::new());
        for (index, step) in old.iter().enumerate() {
            let as_it_was =
                vec![Planned { origin: Some(index), step: (*step).clone(), why: String::new() }];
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
            let why = "it is gone, and the flow goes on without it".into();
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
        Ok(Some(Self {
            skill: skill.name.clone(),
            before: skill.steps_text.clone(),
            after,
            origins,
            changes,
        }))
    }

    /// In the form that `git apply` takes, from the workspace's folder.
    pub fn diff(&self) -> String {
        let file = steps_file(&self.skill);
        let diff = similar::TextDiff::from_lines(&self.before, &self.after);
        diff.unified_diff().header(&format!("a/{file}"), &format!("b/{file}")).to_string()
    }
}
