//! For a button that used to ask for something, and now only opens the form that asks.

use super::click;
use crate::browser::{Candidate, Patience};
use crate::heal::explorer::Explorer;
use crate::heal::relocate::{Relocation, Sought};
use crate::meaning::Sense;
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Halt};
use crate::skill::{Action, ElementKind, Step};

impl Explorer<'_> {
    /// The words on the page's sending buttons, if the step is about to press a new `control` in
    /// order to show what the next step reads.
    pub(in crate::heal) async fn senders_before(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        control: Option<&Element>,
    ) -> Result<Option<Vec<String>>, Halt> {
        let only_showed =
            self.green(cursor).is_some_and(|green| green.reveals_next && green.writes.is_empty());
        let is_read_next =
            cursor.next().is_some_and(|next| matches!(next.step.action, Action::Read(_)));
        if !only_showed || !is_read_next || control.is_none_or(|it| it.does().is_harmful()) {
            return Ok(None);
        }
        Ok(Some(senders(attempt).await?.iter().map(|sender| sender.element.words()).collect()))
    }

    /// Only a button that the press itself brought up counts: any other would hide a dead handler.
    pub(in crate::heal) async fn send_opened_form(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        before: Option<Vec<String>>,
    ) -> Result<(), Halt> {
        let Some((before, read)) = before.zip(cursor.next()) else { return Ok(()) };
        let mut senders = senders(attempt).await?;
        senders
            .retain(|sender| !sender.element.disabled && !before.contains(&sender.element.words()));
        let [sender] = senders.as_slice() else { return Ok(()) };
        if !self.is_open(cursor, "send") || self.shows(attempt, read).await? {
            return Ok(());
        }
        let Some(target) = self.name(attempt, sender, None).await? else { return Ok(()) };
        self.guess(cursor, "send".into());
        let (element, step) = (attempt.masker().apply(&sender.element), Step::new(click(target)));
        let why = "the step before now only opens the form that this sends".into();
        let planned = self.take_added(attempt, cursor, step, Some(&element), why).await?;
        self.planned.extend(planned);
        Ok(())
    }

    /// Whether a later step's element is on the page, as written or surely under another name.
    pub(super) async fn shows(
        &self,
        attempt: &Attempt<'_>,
        later: StepCursor<'_>,
    ) -> Result<bool, Halt> {
        let targets = attempt.render(later.step)?.action.targets();
        if attempt.page()?.expect_any(&targets[0], Patience::none()).await.is_ok() {
            return Ok(true);
        }
        let sought = Sought::new(later.step, later.step, 0, self.green(later));
        let found = sought.relocate(attempt, &|element| element.hidden).await?;
        Ok(matches!(found, Relocation::Found(choice) if choice.is_sure))
    }
}

/// The buttons that show, and say only "Submit" or the like.
async fn senders(attempt: &Attempt<'_>) -> Result<Vec<Candidate>, Halt> {
    let mut controls = attempt.page()?.survey(ElementKind::Press).await?;
    controls.retain(|Candidate { element, .. }| {
        element.is_button
            && !element.hidden
            && !element.does().is_harmful()
            && Sense::of(&element.words()) == Sense::of("submit")
    });
    Ok(controls)
}
