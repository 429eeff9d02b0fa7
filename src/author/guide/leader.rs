//! Takes a flow's turns by waiting for a person to take them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures::future::BoxFuture;
use regex::Regex;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::lesson::{Lesson, in_words};
use super::{Ending, is_left_out};
use crate::browser::{Brief, Card, CardButton, Guidance, Patience, Signal, Signals, Watch};
use crate::heal::{self, Plan, Planned};
use crate::replay::{Attempt, StepCursor, StepDriver};
use crate::run::{Baseline, Failure, Halt, Trouble};
use crate::skill::{Action, DialogAnswer, ElementKind, Step, Tab, Wait, literal};

/// An element that has not come by then is said to be missing.
const MISSING: Duration = Duration::from_secs(2);
/// The page gets a press only after we have heard of it.
const REACTION: Duration = Duration::from_millis(150);
const SETTLING: Duration = Duration::from_secs(3);
const VERDICT: Duration = Duration::from_secs(20);

pub struct Leader<'a> {
    baseline: &'a Baseline,
    cut_off: &'a CancellationToken,
    signals: Option<Signals>,
    /// Those that the person has been asked for, which they may go back to.
    history: Vec<Lesson>,
    /// The ids of steps that they have taken, in their turn or before it.
    done: BTreeSet<String>,
    dialog: Option<DialogAnswer>,
    /// What they have typed, each with the template that its step has. It is never stored.
    typed: Vec<(String, String)>,
    /// What they have shown, by skill.
    plans: BTreeMap<String, Plan>,
    pub skipped: Vec<String>,
    /// The checks that cannot be made.
    pub unchecked: Vec<String>,
    /// With what was expected, and not found.
    pub ending: Option<(Ending, Vec<String>)>,
}

enum Led {
    Done,
    Skipped,
    /// The step's element is another, or one that a step has to open first.
    Shown(Box<Planned>),
}

impl StepDriver for Leader<'_> {
    fn take<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        cursor: StepCursor<'a>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(self.take_turn(attempt, cursor))
    }

    fn before_clean_up<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        failure: Option<&'a Failure>,
    ) -> BoxFuture<'a, ()> {
        Box::pin(self.tell_the_verdict(attempt, failure))
    }

    fn extra_time(&self) -> Duration {
        Duration::from_secs(24 * 3600)
    }
}

impl<'a> Leader<'a> {
    pub fn new(
        baseline: &'a Baseline,
        unchecked: Vec<String>,
        cut_off: &'a CancellationToken,
    ) -> Self {
        let (signals, history, done, dialog, typed, plans, skipped, ending) = Default::default();
        Self {
            baseline,
            cut_off,
            signals,
            history,
            done,
            dialog,
            typed,
            plans,
            skipped,
            unchecked,
            ending,
        }
    }

    async fn take_turn(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<(), Halt> {
        self.check_presence(attempt)?;
        if self.signals.is_none() {
            self.signals = Some(attempt.page()?.begin_guiding().await?);
        }
        let mut step = cursor.step.clone();
        match &step.action {
            _ if attempt.is_excused(&step).await? => {}
            Action::Dialog(answer) => self.dialog = Some(*answer),
            Action::Scroll(_) | Action::Wait(Wait::For(_)) => {}
            action if is_left_out(action) && !matches!(action, Action::Download { .. }) => {
                self.unchecked
                    .push(format!("step {}, which only a replay takes", cursor.index + 1));
                self.skip(cursor)
            }
            Action::Open(_)
            | Action::Back
            | Action::Reload
            | Action::Http(_)
            | Action::Tab(Tab::New | Tab::Close) => {
                return attempt.take_as_written(cursor).await;
            }
            _ => loop {
                match self.lead(attempt, cursor, &step).await? {
                    Led::Done if step.action.is_passive() => {
                        return attempt
                            .perform(cursor, &step, Patience::until(attempt.deadline(&step)))
                            .await;
                    }
                    Led::Done => break,
                    Led::Skipped => {
                        attempt.blame(cursor);
                        attempt.skip(&step);
                        return Ok(());
                    }
                    Led::Shown(shown) => {
                        let is_an_opener = shown.origin.is_none();
                        if is_an_opener
                            && !matches!(self.lead(attempt, cursor, &shown.step).await?, Led::Done)
                        {
                            continue;
                        }
                        let plan = self
                            .plans
                            .entry(cursor.skill.name.clone())
                            .or_default()
                            .entry(cursor.index);
                        let plan = plan.or_insert_with(|| {
                            vec![Planned::as_written(cursor.index, cursor.step)]
                        });
                        let own = plan.pop().filter(|_| is_an_opener);
                        plan.extend([*shown].into_iter().chain(own));
                        step = plan[plan.len() - 1].step.clone();
                    }
                }
            },
        }
        attempt.note_done(cursor);
        Ok(())
    }

    /// By skill, and with nothing that they have typed.
    pub fn shown_plans(&self) -> BTreeMap<String, Plan> {
        let mut plans = self.plans.clone();
        let planned = plans.values_mut().flat_map(|plan| plan.values_mut().flatten());
        let shown = planned.filter(|it| !it.why.is_empty());
        for (text, _) in shown.flat_map(|it| it.step.templates()) {
            *text = self.as_written(text, literal);
        }
        plans
    }

    /// With the skill's own values in place of theirs, which a page may repeat.
    fn as_written(&self, text: &str, spelled: fn(&str) -> String) -> String {
        let swap = |text: String, (typed, written): &(String, String)| {
            text.replace(&spelled(typed.trim()), written)
        };
        self.typed.iter().fold(text.into(), swap)
    }

    fn check_presence(&self, attempt: &Attempt) -> Result<(), Halt> {
        match attempt.page()?.is_open() && !self.cut_off.is_cancelled() {
            true => Ok(()),
            false => Err(Trouble::Declined("the person has left".into()).into()),
        }
    }

    fn skip(&mut self, cursor: StepCursor) {
        let place = cursor.place();
        self.skipped.push(format!("{}:{}: {}", place.file, place.line, cursor.step.action));
    }

    /// Until the person has taken the step, after any earlier ones that they go back to.
    async fn lead(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        step: &Step,
    ) -> Result<Led, Halt> {
        let (own, earlier) = (Lesson::new(attempt, cursor, step)?, self.history.len());
        self.history.push(own);
        let led = self.lead_from(attempt, cursor, step, earlier).await;
        if self.history[earlier].watch().is_none() || !matches!(led, Ok(Led::Done | Led::Skipped)) {
            self.history.truncate(earlier);
        }
        self.dialog = self.dialog.filter(|_| !step.action.presses());
        led
    }

    async fn lead_from(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        step: &Step,
        last: usize,
    ) -> Result<Led, Halt> {
        let (page, green) = (attempt.page()?, self.baseline.get(&cursor.key()));
        let following = std::iter::successors(cursor.next(), StepCursor::next)
            .filter(|it| !matches!(it.step.action, Action::Dialog(_)));
        let ahead: Vec<Lesson> =
            following.map_while(|it| Lesson::new(attempt, it, it.step).ok()).take(12).collect();
        let (mut place, mut last_seen, mut pointing) = (last, Instant::now(), None::<CardButton>);
        loop {
            self.check_presence(attempt)?;
            if self.done.remove(&self.history[place].id) {
                if !self.history[place].action.sets_a_value() {
                    sleep(REACTION).await;
                }
                if place == last {
                    return self.let_it_settle(attempt, ahead.first()).await.map(|()| Led::Done);
                }
                (place, last_seen) = (place + 1, Instant::now());
                continue;
            }
            let is_there = self.find(attempt, place).await;
            if is_there {
                last_seen = Instant::now();
            }
            let is_missing = place == last && last_seen.elapsed() > MISSING;
            match (place == last, is_there) {
                (true, true)
                    if step.action.is_passive() || matches!(step.action, Action::Tab(_)) =>
                {
                    return Ok(Led::Done);
                }
                (true, false) if is_missing && step.optional => return Ok(Led::Skipped),
                _ => {}
            }
            // Fields may be filled in any order, up to the press that sends them.
            let open: Vec<&Lesson> = self.history[place..].iter().chain(&ahead).collect();
            let reach = open
                .iter()
                .position(|it| !it.action.sets_a_value())
                .map_or(open.len(), |press| press + 1);
            let waiting = open[..reach].iter().filter(|it| !self.done.contains(&it.id));
            let was = green.and_then(|it| it.snapshot(0)).filter(|_| place == last);
            let was = was.and_then(|it| attempt.fill(&in_words(&it.element)).ok());
            let kind = |button| {
                if button == CardButton::Opener {
                    ElementKind::Press
                } else {
                    step.action.kind_of(0)
                }
            };
            page.show(&Guidance {
                watches: waiting
                    .filter_map(|it| Some(Watch { is_revisited: place < last, ..it.watch()? }))
                    .collect(),
                spot: open[0].target(),
                card: Some(self.card(attempt, place, was, is_missing, pointing)),
                pointing: pointing.map(kind),
            })
            .await;
            match self.signals.as_mut().expect("guiding has begun").next(page).await {
                Some(Signal::Did(id, typed)) => {
                    let Some(taken) = open[..reach].iter().position(|it| it.id == id) else {
                        continue;
                    };
                    let typed = typed.filter(|it| crate::text::is_telling(it));
                    self.typed.extend(typed.zip(open[taken].written_value.clone()));
                    let first = if open[taken].action.sets_a_value() { taken } else { 0 };
                    self.done.extend(open[first..=taken].iter().map(|it| it.id.clone()));
                }
                Some(Signal::Pressed(CardButton::Skip)) if place == last => {
                    self.skip(cursor);
                    return Ok(Led::Skipped);
                }
                Some(Signal::Pressed(CardButton::Skip)) => {
                    (place, last_seen) = (place + 1, Instant::now())
                }
                Some(Signal::Pressed(CardButton::Back)) if place > 0 => {
                    place -= 1;
                    if self.history[place].url != page.url() {
                        let _ = page.back(Instant::now() + SETTLING).await;
                    }
                }
                Some(Signal::Pressed(button)) => {
                    pointing =
                        [CardButton::Show, CardButton::Opener].contains(&button).then_some(button)
                }
                Some(Signal::Shown(element)) => {
                    let shown = match pointing.take() {
                        Some(CardButton::Show) => {
                            heal::shown::retarget(attempt, cursor, green, &element).await?
                        }
                        Some(_) => attempt
                            .name(&element, Brief { by_words: true, ..Brief::default() })
                            .await?
                            .map(|target| Planned {
                                origin: None,
                                step: Step::new(Action::click(target)),
                                why: "A person showed that this has to be opened first.".into(),
                            }),
                        None => None,
                    };
                    if let Some(shown) = shown {
                        return Ok(Led::Shown(shown.into()));
                    }
                }
                None => {}
            }
        }
    }

    /// What comes next may be taken at once, unless it is the guide's own, which must not cut a write off.
    async fn let_it_settle(
        &self,
        attempt: &Attempt<'_>,
        next: Option<&Lesson>,
    ) -> Result<(), Halt> {
        if next.is_none_or(|it| it.watch().is_none()) {
            attempt.page()?.settle(Instant::now() + SETTLING).await?;
        }
        Ok(())
    }

    /// Whether a lesson's element shows, if it has one.
    async fn find(&mut self, attempt: &Attempt<'_>, place: usize) -> bool {
        let lesson = &mut self.history[place];
        let Ok(page) = attempt.page() else { return true };
        let now = Patience::none();
        let (target, found) = match (&lesson.action, lesson.target()) {
            (Action::Tab(tab), _) => {
                return page.switch_tab(tab, Instant::now() + MISSING / 4).await.is_ok();
            }
            (Action::Wait(Wait::Url { url }), _) => {
                return Regex::new(url).is_ok_and(|it| it.is_match(&page.url()));
            }
            (Action::Wait(Wait::Hidden(target)), _) => {
                return page.expect_gone(target, now).await.is_ok();
            }
            (_, None) => return true,
            (Action::Read(read), Some(target)) if read.all => {
                (target.clone(), page.expect_any(&target, now).await)
            }
            (_, Some(target)) => (target.clone(), page.expect_one(&target, now).await),
        };
        let is_there = found.is_ok();
        if is_there && lesson.subject.is_none() {
            let found = page.matches(&target).await.unwrap_or_default();
            (lesson.subject, lesson.url) =
                (found.first().map(|it| in_words(&it.element)), page.url());
        }
        is_there || !lesson.action.needs_its_target()
    }

    /// `was` is the step's element as a green run saw it.
    fn card(
        &self,
        attempt: &Attempt,
        place: usize,
        was: Option<String>,
        is_missing: bool,
        pointing: Option<CardButton>,
    ) -> Card {
        let lesson = &self.history[place];
        let written = || lesson.target().map(|target| target.to_string()).unwrap_or_default();
        let subject = lesson.subject.clone().or(was).unwrap_or_else(written);
        let mut buttons = Vec::from_iter((place > 0).then_some((CardButton::Back, "Back")));
        buttons.push((CardButton::Skip, "Skip"));
        let (text, note) = match pointing {
            Some(button) => {
                buttons = vec![(CardButton::Cancel, "Cancel")];
                let text = match button {
                    CardButton::Opener => format!("Click what opens the way to {subject}."),
                    _ => format!("Click what has taken the place of {subject}."),
                };
                (text, Some("This click only points. The page does not get it."))
            }
            None if is_missing
                && (lesson.awaits_a_page()
                    || matches!(lesson.action, Action::Wait(Wait::Hidden(_)))) =>
            {
                (lesson.instruction(&subject), Some("If nothing happens, go back a step."))
            }
            None if is_missing => {
                buttons.extend([
                    (CardButton::Opener, "It is behind something"),
                    (CardButton::Show, "Show the right one"),
                ]);
                (
                    lesson.instruction(&subject),
                    Some(
                        "It is not on this page, or more than once. If the site has changed, show where it is now.",
                    ),
                )
            }
            None => {
                let answer =
                    self.dialog.filter(|_| lesson.action.presses()).map(|answer| match answer {
                        DialogAnswer::Accept => "When the site asks, choose OK.",
                        DialogAnswer::Dismiss => "When the site asks, choose Cancel.",
                    });
                (lesson.instruction(&subject), answer)
            }
        };
        Card {
            heading: lesson.heading.clone(),
            text: attempt.redact(&text),
            notes: note.map(str::to_owned).into_iter().collect(),
            buttons,
        }
    }

    /// What a check found is never shown, as it may be what they typed.
    async fn tell_the_verdict(&mut self, attempt: &Attempt<'_>, failure: Option<&Failure>) {
        let (Ok(page), Some(mut signals)) = (attempt.page(), self.signals.take()) else { return };
        if !page.is_open() || self.cut_off.is_cancelled() {
            self.ending = Some((Ending::Left, Vec::new()));
            return;
        }
        let mut unmet: Vec<String> =
            attempt.verdicts().iter().filter(|it| !it.held).map(|it| it.expected.clone()).collect();
        unmet.extend(failure.filter(|_| unmet.is_empty()).map(|it| it.expected.clone()));
        unmet.iter_mut().for_each(|it| *it = self.as_written(it, str::to_owned));
        let ending = match failure {
            Some(_) => Ending::Failed,
            None if self.unchecked.is_empty() => Ending::Passed,
            None => Ending::Unchecked,
        };
        let notes = unmet
            .iter()
            .map(|it| format!("Expected {it}."))
            .chain(self.unchecked.iter().map(|it| format!("Not checked: {it}.")));
        let (heading, text) = (attempt.flow().root().name.clone(), ending.to_string());
        let card = Card {
            heading,
            text,
            notes: notes.take(5).collect(),
            buttons: vec![(CardButton::Finish, "Close")],
        };
        self.ending = Some((ending, unmet));
        let (guidance, until) =
            (Guidance { card: Some(card), ..Guidance::default() }, Instant::now() + VERDICT);
        while page.is_open() && Instant::now() < until && !self.cut_off.is_cancelled() {
            page.show(&guidance).await;
            if matches!(signals.next(page).await, Some(Signal::Pressed(CardButton::Finish))) {
                break;
            }
        }
        page.show(&Guidance::default()).await;
    }
}
