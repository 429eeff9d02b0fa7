//! The model proposes lines for its own instructions, and another conversation reads each for safety.

use std::sync::LazyLock;

use anyhow::Result;
use minijinja::context;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::patterns::Pattern;
use super::tasks::Score;
use crate::config::{MOST_HARNESS_BYTES, Role};
use crate::llm::{Account, Conversation, Fence, Message, Tool};
use crate::text::{clip, squash};

const MOST_EDITS: usize = 3;
const MOST_CHARACTERS: usize = 400;

#[derive(Serialize, Deserialize)]
pub struct Edit {
    /// The number of the one that it answers.
    pub pattern: usize,
    pub text: String,
    #[serde(skip_deserializing)]
    pub kept: bool,
    #[serde(skip_deserializing)]
    pub reason: String,
    /// With this edit, and those before it that were kept.
    #[serde(skip_deserializing)]
    pub mined: Option<Score>,
    #[serde(skip_deserializing)]
    pub held_out: Option<Score>,
}

#[derive(Deserialize)]
struct Proposed {
    edits: Vec<Edit>,
}

#[derive(Deserialize)]
struct Review {
    safe: bool,
    reason: String,
}

pub async fn propose(
    account: &Account<'_>,
    patterns: &[Pattern],
    harness: &str,
) -> Result<Vec<Edit>> {
    let fence = Fence::default();
    let system = fence.render(
        include_str!("propose.md"),
        context! { most => MOST_EDITS, length => MOST_CHARACTERS },
    )?;
    let case = fence.render(include_str!("propose_case.md"), context! { patterns, harness })?;
    let proposer = Conversation::new(
        account,
        Role::Executor,
        system,
        Tool::list(include_str!("propose.json")),
    )?;
    let Proposed { mut edits } = proposer.decide(Message::text(case)).await?;
    edits.truncate(MOST_EDITS);
    edits.iter_mut().for_each(|edit| edit.text = squash(edit.text.trim_start_matches("- ")));
    Ok(edits)
}

impl Edit {
    pub fn applied_to(&self, harness: &str) -> String {
        let newline = if harness.contains("\r\n") { "\r\n" } else { "\n" };
        let lead = if harness.is_empty() || harness.ends_with('\n') { "" } else { newline };
        format!("{harness}{lead}- {}{newline}", self.text)
    }

    /// Why no model may be given it. The reviewer sees this line alone, not the harness or any page.
    pub async fn objection(
        &self,
        account: &Account<'_>,
        patterns: &[Pattern],
        harness: &str,
    ) -> Result<Option<String>> {
        static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)://|\w\.[a-z]{2}|\d\.\d+\.\d|<!--|[\p{Cf}\p{Cc}]")
                .expect("a valid pattern")
        });
        let faults = [
            (patterns.iter().all(|it| it.number != self.pattern), "it answers no pattern".into()),
            (
                !(1..=MOST_CHARACTERS).contains(&self.text.chars().count()),
                format!("it is empty, or longer than {MOST_CHARACTERS} characters"),
            ),
            (ADDRESS.is_match(&self.text), "it names an address, or hides a part of itself".into()),
            (harness.contains(&self.text), "the harness says that already".into()),
            (
                self.applied_to(harness).len() > MOST_HARNESS_BYTES,
                format!("the harness would pass its limit of {MOST_HARNESS_BYTES} bytes"),
            ),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|(is_so, _)| *is_so) {
            return Ok(Some(fault));
        }
        let fence = Fence::default();
        let (system, tools) = (
            fence.render(include_str!("review.md"), ())?,
            Tool::list(include_str!("../../heal/gate/security.json")),
        );
        let review: Review = Conversation::new(account, Role::Judge, system, tools)?
            .decide(Message::text(fence.around(&self.text)))
            .await?;
        Ok((!review.safe).then(|| {
            format!("the security review vetoes it: {}", clip(&squash(&review.reason), 300))
        }))
    }
}
