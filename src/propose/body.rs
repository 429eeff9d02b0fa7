//! The words of a pull request. Whatever came from a page or a file stands in code, where it can
//! mention nobody and close nothing.

use anyhow::Result;
use chrono::{DateTime, Utc};
use minijinja::{Environment, context};

use crate::heal::{SkillPatch, Verified};
use crate::incident::Incident;
use crate::text::{clip, squash};

/// A forge takes 65,536 characters in all.
const BLOCK_CHARACTERS: usize = 12_000;
const MOST_CHANGES: usize = 50;

/// What led to a patch.
pub struct Occasion<'a> {
    pub monitor: &'a str,
    pub goal: &'a str,
    pub incident: &'a Incident,
    pub last_passed: Option<DateTime<Utc>>,
    pub reviewer: Option<&'a str>,
}

pub fn title(patch: &SkillPatch) -> String {
    let skill = patch.skill.replace(|c: char| !c.is_alphanumeric() && !"/-_. ".contains(c), "_");
    format!("Mend {} after a site change", clip(&skill, 150))
}

pub fn body(patch: &SkillPatch, verified: &Verified, occasion: &Occasion) -> Result<String> {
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
            clip(text.trim_end(), BLOCK_CHARACTERS)
        )
    });
    let time = |time: DateTime<Utc>| time.format("%Y-%m-%d %H:%M UTC").to_string();
    let together: Vec<&String> = verified
        .patches()
        .iter()
        .map(|other| &other.skill)
        .filter(|other| **other != patch.skill)
        .collect();
    let values = context! {
        skill => patch.skill,
        goal => occasion.goal,
        monitor => occasion.monitor,
        since => time(occasion.incident.opened_at),
        last_passed => occasion.last_passed.map(time),
        cause => occasion.incident.failure.cause,
        failure => occasion.incident.failure.to_string(),
        changes => patch.changes[..patch.changes.len().min(MOST_CHANGES)],
        diff => patch.diff(),
        proof => verified.proof(),
        together,
    };
    Ok(templates.render_str(include_str!("body.md"), values)?)
}

/// More backticks than any run of them in the text.
fn ticks_for(text: &str, fewest: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(fewest.max(longest + 1))
}
