//! Picks an option of a list that the page draws itself.

use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::context::Context;
use super::page::{Found, Patience};
use crate::run::{Halt, Trouble};
use crate::skill::{Locator, Target, TextMatch};

const RECHECK: Duration = Duration::from_millis(50);

/// What has been done with the field that narrows the options.
#[derive(PartialEq)]
enum Search {
    Untried,
    TypedInPopup,
    Done,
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
        let mut search = Search::Untried;
        let halfway = patience.halfway();
        // Another list, which is closed only by being transparent, may have the same options.
        let own = holder.map(|css| Target { within: within(css), ..Target::role("option", value) });
        // Some lists keep their roles on a copy for screen readers, and draw plain rows beside it.
        // Others add a hint to each option's name by a style.
        let row = Target {
            within: within(popup.unwrap_or_else(|| "[role=listbox]".into())),
            ..Target::new(Locator::Text { text: TextMatch::Whole(value.into()) })
        };
        let (mut is_scrolling, mut is_last_round) = (false, false);
        loop {
            for option in own.iter().chain([&option]) {
                if self.expect_any_seen(option, Patience::none()).await.is_ok() {
                    return self.click(option, patience).await;
                }
            }
            if self.look::<()>("expectWholeRow", &row, Patience::none()).await.is_ok() {
                return self.click(&row, patience).await;
            }
            if Instant::now() >= patience.deadline {
                break;
            }
            if search == Search::Untried {
                search = Search::Done;
                if takes_text {
                    self.fill(list, value, true, patience).await?;
                } else if self.search_popup(list, found, value, patience).await? {
                    search = Search::TypedInPopup;
                }
                continue;
            }
            // The search may know only a part of an option's text.
            if search == Search::TypedInPopup && Instant::now() >= halfway {
                search = Search::Done;
                self.search_popup(list, found, "", patience).await?;
            }
            // After its end it begins again at the top, as options may still be on their way.
            is_scrolling = self.on_chosen(found, "scrollOptions", (!is_scrolling).into()).await?;
            if !is_scrolling {
                if is_last_round {
                    break;
                }
                is_last_round =
                    patience.ends_when_settled.is_some() && self.settle(patience.deadline).await?;
                tokio::time::sleep(RECHECK).await;
            }
        }
        Err(Trouble::NothingCame(format!("the list has no option \"{value}\"")).into())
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
