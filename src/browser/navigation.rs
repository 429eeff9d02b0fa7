//! Going to pages and tabs, and waiting for what an action set off.

use std::time::Duration;

use anyhow::anyhow;
use regex::Regex;
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;

use super::connection::CallError;
use super::context::Context;
use super::state::{Frame, Navigation, State};
use super::traffic::Headers;
use crate::run::{Halt, Trouble};
use crate::skill::Tab;

impl Context {
    pub async fn open(&self, url: &Url, deadline: Instant) -> Result<(), Halt> {
        let reply = self.navigate("Page.navigate", json!({ "url": url }), deadline).await?;
        let traffic = self.traffic().lock().last_page().cloned();
        if let Some(loader) = reply["loaderId"].as_str() {
            let tab = self.tab();
            self.shared.state().frames.entry(tab).and_modify(|tab| tab.loader = loader.into());
        }
        match traffic.filter(|_| reply.get("errorText").is_some()) {
            Some(page) if page.refused => {
                Err(Trouble::Refused(page.error.unwrap_or_default()).into())
            }
            _ => self.follow(&self.tab(), deadline).await,
        }
    }

    pub async fn reload(&self, deadline: Instant) -> Result<(), Halt> {
        self.expect_navigation();
        self.navigate("Page.reload", json!({}), deadline).await?;
        self.follow(&self.tab(), deadline).await
    }

    pub async fn back(&self, deadline: Instant) -> Result<(), Halt> {
        let history = self.navigate("Page.getNavigationHistory", json!({}), deadline).await?;
        let earlier = history["currentIndex"]
            .as_u64()
            .and_then(|index| history["entries"].get(usize::try_from(index).ok()?.checked_sub(1)?));
        let earlier = earlier
            .filter(|entry| entry["url"] != "about:blank")
            .ok_or_else(|| Trouble::NothingCame("there is no page to go back to".into()))?;
        self.expect_navigation();
        self.navigate("Page.navigateToHistoryEntry", json!({ "entryId": earlier["id"] }), deadline)
            .await?;
        self.follow(&self.tab(), deadline).await
    }

    fn expect_navigation(&self) {
        let tab = self.tab();
        self.shared.state().frames.entry(tab).and_modify(|frame| {
            frame.navigation = Some(Navigation::Requested(Instant::now()));
            frame.requested_url = None;
        });
    }

    /// The address, status and headers of the tab's last answer, if that was a file and no page.
    pub fn opened_file(&self) -> Option<(String, u16, Headers)> {
        let state = self.shared.state();
        self.file_in(state.frames.get(&state.tab)?)
    }

    fn file_in(&self, tab: &Frame) -> Option<(String, u16, Headers)> {
        if tab.loader == tab.document {
            return None;
        }
        self.traffic().lock().answer_to(&tab.loader)
    }

    /// A tab that would show a PDF is at that file's address.
    fn is_at(&self, tab: &Frame, address: &Regex) -> bool {
        let pdf = self.file_in(tab).filter(|(_, _, headers)| shows_as_pdf(headers));
        address.is_match(pdf.as_ref().map_or(&tab.url, |(url, ..)| url))
    }

    async fn navigate(
        &self,
        method: &str,
        params: Value,
        deadline: Instant,
    ) -> Result<Value, Halt> {
        self.touch();
        let began = Instant::now();
        let reply = tokio::time::timeout_at(deadline, self.tell_tab(method, params)).await;
        self.site_was_busy(began);
        match reply.map_err(|_| self.stalled())? {
            Ok(reply) => Ok(reply),
            Err(error @ CallError::Rejected(_)) => {
                Err(Trouble::Unreachable(error.to_string()).into())
            }
            Err(error) => self.check_alive().and(Err(anyhow!(error).into())),
        }
    }

    /// Waits for the navigation and the requests that the current step set off in a frame.
    pub(super) async fn follow(&self, frame: &str, deadline: Instant) -> Result<(), Halt> {
        let is_navigating = |state: &State| {
            [frame, &state.tab]
                .iter()
                .any(|id| state.frames.get(*id).is_some_and(|frame| frame.is_navigating()))
        };
        let is_busy = || self.traffic().lock().is_busy_in_step();
        loop {
            let began = Instant::now();
            let arrived = self.shared.until(deadline, |state| {
                (!is_navigating(state) || state.has_crashed).then_some(())
            });
            let arrived =
                self.browser.connection.closed.run_until_cancelled(arrived).await.flatten();
            self.check_page()?;
            arrived.ok_or_else(|| self.stalled())?;
            let is_parsed = self.invoke(&self.tab(), "whenParsed", &[], deadline).await?.is_some();
            self.site_was_busy(began);
            // A request that outlasts the step is left to the steps that need its answer.
            let was_busy = is_busy()
                && self.shared.until(deadline, |_| (!is_busy()).then_some(())).await.is_some();
            let is_over = is_parsed && !was_busy && !is_navigating(&self.shared.state());
            if is_over || Instant::now() >= deadline || self.tab().is_empty() {
                return self.check_page();
            }
        }
    }

    /// Fails if the tab shows no page of the site's, and is not about to.
    pub(super) fn check_page(&self) -> Result<(), Halt> {
        self.check_alive()?;
        let state = self.shared.state();
        let traffic = self.traffic().lock();
        if let Some(reason) = traffic.barred_page() {
            return Err(Trouble::Refused(reason).into());
        }
        let Some(tab) = state.frames.get(&state.tab) else {
            return Err(Trouble::NothingCame("the page closed itself".into()).into());
        };
        match traffic
            .last_page()
            .filter(|page| tab.is_unreachable && !tab.is_navigating() && page.status.is_none())
        {
            Some(page) if page.refused => {
                Err(Trouble::Refused(page.error.clone().unwrap_or_default()).into())
            }
            Some(page) => Err(Trouble::Unreachable(
                page.error.clone().unwrap_or_else(|| "the page cannot be reached".into()),
            )
            .into()),
            None => Ok(()),
        }
    }

    pub async fn expect_url(&self, pattern: &Regex, deadline: Instant) -> Result<(), Halt> {
        let began = Instant::now();
        let arrived = self
            .shared
            .until(deadline, |state| {
                self.is_at(state.frames.get(&state.tab)?, pattern).then_some(())
            })
            .await;
        self.site_was_busy(began);
        self.check_page()?;
        arrived.ok_or_else(|| Trouble::NothingCame(format!("the address is {}", self.url())))?;
        self.follow(&self.tab(), deadline).await
    }

    pub fn tab_count(&self) -> usize {
        self.shared.state().tabs.len()
    }

    pub async fn switch_tab(&self, wanted: &Tab, deadline: Instant) -> Result<(), Halt> {
        match wanted {
            Tab::New => return self.open_tab(deadline).await,
            Tab::Close => return self.close_tab(deadline).await,
            _ => {}
        }
        let pattern = if let Tab::Url(pattern) = wanted { Regex::new(pattern).ok() } else { None };
        // Where the newest tab is one that steps have been to, the page may be about to open another.
        let is_stale =
            |state: &State| state.tabs.last().is_some_and(|tab| state.visited_tabs.contains(tab));
        if *wanted == Tab::Newest && is_stale(&self.shared.state()) {
            self.settle(deadline).await?;
        }
        let switched = self.shared.until(deadline, |state| {
            let is_at = |tab: &&String| {
                state
                    .frames
                    .get(*tab)
                    .zip(pattern.as_ref())
                    .is_some_and(|(frame, pattern)| self.is_at(frame, pattern))
            };
            let tab = match wanted {
                Tab::First => state.tabs.first(),
                Tab::Url(_) => state.tabs.iter().rfind(is_at),
                Tab::Opened => state
                    .tabs
                    .last()
                    .filter(|it| !state.visited_tabs.contains(*it) && **it != state.tab),
                _ => state.tabs.last().filter(|newest| **newest != state.tab),
            };
            state.tab = tab?.clone();
            state.visited_tabs.insert(state.tab.clone());
            Some(())
        });
        let began = Instant::now();
        let switched = switched.await;
        self.site_was_busy(began);
        self.check_page()?;
        switched.ok_or_else(|| Trouble::NothingCame("no such tab opened".into()))?;
        self.touch();
        drop(self.tell_tab("Page.bringToFront", json!({})));
        self.follow(&self.tab(), deadline).await
    }

    async fn open_tab(&self, deadline: Instant) -> Result<(), Halt> {
        let made = self.ask("Target.createTarget", json!({ "url": "about:blank" })).await?;
        let tab = made["targetId"].as_str().unwrap_or_default();
        let opened = self.shared.until(deadline, |state| {
            state.frames.get(tab)?.world?;
            tab.clone_into(&mut state.tab);
            Some(state.visited_tabs.insert(tab.to_owned()))
        });
        opened.await.map(drop).ok_or_else(|| anyhow::anyhow!("the browser opened no tab").into())
    }

    /// The newest of the others takes its place.
    async fn close_tab(&self, deadline: Instant) -> Result<(), Halt> {
        let tab = self.tab();
        if self.shared.state().tabs.len() < 2 {
            return Err(Trouble::NothingCame("there is no other tab to go on in".into()).into());
        }
        let closing = json!({ "targetId": tab });
        let closed = self.browser.connection.ask_browser("Target.closeTarget", closing).await;
        closed.map_err(anyhow::Error::from)?;
        self.shared.until(deadline, |state| (state.tab != tab).then_some(())).await;
        self.touch();
        Ok(())
    }

    /// Returns once a person has closed the window.
    pub async fn closed(&self) {
        while self.is_open() {
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }

    pub fn is_open(&self) -> bool {
        self.is_sound() && !self.tab().is_empty()
    }
}

/// Whether a desktop browser would show it in place of the page, where ours saves it.
pub fn shows_as_pdf(headers: &Headers) -> bool {
    let has = |name: &str, start: &str| {
        headers.iter().any(|(own, value)| own == name && value.to_lowercase().starts_with(start))
    };
    has("content-type", "application/pdf") && !has("content-disposition", "attachment")
}
