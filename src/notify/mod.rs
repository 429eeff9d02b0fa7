//! Tells people: what a notice says, and the mail that carries it.

mod compose;
mod mailer;

pub use compose::{Mail, Subject, compose};
pub use mailer::{Mailer, SendError};
