//! What is said about an incident, to whom, and that nothing is said twice.

use std::collections::BTreeSet;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::{Fix, Incident, Policy, State};
use crate::run::Cause;

/// No heal holds an alert back for longer.
const SLOW_HEAL: TimeDelta = TimeDelta::seconds(90);
/// What failed clean-ups leave behind is told in batches.
const LEFTOVERS_APART: TimeDelta = TimeDelta::hours(1);

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Notice {
    /// A heal is under way.
    Failing,
    Unhealed {
        reason: String,
    },
    /// It asks the questions of the suggestion that waits.
    Suggested {
        id: String,
    },
    Fixed {
        fix: Fix,
        is_in_use: bool,
    },
    Flapping,
    Leftovers,
    Reminder {
        is_patched: bool,
    },
    Escalated,
    Acknowledged,
    Recovered {
        is_patched: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Party {
    Owner,
    Operator,
    SecondContact,
}

pub struct Notification {
    pub notice: Notice,
    /// As it stood then. It may have ended since.
    pub incident: Incident,
    pub to: BTreeSet<Party>,
    /// All that follow answer this one.
    pub opens_thread: bool,
    /// Another incident, in whose mail thread this one is told.
    pub mail_thread: Option<String>,
    /// The `unique` values of what failed clean-ups have left since the owner last heard.
    pub leftovers: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Told {
    /// One for each thing that was said of the present trouble.
    trouble: BTreeSet<String>,
    fixes: BTreeSet<String>,
    /// The ids of the suggestions that were asked about.
    #[serde(default)]
    suggestions: BTreeSet<String>,
    pub parties: BTreeSet<Party>,
    #[serde(default)]
    mail_thread: Option<String>,
    /// When the present trouble was first told.
    since: Option<DateTime<Utc>>,
    last_at: Option<DateTime<Utc>>,
    is_escalated: bool,
    is_acknowledged: bool,
    /// Those that are not told yet.
    pub leftovers: Vec<String>,
    leftovers_at: Option<DateTime<Utc>>,
}

impl Told {
    pub fn anything(&self) -> bool {
        !self.parties.is_empty()
    }

    pub fn has_a_fix(&self) -> bool {
        !self.fixes.is_empty()
    }

    /// So that it is news if it comes again. True if there was any.
    pub fn forget_trouble(&mut self) -> bool {
        !std::mem::take(&mut self.trouble).is_empty()
    }

    /// Whoever approves a suggestion hears how that ends, even if it ends as before.
    pub fn expect_an_outcome(&mut self, suggestion: &str, cause: Option<Cause>) {
        self.suggestions.remove(suggestion);
        self.trouble.remove(&unhealed(cause));
    }

    /// Whoever declines one needs no mail to know that the monitor is not healed.
    pub fn take_as_unhealed(&mut self, cause: Option<Cause>) {
        self.trouble.insert(unhealed(cause));
    }
}

impl Incident {
    /// Nothing if it has been said, or is not to be said now.
    pub(super) fn tell(&mut self, notice: Notice, now: DateTime<Utc>) -> Option<Notification> {
        let is_muted = self.context.covered_by.is_some() || self.is_in_doubt;
        let is_steady = self.is_confirmed && !self.is_flapping;
        let (said, cause) = (&mut self.said, self.failure.cause);
        let is_news = match &notice {
            Notice::Leftovers | Notice::Recovered { .. } if !said.leftovers.is_empty() => true,
            Notice::Leftovers => false,
            Notice::Recovered { .. } | Notice::Acknowledged => said.anything(),
            _ if is_muted => false,
            Notice::Fixed { fix, .. } => {
                said.fixes.insert(format!("{} {:?}", fix.digest(), fix.location.as_ref().ok()))
            }
            Notice::Failing => is_steady && said.trouble.insert(format!("failing {cause:?}")),
            Notice::Unhealed { .. } => is_steady && said.trouble.insert(unhealed(cause)),
            Notice::Suggested { id } => {
                said.trouble.extend(is_steady.then(|| "suggested".into()));
                is_steady && said.suggestions.insert(id.clone())
            }
            Notice::Flapping | Notice::Reminder { .. } | Notice::Escalated => true,
        };
        if !is_news {
            return None;
        }
        let opens_thread = !said.anything();
        if let (Notice::Fixed { fix, .. }, true) = (&notice, opens_thread) {
            said.mail_thread = fix.thread.clone().filter(|thread| *thread != self.id);
        }
        let first = if cause == Some(Cause::Infra) { Party::Operator } else { Party::Owner };
        let mut to = match notice {
            Notice::Leftovers => BTreeSet::new(),
            Notice::Recovered { .. } | Notice::Acknowledged => said.parties.clone(),
            _ => {
                said.since.get_or_insert(now);
                [first]
                    .into_iter()
                    .chain(said.is_escalated.then_some(Party::SecondContact))
                    .collect()
            }
        };
        let leftovers = std::mem::take(&mut said.leftovers);
        if !leftovers.is_empty() {
            said.leftovers_at = Some(now);
            to.insert(Party::Owner);
        }
        said.parties.extend(&to);
        said.last_at = Some(now);
        let (mail_thread, incident) = (said.mail_thread.clone(), self.clone());
        Some(Notification { notice, incident, to, opens_thread, mail_thread, leftovers })
    }

    /// The monitor passes with a patch, so whatever comes next is new trouble. True if the old
    /// trouble had been told.
    pub(super) fn calm_down(&mut self) -> bool {
        (self.said.since, self.said.is_escalated) = (None, false);
        self.said.suggestions.clear();
        self.said.forget_trouble()
    }

    pub(super) fn forget_acknowledgement(&mut self) {
        (self.is_acknowledged, self.said.is_acknowledged) = (false, false);
    }

    /// What time will bring, and when.
    pub(super) fn agenda(&self, state: State, policy: &Policy) -> Vec<(DateTime<Utc>, Notice)> {
        let time = self.said.leftovers_at.map_or(self.opened_at, |last| last + LEFTOVERS_APART);
        let leftovers = (!self.said.leftovers.is_empty()).then_some((time, Notice::Leftovers));
        self.timers(state, policy).into_iter().chain(leftovers).collect()
    }

    fn timers(&self, state: State, policy: &Policy) -> Vec<(DateTime<Utc>, Notice)> {
        let said = &self.said;
        if self.is_acknowledged {
            let owed = (!said.is_acknowledged).then_some((self.opened_at, Notice::Acknowledged));
            return owed.into_iter().collect();
        }
        if self.context.covered_by.is_some() || self.is_in_doubt || self.is_flapping {
            return Vec::new();
        }
        let is_patched = state == State::Patched;
        if self.has_subsided && state == State::Failing {
            return Vec::new();
        }
        let after = |start: Option<DateTime<Utc>>, wait: Option<TimeDelta>| Some(start? + wait?);
        let silent_heal = self.healing_since.filter(|_| said.trouble.is_empty());
        let unanswered = said.since.filter(|_| !said.is_escalated && !is_patched);
        let timers = [
            (after(silent_heal, Some(SLOW_HEAL)), Notice::Failing),
            (after(unanswered, policy.escalate_after), Notice::Escalated),
            (after(said.last_at, policy.remind), Notice::Reminder { is_patched }),
        ];
        timers.into_iter().filter_map(|(time, notice)| Some((time?, notice))).collect()
    }

    /// Says the first thing on the agenda whose time has come.
    pub(super) fn tell_what_is_due(
        &mut self,
        state: State,
        policy: &Policy,
        now: DateTime<Utc>,
    ) -> Option<Notification> {
        let (_, notice) = self.agenda(state, policy).into_iter().find(|(time, _)| *time <= now)?;
        self.said.is_escalated |= notice == Notice::Escalated;
        self.said.is_acknowledged |= notice == Notice::Acknowledged;
        self.tell(notice, now)
    }
}

fn unhealed(cause: Option<Cause>) -> String {
    format!("unhealed {cause:?}")
}
