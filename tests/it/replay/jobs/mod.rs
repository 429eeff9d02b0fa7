//! The skills in `skills/examples`, each on a site of the kind that it was written for.

mod invoice;
mod lists;
mod search;
mod shared_account;

use axum::Router;

use super::stage::{Run, Stage};

async fn stage(site: Router) -> Stage {
    let stage = Stage::serve(site).await;
    stage.workspace.copy("skills/examples", "skills/examples");
    stage
}

async fn run(stage: &Stage, example: &str, flags: &[&str]) -> Run {
    let (skill, base_url) = (format!("examples/{example}"), format!("base_url={}", stage.url));
    stage.cli(&[&[&*skill, "--input", &base_url], flags].concat()).await
}
