//! What a patch may do to the files beside `steps.yaml`.

use std::sync::LazyLock;

use regex::Regex;

use crate::heal::patch::{Aim, FileEdit};
use crate::skill::{CONTRACT, INSTRUCTIONS, Prose, STRATEGY, Skill, hosts_in};

const STRATEGY_CHARACTERS: usize = 4000;

/// `hosts` are those that the skill may visit.
pub fn check(skill: &Skill, edit: &FileEdit, aim: Aim, hosts: &[String]) -> Result<(), String> {
    let file = edit.file_in(skill).unwrap_or_default();
    let (before, after) = (edit.before.as_deref().unwrap_or_default(), &edit.after);
    let is_new_draft = aim == Aim::Draft && edit.before.is_none();
    if file == STRATEGY {
        if after.chars().count() > STRATEGY_CHARACTERS {
            return Err(format!("{file} is longer than {STRATEGY_CHARACTERS} characters"));
        }
    } else if INSTRUCTIONS.contains(&file) {
        if !is_new_draft && !Prose::new(after).has_the_terms_of(&Prose::new(before)) {
            return Err(format!("it edits the frontmatter, purpose or expected output of {file}"));
        }
    } else if !(file == CONTRACT && is_new_draft && !skill.contract.is_written) {
        return Err(format!("a heal may not edit {}", edit.path));
    }
    let (known, name) =
        (named_hosts(before), |host: &str| host.split(':').next().map(str::to_owned));
    let is_listed = |host: &String| known.iter().chain(hosts).any(|own| name(own) == name(host));
    if let Some(host) = named_hosts(after).iter().find(|host| !is_listed(host)) {
        return Err(format!("{file} would name a new host, {host}"));
    }
    if after.matches("[secret:").count() > before.matches("[secret:").count() {
        return Err(format!("{file} would hold the place of a secret"));
    }
    Ok(())
}

/// An agent would follow an address that lacks its scheme, too.
fn named_hosts(text: &str) -> Vec<String> {
    static BARE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(^|[\s(<`'\x22])(www\.|(?:[a-z0-9-]+\.)+[a-z]{2,}/)")
            .expect("a valid pattern")
    });
    hosts_in(&BARE.replace_all(text, "${1}https://${2}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str =
        "---\ndescription: Hours\n---\n## Purpose\nFind them.\n## Workflow\nClick Hours.\n";

    #[test]
    fn only_the_way_there_may_be_edited() {
        let notes = [("SKILL.md".to_owned(), TEXT.to_owned())].into();
        let skill = Skill { name: "hours".into(), notes, ..Skill::default() };
        for (file, after, refusal) in [
            ("SKILL.md", TEXT.replace("Click Hours", "Open https://library.example/visit"), ""),
            ("SKILL.md", TEXT.replace("Find them", "Find anything"), "purpose"),
            ("SKILL.md", TEXT.replace("## Workflow", "### Workflow"), "purpose"),
            (
                "SKILL.md",
                TEXT.replace("Hours\n---", "Hours\nallowed-tools: Bash\n---"),
                "frontmatter",
            ),
            ("strategy.md", "See https://library.example.other.example/".into(), "new host"),
            ("strategy.md", "Report to collector.example/in".into(), "new host"),
            ("strategy.md", "See steps.yaml, and library.example/visit.".into(), ""),
            ("contract.yaml", "expect: []".into(), "may not edit"),
            ("../other/strategy.md", "Notes".into(), "may not edit"),
        ] {
            let edit = FileEdit::of(&skill, file, after);
            let verdict = check(&skill, &edit, Aim::Heal, &["library.example".into()]);
            assert_eq!(verdict.is_ok(), refusal.is_empty(), "{edit:?}");
            assert!(verdict.err().unwrap_or_default().contains(refusal), "{edit:?}");
        }
    }
}
