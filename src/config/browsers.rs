//! Reads the settings' `browsers`.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Map, Value};

use super::problem::Invalid;
use super::reader::At;
use super::settings::{Setting, checked, setting};

/// The name that this machine's own Chromium always has.
pub const LOCAL: &str = "local";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provider {
    Browserbase,
    Kernel,
    Steel,
    Hyperbrowser,
    BrowserUse,
    Anchor,
    /// Any address that speaks the DevTools protocol.
    Cdp,
}

#[derive(Clone)]
pub struct RemoteBrowser {
    pub provider: Provider,
    /// The root of the provider's API, or for `cdp` the browser's own address.
    pub url: Option<Setting>,
    pub key: Option<Setting>,
    params: Map<String, Value>,
    /// The values in `params` that are looked up, by JSON pointer.
    lookups: Vec<(String, Setting)>,
}

impl RemoteBrowser {
    /// The provider's own create body.
    pub fn params(&self) -> Result<Value, Invalid> {
        let mut params = Value::Object(self.params.clone());
        for (pointer, lookup) in &self.lookups {
            if let Some(place) = params.pointer_mut(pointer) {
                *place = lookup.value()?.into();
            }
        }
        Ok(params)
    }

    /// What must not get into a message.
    pub fn looked_up(&self) -> Vec<String> {
        self.lookups.iter().filter_map(|(_, lookup)| lookup.value().ok()).collect()
    }
}

/// Nothing stands for the local one, under whatever name.
pub fn browsers(at: Option<At>, root: &Path) -> BTreeMap<String, Option<RemoteBrowser>> {
    let named = |(name, at): (&str, At)| Some((name.to_owned(), browser(at, root)?));
    let stated = at.iter().flat_map(At::entries).filter_map(named);
    [(LOCAL.to_owned(), None)].into_iter().chain(stated).collect()
}

fn browser(at: At, root: &Path) -> Option<Option<RemoteBrowser>> {
    use Provider::*;
    at.with_keys(&["provider", "url", "key", "params"])?;
    let providers = [
        ("browserbase", Some(Browserbase)),
        ("kernel", Some(Kernel)),
        ("steel", Some(Steel)),
        ("hyperbrowser", Some(Hyperbrowser)),
        ("browser-use", Some(BrowserUse)),
        ("browser_use", Some(BrowserUse)),
        ("anchor", Some(Anchor)),
        ("cdp", Some(Cdp)),
        (LOCAL, None),
    ];
    let Some(provider) = at.need("provider", "steel")?.choice(&providers)? else {
        return Some(None);
    };
    let (url, schemes) = match provider {
        Cdp => (Some(at.need("url", "{ env: NAME }")?), &["http", "https", "ws", "wss"][..]),
        _ => (at.get("url"), &["http", "https"][..]),
    };
    let is_address =
        |text: &str| url::Url::parse(text).is_ok_and(|it| schemes.contains(&it.scheme()));
    let what = format!("an address that starts with {}://", schemes.join(":// or "));
    let url = url.and_then(|url| checked(url, root, &what, is_address));
    if let Some(stray) = at.get("key").or(at.get("params")).filter(|_| provider == Cdp) {
        return stray.fail("a `cdp` browser has only its `url`", "put any token in that address");
    }
    let (mut lookups, params) = (Vec::new(), at.get("params"));
    let entries = params.iter().flat_map(At::entries);
    let field = |(name, value): (&str, At)| (name.to_owned(), value.json_with_numbers());
    params.inspect(|params| find_lookups(*params, String::new(), root, &mut lookups));
    let key = at.get("key").and_then(|key| setting(key, root));
    Some(Some(RemoteBrowser { provider, url, key, params: entries.map(field).collect(), lookups }))
}

fn find_lookups(at: At, pointer: String, root: &Path, found: &mut Vec<(String, Setting)>) {
    let inner: Vec<(String, At)> = match at.node.text() {
        Some(_) => return,
        None if at.is_map() => at.entries().into_iter().map(|(key, it)| (key.into(), it)).collect(),
        None => {
            at.list().into_iter().enumerate().map(|(place, it)| (place.to_string(), it)).collect()
        }
    };
    if matches!(&inner[..], [(key, _)] if key == "env" || key == "file") {
        return found.extend(setting(at, root).map(|lookup| (pointer, lookup)));
    }
    for (key, value) in inner {
        let key = key.replace('~', "~0").replace('/', "~1");
        find_lookups(value, format!("{pointer}/{key}"), root, found);
    }
}
