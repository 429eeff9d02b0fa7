//! Writes down a route as the files of a skill that runs with no model.

use anyhow::{Result, bail};
use serde_json::{Map, Value, json};

use super::teacher::Lesson;
use crate::config::{write_contract, write_instructions, write_steps};
use crate::heal::patch::{FileEdit, SkillPatch};
use crate::heal::route::Route;
use crate::replay::Job;
use crate::skill::{Action, CONTRACT, INSTRUCTIONS, Input, Skill, Steps};
use crate::text::clip;

/// With the files that the skill lacks: a contract, and a `SKILL.md`.
pub fn draft(job: &Job, route: &Route, lesson: &Lesson) -> Result<SkillPatch> {
    let skill = job.flow.root();
    let main = route.steps().map(|(_, planned)| planned.step.clone()).collect();
    let steps = Steps { main, finally: Vec::new() };
    let (after, origins) = (write_steps(&steps), vec![None; steps.main.len()]);
    let mut patch = SkillPatch { after, origins, ..SkillPatch::unchanged(skill) };
    if !skill.contract.is_written {
        patch.beside.push(FileEdit::of(skill, CONTRACT, contract(skill, &steps, lesson)?));
    }
    if skill.instructions().is_none() {
        patch.beside.push(FileEdit::of(skill, INSTRUCTIONS[0], instructions(skill, lesson)?));
    }
    Ok(patch)
}

fn contract(skill: &Skill, steps: &Steps, lesson: &Lesson) -> Result<String> {
    let Some(expect) = lesson.expect.as_ref().filter(|checks| !checks.is_empty()) else {
        bail!("the teacher drafted no `expect`");
    };
    let first_address = steps.all().find_map(|step| match &step.action {
        Action::Open(url) => Some(url),
        Action::Http(http) => Some(&http.url),
        _ => None,
    });
    let input = |input: &Input| {
        let described = match &input.default {
            _ if input.secret => json!({ "secret": true }),
            Some(default) => json!({ "default": default }),
            None => json!({}),
        };
        (input.name.clone(), described)
    };
    let own = &skill.contract;
    let summary = own.goal.lines().find(|line| !line.is_empty() && !line.starts_with('#'));
    let entries = [
        ("goal", json!(clip(summary.unwrap_or_default(), 400))),
        ("start", json!(own.start.as_ref().or(first_address))),
        // The gate has repeated it, which for a prose skill its monitor allowed.
        ("effects", json!("repeatable")),
        ("hosts", json!(own.hosts)),
        ("inputs", Value::Object(own.inputs.iter().map(input).collect())),
        ("allow", json!(own.allow)),
        ("expect", json!(expect)),
    ];
    let stated =
        entries.into_iter().filter(|(_, value)| *value != json!([]) && *value != json!({}));
    Ok(write_contract(&stated.map(|(key, value)| (key.into(), value)).collect::<Map<_, _>>()))
}

fn instructions(skill: &Skill, lesson: &Lesson) -> Result<String> {
    let Some(workflow) = lesson.workflow.as_deref().map(str::trim) else {
        bail!("the teacher wrote no `workflow`");
    };
    let goal = &skill.contract.goal;
    write_instructions(&skill.name, lesson.description.as_ref().unwrap_or(goal), goal, workflow)
}
