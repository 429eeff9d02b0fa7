//! What all runs of one process share, and the ways to start one.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use super::attempt::Attempt;
use super::conclude::Attempted;
use super::driver::{Plain, StepDriver};
use super::http::Clients;
use super::inputs;
use super::session::Sessions;
use super::turns::{Quota, Quotas};
use crate::browser::{Pool, Remotes};
use crate::config::{Settings, Workspace};
use crate::llm::{Account, Models};
use crate::run::{Baseline, Report};
use crate::schedule::{Given, Monitor, Setup};
use crate::skill::{Flow, Input, hosts_in};
use crate::store::{OpenAttempt, Store};

pub struct Services {
    pub settings: Settings,
    pub store: Store,
    pub pool: Pool,
    pub remotes: Arc<Remotes>,
    pub models: Models,
    /// The process is about to end, so heals give up and clean up.
    pub stopping: CancellationToken,
    pub(super) clients: Clients,
    pub(super) sessions: Sessions,
    quotas: Quotas,
}

#[derive(Clone)]
pub struct Job {
    pub flow: Flow,
    pub setup: Setup,
}

#[derive(Clone, Copy)]
pub struct Mode<'a> {
    pub baseline: &'a Baseline,
    pub takes_fingerprints: bool,
    /// Checks that fail on a settled page are not retried until the step limit.
    pub is_hurried: bool,
    /// The heal that a judge's calls are charged to.
    pub account: Option<&'a Account<'a>>,
    pub quota: Quota,
}

impl<'a> Mode<'a> {
    /// For a run that somebody steers, and that teaches the healer nothing.
    pub fn steered(baseline: &'a Baseline, quota: Quota) -> Self {
        Self { baseline, takes_fingerprints: false, is_hurried: true, account: None, quota }
    }
}

impl Job {
    /// A prose skill with no contract gets its inputs and effects from whoever runs it, and may
    /// visit the addresses among those inputs.
    pub fn new(flow: Flow, setup: Setup) -> Self {
        let root = flow.root().clone();
        if root.contract.is_written {
            return Self { flow, setup };
        }
        let flow = flow.changing(&root.name, |skill| {
            let contract = &mut skill.contract;
            contract.effects = setup.effects.unwrap_or_default();
            for (name, given) in &setup.inputs {
                let default = match given {
                    Given::Secret(_) => None,
                    Given::Template(text) | Given::Text(text) => Some(text.clone()),
                };
                let is_address =
                    |text: &&String| contract.start.is_none() && url::Url::parse(text).is_ok();
                let hosts: Vec<_> =
                    default.iter().filter(is_address).flat_map(|it| hosts_in(it)).collect();
                contract.hosts.extend(hosts);
                let secret = default.is_none();
                contract.inputs.push(Input {
                    name: name.clone(),
                    default,
                    secret,
                    ..Input::default()
                });
            }
        });
        Self { flow, setup }
    }

    /// Nothing if its skill has a problem.
    pub fn of(monitor: &Monitor, workspace: &Workspace) -> Option<Self> {
        Some(Self::new(workspace.flow(&monitor.skill).ok()?, monitor.setup.clone()))
    }
}

impl Services {
    pub async fn new(settings: Settings) -> Result<Self> {
        let store = Store::open(&settings).await?;
        let pool = Pool::new(&settings);
        let models = Models::new(&settings, store.clone());
        let remotes = Remotes::new(&settings, store.clone());
        let (quotas, (stopping, clients)) = (Quotas::new(&settings.limits), Default::default());
        let sessions = Sessions::new(&settings, store.clone());
        if let Err(error) = sessions.encrypt_all().await {
            tracing::warn!(error = format!("{error:#}"), "saved sessions are not encrypted yet");
        }
        Ok(Self { settings, store, sessions, pool, remotes, models, stopping, clients, quotas })
    }

    /// Replays the job once, as written. A green run teaches the healer.
    pub async fn run(&self, job: &Job) -> Result<Report> {
        self.run_by(job, &mut Plain).await
    }

    /// `driver` takes each step as it is written.
    pub async fn run_by(&self, job: &Job, driver: &mut dyn StepDriver) -> Result<Report> {
        let (baseline, taken_at) = self.baseline(job).await?;
        let mode = Mode {
            baseline: &baseline,
            takes_fingerprints: taken_at.is_none(),
            is_hurried: false,
            account: None,
            quota: Quota::Runs,
        };
        let attempted = self.attempt(job, mode, driver, &CancellationToken::new()).await;
        match taken_at {
            _ if !attempted.report.is_green() => {}
            Some(taken_at) => self.note_variation(job, (baseline, taken_at), &attempted).await?,
            None => self.renew(job, baseline, &attempted).await?,
        }
        let report = attempted.report;
        tracing::debug!(
            skill = report.skill,
            status = report.status().name(),
            report.duration_ms,
            "replayed"
        );
        Ok(report)
    }

    /// With `cut_off`, the steps end where they are, and the clean-up still runs.
    pub async fn attempt(
        &self,
        job: &Job,
        mode: Mode<'_>,
        driver: &mut dyn StepDriver,
        cut_off: &CancellationToken,
    ) -> Attempted {
        let place = async { Some(self.quotas.place(mode.quota).await) };
        let _place = if job.flow.needs_browser() { place.await } else { None };
        let attempt = Attempt::new(self, job, mode);
        let has_clean_up = job.flow.skills().any(|skill| !skill.steps.finally.is_empty());
        // A command has a person in front of it, who sees it die.
        let is_tracked = has_clean_up && self.store.replica().is_some();
        let (monitor, skill) = (job.setup.label.clone(), job.flow.root().name.clone());
        let open = OpenAttempt { mark: attempt.unique.clone(), monitor, skill };
        if is_tracked {
            warn_of(self.store.open_attempt(&open).await);
        }
        let attempted = attempt.run(driver, cut_off).await;
        // A run's report is told. That of a try may be dropped, or go to another monitor's owner.
        let is_try = matches!(mode.quota, Quota::Heals | Quota::Authoring);
        let is_untold = attempted.report.leftover.is_some() && is_try;
        if is_untold {
            let OpenAttempt { mark, monitor, skill } = &open;
            tracing::warn!(monitor, skill, "the clean-up failed: remove what has {mark} in it");
        }
        match (is_tracked, is_untold) {
            (true, true) => warn_of(self.store.abandon_attempt(&open.mark).await),
            (true, false) => warn_of(self.store.close_attempt(&open.mark, Vec::new()).await),
            (false, _) => {}
        }
        attempted
    }

    /// The origin where the job starts, if its inputs say.
    pub fn origin(&self, job: &Job) -> Option<String> {
        Some(self.start(job)?.origin().ascii_serialization())
    }

    pub fn start(&self, job: &Job) -> Option<url::Url> {
        inputs::start(job, &self.settings.secrets)
    }

    /// The job's inputs that are no secret.
    pub fn open_inputs(&self, job: &Job) -> BTreeMap<String, String> {
        let scope = inputs::open_inputs(job, &self.settings.secrets);
        let values = scope.iter().flat_map(|scope| scope.texts());
        values.filter(|(name, _)| job.flow.root().contract.input(name).is_some()).collect()
    }

    pub fn site(&self, job: &Job) -> String {
        format!("{} {}", self.origin(job).unwrap_or_default(), job.setup.locale)
    }

    pub fn trace_folder(&self, run: &str) -> PathBuf {
        self.settings.state.join("traces").join(run)
    }

    /// Writes the trace and the screenshot where a person can open them, and gives their paths.
    pub fn export(&self, report: &Report) -> Result<(PathBuf, Option<PathBuf>)> {
        let folder = self.trace_folder(&report.id);
        let write = |name: &str, content: &[u8]| {
            let file = folder.join(name);
            let written =
                std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&file, content));
            written.with_context(|| format!("cannot write {}", file.display())).map(|()| file)
        };
        let trace = write("trace.json", &serde_json::to_vec_pretty(report)?)?;
        Ok((trace, report.screenshot.as_ref().map(|png| write("failure.png", png)).transpose()?))
    }
}

fn warn_of(noted: Result<()>) {
    if let Err(error) = noted {
        tracing::warn!(error = format!("{error:#}"), "the attempt's clean-up could not be tracked");
    }
}
