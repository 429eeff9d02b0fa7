//! A patch that the healer is unsure of, from its question to a person's answer.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Health, Incident, Notice, Refusable};

/// How many declined suggestions a monitor remembers.
const MOST_DECLINED: usize = 20;

/// What a person needs in order to answer. All but the id may hold a page's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuggestionSummary {
    pub id: String,
    pub diff: String,
    /// Each is one line.
    pub questions: Vec<String>,
    /// For those questions that are about a request.
    pub requests: Vec<RequestPair>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RequestPair {
    /// Its place among the questions, from 0.
    pub question: usize,
    /// What the patched step would send.
    pub held: Option<String>,
    /// What the last green run sent there.
    pub green: Option<String>,
}

/// What a heal that proved no patch has found.
#[derive(Clone)]
pub enum Finding {
    /// It did not get as far as looking, so what was known before still holds.
    Unknown,
    Nothing,
    /// The heal with this id has a patch that a person could finish.
    Refused(String),
    Suggested(Box<Waiting>),
}

/// A suggestion that waits for an answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Waiting {
    pub summary: SuggestionSummary,
    /// The id of the heal that last ended with it.
    pub heal: String,
    pub basis: Basis,
}

/// What a suggestion was made for. It lapses when this changes, and so does its approval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    pub site: String,
    pub skill_version: String,
}

/// A person's "yes" or "no" to a suggestion.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// With none, it is to whichever waits.
    pub id: Option<String>,
    pub by: String,
}

/// The latest "yes", with which each later heal of the incident is begun.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approved {
    pub id: String,
    pub by: String,
    pub basis: Basis,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    Given,
    /// A heal was begun with it.
    InUse,
    /// That heal has ended.
    Used,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Declined {
    id: String,
    by: String,
}

/// What has become of a suggestion.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum SuggestionState {
    Waiting,
    Approved {
        by: String,
    },
    Declined {
        by: String,
    },
    /// It has lapsed, or a later one has taken its place.
    Over,
}

/// What an incident's heals have left for a person.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    pub waiting: Option<Waiting>,
    pub approved: Option<Approved>,
    /// The id of the last heal, if it has a refused patch.
    pub refused_in: Option<String>,
}

impl Review {
    pub(super) fn begin_heal(&mut self) {
        self.advance(Stage::Given, Stage::InUse);
    }

    pub(super) fn end_heal(&mut self) {
        self.advance(Stage::InUse, Stage::Used);
    }

    /// The monitor passes with a patch. Its approval stays, as the next heal starts from the
    /// unpatched skill and would ask the same again.
    pub(super) fn settle(&mut self) {
        (self.waiting, self.refused_in) = (None, None);
        self.advance(Stage::Given, Stage::Used);
        self.end_heal();
    }

    fn advance(&mut self, from: Stage, to: Stage) {
        if let Some(approved) = self.approved.as_mut().filter(|it| it.stage == from) {
            approved.stage = to;
        }
    }
}

impl Health {
    pub fn waiting(&self) -> Option<&Waiting> {
        self.incident.as_ref()?.review.waiting.as_ref()
    }

    pub fn approved(&self) -> Option<&Approved> {
        self.incident.as_ref()?.review.approved.as_ref()
    }

    /// Nothing if no suggestion waits or is approved.
    pub fn suggestion_basis(&self) -> Option<&Basis> {
        self.waiting().map(|it| &it.basis).or(self.approved().map(|it| &it.basis))
    }

    /// One that is owed a heal at once.
    pub fn unused_approval(&self) -> Option<&Approved> {
        self.approved().filter(|it| it.stage != Stage::Used)
    }

    pub fn state_of(&self, suggestion: &str) -> SuggestionState {
        let approved = self.approved().filter(|it| it.id == suggestion);
        match (approved, self.declined.iter().find(|it| it.id == suggestion)) {
            _ if self.waiting().is_some_and(|it| it.summary.id == suggestion) => {
                SuggestionState::Waiting
            }
            (_, Some(it)) => SuggestionState::Declined { by: it.by.clone() },
            (Some(it), None) => SuggestionState::Approved { by: it.by.clone() },
            (None, None) => SuggestionState::Over,
        }
    }

    pub(super) fn approve(&mut self, answer: &Answer, now: DateTime<Utc>) -> Refusable {
        let (incident, Waiting { summary, basis, .. }) = self.take_waiting(answer)?;
        let (id, by) = (summary.id.clone(), answer.by.clone());
        incident.review.approved = Some(Approved { id, by, basis, stage: Stage::Given });
        for incident in self.open_incidents_mut().filter(|it| it.is_healable()) {
            incident.said.expect_an_outcome(&summary.id, incident.failure.cause);
            incident.heal_afresh(now);
        }
        Ok(())
    }

    pub(super) fn decline(&mut self, answer: &Answer) -> Refusable {
        let (_, Waiting { summary, .. }) = self.take_waiting(answer)?;
        for incident in self.open_incidents_mut().filter(|it| it.is_healable()) {
            incident.unhealed = Some(why_declined(&answer.by));
            incident.said.take_as_unhealed(incident.failure.cause);
        }
        self.declined.insert(0, Declined { id: summary.id, by: answer.by.clone() });
        self.declined.truncate(MOST_DECLINED);
        Ok(())
    }

    fn take_waiting(&mut self, answer: &Answer) -> Refusable<(&mut Incident, Waiting)> {
        const NONE: &str = "has no suggestion that waits for an answer";
        let incident = self.incident.as_mut().ok_or(NONE)?;
        let id = &incident.review.waiting.as_ref().ok_or(NONE)?.summary.id;
        if answer.id.as_ref().is_some_and(|meant| meant != id) {
            return Err("waits for an answer to another suggestion: look at that one first");
        }
        let waiting = incident.review.waiting.take().ok_or(NONE)?;
        Ok((incident, waiting))
    }

    /// Takes in the end of a heal that proved no patch, and gives what there is to say of it.
    pub(super) fn note_finding(
        &mut self,
        mut reason: String,
        finding: Finding,
        now: DateTime<Utc>,
    ) -> Option<Notice> {
        let incident = self.incident.as_mut()?;
        let review = &mut incident.review;
        // It was approved while this heal ran, so the next is about to begin.
        if review.approved.as_ref().is_some_and(|it| it.stage == Stage::Given) {
            return None;
        }
        review.end_heal();
        (review.waiting, review.refused_in) = match finding {
            Finding::Unknown => (review.waiting.take(), None),
            Finding::Nothing => (None, None),
            Finding::Refused(heal) => (None, Some(heal)),
            Finding::Suggested(new) => {
                match self.declined.iter().find(|it| it.id == new.summary.id) {
                    Some(declined) => {
                        reason = why_declined(&declined.by);
                        (None, None)
                    }
                    None => {
                        // The monitor that spoke for this one has no question to ask.
                        (incident.context.covered_by, incident.is_in_doubt) = (None, false);
                        (Some(*new), None)
                    }
                }
            }
        };
        incident.put_off_healing(now);
        incident.unhealed = Some(reason.clone());
        Some(incident.question().unwrap_or(Notice::Unhealed { reason }))
    }
}

impl Incident {
    /// The one that this notice asks about, for the first time or again.
    pub fn suggestion_for(&self, notice: &Notice) -> Option<&SuggestionSummary> {
        let asks = matches!(
            notice,
            Notice::Suggested { .. } | Notice::Reminder { .. } | Notice::Escalated
        );
        self.review.waiting.as_ref().filter(|_| asks && self.is_healable()).map(|it| &it.summary)
    }

    pub(super) fn question(&self) -> Option<Notice> {
        self.review.waiting.as_ref().map(|it| Notice::Suggested { id: it.summary.id.clone() })
    }
}

fn why_declined(by: &str) -> String {
    format!("the suggested fix was declined by {by}")
}
