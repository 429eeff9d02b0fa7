//! What a heal asks when it is unsure, and a "yes" to it.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::run::Element;
use crate::writes::RequestPrint;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// One plain question, to which "yes" means that the patch is right. It holds text from the page.
    pub text: String,
    /// The request that was held back, if that is what it is about.
    pub held: Option<String>,
    /// What the green run sent there.
    pub green: Option<String>,
    /// Stands for the step as the patch writes it, and for what its element says.
    #[serde(default)]
    pub(super) about: String,
    #[serde(default)]
    pub(super) request: Option<RequestPrint>,
    /// A PNG of the page.
    #[serde(skip)]
    pub(super) picture: Option<Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    #[serde(default)]
    pub by: String,
    #[serde(default)]
    pub question: String,
    /// Empty if it allows its request to any step, as a model's steps differ from run to run.
    #[serde(default)]
    pub(super) about: String,
    #[serde(flatten)]
    pub(super) request: Option<RequestPrint>,
    /// Its request may go out once in a run.
    #[serde(skip)]
    pub(super) is_single: bool,
}

impl Question {
    pub(super) fn new(text: String, about: &str) -> Self {
        Self { text, held: None, green: None, about: about.into(), request: None, picture: None }
    }

    /// Whether its held request has the operation and the address of one of these.
    pub fn holds_one_of(&self, writes: &[&RequestPrint]) -> bool {
        self.request.as_ref().is_some_and(|held| writes.iter().any(|it| it.goes_as(held)))
    }

    pub(super) fn with(self, request: RequestPrint) -> Self {
        Self { request: Some(request), ..self }
    }

    /// Notes which values of its request were others when the same was asked before.
    pub(super) fn follow(&mut self, earlier: &[Self]) {
        let Some(request) = &mut self.request else { return };
        let earlier = earlier.iter().filter(|it| it.about == self.about);
        if let Some(old) =
            earlier.filter_map(|it| it.request.as_ref()).find(|it| it.goes_as(request))
        {
            request.follow(old);
            self.held = Some(request.in_full());
        }
    }

    pub(super) fn approved_by(&self, by: &str) -> Approval {
        let (question, about) = (self.text.clone(), self.about.clone());
        Approval { by: by.into(), question, about, request: self.request.clone(), is_single: false }
    }
}

impl Approval {
    /// For a flow whose steps are not those that sent it.
    pub(super) fn of_a_green_write(write: &RequestPrint) -> Self {
        let (question, about) = Default::default();
        Self {
            by: "the last passing run".into(),
            question,
            about,
            request: Some(write.clone()),
            is_single: true,
        }
    }
}

/// A short name for these texts together.
pub fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let hash =
        parts.into_iter().fold(Sha256::new(), |all, it| all.chain_update(it).chain_update([0]));
    hex::encode(&hash.finalize()[..6])
}

/// What the site says beside a control that a heal adds, as a sentence to put before the question.
pub fn notice_beside(control: &Element) -> String {
    let said = [&control.lead_in, &control.neighbor_text].into_iter().max_by_key(|it| it.len());
    said.filter(|text| !text.is_empty()).map(|text| notice(text)).unwrap_or_default()
}

pub fn notice(text: &str) -> String {
    format!("The site now says \"{text}\". ")
}
