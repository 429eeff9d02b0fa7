//! What the tests share: workspaces, local sites and a running daemon.

mod apps;
mod daemon;
mod fleet;
mod git;
mod git_http;
mod github;
mod hook;
mod library;
mod mail;
mod postgres;
mod process;
mod providers;
mod server;
mod service;
mod site;
mod story;
mod tls;
mod workspace;

pub use apps::App;
pub use daemon::{Daemon, eventually, runs};
pub use fleet::Fleet;
pub use git::{commit_all, git};
pub use github::{Call, Fault, Github, Pull};
pub use hook::Hook;
pub use library::Library;
pub use mail::Mail;
pub use postgres::Postgres;
pub use process::{chromium, descendants};
pub use providers::{PROVIDERS, Providers};
pub use server::Server;
pub use service::{OFTEN, ONCE, OWNER, Service};
pub use site::{Site, free_port};
pub use story::Story;
pub use tls::behind_tls;
pub use workspace::Workspace;
