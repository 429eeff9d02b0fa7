//! For a value that is now set by another kind of control: a list, a field or a row of options.

use super::naming::name;
use super::pass::{Progress, Search};
use super::query::Query;
use crate::browser::{Candidate, Survey};
use crate::heal::patch::Planned;
use crate::matching::likeness::nested;
use crate::matching::{Verdict, compare, reads_the_same};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Fingerprint, Halt};
use crate::skill::{Action, ElementKind, Target};

impl Search<'_> {
    pub(super) async fn recast(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        base: &Planned,
        query: &Query,
    ) -> Result<Option<Progress>, Halt> {
        let (old, action) = (query.wanted.element(), &base.step.action);
        // A link that says what was to be typed is no answer to the search for it.
        let is_of_the_field = |it: &Element| it.is_choice() && it.is_option_of(old);
        let recast = match action {
            _ if !self.is_open(cursor, "recast") => None,
            Action::Fill { value, .. } => {
                match same_field(attempt, query, ElementKind::Select).await? {
                    Some(target) => Some(Action::Select { target, value: value.clone() }),
                    None => press_option(attempt, value, is_of_the_field).await?,
                }
            }
            Action::Select { value, .. } => match same_field(attempt, query, ElementKind::Field)
                .await?
            {
                Some(target) => Some(Action::Fill { target, value: value.clone(), typed: false }),
                None => press_option(attempt, value, |_| true).await?,
            },
            Action::Check(_) | Action::Click { .. } => {
                match self.list_offering(attempt, cursor).await? {
                    Some(target) => Some(Action::Select { target, value: old.words().into() }),
                    None if old.role == "radio" => {
                        press_option(attempt, old.words(), |_| true).await?
                    }
                    None => None,
                }
            }
            _ => None,
        };
        let Some(recast) = recast else { return Ok(None) };
        self.begin_try(cursor, "recast");
        if action.presses() && !old.is_choice() {
            self.guess(cursor, "recast".into(), true);
        }
        let now = match recast {
            Action::Fill { .. } => "become a text field",
            Action::Select { .. } => "moved into a drop-down list",
            _ => "become a row or a menu of options",
        };
        Ok(Some(Progress::Try(Box::new(base.with(recast, format!("The {old} has {now}."))))))
    }

    /// A drop-down list with an option that says what the step's control did.
    pub(super) async fn list_offering(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<Option<Target>, Halt> {
        let (green, step) = (self.green(cursor), cursor.step);
        let is_clicked = matches!(step.action, Action::Check(_) | Action::Click { .. });
        let Some(wanted) = attempt.wanted(step, 0, green).filter(|_| is_clicked) else {
            return Ok(None);
        };
        let may_be_option = match &*wanted.element().role {
            "radio" => true,
            "checkbox" | "switch" => false,
            _ => green.is_some_and(|it| !Fingerprint::wrote(it)) && wanted.green.twins == 0,
        };
        let words = attempt.fill(wanted.element().words()).unwrap_or_default();
        if !may_be_option || words.is_empty() {
            return Ok(None);
        }
        let options = attempt.page()?.matches(&Target::role("option", &words)).await?;
        let is_radio = wanted.element().role == "radio";
        if options.is_empty() && !is_radio {
            return Ok(None);
        }
        for list in attempt.page()?.survey(&Survey::of(ElementKind::Select)).await? {
            // One that a script draws has no options until it is opened.
            let has_it = options.iter().any(|it| nested(&it.element, &list.element))
                || is_radio
                    && list.element.tag != "select"
                    && wanted.element().is_option_of(&list.element);
            if has_it && !list.element.hidden {
                return name(attempt, &list, None).await;
            }
        }
        Ok(None)
    }
}

/// One of that kind that has the name or the label of the step's field.
async fn same_field(
    attempt: &Attempt<'_>,
    query: &Query,
    kind: ElementKind,
) -> Result<Option<Target>, Halt> {
    for field in attempt.page()?.survey(&Survey::of(kind)).await? {
        let element = attempt.masker().element(&field.element);
        if !element.hidden && compare(&query.wanted, &element, &[]) == Verdict::Same {
            return name(attempt, &field, None).await;
        }
    }
    Ok(None)
}

/// A press on the one control that says `value`, and that `fits`.
pub(super) async fn press_option(
    attempt: &Attempt<'_>,
    value: &str,
    fits: impl Fn(&Element) -> bool,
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
            && fits(element)
    });
    let [option] = &options[..] else { return Ok(None) };
    let Some(mut target) = name(attempt, option, None).await? else { return Ok(None) };
    let role = &*option.element.role;
    if value.contains("{{") {
        // An id or a short value would not follow the input.
        let role = if matches!(role, "" | "generic") { "any" } else { role };
        target = Target { frame: target.frame, ..Target::role(role, value) };
    }
    Ok(Some(if role == "radio" { Action::Check(target) } else { Action::click(target) }))
}
