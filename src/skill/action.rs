//! What a step does. Serialised, an action has the shape that `steps.yaml` gives it.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value};

use super::action_text::{as_end, as_number, as_written, with_hidden_state};
use super::{Inputs, Locator, Syntax, Target, TextMatch};

/// The kind of element that a target has to be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ElementKind {
    Press,
    Field,
    Select,
    Toggle,
    Text,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Use {
        skill: String,
        with: Inputs,
    },
    Open(String),
    Back,
    Reload,
    Click {
        #[serde(flatten)]
        target: Target,
        #[serde(flatten)]
        how: Clicking,
    },
    Hover(Target),
    Check(Target),
    Uncheck(Target),
    Fill {
        #[serde(flatten)]
        target: Target,
        value: String,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        typed: bool,
    },
    Select {
        #[serde(flatten)]
        target: Target,
        value: String,
    },
    Press {
        #[serde(flatten)]
        target: Option<Target>,
        key: String,
    },
    Drag {
        from: Target,
        #[serde(flatten)]
        end: DragEnd,
    },
    Scroll(Scroll),
    Upload {
        #[serde(flatten)]
        target: Target,
        file: String,
    },
    Download {
        #[serde(flatten)]
        target: Target,
        into: String,
    },
    Wait(Wait),
    Read(Read),
    Dialog(DialogAnswer),
    Tab(Tab),
    Http(Http),
    Eval {
        script: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        into: Option<String>,
    },
    Tool(ToolCall),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Clicking {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub button: Option<Button>,
    /// Keys that are held down meanwhile.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hold: Vec<String>,
    /// From the element's top left corner, in place of its middle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<[i32; 2]>,
}

/// Of a tool that the page declares by WebMCP.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToolCall {
    pub name: String,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub with: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub into: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    Left,
    Middle,
    Right,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DragEnd {
    To(Target),
    By([i32; 2]),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Scroll {
    To(Target),
    By { by: [i32; 2] },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Wait {
    Visible(Target),
    Hidden(#[serde(serialize_with = "with_hidden_state")] Target),
    Url { url: String },
    For(#[serde(serialize_with = "as_written")] Duration),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Read {
    #[serde(flatten)]
    pub value: ReadField,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub all: bool,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, ReadField>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more: Option<More>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<usize>,
    /// The field that tells one record from another across pages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    pub into: String,
    /// It is read until the contract's checks on it hold, and the run goes no further without.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub assert: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Property {
    /// As in the markup, hidden or not.
    Text,
    Name,
    Value,
    Checked,
    Enabled,
    Editable,
    Focused,
    /// The roles, names and texts in it.
    Roles,
    Url,
    Title,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReadField {
    #[serde(flatten)]
    pub target: Target,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attribute: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub property: Option<Property>,
    #[serde(rename = "as", serialize_with = "as_number")]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub number: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum More {
    Click(Target),
    #[serde(serialize_with = "as_end")]
    Scroll(()),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DialogAnswer {
    Accept,
    Dismiss,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tab {
    Newest,
    /// The newest, if no step has been to it.
    Opened,
    First,
    Url(String),
    New,
    Close,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Http {
    pub url: String,
    pub method: String,
    pub headers: BTreeMap<String, String>,
    pub json: Option<Value>,
    pub form: Option<BTreeMap<String, String>>,
    pub into: Option<String>,
    pub select: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// With none, any status below 400 is fine.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub status: Vec<u16>,
}

impl Read {
    /// Of the target's text.
    pub fn new(target: Target, into: &str) -> Self {
        let (all, fields, more, max, key, assert) = Default::default();
        Self {
            value: ReadField::new(target),
            all,
            fields,
            more,
            max,
            key,
            into: into.into(),
            assert,
        }
    }
}

impl ReadField {
    pub fn new(target: Target) -> Self {
        Self { target, attribute: None, property: None, number: false }
    }

    /// Whether its value is what the element says.
    pub fn gives_text(&self) -> bool {
        self.attribute.is_none() && matches!(self.property, None | Some(Property::Text))
    }
}

impl Http {
    /// The language of its `body`.
    fn syntax(&self) -> Syntax {
        let kind = self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
        let kind = kind.map(|(_, kind)| kind.to_lowercase()).unwrap_or_default();
        let known = [
            ("json", Syntax::Json),
            ("graphql", Syntax::Json),
            ("xml", Syntax::Xml),
            ("html", Syntax::Xml),
            ("urlencoded", Syntax::Form),
        ];
        known.into_iter().find(|(word, _)| kind.contains(word)).map_or(Syntax::Text, |it| it.1)
    }
}

impl Action {
    pub fn escape() -> Self {
        Self::Press { target: None, key: "Escape".into() }
    }

    pub fn click(target: Target) -> Self {
        Self::Click { target, how: Clicking::default() }
    }

    /// Its targets. A tool is judged as a control is, so it stands here as one of its name.
    pub fn subjects(&self) -> Vec<Target> {
        let Self::Tool(ToolCall { name, .. }) = self else { return self.targets() };
        let name = Some(TextMatch::Whole(name.clone()));
        vec![Target::new(Locator::Role { role: "tool".into(), name })]
    }

    pub fn written(&self) -> Value {
        serde_json::to_value(self).expect("an action has only text keys")
    }

    /// Its own target first, then any others: the end of a drag, fields, the next page.
    pub fn targets(&self) -> Vec<Target> {
        self.clone().targets_mut().into_iter().map(|target| target.clone()).collect()
    }

    pub fn targets_mut(&mut self) -> Vec<&mut Target> {
        self.split().0
    }

    pub fn output(&self) -> Option<&str> {
        match self {
            Self::Download { into, .. } | Self::Read(Read { into, .. }) => Some(into),
            Self::Http(Http { into, .. })
            | Self::Eval { into, .. }
            | Self::Tool(ToolCall { into, .. }) => into.as_deref(),
            _ => None,
        }
    }

    /// `which` is a place among `targets`.
    pub fn kind_of(&self, which: usize) -> ElementKind {
        match self {
            Self::Fill { .. } | Self::Press { .. } => ElementKind::Field,
            Self::Select { .. } => ElementKind::Select,
            Self::Check(_) | Self::Uncheck(_) => ElementKind::Toggle,
            Self::Click { .. } | Self::Hover(_) | Self::Download { .. } | Self::Upload { .. } => {
                ElementKind::Press
            }
            Self::Tool(_) => ElementKind::Press,
            Self::Read(read) if which > read.fields.len() => ElementKind::Press,
            _ => ElementKind::Text,
        }
    }

    /// Whether that target is looked for inside each record of the first.
    pub fn is_field(&self, which: usize) -> bool {
        matches!(self, Self::Read(read) if (1..=read.fields.len()).contains(&which))
    }

    /// The place among `targets` of a record's field.
    pub fn field_place(&self, name: &str) -> Option<usize> {
        let Self::Read(read) = self else { return None };
        Some(read.fields.keys().position(|field| field == name)? + 1)
    }

    /// False where the target may be absent or hidden.
    pub fn needs_its_target(&self) -> bool {
        !matches!(self, Self::Wait(Wait::Hidden(_)) | Self::Upload { .. })
    }

    pub fn sets_a_value(&self) -> bool {
        matches!(
            self,
            Self::Fill { .. }
                | Self::Select { .. }
                | Self::Check(_)
                | Self::Uncheck(_)
                | Self::Upload { .. }
        )
    }

    /// Whether it only looks at the page, or waits.
    pub fn is_passive(&self) -> bool {
        match self {
            Self::Read(read) => read.more.is_none(),
            other => matches!(other, Self::Wait(_) | Self::Dialog(_)),
        }
    }

    /// Whether it presses something, and so may send a write.
    pub fn presses(&self) -> bool {
        matches!(
            self,
            Self::Click { .. } | Self::Press { .. } | Self::Download { .. } | Self::Tool(_)
        )
    }

    pub fn is_input(&self) -> bool {
        self.presses() || self.sets_a_value()
    }

    pub fn templates(&mut self) -> Vec<(&mut String, Syntax)> {
        let (targets, texts) = self.split();
        targets.into_iter().flat_map(Target::templates).chain(texts).collect()
    }

    fn split(&mut self) -> (Vec<&mut Target>, Vec<(&mut String, Syntax)>) {
        let text = |text| (text, Syntax::Text);
        match self {
            Self::Use { with, .. } => (vec![], with.values_mut().map(text).collect()),
            Self::Open(url) => (vec![], vec![text(url)]),
            Self::Click { target, .. }
            | Self::Hover(target)
            | Self::Check(target)
            | Self::Uncheck(target)
            | Self::Download { target, .. }
            | Self::Scroll(Scroll::To(target))
            | Self::Wait(Wait::Visible(target) | Wait::Hidden(target))
            | Self::Drag { from: target, end: DragEnd::By(_) } => (vec![target], vec![]),
            Self::Drag { from, end: DragEnd::To(to) } => (vec![from, to], vec![]),
            Self::Fill { target, value, .. }
            | Self::Select { target, value }
            | Self::Upload { target, file: value } => (vec![target], vec![text(value)]),
            Self::Press { target, key } => (target.iter_mut().collect(), vec![text(key)]),
            Self::Wait(Wait::Url { url }) | Self::Tab(Tab::Url(url)) => {
                (vec![], vec![(url, Syntax::Regex)])
            }
            Self::Read(read) => {
                let mut targets = vec![&mut read.value.target];
                targets.extend(read.fields.values_mut().map(|field| &mut field.target));
                if let Some(More::Click(next)) = &mut read.more {
                    targets.push(next);
                }
                (targets, vec![])
            }
            Self::Tool(call) => {
                (vec![], call.with.values_mut().flat_map(strings_in).map(text).collect())
            }
            Self::Http(http) => {
                let syntax = http.syntax();
                let mut texts = vec![text(&mut http.url)];
                texts.extend(http.body.iter_mut().map(|body| (body, syntax)));
                texts.extend(http.headers.values_mut().map(text));
                texts.extend(http.form.iter_mut().flat_map(|form| form.values_mut()).map(text));
                texts.extend(http.json.iter_mut().flat_map(strings_in).map(text));
                texts.extend(http.select.iter_mut().map(|path| (path, Syntax::JsonPath)));
                (vec![], texts)
            }
            Self::Back
            | Self::Reload
            | Self::Scroll(Scroll::By { .. })
            | Self::Wait(Wait::For(_))
            | Self::Dialog(_)
            | Self::Tab(_)
            | Self::Eval { .. } => (vec![], vec![]),
        }
    }
}

/// Every string in a JSON value, keys aside.
pub fn strings_in(value: &mut Value) -> Vec<&mut String> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter_mut().flat_map(strings_in).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}
