//! Lets a model improve `harness.md`: its failures are mined for patterns, it proposes edits, and
//! each is kept only if it helps on some skills and does not hurt on the others.

mod edits;
mod patterns;
mod tasks;

use anyhow::Result;
use edits::Edit;
use patterns::Pattern;
use serde::Serialize;
pub use tasks::candidates;
use tasks::{Score, measure, name};

use crate::config::Workspace;
use crate::replay::{Job, Services};

/// On each side of the split.
const FEWEST_TASKS: usize = 2;
/// One more pass may be luck.
const LEAST_GAIN: usize = 2;

pub struct Request<'a> {
    pub workspace: &'a Workspace,
    pub candidates: Vec<Job>,
    pub harness: &'a str,
    pub most_tasks: usize,
    pub tries: usize,
    /// Hears what is under way, and whether that is worth a line of its own.
    pub progress: &'a (dyn Fn(&str, bool) + Sync),
}

#[derive(Default, Serialize)]
pub struct Tuning {
    pub status: Status,
    pub reason: Option<String>,
    pub patterns: Vec<Pattern>,
    pub edits: Vec<Edit>,
    pub mined: Side,
    pub held_out: Side,
    /// With the edits that are kept.
    #[serde(skip)]
    pub harness: String,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Tuned,
    #[default]
    Unchanged,
    TooLittle,
    /// By a budget, a model or a site, before any edit was kept.
    Stopped,
}

#[derive(Default, Serialize)]
pub struct Side {
    pub tasks: Vec<String>,
    pub before: Option<Score>,
    pub after: Option<Score>,
}

/// What has been measured is given even if the work is cut short.
pub async fn tune(services: &Services, request: &Request<'_>) -> Tuning {
    let mut tuning = Tuning { harness: request.harness.into(), ..Tuning::default() };
    if let Err(error) = tuning.run(services, request).await {
        (tuning.status, tuning.reason) = (Status::Stopped, Some(format!("{error:#}")));
    }
    for edit in tuning.edits.iter_mut().filter(|it| it.reason.is_empty()) {
        edit.reason = "it was not measured in full".into();
    }
    if tuning.edits.iter().any(|edit| edit.kept) {
        tuning.status = Status::Tuned;
    }
    tuning
}

impl Tuning {
    fn end(&mut self, status: Status, reason: String) -> Result<()> {
        (self.status, self.reason) = (status, Some(reason));
        Ok(())
    }

    async fn run(&mut self, services: &Services, request: &Request<'_>) -> Result<()> {
        let Request { workspace, tries, progress, .. } = *request;
        let tasks = passing(services, request).await?;
        if tasks.len() < FEWEST_TASKS * 2 {
            return self.end(Status::TooLittle, format!(
                "there is too little to judge by: it takes {} repeatable skills that have a `goal`, need no judge and pass now, and there are {}",
                FEWEST_TASKS * 2,
                tasks.len()
            ));
        }
        let (mined, held_out) = tasks.split_at(tasks.len().div_ceil(2));
        for (side, tasks) in [(&mut self.mined, mined), (&mut self.held_out, held_out)] {
            side.tasks = tasks.iter().map(|it| name(it).to_owned()).collect();
        }
        let score = async |what: &str, tasks: &[Job], harness: &str| {
            let (score, cases) = measure(services, tasks, (harness, tries), &|it| {
                progress(&format!("{what} {it}"), false)
            })
            .await?;
            progress(&format!("{what}: {} of {} tries passed", score.passed, score.tries), true);
            anyhow::Ok((score, cases))
        };

        let (mut best, mut cases) = score("mined tasks, as it is", mined, &self.harness).await?;
        (self.mined.before, self.mined.after) = (Some(best), Some(best));
        cases.extend(
            patterns::stored(
                &services.store,
                workspace,
                &held_out.iter().map(name).collect::<Vec<_>>(),
            )
            .await?,
        );
        self.patterns = patterns::mine(&cases);
        if self.patterns.is_empty() {
            return self.end(
                Status::TooLittle,
                "there is too little to judge by: no failure has come up twice".into(),
            );
        }
        if best.passed + LEAST_GAIN > best.tries {
            let reason = format!(
                "there is too little to judge by: {} of {} tries pass already, so no gain could show",
                best.passed, best.tries
            );
            return self.end(Status::TooLittle, reason);
        }
        let account = services.models.account("tune".into());
        progress("asking for edits", false);
        self.edits = edits::propose(&account, &self.patterns, &self.harness).await?;
        self.reason = self.edits.is_empty().then(|| "the model proposed no edit".into());

        for (number, edit) in (1..).zip(&mut self.edits) {
            progress(&format!("edit {number}: {}", edit.text), true);
            if let Some(objection) = edit.objection(&account, &self.patterns, &self.harness).await?
            {
                edit.reason = objection;
                continue;
            }
            let harness = edit.applied_to(&self.harness);
            let now = *edit.mined.insert(
                score(&format!("mined tasks, with edit {number}"), mined, &harness).await?.0,
            );
            if now.passed < best.passed + LEAST_GAIN {
                edit.reason = format!(
                    "it does not help: {} tries pass on the mined tasks, against {}",
                    now.passed, best.passed
                );
                continue;
            }
            if self.held_out.before.is_none() {
                let before =
                    Some(score("held-out tasks, as it is", held_out, request.harness).await?.0);
                (self.held_out.before, self.held_out.after) = (before, before);
            }
            let others = *edit.held_out.insert(
                score(&format!("held-out tasks, with edit {number}"), held_out, &harness).await?.0,
            );
            let so_far = self.held_out.after.unwrap_or_default().passed;
            if others.passed < so_far {
                edit.reason = format!(
                    "it hurts: {} tries pass on the held-out tasks, against {so_far}",
                    others.passed
                );
                continue;
            }
            (edit.kept, edit.reason) = (
                true,
                "it helps on the mined tasks, and does not hurt on the held-out ones".into(),
            );
            (best, self.harness, self.mined.after, self.held_out.after) =
                (now, harness, Some(now), Some(others));
        }
        Ok(())
    }
}

/// A skill that fails as it is written cannot tell a good try from a bad one.
async fn passing(services: &Services, request: &Request<'_>) -> Result<Vec<Job>> {
    let mut tasks = Vec::new();
    for job in &request.candidates {
        if tasks.len() < request.most_tasks {
            (request.progress)(&format!("running {}", name(job)), false);
            let _turn = services.lock(job.setup.lock.as_deref()).await?;
            match services.run(job).await?.failure {
                None => tasks.push(job.clone()),
                Some(it) => (request.progress)(
                    &format!("{} is left out, as it fails: {}", name(job), it.actual),
                    true,
                ),
            }
        }
    }
    Ok(tasks)
}
