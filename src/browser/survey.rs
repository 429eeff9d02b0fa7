//! What a heal asks of a page: what its elements are, and how a step could name them.

use std::time::Duration;

use futures::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::context::Context;
use super::page::Patience;
use crate::run::{Element, ElementSnapshot, Halt, Sibling};
use crate::skill::{ElementKind, Locator, Target};

const SURVEY_TIME: Duration = Duration::from_secs(20);
const MOST_FRAME_DEPTH: usize = 3;

/// An element that a step might mean. It is valid until its document goes.
#[derive(Clone, Deserialize)]
pub struct Candidate {
    pub element: Element,
    pub is_open_tab: bool,
    /// How many play the same part in the records of its list, itself too.
    pub list_length: usize,
    index: usize,
    /// The index of the first of those that play the same part in the records of its list.
    list: usize,
    #[serde(skip)]
    frame: Frame,
}

#[derive(Clone, Default)]
pub(super) struct Frame {
    pub id: String,
    /// How a step names it, unless it is the tab's own.
    pub target: Option<Target>,
    depth: usize,
}

#[derive(Deserialize)]
pub struct Overlay {
    pub text: String,
    pub summary: String,
    /// Its markup calls it an alert or an error.
    pub is_alarm: bool,
    pub controls: Vec<Candidate>,
}

/// What a new target has to do.
#[derive(Clone, Default, Serialize)]
pub struct Brief {
    /// It may name the element by the words on it, which a read may not.
    pub by_words: bool,
    /// A link's address is to name it before its words do.
    pub by_address: bool,
    /// It matches the element's whole list.
    pub all: bool,
    /// How many items that list had, if that is known.
    pub count: usize,
    /// It means the element by its place in that list.
    pub by_place: bool,
    /// It stays with the record that has this text.
    pub record_text: Option<String>,
    /// The target that it replaces, of which as much as fits is kept.
    pub old: Option<Target>,
    /// The label that it has, if that is not the text just before it.
    pub label: Option<String>,
    /// The run's input values, which no id or class in it may spell.
    pub values: Vec<String>,
    /// It is a field of this list's records.
    pub list: Option<Target>,
}

/// How much is noted of what a target matches.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Depth {
    /// The element and the page's labels, which is cheap enough for every run.
    Glance,
    /// Its place in its list and its namesakes too.
    Close,
    /// The other elements of its kind too.
    Full,
}

/// Which elements to list.
#[derive(Clone, Serialize)]
pub struct Survey {
    pub kind: ElementKind,
    /// Only those in one record of this list.
    pub list: Option<Target>,
    /// Also those of this tag that give no sign of being of that kind.
    pub tag: Option<String>,
    /// Also texts that are too long for most values.
    pub with_long: bool,
    /// On a page with too many, those are kept that have these texts, or are in this record.
    pub hints: Vec<String>,
    pub record: Option<String>,
}

impl Survey {
    pub fn of(kind: ElementKind) -> Self {
        Self { kind, list: None, tag: None, with_long: false, hints: Vec::new(), record: None }
    }
}

impl Candidate {
    pub fn is_same_node(&self, other: &Self) -> bool {
        self.frame.id == other.frame.id && self.index == other.index
    }

    pub fn is_in_list_with(&self, other: &Self) -> bool {
        self.frame.id == other.frame.id && self.list == other.list
    }

    pub fn is_framed(&self) -> bool {
        self.frame.target.is_some()
    }

    pub(super) fn inside(self, frame: &Frame) -> Self {
        Self { frame: frame.clone(), ..self }
    }
}

impl Context {
    /// Not redacted. With `list`, the target is a field of that list's records.
    pub async fn sight(
        &self,
        target: &Target,
        kind: ElementKind,
        list: Option<&Target>,
        depth: Depth,
        patience: Patience,
    ) -> Result<ElementSnapshot, Halt> {
        let request = json!({ "target": target, "kind": kind, "list": list, "depth": depth });
        Ok(self.persist(list.or(Some(target)), "sight", &request, patience).await?.0)
    }

    /// Hidden elements too, and those in the frames of listed hosts. Not redacted.
    pub async fn survey(&self, survey: &Survey) -> Result<Vec<Candidate>, Halt> {
        let request = json!(survey);
        let Some(list) = &survey.list else {
            return self.survey_frame(&request, self.top_frame()).await;
        };
        let (found, path): (Vec<Candidate>, _) =
            self.persist(Some(list), "survey", &request, Patience::none()).await?;
        let frame = Frame { id: path[path.len() - 1].clone(), ..Frame::default() };
        Ok(found.into_iter().map(|candidate| candidate.inside(&frame)).collect())
    }

    /// The first hundred that show. Not redacted.
    pub async fn matches(&self, target: &Target) -> Result<Vec<Candidate>, Halt> {
        let request = json!(target);
        let (found, mut path): (Vec<Candidate>, _) =
            match self.persist(Some(target), "surveyMatches", &request, Patience::none()).await {
                Err(Halt::Site(trouble)) if trouble.is_about_a_target() => return Ok(Vec::new()),
                found => found?,
            };
        let id = path.pop().expect("a path starts at the tab");
        let frame = Frame { id, target: target.frame().cloned(), depth: path.len() };
        Ok(found.into_iter().map(|candidate| candidate.inside(&frame)).collect())
    }

    /// The page's terms, columns and headings. Not redacted.
    pub async fn surroundings(&self) -> Result<Vec<Sibling>, Halt> {
        self.query(&self.tab(), "surroundings", Value::Null).await
    }

    /// Its text, and a word for each control that has none. Not redacted.
    pub async fn shown_text(&self) -> Result<String, Halt> {
        self.query(&self.tab(), "shownText", Value::Null).await
    }

    /// Until the next call, or the next document, nothing is sent on the page's sockets.
    pub async fn hold_frames(&self, is_held: bool) -> Result<(), Halt> {
        self.tell_workers(if is_held { "hold" } else { "release" }).await;
        self.ask_each_frame("holdFrames", is_held.into()).await.map(drop)
    }

    pub async fn has_held_frames(&self) -> Result<bool, Halt> {
        let in_frames = self.ask_each_frame("hasHeldFrames", Value::Null).await?;
        Ok(in_frames.contains(&Some(true.into())) || self.tell_workers("held").await)
    }

    /// True if one of them cancels the event. A busy one gets it later, ahead of any message.
    async fn tell_workers(&self, event: &str) -> bool {
        let expression =
            format!("dispatchEvent(new Event('skillwatch:{event}', {{ cancelable: true }}))");
        let workers = self.shared.state().workers.clone();
        let tell = |session: &String| {
            let call = self.browser.connection.call(
                session,
                "Runtime.evaluate",
                json!({ "expression": expression }),
            );
            tokio::time::timeout(Duration::from_millis(500), call)
        };
        let replies = futures::future::join_all(workers.iter().map(tell)).await;
        replies.into_iter().flatten().flatten().any(|reply| reply["result"]["value"] == false)
    }

    async fn ask_each_frame(
        &self,
        function: &str,
        argument: Value,
    ) -> Result<Vec<Option<Value>>, Halt> {
        let frames: Vec<String> = {
            let state = self.shared.state();
            let live =
                state.frames.iter().filter(|(_, it)| it.world.is_some() && !it.is_navigating());
            live.map(|(id, _)| id.clone()).collect()
        };
        let (arguments, deadline) = ([argument], Instant::now());
        let calls = frames.iter().map(|frame| self.invoke(frame, function, &arguments, deadline));
        futures::future::try_join_all(calls).await
    }

    /// The path of the topmost dialog, if a step has set a field in it.
    pub async fn dialog_in_use(&self) -> Result<Option<String>, Halt> {
        self.query(&self.tab(), "dialogInUse", Value::Null).await
    }

    pub async fn can_scroll(&self) -> Result<bool, Halt> {
        self.query(&self.tab(), "canScroll", Value::Null).await
    }

    /// What last covered a target, or else a dialog that shows.
    pub async fn overlay(&self) -> Result<Option<Overlay>, Halt> {
        let mut overlay: Option<Overlay> =
            self.query(&self.tab(), "surveyOverlay", Value::Null).await?;
        overlay
            .iter_mut()
            .flat_map(|overlay| &mut overlay.controls)
            .for_each(|control| control.frame = self.top_frame());
        Ok(overlay)
    }

    /// What may bring a hidden candidate into view, and whether by hover or else by a click.
    pub async fn openers(&self, hidden: &Candidate) -> Result<Vec<(Candidate, bool)>, Halt> {
        let found: Vec<(Candidate, bool)> =
            self.query(&hidden.frame.id, "surveyOpeners", hidden.index.into()).await?;
        Ok(found
            .into_iter()
            .map(|(opener, by_hover)| (opener.inside(&hidden.frame), by_hover))
            .collect())
    }

    /// The tab that closes when this control is pressed, if that is a tab too.
    pub async fn tab_open_beside(&self, control: &Candidate) -> Result<Option<Candidate>, Halt> {
        let tab: Option<Candidate> =
            self.query(&control.frame.id, "surveyOpenTab", control.index.into()).await?;
        Ok(tab.map(|tab| tab.inside(&control.frame)))
    }

    /// Targets that match it alone, the most lasting first. They hold the page's text as it is.
    pub async fn targets_for(
        &self,
        candidate: &Candidate,
        brief: &Brief,
    ) -> Result<Vec<Target>, Halt> {
        let mut request = json!(brief);
        request["index"] = candidate.index.into();
        let targets: Vec<Target> = self.query(&candidate.frame.id, "writeTargets", request).await?;
        Ok(targets
            .into_iter()
            .map(|target| Target { frame: candidate.frame.target.clone().map(Box::new), ..target })
            .collect())
    }

    pub(super) fn top_frame(&self) -> Frame {
        self.frame_of_tab(&self.tab())
    }

    pub(super) fn frame_of_tab(&self, tab: &str) -> Frame {
        Frame { id: tab.into(), ..Frame::default() }
    }

    /// Those of listed hosts that a step could name, each with the element that holds it.
    pub(super) async fn frames_in(&self, outer: &Frame) -> Result<Vec<(Element, Frame)>, Halt> {
        let holders: Vec<Candidate> = self.query(&outer.id, "surveyFrames", Value::Null).await?;
        let mut frames = Vec::new();
        for holder in holders.into_iter().filter(|_| outer.depth < MOST_FRAME_DEPTH) {
            let holder = holder.inside(outer);
            self.query::<()>(&outer.id, "chooseSurveyed", holder.index.into()).await?;
            let Some(id) = self.chosen_frame(&outer.id, Instant::now() + SURVEY_TIME).await? else {
                continue;
            };
            let url = self.shared.state().frames.get(&id).map(|frame| frame.url.clone());
            let target = self.targets_for(&holder, &Brief::default()).await?.into_iter().next();
            let by_path = || Target::new(Locator::Xpath { xpath: holder.element.xpath.clone() });
            let target = target.or_else(|| (outer.depth == 0).then(by_path));
            // One that a script has written belongs to the page that holds it.
            let is_own = |url: String| ["", "about:blank"].contains(&&*url) || self.is_listed(&url);
            if target.is_some() && url.is_some_and(is_own) {
                frames.push((holder.element, Frame { id, target, depth: outer.depth + 1 }));
            }
        }
        Ok(frames)
    }

    fn survey_frame<'a>(
        &'a self,
        request: &'a Value,
        frame: Frame,
    ) -> BoxFuture<'a, Result<Vec<Candidate>, Halt>> {
        Box::pin(async move {
            let own: Vec<Candidate> = self.query(&frame.id, "survey", request.clone()).await?;
            let mut found: Vec<Candidate> = own.into_iter().map(|it| it.inside(&frame)).collect();
            for (outer, child) in self.frames_in(&frame).await? {
                for mut inner in self.survey_frame(request, child).await.unwrap_or_default() {
                    let element = &mut inner.element;
                    (element.x, element.y) = (element.x + outer.x, element.y + outer.y);
                    element.xpath.insert_str(0, &outer.xpath);
                    if element.heading.is_empty() {
                        element.heading.clone_from(&outer.heading);
                    }
                    found.push(inner);
                }
            }
            Ok(found)
        })
    }

    pub(super) async fn query<T: DeserializeOwned>(
        &self,
        frame: &str,
        function: &str,
        argument: Value,
    ) -> Result<T, Halt> {
        self.try_in(frame, function, &argument, Duration::ZERO, Instant::now() + SURVEY_TIME).await
    }
}
