//! What a failure means for the site's users, and what to do about it. Mail, chat, `status` and
//! the dashboard all take these words from here.

use serde::{Deserialize, Serialize};

use super::{Health, Incident, State};
use crate::run::{Cause, Failure, Trouble};
use crate::text::squash;

const NOT_KNOWN: &str = "It is not known whether users are affected.";

/// How far healing has come with a failure. It counts only where the cause can be healed.
#[derive(Clone, Default)]
pub enum Repair {
    #[default]
    NotBegun,
    UnderWay,
    NeedsApproval,
    /// With the reason, which may be that no heal is allowed.
    NotHealed(String),
    Proved {
        is_in_use: bool,
    },
    /// Whatever the cause, the last run has passed, but the incident is not over yet.
    Subsided,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// Whether users are affected.
    pub impact: String,
    /// Whether the site or the skill is at fault.
    pub finding: String,
    /// Where the run failed, and how. It may hold a page's text.
    pub problem: String,
    /// Why a failure that could be healed is not. It may hold a page's text.
    pub not_healed: Option<String>,
    pub next: String,
    /// The state whose colour it has.
    pub tone: State,
}

impl Verdict {
    pub fn of(failure: &Failure, repair: Repair) -> Self {
        let is_healable =
            failure.cause.is_some_and(Cause::is_healable) && !failure.is_over_a_limit();
        let counts = is_healable || matches!(repair, Repair::Subsided);
        let repair = if counts { repair } else { Repair::NotBegun };
        let [impact, finding, next] = words(failure, &repair).map(str::to_owned);
        let tone = match (&repair, failure.cause) {
            (Repair::Proved { .. }, _) => State::Patched,
            (Repair::UnderWay, Some(Cause::Drift)) => State::Healing,
            (Repair::Subsided, _) | (_, None | Some(Cause::Infra)) => State::Unknown,
            _ => State::Failing,
        };
        let not_healed = if let Repair::NotHealed(reason) = repair { Some(reason) } else { None };
        Self { impact, finding, problem: problem(failure), not_healed, next, tone }
    }
}

impl Health {
    /// Nothing if the last run passed as written, or says nothing of the site as we were offline.
    pub fn verdict(&self) -> Option<Verdict> {
        let incident = self.incident.as_ref().filter(|_| !self.is_offline)?;
        let is_past =
            self.state == State::Passing || self.state == State::Patched && !incident.is_healable();
        (!is_past).then(|| Verdict::of(&incident.failure, incident.repair(self.state)))
    }
}

impl Incident {
    /// Whether the monitor's verdict is also that of an earlier run, which failed like this.
    pub fn is_still_about(&self, failure: &Failure, signature: &str, state: State) -> bool {
        match (state, &self.patch) {
            (State::Patched, Some(patch)) => patch.fixed.contains(signature),
            _ => !self.is_healable() || failure.step == self.failure.step,
        }
    }

    /// For its latest failure.
    pub fn repair(&self, state: State) -> Repair {
        let is_unused =
            self.patch.as_ref().is_some_and(|patch| !patch.is_in_use) && self.is_fixed();
        match (state, &self.unhealed) {
            (State::Patched, _) => Repair::Proved { is_in_use: true },
            _ if self.review.waiting.is_some() => Repair::NeedsApproval,
            (State::Healing, _) => Repair::UnderWay,
            _ if self.has_subsided => Repair::Subsided,
            (_, Some(reason)) => Repair::NotHealed(reason.clone()),
            (_, None) if is_unused && self.failed_heals > 0 => Repair::Proved { is_in_use: false },
            (_, None) => Repair::NotBegun,
        }
    }
}

/// The impact, the finding and the next step.
fn words(failure: &Failure, repair: &Repair) -> [&'static str; 3] {
    const MAYBE: &str = "Users may be affected.";
    const PROBABLY: &str = "Users are probably affected.";
    const WORKS: &str = "The site works. It has changed, and a fix for the skill is proved.";
    const WRONG: &str = "The site looks broken: it gives a wrong result.";
    match (failure.cause, repair) {
        (_, Repair::Subsided) => [
            "Users are probably not affected at the moment.",
            "The last run passed, but it is too soon to say that the trouble is over.",
            "Nothing yet. You will be told if it recovers.",
        ],
        _ if failure.is_over_a_limit() => [
            PROBABLY,
            "The site gives the right result, but is too slow or shows errors.",
            "Check the site. If the limit is too tight, change it in the skill's contract.",
        ],
        (_, Repair::Proved { is_in_use: true }) => [
            "Users are not affected.",
            WORKS,
            "Review and merge the fix. Until then, the monitor runs with it.",
        ],
        (_, Repair::Proved { is_in_use: false }) => [
            "Users are probably not affected.",
            WORKS,
            "Review and merge the fix. Until then, the monitor keeps failing.",
        ],
        (Some(Cause::Drift), Repair::UnderWay) => [
            "It is not known yet whether users are affected.",
            "The site has changed, and skillwatch is looking for a fix to the skill.",
            "Nothing yet. You will be told how that ends.",
        ],
        (Some(Cause::Drift), Repair::NeedsApproval) => [
            MAYBE,
            "The site has changed, and a possible fix for the skill needs your approval.",
            "Read the question about the fix, and approve or decline it.",
        ],
        (Some(Cause::Drift), _) => [
            MAYBE,
            "The site has changed, and may be broken.",
            "Try this step on the site. If it works there, update the skill.",
        ],
        (Some(Cause::WrongResult), Repair::UnderWay) => [
            PROBABLY,
            WRONG,
            "Check the site. Meanwhile skillwatch checks whether the skill is out of date.",
        ],
        (Some(Cause::WrongResult), Repair::NeedsApproval) => [
            PROBABLY,
            WRONG,
            "Check the site. If it works, answer the question about a possible fix for the skill.",
        ],
        (Some(Cause::WrongResult), _) => [
            PROBABLY,
            WRONG,
            "Check the site. If its result is right, update the skill or its contract.",
        ],
        (Some(Cause::Outage), _) => [
            "Users are affected.",
            "The site is broken: it returns errors or does not answer.",
            "Check the site. The skill needs no change.",
        ],
        (Some(Cause::Blocked), _) => [
            NOT_KNOWN,
            "The site blocks the monitor.",
            "Let the monitor through the site's bot protection, or pass the challenge for it.",
        ],
        (Some(Cause::Auth), _) => [
            MAYBE,
            "The site rejects the monitor's credentials.",
            "Try to sign in yourself. If you can, update the monitor's secret.",
        ],
        (Some(Cause::Infra), _) => [
            NOT_KNOWN,
            "skillwatch itself failed, so the site was not checked.",
            "Run `skillwatch doctor` where the daemon runs.",
        ],
        (None, _) => [
            NOT_KNOWN,
            "The skill cannot run, so the site was not checked.",
            "Correct the skill's files or the monitor's inputs. `skillwatch check` can help.",
        ],
    }
}

fn problem(failure: &Failure) -> String {
    let Failure { cause, step, expected, actual, trouble, evidence } = failure;
    let is_a_value = matches!(trouble, Some(Trouble::BadValue(_) | Trouble::OverLimit(_)));
    let place = match step {
        Some(step) => format!("Step {} failed", step.number),
        None if is_a_value => "A check after the last step failed".into(),
        None => "The run failed".into(),
    };
    let what = match (cause, evidence.first()) {
        (Some(Cause::Outage | Cause::Blocked | Cause::Auth), Some(evidence)) => evidence.clone(),
        _ if step.is_some() => format!("expected {expected}, but {actual}"),
        _ if is_a_value => format!("expected {expected}, but got {actual}"),
        _ => actual.clone(),
    };
    squash(&format!("{place}: {what}"))
}
