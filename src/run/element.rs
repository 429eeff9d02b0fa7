//! What an element is and where it sits, as the page script describes it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::meaning::Sense;
use crate::text::{clip, fold};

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
    /// The `value` of a radio button or a checkbox.
    pub choice: String,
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
    /// The prose just before it, or before its list.
    pub lead_in: String,
    /// A line is drawn through it.
    pub struck: bool,
    /// The place of that section among the page's, as in `2/3`, and of a term's value among theirs.
    pub outline: String,
    /// The page's, as in `de`.
    pub language: String,
    /// The ids, classes and test ids of its closest ancestors.
    pub ancestry: String,
    /// Where its form is sent, as in `POST /cart`.
    pub form: String,
    /// The pieces of text in the row, item or card that it belongs to.
    pub record: Vec<String>,
}

impl Element {
    /// What it says to a person. An icon says its title, or else what its code calls it.
    pub fn words(&self) -> String {
        let has_letters = |text: &str| text.contains(char::is_alphabetic);
        let said = [&self.name, &self.text, &self.alt, &self.placeholder, &self.caption];
        match said.into_iter().find(|text| !text.is_empty()) {
            Some(text) if has_letters(text) => text.clone(),
            Some(_) if self.clickable && has_letters(&self.alt) => self.alt.clone(),
            Some(text) if !Sense::of(text).is_empty() => text.clone(),
            _ => [&self.icon, &self.testid, &self.field_name, &self.id, &self.class]
                .into_iter()
                .find(|code| !Sense::of(code).known().is_empty())
                .cloned()
                .unwrap_or_else(|| self.code_words()),
        }
    }

    /// What its authors call it.
    pub fn code_words(&self) -> String {
        [&self.id, &self.testid, &self.field_name, &self.class, &self.icon]
            .map(String::as_str)
            .join(" ")
    }

    /// What pressing it does, by its words, its symbol and where it leads.
    pub fn does(&self) -> Sense {
        Sense::of(&format!("{} {}", self.words(), self.href.split('?').next().unwrap_or_default()))
            .with(&Sense::of(&self.name).known())
    }

    /// Whether pressing it does harm that pressing `old` did not. "Reset password" may only be a
    /// new name for the page that `old` led to, but "Delete" links share their record's address.
    pub fn adds_harm_to(&self, old: &Self) -> bool {
        let does = self.does();
        let is_same_link = self.tag == "a" && self.leads_where(old) && !self.href.contains('#');
        does.adds_harm_to(&old.does())
            && (!is_same_link || does.has_any(&["delete", "pay", "signout", "terminate"]))
    }

    pub fn leads_where(&self, other: &Self) -> bool {
        !self.href.is_empty() && self.href == other.href
    }

    pub fn shares_form_with(&self, other: &Self) -> bool {
        !self.form.is_empty() && self.form == other.form
    }

    /// Whether the two have the same parent, by its path.
    pub fn stands_beside(&self, other: &Self) -> bool {
        let parent = |it: &'_ Self| it.xpath.rsplit_once('/').map(|(parent, _)| parent.to_owned());
        parent(self).is_some() && parent(self) == parent(other)
    }

    /// An icon has none.
    pub fn has_words(&self) -> bool {
        let texts = [&self.name, &self.text, &self.alt, &self.placeholder, &self.caption];
        texts.iter().any(|text| text.contains(char::is_alphanumeric))
    }

    /// An input's value beside it is a record's name, not a label.
    pub fn has_caption(&self) -> bool {
        !self.caption.is_empty() && !self.caption.contains("{{")
    }

    /// Its caption, unless that may be data: the name of its record, or its whole row.
    pub fn column(&self) -> Option<&str> {
        let names_record =
            self.record.first().is_some_and(|first| first.starts_with(&self.caption));
        let is_whole =
            self.record.len() > 2 && self.record.iter().all(|piece| self.text.contains(piece));
        (self.has_caption() && !names_record && !is_whole && self.tag != "tr")
            .then_some(&self.caption)
    }

    /// Its caption, if the page's authors wrote that: a column, a term or a row's header.
    pub fn fixed_label(&self) -> Option<&str> {
        // A first `td` that has a caption in its own row follows a `th`.
        let is_term = self.xpath.contains("/dd[") || self.xpath.contains("/td[1]");
        let is_figure = Sense::of(&self.caption).adds_mark_to(&Sense::default());
        let is_fixed = self.column().is_some() || self.has_caption() && (is_term || is_figure);
        (is_fixed && !self.caption.contains(|c: char| c.is_ascii_digit())).then_some(&self.caption)
    }

    /// Whether it stands where `old` stood, on a page that is now in another language.
    pub fn is_translation_of(&self, old: &Self) -> bool {
        self.is_in_other_language(old) && !old.outline.is_empty() && self.outline == old.outline
    }

    pub fn is_in_other_language(&self, old: &Self) -> bool {
        self.language != old.language && !self.language.is_empty() && !old.language.is_empty()
    }

    /// The text that says whose row, item or article it is in. A longer one is a part of the page.
    pub fn record_name(&self) -> Option<&String> {
        let (name, is_own) = (fold(&self.name), |piece: &str| self.text.contains(piece));
        let mut others = self.record.iter().filter(|piece| {
            piece.contains(char::is_alphanumeric) && **piece != self.text && **piece != self.name
        });
        let named = others.clone().find(|piece| self.clickable && name.contains(&fold(piece)));
        let is_listed = ["/tr[", "/li[", "/article["].iter().any(|step| self.xpath.contains(step));
        named
            .or(others.find(|piece| !is_own(piece)))
            .filter(|_| is_listed && self.record.len() <= 12)
    }

    /// The closest id at or above it.
    pub fn holder_id(&self) -> Option<&str> {
        self.id_xpath.split('\'').nth(1)
    }

    /// A numbered id may have passed to whatever took its place.
    pub fn shares_a_key_with(&self, other: &Self) -> bool {
        let keys = [
            (&self.id, &other.id),
            (&self.testid, &other.testid),
            (&self.field_name, &other.field_name),
        ];
        keys.iter().any(|(own, others)| {
            !own.is_empty() && own == others && !own.ends_with(|c: char| c.is_ascii_digit())
        })
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kind = [&self.role, &self.tag]
            .into_iter()
            .find(|kind| !matches!(kind.as_str(), "" | "generic"));
        let is_figure = !self.clickable
            && self.text.contains(char::is_numeric)
            && !self.text.contains(char::is_alphabetic);
        let words = if is_figure { self.text.clone() } else { self.words() };
        write!(f, "{} \"{}\"", kind.map_or("the element", String::as_str), clip(words.trim(), 60))
    }
}
