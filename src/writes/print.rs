//! What is kept of a request in order to know it again.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use chrono::{DateTime, Utc};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

use super::value::{Kind, Value, is_now, kind_of, minutes_ahead};
use super::{Leeway, body, headers};
use crate::text::clip;

/// The fields after these count as one.
const MOST_FIELDS: usize = 300;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RequestPrint {
    pub method: String,
    /// With `*` for each segment that names a record, and the host only if it is not the start's.
    pub path: String,
    #[serde(default)]
    operation: String,
    /// Those of the query and the body by their full paths, of each `*` as in `/2`, and of a
    /// write's own headers.
    #[serde(default)]
    pub(super) values: BTreeMap<String, Value>,
    /// The values are hashed with it. It is empty if they were not recorded.
    #[serde(default)]
    key: String,
    /// The names of the fields whose values were not recorded.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    fields: BTreeMap<String, String>,
    #[serde(default)]
    pub is_read: bool,
    /// The page sent it by itself, before anything was done to it.
    #[serde(default)]
    pub is_unasked: bool,
    pub status: Option<u16>,
    /// The body of its answer reported a failure.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_turned_down: bool,
}

/// What a run knows as it sees a request.
pub struct Observer<'a> {
    /// Puts the inputs' names in place of their values.
    pub mask: &'a dyn Fn(&str) -> String,
    /// The request's path, with `*` for each segment that names a record.
    pub path: String,
    /// The ids that the run's earlier writes were given.
    pub given: &'a HashSet<String>,
    pub now: DateTime<Utc>,
    pub key: String,
}

impl RequestPrint {
    pub fn new(
        method: &str,
        url: &Url,
        headers: &[(String, String)],
        body: &str,
        observer: Observer,
    ) -> Self {
        let is_read = !body::is_write(method, body);
        let Observer { mask, path, given, now, key } = observer;
        let segments = path.split('/').zip(url.path().split('/')).enumerate();
        let records = segments.filter(|(_, (shape, _))| *shape == "*").map(|(place, (_, raw))| {
            (format!("/{place}"), percent_decode_str(raw).decode_utf8_lossy().into_owned())
        });
        // A bare time, as in `?1767225600000`, only keeps a cache away.
        let query = url.query_pairs().into_owned();
        let query = query.filter(|(name, value)| !(value.is_empty() && is_now(name, now)));
        let headers = headers::fields(headers).filter(|_| !is_read);
        let mut fields: Vec<_> =
            records.chain(query).chain(headers).chain(body::fields(body)).collect();
        let operation = clip(&mask(&body::operation(&fields)), 100);
        if fields.len() > MOST_FIELDS {
            let rest = format!("{:?}", fields.split_off(MOST_FIELDS));
            fields.push(("…".into(), rest));
        }
        let mut values = BTreeMap::new();
        for (name, raw) in fields {
            let text = mask(&raw);
            let kind = if text == raw { kind_of(&name, &raw, given, now) } else { Kind::Text };
            let mut name = if name.starts_with('/') { name } else { mask(&name) };
            while values.contains_key(&name) {
                name.push('+');
            }
            let mut value = Value::new(kind, text, &key);
            value.minutes_ahead = minutes_ahead(&raw, now).filter(|_| kind == Kind::Time);
            values.insert(name, value);
        }
        let method = method.to_uppercase();
        Self { method, path, operation, values, key, is_read, ..Self::default() }
    }

    /// The same method and operation.
    pub fn does_as(&self, other: &Self) -> bool {
        self.verb() == other.verb() || self.method == other.method && self.key.is_empty()
    }

    /// Its method and operation. A form cannot put, patch or delete, so it posts the method's name.
    fn verb(&self) -> (String, &str) {
        match (&*self.method, &*self.operation) {
            ("POST", "put" | "patch" | "delete") => (self.operation.to_uppercase(), ""),
            (method, operation) => (method.to_owned(), operation),
        }
    }

    pub fn deletes(&self) -> bool {
        self.verb().0 == "DELETE"
    }

    pub fn goes_as(&self, other: &Self) -> bool {
        self.does_as(other) && self.path == other.path
    }

    pub fn lacks_values(&self) -> bool {
        self.key.is_empty() && (!self.fields.is_empty() || self.path.contains('*'))
    }

    pub fn carries(&self, input: &str) -> bool {
        self.values.values().any(|value| value.inputs.contains(input))
    }

    pub fn carries_an_input(&self) -> bool {
        let unrecorded = self.fields.values().any(|value| value.contains("{{"));
        unrecorded || self.values.values().any(|value| !value.inputs.is_empty())
    }

    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status < 400)
    }

    /// Some sites report a failure beside every success.
    pub fn succeeded_like(&self, green: &Self) -> bool {
        self.succeeded() && (!self.is_turned_down || green.is_turned_down)
    }

    /// Whether `held` leaves a field empty that had a value, which may erase what the site has stored.
    pub(super) fn is_emptied_by(&self, held: &Self) -> bool {
        let is_emptied = |name: String| {
            self.values.get(&name).is_some_and(|it| !it.is_noise() && !it.was_blank(&self.key))
                && held.values[&name].is_blank()
        };
        self.strangers_in(held, Leeway::default()).any(is_emptied)
    }

    /// Whether `held` is this request less a value that counts: an input, or any of a `PUT` or a `DELETE`.
    pub(super) fn is_cut_short_by(&self, held: &Self) -> bool {
        let is_of_whole = self.deletes() || self.verb().0 == "PUT";
        let is_lost = |(name, value): (&String, &Value)| {
            let says_nothing = value.is_noise()
                || value.was_blank(&self.key)
                || name.ends_with(':')
                || name == "_method";
            let is_kept = held.values.contains_key(name)
                || held.values.values().any(|it| value.is(&self.key, it));
            (is_of_whole || !value.inputs.is_empty()) && !says_nothing && !is_kept
        };
        // A new field may hold an id that stands for the value.
        let is_new = |(name, value): (&String, &Value)| {
            !self.values.contains_key(name) && !value.is_noise() && !name.ends_with(':')
        };
        self.goes_as(held) && self.values.iter().any(is_lost) && !held.values.iter().any(is_new)
    }

    /// Whether `held` has another word where this one had an input, and that input nowhere else.
    /// An id may stand for the input.
    pub(super) fn is_misdirected_by(&self, held: &Self) -> bool {
        let [then, now] = [self, held].map(|it| it.path.split('/').collect::<Vec<_>>());
        let has_other_word = |name: &str| match name.strip_prefix('/').map(str::parse::<usize>) {
            Some(Ok(place)) if now.get(place) != Some(&"*") => {
                let agrees = |other: usize| other == place || then[other] == now[other];
                then.len() == now.len() && (0..then.len()).all(agrees)
            }
            _ => held.values.get(name).is_some_and(Value::is_word),
        };
        self.values.iter().any(|(name, value)| {
            !value.inputs.is_empty() && !held.carries(&value.inputs) && has_other_word(name)
        })
    }

    /// Whether `held` differs from it only in counters, as a poll's next turn does.
    pub(super) fn is_repeated_by(&self, held: &Self) -> bool {
        let counts =
            |print: &Self, name: &String| print.values.get(name).is_some_and(Value::is_counter);
        self.goes_as(held)
            && self
                .strangers_in(held, Leeway::default())
                .all(|it| counts(self, &it) && counts(held, &it))
    }

    pub(super) fn agrees_on(&self, name: &str, other: &Self, leeway: Leeway) -> bool {
        let both = self.values.get(name).zip(other.values.get(name));
        both.is_some_and(|(own, other)| own.admits(&self.key, other, leeway))
    }

    /// The fields of `held` that this one lacks, or has another value for.
    pub(super) fn strangers_in<'a>(
        &'a self,
        held: &'a Self,
        leeway: Leeway<'a>,
    ) -> impl Iterator<Item = String> + 'a {
        let is_stranger = move |(name, value): &(&String, &Value)| match self.values.get(*name) {
            Some(_) => !self.agrees_on(name, held, leeway),
            None => {
                let says_nothing = value.is_noise() || leeway.allows_blanks && value.is_blank();
                !says_nothing && !leeway.merged.iter().any(|it| it.agrees_on(name, held, leeway))
            }
        };
        held.values.iter().filter(is_stranger).map(|(name, _)| name.clone())
    }

    /// Notes which values differ from those of an earlier run. True if that is news.
    pub fn follow(&mut self, earlier: &Self) -> bool {
        let both = self.values.iter_mut();
        let both = both.filter_map(|(name, value)| Some((value, earlier.values.get(name)?)));
        both.fold(false, |is_news, (value, old)| value.follow(old, &earlier.key) | is_news)
    }

    /// Whether a second look could show one of its values to change by itself.
    pub fn has_plain_values(&self) -> bool {
        self.values.values().any(|it| !matches!(it.kind, Kind::Noise | Kind::Time) && !it.varies())
    }

    /// With the values that this process has seen. Of a stored one, only its inputs are known.
    pub fn in_full(&self) -> String {
        let shown = |value: &Value| match &value.text {
            _ if value.varies() && value.inputs.is_empty() => "(varies)".into(),
            Some(text) if !value.is_noise() && value.kind != Kind::Unseen => clip(text, 60),
            _ if value.inputs.is_empty() => "…".into(),
            _ => value.inputs.clone(),
        };
        let segment = |(place, shape): (usize, &str)| {
            self.values.get(&format!("/{place}")).map_or_else(|| shape.to_owned(), shown)
        };
        let path = self.path.split('/').enumerate().map(segment).collect::<Vec<_>>().join("/");
        let fields = self.values.iter().filter(|(name, _)| !is_segment(name));
        let values = fields.map(|(name, value)| format!(" {name}={}", shown(value)));
        let unrecorded = self.fields.keys().map(|name| format!(" {name}=…"));
        let request = Self { path, ..self.clone() };
        clip(&format!("{request}{}", values.chain(unrecorded).collect::<String>()), 600)
    }

    pub fn with_status(&self) -> String {
        let status = self.status.map(|status| format!(" ({status})")).unwrap_or_default();
        format!("{}{status}", self.in_full())
    }

    /// As `in_full`, with each value that `held` shows to be the same.
    pub fn in_full_beside(&self, held: &Self) -> String {
        let mut known = self.clone();
        for (name, value) in &mut known.values {
            let same = held.values.get(name).filter(|now| value.is(&self.key, now));
            value.text = same.and_then(|now| now.text.clone());
        }
        known.in_full()
    }
}

/// Whether a value's name is a place in the path, as `/2` is.
fn is_segment(name: &str) -> bool {
    name.strip_prefix('/').is_some_and(|place| place.parse::<usize>().is_ok())
}

impl fmt::Display for RequestPrint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.method, self.path)?;
        if self.operation.is_empty() { Ok(()) } else { write!(f, " ({})", self.operation) }
    }
}
