//! The methods of a page and of a locator, as steps.

use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Duration;

use regex::{Captures, Regex};

use super::locator::{Place, USUAL_TEST_ID, by_text};
use super::script::Script;
use super::selector;
use super::text::{css_string, escaped};
use super::value::{Arguments, Carried, Fields, Shape, Value, is_set, no_equal};
use crate::skill::{
    Action, Button, Clicking, DragEnd, Keystroke, Locator, Property, Read, Scroll, Target, Wait,
    literal,
};

/// They say how Playwright waits, and a step waits by its own rules.
const WAITING: [&str; 5] = ["timeout", "force", "noWaitAfter", "delay", "waitUntil"];
/// A page has these too, with a selector first.
const BY_SELECTOR: &str = "click dblclick fill type press check uncheck setChecked hover selectOption setInputFiles \
    textContent innerText inputValue getAttribute isVisible isChecked isEnabled";

impl Script {
    pub fn call(&mut self, receiver: &Value, method: &str, given: &Arguments) -> Carried {
        match (receiver, method) {
            (Value::Place(place), _) => {
                match place.call(method, given, self.test_id.as_deref().unwrap_or(USUAL_TEST_ID))? {
                    Some(inner) => Ok(Value::Place(Rc::new(inner))),
                    None if place.is_locator() => self.on_locator(place, method, given),
                    None => self.on_page(place, method, given),
                }
            }
            (Value::Keyboard(tab), "press") => {
                self.enter(*tab)?;
                self.push(
                    Action::Press { target: None, key: key(&given.get(0))? },
                    &given.options(1, &WAITING)?,
                )
            }
            (Value::Keyboard(_), _) => no_equal(&format!("keyboard.{method}")),
            (Value::Download(output), "suggestedFilename") => {
                Ok(Value::Read(format!("{output}.name"), Shape::Text))
            }
            (Value::Download(_), "saveAs") => {
                self.note(self.line, "the download is kept with the run's trace, not at this path");
                Ok(Value::Undefined)
            }
            (Value::FileChooser(click), "setFiles") => {
                let file = self.upload(&given.get(0))?;
                let action = &mut self
                    .draft
                    .steps
                    .get_mut(*click)
                    .ok_or("its click is not carried over")?
                    .action;
                *action = Action::Upload { target: action.targets().remove(0), file };
                Ok(Value::Undefined)
            }
            (Value::Taken(step), "catch") if *step + 1 == self.draft.steps.len() => {
                self.draft.steps[*step].optional = true;
                Ok(Value::Undefined)
            }
            (Value::Undefined | Value::Visible(..), "catch") => Ok(receiver.clone()),
            (Value::Read(_, Shape::Text), "trim") => Ok(receiver.clone()),
            (Value::Text(_) | Value::Number(_), "toString") => receiver.text().map(Value::Text),
            (Value::Text(_), "trim") => Ok(receiver.plain()?.trim().into()),
            (Value::Text(_), "toLowerCase") => Ok(receiver.plain()?.to_lowercase().as_str().into()),
            (Value::Text(_), "toUpperCase") => Ok(receiver.plain()?.to_uppercase().as_str().into()),
            _ => no_equal(&format!(".{method}()")),
        }
    }

    fn on_page(&mut self, page: &Place, method: &str, given: &Arguments) -> Carried {
        let (first, rest) = (given.get(0), Arguments(given.0.iter().skip(1).cloned().collect()));
        // These take the first match, where a locator would refuse several.
        let first_of = |selector: &Value| selector::select(page, &selector.text()?)?.nth(0);
        let (action, options) = match method {
            _ if BY_SELECTOR.split(' ').any(|it| it == method) => {
                return self.on_locator(&first_of(&first)?, method, &rest);
            }
            "waitForSelector" => return self.on_locator(&first_of(&first)?, "waitFor", &rest),
            "dragAndDrop" => {
                let to = Value::Place(Rc::new(first_of(&given.get(1))?));
                return self.on_locator(
                    &first_of(&first)?,
                    "dragTo",
                    &Arguments(vec![to, given.get(2)]),
                );
            }
            _ if !page.is_page() => return no_equal(&format!("frame.{method}")),
            "goto" => {
                let address = self.address(&first.text()?)?.template();
                self.note_secrets_in_query(&address);
                (Action::Open(address), 1)
            }
            "goBack" => (Action::Back, 0),
            "reload" => (Action::Reload, 0),
            "waitForURL" => (Action::Wait(Wait::Url { url: self.address_pattern(&first)? }), 1),
            "waitForTimeout" => (
                Action::Wait(Wait::For(Duration::from_millis(
                    (first.number()? as u64).clamp(1, 3_600_000),
                ))),
                1,
            ),
            "waitForEvent" => return self.wait_for_event(given),
            "waitForNavigation" => {
                self.note(self.line, "`waitForNavigation` is left out: a step waits for the page that it opens, but does not fail if it opens none");
                return given.options(0, &WAITING).map(|_| Value::Undefined);
            }
            "waitForLoadState" | "bringToFront" => return Ok(Value::Undefined),
            "context" => return Ok(Value::Api("context".into())),
            "close" => return self.close_tab(page.tab),
            "url" => return self.read(page, Some(Property::Url), Shape::Text, &Fields::new()),
            "title" => return self.read(page, Some(Property::Title), Shape::Text, &Fields::new()),
            "setViewportSize" => {
                self.note(self.line, "the viewport belongs to a monitor: give it `viewport`");
                return Ok(Value::Undefined);
            }
            "screenshot" | "pause" | "setDefaultTimeout" | "setDefaultNavigationTimeout" => {
                self.note(self.line, &format!("`{method}` is left out"));
                return Ok(Value::Undefined);
            }
            "route" => {
                return Err(
                    "`page.route` has no equal in a skill, which would really send these requests"
                        .into(),
                );
            }
            _ => return no_equal(&format!("page.{method}")),
        };
        self.enter(page.tab)?;
        self.push(action, &given.options(options, &WAITING)?)
    }

    fn on_locator(&mut self, place: &Place, method: &str, given: &Arguments) -> Carried {
        let (target, first, none) = (place.target()?, given.get(0), Fields::new());
        let (action, options) = match method {
            "click" | "dblclick" => {
                let options = given.options(
                    0,
                    &[&WAITING[..], &["button", "clickCount", "modifiers", "position"]].concat(),
                )?;
                let how = clicking(&options, method == "dblclick")?;
                self.enter(place.tab)?;
                return self.push(Action::Click { target, how }, &options);
            }
            "fill" | "type" | "pressSequentially" => {
                let mut value = self.typed(&target, &first.text()?);
                // Playwright's keys add to the field, where a step replaces its text.
                if let Some(Action::Fill { target: field, value: earlier, .. }) =
                    self.draft.steps.last().map(|it| &it.action)
                    && method != "fill"
                    && *field == target
                {
                    value.insert_str(0, earlier);
                }
                (Action::Fill { target, value, typed: method != "fill" }, 1)
            }
            "clear" => (Action::Fill { target, value: String::new(), typed: false }, 0),
            "press" => (Action::Press { target: Some(target), key: key(&first)? }, 1),
            "check" => (Action::Check(target), 0),
            "uncheck" => (Action::Uncheck(target), 0),
            "setChecked" if first.truth()? => (Action::Check(target), 1),
            "setChecked" => (Action::Uncheck(target), 1),
            "hover" => (Action::Hover(target), 0),
            "selectOption" => match &first {
                Value::List(all) if all.len() > 1 => {
                    return self.select_several(place, all, &given.options(1, &WAITING)?);
                }
                one => (Action::Select { target, value: option(one)? }, 1),
            },
            // Such a field is mostly hidden.
            "setInputFiles" => (Action::Upload { target, file: self.upload(&first)? }, 1),
            "dragTo" => {
                (Action::Drag { from: target, end: DragEnd::To(first.place()?.target()?) }, 1)
            }
            "scrollIntoViewIfNeeded" => (Action::Scroll(Scroll::To(target)), 0),
            "waitFor" => {
                let options = given.options(0, &["state", "timeout"])?;
                let wait = match options.get("state").map(Value::plain).transpose()?.as_deref() {
                    None | Some("visible") => Wait::Visible(target),
                    Some("hidden") => Wait::Hidden(target),
                    Some(state) => {
                        return Err(format!(
                            "a skill waits for what shows, not for the state \"{state}\""
                        )
                        .into());
                    }
                };
                self.enter(place.tab)?;
                return self.push(Action::Wait(wait), &options);
            }
            "textContent" => return self.read(place, Some(Property::Text), Shape::Text, &none),
            "innerText" => return self.read(place, None, Shape::Text, &none),
            "inputValue" => return self.read(place, Some(Property::Value), Shape::Text, &none),
            "getAttribute" => return self.read_attribute(place, first.plain()?, &none),
            "allTextContents" => return self.read(place, Some(Property::Text), Shape::List, &none),
            "allInnerTexts" => return self.read(place, None, Shape::List, &none),
            "count" => return self.read(place, None, Shape::Count, &none),
            "isChecked" => return self.read(place, Some(Property::Checked), Shape::Flag, &none),
            "isEnabled" => return self.read(place, Some(Property::Enabled), Shape::Flag, &none),
            "isVisible" => {
                return Ok(Value::Visible(Rc::new(place.clone()), self.draft.steps.len()));
            }
            "screenshot" | "highlight" => {
                self.note(self.line, &format!("`{method}` is left out"));
                return Ok(Value::Undefined);
            }
            _ => return no_equal(&format!("locator.{method}")),
        };
        self.enter(place.tab)?;
        self.push(action, &given.options(options, &WAITING)?)
    }

    /// As a person does it: the first alone, and the others with Control held.
    fn select_several(&mut self, list: &Place, all: &[Value], options: &Fields) -> Carried {
        self.enter(list.tab)?;
        self.push(Action::Select { target: list.target()?, value: option(&all[0])? }, options)?;
        for one in &all[1..] {
            let by_value = Target::css(format!("option[value={}]", css_string(&one.text()?)));
            let by_label = by_text(one, true)?;
            let either = Target::new(Locator::Any { any: vec![by_value, by_label] });
            let how = Clicking { hold: vec!["Control".into()], ..Clicking::default() };
            self.push(Action::Click { target: list.inside(either).target()?, how }, options)?;
        }
        Ok(Value::Undefined)
    }

    pub fn read(
        &mut self,
        place: &Place,
        property: Option<Property>,
        shape: Shape,
        options: &Fields,
    ) -> Carried {
        let all = matches!(shape, Shape::List | Shape::Count);
        let target = match property {
            Some(Property::Url | Property::Title) => Target::css(":root"),
            _ => place.list()?,
        };
        let into = self.free_name(&output_name(&target, property, shape));
        let mut read = Read { all, ..Read::new(target, &into) };
        read.value.property = property;
        self.enter(place.tab)?;
        self.push(Action::Read(read), options)?;
        Ok(Value::Read(into, shape))
    }

    pub fn read_attribute(&mut self, place: &Place, name: String, options: &Fields) -> Carried {
        let value = self.read(place, None, Shape::Text, options)?;
        if let Some(Action::Read(read)) = self.draft.steps.last_mut().map(|it| &mut it.action) {
            read.value.attribute = Some(name);
        }
        Ok(value)
    }

    /// Gives the file's name in the skill's folder.
    fn upload(&mut self, files: &Value) -> Carried<String> {
        let path = match files {
            Value::List(one) if one.len() == 1 => one[0].plain()?,
            Value::List(_) | Value::Object(_) => {
                return Err("a skill uploads one file, from its folder".into());
            }
            path => path.plain()?,
        };
        let name = literal(path.rsplit(['/', '\\']).next().unwrap_or_default());
        self.uploads.push((self.line, path));
        Ok(name)
    }

    /// A glob is held against the whole address.
    fn address_pattern(&mut self, wanted: &Value) -> Carried<String> {
        let text = match wanted {
            Value::Pattern(pattern) => return Ok(pattern.clone()),
            Value::Function(..) => {
                return Err("a skill waits for an address by a pattern, not by a function".into());
            }
            text => text.text()?,
        };
        let address = if text.template().starts_with('*') { text } else { self.address(&text)? };
        static GROUP: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\\x7b(.*?)\\\}").expect("a valid pattern"));
        let glob = |text: &str| {
            let pattern = escaped(text).replace(r"\*\*", ".*").replace(r"\*", "[^/]*");
            let group = |found: &Captures| format!("(?:{})", found[1].replace(',', "|"));
            GROUP.replace_all(&pattern, group).into_owned()
        };
        Ok(format!("^{}$", address.written(glob)))
    }
}

fn key(name: &Value) -> Carried<String> {
    let key = name.plain()?.replace("ControlOrMeta", "Control");
    Keystroke::parse(&key)?;
    Ok(literal(&key))
}

fn option(given: &Value) -> Carried<String> {
    match given {
        Value::List(one) if one.len() == 1 => option(&one[0]),
        Value::List(_) => Err("a `select` step chooses one option".into()),
        Value::Object(fields) => match fields.get("value").or(fields.get("label")) {
            Some(text) => option(text),
            None => Err("a `select` step chooses by label or value, not by place".into()),
        },
        text => Ok(text.text()?.template()),
    }
}

fn clicking(options: &Fields, is_double: bool) -> Carried<Clicking> {
    let get = |name: &str| options.get(name).cloned();
    let button = match get("button").map(|it| it.plain()).transpose()?.as_deref() {
        Some("right") => Some(Button::Right),
        Some("middle") => Some(Button::Middle),
        _ => None,
    };
    let count = get("clickCount")
        .map(|it| it.number())
        .transpose()?
        .map(|it| it as u32)
        .or(is_double.then_some(2));
    let hold = match get("modifiers") {
        Some(Value::List(keys)) => keys.iter().map(key).collect::<Carried<_>>()?,
        _ if is_set(options, "modifiers")? => return no_equal("modifiers"),
        _ => Vec::new(),
    };
    let point = |point: Value| -> Carried<[i32; 2]> {
        let mut point = point.fields()?;
        let mut axis = |name| point.remove(name).unwrap_or_default().number().map(|it| it as i32);
        Ok([axis("x")?, axis("y")?])
    };
    match count {
        Some(0 | 4..) => Err("a step clicks up to three times".into()),
        _ => Ok(Clicking { count, button, hold, at: get("position").map(point).transpose()? }),
    }
}

/// After the target's own words, as in `cart_total_text`.
fn output_name(target: &Target, property: Option<Property>, shape: Shape) -> String {
    let shown = Target::new(target.by.clone()).to_string().replace("(?i)", "").replace(r"\s*", "");
    let words = shown.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| word.len() > 1);
    let is_ours = |word: &&str| {
        ["css", "xpath", "testid", "text", "label", "placeholder", "root", "data"].contains(word)
    };
    let kind = match (property, shape) {
        (_, Shape::List | Shape::Count) => "list".into(),
        (Some(property), _) => format!("{property:?}"),
        (None, _) => "value".into(),
    };
    let words: Vec<&str> = words.filter(|word| !is_ours(word)).take(3).collect();
    format!("{}_{kind}", if words.is_empty() { "page".into() } else { words.join("_") })
        .to_lowercase()
}
