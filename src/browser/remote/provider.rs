//! How each provider's sessions are created and released.

use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use regex::Regex;
use reqwest::{Client, Method, RequestBuilder, StatusCode};
use serde_json::{Value, json};
use url::Url;

use crate::config::{Invalid, Provider, RemoteBrowser, Setting};
use crate::secret::Secrets;
use crate::text::{clip, path_segment, squash};

const CREATE_DEADLINE: Duration = Duration::from_secs(60);
const RELEASE_DEADLINE: Duration = Duration::from_secs(10);

/// A provider's API, with its key looked up.
pub struct Api {
    provider: Provider,
    shape: Shape,
    base: String,
    key: String,
    params: Value,
    secrets: Secrets,
}

struct Shape {
    base: &'static str,
    key_variable: &'static str,
    key_header: &'static str,
    sessions: &'static str,
    /// JSON pointers into the answer to a create.
    id_at: &'static str,
    url_at: &'static str,
    /// The method, what follows the session's own path, and the body.
    release: (Method, &'static str, Option<Value>),
    /// Under the user's `params`. A session has to outlive a lost connection, and no proxy or
    /// challenge solver is on that the user has not asked for.
    defaults: Value,
}

fn shape(provider: Provider) -> Option<Shape> {
    let usual = Shape {
        base: "",
        key_variable: "",
        key_header: "",
        sessions: "/v1/sessions",
        id_at: "/id",
        url_at: "",
        release: (Method::DELETE, "", None),
        defaults: json!({}),
    };
    Some(match provider {
        Provider::Browserbase => Shape {
            base: "https://api.browserbase.com",
            key_variable: "BROWSERBASE_API_KEY",
            key_header: "x-bb-api-key",
            url_at: "/connectUrl",
            release: (Method::POST, "", Some(json!({ "status": "REQUEST_RELEASE" }))),
            defaults: json!({ "keepAlive": true, "browserSettings": { "solveCaptchas": false } }),
            ..usual
        },
        Provider::Kernel => Shape {
            base: "https://api.onkernel.com",
            key_variable: "KERNEL_API_KEY",
            key_header: "authorization",
            sessions: "/browsers",
            id_at: "/session_id",
            url_at: "/cdp_ws_url",
            ..usual
        },
        Provider::Steel => Shape {
            base: "https://api.steel.dev",
            key_variable: "STEEL_API_KEY",
            key_header: "steel-api-key",
            url_at: "/websocketUrl",
            release: (Method::POST, "/release", None),
            // Its own 5 minutes would cut a take-over short. Every plan allows 15.
            defaults: json!({ "timeout": 15 * 60 * 1000 }),
            ..usual
        },
        Provider::Hyperbrowser => Shape {
            base: "https://api.hyperbrowser.ai",
            key_variable: "HYPERBROWSER_API_KEY",
            key_header: "x-api-key",
            sessions: "/api/session",
            url_at: "/wsEndpoint",
            release: (Method::PUT, "/stop", None),
            ..usual
        },
        Provider::BrowserUse => Shape {
            base: "https://api.browser-use.com/api/v4",
            key_variable: "BROWSER_USE_API_KEY",
            key_header: "x-browser-use-api-key",
            sessions: "/browsers",
            url_at: "/cdpUrl",
            release: (Method::PATCH, "", Some(json!({ "action": "stop" }))),
            defaults: json!({ "proxyCountryCode": null, "solveCaptchas": false }),
            ..usual
        },
        Provider::Anchor => Shape {
            base: "https://api.anchorbrowser.io",
            key_variable: "ANCHORBROWSER_API_KEY",
            key_header: "anchor-api-key",
            id_at: "/data/id",
            url_at: "/data/cdp_url",
            // Its own default is stated as both 20 minutes and 3 hours, which a lost session would cost.
            defaults: json!({ "session": { "timeout": { "max_duration": 20 } } }),
            ..usual
        },
        Provider::Cdp => return None,
    })
}

impl Api {
    /// Nothing for a plain address, which has no API.
    pub fn of(name: &str, browser: &RemoteBrowser) -> Result<Option<Self>, Invalid> {
        let Some(shape) = shape(browser.provider) else { return Ok(None) };
        let key = match &browser.key {
            Some(key) => key.value()?,
            None => Setting::Env(shape.key_variable.into()).value().map_err(|_| {
                let variable = shape.key_variable;
                Invalid::new(format!(
                    "the browser `{name}` has no key: set {variable}, or its `key`"
                ))
            })?,
        };
        if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Invalid::new(format!(
                "the key of the browser `{name}` holds a space or the like"
            )));
        }
        let base = browser.url.as_ref().map_or(Ok(shape.base.into()), Setting::value)?;
        let (mut params, mut secrets) = (shape.defaults.clone(), Secrets::default());
        overlay(&mut params, browser.params()?);
        browser.looked_up().iter().chain([&key]).for_each(|value| secrets.add("key", value, None));
        let base = base.trim_end_matches('/').into();
        Ok(Some(Self { provider: browser.provider, shape, base, key, params, secrets }))
    }

    /// Gives the session's id, and its address if it has one. It is asked once: after a lost answer,
    /// a second create would leave a browser running that nobody knows of.
    pub async fn create(&self, client: &Client) -> Result<(String, Result<Url>)> {
        let request = self.request(client, Method::POST, "").json(&self.params);
        let answer: Value = match self.send(request.timeout(CREATE_DEADLINE)).await? {
            (status, text) if status.is_success() => {
                serde_json::from_str(&text).unwrap_or_default()
            }
            (status, text) => bail!(self.refusal(status, &text)),
        };
        let text = |pointer| answer.pointer(pointer).and_then(Value::as_str);
        let id = text(self.shape.id_at).context("its answer names no session")?;
        let url = text(self.shape.url_at).and_then(|url| Url::parse(url).ok()).map(|mut url| {
            let more = match self.provider {
                Provider::Steel => Some(("apiKey", self.key.as_str())),
                Provider::Hyperbrowser => Some(("keepAlive", "true")),
                _ => None,
            };
            if let Some((name, value)) = more {
                url.query_pairs_mut().append_pair(name, value);
            }
            url
        });
        Ok((id.to_owned(), url.context("its answer has no address for the browser")))
    }

    pub async fn release(&self, client: &Client, id: &str) -> Result<()> {
        let (method, ending, body) = &self.shape.release;
        let request =
            self.request(client, method.clone(), &format!("/{}{ending}", path_segment(id)));
        let request = body.iter().fold(request, RequestBuilder::json).timeout(RELEASE_DEADLINE);
        let (status, text) = self.send(request).await?;
        // These say that it has ended already.
        match status.is_success() || [400, 404, 409, 410].contains(&status.as_u16()) {
            true => Ok(()),
            false => Err(self.refusal(status, &text)),
        }
    }

    fn request(&self, client: &Client, method: Method, below: &str) -> RequestBuilder {
        let request =
            client.request(method, format!("{}{}{below}", self.base, self.shape.sessions));
        match self.shape.key_header {
            "authorization" => request.bearer_auth(&self.key),
            header => request.header(header, &self.key),
        }
    }

    async fn send(&self, request: RequestBuilder) -> Result<(StatusCode, String)> {
        let response = request.send().await.map_err(reqwest::Error::without_url)?;
        Ok((response.status(), response.text().await.map_err(reqwest::Error::without_url)?))
    }

    /// An address in it may lead to a browser, and is left out.
    fn refusal(&self, status: StatusCode, text: &str) -> anyhow::Error {
        static ADDRESS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"\b(ws|http)s?:[^\s"]+"#).expect("a valid pattern"));
        let text = self.secrets.redact(&ADDRESS.replace_all(text, "[address]"));
        let remedy = if status == StatusCode::UNAUTHORIZED { "; check its key" } else { "" };
        anyhow!("it answered {status}: {}{remedy}", clip(&squash(&text), 300))
    }
}

fn overlay(under: &mut Value, over: Value) {
    match (under, over) {
        (Value::Object(under), Value::Object(over)) => {
            for (key, value) in over {
                overlay(under.entry(key).or_insert(Value::Null), value);
            }
        }
        (under, over) => *under = over,
    }
}
