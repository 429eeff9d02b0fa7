//! The inputs and outputs of an attempt, as its driver may see them.

use std::collections::BTreeMap;

use chrono::Utc;
use serde_json::Value;
use url::Url;

use super::attempt::Attempt;
use crate::run::{Halt, InputMasker, Trouble};
use crate::skill::{Step, Syntax};

impl Attempt<'_> {
    /// The step with its templates filled in.
    pub fn render(&self, step: &Step) -> Result<Step, Halt> {
        let mut step = step.clone();
        self.scope.fill(step.templates(), Utc::now()).map_err(Trouble::BadSkill)?;
        Ok(step)
    }

    /// The template with its names filled in.
    pub fn fill(&self, template: &str) -> Result<String, Halt> {
        Ok(self.scope.render(template, Syntax::Text, Utc::now()).map_err(Trouble::BadSkill)?)
    }

    /// What the current skill's templates could name, besides secrets.
    fn open_values(&self) -> impl Iterator<Item = (String, String)> {
        let secrets = self.traffic.lock().secrets.clone();
        self.scope.texts().filter(move |(_, value)| !secrets.appear_in(value))
    }

    pub fn input_values(&self) -> Vec<String> {
        self.open_values().map(|(_, value)| value).collect()
    }

    pub fn open_inputs(&self) -> BTreeMap<String, String> {
        self.open_values().filter(|(name, _)| !self.outputs.contains_key(name)).collect()
    }

    /// For the values that the current skill's templates could name.
    pub fn masker(&self) -> InputMasker {
        let inputs = self
            .scope
            .texts()
            .filter(|(name, _)| !self.outputs.contains_key(name) || self.job.flow.mentions(name));
        let traffic = self.traffic.lock();
        InputMasker::new(inputs, traffic.secrets.clone()).reusing(&traffic.masker)
    }

    pub fn redact(&self, text: &str) -> String {
        self.traffic.lock().secrets.redact(text)
    }

    /// Not redacted.
    pub fn output(&self, name: &str) -> Option<&Value> {
        self.outputs.get(name)
    }

    /// The text that the last `http` step got. Not redacted.
    pub fn last_answer(&self) -> Option<&str> {
        Some(&self.last_answer.as_ref()?.text)
    }

    /// That of the page, or else of the skill's start.
    pub fn origin(&self) -> Option<String> {
        let page = self.browser.as_ref().and_then(|page| Url::parse(&page.url()).ok());
        let origin = page.map(|url| url.origin()).filter(url::Origin::is_tuple);
        origin.map(|origin| origin.ascii_serialization()).or_else(|| self.services.origin(self.job))
    }
}
