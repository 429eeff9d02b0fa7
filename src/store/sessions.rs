//! Cookies and storage, where replicas share them.

use anyhow::Result;

use super::Store;

impl Store {
    pub async fn session(&self, name: &str) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT data FROM sessions WHERE name = $1").bind(name);
        Ok(query.fetch_optional(&self.pool).await?)
    }

    /// Their names and texts.
    pub async fn sessions_not_starting_with(&self, start: &str) -> Result<Vec<(String, String)>> {
        let query = sqlx::query_as("SELECT name, data FROM sessions WHERE data NOT LIKE $1");
        Ok(query.bind(format!("{start}%")).fetch_all(&self.pool).await?)
    }

    /// PostgreSQL keeps a row's earlier texts in its files until then.
    pub async fn purge_replaced_sessions(&self) -> Result<()> {
        Ok(sqlx::raw_sql("VACUUM FULL sessions").execute(&self.pool).await.map(drop)?)
    }

    /// With `unless_changed_from`, it is not saved over any other text than that.
    pub async fn save_session(
        &self,
        name: &str,
        data: &str,
        unless_changed_from: Option<&str>,
    ) -> Result<()> {
        let upsert = sqlx::query(
            "INSERT INTO sessions (name, data) VALUES ($1, $2) ON CONFLICT (name) \
             DO UPDATE SET data = excluded.data WHERE sessions.data = COALESCE($3, sessions.data)",
        );
        self.write(upsert.bind(name).bind(data).bind(unless_changed_from)).await.map(drop)
    }
}
