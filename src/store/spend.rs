//! What calls to models have cost. A call is entered at its highest possible cost before it is
//! made, so that neither another process nor a crash gets past a budget.

use anyhow::Result;
use chrono::{DateTime, NaiveDate, NaiveTime, Utc};

use super::{Store, time};

pub struct Charge {
    pub id: String,
    /// What it was for, as in `heal shop/cart`.
    pub purpose: String,
    pub at: DateTime<Utc>,
    pub tokens: u64,
    pub usd: f64,
}

fn millionths(usd: f64) -> i64 {
    (usd * 1e6).ceil() as i64
}

fn midnight(time: DateTime<Utc>) -> i64 {
    time.date_naive().and_time(NaiveTime::MIN).and_utc().timestamp_millis()
}

impl Store {
    /// False if it would take its day, in UTC, past `usd`, or if it is free, past `tokens`.
    pub async fn reserve(&self, charge: &Charge, usd: f64, tokens: u64) -> Result<bool> {
        let query = sqlx::query(include_str!("sql/reserve_spend.sql"))
            .bind(&charge.id)
            .bind(&charge.purpose)
            .bind(charge.at.timestamp_millis())
            .bind(charge.tokens.cast_signed())
            .bind(millionths(charge.usd))
            .bind(midnight(charge.at))
            .bind(millionths(usd))
            .bind(tokens.cast_signed());
        let mut transaction = self.begin().await?;
        if self.is_shared {
            let lock = sqlx::query("LOCK TABLE spend IN SHARE ROW EXCLUSIVE MODE");
            lock.execute(&mut *transaction).await?;
        }
        let is_reserved = query.execute(&mut *transaction).await?.rows_affected() == 1;
        transaction.commit().await?;
        Ok(is_reserved)
    }

    /// Replaces what was reserved by what it did cost.
    pub async fn settle(&self, charge: &Charge) -> Result<()> {
        let settle = sqlx::query("UPDATE spend SET tokens = $2, micro_usd = $3 WHERE id = $1")
            .bind(&charge.id)
            .bind(charge.tokens.cast_signed())
            .bind(millionths(charge.usd));
        self.write(settle).await.map(drop)
    }

    /// Each of the last days in UTC, today last, with its tokens and dollars.
    pub async fn spent_by_day(
        &self,
        days: i64,
        now: DateTime<Utc>,
    ) -> Result<Vec<(NaiveDate, i64, f64)>> {
        const DAY: i64 = 86_400_000;
        let first = midnight(now) / DAY + 1 - days;
        let query = sqlx::query_as(
            "SELECT spent_at / 86400000, CAST(SUM(tokens) AS BIGINT), \
             CAST(COALESCE(SUM(micro_usd), 0) AS BIGINT) FROM spend WHERE spent_at >= $1 GROUP \
             BY 1",
        )
        .bind(first * DAY);
        let rows: Vec<(i64, i64, i64)> = query.fetch_all(&self.pool).await?;
        let day = |day| {
            let (_, tokens, millionths) =
                rows.iter().find(|row| row.0 == day).unwrap_or(&(0, 0, 0));
            (time(day * DAY).date_naive(), *tokens, *millionths as f64 / 1e6)
        };
        Ok((first..first + days).map(day).collect())
    }

    pub async fn last_spent_on(&self, purpose: &str) -> Result<Option<DateTime<Utc>>> {
        let query =
            sqlx::query_scalar("SELECT MAX(spent_at) FROM spend WHERE purpose = $1 AND tokens > 0")
                .bind(purpose);
        let at: Option<i64> = query.fetch_one(&self.pool).await?;
        Ok(at.map(time))
    }
}
