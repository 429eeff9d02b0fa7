//! The loop of executor, teacher and judge, with scripted models over HTTP.

mod budgets;
mod healing;
mod hostile;
pub mod inn;
mod learning;
mod prose;
mod script;
mod server;
mod tuning;
mod wire;
