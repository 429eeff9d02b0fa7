//! Climbs from a skill that works, or from a goal in plain words, to steps that cost less.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, anyhow};
use futures::future::join_all;
use tokio::time::Instant;
use url::{Position, Url};

use super::journal::{News, Progress};
use super::patch::Aim;
use super::rounds::{Climb, Round};
use super::route::Route;
use super::studio::{Exploration, Studio, Task};
use super::{Healing, IRREVERSIBLE, explain, safe_to_try};
use crate::config::{Invalid, new_skill_folder};
use crate::replay::{Job, Runner};
use crate::run::{Baseline, Report};
use crate::schedule::{Given, Setup};
use crate::skill::{Contract, Flow, Prose, Skill, literal};

const STRATEGIES: &str = include_str!("strategies.txt");
pub const MOST_EXPLORERS: usize = 6;

pub struct Learned {
    pub healing: Healing,
    /// The best run of an explorer, and what it tried.
    pub run: Option<(Report, Vec<String>)>,
}

/// A skill that is yet to be learned.
pub struct Wish<'a> {
    pub name: &'a str,
    pub goal: &'a str,
    pub start: &'a Url,
    pub hosts: &'a [String],
}

impl Wish<'_> {
    /// `root` is the workspace's folder.
    pub fn job(&self, root: &Path, mut inputs: BTreeMap<String, Given>) -> Result<Job, Invalid> {
        let Self { goal, start, .. } = *self;
        let (name, folder) = new_skill_folder(root, self.name)?;
        if goal.trim().is_empty() {
            return Err(Invalid::new("the goal is empty"));
        }
        if !matches!(start.scheme(), "http" | "https") || start.password().is_some() {
            return Err(Invalid::new(
                "the start is an http or https address, with no password in it",
            ));
        }
        let own = Contract {
            goal: goal.into(),
            start: Some(format!("{{{{ base_url }}}}{}", literal(&start[Position::BeforePath..]))),
            hosts: self.hosts.to_vec(),
            ..Contract::default()
        };
        let contract = Prose::new("").contract(own);
        let flow = Flow::of(Skill { name, folder, contract, ..Skill::default() });
        inputs.insert("base_url".into(), Given::Text(start.origin().ascii_serialization()));
        Ok(Job::new(flow, Setup { inputs, ..Setup::default() }))
    }
}

/// `job` is a prose skill that may have no files yet. The shortest route that the judge accepts
/// becomes a draft.
pub async fn learn(
    runner: &Runner,
    job: &Job,
    explorers: usize,
    progress: Progress<'_>,
) -> Result<Learned> {
    let studio = Studio::new(runner, purpose(job, Aim::Draft), progress);
    let baseline = Baseline::new();
    let task = Task {
        job,
        baseline: &baseline,
        aim: Some(Aim::Draft),
        advice: "",
        holds_writes: true,
        lane: 0,
    };
    let race = async {
        let strategies = (usize::from(explorers > 1)..).zip(STRATEGIES.lines().take(explorers));
        let explore = |(lane, advice)| run_explorer(&studio, Task { advice, lane, ..task });
        let mut routes: Vec<Result<Exploration>> = join_all(strategies.map(explore)).await;
        // One that lost its model or its browser comes last.
        routes.sort_by_key(|route| match route {
            Ok(route) if route.is_green() => (0, route.route.len()),
            Ok(route) if route.dead_end().is_ok() => (1, 0),
            _ => (2, 0),
        });
        routes.into_iter().next().unwrap_or_else(|| Err(anyhow!("there is no explorer")))
    };
    let mut climb = Climb::new(&studio, task, &[], None);
    let healing = climb.run(race, Instant::now() + runner.settings.limits.heal).await?;
    Ok(Learned { healing, run: climb.best.map(|(best, _)| (best.attempted.report, best.log)) })
}

async fn run_explorer(studio: &Studio<'_>, task: Task<'_>) -> Result<Exploration> {
    let (Task { lane, advice, .. }, began) = (task, Instant::now());
    if lane == 0 {
        return studio.explore(task, Route::default()).await;
    }
    let title = &format!("Explorer {lane}");
    (studio.progress)(News::Begun { lane, title, hypothesis: advice });
    let explored = studio.explore(task, Route::default()).await?;
    let round = &Round::free(advice, explored.result(), explored.route.len(), began);
    (studio.progress)(News::Ended { lane, title, round });
    Ok(explored)
}

/// For a skill that passes. A prose skill gains most by getting steps, whatever the aim.
pub async fn improve(
    runner: &Runner,
    job: &Job,
    aim: Aim,
    others: &[Job],
    progress: Progress<'_>,
) -> Result<Healing> {
    let Some(job) = safe_to_try(runner, job) else {
        return Ok(Healing::Unhealed(IRREVERSIBLE.into()));
    };
    if job.flow.root().is_prose() {
        return Ok(learn(runner, &job, 1, progress).await?.healing);
    }
    // The gate holds a patch against the fingerprints of a green run.
    let plain = runner.run(&job).await?;
    if !plain.is_green() {
        return Ok(Healing::Unhealed(format!("the skill does not pass: {}", explain(&plain))));
    }
    let studio = Studio::new(runner, purpose(&job, aim), progress);
    let baseline = runner.baseline(&job).await?.0;
    let task = Task {
        job: &job,
        baseline: &baseline,
        aim: Some(aim),
        advice: "",
        holds_writes: true,
        lane: 0,
    };
    let as_written = studio.explore(task, Route::default());
    let deadline = Instant::now() + runner.settings.limits.heal;
    Climb::new(&studio, task, others, None).run(as_written, deadline).await
}

/// What the store files the cost under.
pub fn purpose(job: &Job, aim: Aim) -> String {
    let verb = match aim {
        Aim::Mend => "heal",
        Aim::Faster | Aim::Shorter => "improve",
        Aim::Draft => "draft",
    };
    format!("{verb} {}", job.flow.root().name)
}
