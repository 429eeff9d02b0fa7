//! `expect`, as checks of the contract. Each is made where the test makes it, by a read with `assert`.

use serde_json::{Value as Json, json};

use super::locator::Place;
use super::script::Script;
use super::text::escaped;
use super::value::{Arguments, Carried, Fields, Shape, Value, is_set, no_equal};
use crate::skill::{Action, Locator, Property, RolesPattern, TextMatch, literal};

/// A test of a check, and its value.
type Test = (&'static str, Json);

impl Script {
    pub fn assert(
        &mut self,
        subject: &Value,
        matcher: &str,
        is_negated: bool,
        given: &Arguments,
    ) -> Carried {
        let (read, test) = match subject {
            Value::Place(page) if page.is_page() => self.on_the_page(page, matcher, given)?,
            Value::Place(place) if ["toBeVisible", "toBeHidden"].contains(&matcher) => {
                let options = given.options(0, &["timeout"])?;
                return self.shows(place, (matcher == "toBeVisible") != is_negated, &options);
            }
            Value::Place(place) if matcher == "toBeAttached" => {
                let options = given.options(0, &["timeout"])?;
                let count = if is_negated { json!(0) } else { json!({ "min": 1 }) };
                let read = self.read(place, None, Shape::Count, &options)?;
                return self.check(&read, ("count", count));
            }
            Value::Place(place) => self.on_elements(place, matcher, given)?,
            Value::Visible(place, at) if *at == self.draft.steps.len() => {
                return self.shows(
                    place,
                    wanted_flag(matcher, given)? != is_negated,
                    &Fields::new(),
                );
            }
            Value::Read(_, shape) => (subject.clone(), on_a_value(*shape, matcher, given)?),
            _ => return Err("only what is read from the page can be asserted".into()),
        };
        self.check(&read, if is_negated { opposite(test)? } else { test })
    }

    fn check(&mut self, read: &Value, (test, value): Test) -> Carried {
        let Value::Read(output, _) = read else { unreachable!("a read gives its output") };
        self.draft.expect.push(json!({ "output": output, test: value }));
        // After another step, the check may name an output that the read does not have yet.
        if let Some(Action::Read(last)) = self.draft.steps.last_mut().map(|it| &mut it.action) {
            last.assert |= last.into == *output;
        }
        Ok(Value::Bool(true))
    }

    /// The contract asks for the target's own words, so that no heal can settle for another element.
    fn shows(&mut self, place: &Place, is_wanted: bool, options: &Fields) -> Carried {
        if !is_wanted {
            let read = self.read(&place.visible(), None, Shape::Count, options)?;
            return self.check(&read, ("count", json!(0)));
        }
        let target = place.target()?;
        let (property, test) = match (&target.by, target.held_text()) {
            (Locator::Role { name: Some(TextMatch::Pattern { matches }), .. }, _) => {
                (Property::Name, ("matches", json!(matches)))
            }
            (Locator::Text { text: TextMatch::Pattern { matches } }, _) => {
                (Property::Text, ("matches", json!(matches)))
            }
            (_, Some(text)) => (Property::Text, ("contains", json!(text))),
            _ => (Property::Name, ("count", json!(1))),
        };
        let read = self.read(&place.visible(), Some(property), Shape::Text, options)?;
        self.check(&read, test)
    }

    fn on_the_page(
        &mut self,
        page: &Place,
        matcher: &str,
        given: &Arguments,
    ) -> Carried<(Value, Test)> {
        let (options, wanted) = (given.options(1, &["timeout", "ignoreCase"])?, given.get(0));
        let (property, wanted) = match (matcher, &wanted) {
            ("toHaveURL", Value::Pattern(_)) => (Property::Url, wanted),
            ("toHaveURL", address) => (Property::Url, Value::Text(self.address(&address.text()?)?)),
            ("toHaveTitle", _) => (Property::Title, wanted),
            _ => return no_equal(matcher),
        };
        let test = text_test(&wanted, true, &options)?;
        Ok((self.read(page, Some(property), Shape::Text, &options)?, test))
    }

    fn on_elements(
        &mut self,
        place: &Place,
        matcher: &str,
        given: &Arguments,
    ) -> Carried<(Value, Test)> {
        let first = given.get(0);
        let flag = |property, name: &str, is_so: bool| -> Carried<_> {
            let options = given.options(0, &["timeout", name])?;
            let is_wanted = options.get(name).map_or(Ok(true), Value::truth)?;
            Ok((
                Some(property),
                Shape::Flag,
                ("equals", json!((is_wanted == is_so).to_string())),
                options,
            ))
        };
        let text = |property, is_whole| -> Carried<_> {
            let options = given.options(1, &["timeout", "ignoreCase", "useInnerText"])?;
            let property =
                Some(property).filter(|_| !is_set(&options, "useInnerText").unwrap_or_default());
            match &first {
                Value::List(all) if is_whole && !is_set(&options, "ignoreCase")? => {
                    let texts = all
                        .iter()
                        .map(|it| Ok(it.text()?.template()))
                        .collect::<Carried<Vec<_>>>()?;
                    let test = if texts.is_empty() {
                        ("count", json!(0))
                    } else {
                        ("equals", json!(texts))
                    };
                    Ok((property, Shape::List, test, options))
                }
                Value::List(_) => {
                    Err("a list is carried over only as whole texts, with their case".into())
                }
                one => Ok((property, Shape::Text, text_test(one, is_whole, &options)?, options)),
            }
        };
        let (property, shape, test, options) = match matcher {
            "toHaveText" => text(Property::Text, true)?,
            "toContainText" => text(Property::Text, false)?,
            "toHaveValue" if matches!(first, Value::Text(_)) => {
                let wanted = json!(self.typed(&place.target()?, &first.text()?));
                (
                    Some(Property::Value),
                    Shape::Text,
                    ("equals", wanted),
                    given.options(1, &["timeout"])?,
                )
            }
            "toHaveValue" => text(Property::Value, true)?,
            "toHaveAccessibleName" => text(Property::Name, true)?,
            "toBeChecked" => flag(Property::Checked, "checked", true)?,
            "toBeEnabled" => flag(Property::Enabled, "enabled", true)?,
            "toBeDisabled" => flag(Property::Enabled, "", false)?,
            "toBeEditable" => flag(Property::Editable, "editable", true)?,
            "toBeFocused" => flag(Property::Focused, "", true)?,
            "toBeEmpty" => {
                (None, Shape::Text, ("equals", json!("")), given.options(0, &["timeout"])?)
            }
            "toHaveCount" => (
                None,
                Shape::Count,
                ("count", json!(first.number()? as u64)),
                given.options(1, &["timeout"])?,
            ),
            "toMatchAriaSnapshot" => {
                let snapshot = unindented(&first.plain()?);
                let test =
                    RolesPattern::parse(&snapshot).map(|_| ("roles", json!(literal(&snapshot))))?;
                (Some(Property::Roles), Shape::Text, test, given.options(1, &["timeout"])?)
            }
            "toHaveAttribute" | "toHaveClass" | "toContainClass" | "toHaveId" => {
                return self.on_an_attribute(place, matcher, given);
            }
            _ => return no_equal(matcher),
        };
        Ok((self.read(place, property, shape, &options)?, test))
    }

    fn on_an_attribute(
        &mut self,
        place: &Place,
        matcher: &str,
        given: &Arguments,
    ) -> Carried<(Value, Test)> {
        let (name, at) = match matcher {
            "toHaveAttribute" => (given.get(0).plain()?, 1),
            "toHaveId" => ("id".into(), 0),
            _ => ("class".into(), 0),
        };
        let options = given.options(at + 1, &["timeout", "ignoreCase"])?;
        let test = match given.get(at) {
            Value::Undefined => ("schema", json!({ "type": "string" })),
            class if matcher == "toContainClass" && !class.plain()?.contains(' ') => {
                ("matches", json!(format!(r"(^|\s){}(\s|$)", escaped(&class.plain()?))))
            }
            _ if matcher == "toContainClass" => {
                return Err("`toContainClass` is carried over with one class".into());
            }
            wanted => text_test(&wanted, true, &options)?,
        };
        Ok((self.read_attribute(place, name, &options)?, test))
    }
}

fn unindented(text: &str) -> String {
    let lines = || text.lines().filter(|line| !line.trim().is_empty());
    let indent = lines().map(|line| line.len() - line.trim_start().len()).min().unwrap_or(0);
    lines().map(|line| line.get(indent..).unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

/// Playwright minds the case, which `contains` does not.
fn text_test(wanted: &Value, is_whole: bool, options: &Fields) -> Carried<Test> {
    let ignores_case = is_set(options, "ignoreCase")?;
    let case = if ignores_case { "(?i)" } else { "" };
    Ok(match wanted {
        Value::Pattern(pattern) => ("matches", json!(format!("{case}{pattern}"))),
        text if is_whole && !ignores_case => ("equals", json!(text.text()?.squashed().template())),
        text if is_whole => ("matches", json!(format!("{case}^{}$", text.text()?.pattern()))),
        text => ("matches", json!(format!("{case}{}", text.text()?.pattern()))),
    })
}

fn wanted_flag(matcher: &str, given: &Arguments) -> Carried<bool> {
    match (matcher, given.get(0)) {
        ("toBeTruthy", _) => Ok(true),
        ("toBeFalsy", _) => Ok(false),
        ("toBe" | "toEqual" | "toStrictEqual", Value::Bool(flag)) => Ok(flag),
        _ => no_equal(matcher),
    }
}

fn on_a_value(shape: Shape, matcher: &str, given: &Arguments) -> Carried<Test> {
    let (first, none) = (given.get(0), Fields::new());
    let count = |least: Option<f64>, most: Option<f64>| {
        let bounds = [("min", least.map(f64::ceil)), ("max", most.map(f64::floor))].into_iter();
        let bounds = bounds.filter_map(|(key, bound)| Some((key.to_owned(), json!(bound? as u64))));
        ("count", Json::Object(bounds.collect()))
    };
    Ok(match (shape, matcher) {
        (Shape::Flag, _) => ("equals", json!(wanted_flag(matcher, given)?.to_string())),
        (Shape::Text, "toBe" | "toEqual" | "toStrictEqual") => {
            text_test(&Value::Text(first.text()?), true, &none)?
        }
        (Shape::Text, "toContain" | "toMatch") => text_test(&first, false, &none)?,
        (Shape::Text, "toBeTruthy") => ("matches", json!(".")),
        (Shape::List, "toEqual" | "toStrictEqual") => {
            let Value::List(all) = first else { return no_equal(matcher) };
            (
                "equals",
                json!(all.iter().map(|it| Ok(it.text()?.template())).collect::<Carried<Vec<_>>>()?),
            )
        }
        (Shape::List, "toContain") => ("matches", json!(format!("^{}$", first.text()?.pattern()))),
        (Shape::List, "toHaveLength") | (Shape::Count, "toBe" | "toEqual") => {
            ("count", json!(first.number()? as u64))
        }
        (Shape::Count, "toBeTruthy") => count(Some(1.0), None),
        (Shape::Count, "toBeGreaterThan") => count(Some(first.number()?.floor() + 1.0), None),
        (Shape::Count, "toBeGreaterThanOrEqual") => count(Some(first.number()?), None),
        (Shape::Count, "toBeLessThan") if first.number()? > 0.0 => {
            count(None, Some(first.number()?.ceil() - 1.0))
        }
        (Shape::Count, "toBeLessThanOrEqual") => count(None, Some(first.number()?)),
        _ => return no_equal(matcher),
    })
}

fn opposite((test, value): Test) -> Carried<Test> {
    match test {
        "equals" | "matches" => Ok(("not", json!({ test: value }))),
        "count" if value == 0 => Ok(("count", json!({ "min": 1 }))),
        _ => Err("this assertion cannot be carried over with `not`".into()),
    }
}
