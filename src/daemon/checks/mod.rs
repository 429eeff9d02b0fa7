//! A monitor's run, on its schedule or on request, and what follows from the result.

mod check;
mod manual_runs;

pub use check::Checks;
pub use manual_runs::ManualRuns;
