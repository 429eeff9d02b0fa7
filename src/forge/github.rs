//! GitHub and GitHub Enterprise, through octocrab.

use anyhow::{Context, Result, anyhow};
use octocrab::Octocrab;
use octocrab::service::middleware::retry::RetryConfig;
use reqwest::Method;
use reqwest::header::ACCEPT;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::OnceCell;
use url::Url;

use super::{Credential, Pull};

pub(super) struct Github {
    client: Octocrab,
    /// For an app, whose own client can do no more than find this one.
    installation: Option<OnceCell<Octocrab>>,
    owner: String,
    name: String,
}

#[derive(Deserialize)]
struct Installation {
    id: u64,
}

impl Github {
    pub(super) fn new(
        api_url: &Url,
        owner: &str,
        name: &str,
        credential: &Credential,
    ) -> Result<Self> {
        let builder = Octocrab::builder()
            .base_uri(api_url.as_str())
            .context("the GitHub API's URL is not usable")?
            .add_header(ACCEPT, "application/vnd.github+json".into())
            // The default repeats a failed POST at once, three times.
            .add_retry_config(RetryConfig::None);
        let (builder, installation) = match credential {
            Credential::Token(token) => (builder.personal_token(token.clone()), None),
            Credential::App { id, key } => {
                let builder = builder.app_from_rsa_pem((*id).into(), key.expose_secret()).ok();
                (builder.context("`repo.app.key` is not an RSA key in PEM")?, Some(OnceCell::new()))
            }
        };
        let client = builder.build().context("cannot set up the GitHub client")?;
        Ok(Self { client, installation, owner: owner.into(), name: name.into() })
    }

    /// The client renews it before it expires.
    pub(super) async fn installation_token(&self) -> Result<SecretString> {
        self.client().await?.installation_token().await.map_err(explain)
    }

    async fn client(&self) -> Result<&Octocrab> {
        let Some(installation) = &self.installation else { return Ok(&self.client) };
        let find = || async {
            let route = format!("/repos/{}/{}/installation", self.owner, self.name);
            let found = self.client.get(route, None::<&()>).await.map_err(explain);
            let Installation { id } = found.context("cannot find the app's installation")?;
            anyhow::Ok(self.client.installation(id.into())?)
        };
        installation.get_or_try_init(find).await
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
        let client = self.client().await?;
        let reply = match method {
            Method::GET => client.get(route, None::<&()>).await,
            Method::POST => client.post(route, body.as_ref()).await,
            Method::PATCH => client.patch(route, body.as_ref()).await,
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
