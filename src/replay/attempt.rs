//! One pass through a flow: its steps in order, into the skills that it uses, then its checks,
//! then its clean-up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use chrono::{DateTime, Utc};
use futures::future::BoxFuture;
use rand::Rng;
use serde_json::Value;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::checks::Answer;
use super::conclude::{Attempted, Explained};
use super::driver::{StepCursor, StepDriver};
use super::identity::Suspect;
use super::inputs::Sources;
use super::judge::Evidence;
use super::measures::Timed;
use super::observe::Shown;
use super::pace::ChecksAhead;
use super::services::{Job, Mode, Services};
use crate::browser::{Context, Patience, Persona, SavedSession, SharedTraffic};
use crate::llm::ModelError;
use crate::run::{Fingerprint, Halt, StepKey, StepRecord, Timings, Trouble, Vitals};
use crate::skill::{Action, Flow, Hosts, Network, Part, Scope, Skill, Step, Verdict};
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
    outer_ids: Vec<String>,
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
    owed: Vec<(Arc<Skill>, Scope)>,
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

    fn sources(&self) -> Sources<'_> {
        Sources {
            job: self.job,
            secrets: &self.services.settings.secrets,
            traffic: &self.traffic,
            unique: &self.unique,
        }
    }

    async fn begin(&mut self, root: &Skill) -> Result<(), Halt> {
        if self.job.flow.needs_a_model() && !self.services.models.are_set_up() {
            let why = if root.is_prose() { "has no steps.yaml" } else { "has a `judge` check" };
            return Err(Trouble::BadSkill(format!(
                "the skill {why}, and {}",
                ModelError::NotSetUp
            ))
            .into());
        }
        self.scope = self.sources().enter(root, None).map_err(Trouble::BadSkill)?;
        let access = self.sources().access().map_err(Trouble::BadSkill)?;
        {
            let mut traffic = self.traffic.lock();
            (traffic.access, traffic.is_thorough) = (access, self.mode.takes_fingerprints);
            let home = self.services.origin(self.job).and_then(|it| url::Url::parse(&it).ok());
            traffic.known_long_polls = self.habits().ticks;
            traffic.home = home.map(|url| url.origin());
            for contract in self.job.flow.skills().map(|skill| &skill.contract) {
                traffic.rules.forbid.extend(contract.forbid.iter().cloned());
                traffic.rules.background.extend(contract.background.iter().cloned());
                if contract.network == Network::Strict {
                    traffic.rules.network = Network::Strict;
                }
            }
        }
        self.load_session().await?;
        if self.job.flow.needs_browser() {
            let setup = &self.job.setup;
            let persona = Persona {
                viewport: setup.viewport,
                locale: setup.locale.clone(),
                timezone: setup.timezone.name().to_owned(),
                is_learning: self.mode.takes_fingerprints,
                trusted_sockets: self.trusted_sockets(),
            };
            let browser = self.open_browser(&persona).await?;
            setup.label.iter().for_each(|label| self.services.pool.show(label, &browser));
            browser.assume(self.habits());
            self.browser.insert(browser).restore(&self.session).await?;
        }
        Ok(())
    }

    /// The hosts to which each of the flow's secrets may go. Nothing if it has none.
    fn trusted_sockets(&self) -> Option<Hosts> {
        let inputs = self.job.flow.skills().flat_map(|skill| &skill.contract.inputs);
        let secrets: Vec<_> = inputs.filter(|input| input.secret).collect();
        let traffic = self.traffic.lock();
        if secrets.iter().any(|secret| !secret.hosts.is_empty()) {
            return Some(Hosts::default());
        }
        let has_any = !secrets.is_empty() || !traffic.secrets.values().is_empty();
        has_any.then(|| traffic.rules.hosts.clone())
    }

    async fn open_browser(&self, persona: &Persona) -> Result<Context, Halt> {
        let (Services { pool, remotes, .. }, setup) = (self.services, &self.job.setup);
        let bad = |message| Halt::from(Trouble::BadSkill(message));
        Ok(match setup.browsers.first() {
            Some(name) if remotes.check(name).map_err(|invalid| bad(invalid.message))? => {
                if setup.proxy.is_some() || setup.ca.is_some() {
                    return Err(bad(format!(
                        "`proxy` and `ca` do not reach the remote browser `{name}`: use its `params`"
                    )));
                }
                remotes.context(name, &self.traffic, persona).await?
            }
            _ => pool.context(&self.traffic, persona).await?,
        })
    }

    fn run_skill<'a>(
        &'a mut self,
        skill: &'a Skill,
        driver: &'a mut dyn StepDriver,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move {
            let first = self.performed.len();
            self.run_part(skill, Part::Main, driver).await?;
            if self.outcome.is_some() {
                return Ok(());
            }
            self.traffic.lock().masker = self.masker();
            driver.before_checks(self, skill).await?;
            self.check(&skill.contract).await?;
            if self.outcome.is_none() {
                self.check_measures(&skill.contract, first).await?;
            }
            self.note_what_showed().await;
            self.note_habits();
            driver.after_checks(self).await
        })
    }

    async fn run_part(
        &mut self,
        skill: &Skill,
        part: Part,
        driver: &mut dyn StepDriver,
    ) -> Result<(), Halt> {
        let (keys, outer) = (skill.steps.keys(), self.checks_ahead);
        for (index, step) in (skill.steps.start_of(part)..).zip(skill.steps.part(part)) {
            if self.outcome.is_some() && part == Part::Main {
                break;
            }
            let cursor = StepCursor { skill, part, index, step, keys: &keys };
            self.traffic.lock().masker = self.masker();
            self.checks_ahead = ChecksAhead::of(cursor, outer);
            match &step.action {
                Action::Use { skill: used, .. } => self.use_skill(cursor, used, driver).await?,
                _ => driver.take(self, cursor).await?,
            }
            self.refuse_skip_on_error_page(cursor)?;
        }
        Ok(())
    }

    async fn use_skill(
        &mut self,
        cursor: StepCursor<'_>,
        name: &str,
        driver: &mut dyn StepDriver,
    ) -> Result<(), Halt> {
        self.begin_record(cursor, cursor.step);
        let used = self
            .job
            .flow
            .get(name)
            .ok_or_else(|| anyhow!("the flow lacks the skill {name}"))?
            .clone();
        let Action::Use { with, .. } = self.render(cursor.step)?.action else {
            unreachable!("rendering keeps a step's kind")
        };
        // Its hosts count even if it is skipped: the site may still pass through them.
        let inner =
            self.sources().enter(&used, Some((&self.scope, &with))).map_err(Trouble::BadSkill)?;
        if self.is_excused(cursor.step).await? {
            self.end_record("skipped");
            return Ok(());
        }
        self.end_record("done");
        let (outer, earlier) = (std::mem::replace(&mut self.scope, inner), self.outputs.clone());
        let owed_at = self.owed.len();
        // Owed from now on, in case the run's time ends inside it.
        self.owed.push((used.clone(), self.scope.clone()));
        let depth = self.outer_ids.len();
        self.outer_ids.extend(cursor.step.id.clone());
        let ended = self.run_skill(&used, driver).await;
        self.outer_ids.truncate(depth);
        self.used_outcome = self.outcome.take().or(self.used_outcome.take());
        self.owed[owed_at].1 = std::mem::replace(&mut self.scope, outer);
        for (name, value) in
            self.outputs.iter().filter(|(name, value)| earlier.get(*name) != Some(value))
        {
            self.scope.set(name, value.clone());
        }
        match ended {
            Err(Halt::Site(trouble)) if cursor.step.optional && trouble.is_about_a_target() => {
                Ok(())
            }
            ended => ended,
        }
    }

    /// The caller's clean-up comes first, as it may need the sign-in that a used skill ends. Each
    /// has `limit`, and is tried even if the one before it failed.
    async fn clean_up(
        &mut self,
        driver: &mut dyn StepDriver,
        limit: Duration,
    ) -> Option<Explained> {
        if self.suspect.is_some() {
            let _ = self.release().await;
        }
        let mut first_failure = None;
        while let Some((skill, scope)) = self.owed.pop().filter(|_| !self.performed.is_empty()) {
            self.scope = scope;
            let cleaned = timeout(limit, self.run_part(&skill, Part::Finally, driver)).await;
            let cleaned = cleaned.unwrap_or_else(|_| Err(out_of_time("clean-up", limit)));
            first_failure = first_failure.or(self.explain(cleaned).await);
        }
        first_failure
    }

    pub async fn take_as_written(&mut self, cursor: StepCursor<'_>) -> Result<(), Halt> {
        let step = cursor.step;
        if self.is_excused(step).await? {
            self.begin_record(cursor, step);
            self.end_record("skipped");
            return Ok(());
        }
        let deadline = self.deadline(step);
        let has_outcomes = cursor.part == Part::Main && !cursor.skill.contract.outcomes.is_empty();
        if has_outcomes && !step.optional && self.finds_outcome_instead(cursor, deadline).await? {
            return Ok(());
        }
        let patience = if step.optional && step.timeout.is_none() {
            Patience::until_settled(deadline)
        } else {
            Patience::until(deadline)
        };
        match self.perform_as_written(cursor, patience).await {
            Err(Halt::Site(trouble)) if trouble.is_about_a_target() => {
                if !(step.optional
                    || has_outcomes && self.finds_outcome(&cursor.skill.contract).await?)
                {
                    return Err(trouble.into());
                }
                self.skip(step);
                Ok(())
            }
            performed => performed,
        }
    }

    /// Another ending spares the wait for a target that is not going to come.
    async fn finds_outcome_instead(
        &mut self,
        cursor: StepCursor<'_>,
        deadline: Instant,
    ) -> Result<bool, Halt> {
        let Some(target) = self.render(cursor.step)?.action.targets().into_iter().next() else {
            return Ok(false);
        };
        let is_absent =
            self.page()?.expect_any(&target, Patience::until_settled(deadline)).await.is_err();
        Ok(is_absent && self.finds_outcome(&cursor.skill.contract).await?)
    }

    /// Marks the step that just failed as one that was not needed.
    pub fn skip(&mut self, step: &Step) {
        self.end_record("skipped");
        if let Action::Read(read) = &step.action {
            self.set_output(
                &read.into,
                if read.all { Value::Array(Vec::new()) } else { Value::Null },
            );
        }
    }

    /// Whether the step's `unless` shows.
    pub async fn is_excused(&self, step: &Step) -> Result<bool, Halt> {
        if step.unless.is_none() {
            return Ok(false);
        }
        let shown = self.render(step)?.unless.expect("rendering keeps a step's shape");
        let deadline = self.deadline(step);
        let patience = if step.timeout.is_some() {
            Patience::until(deadline)
        } else {
            Patience::until_settled(deadline)
        };
        match self.page()?.expect_any_seen(&shown, patience).await {
            Err(Halt::Site(trouble)) if trouble.is_about_a_target() => Ok(false),
            looked => looked.map(|()| true),
        }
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

fn out_of_time(what: &str, limit: Duration) -> Halt {
    Trouble::Unreachable(format!(
        "the {what} did not end within its limit of {}",
        humantime::format_duration(limit)
    ))
    .into()
}
