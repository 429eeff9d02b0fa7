//! Tells people and programs: what a notice says, and the mail and channels that carry it.

mod alert;
mod channel;
mod chat;
mod concern;
mod mailer;
mod payload;
#[cfg(test)]
mod tests;
mod warning;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

pub use alert::{Alert, Kind, Peers, Subject};
use anyhow::{Context, Result, anyhow};
use channel::Endpoint;
pub use concern::Concern;
use mailer::Mailer;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config::Settings;

/// With the longest pause of the first hour, this makes a try at least once a minute.
const SEND_DEADLINE: Duration = Duration::from_secs(20);

pub struct Notifier {
    mailer: Mailer,
    channels: BTreeMap<String, Endpoint>,
    client: reqwest::Client,
    undelivered: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Destination {
    /// One mailbox. With none, the mail is kept in the state folder.
    Mail(Option<String>),
    Channel(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Message {
    Alert { to: Destination, alert: Box<Alert> },
    Outputs { channel: String, run: Value },
}

pub enum SendError {
    /// With how long the other side asks us to wait.
    Transient(anyhow::Error, Option<Duration>),
    /// This very message will never be taken.
    Permanent(anyhow::Error),
    /// The settings lack it.
    NoChannel(anyhow::Error),
}

impl Destination {
    /// Each mailbox has its own, so that a bad address costs the others nothing.
    pub fn all(email: Option<&str>, channels: &[String]) -> Vec<Self> {
        let mailboxes = email.and_then(|list| list.parse::<lettre::message::Mailboxes>().ok());
        let mails = mailboxes.into_iter().flatten().map(|it| Self::Mail(Some(it.to_string())));
        mails.chain(channels.iter().cloned().map(Self::Channel)).collect()
    }
}

impl Message {
    /// Nothing for what only a program needs to hear, if a person is addressed.
    pub fn alert(to: &Destination, alert: &Alert) -> Option<Self> {
        let is_mail = matches!(to, Destination::Mail(_));
        let screenshot = alert.screenshot.clone().filter(|_| is_mail);
        let alert = Box::new(Alert { screenshot, ..alert.clone() });
        (!is_mail || alert.kind != Kind::Acknowledged)
            .then(|| Self::Alert { to: to.clone(), alert })
    }

    /// Outputs queue apart from alerts, which must not wait behind them.
    pub fn queue(&self) -> String {
        match self {
            Self::Alert { to, .. } => to.to_string(),
            Self::Outputs { channel, .. } => format!("outputs {channel}"),
        }
    }
}

impl Notifier {
    /// Looks up every address and key, and sends nothing.
    pub fn new(settings: &Settings) -> Result<Self> {
        let endpoint = |(name, channel): (&String, _)| {
            let endpoint = Endpoint::new(channel).with_context(|| format!("channel `{name}`"))?;
            anyhow::Ok((name.clone(), endpoint))
        };
        Ok(Self {
            mailer: Mailer::new(&settings.email, settings.state.join("mail"))?,
            channels: settings.channels.iter().map(endpoint).collect::<Result<_>>()?,
            // A redirect would turn the POST into a GET, and its answer into a false receipt.
            client: reqwest::Client::builder()
                .user_agent(concat!("skillwatch/", env!("CARGO_PKG_VERSION")))
                .redirect(reqwest::redirect::Policy::none())
                .build()?,
            undelivered: settings.state.join("undelivered"),
        })
    }

    /// `id` is the same for each try, so that a receiver can tell a repeat.
    pub async fn send(&self, id: &str, message: &Message) -> Result<(), SendError> {
        let sending = async {
            let name = match message {
                Message::Alert { to: Destination::Mail(to), alert } => {
                    return self.mailer.send(id, to.as_deref(), alert).await;
                }
                Message::Alert { to: Destination::Channel(name), .. }
                | Message::Outputs { channel: name, .. } => name,
            };
            let gone = || SendError::NoChannel(anyhow!("the settings have no channel `{name}`"));
            self.channels.get(name).ok_or_else(gone)?.send(&self.client, id, message).await
        };
        let late = |_| SendError::Transient(anyhow!("there was no answer in time"), None);
        tokio::time::timeout(SEND_DEADLINE, sending).await.map_err(late)?
    }

    /// Writes a message that was refused to the state folder.
    pub fn keep(&self, id: &str, message: &Message) -> Result<()> {
        if let Message::Alert { to: Destination::Mail(to), alert } = message {
            return self.mailer.keep(id, to.as_deref(), alert);
        }
        std::fs::create_dir_all(&self.undelivered)?;
        let file = self.undelivered.join(format!("{id}.json"));
        Ok(std::fs::write(file, serde_json::to_vec_pretty(message)?)?)
    }

    /// Connects, and signs in to a mail server, without telling anybody anything.
    pub async fn reach(&self, to: &Destination) -> Result<()> {
        let reaching = async {
            match to {
                Destination::Mail(_) => self.mailer.reach().await,
                Destination::Channel(name) => self.channels[name].reach(&self.client).await,
            }
        };
        tokio::time::timeout(SEND_DEADLINE, reaching)
            .await
            .context("there was no answer in time")?
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Mail(to) => write!(f, "mail {}", to.as_deref().unwrap_or("nobody")),
            Self::Channel(name) => write!(f, "channel {name}"),
        }
    }
}
