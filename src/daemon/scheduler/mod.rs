//! Starts the work that is due: the monitors' checks, and the daemon's own duties.

mod dispatch;
mod duties;

pub use dispatch::Dispatcher;
pub use duties::Duties;
