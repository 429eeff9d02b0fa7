//! What a run leaves behind, as plain data. Nothing in here holds a secret.

mod element;
mod fingerprint;
mod report;
mod request;
mod stencil;
mod trouble;

pub use element::Element;
pub use fingerprint::{Arrival, Baseline, Fingerprint, Rival, Sighting, StepKey};
pub use report::{Cause, Failure, PageFacts, Report, Status, StepPlace, StepRecord, Trace};
pub use request::{Request, RequestKind, Write, is_analytics};
pub use stencil::Stencil;
pub use trouble::{Halt, Trouble};
