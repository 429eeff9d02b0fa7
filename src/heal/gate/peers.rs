//! A patch is merged for every monitor of its skill, so it is tried on those that did not need it.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use tokio::time::timeout;

use super::checks::{Claim, Gate, Refusal, Stop};
use super::verified::{PeerResult, Verified};
use crate::config::Workspace;
use crate::heal::context::HealContext;
use crate::heal::failure::{check_machinery, dead_end};
use crate::heal::guarded_step::Scrutiny;
use crate::heal::patch::SkillPatch;
use crate::heal::rehearsal::{prepare, safe_to_try};
use crate::replay::{Job, Plain, Services};
use crate::schedule::{Alerting, Setup};

const MOST_TRIED: usize = 50;
const MOST_NAMED: usize = 30;

/// Another monitor that takes some of a job's steps.
pub struct Peer {
    pub monitor: String,
    pub job: Job,
    /// The unmerged patches that have been proved on it.
    pub waiting: Vec<SkillPatch>,
    alerting: Alerting,
}

impl Peer {
    /// With no waiting patches, which only a daemon knows of.
    pub fn all_of(job: &Job, workspace: &Workspace) -> Vec<Self> {
        let others = workspace.monitors.iter().filter(|it| it.setup.label != job.setup.label);
        let peers = others.filter_map(|monitor| {
            let job = Job::of(monitor, workspace)?;
            let (monitor, alerting) = (monitor.name.clone(), monitor.alerting.clone());
            Some(Self { monitor, job, waiting: Vec::new(), alerting })
        });
        peers
            .filter(|it| it.job.flow.skills().any(|own| job.flow.get(&own.name).is_some()))
            .collect()
    }

    async fn is_resting(&self, services: &Services) -> Result<bool> {
        let (stored, now) = (services.store.health(&self.monitor).await?, chrono::Utc::now());
        Ok(stored.is_some_and(|it| it.health.is_paused(now))
            || self.alerting.or(&services.settings.alerts).maintenance_until(now).is_some())
    }

    fn is_touched_by(&self, patches: &[SkillPatch]) -> bool {
        patches.iter().any(|patch| self.job.flow.get(&patch.skill).is_some())
    }
}

/// The error says whom the patch would break.
pub async fn try_on_peers(
    context: &HealContext<'_>,
    verified: Verified,
    peers: &[Peer],
) -> Result<Result<Verified, String>> {
    let services = context.services;
    let mut alike: BTreeMap<String, Vec<&Peer>> = BTreeMap::new();
    for peer in peers.iter().filter(|it| it.is_touched_by(verified.patches())) {
        let (skill, setup) = (&peer.job.flow.root().name, peer.job.setup.clone());
        let key = format!("{skill} {:?} {}", Setup { label: None, ..setup }, peer.waiting.len());
        alike.entry(key).or_default().push(peer);
    }
    // Where there are too many, those that run a patch come first, and then one of each site.
    let (mut groups, mut sites): (Vec<_>, _) = (alike.into_values().collect(), HashSet::new());
    groups.sort_by_cached_key(|it| {
        (it[0].waiting.is_empty(), !sites.insert(services.origin(&it[0].job)))
    });
    let mut tries = Vec::new();
    for group in groups.iter().take(MOST_TRIED) {
        tries.push(try_on(context, &verified, group));
    }
    let tried: Vec<_> =
        stream::iter(tries).buffered(services.settings.limits.heals).try_collect().await?;
    let rest = std::iter::repeat(PeerResult::Untried("there are too many"));
    let mut results: BTreeMap<PeerResult, Vec<String>> = BTreeMap::new();
    for (group, result) in groups.iter().zip(tried.into_iter().chain(rest)) {
        if let PeerResult::Breaks(how) = result {
            let (name, site) =
                (&group[0].monitor, services.origin(&group[0].job).unwrap_or_default());
            return Ok(Err(format!(
                "the patch would break {name} on {site}, which passes now: {how}"
            )));
        }
        results.entry(result).or_default().extend(group.iter().map(|it| it.monitor.clone()));
    }
    let proof = results.iter().map(|(result, names)| sentence(result, names)).collect();
    Ok(Ok(verified.with_peers(results, proof)))
}

/// `alike` are set up the same way, so the first stands for all.
async fn try_on(
    context: &HealContext<'_>,
    verified: &Verified,
    alike: &[&Peer],
) -> Result<PeerResult> {
    let (services, peer) = (context.services, alike[0]);
    for peer in alike {
        if peer.is_resting(services).await? {
            return Ok(PeerResult::Untried("it is paused, or in a maintenance window"));
        }
    }
    // Another try could lock the account, or leave more behind.
    let spare = || {
        context.spare(&peer.monitor);
        PeerResult::Untried("its site or its clean-up fails")
    };
    if context.is_spared(&peer.monitor) {
        return Ok(spare());
    }
    if safe_to_try(services, &peer.job).is_none() {
        return Ok(PeerResult::Untried("it is irreversible, and has no `rehearse` inputs"));
    }
    if peer.job.flow.root().is_prose() {
        return Ok(PeerResult::Untried("only a model can follow its prose"));
    }
    let (mut job, baseline) = prepare(services, &peer.job).await?;
    let name = job.setup.lock.take();
    let Ok(lock) = timeout(services.settings.limits.run, services.lock(name.as_deref())).await
    else {
        return Ok(PeerResult::Untried("its `lock` stayed taken"));
    };
    let _lock = lock?;
    let own = verified.patches().iter().filter(|it| job.flow.get(&it.skill).is_some());
    let is_replaced = |old: &&SkillPatch| verified.patches().iter().any(|it| it.skill == old.skill);
    let kept = peer.waiting.iter().filter(|it| !is_replaced(it));
    let patches: Vec<SkillPatch> = own.chain(kept).cloned().collect();
    let author = verified.author();
    let claim = Claim { job: &job, baseline: &baseline, patches: &patches, author, follow: None };
    let how = match Gate::new(context, &claim).replay(&job, Scrutiny::Full, "its run").await {
        Ok(_) if job.flow.is_irreversible() => return Ok(PeerResult::Rehearsed),
        Ok(_) => return Ok(PeerResult::Passes),
        Err(Stop::Machinery(error)) => return Err(error),
        Err(Stop::Refused { kind: Refusal::Final, .. }) => return Ok(spare()),
        Err(Stop::Refused { reason, .. }) => reason,
        Err(Stop::Unsure(questions)) => format!("it would have to ask: {}", questions[0].text),
    };
    let flow = peer.waiting.iter().try_fold(job.flow.clone(), |flow, it| it.apply(flow));
    let as_it_runs = Job { flow: flow.unwrap_or(job.flow), setup: job.setup };
    let now = context.attempt(&as_it_runs, context.mode(&baseline), &mut Plain).await?.report;
    check_machinery(&now)?;
    Ok(match &now.failure {
        None if now.is_green() => PeerResult::Breaks(how),
        None => PeerResult::Untried("its run ends in an outcome"),
        Some(_) if dead_end(&now).is_some() => spare(),
        Some(_) => PeerResult::FailsEitherWay,
    })
}

fn sentence(result: &PeerResult, monitors: &[String]) -> String {
    let mut names = monitors[..monitors.len().min(MOST_NAMED)].join(", ");
    if monitors.len() > MOST_NAMED {
        names += &format!(" and {} more", monitors.len() - MOST_NAMED);
    }
    match result {
        PeerResult::Passes => format!("Other monitors that pass with it: {names}."),
        PeerResult::Rehearsed => {
            format!("Not tried on the live site, though the rehearsal passes with it: {names}.")
        }
        PeerResult::Untried(why) => format!("Not tried, as {why}: {names}."),
        _ => format!("Other monitors that fail with it and without it: {names}."),
    }
}
