//! What the tests share: workspaces, local sites and a running daemon.

mod apps;
mod daemon;
mod server;
mod site;
mod workspace;

pub use apps::App;
pub use daemon::{Daemon, eventually};
pub use server::Server;
pub use site::{Site, free_port};
pub use workspace::{Ran, Workspace};
