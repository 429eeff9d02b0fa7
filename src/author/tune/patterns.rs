//! Groups a model's failures by what was said of them, with no model.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::Result;
use chrono::DateTime;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::config::Workspace;
use crate::heal::Round;
use crate::run::Cause;
use crate::store::{HealStatus, RunFilter, Store};
use crate::text::{clip, squash};

const MOST_RECORDS: i64 = 200;
const MOST_PATTERNS: usize = 8;
const MOST_EVIDENCE: usize = 3;
const TELLING_WORDS: usize = 10;
/// No instruction would have changed these.
const NOT_THE_MODELS: [&str; 6] = [
    "the site ",
    "the model found the site broken",
    "the budget is spent",
    "the model could not be asked",
    "skillwatch itself failed",
    "the run passed",
];

/// A heal, a `learn`, a run or a try.
pub struct Case {
    source: String,
    failures: Vec<String>,
    /// The executor's last actions.
    context: String,
}

#[derive(Clone, Serialize)]
pub struct Pattern {
    pub number: usize,
    pub summary: String,
    /// How many cases have it.
    pub count: usize,
    /// It holds text from pages.
    pub evidence: Vec<String>,
}

/// A part of `HealRecord::tries`.
#[derive(Deserialize)]
struct StoredTry {
    title: String,
    actions: Vec<String>,
    ending: Option<Round>,
}

impl Case {
    pub fn new(source: String, actions: &[String], ending: Option<String>) -> Self {
        let failed =
            actions.iter().filter_map(|line| line.strip_prefix("FAILED ")).map(str::to_owned);
        let last = &actions[actions.len().saturating_sub(5)..];
        Self {
            source,
            failures: failed.chain(ending).collect(),
            context: clip(&last.join("; "), 700),
        }
    }
}

/// Those of heals, of `learn` and of prose runs, on any skill but the held-out ones.
pub async fn stored(store: &Store, workspace: &Workspace, held_out: &[&str]) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for heal in store.heals("", DateTime::UNIX_EPOCH, MOST_RECORDS).await? {
        let mut tries: Vec<StoredTry> = serde_json::from_value(heal.tries).unwrap_or_default();
        tries.retain(|it| !it.title.starts_with("Search") && !held_out.contains(&&*heal.skill));
        let actions: Vec<String> = tries.iter().flat_map(|it| it.actions.clone()).collect();
        let failed = tries.len().saturating_sub(usize::from(heal.status != HealStatus::Unhealed));
        let endings = tries.into_iter().take(failed).filter_map(|it| Some(it.ending?.result));
        let mut case = Case::new(format!("heal {} of {}", heal.id, heal.skill), &actions, None);
        case.failures.extend(endings.filter(|it| is_the_models(it)));
        cases.push(case);
    }
    for skill in
        workspace.skill_names().filter(|it| workspace.skill(it).is_some_and(|it| it.is_prose()))
    {
        let failed =
            RunFilter { monitor: "", skill, status: "failed", after: (i64::MAX, ""), limit: 20 };
        for report in store.runs(failed).await?.into_iter().map(|run| run.report) {
            let failure = report
                .failure
                .filter(|it| it.cause.is_some_and(Cause::is_healable) && is_the_models(&it.actual));
            let actions: Vec<String> =
                report.trace.steps.into_iter().map(|step| step.action).collect();
            cases.push(Case::new(
                format!("run {} of {skill}", report.id),
                &actions,
                failure.map(|it| it.actual),
            ));
        }
    }
    Ok(cases)
}

fn is_the_models(ending: &str) -> bool {
    !NOT_THE_MODELS.iter().any(|start| ending.starts_with(start))
}

/// Those that come up in at least two cases, the commonest first.
pub fn mine(cases: &[Case]) -> Vec<Pattern> {
    let mut groups = BTreeMap::<String, Vec<String>>::new();
    for Case { source, failures, context } in cases {
        let distinct: BTreeMap<String, &String> =
            failures.iter().map(|it| (summary(it), it)).collect();
        for (summary, failure) in distinct {
            let mut evidence = format!("In {source}: {}", clip(failure, 400));
            if !context.is_empty() {
                evidence += &format!(" Its last actions: {context}");
            }
            groups.entry(summary).or_default().push(squash(&evidence));
        }
    }
    let mut groups: Vec<_> = groups.into_iter().filter(|(_, all)| all.len() >= 2).collect();
    groups.sort_by_key(|(_, all)| std::cmp::Reverse(all.len()));
    let pattern = |((summary, all), number): ((String, Vec<String>), usize)| {
        let mut evidence = all.clone();
        evidence.sort();
        evidence.dedup();
        evidence.truncate(MOST_EVIDENCE);
        Pattern { number, summary, count: all.len(), evidence }
    };
    groups.into_iter().zip(1..=MOST_PATTERNS).map(pattern).collect()
}

/// Without what is particular to one page: targets, quoted texts, numbers, and the model's own reason.
fn summary(failure: &str) -> String {
    static PARTICULAR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\{.*\}|"[^"]*"|`[^`]*`|\(.*\)|\S*\d\S*|\S+://\S+"#).expect("a valid pattern")
    });
    let ours = if failure.starts_with("the model") {
        failure.split(':').next().unwrap_or_default()
    } else {
        failure
    };
    let general = PARTICULAR.replace_all(ours, "…");
    general.split_whitespace().take(TELLING_WORDS).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_that_differ_only_in_their_pages_are_one_pattern() {
        let case = |action: &str, ending: Option<&str>| {
            Case::new("a try".into(), &[action.into()], ending.map(Into::into))
        };
        let patterns = mine(&[
            case(r#"FAILED click: { role: link, name: "A" }: it is covered by "Cookies""#, None),
            case(
                r#"FAILED click: { css: b }: it is covered by "News""#,
                Some("the model found no way to the goal: one"),
            ),
            case(
                r#"FAILED click: { css: i }: it is covered by "Tour""#,
                Some("the model found no way to the goal: two"),
            ),
            case("FAILED e12 is not on the page as it is now", None),
        ]);
        let found: Vec<_> = patterns.iter().map(|it| (&*it.summary, it.count)).collect();
        assert_eq!(
            found,
            [("click: …: it is covered by …", 3), ("the model found no way to the goal", 2)]
        );
    }
}
