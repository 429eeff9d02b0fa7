//! What a `SKILL.md` says of its goal and its sites. It is read as leniently as agents read it.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::{Check, Contract, PagePart, Subject, Test};
use crate::text::{fold, squash};

/// The sections that say what counts as getting there.
const GOAL_SECTIONS: [&str; 5] =
    ["purpose", "objective", "goal", "expected output", "success criteria"];

pub struct Prose<'a> {
    frontmatter: Vec<&'a str>,
    body: Vec<&'a str>,
}

impl<'a> Prose<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lines: Vec<&str> =
            text.trim_start_matches('\u{feff}').lines().map(str::trim_end).collect();
        let end = lines.iter().skip(1).position(|line| *line == "---");
        match end.filter(|_| lines[0] == "---") {
            Some(end) => Self { body: lines.split_off(end + 2), frontmatter: lines },
            None => Self { frontmatter: Vec::new(), body: lines },
        }
    }

    /// All that a heal may not edit: the description, and the sections on the goal.
    pub fn goal(&self) -> String {
        let mut goal = vec![self.key("description")];
        let mut open_level = None;
        for (line, heading) in self.lines() {
            if let Some((level, title)) = heading {
                open_level = open_level.filter(|open| level > *open);
                let is_goal = GOAL_SECTIONS.iter().any(|section| title.starts_with(section));
                open_level = open_level.or(is_goal.then_some(level));
            }
            goal.extend(open_level.map(|_| line.to_owned()));
        }
        goal.join("\n").trim().to_owned()
    }

    /// Whether both say the same of what is wanted, and of what an agent may use.
    pub fn has_the_terms_of(&self, other: &Self) -> bool {
        self.frontmatter == other.frontmatter && self.goal() == other.goal()
    }

    /// Those of its addresses, with any port that they state, and its `website`.
    pub fn hosts(&self) -> Vec<String> {
        let website = self.key("website");
        let website = if website.contains("://") { website } else { format!("https://{website}") };
        let text = [&self.frontmatter[..], &self.body].concat().join("\n");
        hosts_in(&format!("{website}\n{text}"))
    }

    /// `own` is what a `contract.yaml` beside it says, if there is one.
    pub fn contract(&self, mut own: Contract) -> Contract {
        let goal = Some(self.goal()).filter(|goal| !goal.is_empty());
        let goal = goal.unwrap_or_else(|| self.body.join("\n"));
        own.goal = format!("{}\n{goal}", own.goal).trim().to_owned();
        if own.start.is_none() && own.hosts.is_empty() {
            own.hosts = self.hosts();
        }
        own.expect.push(Check { subject: Subject::Page(PagePart::Text), test: Test::Judge(None) });
        own
    }

    /// A value of the frontmatter, which is not always strict YAML.
    fn key(&self, name: &str) -> String {
        let mut lines = self
            .frontmatter
            .iter()
            .skip_while(|line| line.split_once(':').is_none_or(|(key, _)| key.trim_end() != name));
        let first = lines.next().and_then(|line| line.split_once(':')).unwrap_or_default().1;
        let rest = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t']));
        let first = first.trim_start_matches([' ', '>', '|', '-', '+']);
        let value = rest.fold(first.to_owned(), |value, line| format!("{value} {line}"));
        squash(&value).trim_matches(['"', '\'']).to_owned()
    }

    /// Each with its level and folded title, if it is a heading. A `#` in a code fence is none.
    fn lines(&self) -> impl Iterator<Item = (&'a str, Option<(usize, String)>)> {
        let mut is_code = false;
        self.body.iter().map(move |line| {
            is_code ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
            let title = line.trim_start_matches('#');
            let level = line.len() - title.len();
            let is_heading = !is_code && level > 0 && title.starts_with(' ');
            let title = fold(title.trim_start_matches(|c: char| !c.is_alphabetic()));
            (*line, is_heading.then_some((level, title)))
        })
    }
}

/// The hosts of the addresses in a text. One with a blank in it, as in `shop.{tld}`, names none.
pub fn hosts_in(text: &str) -> Vec<String> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)https?://(?:\[[0-9a-f:.]+\]|[\w.@{}$<-]+)(?::\d+)?")
            .expect("a valid pattern")
    });
    let mut hosts = Vec::new();
    for found in ADDRESS.find_iter(text).filter(|found| !found.as_str().contains(['{', '$'])) {
        let address = found.as_str().split('<').next().unwrap_or_default();
        let Ok(url) = Url::parse(address.trim_end_matches('.')) else { continue };
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        let host = format!("{}{port}", url.host_str().unwrap_or_default());
        if !hosts.contains(&host) {
            hosts.push(host);
        }
    }
    hosts
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "\u{feff}---\r\ntitle: Hours\r\ndescription: >-\r\n  Find the hours: today's.\r\nwebsite: library.example\r\n---\r\n\
        # Hours\n## 1. Purpose\nTell the hours.\n### Detail\nOf one branch.\n## Workflow\n\
        Open <https://www.library.example/hours>, or https://library.{tld}/x.\n\
        ```sh\n# Purpose\ncurl http://127.0.0.1:8080/api\n```\n## Expected Output\n9 to 5\n";

    #[test]
    fn the_goal_is_the_description_and_its_own_sections() {
        let goal = "Find the hours: today's.\n## 1. Purpose\nTell the hours.\n### Detail\nOf one branch.\n## Expected Output\n9 to 5";
        assert_eq!(Prose::new(TEXT).goal(), goal);
        assert_eq!(Prose::new("").goal(), "");
    }

    #[test]
    fn hosts_are_those_that_it_spells_out() {
        assert_eq!(
            Prose::new(TEXT).hosts(),
            ["library.example", "www.library.example", "127.0.0.1:8080"]
        );
    }
}
