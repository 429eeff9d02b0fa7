//! Presses or hovers what may bring a step's element up: a menu, a tab, a card, the way on.

use tokio::time::Instant;

use super::grading::Grade;
use super::naming::name;
use super::openers::{Opener, Reach};
use super::pass::{Progress, Search, decline};
use super::query::{Choice, Query};
use super::recast::press_option;
use super::retarget::key;
use crate::browser::Candidate;
use crate::heal::guarded_step::{Mark, Outcome};
use crate::heal::patch::Planned;
use crate::heal::question::Question;
use crate::matching::{Purpose, Words};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Halt, Trouble};
use crate::skill::{Action, Target};
use crate::text::fold;
use crate::writes::RequestPrint;

/// How many of the elements that an opener shows are tried.
const MOST_NEWS: usize = 2;
const MOST_OPENERS: usize = 8;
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
        let (mark, patience) = (self.guard.mark(), attempt.until_settled(&planned.step));
        match self.try_step(attempt, cursor, &planned, patience).await? {
            Outcome::Done => {
                self.step.planned.push(planned);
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
        self.step.planned.pop();
        self.guard.take_back(mark);
    }

    pub(super) async fn reveal(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        query: &mut Query,
        reach: Reach,
    ) -> Result<Option<Progress>, Halt> {
        let mut tries = 0;
        'survey: loop {
            let (before, shown) = (query.choices(attempt).await?, query.shown.clone());
            let mut is_fresh = true;
            for opener in self.openers(attempt, cursor, query, reach).await? {
                let Element { xpath, disabled, .. } = &opener.control.element;
                let (url, words) = (attempt.page()?.url(), opener.control.element.words());
                let what = format!("open {url} {xpath} {words} {}", opener.by_hover);
                let what = attempt.masker().text(&what);
                if tries == MOST_OPENERS || *disabled || !self.is_open(cursor, &what) {
                    continue;
                }
                let target = name(attempt, &opener.control, query.wanted.record.text()).await;
                let target = target.ok().flatten();
                // An earlier try has had the page drawn anew.
                if target.is_none() && !is_fresh {
                    query.forget();
                    continue 'survey;
                }
                self.begin_try(cursor, &what);
                let Some(target) = target else { continue };
                if tries == 0 {
                    // On a live page, each try would otherwise wait out the clocks and polls again.
                    attempt.ignored_ticks = attempt.page()?.ticking(Instant::now()).await?.endless;
                }
                (tries, is_fresh) = (tries + 1, false);
                let opener = (&opener, target, what);
                if self.open_with(attempt, cursor, query, opener, (&before, &shown)).await? {
                    return Ok(Some(Progress::LookAgain));
                }
            }
            return Ok(None);
        }
    }

    /// Keeps the move only if the element then shows, or if it has led on to another page.
    async fn open_with(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        query: &mut Query,
        (opener, target, what): (&Opener, Target, String),
        (before, shown): (&[Choice], &[Candidate]),
    ) -> Result<bool, Halt> {
        if opener.leads_on {
            self.fill_ahead(attempt, cursor).await?;
        }
        let element = attempt.masker().element(&opener.control.element);
        let open_tab = match attempt.page()?.tab_open_beside(&opener.control).await? {
            Some(tab) => name(attempt, &tab, None).await?,
            None => None,
        };
        let planned = opener.step(target.clone(), &element, &query.wanted);
        if opener.needs_approval {
            let (number, old) = (cursor.index + 1, query.wanted.element());
            let question = format!(
                "Step {number} used {old}, which is gone. May a new step look for it behind the new {element}?"
            );
            if !self.may_try(attempt, cursor, &planned, question).await {
                return Ok(false);
            }
        }
        let mut opened = self.before_opening(attempt, what).await?;
        if !self.press_opener(attempt, cursor, query, (opener, &element), planned.clone()).await? {
            self.close(attempt, cursor, opened).await?;
            return Ok(false);
        }
        // A toolbar that was there all along now acts on the selected record.
        let shown = if element.is_choice() { &[] } else { shown };
        let (matches, news) = self.look_for_news(attempt, cursor, query, (before, shown)).await?;
        let best = news.first().map(|it| it.grade);
        let has_led_on = opener.leads_on
            && self.step.pages_passed < MOST_PAGES
            && attempt.shown_text().await != attempt.shown_before_press();
        let is_worth_a_try = news.first().is_some_and(|best| {
            best.grade < Grade::Possible
                || self.step.is_at_last_resorts
                || !self.has_better_place(query, best, before)
        });
        let is_found = matches && self.step.was_missing
            || best.is_none_or(|it| it == Grade::Possible)
                && (self.has_got_past(attempt, cursor).await?
                    || self.offers_option(attempt, cursor, query, &element).await?
                    || element.opens && self.open_submenu(attempt, cursor, query).await?);
        let is_a_toggle = element.opens && element.role != "tab";
        opened.undo = match is_a_toggle {
            true if attempt.page()?.overlay().await?.is_none() => Some(planned.step.action),
            _ if opener.by_hover || element.role == "tab" => open_tab.map(Action::click),
            _ if element.role == "radio" => None,
            _ if element.is_choice() => Some(Action::Uncheck(target)),
            _ => Some(Action::escape()),
        };
        opened.news = news.iter().take(MOST_NEWS).map(key).collect();
        if !is_found && !has_led_on && !is_worth_a_try {
            self.close(attempt, cursor, opened).await?;
            query.forget();
            return Ok(false);
        }
        if !matches && best != Some(Grade::Same) {
            self.guess(cursor, opened.what.clone(), true);
        }
        self.step.pages_passed += usize::from(has_led_on);
        self.step.opened = (!is_found && !has_led_on).then_some(opened);
        Ok(true)
    }

    /// False if it could not be pressed.
    async fn press_opener(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        query: &Query,
        (opener, element): (&Opener, &Element),
        planned: Planned,
    ) -> Result<bool, Halt> {
        // What a guess has brought up may be anything, so it is not put before a person.
        let is_on_course =
            !self.guard.doubts_an_action() && !self.is_behind_a_guess(attempt, element);
        let (meant, is_likely) =
            (query.meaning(), opener.leads_on || query.wanted.record.is_named_by(element));
        let is_worth_asking = |asked: &Question| {
            let read = asked.request.as_ref().filter(|it| it.is_read);
            let said = read.map(|it| Words::of_text(&format!("{} {}", it.path, element.words())));
            let deletes = asked.request.as_ref().is_some_and(RequestPrint::deletes);
            is_on_course
                && !deletes
                && (is_likely || said.is_some_and(|it| meant.containment(&it) > 0.0))
        };
        let earlier = self.step.fallback.take();
        let is_pressed = self.add(attempt, cursor, planned, &|_| true).await;
        let own = std::mem::replace(&mut self.step.fallback, earlier);
        let asked = own.as_ref().and_then(|it| it.questions.last());
        // A dialog opens though its data is held. Later tries would build on that unseen.
        let only_reads = asked.and_then(|it| it.request.as_ref()).is_some_and(|it| it.is_read);
        if only_reads && is_on_course && self.has_brought_it_up(attempt, cursor).await? {
            self.step.fallback = own;
            return decline("what shows its element sends a request of its own");
        }
        if !self.has_fallback() && asked.is_some_and(is_worth_asking) {
            self.step.fallback = own;
        }
        is_pressed
    }

    /// Whether the step's element shows now, where none that says the same did.
    async fn has_brought_it_up(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<bool, Halt> {
        Ok(self.step.was_missing
            && !self.step.has_asked_about_its_words
            && self.shows(attempt, cursor, Grade::Same).await?)
    }

    /// After an opener: whether the step's own target matches, and what else has come up.
    async fn look_for_news(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        query: &mut Query,
        earlier: (&[Choice], &[Candidate]),
    ) -> Result<(bool, Vec<Choice>), Halt> {
        query.forget();
        let as_it_was = query.wanted.clone();
        query.wanted = self.guard.after_last_step(as_it_was.clone());
        let target = attempt.render(&query.step)?.action.targets().remove(0);
        let patience = attempt.until_settled(&query.step);
        let matches = attempt.page()?.expect_any(&target, patience).await.is_ok();
        let mut news = query.choices(attempt).await?;
        news.retain(|now| self.is_news(cursor, query, now, earlier));
        query.wanted = as_it_was;
        Ok((matches, news))
    }

    /// Whether it shows the step's option, in a menu or a group that is named as the list or one of
    /// its options was.
    async fn offers_option(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        query: &Query,
        menu: &Element,
    ) -> Result<bool, Halt> {
        let Action::Select { value, .. } = &cursor.step.action else { return Ok(false) };
        let said = Words::of_text(&format!("{} {}", menu.words(), menu.caption));
        let options = query.wanted.green.options.iter().map(|(label, _)| label.as_str());
        let mut names = options.chain([query.wanted.element().words()]).map(Words::of_text);
        let is_named = names.any(|it| !it.is_empty() && it.is_within(&said))
            || !menu.words().is_empty()
                && fold(query.wanted.element().words()).starts_with(&fold(menu.words()));
        let fits = |it: &Element| is_named || it.is_option_of(query.wanted.element());
        Ok(self.is_open(cursor, "recast") && press_option(attempt, value, fits).await?.is_some())
    }

    /// Whether an opener has brought it up, and it is worth a try.
    fn is_news(
        &self,
        cursor: StepCursor,
        query: &Query,
        now: &Choice,
        (before, shown): (&[Choice], &[Candidate]),
    ) -> bool {
        // Its path shifts when something is put in before it.
        let is_it = |it: &Candidate| {
            (it.element.xpath == now.element.xpath || it.is_same_node(&now.candidate))
                && it.element.words() == now.candidate.element.words()
        };
        let is_best = before.iter().all(|it| {
            it.element.hidden || it.grade >= now.grade || !self.is_open(cursor, &key(it))
        });
        // Every dialog has some text, and a disabled guess would end the search.
        let is_idle_guess = now.grade == Grade::Possible
            && (now.element.disabled
                || query.wanted.purpose == Purpose::Message && !query.is_akin(now));
        !now.element.hidden && !shown.iter().any(is_it) && is_best && !is_idle_guess
    }

    /// Whether an element that showed before, and is as likely, is still to be tried.
    fn has_better_place(&self, query: &Query, news: &Choice, before: &[Choice]) -> bool {
        before.iter().any(|it| {
            !it.element.hidden
                && (it.score >= news.score || query.wanted.purpose != Purpose::Press)
                && (!it.element.opens || query.wanted.element().opens)
                && !self.step.tried.contains(&key(it))
                && !self.is_another_steps_field(query, it)
        })
    }
}
