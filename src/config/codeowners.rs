//! Who owns a skill, by the CODEOWNERS file of the repository that holds the workspace.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use regex::Regex;

use super::problem::Problem;
use crate::forge::Kind;
use crate::schedule::Owner;

/// In the order in which they are looked for.
pub const CODEOWNERS_PLACES: [&str; 4] =
    [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS"];

#[derive(Default)]
pub struct Codeowners {
    /// The workspace's folder inside the repository.
    prefix: PathBuf,
    rules: Vec<Rule>,
    /// Their places, by the longest run of names in their patterns, which a path has to have too.
    by_names: HashMap<String, Vec<usize>>,
    /// For Gitea, where each one that matches adds its owners.
    expressions: Vec<Expression>,
}

struct Expression {
    regex: Regex,
    is_negated: bool,
    owner: Owner,
}

struct Rule {
    pattern: String,
    matcher: OnceCell<Option<Regex>>,
    owner: Owner,
}

impl Codeowners {
    /// The file that counts for a workspace, and the folder that its patterns start from.
    pub fn locate(workspace: &Path) -> Option<(PathBuf, &Path)> {
        let repository = workspace.ancestors().find(|folder| folder.join(".git").exists());
        let top = repository.unwrap_or(workspace);
        Some((
            CODEOWNERS_PLACES.iter().map(|place| top.join(place)).find(|file| file.is_file())?,
            top,
        ))
    }

    pub fn load(workspace: &Path, forge: Option<Kind>) -> Result<Self, Problem> {
        let Some((file, top)) = Self::locate(workspace) else { return Ok(Self::default()) };
        let problem = |message: String, remedy: &str| Problem {
            file: file.strip_prefix(top).unwrap_or(&file).display().to_string(),
            line: 1,
            message,
            excerpt: String::new(),
            remedy: remedy.into(),
            is_warning: false,
        };
        let bytes = std::fs::read(&file).map_err(|error| {
            problem(format!("the file cannot be read: {error}"), "check its permissions")
        })?;
        if bytes.contains(&0) {
            let message = "the file is not UTF-8 text, so it names no owners".into();
            return Err(problem(message, "save it as UTF-8, not UTF-16"));
        }
        let prefix = workspace.strip_prefix(top).unwrap_or(Path::new("")).to_owned();
        let (text, is_giteas) =
            (String::from_utf8_lossy(&bytes), file.ends_with(".gitea/CODEOWNERS"));
        let mut owners = Self { prefix, ..Self::parse(&text) };
        if is_giteas || forge == Some(Kind::Gitea) {
            owners.expressions = expressions(&text);
        }
        Ok(owners)
    }

    /// A line that cannot be read is skipped, as a forge skips it.
    fn parse(text: &str) -> Self {
        let rules: Vec<Rule> =
            text.trim_start_matches('\u{feff}').lines().filter_map(rule).collect();
        let mut by_names = HashMap::<_, Vec<_>>::new();
        for (place, rule) in rules.iter().enumerate() {
            let parts: Vec<&str> = rule.pattern.trim_matches('/').split('/').collect();
            let runs = parts.split(|part| part.contains(['*', '?'])).map(|names| names.join("/"));
            by_names
                .entry(runs.max_by_key(String::len).unwrap_or_default())
                .or_default()
                .push(place);
        }
        Self { rules, by_names, ..Self::default() }
    }

    /// `file` is from the workspace's folder. Where no expression of Gitea's matches it, the last
    /// of GitHub's patterns that does wins.
    pub fn of(&self, file: &str) -> Owner {
        let path = self.prefix.join(file).to_string_lossy().into_owned();
        let expressions = self.expressions.iter();
        let named: Vec<&Owner> = expressions
            .filter(|it| it.regex.is_match(&path) != it.is_negated)
            .map(|it| &it.owner)
            .collect();
        if !named.is_empty() {
            let all = |part: fn(&Owner) -> Option<&str>| {
                list(named.iter().filter_map(|it| part(it)).collect())
            };
            return Owner {
                email: all(|it| it.email.as_deref()),
                reviewer: all(|it| it.reviewer.as_deref()),
            };
        }
        let names: Vec<&str> = path.split('/').collect();
        let runs =
            (1..=names.len()).flat_map(|length| names.windows(length)).map(|run| run.join("/"));
        let places =
            runs.chain([String::new()]).filter_map(|run| self.by_names.get(&run)).flatten();
        let matches = |place: &&usize| {
            let Rule { pattern, matcher: own, .. } = &self.rules[**place];
            own.get_or_init(|| matcher(pattern)).as_ref().is_some_and(|it| it.is_match(&path))
        };
        places
            .filter(matches)
            .max()
            .map(|place| self.rules[*place].owner.clone())
            .unwrap_or_default()
    }
}

fn rule(line: &str) -> Option<Rule> {
    // An escaped space is part of the pattern.
    let line = line.replace("\\ ", "\0");
    let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
    let pattern = words.next()?.replace('\0', " ");
    let (logins, addresses): (Vec<_>, Vec<_>) = words.partition(|word| word.starts_with('@'));
    if addresses.iter().any(|address| address.parse::<lettre::Address>().is_err()) {
        return None;
    }
    let owner = Owner { email: list(addresses), reviewer: list(logins) };
    Some(Rule { pattern, matcher: OnceCell::new(), owner })
}

fn list(names: Vec<&str>) -> Option<String> {
    (!names.is_empty()).then(|| names.join(", "))
}

/// Gitea takes one level of backslashes away, and matches the whole path.
fn expressions(text: &str) -> Vec<Expression> {
    let expression = |Rule { pattern, owner, .. }| {
        // That is a pattern of GitHub's.
        if pattern.starts_with('*') {
            return None;
        }
        let parts: Vec<String> = pattern.split(r"\\").map(|it| it.replace('\\', "")).collect();
        let pattern = parts.join(r"\");
        let regex = Regex::new(&format!("^{}$", pattern.trim_start_matches('!'))).ok()?;
        Some(Expression { regex, is_negated: pattern.starts_with('!'), owner })
    };
    text.trim_start_matches('\u{feff}').lines().filter_map(rule).filter_map(expression).collect()
}

/// Not a gitignore matcher: here `docs/*` stops at one level, and `!` and `[` mean nothing.
fn matcher(pattern: &str) -> Option<Regex> {
    let start = if pattern.trim_end_matches('/').contains('/') { "^" } else { "(?:^|/)" };
    let end = match pattern {
        _ if pattern.ends_with('/') => "/",
        _ if pattern.ends_with("/*") => "$",
        _ => "(?:/|$)",
    };
    let middle = regex::escape(pattern.trim_matches('/'))
        .replace(r"\*\*/", "(?:.+/)?")
        .replace(r"\*\*", ".*")
        .replace(r"\*", "[^/]*")
        .replace(r"\?", "[^/]");
    Regex::new(&format!("{start}{middle}{end}")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_on_github() {
        let matches = |pattern: &str| {
            let owners = Codeowners::parse(&format!("{pattern} @a"));
            owners.of("skills/my shop/cart/steps.yaml").reviewer.is_some()
        };
        for pattern in
            ["*", "*.yaml", "/skills/", "cart", "cart/", "**/cart", r"skills/my\ shop", "skills/**"]
        {
            assert!(matches(pattern), "{pattern}");
        }
        for pattern in ["skills/*", "/cart", "Skills/", "car", "cart/steps.yaml", "steps.yaml/"] {
            assert!(!matches(pattern), "{pattern}");
        }
    }

    #[test]
    fn each_of_giteas_expressions_adds_its_owners() {
        let text = "skills/.* @a\n.*\\\\.yaml @acme/web\n!skills/.* @b\nskills @c";
        let owners = Codeowners { expressions: expressions(text), ..Codeowners::parse(text) };
        let reviewers = |file| owners.of(file).reviewer.unwrap();
        assert_eq!(reviewers("skills/cart/steps.yaml"), "@a, @acme/web");
        assert_eq!(reviewers("notes/a-yaml"), "@b");
    }

    #[test]
    fn the_last_sound_line_wins_and_one_with_no_owner_clears() {
        let text = "\u{feff}* a@example.com @acme/web @b # all\r\n/x/ nonsense\r\n/y/\r\n";
        let owners = Codeowners::parse(text);
        let (email, reviewer) = (Some("a@example.com".into()), Some("@acme/web, @b".into()));
        assert_eq!(owners.of("x/steps.yaml"), Owner { email, reviewer });
        assert_eq!(owners.of("y/steps.yaml"), Owner::default());
    }
}
