//! Climbs from a goal in plain words to steps that run with no model.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, anyhow};
use futures::future::join_all;
use tokio::time::Instant;
use url::{Position, Url};

use crate::config::{Invalid, new_skill_folder, read_harness};
use crate::heal::agent::{AgentRun, Climb, Task, explore};
use crate::heal::{Aim, HealContext, HealEvent, Healing, Progress, Round, Route};
use crate::replay::{Job, Services};
use crate::run::{Baseline, Report};
use crate::schedule::{Given, Setup};
use crate::skill::{Allowance, Contract, Flow, Prose, Skill, literal};

const STRATEGIES: &str = include_str!("strategies.txt");
pub const MOST_EXPLORERS: usize = 6;

pub struct Learned {
    pub healing: Healing,
    /// The best run of an explorer, and what it tried.
    pub run: Option<(Report, Vec<String>)>,
}

/// A skill that is yet to be learned.
#[derive(Clone, Copy)]
pub struct LearnRequest<'a> {
    pub name: &'a str,
    pub goal: &'a str,
    pub start: &'a Url,
    pub hosts: &'a [String],
    pub allow: &'a [Allowance],
}

impl LearnRequest<'_> {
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
            allow: self.allow.to_vec(),
            ..Contract::default()
        };
        let contract = Prose::new("").contract(own);
        let flow = Flow::of(Skill { name, folder, contract, ..Skill::default() });
        let flow = flow.with_harness(read_harness(root).ok().flatten().unwrap_or_default().into());
        inputs.insert("base_url".into(), Given::Text(start.origin().ascii_serialization()));
        Ok(Job::new(flow, Setup { inputs, ..Setup::default() }))
    }
}

/// `job` is a prose skill that may have no files yet. The shortest route that the judge accepts
/// becomes a draft.
pub async fn learn(
    services: &Services,
    job: &Job,
    explorers: usize,
    progress: Progress<'_>,
) -> Result<Learned> {
    let context = HealContext::new(services, job, Some(Aim::Draft), progress);
    let baseline = Baseline::new();
    let task = Task {
        job,
        baseline: &baseline,
        aim: Some(Aim::Draft),
        advice: "",
        holds_writes: true,
        hidden: None,
        lane: 0,
    };
    let race = async {
        let strategies = (usize::from(explorers > 1)..).zip(STRATEGIES.lines().take(explorers));
        let start = |(lane, advice)| run_explorer(&context, Task { advice, lane, ..task });
        let mut routes: Vec<Result<AgentRun>> = join_all(strategies.map(start)).await;
        // One that lost its model or its browser comes last.
        routes.sort_by_key(|route| match route {
            Ok(route) if route.is_green() => (0, route.route.len()),
            Ok(route) if route.dead_end().is_ok() => (1, 0),
            _ => (2, 0),
        });
        routes.into_iter().next().unwrap_or_else(|| Err(anyhow!("there is no explorer")))
    };
    let mut climb = Climb::new(&context, task, None);
    let healing = climb.run(race, Instant::now() + services.settings.limits.heal).await?;
    Ok(Learned { healing, run: climb.best.map(|(best, _)| (best.attempted.report, best.log)) })
}

async fn run_explorer(context: &HealContext<'_>, task: Task<'_>) -> Result<AgentRun> {
    let (Task { lane, advice, .. }, began) = (task, Instant::now());
    if lane == 0 {
        return explore(context, task, Route::default()).await;
    }
    let title = &format!("Explorer {lane}");
    (context.progress)(HealEvent::Begun { lane, title, hypothesis: advice });
    let explored = explore(context, task, Route::default()).await?;
    let round = &Round::free(advice, explored.result(), explored.route.len(), began);
    (context.progress)(HealEvent::Ended { lane, title, round });
    Ok(explored)
}
