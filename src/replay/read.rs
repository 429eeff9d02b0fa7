//! The `read` step: a value, a list, or a list that goes on over pages.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::attempt::Attempt;
use crate::browser::Patience;
use crate::run::{Halt, Request, Trouble};
use crate::skill::{Button, More, Read, ReadField, Target, read_number};

const MOST_ITEMS: usize = 10_000;
/// On a page that never rests, a list has settled once it stays the same for this long.
const STEADY: Duration = Duration::from_millis(400);

impl Attempt<'_> {
    pub(super) async fn read(
        &self,
        read: &Read,
        may_be_empty: bool,
        patience: Patience,
    ) -> Result<Value, Halt> {
        let step_time = patience.deadline.saturating_duration_since(Instant::now());
        let patience = if read.all && may_be_empty {
            Patience::until_settled(patience.deadline)
        } else {
            patience
        };
        let mut items = match self.settled_items(read, patience).await {
            Err(Halt::Site(Trouble::Missing | Trouble::Hidden)) if read.all && may_be_empty => {
                return Ok(Value::Array(Vec::new()));
            }
            items => items?,
        };
        if let Some(more) = &read.more {
            items = self.read_on(read, more, items, step_time).await?;
        }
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

    async fn settled_items(&self, read: &Read, patience: Patience) -> Result<Vec<Value>, Halt> {
        let page = self.page()?;
        // A value that shows only for a moment is better than none.
        let mut items = page.read(read, patience).await?;
        page.settle(patience.deadline).await?;
        loop {
            let earlier = items.clone();
            match page.read(read, Patience::none()).await {
                Err(Halt::Site(Trouble::Missing | Trouble::Hidden)) if !read.all => {
                    return Ok(items);
                }
                again => items = again?,
            }
            if !read.all
                || !page.is_restless()
                || items.len() == earlier.len()
                || Instant::now() >= patience.deadline
            {
                return Ok(items);
            }
            tokio::time::sleep(STEADY).await;
        }
    }

    async fn read_on(
        &self,
        read: &Read,
        more: &More,
        mut shown: Vec<Value>,
        step_time: Duration,
    ) -> Result<Vec<Value>, Halt> {
        let page = self.page()?;
        let mut list = List::default();
        list.add(&shown, read.key.as_deref(), 0);
        let mut is_first = true;
        while list.items.len() < read.max.unwrap_or(usize::MAX) {
            if list.items.len() > MOST_ITEMS {
                return Err(Trouble::BadValue(format!(
                    "the list passes the limit of {MOST_ITEMS} items; give it a `max`"
                ))
                .into());
            }
            let deadline = Instant::now() + step_time;
            let has_moved = match more {
                More::Click(next) if !page.has_next_page(next, is_first, deadline).await? => break,
                // A pager above the list and another below are the same pager.
                More::Click(next) => page
                    .click(
                        &Target { nth: next.nth.or(Some(1)), ..next.clone() },
                        1,
                        Button::Left,
                        Patience::until(deadline),
                    )
                    .await
                    .map(|()| false)?,
                More::Scroll(()) => page.scroll_on(&read.value.target, deadline).await?,
            };
            page.settle(deadline).await?;
            let mut now_shown = self.settled_items(read, Patience::until(deadline)).await?;
            while now_shown == shown && matches!(more, More::Click(_)) {
                if Instant::now() >= deadline {
                    return Err(
                        Trouble::NothingCame("the next page shows the same items".into()).into()
                    );
                }
                tokio::time::sleep(STEADY / 4).await;
                now_shown = self.settled_items(read, Patience::until(deadline)).await?;
            }
            if now_shown == shown && !has_moved {
                break;
            }
            // A list that grows, or slides, shows again what it showed. A new page does not.
            let fewest = if matches!(more, More::Click(_)) { shown.len() } else { 1 };
            let repeated = (fewest..=shown.len().min(now_shown.len()))
                .rev()
                .find(|count| shown.ends_with(&now_shown[..*count]));
            list.add(&now_shown, read.key.as_deref(), repeated.unwrap_or(0));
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
        failed
            .map_or(Ok(list.items), |request| Err(Trouble::Unreachable(request.to_string()).into()))
    }
}

#[derive(Default)]
struct List {
    items: Vec<Value>,
    keys: HashSet<String>,
}

impl List {
    fn add(&mut self, shown: &[Value], key: Option<&str>, repeated: usize) {
        let is_new = |item: &&Value| {
            key.map(|key| &item[key])
                .is_none_or(|key| key.is_null() || self.keys.insert(key.to_string()))
        };
        self.items.extend(shown[repeated..].iter().filter(is_new).cloned());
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
    if may_lack && !text.contains(|c: char| c.is_ascii_digit()) {
        *value = Value::Null;
        return Ok(());
    }
    // Attributes are written for machines.
    let plain = field.attribute.as_ref().and_then(|_| text.trim().parse().ok());
    let number: f64 =
        plain.map_or_else(|| read_number(text, locale), Ok).map_err(Trouble::BadValue)?;
    *value = if number.fract() == 0.0 && number.abs() < 9e15 {
        (number as i64).into()
    } else {
        number.into()
    };
    Ok(())
}
