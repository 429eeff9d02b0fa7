//! For a choice that is now offered in other words, or by another kind of control.

use super::naming::name;
use super::pass::{Progress, Search, decline};
use super::query::Query;
use crate::browser::{Candidate, Depth, Patience, Survey};
use crate::heal::patch::Planned;
use crate::matching::likeness::nested;
use crate::matching::{Words, reads_the_same};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, ElementSnapshot, Fingerprint, Halt};
use crate::skill::{Action, ElementKind, Locator, Step, Target, TextMatch};

fn changed(base: &Planned, action: Action, why: String) -> Planned {
    Planned { step: Step { action, ..base.step.clone() }, why, ..base.clone() }
}

impl Search<'_> {
    /// For an option that has kept its value, or whose label has only gained or lost words.
    pub(super) async fn reworded_option(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        base: &Planned,
        query: &Query,
        offered: &[String],
    ) -> Result<Progress, Halt> {
        let gone = "the option that the step chooses is gone, and no other means the same";
        let Action::Select { target, value } = &base.step.action else { return decline(gone) };
        let known = &query.wanted.green.options;
        let old =
            known.iter().find(|(label, _)| reads_the_same(label, value) && !value.contains("{{"));
        let Some((_, old_key)) = old else { return decline(gone) };
        let action = attempt.render(&base.step)?.action;
        let now = attempt.sight(&action, 0, Depth::Full, Patience::none()).await?.options;
        let is_new = |(label, _): &&(String, String)| {
            let is_other = |it: &String| reads_the_same(it, label) && !reads_the_same(it, value);
            !known.iter().any(|it| is_other(&it.0))
                && (offered.contains(label) || offered.len() < now.len())
        };
        // A number may be only a place in the list, unless every option has kept its own.
        let is_telling = old_key.contains(char::is_alphabetic)
            || known.iter().map(|it| &it.1).eq(now.iter().map(|it| &it.1));
        let by_key = now.iter().filter(is_new).find(|(_, key)| key == old_key && is_telling);
        let is_akin = |it: &&(String, String)| {
            Words::of_text(value).extends_or_shortens(&Words::of_text(&it.0))
        };
        let by_words = now.iter().filter(is_new).filter(is_akin).collect::<Vec<_>>();
        let found = by_key.or(by_words.first().copied().filter(|_| by_words.len() == 1));
        let Some((label, key)) = found.filter(|_| self.begin_try(cursor, "option")) else {
            return decline(gone);
        };
        // A label that reads the same has gained a count, which will change.
        let chosen = if reads_the_same(label, value) { key } else { label };
        let why = format!("The option \"{value}\" is now called \"{label}\".");
        let action = Action::Select { target: target.clone(), value: chosen.clone() };
        let planned = changed(base, action, why);
        if by_key.is_some() {
            return Ok(Progress::Try(Box::new(planned)));
        }
        let number = cursor.index + 1;
        let question = format!("Step {number} chose \"{value}\". Is \"{label}\" the same option?");
        self.try_if_approved(attempt, cursor, planned, question).await
    }

    pub(super) async fn recast(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        base: &Planned,
        query: &Query,
    ) -> Result<Option<Progress>, Halt> {
        let old = query.wanted.element();
        let recast = match &base.step.action {
            _ if !self.is_open(cursor, "recast") => None,
            Action::Select { value, .. } => press_option(attempt, value)
                .await?
                .map(|it| (it, "The drop-down list has become a row or a menu of options.".into())),
            Action::Check(_) | Action::Click { .. } => {
                match self.list_offering(attempt, cursor).await? {
                    Some(target) => Some((
                        Action::Select { target, value: old.words().into() },
                        format!("The {old} has moved into a drop-down list."),
                    )),
                    None if old.role == "radio" => press_option(attempt, old.words())
                        .await?
                        .map(|it| (it, format!("The {old} has become a button."))),
                    None => None,
                }
            }
            _ => None,
        };
        let Some((action, why)) = recast else { return Ok(None) };
        self.begin_try(cursor, "recast");
        if base.step.action.presses() && !old.is_choice() {
            self.guess(cursor, "recast".into(), true);
        }
        Ok(Some(Progress::Try(Box::new(changed(base, action, why)))))
    }

    /// A drop-down list with an option that says what the step's control did.
    pub(super) async fn list_offering(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<Option<Target>, Halt> {
        let green = self
            .green(cursor)
            .filter(|_| matches!(cursor.step.action, Action::Check(_) | Action::Click { .. }));
        let is_choice = |old: &&ElementSnapshot| match &*old.element.role {
            "radio" => true,
            "checkbox" | "switch" => false,
            _ => !green.is_some_and(Fingerprint::wrote) && old.twins == 0,
        };
        let Some(old) = green.and_then(|it| it.snapshot(0)).filter(is_choice) else {
            return Ok(None);
        };
        let Ok(words) = attempt.fill(old.element.words()) else { return Ok(None) };
        let options = attempt.page()?.matches(&by_role("option", &words)).await?;
        if words.is_empty() || options.is_empty() {
            return Ok(None);
        }
        for list in attempt.page()?.survey(&Survey::of(ElementKind::Select)).await? {
            let has_it = options.iter().any(|it| nested(&it.element, &list.element));
            if has_it && !list.element.hidden {
                return name(attempt, &list, None).await;
            }
        }
        Ok(None)
    }

    /// For a text field that has become one whose value has to be picked from its suggestions.
    pub(super) async fn pick_suggestion(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<(), Halt> {
        let Action::Fill { value, .. } = &cursor.step.action else { return Ok(()) };
        let suggests = |it: &Element| it.role == "combobox";
        let was_plain = self
            .green(cursor)
            .and_then(|it| it.snapshot(0))
            .is_some_and(|it| !suggests(&it.element));
        let now = self.guard.taken.last().and_then(|it| it.element.as_ref());
        let is_for_a_form = cursor.next().is_some_and(|it| {
            it.step.action.sets_a_value() || self.green(it).is_some_and(Fingerprint::wrote)
        });
        if !was_plain
            || !is_for_a_form
            || !now.is_some_and(|it| suggests(it) && it.is_editable())
            || !self.begin_try(cursor, "suggestion")
        {
            return Ok(());
        }
        let patience = Patience::until_settled(attempt.deadline(cursor.step));
        let (wanted, filled) = (by_role("option", value), by_role("option", &attempt.fill(value)?));
        if attempt.page()?.expect_one(&filled, patience).await.is_ok() {
            let why = "The field now takes its value from a list of suggestions.".into();
            let planned = Planned { origin: None, step: Step::new(Action::click(wanted)), why };
            self.guess(cursor, "suggestion".into(), true);
            if !self.add(attempt, cursor, planned, &|_| true).await? {
                return decline("the field now takes its value from a list of suggestions");
            }
        }
        Ok(())
    }
}

fn by_role(role: &str, name: &str) -> Target {
    Target::new(Locator::Role { role: role.into(), name: Some(TextMatch::Whole(name.into())) })
}

/// A press on the one control that says `value`.
pub(super) async fn press_option(
    attempt: &Attempt<'_>,
    value: &str,
) -> Result<Option<Action>, Halt> {
    let text = attempt.fill(value)?;
    let survey = Survey { hints: vec![text.clone()], ..Survey::of(ElementKind::Press) };
    let mut options = attempt.page()?.survey(&survey).await?;
    let here = attempt.page()?.url();
    options.retain(|Candidate { element, .. }| {
        let stays = element.href.is_empty()
            || element.href.split_once('#').is_some_and(|(page, _)| {
                here.split('#').next().is_some_and(|it| it.ends_with(page))
            });
        !element.hidden
            && stays
            && (!element.opens || element.role == "tab")
            && reads_the_same(element.words(), &text)
    });
    let [option] = &options[..] else { return Ok(None) };
    let Some(mut target) = name(attempt, option, None).await? else { return Ok(None) };
    let role = &*option.element.role;
    if value.contains("{{") {
        // An id or a short value would not follow the input.
        let role = if matches!(role, "" | "generic") { "any" } else { role };
        target = Target { frame: target.frame, ..by_role(role, value) };
    }
    Ok(Some(if role == "radio" { Action::Check(target) } else { Action::click(target) }))
}
