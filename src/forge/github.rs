//! GitHub and GitHub Enterprise, through octocrab.

use anyhow::{Context, Result, anyhow};
use octocrab::Octocrab;
use octocrab::service::middleware::retry::RetryConfig;
use reqwest::Method;
use reqwest::header::ACCEPT;
use secrecy::SecretString;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::Pull;

pub(super) struct Github {
    client: Octocrab,
    owner: String,
    name: String,
}

impl Github {
    pub(super) fn new(
        api_url: &Url,
        owner: &str,
        name: &str,
        token: &SecretString,
    ) -> Result<Self> {
        let client = Octocrab::builder()
            .base_uri(api_url.as_str())
            .context("the GitHub API's URL is not usable")?
            .personal_token(token.clone())
            .add_header(ACCEPT, "application/vnd.github+json".into())
            // The default repeats a failed POST at once, three times.
            .add_retry_config(RetryConfig::None)
            .build()
            .context("cannot set up the GitHub client")?;
        Ok(Self { client, owner: owner.into(), name: name.into() })
    }

    pub(super) async fn find_open(&self, head: &str) -> Result<Option<Pull>> {
        // Without the owner, GitHub ignores the filter.
        let query = url::form_urlencoded::Serializer::new(String::new())
            .append_pair("state", "open")
            .append_pair("head", &format!("{}:{head}", self.owner))
            .append_pair("per_page", "100")
            .finish();
        let open: Vec<Pull> = self.send(Method::GET, &format!("pulls?{query}"), None).await?;
        Ok(open.into_iter().find(|pull| pull.head.name == head))
    }

    pub(super) async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        route: &str,
        body: Option<Value>,
    ) -> Result<T> {
        let route = format!("/repos/{}/{}/{route}", self.owner, self.name);
        let reply = match method {
            Method::GET => self.client.get(route, None::<&()>).await,
            Method::POST => self.client.post(route, body.as_ref()).await,
            Method::PATCH => self.client.patch(route, body.as_ref()).await,
            other => anyhow::bail!("{other} is not supported"),
        };
        reply.map_err(explain)
    }
}

/// GitHub often puts the reason in `errors`, below a `message` of just "Validation Failed".
fn explain(error: octocrab::Error) -> anyhow::Error {
    match error {
        octocrab::Error::GitHub { source, .. } => {
            let mut message = format!("GitHub answered {}: {}", source.status_code, source.message);
            for detail in source.errors.iter().flatten() {
                let text = detail["message"].as_str().or(detail.as_str());
                message += "; ";
                message += &text.map_or_else(|| detail.to_string(), String::from);
            }
            anyhow!(message)
        }
        // This variant's own text repeats its source's.
        octocrab::Error::Service { source, .. } => {
            anyhow::Error::from_boxed(source).context("cannot reach GitHub")
        }
        other => other.into(),
    }
}
