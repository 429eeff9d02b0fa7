//! Typed access to a YAML file. A value that is wrong gives `None` and leaves a problem behind, so
//! that one pass finds them all.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use serde_json::Value;

use super::problem::{Problem, suggest};
use super::yaml::{self, Kind, Node};
use crate::secret::Secrets;
use crate::skill::{Scope, Syntax, template_names};
use crate::text::clip;

const MOST_FILE_BYTES: u64 = 1 << 20;
const LONGEST_DURATION: Duration = Duration::from_secs(366 * 24 * 3600);

pub struct Document {
    pub file: String,
    pub text: String,
    pub root: Option<Node>,
    problems: RefCell<Vec<Problem>>,
}

/// A value, and the file to blame.
#[derive(Clone, Copy)]
pub struct At<'a> {
    pub node: &'a Node,
    document: &'a Document,
}

impl Document {
    /// Reads the text alone.
    pub fn read(workspace: &Path, file: &str) -> Self {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(workspace.join(file))
            .and_then(|open| open.take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes));
        let mut document = Self::unparsed(file, String::new());
        if let Err(error) = read {
            document.report(
                1,
                format!("the file cannot be read: {error}"),
                "check its permissions",
            );
        } else if bytes.len() as u64 > MOST_FILE_BYTES {
            document.report(1, "the file is larger than the limit of 1 MB", "split it");
        } else {
            match String::from_utf8(bytes) {
                Ok(text) => document.text = text,
                Err(error) => {
                    let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                    let line = valid.split(|byte| *byte == b'\n').count();
                    document.report(line, "the file is not UTF-8 text", "save it as UTF-8");
                }
            }
        }
        document
    }

    pub fn unparsed(file: &str, text: String) -> Self {
        Self { file: file.to_owned(), text, root: None, problems: RefCell::default() }
    }

    pub fn parsed(mut self) -> Self {
        if let Some(place) = self.text.lines().position(|line| line.starts_with("```")) {
            self.report(
                place + 1,
                "this is Markdown's fence around YAML",
                "remove both lines of ```",
            );
            return self;
        }
        let mut faults = Vec::new();
        match yaml::parse(&self.text, &mut faults) {
            Ok(root) => self.root = root,
            Err(fault) => faults.push(fault),
        }
        for fault in faults {
            self.report(fault.line, fault.message, fault.remedy);
        }
        self
    }

    pub fn value(&self) -> Option<At<'_>> {
        Some(At { node: self.root.as_ref()?, document: self })
    }

    /// The top-level map, which may also say `version: 1`, and keep anchors under `x-` keys.
    pub fn top(&self, keys: &[&str]) -> Option<At<'_>> {
        let top = self.value()?;
        let names = top.node.entries().iter().filter_map(|(key, _)| key.text());
        let extensions: Vec<&str> = names.filter(|name| name.starts_with("x-")).collect();
        top.with_keys(&[keys, &["version"], &extensions].concat())?;
        if let Some(version) = top.get("version").filter(|version| version.node.text() != Some("1"))
        {
            version.fail::<()>(
                "this program reads only version 1",
                "say `version: 1`, or upgrade skillwatch",
            );
        }
        Some(top)
    }

    pub fn report(&self, line: usize, message: impl Into<String>, remedy: impl Into<String>) {
        const MOST_PROBLEMS: usize = 200;
        // Past the limit a problem still counts, but is not worth the search for its line.
        let wanted = self.problems.borrow().len() < MOST_PROBLEMS;
        let excerpt = wanted
            .then(|| self.text.lines().nth(line.saturating_sub(1)))
            .flatten()
            .unwrap_or_default();
        self.problems.borrow_mut().push(Problem {
            file: self.file.clone(),
            line,
            message: clip(&Secrets::default().redact(&message.into()), 400),
            excerpt: Secrets::default()
                .redact(&clip(excerpt.trim_start_matches('\u{feff}').trim(), 160)),
            remedy: remedy.into(),
            is_warning: false,
        });
    }

    pub fn errors(&self) -> usize {
        self.problems.borrow().iter().filter(|problem| !problem.is_warning).count()
    }

    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = self.problems.borrow().clone();
        // Text that is copied from a web page has them, and no excerpt would show one.
        let is_pasted = |line: &str| line.starts_with('\u{a0}') || line.contains(":\u{a0}");
        if let Some(place) = self.text.lines().position(is_pasted)
            && let Some(first) = problems.iter_mut().find(|problem| problem.line > place)
        {
            first.remedy += &format!("; line {} has a no-break space, so retype it", place + 1);
        }
        problems
    }
}

impl<'a> At<'a> {
    pub fn at(&self, node: &'a Node) -> Self {
        Self { node, document: self.document }
    }

    pub fn fail<T>(&self, message: impl Into<String>, remedy: impl Into<String>) -> Option<T> {
        self.document.report(self.node.line, message, remedy);
        None
    }

    pub fn warn(&self, message: impl Into<String>, remedy: impl Into<String>) {
        self.fail::<()>(message, remedy);
        if let Some(problem) = self.document.problems.borrow_mut().last_mut() {
            problem.is_warning = true;
        }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.node.kind, Kind::Map { .. })
    }

    /// This value as a map that has no keys but these.
    pub fn with_keys(self, known: &[&str]) -> Option<Self> {
        for (name, key, _) in self.keyed()? {
            if !known.contains(&name) {
                key.fail::<()>(
                    format!("unknown key `{name}`"),
                    suggest(name, known.iter().copied()),
                );
            }
        }
        Some(self)
    }

    /// This value as a map with any keys.
    pub fn entries(&self) -> Vec<(&'a str, Self)> {
        self.keyed().into_iter().flatten().map(|(name, _, value)| (name, value)).collect()
    }

    fn keyed(&self) -> Option<Vec<(&'a str, Self, Self)>> {
        if !self.is_map() && !self.node.is_null() {
            return self.fail(
                "expected keys and values here",
                "write them as `{ key: value }`, with a space after each colon",
            );
        }
        let named = |(key, value): &'a (Node, Node)| match key.text() {
            Some(name) => Some((name, self.at(key), self.at(value))),
            None => self.at(key).fail("a template needs quotes around it", "write \"{{ name }}\""),
        };
        Some(self.node.entries().iter().filter_map(named).collect())
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        self.node.entry(key).map(|(_, value)| self.at(value))
    }

    /// The key itself, to blame in place of its value.
    pub fn key(&self, name: &str) -> Self {
        self.node.entry(name).map_or(*self, |(key, _)| self.at(key))
    }

    pub fn need(&self, key: &str, example: &str) -> Option<Self> {
        self.get(key)
            .or_else(|| self.fail(format!("`{key}` is missing"), format!("add `{key}: {example}`")))
    }

    pub fn list(&self) -> Vec<Self> {
        match &self.node.kind {
            Kind::List { items, .. } => items.iter().map(|item| self.at(item)).collect(),
            _ if self.node.is_null() => Vec::new(),
            _ => self
                .fail("expected a list here", "start each item with `- `, or write `[a, b]`")
                .unwrap_or_default(),
        }
    }

    /// A list, or one item that stands for a list of itself.
    pub fn one_or_more(&self) -> Vec<Self> {
        if self.node.text().is_some() && !self.node.is_null() { vec![*self] } else { self.list() }
    }

    pub fn text(&self) -> Option<String> {
        match &self.node.kind {
            Kind::Scalar { text, quoted: false } if text.is_empty() => self.fail(
                "a value is missing",
                "give one; put quotes around it if it starts with `#`, and write \"\" for no text",
            ),
            Kind::Scalar { text, .. } => Some(text.clone()),
            Kind::Map { entries, .. } if entries.iter().any(|(key, _)| key.text().is_none()) => {
                self.fail("a template needs quotes around it", "write \"{{ name }}\"")
            }
            _ => {
                self.fail("expected text here", "put quotes around it if it holds brackets or `: `")
            }
        }
    }

    /// Text with something in it.
    pub fn word(&self) -> Option<String> {
        let text = self.text()?;
        if text.trim().is_empty() {
            self.fail("this may not be empty", "give a value")
        } else {
            Some(text)
        }
    }

    pub fn template(&self) -> Option<String> {
        let text = self.text()?;
        match template_names(&text) {
            Ok(_) => Some(text),
            Err(reason) => self.fail(
                format!("this template cannot be read: {reason}"),
                "write {{ name }} or {{ name | filter }}; the filters are add_days, add_months, next_weekday, date, urlencode and totp",
            ),
        }
    }

    /// A template that uses no names but these, `unique` and `today`.
    pub fn template_over(&self, known: &[&str]) -> Option<String> {
        let text = self.template()?;
        unknown_name(&text, known)
            .map_or(Some(text), |(message, remedy)| self.fail(message, remedy))
    }

    pub fn templates(&self) -> BTreeMap<String, String> {
        self.entries()
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value.template()?)))
            .collect()
    }

    /// `key` is the one that this value stands under.
    pub fn header_name(&self, key: &str) -> Option<reqwest::header::HeaderName> {
        let fault =
            || self.fail(format!("\"{key}\" cannot name a header"), "use letters, digits and `-`");
        key.parse().ok().or_else(fault)
    }

    /// A regular expression, which may be a template too.
    pub fn pattern(&self) -> Option<String> {
        let text = self.template()?;
        let mut scope = Scope::default();
        template_names(&text).into_iter().flatten().for_each(|name| scope.set(&name, "1"));
        let sample =
            scope.render(&text, Syntax::Regex, chrono::DateTime::UNIX_EPOCH).unwrap_or_default();
        match regex::Regex::new(&sample) {
            Ok(_) => Some(text),
            Err(error) => {
                let reason =
                    error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
                self.fail(
                    format!("this is not a regular expression: {reason}"),
                    "put `\\` before a bracket that is meant as text, inside single quotes",
                )
            }
        }
    }

    pub fn parse<T: FromStr>(&self, what: &str, example: &str) -> Option<T> {
        let text = self.text()?;
        text.trim().parse().ok().or_else(|| {
            self.fail(format!("\"{text}\" is not {what}"), format!("write it as in {example}"))
        })
    }

    pub fn positive(&self) -> Option<u32> {
        self.parse("a whole number from 1 up", "2").map(std::num::NonZeroU32::get)
    }

    pub fn flag(&self) -> Option<bool> {
        match self.text()?.to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            other => self
                .fail(format!("\"{other}\" is neither true nor false"), "write `true` or `false`"),
        }
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.get(key).and_then(|value| value.flag()).unwrap_or(false)
    }

    pub fn duration(&self) -> Option<Duration> {
        let time = *self.parse::<humantime::Duration>("a duration", "500ms, 10s, 5m or 1h")?;
        if self.node.text().is_some_and(|text| text.contains('M')) {
            return self
                .fail("a capital M would mean months", "write minutes as 5m, or days as 30d");
        }
        if time.is_zero() || time > LONGEST_DURATION {
            return self
                .fail("a duration must be above zero and at most a year", "write it as in 10s");
        }
        Some(time)
    }

    pub fn choice<T: Clone>(&self, choices: &[(&str, T)]) -> Option<T> {
        let text = self.text()?;
        let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        chosen.map(|(_, value)| value.clone()).or_else(|| {
            self.fail(
                format!("\"{text}\" is not possible here"),
                suggest(&text, choices.iter().map(|(name, _)| *name)),
            )
        })
    }

    /// A number or a boolean only where JSON would write it just so: `007` and `1.10` stay text.
    pub fn json(&self) -> Value {
        self.typed(&|text, value| serde_json::to_string(value).is_ok_and(|json| json == text))
    }

    /// As `json`, for a place where `1.10` can only be a number.
    pub fn json_with_numbers(&self) -> Value {
        self.typed(&|_, _| true)
    }

    fn typed(&self, accept: &dyn Fn(&str, &Value) -> bool) -> Value {
        match &self.node.kind {
            Kind::Scalar { .. } if self.node.is_null() => Value::Null,
            Kind::Scalar { text, quoted } => {
                let typed = text.parse().ok().filter(|value| !quoted && accept(text, value));
                typed.unwrap_or_else(|| text.as_str().into())
            }
            Kind::List { .. } => self.list().iter().map(|item| item.typed(accept)).collect(),
            Kind::Map { .. } => self
                .entries()
                .into_iter()
                .map(|(name, value)| (name, value.typed(accept)))
                .collect(),
        }
    }
}

/// The message and remedy for the first name in a template that is not known.
pub fn unknown_name(template: &str, known: &[&str]) -> Option<(String, String)> {
    let known = [known, &["unique", "today"]].concat();
    let name =
        template_names(template).ok()?.into_iter().find(|name| !known.contains(&name.as_str()))?;
    Some((format!("`{name}` is neither an input nor an earlier output"), suggest(&name, known)))
}
