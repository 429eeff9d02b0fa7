//! Which controls may bring a step's element up, and in which order they are tried.

use std::collections::HashMap;

use url::Url;

use super::grading::Grade;
use super::pass::Search;
use super::query::{Choice, Query};
use super::retarget::key;
use crate::browser::{Candidate, Survey};
use crate::heal::guarded_step::may_visit;
use crate::heal::patch::Planned;
use crate::matching::{Purpose, Topic, Wanted, Words, reads_the_same};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Fingerprint, Halt};
use crate::skill::{Action, ElementKind, Target};
use crate::text::fold;

/// So many controls with no words and the same classes are tried before the rest.
const MOST_NAMELESS_ALIKE: usize = 2;

/// Which controls are tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// Those around an element of at least this grade that is on the page, but hidden.
    Hidden(Grade),
    /// Those that say that they open something.
    Declared,
    /// The buttons that share a word with the element, as "New bucket" does with "Bucket name".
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
        let (old, record) = (query.wanted.element(), query.wanted.record.text());
        let survey = Survey { record: record.map(str::to_owned), ..Survey::of(ElementKind::Press) };
        let controls = attempt.page()?.survey(&survey).await?;
        let raw: Vec<&Element> = controls.iter().map(|it| &it.element).collect();
        let known = attempt.know(&raw, &attempt.shown_text().await);
        let (meant, own_words) = (query.meaning(), Words::of_text(old.words()));
        let last = self.guard.taken.last();
        // What the step before was to bring up has to come of that step, or its control may be dead.
        let has_to_follow = last
            .filter(|it| it.step.action.presses())
            .and_then(|it| self.guard.green(&it.skill, it.origin?))
            .is_some_and(Fingerprint::revealed_in_place);
        let hovered = last
            .filter(|it| matches!(it.step.action, Action::Hover(_)))
            .and_then(|it| it.element.as_ref());
        let filled =
            last.filter(|it| it.step.action.sets_a_value()).and_then(|it| it.element.as_ref());
        let later = self.later_elements(cursor);
        // The write may wait behind a confirmation.
        let confirmed = cursor.next().and_then(|it| self.green(it));
        let leads_to_a_write = query.wanted.wrote
            || self.only_opened(cursor) && confirmed.is_some_and(Fingerprint::wrote);
        let seen = self.guard.greens().flat_map(|green| green.snapshots.iter().flatten());
        let siblings: Vec<_> =
            seen.filter(|it| it.element.clickable).flat_map(|it| &it.siblings).collect();
        let was_there = |it: &Element| {
            siblings.iter().any(|old| reads_the_same(&old.name, it.words()) && old.href == it.href)
        };
        let is_worth_a_try = |it: &Element| {
            let is_declared = it.opens || hovered.is_some_and(|hovered| hovered.xpath == it.xpath);
            let is_in_reach = record.is_none_or(|text| {
                !it.is_item() || it.unmasked.iter().any(|piece| fold(piece).contains(&fold(text)))
            });
            let is_own_step = later.iter().any(|own| reads_the_same(own.words(), it.words()));
            let is_way_back = Topic::Back.is_in(it.words()) || Topic::Close.is_in(it.words());
            let is_guess = !is_own_step
                && !is_way_back
                // A record's action may have moved behind another of its own.
                && (!was_there(it) || record.is_some() && it.is_item())
                && (!it.is_choice() || leads_to_a_write && query.wanted.is_selected_by(it))
                && (!has_to_follow || it.followed_press != Some(false))
                && (!it.is_item() || record.is_some() || query.wanted.purpose != Purpose::Press);
            !it.hidden
                && is_in_reach
                && !query.wanted.cannot_choose(it)
                && !it.leaves_the_site()
                && !Topic::Aside.is_in(it.words())
                && match reach {
                    Reach::Declared => is_declared,
                    Reach::Akin => {
                        is_guess
                            && it.is_button
                            && !it.submits
                            && own_words.overlap(&Words::of_text(it.words())) > 0.0
                    }
                    _ => is_guess,
                }
        };
        let leads_on = |it: &Element| {
            !it.opens
                && (it.submits
                    || [Topic::Onward, Topic::Decline].iter().any(|topic| topic.is_in(it.words())))
        };
        let is_akin = |it: &Element| meant.containment(&Words::of_text(it.words())) > 0.0;
        let is_elsewhere = |it: &Element| !it.href.is_empty() && !it.href.contains('#');
        let mut ranked: Vec<(Element, Candidate)> =
            known.iter().cloned().zip(controls).filter(|(it, _)| is_worth_a_try(it)).collect();
        // The page of the step's record, or a part of this page, may have taken the element over.
        let url: Url = attempt.page()?.url().parse().map_err(anyhow::Error::from)?;
        let here = format!("{}/", url.path().trim_end_matches('/'));
        let is_below = |it: &Element| {
            let rest = it.href.strip_prefix(&here).filter(|_| here != "/" && !it.is_item());
            rest.is_some_and(|rest| !rest.contains(char::is_numeric))
                || query.wanted.record.is_named_by(it)
        };
        // A link is followed only where something speaks for it, or its `GET` will be held.
        let is_alone = ranked.len() <= 3;
        let knows_the_links = siblings.iter().any(|it| !it.href.is_empty());
        ranked.retain(|(it, _)| {
            if reach == Reach::NewSection {
                let is_new = knows_the_links && siblings.iter().all(|old| old.href != it.href);
                return is_new && is_elsewhere(it) && may_visit(it) && it.href != url.path();
            }
            !is_elsewhere(it)
                || leads_on(it)
                || is_below(it)
                    && (!may_visit(it)
                        || record.is_some_and(|text| reads_the_same(text, it.words())))
                || is_alone && !it.is_in_navigation
                || may_visit(it)
                    && (is_akin(it) || it.opens || it.href.contains('?') || it.leads_above(old))
        });
        ranked.sort_by_key(|(it, _)| it.distance_to(old));
        // A chart's toolbar is not to use up the tries.
        let mut nameless = HashMap::<String, usize>::new();
        let is_surplus = |it: &&Element| {
            let count = nameless.entry(it.class.clone()).or_default();
            *count += usize::from(it.words().is_empty());
            it.words().is_empty() && *count > MOST_NAMELESS_ALIKE
        };
        let surplus: Vec<String> =
            ranked.iter().map(|it| &it.0).filter(is_surplus).map(|it| it.xpath.clone()).collect();
        ranked.sort_by_key(|(it, _)| {
            (
                !filled.is_some_and(|field| field.shares_form_with(it)),
                !is_akin(it),
                surplus.contains(&it.xpath),
                was_there(it),
                it.followed_press != Some(true),
                !Topic::Decline.is_in(it.words()),
                !is_below(it),
                is_elsewhere(it) && !it.is_button,
                !leads_on(it),
            )
        });
        // Under the heading that a value had, the flow is where it should be.
        let has_arrived = |it: &Element| {
            cursor.step.action.is_passive() && !it.heading.is_empty() && old.is_under(&it.heading)
        };
        let opener = |(it, control): (Element, Candidate)| Opener {
            leads_on: reach == Reach::Any
                && (leads_on(&it) || is_alone && !it.is_in_navigation && !has_arrived(&it)),
            needs_approval: reach == Reach::NewSection,
            ..control.into()
        };
        Ok(ranked.into_iter().map(opener).collect())
    }

    /// What this step and those after it used when green.
    pub(super) fn later_elements(&self, cursor: StepCursor) -> Vec<&Element> {
        let steps = std::iter::successors(Some(cursor), StepCursor::next);
        steps.filter_map(|it| Some(&self.green(it)?.snapshot(0)?.element)).collect()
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
