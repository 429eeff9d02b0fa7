//! What the page shows: its facts for checks and diagnosis, and its picture.

use std::collections::VecDeque;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::context::Context;
use super::page::Patience;
use crate::run::{Halt, PageFacts, PastMessages};
use crate::skill::Target;

/// A page that is silent for this long is running a script.
const HUNG: std::time::Duration = std::time::Duration::from_secs(1);

#[derive(Deserialize)]
struct DocumentText {
    text: String,
    /// How many frames show in it.
    frames: usize,
    past: PastMessages,
}

impl Context {
    /// Stops the script or the navigation that a page hangs on, so that it can give evidence and be
    /// cleaned up.
    pub async fn interrupt(&self) {
        // The page hears nothing while a navigation is pending, so that is stopped first.
        if self.shared.state().frames.values().any(|frame| frame.is_navigating()) {
            let _ = self.tell_tab("Page.stopLoading", json!({})).await;
        }
        // With no script running, the next one would be stopped, which may be ours.
        let answer = self.tell_tab("Runtime.evaluate", json!({ "expression": "0" }));
        if tokio::time::timeout(HUNG, answer).await.is_err() {
            let _ = self.tell_tab("Runtime.terminateExecution", json!({})).await;
        }
    }

    /// Not redacted.
    pub async fn facts(&self, deadline: Instant) -> Result<PageFacts, Halt> {
        self.facts_seeking(Some(&[]), deadline).await
    }

    /// Scrolls to what may fade in with one of the `sought` texts, or with any if there is no list.
    pub async fn facts_seeking(
        &self,
        sought: Option<&[String]>,
        deadline: Instant,
    ) -> Result<PageFacts, Halt> {
        let sought = json!(sought);
        let ((mut facts, document), _): ((PageFacts, DocumentText), _) =
            self.persist(None, "pageFacts", &sought, Patience::until(deadline)).await?;
        facts.past = self.shared.state().messages_left_behind.clone();
        let mut documents = VecDeque::from([(self.tab(), document)]);
        while let Some((frame, document)) = documents.pop_front() {
            if !facts.text.is_empty() {
                facts.text.push('\n');
            }
            facts.text += &document.text;
            facts.past.add(document.past);
            for index in 0..document.frames {
                documents.extend(self.text_of_frame(&frame, index, &sought, deadline).await?);
            }
        }
        Ok(PageFacts { status: self.status(), url: self.url(), ..facts })
    }

    /// Nothing for a frame that has gone, or that shows no page of a site's.
    async fn text_of_frame(
        &self,
        parent: &str,
        index: usize,
        sought: &Value,
        deadline: Instant,
    ) -> Result<Option<(String, DocumentText)>, Halt> {
        self.invoke(parent, "chooseFrame", &[index.into()], deadline).await?;
        let has_page = |id: &String| {
            self.shared.state().frames.get(id).is_some_and(|frame| !frame.is_unreachable)
        };
        let frame = self.chosen_frame(parent, deadline).await.ok().flatten();
        let Some(frame) = frame.filter(|id| id != parent && has_page(id)) else { return Ok(None) };
        let arguments = std::slice::from_ref(sought);
        let document = self.invoke(&frame, "documentText", arguments, deadline).await?;
        Ok(document.and_then(|it| serde_json::from_value(it).ok()).map(|it| (frame, it)))
    }

    /// A PNG of the viewport.
    pub async fn screenshot(&self) -> Option<Vec<u8>> {
        self.screen().capture(&json!({ "format": "png", "optimizeForSpeed": true })).await
    }

    /// A JPEG of the viewport, with a target's matches outlined.
    pub async fn still(&self, outlined: Option<&Target>) -> Option<Vec<u8>> {
        let mut frame = None;
        if let Some(target) = outlined {
            let drawn =
                self.persist(Some(target), "outline", &json!(target), Patience::none()).await;
            frame = drawn.ok().and_then(|((), mut frames)| frames.pop());
        }
        let picture = self.screen().capture(&json!({ "format": "jpeg", "quality": 60 })).await;
        if let Some(frame) = frame {
            let _ = self.invoke(&frame, "removeOutlines", &[], Instant::now()).await;
        }
        picture
    }
}
