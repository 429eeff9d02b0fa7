//! Holds a run against its contract.

use std::time::Duration;

use chrono::Utc;
use serde_json::Value;
use tokio::time::Instant;

use super::attempt::Attempt;
use super::driver::StepCursor;
use crate::browser::Context;
use crate::run::{Halt, PageFacts, Trouble};
use crate::skill::{Check, Contract, PagePart, Subject, Test, Verdict};

const RECHECK: Duration = Duration::from_millis(50);

impl Attempt<'_> {
    /// Passes if `expect` holds, or else one of the outcomes.
    pub(super) async fn check(&mut self, contract: &Contract) -> Result<(), Halt> {
        let deadline = Instant::now() + self.services.settings.limits.step;
        loop {
            let mut verdicts = self.measure(&contract.expect, deadline).await?;
            let plain = contract.expect.iter().filter(|check| !check.needs_a_judge());
            let broken: Vec<&Check> =
                plain.zip(&verdicts).filter(|(_, it)| !it.held).map(|(check, _)| check).collect();
            if broken.is_empty() {
                verdicts.extend(self.ask_the_judge(&contract.expect, &contract.goal).await?);
            }
            let Some(first) = verdicts.iter().find(|verdict| !verdict.held) else {
                self.verdicts.extend(verdicts);
                return self.refuse_error_page(contract);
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
            tokio::time::sleep(RECHECK).await;
        }
    }

    /// An error page lacks whatever it is told to lack, and may have the site's own header.
    fn refuse_error_page(&self, contract: &Contract) -> Result<(), Halt> {
        let is_about_status =
            |check: &Check| matches!(check.subject, Subject::Page(PagePart::Status));
        match self.browser.as_ref().and_then(Context::status) {
            Some(status @ (429 | 500..)) if !contract.expect.iter().any(is_about_status) => {
                Err(Trouble::Unreachable(format!("the final page answered {status}")).into())
            }
            _ => Ok(()),
        }
    }

    /// An error page also lacks the draft that an optional step of the clean-up would remove.
    pub(super) fn refuse_skip_on_error_page(&mut self, cursor: StepCursor) -> Result<(), Halt> {
        let was_skipped = self.performed.last().is_some_and(|it| it.record.result == "skipped");
        match self.browser.as_ref().and_then(Context::status) {
            Some(status @ (429 | 500..))
                if was_skipped && !cursor.skill.contract.checks_status() =>
            {
                self.end_record("failed");
                Err(Trouble::Unreachable(format!("the page answered {status}")).into())
            }
            _ => Ok(()),
        }
    }

    /// The checks that fail on the page as it is, in words. No judge is asked.
    pub async fn broken_checks(&self, contract: &Contract) -> Result<Option<String>, Halt> {
        let deadline = Instant::now() + self.services.settings.limits.step;
        self.settle(deadline).await?;
        let broken =
            self.measure(&contract.expect, deadline).await?.into_iter().filter(|it| !it.held);
        let lines: Vec<_> =
            broken.map(|it| format!("expected {}, and got {}", it.expected, it.actual)).collect();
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
    async fn measure(&self, checks: &[Check], deadline: Instant) -> Result<Vec<Verdict>, Halt> {
        let checks = checks.iter().filter(|check| !check.needs_a_judge());
        let on_page = || checks.clone().filter(|check| check.output().is_none());
        if on_page().any(|check| matches!(check.test, Test::Lacks(_))) {
            self.settle(deadline).await?;
        }
        let page = if on_page().next().is_some() {
            self.facts(deadline).await?
        } else {
            PageFacts::default()
        };
        let secrets = self.traffic.lock().secrets.clone();
        let verdict = |check: &Check| {
            let mut check = check.clone();
            self.scope.fill(check.templates(), Utc::now()).map_err(Trouble::BadSkill)?;
            let subject: Option<Value> = match check.subject {
                Subject::Output(_) => {
                    check.output().and_then(|name| self.outputs.get(name)).cloned()
                }
                Subject::Page(PagePart::Url) => Some(page.url.as_str().into()),
                Subject::Page(PagePart::Title) => Some(page.title.as_str().into()),
                Subject::Page(PagePart::Text) => Some(page.text.as_str().into()),
                Subject::Page(PagePart::Status) => page.status.map(Value::from),
            };
            Ok(check.judge(subject.as_ref(), &self.job.setup.locale, |text| secrets.redact(text)))
        };
        checks.map(verdict).collect()
    }

    /// With no page open, the last answer to an `http` step stands for one.
    pub(super) async fn facts(&self, deadline: Instant) -> Result<PageFacts, Halt> {
        match (
            self.browser.as_ref().filter(|page| page.url().starts_with("http")),
            self.last_answer.clone(),
        ) {
            (Some(page), _) => page.facts(deadline).await,
            (None, Some((url, status, text))) => {
                Ok(PageFacts { url, status: Some(status), text, ..PageFacts::default() })
            }
            (None, None) => Ok(PageFacts::default()),
        }
    }
}
