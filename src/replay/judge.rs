//! Asks a model whether the page's own evidence bears a claim out. This serves `judge` checks,
//! prose skills and the gate.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::attempt::Attempt;
use crate::config::Role;
use crate::llm::{Account, Conversation, Fence, Message, ModelError, Tool};
use crate::run::Halt;
use crate::skill::{Check, Test, Verdict};
use crate::text::{clip, squash};

const PAGE_CHARACTERS: usize = 12_000;
const OUTPUT_CHARACTERS: usize = 6000;

/// How a run ended, with no secret in it, and no word of whoever led the run.
#[derive(Clone, Default, Serialize)]
pub struct Evidence {
    /// With none, the claim is that the goal was reached.
    pub claim: Option<String>,
    pub diff: Option<String>,
    pub page: String,
    #[serde(skip)]
    pub screenshot: Option<Vec<u8>>,
    goal: String,
    inputs: BTreeMap<String, String>,
    steps: Vec<String>,
    writes: Vec<String>,
    outputs: String,
}

#[derive(Deserialize)]
pub struct Ruling {
    pub holds: bool,
    pub reason: String,
}

impl Attempt<'_> {
    /// The verdicts of those that need a judge.
    pub(super) async fn ask_the_judge(
        &self,
        checks: &[Check],
        goal: &str,
    ) -> Result<Vec<Verdict>, Halt> {
        let own = self.services.models.account(format!("run {}", self.job.flow.root().name));
        let mut verdicts = Vec::new();
        for check in checks {
            let Test::Judge(claim) = &check.test else { continue };
            let claim = claim.as_ref().map(|claim| self.fill(claim)).transpose()?;
            let claim = claim.map(|claim| self.redact(&claim));
            let evidence = Evidence { claim: claim.clone(), ..self.gather_evidence(goal).await? };
            let ruling = evidence.judge(self.mode.account.unwrap_or(&own)).await;
            let Ruling { holds, reason } = ruling.map_err(anyhow::Error::from)?;
            let expected = Check { test: Test::Judge(claim), ..check.clone() }.to_string();
            verdicts.push(Verdict { expected, actual: reason, held: holds });
        }
        Ok(verdicts)
    }

    pub(super) async fn gather_evidence(&self, goal: &str) -> Result<Evidence, Halt> {
        let deadline = Instant::now() + self.services.settings.limits.step;
        self.settle(deadline).await?;
        let facts = self.facts(Instant::now() + self.services.settings.limits.step).await?;
        let (secrets, writes) = {
            let traffic = self.traffic.lock();
            (traffic.secrets.clone(), traffic.sent())
        };
        let hide = |text: &str, most| clip(&secrets.redact(&clip(text, most * 2)), most);
        let lines: Vec<String> =
            facts.text.lines().map(squash).filter(|line| !line.is_empty()).collect();
        let status = facts.status.map(|status| format!(" ({status})")).unwrap_or_default();
        let page = format!("{}{status}\n{}\n\n{}", facts.url, facts.title, lines.join("\n"));
        let done = self.performed.iter().map(|step| &step.record).filter(|it| it.result == "done");
        let sent = writes.iter().filter(|sent| sent.held.is_none() && !sent.request.is_read);
        let outputs = serde_json::to_value(&self.outputs).map_err(anyhow::Error::from)?;
        let screenshot = match &self.browser {
            Some(page) if page.url().starts_with("http") => page.screenshot().await,
            _ => None,
        };
        Ok(Evidence {
            claim: None,
            diff: None,
            page: hide(&page, PAGE_CHARACTERS),
            screenshot,
            goal: goal.to_owned(),
            inputs: self.open_inputs(),
            steps: done
                .map(|step| hide(&format!("{} -> {}", step.action, step.url), 400))
                .collect(),
            writes: sent.map(|sent| sent.request.with_status()).collect(),
            outputs: clip(&secrets.redact_json(&outputs).to_string(), OUTPUT_CHARACTERS),
        })
    }
}

impl Evidence {
    /// In a conversation of its own.
    pub async fn judge(&self, account: &Account<'_>) -> Result<Ruling, ModelError> {
        let fence = Fence::default();
        let system = fence.render(include_str!("judge.md"), ())?;
        let text = fence.render(include_str!("judge_case.md"), self)?;
        let tools = Tool::list(include_str!("judge.json"));
        let case =
            Message { pngs: self.screenshot.iter().cloned().collect(), ..Message::text(text) };
        let ruling: Ruling =
            Conversation::new(account, Role::Judge, system, tools)?.decide(case).await?;
        Ok(Ruling { reason: clip(&squash(&ruling.reason), 500), ..ruling })
    }
}
