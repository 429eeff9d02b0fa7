//! Replays a patched flow as written, and watches what the patch brought in: each new element
//! before it is touched, each write before it is sent, each read's anchor.

use futures::future::BoxFuture;

use super::detour::Departure;
use super::{Author, objection_to_model};
use crate::browser::Patience;
use crate::heal::effect::{Ledger, Standing};
use crate::heal::identity::{is_same_news, lost_anchor, objection_to_search, other_anchor};
use crate::heal::moved_page::is_same_page;
use crate::heal::patch::{Aim, SkillPatch};
use crate::meaning::{Relation, relation};
use crate::replay::{Attempt, Attempted, StepCursor, StepDriver};
use crate::run::{Element, ElementSnapshot, Fingerprint, Halt, Trouble};
use crate::skill::{Action, ElementKind, Part, Step, Wait};

pub struct Prover<'a> {
    ledger: Ledger<'a>,
    patches: &'a [SkillPatch],
    author: Author,
    /// For the control run.
    left_out: Option<&'a Decisive>,
    is_past_left_out: bool,
    taken: Vec<Taken<'a>>,
    findings: Findings,
}

/// The last step that sent a write.
#[derive(Clone)]
pub struct Decisive {
    skill: String,
    /// Its place in the patched skill.
    index: usize,
    pub action: String,
    pub is_changed: bool,
    /// It sent what the green run sent, with success.
    pub repeats_green_write: bool,
}

#[derive(Default)]
pub struct Findings {
    /// Why the run proves nothing, though it may have passed.
    pub fault: Option<String>,
    pub decisive: Option<Decisive>,
    pub moves_a_read: bool,
    /// Every read was seen by a green run, under the anchor that it has now.
    pub reads_are_anchored: bool,
    pub notes: Vec<String>,
}

struct Taken<'a> {
    skill: String,
    index: usize,
    /// Its place before the patch.
    origin: Option<usize>,
    part: Part,
    action: Action,
    /// Its place in the trace.
    first: usize,
    green: Option<&'a Fingerprint>,
    is_added: bool,
    is_moved: bool,
    is_optional: bool,
    /// It presses something, or the step that it replaces did.
    pressed: bool,
}

impl StepDriver for Prover<'_> {
    fn take<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        cursor: StepCursor<'a>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(self.watch(attempt, cursor))
    }

    fn wants_evidence(&self) -> bool {
        self.author == Author::Model
    }
}

impl<'a> Prover<'a> {
    /// The ledger is that of the flow before the patches.
    pub fn new(
        ledger: Ledger<'a>,
        patches: &'a [SkillPatch],
        author: Author,
        left_out: Option<&'a Decisive>,
    ) -> Self {
        let findings = Findings { reads_are_anchored: true, ..Findings::default() };
        Self {
            ledger,
            patches,
            author,
            left_out,
            is_past_left_out: false,
            taken: Vec::new(),
            findings,
        }
    }

    async fn watch(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<(), Halt> {
        let skill = cursor.skill.name.as_str();
        if self
            .left_out
            .is_some_and(|decisive| decisive.skill == skill && decisive.index == cursor.index)
        {
            self.is_past_left_out = true;
            return Ok(());
        }
        let origins =
            self.patches.iter().find(|patch| patch.skill == skill).map(|patch| &patch.origins);
        let origin = origins.map_or(Some(cursor.index), |origins| origins[cursor.index]);
        let was = origin.and_then(|origin| self.ledger.flow.get(skill)?.steps.all().nth(origin));
        let green = origin.and_then(|origin| self.ledger.green(skill, origin));
        let is_moved = was.is_some_and(|was| was != cursor.step);

        if self.author == Author::Model && (is_moved || was.is_none()) {
            self.ledger.distrust();
        }
        self.check_dropped(attempt, cursor).await?;

        let deadline = attempt.deadline(cursor.step);
        let patience = if cursor.step.optional || self.is_past_left_out {
            Patience::until_settled(deadline)
        } else {
            Patience::until(deadline)
        };
        let is_watched =
            (is_moved || was.is_none() || matches!(cursor.step.action, Action::Read(_)))
                && !attempt.is_excused(cursor.step).await?;
        let (mut control, mut old_words) = (None, String::new());
        for (which, target) in
            cursor.step.action.targets().iter().enumerate().filter(|_| is_watched)
        {
            let action = attempt.render(cursor.step)?.action;
            let Ok(now) = attempt
                .sight(&action, which, if which == 0 { patience } else { Patience::none() })
                .await
            else {
                continue;
            };
            let old_target = was.and_then(|was| was.action.targets().into_iter().nth(which));
            let seen = green.and_then(|green| green.snapshot(which));
            let meant = seen.cloned().or_else(|| ElementSnapshot::imagine(was?, which));
            let has_moved = old_target.as_ref() != Some(target);
            let mut reason =
                self.judge(cursor, which, meant.as_ref(), seen.is_some(), has_moved, &now.element);
            if self.author == Author::Model && has_moved {
                let (contract, action) = (&cursor.skill.contract, &cursor.step.action);
                reason = match which {
                    0 => {
                        objection_to_model(contract, meant.as_ref().zip(was), action, &now.element)
                    }
                    _ => meant.as_ref().and_then(|meant| other_anchor(meant, &now.element)),
                };
            }
            if let Some(reason) = reason.filter(|_| self.left_out.is_none()) {
                attempt.blame(cursor);
                return Err(Trouble::Declined(reason).into());
            }
            if which == 0 {
                (old_words, control) = (
                    meant.map(|meant| meant.element.words()).unwrap_or_default(),
                    Some(now.element),
                );
            }
        }

        let unseen = Element::default();
        let standing = match was {
            None => Standing::Added(control.as_ref()),
            Some(_) if is_moved && !cursor.step.action.targets().is_empty() => {
                Standing::Moved(&old_words, control.as_ref().unwrap_or(&unseen))
            }
            Some(_) => Standing::Unchanged,
        };
        let following = origins.and_then(|origins| {
            origins[cursor.index..].iter().flatten().min().or(origins.iter().flatten().max())
        });
        self.ledger.hold(
            attempt,
            skill,
            origin.or(following.copied()).unwrap_or_default(),
            &standing,
        );
        let (first, action) = (attempt.performed().len(), cursor.step.action.clone());
        self.taken.push(Taken {
            skill: skill.to_owned(),
            index: cursor.index,
            origin,
            part: cursor.part,
            action,
            first,
            green,
            is_added: was.is_none(),
            is_moved,
            is_optional: cursor.step.optional,
            pressed: was.unwrap_or(cursor.step).action.presses(),
        });
        if self.is_past_left_out && !cursor.step.optional && cursor.step.unless.is_none() {
            return attempt.perform(cursor, cursor.step, patience).await;
        }
        let mut departure = None;
        if self.author == Author::Model && self.left_out.is_none() && was == Some(cursor.step) {
            let is_added = origins.is_some_and(|it| it.get(cursor.index + 1) == Some(&None));
            let added = cursor.skill.steps.all().nth(cursor.index + 1).filter(|_| is_added);
            departure = Departure::note(attempt, green, added).await?;
        }
        attempt.take_as_written(cursor).await?;
        departure.map_or(Ok(()), |it| it.check_arrival(attempt, cursor.step))?;
        origin.inspect(|origin| self.ledger.note_arrival(attempt, skill, *origin));
        if (is_moved || was.is_none()) && cursor.step.action.presses() && attempt.page().is_ok() {
            // A write that a timer sends still has to meet this step's hold.
            attempt.page()?.settle(attempt.deadline(cursor.step)).await?;
        }
        Ok(())
    }

    /// A model must not go round a control that is still there, but dead or disabled.
    async fn check_dropped(
        &self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<(), Halt> {
        let dropped = || -> Option<&Step> {
            let patch = self.patches.iter().find(|patch| patch.skill == cursor.skill.name)?;
            let next = (*patch.origins.get(cursor.index.checked_sub(1)?)?)? + 1;
            let is_dropped = patch.aim == Aim::Heal && !patch.origins.contains(&Some(next));
            let step = self.ledger.flow.get(&patch.skill)?.steps.all().nth(next)?;
            (is_dropped && self.author == Author::Model && step.action.presses()).then_some(step)
        };
        let Some(step) = dropped().filter(|_| self.left_out.is_none()) else { return Ok(()) };
        let Some(target) = attempt.render(step)?.action.targets().into_iter().next() else {
            return Ok(());
        };
        let patience = Patience::until_settled(attempt.deadline(step));
        if attempt.page()?.expect_any(&target, patience).await.is_err() {
            return Ok(());
        }
        attempt.blame(cursor);
        let reason =
            format!("the patch goes round `{}`, whose control is still there", step.action);
        Err(Trouble::Declined(reason).into())
    }

    /// Why the step may not go on with this element. `is_seen` is false if `meant` is imagined.
    fn judge(
        &mut self,
        cursor: StepCursor,
        which: usize,
        meant: Option<&ElementSnapshot>,
        is_seen: bool,
        has_moved: bool,
        now: &Element,
    ) -> Option<String> {
        let (action, kind) = (&cursor.step.action, cursor.step.action.kind_of(which));
        let Some(meant) = meant else {
            return (action.presses() && now.does().is_harmful())
                .then(|| format!("{now} deletes, pays or signs out, and a heal never adds that"));
        };
        if has_moved && matches!(action, Action::Wait(Wait::Visible(_))) {
            return (!is_same_news(&meant.element, now, false))
                .then(|| format!("{now} does not say what {} said", meant.element));
        }
        let Action::Read(read) = action else {
            return (has_moved && kind != ElementKind::Text)
                .then(|| objection_to_search(meant, now, kind))
                .flatten();
        };
        if kind != ElementKind::Text {
            return has_moved.then(|| objection_to_search(meant, now, kind)).flatten();
        }
        let is_in_record = read.all
            || which > 0
            || action.targets()[0]
                .chain()
                .any(|link| link.nth.is_some() || link.has_text.is_some())
                && !now.record.is_empty();
        let lost = lost_anchor(meant, now, is_in_record);
        let anchor = if meant.element.has_caption() && !is_in_record {
            &meant.element.caption
        } else {
            &meant.element.heading
        };
        self.findings.moves_a_read |= has_moved;
        self.findings.reads_are_anchored &=
            is_seen && lost.is_none() && (!anchor.is_empty() || !has_moved);
        if has_moved && which == 0 && !anchor.is_empty() && lost.is_none() {
            self.findings
                .notes
                .push(format!("Anchor: `{}` is still read under \"{anchor}\".", read.into));
        }
        let reason = if has_moved { lost } else { other_anchor(meant, now) };
        reason.map(|reason| format!("`{}` would be read from {now}, and {reason}", read.into))
    }

    pub fn findings(mut self, attempted: &Attempted) -> Findings {
        let last_green_write = self.taken.iter().rposition(|step| {
            step.part == Part::Main
                && step.pressed
                && step.green.is_some_and(|green| !green.writes.is_empty())
        });
        for (place, step) in self.taken.iter().enumerate() {
            let until = |next: Option<&Taken>| next.map_or(usize::MAX, |next| next.first);
            let between = |end: usize| {
                attempted.writes.iter().filter(move |sent| (step.first..end).contains(&sent.step))
            };
            let own: Vec<_> = between(until(self.taken.get(place + 1))).collect();
            for (sent, reason) in
                own.iter().filter_map(|sent| Some((sent, sent.withheld.as_ref()?)))
            {
                match step.is_added && step.is_optional {
                    true => self.findings.notes.push(format!("Effect: `{}` also sends {}. It was held back here, and will go out once the patch is in use.", step.action, sent.write)),
                    false => self.findings.fault = Some(format!("`{}` was stopped before it acted: {reason}", step.action)),
                }
            }

            // A write may now come a step or two later, after a page of review.
            let next_press = self.taken[place + 1..]
                .iter()
                .find(|later| later.action.presses() && !later.is_added);
            let went_out: Vec<_> =
                between(until(next_press)).filter(|sent| sent.write.succeeded()).collect();
            let green_write = step.origin.filter(|_| step.pressed).and_then(|origin| {
                self.ledger.caused(&step.skill, origin, &attempted.writes, step.first)
            });
            let was_done = attempted
                .performed
                .get(step.first)
                .is_some_and(|performed| performed.record.result == "done");
            match (green_write, went_out.last()) {
                (Some(green), None)
                    if was_done && (step.is_moved || Some(place) == last_green_write) =>
                {
                    self.findings.fault = Some(format!(
                        "`{}` sends no successful write, where the green run sent {green}",
                        step.action
                    ));
                }
                (Some(green), Some(sent)) if step.is_moved => {
                    let kin =
                        if (&green.method, &green.path) == (&sent.write.method, &sent.write.path) {
                            "as the green run did".to_owned()
                        } else {
                            format!("with the fields of the green run's {green}")
                        };
                    self.findings
                        .notes
                        .push(format!("Effect: `{}` sends {}, {kin}.", step.action, sent.write));
                }
                _ => {}
            }
            if self.author == Author::Search && self.findings.fault.is_none() {
                self.findings.fault = went_astray(step, attempted);
            }

            let wrote = own.iter().any(|sent| sent.withheld.is_none()) && !step.is_optional;
            if wrote
                && step.part == Part::Main
                && (step.action.presses()
                    || step.action.sets_a_value()
                    || matches!(step.action, Action::Http(_)))
            {
                let green =
                    green_write.or_else(|| self.taken[last_green_write?].green?.writes.last());
                self.findings.decisive = Some(Decisive {
                    skill: step.skill.clone(),
                    index: step.index,
                    action: step.action.to_string(),
                    is_changed: step.is_moved || step.is_added,
                    repeats_green_write: green.is_some_and(|green| {
                        own.iter().any(|sent| {
                            sent.write.succeeded()
                                && self.ledger.is_same_request(green, &sent.write)
                        })
                    }),
                });
            }
        }
        self.findings
    }
}

/// A link that was taken on its looks alone has to lead where the old one led.
fn went_astray(step: &Taken, attempted: &Attempted) -> Option<String> {
    let (green, now) = (
        step.green.filter(|_| step.is_moved && step.action.presses())?,
        &attempted.performed.get(step.first)?.fingerprint,
    );
    let (old, new) = (&green.snapshot(0)?.element, &now.snapshot(0)?.element);
    let (meant, came) = (green.arrival.as_ref()?, now.arrival.as_ref()?);
    let is_vouched_for = relation(&old.words(), &new.words()) >= Relation::Akin
        || !green.writes.is_empty()
        || old.shares_a_key_with(new) && (old.href.is_empty() || new.href.is_empty())
        || !old.href.is_empty() && old.href == new.href;
    (!is_vouched_for && !is_same_page(meant, came))
        .then(|| format!("{new} leads to {}, not to {}", came.path, meant.path))
}
