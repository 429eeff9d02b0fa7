//! What is said to a model and by it, in a form that fits every API.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub input_schema: Value,
}

/// Our turn in a conversation.
#[derive(Default)]
pub struct Message {
    /// One for each call of the reply before.
    pub answers: Vec<Answer>,
    pub text: String,
    pub pngs: Vec<Vec<u8>>,
}

pub struct Answer {
    pub call: String,
    pub result: Result<String, String>,
}

pub struct Reply {
    pub calls: Vec<ToolCall>,
    /// Why the model declined to answer.
    pub refusal: Option<String>,
    /// As it has to be sent back, thinking and all.
    pub(super) echo: Vec<Value>,
    pub(super) usage: Option<Usage>,
}

#[derive(Clone)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// Or why they cannot be used.
    pub arguments: Result<Value, String>,
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// Besides the cached ones.
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// Some routers say what they charged.
    pub usd: Option<f64>,
}

pub(super) const CUT_OFF: &str = "your reply was cut off, so nothing in it was done";

impl Tool {
    /// `json` is one of our own files.
    pub fn list(json: &str) -> Vec<Self> {
        serde_json::from_str(json).expect("a list of tools")
    }
}

impl Message {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl ToolCall {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, String> {
        serde_json::from_value(self.arguments.clone()?)
            .map_err(|error| format!("the arguments are wrong: {error}"))
    }
}

impl Usage {
    pub fn tokens(&self) -> u64 {
        self.input + self.output + self.cache_read + self.cache_write
    }
}

/// A count of tokens. One that is absurd must not overflow a sum.
pub(super) fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0).min(u32::MAX.into())
}

pub(super) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
