//! What a reviewer is told of a step that has a new target, or for which none was found.

use crate::run::Element;
use crate::skill::{Locator, Target};
use crate::text::{clip, fold};

/// One element before and after, each with the target that names it.
pub struct Retargeting<'a> {
    pub old: &'a Target,
    pub new: &'a Target,
    /// Nothing if no passing run has seen it.
    pub was: Option<&'a Element>,
    pub is: &'a Element,
    /// What a read calls its value. The value itself would not tell a reviewer which one it is.
    pub output: Option<&'a str>,
}

impl Retargeting<'_> {
    pub fn explain(&self) -> String {
        let Self { was, is, output, .. } = self;
        let subject = match (output, is.label()) {
            (Some(_), Some(label)) => format!("The value \"{}\"", clip(label, 60)),
            (Some(output), None) => format!("The value of `{output}`"),
            (None, _) => match was.filter(|was| fold(&was.to_string()) != fold(&is.to_string())) {
                Some(was) => return format!("The {was} has become the {is}."),
                None => format!("The {is}"),
            },
        };
        format!("{subject} is now found by {}. {}", self.means(), self.change())
    }

    fn means(&self) -> &'static str {
        match &self.new.by {
            _ if self.new.column.is_some() => "its column",
            _ if self.new.under.is_some() && self.is.label().is_some() => "its label",
            _ if self.new.under.is_some() => "its heading",
            Locator::Role { name: Some(_), .. } => "its name",
            Locator::Role { .. } => "its role",
            Locator::Label { .. } => "its label",
            Locator::Text { .. } => "its text",
            Locator::Placeholder { .. } => "its placeholder",
            Locator::Testid { .. } => "a test id",
            Locator::Css { .. } | Locator::Xpath { .. } | Locator::Any { .. } => "a new selector",
        }
    }

    /// Only what the old target depended on counts.
    fn change(&self) -> String {
        let (was, is) = (self.was.cloned().unwrap_or_default(), self.is);
        let selector = match &self.old.by {
            Locator::Testid { testid: text }
            | Locator::Css { css: text }
            | Locator::Xpath { xpath: text } => text.as_str(),
            _ => "",
        };
        let names = [
            ("test id", &was.testid, &is.testid),
            ("id", &was.id, &is.id),
            ("class", &was.class, &is.class),
        ];
        let is_lost = |(_, was, is): &(&str, &String, &String)| {
            let mut used = was.split_whitespace().filter(|name| selector.contains(name));
            used.any(|name| is.split_whitespace().all(|own| own != name))
        };
        match names.into_iter().find(is_lost) {
            Some((what, _, is)) if is.is_empty() => format!("Its {what} was removed."),
            Some((what, ..)) => format!("Its {what} was renamed."),
            None => "The old selector no longer finds it.".into(),
        }
    }
}

pub fn not_found(target: &Target) -> String {
    format!("nothing like {target} was found, on this page or in its menus and tabs")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn explain(targets: [Value; 2], elements: [Value; 2], output: Option<&str>) -> String {
        let [old, new] = &targets.map(|it| from_value(it).unwrap());
        let [was, is] = &elements.map(|it| from_value(it).unwrap());
        Retargeting { old, new, was: Some(was), is, output }.explain()
    }

    #[test]
    fn read_is_named_by_its_label_and_never_by_its_value() {
        let targets = [json!({ "testid": "rev" }), json!({ "css": "div", "under": "Revenue" })];
        let value =
            |id| json!({ "tag": "div", "text": "2886", "caption": "Revenue", "testid": id });
        assert_eq!(
            explain(targets, [value("rev"), value("kpi")], Some("result")),
            "The value \"Revenue\" is now found by its label. Its test id was renamed."
        );
    }

    #[test]
    fn control_is_said_to_change_only_if_its_words_do() {
        let targets = || [json!({ "css": "#go" }), json!({ "role": "button", "name": "Find" })];
        let button = |id, name| json!({ "role": "button", "name": name, "id": id });
        assert_eq!(
            explain(targets(), [button("go", "Find"), button("", "Find")], None),
            "The button \"Find\" is now found by its name. Its id was removed."
        );
        assert_eq!(
            explain(targets(), [button("go", "Search"), button("", "Find")], None),
            "The button \"Search\" has become the button \"Find\"."
        );
    }
}
