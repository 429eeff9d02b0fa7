//! Shows the patches that are not proved, and so are never written: suggested and refused ones.

use std::fmt::Write as _;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::Output;
use crate::incident::SuggestionSummary;

/// `command` is the one that approves it.
pub fn add_suggestion(
    output: &mut Output,
    suggestion: &SuggestionSummary,
    picture: Option<&Path>,
    command: &str,
) -> Result<()> {
    let text = &mut output.text;
    writeln!(text, "\n\nThis patch is a suggestion. It is not proved, and nothing is written.")?;
    write!(text, "\n{}\n{}", suggestion.diff, questions(suggestion))?;
    if let Some(picture) = picture {
        writeln!(text, "\nA picture of the page: {}", picture.display())?;
    }
    write!(text, "\nIf the answer is yes, approve it. The heal then goes on:\n  {command}")?;
    let json = &mut output.json["suggestion"];
    *json = json!(suggestion);
    (json["picture"], json["command"]) = (json!(picture), json!(command));
    Ok(())
}

pub fn add_refused(output: &mut Output, diff: &str) {
    output.text += "\n\nThis patch was tried and not proved, so it is never written. ";
    output.text +=
        &format!("You may be able to finish it by hand:\n\n{}", diff.trim_end_matches('\n'));
    output.json["refused_diff"] = diff.into();
}

/// Each with the requests that it is about.
pub fn questions(suggestion: &SuggestionSummary) -> String {
    let mut text = String::new();
    for (place, question) in suggestion.questions.iter().enumerate() {
        text += &format!("{question}\n");
        for pair in suggestion.requests.iter().filter(|pair| pair.question == place) {
            let [held, green] = [&pair.held, &pair.green].map(|it| it.as_deref());
            text += &format!("  not sent yet:     {}\n", held.unwrap_or("nothing"));
            text += &format!("  last passing run: {}\n", green.unwrap_or("nothing known"));
        }
    }
    text
}
