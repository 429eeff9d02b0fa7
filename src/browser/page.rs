//! Calls our page scripts in the right frame, and waits with them.

use std::time::Duration;

use anyhow::anyhow;
use futures::future::BoxFuture;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::connection::{CallError, text};
use super::context::Context;
use crate::run::{Halt, Listeners, Trouble};
use crate::skill::Target;

/// How long a page script waits by itself before Rust looks at the rest of the context.
const SLICE: Duration = Duration::from_millis(250);
/// How long past its deadline a call may take before the page counts as hung.
const GRACE: Duration = Duration::from_secs(5);

/// How long to wait for something to become true.
#[derive(Clone, Copy)]
pub struct Patience {
    pub deadline: Instant,
    /// From then on, a page that has settled is not waited for any longer.
    pub ends_when_settled: Option<Instant>,
}

#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Click,
    Toggle,
    Hover,
    Fill,
    Select,
    Focus,
    See,
    Upload,
}

/// The one element that a target names, ready for its purpose.
#[derive(Deserialize)]
pub struct Found {
    pub origin: String,
    pub summary: String,
    pub(super) list: Option<ListKind>,
    pub(super) is_plain_link: bool,
    /// Its page's `load` event is still to come, and is not overdue.
    pub(super) is_loading: bool,
    /// The element that was found before it is gone.
    pub(super) replaces_the_last: bool,
    pub(super) listeners: Listeners,
    /// In the tab's viewport.
    pub(super) point: Point,
    #[serde(skip)]
    pub(super) frame: String,
    #[serde(skip, default = "Instant::now")]
    pub(super) deadline: Instant,
}

/// How an element offers its options.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ListKind {
    Native,
    /// A restyled `<select>` with no options to choose from.
    Hollow,
    Drawn,
    /// A text field with a `<datalist>`.
    Datalist,
}

#[derive(Clone, Copy, Deserialize, serde::Serialize)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

impl Patience {
    pub fn until(deadline: Instant) -> Self {
        Self { deadline, ends_when_settled: None }
    }

    /// When half of the time that is left will have passed.
    pub(super) fn halfway(self) -> Instant {
        Instant::now() + self.deadline.saturating_duration_since(Instant::now()) / 2
    }

    pub fn until_settled(deadline: Instant) -> Self {
        Self { deadline, ends_when_settled: Some(Instant::now()) }
    }

    /// One look.
    pub fn none() -> Self {
        Self::until(Instant::now())
    }
}

pub(super) fn with_grace(deadline: Instant) -> Instant {
    deadline.max(Instant::now()) + GRACE
}

pub(super) fn thrown(details: &Value) -> &str {
    let exception = &details["exception"];
    exception["description"]
        .as_str()
        .or(exception["value"].as_str())
        .unwrap_or(text(&details["text"]))
}

impl Context {
    /// Calls one of our functions once. Nothing if the document went away under it.
    pub(super) async fn invoke(
        &self,
        frame: &str,
        function: &str,
        arguments: &[Value],
        deadline: Instant,
    ) -> Result<Option<Value>, Halt> {
        const UNLOADED: &str = "unloaded";
        let world = self.shared.until(deadline.min(Instant::now() + SLICE), |state| {
            let frame = state.frames.get(frame)?;
            Some((frame.session.clone(), frame.world?))
        });
        let Some((session, world)) = world.await else { return self.check_alive().map(|()| None) };
        let arguments: Vec<Value> =
            arguments.iter().map(|value| json!({ "value": value })).collect();
        // The one function that gives a node is wanted by reference.
        let by_value = function != "chosenElement";
        // A frame that has not begun to load has an empty document, without our scripts.
        let function = format!(
            "typeof {function} === 'function' ? {function} : () => {{ throw '{UNLOADED}' }}"
        );
        let call = json!({ "functionDeclaration": function, "executionContextId": world, "arguments": arguments, "awaitPromise": true, "returnByValue": by_value });
        let reply = self.browser.connection.call(&session, "Runtime.callFunctionOn", call);
        match tokio::time::timeout_at(with_grace(deadline), reply).await {
            Err(_) => Err(self.stalled().into()),
            Ok(Ok(reply)) if reply["exceptionDetails"]["exception"]["value"] == UNLOADED => {
                tokio::time::sleep(Duration::from_millis(20)).await;
                Ok(None)
            }
            Ok(Ok(reply)) if reply.get("exceptionDetails").is_some() => {
                Err(anyhow!("a page script failed: {}", thrown(&reply["exceptionDetails"])).into())
            }
            Ok(Ok(mut reply)) if by_value => Ok(Some(reply["result"]["value"].take())),
            Ok(Ok(reply)) => {
                Ok(Some(json!({ "session": session, "objectId": reply["result"]["objectId"] })))
            }
            Ok(Err(_)) => self.check_alive().map(|()| None),
        }
    }

    /// Why the tab gives no answer.
    pub(super) fn stalled(&self) -> Trouble {
        let unanswered =
            self.traffic().lock().last_page().is_some_and(|page| page.status.is_none());
        Trouble::Unreachable(
            if unanswered {
                "the site did not answer in time"
            } else {
                "the page did not finish loading, or its scripts do not yield"
            }
            .into(),
        )
    }

    /// Tries a function in one document for up to `wait`. A document that went away has nothing.
    pub(super) async fn try_in<T: DeserializeOwned>(
        &self,
        frame: &str,
        function: &str,
        argument: &Value,
        wait: Duration,
        deadline: Instant,
    ) -> Result<T, Halt> {
        let arguments = [function.into(), argument.clone(), json!(wait.as_millis() as u64)];
        let mut answer =
            self.invoke(frame, "persist", &arguments, deadline).await?.ok_or(Trouble::Missing)?;
        let unreadable =
            |error| Halt::from(anyhow!("{function} gave an answer that cannot be read: {error}"));
        match answer.get_mut("trouble") {
            Some(trouble) => {
                Err(serde_json::from_value::<Trouble>(trouble.take()).map_err(unreadable)?.into())
            }
            None => serde_json::from_value(answer["value"].take()).map_err(unreadable),
        }
    }

    /// The frames from the tab down to the one that a target lies in. In each but the last, the
    /// next one's element is left chosen.
    pub(super) fn frames_to<'a>(
        &'a self,
        target: Option<&'a Target>,
        wait: Duration,
        deadline: Instant,
    ) -> BoxFuture<'a, Result<Vec<String>, Halt>> {
        Box::pin(async move {
            let Some(frame) = target.and_then(Target::frame) else { return Ok(vec![self.tab()]) };
            let mut path = self.frames_to(Some(frame), wait, deadline).await?;
            let parent = path.last().expect("a path starts at the tab");
            let found: Found = self
                .try_in(
                    parent,
                    "prepare",
                    &json!({ "target": frame, "purpose": Purpose::See }),
                    wait,
                    deadline,
                )
                .await?;
            path.push(
                self.chosen_frame(parent, deadline)
                    .await?
                    .ok_or(Trouble::WrongKind(found.summary))?,
            );
            Ok(path)
        })
    }

    /// The frame that the chosen element holds, if it holds one.
    pub(super) async fn chosen_frame(
        &self,
        parent: &str,
        deadline: Instant,
    ) -> Result<Option<String>, Halt> {
        let element =
            self.invoke(parent, "chosenElement", &[], deadline).await?.ok_or(Trouble::Missing)?;
        let described = self.browser.connection.call(
            text(&element["session"]),
            "DOM.describeNode",
            json!({ "objectId": element["objectId"] }),
        );
        Ok(described.await.map_err(|_| Trouble::Missing)?["node"]["frameId"]
            .as_str()
            .map(str::to_owned))
    }

    /// Tries a function in the target's frame until it is ready. Gives the frames that lead there.
    pub(super) async fn persist<T: DeserializeOwned>(
        &self,
        target: Option<&Target>,
        function: &str,
        argument: &Value,
        patience: Patience,
    ) -> Result<(T, Vec<String>), Halt> {
        let (mut wait, mut is_last_look, mut lacking_since) = (Duration::ZERO, false, None);
        loop {
            self.check_page()?;
            let tried = match self.frames_to(target, wait, patience.deadline).await {
                Ok(path) => self
                    .try_in(&path[path.len() - 1], function, argument, wait, patience.deadline)
                    .await
                    .map(|value| (value, path)),
                Err(halt) => Err(halt),
            };
            let trouble = match tried {
                Err(Halt::Site(trouble))
                    if !matches!(trouble, Trouble::BadSkill(_) | Trouble::Unreachable(_)) =>
                {
                    trouble
                }
                Ok(ready) => {
                    lacking_since.inspect(|since| self.site_was_busy(*since));
                    return Ok(ready);
                }
                ended => return ended,
            };
            // To let a thing come to rest is our own caution.
            if trouble != Trouble::Moving {
                lacking_since.get_or_insert_with(Instant::now);
            }
            let left = patience.deadline.saturating_duration_since(Instant::now());
            if left.is_zero() || (is_last_look && trouble != Trouble::Moving) {
                return Err(trouble.into());
            }
            // An error page is not going to grow the target.
            let may_end = patience.ends_when_settled.is_some_and(|from| from <= Instant::now())
                || self.status() >= Some(500);
            if may_end {
                is_last_look = self.settle(patience.deadline.min(Instant::now() + SLICE)).await?;
            }
            wait = if may_end && trouble != Trouble::Moving {
                Duration::ZERO
            } else {
                left.min(SLICE)
            };
            tokio::task::yield_now().await;
        }
    }

    /// Calls a function that looks at a target, in the target's frame.
    pub(super) async fn look<T: DeserializeOwned>(
        &self,
        function: &str,
        target: &Target,
        patience: Patience,
    ) -> Result<T, Halt> {
        Ok(self.persist(Some(target), function, &json!(target), patience).await?.0)
    }

    pub async fn find(
        &self,
        target: &Target,
        purpose: Purpose,
        patience: Patience,
    ) -> Result<Found, Halt> {
        loop {
            let request = json!({ "target": target, "purpose": purpose });
            let (mut found, mut path): (Found, _) =
                self.persist(Some(target), "prepare", &request, patience).await?;
            found.frame = path.pop().expect("a path starts at the tab");
            found.deadline = patience.deadline;
            if matches!(purpose, Purpose::See | Purpose::Upload) {
                return Ok(found);
            }
            match self.through_frames(found.point, &path, patience.deadline).await {
                Ok(point) => return Ok(Found { point, ..found }),
                Err(Halt::Site(trouble))
                    if Instant::now() < patience.deadline
                        && (patience.ends_when_settled.is_none() || trouble == Trouble::Moving) => {
                }
                Err(halt) => return Err(halt),
            }
        }
    }

    async fn through_frames(
        &self,
        mut point: Point,
        parents: &[String],
        deadline: Instant,
    ) -> Result<Point, Halt> {
        for parent in parents.iter().rev() {
            point = self
                .try_in(parent, "throughFrame", &json!(point), Duration::ZERO, deadline)
                .await?;
        }
        Ok(point)
    }

    pub async fn expect_one(&self, target: &Target, patience: Patience) -> Result<(), Halt> {
        self.look("expectPresent", target, patience).await
    }

    pub async fn expect_any(&self, target: &Target, patience: Patience) -> Result<(), Halt> {
        self.look("expectAny", target, patience).await
    }

    pub async fn expect_any_seen(&self, target: &Target, patience: Patience) -> Result<(), Halt> {
        self.look("expectAnySeen", target, patience).await
    }

    pub async fn expect_gone(&self, target: &Target, patience: Patience) -> Result<(), Halt> {
        match self.look("expectGone", target, patience).await {
            // What was in a frame went with it.
            Err(Halt::Site(Trouble::Missing | Trouble::Hidden)) => Ok(()),
            looked => looked,
        }
    }

    pub(super) fn is_listed(&self, url: &str) -> bool {
        url == "about:srcdoc"
            || url.parse().is_ok_and(|url| self.traffic().lock().rules.hosts.lists_url(&url))
    }

    /// Runs a skill's own script in the page's world, with each input as a named argument.
    pub async fn evaluate(
        &self,
        script: &str,
        inputs: &serde_json::Map<String, Value>,
        deadline: Instant,
    ) -> Result<Value, Halt> {
        self.touch();
        let call = async {
            let parameters = inputs.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            let function = self
                .tell_tab("Runtime.evaluate", json!({ "expression": include_str!("page/eval.js") }))
                .await?;
            let arguments = json!([{ "value": script }, { "value": parameters }, { "value": json!(inputs).to_string() }]);
            let call = json!({ "functionDeclaration": "function (...all) { return this(...all) }", "objectId": function["result"]["objectId"], "arguments": arguments, "awaitPromise": true, "returnByValue": true });
            self.tell_tab("Runtime.callFunctionOn", call).await
        };
        match tokio::time::timeout_at(deadline, call)
            .await
            .map_err(|_| Trouble::Unreachable("the script did not finish in time".into()))?
        {
            Ok(reply) if reply.get("exceptionDetails").is_some() => {
                let reason = thrown(&reply["exceptionDetails"]).lines().next().unwrap_or_default();
                Err(Trouble::BadValue(format!("the script threw {reason}")).into())
            }
            Ok(mut reply) => match reply["result"]["value"]["skillwatch:json"].as_str() {
                Some(json) => Ok(serde_json::from_str(json).map_err(anyhow::Error::from)?),
                None => Ok(reply["result"]["value"].take()),
            },
            Err(error @ (CallError::Closed | CallError::Silent)) => Err(anyhow!(error).into()),
            Err(error) => self
                .check_alive()
                .and(Err(Trouble::BadValue(format!("the script gave no value: {error}")).into())),
        }
    }
}
