//! One run of a prose skill: the executor follows its text, and the judge decides.

use anyhow::Result;
use futures::future::BoxFuture;

use super::run::explore;
use super::task::Ending;
use crate::heal::agent::task::Task;
use crate::heal::context::HealContext;
use crate::heal::gate::ProseFollower;
use crate::heal::route::Route;
use crate::replay::Job;
use crate::run::{Baseline, Cause, Report};

/// `holds_writes` is for a text that a model wrote, whose writes nobody has asked for yet.
pub async fn follow(context: &HealContext<'_>, job: &Job, holds_writes: bool) -> Result<Report> {
    let task = Task {
        job,
        baseline: &Baseline::new(),
        aim: None,
        advice: "",
        holds_writes,
        hidden: None,
        lane: 0,
    };
    let followed = explore(context, task, Route::default()).await?;
    let mut report = followed.attempted.report;
    if let Some(failure) = &mut report.failure {
        // Its steps stand in no file.
        failure.step = None;
        if followed.ending.is_some() {
            failure.expected = "the instructions to reach their goal".into();
        }
        match followed.ending {
            Some(Ending::Blocked(_)) => failure.cause = Some(Cause::Blocked),
            Some(Ending::Model(error)) if holds_writes => return Err(error.into()),
            _ => {}
        }
    }
    Ok(report)
}

pub struct Follower;

impl ProseFollower for Follower {
    fn follow<'a>(
        &self,
        context: &'a HealContext<'a>,
        job: &'a Job,
    ) -> BoxFuture<'a, Result<Report>> {
        Box::pin(follow(context, job, true))
    }
}
