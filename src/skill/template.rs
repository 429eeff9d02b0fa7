//! Templates over inputs and outputs. A value is only ever data: it is escaped for the syntax
//! that it lands in, and never evaluated.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::{Arc, LazyLock, Mutex};

use chrono::{DateTime, Datelike, Days, Months, NaiveDate, TimeDelta, Utc, Weekday};
use minijinja::machinery::{Token, tokenize};
use minijinja::{Environment, Error, ErrorKind, UndefinedBehavior, Value};
use regex::{Captures, Regex};
use sha2::{Digest, Sha256};
use totp_rs::{Algorithm, Secret, TOTP};

/// The language of the string that a template produces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Text,
    Regex,
    Css,
    Xpath,
    JsonPath,
    /// The inside of a JSON string.
    Json,
    Xml,
    /// As in `a=1&b=2`.
    Form,
}

/// The names that a template can use.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    values: BTreeMap<String, serde_json::Value>,
    codes: Arc<Mutex<Vec<TotpCode>>>,
}

/// A one-time code that a template produced, so that the caller can see to it being used once.
#[derive(Clone, Debug)]
pub struct TotpCode {
    pub code: String,
    pub seed_hash: String,
    pub expires: DateTime<Utc>,
}

const MOST_TOKENS: usize = 200;
const MOST_BLOCKS: usize = 100;
const TOTP_PERIOD: i64 = 30;
/// XPath has no escapes, so a value's quotes are marked with these and rebuilt with `concat`.
const APOSTROPHE_MARK: &str = "\u{f8f0}";
const QUOTE_MARK: &str = "\u{f8f1}";

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_keep_trailing_newline(true);
    // Nothing can interrupt a template, so one that loops on and on has to run dry.
    environment.set_fuel(Some(100_000));
    environment.add_filter("add_days", add_days);
    environment.add_filter("add_months", add_months);
    environment.add_filter("next_weekday", next_weekday);
    environment.add_filter("date", format_date);
    environment
});

/// The names that a template needs, or why it cannot be read.
pub fn template_names(template: &str) -> Result<BTreeSet<String>, String> {
    static FILTER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{\{[^}'\x22]*?\|\s*(\w+)").expect("a valid pattern"));
    if !is_template(template) {
        return Ok(BTreeSet::new());
    }
    check_size(template)?;
    let parsed = ENVIRONMENT.template_from_str(template).map_err(describe)?;
    for filter in FILTER.captures_iter(template).filter(|filter| &filter[1] != "totp") {
        let tried = ENVIRONMENT.render_str(&format!("{{{{ 0 | {} }}}}", &filter[1]), ());
        if tried.is_err_and(|error| error.kind() == ErrorKind::UnknownFilter) {
            return Err(format!("there is no filter `{}`", &filter[1]));
        }
    }
    let is_builtin = |name: &String| ENVIRONMENT.globals().any(|(global, _)| global == name);
    Ok(parsed.undeclared_variables(false).into_iter().filter(|name| !is_builtin(name)).collect())
}

/// A chain of filters, operators or `elif`s is compiled by recursion, one level for each link.
fn check_size(template: &str) -> Result<(), String> {
    let (mut in_tag, mut blocks) = (0, 0);
    let tokens = tokenize(template, false, Default::default(), Default::default());
    for (token, _) in tokens.map_while(Result::ok) {
        blocks += usize::from(matches!(token, Token::BlockStart));
        in_tag =
            if matches!(token, Token::BlockStart | Token::VariableStart) { 0 } else { in_tag + 1 };
        if in_tag > MOST_TOKENS {
            return Err(format!(
                "one expression is over the limit of {MOST_TOKENS} words and signs"
            ));
        }
        if blocks > MOST_BLOCKS {
            return Err(format!("it is over the limit of {MOST_BLOCKS} `{{% … %}}` tags"));
        }
    }
    Ok(())
}

pub(super) fn names_in(templates: Vec<(&mut String, Syntax)>) -> BTreeSet<String> {
    templates.into_iter().flat_map(|(text, _)| template_names(text).unwrap_or_default()).collect()
}

/// `{#` alone starts no comment here: it is common in selectors and patterns.
fn is_template(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}

impl Scope {
    pub fn new(unique: &str, today: NaiveDate) -> Self {
        let mut scope = Self::default();
        scope.set("unique", unique);
        scope.set("today", today.to_string());
        scope
    }

    pub fn set(&mut self, name: &str, value: impl Into<serde_json::Value>) {
        self.values.insert(name.to_owned(), value.into());
    }

    pub fn get(&self, name: &str) -> Option<&serde_json::Value> {
        self.values.get(name)
    }

    /// The names whose values are text, with that text.
    pub fn texts(&self) -> impl Iterator<Item = (String, String)> {
        self.values
            .iter()
            .filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned())))
    }

    /// The one-time codes produced since the last call.
    pub fn take_codes(&self) -> Vec<TotpCode> {
        std::mem::take(&mut self.codes.lock().expect("no panic holds this lock"))
    }

    /// Replaces each template by its result.
    pub fn fill(
        &self,
        templates: Vec<(&mut String, Syntax)>,
        now: DateTime<Utc>,
    ) -> Result<(), String> {
        for (text, syntax) in templates {
            *text = self.render(text, syntax, now)?;
        }
        Ok(())
    }

    pub fn render(
        &self,
        template: &str,
        syntax: Syntax,
        now: DateTime<Utc>,
    ) -> Result<String, String> {
        if !is_template(template) {
            return Ok(template.to_owned());
        }
        check_size(template)?;
        let mut environment = ENVIRONMENT.clone();
        let codes = self.codes.clone();
        environment.add_filter("totp", move |seed: &str| {
            let made = totp(seed, now)?;
            codes.lock().expect("no panic holds this lock").push(made.clone());
            Ok(made.code)
        });
        if syntax == Syntax::Form {
            // Every value is encoded as it is written.
            environment.add_filter("urlencode", |value: Value| value);
        }
        environment.set_formatter(move |out, _, value| match syntax {
            _ if value.is_undefined() => Err(Error::from(ErrorKind::UndefinedError)),
            // The template has asked for it, by `tojson` or `safe`.
            Syntax::Json | Syntax::Xml if value.is_safe() => Ok(write!(out, "{value}")?),
            _ => Ok(out.write_str(&escape(&value.to_string(), syntax))?),
        });
        match environment.render_str(template, &self.values) {
            Ok(text) if syntax == Syntax::Xpath => Ok(restore_quotes(&text)),
            Ok(text) => Ok(text),
            Err(error) => {
                let names = template_names(template).unwrap_or_default();
                Err(match names.iter().find(|name| !self.values.contains_key(*name)) {
                    Some(name) => format!("`{name}` has no value in \"{template}\""),
                    None => format!("{} in \"{template}\"", describe(error)),
                })
            }
        }
    }
}

fn describe(error: Error) -> String {
    error.detail().map_or_else(|| error.kind().to_string(), str::to_owned)
}

fn escape(value: &str, syntax: Syntax) -> String {
    let backslashed =
        || value.replace('\\', r"\\").replace('"', r"\u0022").replace('\'', r"\u0027");
    match syntax {
        Syntax::Text => value.to_owned(),
        // These escapes mean the same to Rust and to the page's JavaScript.
        Syntax::Regex => value.chars().fold(String::new(), |mut escaped, c| {
            if r"\.+*?()|[]{}^$".contains(c) {
                escaped.push('\\');
            }
            escaped.push(c);
            escaped
        }),
        Syntax::Css => value
            .replace('\\', r"\\")
            .replace('"', "\\\"")
            .replace('\'', r"\'")
            .replace('\n', r"\a "),
        Syntax::Xpath => value.replace('\'', APOSTROPHE_MARK).replace('"', QUOTE_MARK),
        Syntax::JsonPath => backslashed(),
        Syntax::Json => {
            let quoted = serde_json::Value::from(value).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        }
        Syntax::Xml => {
            [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")]
                .iter()
                .fold(value.to_owned(), |text, (sign, entity)| text.replace(*sign, entity))
        }
        Syntax::Form => url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
    }
}

fn restore_quotes(xpath: &str) -> String {
    static LITERAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"'[^']*'|"[^"]*""#).expect("a valid pattern"));
    let unmark = |text: &str| text.replace(APOSTROPHE_MARK, "'").replace(QUOTE_MARK, "\"");
    let rebuild = |literal: &Captures| {
        let marked = &literal[0][1..literal[0].len() - 1];
        let text = unmark(marked);
        match text == marked {
            true => literal[0].to_owned(),
            false => format!("concat('{}', '')", text.replace('\'', r#"', "'", '"#)),
        }
    };
    unmark(&LITERAL.replace_all(xpath, rebuild))
}

fn invalid(reason: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, reason.into())
}

fn parse_date(text: &str) -> Result<NaiveDate, Error> {
    text.trim().parse().map_err(|_| invalid(format!("\"{text}\" is not a date like 2026-01-31")))
}

/// Inputs are text, so a count may come as either.
fn parse_count(count: &Value) -> Result<i32, Error> {
    count.to_string().trim().parse().map_err(|_| invalid(format!("{count} is not a whole number")))
}

fn in_range(date: Option<NaiveDate>) -> Result<String, Error> {
    date.map(|date| date.to_string()).ok_or_else(|| invalid("the date is out of range"))
}

fn add_days(date: &str, days: Value) -> Result<String, Error> {
    in_range(parse_date(date)?.checked_add_signed(TimeDelta::days(parse_count(&days)?.into())))
}

fn add_months(date: &str, months: Value) -> Result<String, Error> {
    let (date, months) = (parse_date(date)?, parse_count(&months)?);
    let shift =
        if months < 0 { NaiveDate::checked_sub_months } else { NaiveDate::checked_add_months };
    in_range(shift(date, Months::new(months.unsigned_abs())))
}

/// The first such day after the date, never the date itself.
fn next_weekday(date: &str, day: &str) -> Result<String, Error> {
    let day: Weekday = day.parse().map_err(|_| invalid(format!("\"{day}\" is not a weekday")))?;
    let date = parse_date(date)?;
    in_range(date.checked_add_days(Days::new(u64::from(day.days_since(date.weekday().succ())) + 1)))
}

fn format_date(date: &str, format: &str) -> Result<String, Error> {
    let mut text = String::new();
    write!(text, "{}", parse_date(date)?.format(format))
        .map_err(|_| invalid(format!("\"{format}\" is not a date format like %d.%m.%Y")))?;
    Ok(text)
}

fn totp(seed: &str, now: DateTime<Utc>) -> Result<TotpCode, Error> {
    // Sites show seeds in spaced, lower-case groups.
    let seed = seed.replace([' ', '-', '='], "").to_uppercase();
    let key =
        Secret::Encoded(seed).to_bytes().map_err(|_| invalid("the TOTP seed is not base32"))?;
    let seed_hash = hex::encode(Sha256::digest(&key));
    let generator = TOTP::new_unchecked(Algorithm::SHA1, 6, 0, TOTP_PERIOD.unsigned_abs(), key);
    let expires = (now.timestamp() / TOTP_PERIOD + 1) * TOTP_PERIOD;
    Ok(TotpCode {
        code: generator.generate(now.timestamp().unsigned_abs()),
        seed_hash,
        expires: DateTime::from_timestamp(expires, 0).unwrap_or(now),
    })
}

/// Whether a template would take this for a value's name, and not for a word of its own.
pub fn is_variable(name: &str) -> bool {
    names_in(vec![(&mut format!("{{{{ {name} }}}}"), Syntax::Text)]).contains(name)
}

/// A template that gives just this text.
pub fn literal(text: &str) -> String {
    let is_plain = !["{{", "{%", "{#"].iter().any(|opening| text.contains(opening));
    if is_plain { text.to_owned() } else { text.replace('{', "{{ '{' }}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(template: &str, syntax: Syntax, value: &str) -> Result<String, String> {
        let mut scope = Scope::new("u1", "2026-01-31".parse().unwrap());
        scope.set("value", value);
        scope.render(template, syntax, DateTime::from_timestamp(59, 0).unwrap())
    }

    #[test]
    fn filters_give_dates_and_codes() {
        for (template, value, result) in [
            ("{{ today | add_days(value) }}", "-31", "2025-12-31"),
            ("{{ today | add_months(1) }}", "", "2026-02-28"),
            ("{{ today | add_months(-1) | date('%B %Y') }}", "", "December 2025"),
            ("{{ today | next_weekday('saturday') }}", "", "2026-02-07"),
            ("{{ today | next_weekday('Sun') }}", "", "2026-02-01"),
            ("{{ value | urlencode }}", "a&b c", "a%26b%20c"),
            // The first vector of RFC 6238.
            ("{{ value | totp }}", "gezd gnbv gy3t qojq gezd gnbv gy3t qojq", "287082"),
        ] {
            assert_eq!(render(template, Syntax::Text, value).unwrap(), result, "{template}");
        }
    }

    #[test]
    fn a_value_stays_text() {
        assert_eq!(render("{{ value }}", Syntax::Text, "{{ unique }}").unwrap(), "{{ unique }}");
        assert_eq!(render("^{{ value }}$", Syntax::Regex, "C++ (2)").unwrap(), r"^C\+\+ \(2\)$");
        assert_eq!(render("[a='{{ value }}']", Syntax::Css, "O'Neil").unwrap(), r"[a='O\'Neil']");
        let body = |template, syntax| render(template, syntax, "a\"<&\n").unwrap();
        assert_eq!(body("\"{{ value }}\"", Syntax::Json), r#""a\"<&\n""#);
        assert_eq!(body("{{ value | length | tojson }}", Syntax::Json), "5");
        assert_eq!(body("<a>{{ value }}</a>", Syntax::Xml), "<a>a&quot;&lt;&amp;\n</a>");
        assert_eq!(
            body("{{ value }}", Syntax::Form),
            body("{{ value | urlencode }}", Syntax::Form)
        );
        assert_eq!(body("q={{ value }}", Syntax::Form), "q=a%22%3C%26%0A");
        assert_eq!(
            render("//a[.='{{ value }}']", Syntax::Xpath, "O'Neil").unwrap(),
            r#"//a[.=concat('O', "'", 'Neil', '')]"#
        );
    }

    #[test]
    fn chain_is_refused_before_it_can_overflow_the_stack() {
        let chains = |links: usize| {
            [" | upper", " ~ 1", ".a", "[0]", " if value else 1"]
                .map(|link| format!("{{{{ '}}}}'{} }}}}", link.repeat(links)))
                .into_iter()
                .chain([format!("{{% if 0 %}}{}{{% endif %}}", "{% elif 0 %}".repeat(links))])
        };
        for chain in chains(50_000) {
            assert!(template_names(&chain).unwrap_err().contains("over the limit"));
            assert!(render(&chain, Syntax::Text, "").unwrap_err().contains("over the limit"));
        }
        assert!(chains(45).all(|chain| template_names(&chain).is_ok()));
    }

    #[test]
    fn unknown_names_and_filters_are_errors() {
        assert!(render("{{ valu }}", Syntax::Text, "").unwrap_err().contains("`valu`"));
        assert!(render("{{ today | date('%Q') }}", Syntax::Text, "").is_err());
        assert!(template_names("{{ today | add_dayz(1) }}").unwrap_err().contains("add_dayz"));
    }
}
