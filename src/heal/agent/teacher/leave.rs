//! The teacher's leave for a write that the green run did not send.

use anyhow::Result;
use minijinja::context;
use serde::Deserialize;

use crate::config::{Role, write_step};
use crate::heal::agent::task::Held;
use crate::heal::agent::task::Task;
use crate::heal::context::HealContext;
use crate::heal::effect::asks;
use crate::llm::{Conversation, Fence, Message, Tool};
use crate::meaning::Sense;
use crate::run::Write;
use crate::text::{clip, squash};

#[derive(Deserialize)]
struct Leave {
    allow: bool,
    reason: String,
}

/// The inner error is the reason why it may not be sent.
pub async fn give_leave(
    context: &HealContext<'_>,
    task: Task<'_>,
    log: &[String],
    held: &Held,
) -> Result<Result<(), String>> {
    let skill = task.job.flow.root();
    let green: Vec<&Write> = task.baseline.values().flat_map(|green| &green.writes).collect();
    let purpose =
        green.iter().fold(Sense::of(&skill.contract.goal), |all, write| all.with(&asks(write)));
    if asks(&held.write).adds_harm_to(&purpose) {
        // No model is asked whether to do that.
        return Ok(Err("it deletes, pays or signs out, which the skill does not".into()));
    }
    let values = context! {
        goal => skill.contract.goal,
        checks => skill.contract.stated_checks(),
        is_known_repeatable => !task.job.flow.is_irreversible(),
        green => green.into_iter().map(Write::in_full).collect::<Vec<_>>(),
        log,
        step => write_step(&held.planned.step),
        write => held.write.in_full(),
        reason => held.reason,
    };
    let fence = Fence::default();
    let system = fence.render(include_str!("leave.md"), &values)?;
    let case = Message::text(fence.render(include_str!("leave_case.md"), &values)?);
    let tools = Tool::list(include_str!("leave.json"));
    let leave: Leave =
        Conversation::new(&context.account, Role::Teacher, system, tools)?.decide(case).await?;
    Ok(if leave.allow { Ok(()) } else { Err(clip(&squash(&leave.reason), 300)) })
}
