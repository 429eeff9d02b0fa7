//! Writes prompts, in which text from pages is marked as data by a tag that no page can guess, and
//! so none can close.

use anyhow::Result;
use minijinja::Environment;
use serde::Serialize;

#[derive(Clone)]
pub struct Fence(String);

impl Default for Fence {
    fn default() -> Self {
        Self(format!("data-{:012x}", rand::random::<u64>() >> 16))
    }
}

impl Fence {
    pub fn around(&self, text: &str) -> String {
        // A model that was talked into typing the tag would have handed it to the page.
        format!("<{0}>\n{1}\n</{0}>", self.0, text.trim_end().replace(&self.0, "data"))
    }

    /// The template has the tag as `fence`, and the filter `data`, which puts it around a text.
    pub fn render(&self, template: &str, values: impl Serialize) -> Result<String> {
        let (mut templates, fence) = (Environment::new(), self.clone());
        templates.set_trim_blocks(true);
        templates.add_global("fence", self.0.clone());
        templates.add_filter("data", move |text: &str| fence.around(text));
        Ok(templates.render_str(template, values)?)
    }
}
