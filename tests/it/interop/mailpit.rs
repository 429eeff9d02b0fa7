//! A real SMTP server that keeps what it gets.

use serde_json::Value;
use tokio::process::Command;

use super::outside;
use crate::support::{Mail, Server, eventually, free_port};

pub struct Mailpit {
    /// As in `smtp://127.0.0.1:40001`.
    pub smtp_url: String,
    server: Server,
}

impl Mailpit {
    pub async fn start() -> Self {
        Self::start_with(&[]).await
    }

    pub async fn start_with(flags: &[String]) -> Self {
        let mut command = Command::new(outside("mailpit").await);
        command.args(flags);
        let (smtp, http) = (free_port(), free_port());
        command.args(["--database=mail.db", "--disable-version-check", "--smtp-disable-rdns"]);
        command.args([format!("--smtp=127.0.0.1:{smtp}"), format!("--listen=127.0.0.1:{http}")]);
        let server = Server::start(command, http).await;
        Self { smtp_url: format!("smtp://127.0.0.1:{smtp}"), server }
    }

    /// Waits for a mail whose subject or text holds these words.
    pub async fn mail(&self, words: &str) -> Mail {
        eventually(&format!("a mail with {words:?}"), async || {
            self.mails().await.into_iter().find(|mail| mail.says(words))
        })
        .await
    }

    async fn mails(&self) -> Vec<Mail> {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let mut mails = Vec::new();
        for summary in self.get("messages").await["messages"].as_array().unwrap() {
            let mail = self.get(&format!("message/{}", text(&summary["ID"]))).await;
            let to = text(&mail["To"][0]["Address"]);
            mails.push(Mail {
                to,
                subject: text(&mail["Subject"]),
                text: text(&mail["Text"]),
                ..Mail::default()
            });
        }
        mails
    }

    async fn get(&self, route: &str) -> Value {
        let reply = reqwest::get(format!("{}/api/v1/{route}", self.server.url)).await.unwrap();
        reply.error_for_status().unwrap().json().await.unwrap()
    }
}
