//! Finds the controls that may bring a step's element up.

use url::Url;

use super::grading::Grade;
use super::opener_clues::{Clues, leads_on};
use super::pass::Search;
use super::query::{Choice, Query};
use super::retarget::key;
use crate::browser::{Candidate, Survey};
use crate::heal::patch::Planned;
use crate::matching::Wanted;
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Fingerprint, Halt};
use crate::skill::{Action, ElementKind, Target};

/// Which controls are tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// Those around an element of at least this grade that is on the page, but hidden.
    Hidden(Grade),
    /// Those that say that they open something.
    Declared,
    /// The buttons that share a word with the element, as "New bucket" does with "Bucket name", or
    /// that say what its form's button said.
    Akin,
    Any,
    /// The links that the site's navigation has gained. Each is asked about before it is followed.
    NewSection,
}

pub(super) struct Opener {
    pub control: Candidate,
    pub by_hover: bool,
    /// It seems to lead on to the next page, rather than to open something on this one.
    pub leads_on: bool,
    /// Nothing speaks for it but that it is new.
    pub needs_approval: bool,
}

impl From<Candidate> for Opener {
    fn from(control: Candidate) -> Self {
        Self { control, by_hover: false, leads_on: false, needs_approval: false }
    }
}

impl Opener {
    /// `element` is its control, with the inputs' names in place of their values.
    pub fn step(&self, target: Target, element: &Element, wanted: &Wanted) -> Planned {
        let old = wanted.element();
        let (action, why) = match (self.by_hover, self.leads_on) {
            _ if wanted.is_selected_by(element) => {
                (Action::Check(target), format!("The record now has to be selected, to use {old}."))
            }
            (false, true) => (
                Action::click(target),
                format!("The {element} now has to be used first, to get to {old}."),
            ),
            (by_hover, _) => (
                if by_hover { Action::Hover(target) } else { Action::click(target) },
                format!("The {element} now has to be opened, to show {old}."),
            ),
        };
        Planned::added(action, why)
    }
}

impl Search<'_> {
    /// The likeliest first.
    pub(super) async fn openers(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        query: &mut Query,
        reach: Reach,
    ) -> Result<Vec<Opener>, Halt> {
        let Reach::Hidden(least) = reach else {
            return self.openers_on_page(attempt, cursor, query, reach).await;
        };
        let is_it =
            |it: &Choice| it.element.hidden && it.grade <= least && self.is_open(cursor, &key(it));
        let Some(hidden) = query.choices(attempt).await?.into_iter().find(is_it) else {
            return Ok(Vec::new());
        };
        let around = attempt.page()?.openers(&hidden.candidate).await?.into_iter();
        Ok(around.map(|(control, by_hover)| Opener { by_hover, ..control.into() }).collect())
    }

    async fn openers_on_page(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        query: &Query,
        reach: Reach,
    ) -> Result<Vec<Opener>, Halt> {
        let record = query.wanted.record.text().map(str::to_owned);
        let controls =
            attempt.page()?.survey(&Survey { record, ..Survey::of(ElementKind::Press) }).await?;
        let known = attempt.know_all(&controls).await;
        let url: Url = attempt.page()?.url().parse().map_err(anyhow::Error::from)?;
        let clues = self.clues(attempt, cursor, query, url.path());
        let mut ranked: Vec<(Element, Candidate)> = known
            .into_iter()
            .zip(controls)
            .filter(|(it, _)| clues.is_worth_a_try(it, reach))
            .collect();
        let is_alone = ranked.len() <= 3;
        ranked.retain(|(it, _)| match reach {
            Reach::NewSection => clues.is_new_section(it),
            _ => clues.may_follow(it) || is_alone && !it.is_in_navigation,
        });
        clues.rank(&mut ranked);
        // Under the heading that a value had, the flow is where it should be.
        let has_arrived = |it: &Element| {
            cursor.step.action.is_passive()
                && !it.heading.is_empty()
                && query.wanted.element().is_under(&it.heading)
        };
        let opener = |(it, control): (Element, Candidate)| Opener {
            leads_on: reach == Reach::Any
                && (leads_on(&it) || is_alone && !it.is_in_navigation && !has_arrived(&it)),
            needs_approval: reach == Reach::NewSection,
            ..control.into()
        };
        Ok(ranked.into_iter().map(opener).collect())
    }

    fn clues<'q>(
        &'q self,
        attempt: &Attempt,
        cursor: StepCursor,
        query: &'q Query,
        path: &'q str,
    ) -> Clues<'q> {
        let (last, record) = (self.guard.taken.last(), query.wanted.record.text());
        let element_of_last =
            |fits: fn(&Action) -> bool| last.filter(|it| fits(&it.step.action))?.element.as_ref();
        let last_press = last.filter(|it| it.step.action.presses());
        // The write may wait behind a confirmation.
        let confirmed = cursor.next().and_then(|it| self.green(it));
        let seen = self.guard.greens().flat_map(|green| green.snapshots.iter().flatten());
        Clues {
            wanted: &query.wanted,
            meant: query.meaning(),
            path,
            has_to_follow: last_press
                .and_then(|it| self.guard.green_of(it))
                .is_some_and(Fingerprint::revealed_in_place),
            hovered: element_of_last(|it| matches!(it, Action::Hover(_))),
            filled: element_of_last(Action::sets_a_value),
            opened: last_press
                .filter(|it| record.is_none() && it.has_stayed(attempt))
                .and_then(|it| it.element.as_ref())
                .filter(|it| it.is_in_other_records),
            later: self.later_elements(cursor),
            leads_to_a_write: query.wanted.wrote
                || self.only_opened(cursor) && confirmed.is_some_and(Fingerprint::wrote),
            controls: seen.filter(|it| it.element.clickable).flat_map(|it| &it.siblings).collect(),
        }
    }

    /// What this step and those after it used when green.
    pub(super) fn later_elements(&self, cursor: StepCursor) -> Vec<&Element> {
        let steps = std::iter::successors(Some(cursor), StepCursor::next);
        steps.filter_map(|it| self.green(it)?.element()).collect()
    }

    /// Whether all that the step did when green was to bring up the next one's element.
    pub(super) fn only_opened(&self, cursor: StepCursor) -> bool {
        self.green(cursor).is_some_and(|green| green.only_led_on() && green.arrival.is_none())
    }

    /// For a step that only brought up the next one's element: the paths of the controls that open
    /// where that element now hides.
    pub(super) async fn openers_of_next(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<Vec<String>, Halt> {
        let next = cursor.next().filter(|_| self.only_opened(cursor));
        let query = next.and_then(|next| Query::new(attempt, next, next.step, 0, self.green(next)));
        let Some(mut query) = query else { return Ok(Vec::new()) };
        let choices = query.choices(attempt).await?;
        let hidden = choices.first().filter(|it| it.element.hidden && it.grade < Grade::Possible);
        let Some(hidden) = hidden else { return Ok(Vec::new()) };
        let around = attempt.page()?.openers(&hidden.candidate).await?.into_iter();
        let openers = around.filter(|(it, by_hover)| !by_hover && it.element.opens);
        Ok(openers.map(|(it, _)| it.element.xpath).collect())
    }
}
