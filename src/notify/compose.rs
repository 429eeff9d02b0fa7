//! The words of an alert.

use std::path::Path;

use anyhow::Result;
use minijinja::{Environment, context};
use serde::{Deserialize, Serialize};

use crate::incident::{Incident, Notice};
use crate::run::Cause;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mail {
    /// Nothing if the monitor has nobody to tell.
    pub to: Option<String>,
    pub subject: String,
    pub text: String,
    /// The same for all mail about one incident.
    pub thread: String,
}

/// What a notice is about.
pub struct Subject<'a> {
    pub monitor: &'a str,
    pub skill: &'a str,
    pub incident: &'a Incident,
    /// The folder of the failed run's trace.
    pub evidence: Option<&'a Path>,
}

pub fn compose(notice: &Notice, about: &Subject, to: Option<String>) -> Result<Mail> {
    let Subject { monitor, skill, incident, evidence } = about;
    let cause = incident
        .failure
        .cause
        .map_or_else(|| "the skill's files or inputs".to_owned(), |cause| cause.to_string());
    let is_the_sites = !matches!(incident.failure.cause, None | Some(Cause::Infra));
    let subject = match notice {
        Notice::Recovered { .. } => format!("{monitor} recovered"),
        Notice::Fixed { .. } => format!("{monitor} broke ({cause}): a fix is ready for review"),
        Notice::Unhealed { .. } if !is_the_sites => format!("{monitor} cannot be run ({cause})"),
        Notice::Unhealed { .. } => format!("{monitor} is failing ({cause}): not healed"),
        Notice::Failing => format!("{monitor} is failing ({cause})"),
    };
    let mut templates = Environment::new();
    templates.set_trim_blocks(true);
    let since = incident.opened_at.format("%Y-%m-%d %H:%M:%S UTC").to_string();
    let values = context! { notice, monitor, skill, cause, is_the_sites, since, evidence, failure => incident.failure.to_string() };
    let text = templates.render_str(include_str!("mail.txt"), values)?;
    Ok(Mail { to, subject: format!("[skillwatch] {subject}"), text, thread: incident.id.clone() })
}
