//! Cookies and web storage: what a `session` keeps between runs, and what `http` steps share.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::connection::text;
use super::context::Context;
use super::page::Patience;
use crate::run::Halt;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedSession {
    pub cookies: Vec<Cookie>,
    /// The local storage, session storage and IndexedDB of each origin.
    pub storage: BTreeMap<String, Value>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// With a dot in front if it also goes to subdomains.
    pub domain: String,
    pub path: String,
    /// In seconds since 1970, or -1 until the browser closes.
    pub expires: f64,
    pub http_only: bool,
    pub secure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_site: Option<String>,
    /// For one that is sent only within one top-level site.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<Value>,
}

impl Context {
    pub async fn cookies(&self) -> Result<Vec<Cookie>> {
        Ok(serde_json::from_value(
            self.ask("Storage.getCookies", json!({})).await?["cookies"].take(),
        )?)
    }

    pub async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        self.ask("Storage.setCookies", json!({ "cookies": cookies })).await.map(drop)
    }

    /// Only a page of an origin can write its storage, so each gets an empty one of ours.
    pub async fn restore(&self, saved: &SavedSession) -> Result<(), Halt> {
        if !saved.cookies.is_empty() {
            self.set_cookies(&saved.cookies).await?;
        }
        if saved.storage.is_empty() {
            return Ok(());
        }
        let deadline = Instant::now() + Duration::from_secs(20);
        self.shared.state().is_restoring = true;
        for (origin, contents) in &saved.storage {
            self.open(&origin.parse().map_err(anyhow::Error::from)?, deadline).await?;
            self.persist::<()>(None, "restoreStorage", contents, Patience::until(deadline)).await?;
        }
        self.open(&"about:blank".parse().expect("a valid address"), deadline).await?;
        let _ = self.tell_tab("Page.resetNavigationHistory", json!({})).await;
        self.shared.state().is_restoring = false;
        Ok(())
    }

    /// Takes the storage of the current tab's origin into `saved`.
    pub async fn note_storage(&self, saved: &mut SavedSession) {
        if let Ok(Some(contents @ Value::Object(_))) =
            self.invoke(&self.tab(), "storageContents", &[], Instant::now()).await
        {
            let origin = text(&contents["origin"]).to_owned();
            let is_empty =
                ["local", "session", "databases"].iter().all(|it| contents[it] == json!([]));
            if is_empty {
                saved.storage.remove(&origin)
            } else {
                saved.storage.insert(origin, contents)
            };
        }
    }
}
