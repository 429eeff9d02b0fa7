//! What the tests share: workspaces, local sites and a running daemon.

mod daemon;
mod site;
mod workspace;

pub use daemon::{Daemon, eventually};
pub use site::{Site, free_port};
pub use workspace::{Ran, Workspace};
