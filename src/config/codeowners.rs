//! Who owns a skill, by the CODEOWNERS file of the repository that holds the workspace.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::schedule::Owner;

const PLACES: [&str; 4] =
    [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS"];

#[derive(Default)]
pub struct Codeowners {
    /// The workspace's folder inside the repository.
    prefix: PathBuf,
    rules: Vec<(Regex, Owner)>,
}

impl Codeowners {
    /// The file that counts for a workspace, and the folder that its patterns start from.
    pub fn locate(workspace: &Path) -> Option<(PathBuf, &Path)> {
        let repository = workspace.ancestors().find(|folder| folder.join(".git").exists());
        let top = repository.unwrap_or(workspace);
        Some((PLACES.iter().map(|place| top.join(place)).find(|file| file.is_file())?, top))
    }

    pub fn load(workspace: &Path) -> Self {
        let Some((file, top)) = Self::locate(workspace) else { return Self::default() };
        let text = String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned();
        let prefix = workspace.strip_prefix(top).unwrap_or(Path::new("")).to_owned();
        Self { prefix, ..Self::parse(&text) }
    }

    /// A line that cannot be read is skipped, as a forge skips it.
    fn parse(text: &str) -> Self {
        let rules = text.trim_start_matches('\u{feff}').lines().filter_map(rule).collect();
        Self { rules, ..Self::default() }
    }

    /// `file` is from the workspace's folder. The last rule that matches wins.
    pub fn of(&self, file: &str) -> Owner {
        let path = self.prefix.join(file);
        let rule = self.rules.iter().rfind(|(rule, _)| rule.is_match(&path.to_string_lossy()));
        rule.map(|(_, owner)| owner.clone()).unwrap_or_default()
    }
}

fn rule(line: &str) -> Option<(Regex, Owner)> {
    // An escaped space is part of the pattern.
    let line = line.replace("\\ ", "\0");
    let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
    let pattern = matcher(&words.next()?.replace('\0', " "))?;
    let (logins, addresses): (Vec<_>, Vec<_>) = words.partition(|word| word.starts_with('@'));
    if addresses.iter().any(|address| address.parse::<lettre::Address>().is_err()) {
        return None;
    }
    let list = |names: Vec<&str>| (!names.is_empty()).then(|| names.join(", "));
    Some((pattern, Owner { email: list(addresses), reviewer: list(logins) }))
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
    fn the_last_sound_line_wins_and_one_with_no_owner_clears() {
        let text = "\u{feff}* a@example.com @acme/web @b # all\r\n/x/ nonsense\r\n/y/\r\n";
        let owners = Codeowners::parse(text);
        let (email, reviewer) = (Some("a@example.com".into()), Some("@acme/web, @b".into()));
        assert_eq!(owners.of("x/steps.yaml"), Owner { email, reviewer });
        assert_eq!(owners.of("y/steps.yaml"), Owner::default());
    }
}
