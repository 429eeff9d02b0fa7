//! Chromium, over the DevTools protocol. Nothing outside this module speaks that protocol.

mod connection;
mod context;
mod events;
mod evidence;
mod files;
mod input;
mod launch;
mod navigation;
mod page;
mod page_events;
mod pool;
mod private_ca;
mod proxy;
mod recorder;
mod remote;
mod screen;
mod snapshot;
mod state;
mod storage;
mod survey;
mod traffic;

pub use context::{Context, Persona};
pub use files::Download;
pub use page::Patience;
pub use pool::Pool;
pub use recorder::{Deed, Marked};
pub use remote::{Remotes, await_releases};
pub use screen::{Screen, Viewer};
pub use snapshot::Snapshot;
pub use storage::{Cookie, SavedSession};
pub use survey::{Brief, Candidate, Depth, Survey};
pub use traffic::{Access, Outgoing, Sent, SharedTraffic};
