//! The words of a pull request. Whatever came from a page or a file stands in code, where it can
//! mention nobody and close nothing.

use anyhow::Result;
use chrono::{DateTime, Utc};
use minijinja::{Environment, context};

use super::{Cover, Proposal};
use crate::heal::{Aim, SkillPatch, Verified};
use crate::incident::Incident;
use crate::replay::Job;
use crate::schedule::Owner;
use crate::skill::CONTRACT;
use crate::text::{clip, squash};

/// A forge takes 65,536 characters in all.
const BLOCK_CHARACTERS: usize = 10_000;
const MOST_CHANGES: usize = 20;
const MOST_NAMED: usize = 30;

/// What led to a patch.
pub struct PrContext<'a> {
    pub monitor: &'a str,
    /// For a heal: the monitor that it was proved on, and its job.
    pub healed: Option<(Cover, &'a Job)>,
    /// The id of the heal's record.
    pub heal: Option<&'a str>,
    pub asked_by: Option<&'a str>,
    pub goal: &'a str,
    /// Nothing for a patch that improves a skill which passes.
    pub incident: Option<&'a Incident>,
    /// The signature of the failure.
    pub failure: Option<String>,
    pub last_passed: Option<DateTime<Utc>>,
    pub owner: &'a Owner,
    /// The commit of the base branch that the patch was proved on.
    pub base: Option<String>,
}

fn plain_name(patch: &SkillPatch) -> String {
    clip(&patch.skill.replace(|c: char| !c.is_alphanumeric() && !"/-_. ".contains(c), "_"), 150)
}

pub fn shared_title(first: &SkillPatch, more: usize) -> String {
    let skills = if more == 1 { "skill" } else { "skills" };
    format!("Heal {} and {more} more {skills} after a site change", plain_name(first))
}

pub fn title(patch: &SkillPatch) -> String {
    let skill = plain_name(patch);
    match patch.aim {
        Aim::Heal => format!("Heal {skill} after a site change"),
        Aim::Faster => format!("Make {skill} faster"),
        Aim::Shorter => format!("Make {skill} shorter"),
        Aim::Draft if patch.is_new_skill() => format!("Add the skill {skill}"),
        Aim::Draft => format!("Run {skill} with no model"),
    }
}

pub fn templates() -> Environment<'static> {
    let mut templates = Environment::new();
    templates.set_trim_blocks(true);
    templates.add_filter("code", |text: &str| {
        let (text, ticks) = (clip(&squash(text), 300), ticks_for(text, 1));
        if ticks.len() > 1 { format!("{ticks} {text} {ticks}") } else { format!("`{text}`") }
    });
    templates.add_filter("fence", |text: &str, language: &str| {
        format!(
            "{0}{language}\n{1}\n{0}",
            ticks_for(text, 3),
            clip(text.trim_end_matches('\n'), BLOCK_CHARACTERS)
        )
    });
    templates.add_filter("usd", |usd: f64| format!("${usd:.2}"));
    templates
}

pub fn body(patch: &SkillPatch, verified: &Verified, pr: &PrContext) -> Result<String> {
    let time = |time: DateTime<Utc>| time.format("%Y-%m-%d %H:%M UTC").to_string();
    let together: Vec<&String> = verified
        .patches()
        .iter()
        .map(|other| &other.skill)
        .filter(|other| **other != patch.skill)
        .collect();
    let values = context! {
        skill => patch.skill,
        goal => pr.goal,
        monitor => pr.monitor,
        aim => patch.aim,
        is_heal => patch.aim == Aim::Heal,
        since => pr.incident.map(|incident| time(incident.opened_at)),
        last_passed => pr.last_passed.map(time),
        cause => pr.incident.and_then(|incident| incident.failure.cause),
        failure => pr.incident.map(|incident| incident.failure.to_string()),
        is_new => patch.is_new_skill(),
        drafts_contract => drafts_contract(patch),
        rounds => verified.rounds(),
        spent => verified.spent(),
        changes => patch.changes[..patch.changes.len().min(MOST_CHANGES)],
        diff => patch.diff(),
        proof => verified.proof(),
        together,
    };
    Ok(templates().render_str(include_str!("body.md"), values)?)
}

/// The body with what has been learned since the patch was proved.
pub fn in_full(proposal: &Proposal) -> Result<String> {
    let Proposal { body, picture_links: pictures, base, replays_on_base: replays, .. } = proposal;
    let all = proposal.covers().into_iter().filter(|_| proposal.patch.aim == Aim::Heal);
    let mut covers: Vec<String> = all.map(|it| it.monitor).collect();
    let has_more = covers.len() > MOST_NAMED;
    covers.truncate(MOST_NAMED);
    let values = context! { body, pictures, base, replays, covers, has_more };
    Ok(templates().render_str(include_str!("in_full.md"), values)?)
}

pub fn unasked_reviewer(reviewer: &str, error: &str) -> Result<String> {
    let values = context! { reviewer => reviewer.trim(), error };
    Ok(templates().render_str(include_str!("unasked_reviewer.md"), values)?)
}

pub fn drafts_contract(patch: &SkillPatch) -> bool {
    patch.beside.iter().any(|edit| edit.path.ends_with(CONTRACT))
}

/// More backticks than any run of them in the text.
fn ticks_for(text: &str, fewest: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(fewest.max(longest + 1))
}
