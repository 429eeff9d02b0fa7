//! Waits until a page has done what it was going to do, and learns what it never finishes.

use std::collections::BTreeSet;
use std::time::Duration;

use futures::future::try_join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::context::Context;
use super::page::Patience;
use super::state::{Frame, Navigation, State};
use crate::run::{Habits, Halt};
use crate::skill::{Read, Target};

/// `RESTLESS_MS` in the page.
pub(super) const RESTLESS_LIMIT: Duration = Duration::from_secs(2);
/// A frame that takes longer to load is left to the steps that need it.
const LONGEST_FRAME: Duration = Duration::from_secs(10);

/// For a message between frames or workers, which nothing shows to be under way.
const UNSEEN_RELAY: Duration = Duration::from_millis(300);

/// The signs of a settled page's tasks.
#[derive(Default, Deserialize)]
pub struct Ticking {
    pub endless: BTreeSet<String>,
    pub polls: BTreeSet<String>,
    pub finished: BTreeSet<String>,
}

impl Ticking {
    fn add(&mut self, other: Self) {
        self.endless.extend(other.endless);
        self.polls.extend(other.polls);
        self.finished.extend(other.finished);
    }
}

impl Context {
    /// Notes that the page may have something new to do.
    pub(super) fn touch(&self) {
        self.shared.traffic.get().inspect(|traffic| traffic.lock().touched());
        self.shared.state().unsettle();
    }

    /// From now on, these are not waited for.
    pub fn assume(&self, habits: Habits) {
        let mut state = self.shared.state();
        state.is_settled &= state.habits == habits;
        state.habits = habits;
    }

    /// Waits until no request is awaited and the page has nothing left to do. False if the
    /// deadline came first.
    pub async fn settle(&self, deadline: Instant) -> Result<bool, Halt> {
        loop {
            let idle = self.shared.until(deadline, |state| {
                state.settling_since.get_or_insert_with(Instant::now);
                self.is_idle(state).then_some(state.is_settled)
            });
            match idle.await {
                Some(false) => {}
                settled => return self.check_alive().map(|()| settled.is_some()),
            }
            let request = {
                let mut state = self.shared.state();
                let waited = state.restless_since.get_or_insert_with(Instant::now).elapsed();
                json!({ "habits": state.habits, "waited": waited.as_millis() as u64, "isLearning": self.is_learning() })
            };
            let asked = Instant::now();
            let answers = self.ask_frames("activity", &[request], deadline).await?;
            // A poll has no timer while its request is under way, however short that is.
            let is_calm = answers.iter().all(|it| it.as_ref().is_some_and(|it| it != "busy"))
                && !self.has_just_fetched(asked);
            if is_calm && self.is_learning() {
                self.note_ticking(deadline).await?;
            }
            let mut state = self.shared.state();
            state.has_overdue_tasks = answers.contains(&Some("overdue".into()));
            state.is_settled = is_calm && self.is_idle(&state);
            if state.is_settled || Instant::now() >= deadline {
                return Ok(state.is_settled);
            }
        }
    }

    /// Whether a wait for it would end at once.
    pub fn has_nothing_left_to_do(&self) -> bool {
        let state = self.shared.state();
        state.is_settled && !state.has_overdue_tasks && self.is_idle(&state)
    }

    pub fn has_overdue_tasks(&self) -> bool {
        self.shared.state().has_overdue_tasks
    }

    /// For a page that has settled. Waits on while a loop that the last input began has not ended,
    /// unless it is among the `endless`.
    pub async fn await_jobs(
        &self,
        mut endless: BTreeSet<String>,
        deadline: Instant,
    ) -> Result<(), Halt> {
        endless.extend(self.shared.state().habits.ticks.iter().cloned());
        let request = [json!(endless)];
        while Instant::now() < deadline
            && self.ask_frames("awaitsAJob", &request, deadline).await?.contains(&Some(true.into()))
        {
            self.shared.state().unsettle();
            self.settle(deadline).await?;
        }
        Ok(())
    }

    fn has_just_fetched(&self, since: Instant) -> bool {
        let began = self.shared.state().restless_since;
        began.is_none_or(|began| began.elapsed() < RESTLESS_LIMIT * 2)
            && self.traffic().lock().has_fetched_since(since)
    }

    pub(super) fn is_idle(&self, state: &State) -> bool {
        let waited = state.settling_since.map_or(Duration::ZERO, |since| since.elapsed());
        let is_awaited = |(id, frame): (&String, &Frame)| match frame.navigation {
            Some(Navigation::Started(at)) if *id != state.tab => at.elapsed() < LONGEST_FRAME,
            _ => frame.is_navigating(),
        };
        !state.frames.iter().any(is_awaited) && !self.traffic().lock().is_loading(waited)
    }

    /// Whether the page was still busy when it was last taken for settled.
    pub fn is_restless(&self) -> bool {
        self.shared.state().restless_since.is_some_and(|since| since.elapsed() >= RESTLESS_LIMIT)
    }

    /// Calls a function in the tab, and in each frame on a listed host.
    async fn ask_frames(
        &self,
        function: &str,
        arguments: &[Value],
        deadline: Instant,
    ) -> Result<Vec<Option<Value>>, Halt> {
        let frames: Vec<String> = {
            let state = self.shared.state();
            let ours = state.frames.iter();
            let ours = ours.filter(|(id, frame)| **id == state.tab || self.is_listed(&frame.url));
            ours.map(|(id, _)| id.clone()).collect()
        };
        try_join_all(frames.iter().map(|frame| self.invoke(frame, function, arguments, deadline)))
            .await
    }

    fn is_learning(&self) -> bool {
        self.shared.persona.get().is_some_and(|(persona, _)| persona.is_learning)
    }

    async fn note_ticking(&self, deadline: Instant) -> Result<(), Halt> {
        let ticking = self.ticking(deadline).await?;
        let mut state = self.shared.state();
        // A poll whose request is under way has no timer, and has not finished.
        if self.is_idle(&state) {
            state.ticking.add(ticking);
        }
        Ok(())
    }

    /// For a page that has settled.
    pub async fn ticking(&self, deadline: Instant) -> Result<Ticking, Halt> {
        let answers = self.ask_frames("ticking", &[], deadline).await?.into_iter().flatten();
        let mut all = Ticking::default();
        answers.flat_map(serde_json::from_value).for_each(|own| all.add(own));
        Ok(all)
    }

    /// What has been seen since this was last asked.
    pub fn take_ticking(&self) -> Ticking {
        let mut ticking = std::mem::take(&mut self.shared.state().ticking);
        ticking.add(self.traffic().lock().long_polls());
        ticking
    }

    /// The signs of the tasks that are known to have had no part in what a read gave.
    pub async fn unrelated_to(&self, read: &Read) -> BTreeSet<String> {
        // One document's tasks may write to another, and a list that goes on shows only its last page.
        if read.value.target.frame().is_some() || read.more.is_some() {
            return BTreeSet::new();
        }
        let asked = self.persist(None, "unrelatedTo", &json!(read), Patience::none()).await;
        asked.map(|(signs, _)| signs).unwrap_or_default()
    }

    /// While we wait for reasons of our own, the time until the next step's element comes is the site's.
    pub async fn timing_the_lack_of<T>(
        &self,
        target: &Target,
        waiting: impl Future<Output = T>,
    ) -> T {
        const PACE: Duration = Duration::from_millis(20);
        let began = Instant::now();
        let looking = async {
            tokio::time::sleep(PACE).await;
            let mut since = began;
            while self.expect_any(target, Patience::none()).await.is_err() {
                self.site_was_busy(std::mem::replace(&mut since, Instant::now()));
                tokio::time::sleep(PACE).await;
            }
            std::future::pending().await
        };
        tokio::select! { waited = waiting => waited, never = looking => never }
    }

    /// Lets a page move on that does so by itself once it has loaded, as a sign-in's relay does.
    pub async fn await_relay(&self, deadline: Instant) -> Result<(), Halt> {
        let (tab, habits) = (self.tab(), [json!(self.shared.state().habits)]);
        let mut end = Instant::now() + RESTLESS_LIMIT;
        while Instant::now() < end.min(deadline) {
            let at = self.url();
            let stays =
                self.invoke(&tab, "mayMoveOn", &habits, deadline).await? == Some(false.into());
            // The next step leaves this page, whatever has become of it.
            if self.follow(&tab, deadline).await.is_err() || stays && self.url() == at {
                break;
            }
            if self.url() != at {
                end = Instant::now() + RESTLESS_LIMIT;
            }
        }
        self.check_alive()
    }

    /// Waits up to `longest` for the timers and animations that the last input set, in case one of
    /// them sends a write or leaves the page. One that `may_write` also gets a moment with neither.
    pub async fn await_aftermath(
        &self,
        longest: Duration,
        may_write: bool,
        deadline: Instant,
    ) -> Result<(), Halt> {
        let (tab, left, began) = (self.tab(), self.url(), Instant::now());
        let request =
            [json!({ "ms": longest.as_millis() as u64, "habits": self.shared.state().habits })];
        while Instant::now() < deadline && self.url() == left && !self.has_written() {
            // The write may first need a token from elsewhere.
            let is_fetching = || self.traffic().lock().is_fetching_in_step();
            let was_fetching = is_fetching();
            self.shared.until(deadline, |_| (!is_fetching()).then_some(())).await;
            let has_timers = self.invoke(&tab, "hasAftermathOnceStill", &request, deadline).await?;
            if has_timers == Some(true.into()) || was_fetching {
                continue;
            }
            let stirs = |_: &mut State| (self.has_written() || is_fetching()).then_some(());
            let soon = deadline.min(Instant::now() + UNSEEN_RELAY);
            if !may_write
                || began.elapsed() > longest
                || self.shared.until(soon, stirs).await.is_none()
            {
                break;
            }
        }
        self.follow(&tab, deadline).await
    }
}
