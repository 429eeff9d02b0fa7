//! The work that ends in a patch: healing, improving and learning, one at a time.

mod approvals;
mod heal_log;
mod healer;
mod offers;
mod pending;
mod pictures;
mod shared_failures;

pub use approvals::Approvals;
pub use heal_log::HealLog;
pub use healer::{HEAL_IS_OFF, Healer};
pub use offers::Offers;
pub use pending::PendingPatches;

/// The lease for one heal at a time: the next monitor may need only what this one finds out.
const HEALING: &str = "healing";
