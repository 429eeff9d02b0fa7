//! What a run leaves behind, as plain data. Nothing in here holds a secret.

mod element;
mod fingerprint;
mod habits;
mod masker;
mod measures;
mod report;
mod request;
mod trouble;

pub use element::Element;
pub use fingerprint::{
    Arrival, Baseline, ElementSnapshot, FileKind, Fingerprint, Sibling, StepKey,
};
pub use habits::{Habits, Listeners};
pub use masker::InputMasker;
pub use measures::{Certificate, Timings, Vitals};
pub use report::{
    Cause, Failure, Offer, PageFacts, PastMessages, Report, Status, StepPlace, StepRecord, Trace,
};
pub use request::{Request, RequestKind};
pub use trouble::{Halt, Trouble};
