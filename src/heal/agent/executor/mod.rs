//! Stage 3's hands. The known steps run as they are, and a model takes over where they stop
//! working. It acts only through steps, so it meets every guard that a replay does.

mod acting;
mod dialogue;
mod naming;
mod order;
mod templates;
mod view;

use std::collections::HashMap;
use std::time::Duration;

use futures::future::BoxFuture;

use crate::heal::agent::task::{Ending, Held, Task};
use crate::heal::context::HealContext;
use crate::heal::guarded_step::{Guard, Scrutiny};
use crate::heal::journal::HealEvent;
use crate::heal::patch::{Author, Planned};
use crate::heal::route::{Point, Route};
use crate::replay::{Attempt, StepCursor, StepDriver};
use crate::run::{Halt, Trouble};
use crate::skill::{Action, Part, Skill, Step};

pub struct Executor<'a> {
    context: &'a HealContext<'a>,
    task: Task<'a>,
    guard: Guard<'a>,
    /// What is replayed before anything else is tried.
    kept: Route,
    /// What to tell the model where `kept` ends.
    news: String,
    route: Route,
    /// For each skill, the place from which its written steps run again.
    resumes: HashMap<String, usize>,
    dialogue: dialogue::Dialogue<'a>,
    view: view::View,
    pub log: Vec<String>,
    pub ending: Option<Ending>,
    pub has_lost_browser: bool,
}

impl StepDriver for Executor<'_> {
    fn take<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        cursor: StepCursor<'a>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move {
            if self.ending.is_some() || self.has_lost_browser || cursor.skill.is_prose() {
                // Only the clean-up is left.
                attempt.release().await?;
                return attempt.take_as_written(cursor).await;
            }
            let led =
                self.lead(attempt, cursor, (cursor.skill.name.clone(), Some(cursor.index))).await;
            self.note(led)
        })
    }

    fn before_checks<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        skill: &'a Skill,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move {
            let none = Step::new(Action::Reload);
            let led = self
                .lead(attempt, StepCursor::after(skill, &none), (skill.name.clone(), None))
                .await;
            self.note(led)
        })
    }

    fn extra_time(&self) -> Duration {
        self.context.services.settings.limits.heal
    }

    fn wants_evidence(&self) -> bool {
        self.task.aim.is_some()
    }
}

impl<'a> Executor<'a> {
    pub fn new(context: &'a HealContext<'a>, task: Task<'a>, kept: Route) -> Self {
        Self {
            context,
            task,
            guard: guard(context, task),
            kept,
            news: "You take over here.".into(),
            route: Route::default(),
            resumes: HashMap::new(),
            dialogue: dialogue::Dialogue::default(),
            view: view::View::default(),
            log: Vec::new(),
            ending: None,
            has_lost_browser: false,
        }
    }

    pub fn finish(self) -> (Route, Vec<String>) {
        (self.route, self.log)
    }

    /// For another attempt, which replays the route so far and goes on with the same conversation.
    pub fn start_again(&mut self, news: &str) {
        if !self.dialogue.is_unopened() {
            self.kept = std::mem::take(&mut self.route).opened();
        }
        self.guard = guard(self.context, self.task);
        (self.route, self.resumes, self.view) = Default::default();
        (self.news, self.has_lost_browser) = (news.to_owned(), false);
    }

    /// `answer` holds the teacher's reason if it is a "no".
    pub fn after_answer(&mut self, held: Held, answer: Result<(), String>) {
        let asked = &held.question.text;
        let news = match answer {
            Ok(()) => {
                self.record(format!("the teacher says yes: {asked}"));
                self.route.push(held.planned);
                "The step was allowed, and a fresh browser has replayed your steps, that one too, with a new `unique`."
            }
            Err(reason) => {
                self.record(format!("the teacher says no: {asked} {reason}"));
                "The step is not allowed. A fresh browser has replayed your steps before that one, with a new `unique`."
            }
        };
        self.start_again(news);
    }

    fn record(&mut self, line: String) {
        (self.context.progress)(HealEvent::Acted { lane: self.task.lane, line: &line });
        self.log.push(line);
    }

    fn note(&mut self, led: Result<(), Halt>) -> Result<(), Halt> {
        self.has_lost_browser |= self.ending.is_none() && matches!(led, Err(Halt::Machinery(_)));
        led
    }

    fn stop<T>(&mut self, ending: Ending) -> Result<T, Halt> {
        let halt = match &ending {
            Ending::Model(error) => Halt::Machinery(error.clone().into()),
            Ending::Broken(_) => Trouble::BadValue(ending.to_string()).into(),
            _ => Trouble::Declined(ending.to_string()).into(),
        };
        self.ending = Some(ending);
        Err(halt)
    }

    async fn lead(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        at: Point,
    ) -> Result<(), Halt> {
        if let Some((steps, _)) = self.route.leg(&at) {
            // The flow uses this skill a second time.
            for planned in steps {
                self.take_step(attempt, cursor, &planned).await?.map_err(Trouble::Declined)?;
            }
            return Ok(());
        }
        self.route.begin(at.clone());
        let mut news = None;
        if let Some((steps, is_open)) = self.kept.leg(&at) {
            news =
                self.replay(attempt, cursor, steps).await?.or(is_open.then(|| self.news.clone()));
            if news.is_none() && at.1.is_some() {
                return Ok(());
            }
            self.kept = if news.is_some() { Route::default() } else { self.kept.clone() };
        } else if cursor.skill.is_prose() {
            news = Some("The browser is blank.".into());
        }
        loop {
            if let Some(news) = news.take() {
                self.converse(attempt, cursor, news).await?;
            }
            news = match at.1 {
                Some(index) if self.is_past(cursor.skill, index) => None,
                Some(index) => {
                    self.replay(attempt, cursor, vec![Planned::as_written(index, cursor.step)])
                        .await?
                }
                None => attempt.broken_checks(&cursor.skill.contract).await?.map(|broken| {
                    let broken = self.dialogue.fence.around(&broken);
                    format!("Every step has run, and the result is wrong:\n{broken}")
                }),
            };
            if news.is_none() {
                return Ok(());
            }
        }
    }

    fn is_past(&self, skill: &Skill, index: usize) -> bool {
        self.route.has(&skill.name, index)
            || self.resumes.get(&skill.name).is_some_and(|resume| index < *resume)
    }

    /// Says how the first step that fails does so.
    async fn replay(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        steps: Vec<Planned>,
    ) -> Result<Option<String>, Halt> {
        for planned in steps {
            if let Err(trouble) = self.take_step(attempt, cursor, &planned).await? {
                let failed = format!("{}: {trouble}", planned.step.action);
                let which = planned.origin.map_or("An added step".into(), |origin| {
                    format!("Written step {}", origin + 1)
                });
                self.record(format!("{} failed: {failed}", which.to_lowercase()));
                return Ok(Some(format!(
                    "{which} failed:\n{}",
                    self.dialogue.fence.around(&failed)
                )));
            }
            self.route.push(planned);
        }
        Ok(None)
    }
}

/// The places of the written steps of this turn's part, from its own on.
fn places_ahead(cursor: StepCursor) -> std::ops::Range<usize> {
    let steps = &cursor.skill.steps;
    cursor.index..if cursor.part == Part::Main { steps.main.len() } else { steps.all().count() }
}
fn guard<'a>(context: &'a HealContext<'a>, task: Task<'a>) -> Guard<'a> {
    let scrutiny = if task.holds_writes { Scrutiny::Full } else { Scrutiny::None };
    Guard::new(context, &task.job.flow, task.baseline, Author::Model, scrutiny)
}
