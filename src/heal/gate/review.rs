//! The two reviews of a model's patch. Each is a conversation of its own, which sees the evidence
//! and the diff but not the executor's words, and can only veto.

use minijinja::context;
use serde::Deserialize;

use super::checks::{Gate, Stop, refuse};
use crate::config::Role;
use crate::llm::{Conversation, Fence, Message, Tool};
use crate::replay::Evidence;
use crate::text::{clip, squash};

#[derive(Deserialize)]
struct Review {
    safe: bool,
    reason: String,
}

impl Gate<'_> {
    pub(super) async fn review_security(&mut self) -> Result<(), Stop> {
        let flow = &self.job.flow;
        let inputs = flow.skills().flat_map(|skill| &skill.contract.inputs);
        let values = context! {
            goal => flow.root().contract.goal,
            hosts => self.hosts(),
            secrets => inputs.filter(|input| input.secret).map(|input| &input.name).collect::<Vec<_>>(),
            leaves => self.approvals().iter().filter_map(|it| Some(it.request.as_ref()?.in_full())).collect::<Vec<_>>(),
            diff => self.diff(),
        };
        let fence = Fence::default();
        let system = fence.render(include_str!("security.md"), ())?;
        let case = Message::text(fence.render(include_str!("security_case.md"), values)?);
        let tools = Tool::list(include_str!("security.json"));
        let reviewer = Conversation::new(&self.context.account, Role::Judge, system, tools)?;
        let review: Review = reviewer.decide(case).await?;
        let reason = clip(&squash(&review.reason), 400);
        if !review.safe {
            return refuse(format!("the security review vetoes the patch: {reason}"));
        }
        self.proof.push(format!("Security review: {reason}"));
        Ok(())
    }

    pub(super) async fn ask_the_judge(&mut self, mut evidence: Evidence) -> Result<(), Stop> {
        let steps = self.patches.iter().filter(|patch| !patch.before.is_empty());
        evidence.diff = Some(steps.map(|patch| patch.steps_edit().diff()).collect());
        let ruling = evidence.judge(&self.context.account).await?;
        if !ruling.holds {
            return refuse(format!("the judge vetoes the patch: {}", ruling.reason));
        }
        self.proof.push(format!("Judge: {}", ruling.reason));
        Ok(())
    }
}
