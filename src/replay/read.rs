//! The `read` step: a value, a list, or a list that goes on over pages.

use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::attempt::Attempt;
use super::checks::RECHECK;
use super::paging::{distinct, extend, values};
use crate::browser::{Item, Patience};
use crate::run::{ElementSnapshot, Halt, Request, Trouble};
use crate::skill::{Contract, More, Read, ReadField, Target, Test, read_number};

const MOST_ITEMS: usize = 10_000;
/// On a page that never rests, a list has settled once it stays the same for this long.
const STEADY: Duration = Duration::from_millis(400);
/// A number that is still changing after this much more time is a live one.
const LONGEST_COUNT: Duration = Duration::from_secs(3);
/// A text of more characters that ends in "…" has been cut short.
const LONGEST_STATUS: usize = 40;

impl Attempt<'_> {
    pub(super) async fn read(
        &self,
        read: &Read,
        contract: &Contract,
        patience: Patience,
    ) -> Result<Value, Halt> {
        let may_be_empty = contract.admits_empty(&read.into);
        let step_time = patience.deadline.saturating_duration_since(Instant::now());
        let patience = if read.all && may_be_empty {
            Patience::until_settled(patience.deadline)
        } else {
            patience
        };
        let shown = match self.settled_items(read, patience).await {
            Err(Halt::Site(Trouble::Missing | Trouble::Hidden)) if read.all && may_be_empty => {
                return Ok(Value::Array(Vec::new()));
            }
            items => items?,
        };
        let mut items = match &read.more {
            Some(more) => self.read_on(read, more, shown, step_time).await?,
            None if !read.all => {
                let shown = self.counted_up(read, shown, patience).await?;
                values(&self.waited_out(read, contract, shown, patience).await?)
            }
            None => values(&shown),
        };
        items.truncate(read.max.unwrap_or(usize::MAX));
        let locale = &self.job.setup.locale;
        for item in &mut items {
            match item {
                Value::Object(record) => read.fields.iter().try_for_each(|(name, field)| {
                    convert(&mut record[name], field, true, locale)
                })?,
                text => convert(text, &read.value, false, locale)?,
            }
        }
        Ok(if read.all { Value::Array(items) } else { items.pop().unwrap_or_default() })
    }

    async fn settled_items(&self, read: &Read, patience: Patience) -> Result<Vec<Item>, Halt> {
        let page = self.page()?;
        let mut items = page.read(read, patience).await?;
        if !read.all && page.has_nothing_left_to_do() {
            return Ok(items);
        }
        self.await_results(patience.deadline).await?;
        loop {
            let earlier = items.len();
            items = page.read(read, if read.all { Patience::none() } else { patience }).await?;
            if !read.all
                || !page.is_restless()
                || items.len() == earlier
                || Instant::now() >= patience.deadline
            {
                return Ok(items);
            }
            tokio::time::sleep(STEADY).await;
        }
    }

    /// A value may come only when it is scrolled to, and a counter may run for longer than a page is waited for.
    async fn counted_up(
        &self,
        read: &Read,
        mut shown: Vec<Item>,
        patience: Patience,
    ) -> Result<Vec<Item>, Halt> {
        let page = self.page()?;
        let figure = |items: &[Item]| {
            let text = items.first()?.value.as_str().filter(|_| read.value.gives_text())?;
            read_number(text, &self.job.setup.locale).ok()?.as_f64()
        };
        // Most texts need not be parsed to tell that they are no zero.
        let text = shown.first().and_then(|it| it.value.as_str()).unwrap_or_default();
        let may_be_zero = text.chars().find(char::is_ascii_digit) == Some('0');
        let is_blank = !text.contains(char::is_alphanumeric) || trails_off(text);
        let is_placeholder = may_be_zero && figure(&shown) == Some(0.0)
            || is_blank && read.value.gives_text() && read.fields.is_empty();
        if is_placeholder && page.scroll_to_placeholder(&read.value.target).await? {
            shown = self.settled_items(read, patience).await?;
        }
        let end = patience.deadline.min(Instant::now() + LONGEST_COUNT);
        while read.value.number && page.is_restless() && Instant::now() < end {
            tokio::time::sleep(STEADY).await;
            let earlier = std::mem::replace(&mut shown, page.read(read, patience).await?);
            if figure(&earlier) == figure(&shown) {
                break;
            }
        }
        Ok(shown)
    }

    /// Waits while it, or one of its fields, says something like "Calculating…". If it goes, it was a message.
    async fn waited_out(
        &self,
        read: &Read,
        contract: &Contract,
        mut shown: Vec<Item>,
        patience: Patience,
    ) -> Result<Vec<Item>, Halt> {
        let page = self.page()?;
        let is_wanted = |text: &str| {
            contract.checks_on(&read.into).any(|check| match &check.test {
                Test::Contains(part) | Test::Equals(Value::String(part)) => text.contains(part),
                _ => false,
            })
        };
        let green = self.performed.last().and_then(|step| self.mode.baseline.get(&step.key));
        let is_restless = page.has_overdue_tasks();
        let may_change = |place: usize| match green.and_then(|it| it.snapshot(place)) {
            Some(ElementSnapshot { element: was, .. }) => {
                was.tag != "select" && !trails_off(&was.text) && !trails_off(&was.content)
            }
            None => is_restless,
        };
        let is_status = |place: usize, value: &Value| {
            value.as_str().is_some_and(|text| {
                trails_off(text) && text.chars().count() <= LONGEST_STATUS && !is_wanted(text)
            }) && may_change(place)
        };
        let is_under_way = |items: &[Item]| {
            items.iter().any(|Item { value, .. }| {
                let mut fields = (1..).zip(read.fields.keys());
                is_status(0, value) || fields.any(|(place, name)| is_status(place, &value[name]))
            })
        };
        if !read.value.gives_text() || read.assert {
            return Ok(shown);
        }
        while is_under_way(&shown) && Instant::now() < patience.deadline {
            tokio::time::sleep(RECHECK).await;
            shown = match page.read(read, Patience::until_settled(patience.deadline)).await {
                Err(Halt::Site(Trouble::Missing | Trouble::Hidden)) => break,
                Ok(items) if !is_under_way(&items) => self.settled_items(read, patience).await?,
                items => items?,
            };
        }
        Ok(shown)
    }

    async fn read_on(
        &self,
        read: &Read,
        more: &More,
        mut shown: Vec<Item>,
        step_time: Duration,
    ) -> Result<Vec<Value>, Halt> {
        let page = self.page()?;
        let (mut items, mut is_first) = (values(&shown), true);
        let key = read.key.as_deref();
        loop {
            let count = distinct(&items, key).count();
            if count >= read.max.unwrap_or(usize::MAX) {
                break;
            }
            if count > MOST_ITEMS {
                return Err(Trouble::BadValue(format!(
                    "the list passes the limit of {MOST_ITEMS} items; give it a `max`"
                ))
                .into());
            }
            let deadline = Instant::now() + step_time;
            let before = (self.traffic.lock().requests().len(), page.console_errors().len());
            let has_moved = match more {
                More::Click(next) if !page.has_next_page(next, is_first, deadline).await? => break,
                // A pager above the list and another below are the same pager.
                More::Click(next) => page
                    .click(
                        &Target { nth: next.nth.or(Some(1)), ..next.clone() },
                        Patience::until(deadline),
                    )
                    .await
                    .map(|()| false)?,
                More::Scroll(()) => page.scroll_on(&read.value.target, deadline).await?,
            };
            page.settle(deadline).await?;
            let mut now_shown = self.settled_items(read, Patience::until(deadline)).await?;
            while values(&now_shown) == values(&shown) && matches!(more, More::Click(_)) {
                if !is_first && self.has_run_out(more, before, deadline).await? {
                    break;
                }
                if Instant::now() >= deadline {
                    return Err(
                        Trouble::NothingCame("the next page shows the same items".into()).into()
                    );
                }
                tokio::time::sleep(STEADY / 4).await;
                now_shown = self.settled_items(read, Patience::until(deadline)).await?;
            }
            if values(&now_shown) == values(&shown) && !has_moved {
                break;
            }
            extend(&mut items, &shown, &now_shown, more);
            (shown, is_first) = (now_shown, false);
        }
        // A page that the server did not give is not the end of the list.
        let (step, requests) = (self.performed.len() - 1, self.traffic.lock().requests());
        let failed = requests.iter().find(|request| {
            let was_given =
                |earlier: &Request| earlier.succeeded() && earlier.path() == request.path();
            let is_denied =
                matches!(request.status, Some(401 | 403)) && requests.iter().any(was_given);
            request.step == step
                && request.matters
                && (request.is_server_failure() || request.is_turned_away() || is_denied)
                && !request.was_made_good(&requests)
        });
        match failed {
            Some(request) => Err(Trouble::Unreachable(request.to_string()).into()),
            None => Ok(distinct(&items, key).cloned().collect()),
        }
    }

    /// Whether the site has answered the last click, and the page has then withdrawn its button
    /// without an error. A list that fills its last page learns only so that it has ended.
    async fn has_run_out(
        &self,
        more: &More,
        (asked_before, errors_before): (usize, usize),
        deadline: Instant,
    ) -> Result<bool, Halt> {
        let More::Click(next) = more else { return Ok(false) };
        let requests = self.traffic.lock().requests();
        let asked: Vec<_> = requests.iter().skip(asked_before).filter(|it| it.matters).collect();
        let page = self.page()?;
        Ok(!asked.is_empty()
            && asked.iter().all(|it| it.succeeded())
            && page.console_errors().len() == errors_before
            && page.has_withdrawn(next).await?
            && !page.has_next_page(next, false, deadline).await?)
    }
}

/// In a record, a cell such as "sold out" is a number that the record lacks.
fn convert(
    value: &mut Value,
    field: &ReadField,
    may_lack: bool,
    locale: &str,
) -> Result<(), Trouble> {
    let Some(text) = value.as_str().filter(|_| field.number) else { return Ok(()) };
    // What a script writes for a number that it has lost.
    let is_lost = |word: &str| matches!(word, "NaN" | "Infinity" | "undefined" | "null");
    if may_lack
        && !text.contains(|c: char| c.is_ascii_digit())
        && !text.split(|c: char| !c.is_alphabetic()).any(is_lost)
    {
        *value = Value::Null;
        return Ok(());
    }
    let is_for_machines =
        |name: &str| !matches!(name, "title" | "alt" | "aria-label" | "aria-valuetext");
    let is_plain = field.attribute.as_deref().is_some_and(is_for_machines)
        && text.trim().parse::<f64>().is_ok();
    let number = read_number(text, if is_plain { "en" } else { locale });
    *value = number.map_err(Trouble::BadValue)?.into();
    Ok(())
}

fn trails_off(text: &str) -> bool {
    text.ends_with('…') || text.ends_with("...")
}
