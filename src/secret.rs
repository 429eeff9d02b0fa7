//! Finds secrets in text, however they were encoded on the way, and takes them out.

use std::fmt::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use regex::{Regex, RegexBuilder};
use serde_json::Value;
use url::Url;

use crate::skill::Hosts;

/// The secrets of one run.
#[derive(Clone, Default)]
pub struct Secrets(Vec<Secret>);

#[derive(Clone)]
struct Secret {
    name: String,
    value: String,
    spellings: Regex,
    /// Where it may go, if that is narrower than the run's hosts.
    hosts: Option<Hosts>,
}

/// Longer values, such as private keys, are found by their beginning alone when encoded.
const SPELLED_CHARACTERS: usize = 200;

/// Parameters whose values are credentials even though nobody declared them.
const CREDENTIAL_PARAMETERS: &str = "code|state|token|[a-z_]+_token|client_secret|code_verifier|\
    password|api_?key|signature|x-amz-signature|session_?id|jsessionid|ticket|samlresponse";

impl Secrets {
    pub fn add(&mut self, name: &str, value: &str, hosts: Option<Hosts>) {
        if let Some(known) =
            self.0.iter_mut().find(|secret| secret.value == value && secret.name == name)
        {
            known.hosts = hosts.or(known.hosts.take());
            return;
        }
        if value.is_empty() {
            return;
        }
        // A server that quotes a token leaves out its scheme.
        if let Some((scheme, token)) = value.split_once(' ')
            && ["bearer", "basic", "token"].contains(&&*scheme.to_lowercase())
            && token.len() >= 8
        {
            self.add(name, token, hosts.clone());
        }
        let spellings = spellings(value);
        self.0.push(Secret { name: name.to_owned(), value: value.to_owned(), spellings, hosts });
        // One secret may hold another.
        self.0.sort_by_key(|secret| std::cmp::Reverse(secret.value.len()));
    }

    pub fn values(&self) -> Vec<&str> {
        self.0.iter().map(|secret| secret.value.as_str()).collect()
    }

    pub fn appear_in(&self, text: &str) -> bool {
        self.0.iter().any(|secret| secret.spellings.is_match(text))
    }

    /// Why `text` may not be typed or sent to `url`.
    pub fn refuse(&self, text: &str, url: &Url, listed: &Hosts) -> Option<String> {
        let stray = self.0.iter().find(|secret| {
            let allowed = listed.lists_url(url)
                && secret.hosts.as_ref().is_none_or(|only| only.lists_url(url));
            !allowed && secret.spellings.is_match(text)
        })?;
        let host = url.host_str().unwrap_or("a page with no host");
        Some(format!(
            "the secret `{}` may not go to {host}, which is not among its `hosts`",
            stray.name
        ))
    }

    pub fn redact(&self, text: &str) -> String {
        self.redact_but(text, |_, _| false)
    }

    /// An output may well be an address such as `/offer?state=TX&code=SPRING`, whose values are too
    /// short for OAuth's.
    fn redact_output(&self, text: &str) -> String {
        self.redact_but(text, |name, value| ["code", "state"].contains(&name) && value.len() < 16)
    }

    fn redact_but(&self, text: &str, is_harmless: fn(&str, &str) -> bool) -> String {
        static CREDENTIAL: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
            let pattern = format!(
                r#"(?i)(?:[?&#;]|%(?:25)?(?:3f|26|23))({CREDENTIAL_PARAMETERS})(?:=|%(?:25)?3d)([^&#\s"'\[]+)|://([^/@\s]+:[^/@\s]*)@"#
            );
            Regex::new(&pattern).expect("a valid pattern")
        });
        let text = self.0.iter().fold(text.to_owned(), |text, secret| {
            let mask = format!("[secret:{}]", secret.name);
            let text = mask_beginnings(&text.replace(&secret.value, &mask), &secret.value, &mask);
            // The mask may itself spell a short secret, so only what lies between masks is searched.
            let parts = text
                .split(&mask)
                .map(|part| secret.spellings.replace_all(part, regex::NoExpand(&mask)));
            parts.collect::<Vec<_>>().join(&mask)
        });
        let hide = |found: &regex::Captures| match (found.get(1), found.get(2)) {
            (Some(name), Some(value)) if is_harmless(name.as_str(), value.as_str()) => {
                found[0].to_owned()
            }
            (_, Some(value)) => format!("{}[hidden]", &found[0][..found[0].len() - value.len()]),
            _ => "://[hidden]@".to_owned(),
        };
        CREDENTIAL.replace_all(&text, hide).into_owned()
    }

    /// The same data, with every string redacted.
    pub fn redact_data<T: serde::Serialize + serde::de::DeserializeOwned>(&self, data: &T) -> T {
        crate::text::map_strings(data, &|name, text| {
            if name == "kind" { text.to_owned() } else { self.redact(text) }
        })
    }

    pub fn redact_json(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.redact_output(text).into(),
            // As a number, a PIN has lost its leading zeros.
            Value::Number(number) => {
                let same = self.0.iter().find(|it| it.value.parse().ok() == number.as_f64());
                same.map_or(value.clone(), |secret| self.redact(&secret.value).into())
            }
            Value::Array(items) => items.iter().map(|item| self.redact_json(item)).collect(),
            Value::Object(fields) => Value::Object(
                fields
                    .iter()
                    .map(|(name, value)| (self.redact(name), self.redact_json(value)))
                    .collect(),
            ),
            _ => value.clone(),
        }
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|secret| &secret.name)).finish()
    }
}

/// A text that was cut short may end in the beginning of a secret.
fn mask_beginnings(text: &str, value: &str, mask: &str) -> String {
    const TELLING_CHARACTERS: usize = 4;
    let masked = |part: &str| {
        let kept = part.strip_suffix('…')?;
        let ends = value.char_indices().skip(TELLING_CHARACTERS).map(|(end, _)| end);
        let before = ends.filter_map(|end| kept.strip_suffix(&value[..end])).last()?;
        Some(format!("{before}{mask}…"))
    };
    text.split_inclusive('…').map(|part| masked(part).unwrap_or_else(|| part.to_owned())).collect()
}

/// Encoders differ in which characters they escape, so each character may come in any form.
/// Case is ignored, as a page's style can change it.
fn spellings(value: &str) -> Regex {
    let start: String = value.chars().take(SPELLED_CHARACTERS).collect();
    let mut patterns = vec![start.chars().map(character_spellings).collect::<String>()];
    patterns.extend(base64_spellings(start.as_bytes()));
    let mut builder = RegexBuilder::new(&patterns.join("|"));
    builder.case_insensitive(true).size_limit(64 << 20).build().expect("every part is escaped")
}

fn character_spellings(c: char) -> String {
    let plain = regex::escape(c.encode_utf8(&mut [0; 4]));
    if c.is_ascii_alphanumeric() {
        return plain;
    }
    let code = u32::from(c);
    let mut forms = format!(r"&#0*{code};|&#x0*{code:x};|&[a-z]{{2,8}};|\\+u\{{{code:x}\}}|");
    for byte in c.to_string().bytes() {
        let _ = write!(forms, "%(?:25)?{byte:02x}");
    }
    forms.push('|');
    for unit in c.encode_utf16(&mut [0; 2]) {
        let _ = write!(forms, r"\\+u{unit:04x}");
    }
    match c {
        ' ' => format!(r"(?:{forms}|\+|\s*)"),
        '\n' | '\r' | '\t' => format!(r"(?:{forms}|\\+[nrt]|\s*)"),
        _ => format!(r"(?:\\|%5c)*(?:{forms}|{plain})"),
    }
}

/// Inside a longer text a secret may start at any of three byte offsets. The characters at its
/// ends also depend on the bytes beside it, so they are left out.
fn base64_spellings(value: &[u8]) -> Vec<String> {
    let spelling = |offset: usize| {
        let encoded = STANDARD_NO_PAD.encode([&vec![0; offset], value].concat());
        let own = &encoded[(offset * 4).div_ceil(3)..(offset + value.len()) * 4 / 3];
        let pattern = own.replace('+', r"(?:[+\- ]|%2b)").replace('/', r"(?:\\?/|_|%2f)");
        (own.len() >= 6).then(|| format!("[a-z0-9]?{pattern}[a-z0-9]?=*"))
    };
    (0..3).filter_map(spelling).collect()
}

#[cfg(test)]
mod tests {
    use base64::engine::general_purpose::{STANDARD, URL_SAFE};
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;

    fn knowing(value: &str) -> Secrets {
        let mut secrets = Secrets::default();
        secrets.add("password", value, None);
        secrets
    }

    proptest! {
        #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn no_encoding_survives(value in r#"k[a-zé&<"'/+ \\😀]{8,14}z"#, before in "[a-z]{0,3}") {
            let secrets = knowing(&value);
            let json = serde_json::to_string(&value).unwrap();
            for encoded in [
                value.to_uppercase(),
                utf8_percent_encode(&value, NON_ALPHANUMERIC).to_string(),
                url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
                minijinja::HtmlEscape(&value).to_string(),
                json[1..json.len() - 1].to_owned(),
            ] {
                prop_assert_eq!(secrets.redact(&format!("<{encoded}>")), "<[secret:password]>");
            }
            for engine in [STANDARD, URL_SAFE] {
                let encoded = engine.encode(format!("{before}:{value}!"));
                prop_assert!(secrets.appear_in(&encoded));
            }
        }
    }

    #[test]
    fn credentials_in_addresses_are_hidden() {
        assert_eq!(
            Secrets::default()
                .redact("at https://u:p@a.example/cb?code=abc&q=mug#access_token=xyz"),
            "at https://[hidden]@a.example/cb?code=[hidden]&q=mug#access_token=[hidden]"
        );
    }

    #[test]
    fn a_credential_in_a_nested_address_is_hidden() {
        let redacted = Secrets::default().redact("/login?next=%2Fcb%3Fcode%3Dabc&q=mug");
        assert_eq!(redacted, "/login?next=%2Fcb%3Fcode%3D[hidden]&q=mug");
    }

    #[test]
    fn an_output_loses_its_secrets_and_nothing_else() {
        let hidden = "[secret:password]";
        for (secret, output, expected) in [
            ("Bearer token-4711", json!("token-4711"), json!(hidden)),
            ("04829173", json!([4_829_173, 7]), json!([hidden, 7])),
            ("x9", json!("/offer?state=TX&code=SPRING"), json!("/offer?state=TX&code=SPRING")),
            ("x9", json!("/cb?code=SplxlOBeZQQYbYS6"), json!("/cb?code=[hidden]")),
        ] {
            assert_eq!(knowing(secret).redact_json(&output), expected);
        }
    }

    #[test]
    fn a_secret_that_spells_its_own_name_is_masked_once() {
        assert_eq!(knowing("password").redact("my password"), "my [secret:password]");
    }
}
