//! The skill that one test is becoming: its tabs, its addresses and its inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use serde_json::json;
use url::{Origin, Position, Url};

use super::Gap;
use super::locator::Place;
use super::obstacle::Obstacle;
use super::text::{Piece, Text};
use super::value::{Arguments, Carried, Fields, Value, no_equal};
use crate::author::{Draft, DraftInput};
use crate::skill::{Action, DialogAnswer, Property, Step, Tab, template_names};

const MOST_STEPS: usize = 1000;
const BASE_URL: &str = "base_url";

/// By input: the line and the value that stands in for a variable of the environment.
pub type Fallbacks = BTreeMap<String, (usize, String)>;

#[derive(Clone, Default)]
pub struct Script {
    pub draft: Draft,
    /// What is not carried over, and could change the verdict.
    pub gaps: Vec<Gap>,
    /// What is left out or changed, and could not.
    pub notes: Vec<Gap>,
    /// The typed values that may be secret, each with its input.
    pub secrets: Vec<(String, String)>,
    /// The files that it uploads, as the test names them, each with its line.
    pub uploads: Vec<(usize, String)>,
    pub base_url: Option<Text>,
    pub test_id: Option<String>,
    pub is_in_a_test: bool,
    pub handles_every_dialog: bool,
    pub line: usize,
    pub(super) accepts_every_dialog: bool,
    /// The variable of the environment that `base_url` stands for.
    pub(super) base_input: Option<String>,
    pub(super) tabs: Tabs,
}

#[derive(Clone)]
pub struct Tabs {
    open: Vec<usize>,
    current: usize,
    made: usize,
}

impl Default for Tabs {
    fn default() -> Self {
        Self { open: vec![0], current: 0, made: 0 }
    }
}

impl Script {
    pub fn note(&mut self, line: usize, text: &str) {
        self.notes.push(Gap::new(line, text));
    }

    pub fn add_gap(&mut self, line: usize, why: Obstacle) {
        if why != Obstacle::NeedsGap(line) {
            self.gaps.push(Gap::new(line, why));
        }
    }

    /// `options` may have a `timeout`.
    pub fn push(&mut self, action: Action, options: &Fields) -> Carried {
        if self.draft.steps.len() >= MOST_STEPS {
            return Err(format!("the test has more than the limit of {MOST_STEPS} steps").into());
        }
        let millis = options.get("timeout").map(Value::number).transpose()?;
        let timeout =
            millis.filter(|it| *it >= 1.0).map(|it| Duration::from_millis(it.min(3.6e6) as u64));
        if self.accepts_every_dialog && action.presses() {
            self.draft.steps.push(Step::new(Action::Dialog(DialogAnswer::Accept)));
        }
        self.draft.steps.push(Step { timeout, ..Step::new(action) });
        Ok(Value::Taken(self.draft.steps.len() - 1))
    }

    /// Makes the next step one of this tab.
    pub fn enter(&mut self, tab: usize) -> Carried<()> {
        let way = match &self.tabs.open[..] {
            open if tab == self.tabs.current && open.contains(&tab) => return Ok(()),
            [first, ..] if *first == tab => Tab::First,
            [.., newest] if *newest == tab => Tab::Newest,
            _ => return Err("a skill can go only to its first tab or its newest".into()),
        };
        self.tabs.current = tab;
        self.push(Action::Tab(way), &Fields::new()).map(drop)
    }

    fn add_tab(&mut self, way: Tab) -> Carried {
        self.push(Action::Tab(way), &Fields::new())?;
        self.tabs.made += 1;
        self.tabs.current = self.tabs.made;
        self.tabs.open.push(self.tabs.made);
        Ok(Value::Place(Rc::new(Place::page(self.tabs.made))))
    }

    pub fn close_tab(&mut self, tab: usize) -> Carried {
        // The last one is closed by the run's end.
        if self.tabs.open.len() > 1 {
            self.enter(tab)?;
            self.push(Action::Tab(Tab::Close), &Fields::new())?;
            self.tabs.open.retain(|open| *open != tab);
            self.tabs.current = self.tabs.open[self.tabs.open.len() - 1];
        }
        Ok(Value::Undefined)
    }

    pub fn awaited(&mut self, value: Value) -> Carried {
        let Value::Event(event, since) = value else { return Ok(value) };
        let mut steps = self.draft.steps.iter().enumerate().skip(since);
        let click =
            steps.find(|(_, step)| matches!(step.action, Action::Click { .. })).map(|it| it.0);
        match (event.as_str(), click) {
            ("popup" | "page", _) if self.tabs.open.len() > 1 => self.add_tab(Tab::Opened),
            ("popup" | "page", _) => self.add_tab(Tab::Newest),
            ("filechooser", Some(click)) => Ok(Value::FileChooser(click)),
            ("download", Some(click)) => {
                let (into, action) = (self.free_name("file"), &mut self.draft.steps[click].action);
                *action =
                    Action::Download { target: action.targets().remove(0), into: into.clone() };
                Ok(Value::Download(into))
            }
            _ => Err(format!("a {event} is carried over only if a click brings it").into()),
        }
    }

    pub fn wait_for_event(&mut self, given: &Arguments) -> Carried {
        given.options(1, &["timeout"])?;
        match given.get(0).plain()?.as_str() {
            event @ ("popup" | "page" | "download" | "filechooser") => {
                Ok(Value::Event(event.into(), self.draft.steps.len()))
            }
            event => Err(format!("a skill cannot wait for the event \"{event}\"").into()),
        }
    }

    /// The browser, its context, and a dialog.
    pub fn call_api(&mut self, name: &str, given: &Arguments) -> Carried {
        match name {
            "chromium.launch" | "firefox.launch" | "webkit.launch" if !self.is_in_a_test => {
                self.is_in_a_test = true;
                Ok(Value::Api("browser".into()))
            }
            "browser.newContext" if self.draft.steps.is_empty() => {
                self.use_options(self.line, &given.get(0).fields()?);
                Ok(Value::Api("context".into()))
            }
            "browser.newPage" | "context.newPage" if self.draft.steps.is_empty() => {
                Ok(Value::Place(Rc::new(Place::page(0))))
            }
            "context.newPage" => self.add_tab(Tab::New),
            "context.waitForEvent" => self.wait_for_event(given),
            "context.storageState" => {
                self.note(self.line, "`storageState` belongs to a monitor: give it `session`");
                Ok(Value::Undefined)
            }
            // A run begins with none.
            "context.clearCookies" if self.draft.steps.is_empty() => Ok(Value::Undefined),
            "context.close" | "browser.close" | "dialog.dismiss" => Ok(Value::Undefined),
            "dialog.accept" if given.0.is_empty() => {
                self.accepts_every_dialog |= self.handles_every_dialog;
                match self.handles_every_dialog {
                    true => Ok(Value::Undefined),
                    false => self
                        .push(Action::Dialog(DialogAnswer::Accept), &Fields::new())
                        .map(|_| Value::Undefined),
                }
            }
            "dialog.accept" => Err("a skill accepts a dialog, but cannot type into it".into()),
            _ => no_equal(name),
        }
    }

    /// For the fixture of that name.
    pub fn base_url(&self) -> Text {
        let open = || Text(vec![Piece::Env { input: BASE_URL.into(), fallback: None }]);
        self.base_url.clone().unwrap_or_else(open)
    }

    /// As Playwright resolves it, with `base_url` for the first site. Its host is listed.
    pub fn address(&mut self, written: &Text) -> Carried<Text> {
        let with_fallback = |text: Text| match text.0.split_first() {
            Some((Piece::Env { fallback: Some(address), .. }, rest)) => {
                Text::from(&**address).then(Text(rest.to_vec()))
            }
            _ => text,
        };
        let (written, base) = (with_fallback(written.clone()), with_fallback(self.base_url()));
        let (start, rest) = match written.0.split_first() {
            Some((Piece::Plain(start), rest)) => (start.as_str(), Text(rest.to_vec())),
            Some((Piece::Env { input, .. }, rest)) => {
                return Ok(self.open_base(input)?.then(Text(rest.to_vec())));
            }
            Some((Piece::Name(_), _)) => {
                return Err("an address has to begin with a known site".into());
            }
            None => ("", Text::default()),
        };
        let url = match (Url::parse(start), &base.0[..]) {
            (Ok(url), _) => url,
            (_, [Piece::Plain(base)]) => Url::parse(base)
                .and_then(|it| it.join(start))
                .map_err(|_| "`baseURL` is no address")?,
            (_, [Piece::Env { input, .. }]) => {
                let path = format!("/{}", start.trim_start_matches("./").trim_start_matches('/'));
                return Ok(self.open_base(input)?.then(path.as_str().into()).then(rest));
            }
            _ => return Err("`baseURL` is not known".into()),
        };
        let has_path = start.matches('/').count() > 2 || !start.contains("://");
        if !matches!(url.scheme(), "http" | "https") || !rest.0.is_empty() && !has_path {
            return Err("a skill opens only http and https pages of a known site".into());
        }
        if !url.username().is_empty() {
            self.note(
                self.line,
                "the address's user and password are left out: give its monitor `basic_auth`",
            );
        }
        let site = match self.draft.visit(&url).starts_with("{{") {
            true => Text::name(BASE_URL),
            false => url.origin().ascii_serialization().as_str().into(),
        };
        Ok(site.then(url[Position::BeforePath..].into()).then(rest))
    }

    /// For a site that only the environment names. An address is no secret, as the contract lists its host.
    fn open_base(&mut self, input: &str) -> Carried<Text> {
        if self.draft.origin.is_none() {
            (self.draft.origin, self.base_input) = (Some(Origin::new_opaque()), Some(input.into()));
            self.note(self.line, "the site's address is not in the file: give the input `base_url`, or import with --base-url");
        }
        match self.base_input.as_deref() == Some(input) {
            true => Ok(Text::name(BASE_URL)),
            false => Err("the address of a second site has to be in the file".into()),
        }
    }

    /// For an output.
    pub fn free_name(&self, wanted: &str) -> String {
        let is_free =
            |name: &String| self.draft.steps.iter().all(|it| it.action.output() != Some(name));
        let numbered = (2..).map(|number| format!("{wanted}_{number}"));
        [wanted.to_owned()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
    }

    /// Drops the reads that decide nothing, moves the last checks of the address and title to the page
    /// itself, and declares the inputs.
    pub fn finish(&mut self, kept: &[String], fallbacks: &Fallbacks) {
        self.hide_secrets();
        let Draft { steps, finally, expect, inputs, .. } = &mut self.draft;
        let in_steps = steps.iter().chain(&*finally).flat_map(Step::names);
        let in_checks = expect.iter().flat_map(|check| {
            let mut check = check.clone();
            let texts = crate::skill::strings_in(&mut check).into_iter();
            texts.flat_map(|text| template_names(text).unwrap_or_default()).collect::<Vec<_>>()
        });
        let mut named: BTreeSet<String> = in_steps.chain(in_checks).collect();
        let mut is_last = true;
        for place in (0..steps.len()).rev() {
            is_last &= steps[place].action.is_passive();
            let Action::Read(read) = &steps[place].action else { continue };
            let mut own =
                expect.iter_mut().filter(|check| check["output"] == *read.into).peekable();
            let is_of_page = matches!(read.value.property, Some(Property::Url | Property::Title));
            // That of one element fails if it is missing.
            let is_idle = own.peek().is_none() && (is_of_page || read.all);
            if !named.contains(&read.into)
                && (is_idle || is_last && is_of_page && steps[place].timeout.is_none())
            {
                for check in own.filter_map(|it| it.as_object_mut()) {
                    check.shift_remove("output");
                    check.shift_insert(0, "page".into(), json!(read.value.property));
                }
                steps.remove(place);
            }
        }
        let outputs: Vec<&str> =
            steps.iter().chain(&*finally).filter_map(|it| it.action.output()).collect();
        named
            .retain(|name| ![BASE_URL, "unique"].contains(&&**name) && !outputs.contains(&&**name));
        for name in named {
            let (fallback, is_kept) = (fallbacks.get(&name), kept.contains(&name));
            if let Some((line, _)) = fallback.filter(|_| !is_kept) {
                let note = format!(
                    "`{name}` is a secret input, so its fallback is left out: if it is no secret, import with --keep {name}"
                );
                self.notes.push(Gap::new(*line, note));
            }
            let typed = self.secrets.iter().find(|(_, input)| *input == name).map(|it| &it.0);
            let default = typed.or(fallback.map(|it| &it.1)).filter(|_| is_kept).cloned();
            inputs.push(DraftInput { name, is_secret: !is_kept, default });
        }
    }
}
