//! Times a run, and holds it against its contract's `warn` and the measures in its `expect`.

use std::ops::Range;

use serde_json::Value;
use tokio::time::Instant;

use super::attempt::{Attempt, Performed};
use super::checks::StandsFor;
use super::turns::Quota;
use crate::run::{Halt, Timings, Trouble, Vitals};
use crate::skill::{Check, Contract, PagePart, Part, Subject, TIMINGS};

/// When a step was under way, and under which names its time counts.
#[derive(Clone, Default)]
pub(super) struct Timed {
    /// Nothing for a step that was skipped.
    pub window: Option<Range<Instant>>,
    /// Its own id, and those of the `use` steps that it is inside.
    pub ids: Vec<String>,
}

impl Attempt<'_> {
    /// After the skill's other checks have held. `first` is the index of its first step.
    pub(super) async fn check_measures(
        &mut self,
        contract: &Contract,
        first: usize,
    ) -> Result<(), Halt> {
        // A heal's or a person's attempt shares its time with the looking.
        if self.mode.quota != Quota::Runs || contract.limits.is_empty() && contract.warn.is_empty()
        {
            return Ok(());
        }
        let deadline = Instant::now() + self.services.settings.limits.step;
        let checks = || contract.limits.iter().chain(&contract.warn);
        if checks().any(needs_a_settled_page) {
            self.settle(deadline).await?;
        }
        if let Some(page) = self.browser.as_ref().filter(|_| checks().any(is_a_vital)) {
            page.await_vitals(true, deadline).await;
        }
        self.timings = self.timings_from(first);
        let limits = self.measure(&contract.limits, deadline).await?;
        let warn = self.measure(&contract.warn, deadline).await?;
        self.warnings.extend(warn.into_iter().filter(|verdict| !verdict.held));
        let broken = limits.iter().find(|verdict| !verdict.held).map(|it| it.actual.clone());
        self.verdicts.extend(limits);
        broken.map_or(Ok(()), |actual| Err(Trouble::OverLimit(actual).into()))
    }

    /// The page took until now to show what the checks expect, which is the last step's doing.
    pub(super) fn time_the_checks(&mut self, began: Instant, lacking_since: Option<Instant>) {
        lacking_since.inspect(|since| self.traffic.lock().site_was_busy(*since));
        let Some(last) = self.performed.last_mut() else { return };
        last.timed.window.get_or_insert(began..began).end = Instant::now();
    }

    /// Before the clean-up leaves the final page.
    pub(super) async fn note_measures(&mut self, has_passed: bool) {
        let is_a_run = has_passed && self.mode.quota == Quota::Runs;
        if let Some(page) = self.browser.as_ref().filter(|_| is_a_run) {
            page.await_vitals(false, Instant::now()).await;
        }
        self.timings = self.timings_from(0);
        self.vitals = self.browser.as_ref().map(|page| page.vitals()).unwrap_or_default();
    }

    pub(super) fn site_ms(&self, step: &Performed) -> u64 {
        let time = |window| self.traffic.lock().site_time(window).as_millis() as u64;
        step.timed.window.as_ref().map_or(0, time)
    }

    fn timings_from(&self, first: usize) -> Timings {
        let mut timings = Timings::new();
        for step in self.performed[first..].iter().filter(|step| step.part == Part::Main) {
            let ids = step.timed.ids.iter().map(String::as_str).filter(|id| !TIMINGS.contains(id));
            let millis = self.site_ms(step);
            ids.chain(["run"]).for_each(|name| *timings.entry(name.into()).or_default() += millis);
        }
        timings.extend(self.final_vitals().iter().flat_map(Vitals::timings));
        let answer = self.last_answer.as_ref().filter(|it| it.stands_for != StandsFor::Nothing);
        if let Some(time) = answer.and_then(|answer| answer.first_byte) {
            timings.insert("ttfb".into(), time.as_millis() as u64);
        }
        timings
    }

    fn final_vitals(&self) -> Option<Vitals> {
        self.browser.as_ref()?.final_vitals()
    }

    /// Nothing if it could not be measured.
    pub(super) fn measured(&self, subject: &Subject) -> Option<Value> {
        match subject {
            Subject::Timing(name) if TIMINGS.contains(&name.as_str()) => {
                self.timings.get(name).copied().map(Value::from)
            }
            // A step inside a skill that was skipped took no time.
            Subject::Timing(id) => Some(self.timings.get(id).copied().unwrap_or(0).into()),
            Subject::Page(PagePart::Cls) => Some(self.final_vitals()?.cls.into()),
            _ => Some(self.browser.as_ref()?.console_errors().into()),
        }
    }
}

fn is_a_vital(check: &Check) -> bool {
    match &check.subject {
        Subject::Timing(name) => name != "run" && TIMINGS.contains(&name.as_str()),
        subject => *subject == Subject::Page(PagePart::Cls),
    }
}

fn needs_a_settled_page(check: &Check) -> bool {
    matches!(check.subject, Subject::Page(_)) || is_a_vital(check)
}
