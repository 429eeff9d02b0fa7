//! The pages' templates, which escape whatever they are given, and their filters.

use std::sync::LazyLock;

use anyhow::Result;
use chrono::{DateTime, Utc};
use include_dir::{Dir, include_dir};
use minijinja::{Environment, UndefinedBehavior, context};
use serde_json::Value;

use crate::text::{clip, path_segment};

static PAGES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/web/pages");

static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut templates = Environment::new();
    templates.set_trim_blocks(true);
    templates.set_lstrip_blocks(true);
    templates.set_undefined_behavior(UndefinedBehavior::Chainable);
    templates.set_loader(|name| {
        Ok(PAGES.get_file(name).and_then(|it| it.contents_utf8()).map(Into::into))
    });
    templates.add_filter("segment", |text: &str| path_segment(text));
    templates.add_filter("clip", |text: &str, characters| clip(text, characters));
    templates.add_filter("took", took);
    // Rounded down, so that only a perfect record reads 100%.
    templates
        .add_filter("percent", |share: f64| format!("{}%", (share * 1e4 + 1e-6).floor() / 1e2));
    templates.add_function("stylesheets", || {
        let all = concat!(include_str!("assets/base.css"), include_str!("assets/parts.css"));
        minijinja::Value::from_safe_string(all.into())
    });
    templates
        .add_filter("pretty", |value: minijinja::Value| serde_json::to_string_pretty(&value).ok());
    templates.add_filter("usd", |usd: f64| format!("${usd:.2}"));
    templates.add_filter("sentence", |text: &str| {
        text.chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(text.chars().skip(1))
            .collect::<String>()
    });
    templates.add_filter("utc", |time: &str| Some(parse(time)?.format("%F %T UTC").to_string()));
    templates.add_filter("from_now", |time: &str| Some(from_now(parse(time)?, Utc::now())));
    templates.add_test("address", |text: &str| {
        ["http://", "https://"].iter().any(|scheme| text.starts_with(scheme)) && !text.contains(' ')
    });
    templates
});

pub fn render(name: &str, data: &Value, is_signed_in: bool) -> Result<String> {
    let values = context! { is_signed_in, ..minijinja::Value::from_serialize(data) };
    Ok(TEMPLATES.get_template(name)?.render(values)?)
}

fn parse(time: &str) -> Option<DateTime<Utc>> {
    time.parse().ok()
}

fn took(millis: f64) -> String {
    match millis / 1000.0 {
        ..1.0 => format!("{millis:.0} ms"),
        seconds @ ..100.0 => format!("{seconds:.1} s"),
        seconds => format!("{:.0} min", seconds / 60.0),
    }
}

fn from_now(time: DateTime<Utc>, now: DateTime<Utc>) -> String {
    let span = match (time - now).num_seconds().abs() {
        0 => return "now".into(),
        seconds @ ..90 => format!("{seconds} s"),
        seconds @ ..5400 => format!("{} min", (seconds + 30) / 60),
        seconds @ ..172_800 => format!("{} h", (seconds + 1800) / 3600),
        seconds => format!("{} days", seconds / 86_400),
    };
    if time < now { format!("{span} ago") } else { format!("in {span}") }
}
