//! Keeps a plain run to the healer's rule where a selector has come to match other words: the
//! control has to do what it did, and a read has to keep its label.

use super::attempt::Attempt;
use super::driver::StepCursor;
use crate::browser::{Depth, Patience};
use crate::matching::{Doubt, Purpose, Verdict, Wanted, compare_kept};
use crate::run::{Fingerprint, Halt, Trouble};
use crate::skill::Action;
use crate::writes::{Reads, WritePolicy};

/// A control with other words, whose requests are being held.
pub(super) struct Suspect {
    element: String,
    /// The index in the trace of its step.
    step: usize,
    /// A field is vouched for only by the write that carries its value.
    is_field: bool,
    owes_a_write: bool,
}

impl Attempt<'_> {
    pub fn wanted(
        &self,
        step: &crate::skill::Step,
        which: usize,
        green: Option<&Fingerprint>,
    ) -> Option<Wanted> {
        Wanted::new(step, which, green, &|template| self.fill(template).unwrap_or_default())
    }

    /// Before the step acts. `action` is the step's, with its templates filled in.
    pub(super) async fn check_control(
        &mut self,
        cursor: StepCursor<'_>,
        action: &Action,
        patience: Patience,
    ) -> Result<(), Halt> {
        let baseline = self.mode.baseline;
        let Some(green) = baseline.get(&cursor.key()) else { return Ok(()) };
        let is_control = |wanted: &Wanted| {
            matches!(wanted.purpose, Purpose::Press | Purpose::Field | Purpose::Choice)
                && wanted.is_seen
                && wanted.target.is_blind_to_words()
                && action.needs_its_target()
        };
        let Some(wanted) = self.wanted(cursor.step, 0, Some(green)).filter(is_control) else {
            return Ok(());
        };
        let now = self.sight(action, 0, Depth::Glance, patience).await?;
        let element = now.element.to_string();
        let verdict = compare_kept(&wanted, &now.element, &now.siblings);
        let is_item = verdict == Verdict::Unsure(Doubt::OtherItem);
        match verdict {
            _ if now.matches != 1 => return Ok(()),
            Verdict::Same => return Ok(()),
            Verdict::Different(_) | Verdict::Unsure(Doubt::Graver) => {
                return Err(Trouble::Replaced(element).into());
            }
            Verdict::Unsure(_) => {}
        }
        let is_field = action.sets_a_value();
        // A later step that was edited since has no green write that could vouch for the field.
        let is_unknown =
            |key: &String| !baseline.contains_key(&(cursor.skill.name.clone(), key.clone()));
        if is_field && cursor.keys[cursor.index..].iter().any(is_unknown) {
            return Ok(());
        }
        let writes = baseline.values().flat_map(|green| green.writes.iter().cloned());
        let reads = baseline.values().flat_map(|green| green.reads.iter().cloned());
        let may_read = is_field || is_item || now.element.leads_where(wanted.element());
        self.traffic.lock().policy = Some(WritePolicy {
            own: if is_field {
                writes.clone().filter(|it| !it.is_unasked).collect()
            } else {
                green.own_requests()
            },
            expected: writes.filter(|write| write.is_unasked).collect(),
            reads: if may_read { Reads::Any } else { Reads::Only(reads.collect()) },
            ids_are_own: self.is_in_own_record(&now.element),
            trusts_pages: true,
            ..WritePolicy::default()
        });
        self.page()?.hold_frames(!is_item).await?;
        let (step, owes_a_write) = (self.performed.len() - 1, wanted.wrote && !is_field);
        self.suspect = Some(Suspect { element, step, is_field, owes_a_write });
        Ok(())
    }

    /// After the step has acted.
    pub(super) async fn check_effect(
        &mut self,
        action: &Action,
        patience: Patience,
    ) -> Result<(), Halt> {
        let Some(suspect) = self.suspect.take_if(|_| !action.is_passive()) else { return Ok(()) };
        self.page()?.settle(patience.deadline).await?;
        let (sent, is_proved) = {
            let traffic = self.traffic.lock();
            (traffic.sent(), traffic.policy.as_ref().is_some_and(|policy| policy.is_proved))
        };
        let held = sent.iter().find(|sent| sent.step >= suspect.step && sent.held.is_some());
        let fault = match held {
            Some(sent) => Some(format!("would lead to {}, which was held back", sent.request)),
            None if self.page()?.has_held_frames().await? => {
                Some("would send a WebSocket message".into())
            }
            None => (suspect.owes_a_write && !is_proved).then(|| "sends nothing".into()),
        };
        if fault.is_none() && suspect.is_field && !is_proved {
            self.suspect = Some(suspect);
            return Ok(());
        }
        let Some(fault) = fault else { return self.release().await };
        Err(Trouble::Replaced(format!("{}, which {fault},", suspect.element)).into())
    }

    /// Lets every request out again.
    pub async fn release(&mut self) -> Result<(), Halt> {
        self.suspect = None;
        let policy = self.traffic.lock().policy.take();
        match self.browser.as_ref().filter(|_| policy.is_some()) {
            Some(page) => page.hold_frames(false).await,
            None => Ok(()),
        }
    }

    /// Once a read has waited for the page.
    pub(super) async fn check_labels(
        &self,
        cursor: StepCursor<'_>,
        action: &Action,
    ) -> Result<(), Halt> {
        let green = self.mode.baseline.get(&cursor.key());
        let places = (0..action.targets().len()).filter(|_| matches!(action, Action::Read(_)));
        let reads: Vec<(usize, Wanted)> = places
            .filter_map(|which| Some((which, self.wanted(cursor.step, which, green)?)))
            .filter(|(_, it)| it.target.is_blind_to_words() && it.element().fixed_label().is_some())
            .collect();
        for (which, wanted) in reads {
            let now = match self.sight(action, which, Depth::Glance, Patience::none()).await {
                // The list is empty, or the value showed only for a moment.
                Err(Halt::Site(_)) => continue,
                now => now?,
            };
            if compare_kept(&wanted, &now.element, &now.siblings) != Verdict::Same {
                let (old, new) = (&wanted.element().caption, &now.element.caption);
                let found = format!("the value of \"{new}\", not of \"{old}\",");
                return Err(Trouble::Replaced(found).into());
            }
        }
        Ok(())
    }
}
