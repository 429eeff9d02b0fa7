//! The executor's conversation: what the model is told, and what comes of its calls.

use minijinja::context;
use serde::Deserialize;

use super::order::Order;
use super::view::Look;
use super::{Ending, Executor};
use crate::config::{Role, write_step};
use crate::llm::{Answer, Conversation, Fence, Message, ModelError, Tool, ToolCall};
use crate::replay::{Attempt, StepCursor};
use crate::run::Halt;
use crate::text::{clip, squash};

const MOST_STEPS_A_REPLY: usize = 20;
/// A skill that has steps needs its prose only as background.
const BACKGROUND_CHARACTERS: usize = 3000;
const NUDGE: &str = "Words change nothing here. Call `act`, and end its steps with `finish` when you are done, or call `give_up`.";
const INTERRUPTED: &str = "this was interrupted, and any later steps of it were not taken. What became of it is told below";
const WRAP_UP: &str =
    "This is your last reply. End your steps with `resume` or `finish`, or call `give_up`.";

#[derive(Default)]
pub struct Dialogue<'a> {
    pub fence: Fence,
    /// Opened only when a step breaks.
    conversation: Option<Conversation<'a>>,
    /// What the next message has so far.
    owed: Message,
    /// The skill that the model was last told about.
    skill: String,
    turns: usize,
    was_nudged: bool,
}

#[derive(Deserialize)]
struct Act {
    steps: Vec<Order>,
}

#[derive(Deserialize)]
struct GiveUp {
    because: Because,
    reason: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Because {
    Broken,
    Blocked,
    Outdated,
}

/// What a call that worked leads to.
pub enum Next {
    Talk(String),
    /// The written steps, or the checks, come next.
    HandBack,
}

impl Dialogue<'_> {
    pub fn is_unopened(&self) -> bool {
        self.conversation.is_none()
    }
}

impl Executor<'_> {
    /// Until the model hands back. `news` is our own text, with anything from a page fenced.
    pub(super) async fn converse(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        news: String,
    ) -> Result<(), Halt> {
        let mut text = news;
        if self.dialogue.skill != cursor.skill.name {
            self.dialogue.skill.clone_from(&cursor.skill.name);
            text = format!("{}\n# Now\n{text}", self.brief(attempt, cursor)?);
        }
        loop {
            let changes = self.view.changes(attempt, &self.dialogue.fence).await?;
            let calls = match self.ask(format!("{text}\n{changes}").trim().to_owned()).await {
                Ok(calls) => calls,
                Err(ending) => return self.stop(ending),
            };
            text = if calls.is_empty() { NUDGE.into() } else { String::new() };
            if calls.is_empty() && std::mem::replace(&mut self.dialogue.was_nudged, true) {
                return self.stop(Ending::Silent);
            }
            // Each call is owed an answer, whatever becomes of this attempt.
            let not_done =
                |call: &ToolCall| Answer { call: call.id.clone(), result: Err(INTERRUPTED.into()) };
            self.dialogue.owed.answers = calls.iter().map(not_done).collect();
            for (place, call) in calls.iter().enumerate().take(MOST_STEPS_A_REPLY) {
                let result = self.carry_out(attempt, cursor, call).await?;
                let answer = &mut self.dialogue.owed.answers[place].result;
                match result {
                    Ok(Next::Talk(said)) => *answer = Ok(said),
                    Ok(Next::HandBack) => {
                        *answer = Ok("Done.".into());
                        return Ok(());
                    }
                    Err(fault) => {
                        *answer = Err(fault);
                        break;
                    }
                }
            }
        }
    }

    async fn ask(&mut self, mut text: String) -> Result<Vec<ToolCall>, Ending> {
        let (dialogue, turns) = (&mut self.dialogue, self.context.services.settings.budget.turns);
        dialogue.turns += 1;
        if dialogue.turns > turns {
            return Err(Ending::OutOfTurns);
        }
        if dialogue.turns == turns {
            text = format!("{text}\n{WRAP_UP}");
        }
        let harness = self.task.job.flow.harness.trim();
        let open = || -> Result<Conversation, ModelError> {
            let system =
                dialogue.fence.render(include_str!("prompt.md"), context! { turns, harness })?;
            let tools = Tool::list(include_str!("tools.json"));
            Conversation::new(&self.context.account, Role::Executor, system, tools)
        };
        let conversation = match dialogue.conversation.take() {
            Some(conversation) => conversation,
            None => open().map_err(Ending::Model)?,
        };
        let mut message = std::mem::take(&mut dialogue.owed);
        // Text after a tool's result invites an empty reply, and makes the page's words the user's.
        match message.answers.last_mut().map(|answer| &mut answer.result) {
            Some(Ok(said) | Err(said)) => *said = format!("{said}\n\n{text}").trim().into(),
            None => message.text = text,
        }
        dialogue.conversation.insert(conversation).say(message).await.map_err(Ending::Model)
    }

    fn brief(&self, attempt: &Attempt, cursor: StepCursor) -> Result<String, Halt> {
        let (skill, contract) = (cursor.skill, &cursor.skill.contract);
        let steps = skill.steps.all().enumerate().map(|(index, step)| {
            let green = self.guard.green(&skill.name, index);
            let remarks = [
                self.route.has(&skill.name, index).then(|| "done".to_owned()),
                (index >= skill.steps.main.len()).then(|| "clean-up, for later".to_owned()),
                green.map(|green| green.summary()).filter(|_| !self.route.has(&skill.name, index)),
            ];
            let remarks: Vec<String> = remarks.into_iter().flatten().collect();
            let line = format!("{}. {} # {}", index + 1, write_step(step), remarks.join("; "));
            line.trim_end_matches([' ', '#', ';']).to_owned()
        });
        let instructions = skill.instructions().map(|(_, text)| match skill.is_prose() {
            true => text.to_owned(),
            false => clip(text, BACKGROUND_CHARACTERS),
        });
        let secrets = contract.inputs.iter().filter(|input| input.secret);
        let hosts = contract.hosts.iter().map(|host| attempt.fill(host));
        let values = context! {
            name => skill.name,
            goal => contract.goal,
            inputs => attempt.open_inputs(),
            secrets => secrets.map(|input| &input.name).collect::<Vec<_>>(),
            start => contract.start,
            hosts => hosts.collect::<Result<Vec<_>, _>>()?,
            checks => contract.stated_checks(),
            allow => contract.allow,
            instructions,
            is_prose => skill.is_prose(),
            strategy => skill.strategy(),
            steps => steps.filter(|_| !skill.is_prose()).collect::<Vec<_>>(),
            aim => self.task.aim,
            advice => self.task.advice,
        };
        let brief = self.dialogue.fence.render(include_str!("brief.md"), values)?;
        Ok(attempt.redact(&brief))
    }

    /// The inner error is the model's to hear.
    async fn carry_out(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        call: &ToolCall,
    ) -> Result<Result<Next, String>, Halt> {
        match call.name.as_str() {
            "act" => match call.parse::<Act>() {
                Ok(Act { steps }) if (1..=MOST_STEPS_A_REPLY).contains(&steps.len()) => {
                    self.act(attempt, cursor, steps).await
                }
                Ok(_) => Ok(Err(format!("give from 1 to {MOST_STEPS_A_REPLY} steps"))),
                Err(fault) => Ok(Err(fault)),
            },
            "look" => match call.parse::<Look>() {
                Ok(look) => self.look(attempt, &look).await.map(|seen| Ok(Next::Talk(seen))),
                Err(fault) => Ok(Err(fault)),
            },
            "give_up" => match call.parse::<GiveUp>() {
                Ok(GiveUp { because, reason }) => {
                    let reason = clip(&squash(&attempt.redact(&reason)), 600);
                    self.stop(match because {
                        Because::Broken => Ending::Broken(reason),
                        Because::Blocked => Ending::Blocked(reason),
                        Because::Outdated => Ending::Outdated(reason),
                    })
                }
                Err(fault) => Ok(Err(fault)),
            },
            _ => Ok(Err("there is no such tool: use `act`, `look` or `give_up`".into())),
        }
    }

    async fn look(&mut self, attempt: &Attempt<'_>, look: &Look) -> Result<String, Halt> {
        if look.screenshot != Some(true) {
            return self.view.look(attempt, look, &self.dialogue.fence).await;
        }
        let sees_images =
            self.dialogue.conversation.as_ref().is_some_and(Conversation::sees_images);
        let png = match attempt.page() {
            Ok(page) if sees_images => page.screenshot().await,
            _ => None,
        };
        let said =
            if png.is_some() { "The screenshot follows." } else { "There is no screenshot." };
        self.dialogue.owed.pngs = png.into_iter().collect();
        Ok(said.into())
    }

    async fn act(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        orders: Vec<Order>,
    ) -> Result<Result<Next, String>, Halt> {
        let mut lines = Vec::new();
        for (number, order) in (1..).zip(&orders) {
            let result = self.obey(attempt, cursor, order).await?;
            let line = match &result {
                Ok(Next::HandBack) => return Ok(result),
                Ok(Next::Talk(done)) => clip(&attempt.redact(done), 1500),
                Err(fault) => format!("FAILED {}", clip(&attempt.redact(fault), 1000)),
            };
            self.record(clip(&squash(&line), 400));
            lines.push(format!("{number}. {line}"));
            if result.is_err() {
                return Ok(Err(self.dialogue.fence.around(&lines.join("\n"))));
            }
        }
        Ok(Ok(Next::Talk(self.dialogue.fence.around(&lines.join("\n")))))
    }
}
