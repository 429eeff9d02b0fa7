//! Fills fields, ticks boxes and chooses options, and sees that they took it.

use serde_json::{Value, json};
use tokio::time::Instant;

use super::context::Context;
use super::input::{keystroke, last_moment};
use super::page::{Found, ListKind, Patience, Purpose};
use crate::run::{Halt, Trouble};
use crate::skill::{Clicking, Key, Keystroke, Target};

/// The longest timers that are waited for between keys, in ms: at first, and if that was too fast.
/// A search box's delay must not slow every key.
const KEY_PACES: [u64; 2] = [50, 250];

impl Context {
    pub async fn set_checked(
        &self,
        target: &Target,
        wanted: bool,
        patience: Patience,
    ) -> Result<(), Halt> {
        let found = self.find(target, Purpose::See, patience).await?;
        if self.on_chosen::<bool>(&found, "isChecked", Value::Null).await? == wanted {
            return Ok(());
        }
        self.click_for(Purpose::Toggle, target, &Clicking::default(), patience).await?;
        let request = json!({ "target": target, "wanted": wanted });
        self.persist::<()>(Some(target), "expectChecked", &request, patience).await.map(drop)
    }

    /// Gives what tells the field from others, if it is a password field.
    pub async fn fill(
        &self,
        target: &Target,
        value: &str,
        typed: bool,
        patience: Patience,
    ) -> Result<Option<String>, Halt> {
        let mut paces = KEY_PACES.into_iter();
        let mut pace = typed.then(|| paces.next()).flatten();
        loop {
            let found = self.find_wired(target, Purpose::Fill, patience).await?;
            self.check_destination(value, &found.origin)?;
            self.touch();
            let request = json!({ "value": value, "until": last_moment(patience) });
            let (next, password_key): (String, Option<String>) =
                self.on_chosen(&found, "beginFill", request).await?;
            if next == "spell" && pace.is_none() {
                pace = paces.next();
            }
            let commands = match next.as_str() {
                "missed" => {
                    self.check_time(patience)?;
                    continue;
                }
                "set" | "chosen" => Vec::new(),
                _ if value.is_empty() => {
                    keystroke(&Keystroke::parse("Delete").expect("a known key"))
                }
                _ => match pace {
                    Some(pace) => {
                        self.spell(&found, value, pace, patience).await.map(|()| Vec::new())?
                    }
                    None => vec![("Input.insertText", json!({ "text": value }))],
                },
            };
            if !self.landed(&found.frame, commands, patience).await? {
                continue;
            }
            if next == "chosen" {
                return self.expect_taken(&found, "expectChosen", value).await.map(|()| None);
            }
            match self.expect_filled(&found, target, value, patience).await {
                // A mask, or the boxes of a code, may take only keys.
                Err(Halt::Site(Trouble::BadValue(_)))
                    if next != "set"
                        && !value.is_empty()
                        && paces.len() > 0
                        && !self.has_written() =>
                {
                    pace = paces.next()
                }
                filled => return filled.map(|()| password_key),
            }
        }
    }

    /// Whether the field that was last filled may bring up a list.
    pub async fn offers_suggestions(&self, deadline: Instant) -> Result<bool, Halt> {
        Ok(self.invoke(&self.tab(), "offersSuggestions", &[], deadline).await? == Some(true.into()))
    }

    pub(super) fn has_written(&self) -> bool {
        self.traffic().lock().has_written_in_step()
    }

    /// Key by key, at the pace of the page.
    async fn spell(
        &self,
        found: &Found,
        value: &str,
        pace: u64,
        patience: Patience,
    ) -> Result<(), Halt> {
        let request = [json!({ "ms": pace, "habits": self.shared.state().habits })];
        for key in value.chars().map(Key::typing) {
            self.dispatch(keystroke(&Keystroke { modifiers: Vec::new(), key }), patience).await?;
            if Instant::now() < patience.deadline {
                self.invoke(&found.frame, "afterKey", &request, patience.deadline).await?;
            }
        }
        Ok(())
    }

    async fn expect_filled(
        &self,
        found: &Found,
        target: &Target,
        value: &str,
        patience: Patience,
    ) -> Result<(), Halt> {
        let look = async || {
            let habits = self.shared.state().habits.clone();
            let request = json!({ "target": target, "value": value, "hasSent": self.has_written(), "habits": habits });
            match self.on_chosen::<()>(found, "expectFilled", request).await {
                // The page has moved on, as one does once a code is whole.
                Err(Halt::Site(Trouble::Missing)) => Ok(()),
                looked => looked,
            }
        };
        self.once_settled(look, patience).await
    }

    pub async fn select(
        &self,
        target: &Target,
        value: &str,
        patience: Patience,
    ) -> Result<(), Halt> {
        let mut found = self.find_wired(target, Purpose::Select, patience).await?;
        if found.list == Some(ListKind::Hollow) {
            self.settle(patience.halfway()).await?;
            found = self.find(target, Purpose::Select, patience).await?;
        }
        self.check_destination(value, &found.origin)?;
        if found.list == Some(ListKind::Datalist) {
            return self.take_suggestion(target, &found, value, patience).await;
        }
        if found.list != Some(ListKind::Native) {
            self.on_chosen::<()>(&found, "beginPick", Value::Null).await?;
            self.pick_option(target, &found, value, patience).await?;
            let look = || self.expect_taken(&found, "expectPicked", value);
            return self.once_settled(look, patience).await;
        }
        self.touch();
        let request = json!({ "target": target, "value": value, "until": last_moment(patience) });
        let ((), path) = self.persist(Some(target), "chooseOption", &request, patience).await?;
        self.touch();
        self.follow(&path[path.len() - 1], patience.deadline).await?;
        self.expect_taken(&found, "expectChosen", value).await
    }

    /// No input reaches the popup of a `<datalist>`, so the option's value is typed. The page may
    /// offer its options only once the field has the focus, or some text.
    async fn take_suggestion(
        &self,
        field: &Target,
        found: &Found,
        wanted: &str,
        patience: Patience,
    ) -> Result<(), Halt> {
        let request = json!(wanted);
        let suggested = async |patience| {
            let asked = self.persist::<String>(Some(field), "suggestedValue", &request, patience);
            asked.await.map(|(value, _)| value)
        };
        self.touch();
        self.on_chosen::<()>(found, "focusChosen", Value::Null).await?;
        let value = match suggested(Patience::until_settled(patience.halfway())).await {
            Ok(value) => value,
            Err(_) => {
                self.fill(field, wanted, true, patience).await?;
                suggested(patience).await?
            }
        };
        self.fill(field, &value, false, patience).await.map(drop)
    }

    /// `check` names the page's function that fails if the list has not taken `value`. A choice that
    /// sent a write has been taken all the same.
    async fn expect_taken(&self, list: &Found, check: &str, value: &str) -> Result<(), Halt> {
        match self.on_chosen::<()>(list, check, value.into()).await {
            Err(halt @ Halt::Site(Trouble::BadValue(_))) if !self.has_written() => Err(halt),
            _ => self.check_page(),
        }
    }

    /// Takes a second look if the first fails, as the page may only be slow to show the value.
    async fn once_settled<F: Future<Output = Result<(), Halt>>>(
        &self,
        look: impl Fn() -> F,
        patience: Patience,
    ) -> Result<(), Halt> {
        if look().await.is_ok() {
            return Ok(());
        }
        self.settle(patience.halfway()).await?;
        look().await
    }
}
