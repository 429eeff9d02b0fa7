//! What an element is and where it sits, as the page script describes it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::{clip, fold, letters};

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
    /// What a field holds, cut likewise. It is stored only for a read.
    pub content: String,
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
    /// A digest of the shapes that they are drawn with.
    pub drawing: String,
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
    /// It says that it opens a menu, a panel or a tab.
    pub opens: bool,
    /// What it opens lies over the page, as a menu does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_popup: bool,
    pub hidden: bool,
    pub disabled: bool,
    /// It is a field that takes no typing, and that no step has typed into.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_output: bool,
    /// The label, term or column header that says what its value is.
    pub caption: String,
    /// The heading of the section that it sits in.
    pub heading: String,
    /// A heading that it holds, with more below it.
    pub inner_heading: String,
    /// The prose just before it, or before its list.
    pub lead_in: String,
    /// A line is drawn through it.
    pub struck: bool,
    /// It is in a part of the page that is marked as loading or inactive.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_placeholder: bool,
    /// Short texts of its kind stand in a row with it, as in a legend, a scale or a list of stages.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_one_of_several: bool,
    /// It is its form's button for sending.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub submits: bool,
    /// The headings of the sections around that one, and any above it in its record.
    pub outer_headings: Vec<String>,
    /// It is in a navigation bar, a menu or a row of tabs.
    pub is_in_navigation: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_in_dialog: bool,
    /// The ids, classes and test ids of its closest ancestors.
    pub ancestry: String,
    /// Where its form is sent, as in `POST /cart`.
    pub form: String,
    /// The pieces of text in the row, item or card that it belongs to.
    pub record: Vec<String>,
    /// Among those that play the same part in the records of its list, counted from 1.
    pub place: usize,
    /// Its list goes on after its record.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_later_peers: bool,
    /// Its like in another record has the same address and values, so it is not about its own.
    pub sends_as_its_peers: bool,
    /// Its like in another record says the same.
    pub is_in_other_records: bool,
    /// How many other controls of its record, or of no record, say the same, on its side of any dialog.
    pub namesakes: usize,
    /// Whether it came up with the last press. Nothing where that cannot be told.
    pub followed_press: Option<bool>,
    /// Whether it came up since the last value was typed or chosen, with no write between.
    pub followed_value: Option<bool>,
    /// It is a tool that the page marks as hard to undo.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_consequential: bool,
    /// Its texts and its record's, with the inputs' values in them. They are never stored.
    #[serde(skip)]
    pub unmasked: Vec<String>,
}

impl Element {
    /// Of `text` and `content`.
    pub const MOST_CHARACTERS: usize = 300;

    /// What it says to a person, its name first. A symbol says its title too.
    pub fn says(&self) -> Vec<&str> {
        let is_field = self.is_editable() || self.tag == "select" || self.is_choice();
        let has_letters = |text: &&str| text.contains(char::is_alphanumeric);
        let mut said = vec![&*self.name, if self.tag == "select" { "" } else { &self.text }];
        if !said.iter().any(has_letters) {
            said.insert(0, &self.alt);
            said.extend(is_field.then_some(&*self.caption));
        }
        said.push(&self.placeholder);
        said.retain(|text| !text.is_empty());
        said.dedup();
        said
    }

    pub fn words(&self) -> &str {
        self.says().first().copied().unwrap_or_default()
    }

    /// What a read of it would give.
    pub fn value(&self) -> &str {
        if self.content.is_empty() { &self.text } else { &self.content }
    }

    /// Its value, less a label that it begins with, as in "Total: 6".
    pub fn bare_value(&self) -> &str {
        let rest = self.value().strip_prefix(&self.caption).filter(|_| !self.caption.is_empty());
        rest.and_then(|rest| rest.strip_prefix(':')).map_or(self.value(), str::trim)
    }

    /// What its authors call it.
    pub fn code_words(&self) -> String {
        [&self.id, &self.testid, &self.field_name, &self.class, &self.icon]
            .map(String::as_str)
            .join(" ")
    }

    /// Its words and where it leads. An icon has only what its code calls it.
    pub fn describes_its_deed(&self) -> String {
        let has_letters = self.words().contains(char::is_alphabetic);
        let code = if has_letters { String::new() } else { self.code_words() };
        format!("{} {code} {}", self.words(), self.href.split('?').next().unwrap_or_default())
    }

    pub fn is_editable(&self) -> bool {
        ["textbox", "searchbox", "spinbutton"].contains(&&*self.role)
            || self.role == "combobox" && self.tag == "input"
    }

    pub fn is_choice(&self) -> bool {
        ["checkbox", "radio", "switch", "option"].contains(&&*self.role)
    }

    /// Whether its group has that field's name or label.
    pub fn is_option_of(&self, field: &Self) -> bool {
        !field.field_name.is_empty() && self.field_name == field.field_name
            || !field.words().is_empty() && self.is_under(field.words())
    }

    /// Whether each is in a form, and the two are sent to different places.
    pub fn is_sent_elsewhere_than(&self, other: &Self) -> bool {
        !self.form.is_empty() && !other.form.is_empty() && self.form != other.form
    }

    pub fn leads_where(&self, other: &Self) -> bool {
        !self.href.is_empty() && self.href == other.href
    }

    /// Whether it leads to the part of the site that holds the other link's page.
    pub fn leads_above(&self, other: &Self) -> bool {
        let section = self.href.trim_end_matches('/');
        !section.is_empty() && other.href.starts_with(&format!("{section}/"))
    }

    /// In pixels, between their top left corners.
    pub fn distance_to(&self, other: &Self) -> u64 {
        (self.x - other.x).hypot(self.y - other.y) as u64
    }

    pub fn leaves_the_site(&self) -> bool {
        !self.href.is_empty() && !self.href.starts_with('/')
    }

    /// Forms that a script sends may all have the same address, so only this tells them apart.
    pub fn form_path(&self) -> Option<&str> {
        let start = self.xpath.rfind("/form[")?;
        Some(&self.xpath[..start + self.xpath[start..].find(']')?])
    }

    pub fn shares_form_with(&self, other: &Self) -> bool {
        !self.form.is_empty() && self.form == other.form
    }

    /// Its caption, unless that may be data: an input's value, the name of its record, its whole row.
    pub fn label(&self) -> Option<&str> {
        let is_term = self.xpath.contains("/dd[") || self.record.len() <= 2;
        let names_record = self.record.first().is_some_and(|first| *first == self.caption)
            && !is_term
            && ["/li[", "/article[", "/tr["].iter().any(|step| self.xpath.contains(step));
        let is_whole = self.record.len() > 2 && self.is_whole_record();
        let is_data = self.caption.contains("{{") || names_record || is_whole || self.tag == "tr";
        (self.caption.contains(char::is_alphabetic) && !is_data).then_some(&self.caption)
    }

    /// Its record has just two texts, as a figure and its title, and is no row of a table.
    pub fn is_in_tile(&self) -> bool {
        self.record.len() == 2 && !self.xpath.contains("/tr[")
    }

    /// It is in a row or an item of a list that holds data.
    pub fn is_item(&self) -> bool {
        !self.record.is_empty() && !self.is_in_navigation
    }

    pub fn is_whole_record(&self) -> bool {
        let text = fold(&self.text);
        self.record.len() > 1
            && (self.role == "row" || self.record.iter().all(|piece| text.contains(&fold(piece))))
    }

    /// Its label, if the page's authors wrote that, and it is the same from run to run.
    pub fn fixed_label(&self) -> Option<&str> {
        let is_item = ["/li[", "/article["].iter().any(|step| self.xpath.contains(step));
        let is_term = ["/dd[", "/td["].iter().any(|step| self.xpath.contains(step));
        self.label().filter(|label| (is_term || !is_item) && !label.contains(char::is_numeric))
    }

    /// In a tile, the label need not be the text just before the value.
    pub fn is_labelled(&self, label: &str) -> bool {
        let is_it = |text: &String| letters(text) == letters(label);
        let mut others =
            self.record.iter().filter(|it| **it != self.text && it.contains(char::is_alphabetic));
        is_it(&self.caption)
            || self.label().is_none() && self.record.len() <= 4 && others.next().is_some_and(is_it)
    }

    /// Whether this heading is its section's, or that of one around it.
    pub fn is_under(&self, heading: &str) -> bool {
        let mut headings = [&self.heading].into_iter().chain(&self.outer_headings);
        headings.any(|own| letters(own) == letters(heading))
    }

    pub fn keeps_label_of(&self, old: &Self) -> bool {
        old.label().is_some_and(|label| self.is_labelled(label))
    }

    /// False if each has a heading, and neither's section holds the other.
    pub fn keeps_section_of(&self, old: &Self) -> bool {
        old.heading.is_empty()
            || self.heading.is_empty()
            || self.is_under(&old.heading)
            || old.is_under(&self.heading)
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
        let code = [&self.icon, &self.testid, &self.field_name, &self.id, &self.class];
        let code = code.into_iter().find(|name| !name.is_empty()).map_or("", String::as_str);
        // An icon font's letters show as nothing in other fonts.
        let said = self.words().replace(|c| ('\u{e000}'..='\u{f8ff}').contains(&c), "");
        let words = Some(said.trim()).filter(|words| !words.is_empty()).unwrap_or(code);
        write!(f, "{} \"{}\"", kind.map_or("the element", String::as_str), clip(words.trim(), 60))?;
        // A link that is only a count says nothing of what it counts.
        match self.label().filter(|_| self.clickable && words.parse::<u64>().is_ok()) {
            Some(label) => write!(f, " ({})", clip(label, 60)),
            None => Ok(()),
        }
    }
}
