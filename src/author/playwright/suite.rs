//! The tests of a file, with the groups, hooks and options around each.

use std::rc::Rc;

use super::Gap;
use super::interpreter::Interpreter;
use super::locator::Place;
use super::script::Script;
use super::syntax::Pattern;
use super::value::{Arguments, Carried, Fields, Value, no_equal};

const MOST_TESTS: usize = 500;
/// Those of `use` that say how Playwright itself works.
const OWN_OPTIONS: [&str; 9] = [
    "trace",
    "screenshot",
    "video",
    "headless",
    "actionTimeout",
    "navigationTimeout",
    "channel",
    "browserName",
    "launchOptions",
];
const MONITOR_KEYS: [(&str, &str); 8] = [
    ("viewport", "viewport"),
    ("locale", "locale"),
    ("timezoneId", "timezone"),
    ("storageState", "session"),
    ("httpCredentials", "basic_auth"),
    ("extraHTTPHeaders", "headers"),
    ("proxy", "proxy"),
    ("ignoreHTTPSErrors", "ca"),
];

#[derive(Default)]
pub struct Suite {
    pub tests: Vec<Test>,
    /// The file itself is the first.
    groups: Vec<Group>,
    /// The places of those that are being read, the outermost first.
    open: Vec<usize>,
}

#[derive(Clone)]
pub struct Test {
    pub title: String,
    pub line: usize,
    body: Value,
    groups: Vec<usize>,
}

#[derive(Clone, Default)]
struct Group {
    before: Vec<Value>,
    after: Vec<Value>,
    /// With the line of each `use`.
    options: Vec<(usize, Fields)>,
    /// They hold for each of its tests.
    gaps: Vec<Gap>,
}

impl Suite {
    /// For each test of the group that is being read.
    pub fn add_gap(&mut self, gap: Gap) {
        self.group().gaps.push(gap);
    }

    fn group(&mut self) -> &mut Group {
        if self.groups.is_empty() {
            self.begin_group();
        }
        &mut self.groups[self.open[self.open.len() - 1]]
    }

    fn begin_group(&mut self) {
        self.open.push(self.groups.len());
        self.groups.push(Group::default());
    }
}

impl Interpreter {
    pub fn call_test(&mut self, name: &str, given: &Arguments) -> Carried {
        let (line, body) =
            (self.line, given.0.iter().rfind(|it| matches!(it, Value::Function(..))).cloned());
        let is_declaration = matches!(given.get(0), Value::Text(_)) && body.is_some();
        let words: Vec<&str> =
            name.split('.').skip(1).filter(|it| !["only", "parallel"].contains(it)).collect();
        if name.split('.').any(|word| word == "only") {
            self.script.note(line, "`only` is left out: choose tests with --test");
        }
        self.suite.group();
        match (&words[..], body) {
            (["step"], Some(body)) => return self.call_function(&body, Vec::new()),
            (["slow" | "setTimeout"] | ["describe", "configure"], _) => {
                self.script.note(
                    line,
                    &format!("`{name}` is left out: a monitor has its own `timeout` and `retries`"),
                );
            }
            _ if self.script.is_in_a_test => return no_equal(name),
            ([.., "skip" | "fixme"], _) if is_declaration => {
                self.script.note(line, "this is skipped, and so not imported")
            }
            ([], Some(body)) if self.suite.tests.len() < MOST_TESTS => {
                let (title, groups) = (given.get(0).plain()?, self.suite.open.clone());
                self.suite.tests.push(Test { title, line, body, groups });
            }
            ([], Some(_)) => {
                return Err(
                    format!("the file has more than the limit of {MOST_TESTS} tests").into()
                );
            }
            (["describe"] | ["describe", "serial"], Some(body)) => {
                if words.len() > 1 {
                    self.script.note(
                        line,
                        "each of these tests becomes a skill that runs by itself, in no order",
                    );
                }
                self.suite.begin_group();
                let read = self.call_function(&body, Vec::new());
                self.suite.open.pop();
                read?;
            }
            (["beforeEach"], Some(body)) => self.suite.group().before.push(body),
            (["afterEach"], Some(body)) => self.suite.group().after.push(body),
            (["use"], _) if given.get(0).fields().is_ok() => {
                self.suite.group().options.push((line, given.get(0).fields()?));
            }
            _ => {
                let why = given.0.iter().find_map(|it| it.clone().known().err());
                let why = why.unwrap_or(format!("`{name}` has no equal in a skill").into());
                self.suite.add_gap(Gap::new(line, why));
            }
        }
        Ok(Value::Undefined)
    }

    /// `blank` has what the configuration says.
    pub fn follow(&mut self, test: &Test, blank: Script) -> Script {
        let groups: Vec<Group> =
            test.groups.iter().map(|it| self.suite.groups[*it].clone()).collect();
        self.script = Script { is_in_a_test: true, ..blank };
        for group in &groups {
            self.script.gaps.extend(group.gaps.clone());
            group
                .options
                .iter()
                .for_each(|(line, options)| self.script.use_options(*line, options));
        }
        groups
            .iter()
            .flat_map(|it| &it.before)
            .chain([&test.body])
            .for_each(|body| self.run(body, test.line));
        let (steps, checks) = (self.script.draft.steps.len(), self.script.draft.expect.len());
        groups.iter().rev().flat_map(|it| &it.after).for_each(|body| self.run(body, test.line));
        let draft = &mut self.script.draft;
        draft.finally = draft.steps.split_off(steps.min(draft.steps.len()));
        if draft.expect.drain(checks..).count() > 0 {
            self.script.gaps.push(Gap::new(
                test.line,
                "its `afterEach` asserts, and a skill's clean-up cannot",
            ));
        }
        std::mem::take(&mut self.script)
    }

    fn run(&mut self, body: &Value, line: usize) {
        let mut fixtures = Fields::from([
            ("page".into(), Value::Place(Rc::new(Place::page(0)))),
            ("context".into(), Value::Api("context".into())),
            ("baseURL".into(), Value::Text(self.script.base_url())),
        ]);
        if let Value::Function(function, _) = body
            && let Some(Pattern::Object(wanted)) = function.parameters.first()
        {
            for (name, _) in wanted {
                let why = format!("the fixture `{name}` has no equal in a skill");
                // One of the team's own acts even if the test never names it again.
                if !["page", "context", "baseURL", "browser", "browserName", "isMobile", "request"]
                    .contains(&&**name)
                {
                    self.script.gaps.push(Gap::new(
                        function.body.first().map_or(line, |it| it.line.max(2) - 1),
                        &why,
                    ));
                }
                fixtures.entry(name.clone()).or_insert(Value::Unknown(why.into()));
            }
        }
        let info = Value::Unknown("`testInfo` has no equal in a skill".into());
        if let Err(why) = self.call_function(body, vec![Value::Object(Rc::new(fixtures)), info]) {
            self.script.gaps.push(Gap::new(line, why));
        }
    }
}

impl Script {
    /// Those of a configuration's `use`, of `test.use`, or of a new context.
    pub fn use_options(&mut self, line: usize, options: &Fields) {
        for (name, value) in
            options.iter().filter(|(name, _)| !OWN_OPTIONS.contains(&name.as_str()))
        {
            match (name.as_str(), MONITOR_KEYS.iter().find(|(own, _)| own == name)) {
                ("baseURL", _) => self.base_url = value.text().ok(),
                ("testIdAttribute", _) => match value.plain() {
                    Ok(attribute) => self.test_id = Some(attribute),
                    Err(why) => self.gaps.push(Gap::new(line, why)),
                },
                (_, Some((_, key))) => {
                    self.note(line, &format!("`{name}` belongs to a monitor: give it `{key}`"))
                }
                ("offline" | "javaScriptEnabled", _) if value.truth() != Ok(name != "offline") => {
                    self.add_gap(
                        line,
                        format!("the option `{name}` has no equal in a skill").into(),
                    )
                }
                ("...", _) => self.note(line, "the options that `...` brings in are left out"),
                _ => self.note(line, &format!("the option `{name}` is left out")),
            }
        }
    }
}
