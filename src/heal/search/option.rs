//! For a choice that is now offered in other words, or by another kind of control.

use super::naming::name;
use super::pass::{Progress, Search, decline};
use super::query::Query;
use crate::browser::{Depth, Patience, Survey};
use crate::heal::patch::Planned;
use crate::matching::reads_the_same;
use crate::replay::{Attempt, StepCursor};
use crate::run::Halt;
use crate::skill::{Action, ElementKind, Locator, Step, Target, TextMatch};

fn attempt_with(base: &Planned, action: Action, why: String) -> Progress {
    let step = Step { action, ..base.step.clone() };
    Progress::Try(Box::new(Planned { step, why, ..base.clone() }))
}

impl Search<'_> {
    /// An option whose label changed and whose value did not is the same option.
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
        let now = attempt
            .sight(&attempt.render(&base.step)?.action, 0, Depth::Full, Patience::none())
            .await?;
        let is_same = |(label, key): &&(String, String)| {
            // A number may be only a place in the list, unless every option has kept its own.
            let is_telling = key.contains(char::is_alphabetic)
                || known.iter().map(|it| &it.1).eq(now.options.iter().map(|it| &it.1));
            old.is_some_and(|(_, old_key)| key == old_key && is_telling)
                && !known.iter().any(|(other, _)| reads_the_same(other, label))
                && (offered.contains(label) || offered.len() < now.options.len())
        };
        match now.options.iter().find(is_same).filter(|_| self.begin_try(cursor, "option")) {
            Some((label, _)) => {
                let action = Action::Select { target: target.clone(), value: label.clone() };
                Ok(attempt_with(
                    base,
                    action,
                    format!(
                        "The option \"{value}\" is now called \"{label}\". Its value is the same."
                    ),
                ))
            }
            None => decline(gone),
        }
    }

    pub(super) async fn recast(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        base: &Planned,
        query: &Query,
    ) -> Result<Option<Progress>, Halt> {
        let old = query.wanted.element();
        match &base.step.action {
            Action::Select { value, .. } if self.is_open(cursor, "recast") => {
                let why = "The drop-down list has become a row of options.".into();
                self.press_option(attempt, cursor, base, value, why).await
            }
            Action::Check(_) | Action::Click { .. }
                if old.role == "radio" && self.is_open(cursor, "recast") =>
            {
                for list in attempt.page()?.survey(&Survey::of(ElementKind::Select)).await? {
                    let is_new = !query
                        .wanted
                        .green
                        .siblings
                        .iter()
                        .any(|it| reads_the_same(&it.name, &list.element.name));
                    let has_it =
                        attempt.fill(old.words()).is_ok_and(|it| list.element.text.contains(&it));
                    let target = if has_it && is_new && !list.element.hidden {
                        name(attempt, &list, None).await?
                    } else {
                        None
                    };
                    if let Some(target) = target {
                        self.begin_try(cursor, "recast");
                        let action = Action::Select { target, value: old.words().into() };
                        return Ok(Some(attempt_with(
                            base,
                            action,
                            format!("The choice {old} has moved into a drop-down list."),
                        )));
                    }
                }
                let why = format!("The choice {old} has become a button.");
                self.press_option(attempt, cursor, base, old.words(), why).await
            }
            _ => Ok(None),
        }
    }

    /// The one control that says `value`.
    async fn press_option(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        base: &Planned,
        value: &str,
        why: String,
    ) -> Result<Option<Progress>, Halt> {
        let text = attempt.fill(value)?;
        let survey = Survey { hints: vec![text.clone()], ..Survey::of(ElementKind::Press) };
        let mut options = attempt.page()?.survey(&survey).await?;
        options.retain(|it| {
            !it.element.hidden
                && it.element.href.is_empty()
                && !it.element.opens
                && reads_the_same(it.element.words(), &text)
        });
        let [option] = &options[..] else { return Ok(None) };
        let Some(mut target) = name(attempt, option, None).await? else { return Ok(None) };
        if value.contains("{{") {
            // An id or a short value would not follow the input.
            let by =
                Locator::Role { role: "any".into(), name: Some(TextMatch::Whole(value.into())) };
            let by = match (&*option.element.role, by) {
                ("" | "generic", by) => by,
                (role, _) => {
                    Locator::Role { role: role.into(), name: Some(TextMatch::Whole(value.into())) }
                }
            };
            target = Target { frame: target.frame, ..Target::new(by) };
        }
        self.begin_try(cursor, "recast");
        let action = if option.element.role == "radio" {
            Action::Check(target)
        } else {
            Action::click(target)
        };
        Ok(Some(attempt_with(base, action, why)))
    }
}
