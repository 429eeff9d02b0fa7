//! Holds each call against the budgets before it is made.

use std::ops::Sub;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use serde::{Deserialize, Serialize};

use super::endpoint::Endpoint;
use super::message::Usage;
use super::{ModelError, price};
use crate::config::{Budget, ModelChoice, Price, Role, Settings};
use crate::store::{Charge, Store};

/// The models of one process.
pub struct Models {
    choice: ModelChoice,
    budget: Budget,
    reply_limit: Duration,
    store: Store,
    client: OnceLock<reqwest::Client>,
    total: Mutex<Spent>,
}

/// The budget of one heal, or of one run that needs a model.
pub struct Account<'a> {
    pub(super) models: &'a Models,
    purpose: String,
    /// With what is reserved for the calls under way.
    spent: Mutex<Spent>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spent {
    pub calls: u64,
    pub tokens: u64,
    pub usd: f64,
}

impl Models {
    pub fn new(settings: &Settings, store: Store) -> Self {
        Self {
            choice: settings.models.clone(),
            budget: settings.budget,
            reply_limit: settings.limits.model_reply,
            store,
            client: OnceLock::new(),
            total: Mutex::default(),
        }
    }

    pub fn are_set_up(&self) -> bool {
        self.choice.get(Role::Executor).is_some()
    }

    /// `purpose` is kept with each charge, as in `heal shop/cart`.
    pub fn account(&self, purpose: String) -> Account<'_> {
        Account { models: self, purpose, spent: Mutex::default() }
    }

    /// By all accounts of this process.
    pub fn spent(&self) -> Spent {
        *self.total.lock().expect("no panic holds this lock")
    }

    /// Whether the budget charges this role's model `ASSUMED_PRICE`.
    pub fn lacks_a_price(&self, role: Role) -> bool {
        self.endpoint(role).is_ok_and(|endpoint| endpoint.price.is_none())
    }

    pub(super) fn endpoint(&self, role: Role) -> Result<Endpoint, ModelError> {
        Ok(Endpoint::new(self.choice.get(role).ok_or(ModelError::NotSetUp)?, role)?)
    }

    pub(super) fn client(&self) -> Result<&reqwest::Client> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        // A redirect would take the key, and the page, to a server that nobody named.
        let builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        let client = builder.timeout(self.reply_limit).build()?;
        Ok(self.client.get_or_init(|| client))
    }
}

impl Account<'_> {
    pub fn spent(&self) -> Spent {
        *self.spent.lock().expect("no panic holds this lock")
    }

    /// `most` is what the call could use at worst.
    pub(super) async fn reserve(&self, most: &Usage, price: Price) -> Result<Charge, ModelError> {
        let budget = self.models.budget;
        let charge = Charge {
            id: format!("{:032x}", rand::random::<u128>()),
            purpose: self.purpose.clone(),
            at: Utc::now(),
            tokens: most.tokens(),
            usd: price::cost(most, price),
        };
        let over = |key: &str, limit: &dyn std::fmt::Display| {
            Err(ModelError::OverBudget(format!(
                "the next call could pass `{key}`, which is {limit}"
            )))
        };
        {
            let mut spent = self.spent.lock().expect("no panic holds this lock");
            let after = spent.with(&charge);
            if after.tokens > budget.tokens_per_heal {
                return over("tokens_per_heal", &budget.tokens_per_heal);
            }
            if after.usd > budget.usd_per_heal {
                return over("usd_per_heal", &budget.usd_per_heal);
            }
            *spent = after;
        }
        if self.models.store.reserve(&charge, budget.usd_per_day, budget.tokens_per_day).await? {
            return Ok(charge);
        }
        self.release(&charge);
        match charge.usd > 0.0 {
            true => over("usd_per_day", &budget.usd_per_day),
            false => over(
                "tokens_per_day",
                &format!(
                    "{}, or `usd_per_day`, which is {}",
                    budget.tokens_per_day, budget.usd_per_day
                ),
            ),
        }
    }

    pub(super) async fn settle(&self, reserved: Charge, used: &Usage, price: Price) -> Result<()> {
        self.release(&reserved);
        let charge = Charge { tokens: used.tokens(), usd: price::cost(used, price), ..reserved };
        for spent in [&self.spent, &self.models.total] {
            let mut spent = spent.lock().expect("no panic holds this lock");
            *spent = spent.with(&charge);
        }
        self.models.store.settle(&charge).await
    }

    fn release(&self, reserved: &Charge) {
        let mut spent = self.spent.lock().expect("no panic holds this lock");
        *spent = *spent - Spent::default().with(reserved);
    }
}

impl Spent {
    fn with(self, charge: &Charge) -> Self {
        Self {
            calls: self.calls + 1,
            tokens: self.tokens + charge.tokens,
            usd: self.usd + charge.usd,
        }
    }
}

impl Sub for Spent {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            calls: self.calls.saturating_sub(earlier.calls),
            tokens: self.tokens.saturating_sub(earlier.tokens),
            usd: (self.usd - earlier.usd).max(0.0),
        }
    }
}
