//! The work that ends in a patch: healing, improving and learning. None of it holds a monitor's claim.

mod heal_log;
mod healer;
mod offers;
mod pending;
mod queue;
mod shared_failures;

pub use heal_log::HealLog;
pub use heal_log::LiveRecord;
pub use healer::{HEAL_IS_OFF, Healer};
pub use offers::Offers;
pub use pending::PendingPatches;
pub use queue::HealQueue;
