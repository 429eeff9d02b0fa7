//! One value of a request, and the evidence on which it may be left out of a comparison.

use std::collections::HashSet;
use std::sync::LazyLock;

use chrono::{DateTime, NaiveDateTime, Utc};
use hmac::{Hmac, Mac};
use regex::Regex;
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use super::Leeway;
use super::body::{self, UNSEEN_BODY};

/// A value that differed between green runs counts again after this many in which it did not.
const RUNS_TO_STEADY: u8 = 20;
/// A page may note the time as it loads, and send it much later in a heal.
const SLACK_MINUTES: i64 = 10;
const BLANKS: [&str; 4] = ["", "null", "[]", "{}"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Value {
    pub kind: Kind,
    hash: String,
    /// The inputs that it carries, as `{{ name }}`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub inputs: String,
    /// How many more green runs have to agree on it.
    #[serde(default)]
    varies: u8,
    /// For a time: how long after its request it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub minutes_ahead: Option<i64>,
    /// With the inputs' names in place of their values. It is never stored.
    #[serde(skip)]
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Text,
    /// It may name a record.
    Id,
    /// An id that an earlier write of the same run was given.
    Given,
    /// A time close to that of the request. Its field still says something by being there.
    Time,
    /// A random value in a field for tokens.
    Noise,
    Unseen,
}

impl Value {
    pub fn new(kind: Kind, text: String, key: &str) -> Self {
        static INPUT: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\{\{ \w+ \}\}|\[secret:\w+\]").expect("a valid pattern"));
        let inputs: String = INPUT.find_iter(&text).map(|found| found.as_str()).collect();
        Self {
            kind,
            hash: hash(key, &text),
            inputs,
            varies: 0,
            minutes_ahead: None,
            text: Some(text),
        }
    }

    pub fn is_noise(&self) -> bool {
        self.kind == Kind::Noise
    }

    pub fn is_blank(&self) -> bool {
        self.text.as_deref().is_some_and(|it| BLANKS.contains(&it))
    }

    /// As `is_blank`, for a stored one.
    pub fn was_blank(&self, key: &str) -> bool {
        BLANKS.iter().any(|it| hash(key, it) == self.hash)
    }

    fn is_as_far_ahead(&self, other: &Self) -> bool {
        let both = self.minutes_ahead.zip(other.minutes_ahead);
        both.is_some_and(|(own, others)| (own - others).abs() <= SLACK_MINUTES)
    }

    pub fn is_word(&self) -> bool {
        self.kind == Kind::Text
            && self.text.as_ref().is_some_and(|it| it.contains(char::is_alphabetic) && !is_id(it))
    }

    /// A number that names no record.
    pub fn is_counter(&self) -> bool {
        self.kind == Kind::Text && self.text.as_ref().is_some_and(|it| it.parse::<u64>().is_ok())
    }

    pub fn varies(&self) -> bool {
        self.varies > 0
    }

    /// `key` is the one that this value was hashed with.
    pub fn is(&self, key: &str, other: &Self) -> bool {
        self.kind != Kind::Unseen
            && other.text.as_ref().is_some_and(|it| hash(key, it) == self.hash)
    }

    pub fn admits(&self, key: &str, other: &Self, leeway: Leeway) -> bool {
        let is_excused =
            match (self.kind, other.kind) {
                (Kind::Noise, Kind::Noise) | (Kind::Given, Kind::Given) => true,
                (Kind::Time, Kind::Time) => self.is_as_far_ahead(other),
                (Kind::Id | Kind::Given, Kind::Id | Kind::Given) => leeway.ids_are_own,
                _ => false,
            } || other.text.as_ref().is_some_and(|it| is_id(it) && leeway.own_ids.contains(it));
        is_excused || self.varies > 0 && self.inputs == other.inputs || self.is(key, other)
    }

    /// Takes on what an earlier green run says of it. True if there is something new to store.
    pub fn follow(&mut self, earlier: &Self, earlier_key: &str) -> bool {
        let has_changed =
            !self.is_noise() && !self.is_as_far_ahead(earlier) && !earlier.is(earlier_key, self);
        self.varies = if has_changed { RUNS_TO_STEADY } else { earlier.varies.saturating_sub(1) };
        self.varies != earlier.varies
    }
}

fn hash(key: &str, text: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).expect("any length is a key");
    hex::encode(&mac.chain_update(text).finalize().into_bytes()[..8])
}

/// `name` starts with a slash for a segment of the path.
pub fn kind_of(name: &str, raw: &str, given: &HashSet<String>, now: DateTime<Utc>) -> Kind {
    static NAMES_RECORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^/|(?:(?i:(?:^|[^a-z])(?:ids?|uuid|guid|pk|key|ref))|Ids?)(?:\W|\d)*$")
            .expect("a valid pattern")
    });
    static NAMES_TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let names = "[cx]srf|token|idempot|request|correlation|trace|session|mutation|captcha|\
            signature|viewstate|eventvalidation|form_?key|form_build|^_+[a-z]?$";
        Regex::new(&format!("(?i){names}")).expect("a valid pattern")
    });
    // By chance, some of these tokens do not look random.
    static NAMES_FORM_TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("(?i)[cx]srf|(?-i:Nonce)|(^|[^a-z]|wp)nonce|^_token$|(authenticity|verification)_?token")
            .expect("a valid pattern")
    });
    // A record's id can be as long and as random as a token, so an unknown field is compared.
    let is_uuid = raw.len() == 36 && raw.matches('-').count() == 4;
    // A session may be a talk to book, and a token one to revoke.
    let plain = name.to_lowercase().replace(['_', '-'], "");
    let names_token = NAMES_TOKEN.is_match(name)
        && !["sessionid", "tokenid"].iter().any(|it| plain.ends_with(it));
    let may_name_record =
        (is_uuid || is_random(raw) || NAMES_RECORD.is_match(name)) && !names_token;
    match raw {
        UNSEEN_BODY => Kind::Unseen,
        _ if given.contains(raw) => Kind::Given,
        _ if NAMES_FORM_TOKEN.is_match(name) => Kind::Noise,
        _ if names_token && (is_uuid || is_random(raw) || is_now(raw, now)) => Kind::Noise,
        _ if is_now(raw, now) && !NAMES_RECORD.is_match(name) => Kind::Time,
        _ if is_id(raw) && may_name_record => Kind::Id,
        _ => Kind::Text,
    }
}

/// The ids in an answer to a write: in the address that it leads to, or in its JSON. Those in a
/// list are other records'.
pub fn ids_in(answer: &str) -> Vec<String> {
    let values: Vec<String> = match url::Url::parse(answer) {
        Ok(url) => url.path().split('/').map(str::to_owned).collect(),
        Err(_) => {
            let fields = body::fields(answer).into_iter();
            let is_id = |name: &str| !name.contains('[') && name.to_lowercase().ends_with("id");
            fields.filter(|(name, _)| is_id(name)).map(|(_, value)| value).collect()
        }
    };
    values.into_iter().filter(|value| is_id(value)).collect()
}

fn is_id(raw: &str) -> bool {
    raw.len() <= 64 && raw.contains(|c: char| c.is_ascii_digit()) && !raw.contains(' ')
}

pub fn is_now(raw: &str, now: DateTime<Utc>) -> bool {
    // Wide enough for any time zone.
    minutes_ahead(raw, now).is_some_and(|minutes| minutes.abs() < 15 * 60)
}

pub fn minutes_ahead(raw: &str, now: DateTime<Utc>) -> Option<i64> {
    let counted = raw.parse::<i64>().ok().and_then(|count| match raw.len() {
        10 => DateTime::from_timestamp(count, 0),
        _ => DateTime::from_timestamp_millis(count),
    });
    let written = || NaiveDateTime::parse_and_remainder(raw, "%Y-%m-%dT%H:%M:%S").ok();
    let time = counted.or_else(|| Some(written()?.0.and_utc()))?;
    Some((time - now).num_minutes())
}

/// Digits, capitals and small letters take turns far more often than in a name or an account number.
fn is_random(raw: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let letters: Vec<u8> = raw.bytes().filter(u8::is_ascii_alphanumeric).collect();
    let turns = letters.windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    let has_digits = letters.iter().any(u8::is_ascii_digit);
    letters.len() >= 16
        && raw.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_+/=.:".contains(&byte))
        && turns * if has_digits { 5 } else { 2 } > letters.len()
}
