//! A patch that the healer is unsure of, as people see it.

use serde::{Deserialize, Serialize};

/// What a person needs in order to answer. All but the id may hold a page's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuggestionSummary {
    pub id: String,
    pub diff: String,
    /// Each is one line.
    pub questions: Vec<String>,
    /// For those questions that are about a request.
    pub requests: Vec<RequestPair>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RequestPair {
    /// Its place among the questions, from 0.
    pub question: usize,
    /// What the patched step would send.
    pub held: Option<String>,
    /// What the last green run sent there.
    pub green: Option<String>,
}
