//! Follows a test file's own logic as far as that is known before a run. Nothing of it is executed.

use std::rc::Rc;

use super::Gap;
use super::obstacle::Obstacle;
use super::script::{Fallbacks, Script};
use super::suite::Suite;
use super::syntax::{Kind, MOST_DEPTH, Node, Pattern};
use super::text::{Piece, Text, pattern};
use super::value::{Arguments, Carried, Fields, Scope, Shape, Value, no_equal};
use crate::config::is_output_name;
use crate::skill::is_variable;

const MOST_WORK: usize = 200_000;
const MOST_TEXT_BYTES: usize = 20_000;
const GLOBALS: [&str; 14] = [
    "test",
    "expect",
    "chromium",
    "firefox",
    "webkit",
    "defineConfig",
    "require",
    "process",
    "console",
    "Promise",
    "RegExp",
    "Date",
    "String",
    "path",
];

#[derive(Default)]
pub struct Interpreter {
    pub suite: Suite,
    /// That of the test which is being followed.
    pub script: Script,
    pub exported: Value,
    /// Of the call or statement under way.
    pub line: usize,
    /// The line at which the file ran out of its budget.
    pub exhausted_at: Option<usize>,
    pub fallbacks: Fallbacks,
    work: usize,
    depth: usize,
    returned: Option<Value>,
}

impl Interpreter {
    /// A statement that cannot be carried over is noted, and the next is followed all the same.
    pub fn block(&mut self, statements: &[Node], scope: &Scope) {
        for statement in statements {
            if self.returned.is_some() || self.exhausted_at.is_some() {
                return;
            }
            self.line = statement.line;
            if let Err(why) = self.evaluate(statement, scope).and_then(Value::known) {
                self.script.add_gap(self.line, why);
            }
        }
    }

    pub fn call_function(&mut self, function: &Value, given: Vec<Value>) -> Carried {
        let Value::Function(function, outer) = function.clone().known()? else {
            return Err("a function is expected here".into());
        };
        let (scope, given) = (outer.inner(), Arguments(given));
        for (place, parameter) in function.parameters.iter().enumerate() {
            self.bind(parameter, given.get(place), &scope);
        }
        self.block(&function.body, &scope);
        Ok(self.returned.take().unwrap_or_default())
    }

    fn bind(&mut self, pattern: &Pattern, value: Value, scope: &Scope) {
        let part = |own: &mut Self, key: &str| {
            own.member(value.clone(), key).unwrap_or_else(Value::Unknown)
        };
        match pattern {
            Pattern::Name(name) => scope.declare(name, value),
            Pattern::Object(fields) => fields.iter().for_each(|(key, inner)| {
                let field = part(self, key);
                self.bind(inner, field, scope);
            }),
            Pattern::List(items) => items.iter().enumerate().for_each(|(place, inner)| {
                let item = part(self, &place.to_string());
                self.bind(inner, item, scope);
            }),
            Pattern::Default(inner, default) => {
                let value = match value {
                    Value::Undefined => self.lazily(default, scope),
                    value => value,
                };
                self.bind(inner, value, scope);
            }
            Pattern::Skipped => {}
        }
    }

    /// What cannot be followed is a fault only where it is used. A call in a test may have done
    /// something to the site, so that is one at once.
    fn lazily(&mut self, node: &Node, scope: &Scope) -> Value {
        self.evaluate(node, scope).unwrap_or_else(|why| {
            if !self.script.is_in_a_test {
                return Value::Unknown(match why {
                    Obstacle::Own(why) => Obstacle::Needs(self.line, why),
                    placed => placed,
                });
            }
            self.script.add_gap(self.line, why);
            Value::Unknown(Obstacle::NeedsGap(self.line))
        })
    }

    fn evaluate(&mut self, node: &Node, scope: &Scope) -> Carried {
        (self.work, self.depth) = (self.work + 1, self.depth + 1);
        if self.work > MOST_WORK || self.depth > MOST_DEPTH * 2 {
            self.exhausted_at.get_or_insert(node.line);
        }
        let value = match self.exhausted_at {
            Some(_) => Err("the file is too complex to follow".into()),
            None => self.evaluate_kind(node, scope),
        };
        self.depth -= 1;
        value
    }

    fn evaluate_kind(&mut self, node: &Node, scope: &Scope) -> Carried {
        Ok(match &node.kind {
            Kind::Nothing => Value::Undefined,
            Kind::Text(text) => text.as_str().into(),
            Kind::Number(number) => Value::Number(*number),
            Kind::Bool(flag) => Value::Bool(*flag),
            Kind::Regex { source, flags } => {
                Value::Pattern(pattern(&source.replace("\\{", r"\x7b"), flags)?)
            }
            Kind::Joined(parts) => parts.iter().try_fold(Value::from(""), |all, part| {
                joined(&all, &self.evaluate(part, scope)?)
            })?,
            Kind::Name(name) => match scope.get(name) {
                Some(value) => value,
                None if name == "undefined" => Value::Undefined,
                None if GLOBALS.contains(&name.as_str()) => Value::Api(name.clone()),
                None => Value::Unknown(format!("`{name}` has no equal in a skill").into()),
            },
            Kind::Member(object, key) => {
                let (object, key) =
                    (self.evaluate(object, scope)?, self.evaluate(key, scope)?.plain()?);
                self.member(object, &key)?
            }
            Kind::Call(callee, arguments) => self.call(callee, arguments, scope)?,
            Kind::List(items) => Value::List(
                items.iter().map(|it| self.evaluate(it, scope)).collect::<Carried<_>>()?,
            ),
            Kind::Object(entries) => {
                let mut fields = Fields::new();
                for (key, value) in entries {
                    match (key, self.lazily(value, scope)) {
                        (Some(key), value) => drop(fields.insert(key.clone(), value)),
                        (None, Value::Unknown(why)) => {
                            drop(fields.insert("...".into(), Value::Unknown(why)))
                        }
                        (None, more) => fields.extend(more.fields()?),
                    }
                }
                Value::Object(Rc::new(fields))
            }
            Kind::Function(function) => Value::Function(function.clone(), scope.clone()),
            Kind::Await(value) => {
                let value = self.evaluate(value, scope)?;
                self.script.awaited(value)?
            }
            Kind::Not(value) => Value::Bool(!self.evaluate(value, scope)?.truth()?),
            Kind::Arithmetic(sign, left, right) => {
                match (sign, self.evaluate(left, scope)?, self.evaluate(right, scope)?) {
                    ('+', Value::Number(left), Value::Number(right)) => Value::Number(left + right),
                    ('+', left, right) => joined(&left, &right)?,
                    ('-', left, right) => Value::Number(left.number()? - right.number()?),
                    (_, left, right) => Value::Number(left.number()? * right.number()?),
                }
            }
            Kind::Or(first, second) => match self.evaluate(first, scope)? {
                Value::Text(Text(mut pieces)) if matches!(pieces[..], [Piece::Env { .. }]) => {
                    if let (Piece::Env { input, fallback }, Ok(other)) =
                        (&mut pieces[0], self.evaluate(second, scope)?.plain())
                    {
                        *fallback = Some(other).filter(|it| !it.is_empty());
                        let own = fallback.clone().map(|it| (input.clone(), (node.line, it)));
                        self.fallbacks.extend(own);
                    }
                    Value::Text(Text(pieces))
                }
                read @ Value::Read(_, Shape::Text) if matches!(&second.kind, Kind::Text(it) if it.is_empty()) => {
                    read
                }
                first if first.truth()? => first,
                _ => self.evaluate(second, scope)?,
            },
            Kind::Declare(pattern, value) => {
                let value = self.lazily(value, scope);
                self.bind(pattern, value, scope);
                Value::Undefined
            }
            Kind::Assign(name, value) => {
                scope.assign(name, self.lazily(value, scope));
                Value::Undefined
            }
            Kind::Several(statements) | Kind::Block(statements) => {
                let is_block = matches!(node.kind, Kind::Block(_));
                self.block(statements, &if is_block { scope.inner() } else { scope.clone() });
                Value::Undefined
            }
            Kind::If(test, then, otherwise) => {
                self.branch(test, then, otherwise.as_deref(), scope)?
            }
            Kind::ForOf(item, list, body) => {
                let Value::List(items) = self.evaluate(list, scope)?.known()? else {
                    return Err(
                        "a loop is followed only over a list that the file spells out".into()
                    );
                };
                for value in items.iter() {
                    let scope = scope.inner();
                    self.bind(item, value.clone(), &scope);
                    self.block(std::slice::from_ref(body), &scope);
                }
                Value::Undefined
            }
            Kind::Return(value) => {
                self.returned = Some(self.lazily(value, scope));
                self.returned.clone().filter(|_| self.script.is_in_a_test).unwrap_or_default()
            }
            Kind::Export(value) => {
                self.exported = self.evaluate(value, scope)?;
                Value::Undefined
            }
            Kind::Import(module, names) => {
                for (local, name) in names {
                    let value = self.member(Value::Api(format!("require {module}")), name);
                    scope.declare(local, value.unwrap_or_else(Value::Unknown));
                }
                Value::Undefined
            }
            Kind::Unsupported(what) => return Err(format!("{what} has no equal in a skill").into()),
        })
    }

    /// A step that is taken only if its own element shows is an optional one.
    fn branch(
        &mut self,
        test: &Node,
        then: &Node,
        otherwise: Option<&Node>,
        scope: &Scope,
    ) -> Carried {
        let (line, before) = (self.line, self.script.draft.steps.len());
        let test = self.evaluate(test, scope)?;
        let Value::Visible(shown, at) = &test else {
            let taken = if test.truth()? { Some(then) } else { otherwise };
            return taken.map_or(Ok(Value::Undefined), |it| self.evaluate(it, scope));
        };
        let (checks, target) = (self.script.draft.expect.len(), shown.target()?);
        self.evaluate(then, scope)?;
        self.line = line;
        let is_plain = *at == before && otherwise.is_none() && self.returned.take().is_none();
        match &mut self.script.draft.steps[before..] {
            [step]
                if is_plain
                    && step.action.targets() == [target]
                    && step.action.output().is_none() =>
            {
                step.optional = true
            }
            _ => {
                self.script.draft.steps.truncate(before);
                self.script.draft.expect.truncate(checks);
                return Err(
                    "an `if` is carried over only where it uses the element that it asks for, once"
                        .into(),
                );
            }
        }
        Ok(Value::Undefined)
    }

    fn member(&mut self, object: Value, key: &str) -> Carried {
        Ok(match (object.known()?, key) {
            (Value::Object(fields), _) => {
                fields.get(key).or(fields.get("...")).cloned().unwrap_or_default()
            }
            (Value::List(items), "length") => Value::Number(items.len() as f64),
            (Value::List(items), _) => {
                key.parse().ok().and_then(|it: usize| items.get(it)).cloned().unwrap_or_default()
            }
            (Value::Read(output, Shape::List), "length") => Value::Read(output, Shape::Count),
            (Value::Api(name), _) if name == "process.env" => {
                let input = key.to_lowercase();
                if !is_output_name(&input) || !is_variable(&input) {
                    return Err(format!("`{input}` cannot name an input").into());
                }
                Value::Text(Text(vec![Piece::Env { input, fallback: None }]))
            }
            (Value::Api(name), _) => match name.strip_prefix("require ") {
                Some("path" | "node:path") if key != "path" => Value::Api(format!("path.{key}")),
                Some(module) if GLOBALS.contains(&key) => {
                    if key == "test" && !module.contains("playwright") {
                        let why = "`test` comes from another file, whose fixtures may sign in or mock requests";
                        self.suite.add_gap(Gap::new(self.line, why));
                    }
                    Value::Api(key.into())
                }
                Some(module) => {
                    Value::Unknown(format!("`{key}` comes from {module}, which is not read").into())
                }
                None => Value::Api(format!("{name}.{key}")),
            },
            (Value::Place(page), "keyboard") => Value::Keyboard(page.tab),
            (Value::Expect(subject, is_negated), "not") => Value::Expect(subject, !is_negated),
            _ => return no_equal(key),
        })
    }

    fn call(&mut self, callee: &Node, arguments: &[Node], scope: &Scope) -> Carried {
        let (receiver, method, line) = match &callee.kind {
            Kind::Member(object, key) => {
                (self.evaluate(object, scope)?, self.evaluate(key, scope)?.plain()?, key.line)
            }
            _ => (self.evaluate(callee, scope)?, String::new(), callee.line),
        };
        self.line = line;
        let receiver = match receiver.known()? {
            Value::Api(name) if name == "console" => {
                self.script.note(line, "what is written to the console is left out");
                // They may act on the page.
                arguments.iter().for_each(|it| drop(self.evaluate(it, scope)));
                return Ok(Value::Undefined);
            }
            whole @ (Value::Api(_) | Value::Object(_)) if !method.is_empty() => {
                self.member(whole, &method)?.known()?
            }
            receiver => receiver,
        };
        // A folder's path is known only where the test runs.
        let is_path = matches!(&receiver, Value::Api(name) if name.starts_with("path."));
        let arguments = arguments
            .iter()
            .filter(|it| !(is_path && matches!(&it.kind, Kind::Name(name) if name == "__dirname")));
        let given =
            Arguments(arguments.map(|it| self.evaluate(it, scope)).collect::<Carried<_>>()?);
        (self.line, self.script.line) = (line, line);
        match (&receiver, method.as_str()) {
            (Value::Function(..), _) => self.call_function(&receiver, given.0),
            (Value::Api(name), _) => self.call_api(name, &given),
            (Value::List(items), "forEach") => {
                for (place, item) in items.iter().enumerate() {
                    self.call_function(
                        &given.get(0),
                        vec![item.clone(), Value::Number(place as f64)],
                    )?;
                }
                Ok(Value::Undefined)
            }
            (Value::Place(page), "on" | "once") if given.get(0).plain()? == "dialog" => {
                self.script.enter(page.tab)?;
                self.script.handles_every_dialog = method == "on";
                self.call_function(&given.get(1), vec![Value::Api("dialog".into())])
                    .map(|_| Value::Undefined)
            }
            (_, "catch") if self.has_an_effect(&given.get(0)) => {
                self.line = line;
                Err("`catch` is carried over only if its function does nothing".into())
            }
            (Value::Expect(subject, is_negated), _) => {
                self.script.assert(subject, &method, *is_negated, &given)
            }
            _ => self.script.call(&receiver, &method, &given),
        }
    }

    /// Whether a `catch` function acts, asserts or throws.
    fn has_an_effect(&mut self, handler: &Value) -> bool {
        let before = self.script.clone();
        let is_followed = self.call_function(handler, Vec::new()).is_ok();
        let size = |it: &Script| (it.draft.steps.len(), it.draft.expect.len(), it.gaps.len());
        let after = std::mem::replace(&mut self.script, before);
        !is_followed || size(&after) != size(&self.script)
    }

    fn call_api(&mut self, name: &str, given: &Arguments) -> Carried {
        let first = given.get(0);
        match name {
            "expect" | "expect.soft" => Ok(Value::Expect(Rc::new(first.known()?), false)),
            "require" => Ok(Value::Api(format!("require {}", first.plain()?))),
            "defineConfig" => Ok(first),
            "String" => first.text().map(Value::Text),
            "RegExp" => {
                let flags = given.get(1).plain().unwrap_or_default();
                let source = first.text()?.written(|it| it.replace("\\{", r"\x7b"));
                Ok(Value::Pattern(pattern(&source, &flags)?))
            }
            "Date.now" => {
                self.script.note(self.line, "`Date.now()` becomes `unique`, which has letters too");
                Ok(Value::Text(Text::name("unique")))
            }
            "path.join" | "path.resolve" => Ok(given
                .0
                .iter()
                .map(Value::plain)
                .collect::<Carried<Vec<_>>>()?
                .join("/")
                .as_str()
                .into()),
            "Promise.all" => {
                let Value::List(all) = first else { return no_equal(name) };
                all.iter()
                    .map(|it| self.script.awaited(it.clone()))
                    .collect::<Carried<_>>()
                    .map(Value::List)
            }
            _ if name.split('.').next() == Some("test") => self.call_test(name, given),
            _ => self.script.call_api(name, given),
        }
    }
}

fn joined(left: &Value, right: &Value) -> Carried {
    let text = Text::default().then(left.text()?).then(right.text()?);
    match text.size() > MOST_TEXT_BYTES {
        true => {
            Err(format!("this text is longer than the limit of {MOST_TEXT_BYTES} bytes").into())
        }
        false => Ok(Value::Text(text)),
    }
}
