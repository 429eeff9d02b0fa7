//! The gate for a prose skill: a patch to its text, or a draft of its steps.

use super::checks::{Gate, Refusal, Stop, refuse};
use super::literals::check_literals;
use crate::config::{parse_contract, parse_steps};
use crate::heal::failure::{dead_end, explain};
use crate::replay::{Job, Plain};
use crate::skill::{Action, CONTRACT, Flow, Steps};
use crate::store::Purpose;

impl Gate<'_> {
    /// The goal and the hosts stay those of the unpatched text.
    pub(super) async fn check_prose(&mut self, patched: &Job, runs: usize) -> Result<(), Stop> {
        let Some(follower) = self.follow else {
            return refuse("only a model can follow prose".into());
        };
        for run in 1..=runs {
            let report = follower.follow(self.context, patched).await?;
            self.context.services.store.save_run(&report, None, Purpose::Proof).await?;
            if let Some(reason) = dead_end(&report) {
                return Err(Stop::Refused { reason, kind: Refusal::Final });
            }
            if !report.is_green() {
                let fault = explain(&report);
                return refuse(format!("the patched text failed run {run} of {runs}: {fault}"));
            }
        }
        self.proof.push(format!("Replay: {runs} of {runs} runs that followed the patched text were judged to reach the unchanged goal."));
        Ok(())
    }

    /// The skill as its drafted files make it.
    pub(super) fn drafted(&self) -> Result<Flow, Stop> {
        let (patch, mut skill) = (&self.patches[0], (**self.job.flow.root()).clone());
        let faulty = |problems: Vec<crate::config::Problem>| {
            let problem = &problems[0];
            refuse(format!(
                "the draft has a problem at `{}`: {}; {}",
                problem.excerpt, problem.message, problem.remedy
            ))
        };
        skill.steps = match parse_steps(&skill.name, &patch.after) {
            Ok(steps) => steps,
            Err(problems) => return faulty(problems),
        };
        let values: Vec<String> =
            self.context.services.open_inputs(self.job).into_values().collect();
        for step in skill.steps.all() {
            check_literals(None, step, &values)
                .or_else(|why| refuse(format!("`{}` {why}", step.action)))?;
        }
        skill.contract.expect.retain(|check| check.test != crate::skill::Test::Judge(None));
        if let Some(edit) = patch.beside.iter().find(|edit| edit.file_in(&skill) == Some(CONTRACT))
        {
            let drafted = match parse_contract(&edit.after, &skill.steps) {
                Ok(drafted) => drafted,
                Err(problems) => return faulty(problems),
            };
            if drafted.expect.iter().any(crate::skill::Check::needs_a_judge) {
                return refuse(
                    "a drafted contract has no `judge` check, as it is to run free".into(),
                );
            }
            // The judge goes on seeing the whole goal.
            skill.contract = crate::skill::Contract { goal: skill.contract.goal, ..drafted };
        }
        Ok(Flow::of(skill))
    }

    /// A contract that holds on the first page says nothing about the steps after it.
    pub(super) async fn control_draft(&mut self, drafted: &Job) -> Result<(), Stop> {
        let skill = drafted.flow.root();
        let mut main = skill.steps.main.clone();
        let mut is_first = true;
        main.retain(|step| {
            std::mem::take(&mut is_first)
                || matches!(step.action, Action::Read(_) | Action::Wait(_))
        });
        if main.len() == skill.steps.main.len()
            || skill.steps.main.iter().all(|it| !it.needs_browser())
        {
            let reads = skill.steps.all().any(|step| step.action.output().is_some());
            return match reads && skill.contract.expect.iter().all(|it| it.output().is_none()) {
                true => refuse("the contract checks none of the values that are read".into()),
                false => Ok(()),
            };
        }
        main.iter_mut().skip(1).for_each(|step| step.optional = true);
        let flow = drafted.flow.with_steps(&skill.name, Steps { main, finally: Vec::new() }, "");
        let (idle, mode) =
            (Job { flow, setup: drafted.setup.clone() }, self.context.mode(self.baseline));
        if self.context.attempt(&idle, mode, &mut Plain).await?.report.is_green() {
            return refuse("the contract also passes on the first page, with nothing done: make it stricter, or drop the steps that are not needed".into());
        }
        self.proof.push(
            "Control: with nothing done on the first page, the contract fails, as it should."
                .into(),
        );
        Ok(())
    }
}
