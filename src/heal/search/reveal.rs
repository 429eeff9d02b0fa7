//! Presses or hovers what may bring a step's element up: a menu, a tab, a card, the way on.

use super::naming::{click, name, retargeted};
use super::pass::{Progress, Search};
use super::query::{Choice, Grade, Query};
use super::retarget::key;
use crate::browser::{Candidate, Patience, Survey};
use crate::heal::guarded_step::{Mark, Outcome, may_visit};
use crate::heal::patch::Planned;
use crate::matching::{Purpose, Topic, Words, reads_the_same};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Halt};
use crate::skill::{Action, ElementKind, Step};
use crate::text::fold;

const MOST_OPENERS: usize = 6;
/// How many pages that the site has added are passed for one step.
const MOST_PAGES: usize = 2;

/// Which controls are tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// Those around an element of at least this grade that is on the page, but hidden.
    Hidden(Grade),
    /// Those that say that they open something.
    Declared,
    Any,
}

struct Opener {
    control: Candidate,
    by_hover: bool,
    /// It seems to lead on to the next page, rather than to open something on this one.
    leads_on: bool,
}

impl Search<'_> {
    /// Takes a step that the skill does not have, and keeps it. False if it could not be taken. With
    /// `may_ask`, a question that it raises is asked unless something else works.
    pub(super) async fn add(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        planned: Planned,
        may_ask: bool,
    ) -> Result<bool, Halt> {
        let (mark, patience) =
            (self.guard.mark(), Patience::until_settled(attempt.deadline(&planned.step)));
        match self.try_step(attempt, cursor, &planned, patience).await? {
            Outcome::Done => {
                self.turn.planned.push(planned);
                return Ok(true);
            }
            Outcome::Asked if may_ask => self.set_aside(Some(&planned), mark),
            Outcome::Broken(_, crate::run::Trouble::Covered(_))
                if !planned.step.optional && self.begin_try(cursor, "uncover") =>
            {
                if Box::pin(self.dismiss(attempt, cursor)).await?.is_some() {
                    return Box::pin(self.add(attempt, cursor, planned, may_ask)).await;
                }
            }
            _ => self.guard.take_back(mark),
        }
        Ok(false)
    }

    /// For the step that was last added.
    pub(super) fn take_back_last(&mut self, mark: Mark) {
        self.turn.planned.pop();
        self.guard.take_back(mark);
    }

    pub(super) async fn reveal(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        query: &mut Query,
        reach: Reach,
    ) -> Result<Option<Progress>, Halt> {
        let before = query.choices(attempt).await?;
        let openers = match reach {
            Reach::Hidden(least) => {
                let Some(hidden) = before.iter().find(|it| {
                    it.element.hidden && it.grade <= least && self.is_open(cursor, &key(it))
                }) else {
                    return Ok(None);
                };
                let around = attempt.page()?.openers(&hidden.candidate).await?.into_iter();
                around
                    .map(|(control, by_hover)| Opener { control, by_hover, leads_on: false })
                    .collect()
            }
            _ => self.openers(attempt, cursor, query, reach).await?,
        };
        let mut tries = 0;
        for opener in &openers {
            let element = &opener.control.element;
            let what = attempt.masker().text(&format!(
                "open {} {} {} {}",
                attempt.page()?.url(),
                element.xpath,
                element.words(),
                opener.by_hover
            ));
            if tries == MOST_OPENERS || element.disabled || !self.begin_try(cursor, &what) {
                continue;
            }
            tries += 1;
            if self.open_with(attempt, cursor, query, opener, &before, what).await? {
                return Ok(Some(Progress::LookAgain));
            }
        }
        Ok(None)
    }

    /// The likeliest first.
    async fn openers(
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
        let meant = Words::of_text(&format!(
            "{} {} {} {}",
            old.words(),
            old.caption,
            old.heading,
            old.code_words().replace('_', " ")
        ));
        let last = self.guard.taken.last();
        // What the step before was to bring up has to come of that step, or its control may be dead.
        let has_to_follow = last
            .filter(|it| it.step.action.presses())
            .and_then(|it| self.guard.green(&it.skill, it.origin?))
            .is_some_and(|it| it.reveals_next && it.arrival.is_none());
        let hovered = last
            .filter(|it| matches!(it.step.action, Action::Hover(_)))
            .and_then(|it| it.element.as_ref());
        let later: Vec<&Element> = std::iter::successors(Some(cursor), StepCursor::next)
            .filter_map(|it| Some(&self.green(it)?.snapshot(0)?.element))
            .collect();
        let was_there = |it: &Element| {
            self.guard.greens().flat_map(|green| green.snapshots.iter().flatten()).any(|seen| {
                seen.siblings
                    .iter()
                    .any(|other| reads_the_same(&other.name, it.words()) && other.href == it.href)
            })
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
                && !was_there(it)
                && !it.is_choice()
                && (!has_to_follow || it.followed_press != Some(false))
                && (!it.is_item() || record.is_some() || query.wanted.purpose != Purpose::Press);
            !it.hidden
                && is_in_reach
                && !Topic::Aside.is_in(it.words())
                && if reach == Reach::Declared { is_declared } else { is_guess }
        };
        let leads_on = |it: &Element| {
            !it.opens
                && (it.is_button && !it.form.is_empty() && it.input_type != "button"
                    || [Topic::Onward, Topic::Decline].iter().any(|topic| topic.is_in(it.words())))
        };
        let is_akin = |it: &Element| meant.containment(&Words::of_text(it.words())) > 0.0;
        let is_elsewhere = |it: &Element| !it.href.is_empty() && !it.href.contains('#');
        let mut ranked: Vec<(Element, Candidate)> =
            known.into_iter().zip(controls).filter(|(it, _)| is_worth_a_try(it)).collect();
        // A link is followed only where something speaks for it.
        let is_alone = ranked.len() <= 3;
        ranked.retain(|(it, _)| {
            !is_elsewhere(it)
                || leads_on(it)
                || is_alone && !it.is_in_navigation
                || may_visit(it) && (is_akin(it) || it.opens || it.href.contains('?'))
        });
        ranked.sort_by_key(|(it, _)| {
            let distance = (it.x - old.x).hypot(it.y - old.y) as u64;
            (
                !is_akin(it),
                it.followed_press != Some(true),
                !Topic::Decline.is_in(it.words()),
                is_elsewhere(it),
                !leads_on(it),
                distance,
            )
        });
        let opener = |(it, control): (Element, Candidate)| Opener {
            leads_on: reach == Reach::Any && (leads_on(&it) || is_alone && !it.is_in_navigation),
            control,
            by_hover: false,
        };
        Ok(ranked.into_iter().map(opener).collect())
    }

    /// Keeps the move only if the element then shows, or if it has led on to another page.
    async fn open_with(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        query: &mut Query,
        opener: &Opener,
        before: &[Choice],
        what: String,
    ) -> Result<bool, Halt> {
        // It is gone if an earlier try has left the page.
        let Ok(Some(target)) = name(attempt, &opener.control, query.wanted.record.text()).await
        else {
            return Ok(false);
        };
        if opener.leads_on {
            self.fill_ahead(attempt, cursor).await?;
        }
        let (old, element) =
            (query.wanted.element(), attempt.masker().element(&opener.control.element));
        let why = match opener.leads_on {
            true => format!("{old} now comes after {element}"),
            false => format!("{old} is now behind {element}"),
        };
        let step = Step::new(if opener.by_hover { Action::Hover(target) } else { click(target) });
        let (planned, mark, left) =
            (Planned { origin: None, step, why }, self.guard.mark(), attempt.page()?.url());
        if !self.add(attempt, cursor, planned.clone(), opener.leads_on).await? {
            return Ok(false);
        }
        query.forget();
        let target = attempt.render(&query.step)?.action.targets().remove(0);
        let matches = attempt
            .page()?
            .expect_any(&target, Patience::until_settled(attempt.deadline(&planned.step)))
            .await
            .is_ok();
        let is_news = |now: &Choice| {
            let was_shown = before.iter().any(|it| !it.element.hidden && key(it) == key(now));
            let is_best = before.iter().all(|it| {
                it.element.hidden || it.grade >= now.grade || !self.is_open(cursor, &key(it))
            });
            !now.element.hidden
                && !was_shown
                && is_best
                && (now.grade < Grade::Possible || !opener.by_hover)
        };
        let best = query.choices(attempt).await?.into_iter().find(is_news).map(|it| it.grade);
        let passed =
            self.turn.planned.iter().filter(|it| it.why.contains("now comes after")).count();
        let has_led_on = opener.leads_on
            && passed <= MOST_PAGES
            && attempt.shown_text().await != attempt.shown_before_press();
        let was_missing = self.turn.was_missing;
        let is_weak = best == Some(Grade::Possible)
            && (self.turn.is_exhausted || !self.has_better_place(before));
        if matches && was_missing
            || best.is_some_and(|it| it < Grade::Possible)
            || is_weak
            || has_led_on
        {
            if !matches && best != Some(Grade::Same) {
                self.guess(cursor, what, true);
            }
            return Ok(true);
        }
        // What was opened for nothing may now cover the rest.
        let undo = match (
            attempt.page()?.url() != left && !element.href.contains('#'),
            element.opens && element.role != "tab",
        ) {
            (true, _) => Some(Action::Back),
            (_, true) if attempt.page()?.overlay().await?.is_none() => Some(planned.step.action),
            _ if opener.by_hover || element.role == "tab" => None,
            _ => Some(Action::Press { target: None, key: "Escape".into() }),
        };
        if let Some(undo) = undo {
            let planned = Planned { origin: None, step: Step::new(undo), why: String::new() };
            self.try_step(
                attempt,
                cursor,
                &planned,
                Patience::until_settled(attempt.deadline(&planned.step)),
            )
            .await?;
        }
        self.take_back_last(mark);
        query.forget();
        Ok(false)
    }

    /// Whether an element that showed before is still to be tried.
    fn has_better_place(&self, before: &[Choice]) -> bool {
        before.iter().any(|it| {
            !it.element.hidden && !it.element.opens && !self.turn.tried.contains(&key(it))
        })
    }

    /// Before leaving the first half of a form, sets the later steps' fields that are on it.
    async fn fill_ahead(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<(), Halt> {
        let later = std::iter::successors(cursor.next(), StepCursor::next).take_while(|later| {
            later.step.action.sets_a_value() && cursor.step.action.sets_a_value()
        });
        for later in later.collect::<Vec<_>>() {
            let place = (later.skill.name.clone(), later.index);
            let query = Query::new(attempt, later, later.step, 0, self.green(later));
            let Some(mut query) = query.filter(|_| !self.hoisted.contains(&place)) else {
                continue;
            };
            let choices = query.choices(attempt).await?;
            let Some(choice) =
                choices.iter().find(|it| it.grade == Grade::Same && !it.element.hidden)
            else {
                continue;
            };
            let written = attempt.render(later.step)?.action.targets().remove(0);
            let step = match attempt.page()?.expect_one(&written, Patience::none()).await {
                Ok(()) => Some(later.step.clone()),
                Err(_) => retargeted(attempt, &query, choice).await?,
            };
            let why = "its field is now on an earlier page".to_owned();
            if let Some(step) = step
                && self
                    .add(attempt, later, Planned { origin: Some(later.index), step, why }, false)
                    .await?
            {
                self.hoisted.push(place);
            }
        }
        Ok(())
    }
}
