//! Reads a workspace's files into plain data, with every problem that they have.

mod alerting;
mod channels;
mod codeowners;
mod contract;
mod dashboard;
mod edit;
mod last_good;
mod models;
mod operations;
mod problem;
mod reader;
mod schedules;
mod schema;
mod secrets;
mod settings;
mod skill_md;
mod skills;
mod steps;
mod target;
mod unpack;
mod workspace;
mod yaml;

pub use channels::{Channel, routing_problems};
pub use codeowners::Codeowners;
pub use contract::parse_contract;
pub use dashboard::AuthProxy;
pub use edit::{rewrite_steps, write_contract, write_step, write_steps};
pub use last_good::write_texts;
pub use models::{Api, Budget, Model, ModelChoice, Price, Role};
pub use problem::{Invalid, Problem, suggest};
pub use schema::{FILE_KINDS, schema};
pub use secrets::SecretStore;
pub use settings::{Email, Repo, Setting, Settings, is_postgres};
pub use steps::{is_output_name, parse_steps};
pub use unpack::unpack;
pub use workspace::{Workspace, new_skill_folder};
