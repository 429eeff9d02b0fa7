//! Why a target does not match an element that is close to what it asks for.

use regex::Regex;

use crate::run::Element;
use crate::skill::{Locator, Target, TextMatch};
use crate::text::{clip, fold, squash};

/// `target` has its templates filled in. Nothing if the element may well match.
pub fn why_not(target: &Target, element: &Element, is_framed: bool) -> Option<String> {
    let frame = match (target.frame().is_some(), is_framed) {
        (false, true) => Some("it is in a frame".to_owned()),
        (true, false) => Some("it is not in a frame".to_owned()),
        _ => None,
    };
    let hidden = element.hidden.then(|| "it is hidden".to_owned());
    let reasons: Vec<String> =
        hidden.into_iter().chain(frame).chain(differences(&target.by, element)).collect();
    if !reasons.is_empty() {
        return Some(reasons.join(", and "));
    }
    let narrowers = [
        (target.within.is_some(), "`within`"),
        (target.has_text.is_some(), "`has_text`"),
        (target.under.is_some(), "`under`"),
        (target.column.is_some(), "`column`"),
        (!target.filter.is_empty(), "`filter`"),
        (target.nth.is_some(), "`nth`"),
        (target.frame.is_some(), "`frame`"),
    ];
    let given: Vec<&str> =
        narrowers.iter().filter(|(is_given, _)| *is_given).map(|it| it.1).collect();
    let is_selector =
        matches!(target.by, Locator::Css { .. } | Locator::Xpath { .. } | Locator::Any { .. });
    match (&target.by, &given[..]) {
        _ if is_selector => Some("the selector does not match it".into()),
        (Locator::Label { .. }, []) => Some("no label is tied to it".into()),
        (_, []) => None,
        _ => Some(format!("it does not fit {}", given.join(" or "))),
    }
}

fn differences(by: &Locator, element: &Element) -> Vec<String> {
    let other = |what: &str, wanted: &TextMatch, own: &str| match own {
        _ if fits(wanted, own) => None,
        "" => Some(format!("it has no {what}")),
        own => Some(format!("its {what} is \"{}\"", clip(own, 60))),
    };
    match by {
        Locator::Role { role, name } => {
            let role = match &*element.role {
                own if own == role || role == "any" => None,
                "" | "generic" => Some(format!("it has no role, so it is no {role}")),
                own => Some(format!("its role is {own}, not {role}")),
            };
            let own = if element.name.is_empty() && role.is_some() {
                &element.text
            } else {
                &element.name
            };
            role.into_iter()
                .chain(name.as_ref().and_then(|name| other("name", name, own)))
                .collect()
        }
        Locator::Label { label } => Vec::from_iter(other("label", label, &element.name)),
        Locator::Text { text } => Vec::from_iter(other("text", text, &element.text)),
        Locator::Placeholder { placeholder } => {
            Vec::from_iter(other("placeholder", placeholder, &element.placeholder))
        }
        Locator::Testid { testid } => {
            let exact = TextMatch::Pattern { matches: format!("^{}$", regex::escape(testid)) };
            Vec::from_iter(other("test id", &exact, &element.testid))
        }
        Locator::Css { .. } | Locator::Xpath { .. } | Locator::Any { .. } => Vec::new(),
    }
}

fn fits(wanted: &TextMatch, text: &str) -> bool {
    match wanted {
        TextMatch::Whole(whole) => fold(whole) == fold(text),
        TextMatch::Pattern { matches } => {
            Regex::new(matches).is_ok_and(|it| it.is_match(&squash(text)))
        }
    }
}
