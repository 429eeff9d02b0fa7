//! That each person hears each warning about a certificate once, however many monitors see it.

use std::time::Duration;

use anyhow::Result;
use chrono::Utc;

use super::Store;
use super::outbox::enqueue;
use crate::notify::Message;
use crate::run::Certificate;

impl Store {
    /// Owes those of the messages whose recipients have had neither this warning nor a later one.
    pub async fn warn_of_expiry(
        &self,
        certificate: &Certificate,
        stage: Duration,
        messages: Vec<Message>,
    ) -> Result<()> {
        let (mut transaction, mut owed) = (self.begin().await?, Vec::new());
        for message in messages {
            let note = sqlx::query(
                "INSERT INTO certificate_notices (host, expires_at, stage, queue) SELECT $1, $2, \
                 $3, $4 WHERE NOT EXISTS (SELECT 1 FROM certificate_notices WHERE host = $1 AND \
                 expires_at = $2 AND stage <= $3 AND queue = $4) ON CONFLICT DO NOTHING",
            );
            let note = note.bind(&certificate.host).bind(certificate.expires.timestamp_millis());
            let note = note.bind(stage.as_secs().cast_signed()).bind(message.queue());
            let is_news = note.execute(&mut *transaction).await?.rows_affected() == 1;
            owed.extend(is_news.then_some(message));
        }
        enqueue(&mut transaction, owed, Utc::now()).await?;
        Ok(transaction.commit().await?)
    }
}
