//! The mail that a workspace with no SMTP server leaves in its state folder.

use mail_parser::MessageParser;

use super::{Workspace, eventually};

#[derive(Debug, Default)]
pub struct Mail {
    pub to: String,
    pub subject: String,
    pub text: String,
    pub html: String,
    pub id: String,
    pub in_reply_to: Option<String>,
    pub has_screenshot: bool,
}

impl Mail {
    pub fn says(&self, words: &str) -> bool {
        self.subject.contains(words) || self.text.contains(words)
    }
}

impl Workspace {
    pub fn mails(&self) -> Vec<Mail> {
        let entries = std::fs::read_dir(self.path(".skillwatch/mail")).into_iter().flatten();
        entries
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.extension().is_some_and(|extension| extension == "eml"))
            .filter_map(|path| parse(&std::fs::read(path).unwrap()))
            .collect()
    }

    /// Waits for a mail whose subject or text holds these words.
    pub async fn mail(&self, words: &str) -> Mail {
        eventually(&format!("a mail with {words:?}"), async || {
            self.mails().into_iter().find(|mail| mail.says(words))
        })
        .await
    }
}

fn parse(bytes: &[u8]) -> Option<Mail> {
    let message = MessageParser::new().parse(bytes)?;
    Some(Mail {
        to: message.to()?.first()?.address()?.into(),
        subject: message.subject()?.into(),
        text: message.body_text(0)?.replace("\r\n", "\n"),
        html: message.body_html(0)?.into(),
        id: message.message_id()?.into(),
        in_reply_to: message.in_reply_to().as_text().map(str::to_owned),
        has_screenshot: message.parts.iter().any(|part| part.contents().starts_with(b"\x89PNG")),
    })
}
