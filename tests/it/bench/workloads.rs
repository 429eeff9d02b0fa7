//! The sites that replay is measured on. `SKILLS=django,swagger` picks among the apps.

use axum::Router;
use axum::response::Html;
use axum::routing::get;

use crate::support::{App, Workspace, free_port};

const APP_SKILLS: [&str; 7] = [
    "django",
    "nodered/filter-palette",
    "radicale/log-out",
    "sqlite-web/run-query",
    "swagger/find-pet",
    "verdaccio/install-command",
    "wagtail/search-pages",
];

pub fn app_skills() -> impl Iterator<Item = &'static str> {
    let wanted = std::env::var("SKILLS").unwrap_or_default();
    APP_SKILLS.into_iter().filter(move |skill| wanted.split(',').any(|it| skill.starts_with(it)))
}

/// The app that a skill was written for, and a workspace with the skill.
pub async fn start_app(skill: &str) -> (App, Workspace) {
    let (version, folder) = match skill {
        "django" => ("new", "tests/peer"),
        _ => ("old", "tests/apps/skills"),
    };
    let workspace = Workspace::new().with_env("SKILLWATCH_SECRET_PASSWORD", "drift-pass-123");
    workspace.copy(&format!("{folder}/{skill}"), &format!("skills/{skill}"));
    (App::start(skill.split('/').next().unwrap(), version, free_port()).await, workspace)
}

/// For the skill in `tests/peer/busy`.
pub fn busy_site() -> Router {
    let page = Html(include_str!("../../peer/busy/page.html"));
    Router::new().route("/", get(page)).route("/number", get("42"))
}
