//! What only one task in all replicas may do at a time. A lease ends with its replica's place.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use tokio::sync::{Mutex as Gate, OwnedMutexGuard};

use super::Store;

/// This process's own tasks queue here, so that only one of them asks the database.
pub(super) type Gates = Mutex<HashMap<String, Arc<Gate<()>>>>;

pub struct Lease {
    gate: Option<OwnedMutexGuard<()>>,
    row: Option<Row>,
}

struct Row {
    store: Store,
    name: String,
    replica: String,
}

impl Store {
    pub async fn lease(&self, name: &str) -> Result<Lease> {
        let mut lease = Lease { gate: Some(self.gate(name).lock_owned().await), row: None };
        while !self.take(name, &mut lease).await? {
            tokio::time::sleep(Duration::from_millis(rand::random_range(50..250))).await;
        }
        Ok(lease)
    }

    /// Nothing if another has it.
    pub async fn try_lease(&self, name: &str) -> Result<Option<Lease>> {
        let Ok(gate) = self.gate(name).try_lock_owned() else { return Ok(None) };
        let mut lease = Lease { gate: Some(gate), row: None };
        Ok(self.take(name, &mut lease).await?.then_some(lease))
    }

    /// Frees those of ours that nothing here holds, as after a release that met no database.
    pub async fn sweep_leases(&self) -> Result<()> {
        let own = sqlx::query_scalar("SELECT name FROM leases WHERE replica = $1");
        let own: Vec<String> = own.bind(self.replica()).fetch_all(&self.pool).await?;
        for name in own {
            self.try_lease(&name).await?;
        }
        Ok(())
    }

    fn gate(&self, name: &str) -> Arc<Gate<()>> {
        let mut gates = self.gates.lock().expect("no panic holds this lock");
        gates.entry(name.to_owned()).or_default().clone()
    }

    async fn take(&self, name: &str, lease: &mut Lease) -> Result<bool> {
        let Some(replica) = self.replica().filter(|_| self.is_shared) else { return Ok(true) };
        let take = sqlx::query(
            "INSERT INTO leases (name, replica) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE \
             SET replica = excluded.replica WHERE leases.replica = excluded.replica",
        );
        let is_taken = self.write(take.bind(name).bind(&replica)).await? == 1;
        lease.row = is_taken.then(|| Row { store: self.clone(), name: name.into(), replica });
        Ok(is_taken)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let (gate, Some(Row { store, name, replica })) = (self.gate.take(), self.row.take()) else {
            return;
        };
        tokio::spawn(async move {
            let release = sqlx::query("DELETE FROM leases WHERE name = $1 AND replica = $2");
            let _ = release.bind(name).bind(replica).execute(&store.pool).await;
            drop(gate);
        });
    }
}
