//! The page as a person or a model reads it: its outline, and its tools.

use std::sync::LazyLock;

use regex::Regex;

use super::attempt::Attempt;
use crate::browser::{PageTool, Snapshot};
use crate::run::Halt;

/// Redacted.
#[derive(Default)]
pub struct Outline {
    pub snapshot: Snapshot,
    pub tools: Vec<PageTool>,
}

impl Attempt<'_> {
    pub async fn outline(&self) -> Result<Outline, Halt> {
        let (page, secrets) = (self.page()?, self.traffic.lock().secrets.clone());
        let mut snapshot = page.snapshot().await?;
        snapshot.lines.iter_mut().for_each(|line| *line = secrets.redact(line));
        Ok(Outline { snapshot, tools: secrets.redact_data(&page.tools().await) })
    }

    /// Without the references, which hold only while the page is open.
    pub(super) async fn plain_outline(&self) -> Option<String> {
        static REFERENCE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\[(f\d+)?e\d+\] ").expect("a valid pattern"));
        let Outline { snapshot, tools } = self.outline().await.ok()?;
        let lines = snapshot.lines.iter().map(|line| REFERENCE.replace_all(line, "").into_owned());
        Some(lines.chain(tools.iter().map(PageTool::to_string)).collect::<Vec<_>>().join("\n"))
    }
}
