//! Pictures of a tab, with whatever shows a secret blacked out.

use std::collections::BTreeSet;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::connection::text;
use super::screen::Screen;
use crate::secret::Secrets;

/// For a page that is hung.
const DEADLINE: Duration = Duration::from_secs(5);
const TRIES: usize = 3;

/// A document: its session, and the execution context of our scripts.
type World = (String, i64);

/// `Maskable` in the page.
#[derive(Deserialize)]
struct Shown {
    text: String,
    kind: Kind,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Text,
    Field,
    /// It takes one character of a code.
    Box,
}

impl Shown {
    /// A field may be on its way to holding one.
    fn holds(&self, secrets: &Secrets) -> bool {
        let is_part = |secret: &&str| match self.kind {
            Kind::Text => false,
            Kind::Field => secret.starts_with(&self.text),
            Kind::Box => secret.contains(&self.text),
        };
        secrets.appear_in(&self.text)
            || !self.text.is_empty() && secrets.values().iter().any(is_part)
    }
}

impl Screen {
    /// Nothing if a frame could not be masked, or if a secret kept coming up meanwhile.
    pub(super) async fn capture(&self, options: &Value) -> Option<Vec<u8>> {
        let _alone = self.shared.picturing.lock().await;
        for _ in 0..TRIES {
            let worlds = self.worlds();
            let picture = self.capture_masked(&worlds, options).await;
            let mut is_safe = true;
            for world in &worlds {
                let late = self.shown(world, "unmask").await;
                is_safe &= late.is_some_and(|it| !it.iter().any(|it| it.holds(&self.secrets())));
            }
            if self.worlds() == worlds && (is_safe || picture.is_none()) {
                return picture;
            }
        }
        None
    }

    async fn capture_masked(&self, worlds: &BTreeSet<World>, options: &Value) -> Option<Vec<u8>> {
        for world in worlds {
            let (all, secrets) = (self.shown(world, "maskableTexts").await?, self.secrets());
            let holders: Vec<usize> =
                (0..all.len()).filter(|it| all[*it].holds(&secrets)).collect();
            if !holders.is_empty() {
                self.call(world, "mask", json!(holders)).await?;
            }
        }
        let taken =
            self.connection.call(&self.session()?, "Page.captureScreenshot", options.clone());
        BASE64_STANDARD.decode(text(&timeout(DEADLINE * 2, taken).await.ok()?.ok()?["data"])).ok()
    }

    pub(super) fn secrets(&self) -> Secrets {
        self.shared.traffic.get().map(|it| it.lock().secrets.clone()).unwrap_or_default()
    }

    /// Those that have to be masked.
    fn worlds(&self) -> BTreeSet<World> {
        if self.secrets().values().is_empty() { BTreeSet::new() } else { self.all_worlds() }
    }

    pub(super) fn all_worlds(&self) -> BTreeSet<World> {
        let state = self.shared.state();
        state.frames.values().filter_map(|it| Some((it.session.clone(), it.world?))).collect()
    }

    async fn shown(&self, world: &World, function: &str) -> Option<Vec<Shown>> {
        serde_json::from_value(self.call(world, function, Value::Null).await?).ok()
    }

    pub(super) async fn call(
        &self,
        (session, id): &World,
        function: &str,
        argument: Value,
    ) -> Option<Value> {
        let call = json!({ "functionDeclaration": function, "executionContextId": id, "arguments": [{ "value": argument }], "awaitPromise": true, "returnByValue": true });
        let called = self.connection.call(session, "Runtime.callFunctionOn", call);
        let mut reply = timeout(DEADLINE, called).await.ok()?.ok()?;
        reply.get("exceptionDetails").is_none().then(|| reply["result"]["value"].take())
    }
}
