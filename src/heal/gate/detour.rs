//! Whether a model's patch keeps a control that is dead, and then goes round it.

use crate::browser::{Depth, Patience};
use crate::matching::likeness::nested;
use crate::matching::{Doubt, Verdict, compare};
use crate::replay::Attempt;
use crate::run::{Fingerprint, Halt, Trouble};
use crate::skill::{Action, Step};

/// A kept step that led to another page when it was green, just before it is taken.
pub struct Departure {
    url: String,
    /// What the patch does next, if that needs nothing that this step could bring up.
    detour: Option<String>,
    goes_back: bool,
}

impl Departure {
    /// `added` is the step that the patch puts after it.
    pub async fn note(
        attempt: &Attempt<'_>,
        green: Option<&Fingerprint>,
        added: Option<&Step>,
    ) -> Result<Option<Self>, Halt> {
        let led_on =
            green.is_some_and(|it| it.arrival.is_some() && it.harmless_failures.is_empty());
        let (Ok(page), true) = (attempt.page(), led_on) else { return Ok(None) };
        let next = added.and_then(|step| attempt.render(step).ok()).map(|step| step.action);
        let mut detour = None;
        if let Some(next) = next.as_ref().filter(|next| next.presses())
            && let Some(target) = next.targets().first()
        {
            detour =
                page.expect_any(target, Patience::none()).await.ok().map(|()| next.to_string());
        }
        Ok(Some(Self { url: page.url(), detour, goes_back: next == Some(Action::Back) }))
    }

    pub fn check_arrival(self, attempt: &Attempt<'_>, step: &Step) -> Result<(), Halt> {
        let page = attempt.page()?;
        let fault = match (page.status(), self.detour) {
            (Some(status @ 400..), _) => format!("now leads to a page that answers {status}"),
            _ if self.goes_back => "is undone by going back".to_owned(),
            (_, Some(detour)) if page.url() == self.url => {
                format!("no longer leads anywhere, and `{detour}` only avoids it")
            }
            _ => return Ok(()),
        };
        Err(Trouble::Declined(format!("`{}` {fault}", step.action)).into())
    }
}

/// A model must not go round a control that is still there, but dead or disabled.
pub async fn refuse_detour(attempt: &Attempt<'_>, step: &Step) -> Result<(), Halt> {
    let Some(target) = attempt.render(step)?.action.targets().into_iter().next() else {
        return Ok(());
    };
    match attempt.page()?.expect_any(&target, attempt.until_settled(step)).await {
        Ok(()) => Err(Trouble::Declined(format!(
            "the patch avoids `{}`, though that control is still on the page",
            step.action
        ))
        .into()),
        Err(_) => Ok(()),
    }
}

/// Nor may it press another control in the place of one that still says what it said.
pub async fn refuse_stand_in(
    attempt: &Attempt<'_>,
    old: &Step,
    new: &Step,
    green: Option<&Fingerprint>,
) -> Result<(), Halt> {
    let Some(wanted) = attempt.wanted(old, 0, green).filter(|_| old.action.presses()) else {
        return Ok(());
    };
    let see = async |step: &Step, patience| {
        attempt.sight(&attempt.render(step)?.action, 0, Depth::Close, patience).await
    };
    let chosen = see(new, attempt.until_settled(new)).await;
    let (Ok(chosen), Ok(kept)) = (chosen, see(old, Patience::none()).await) else { return Ok(()) };
    let is_still_there = kept.matches == 1
        && !nested(&kept.element, &chosen.element)
        && kept.element.xpath != chosen.element.xpath
        && matches!(
            compare(&wanted, &kept.element, &kept.siblings),
            Verdict::Same | Verdict::Unsure(Doubt::Displaced)
        );
    if is_still_there { refuse_detour(attempt, old).await } else { Ok(()) }
}
