//! Seeded redesigns and breakages of small sites, whose server knows what really happened.
//!
//! A site is a tree of nodes, written in `sites/` and drawn by `web/page.html`. Redesigns and
//! breakages edit the tree, so each applies to every site that has the parts for it.

mod breakage;
mod case;
mod model;
mod quick;
mod redesign;
mod server;
mod skill;
mod trial;
mod truth;

pub use case::Case;
pub use model::Inputs;
pub use server::Server;
pub use trial::{Trial, heal_and_approve, run_with, summary, try_breakage, try_redesign};
