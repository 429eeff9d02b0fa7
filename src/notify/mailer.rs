//! Sends mail by SMTP, or writes it to `.eml` files where there is no server or no recipient.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::message::{Attachment, Mailbox, MultiPart, SinglePart};
use lettre::transport::smtp::{self, extension::ClientId};
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use url::Url;

use super::{Alert, SendError};
use crate::config::{Email, Setting};

pub struct Mailer {
    smtp: Option<AsyncSmtpTransport<Tokio1Executor>>,
    from: Mailbox,
    folder: PathBuf,
}

impl Mailer {
    pub fn new(email: &Email, folder: PathBuf) -> Result<Self> {
        let value = |setting: &Option<Setting>| setting.as_ref().map(Setting::value).transpose();
        let from = value(&email.from)?.unwrap_or_else(|| "skillwatch@localhost".into());
        let from: Mailbox = from.parse().context("`email.from` is not a mail address")?;
        let smtp = value(&email.smtp)?
            .map(|address| transport(&address, from.email.domain()))
            .transpose()
            .context("`email.smtp` is not an address such as smtps://user:password@mail.example")?;
        Ok(Self { smtp, from, folder })
    }

    pub async fn send(&self, id: &str, to: Option<&str>, alert: &Alert) -> Result<(), SendError> {
        let Some(smtp) = self.smtp.as_ref().filter(|_| to.is_some()) else {
            return self.keep(id, to, alert).map_err(|error| SendError::Transient(error, None));
        };
        match smtp.send(self.message(id, to, alert).map_err(SendError::Permanent)?).await {
            Ok(_) => Ok(()),
            // A refused login is corrected in the settings, and then the mail can still go.
            Err(error)
                if error.status().is_some_and(|code| u16::from(code) >= 550)
                    && !refuses_passwords(&error) =>
            {
                Err(SendError::Permanent(error.into()))
            }
            Err(error) => Err(SendError::Transient(explain(error), None)),
        }
    }

    pub async fn reach(&self) -> Result<()> {
        let Some(smtp) = &self.smtp else { return Ok(()) };
        ensure!(smtp.test_connection().await.map_err(explain)?, "the mail server hung up");
        Ok(())
    }

    /// Writes it to a file, whole or not at all.
    pub fn keep(&self, id: &str, to: Option<&str>, alert: &Alert) -> Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(self.folder.join(".."))?;
        draft.write_all(&self.message(id, to, alert)?.formatted())?;
        Ok(draft.persist(self.folder.join(format!("{id}.eml"))).map(drop)?)
    }

    fn message(&self, id: &str, to: Option<&str>, alert: &Alert) -> Result<Message> {
        let domain = self.from.email.domain();
        let first =
            format!("<incident-{}@{domain}>", alert.mail_thread.as_ref().unwrap_or(&alert.thread));
        let automatic = HeaderName::new_from_ascii_str("Auto-Submitted");
        let builder = Message::builder()
            .from(self.from.clone())
            .to(to.unwrap_or("nobody@localhost").parse()?)
            .subject(&alert.subject)
            .raw_header(HeaderValue::new(automatic, "auto-generated".into()));
        let builder = match alert.opens_thread && alert.mail_thread.is_none() {
            true => builder.message_id(Some(first)),
            false => builder
                .message_id(Some(format!("<{id}@{domain}>")))
                .in_reply_to(first.clone())
                .references(first),
        };
        let (body, html) = (MultiPart::alternative(), SinglePart::html(alert.html()?));
        let body = body.singlepart(SinglePart::plain(alert.text()));
        let Some(png) = &alert.screenshot else {
            return Ok(builder.multipart(body.singlepart(html))?);
        };
        let picture =
            Attachment::new_inline_with_name("screenshot@skillwatch".into(), "failure.png".into())
                .body(BASE64_STANDARD.decode(png)?, ContentType::parse("image/png")?);
        let illustrated = MultiPart::related().singlepart(html).singlepart(picture);
        Ok(builder.multipart(body.multipart(illustrated))?)
    }
}

/// As Microsoft 365 says it.
fn refuses_passwords(error: &smtp::Error) -> bool {
    ["5.7.30 ", "5.7.139 "].iter().any(|code| error.to_string().contains(code))
}

fn explain(error: smtp::Error) -> anyhow::Error {
    let remedy = "the server takes no passwords: send through a connector or another relay";
    if refuses_passwords(&error) { anyhow::Error::new(error).context(remedy) } else { error.into() }
}

/// A password never travels in the clear, unless to this machine.
fn transport(address: &str, domain: &str) -> Result<AsyncSmtpTransport<Tokio1Executor>> {
    let mut url = Url::parse(address)?;
    let is_local = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
    if url.scheme() == "smtp" && url.password().is_some() && !is_local {
        url.set_query(Some("tls=required"));
    }
    let builder = AsyncSmtpTransport::<Tokio1Executor>::from_url(url.as_str())?;
    // Strict servers refuse a greeting by a bare name, as a pod's is. The address's path may give one.
    let has_full_name = url.path().len() > 1 || ClientId::default().to_string().contains('.');
    let greeting = ClientId::Domain(domain.into());
    Ok(if has_full_name { builder } else { builder.hello_name(greeting) }.build())
}
