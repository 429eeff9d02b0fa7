//! Runs a job once: a replay of its steps, or a model's reading of its prose.

use anyhow::Result;

use crate::heal::follow_prose;
use crate::replay::{Job, Services};
use crate::run::Report;

pub async fn run(services: &Services, job: &Job) -> Result<Report> {
    match job.flow.root().is_prose() {
        true => follow_prose(services, job).await,
        false => services.run(job).await,
    }
}
