//! Holds a run against its contract.

use std::time::Duration;

use chrono::Utc;
use regex::Regex;
use serde_json::Value;
use tokio::time::Instant;

use super::attempt::Attempt;
use crate::browser::Headers;
use crate::run::{Halt, PageFacts, Trouble};
use crate::skill::{Check, Contract, PagePart, Subject, Test, Verdict};
use crate::text::fold;

pub(super) const RECHECK: Duration = Duration::from_millis(50);

/// The last answer that brought no page: to an `http` step, or to opening a file.
#[derive(Clone)]
pub(super) struct Answer {
    pub url: String,
    pub status: u16,
    pub headers: Headers,
    pub text: String,
    /// From the first request to the last answer's head.
    pub first_byte: Option<Duration>,
    pub stands_for: StandsFor,
}

/// What checks take from an answer though a page is open.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StandsFor {
    /// The browser has acted since.
    Nothing,
    Status,
    Page,
}

impl Attempt<'_> {
    /// Passes if `expect` holds, or else one of the outcomes.
    pub(super) async fn check(&mut self, contract: &Contract) -> Result<(), Halt> {
        let (began, mut lacking_since) = (Instant::now(), None);
        let deadline = began + self.services.settings.limits.step;
        loop {
            let mut verdicts = self.measure(&contract.expect, deadline).await?;
            let plain = contract.expect.iter().filter(|check| !check.needs_a_judge());
            let broken: Vec<&Check> =
                plain.zip(&verdicts).filter(|(_, it)| !it.held).map(|(check, _)| check).collect();
            if broken.is_empty()
                && self.may_yet_show_an_error(contract)
                && Instant::now() < deadline
            {
                tokio::time::sleep(RECHECK * 4).await;
                continue;
            }
            if broken.is_empty() {
                self.time_the_checks(began, lacking_since);
                verdicts.extend(self.ask_the_judge(&contract.expect, &contract.goal).await?);
            }
            let Some(first) = verdicts.iter().find(|verdict| !verdict.held) else {
                self.verdicts.extend(verdicts);
                self.refuse_error_page(contract)?;
                self.refuse_lost_form(contract)?;
                self.refuse_lost_write(contract, deadline).await?;
                return self.refuse_lost_page();
            };
            if self.finds_outcome(contract).await? {
                return Ok(());
            }
            // The page may yet change. An output will not, and a judge is asked once.
            let may_come_right = self.browser.is_some()
                && !broken.is_empty()
                && broken.iter().all(|check| check.output().is_none());
            let is_final = self.mode.is_hurried && self.settle(deadline).await?;
            if !may_come_right || is_final || Instant::now() >= deadline {
                let trouble = Trouble::BadValue(first.actual.clone());
                self.verdicts.extend(verdicts);
                return Err(trouble.into());
            }
            lacking_since.get_or_insert_with(Instant::now);
            tokio::time::sleep(RECHECK).await;
        }
    }

    pub async fn first_broken_check_on(
        &self,
        contract: &Contract,
        output: &str,
    ) -> Result<Option<Verdict>, Halt> {
        let checks: Vec<Check> = contract.checks_on(output).cloned().collect();
        Ok(self.measure(&checks, Instant::now()).await?.into_iter().find(|it| !it.held))
    }

    /// The checks that fail on the page as it is, in words. No judge is asked.
    pub async fn broken_checks(&self, contract: &Contract) -> Result<Option<String>, Halt> {
        let deadline = Instant::now() + self.services.settings.limits.step;
        self.settle(deadline).await?;
        let broken =
            self.measure(&contract.expect, deadline).await?.into_iter().filter(|it| !it.held);
        let lines: Vec<_> = broken.map(|it| it.to_string()).collect();
        Ok((!lines.is_empty()).then(|| lines.join("\n")))
    }

    /// An outcome counts only on a settled page, and not where the server failed or refused: "no
    /// flights" is also what a page says when its search is down.
    pub async fn finds_outcome(&mut self, contract: &Contract) -> Result<bool, Halt> {
        let deadline = Instant::now() + self.services.settings.limits.step;
        for (name, checks) in &contract.outcomes {
            self.settle(deadline).await?;
            let Ok(mut verdicts) = self.measure(checks, deadline).await else { continue };
            if !verdicts.iter().all(|verdict| verdict.held) || self.saw_refusal() {
                continue;
            }
            verdicts.extend(self.ask_the_judge(checks, &contract.goal).await?);
            if !verdicts.is_empty() && verdicts.iter().all(|verdict| verdict.held) {
                self.verdicts.extend(verdicts);
                self.outcome = Some(name.clone());
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) async fn settle(&self, deadline: Instant) -> Result<bool, Halt> {
        match &self.browser {
            Some(page) => page.settle(deadline).await,
            None => Ok(true),
        }
    }

    /// The verdicts of those that need no judge.
    pub(super) async fn measure(
        &self,
        checks: &[Check],
        deadline: Instant,
    ) -> Result<Vec<Verdict>, Halt> {
        let mut checks: Vec<Check> =
            checks.iter().filter(|it| !it.needs_a_judge()).cloned().collect();
        for check in &mut checks {
            self.scope.fill(check.templates(), Utc::now()).map_err(Trouble::BadSkill)?;
        }
        let is_on_page = |it: &&Check| matches!(it.subject, Subject::Page(_)) && !it.is_a_measure();
        let on_page = || checks.iter().filter(is_on_page);
        if on_page().any(|check| matches!(check.test, Test::Lacks(_) | Test::Not(_))) {
            self.suspect_ticks();
            self.await_results(deadline).await?;
        }
        let on_text = on_page().filter(|check| check.subject == Subject::Page(PagePart::Text));
        let sought = on_text.map(|check| match &check.test {
            Test::Contains(text) | Test::Lacks(text) => Some(text.clone()),
            _ => None,
        });
        let sought: Option<Vec<String>> = sought.collect();
        let mut page = match on_page().next() {
            Some(_) => self.facts_seeking(sought.as_deref(), deadline).await?,
            None => PageFacts::default(),
        };
        let answer = self.last_answer.as_ref().filter(|it| it.stands_for != StandsFor::Nothing);
        page.status = answer.map(|answer| answer.status).or(page.status);
        let secrets = self.traffic.lock().secrets.clone();
        let headers =
            answer.map(|it| it.headers.clone()).or_else(|| self.browser.as_ref()?.headers());
        let verdict = |check: &Check| {
            let subject: Option<Value> = match &check.subject {
                Subject::Output(_) => {
                    check.output().and_then(|name| self.outputs.get(name)).cloned()
                }
                Subject::Page(PagePart::Url) => Some(page.url.as_str().into()),
                Subject::Page(PagePart::Title) => Some(page.title.as_str().into()),
                Subject::Page(PagePart::Text) => Some(text_for(&check.test, &page).into()),
                Subject::Page(PagePart::Status) => page.status.map(Value::from),
                Subject::Header(name) => headers.as_ref().map(|all| header(all, name)),
                measure => self.measured(measure),
            };
            let hide =
                |text: &str| secrets.redact(&without_cookies(text, headers.iter().flatten()));
            check.judge(subject.as_ref(), &self.job.setup.locale, hide)
        };
        Ok(checks.iter().map(verdict).collect())
    }

    pub(super) async fn facts(&self, deadline: Instant) -> Result<PageFacts, Halt> {
        self.facts_seeking(Some(&[]), deadline).await
    }

    /// With no page open, the last answer stands for one.
    async fn facts_seeking(
        &self,
        sought: Option<&[String]>,
        deadline: Instant,
    ) -> Result<PageFacts, Halt> {
        let is_file = self.last_answer.as_ref().is_some_and(|it| it.stands_for == StandsFor::Page);
        let page = self.browser.as_ref().filter(|page| page.url().starts_with("http") && !is_file);
        match (page, self.last_answer.clone()) {
            (Some(page), _) => page.facts_seeking(sought, deadline).await,
            (None, Some(Answer { url, status, text, .. })) => {
                Ok(PageFacts { url, status: Some(status), text, ..PageFacts::default() })
            }
            (None, None) => Ok(PageFacts::default()),
        }
    }
}

/// Null if there is none. Each cookie is an item of its own.
fn header(all: &Headers, wanted: &str) -> Value {
    let values: Vec<&str> =
        all.iter().filter(|(name, _)| name == wanted).map(|it| &*it.1).collect();
    match wanted {
        _ if values.is_empty() => Value::Null,
        "set-cookie" => values.into(),
        _ => values.join(", ").into(),
    }
}

/// A cookie's value may be a session, which no trace may hold.
fn without_cookies<'a>(text: &str, headers: impl Iterator<Item = &'a (String, String)>) -> String {
    let cookies = headers.filter(|(name, _)| name == "set-cookie");
    let pairs = cookies.filter_map(|(_, line)| line.split(';').next()?.split_once('='));
    pairs.filter(|(_, value)| !value.is_empty()).fold(text.to_owned(), |text, (name, value)| {
        let (pair, hidden) = (format!("{name}={value}"), format!("{name}=[hidden]"));
        text.replace(&pair.replace('"', "\\\""), &hidden).replace(&pair, &hidden)
    })
}

/// The page's text, with the messages that have gone if they decide the test. They come first, so
/// that a verdict shows them.
fn text_for(test: &Test, page: &PageFacts) -> String {
    let has = |line: &&String, part: &str| fold(line).contains(&fold(part));
    let messages = page.past.messages.iter();
    // A phrase may run from a message's title into its body.
    let together = page.past.messages.join("\n");
    let whole = || messages.clone().chain([&together]);
    let past: Vec<&String> = match test {
        Test::Contains(part) => whole().find(|it| has(it, part)).into_iter().collect(),
        Test::Lacks(part) => {
            whole().chain(&page.past.warnings).find(|it| has(it, part)).into_iter().collect()
        }
        Test::Matches(pattern) => {
            let pattern = Regex::new(pattern).ok().filter(|it| !it.is_match(&page.text));
            messages.filter(|line| pattern.as_ref().is_some_and(|it| it.is_match(line))).collect()
        }
        _ => Vec::new(),
    };
    past.into_iter().chain([&page.text]).map(String::as_str).collect::<Vec<_>>().join("\n")
}
