//! Conversations with language models, over Anthropic's API or an OpenAI-compatible one, within
//! the budget.

mod account;
mod anthropic;
mod conversation;
mod endpoint;
mod fence;
mod message;
mod openai;
mod price;
mod responses;
mod wire;

pub use account::{Account, Models, Spent};
pub use conversation::Conversation;
pub use fence::Fence;
pub use message::{Answer, Message, Tool, ToolCall};
pub use price::ASSUMED as ASSUMED_PRICE;

/// Why a model gave no reply that can be used.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ModelError {
    #[error("no model is set up: add `models` to skillwatch.yaml, or pass --model")]
    NotSetUp,
    #[error("the budget is spent: {0}")]
    OverBudget(String),
    #[error("the model could not be asked: {0}")]
    Unavailable(String),
    #[error("the model's reply is of no use: {0}")]
    Unusable(String),
}

impl From<anyhow::Error> for ModelError {
    fn from(error: anyhow::Error) -> Self {
        Self::Unavailable(format!("{error:#}"))
    }
}
