//! This daemon's place among the replicas. Work belongs to one term of it, and ends with that term:
//! a replica that was frozen or cut off does nothing more that another may have taken over.

use std::fs::{File, OpenOptions};
use std::future::poll_fn;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tokio::sync::RwLock;
use tokio_util::sync::CancellationToken;

use super::errors::report;
use crate::config::{Invalid, Settings};
use crate::store::{Store, TENURE};

const RENEWAL_PACE: Duration = Duration::from_secs(2);

pub struct Cluster {
    store: Store,
    /// Locked while we live, and holds our id: its last holder's work can be taken up at once.
    lock_file: File,
    /// All work holds it for reading, so a new term begins only when that of the old has ended.
    term: Arc<RwLock<Term>>,
}

#[derive(Default)]
struct Term {
    ended: CancellationToken,
    /// Never after the time at which the others may give us up. Nothing on SQLite.
    safe_until: Mutex<Option<Instant>>,
}

impl Cluster {
    pub fn new(settings: &Settings, store: Store) -> Result<Self> {
        let (state, mut options) = (&settings.state, OpenOptions::new());
        let lock_file = options.read(true).write(true).create(true).open(state.join("daemon.lock"));
        let lock_file = lock_file
            .with_context(|| format!("cannot write to the state folder {}", state.display()))?;
        if lock_file.try_lock().is_err() {
            bail!(Invalid::new(format!(
                "another `skillwatch serve` is using {}: replicas need PostgreSQL as `database`, \
                 and each its own `state`",
                state.display()
            )));
        }
        Ok(Self { store, lock_file, term: Arc::default() })
    }

    /// Ends the term, waits for its work to be dropped, and begins another under a new id.
    pub async fn join(&self) -> Result<()> {
        self.term.read().await.ended.cancel();
        let mut term = self.term.write().await;
        let (id, asked, mut earlier) =
            (format!("{:016x}", rand::random::<u64>()), Instant::now(), [b'0'; 16]);
        self.lock_file.read_at(&mut earlier, 0)?;
        self.store.join(&id, &hex_only(&earlier)).await?;
        // Without it, as on a full disk, our successor only waits longer.
        let _ = self.lock_file.write_all_at(id.as_bytes(), 0);
        let safe_until = Mutex::new(self.store.is_shared().then(|| asked + TENURE));
        *term = Term { ended: CancellationToken::new(), safe_until };
        Ok(())
    }

    /// Gives nothing if the term that holds now ends first.
    pub fn during<F: Future>(&self, work: F) -> impl Future<Output = Option<F::Output>> + use<F> {
        let term = self.term.clone().try_read_owned();
        async move {
            let term = term.ok()?;
            // Asked before each step of the work, which after a freeze may be woken first.
            let lapsed =
                poll_fn(|_| if term.has_lapsed() { Poll::Ready(()) } else { Poll::Pending });
            tokio::select! {
                biased;
                () = lapsed => None,
                () = term.ended.cancelled() => None,
                done = work => Some(done),
            }
        }
    }

    /// Returns when the term is over.
    async fn hold(&self) {
        let term = self.term.read().await;
        while let Some(until) = term.safe_until().filter(|_| !term.has_lapsed()) {
            let asked = Instant::now();
            match tokio::time::timeout_at(until.into(), self.store.renew()).await {
                Ok(Ok(true)) if !term.has_lapsed() => {
                    *term.safe_until.lock().expect("no panic holds this lock") =
                        Some(asked + TENURE);
                }
                Ok(Err(error)) => report("renewing our place", Err(error)),
                _ => return,
            }
            tokio::time::sleep(RENEWAL_PACE).await;
        }
    }

    pub async fn keep_membership(&self) {
        let store = &self.store;
        while store.is_shared() {
            self.hold().await;
            tracing::warn!("this replica has lost its place, and gives up the work under way");
            while let Err(error) = self.join().await {
                report("joining again", Err(error));
                tokio::time::sleep(RENEWAL_PACE).await;
            }
            tracing::info!("joined again");
        }
        std::future::pending().await
    }

    /// Apart from the duties, which begin only after a first sync that may need a dead one's lease.
    pub async fn keep_reaping(&self) {
        let store = &self.store;
        while store.is_shared() {
            let reaping = async {
                for replica in store.reap().await? {
                    tracing::warn!(replica, "a replica is given up for dead");
                }
                store.sweep_leases().await
            };
            report("reaping", self.during(reaping).await.unwrap_or(Ok(())));
            tokio::time::sleep(RENEWAL_PACE).await;
        }
        std::future::pending().await
    }
}

impl Term {
    fn safe_until(&self) -> Option<Instant> {
        *self.safe_until.lock().expect("no panic holds this lock")
    }

    fn has_lapsed(&self) -> bool {
        self.safe_until().is_some_and(|until| Instant::now() >= until)
    }
}

fn hex_only(bytes: &[u8]) -> String {
    bytes.iter().filter(|byte| byte.is_ascii_hexdigit()).map(|byte| char::from(*byte)).collect()
}
