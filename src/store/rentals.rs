//! The sessions that are open at browser providers. These writes pass no fence: a replica that was
//! given up still has to release what it rented.

use anyhow::Result;
use chrono::{DateTime, Utc};

use super::{Store, time};

pub struct Rental {
    pub browser: String,
    pub session: String,
    pub holder: String,
}

impl Store {
    pub async fn note_rental(&self, rental: &Rental) -> Result<()> {
        let upsert = sqlx::query(
            "INSERT INTO rentals (browser, session, holder, seen_at) VALUES ($1, $2, $3, $4) ON \
             CONFLICT (browser, session) DO UPDATE SET seen_at = excluded.seen_at",
        )
        .bind(&rental.browser)
        .bind(&rental.session)
        .bind(&rental.holder)
        .bind(Utc::now().timestamp_millis());
        Ok(upsert.execute(&self.pool).await.map(drop)?)
    }

    pub async fn forget_rental(&self, rental: &Rental) -> Result<()> {
        let delete = sqlx::query("DELETE FROM rentals WHERE browser = $1 AND session = $2")
            .bind(&rental.browser);
        Ok(delete.bind(&rental.session).execute(&self.pool).await.map(drop)?)
    }

    /// Each with when it was last noted.
    pub async fn rentals(&self) -> Result<Vec<(Rental, DateTime<Utc>)>> {
        let rows = sqlx::query_as("SELECT browser, session, holder, seen_at FROM rentals")
            .fetch_all(&self.pool);
        let rental =
            |(browser, session, holder, seen)| (Rental { browser, session, holder }, time(seen));
        Ok(rows.await?.into_iter().map(rental).collect())
    }
}
