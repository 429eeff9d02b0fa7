//! Presses or hovers what may bring a step's element up: a menu, a tab, a card, the way on.

use tokio::time::Instant;

use super::naming::{name, retargeted};
use super::openers::{Opener, Reach};
use super::pass::{Opened, Progress, Search};
use super::query::{Choice, Grade, Query};
use super::retarget::key;
use crate::browser::{Candidate, Patience};
use crate::heal::guarded_step::{Mark, Outcome};
use crate::heal::patch::Planned;
use crate::heal::question::Question;
use crate::matching::Words;
use crate::replay::{Attempt, StepCursor};
use crate::run::{Halt, Trouble};
use crate::skill::{Action, Step};

/// How many of the elements that an opener shows are tried.
const MOST_NEWS: usize = 2;
const MOST_OPENERS: usize = 6;
/// How many pages that the site has added are passed for one step.
const MOST_PAGES: usize = 2;

impl Search<'_> {
    /// Takes a step that the skill does not have, and keeps it. False if it could not be taken. A
    /// question that it raises is asked unless something else works, if it `is_worth_asking`.
    pub(super) async fn add(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        planned: Planned,
        is_worth_asking: &(dyn Fn(&Question) -> bool + Sync),
    ) -> Result<bool, Halt> {
        let (mark, patience) =
            (self.guard.mark(), Patience::until_settled(attempt.deadline(&planned.step)));
        match self.try_step(attempt, cursor, &planned, patience).await? {
            Outcome::Done => {
                self.turn.planned.push(planned);
                return Ok(true);
            }
            Outcome::Asked
                if self.guard.doubts.0.last().is_some_and(|it| is_worth_asking(&it.question)) =>
            {
                self.set_aside(Some(&planned), mark)
            }
            Outcome::Broken(_, Trouble::Covered(_))
                if !planned.step.optional && self.begin_try(cursor, "uncover") =>
            {
                if Box::pin(self.dismiss(attempt, cursor)).await?.is_some() {
                    return Box::pin(self.add(attempt, cursor, planned, is_worth_asking)).await;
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
        let (before, shown) = (query.choices(attempt).await?, query.shown.clone());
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
        // On a live page, each try would otherwise wait out the clocks and polls again.
        attempt.ignored_ticks = attempt.page()?.ticking(Instant::now()).await?.endless;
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
            if self.open_with(attempt, cursor, query, opener, (&before, &shown), what).await? {
                return Ok(Some(Progress::LookAgain));
            }
        }
        Ok(None)
    }

    /// Keeps the move only if the element then shows, or if it has led on to another page.
    async fn open_with(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        query: &mut Query,
        opener: &Opener,
        (before, shown): (&[Choice], &[Candidate]),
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
            true => format!("The {element} now has to be used first, to get to {old}."),
            false => format!("The {element} now has to be opened, to show {old}."),
        };
        let open_tab = match attempt.page()?.tab_open_beside(&opener.control).await? {
            Some(tab) => name(attempt, &tab, None).await?,
            None => None,
        };
        let step =
            Step::new(if opener.by_hover { Action::Hover(target) } else { Action::click(target) });
        let (planned, mark, left) =
            (Planned { origin: None, step, why }, self.guard.mark(), attempt.page()?.url());
        // What a guess has brought up may be anything, so it is not put before a person.
        let is_on_course =
            !self.guard.doubts.is_about_the_way() && !self.is_behind_a_guess(attempt);
        let meant = query.meaning();
        let is_worth_asking = |asked: &Question| {
            let read = asked.request.as_ref().filter(|it| it.is_read);
            let said = read.map(|it| Words::of_text(&format!("{} {}", it.path, element.words())));
            is_on_course && (opener.leads_on || said.is_some_and(|it| meant.containment(&it) > 0.0))
        };
        let was_clear = attempt.page()?.overlay().await?.is_none();
        if !self.add(attempt, cursor, planned.clone(), &is_worth_asking).await? {
            // A dialog opens though its request is held.
            let is_left_open = was_clear && attempt.page()?.overlay().await?.is_some();
            let (undo, planned) = (is_left_open.then(Action::escape), self.turn.planned.len());
            let mark = self.guard.mark();
            self.close(attempt, cursor, Opened { news: Vec::new(), undo, mark, planned }).await?;
            return Ok(false);
        }
        query.forget();
        let as_it_was = query.wanted.clone();
        query.wanted = self.guard.after_last_step(as_it_was.clone());
        let target = attempt.render(&query.step)?.action.targets().remove(0);
        let matches = attempt
            .page()?
            .expect_any(&target, Patience::until_settled(attempt.deadline(&planned.step)))
            .await
            .is_ok();
        let is_news = |now: &Choice| {
            // Its path shifts when something is put in before it.
            let is_it = |it: &Candidate| {
                (it.element.xpath == now.element.xpath || it.is_same_node(&now.candidate))
                    && it.element.words() == now.candidate.element.words()
            };
            let was_shown = shown.iter().any(is_it);
            let is_best = before.iter().all(|it| {
                it.element.hidden || it.grade >= now.grade || !self.is_open(cursor, &key(it))
            });
            !now.element.hidden && !was_shown && is_best
        };
        let news: Vec<Choice> = query.choices(attempt).await?.into_iter().filter(is_news).collect();
        query.wanted = as_it_was;
        let best = news.first().map(|it| it.grade);
        let has_led_on = opener.leads_on
            && self.turn.pages_passed < MOST_PAGES
            && attempt.shown_text().await != attempt.shown_before_press();
        let is_found = matches && self.turn.was_missing;
        let is_worth_a_try = best.is_some_and(|grade| {
            grade < Grade::Possible
                || self.turn.is_exhausted
                || !self.has_better_place(query, before)
        });
        let has_left = attempt.page()?.url() != left && !element.href.contains('#');
        let undo = match (has_left, element.opens && element.role != "tab") {
            (true, _) => Some(Action::Back),
            (_, true) if attempt.page()?.overlay().await?.is_none() => Some(planned.step.action),
            _ if opener.by_hover || element.role == "tab" => open_tab.map(Action::click),
            _ => Some(Action::escape()),
        };
        let news = news.iter().take(MOST_NEWS).map(key).collect();
        let opened = Opened { news, undo, mark, planned: self.turn.planned.len() - 1 };
        if !is_found && !has_led_on && !is_worth_a_try {
            self.close(attempt, cursor, opened).await?;
            query.forget();
            return Ok(false);
        }
        if !matches && best != Some(Grade::Same) {
            self.guess(cursor, what, true);
        }
        self.turn.pages_passed += usize::from(has_led_on);
        self.turn.opened = (!is_found && !has_led_on).then_some(opened);
        Ok(true)
    }

    /// What was opened for nothing may cover the rest.
    pub(super) async fn close(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        opened: Opened,
    ) -> Result<(), Halt> {
        // An open list may cover its own button.
        for undo in opened.undo.into_iter().flat_map(|undo| [undo, Action::escape()]) {
            let planned = Planned { origin: None, step: Step::new(undo), why: String::new() };
            let patience = Patience::until_settled(attempt.deadline(&planned.step));
            let outcome = self.try_step(attempt, cursor, &planned, patience).await?;
            if !matches!(outcome, Outcome::Broken(_, Trouble::Covered(_))) {
                break;
            }
        }
        self.turn.planned.truncate(opened.planned);
        self.guard.take_back(opened.mark);
        Ok(())
    }

    /// Whether an element that showed before is still to be tried.
    fn has_better_place(&self, query: &Query, before: &[Choice]) -> bool {
        before.iter().any(|it| {
            !it.element.hidden
                && (!it.element.opens || query.wanted.element().opens)
                && !self.turn.tried.contains(&key(it))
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
            let why = "This field has moved to an earlier page.".to_owned();
            if let Some(step) = step
                && self
                    .add(attempt, later, Planned { origin: Some(later.index), step, why }, &|_| {
                        false
                    })
                    .await?
            {
                self.hoisted.push(place);
            }
        }
        Ok(())
    }
}
