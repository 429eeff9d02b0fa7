//! For an option that is now offered in other words, or that now has to be picked from suggestions.

use super::pass::{Progress, Search, decline};
use super::query::Query;
use crate::browser::{Depth, Patience};
use crate::heal::patch::Planned;
use crate::matching::{Words, reads_the_same};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Fingerprint, Halt};
use crate::skill::{Action, Target};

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
        let planned = base.with(action, why);
        if by_key.is_some() {
            return Ok(Progress::Try(Box::new(planned)));
        }
        let number = cursor.index + 1;
        let question = format!("Step {number} chose \"{value}\". Is \"{label}\" the same option?");
        self.try_if_approved(attempt, cursor, planned, question).await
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
        let patience = attempt.until_settled(cursor.step);
        let (wanted, filled) =
            (Target::role("option", value), Target::role("option", &attempt.fill(value)?));
        if attempt.page()?.expect_one(&filled, patience).await.is_ok() {
            let why = "The field now takes its value from a list of suggestions.".into();
            let planned = Planned::added(Action::click(wanted), why);
            self.guess(cursor, "suggestion".into(), true);
            if !self.add(attempt, cursor, planned, &|_| true).await? {
                return decline("the field now takes its value from a list of suggestions");
            }
        }
        Ok(())
    }
}
