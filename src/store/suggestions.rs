//! The patches that the healer is unsure of. What is in one is the healer's business.

use anyhow::Result;
use chrono::Utc;
use serde_json::Value;

use super::Store;

pub struct SuggestionRecord {
    pub id: String,
    /// Nothing for one that the `heal` command made.
    pub monitor: Option<String>,
    pub skill: String,
    pub site: String,
    pub skill_version: String,
    pub data: Value,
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
        let record = |(monitor, skill, site, skill_version, data): (String, _, _, _, String)| {
            let monitor = Some(monitor).filter(|name| !name.is_empty());
            let data = serde_json::from_str(&data)?;
            Ok(SuggestionRecord { id: id.into(), monitor, skill, site, skill_version, data })
        };
        let query = sqlx::query_as(include_str!("sql/select_suggestions.sql")).bind(id);
        query.fetch_all(&self.pool).await?.into_iter().map(record).collect()
    }

    /// A PNG.
    pub async fn suggestion_picture(&self, id: &str, monitor: &str) -> Result<Option<Vec<u8>>> {
        let query = sqlx::query_scalar(include_str!("sql/select_suggestion_picture.sql"));
        Ok(query.bind(id).bind(monitor).fetch_optional(&self.pool).await?)
    }

    pub async fn has_suggestion_picture(&self, id: &str, monitor: &str) -> Result<bool> {
        let query = sqlx::query_scalar(include_str!("sql/count_suggestion_pictures.sql"));
        let count: i64 = query.bind(id).bind(monitor).fetch_one(&self.pool).await?;
        Ok(count > 0)
    }

    /// The monitors for which a suggestion is kept.
    pub async fn suggested(&self) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(include_str!("sql/select_suggested.sql"));
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// The monitors that are owed a heal for an approval, and that no replica holds.
    pub async fn approved(&self) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(include_str!("sql/select_approved.sql"));
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// One caller wins one of those, and then holds it until `release`.
    pub async fn claim_approved(&self, monitor: &str) -> Result<bool> {
        let claim = sqlx::query(include_str!("sql/claim_approved.sql")).bind(monitor);
        Ok(self.write(claim.bind(self.replica())).await? == 1)
    }
}
