//! Reads `schedules/*.yaml`.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::alerting::{self, alerting, words};
use super::contract::EFFECTS;
use super::problem::suggest;
use super::reader::{At, Document};
use super::skills::Skills;
use crate::schedule::{Gain, Given, Monitor, Owner, Setup, Timing, UsePending};
use crate::skill::{Flow, is_known_locale};

pub(super) const KEYS: [&str; 25] = [
    "each",
    "browser",
    "name",
    "skill",
    "cron",
    "every",
    "timezone",
    "owner",
    "inputs",
    "retries",
    "heal",
    "timeout",
    "tags",
    "session",
    "effects",
    "lock",
    "use_pending",
    "improve",
    "viewport",
    "locale",
    "headers",
    "basic_auth",
    "proxy",
    "ca",
    "deliver",
];

const MOST_ENVIRONMENTS: usize = 100;

/// An environment's keys over its monitor's own, and those over the file's defaults.
#[derive(Clone, Copy)]
struct Keys<'a> {
    environment: Option<(&'a str, At<'a>)>,
    own: At<'a>,
    defaults: Option<At<'a>>,
}

/// The monitors that have no problem. `taken` holds the names seen so far, in any file.
pub fn read_monitors(
    document: &Document,
    root: &Path,
    skills: &Skills,
    taken: &mut HashSet<String>,
) -> Vec<Monitor> {
    let known = [&KEYS[..], &alerting::KEYS].concat();
    let file: Arc<str> = document.file.as_str().into();
    // A stray key at the top may be `defaults`, misspelled.
    let before_defaults = document.errors();
    let Some(top) = document.top(&["defaults", "monitors"]) else { return Vec::new() };
    let defaults = top.get("defaults").and_then(|defaults| defaults.with_keys(&known));
    let defaults_are_sound = document.errors() == before_defaults;
    let mut monitors = Vec::new();
    for own in top.get("monitors").iter().flat_map(At::list) {
        let before_own = document.errors();
        let Some(own) = own.with_keys(&known) else { continue };
        let keys = Keys { environment: None, own, defaults };
        let environments = keys.get("each").map_or(vec![None], |each| environments(each, &known));
        let is_sound = defaults_are_sound && document.errors() == before_own;
        for environment in environments {
            let before = document.errors();
            let Some(monitor) = monitor(Keys { environment, ..keys }, &file, root, skills) else {
                continue;
            };
            if !taken.insert(monitor.name.clone()) {
                own.key("name").fail::<()>(
                    format!("another monitor is already named `{}`", monitor.name),
                    "give each monitor its own name",
                );
            }
            monitors.extend((is_sound && document.errors() == before).then_some(monitor));
        }
    }
    monitors
}

fn environments<'a>(each: At<'a>, known: &[&str]) -> Vec<Option<(&'a str, At<'a>)>> {
    let remedy = "write it as in `each: { staging: { inputs: {…} }, production: { inputs: {…} } }`";
    if each.node.entries().is_empty() {
        return each
            .fail("`each` needs a name and keys for each environment", remedy)
            .unwrap_or_default();
    }
    if each.node.entries().len() > MOST_ENVIRONMENTS {
        let message = format!("`each` is over the limit of {MOST_ENVIRONMENTS} environments");
        return each.fail(message, "split the monitor").unwrap_or_default();
    }
    let known: Vec<&str> =
        known.iter().copied().filter(|key| !["name", "each"].contains(key)).collect();
    let environment = |(name, at): (&'a str, At<'a>)| {
        if plain_name(each.key(name))?.contains('/') || name.starts_with('.') {
            return each.key(name).fail(
                "an environment's name has no `/`, and no `.` at its start",
                "use `-` instead",
            );
        }
        Some(Some((name, at.with_keys(&known)?)))
    };
    each.entries().into_iter().filter_map(environment).collect()
}

impl<'a> Keys<'a> {
    /// The one that wins comes last.
    fn layers(&self) -> impl DoubleEndedIterator<Item = At<'a>> + use<'a> {
        self.defaults.into_iter().chain(self.own_layers())
    }

    fn own_layers(&self) -> impl DoubleEndedIterator<Item = At<'a>> + use<'a> {
        [self.own].into_iter().chain(self.environment.map(|(_, keys)| keys))
    }

    fn get(&self, key: &str) -> Option<At<'a>> {
        self.layers().rev().find_map(|map| map.get(key))
    }

    fn need(&self, key: &str, example: &str) -> Option<At<'a>> {
        self.get(key).or_else(|| self.own.need(key, example))
    }

    /// A map's entries from every layer.
    fn entries(&self, key: &str) -> Vec<(&'a str, At<'a>)> {
        self.layers().filter_map(|map| map.get(key)).flat_map(|map| map.entries()).collect()
    }

    /// The narrowest layer.
    fn innermost(&self) -> At<'a> {
        self.environment.map_or(self.own, |(_, keys)| keys)
    }
}

fn monitor(keys: Keys, file: &Arc<str>, root: &Path, skills: &Skills) -> Option<Monitor> {
    let name = keys.need("name", "cart").and_then(plain_name);
    let name = match keys.environment {
        Some((environment, _)) => name.map(|name| format!("{name}/{environment}")),
        None => name,
    };
    let skill = keys.need("skill", "shop/add-to-cart").and_then(|at| {
        let skill = at.word()?;
        if skills.has(&skill) {
            Some(skill)
        } else {
            at.fail(format!("there is no skill `{skill}`"), suggest(&skill, skills.names()))
        }
    });
    let timing = timing(keys);
    let mut setup = setup(keys, root, name.as_deref().unwrap_or_default());
    if let Some(flow) = skill.as_ref().and_then(|skill| Flow::gather(skill, &skills.usable)) {
        if flow.root().contract.is_written {
            setup.inputs = inputs(keys, &flow);
            if setup.effects.take().is_some() && keys.own.get("effects").is_some() {
                let message = "the skill's contract decides its `effects`, not the monitor";
                keys.own.key("effects").warn(message, "remove it here");
            }
        } else {
            keys.need("effects", "repeatable");
            setup.inputs = keys.entries("inputs").into_iter().filter_map(prose_input).collect();
        }
    }
    let gains = [("time", Gain::Time), ("steps", Gain::Steps)];
    let improve = keys.get("improve").and_then(|improve| improve.choice(&gains));
    let pending = [
        ("model-free", UsePending::ModelFree),
        ("always", UsePending::Always),
        ("never", UsePending::Never),
    ];
    let owners = keys.layers().filter_map(|map| map.get("owner")).map(owner);
    let owner = owners.fold(Owner::default(), |wider, own| own.or(&wider));
    let retries = keys
        .get("retries")
        .and_then(|at| at.parse::<u8>("a whole number", "1"))
        .map_or(1, u32::from);
    let heal = keys.get("heal").and_then(|heal| heal.flag()).unwrap_or(true);
    let use_pending =
        keys.get("use_pending").and_then(|at| at.choice(&pending)).unwrap_or(UsePending::ModelFree);
    let [tags, deliver] =
        ["tags", "deliver"].map(|key| keys.get(key).map(words).unwrap_or_default());
    let alerting = alerting(|key| keys.get(key), setup.timezone);
    Some(Monitor {
        name: name?,
        skill: skill?,
        timing: timing?,
        owner,
        file: file.clone(),
        line: keys.innermost().node.line,
        alerting,
        deliver,
        retries,
        heal,
        use_pending,
        improve,
        tags,
        setup,
    })
}

fn plain_name(at: At) -> Option<String> {
    let name = at.word()?;
    if name.chars().count() <= 100 && !name.contains(char::is_control) {
        return Some(name);
    }
    at.fail("a name is one line of at most 100 characters", "shorten it")
}

fn timing(keys: Keys) -> Option<Timing> {
    let states_timing = |map: &At| map.get("cron").or(map.get("every")).is_some();
    let map = keys.layers().rfind(states_timing).unwrap_or(keys.own);
    match (map.get("cron"), map.get("every")) {
        (Some(at), None) => cron(at),
        (None, Some(at)) => match at.duration()? {
            period if period < Duration::from_secs(1) => {
                at.fail("a monitor runs at most once a second", "write `every: 1s` or more")
            }
            period => Some(Timing::Every(period)),
        },
        _ => map.fail(
            "a monitor needs one schedule",
            "give either `cron: \"*/15 * * * *\"` or `every: 15m`",
        ),
    }
}

pub fn cron(at: At) -> Option<Timing> {
    let line = at.text()?;
    let remedy = "write minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday \
                  (0-7), as in \"*/15 * * * *\", or @daily";
    let minutes = line.split_whitespace().rev().nth(4).and_then(|it| it.strip_prefix("*/"));
    if let Some(step @ 61..) = minutes.and_then(|step| step.parse::<u32>().ok()) {
        at.warn("this means once an hour", format!("write `every: {step}m`"));
    }
    Timing::cron(&line).map_or_else(
        |reason| at.fail(format!("\"{line}\" is not a usable cron line: {reason}"), remedy),
        Some,
    )
}

pub fn owner(at: At) -> Owner {
    let email = |at: At| {
        at.parse::<lettre::message::Mailboxes>("a mail address", "owner@example.com").and(at.word())
    };
    if !at.is_map() {
        return Owner { email: email(at), reviewer: None };
    }
    at.with_keys(&["email", "reviewer"]);
    Owner {
        email: at.get("email").and_then(email),
        reviewer: at.get("reviewer").and_then(|reviewer| reviewer.word()),
    }
}

fn given(at: At) -> Option<Given> {
    if at.node.entries().iter().any(|(key, _)| key.text().is_some()) {
        let name = at.with_keys(&["secret"])?.get("secret")?;
        return match name.word()? {
            secret if super::secrets::is_secret_name(&secret) => Some(Given::Secret(secret)),
            _ => name.fail(
                "a secret's name has only letters, digits, `_` and `-`",
                "give the name, not the value or a path",
            ),
        };
    }
    at.template_over(&[]).map(Given::Template)
}

fn inputs(keys: Keys, flow: &Flow) -> BTreeMap<String, Given> {
    let contract = &flow.root().contract;
    let known = flow.input_names();
    let own = keys.own_layers().filter_map(|map| map.get("inputs")).flat_map(|map| map.entries());
    for (name, at) in own.filter(|(name, _)| !known.contains(name)) {
        at.fail::<()>(
            format!("`{}` has no input `{name}`", flow.root().name),
            suggest(name, known.iter().copied()),
        );
    }
    // A file's defaults may name inputs that only some of its skills have.
    let stated: BTreeMap<_, _> =
        keys.entries("inputs").into_iter().filter(|(name, _)| known.contains(name)).collect();
    for input in contract.inputs.iter().filter(|input| input.default.is_none() && !input.secret) {
        if !stated.contains_key(input.name.as_str()) {
            keys.innermost().fail::<()>(
                format!("the input `{}` has no value", input.name),
                format!("add `inputs: {{ {}: … }}`", input.name),
            );
        }
    }
    stated.into_iter().filter_map(|(name, at)| Some((name.to_owned(), given(at)?))).collect()
}

fn prose_input((name, at): (&str, At)) -> Option<(String, Given)> {
    if !super::is_output_name(name) {
        return at.fail(format!("\"{name}\" cannot name an input"), "use letters, digits and `_`");
    }
    Some((name.to_owned(), given(at)?))
}

fn setup(keys: Keys, root: &Path, monitor: &str) -> Setup {
    let usual = Setup::default();
    let zone = |at: At| {
        let name = at.text()?;
        let zones = chrono_tz::TZ_VARIANTS.iter().map(|zone| zone.name());
        let is_it = |zone: &chrono_tz::Tz| zone.name().eq_ignore_ascii_case(name.trim());
        chrono_tz::TZ_VARIANTS.into_iter().find(is_it).or_else(|| {
            let city = format!("/{}", name.replace(' ', "_"));
            let remedy = zones
                .clone()
                .find(|zone| zone.ends_with(&city))
                .map_or_else(|| suggest(&name, zones), |zone| format!("did you mean `{zone}`?"));
            at.fail(format!("there is no time zone \"{name}\""), remedy)
        })
    };
    let locale = |at: At| match at.text()?.replace('_', "-") {
        locale if is_known_locale(&locale) => Some(locale),
        locale => at.fail(format!("there is no locale \"{locale}\""), "write it as in de-DE"),
    };
    let session = |at: At| match plain_name(at)?.as_str() {
        "true" | "yes" => Some(monitor.to_owned()),
        "false" | "no" => None,
        name => Some(name.to_owned()),
    };
    let header = |(name, at): (&str, At)| {
        at.header_name(name).and(given(at)).map(|it| (name.to_owned(), it))
    };
    let basic_auth = |at: At| {
        at.with_keys(&["username", "password"])?;
        at.need("username", "NAME")
            .and_then(given)
            .zip(at.need("password", "{ secret: NAME }").and_then(given))
    };
    let authority = |at: At| match root.join(at.word()?) {
        file if file.is_file() => Some(file),
        _ => at.fail(
            "there is no such file",
            "give the path of a PEM file, from the workspace's folder",
        ),
    };
    Setup {
        effects: keys.get("effects").and_then(|effects| effects.choice(&EFFECTS)),
        timezone: keys.get("timezone").and_then(zone).unwrap_or(usual.timezone),
        timeout: keys.get("timeout").and_then(|timeout| timeout.duration()),
        session: keys.get("session").and_then(session),
        viewport: keys.get("viewport").and_then(viewport).unwrap_or(usual.viewport),
        locale: keys.get("locale").and_then(locale).unwrap_or_else(|| usual.locale.clone()),
        headers: keys.entries("headers").into_iter().filter_map(header).collect(),
        basic_auth: keys.get("basic_auth").and_then(basic_auth),
        proxy: keys.get("proxy").and_then(given),
        ca: keys.get("ca").and_then(authority),
        browsers: keys.get("browser").map(words).unwrap_or_default(),
        lock: keys.get("lock").and_then(|lock| lock.word()),
        label: Some(monitor.to_owned()),
        ..usual
    }
}

fn viewport(at: At) -> Option<(u32, u32)> {
    let size = match at.node.text() {
        Some(text) => text
            .split_once('x')
            .and_then(|(width, height)| width.trim().parse().ok().zip(height.trim().parse().ok())),
        None => {
            at.with_keys(&["width", "height"])?;
            Some((at.need("width", "1280")?.positive()?, at.need("height", "720")?.positive()?))
        }
    };
    let size = size
        .filter(|(width, height)| [width, height].iter().all(|side| (100..=8000).contains(*side)));
    size.or_else(|| {
        at.fail("a viewport's sides are 100 to 8000 pixels", "write `{ width: 1280, height: 720 }`")
    })
}
