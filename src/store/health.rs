//! Each monitor's health and incidents, which change together with the messages that they owe.

use std::collections::HashMap;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use sha2::{Digest, Sha256};

use super::outbox::enqueue;
use super::rollups::{add_run, add_spell};
use super::{Store, time};
use crate::incident::{Command, Health, Incident, Refusable, Spell};
use crate::notify::Message;
use crate::run::Report;

/// A health as it was read. A change that builds on it fails if another came between.
pub struct Stored {
    pub health: Health,
    version: i64,
}

/// The monitor that speaks for a topic.
#[derive(Clone)]
pub struct Lead {
    pub monitor: String,
    pub since: DateTime<Utc>,
}

/// What a change does to the due time that was claimed.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum DueOutcome {
    #[default]
    Untouched,
    Skipped,
    Run,
}

pub struct Change<'a> {
    pub monitor: &'a str,
    pub before: &'a Stored,
    pub health: &'a Health,
    pub due: DueOutcome,
    /// A topic that the monitor takes over, and from whom.
    pub takes: Option<(&'a str, Option<Lead>)>,
    pub messages: Vec<Message>,
    /// The time that has been found up or down.
    pub spells: Vec<Spell>,
    /// The run whose measures go into the history.
    pub measured: Option<&'a Report>,
}

impl<'a> Change<'a> {
    pub fn quiet(monitor: &'a str, before: &'a Stored, health: &'a Health) -> Self {
        Self {
            monitor,
            before,
            health,
            due: DueOutcome::Untouched,
            takes: None,
            messages: Vec::new(),
            spells: Vec::new(),
            measured: None,
        }
    }
}

impl Store {
    /// Nothing for a monitor that is gone.
    pub async fn health(&self, monitor: &str) -> Result<Option<Stored>> {
        let query =
            sqlx::query_as("SELECT data, version FROM monitors WHERE name = $1").bind(monitor);
        let row: Option<(String, i64)> = query.fetch_optional(&self.pool).await?;
        row.map(|(data, version)| Ok(Stored { health: serde_json::from_str(&data)?, version }))
            .transpose()
    }

    /// Those of the monitors that are failing.
    pub async fn failing(&self) -> Result<HashMap<String, Health>> {
        let query = sqlx::query_as("SELECT name, data FROM monitors WHERE state = 'failing'");
        let rows: Vec<(String, String)> = query.fetch_all(&self.pool).await?;
        rows.into_iter().map(|(name, data)| Ok((name, serde_json::from_str(&data)?))).collect()
    }

    pub async fn lead(&self, topic: &str) -> Result<Option<Lead>> {
        let query =
            sqlx::query_as("SELECT monitor, since FROM topics WHERE topic = $1").bind(hash(topic));
        let row: Option<(String, i64)> = query.fetch_optional(&self.pool).await?;
        Ok(row.map(|(monitor, since)| Lead { monitor, since: time(since) }))
    }

    /// The monitors for which time alone has brought something.
    pub async fn awake(&self, now: DateTime<Utc>) -> Result<Vec<String>> {
        let query =
            sqlx::query_scalar("SELECT name FROM monitors WHERE wake_at <= $1 ORDER BY wake_at");
        Ok(query.bind(now.timestamp_millis()).fetch_all(&self.pool).await?)
    }

    /// Gives the reason if there is nothing to do it to.
    pub async fn obey(&self, monitor: &str, command: &Command) -> Result<Refusable> {
        let now = Utc::now();
        self.add_monitor(monitor, now).await?;
        loop {
            let before =
                self.health(monitor).await?.context("the monitor has just been removed")?;
            let mut health = before.health.clone();
            let obeyed = health.obey(command, now);
            if obeyed.is_err() || self.commit(Change::quiet(monitor, &before, &health), now).await?
            {
                return Ok(obeyed);
            }
        }
    }

    /// All of it or nothing. False if another writer came first: read again, and decide anew.
    pub async fn commit(&self, change: Change<'_>, now: DateTime<Utc>) -> Result<bool> {
        let Change { monitor, before, health, due, takes, messages, spells, measured } = change;
        let (mut transaction, millis) = (self.begin().await?, now.timestamp_millis());
        let update = sqlx::query(
            "UPDATE monitors SET state = $3, data = $4, wake_at = $5, runs = runs + $6, version \
             = version + 1, running = CASE WHEN $7 = 1 THEN 0 ELSE running END, is_approved = \
             $8 WHERE name = $1 AND version = $2",
        )
        .bind(monitor)
        .bind(before.version)
        .bind(health.shown_state(now).to_string())
        .bind(serde_json::to_string(health)?)
        .bind(health.wake_at.map(|time| time.timestamp_millis()))
        .bind(i64::from(due == DueOutcome::Run))
        .bind(i64::from(due != DueOutcome::Untouched))
        .bind(i64::from(health.unused_approval().is_some()));
        if update.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(false);
        }
        if let Some((topic, from)) = takes {
            let take = sqlx::query("INSERT INTO topics (topic, monitor, since) VALUES ($1, $2, $3) ON CONFLICT (topic) \
             DO UPDATE SET monitor = excluded.monitor, since = excluded.since WHERE \
             topics.monitor = $4 AND topics.since = $5")
                .bind(hash(topic))
                .bind(monitor)
                .bind(millis)
                .bind(from.as_ref().map(|lead| &lead.monitor))
                .bind(from.as_ref().map(|lead| lead.since.timestamp_millis()));
            if take.execute(&mut *transaction).await?.rows_affected() == 0 {
                return Ok(false);
            }
        }
        let has_ended = |old: &&Incident| health.open_incidents().all(|it| it.id != old.id);
        for ended in before.health.open_incidents().filter(has_ended) {
            let close = sqlx::query("UPDATE incidents SET closed_at = $2 WHERE id = $1");
            close.bind(&ended.id).bind(millis).execute(&mut *transaction).await?;
        }
        for incident in health.open_incidents() {
            let upsert = sqlx::query(
                "INSERT INTO incidents (id, monitor, opened_at, data) VALUES ($1, $2, $3, $4) ON \
             CONFLICT (id) DO UPDATE SET data = excluded.data",
            )
            .bind(&incident.id)
            .bind(monitor)
            .bind(incident.opened_at.timestamp_millis())
            .bind(serde_json::to_string(incident)?);
            upsert.execute(&mut *transaction).await?;
        }
        for spell in &spells {
            add_spell(&mut transaction, monitor, spell).await?;
        }
        if let Some(run) = measured {
            add_run(&mut transaction, monitor, run, now).await?;
        }
        enqueue(&mut transaction, messages, now).await?;
        transaction.commit().await?;
        Ok(true)
    }
}

fn hash(topic: &str) -> String {
    hex::encode(Sha256::digest(topic))
}
