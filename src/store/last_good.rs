//! The last sound text of each skill's and schedule's files.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Store;

impl Store {
    pub async fn last_good(&self) -> Result<BTreeMap<String, String>> {
        let query = sqlx::query_as("SELECT path, content FROM last_good");
        let rows: Vec<(String, Vec<u8>)> = query.fetch_all(&self.pool).await?;
        rows.into_iter().map(|(path, text)| Ok((path, String::from_utf8(text)?))).collect()
    }

    pub async fn replace_last_good(
        &self,
        old: &BTreeMap<String, String>,
        new: &BTreeMap<String, String>,
    ) -> Result<()> {
        let mut transaction = self.begin().await?;
        for (path, text) in new.iter().filter(|(path, text)| old.get(*path) != Some(text)) {
            let upsert = sqlx::query(
                "INSERT INTO last_good (path, content) VALUES ($1, $2) ON CONFLICT (path) DO UPDATE \
             SET content = excluded.content",
            );
            upsert.bind(path).bind(text.as_bytes()).execute(&mut *transaction).await?;
        }
        for path in old.keys().filter(|path| !new.contains_key(*path)) {
            let delete = sqlx::query("DELETE FROM last_good WHERE path = $1");
            delete.bind(path).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }
}
