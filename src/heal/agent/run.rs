//! One run of a flow by the executor.

use anyhow::Result;

use super::executor::Executor;
use super::task::{AgentRun, Ending, Task};
use super::teacher;
use crate::config::write_step;
use crate::heal::context::HealContext;
use crate::heal::route::Route;

const MOST_LOST_BROWSERS: usize = 2;
/// Each question to the teacher starts the flow again.
const MOST_STARTS: usize = 12;

/// Replays `kept`, and lets the executor go on from where it ends or a step breaks.
pub async fn explore(context: &HealContext<'_>, task: Task<'_>, kept: Route) -> Result<AgentRun> {
    let mut executor = Executor::new(context, task, kept);
    let (mut starts, mut lost_browsers) = (0, 0);
    loop {
        let attempted =
            context.attempt(task.job, context.mode(task.baseline), &mut executor).await?;
        let report = &attempted.report;
        starts += 1;
        let may_start_again = starts < MOST_STARTS
            && report.leftover.is_none()
            && (task.holds_writes || !task.job.flow.is_irreversible());
        match executor.ending.take() {
            Some(Ending::Held(held)) if may_start_again => {
                let step = write_step(&held.planned.step);
                let answer =
                    teacher::answer(context, task, &executor.log, &step, &held.question).await?;
                executor.after_answer(*held, answer);
            }
            None if executor.has_lost_browser
                && may_start_again
                && lost_browsers < MOST_LOST_BROWSERS =>
            {
                lost_browsers += 1;
                executor.start_again("The browser was lost. Another has replayed your steps.");
            }
            ending => {
                let (route, log) = executor.finish();
                return Ok(AgentRun { attempted, route, ending, log });
            }
        }
    }
}
