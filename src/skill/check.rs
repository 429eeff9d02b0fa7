//! One check of a contract, and whether a value meets it.

use std::cmp::Ordering;
use std::fmt;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};
use unicode_normalization::UnicodeNormalization;

use super::action::strings_in;
use super::number::compare_numbers;
use super::{Syntax, read_number};
use crate::text::{clip, fold, squash};

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub subject: Subject,
    pub test: Test,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// A name, and dotted steps into its records.
    Output(String),
    Page(PagePart),
    /// Of the last answer, in lower case.
    Header(String),
    /// One of `TIMINGS`, or a step's id.
    Timing(String),
}

/// The whole run, and the Web Vitals of its final page.
pub const TIMINGS: [&str; 5] = ["run", "ttfb", "fcp", "lcp", "inp"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PagePart {
    Url,
    Title,
    Text,
    Status,
    /// Cumulative Layout Shift.
    Cls,
    ConsoleErrors,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Equals(Value),
    Contains(String),
    Lacks(String),
    Matches(String),
    Min(String),
    Max(String),
    Count {
        min: Option<usize>,
        max: Option<usize>,
    },
    Schema(Value),
    /// An ARIA snapshot.
    Roles(String),
    Not(Box<Test>),
    /// A sentence for a model to decide. With none, that the contract's goal was reached.
    Judge(Option<String>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    pub expected: String,
    pub actual: String,
    pub held: bool,
}

const SHOWN_CHARACTERS: usize = 300;

impl Check {
    /// The template of what it wants to find, if it names that outright.
    pub fn expected_text(&self) -> Option<String> {
        match &self.test {
            Test::Contains(text) => Some(text.clone()),
            Test::Equals(value) => {
                Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
            }
            _ => None,
        }
    }

    /// The output that it reads, without the dotted steps.
    pub fn output(&self) -> Option<&str> {
        match &self.subject {
            Subject::Output(path) => path.split('.').next(),
            _ => None,
        }
    }

    /// It is about how well the site works, which says nothing of whether the skill fits the site.
    pub fn is_a_measure(&self) -> bool {
        matches!(
            self.subject,
            Subject::Timing(_) | Subject::Page(PagePart::Cls | PagePart::ConsoleErrors)
        )
    }

    pub fn needs_a_judge(&self) -> bool {
        matches!(self.test, Test::Judge(_))
    }

    pub fn templates(&mut self) -> Vec<(&mut String, Syntax)> {
        self.test.templates()
    }

    /// `root` is the page's part, or the output that `output` names. `hide` takes the secrets out
    /// of what is shown, before it is cut short.
    pub fn judge(
        &self,
        root: Option<&Value>,
        locale: &str,
        hide: impl Fn(&str) -> String,
    ) -> Verdict {
        let value = match &self.subject {
            Subject::Output(path) => {
                root.and_then(|root| path.split('.').skip(1).try_fold(root.clone(), reach))
            }
            _ => root.cloned(),
        };
        let (held, actual) = match value {
            None if self.is_a_measure() => (false, "nothing that could be measured".to_owned()),
            None => (false, "there is no such value".to_owned()),
            Some(value) => match self.holds(&value, locale) {
                Ok(held) => (held, self.show(&value)),
                Err(reason) => (false, reason),
            },
        };
        let actual = clip(&squash(&hide(&actual)), SHOWN_CHARACTERS);
        Verdict { expected: hide(&self.to_string()), actual, held }
    }

    fn holds(&self, value: &Value, locale: &str) -> Result<bool, String> {
        let millis = |bound: &str| match humantime::parse_duration(bound.trim()) {
            Ok(time) => Ok(time.as_millis().to_string()),
            Err(_) => Err(format!("\"{bound}\" is not a duration, as 500ms or 2s is")),
        };
        match (&self.subject, &self.test) {
            (Subject::Timing(_), Test::Min(bound)) => {
                Test::Min(millis(bound)?).holds(value, locale)
            }
            (Subject::Timing(_), Test::Max(bound)) => {
                Test::Max(millis(bound)?).holds(value, locale)
            }
            (
                Subject::Page(PagePart::ConsoleErrors),
                test @ (Test::Min(_) | Test::Max(_) | Test::Equals(_)),
            ) => test.holds(&value.as_array().map_or(0, Vec::len).into(), locale),
            (_, test) => test.holds(value, locale),
        }
    }

    fn show(&self, value: &Value) -> String {
        match (&self.subject, value) {
            (Subject::Timing(_), _) => return format!("{value} ms"),
            (Subject::Header(_), Value::Null) => return "no such header".into(),
            (Subject::Page(PagePart::ConsoleErrors), Value::Array(errors)) => {
                return errors
                    .first()
                    .map_or("none".into(), |_| format!("{}: {value}", errors.len()));
            }
            _ => {}
        }
        match (&self.test, value) {
            (Test::Count { .. }, Value::Array(items)) => format!("{} items", items.len()),
            (_, Value::String(text)) => format!("\"{text}\""),
            _ => value.to_string(),
        }
    }
}

/// One dotted step: a record's field, a list's item, or that field of every record in a list.
fn reach(value: Value, step: &str) -> Option<Value> {
    match (value, step.parse::<usize>()) {
        (Value::Array(items), Ok(index)) => items.into_iter().nth(index),
        (Value::Array(items), Err(_)) => {
            let empty = items.is_empty();
            let reached: Vec<_> = items.into_iter().map(|item| reach(item, step)).collect();
            let known = empty || reached.iter().any(Option::is_some);
            known.then(|| reached.into_iter().map(Option::unwrap_or_default).collect())
        }
        (mut record, _) => record.get_mut(step).map(Value::take),
    }
}

impl Test {
    fn templates(&mut self) -> Vec<(&mut String, Syntax)> {
        match self {
            Self::Equals(value) => {
                strings_in(value).into_iter().map(|it| (it, Syntax::Text)).collect()
            }
            Self::Contains(text)
            | Self::Lacks(text)
            | Self::Min(text)
            | Self::Max(text)
            | Self::Roles(text) => {
                vec![(text, Syntax::Text)]
            }
            Self::Matches(pattern) => vec![(pattern, Syntax::Regex)],
            Self::Judge(claim) => claim.iter_mut().map(|claim| (claim, Syntax::Text)).collect(),
            Self::Not(test) => test.templates(),
            Self::Count { .. } | Self::Schema(_) => Vec::new(),
        }
    }

    fn holds(&self, value: &Value, locale: &str) -> Result<bool, String> {
        let leaves = leaves(value);
        let mentions =
            |part: &str| leaves.iter().any(|leaf| fold(&text_of(leaf)).contains(&fold(part)));
        let all_within = |bound: &str, beyond: Ordering| {
            let bound = plain_number(bound).map_or_else(|| read_number(bound, locale), Ok)?;
            let sides: Result<Vec<Ordering>, String> =
                leaves.iter().map(|it| compare_numbers(&number_of(it, locale)?, &bound)).collect();
            sides.map(|sides| !sides.is_empty() && !sides.contains(&beyond))
        };
        match self {
            Self::Judge(_) => Err("only a model can decide it".into()),
            Self::Equals(expected) => equal(value, expected),
            // An empty input would make the check hold for any page.
            Self::Contains(part) => Ok(!part.trim().is_empty() && mentions(part)),
            Self::Lacks(part) => Ok(!mentions(part)),
            Self::Not(test) => test.holds(value, locale).map(|held| !held),
            Self::Matches(pattern) => {
                let pattern = Regex::new(&composed(pattern)).map_err(|error| error.to_string())?;
                Ok(leaves.iter().any(|leaf| pattern.is_match(&text_of(leaf))))
            }
            Self::Roles(snapshot) => {
                Ok(super::RolesPattern::parse(&composed(snapshot))?.is_in(&text_of(value)))
            }
            Self::Min(bound) => all_within(bound, Ordering::Less),
            Self::Max(bound) => all_within(bound, Ordering::Greater),
            Self::Count { min, max } => {
                let count = value.as_array().map_or(usize::from(!value.is_null()), Vec::len);
                Ok(min.is_none_or(|min| count >= min) && max.is_none_or(|max| count <= max))
            }
            Self::Schema(schema) => {
                let validator = jsonschema::validator_for(&all_composed(schema))
                    .map_err(|error| error.to_string())?;
                let fault = |error: jsonschema::ValidationError| {
                    format!("{error} (at \"{}\")", error.instance_path())
                };
                validator.validate(&all_composed(value)).map(|()| true).map_err(fault)
            }
        }
    }
}

/// The texts and numbers in a value. A field that a record lacks is not among them.
fn leaves(value: &Value) -> Vec<&Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        Value::Object(fields) => fields.values().flat_map(leaves).collect(),
        _ => vec![value],
    }
}

fn composed(text: &str) -> String {
    text.nfc().collect()
}

fn all_composed(value: &Value) -> Value {
    match value {
        Value::String(text) => composed(text).into(),
        Value::Array(items) => items.iter().map(all_composed).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, it)| (composed(name), all_composed(it))).collect()
        }
        _ => value.clone(),
    }
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), composed)
}

/// One that is written for a machine, whatever the locale.
fn plain_number(text: &str) -> Option<Number> {
    let whole = text.trim().parse().ok().and_then(Number::from_i128);
    whole.or_else(|| Number::from_f64(text.trim().parse().ok()?))
}

fn number_of(value: &Value, locale: &str) -> Result<Number, String> {
    value.as_number().cloned().map_or_else(|| read_number(&text_of(value), locale), Ok)
}

fn equal(actual: &Value, expected: &Value) -> Result<bool, String> {
    match (actual, expected) {
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
            let mut pairs = actual.iter().zip(expected);
            pairs.try_fold(true, |so_far, (own, wanted)| Ok(so_far && equal(own, wanted)?))
        }
        (Value::Object(actual), Value::Object(expected)) if actual.len() == expected.len() => {
            expected.iter().try_fold(true, |so_far, (name, wanted)| match actual.get(name) {
                Some(own) if so_far => equal(own, wanted),
                _ => Ok(false),
            })
        }
        (Value::Number(number), _) => plain_number(&text_of(expected))
            .map_or(Ok(false), |it| Ok(compare_numbers(number, &it)?.is_eq())),
        _ => Ok(squash(&text_of(actual)) == squash(&text_of(expected))),
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "expected {}, and got {}", self.expected, self.actual)
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.subject {
            Subject::Output(name) => write!(f, "output {name}"),
            Subject::Page(PagePart::Url) => write!(f, "the page's address"),
            Subject::Page(PagePart::Title) => write!(f, "the page's title"),
            Subject::Page(PagePart::Text) => write!(f, "the page's text"),
            Subject::Page(PagePart::Status) => write!(f, "the page's status"),
            Subject::Page(PagePart::Cls) => write!(f, "the page's layout shift (CLS)"),
            Subject::Page(PagePart::ConsoleErrors) => write!(f, "the console's errors"),
            Subject::Header(name) => write!(f, "the header {name}"),
            Subject::Timing(name) => write!(f, "the timing `{name}`"),
        }?;
        self.test.fmt(f)
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Test::Not(test) => write!(f, " not{test}"),
            Test::Equals(value) => write!(f, " to equal {value}"),
            Test::Contains(text) => write!(f, " to contain \"{text}\""),
            Test::Lacks(text) => write!(f, " to lack \"{text}\""),
            Test::Matches(pattern) => write!(f, " to match /{pattern}/"),
            Test::Min(bound) => write!(f, " to be at least {bound}"),
            Test::Max(bound) => write!(f, " to be at most {bound}"),
            Test::Count { min, max } => match (min.unwrap_or(0), max) {
                (min, None) => write!(f, " to have at least {min} items"),
                (min, Some(max)) if min == *max => write!(f, " to have {min} items"),
                (min, Some(max)) => write!(f, " to have {min} to {max} items"),
            },
            Test::Roles(snapshot) => write!(f, " to have the roles {}", squash(snapshot)),
            Test::Schema(_) => write!(f, " to fit its schema"),
            Test::Judge(Some(claim)) => write!(f, " to show the judge that \"{claim}\""),
            Test::Judge(None) => write!(f, " to show the judge that the goal was reached"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn holds(path: &str, test: Test, output: Value) -> bool {
        let check = Check { subject: Subject::Output(path.into()), test };
        check.judge(Some(&output), "en-US", str::to_owned).held
    }

    #[test]
    fn a_list_needs_one_item_to_contain_and_all_to_lack() {
        let items = json!(["Trail Mug", "Camp Stove"]);
        assert!(holds("items", Test::Contains("trail  mug".into()), items.clone()));
        assert!(!holds("items", Test::Lacks("Stove".into()), items.clone()));
        assert!(!holds("items", Test::Contains(String::new()), items));
    }

    #[test]
    fn bounds_pass_over_a_missing_field_but_need_one_number() {
        let flights = json!([{ "price": "$120" }, { "price": null }, { "price": 80 }]);
        assert!(holds("flights.price", Test::Min("80".into()), flights.clone()));
        assert!(!holds("flights.price", Test::Max("100".into()), flights.clone()));
        assert!(!holds("flights.cost", Test::Lacks("x".into()), flights));
        assert!(!holds("flights", Test::Min("1".into()), json!([])));
    }

    #[test]
    fn text_is_compared_as_text_and_numbers_as_numbers() {
        assert!(!holds("code", Test::Equals(json!("007")), json!("7")));
        assert!(holds("total", Test::Equals(json!("1.10")), json!(1.1)));
    }

    #[test]
    fn long_numbers_are_compared_to_the_last_digit_or_not_at_all() {
        let id = 1_152_921_506_151_679_043_u64;
        assert!(holds("id", Test::Equals(json!(id)), json!(id)));
        assert!(!holds("id", Test::Equals(json!(id)), json!(id + 1)));
        assert!(!holds("id", Test::Max(id.to_string()), json!(id + 1)));
        let rounded = Test::Equals(json!([1e25]));
        for test in [Test::Not(Box::new(rounded.clone())), rounded] {
            assert!(test.holds(&json!([1e25]), "en").unwrap_err().contains("too many digits"));
        }
    }

    #[test]
    fn composed_and_decomposed_letters_are_the_same() {
        for (one, other) in [("Caf\u{e9}", "Cafe\u{301}"), ("Cafe\u{301}", "Caf\u{e9}")] {
            assert!(!holds("name", Test::Lacks(one.into()), json!(other)));
            assert!(holds("name", Test::Equals(json!(one)), json!(other)));
            assert!(holds("name", Test::Schema(json!({ "enum": [one] })), json!(other)));
            assert!(holds("name", Test::Matches(format!("^{one}$")), json!(other)));
        }
    }
}
