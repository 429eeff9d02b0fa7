//! A monitor's incidents, the alerts that they owe, and the delivery of every message.

mod alert_groups;
mod composer;
mod incidents;
mod outbox;

pub use incidents::{Entry, Incidents};
pub use outbox::Outbox;
