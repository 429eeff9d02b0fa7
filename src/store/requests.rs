//! The runs that people ask for, so that one intent makes one run on any number of replicas.

use anyhow::Result;

use super::Store;

impl Store {
    /// Notes a request. False, with nothing noted, if an `exclusive` one meets another that has not
    /// ended, or if there have been more requests than the `seen` that its sender knew of.
    pub async fn open_request(
        &self,
        monitor: &str,
        exclusive: bool,
        seen: Option<i64>,
    ) -> Result<bool> {
        let update = sqlx::query(
            "UPDATE monitors SET requests = requests + 1, requested_by = $2 \
             WHERE name = $1 AND ($4 < 0 OR requests = $4) AND ($3 = 0 OR requested_by IS NULL \
             OR requested_by NOT IN (SELECT id FROM replicas))",
        );
        let update = update.bind(monitor).bind(self.replica()).bind(i64::from(exclusive));
        Ok(self.write(update.bind(seen.unwrap_or(-1))).await? == 1)
    }

    pub async fn close_request(&self, monitor: &str) -> Result<()> {
        let update = sqlx::query(
            "UPDATE monitors SET requested_by = NULL WHERE name = $1 AND requested_by = $2",
        );
        self.write(update.bind(monitor).bind(self.replica())).await.map(drop)
    }
}
