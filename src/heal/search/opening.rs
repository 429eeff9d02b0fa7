//! Opens or hovers the menu, tab or card that now hides a step's element.

use super::click;
use crate::browser::{Candidate, Patience};
use crate::heal::explorer::Explorer;
use crate::heal::gate::may_drop;
use crate::heal::relocate::{Choice, Relocation, Sought};
use crate::meaning::{Relation, Sense};
use crate::replay::{Attempt, StepCursor};
use crate::run::Halt;
use crate::skill::{Action, ElementKind, Step};
use crate::text::fold;

const MOST_OPENERS: usize = 4;

impl Explorer<'_> {
    /// Opens or hovers what hides the element.
    pub(in crate::heal) async fn reveal(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        sought: &Sought<'_>,
        hidden: &Choice,
    ) -> Result<bool, Halt> {
        let openers = attempt.page()?.openers(&hidden.candidate).await?;
        let may_open = |(opener, by_hover): &(Candidate, bool)| *by_hover || is_opener(opener);
        for (opener, by_hover) in openers.into_iter().filter(may_open).take(MOST_OPENERS) {
            if self.open_with(attempt, cursor, sought, &opener, by_hover).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether what was just opened for a step starts on the very tab that the step would press.
    pub(in crate::heal) fn is_already_open(&self, cursor: StepCursor<'_>, choice: &Choice) -> bool {
        choice.is_sure
            && choice.candidate.is_open_tab
            && self.planned.iter().any(|added| !added.step.optional)
            && self.is_open(cursor, "drop")
            && may_drop(cursor.skill, cursor.index, self.green(cursor)).is_ok()
    }

    /// For a menu that opened on hover, and now takes a click.
    pub(super) async fn press_hovered(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        sought: &Sought<'_>,
    ) -> Result<bool, Halt> {
        let Some(hovered) = self.hovered.take() else { return Ok(false) };
        let controls = attempt.page()?.survey(ElementKind::Press).await?;
        let is_it = |control: &&Candidate| {
            let element = &control.element;
            element.xpath == hovered
                && !element.does().is_harmful()
                && !element.disabled
                && element.form.is_empty()
        };
        match controls.iter().find(is_it) {
            Some(opener) => self.open_with(attempt, cursor, sought, opener, false).await,
            None => Ok(false),
        }
    }

    /// For a menu whose items do not exist until it opens.
    pub(super) async fn open_menu(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        sought: &Sought<'_>,
    ) -> Result<bool, Halt> {
        let record_text = sought.record_text(attempt)?;
        let is_in_reach = |control: &Candidate| {
            let record = &control.element.record;
            record_text.as_ref().is_none_or(|text| {
                record.is_empty() || record.iter().any(|piece| fold(piece).contains(&fold(text)))
            })
        };
        let mut openers = attempt.page()?.survey(ElementKind::Press).await?;
        openers.retain(|control| {
            !control.element.hidden
                && is_opener(control)
                && (control.opens || Sense::of(&control.element.words()).has("menu"))
                && is_in_reach(control)
        });
        let (old, meant) = (&sought.green.element, Sense::of(&sought.green.element.words()));
        let distance = |control: &Candidate| {
            (control.element.x - old.x).hypot(control.element.y - old.y) as u64
        };
        openers.sort_by_key(|control| {
            (
                Sense::of(&control.element.words()).relation(&meant) < Relation::Akin,
                distance(control),
            )
        });
        for opener in openers.iter().take(MOST_OPENERS) {
            if self.open_with(attempt, cursor, sought, opener, false).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Keeps the move only if the element then shows.
    async fn open_with(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        sought: &Sought<'_>,
        opener: &Candidate,
        by_hover: bool,
    ) -> Result<bool, Halt> {
        let what = format!("open {} {by_hover}", opener.element.xpath);
        if !self.is_open(cursor, &what) {
            return Ok(false);
        }
        self.tried.push(what);
        let Some(target) = self.name(attempt, opener, sought.record_text(attempt)?).await? else {
            return Ok(false);
        };
        let (element, step) = (
            attempt.masker().apply(&opener.element),
            Step::new(if by_hover { Action::Hover(target) } else { click(target) }),
        );
        let why = format!("{} is now behind {element}", sought.green.element);
        let Some(planned) =
            self.take_added(attempt, cursor, step.clone(), Some(&element), why).await?
        else {
            return Ok(false);
        };
        if matches!(sought.relocate(attempt, &|element| element.hidden).await?, Relocation::Found(choice) if choice.is_sure || !by_hover)
        {
            self.planned.push(planned);
            return Ok(true);
        }
        if !by_hover && opener.element.role != "tab" {
            // What was opened for nothing may now cover the rest.
            let _ = attempt.perform(cursor, &step, Patience::none()).await;
        }
        Ok(false)
    }
}

/// It could open something, and says nothing of doing anything else.
fn is_opener(control: &Candidate) -> bool {
    let (element, says) = (&control.element, Sense::of(&control.element.words()));
    let leaves = !element.href.is_empty() && !element.href.contains('#');
    !element.does().is_harmful()
        && !element.disabled
        && !leaves
        && (control.opens
            || says.has_any(&["menu", "settings", "account"])
            || says.known().is_empty() && element.form.is_empty())
}
