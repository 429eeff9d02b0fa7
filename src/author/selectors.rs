//! The selectors of Chrome's Recorder, as targets.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::config::is_role;
use crate::matching::is_generated;
use crate::skill::{Locator, Target, TextMatch, literal};

/// A chain leads through ancestors and shadow roots.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Selector {
    One(String),
    Chain(Vec<String>),
}

/// The most lasting first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Lasting {
    TestId,
    Name,
    /// An id, or a field's name.
    Key,
    /// With a count or a price in it.
    VaryingName,
    Text,
    Css,
    Position,
}

impl Selector {
    pub fn parts(&self) -> &[String] {
        match self {
            Self::One(part) => std::slice::from_ref(part),
            Self::Chain(parts) => parts,
        }
    }

    fn target(&self, own_attribute: &str) -> Option<(Lasting, Target)> {
        // A nameless part, as an icon in a button, says no more than what holds it.
        let is_nameless = |part: &&String| part.starts_with("aria/[") && self.parts().len() > 1;
        let parts = self.parts().iter().filter(|part| !is_nameless(part));
        let mut chained: Option<(Lasting, Target)> = None;
        for part in parts {
            let (own, by) = locator(part, own_attribute)?;
            let (lasting, within) =
                chained.map_or((own, None), |(it, outer)| (own.max(it), Some(outer.into())));
            chained = Some((lasting, Target { within, ..Target::new(by) }));
        }
        chained
    }
}

/// The most lasting first. `own_attribute` is the one that the recording was told to prefer.
pub fn targets<'a>(
    selectors: impl Iterator<Item = &'a Selector>,
    own_attribute: &str,
) -> Vec<Target> {
    let mut ranked: Vec<_> =
        selectors.filter_map(|selector| selector.target(own_attribute)).collect();
    ranked.sort_by_key(|(lasting, _)| *lasting);
    ranked.into_iter().fold(Vec::new(), |mut targets, (_, target)| {
        targets.extend((!targets.contains(&target)).then_some(target));
        targets
    })
}

fn locator(part: &str, own_attribute: &str) -> Option<(Lasting, Locator)> {
    Some(match part.split_once('/') {
        Some(("aria", rest)) => aria(rest)?,
        // The Recorder keeps only as much of a text as tells it from the others.
        Some(("text", text)) if !text.trim().is_empty() => {
            let matches =
                literal(&format!("(?i){}", regex::escape(text.trim()).replace("\\-", "-")));
            (Lasting::Text, Locator::Text { text: TextMatch::Pattern { matches } })
        }
        Some(("xpath", path)) => (Lasting::Position, Locator::Xpath { xpath: literal(path) }),
        Some(("pierce", rest)) => css(rest, own_attribute)?,
        Some(("text", _)) => return None,
        _ => css(part, own_attribute)?,
    })
}

fn aria(selector: &str) -> Option<(Lasting, Locator)> {
    static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\[\s*(name|role)\s*=\s*(?:"((?:\\.|[^"])*)"|'([^']*)')\s*\]"#)
            .expect("a valid pattern")
    });
    static VARIES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\(\d+\)|\p{Sc}\s?\d|\d\s?\p{Sc}").expect("a valid pattern"));
    let stated = |key: &str| {
        let found = ATTRIBUTE.captures_iter(selector).find(|found| &found[1] == key)?;
        Some(found.get(2).or(found.get(3))?.as_str().to_owned())
    };
    let name = stated("name").unwrap_or_else(|| ATTRIBUTE.replace_all(selector, "").trim().into());
    let role =
        stated("role").map(|role| role.to_lowercase()).filter(|it| is_role(it) && it != "generic");
    if name.is_empty() {
        return Some((Lasting::Css, Locator::Role { role: role?, name: None }));
    }
    let is_steady = !VARIES.is_match(&name) && name.contains(char::is_alphanumeric);
    let (role, name) = (role.unwrap_or("any".into()), Some(TextMatch::Whole(literal(&name))));
    Some((
        if is_steady { Lasting::Name } else { Lasting::VaryingName },
        Locator::Role { role, name },
    ))
}

fn css(selector: &str, own_attribute: &str) -> Option<(Lasting, Locator)> {
    static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^[a-z]*\[([\w-]+)=["']?([^"'\]\\]+)["']?\]$"#).expect("a valid pattern")
    });
    static ID: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[a-z]*#([\w-]+)$").expect("a valid pattern"));
    let selector = Some(selector.trim()).filter(|it| !it.is_empty())?;
    let attribute = ATTRIBUTE.captures(selector);
    let lasting = match attribute.as_ref().map(|found| (&found[1], &found[2])) {
        Some(("data-testid" | "data-test-id" | "data-test" | "data-qa" | "data-cy", id)) => {
            return Some((Lasting::TestId, Locator::Testid { testid: literal(id) }));
        }
        Some((name, _)) if name == own_attribute => Lasting::TestId,
        Some(("name", _)) => Lasting::Key,
        _ if ID.captures(selector).is_some_and(|id| !is_generated(&id[1])) => Lasting::Key,
        _ if selector.contains(":nth-") => Lasting::Position,
        _ => Lasting::Css,
    };
    Some((lasting, Locator::Css { css: literal(selector) }))
}
