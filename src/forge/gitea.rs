//! Gitea, through its REST API.

use anyhow::{Context, Result, bail};
use reqwest::Method;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::Pull;

pub(super) struct Gitea {
    client: reqwest::Client,
    repository_url: String,
    token: SecretString,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

impl Gitea {
    pub(super) fn new(
        api_url: &Url,
        owner: &str,
        name: &str,
        token: &SecretString,
    ) -> Result<Self> {
        let client = reqwest::Client::builder()
            .user_agent(concat!("skillwatch/", env!("CARGO_PKG_VERSION")))
            .build()
            .context("cannot set up the Gitea client")?;
        let root = api_url.as_str().trim_end_matches('/');
        let repository_url = format!("{root}/repos/{owner}/{name}");
        Ok(Self { client, repository_url, token: token.clone() })
    }

    /// Reads every page: the list cannot be filtered by branch, and the route that takes a branch
    /// may answer with a pull request that was closed long ago.
    pub(super) async fn find_open(&self, head: &str) -> Result<Option<Pull>> {
        let ours = |pull: &Pull| pull.head.name == head && pull.head.repo_id == pull.base.repo_id;
        // A server may cap pages below our limit, so only an empty one is surely the last.
        for page in 1_u32.. {
            let route = format!("pulls?state=open&limit=50&page={page}");
            let open: Vec<Pull> = self.send(Method::GET, &route, None).await?;
            if open.is_empty() {
                break;
            }
            if let Some(pull) = open.into_iter().find(ours) {
                return Ok(Some(pull));
            }
        }
        Ok(None)
    }

    pub(super) async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        route: &str,
        body: Option<Value>,
    ) -> Result<T> {
        let url = format!("{}/{route}", self.repository_url);
        let mut request = self.client.request(method, url).bearer_auth(self.token.expose_secret());
        if let Some(body) = &body {
            request = request.json(body);
        }
        let reply = request.send().await.context("cannot reach Gitea")?;
        let status = reply.status();
        let text = reply.text().await.context("Gitea's answer was cut short")?;
        if !status.is_success() {
            let refusal = serde_json::from_str::<Refusal>(&text);
            bail!("Gitea answered {status}: {}", refusal.map_or(text, |it| it.message).trim());
        }
        serde_json::from_str(&text).context("the answer is not from Gitea's API; check `api_url`")
    }
}
