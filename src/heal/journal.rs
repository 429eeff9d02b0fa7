//! What a heal tells of itself as it goes, and the record that is made of that.

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::llm::Spent;

const MOST_ACTIONS: usize = 200;

/// Hears of each action and round as it happens.
pub type Progress<'a> = &'a (dyn Fn(HealEvent) + Sync);

/// Explorers that race each have a lane. Everything else is in lane 0.
#[derive(Clone, Copy)]
pub enum HealEvent<'a> {
    Begun {
        lane: usize,
        title: &'a str,
        hypothesis: &'a str,
    },
    Acted {
        lane: usize,
        line: &'a str,
    },
    /// A step of a search with no model.
    Stepped(&'a str),
    /// The gate has begun with a patch.
    Proving,
    /// The checks that held, and the one that did not.
    Gated {
        held: &'a [String],
        refusal: Option<&'a str>,
    },
    Ended {
        lane: usize,
        title: &'a str,
        round: &'a Round,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub hypothesis: String,
    pub result: String,
    pub steps: usize,
    pub duration_ms: u64,
    pub spent: Spent,
}

impl Round {
    /// One whose cost, if it has any, cannot be told from that of others beside it.
    pub fn free(hypothesis: &str, result: String, steps: usize, began: Instant) -> Self {
        let duration_ms = began.elapsed().as_millis() as u64;
        Self { hypothesis: hypothesis.into(), result, steps, duration_ms, spent: Spent::default() }
    }
}

/// A search, a round or an explorer.
#[derive(Default, Serialize)]
pub struct Try {
    #[serde(skip)]
    lane: usize,
    title: String,
    hypothesis: String,
    actions: Vec<String>,
    gate: Vec<GateCheck>,
    /// Nothing while it is under way.
    ending: Option<Round>,
}

#[derive(Serialize)]
struct GateCheck {
    held: bool,
    text: String,
}

#[derive(Default, Serialize)]
pub struct Journal(Vec<Try>);

impl HealEvent<'_> {
    /// For a terminal or a log, which hear only of what models do.
    pub fn line(&self) -> Option<String> {
        let is_models = |title: &&str| !title.starts_with("Search");
        match self {
            Self::Begun { hypothesis: "", .. }
            | Self::Stepped(_)
            | Self::Proving
            | Self::Gated { .. } => None,
            Self::Acted { line, .. } => Some((*line).to_owned()),
            Self::Begun { title, hypothesis, .. } => {
                is_models(title).then(|| format!("{}: {hypothesis}", title.to_lowercase()))
            }
            Self::Ended { title, round, .. } => {
                is_models(title).then(|| format!("{}: {}", title.to_lowercase(), round.result))
            }
        }
    }
}

pub fn log_progress(event: HealEvent) {
    event.line().inspect(|line| tracing::info!("{line}"));
}

impl Journal {
    pub fn note(&mut self, event: HealEvent) {
        match event {
            HealEvent::Begun { lane, title, hypothesis } => {
                let begun = self.open(lane);
                (begun.title, begun.hypothesis) = (title.into(), hypothesis.into());
            }
            HealEvent::Acted { lane, line } => self.act(lane, line),
            HealEvent::Stepped(line) => self.act(0, line),
            HealEvent::Proving => {}
            HealEvent::Gated { held, refusal } => {
                let check = |held, text: &str| GateCheck { held, text: text.into() };
                let checks = held.iter().map(|text| check(true, text));
                self.open(0).gate = checks.chain(refusal.map(|text| check(false, text))).collect();
            }
            HealEvent::Ended { lane, title, round } => {
                let ended = self.open(lane);
                (ended.title, ended.hypothesis) = (title.into(), round.hypothesis.clone());
                ended.ending = Some(round.clone());
            }
        }
    }

    fn act(&mut self, lane: usize, line: &str) {
        let actions = &mut self.open(lane).actions;
        actions.extend((actions.len() < MOST_ACTIONS).then(|| line.to_owned()));
    }

    /// The one that is under way in a lane.
    fn open(&mut self, lane: usize) -> &mut Try {
        let place = self.0.iter().position(|it| it.lane == lane && it.ending.is_none());
        let place = place.unwrap_or_else(|| {
            self.0.push(Try { lane, title: "Round 1".into(), ..Try::default() });
            self.0.len() - 1
        });
        &mut self.0[place]
    }
}
