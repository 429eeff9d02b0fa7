//! Sends mail by SMTP, or writes it to `.eml` files where there is no server or no recipient.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::message::{Mailbox, Mailboxes};
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use url::Url;

use super::Mail;

const SEND_DEADLINE: Duration = Duration::from_secs(30);

pub struct Mailer {
    smtp: Option<AsyncSmtpTransport<Tokio1Executor>>,
    from: Mailbox,
    folder: PathBuf,
}

pub enum SendError {
    Transient(anyhow::Error),
    /// The server will never take this mail.
    Permanent(anyhow::Error),
}

impl Mailer {
    pub fn new(smtp: Option<&str>, from: Option<&str>, folder: &Path) -> Result<Self> {
        let from = from
            .unwrap_or("skillwatch@localhost")
            .parse()
            .context("`email.from` is not a mail address")?;
        let smtp = smtp
            .map(transport)
            .transpose()
            .context("`email.smtp` is not an address such as smtps://user:password@mail.example")?;
        Ok(Self { smtp, from, folder: folder.to_owned() })
    }

    /// `id` is the same for each try.
    pub async fn send(&self, id: &str, mail: &Mail) -> Result<(), SendError> {
        let message = self.message(id, mail).map_err(SendError::Permanent)?;
        let Some(smtp) = self.smtp.as_ref().filter(|_| mail.to.is_some()) else {
            return self.keep(id, mail).map_err(SendError::Transient);
        };
        match tokio::time::timeout(SEND_DEADLINE, smtp.send(message)).await {
            Ok(Ok(_)) => Ok(()),
            // A refused login (53x) is mended in the settings, and then the mail can still go.
            Ok(Err(error)) if error.status().is_some_and(|code| u16::from(code) >= 550) => {
                Err(SendError::Permanent(error.into()))
            }
            Ok(Err(error)) => Err(SendError::Transient(error.into())),
            Err(_) => Err(SendError::Transient(anyhow!("the mail server did not answer in time"))),
        }
    }

    /// Writes it to a file, whole or not at all.
    pub fn keep(&self, id: &str, mail: &Mail) -> Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let draft = self.folder.with_extension("draft");
        std::fs::write(&draft, self.message(id, mail)?.formatted())?;
        Ok(std::fs::rename(draft, self.folder.join(format!("{id}.eml")))?)
    }

    fn message(&self, id: &str, mail: &Mail) -> Result<Message> {
        let domain = self.from.email.domain();
        let to: Mailboxes = mail.to.as_deref().unwrap_or("nobody@localhost").parse()?;
        let builder = Message::builder()
            .from(self.from.clone())
            .subject(&mail.subject)
            .message_id(Some(format!("<{id}@{domain}>")))
            .references(format!("<incident-{}@{domain}>", mail.thread))
            .raw_header(HeaderValue::new(
                HeaderName::new_from_ascii_str("Auto-Submitted"),
                "auto-generated".into(),
            ))
            .header(ContentType::TEXT_PLAIN);
        Ok(to.into_iter().fold(builder, |builder, to| builder.to(to)).body(mail.text.clone())?)
    }
}

/// A password never travels in the clear, unless to this machine.
fn transport(address: &str) -> Result<AsyncSmtpTransport<Tokio1Executor>> {
    let mut url = Url::parse(address)?;
    let is_local = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
    if url.scheme() == "smtp" && url.password().is_some() && url.query().is_none() && !is_local {
        url.set_query(Some("tls=required"));
    }
    Ok(AsyncSmtpTransport::<Tokio1Executor>::from_url(url.as_str())?.build())
}
