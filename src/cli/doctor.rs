//! `skillwatch doctor`

mod channels;
mod machine;
mod repository;
mod services;

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::{Exit, Output};
use crate::config::Settings;

#[derive(clap::Args)]
pub struct Arguments {
    /// Also send a test alert to the operator, the default owner and every channel
    #[arg(long)]
    test_alert: bool,
}

#[derive(Serialize)]
struct Finding {
    id: String,
    status: Status,
    message: String,
    remedy: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    /// It is not set up, and need not be.
    Skipped,
    /// It works, and may not be what was wanted.
    Warning,
    Failed,
}

impl Finding {
    fn of(id: &str, outcome: Result<impl Into<String>>, remedy: &'static str) -> Self {
        let (status, message, remedy) = match outcome {
            Ok(message) => (Status::Ok, message.into(), None),
            Err(error) => (Status::Failed, format!("{error:#}"), Some(remedy)),
        };
        Self { id: id.into(), status, message, remedy }
    }

    fn skipped(id: &str, message: &str) -> Self {
        Self { id: id.into(), status: Status::Skipped, message: message.into(), remedy: None }
    }

    fn warning(id: &str, message: impl Into<String>, remedy: &'static str) -> Self {
        Self {
            id: id.into(),
            status: Status::Warning,
            message: message.into(),
            remedy: Some(remedy),
        }
    }

    fn line(&self) -> String {
        let Self { id, status, message, remedy } = self;
        let status = match status {
            Status::Ok => "ok",
            Status::Skipped => "-",
            Status::Warning => "warn",
            Status::Failed => "FAILED",
        };
        let remedy = remedy.map(|remedy| format!("\n        remedy: {remedy}")).unwrap_or_default();
        format!("{status:6}  {id}: {message}{remedy}")
    }
}

pub async fn doctor(root: &Path, arguments: &Arguments) -> Result<Output> {
    let settings = Settings::load(root)?;
    let (database, store) = machine::database(&settings).await;
    let (browser, remotes, repository, models, channels, network) = tokio::join!(
        machine::browser(&settings),
        machine::remote_browsers(&settings, store.clone()),
        repository::repository(&settings),
        services::models(&settings, store),
        channels::channels(&settings, arguments.test_alert),
        services::network(&settings),
    );
    let risks = [machine::sandbox(&settings), machine::database_tls(&settings)];
    let machine = [browser, database, machine::session_key(&settings)];
    let machine = machine.into_iter().chain(risks.into_iter().flatten()).collect();
    let all = [machine, remotes, repository, models, channels, network];
    let findings: Vec<Finding> = all.into_iter().flatten().collect();
    let is_fine = findings.iter().all(|finding| finding.status != Status::Failed);
    Ok(Output {
        exit: if is_fine { Exit::Fine } else { Exit::OurFault },
        text: findings.iter().map(Finding::line).collect::<Vec<_>>().join("\n"),
        json: json!({ "status": if is_fine { "ok" } else { "failed" }, "checks": findings }),
    })
}
