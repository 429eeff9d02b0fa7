//! The patches that the healer is unsure of. What is in one is the healer's business.

use anyhow::Result;
use chrono::Utc;
use serde_json::Value;

use super::Store;
use super::row::row;

pub struct SuggestionRecord {
    pub id: String,
    /// Nothing for one that the `heal` command made.
    pub monitor: Option<String>,
    pub skill: String,
    pub site: String,
    pub skill_version: String,
    pub data: Value,
}

row! {
    struct SuggestionRow {
        monitor: String,
        skill: String,
        site: String,
        skill_version: String,
        data: String,
    }
}

impl Store {
    pub async fn save_suggestion(
        &self,
        record: &SuggestionRecord,
        picture: Option<&[u8]>,
    ) -> Result<()> {
        let upsert = sqlx::query(include_str!("sql/upsert_suggestion.sql"))
            .bind(&record.id)
            .bind(record.monitor.as_deref().unwrap_or_default())
            .bind(&record.skill)
            .bind(&record.site)
            .bind(&record.skill_version)
            .bind(Utc::now().timestamp_millis())
            .bind(record.data.to_string())
            .bind(picture.map(<[u8]>::to_vec));
        self.write(upsert).await.map(drop)
    }

    /// The newest first. Several monitors and sites can have a suggestion with one id.
    pub async fn suggestions(&self, id: &str) -> Result<Vec<SuggestionRecord>> {
        let record = |SuggestionRow { monitor, skill, site, skill_version, data }| {
            let monitor = Some(monitor).filter(|name| !name.is_empty());
            let data = serde_json::from_str(&data)?;
            Ok(SuggestionRecord { id: id.into(), monitor, skill, site, skill_version, data })
        };
        let query = sqlx::query_as(
            "SELECT monitor, skill, site, skill_version, data FROM suggestions WHERE id = $1 \
             ORDER BY made_at DESC",
        )
        .bind(id);
        query.fetch_all(&self.pool).await?.into_iter().map(record).collect()
    }

    /// A PNG.
    pub async fn suggestion_picture(&self, id: &str, monitor: &str) -> Result<Option<Vec<u8>>> {
        let query = sqlx::query_scalar(
            "SELECT picture FROM suggestions WHERE id = $1 AND monitor = $2 AND picture IS NOT \
             NULL ORDER BY made_at DESC LIMIT 1",
        );
        Ok(query.bind(id).bind(monitor).fetch_optional(&self.pool).await?)
    }

    pub async fn has_suggestion_picture(&self, id: &str, monitor: &str) -> Result<bool> {
        let query = sqlx::query_scalar(
            "SELECT COUNT(*) FROM suggestions WHERE id = $1 AND monitor = $2 AND picture IS NOT \
             NULL",
        );
        let count: i64 = query.bind(id).bind(monitor).fetch_one(&self.pool).await?;
        Ok(count > 0)
    }

    /// The monitors for which a suggestion is kept.
    pub async fn suggested(&self) -> Result<Vec<String>> {
        let query =
            sqlx::query_scalar("SELECT DISTINCT monitor FROM suggestions WHERE monitor <> ''");
        Ok(query.fetch_all(&self.pool).await?)
    }
}
