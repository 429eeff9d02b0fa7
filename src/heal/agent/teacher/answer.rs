//! The teacher answers a question in a person's place, from the same evidence.

use anyhow::Result;
use minijinja::context;
use serde::Deserialize;

use crate::config::Role;
use crate::heal::agent::task::Task;
use crate::heal::context::HealContext;
use crate::heal::question::Question;
use crate::llm::{Conversation, Fence, Message, Tool};
use crate::matching::Topic;
use crate::text::{clip, squash};
use crate::writes::RequestPrint;

#[derive(Deserialize)]
struct Answer {
    allow: bool,
    reason: String,
}

/// A "yes" is kept for the rest of the heal. The inner error is the reason for a "no".
pub async fn answer(
    context: &HealContext<'_>,
    task: Task<'_>,
    log: &[String],
    step: &str,
    question: &Question,
) -> Result<Result<(), String>> {
    let skill = task.job.flow.root();
    let green: Vec<&RequestPrint> = task.baseline.values().flat_map(|it| &it.writes).collect();
    let purpose =
        green.iter().fold(skill.contract.goal.clone(), |all, write| format!("{all} {write}"));
    if question.request.as_ref().is_some_and(|it| Topic::Harm.is_added(&purpose, &it.to_string())) {
        // No model is asked whether to do that.
        return Ok(Err("it deletes, pays or signs out, which the skill does not".into()));
    }
    let values = context! {
        goal => skill.contract.goal,
        checks => skill.contract.stated_checks(),
        is_known_repeatable => !task.job.flow.is_irreversible(),
        green => green.into_iter().map(RequestPrint::in_full).collect::<Vec<_>>(),
        log,
        step,
        question => question.text,
        held => question.held,
        beside => question.green,
    };
    let fence = Fence::default();
    let system = fence.render(include_str!("answer.md"), &values)?;
    let text = fence.render(include_str!("answer_case.md"), &values)?;
    let case = Message { pngs: question.picture.iter().cloned().collect(), ..Message::text(text) };
    let tools = Tool::list(include_str!("answer.json"));
    let answer: Answer =
        Conversation::new(&context.account, Role::Teacher, system, tools)?.decide(case).await?;
    if !answer.allow {
        return Ok(Err(clip(&squash(&answer.reason), 300)));
    }
    let mut approval = question.approved_by("the teacher model");
    if skill.is_prose() && approval.request.is_some() {
        approval.about.clear();
    }
    context.approve([approval]);
    Ok(Ok(()))
}
