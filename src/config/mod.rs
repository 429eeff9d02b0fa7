//! Reads a workspace's files into plain data, with every problem that they have.

mod contract;
mod edit;
mod problem;
mod reader;
mod schedules;
mod secrets;
mod settings;
mod skill_md;
mod skills;
mod steps;
mod target;
mod unpack;
mod workspace;
mod yaml;

pub use edit::rewrite_steps;
pub use problem::{Invalid, Problem, suggest};
pub use secrets::SecretStore;
pub use settings::{Email, Repo, Setting, Settings};
pub use steps::parse_steps;
pub use unpack::unpack;
pub use workspace::Workspace;
