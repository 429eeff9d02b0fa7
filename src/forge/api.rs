//! One request to a forge's REST API.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use chrono::{DateTime, TimeDelta, Utc};
use reqwest::header::{ACCEPT, HeaderMap, LOCATION};
use reqwest::{Client, Method, Response, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::Kind;

const DEADLINE: Duration = Duration::from_secs(30);
const MOST_REDIRECTS: usize = 3;
/// GitHub's limits are by the hour.
const LONGEST_PAUSE: TimeDelta = TimeDelta::hours(1);

pub(super) struct Api {
    pub kind: Kind,
    root: String,
    client: Client,
    /// GitHub may ban a client that goes on asking.
    paused_until: Mutex<Option<DateTime<Utc>>>,
    was_redirected: AtomicBool,
}

impl Api {
    pub fn new(kind: Kind, root: &Url) -> Result<Self> {
        // The client's own way with a redirect would turn a POST into a GET.
        let client = Client::builder()
            .user_agent(concat!("skillwatch/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .timeout(DEADLINE)
            .build()
            .with_context(|| format!("cannot set up the {kind} client"))?;
        let (root, (paused_until, was_redirected)) =
            (root.as_str().trim_end_matches('/').into(), Default::default());
        Ok(Self { kind, root, client, paused_until, was_redirected })
    }

    /// Since this was last asked. It means that the repository has been renamed or transferred.
    pub fn was_redirected(&self) -> bool {
        self.was_redirected.swap(false, Ordering::Relaxed)
    }

    /// It is never repeated. `path` is below the API's root.
    pub async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        token: &SecretString,
        body: Option<Value>,
    ) -> Result<T> {
        let kind = self.kind;
        let paused_until = *self.paused_until.lock().expect("no panic holds this lock");
        if let Some(until) = paused_until.filter(|until| *until > Utc::now()) {
            bail!("{kind}'s rate limit has been reached, until {}", until.format("%H:%M:%S UTC"));
        }
        let reply = self.follow(method, path, token, body).await?;
        let status = reply.status();
        if matches!(status, StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS) {
            *self.paused_until.lock().expect("no panic holds this lock") =
                end_of_limit(reply.headers(), Utc::now());
        }
        let text = reply.text().await.with_context(|| format!("{kind}'s answer was cut short"))?;
        ensure!(status.is_success(), "{kind} answered {status}: {}", reason(&text));
        serde_json::from_str(&text)
            .with_context(|| format!("the answer is not from {kind}'s API; check `api_url`"))
    }

    async fn follow(
        &self,
        method: Method,
        path: &str,
        token: &SecretString,
        body: Option<Value>,
    ) -> Result<Response> {
        let mut url = Url::parse(&format!("{}/{path}", self.root))?;
        for _ in 0..=MOST_REDIRECTS {
            let mut request =
                self.client.request(method.clone(), url.clone()).bearer_auth(token.expose_secret());
            if self.kind == Kind::Github {
                request = request
                    .header(ACCEPT, "application/vnd.github+json")
                    .header("x-github-api-version", "2022-11-28");
            }
            let request = body.iter().fold(request, |request, body| request.json(body));
            let reply =
                request.send().await.with_context(|| format!("cannot reach {}", self.kind))?;
            let to = reply.headers().get(LOCATION).filter(|_| reply.status().is_redirection());
            let Some(to) = to else { return Ok(reply) };
            let to = url.join(to.to_str()?)?;
            ensure!(
                to.origin() == url.origin(),
                "the API redirects to {}, where the token is not sent: set `repo.api_url`",
                to.origin().ascii_serialization()
            );
            self.was_redirected.store(true, Ordering::Relaxed);
            url = to;
        }
        bail!("the API redirects in a circle")
    }
}

fn end_of_limit(headers: &HeaderMap, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.parse::<i64>().ok();
    let seconds = match (number("retry-after"), number("x-ratelimit-remaining")) {
        (Some(seconds), _) => seconds,
        (None, Some(0)) => number("x-ratelimit-reset")?.saturating_sub(now.timestamp()),
        _ => return None,
    };
    Some(now + TimeDelta::seconds(seconds.clamp(0, LONGEST_PAUSE.num_seconds())))
}

/// GitHub often puts the reason in `errors`, below a `message` of just "Validation Failed".
fn reason(answer: &str) -> String {
    let refusal: Value = serde_json::from_str(answer).unwrap_or_default();
    let details = refusal["errors"].as_array().into_iter().flatten().map(|detail| {
        detail["message"].as_str().or(detail.as_str()).map_or(detail.to_string(), String::from)
    });
    let message = refusal["message"].as_str().unwrap_or(answer).trim().to_owned();
    [message].into_iter().chain(details).collect::<Vec<_>>().join("; ")
}
