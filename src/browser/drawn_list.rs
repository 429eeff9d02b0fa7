//! Picks an option of a list that the page draws itself.

use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::context::Context;
use super::page::{Found, Patience};
use crate::run::{Halt, Trouble};
use crate::skill::{Locator, Target, TextMatch};

const RECHECK: Duration = Duration::from_millis(50);

type Selector = Option<String>;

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
        let (holder, popup, search, takes_text): (Selector, Selector, Selector, bool) =
            self.on_chosen(found, "popupOfChosen", Value::Null).await?;
        let within = |css| {
            Some(Box::new(Target { frame: frame.clone(), ..Target::new(Locator::Css { css }) }))
        };
        let mut field = takes_text.then(|| Box::new(list.clone())).or(search.and_then(within));
        // Another list, which is closed only by being transparent, may have the same options.
        let own = holder.map(|css| Target { within: within(css), ..Target::role("option", value) });
        // Some lists keep their roles on a copy for screen readers, and draw plain rows beside it.
        let row = popup.map(|css| Target {
            within: within(css),
            ..Target::new(Locator::Text { text: TextMatch::Whole(value.into()) })
        });
        let (mut is_scrolling, mut is_last_round) = (false, false);
        loop {
            for option in own.iter().chain([&option]) {
                if self.expect_any_seen(option, Patience::none()).await.is_ok() {
                    return self.click(option, patience).await;
                }
            }
            if let Some(row) = &row
                && self.expect_one_seen(row, Patience::none()).await.is_ok()
            {
                return self.click(row, patience).await;
            }
            if Instant::now() >= patience.deadline {
                break;
            }
            if let Some(field) = field.take() {
                self.fill(&field, value, true, patience).await?;
                continue;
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
}
