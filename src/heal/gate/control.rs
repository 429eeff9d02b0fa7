//! What mattered has to matter still: without the step that does the work, the contract must fail.
//! One that holds anyway says nothing about the patch.

use super::checks::{Gate, Refusal, Replay, Stop, refuse};
use super::prover::Control;
use crate::browser::Sent;
use crate::heal::failure::dead_end;
use crate::heal::guarded_step::{Awaits, Guard, Scrutiny, Taken};
use crate::matching::Words;
use crate::replay::Attempted;
use crate::run::{Cause, Element, Fingerprint, Report};
use crate::skill::{Action, Check, Part};

/// What a control run shows of the step that it leaves out.
#[derive(Clone, Copy, PartialEq)]
enum Finding {
    Matters,
    /// The contract holds, with the same outputs.
    NoEffect,
    /// The guard stopped a step that is as it was, so the contract was never tried.
    Stopped,
}

impl Gate<'_> {
    /// `replay` is one that passed.
    pub(super) async fn check_controls(&mut self, replay: &Replay<'_>) -> Result<(), Stop> {
        let (guard, sent) = (&replay.guard, &replay.attempted.sent);
        let main: Vec<(usize, &Taken)> =
            guard.taken.iter().enumerate().filter(|(_, it)| it.part == Part::Main).collect();
        let wrote = |taken: &Taken, is_sign_in: bool| {
            sent.iter()
                .any(|it| it.step == taken.first && it.is_deed() && it.is_sign_in() == is_sign_in)
        };
        let chooses = |it: &Taken| {
            it.step.action.sets_a_value()
                || it.step.action.presses() && it.element.as_ref().is_some_and(|it| it.is_choice())
        };
        // Signing in is the job only where nothing is typed after it.
        let signed_in = main.iter().rfind(|(_, it)| wrote(it, true));
        // What a kept step has only now begun to send, such as the choice of a tab, is not the job.
        let is_job = |it: &Taken| {
            let wrote_then = guard.green_of(it).is_none_or(|_| !guard.writes_of(it).is_empty());
            wrote(it, false)
                && !it.step.optional
                && (it.is_changed || wrote_then || guard.has_dropped_any())
        };
        let writes: Vec<usize> = main.iter().filter(|(_, it)| is_job(it)).map(|it| it.0).collect();
        let write = self.write_to_leave_out(guard, &writes);
        let value = main
            .iter()
            .rfind(|(place, it)| chooses(it) && signed_in.is_none_or(|(after, _)| place > after));
        let mut controlled = None;
        match (&write, value, signed_in) {
            (Some((taken, later)), ..) => self.control_write(replay, taken, later).await?,
            (None, Some((place, taken)), _) => {
                controlled = self.control_value(replay, *place, taken).await?.then_some(*place)
            }
            (None, None, Some((_, taken))) if taken.is_changed => {
                self.control_write(replay, taken, &[]).await?
            }
            _ => {}
        }
        // That a field has some effect says nothing of which it is.
        let mut checks = self.job.flow.skills().flat_map(|skill| &skill.contract.expect);
        let is_vague = checks.all(|check| check.expected_text().is_none());
        let fields: Vec<_> = (guard.doubts.0.iter())
            .filter(|it| it.awaits == Awaits::Value && (is_vague || controlled != Some(it.taken)))
            .collect();
        let mut questions = Vec::new();
        for open in fields {
            if is_vague
                || self.run_without(&guard.taken[open.taken], Vec::new(), replay).await?
                    == Finding::NoEffect
            {
                questions.push(open.question.clone());
            }
        }
        if questions.is_empty() { Ok(()) } else { Err(Stop::Unsure(questions)) }
    }

    /// Of the steps at `writes`, the last that the contract or the patch is about. With it go the
    /// later steps that could act on something else without it, as "Delete" after "New".
    fn write_to_leave_out<'g>(
        &self,
        guard: &'g Guard,
        writes: &[usize],
    ) -> Option<(&'g Taken, Vec<&'g Taken>)> {
        let (root, taken) = (self.job.flow.root(), &guard.taken);
        let read = taken.iter().rposition(|it| self.is_checked(it));
        let changed = taken.iter().rposition(|it| it.is_changed && it.part == Part::Main);
        let doubted = guard.doubts.0.iter().map(|open| open.taken).max();
        let ends_with_read =
            read.is_some() && root.contract.expect.iter().all(|it| it.output().is_some());
        let end = match ends_with_read {
            true => read.max(doubted),
            false => read.max(changed).filter(|_| !guard.has_dropped_any()),
        };
        // A skill that it uses has checks of its own, which would fail without its steps.
        let end = end.filter(|end| taken.iter().skip(end + 1).all(|it| it.skill == root.name));
        let Some((&write, end)) =
            end.and_then(|end| Some((writes.iter().rfind(|it| **it <= end)?, end)))
        else {
            return Some((&taken[*writes.last()?], Vec::new()));
        };
        let later = taken.iter().enumerate().skip(end + 1);
        let later = later.filter(|(place, it)| {
            writes.contains(place) || ends_with_read && it.part == Part::Main
        });
        Some((&taken[write], later.map(|(_, it)| it).collect()))
    }

    fn is_checked(&self, taken: &Taken) -> bool {
        let contract = &self.job.flow.root().contract;
        taken.step.action.output().is_some_and(|name| contract.checks_on(name).next().is_some())
    }

    /// An output with a text that the contract names, which came onto the page with this press. That
    /// spares a control run which would leave the earlier writes half-way.
    fn brought_up_by<'g>(&self, guard: &'g Guard, press: &Taken) -> Option<&'g str> {
        let contract = &self.job.flow.root().contract;
        let later = guard.taken.iter().filter(|it| it.first > press.first);
        let looks = later.take_while(|it| it.step.action.is_passive());
        let is_new =
            |it: &&Taken| it.element.as_ref().is_some_and(|it| it.followed_press == Some(true));
        let mut names = looks.filter(is_new).filter_map(|it| it.step.action.output());
        names.find(|name| contract.checks_on(name).any(|check| check.expected_text().is_some()))
    }

    /// The steps in `later` are left out with it.
    async fn control_write(
        &mut self,
        replay: &Replay<'_>,
        decisive: &Taken,
        later: &[&Taken],
    ) -> Result<(), Stop> {
        let guard = &replay.guard;
        let looks = |it: &Taken| it.step.action.is_passive() || it.step.action.output().is_some();
        let is_touched = guard.has_dropped_any()
            || decisive.is_changed
            || guard.taken.iter().any(|it| {
                it.is_changed
                    && (looks(it) || it.first > decisive.first)
                    && !it.step.optional
                    && it.part == Part::Main
            });
        let doubted: Vec<_> = guard.doubts.0.iter().filter(|it| it.awaits == Awaits::Job).collect();
        let waits = doubted
            .iter()
            .map(|it| &guard.taken[it.taken])
            .filter(|it| matches!(it.step.action, Action::Wait(_)));
        let skipped =
            waits.chain(later.iter().copied()).map(|it| (it.skill.clone(), it.index)).collect();
        if !is_touched {
            return Ok(());
        }
        let is_same_write = decisive
            .origin
            .is_some_and(|it| guard.has_sent(&replay.attempted.sent, &decisive.skill, it));
        // A check on the page fails for want of the later steps, whatever this one does.
        let checks_page =
            self.job.flow.root().contract.expect.iter().any(|it| it.output().is_none());
        let is_vouched_for = is_same_write || guard.approved_for(decisive).next().is_some();
        if !later.is_empty() && checks_page && !is_vouched_for {
            return ask_instead(guard, decisive);
        }
        let is_half_way = replay
            .attempted
            .sent
            .iter()
            .any(|it| it.step < decisive.first && it.is_deed() && !it.is_sign_in());
        let may_be_spared = is_half_way && is_vouched_for && doubted.is_empty();
        if let Some(name) = self.brought_up_by(guard, decisive).filter(|_| may_be_spared) {
            let action = &decisive.step.action;
            self.proof
                .push(format!("Control: the checked value `{name}` showed only after `{action}`."));
            return Ok(());
        }
        if is_half_way && cleans_up_blindly(guard) {
            return ask_instead(guard, decisive);
        }
        match self.run_without(decisive, skipped, replay).await? {
            Finding::Matters => return Ok(()),
            Finding::Stopped => return ask_instead(guard, decisive),
            Finding::NoEffect => {}
        }
        // A figure with nothing to name it may be any other that happens to be equal.
        let is_nameless = |it: &Taken| {
            let has_no_name = |it: &Element| it.label().is_none() && it.heading.is_empty();
            it.is_changed && self.is_checked(it) && it.element.as_ref().is_some_and(has_no_name)
        };
        let is_read = guard.taken.iter().any(|it| self.is_checked(it))
            && !guard.taken.iter().any(is_nameless);
        // What another run left cannot hold this run's `unique`.
        let has_written = !guard.writes_of(decisive).is_empty();
        if !has_written || !is_read || self.job.flow.root().contract.checks_unique() {
            return proves_nothing(decisive, "with `unique` or a read of the right list");
        }
        let mut questions: Vec<_> = doubted.iter().map(|it| it.question.clone()).collect();
        if !is_same_write {
            questions.extend(guard.about_unproved_write(decisive, &replay.attempted.sent));
        }
        if !questions.is_empty() {
            return Err(Stop::Unsure(questions));
        }
        self.proof.push(format!(
            "Control: the contract also passes with `{}` left out, because data from earlier runs is still on the site. The patch still reads the same value and sends {} successful write. Use `unique` in the contract, so that it can tell runs apart.",
            decisive.step.action,
            if is_same_write { "the same" } else { "an approved," },
        ));
        Ok(())
    }

    /// For a flow with no write. `place` is that of the last step that types or chooses. True if
    /// that has been shown to matter.
    async fn control_value(
        &mut self,
        replay: &Replay<'_>,
        place: usize,
        decisive: &Taken,
    ) -> Result<bool, Stop> {
        let guard = &replay.guard;
        let later = || {
            guard.taken[place..]
                .iter()
                .filter(|it| it.is_changed && !it.step.optional && it.part == Part::Main)
        };
        if later().next().is_none() && !guard.has_dropped_any() {
            return Ok(false);
        }
        let finding = self.run_without(decisive, Vec::new(), replay).await?;
        if finding == Finding::Matters {
            return Ok(true);
        }
        let may_be_result = |taken: &Taken| {
            let green = guard.green_of(taken).and_then(Fingerprint::element);
            green.is_none_or(|it| {
                !it.is_button
                    && !taken.step.action.sets_a_value()
                    && it.followed_value != Some(false)
            })
        };
        if later().any(may_be_result) || guard.has_dropped_any() {
            let verdict = match finding {
                Finding::Stopped => ask_instead(guard, decisive),
                _ => proves_nothing(decisive, "so that it checks the result of that value"),
            };
            return verdict.map(|()| false);
        }
        if finding == Finding::NoEffect {
            self.proof.push(format!(
                "Control: the contract also passes with `{}` left out, so it does not check that step. The patch changes no step that depends on that value.",
                decisive.step.action
            ));
        }
        Ok(false)
    }

    /// A control run that has written may have left the site half-way, with a cart full or a job
    /// running. A whole run takes the later steps that undo that, whatever it reads before them.
    async fn tidy_up_after(
        &self,
        control: &Attempted,
        left_out: &Taken,
        proved: &Replay<'_>,
    ) -> Result<(), Stop> {
        let is_main = |run: &Attempted, it: &Sent| {
            run.performed.get(it.step).is_some_and(|it| it.part == Part::Main)
        };
        let has_written = |run: &Attempted, first: usize| {
            run.sent
                .iter()
                .any(|it| it.step >= first && it.is_deed() && !it.is_sign_in() && is_main(run, it))
        };
        if !has_written(control, 0) || !has_written(&proved.attempted, left_out.first) {
            return Ok(());
        }
        let whole = self.run(self.job, self.baseline, Scrutiny::Control, None).await?;
        let report = &whole.attempted.report;
        // It may read what the control run left, but each of its actions has to be taken.
        let failed = whole.attempted.performed.iter().find(|it| it.record.result == "failed");
        let is_stuck = |first: usize| failed.is_some() && !has_written(&whole.attempted, first);
        let last_write =
            proved.attempted.sent.iter().rfind(|it| it.is_deed() && is_main(&proved.attempted, it));
        let reason = match dead_end(report).filter(|_| report.leftover.is_some()) {
            None if last_write.is_some_and(|it| is_stuck(it.step)) => format!(
                "a control run without `{}` has left the site half-way, and the flow cannot start from there: undo its earlier steps by hand, and in `finally` from now on",
                left_out.step.action
            ),
            None => return Ok(()),
            Some(reason) => reason,
        };
        Err(Stop::Refused { reason, kind: Refusal::Final })
    }

    /// Whether a later step or a check names what a step types, in a flow that does not store it.
    fn is_looked_for(&self, typing: &Taken, guard: &Guard) -> bool {
        let Action::Fill { value, .. } = &typing.step.action else { return false };
        let later = || guard.taken.iter().filter(|it| it.first > typing.first);
        let checks = self.job.flow.skills().flat_map(|skill| &skill.contract.expect);
        let targets = later().flat_map(|it| it.step.action.targets());
        let named = targets.filter(|it| !it.is_blind_to_words() || it.held_text().is_some());
        let mut texts =
            checks.filter_map(Check::expected_text).chain(named.map(|it| it.to_string()));
        let typed = Words::of_text(value);
        later().all(|it| guard.writes_of(it).is_empty())
            && !typed.is_empty()
            && texts.any(|text| typed.is_within(&Words::of_text(&text)))
    }

    /// An empty search may well list everything, so a field then gets a word that means nothing.
    async fn run_without(
        &mut self,
        step: &Taken,
        skipped: Vec<(String, usize)>,
        proved: &Replay<'_>,
    ) -> Result<Finding, Stop> {
        let mut control =
            Control { left_out: (step.skill.clone(), step.index), types_nonsense: false, skipped };
        let (action, sets_a_value) = (&step.step.action, step.step.action.sets_a_value());
        let takes_words = matches!(action, Action::Fill { .. })
            && step
                .element
                .as_ref()
                .is_some_and(|it| matches!(&*it.input_type, "" | "text" | "search"));
        // Without the word there may be no search at all, which says nothing of whether it is heeded.
        control.types_nonsense = takes_words && self.is_looked_for(step, &proved.guard);
        loop {
            let Replay { attempted: run, guard, has_asked, .. } =
                self.run(self.job, self.baseline, Scrutiny::Control, Some(&control)).await?;
            self.tidy_up_after(&run, step, proved).await?;
            // A changed step that sends something else without the value has shown that it matters.
            let is_as_it_was =
                |it: &Taken| it.part == Part::Main && (!it.is_changed || it.index == step.index);
            if has_asked && guard.taken.last().is_some_and(is_as_it_was) {
                return Ok(Finding::Stopped);
            }
            // With nothing made, the clean-up has nothing to find.
            let failed_step = run.performed.iter().find(|step| step.record.result == "failed");
            let holds =
                has_held(&run.report) && failed_step.is_none_or(|step| step.part == Part::Finally);
            let has_failed = matches!(run.report.cause(), Some(Cause::Outage | Cause::Blocked));
            if has_failed
                && !holds
                && run.sent.iter().all(|it| it.request.status < Some(500) || it.request.is_unasked)
            {
                return refuse(
                    "the site failed during the control run, so the patch is not proved".into(),
                );
            }
            let is_as_proved =
                |(name, value)| proved.attempted.report.outputs.get(name) == Some(value);
            let is_alike =
                !sets_a_value || run.report.outputs.iter().all(is_as_proved) || !proved.is_steady;
            let how = if control.types_nonsense { "given a nonsense value" } else { "left out" };
            if !holds || !is_alike {
                let result =
                    if holds { "the values that are read change" } else { "the contract fails" };
                self.proof.push(format!("Control: with `{action}` {how}, {result}, as it should."));
                return Ok(Finding::Matters);
            }
            if !takes_words || std::mem::replace(&mut control.types_nonsense, true) {
                return Ok(Finding::NoEffect);
            }
        }
    }
}

/// Whether `finally` writes before it has named any input. That may undo an earlier write, as
/// "Empty cart" does, or the one that is left out, as "Delete" does.
fn cleans_up_blindly(guard: &Guard) -> bool {
    let steps = guard.taken.iter().filter(|it| it.part == Part::Finally && !it.signs_out());
    let unnamed = steps.take_while(|it| !it.step.action.to_string().contains("{{"));
    unnamed.flat_map(|it| guard.writes_of(it)).any(|write| !write.carries_an_input())
}

/// Where no control run can tell, a person has to.
fn ask_instead(guard: &Guard, decisive: &Taken) -> Result<(), Stop> {
    guard.about_missing_control(decisive).map_or(Ok(()), |it| Err(Stop::Unsure(vec![it])))
}

fn has_held(report: &Report) -> bool {
    report.outcome.is_none() && report.trace.checks.iter().all(|verdict| verdict.held)
}

fn proves_nothing(decisive: &Taken, remedy: &str) -> Result<(), Stop> {
    refuse(format!(
        "the contract also passes with `{}` left out, so it cannot show that the patched flow works: check the site, and make the contract stricter, {remedy}",
        decisive.step.action
    ))
}
