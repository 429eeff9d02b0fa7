//! Posts to Slack, a webhook or PagerDuty. Their addresses are secrets, so no error shows one.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::Utc;
use hmac::{Hmac, Mac};
use reqwest::Client;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use serde_json::Value;
use sha2::Sha256;
use url::Url;

use super::{Message, SendError, payload};
use crate::config::{Channel, Setting};
use crate::text::{clip, squash};

const PAGERDUTY: &str = "https://events.pagerduty.com/v2/enqueue";

pub struct Endpoint {
    url: Url,
    dialect: Dialect,
}

enum Dialect {
    Slack,
    Webhook { key: Option<Vec<u8>> },
    Pagerduty { routing_key: String },
}

impl Endpoint {
    pub fn new(channel: &Channel) -> Result<Self> {
        let value = |setting: &Option<Setting>| setting.as_ref().map(Setting::value).transpose();
        let (url, dialect) = match channel {
            Channel::Slack { url } => (url.value()?, Dialect::Slack),
            Channel::Webhook { url, secret } => {
                let key = value(secret)?.map(|secret| signing_key(&secret)).transpose()?;
                (url.value()?, Dialect::Webhook { key })
            }
            Channel::Pagerduty { url, routing_key } => (
                value(url)?.unwrap_or_else(|| PAGERDUTY.into()),
                Dialect::Pagerduty { routing_key: routing_key.value()? },
            ),
        };
        let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        Ok(Self { url: url.context("`url` does not start with https:// or http://")?, dialect })
    }

    pub async fn send(
        &self,
        client: &Client,
        id: &str,
        message: &Message,
    ) -> Result<(), SendError> {
        let body = self.payload(message).map_err(SendError::Permanent)?.to_string();
        let mut request = client.post(self.url.clone()).header(CONTENT_TYPE, "application/json");
        if let Dialect::Webhook { key } = &self.dialect {
            let time = Utc::now().timestamp();
            request = request.header("webhook-id", id).header("webhook-timestamp", time);
            if let Some(key) = key {
                request = request.header("webhook-signature", signature(key, id, time, &body));
            }
        }
        let sent = request.body(body).send().await;
        let mut reply = sent.map_err(|it| SendError::Transient(it.without_url().into(), None))?;
        let status = reply.status();
        if status.is_success() {
            return Ok(());
        }
        let wait = reply.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
        let said = reply.chunk().await.ok().flatten().unwrap_or_default();
        let said = String::from_utf8_lossy(&said);
        let error = anyhow!("it answered {status}: {}", self.redact(&said));
        // PagerDuty answers a malformed key with 400.
        let is_about_key = said.to_lowercase().replace('_', " ").contains("routing key");
        Err(match status.as_u16() {
            400 | 413 | 422 if !is_about_key => SendError::Permanent(error),
            // A wrong address or key is corrected in the settings, and then the message can still go.
            _ => SendError::Transient(error, wait.map(Duration::from_secs)),
        })
    }

    /// Any answer from its server will do.
    pub async fn reach(&self, client: &Client) -> Result<()> {
        client.head(self.url.join("/")?).send().await.map_err(reqwest::Error::without_url)?;
        Ok(())
    }

    fn payload(&self, message: &Message) -> Result<Value> {
        Ok(match (&self.dialect, message) {
            (Dialect::Slack, Message::Alert { alert, .. }) => payload::slack(alert),
            (Dialect::Pagerduty { routing_key }, Message::Alert { alert, .. }) => {
                payload::pagerduty(alert, routing_key)
            }
            (Dialect::Webhook { .. }, Message::Alert { alert, .. }) => payload::webhook(alert),
            (Dialect::Webhook { .. }, Message::Outputs { run, .. }) => run.clone(),
            (_, Message::Outputs { .. }) => anyhow::bail!("only a webhook takes outputs"),
        })
    }

    /// An error page may repeat the request.
    fn redact(&self, text: &str) -> String {
        let key = match &self.dialect {
            Dialect::Pagerduty { routing_key } => Some(routing_key.as_str()),
            _ => None,
        };
        let secrets = [Some(self.url.path()), self.url.query(), key].into_iter().flatten();
        let secrets = secrets.filter(|secret| secret.len() > 1);
        clip(&secrets.fold(squash(text), |text, secret| text.replace(secret, "…")), 200)
    }
}

fn signing_key(secret: &str) -> Result<Vec<u8>> {
    let Some(encoded) = secret.strip_prefix("whsec_") else { return Ok(secret.into()) };
    BASE64_STANDARD.decode(encoded).ok().context("`secret` is not base64 after its whsec_")
}

/// As the Standard Webhooks specification has it.
fn signature(key: &[u8], id: &str, time: i64, body: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    let code = mac.chain_update(format!("{id}.{time}.{body}")).finalize().into_bytes();
    format!("v1,{}", BASE64_STANDARD.encode(code))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signature_is_that_of_the_reference_library() {
        let key = signing_key("whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3").unwrap();
        assert_eq!(
            signature(&key, "msg_1", 1_700_000_000, r#"{"a":1}"#),
            "v1,WUgAXU8H0NQ1/7M+TtMwKma2b74a3/TCgekiM3YUdN8="
        );
    }
}
