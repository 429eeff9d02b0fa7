//! Cookies and storage, where replicas share them.

use anyhow::Result;

use super::Store;

impl Store {
    pub async fn session(&self, name: &str) -> Result<Option<String>> {
        let query = sqlx::query_scalar(include_str!("sql/postgres/select_session.sql")).bind(name);
        Ok(query.fetch_optional(&self.pool).await?)
    }

    pub async fn save_session(&self, name: &str, data: &str) -> Result<()> {
        let upsert = sqlx::query(include_str!("sql/postgres/upsert_session.sql"));
        self.write(upsert.bind(name).bind(data)).await.map(drop)
    }
}
