//! The words of an alert, before any channel gives them its form.

use std::path::Path;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{DateTime, Utc};
use minijinja::{Environment, context};
use serde::{Deserialize, Serialize};

use crate::incident::{AlertCause, Notice, Notification, State, SuggestionSummary, Verdict};
use crate::run::{Cause, Failure};
use crate::text::{clip, shell_word};

/// Mail servers commonly refuse more than 10 MB.
const MOST_SCREENSHOT_BYTES: usize = 4_000_000;
const MOST_CHARACTERS: usize = 20_000;
const MOST_PEERS_NAMED: usize = 10;
/// So that the command to answer still fits in a chat message.
const MOST_QUESTION_CHARACTERS: usize = 600;
/// The details have all of it.
const MOST_PROBLEM_CHARACTERS: usize = 400;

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
    pub cause: Option<AlertCause>,
    /// Nothing once the trouble is over.
    #[serde(default)]
    pub verdict: Option<Verdict>,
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
    Degraded,
    CertificateExpiring,
    Test,
}

/// What a notice is about.
pub struct Subject<'a> {
    pub monitor: &'a str,
    pub skill: &'a str,
    /// The origin that it starts at.
    pub site: Option<String>,
    pub state: State,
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
            verdict: None,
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
        let Notification { notice, incident, leftovers, .. } = notification;
        let (Subject { monitor, skill, site, fix, evidence, peers, .. }, failure) =
            (about, &incident.failure);
        let cause = failure.cause.map_or("the skill's files or inputs".into(), |it| it.to_string());
        let (kind, subject) = heading(notice, monitor, &cause, failure);
        let verdict = Verdict::of(failure, incident.repair(about.state));
        let is_about_the_fix = verdict.tone == State::Patched || kind == Kind::Recovered;
        let since = incident.since().format("%Y-%m-%d %H:%M:%S UTC").to_string();
        let peers = peers.map(|Peers { bond, names }| {
            let named = names[..names.len().min(MOST_PEERS_NAMED)].join(", ");
            context! { bond, named, count => names.len(), more => names.len() > MOST_PEERS_NAMED }
        });
        let (review, suggestion) = (&incident.review, incident.suggestion_for(notice));
        let asking = suggestion.map(|it| {
            let questions = it.questions.iter().map(|text| clip(text, MOST_QUESTION_CHARACTERS));
            let arguments = format!("{} --id {}", shell_word(monitor), shell_word(&it.id));
            context! { arguments, questions => questions.collect::<Vec<_>>() }
        });
        let values = context! {
            notice, monitor, site, verdict, since, peers, leftovers, asking,
            problem => clip(&verdict.problem, MOST_PROBLEM_CHARACTERS),
            fix => fix.filter(|_| is_about_the_fix),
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
            cause: failure.cause.map(AlertCause::Failure),
            link: fix.filter(|it| is_link(it) && is_about_the_fix).map(str::to_owned),
            verdict: (kind != Kind::Recovered).then_some(verdict),
            details: shows_failure.then(|| clip(details.trim(), MOST_CHARACTERS)),
            diff: match notice {
                Notice::Fixed { fix, .. } => Some(clip_diff(&fix.diff)),
                _ => None,
            },
            suggestion: suggestion.cloned(),
            screenshot: screenshot.filter(|_| shows_failure).map(|it| BASE64_STANDARD.encode(it)),
            ..Self::plain(kind, incident.id.clone(), &subject, summary)
        })
    }

    /// A wrong result may turn out to be a redesign, which is known only once the heal has ended.
    pub fn reaches(&self, causes: &[AlertCause]) -> bool {
        let [wrong, drift] = [Cause::WrongResult, Cause::Drift].map(AlertCause::Failure);
        match self.kind {
            _ if self.cause != Some(wrong) => causes.contains(&self.routed_as()),
            Kind::Opened => causes.contains(&wrong) && causes.contains(&drift),
            Kind::FixProposed => causes.contains(&drift),
            Kind::Suggested => causes.contains(&wrong) || causes.contains(&drift),
            _ => causes.contains(&wrong),
        }
    }

    /// What a channel's `causes` have to include. A patch to review is like a redesign's, and all
    /// else that has no cause is a trouble with the monitoring.
    pub(super) fn routed_as(&self) -> AlertCause {
        let other = if self.kind == Kind::FixProposed { Cause::Drift } else { Cause::Infra };
        self.cause.unwrap_or(AlertCause::Failure(other))
    }

    /// It should make no sound.
    pub(super) fn is_quiet(&self) -> bool {
        self.is_calm || self.kind == Kind::Acknowledged || self.routed_as().is_quiet()
    }

    /// Those of `pages`, and the pull request's.
    pub(super) fn links(&self) -> Vec<(&str, &String)> {
        let pull_request = self.link.iter().map(|link| ("Open the pull request", link));
        self.pages().into_iter().chain(pull_request).collect()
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
        self.diff.clone().or(self.suggestion.as_ref().map(|it| clip_diff(&it.diff)))
    }

    pub(super) fn text(&self) -> String {
        let pages = self.pages().into_iter().map(|(words, url)| format!("{words}: {url}"));
        let pages = Some(pages.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty());
        let parts = [Some(self.summary.clone()), pages, self.details.clone(), self.shown_diff()];
        parts.into_iter().flatten().map(|part| format!("{part}\n")).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn html(&self) -> Result<String> {
        let (pages, shown_diff) = (self.pages(), self.shown_diff());
        let is_quiet = self.is_quiet();
        let values =
            context! { pages, shown_diff, is_quiet, ..minijinja::Value::from_serialize(self) };
        // The name's ending turns escaping on.
        Ok(templates().render_named_str("mail.html", include_str!("mail.html"), values)?)
    }
}

/// Mail filters go by the monitor's name, which comes first, and by the `label` in brackets.
fn heading(notice: &Notice, monitor: &str, label: &str, failure: &Failure) -> (Kind, String) {
    let cause = failure.cause;
    let finding = match cause {
        _ if failure.is_over_a_limit() => "the site is too slow, or shows errors",
        Some(Cause::Outage) => "the site is broken",
        Some(Cause::WrongResult) => "the site looks broken",
        Some(Cause::Drift) => "the site has changed, and may be broken",
        Some(Cause::Blocked) => "the site blocks the monitor",
        Some(Cause::Auth) => "the site rejects its credentials",
        Some(Cause::Infra) | None => "the site is not being checked",
    };
    let (fails, still_fails) = match cause {
        Some(Cause::Infra) | None => ("cannot be run", "still cannot be run"),
        _ => ("is failing", "is still failing"),
    };
    let (kind, state, news) = match notice {
        Notice::Failing if cause == Some(Cause::Drift) => {
            (Kind::Opened, fails, "the site has changed, and a fix is being sought")
        }
        Notice::Failing => (Kind::Opened, fails, finding),
        Notice::Unhealed { .. }
            if cause == Some(Cause::WrongResult) && !failure.is_over_a_limit() =>
        {
            (Kind::Unhealed, fails, "the site looks broken, and it was not healed")
        }
        Notice::Unhealed { .. } => (Kind::Unhealed, fails, finding),
        Notice::Suggested { .. } => (Kind::Suggested, fails, "a suggested fix needs your approval"),
        Notice::Fixed { .. } => (Kind::FixProposed, "broke", "a fix is ready for review"),
        Notice::Leftovers => (Kind::Leftovers, fails, "its clean-up left things behind"),
        Notice::Flapping => (Kind::Flapping, "is flapping", "it fails and passes in turn"),
        Notice::Reminder { is_patched: true } => {
            (Kind::Reminder, "broke", "reminder, a fix still waits for review")
        }
        Notice::Reminder { .. } => (Kind::Reminder, still_fails, "reminder"),
        Notice::Escalated => (Kind::Escalated, still_fails, "escalated"),
        Notice::Acknowledged => (Kind::Acknowledged, fails, "acknowledged"),
        Notice::Recovered { is_patched } => {
            let news = match cause {
                Some(Cause::Drift) if *is_patched => "the fix that waits for review works again",
                Some(Cause::Drift) => "the skill matches the site again",
                Some(Cause::Outage | Cause::WrongResult) => "the site works again",
                _ => "the site is being checked again",
            };
            (Kind::Recovered, "passes again", news)
        }
    };
    (kind, format!("{monitor} {state} ({label}): {news}"))
}

/// A last line of one space is part of a diff, which does not apply without it.
pub(super) fn clip_diff(diff: &str) -> String {
    clip(diff.trim_end_matches('\n'), MOST_CHARACTERS * 3)
}

pub(super) fn is_link(location: &str) -> bool {
    location.starts_with("http")
        && !location.contains(|c: char| c.is_whitespace() || "<>|".contains(c))
}

pub(super) fn templates() -> Environment<'static> {
    let mut templates = Environment::new();
    templates.set_trim_blocks(true);
    templates.add_filter("shell_word", |text: &str| shell_word(text));
    templates
}
