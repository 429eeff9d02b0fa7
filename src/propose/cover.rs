//! A monitor that a patch was proved on, as it was set up then. Only such a one may run the patch.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::replay::Job;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Cover {
    pub monitor: String,
    /// Its origin.
    pub site: String,
    /// Changes when the monitor is pointed at something else. Empty if that is not known.
    setup: String,
    /// Its site shows the old design and the new one in turn.
    pub is_split: bool,
    /// The incident in whose thread its owner has heard of the pull request.
    pub thread: Option<String>,
}

impl Cover {
    pub fn new(job: &Job, site: String, is_split: bool) -> Self {
        let monitor = job.setup.label.clone().unwrap_or_default();
        Self { monitor, site, setup: setup_of(job), is_split, thread: None }
    }

    pub fn by_name(monitor: &str) -> Self {
        Self { monitor: monitor.into(), ..Self::default() }
    }

    pub fn is_for(&self, job: &Job) -> bool {
        job.setup.label.as_ref() == Some(&self.monitor)
            && (self.setup.is_empty() || self.setup == setup_of(job))
    }
}

fn setup_of(Job { flow, setup }: &Job) -> String {
    let (name, contract) = (&flow.root().name, &flow.root().contract);
    let defaults: Vec<_> = contract.inputs.iter().map(|it| (&it.name, &it.default)).collect();
    let parts = (name, &contract.start, defaults, &setup.inputs, &setup.locale, &setup.headers);
    hex::encode(&Sha256::digest(format!("{parts:?} {:?}", setup.viewport))[..8])
}
