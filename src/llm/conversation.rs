//! One conversation. Its history only grows: thinking blocks and the prompt cache are both bound
//! to everything that came before them.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::endpoint::Endpoint;
use super::message::{Answer, Message, Tool, ToolCall, Usage};
use super::{Account, ModelError, price};
use crate::config::Role;
use crate::text::clip;

/// Estimates for the budget, on the high side.
const BYTES_A_TOKEN: usize = 3;
const TOKENS_AN_IMAGE: u64 = 1600;
const TRIES_FOR_A_DECISION: usize = 2;

pub struct Conversation<'a> {
    account: &'a Account<'a>,
    endpoint: Endpoint,
    system: String,
    tools: Vec<Tool>,
    history: Vec<Value>,
    /// An estimate, of all that the next request repeats.
    tokens: u64,
}

fn estimate(text: &str) -> u64 {
    text.len().div_ceil(BYTES_A_TOKEN) as u64
}

impl<'a> Conversation<'a> {
    pub fn new(
        account: &'a Account<'a>,
        role: Role,
        system: String,
        tools: Vec<Tool>,
    ) -> Result<Self, ModelError> {
        let endpoint = account.models.endpoint(role)?;
        let tokens = estimate(&system) + estimate(&json!(tools).to_string());
        Ok(Self { account, endpoint, system, tools, history: Vec::new(), tokens })
    }

    pub fn sees_images(&self) -> bool {
        self.endpoint.sees_images
    }

    /// Gives the tool calls of the reply, each of which the next message has to answer. What the
    /// model says besides is of no account.
    pub async fn say(&mut self, mut message: Message) -> Result<Vec<ToolCall>, ModelError> {
        let (wire, price) = (self.endpoint.wire, self.endpoint.price.unwrap_or(price::ASSUMED));
        message.pngs.retain(|_| self.sees_images());
        let answers = message.answers.iter().map(|answer| match &answer.result {
            Ok(text) | Err(text) => estimate(text),
        });
        self.tokens += answers.sum::<u64>()
            + estimate(&message.text)
            + TOKENS_AN_IMAGE * message.pngs.len() as u64;
        self.history.extend(wire.encode(&message));
        let mut request = wire.request(&self.system, &self.tools, &self.history);
        let output = self.endpoint.complete(&mut request);
        let client = self.account.models.client()?;
        let sent = Usage { input: self.tokens, ..Usage::default() };
        let most = match price.cache_write > price.input {
            true => Usage { cache_write: self.tokens, output, ..Usage::default() },
            false => Usage { output, ..sent },
        };
        let mut tries = 0;
        let (reserved, body) = loop {
            let reserved = self.account.reserve(&most, price).await?;
            let failed = match self.endpoint.post(client, &request, &mut tries).await {
                Ok(body) => break (reserved, body),
                Err(failed) => failed,
            };
            let used = if failed.may_be_billed { sent } else { Usage::default() };
            self.account.settle(reserved, &used, price).await?;
            if !failed.may_be_billed || !failed.waits_for_another(&mut tries).await {
                return Err(ModelError::Unavailable(failed.reason));
            }
        };
        let reply = wire.decode(&body);
        let output = reply.iter().flat_map(|it| &it.echo).map(|it| estimate(&it.to_string())).sum();
        // A server that counts nothing must not make calls free.
        let counted = reply.as_ref().and_then(|reply| reply.usage).filter(|it| it.tokens() > 0);
        let used = counted.unwrap_or(Usage { output, ..sent });
        self.account.settle(reserved, &used, price).await?;
        self.tokens = used.tokens().max(self.tokens + output);

        let not_a_reply = "the server's answer is not a reply of this API: check `api` and `url`";
        let reply = reply.ok_or_else(|| ModelError::Unavailable(not_a_reply.into()))?;
        if let Some(why) = reply.refusal {
            let refused = format!("it refused to answer. {}", clip(&why, 300));
            return Err(ModelError::Unusable(refused.trim_end().to_owned()));
        }
        self.history.extend(reply.echo);
        Ok(reply.calls)
    }

    /// For a conversation with one tool: the arguments that the model calls it with.
    pub async fn decide<T: DeserializeOwned>(
        mut self,
        mut message: Message,
    ) -> Result<T, ModelError> {
        let tool = self.tools[0].name.clone();
        for _ in 0..TRIES_FOR_A_DECISION {
            let calls = self.say(message).await?;
            message = Message::text(format!("Answer with exactly one call of `{tool}`."));
            for call in &calls {
                let fault = match call.parse() {
                    Ok(decision) if call.name == tool && calls.len() == 1 => return Ok(decision),
                    Ok(_) => "that is not what was asked for".to_owned(),
                    Err(fault) => fault,
                };
                message.answers.push(Answer { call: call.id.clone(), result: Err(fault) });
            }
        }
        Err(ModelError::Unusable(format!("it did not call `{tool}` as it was asked to")))
    }
}
