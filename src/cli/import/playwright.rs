//! `skillwatch import`, of Playwright tests

use std::collections::BTreeSet;
use std::io::{IsTerminal, stdin};
use std::path::Path;

use anyhow::Result;
use serde_json::json;
use unicode_normalization::UnicodeNormalization;

use super::Arguments;
use crate::author::playwright::{self, ImportedFile, ImportedTest, Request};
use crate::cli::{Exit, Output};
use crate::config::{Invalid, Problem, new_skill_folder, variable};
use crate::text::{count, slug};

pub fn convert(root: &Path, arguments: &Arguments) -> Result<Output> {
    let Arguments { file, skill, keep, test, base_url, partial } = arguments;
    let (name, _) = new_skill_folder(root, &skill.name)?;
    let request = Request {
        file,
        keep,
        title: test.as_deref(),
        base_url: base_url.as_ref().map(|it| it.as_str()),
    };
    let ImportedFile { mut tests, mut problems, notes } = playwright::import(&request)?;
    let is_wanted = |test: &ImportedTest| test.problems.is_empty() || *partial;
    let is_asked = matches!(&tests[..], [only] if is_wanted(only) && only.draft.expect.is_empty());
    let expectation = skill.expectation(is_asked && stdin().is_terminal())?;
    let effects = if tests.iter().any(is_wanted) { skill.effects()? } else { "" };

    let (names, mut lines) = (names(&name, &tests), Vec::new());
    let (mut results, mut written, mut secrets) = (Vec::new(), Vec::new(), BTreeSet::new());
    for (test, name) in tests.iter_mut().zip(&names) {
        let at_the_test = |message: String, remedy: &str| Problem {
            file: file.display().to_string(),
            line: test.line,
            message,
            excerpt: String::new(),
            remedy: remedy.into(),
            is_warning: false,
        };
        let remarks = test
            .problems
            .iter()
            .map(|it| format!("Line {} of the test is missing: {}", it.line, it.message));
        test.draft.remarks = remarks.collect();
        test.draft.expect.extend(expectation.clone());
        let refusal = match is_wanted(test) {
            false => Some(Vec::new()),
            true if test.draft.expect.is_empty() => Some(vec![at_the_test(
                "this test asserts nothing".into(),
                "say what shows success, with --expect-text",
            )]),
            true => match test.draft.write(root, name, effects) {
                Ok(()) => None,
                Err(error) => {
                    let faults = error.downcast::<Invalid>()?.problems.into_iter();
                    Some(
                        faults
                            .map(|it| {
                                at_the_test(
                                    format!("its skill would be faulty: {}", it.message),
                                    &it.remedy,
                                )
                            })
                            .collect(),
                    )
                }
            },
        };
        let is_written = refusal.is_none();
        test.problems.extend(refusal.into_iter().flatten());
        let (draft, is_whole) = (&test.draft, test.problems.is_empty());
        lines.push(match is_written {
            true => {
                let lack = if is_whole { "" } else { ". It is not whole" };
                format!(
                    "wrote skills/{name}: {}, {}{lack}",
                    count(draft.steps.len(), "step"),
                    count(draft.expect.len(), "check")
                )
            }
            false => format!("not imported: the test on line {}, \"{}\"", test.line, draft.goal),
        });
        results.push(json!({ "title": draft.goal, "line": test.line, "skill": is_written.then_some(name), "whole": is_whole }));
        written.extend(is_written.then_some(name));
        secrets.extend(draft.secrets().filter(|_| is_written).cloned());
        problems.extend(test.problems.clone());
    }
    problems.sort();
    problems.dedup();
    lines.extend(problems.iter().map(Problem::to_string));
    lines.extend(
        notes.iter().map(|note| format!("{}:{}: note: {}", note.file, note.line, note.message)),
    );
    if !secrets.is_empty() {
        lines.push(
            "Its typed secrets and variables of the environment are secret inputs. Set:".into(),
        );
        lines.extend(secrets.iter().map(|name| format!("  {}", variable(name))));
    }
    lines.extend(written.first().map(|name| format!("Next: skillwatch run {name}")));
    let (exit, status) = match (written.is_empty(), problems.is_empty()) {
        (true, _) => (Exit::BadInput, "invalid"),
        (false, false) => (Exit::SkillFailed, "partial"),
        (false, true) => (Exit::Fine, "ok"),
    };
    let json = json!({ "status": status, "skill": written.first(), "skills": written, "tests": results, "problems": problems, "notes": notes, "secrets": secrets });
    Ok(Output { exit, text: lines.join("\n"), json })
}

/// One test gets the name itself. Several get their titles, below it.
fn names(name: &str, tests: &[ImportedTest]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for test in tests.iter().filter(|_| tests.len() > 1) {
        let title = slug(&test.draft.goal.nfd().filter(char::is_ascii).collect::<String>());
        let title = if title.is_empty() {
            "test"
        } else {
            title[..title.len().min(56)].trim_end_matches('-')
        };
        let numbered = (2..).map(|number| format!("{name}/{title}-{number}"));
        let free =
            [format!("{name}/{title}")].into_iter().chain(numbered).find(|it| !names.contains(it));
        names.extend(free);
    }
    if names.is_empty() { vec![name.into()] } else { names }
}
