//! Which writes a heal lets out. Each is held before it is sent, and compared with the green run's.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::browser::{Hold, SentWrite};
use crate::meaning::{Relation, Sense, relation};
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

/// What one step may send.
#[derive(Default)]
struct Licence {
    is_unchanged: bool,
    is_added: bool,
    is_distrustful: bool,
    leaves: Vec<Write>,
    has_green_run: bool,
    /// The step's own writes when green. For an added step, those around it that are still owed.
    own: Vec<Write>,
    /// What pages sent by themselves when green.
    background: Vec<Write>,
    /// Every write of the green run.
    known: Vec<Write>,
    /// The page that the step led to when green.
    led_to: Option<String>,
    already_sent: Vec<Write>,
    old_words: String,
    new_words: String,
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
        let old = self.green(skill, index).and_then(|green| green.arrival.as_ref());
        let new = attempt.performed().last().and_then(|step| step.fingerprint.arrival.as_ref());
        self.moves.extend(
            old.zip(new)
                .filter(|(old, new)| old.path != new.path)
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

impl Licence {
    fn refusal(&self, write: &Write) -> Option<String> {
        if self.leaves.iter().any(|allowed| allowed.is_like(write)) {
            return None;
        }
        let is_same_place =
            |green: &&Write| green.method == write.method && green.path == write.path;
        let twins: Vec<&Write> = self.own.iter().filter(is_same_place).collect();
        if !twins.is_empty() {
            let faults: Option<Vec<String>> =
                twins.iter().map(|green| self.other_content(green, write)).collect();
            return faults.map(|faults| format!("it would send {write} with {}", faults[0]));
        }
        if self.background.iter().any(|green| is_same_place(&green)) {
            return None;
        }
        let (asked, meant) = (asks(write), Sense::of(&self.old_words));
        let contradicts =
            |before: &Sense| asked.adds_harm_to(before) || asked.is_detour_from(before);
        let is_sound = |green: &&Write| !contradicts(&asks(green).with(&meant));
        let allowed = if self.is_unchanged && self.is_distrustful {
            is_consent(write)
        } else if self.is_unchanged {
            self.own.is_empty() || self.own.iter().any(|green| is_sound(&green))
        } else if self.is_added {
            let flow =
                self.known.iter().map(asks).fold(Sense::default(), |all, one| all.with(&one));
            self.is_plain_next(write) && !asked.is_harmful() && !asked.is_detour_from(&flow)
                || is_consent(write)
        } else {
            let has_same_meaning = self.has_same_meaning(if self.has_green_run {
                self.own.first()
            } else {
                Some(write)
            });
            let has_same_fields = |green: &Write| {
                let names = |write: &Write| {
                    write
                        .fields
                        .keys()
                        .filter(|name| !is_plumbing(name))
                        .cloned()
                        .collect::<BTreeSet<_>>()
                };
                let earlier: BTreeSet<String> = self.already_sent.iter().flat_map(names).collect();
                let (old, new) = (names(green), names(write));
                new.is_subset(&old)
                    && old.difference(&new).all(|name| earlier.contains(name))
                    && self.other_content(green, write).is_none()
            };
            // A link that became a form's button asks for what the link asked for.
            let is_the_links = self.led_to.as_ref() == Some(&write.path)
                && write.fields.keys().all(|name| is_plumbing(name));
            let is_its_like = is_the_links || self.own.iter().filter(is_sound).any(has_same_fields);
            let is_unopposed = !self.is_distrustful && !contradicts(&meant);
            has_same_meaning && if self.has_green_run { is_its_like } else { is_unopposed }
        };
        (!allowed).then(|| match self.own.first() {
            Some(green) => format!("it would send {write}, where the green run sent {green}"),
            None => format!("it would send {write}, which no green run has sent there"),
        })
    }

    /// A control may lose words, or gain those of the request, and no others: "Add to
    /// subscription" is not "Add to cart".
    fn has_same_meaning(&self, request: Option<&Write>) -> bool {
        let meant =
            Sense::of(&format!("{} {}", self.old_words, request.map_or("", |write| &write.path)));
        match relation(&self.old_words, &self.new_words) {
            Relation::Akin => meant.includes(&Sense::of(&self.new_words)),
            related => related == Relation::Same,
        }
    }

    /// How a request to the green run's address asks for something else.
    fn other_content(&self, green: &Write, write: &Write) -> Option<String> {
        let carriers = |write: &Write, value: &str| -> Vec<String> {
            write
                .fields
                .iter()
                .filter(|(_, carried)| carried.contains(value))
                .map(|(name, _)| name.clone())
                .collect()
        };
        // Two buttons of one form differ by a field of their own.
        let is_novel = |name: &&String| {
            !is_plumbing(name)
                && !green.fields.contains_key(*name)
                && !is_input(&write.fields[*name])
        };
        let is_another_control =
            !self.is_unchanged && !self.is_added && !self.has_same_meaning(Some(green));
        if let Some(name) = write.fields.keys().find(is_novel).filter(|_| is_another_control) {
            return Some(format!("a new field, `{name}`"));
        }
        green.fields.iter().filter(|(_, value)| !value.is_empty()).find_map(|(name, value)| {
            if !is_input(value) {
                return write
                    .fields
                    .get(name)
                    .filter(|now| *now != value)
                    .map(|now| format!("`{name}` as \"{now}\", not \"{value}\""));
            }
            let (before, now) = (carriers(green, value), carriers(write, value));
            let is_renamed = !write.fields.contains_key(name)
                && now.iter().any(|now| !green.fields.contains_key(now));
            let went_earlier = now.is_empty()
                && !write.fields.contains_key(name)
                && self.already_sent.iter().any(|sent| !carriers(sent, value).is_empty());
            // A form split in two may post its first half to the same address.
            let comes_later = now.is_empty() && !write.fields.contains_key(name) && self.is_added;
            let is_kept = now.iter().any(|now| before.contains(now))
                || is_renamed
                || went_earlier
                || comes_later;
            (!is_kept).then(|| {
                now.first().map_or_else(
                    || format!("no {value} in `{name}`"),
                    |now| format!("{value} in `{now}`, not in `{name}`"),
                )
            })
        })
    }

    /// "Next" in the flow's own form: it sends nothing but what the flow sends anyway.
    fn is_plain_next(&self, write: &Write) -> bool {
        let is_own = |(name, value): (&String, &String)| {
            is_plumbing(name)
                || is_input(value)
                || self.known.iter().any(|green| green.fields.contains_key(name))
        };
        Sense::of(&self.new_words).is_plainly(&["next", "decline"])
            && write.fields.iter().all(is_own)
    }
}

/// The answer to a cookie banner changes nothing of the user's.
fn is_consent(write: &Write) -> bool {
    let path = write.path.to_lowercase();
    ["consent", "cookie", "gdpr"].iter().any(|word| path.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn post(path: &str, fields: &[(&str, &str)]) -> Write {
        let fields =
            fields.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        Write { method: "POST".into(), path: path.into(), fields, status: None }
    }

    fn moved_to(control: &str) -> Licence {
        let own = vec![post("/book", &[("guest", "{{ name }}"), ("note", ""), ("action", "book")])];
        Licence {
            has_green_run: true,
            own,
            old_words: "Book".into(),
            new_words: control.into(),
            ..Licence::default()
        }
    }

    #[test]
    fn a_moved_step_sends_the_green_request_or_its_like() {
        let fields = [("guest", "{{ name }}"), ("note", ""), ("action", "book")];
        for (control, write, allowed) in [
            ("Anything", post("/book", &fields), true),
            ("Reserve", post("/api/v2/stays", &fields), true),
            ("Anything", post("/api/v2/stays", &fields), false),
            ("Book", post("/waitlist", &fields), false),
            ("Book a tasting", post("/tastings", &fields), false),
            ("Book a tasting", post("/book", &[("guest", "{{ name }}"), ("tasting", "")]), false),
            ("Book", post("/api/v2/stays", &[("guest", "{{ name }}"), ("insurance", "")]), false),
            ("Book", post("/book", &[("guest", "{{ name }}"), ("action", "cancel")]), false),
            ("Book", post("/book", &[("note", "{{ name }}")]), false),
        ] {
            assert_eq!(
                moved_to(control).refusal(&write).is_none(),
                allowed,
                "{control}: {write:?}"
            );
        }
    }

    #[test]
    fn an_added_step_sends_only_a_plain_next() {
        let added = |control: &str| Licence {
            is_added: true,
            new_words: control.into(),
            ..Licence::default()
        };
        let half = post("/book/step-1", &[("guest", "{{ name }}"), ("csrf", "")]);
        assert_eq!(added("Next").refusal(&half), None);
        assert!(added("Join waitlist").refusal(&half).is_some());
        assert!(added("Continue").refusal(&post("/extras", &[("insurance", "")])).is_some());
        assert!(added("Continue").refusal(&post("/pay", &[])).is_some());
    }
}
