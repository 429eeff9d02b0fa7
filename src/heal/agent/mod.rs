//! The stage with a model: an executor that acts, a teacher that advises, and the rounds of the two.

mod draft;
mod executor;
mod from_goal;
mod prose;
mod rounds;
mod run;
mod task;
mod teacher;

pub use from_goal::try_from_goal;
pub use prose::{Follower, follow};
pub use rounds::Climb;
pub use run::explore;
pub use task::{AgentRun, Task};
