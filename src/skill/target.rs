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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub filter: Vec<Filter>,
    /// Counted from 1, or back from -1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nth: Option<i32>,
    /// Hidden elements count for `nth`, and in a list.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub count_hidden: bool,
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

/// What a match has to meet. A text is that of the markup, hidden or not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    Has(Target),
    HasNo(Target),
    /// One of them.
    Is(Vec<Target>),
    Contains(String),
    Matches(String),
    NotMatches(String),
    /// A pattern for its accessible description.
    Description(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum TextMatch {
    Whole(String),
    Pattern { matches: String },
}

impl Target {
    pub fn new(by: Locator) -> Self {
        let (has_text, under, column, filter, nth, count_hidden, within, frame) =
            Default::default();
        Self { by, has_text, under, column, filter, nth, count_hidden, within, frame }
    }

    pub fn css(css: impl Into<String>) -> Self {
        Self::new(Locator::Css { css: css.into() })
    }

    pub fn role(role: &str, name: &str) -> Self {
        Self::new(Locator::Role { role: role.into(), name: Some(TextMatch::Whole(name.into())) })
    }

    /// A text that its matches hold.
    pub fn held_text(&self) -> Option<&String> {
        let in_filter = self.filter.iter().find_map(|filter| match filter {
            Filter::Contains(text) => Some(text),
            _ => None,
        });
        self.has_text.as_ref().or(in_filter)
    }

    /// Whether its author has named it by a pattern that states no number.
    pub fn allows_any_number(&self) -> bool {
        self.pattern().is_some_and(|it| !it.contains(char::is_numeric))
    }

    /// The regular expression for its element's name or text.
    pub fn pattern(&self) -> Option<&str> {
        let (Locator::Role { name: Some(words), .. } | Locator::Text { text: words }) = &self.by
        else {
            return None;
        };
        matches!(words, TextMatch::Pattern { .. }).then(|| words.text())
    }

    pub fn counts_from_the_end(&self) -> bool {
        self.chain().any(|link| link.nth.is_some_and(i32::is_negative))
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
        found.extend(self.filter.iter_mut().flat_map(Filter::templates));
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
        let nth = self.nth.and_then(|nth| usize::try_from(nth).ok());
        let (Locator::Css { css: selector } | Locator::Xpath { xpath: selector }) = &self.by else {
            return nth;
        };
        let stated = PLACE.captures(selector).map(|found| {
            found
                .get(1)
                .or(found.get(2))
                .and_then(|number| number.as_str().parse().ok())
                .unwrap_or(1)
        });
        nth.or(stated)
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
            return self.held_text().is_none() && any.iter().any(Self::is_blind_to_words);
        }
        let by_words = matches!(
            self.by,
            Locator::Role { name: Some(_), .. }
                | Locator::Label { .. }
                | Locator::Text { .. }
                | Locator::Placeholder { .. }
        );
        !by_words && self.held_text().is_none()
    }
}

impl Filter {
    fn templates(&mut self) -> Vec<(&mut String, Syntax)> {
        match self {
            Self::Has(target) | Self::HasNo(target) => target.templates(),
            Self::Is(any) => any.iter_mut().flat_map(Target::templates).collect(),
            Self::Contains(text) => vec![(text, Syntax::Text)],
            Self::Matches(pattern) | Self::NotMatches(pattern) | Self::Description(pattern) => {
                vec![(pattern, Syntax::Regex)]
            }
        }
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Has(target) => write!(f, "that has {target}"),
            Self::HasNo(target) => write!(f, "that has no {target}"),
            Self::Is(any) => {
                write!(f, "that is {}", Target::new(Locator::Any { any: any.clone() }))
            }
            Self::Contains(text) => write!(f, "with text \"{text}\""),
            Self::Matches(pattern) => write!(f, "with text /{pattern}/"),
            Self::Description(pattern) => write!(f, "described as /{pattern}/"),
            Self::NotMatches(pattern) => write!(f, "without text /{pattern}/"),
        }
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
        self.filter.iter().try_for_each(|filter| write!(f, " {filter}"))?;
        match self.nth {
            Some(nth @ 0..) => write!(f, " number {nth}")?,
            Some(nth) => write!(f, " number {} from the end", nth.unsigned_abs())?,
            None => {}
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
