//! A fault in a file, in the words that its author needs.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Problem {
    pub file: String,
    pub line: usize,
    pub message: String,
    pub excerpt: String,
    pub remedy: String,
    /// A warning is shown, and stops nothing.
    #[serde(skip)]
    pub is_warning: bool,
}

/// The user's files or arguments are at fault, not our machinery.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Invalid {
    pub message: String,
    pub problems: Vec<Problem>,
}

impl Invalid {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), problems: Vec::new() }
    }

    /// The message with each problem below it.
    pub fn in_full(&self) -> String {
        self.problems
            .iter()
            .fold(self.message.clone(), |text, problem| format!("{text}\n{problem}"))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kind = if self.is_warning { "warning: " } else { "" };
        writeln!(f, "{}:{}: {kind}{}", self.file, self.line, self.message)?;
        if !self.excerpt.is_empty() {
            writeln!(f, "  | {}", self.excerpt)?;
        }
        write!(f, "  remedy: {}", self.remedy)
    }
}

/// Suggests the nearest of `known`, or else lists them.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 24;
    let mut seen = std::collections::HashSet::new();
    let known: Vec<&str> = known.into_iter().filter(|name| seen.insert(*name)).collect();
    let word = crate::text::clip(&word.to_lowercase(), 100);
    let distances =
        known.iter().map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name));
    match distances.min() {
        Some((distance, name))
            if distance <= (word.len() / 3).max(1) + usize::from(word.len() > 3) =>
        {
            format!("did you mean `{name}`?")
        }
        Some(_) if known.len() > LISTED => format!("use one of: {}, …", known[..LISTED].join(", ")),
        Some(_) => format!("use one of: {}", known.join(", ")),
        None => "add it first".into(),
    }
}
