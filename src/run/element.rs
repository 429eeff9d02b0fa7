//! What an element is and where it sits, as the page script describes it.

use serde::{Deserialize, Serialize};

/// Empty text means that the element has no such property.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Element {
    pub tag: String,
    pub role: String,
    /// The accessible name.
    pub name: String,
    /// Visible text, cut at 300 characters.
    pub text: String,
    pub id: String,
    pub class: String,
    pub testid: String,
    /// The `name` attribute.
    pub field_name: String,
    /// The `type` of an input.
    pub input_type: String,
    pub autocomplete: String,
    pub placeholder: String,
    pub href: String,
    /// Its `alt` or `title`, or that of the image in it.
    pub alt: String,
    /// The file, symbol and class names of the icons in it.
    pub icon: String,
    /// Visible text close to it.
    pub neighbor_text: String,
    /// As in `/html[1]/body[1]/div[2]`.
    pub xpath: String,
    /// The path from the closest element with an id, as in `//*[@id='cart']/li[1]`.
    pub id_xpath: String,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub is_button: bool,
    /// It answers to a click: a button, a link, a tab, or anything with a pointer cursor.
    pub clickable: bool,
    pub hidden: bool,
    pub disabled: bool,
    /// The label, term or column header that says what its value is.
    pub caption: String,
    /// The heading of the section that it sits in.
    pub heading: String,
    /// The ids, classes and test ids of its closest ancestors.
    pub ancestry: String,
    /// Where its form is sent, as in `POST /cart`.
    pub form: String,
    /// The pieces of text in the row, item or card that it belongs to.
    pub record: Vec<String>,
}
