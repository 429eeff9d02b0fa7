//! Which writes a heal lets out. Each is held before it is sent, and compared with the green run's.

mod licence;

use std::sync::Arc;

use self::licence::Licence;
use super::moved_page::is_same_page;
use crate::browser::{Hold, SentWrite};
use crate::meaning::Sense;
use crate::replay::Attempt;
use crate::run::{Baseline, Element, Fingerprint, Write};
use crate::skill::Flow;

/// What the green run wrote, step by step, and the pages that have moved since.
pub struct Ledger<'a> {
    /// As it was before the patch.
    pub flow: &'a Flow,
    baseline: &'a Baseline,
    moves: Vec<(String, String)>,
    /// The other writes that the teacher has allowed.
    leaves: Vec<Write>,
    is_distrustful: bool,
}

/// What a patch did to the step that is about to act.
pub enum Standing<'a> {
    Unchanged,
    /// With the words of the old control, and the new control.
    Moved(&'a str, &'a Element),
    Added(Option<&'a Element>),
}

impl<'a> Ledger<'a> {
    pub fn new(flow: &'a Flow, baseline: &'a Baseline) -> Self {
        Self { flow, baseline, moves: Vec::new(), leaves: Vec::new(), is_distrustful: false }
    }

    pub fn with_leaves(self, leaves: Vec<Write>) -> Self {
        Self { leaves, ..self }
    }

    /// Once a model has led the way, even a step that is as written may be on another page.
    pub fn distrust(&mut self) {
        self.is_distrustful = true;
    }

    /// `index` is a place among the skill's steps before the patch.
    pub fn green(&self, skill: &str, index: usize) -> Option<&'a Fingerprint> {
        self.baseline
            .get(&(skill.to_owned(), self.flow.get(skill)?.steps.keys().into_iter().nth(index)?))
    }

    /// Where the green run's links led, and what they said.
    pub fn links(&self) -> Vec<(&'a str, &'a str)> {
        let sightings = self.baseline.values().flat_map(|green| green.sightings.iter().flatten());
        let links = sightings.flat_map(|seen| {
            seen.rivals
                .iter()
                .map(|rival| (&rival.href, &rival.name))
                .chain([(&seen.element.href, &seen.element.name)])
        });
        links
            .filter(|(href, _)| !href.is_empty())
            .map(|(href, name)| (href.as_str(), name.as_str()))
            .collect()
    }

    /// Notes where the step that was just taken led, if that is not where it used to.
    pub fn note_arrival(&mut self, attempt: &Attempt, skill: &str, index: usize) {
        let Some(green) = self.green(skill, index) else { return };
        let old = green.arrival.as_ref();
        // A form that now posts to another page may have met a review, and still owe its write.
        let was_posted_to = |path: &str| green.writes.iter().any(|write| write.path == path);
        let new = attempt.performed().last().and_then(|step| step.fingerprint.arrival.as_ref());
        self.moves.extend(
            old.zip(new)
                .filter(|(old, new)| old.path != new.path)
                .filter(|(old, new)| !was_posted_to(&old.path) || is_same_page(old, new))
                .map(|(old, new)| (old.path.clone(), new.path.clone())),
        );
    }

    /// The green run's writes, up to and with this step, that this run has not sent.
    pub fn owed(&self, attempt: &Attempt, skill: &str, index: usize) -> Vec<Write> {
        let mut sent = sent_writes(attempt);
        let green = (0..=index)
            .filter_map(|index| self.green(skill, index))
            .flat_map(|green| &green.writes);
        let is_owed = |write: &&Write| {
            sent.iter()
                .position(|sent| self.is_same_request(write, sent))
                .map(|found| sent.remove(found))
                .is_none()
        };
        green.filter(is_owed).cloned().collect()
    }

    /// The green run's writes in the steps that press something, or else in the others, in order.
    fn green_writes(&self, by_presses: bool) -> Vec<&'a Write> {
        let mut writes = Vec::new();
        for skill in self.flow.skills() {
            let steps = skill.steps.all().enumerate();
            let steps = steps.filter(|(_, step)| step.action.presses() == by_presses);
            let greens = steps.filter_map(|(index, _)| self.green(&skill.name, index));
            writes.extend(greens.flat_map(|green| &green.writes));
        }
        writes
    }

    /// Whether a step's green write only fell into its time, as a page's timer saving preferences.
    /// The page must have sent all of it unasked: when green, or among the `earlier` writes of this
    /// run. A write that carries an input, or that no later press follows up, is always the step's.
    fn is_coincidence(&self, skill: &str, index: usize, write: &Write, earlier: &[&Write]) -> bool {
        let covers = |other: &&Write| {
            self.is_same_request(write, other)
                && write.fields.iter().all(|(name, value)| other.fields.get(name) == Some(value))
        };
        let steps = self.flow.get(skill).map_or(&[][..], |skill| &skill.steps.main);
        let pressed_later =
            steps.iter().enumerate().skip(index + 1).filter(|(_, step)| step.action.presses());
        let is_followed = pressed_later
            .filter_map(|(later, _)| self.green(skill, later))
            .any(|green| green.writes.iter().any(|later| !self.is_same_request(write, later)));
        is_followed
            && write.fields.keys().any(|name| !name.is_empty() && !is_plumbing(name))
            && !write.fields.values().any(|value| is_input(value))
            && self.green_writes(true).into_iter().filter(covers).count() == 1
            && self.green_writes(false).iter().chain(earlier).any(covers)
    }

    /// The last write that the step itself caused when green. `first` is its place in this trace.
    pub fn caused(
        &self,
        skill: &str,
        index: usize,
        sent: &[SentWrite],
        first: usize,
    ) -> Option<&'a Write> {
        let earlier: Vec<&Write> =
            sent.iter().filter(|sent| sent.step < first).map(|sent| &sent.write).collect();
        let mut writes = self.green(skill, index)?.writes.iter();
        writes
            .rfind(|write| write.succeeded() && !self.is_coincidence(skill, index, write, &earlier))
    }

    pub fn is_same_request(&self, green: &Write, new: &Write) -> bool {
        green.method == new.method && (green.path == new.path || self.moved(green).path == new.path)
    }

    fn moved(&self, green: &Write) -> Write {
        let follow = |(old, new): &(String, String)| {
            let rest = green
                .path
                .strip_prefix(old.trim_end_matches('/'))
                .filter(|rest| old.len() > 1 && (rest.is_empty() || rest.starts_with('/')))?;
            Some(format!("{}{rest}", new.trim_end_matches('/')))
        };
        Write {
            path: self.moves.iter().rev().find_map(follow).unwrap_or_else(|| green.path.clone()),
            ..green.clone()
        }
    }

    /// Holds the writes of the step that comes next. For an added step, `index` is the place of
    /// the one that it stands before.
    pub fn hold(&self, attempt: &Attempt, skill: &str, index: usize, standing: &Standing) {
        let green = self.green(skill, index);
        let (old_words, control, own) = match standing {
            Standing::Unchanged => {
                ("", None, green.map(|green| green.writes.clone()).unwrap_or_default())
            }
            Standing::Moved(words, control) => (
                *words,
                Some(*control),
                green.map(|green| green.writes.clone()).unwrap_or_default(),
            ),
            Standing::Added(control) => ("", *control, self.owed(attempt, skill, index)),
        };
        let licence = Licence {
            is_unchanged: matches!(standing, Standing::Unchanged),
            is_added: matches!(standing, Standing::Added(_)),
            is_distrustful: self.is_distrustful,
            leaves: self.leaves.clone(),
            has_green_run: green.is_some(),
            own: own.iter().flat_map(|write| [write.clone(), self.moved(write)]).collect(),
            background: self.green_writes(false).into_iter().cloned().collect(),
            known: self.baseline.values().flat_map(|green| green.writes.clone()).collect(),
            led_to: green.and_then(|green| Some(green.arrival.as_ref()?.path.clone())),
            already_sent: sent_writes(attempt),
            old_words: old_words.to_owned(),
            new_words: control.map(Element::words).unwrap_or_default(),
        };
        attempt.traffic.lock().hold =
            Some(Arc::new(move |write: &Write| licence.refusal(write)) as Hold);
    }
}

fn sent_writes(attempt: &Attempt) -> Vec<Write> {
    attempt
        .traffic
        .lock()
        .writes()
        .into_iter()
        .filter(|sent| sent.withheld.is_none())
        .map(|sent| sent.write)
        .collect()
}

/// The writes since the step at this place in the trace.
pub fn writes_since(attempt: &Attempt, first: usize) -> Vec<SentWrite> {
    attempt.traffic.lock().writes().into_iter().filter(|sent| sent.step >= first).collect()
}

/// What a request asks for, by its method and its address.
pub fn asks(write: &Write) -> Sense {
    let method = write.method.replace("POST", "").replace("PUT", "").to_lowercase();
    Sense::of(&format!("{method} {}", write.path)).known()
}

/// Fields that frameworks add, and that say nothing about what is asked for.
fn is_plumbing(field: &str) -> bool {
    let field = field.to_lowercase();
    field.starts_with('_')
        || ["csrf", "token", "nonce", "step", "next", "redirect", "return", "continue"]
            .iter()
            .any(|word| field.contains(word))
}

fn is_input(value: &str) -> bool {
    value.contains("{{") || value.contains("[secret:")
}
