//! One pass through a flow, from its set-up to its clean-up, and the record of each step.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use chrono::{DateTime, Utc};
use rand::Rng;
use serde_json::Value;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::checks::Answer;
use super::conclude::Attempted;
use super::driver::{StepCursor, StepDriver};
use super::identity::Suspect;
use super::inputs::Sources;
use super::judge::Evidence;
use super::measures::Timed;
use super::observe::Shown;
use super::pace::ChecksAhead;
use super::services::{Job, Mode, Services};
use crate::browser::{Context, Patience, SavedSession, Sent, SharedTraffic};
use crate::run::{Fingerprint, Halt, StepKey, StepRecord, Timings, Trouble, Vitals};
use crate::skill::{Flow, Part, Scope, Skill, Step, Verdict};
use crate::telemetry::RunTrace;

/// Clean-up has this long, whatever is left of the run's own time.
const CLEAN_UP_STEPS: u32 = 6;

pub struct Attempt<'r> {
    pub(super) services: &'r Services,
    pub(super) job: &'r Job,
    pub mode: Mode<'r>,
    pub(super) id: String,
    pub(super) unique: String,
    pub(super) started: (DateTime<Utc>, Instant),
    pub traffic: SharedTraffic,
    pub(super) browser: Option<Context>,
    /// Of the skill whose steps are being taken.
    pub(super) scope: Scope,
    pub(super) outputs: BTreeMap<String, Value>,
    pub(super) performed: Vec<Performed>,
    pub(super) verdicts: Vec<Verdict>,
    pub(super) warnings: Vec<Verdict>,
    pub(super) timings: Timings,
    pub(super) vitals: Vec<Vitals>,
    pub(super) trace: RunTrace,
    /// Those of the `use` steps that are under way.
    pub(super) outer_ids: Vec<String>,
    /// It ends the skill whose steps are being taken.
    pub(super) outcome: Option<String>,
    /// One that ended a used skill. The caller goes on, but the run proves no heal.
    pub(super) used_outcome: Option<String>,
    /// With no browser, this is also where `http` steps keep their cookies.
    pub(super) session: SavedSession,
    /// The saved text that it began with, which is all that it may replace. With none, it replaces any.
    pub(super) session_before: Option<String>,
    pub(super) last_answer: Option<Answer>,
    /// Of the step whose turn it is.
    pub(super) checks_ahead: ChecksAhead,
    /// The signs of the page's tasks that have been seen to end.
    pub(super) finished_tasks: BTreeSet<String>,
    /// The signs of those that are not waited for just now, whatever green runs saw.
    pub ignored_ticks: BTreeSet<String>,
    /// The password fields that a secret was typed into, with the index of the step that did it.
    pub(super) secret_fields: Vec<(usize, String)>,
    pub(super) evidence: Option<Evidence>,
    pub(super) film: BTreeMap<usize, Vec<u8>>,
    pub(super) files: Vec<String>,
    pub(super) shown: Shown,
    pub(super) suspect: Option<Suspect>,
    /// The last step, if it failed, with what its templates could name.
    pub(super) missed: Option<(Step, Scope)>,
    /// The skills whose `finally` is owed, innermost first, with their scopes.
    pub(super) owed: Vec<(Arc<Skill>, Scope)>,
}

/// A step that was begun. Its index is what requests name as their step.
#[derive(Clone)]
pub struct Performed {
    pub key: StepKey,
    pub part: Part,
    pub record: StepRecord,
    pub fingerprint: Fingerprint,
    /// In words, with the inputs filled in.
    pub(super) expected: String,
    pub(super) timed: Timed,
    pub(super) is_passive: bool,
    pub(super) is_input: bool,
}

impl<'r> Attempt<'r> {
    pub(super) fn new(services: &'r Services, job: &'r Job, mode: Mode<'r>) -> Self {
        let mut random = rand::rng();
        let mut pick = |from: &[u8]| char::from(from[random.random_range(..from.len())]);
        // It starts with a letter, so that it can be a user name.
        let first = pick(b"bcdfghjkmnpqrstvwxz");
        let unique: String = std::iter::once(first)
            .chain((0..9).map(|_| pick(b"bcdfghjkmnpqrstvwxz23456789")))
            .collect();
        let (now, traffic) = (Utc::now(), SharedTraffic::default());
        traffic.lock().began = Some(Instant::now());
        let (skill, monitor) = (&job.flow.root().name, job.setup.label.as_deref());
        Self {
            services,
            job,
            mode,
            id: format!("{}-{:08x}", now.format("%Y%m%dT%H%M%S"), rand::random::<u32>()),
            unique,
            started: (now, Instant::now()),
            traffic,
            browser: None,
            scope: Scope::default(),
            outputs: BTreeMap::new(),
            performed: Vec::new(),
            verdicts: Vec::new(),
            warnings: Vec::new(),
            timings: Timings::new(),
            vitals: Vec::new(),
            trace: mode
                .quota
                .traced_as()
                .map(|it| RunTrace::begin(it, skill, monitor))
                .unwrap_or_default(),
            outer_ids: Vec::new(),
            outcome: None,
            used_outcome: None,
            session: SavedSession::default(),
            session_before: None,
            last_answer: None,
            checks_ahead: ChecksAhead::default(),
            finished_tasks: BTreeSet::new(),
            ignored_ticks: BTreeSet::new(),
            secret_fields: Vec::new(),
            evidence: None,
            film: BTreeMap::new(),
            files: Vec::new(),
            shown: Shown::default(),
            suspect: None,
            missed: None,
            owed: Vec::new(),
        }
    }

    pub(super) async fn run(
        mut self,
        driver: &mut dyn StepDriver,
        cut_off: &CancellationToken,
    ) -> Attempted {
        let limits = self.services.settings.limits;
        let limit = self.job.setup.timeout.unwrap_or(limits.run);
        // A slow judge says nothing about the site.
        let judging =
            if self.job.flow.needs_a_model() { limits.model_reply * 3 } else { Duration::ZERO };
        let (root, extra) = (self.job.flow.root().clone(), driver.extra_time() + judging);
        let main = async {
            self.begin(&root).await?;
            timeout(limit + extra, self.run_skill(&root, driver))
                .await
                .unwrap_or_else(|_| Err(out_of_time("run", limit + extra)))?;
            if driver.wants_evidence() {
                self.evidence = Some(self.gather_evidence(&root.contract.goal).await?);
            }
            Ok(())
        };
        let ended = cut_off.run_until_cancelled(main).await;
        let ended = ended.unwrap_or_else(|| Err(Trouble::Declined("it was cut off".into()).into()));
        self.note_measures(ended.is_ok()).await;
        let failed = self.explain(ended).await;
        if failed.is_none() && self.job.flow.skills().all(|skill| skill.steps.finally.is_empty()) {
            self.shoot(self.performed.len(), None).await;
        }
        driver.before_clean_up(&mut self, failed.as_ref().map(|it| &it.failure)).await;
        self.owed.push((root, self.scope.clone()));
        let steps_before_clean_up = self.performed.len();
        let limit = (limits.step * CLEAN_UP_STEPS).max(Duration::from_secs(30));
        let failed_clean_up = self.clean_up(driver, limit + extra).await;
        self.conclude(failed, failed_clean_up, steps_before_clean_up).await
    }

    pub(super) fn sources(&self) -> Sources<'_> {
        Sources {
            job: self.job,
            secrets: &self.services.settings.secrets,
            traffic: &self.traffic,
            unique: &self.unique,
        }
    }

    /// Its writes, and in a thorough run its reads.
    pub fn sent(&self) -> Vec<Sent> {
        self.traffic.lock().sent()
    }

    /// For a step whose element counts as missing once the page has settled.
    pub fn until_settled(&self, step: &Step) -> Patience {
        Patience::until_settled(self.deadline(step))
    }

    pub fn deadline(&self, step: &Step) -> Instant {
        Instant::now() + step.timeout.unwrap_or(self.services.settings.limits.step)
    }

    pub fn page(&self) -> Result<&Context, Halt> {
        self.browser.as_ref().ok_or_else(|| anyhow!("this run has no browser").into())
    }

    /// Makes this step the one that a failure is laid to, whatever was tried last.
    pub fn blame(&mut self, cursor: StepCursor) {
        let last = self.performed.last().map(|step| &step.record);
        if !last.is_some_and(|record| record.place == cursor.place() && record.result == "failed") {
            self.begin_record(cursor, cursor.step);
        }
    }

    /// A person has taken the step.
    pub fn note_done(&mut self, cursor: StepCursor) {
        self.begin_record(cursor, cursor.step);
        self.end_record("done");
    }

    /// Those of the checks that have been made.
    pub fn verdicts(&self) -> &[Verdict] {
        &self.verdicts
    }

    pub fn flow(&self) -> &Flow {
        &self.job.flow
    }

    /// The step that just failed is not what the run fails of.
    pub fn abandon(&mut self) {
        if self.performed.last().is_some_and(|step| step.record.result == "failed") {
            self.end_record("abandoned");
        }
    }

    pub(super) fn set_output(&mut self, name: &str, value: Value) {
        self.scope.set(name, value.clone());
        self.outputs.insert(name.to_owned(), value);
    }

    pub(super) fn begin_record(&mut self, cursor: StepCursor, step: &Step) {
        let record = StepRecord {
            place: cursor.place(),
            action: step.action.to_string(),
            result: "failed".into(),
            duration_ms: 0,
            site_ms: None,
            url: String::new(),
        };
        self.missed = None;
        let mut traffic = self.traffic.lock();
        (traffic.step, traffic.traceparent) = (self.performed.len(), self.trace.begin_step());
        let mut ids = self.outer_ids.clone();
        ids.extend(cursor.step.id.clone().filter(|id| !self.outer_ids.contains(id)));
        let expected = record.action.clone();
        self.performed.push(Performed {
            key: cursor.key(),
            part: cursor.part,
            record,
            fingerprint: Fingerprint::default(),
            expected,
            timed: Timed { window: None, ids },
            is_passive: cursor.step.action.is_passive(),
            is_input: cursor.step.action.is_input(),
        });
    }

    pub(super) fn end_record(&mut self, result: &str) {
        let url = self
            .browser
            .as_ref()
            .map(Context::url)
            .or_else(|| Some(self.last_answer.as_ref()?.url.clone()));
        if let Some(Performed { record, .. }) = self.performed.last_mut() {
            (record.result, record.url) = (result.to_owned(), url.unwrap_or_default());
        }
    }

    pub fn performed(&self) -> &[Performed] {
        &self.performed
    }
}

pub(super) fn out_of_time(what: &str, limit: Duration) -> Halt {
    Trouble::Unreachable(format!(
        "the {what} did not end within its limit of {}",
        humantime::format_duration(limit)
    ))
    .into()
}
