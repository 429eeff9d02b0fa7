//! Picks an option of a list that the page draws itself.

use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::context::Context;
use super::page::{Found, Patience};
use crate::run::{Halt, Trouble};
use crate::skill::{Locator, Target, TextMatch};

const RECHECK: Duration = Duration::from_millis(50);

/// The ways to name an option in an open list.
struct WantedOption {
    /// The narrowest first.
    by_role: Vec<Target>,
    /// Some lists keep their roles on a copy for screen readers, and draw plain rows beside it.
    /// Others add a hint to each option's name by a style.
    row: Target,
}

impl Context {
    /// Opens the list, and clicks the option.
    pub(super) async fn pick_option(
        &self,
        list: &Target,
        found: &Found,
        value: &str,
        patience: Patience,
    ) -> Result<(), Halt> {
        let frame = list.frame().cloned().map(Box::new);
        let option = Target { frame: frame.clone(), ..Target::role("option", value) };
        let own = Target { within: Some(Box::new(list.clone())), ..option.clone() };
        if self.expect_any(&own, Patience::none()).await.is_ok() {
            return self.click(&own, patience).await;
        }
        self.click(list, patience).await?;
        let _ = self.expect_any_seen(&option, Patience::until_settled(patience.deadline)).await;
        let (holder, popup, takes_text): (Option<String>, Option<String>, bool) =
            self.on_chosen(found, "popupOfChosen", Value::Null).await?;
        let within = |css| {
            Some(Box::new(Target { frame: frame.clone(), ..Target::new(Locator::Css { css }) }))
        };
        // Another list, which is closed only by being transparent, may have the same options.
        let own = holder.map(|css| Target { within: within(css), ..Target::role("option", value) });
        let row = Target {
            within: within(popup.unwrap_or_else(|| "[role=listbox]".into())),
            ..Target::new(Locator::Text { text: TextMatch::Whole(value.into()) })
        };
        let wanted = WantedOption { by_role: own.into_iter().chain([option]).collect(), row };

        let mut shown = self.shown_option(&wanted).await;
        if shown.is_none() && Instant::now() < patience.deadline {
            if takes_text {
                self.fill(list, value, true, patience).await?;
            } else if self.search_popup(list, found, value, patience).await? {
                let at_first = Patience { deadline: patience.halfway(), ..patience };
                shown = self.scroll_to_option(found, &wanted, at_first).await?;
                // The search may know only a part of an option's text.
                if shown.is_none() {
                    self.search_popup(list, found, "", patience).await?;
                }
            }
        }
        if shown.is_none() {
            shown = self.scroll_to_option(found, &wanted, patience).await?;
        }
        let lacking = || Trouble::NothingCame(format!("the list has no option \"{value}\""));
        self.click(shown.ok_or_else(lacking)?, patience).await
    }

    async fn shown_option<'a>(&self, wanted: &'a WantedOption) -> Option<&'a Target> {
        for option in &wanted.by_role {
            if self.expect_any_seen(option, Patience::none()).await.is_ok() {
                return Some(option);
            }
        }
        let row = self.look::<()>("expectWholeRow", &wanted.row, Patience::none()).await;
        row.is_ok().then_some(&wanted.row)
    }

    /// After the list's end it begins again at the top, as options may still be on their way.
    async fn scroll_to_option<'a>(
        &self,
        list: &Found,
        wanted: &'a WantedOption,
        patience: Patience,
    ) -> Result<Option<&'a Target>, Halt> {
        let (mut is_scrolling, mut is_last_round) = (false, false);
        loop {
            let shown = self.shown_option(wanted).await;
            if shown.is_some() || Instant::now() >= patience.deadline {
                return Ok(shown);
            }
            is_scrolling = self.on_chosen(list, "scrollOptions", (!is_scrolling).into()).await?;
            if !is_scrolling {
                if is_last_round {
                    return Ok(None);
                }
                is_last_round =
                    patience.ends_when_settled.is_some() && self.settle(patience.deadline).await?;
                tokio::time::sleep(RECHECK).await;
            }
        }
    }

    /// False if the list's popup has no search field.
    async fn search_popup(
        &self,
        list: &Target,
        found: &Found,
        text: &str,
        patience: Patience,
    ) -> Result<bool, Halt> {
        if !self.on_chosen::<bool>(found, "focusSearchField", Value::Null).await? {
            return Ok(false);
        }
        let focused = Target::new(Locator::Css { css: "input:focus".into() });
        let field = Target { frame: list.frame().cloned().map(Box::new), ..focused };
        self.fill(&field, text, true, patience).await.map(|_| true)
    }
}
