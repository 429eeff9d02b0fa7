//! Keeps a suggestion until a person answers, and turns a "yes" into the next heal's approvals.

use anyhow::{Context, Result, bail};
use sha2::{Digest, Sha256};

use crate::config::Invalid;
use crate::heal::{Approval, Suggestion};
use crate::incident::{Basis, RequestPair, SuggestionSummary};
use crate::replay::{Job, Services};
use crate::skill::Flow;
use crate::store::SuggestionRecord;
use crate::text::squash;

/// `monitor` is nothing for the `heal` command.
pub async fn keep(
    services: &Services,
    job: &Job,
    monitor: Option<&str>,
    suggestion: &Suggestion,
) -> Result<SuggestionSummary> {
    let Basis { site, skill_version } = basis(services, job);
    let record = SuggestionRecord {
        id: suggestion.id.clone(),
        monitor: monitor.map(str::to_owned),
        skill: job.flow.root().name.clone(),
        site,
        skill_version,
        data: serde_json::to_value(suggestion)?,
    };
    services.store.save_suggestion(&record, suggestion.picture.as_deref()).await?;
    Ok(summary(suggestion))
}

/// Fails with `Invalid` unless the suggestion was made for this very job.
pub async fn approvals(
    services: &Services,
    job: &Job,
    monitor: Option<&str>,
    id: &str,
    by: &str,
) -> Result<Vec<Approval>> {
    let (skill, site) = (&job.flow.root().name, services.site(job));
    let (kept, version) = (services.store.suggestions(id).await?, skill_version(&job.flow));
    // The nearest, which says best what is wrong. One's own has one's own earlier approvals.
    let nearest = kept.into_iter().min_by_key(|it| {
        let is_anothers = it.monitor.as_deref() != monitor;
        (it.skill != *skill, it.site != site, it.skill_version != version, is_anothers)
    });
    let fault = match nearest {
        None => format!("no suggestion `{id}` is kept"),
        Some(it) if it.skill != *skill => {
            format!("suggestion `{id}` is for the skill `{}`, not `{skill}`", it.skill)
        }
        Some(it) if it.site != site => {
            format!("suggestion `{id}` is for another site or locale: {}, not {site}", it.site)
        }
        Some(it) if it.skill_version != version => {
            format!("the steps or notes of `{skill}` have changed since suggestion `{id}` was made")
        }
        Some(it) => {
            let suggestion: Suggestion =
                serde_json::from_value(it.data).context("the suggestion cannot be read")?;
            return Ok(suggestion.approved_by(by));
        }
    };
    bail!(Invalid::new(format!("{fault}; heal without --approve to see what is suggested now")))
}

pub fn basis(services: &Services, job: &Job) -> Basis {
    Basis { site: services.site(job), skill_version: skill_version(&job.flow) }
}

/// Changes with any file of the flow that a patch can edit.
pub fn skill_version(flow: &Flow) -> String {
    let files: Vec<_> = flow.skills().map(|it| (&it.name, &it.steps_text, &it.notes)).collect();
    hex::encode(&Sha256::digest(serde_json::json!(files).to_string())[..8])
}

pub fn summary(suggestion: &Suggestion) -> SuggestionSummary {
    // A line break from a page could pass for a line of ours.
    let line = |text: &Option<String>| text.as_deref().map(squash);
    let pairs = suggestion.questions.iter().enumerate().map(|(question, it)| RequestPair {
        question,
        held: line(&it.held),
        green: line(&it.green),
    });
    SuggestionSummary {
        id: suggestion.id.clone(),
        diff: suggestion.diff(),
        questions: suggestion.questions.iter().map(|it| squash(&it.text)).collect(),
        requests: pairs.filter(|it| it.held.is_some() || it.green.is_some()).collect(),
    }
}
