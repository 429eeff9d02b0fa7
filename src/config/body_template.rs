//! A webhook's own `body`. However it is written, a value stays inside one JSON string.

use serde_json::Value;

use super::problem::suggest;
use super::reader::At;
use crate::skill::{Scope, Syntax, strings_in, template_names};

/// The text fields of the usual body.
const NAMES: [&str; 14] = [
    "type",
    "timestamp",
    "incident",
    "monitor",
    "skill",
    "cause",
    "subject",
    "summary",
    "details",
    "pull_request",
    "url",
    "take_over",
    "diff",
    "refused_patch",
];

/// Keys and values whose strings are templates, or else one template that gives JSON.
#[derive(Clone)]
pub struct BodyTemplate(Value);

impl BodyTemplate {
    pub(super) fn read(at: At) -> Option<Self> {
        let mut template = Self(at.json());
        let names = strings_in(&mut template.0).into_iter().flat_map(|it| template_names(it));
        if let Some(name) = names.flatten().find(|name| !NAMES.contains(&name.as_str())) {
            return at.fail(format!("an alert has no `{name}`"), suggest(&name, NAMES));
        }
        let tried = ["", "some \"text\""].map(|sample| template.render(|_| sample.into()));
        match tried.into_iter().find_map(Result::err) {
            Some(reason) => at.fail(reason, "write it as in `body: { text: \"{{ subject }}\" }`"),
            None => Some(template),
        }
    }

    pub fn render(&self, value_of: impl Fn(&str) -> String) -> Result<Value, String> {
        let (mut scope, now) = (Scope::default(), chrono::Utc::now());
        NAMES.iter().for_each(|name| scope.set(name, value_of(name)));
        if let Value::String(template) = &self.0 {
            let text = scope.render(template, Syntax::Json, now)?;
            return serde_json::from_str(&text).map_err(|it| format!("the body is not JSON: {it}"));
        }
        let mut body = self.0.clone();
        scope
            .fill(strings_in(&mut body).into_iter().map(|it| (it, Syntax::Text)).collect(), now)?;
        Ok(body)
    }
}
