//! Reads values and lists, and has pages remember what shows only for a moment.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::time::Instant;

use super::connection::Connection;
use super::context::Context;
use super::page::Patience;
use super::state::Frame;
use crate::run::{Halt, PastMessages};
use crate::skill::{Read, Target};

/// The function by which a document hands over its messages as it is left.
pub(super) const LEAVING: &str = "skillwatchLeaves";

/// The text or record of one match.
#[derive(Clone, Deserialize)]
pub struct Item {
    pub value: Value,
    /// How far down its list it is drawn, in pixels.
    pub depth: i64,
}

/// What will be asked of the page before the next action.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Lookout {
    pub wants_text: bool,
    /// The action has sent a write, which any new document answers.
    pub follows_write: bool,
    pub reads: Vec<PendingLook>,
    /// What those reads would have given in the notices of documents that have been left since.
    pub carried: Map<String, Value>,
}

/// What a later step will look for, and may find gone.
#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum PendingLook {
    Read(Box<Read>),
    Wait(Box<Target>),
}

impl Lookout {
    pub fn is_empty(&self) -> bool {
        !self.wants_text && self.reads.is_empty()
    }

    pub(super) fn post(&self, connection: &Connection, frame: &Frame, is_new_document: bool) {
        let Some(world) = frame.world else { return };
        let arguments = json!([{ "value": self }, { "value": is_new_document }]);
        let call = json!({ "functionDeclaration": "lookOut", "executionContextId": world, "arguments": arguments });
        connection.send(&frame.session, "Runtime.callFunctionOn", call);
    }
}

impl Context {
    /// Before an action. What earlier ones brought up is forgotten.
    pub fn look_out(&self, lookout: Lookout) {
        let mut state = self.shared.state();
        state.messages_left_behind = PastMessages::default();
        if state.lookout.take().is_some() || !lookout.is_empty() {
            let connection = &self.browser.connection;
            state.frames.values().for_each(|frame| lookout.post(connection, frame, false));
        }
        state.lookout = Some(lookout).filter(|lookout| !lookout.is_empty());
    }

    pub async fn read(&self, read: &Read, patience: Patience) -> Result<Vec<Item>, Halt> {
        // The page keeps an eye on a value from its first read on.
        self.shared.state().lookout.get_or_insert_default();
        Ok(self.persist(Some(&read.value.target), "readItems", &json!(read), patience).await?.0)
    }

    /// Waits for one match that shows, or for a notification that has come and gone since the last action.
    pub async fn expect_shown_once(&self, target: &Target, patience: Patience) -> Result<(), Halt> {
        self.look("expectShownOnce", target, patience).await
    }

    pub async fn has_next_page(
        &self,
        next: &Target,
        is_first: bool,
        deadline: Instant,
    ) -> Result<bool, Halt> {
        let request = json!({ "target": next, "isFirst": is_first });
        let patience = Patience::until_settled(deadline);
        Ok(self.persist(Some(next), "hasNextPage", &request, patience).await?.0)
    }

    /// Whether the control that was last clicked has left the page.
    pub async fn has_withdrawn(&self, clicked: &Target) -> Result<bool, Halt> {
        self.look("hasWithdrawnChosen", clicked, Patience::none()).await
    }

    /// False if it is on the screen already, or nothing says that it waits for that.
    pub async fn scroll_to_placeholder(&self, target: &Target) -> Result<bool, Halt> {
        let has_scrolled = self.look("scrollToPlaceholder", target, Patience::none()).await?;
        if has_scrolled {
            self.shared.state().unsettle();
        }
        Ok(has_scrolled)
    }

    /// Scrolls further down a list. False at its end.
    pub async fn scroll_on(&self, list: &Target, deadline: Instant) -> Result<bool, Halt> {
        self.touch();
        self.look("scrollOn", list, Patience::until(deadline)).await
    }
}
