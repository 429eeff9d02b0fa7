//! Looks at a step's elements before it acts, and takes its fingerprint.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use tokio::time::Instant;

use super::attempt::Attempt;
use super::driver::StepCursor;
use crate::browser::{Candidate, Depth, Patience};
use crate::run::{Arrival, Element, ElementSnapshot, Fingerprint, Halt, Sibling, Trouble};
use crate::skill::{Action, Wait};
use crate::text::fold;

const MOST_NEW_WORDS: usize = 200;
const MOST_SHOWN_WORDS: usize = 12;

/// The page's text at the moments that tell what a step brought up.
#[derive(Default)]
pub(super) struct Shown {
    before_press: Option<String>,
    /// The index in the trace of that press, until what it brought up is noted.
    press: Option<usize>,
    /// With the index in the trace of the step that set the value.
    before_value: Option<(usize, String)>,
}

impl Attempt<'_> {
    /// `action` is the step's, with its templates filled in.
    pub(super) async fn observe_and_act(
        &mut self,
        cursor: StepCursor<'_>,
        action: &Action,
        patience: Patience,
    ) -> Result<(), Halt> {
        if !self.mode.takes_fingerprints || self.browser.is_none() {
            self.note_shown(action).await;
            return self.act(cursor, action, patience).await;
        }
        let (began, mut snapshots) = (Instant::now(), Vec::new());
        // A message that has come and gone counts, and leaves no element to look at.
        let is_gone = match action {
            Action::Read(read) if !read.all => {
                let page = self.page()?;
                page.read(read, patience).await.is_ok()
                    && page.expect_any(&read.value.target, Patience::none()).await.is_err()
            }
            Action::Wait(Wait::Visible(target)) => {
                let page = self.page()?;
                page.expect_shown_once(target, patience).await.is_ok()
                    && page.expect_any(target, Patience::none()).await.is_err()
            }
            _ => false,
        };
        let for_the_first = match action {
            Action::Read(read) if read.all && cursor.skill.contract.admits_empty(&read.into) => {
                Patience::until_settled(patience.deadline)
            }
            _ => patience,
        };
        for which in 0..action.subjects().len() {
            let patience = if which == 0 && !is_gone { for_the_first } else { Patience::none() };
            snapshots.push(self.sight(action, which, Depth::Full, patience).await.ok());
        }
        if !matches!(action, Action::Read(_)) {
            snapshots.iter_mut().flatten().for_each(|it| it.element.content.clear());
        }
        let next = cursor
            .next()
            .filter(|_| action.presses())
            .and_then(|next| self.render(next.step).ok()?.action.targets().into_iter().next());
        let mut reveals_next = false;
        if let Some(next) = &next {
            reveals_next = self.page()?.expect_any(next, Patience::none()).await.is_err();
        }
        self.note_what_showed().await;
        self.note_shown(action).await;
        // On a large page a fingerprint takes seconds, which the step must not pay for.
        let was_seen = snapshots.first().is_some_and(Option::is_some);
        let deadline = patience.deadline + if was_seen { began.elapsed() } else { Duration::ZERO };
        let left = self.page()?.url();
        self.act(cursor, action, Patience { deadline, ..patience }).await?;
        let arrival = if self.page()?.url() == left { None } else { self.arrival().await.ok() };
        let list = action.output().and_then(|name| self.outputs.get(name)?.as_array());
        let extent = list.map(|it| Fingerprint::extent_of(it)).unwrap_or_default();
        let unrelated = match action {
            Action::Read(read) => self.page()?.unrelated_to(read).await,
            _ => BTreeSet::new(),
        };
        let listeners = self.page()?.found_listeners();
        let fingerprint = &mut self.performed.last_mut().expect("a record was begun").fingerprint;
        (fingerprint.unrelated, fingerprint.listeners) = (unrelated, listeners);
        (fingerprint.snapshots, fingerprint.arrival) = (snapshots, arrival);
        (fingerprint.items, fingerprint.last_item) = extent;
        fingerprint.reveals_next = reveals_next;
        Ok(())
    }

    /// What one of an action's targets matches, with the inputs' names in place of their values.
    pub async fn sight(
        &self,
        action: &Action,
        which: usize,
        depth: Depth,
        patience: Patience,
    ) -> Result<ElementSnapshot, Halt> {
        let (page, targets) = (self.page()?, action.targets());
        if !action.needs_its_target() {
            return Err(Trouble::Missing.into());
        }
        if let Action::Tool(call) = action {
            let element = page.tool(&call.name, patience).await?.element();
            let others = page.tools().await.into_iter().filter(|it| it.name != call.name);
            let siblings =
                others.map(|it| Sibling { name: it.element().name, ..Sibling::default() });
            let raw = ElementSnapshot {
                element,
                matches: 1,
                siblings: siblings.collect(),
                ..ElementSnapshot::default()
            };
            return Ok(self.masker().apply(&raw));
        }
        let is_glance = matches!(depth, Depth::Glance);
        if matches!(action, Action::Read(_)) && which == 0 && !is_glance {
            page.expect_any(&targets[0], patience).await?;
            page.settle(patience.deadline).await?;
        }
        let list = action.is_field(which).then(|| &targets[0]);
        let has_waited = matches!(action, Action::Read(_)) && !is_glance;
        let patience =
            if has_waited { Patience::until_settled(patience.deadline) } else { patience };
        let raw = page.sight(&targets[which], action.kind_of(which), list, depth, patience).await?;
        let shown = if is_glance { String::new() } else { self.shown_text().await };
        let element = self.know(&[&raw.element], &shown).remove(0);
        Ok(ElementSnapshot { element, ..self.masker().apply(&raw) })
    }

    /// The elements of a survey, as a comparison needs them.
    pub async fn know_all(&self, candidates: &[Candidate]) -> Vec<Element> {
        let raw: Vec<&Element> = candidates.iter().map(|it| &it.element).collect();
        self.know(&raw, &self.shown_text().await)
    }

    /// `shown` is the page's text as it is now.
    fn know(&self, raw: &[&Element], shown: &str) -> Vec<Element> {
        let masker = self.masker();
        let sent = self.sent();
        let has_no_write_since =
            |(step, _): &&(usize, String)| !sent.iter().any(|it| it.step >= *step && it.is_deed());
        let before_value = self.shown.before_value.as_ref().filter(has_no_write_since);
        let known = |raw: &&Element| {
            let texts = [&raw.text, &raw.field_name, &raw.placeholder, &raw.id, &raw.name];
            let mark = texts.into_iter().find(|text| !text.is_empty()).map(|text| fold(text));
            let is_new = |before: &String| {
                let count = |page: &str| Some(page.matches(mark.as_ref()?).count());
                Some(count(shown).filter(|now| *now > 0)? > count(before)?)
            };
            Element {
                followed_press: self.shown.before_press.as_ref().and_then(is_new),
                followed_value: before_value.and_then(|(_, before)| is_new(before)),
                ..masker.element(raw)
            }
        };
        raw.iter().map(known).collect()
    }

    /// Folded. Empty if the page cannot be read.
    pub async fn shown_text(&self) -> String {
        let Ok(page) = self.page() else { return String::new() };
        fold(&page.shown_text().await.unwrap_or_default())
    }

    /// The page's text before the last press, folded.
    pub fn shown_before_press(&self) -> &str {
        self.shown.before_press.as_deref().unwrap_or_default()
    }

    /// The words that the page has more often than before the last press, in order.
    pub async fn words_since_press(&self) -> Vec<String> {
        let (masker, now) = (self.masker(), self.shown_text().await);
        let mut before = HashMap::<&str, usize>::new();
        self.shown_before_press().split(' ').for_each(|word| *before.entry(word).or_default() += 1);
        let is_new = |word: &&str| {
            before.get_mut(*word).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        };
        let new = now.split(' ').filter(is_new).take(MOST_NEW_WORDS).collect::<Vec<_>>().join(" ");
        masker.text(&new).split(' ').filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }

    /// For the fingerprint of the step before, if that pressed something and stayed on its page.
    pub(super) async fn note_what_showed(&mut self) {
        let Some(step) = self.shown.press.take().filter(|_| self.mode.takes_fingerprints) else {
            return;
        };
        let words = self.words_since_press().await;
        // More than that is a new view, which the next step's element vouches for.
        let fingerprint = &mut self.performed[step].fingerprint;
        if words.len() <= MOST_SHOWN_WORDS && fingerprint.arrival.is_none() {
            fingerprint.showed = words;
        }
    }

    async fn note_shown(&mut self, action: &Action) {
        if !self.traffic.lock().is_thorough {
            return;
        }
        if action.presses() || matches!(action, Action::Hover(_)) {
            self.shown.before_press = Some(self.shown_text().await);
            self.shown.press = Some(self.performed.len() - 1);
        } else if action.sets_a_value() {
            let before = self.shown_text().await;
            self.shown.before_value = Some((self.performed.len() - 1, before.clone()));
            self.shown.before_press = Some(before);
        } else if matches!(action, Action::Open(_) | Action::Back | Action::Reload) {
            self.shown = Shown::default();
        }
    }

    /// Whether it is in a record that this very run made.
    pub fn is_in_own_record(&self, element: &Element) -> bool {
        element.unmasked.iter().any(|piece| fold(piece).contains(&self.unique))
    }

    /// The page that the tab is on.
    pub async fn arrival(&self) -> Result<Arrival, Halt> {
        let (facts, masker) = (self.page()?.facts(Instant::now()).await?, self.masker());
        let path = facts.url.parse().map(|url| masker.path(&url)).unwrap_or_default();
        Ok(Arrival { path, title: masker.text(&facts.title), heading: masker.text(&facts.heading) })
    }
}
