//! The words of an alert, before any channel gives them its form.

use std::path::Path;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{DateTime, Utc};
use minijinja::{Environment, context};
use serde::{Deserialize, Serialize};

use crate::incident::{Incident, Notice, Notification, SuggestionSummary};
use crate::run::Cause;
use crate::text::{clip, shell_word};

/// Mail servers commonly refuse more than 10 MB.
const MOST_SCREENSHOT_BYTES: usize = 4_000_000;
const MOST_CHARACTERS: usize = 20_000;
const MOST_PEERS_NAMED: usize = 10;
/// So that the command to answer still fits in a chat message.
const MOST_QUESTION_CHARACTERS: usize = 600;

/// Only its links are ever markup. The rest may hold a page's text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Alert {
    pub kind: Kind,
    /// The same for all alerts about one incident.
    pub thread: String,
    pub opens_thread: bool,
    /// For mail alone: the thread of another incident that has the same pull request.
    pub mail_thread: Option<String>,
    /// Nobody has to get up for it any more.
    pub is_calm: bool,
    pub at: DateTime<Utc>,
    pub monitor: Option<String>,
    pub skill: Option<String>,
    pub cause: Option<Cause>,
    pub subject: String,
    pub summary: String,
    /// The pull request.
    pub link: Option<String>,
    /// The dashboard's page of the failure, or of the suggestion.
    pub page: Option<String>,
    /// That on which a person can take the browser over.
    pub take_over: Option<String>,
    pub details: Option<String>,
    /// Of a proved patch.
    pub diff: Option<String>,
    /// The one that it asks about.
    pub suggestion: Option<SuggestionSummary>,
    /// The dashboard's page of a heal whose patch was refused.
    pub refused_page: Option<String>,
    /// A PNG, in base64.
    pub screenshot: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Opened,
    Unhealed,
    Suggested,
    FixProposed,
    Flapping,
    Leftovers,
    Reminder,
    Escalated,
    Acknowledged,
    Recovered,
    Test,
}

/// What a notice is about.
pub struct Subject<'a> {
    pub monitor: &'a str,
    pub skill: &'a str,
    pub incident: &'a Incident,
    /// Where its patch waits.
    pub fix: Option<&'a str>,
    pub peers: Option<&'a Peers>,
    pub screenshot: Option<&'a [u8]>,
    /// The folder of the failed run's trace.
    pub evidence: Option<&'a Path>,
}

/// The other monitors that an alert speaks for, should they fail in the same way.
pub struct Peers {
    /// As in `watch https://shop.example`.
    pub bond: String,
    pub names: Vec<String>,
}

impl Alert {
    /// One that is about no single monitor.
    pub fn plain(kind: Kind, thread: String, subject: &str, summary: String) -> Self {
        Self {
            kind,
            thread,
            opens_thread: kind != Kind::Recovered,
            mail_thread: None,
            is_calm: kind == Kind::Recovered,
            at: Utc::now(),
            monitor: None,
            skill: None,
            cause: None,
            subject: format!("[skillwatch] {}", subject.replace(char::is_control, " ")),
            summary: clip(summary.trim(), MOST_CHARACTERS),
            link: None,
            page: None,
            take_over: None,
            details: None,
            diff: None,
            suggestion: None,
            refused_page: None,
            screenshot: None,
        }
    }

    pub fn of(notification: &Notification, about: &Subject) -> Result<Self> {
        let (notice, Subject { monitor, skill, incident, evidence, peers, .. }) =
            (&notification.notice, about);
        let failure = &incident.failure;
        let cause = failure.cause.map_or("the skill's files or inputs".into(), |it| it.to_string());
        let is_the_sites = !matches!(failure.cause, None | Some(Cause::Infra));
        let (kind, subject) = heading(notice, monitor, &cause, is_the_sites);
        let since = incident.opened_at.format("%Y-%m-%d %H:%M:%S UTC").to_string();
        let peers = peers.map(|Peers { bond, names }| {
            let named = names[..names.len().min(MOST_PEERS_NAMED)].join(", ");
            context! { bond, named, count => names.len(), more => names.len() > MOST_PEERS_NAMED }
        });
        let (fix, reason, leftovers) = (about.fix, &incident.unhealed, &notification.leftovers);
        let (review, suggestion) = (&incident.review, incident.suggestion_for(notice));
        let asking = suggestion.map(|it| {
            let questions = it.questions.iter().map(|text| clip(text, MOST_QUESTION_CHARACTERS));
            let arguments = format!("{} --id {}", shell_word(monitor), shell_word(&it.id));
            context! { arguments, questions => questions.collect::<Vec<_>>() }
        });
        let values = context! {
            notice, monitor, is_the_sites, since, fix, reason, peers, leftovers, asking,
            approved_by => review.approved.as_ref().map(|it| &it.by),
            is_refused => review.refused_in.is_some(),
        };
        let summary = templates().render_str(include_str!("summary.txt"), values)?;
        let shows_failure = !matches!(kind, Kind::Recovered | Kind::Acknowledged);
        let values =
            context! { skill, cause, since, evidence, suggestion, failure => failure.to_string() };
        let details = templates().render_str(include_str!("details.txt"), values)?;
        let screenshot = about.screenshot.filter(|png| png.len() <= MOST_SCREENSHOT_BYTES);
        Ok(Self {
            opens_thread: notification.opens_thread,
            mail_thread: notification.mail_thread.clone(),
            is_calm: matches!(
                notice,
                Notice::Recovered { .. }
                    | Notice::Fixed { is_in_use: true, .. }
                    | Notice::Reminder { is_patched: true }
            ),
            monitor: Some((*monitor).into()),
            skill: Some((*skill).into()),
            cause: failure.cause,
            link: fix.filter(|it| is_link(it)).map(str::to_owned),
            details: shows_failure.then(|| clip(details.trim(), MOST_CHARACTERS)),
            diff: match notice {
                Notice::Fixed { fix, .. } => Some(clip(fix.diff.trim_end(), MOST_CHARACTERS * 3)),
                _ => None,
            },
            suggestion: suggestion.cloned(),
            screenshot: screenshot.filter(|_| shows_failure).map(|it| BASE64_STANDARD.encode(it)),
            ..Self::plain(kind, incident.id.clone(), &subject, summary)
        })
    }

    /// The dashboard's, each with its words.
    pub(super) fn pages(&self) -> Vec<(&str, &String)> {
        let own =
            if self.suggestion.is_some() { "Approve or decline" } else { "See what happened" };
        let pages = [
            ("Take over the browser", &self.take_over),
            (own, &self.page),
            ("See the refused patch", &self.refused_page),
        ];
        pages.into_iter().filter_map(|(words, url)| Some((words, url.as_ref()?))).collect()
    }

    /// The proved patch, or the suggested one.
    pub(super) fn shown_diff(&self) -> Option<String> {
        let suggested = |it: &SuggestionSummary| clip(it.diff.trim_end(), MOST_CHARACTERS * 3);
        self.diff.clone().or(self.suggestion.as_ref().map(suggested))
    }

    pub(super) fn text(&self) -> String {
        let pages = self.pages().into_iter().map(|(words, url)| format!("{words}: {url}"));
        let pages = Some(pages.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty());
        let parts = [Some(self.summary.clone()), pages, self.details.clone(), self.shown_diff()];
        parts.into_iter().flatten().map(|part| format!("{part}\n")).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn html(&self) -> Result<String> {
        let (pages, shown_diff) = (self.pages(), self.shown_diff());
        let values = context! { pages, shown_diff, ..minijinja::Value::from_serialize(self) };
        // The name's ending turns escaping on.
        Ok(templates().render_named_str("mail.html", include_str!("mail.html"), values)?)
    }
}

fn heading(notice: &Notice, monitor: &str, cause: &str, is_the_sites: bool) -> (Kind, String) {
    let (kind, words) = match notice {
        Notice::Failing => (Kind::Opened, format!("is failing ({cause})")),
        Notice::Unhealed { .. } if is_the_sites => {
            (Kind::Unhealed, format!("is failing ({cause}): not healed"))
        }
        Notice::Unhealed { .. } => (Kind::Unhealed, format!("cannot be run ({cause})")),
        Notice::Suggested { .. } => {
            (Kind::Suggested, format!("is failing ({cause}): a suggested fix needs your approval"))
        }
        Notice::Fixed { .. } => {
            (Kind::FixProposed, format!("broke ({cause}): a fix is ready for review"))
        }
        Notice::Leftovers => {
            (Kind::Leftovers, format!("is failing ({cause}): its clean-up left things behind"))
        }
        Notice::Flapping => (Kind::Flapping, format!("is flapping ({cause})")),
        Notice::Reminder { is_patched: true } => {
            (Kind::Reminder, format!("broke ({cause}): reminder, a fix still waits for review"))
        }
        Notice::Reminder { .. } => {
            (Kind::Reminder, format!("is still failing ({cause}): reminder"))
        }
        Notice::Escalated => (Kind::Escalated, format!("is still failing ({cause}): escalated")),
        Notice::Acknowledged => (Kind::Acknowledged, format!("is failing ({cause}): acknowledged")),
        Notice::Recovered { .. } => (Kind::Recovered, format!("recovered ({cause})")),
    };
    (kind, format!("{monitor} {words}"))
}

pub(super) fn is_link(location: &str) -> bool {
    location.starts_with("http")
        && !location.contains(|c: char| c.is_whitespace() || "<>|".contains(c))
}

pub(super) fn templates() -> Environment<'static> {
    let mut templates = Environment::new();
    templates.set_trim_blocks(true);
    templates
}
