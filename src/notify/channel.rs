//! Posts to a channel. Its address and keys are secrets, so no error shows one.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::Utc;
use hmac::{Hmac, Mac};
use reqwest::Client;
use reqwest::header::{AUTHORIZATION, HeaderMap, RETRY_AFTER};
use sha2::Sha256;
use url::Url;

use super::{Message, SendError, chat, payload};
use crate::config::{BodyTemplate, Channel, Service, Setting};
use crate::secret::Secrets;
use crate::text::{clip, squash};

const PAGERDUTY: &str = "https://events.pagerduty.com/v2/enqueue";
const TELEGRAM: &str = "https://api.telegram.org";

pub struct Endpoint {
    url: Url,
    /// Those of the settings, which may hold keys.
    headers: HeaderMap,
    dialect: Dialect,
}

enum Dialect {
    Slack,
    Teams,
    Discord,
    Ntfy,
    Telegram { chat: String },
    Webhook { key: Option<Vec<u8>>, body: Option<BodyTemplate> },
    Pagerduty { routing_key: String },
}

impl Endpoint {
    pub fn new(channel: &Channel) -> Result<Self> {
        let value = |setting: &Option<Setting>| setting.as_ref().map(Setting::value).transpose();
        let usual =
            if let Service::Pagerduty { .. } = channel.service { PAGERDUTY } else { TELEGRAM };
        let url = Url::parse(value(&channel.url)?.as_deref().unwrap_or(usual)).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.context("`url` does not start with https:// or http://")?;
        let mut headers = Vec::new();
        let dialect = match &channel.service {
            Service::Slack => Dialect::Slack,
            Service::Teams => Dialect::Teams,
            Service::Discord => {
                // Or else it answers that all is well before it has tried to post.
                if url.query_pairs().all(|(name, _)| name != "wait") {
                    url.query_pairs_mut().append_pair("wait", "true");
                }
                Dialect::Discord
            }
            Service::Ntfy { token } => {
                ensure!(url.path() != "/", "`url` has to end in the topic's name");
                headers.extend(value(token)?.map(|it| (AUTHORIZATION, format!("Bearer {it}"))));
                Dialect::Ntfy
            }
            Service::Telegram { token, chat_id } => {
                let in_url = url.query_pairs().find(|(name, _)| name == "chat_id");
                let chat = value(chat_id)?.or(in_url.map(|(_, chat)| chat.into_owned()));
                let bot = value(token)?.map(|token| format!("/bot{token}")).unwrap_or_default();
                let base = url.path().trim_end_matches('/').trim_end_matches("/sendMessage");
                url.set_path(&format!("{base}{bot}/sendMessage"));
                Dialect::Telegram { chat: chat.context("`chat_id` is missing")? }
            }
            Service::Webhook { secret, body, headers: own } => {
                for (name, value) in own {
                    headers.push((name.clone(), value.value()?));
                }
                let key = value(secret)?.map(|secret| signing_key(&secret)).transpose()?;
                Dialect::Webhook { key, body: body.clone() }
            }
            Service::Pagerduty { routing_key } => {
                Dialect::Pagerduty { routing_key: routing_key.value()? }
            }
        };
        let typed = |(name, value): (_, String)| Some((name, value.parse().ok()?));
        let headers = headers.into_iter().map(typed).collect::<Option<_>>();
        Ok(Self {
            url,
            headers: headers.context("a header or token is not one line of text")?,
            dialect,
        })
    }

    pub async fn send(
        &self,
        client: &Client,
        id: &str,
        message: &Message,
    ) -> Result<(), SendError> {
        let (headers, body) = self.content(id, message).map_err(SendError::Permanent)?;
        let request = client.post(self.url.clone());
        let request = headers.into_iter().fold(request, |it, (name, value)| it.header(name, value));
        let request = request.headers(self.headers.clone());
        let sent = request.body(body).send().await;
        let mut reply = sent.map_err(|it| SendError::Transient(it.without_url().into(), None))?;
        let status = reply.status();
        if status.is_success() {
            return Ok(());
        }
        let wait = reply.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
        let wait = wait.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let said = reply.chunk().await.ok().flatten().unwrap_or_default();
        let said = String::from_utf8_lossy(&said);
        let error = anyhow!("it answered {status}: {}", self.redact(&said));
        // PagerDuty answers a malformed key with 400, and Telegram a wrong chat.
        let said = said.to_lowercase().replace('_', " ");
        let is_about_key = ["routing key", "chat not found", "group chat was upgraded"]
            .iter()
            .any(|words| said.contains(words));
        Err(match status.as_u16() {
            400 | 413 | 422 if !is_about_key => SendError::Permanent(error),
            // A wrong address or key is corrected in the settings, and then the message can still go.
            _ => SendError::Transient(error, wait),
        })
    }

    /// Any answer from its server will do.
    pub async fn reach(&self, client: &Client) -> Result<()> {
        client.head(self.url.join("/")?).send().await.map_err(reqwest::Error::without_url)?;
        Ok(())
    }

    /// The request's headers and body.
    fn content(&self, id: &str, message: &Message) -> Result<(Vec<(&str, String)>, String)> {
        let body = match (&self.dialect, message) {
            (Dialect::Webhook { .. }, Message::Outputs { run, .. }) => run.clone(),
            (_, Message::Outputs { .. }) => bail!("only a webhook takes outputs"),
            (dialect, Message::Alert { alert, .. }) => match dialect {
                Dialect::Ntfy => return Ok(chat::ntfy(alert)),
                Dialect::Slack => payload::slack(alert),
                Dialect::Teams => chat::teams(alert),
                Dialect::Discord => chat::discord(alert),
                Dialect::Telegram { chat } => chat::telegram(alert, chat),
                Dialect::Pagerduty { routing_key } => payload::pagerduty(alert, routing_key),
                Dialect::Webhook { body: None, .. } => payload::webhook(alert),
                Dialect::Webhook { body: Some(body), .. } => payload::templated(alert, body)?,
            },
        };
        let (mut headers, body) =
            (vec![("content-type", "application/json".into())], body.to_string());
        if let Dialect::Webhook { key, .. } = &self.dialect {
            let time = Utc::now().timestamp();
            headers.extend([("webhook-id", id.into()), ("webhook-timestamp", time.to_string())]);
            let signed = key.as_ref().map(|key| signature(key, id, time, &body));
            headers.extend(signed.map(|signed| ("webhook-signature", signed)));
        }
        Ok((headers, body))
    }

    /// An error page may repeat the request.
    fn redact(&self, text: &str) -> String {
        let key = match &self.dialect {
            Dialect::Pagerduty { routing_key } => Some(routing_key.as_str()),
            _ => None,
        };
        let mut secrets = Secrets::default();
        let headers = self.headers.values().map(|value| value.to_str().ok());
        let long_parts = self.url.path().split('/').filter(|part| part.len() >= 16);
        let long_parts = long_parts.map(|part| part.strip_prefix("bot").or(Some(part)));
        let all = [Some(self.url.path()), self.url.query(), key].into_iter().chain(headers);
        for secret in all.chain(long_parts).flatten().filter(|secret| secret.len() > 1) {
            secrets.add("channel", secret, None);
        }
        clip(&secrets.redact(&squash(text)).replace("[secret:channel]", "…"), 200)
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
