//! Moves a `tool` step to another of the page's tools. The guard judges it as it does a control.

use super::pass::{Progress, Search, decline};
use crate::heal::patch::Planned;
use crate::matching::likeness::rank;
use crate::matching::{Verdict, compare};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Halt};
use crate::skill::{Action, Step, ToolCall};

impl Search<'_> {
    pub(super) async fn renamed_tool(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        call: &ToolCall,
    ) -> Result<Progress, Halt> {
        let rendered = attempt.render(cursor.step)?.action;
        let (Action::Tool(given), Some(wanted)) =
            (rendered, attempt.wanted(cursor.step, 0, self.green(cursor)))
        else {
            unreachable!("rendering keeps a step's kind")
        };
        let mut tools = attempt.page()?.tools().await;
        if tools.iter().any(|tool| tool.name == call.name) {
            return decline("its arguments are never changed without a model");
        }
        tools.retain(|tool| tool.arguments(&given.with).is_ok());
        let elements: Vec<Element> =
            tools.iter().map(|it| attempt.masker().element(&it.element())).collect();
        let mut choices = Vec::new();
        for ranked in rank(wanted.element(), &elements) {
            let (tool, element) = (&tools[ranked.index], &elements[ranked.index]);
            match compare(&wanted, element, &[]) {
                Verdict::Different(reason) => {
                    self.step.struck_out.get_or_insert(format!("{element} {reason}"));
                }
                verdict => choices.push((verdict != Verdict::Same, tool)),
            }
        }
        choices.sort_by_key(|(is_unsure, _)| *is_unsure);
        let key = |name: &str| format!("call {name}");
        let Some((is_unsure, tool)) =
            choices.into_iter().find(|(_, it)| self.begin_try(cursor, &key(&it.name)))
        else {
            return decline(
                self.step.struck_out.take().unwrap_or("no other tool takes its arguments".into()),
            );
        };
        if is_unsure {
            self.guess(cursor, key(&tool.name), true);
        }
        let action = Action::Tool(ToolCall { name: tool.name.clone(), ..call.clone() });
        let why = format!("The tool {} is now {}.", call.name, tool.name);
        let step = Step { action, ..cursor.step.clone() };
        Ok(Progress::Try(Box::new(Planned { origin: Some(cursor.index), step, why })))
    }
}
