//! How a step names an element. Serialised, a target has the shape that `steps.yaml` gives it.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::Syntax;
use super::template::names_in;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    #[serde(flatten)]
    pub by: Locator,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub has_text: Option<String>,
    /// The heading, label or term that introduces it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub under: Option<String>,
    /// The header of its column.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// Counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nth: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<Box<Target>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frame: Option<Box<Target>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Locator {
    Role {
        role: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        name: Option<TextMatch>,
    },
    Label {
        label: TextMatch,
    },
    Text {
        text: TextMatch,
    },
    Placeholder {
        placeholder: TextMatch,
    },
    Testid {
        testid: String,
    },
    Css {
        css: String,
    },
    Xpath {
        xpath: String,
    },
    /// The first of them that matches.
    Any {
        any: Vec<Target>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum TextMatch {
    Whole(String),
    Pattern { matches: String },
}

impl Target {
    pub fn new(by: Locator) -> Self {
        Self { by, has_text: None, under: None, column: None, nth: None, within: None, frame: None }
    }

    /// Every string that is a template.
    pub fn templates(&mut self) -> Vec<(&mut String, Syntax)> {
        let mut found = match &mut self.by {
            Locator::Role { name, .. } => name.iter_mut().map(TextMatch::template).collect(),
            Locator::Label { label: text }
            | Locator::Text { text }
            | Locator::Placeholder { placeholder: text } => vec![text.template()],
            Locator::Testid { testid } => vec![(testid, Syntax::Text)],
            Locator::Css { css } => vec![(css, Syntax::Css)],
            Locator::Xpath { xpath } => vec![(xpath, Syntax::Xpath)],
            Locator::Any { any } => any.iter_mut().flat_map(Self::templates).collect(),
        };
        let texts = [&mut self.has_text, &mut self.under, &mut self.column];
        found.extend(texts.into_iter().flatten().map(|text| (text, Syntax::Text)));
        found.extend(self.within.iter_mut().chain(&mut self.frame).flat_map(|it| it.templates()));
        found
    }

    /// The inputs and outputs that its templates use.
    pub fn names(&self) -> BTreeSet<String> {
        names_in(self.clone().templates())
    }

    /// The place in a list that it asks for, by `nth` or in its selector.
    pub fn place(&self) -> Option<usize> {
        static PLACE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r":first-(?:child|of-type)|:nth-(?:child|of-type)\((\d+)\)|(?:\)|\b(?:tr|li))\[(\d+)\]").expect("a valid pattern")
        });
        let (Locator::Css { css: selector } | Locator::Xpath { xpath: selector }) = &self.by else {
            return self.nth.map(|nth| nth as usize);
        };
        let stated = PLACE.captures(selector).map(|found| {
            found
                .get(1)
                .or(found.get(2))
                .and_then(|number| number.as_str().parse().ok())
                .unwrap_or(1)
        });
        self.nth.map(|nth| nth as usize).or(stated)
    }

    /// This target and those that it lies within, innermost first.
    pub fn chain(&self) -> impl Iterator<Item = &Target> {
        std::iter::successors(Some(self), |target| target.within.as_deref())
    }

    /// The frame to look in, whichever link of the chain names it.
    pub fn frame(&self) -> Option<&Target> {
        self.chain().find_map(|target| target.frame.as_deref())
    }

    pub fn take_frame(&mut self) -> Option<Box<Target>> {
        self.frame.take().or_else(|| self.within.as_mut()?.take_frame())
    }

    /// Those of an `any` that nothing but a frame narrows, each in that frame. Or else itself.
    pub fn alternatives(&self) -> Vec<Target> {
        let is_bare = *self == Self { frame: self.frame.clone(), ..Self::new(self.by.clone()) };
        match &self.by {
            Locator::Any { any } if is_bare => {
                any.iter().map(|it| Self { frame: self.frame.clone(), ..it.clone() }).collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// Whether it can come to match an element with other words on it.
    pub fn is_blind_to_words(&self) -> bool {
        if let Locator::Any { any } = &self.by {
            return self.has_text.is_none() && any.iter().any(Self::is_blind_to_words);
        }
        let by_words = matches!(
            self.by,
            Locator::Role { name: Some(_), .. }
                | Locator::Label { .. }
                | Locator::Text { .. }
                | Locator::Placeholder { .. }
        );
        !by_words && self.has_text.is_none()
    }
}

impl TextMatch {
    pub fn text(&self) -> &str {
        let (Self::Whole(text) | Self::Pattern { matches: text }) = self;
        text
    }

    fn template(&mut self) -> (&mut String, Syntax) {
        match self {
            Self::Whole(text) => (text, Syntax::Text),
            Self::Pattern { matches } => (matches, Syntax::Regex),
        }
    }
}

impl fmt::Display for TextMatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Whole(text) => write!(f, "\"{text}\""),
            Self::Pattern { matches } => write!(f, "/{matches}/"),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.by {
            Locator::Role { role, name: Some(name) } if role == "any" => write!(f, "{name}"),
            Locator::Role { role, name: Some(name) } => write!(f, "{role} {name}"),
            Locator::Role { role, name: None } => write!(f, "{role}"),
            Locator::Label { label } => write!(f, "label {label}"),
            Locator::Text { text } => write!(f, "text {text}"),
            Locator::Placeholder { placeholder } => write!(f, "placeholder {placeholder}"),
            Locator::Testid { testid } => write!(f, "testid \"{testid}\""),
            Locator::Css { css } => write!(f, "css \"{css}\""),
            Locator::Xpath { xpath } => write!(f, "xpath \"{xpath}\""),
            Locator::Any { any } => {
                let each: Vec<String> = any.iter().map(Self::to_string).collect();
                write!(f, "({})", each.join(" or "))
            }
        }?;
        if let Some(text) = &self.has_text {
            write!(f, " with text \"{text}\"")?;
        }
        if let Some(text) = &self.under {
            write!(f, " under \"{text}\"")?;
        }
        if let Some(text) = &self.column {
            write!(f, " in column \"{text}\"")?;
        }
        if let Some(nth) = self.nth {
            write!(f, " number {nth}")?;
        }
        if let Some(within) = &self.within {
            write!(f, " within {within}")?;
        }
        if let Some(frame) = &self.frame {
            write!(f, " in frame {frame}")?;
        }
        Ok(())
    }
}
