//! The daemon's start, its recurring duties, and its stop.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Result;
use tokio_util::task::AbortOnDropHandle;

use super::errors::report;
use super::scheduler::Duties;
use super::wiring::Daemon;

const TICK: Duration = Duration::from_secs(1);

impl Daemon {
    /// Returns when `stop` has come and the work under way has ended. `address` is for the log.
    pub async fn run(&self, address: SocketAddr, stop: impl Future<Output = ()>) -> Result<()> {
        self.services.pool.warm_ahead();
        if !self.services.store.is_shared() {
            // Joining needs room to write.
            report("minding the disk", self.disk.mind().await);
        }
        self.cluster.join().await?;
        let mut duties = Duties::new(self.tasks.clone());
        // A task of its own, so that no other work of ours can delay a renewal.
        let cluster = self.cluster.clone();
        let member = AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::join!(cluster.keep_membership(), cluster.keep_reaping())
        }));
        let ended = tokio::select! {
            failed = self.work(&mut duties, address) => failed,
            () = stop => Ok(()),
        };
        tracing::info!("stopping");
        self.supervisor.stopping();
        self.tasks.wind_down(self.outbox.deliver()).await;
        self.services.pool.close().await;
        drop(member);
        let _ = tokio::time::timeout(TICK * 3, self.services.store.leave()).await;
        tracing::info!("stopped");
        ended
    }

    async fn work(&self, duties: &mut Duties, address: SocketAddr) -> Result<()> {
        let tasks = &self.tasks;
        tasks.attend("sync", self.syncer.first_sync()).await;
        tasks.attend("recovery", self.recovery.recover()).await;
        // After a long downtime it is too slow to wait for.
        let disk = self.disk.clone();
        tasks.spawn(async move { report("pruning", disk.prune().await) });
        let remotes = self.services.remotes.clone();
        tasks.spawn(async move { report("releasing", remotes.release_abandoned().await) });
        // The settings may have been corrected.
        tasks.attend("delivery", self.services.store.hasten_messages()).await;
        let loaded = self.catalog.loaded();
        tracing::info!(%address, monitors = loaded.workspace.monitors.len(), "listening");
        self.add_duties(duties);
        self.supervisor.ready(self.catalog.loaded().is_real);
        tokio::try_join!(self.dispatcher.keep_dispatching(), self.heal_queue.keep_healing())
            .map(drop)
    }

    fn add_duties(&self, duties: &mut Duties) {
        let Self { syncer, outbox, incidents, offers, disk, recovery, network, .. } = self;
        let (settings, remotes) = (&self.services.settings, &self.services.remotes);
        let poll = settings.repo.as_ref().map_or(TICK * 2, |repo| repo.poll);
        duties.add("sync", poll, syncer, |it| async move { it.sync().await });
        duties.add("delivery", TICK, outbox, |it| async move { it.deliver().await });
        duties.add("reminding", TICK, incidents, |it| async move { it.wake().await });
        duties.add("closing heals", TICK * 2, offers, |it| async move { it.close_cut_off().await });
        duties.add("minding the disk", TICK, disk, |it| async move { it.mind().await });
        duties.add("pruning", TICK * 60, disk, |it| async move { it.prune().await });
        duties.add(
            "releasing",
            TICK * 30,
            remotes,
            |it| async move { it.release_abandoned().await },
        );
        duties.add("recovery", TICK * 2, recovery, |it| async move { it.recover().await });
        if settings.database.is_some() {
            duties.add("catching up", TICK, syncer, |it| async move { it.catch_up().await });
        }
        if settings.probe.is_some() {
            duties.add("probing", TICK * 2, network, |it| async move { it.await_return().await });
        }
        if let Some(every) = settings.heartbeat.as_ref().map(|heartbeat| heartbeat.every) {
            duties.add("the heartbeat", every, network, |it| async move { it.beat().await });
        }
    }
}
