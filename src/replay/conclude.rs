//! Turns an attempt into its report. This is where data enters a trace, and secrets leave it.

use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::attempt::{Attempt, Performed};
use super::turns::Quota;
use crate::browser::{Context, Sent};
use crate::diagnose::{Evidence, diagnose};
use crate::run::{
    Baseline, Cause, Failure, Halt, Offer, PageFacts, Report, Request, StepRecord, Trace, Trouble,
};
use crate::text::{clip, squash};

/// A page that hangs gives no evidence, and must not hold up the run.
const EVIDENCE_DEADLINE: Duration = Duration::from_secs(4);
const OUTLINE_CHARACTERS: usize = 12_000;
const MOST_READS: usize = 10;
const PAGE_TEXT_CHARACTERS: usize = 2000;

pub struct Attempted {
    pub report: Report,
    pub performed: Vec<Performed>,
    pub sent: Vec<Sent>,
    /// If the driver wanted it.
    pub evidence: Option<super::Evidence>,
}

/// A failure, with the page as it was at that moment.
pub(super) struct Explained {
    pub failure: Failure,
    scene: Scene,
}

#[derive(Default)]
struct Scene {
    page: Option<PageFacts>,
    screenshot: Option<Vec<u8>>,
    outline: Option<String>,
    near: Vec<Offer>,
}

impl Attempted {
    /// Of the steps that were done.
    pub fn fingerprints(&self) -> Baseline {
        let done = self.performed.iter().filter(|step| step.record.result == "done");
        done.map(|step| (step.key.clone(), step.fingerprint.clone())).collect()
    }
}

impl Attempt<'_> {
    pub(super) fn harmless_failures(&self) -> Vec<String> {
        self.mode
            .baseline
            .values()
            .flat_map(|fingerprint| fingerprint.harmless_failures.clone())
            .collect()
    }

    fn diagnose(
        &self,
        trouble: &Trouble,
        page: Option<&PageFacts>,
    ) -> (Option<Cause>, Option<String>) {
        let (requests, sent) = {
            let traffic = self.traffic.lock();
            (traffic.requests(), traffic.sent())
        };
        let was_submitted = |filled_at: usize| {
            sent.iter().any(|sent| sent.step >= filled_at && sent.is_deed())
                || requests
                    .iter()
                    .any(|request| request.step >= filled_at && request.carried_secret)
        };
        let submitted: Vec<String> = self
            .secret_fields
            .iter()
            .filter(|(step, _)| was_submitted(*step))
            .map(|(_, field)| field.clone())
            .collect();
        diagnose(&Evidence {
            trouble,
            requests: &requests,
            page,
            submitted_fields: &submitted,
            harmless_failures: &self.harmless_failures(),
        })
    }

    /// Whether the server has failed, or turned us away.
    pub(super) fn saw_refusal(&self) -> bool {
        self.diagnose(&Trouble::Missing, None).0 != Some(Cause::Drift)
    }

    /// The cause that a run would get if it failed here and now.
    pub async fn cause_of(&self, trouble: &Trouble) -> Option<Cause> {
        self.diagnose(trouble, self.page_now().await.as_ref()).0
    }

    pub async fn page_now(&self) -> Option<PageFacts> {
        timeout(EVIDENCE_DEADLINE, self.facts(Instant::now())).await.ok()?.ok()
    }

    pub(super) async fn explain(&mut self, ended: Result<(), Halt>) -> Option<Explained> {
        let halt = match (ended.err()?, self.browser.as_ref().and_then(Context::own_fault)) {
            (Halt::Site(trouble), Some(fault)) => anyhow::anyhow!("{fault}: {trouble}").into(),
            (halt, _) => halt,
        };
        let secrets = self.traffic.lock().secrets.clone();
        let hide = |text: &str| clip(&secrets.redact(text), 1000);
        let step = self.performed.last().filter(|step| step.record.result == "failed");
        let check = self.verdicts.iter().find(|verdict| !verdict.held).filter(|_| step.is_none());
        let expected = step.map(|step| &step.expected).or(check.map(|verdict| &verdict.expected));
        // The checks have held, in spite of an error page.
        let is_about_a_page =
            !self.verdicts.is_empty() && matches!(halt, Halt::Site(Trouble::BadValue(_)));
        let expected = expected
            .map(String::as_str)
            .or(is_about_a_page.then_some("each page and form of the flow to work"));
        let mut failure = Failure::at_start(Some(Cause::Infra), String::new());
        failure.step = step.map(|step| step.record.place.clone());
        failure.expected = expected.map_or(failure.expected, hide);
        let trouble = match halt {
            Halt::Site(trouble) => trouble,
            Halt::Machinery(error) => {
                failure.actual = hide(&format!("{error:#}"));
                return Some(Explained { failure, scene: Scene::default() });
            }
        };
        if let (Trouble::Unreachable(_), Some(browser)) = (&trouble, &self.browser) {
            let _ = timeout(EVIDENCE_DEADLINE, browser.interrupt()).await;
        }
        let page = self.page_now().await;
        let picture =
            async { self.browser.as_ref().filter(|_| page.is_some())?.screenshot().await };
        let screenshot = timeout(EVIDENCE_DEADLINE, picture).await.ok().flatten();
        let (cause, evidence) = self.diagnose(&trouble, page.as_ref());
        let other_checks =
            self.verdicts.iter().filter(|verdict| !verdict.held && check.is_some()).skip(1);
        failure.evidence = evidence.iter().map(|finding| hide(finding)).collect();
        failure.evidence.extend(other_checks.map(|verdict| format!("also {verdict}")));
        (failure.cause, failure.actual, failure.trouble) =
            (cause, hide(&trouble.to_string()), Some(secrets.redact_data(&trouble)));
        let page = page.map(|page| {
            secrets.redact_data(&PageFacts {
                text: clip(&page.text, PAGE_TEXT_CHARACTERS * 5),
                ..page
            })
        });
        let page = page.map(|page| PageFacts {
            text: clip(&squash(&page.text), PAGE_TEXT_CHARACTERS),
            ..page
        });
        let mut scene = Scene { page, screenshot, ..Scene::default() };
        // A heal's own tries fail by the dozen, and nobody reads their pages.
        if scene.page.is_some() && self.mode.quota == Quota::Runs {
            let outline = timeout(EVIDENCE_DEADLINE, self.plain_outline()).await;
            scene.outline = outline.ok().flatten().map(|it| clip(&it, OUTLINE_CHARACTERS));
            if failure.cause == Some(Cause::Drift) {
                scene.near = self.near_misses(&trouble, Instant::now() + EVIDENCE_DEADLINE).await;
            }
        }
        Some(Explained { failure, scene })
    }

    /// `clean_up` is the index of the first step of the clean-up.
    pub(super) async fn conclude(
        mut self,
        failed: Option<Explained>,
        failed_clean_up: Option<Explained>,
        clean_up: usize,
    ) -> Attempted {
        if let Ok(Err(error)) = timeout(EVIDENCE_DEADLINE, self.save_session()).await {
            tracing::warn!(error = format!("{error:#}"), "the session was not saved");
        }
        let (secrets, requests, sent) = {
            let traffic = self.traffic.lock();
            (traffic.secrets.clone(), traffic.requests(), traffic.sent())
        };
        // A run that broke before it made anything has nothing to clean up, and that is no news.
        let made_something =
            sent.iter().any(|sent| sent.step < clean_up && sent.is_deed() && !sent.is_sign_in());
        let leftover = failed_clean_up
            .as_ref()
            .filter(|_| made_something || failed.is_none())
            .map(|_| self.unique.clone());
        let mut explained = failed.or(failed_clean_up);
        if let Some((explained, unique)) = explained.as_mut().zip(leftover.as_ref()) {
            explained.failure.evidence.push(format!("the clean-up failed, so test data is left on the site: remove what has {unique} in it"));
        }
        let site_times: Vec<u64> = self.performed.iter().map(|step| self.site_ms(step)).collect();
        for (index, step) in self.performed.iter_mut().enumerate() {
            let failed = requests.iter().filter(|request| {
                request.step == index
                    && request.matters
                    && (request.is_server_failure() || request.status >= Some(400))
            });
            step.fingerprint.harmless_failures = failed.map(Request::signature).collect();
            let own = sent.iter().filter(|sent| sent.step == index && sent.held.is_none());
            let own = own.map(|sent| sent.request.clone());
            let (reads, writes): (Vec<_>, Vec<_>) = own.partition(|request| request.is_read);
            let asked = reads.into_iter().filter(|read| !read.is_unasked).take(MOST_READS);
            (step.fingerprint.reads, step.fingerprint.writes) = (asked.collect(), writes);
            step.fingerprint.duration_ms = step.record.duration_ms;
            step.record = StepRecord {
                url: clip(&secrets.redact(&step.record.url), 500),
                action: secrets.redact(&step.record.action),
                site_ms: Some(site_times[index]),
                ..step.record.clone()
            };
        }
        for page in &mut self.vitals {
            page.url = clip(&secrets.redact(&page.url), 500);
        }
        let (failure, scene) = explained.map(|it| (it.failure, it.scene)).unzip();
        let Scene { page, screenshot, outline, near } = scene.unwrap_or_default();
        let trace = Trace {
            steps: self.performed.iter().map(|step| step.record.clone()).collect(),
            checks: self.verdicts,
            console: self.browser.as_ref().map(Context::console).unwrap_or_default(),
            requests,
            page,
            outline,
            near,
        };
        let report = Report {
            id: self.id,
            skill: self.job.flow.root().name.clone(),
            started_at: self.started.0,
            duration_ms: self.started.1.elapsed().as_millis() as u64,
            outcome: self.outcome.or(self.used_outcome).filter(|_| failure.is_none()),
            outputs: self
                .outputs
                .iter()
                .map(|(name, value)| (name.clone(), secrets.redact_json(value)))
                .collect(),
            failure,
            leftover,
            trace,
            screenshot,
            browser: self
                .job
                .setup
                .browsers
                .first()
                .filter(|_| self.job.flow.needs_browser())
                .cloned(),
            film: self.film,
            files: self.files,
            warnings: self.warnings,
            timings: self.timings,
            vitals: self.vitals,
            certificates: self.traffic.lock().certificates.clone(),
            trace_id: self.trace.id(),
        };
        self.trace.end(&report);
        Attempted { report, performed: self.performed, sent, evidence: self.evidence }
    }
}
