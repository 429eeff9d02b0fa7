//! What an expression of a test stands for.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::locator::Place;
use super::obstacle::Obstacle;
use super::syntax::Function;
use super::text::Text;

pub type Carried<T = Value> = Result<T, Obstacle>;

pub type Fields = BTreeMap<String, Value>;

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Undefined,
    Bool(bool),
    Number(f64),
    Text(Text),
    Pattern(String),
    List(Rc<[Value]>),
    Object(Rc<Fields>),
    Function(Rc<Function>, Scope),
    /// A part of Playwright or of JavaScript, as in `test.describe`.
    Api(String),
    /// A page, a frame or a locator.
    Place(Rc<Place>),
    Keyboard(usize),
    /// One that is waited for, and how many steps there were by then.
    Event(String, usize),
    /// With its output.
    Download(String),
    /// With the place of the step that opened it.
    FileChooser(usize),
    /// What a step has read into this output.
    Read(String, Shape),
    /// Whether a locator showed, when there were so many steps.
    Visible(Rc<Place>, usize),
    /// The steps from this place on have been taken.
    Taken(usize),
    /// With whether it is turned round.
    Expect(Rc<Value>, bool),
    /// It does no harm until it is used.
    Unknown(Obstacle),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Text,
    Flag,
    List,
    Count,
}

#[derive(Clone, Default)]
pub struct Scope(Rc<(RefCell<Fields>, Option<Scope>)>);

impl Scope {
    pub fn inner(&self) -> Self {
        Self(Rc::new((RefCell::default(), Some(self.clone()))))
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        let own = self.0.0.borrow().get(name).cloned();
        own.or_else(|| self.0.1.as_ref()?.get(name))
    }

    pub fn declare(&self, name: &str, value: Value) {
        self.0.0.borrow_mut().insert(name.into(), value);
    }

    pub fn assign(&self, name: &str, value: Value) {
        match &self.0.1 {
            Some(outer) if !self.0.0.borrow().contains_key(name) => outer.assign(name, value),
            _ => self.declare(name, value),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl Value {
    pub fn known(self) -> Carried {
        if let Self::Unknown(why) = self { Err(why) } else { Ok(self) }
    }

    pub fn text(&self) -> Carried<Text> {
        match self.clone().known()? {
            Self::Text(text) => Ok(text),
            Self::Number(number) => Ok(number.to_string().as_str().into()),
            Self::Bool(flag) => Ok(flag.to_string().as_str().into()),
            Self::Read(output, Shape::Text) => Ok(Text::name(&output)),
            _ => Err("a text is expected here".into()),
        }
    }

    pub fn plain(&self) -> Carried<String> {
        let text = self.text()?;
        text.plain()
            .map(str::to_owned)
            .ok_or("this text has to be known before the skill runs".into())
    }

    pub fn number(&self) -> Carried<f64> {
        match self.clone().known()? {
            Self::Number(number) => Ok(number),
            _ => Err("this number has to be known before the skill runs".into()),
        }
    }

    /// The fields of an object of options, which may be absent.
    pub fn fields(&self) -> Carried<Fields> {
        match self.clone().known()? {
            Self::Undefined => Ok(Fields::new()),
            Self::Object(fields) => Ok((*fields).clone()),
            _ => Err("an object is expected here".into()),
        }
    }

    pub fn place(&self) -> Carried<Rc<Place>> {
        match self.clone().known()? {
            Self::Place(place) => Ok(place),
            _ => Err("a locator is expected here".into()),
        }
    }

    /// Whether JavaScript would take it for true, if that is known before the skill runs.
    pub fn truth(&self) -> Carried<bool> {
        match self.clone().known()? {
            Self::Undefined => Ok(false),
            Self::Bool(flag) => Ok(flag),
            Self::Number(number) => Ok(number != 0.0),
            Self::Text(text) if text.plain().is_some() => Ok(text.size() > 0),
            Self::List(_) | Self::Object(_) | Self::Function(..) | Self::Place(_) => Ok(true),
            _ => Err("a skill cannot branch on a value".into()),
        }
    }
}

/// The arguments of a call. One that is missing is undefined.
pub struct Arguments(pub Vec<Value>);

impl Arguments {
    pub fn get(&self, place: usize) -> Value {
        self.0.get(place).cloned().unwrap_or_default()
    }

    /// Fails if it has an option besides these, which would be lost.
    pub fn options(&self, place: usize, known: &[&str]) -> Carried<Fields> {
        let mut options = self.get(place).fields()?;
        options.retain(|_, value| !matches!(value, Value::Undefined));
        match options.keys().find(|key| !known.contains(&key.as_str())) {
            Some(key) => Err(format!("the option `{key}` has no equal in a skill").into()),
            None => Ok(options),
        }
    }
}

pub fn is_set(options: &Fields, name: &str) -> Carried<bool> {
    options.get(name).map_or(Ok(false), Value::truth)
}

pub fn no_equal<T>(name: &str) -> Carried<T> {
    Err(format!("`{name}` has no equal in a skill").into())
}
