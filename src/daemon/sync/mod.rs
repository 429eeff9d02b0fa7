//! Follows the skills and schedules, on the `repo` branch or in the workspace's folder.

mod changes;
mod syncer;

pub use changes::Changes;
pub use syncer::Syncer;
