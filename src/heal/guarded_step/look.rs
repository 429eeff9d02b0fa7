//! Before a step acts: is each of its elements the one that it meant?

use super::doubts::{Awaits, question};
use super::secrets::misplaced_secret;
use super::{Guard, Outcome, Scrutiny, Taken, about};
use crate::browser::{Depth, Patience};
use crate::heal::patch::Author;
use crate::matching::{
    Doubt, Purpose, Reason, Record, Topic, Verdict, Wanted, compare, compare_kept, is_generated,
    reads_the_same,
};
use crate::replay::Attempt;
use crate::run::{Element, ElementSnapshot, Halt, Trouble};
use crate::skill::{Action, ElementKind, Property, Wait};
use crate::text::fold;

impl Guard<'_> {
    /// `Done` means that the step may act.
    pub(super) async fn look(
        &mut self,
        attempt: &Attempt<'_>,
        taken: &mut Taken,
        patience: Patience,
    ) -> Result<Outcome, Halt> {
        let action = attempt.render(&taken.step)?.action;
        if let (Action::Wait(Wait::Url { url }), true) = (&action, taken.is_changed) {
            return self.judge_address(attempt, taken, url).await;
        }
        let green = self.green_of(taken);
        for which in (0..action.subjects().len()).filter(|_| action.needs_its_target()) {
            let was_seen = green.is_some_and(|green| green.snapshot(which).is_some());
            let patience = if which == 0 { patience } else { Patience::none() };
            let mut now = match attempt.sight(&action, which, Depth::Close, patience).await {
                Ok(now) => now,
                Err(Halt::Site(_)) if self.may_be_absent(taken, which, was_seen) => continue,
                Err(Halt::Site(trouble)) if trouble.is_about_a_target() => {
                    return Ok(Outcome::Broken(which, trouble));
                }
                Err(halt) => return Err(halt),
            };
            // A list is the same in any order, so its old first item stands for it.
            let first = green.and_then(|it| it.snapshot(which)).filter(|it| it.matches > 1);
            if let Some(first) = first.filter(|it| now.items.contains(&it.element.text))
                && matches!(&action, Action::Read(read) if read.all)
            {
                now.element.text.clone_from(&first.element.text);
            }
            if now.matches > 1 && action.kind_of(0) != ElementKind::Text && which == 0 {
                let (count, first) = (now.matches, vec![now.element.to_string()]);
                return Ok(Outcome::Broken(0, Trouble::Ambiguous { count, first }));
            }
            if which == 0 {
                taken.about = about(&taken.skill, &taken.step, Some(&now.element));
                taken.element = Some(now.element.clone());
            }
            match self.judge(attempt, taken, which, &now).await {
                Outcome::Done => {}
                stopped => return Ok(stopped),
            }
        }
        Ok(Outcome::Done)
    }

    /// A last page has no pager, a record may lack a field, and some lists may be empty.
    fn may_be_absent(&self, taken: &Taken, which: usize, was_seen: bool) -> bool {
        let Action::Read(read) = &taken.step.action else { return false };
        if read.assert && taken.is_changed {
            return false;
        }
        let admits_empty =
            |skill: &std::sync::Arc<crate::skill::Skill>| skill.contract.admits_empty(&read.into);
        let may_be_empty =
            read.all && self.expected.flow.get(&taken.skill).is_some_and(admits_empty);
        which > read.fields.len() || !was_seen && (which > 0 || may_be_empty)
    }

    async fn judge(
        &mut self,
        attempt: &Attempt<'_>,
        taken: &mut Taken,
        which: usize,
        now: &ElementSnapshot,
    ) -> Outcome {
        let (new, is_full) = (&now.element, matches!(self.scrutiny, Scrutiny::Full));
        let was = taken.origin.and_then(|origin| self.written(&taken.skill, origin));
        let green = self.green_of(taken);
        let wanted = was.and_then(|was| attempt.wanted(was, which, green));
        let contract = self.contract(&taken.skill);
        let old = wanted.as_ref().map(Wanted::element);
        if let Some(reason) =
            misplaced_secret(contract, &taken.step.action, old, new).filter(|_| taken.is_changed)
        {
            return Outcome::Refused(reason);
        }
        let Some((was, wanted)) = was.zip(wanted) else {
            if let Some(objection) = self.objection_to_added(taken, new, &contract.goal) {
                return Outcome::Refused(objection);
            }
            let text = format!("The page marks {new} as consequential. May a new step call it?");
            let is_asked = new.is_consequential
                && self.doubt(attempt, text, &taken.about, Awaits::Person).await;
            return if is_asked { Outcome::Asked } else { Outcome::Done };
        };
        let is_now_an_option = matches!(was.action, Action::Select { .. } | Action::Fill { .. })
            && matches!(taken.step.action, Action::Click { .. } | Action::Check(_));
        let is_kept = taken.step.action.subjects().get(which) == Some(&wanted.target);
        if is_now_an_option && wanted.is_option_of_another(new) {
            return Outcome::Refused(format!("{new} {}", Reason::Neighbour));
        }
        let (wanted, verdict) =
            self.verdict(attempt, [&was.action, &taken.step.action], wanted, now, is_kept);
        if which == 0 {
            self.weigh_as_next(&wanted, now, &verdict);
            self.weigh_stand_in(attempt, taken, &wanted, new).await;
        }
        let is_control = wanted.purpose.is_control();
        let doubt = match verdict {
            Verdict::Same | Verdict::Unsure(_)
                if !is_kept && checks_its_target(&was.action, wanted.element(), new) =>
            {
                Doubt::Asserted
            }
            Verdict::Same => return Outcome::Done,
            Verdict::Unsure(Doubt::Graver) | Verdict::Different(_)
                if (!taken.is_changed || which > 0 && is_kept) && is_full =>
            {
                return Outcome::Broken(which, Trouble::Replaced(new.to_string()));
            }
            Verdict::Different(reason)
                if is_full || is_control && !matches!(self.scrutiny, Scrutiny::Control) =>
            {
                return Outcome::Refused(format!("{new} {reason}"));
            }
            Verdict::Different(_) => Doubt::Reworded,
            Verdict::Unsure(doubt) => doubt,
        };
        taken.doubt = taken.doubt.or(is_control.then_some(doubt));
        let number = taken.origin.unwrap_or_default() + 1;
        let asked = question(doubt, number, wanted.element(), new);
        let awaits = self.awaits(attempt, taken, doubt, (&was.action, &wanted), new);
        self.is_wary |= is_control && wanted.purpose != Purpose::Press;
        match awaits {
            Some(awaits)
                if self.doubt(attempt, asked, &taken.about, awaits).await
                    && awaits == Awaits::Person
                    && is_control =>
            {
                Outcome::Asked
            }
            _ => Outcome::Done,
        }
    }

    /// With what the element was compared to, which is an option if a list has become a choice.
    /// `is_kept` says that its target is as written.
    fn verdict(
        &mut self,
        attempt: &Attempt,
        [was, action]: [&Action; 2],
        wanted: Wanted,
        now: &ElementSnapshot,
        is_kept: bool,
    ) -> (Wanted, Verdict) {
        let new = &now.element;
        match (was, action) {
            (
                Action::Select { value, .. } | Action::Fill { value, .. },
                Action::Click { .. } | Action::Check(_),
            ) => {
                let option =
                    wanted.option(&attempt.masker().text(&attempt.fill(value).unwrap_or_default()));
                self.is_wary = true;
                let is_it = new
                    .unmasked
                    .iter()
                    .any(|it| attempt.fill(value).is_ok_and(|value| reads_the_same(it, &value)));
                let is_same = is_it && !sends_otherwise(option.element(), new);
                (option, Verdict::from((!is_same).then_some(Doubt::Reworded)))
            }
            (Action::Click { .. } | Action::Check(_), Action::Select { .. }) => {
                (Wanted { purpose: Purpose::Field, ..wanted }, Verdict::Unsure(Doubt::Reworded))
            }
            // An option's label need not be its value, and a text field takes anything.
            (Action::Select { .. }, Action::Fill { .. }) => {
                let verdict = match compare(&wanted, new, &now.siblings) {
                    Verdict::Same => Verdict::Unsure(Doubt::Reworded),
                    verdict => verdict,
                };
                (wanted, verdict)
            }
            (Action::Select { value: old, .. }, Action::Select { value, .. })
                if old != value && is_kept =>
            {
                (wanted, Verdict::Unsure(Doubt::Reworded))
            }
            _ => {
                // A click, unlike `check`, does not see to it that the choice was taken.
                self.is_wary |= matches!((was, action), (Action::Check(_), Action::Click { .. }));
                // What is only typed into a list of suggestions may be lost.
                self.is_wary |= wanted.is_seen
                    && new.role == "combobox"
                    && new.is_editable()
                    && wanted.element().role != new.role;
                let compare = if is_kept { compare_kept } else { compare };
                let wanted = self.after_last_step(wanted);
                let verdict = compare(&wanted, new, &now.siblings);
                (wanted, verdict)
            }
        }
    }

    /// What would settle a doubt about `new`. Nothing if it need not be kept.
    fn awaits(
        &self,
        attempt: &Attempt,
        taken: &Taken,
        doubt: Doubt,
        (was, wanted): (&Action, &Wanted),
        new: &Element,
    ) -> Option<Awaits> {
        let contract = self.contract(&taken.skill);
        let is_secret =
            taken.step.names().iter().any(|it| contract.input(it).is_some_and(|it| it.secret));
        match (doubt, wanted.purpose) {
            // A plain run would take it too, with its requests held.
            _ if !taken.is_changed => None,
            (Doubt::Asserted | Doubt::OtherTitle, _) => Some(Awaits::Person),
            (Doubt::Displaced, _) => None,
            (Doubt::Graver | Doubt::NeverSeen, _) if wanted.purpose.is_control() => {
                Some(Awaits::Person)
            }
            // What it does is weighed once it has been pressed.
            (_, Purpose::Press | Purpose::Pager) => None,
            (_, Purpose::Field) if is_secret && new.input_type != "password" => {
                Some(Awaits::Person)
            }
            // The list may have been there all along, beside a link that is now broken.
            (_, Purpose::Field)
                if was.presses() && wanted.element().clickable && !wanted.element().is_choice() =>
            {
                Some(Awaits::Write)
            }
            (_, Purpose::Field | Purpose::Choice) if sends_otherwise(wanted.element(), new) => {
                Some(Awaits::Request)
            }
            (_, Purpose::Field | Purpose::Choice) => Some(Awaits::Value),
            _ if self.proves_the_job(attempt, taken, wanted, new) => Some(Awaits::Job),
            _ => Some(Awaits::Person),
        }
    }

    /// With what the step before says of where the element is.
    pub fn after_last_step(&self, mut wanted: Wanted) -> Wanted {
        wanted.field_before = self.field_before(&wanted).cloned();
        // A record's menu is often drawn outside the record.
        let opener = self.taken.last().filter(|it| it.origin.is_none());
        let opener = opener.and_then(|it| it.element.as_ref());
        let has_opened_its_menu = opener.is_some_and(|it| it.is_item() && wanted.record.holds(it));
        let has_opened_its_details = has_opened_its_menu
            && wanted.record.text().is_some()
            && opener.is_some_and(|it| it.opens);
        wanted.is_on_record_page =
            has_opened_its_details || opener.is_some_and(|it| wanted.record.is_named_by(it));
        if let Record::With { is_meant, .. } = &mut wanted.record {
            *is_meant &= !has_opened_its_menu;
        }
        wanted
    }

    fn field_before(&self, wanted: &Wanted) -> Option<&Element> {
        let last =
            self.taken.last().filter(|it| it.step.action.sets_a_value() && it.doubt.is_none())?;
        let then = self.green_of(last)?.element()?;
        last.element.as_ref().filter(|_| then.form == wanted.element().form)
    }

    fn objection_to_added(&self, taken: &Taken, new: &Element, goal: &str) -> Option<String> {
        if !taken.step.action.presses() || matches!(self.scrutiny, Scrutiny::None) {
            return None;
        }
        // A confirmation may name the deed of the step before it, whose request is then all that it sends.
        let last = self.taken.last().filter(|last| last.origin.is_some());
        let before = last.and_then(|last| last.element.as_ref()).map(Element::describes_its_deed);
        let meant = if self.author == Author::Model { goal.to_owned() } else { String::new() };
        let is_confirmation = last.is_some_and(|it| !self.writes_of(it).is_empty());
        if Topic::Harm
            .is_added(&format!("{meant} {}", before.unwrap_or_default()), &new.describes_its_deed())
            && !(is_confirmation && new.href.is_empty() && self.author == Author::Search)
        {
            return Some(format!("{new} deletes, pays or signs out, which the skill does not"));
        }
        let broken = last.filter(|last| last.skill == taken.skill).and_then(|last| last.origin);
        let first_look = self.context.first_look(&taken.skill, broken? + 1)?;
        let is_left_by_heal = !new.text.is_empty()
            && !new.text.contains("{{")
            && new.followed_press.is_some()
            && !first_look.contains(&fold(&new.text));
        (is_left_by_heal && !taken.step.optional && self.author == Author::Model).then(|| {
            format!(
                "{new} was not there before the heal's own tries, so its step has to be `optional`"
            )
        })
    }

    /// Settles the doubts about the press before, or about a step that was dropped.
    fn weigh_as_next(&mut self, wanted: &Wanted, now: &ElementSnapshot, verdict: &Verdict) {
        let (old, new) = (wanted.element(), &now.element);
        let is_value = wanted.purpose.is_read();
        let is_same = *verdict == Verdict::Same && !is_value
            || compare(wanted, new, &now.siblings) == Verdict::Same;
        let has_come_up = new.followed_press != Some(false) || old.followed_press == Some(false);
        // Another control may bring up other figures in the same place.
        let is_its_work = has_come_up && (!is_value || reads_the_same(old.value(), new.value()));
        let here = self.taken.len();
        self.doubts.settle(|open| {
            open.awaits == Awaits::Next && is_same && (open.taken == here || is_its_work)
        });
        let is_lost = !has_come_up || is_value;
        for open in self.doubts.0.iter_mut().filter(|it| it.awaits == Awaits::Next && is_lost) {
            open.awaits = Awaits::Write;
        }
    }
}

/// Whether its value would go by another name, or to another place.
fn sends_otherwise(old: &Element, new: &Element) -> bool {
    let (then, now) = (&old.field_name, &new.field_name);
    let is_renamed = !then.is_empty() && !now.is_empty() && then != now && !is_generated(now);
    is_renamed || new.is_sent_elsewhere_than(old)
}

/// Whether another element could pass for the step's. An assertion says which element it is about,
/// and a state, such as `enabled`, says nothing of whose it is.
fn checks_its_target(action: &Action, old: &Element, new: &Element) -> bool {
    let Action::Read(read) = action else { return false };
    let is_a_state = matches!(
        read.value.property,
        Some(Property::Checked | Property::Enabled | Property::Editable | Property::Focused)
    );
    read.assert || is_a_state && !reads_the_same(old.words(), new.words())
}
