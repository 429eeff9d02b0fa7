//! Turns the JSON of Chrome's Recorder into steps.

mod folding;

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use super::Draft;
use super::selectors::{Selector, targets};
use crate::config::Invalid;
use crate::secret::Secrets;
use crate::skill::{Action, Button, Keystroke, Locator, Scroll, Step, Tab, Target, Wait, literal};
use crate::text::{clip, squash};

const MOST_HINTS: usize = 3;

pub struct Imported {
    pub draft: Draft,
    pub notes: Vec<Note>,
    /// How many steps only repeated or prepared another.
    pub folded: usize,
}

/// What could not be carried over, wholly or in part.
#[derive(Serialize)]
pub struct Note {
    /// In the recording, from 1.
    pub step: usize,
    #[serde(rename = "type")]
    pub kind: String,
    pub reason: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Recording {
    title: Option<String>,
    steps: Vec<Value>,
    timeout: Option<u64>,
    selector_attribute: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Taken {
    #[serde(skip)]
    number: usize,
    #[serde(rename = "type")]
    kind: String,
    selectors: Vec<Selector>,
    target: Option<String>,
    frame: Vec<usize>,
    timeout: Option<u64>,
    asserted_events: Vec<Map<String, Value>>,
    url: String,
    value: String,
    key: String,
    button: String,
    duration: f64,
    x: f64,
    y: f64,
    width: u32,
    height: u32,
    operator: Option<String>,
    count: Option<u32>,
    visible: Option<bool>,
    properties: Map<String, Value>,
    attributes: Map<String, Value>,
    expression: String,
    name: String,
}

#[derive(Default)]
struct Importer {
    draft: Draft,
    notes: Vec<Note>,
    own_attribute: String,
    usual_timeout: Option<u64>,
    /// Each that was typed, with its field's selectors and its input.
    passwords: Vec<(String, Vec<Selector>, String)>,
    secrets: Secrets,
    /// Those of them that are no plain word, and so are nowhere by chance.
    telling: Secrets,
    /// The addresses that each popup has had.
    popups: Vec<Vec<String>>,
    /// Nothing for the main tab.
    popup: Option<usize>,
    scrolled: (f64, f64),
}

pub fn import(text: &str) -> Result<Imported, Invalid> {
    // serde's own words could quote a password.
    let recording: Recording =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            let what = if error.is_data() { "has no list of `steps`" } else { "is not JSON" };
            let (line, remedy) = (error.line(), "export it from Chrome's Recorder as JSON");
            Invalid::new(format!("the file {what} (line {line}): {remedy}"))
        })?;
    let read = |(number, step)| match serde_json::from_value::<Taken>(step) {
        Ok(taken) => Ok(Taken { number, ..taken }),
        Err(_) => Err(Invalid::new(format!("step {number} has a field of the wrong kind"))),
    };
    let all: Vec<Taken> = (1..).zip(recording.steps).map(read).collect::<Result<_, _>>()?;
    let mut importer = Importer {
        own_attribute: recording.selector_attribute.unwrap_or_default(),
        usual_timeout: recording.timeout,
        ..Importer::default()
    };
    let count = all.len();
    let typed = all.iter().filter(|step| step.is_a_password() && step.value.len() > 3);
    for Taken { value, .. } in typed {
        importer.secrets.add("password", value, None);
        if value.len() > 5 && !value.chars().all(char::is_alphabetic) {
            importer.telling.add("password", value, None);
        }
    }
    let kept = folding::fold(all);
    let folded = count - kept.len();
    kept.iter().for_each(|taken| importer.take(taken));

    let Importer { mut draft, notes, secrets, .. } = importer;
    if draft.origin.is_none() {
        return Err(Invalid::new("the recording opens no http or https page"));
    }
    draft.goal = Some(squash(&secrets.redact(&recording.title.unwrap_or_default())))
        .filter(|it| !it.is_empty())
        .unwrap_or("Do as was recorded.".into());
    Ok(Imported { draft, notes, folded })
}

impl Taken {
    /// The file does not say, so the field's names have to.
    fn is_a_password(&self) -> bool {
        static WORDS: LazyLock<Regex> = LazyLock::new(|| {
            let stems = "passw|passcode|passphrase|pwd|kennwort|wachtwoord|contrase|senha|mot de passe|secret\\b|lösenord|hasło|пароль|密码|パスワード";
            Regex::new(&format!(r"(?i){stems}|(^|[^a-z])(pass|pw|pin|cvc|cvv|otp)\d?($|[^a-z])|(?-i:[a-z]Pass($|[^a-z]))")).expect("a valid pattern")
        });
        let parts = self.selectors.iter().filter_map(|selector| selector.parts().last());
        // What comes before the last piece of a path names the form.
        let mut names = parts.filter_map(|part| match part.split_once('/') {
            Some(("aria" | "text", name)) => Some(name),
            Some(("xpath", path)) => path.rsplit('/').next(),
            _ => part.rsplit(" > ").next(),
        });
        self.kind == "change" && !self.value.is_empty() && names.any(|name| WORDS.is_match(name))
    }

    /// Where it is said to have led.
    fn arrivals(&self) -> impl Iterator<Item = &str> {
        self.asserted_events.iter().filter_map(|event| event.get("url")?.as_str())
    }
}

impl Importer {
    fn take(&mut self, taken: &Taken) {
        match self.step(taken) {
            Ok(None) => {}
            Ok(Some(step)) if self.telling.appear_in(&step.action.written().to_string()) => {
                self.note(taken, "left out: it holds a password".into());
            }
            Ok(Some(step)) => {
                self.enter_tab(taken);
                let timeout = taken.timeout.or(self.usual_timeout.filter(|ms| *ms > 10_000));
                let timeout = timeout.filter(|ms| *ms > 0).map(Duration::from_millis);
                self.draft.steps.push(Step { timeout, ..step });
            }
            Err(reason) => self.note(taken, format!("left out: {reason}")),
        }
        for address in taken.arrivals() {
            self.scrolled = (0.0, 0.0);
            if let Some(place) = self.popup {
                self.popups[place].push(address.into());
            }
            web_address(address).inspect(|url| drop(self.draft.visit(url)));
        }
    }

    fn note(&mut self, taken: &Taken, reason: String) {
        let (step, kind) = (taken.number, clip(&taken.kind, 40));
        self.notes.push(Note { step, kind, reason: self.secrets.redact(&reason) });
    }

    /// An error says why it cannot be carried over.
    fn step(&mut self, taken: &Taken) -> Result<Option<Step>, String> {
        let action = match taken.kind.as_str() {
            "navigate" => {
                let url = web_address(&taken.url).ok_or("it opens no http or https page")?;
                if !url.username().is_empty() {
                    self.note(
                        taken,
                        "its user and password are left out: give its monitor `basic_auth`".into(),
                    );
                }
                if self.secrets.appear_in(&url[url::Position::AfterPath..]) {
                    return Err("its address holds a password".into());
                }
                self.scrolled = (0.0, 0.0);
                Action::Open(self.draft.visit(&url))
            }
            "click" if taken.button == "back" => Action::Back,
            "click" | "doubleClick" => return self.click(taken).map(Some),
            "hover" => return self.aimed(taken, Action::Hover).map(Some),
            "change" => return self.change(taken).map(Some),
            "keyDown" => {
                Keystroke::parse(&taken.key).map_err(|_| "`press` does not know its key")?;
                Action::Press { target: None, key: literal(&taken.key) }
            }
            "scroll" if taken.selectors.is_empty() => {
                let (x, y) = std::mem::replace(&mut self.scrolled, (taken.x, taken.y));
                Action::Scroll(Scroll::By { by: [(taken.x - x) as i32, (taken.y - y) as i32] })
            }
            "scroll" => {
                self.note(
                    taken,
                    "it scrolls to the element, not inside it: later steps scroll by themselves"
                        .into(),
                );
                return self.aimed(taken, |target| Action::Scroll(Scroll::To(target))).map(Some);
            }
            "waitForElement" => return self.wait(taken).map(Some),
            "waitForExpression" if taken.frame.is_empty() => {
                let (test, pause) =
                    (&taken.expression, "await new Promise((go) => setTimeout(go, 100))");
                Action::Eval { script: format!("while (!(await ({test}\n))) {pause};"), into: None }
            }
            "waitForExpression" => return Err("a script cannot run in a frame".into()),
            "setViewport" if (taken.width, taken.height) == (1280, 720) => return Ok(None),
            "setViewport" => {
                return Err(format!(
                    "give its monitor `viewport: {}x{}`",
                    taken.width, taken.height
                ));
            }
            "close" => return Err("a tab stays open until the run ends".into()),
            "emulateNetworkConditions" => return Err("the network is never slowed down".into()),
            "customStep" => return Err(format!("\"{}\" is another tool's", clip(&taken.name, 60))),
            _ => return Err("it is no step of Chrome's Recorder".into()),
        };
        Ok(Some(Step::new(action)))
    }

    /// With its most lasting selector as the target, and the others as hints.
    fn aimed(&self, taken: &Taken, action: impl FnOnce(Target) -> Action) -> Result<Step, String> {
        // A field's text is its value.
        let is_usable = |selector: &&Selector| {
            let is_its_value = |part: &String| taken.kind == "change" && part.starts_with("text/");
            !selector.parts().iter().any(|part| is_its_value(part) || self.holds_a_password(part))
        };
        let frame = taken.frame.iter().fold(None, |outer, place| {
            let xpath = format!("(//iframe | //frame)[{}]", place + 1);
            Some(Box::new(Target { frame: outer, ..Target::new(Locator::Xpath { xpath }) }))
        });
        let mut all =
            targets(taken.selectors.iter().filter(is_usable), &self.own_attribute).into_iter();
        let target = Target { frame, ..all.next().ok_or("it has no selector that can be used")? };
        Ok(Step { hints: all.take(MOST_HINTS).collect(), ..Step::new(action(target)) })
    }

    /// A `text/` selector may hold only its beginning.
    fn holds_a_password(&self, part: &str) -> bool {
        let is_its_beginning =
            |text: &str| self.secrets.values().iter().any(|it| it.starts_with(text));
        self.telling.appear_in(part)
            || part
                .strip_prefix("text/")
                .is_some_and(|text| is_its_beginning(text) || self.secrets.appear_in(text))
    }

    fn click(&mut self, taken: &Taken) -> Result<Step, String> {
        let button = match taken.button.as_str() {
            "" | "primary" => None,
            "auxiliary" => Some(Button::Middle),
            "secondary" => Some(Button::Right),
            _ => return Err("`click` does not know its button".into()),
        };
        if !taken.key.is_empty() {
            self.note(taken, format!("{} is not held down", taken.key));
        }
        if taken.duration >= 500.0 {
            self.note(taken, "the button is not held down".into());
        }
        if taken
            .selectors
            .iter()
            .filter_map(|it| it.parts().last())
            .any(|it| it.ends_with("canvas"))
        {
            self.note(taken, "it clicks the middle of the canvas, not the recorded place".into());
        }
        let count = (taken.kind == "doubleClick").then_some(2);
        self.aimed(taken, |target| Action::Click { target, count, button })
    }

    fn change(&mut self, taken: &Taken) -> Result<Step, String> {
        if taken.value.contains("fakepath") {
            return Err("put the file in the skill's folder, and add an `upload` step".into());
        }
        let is_the_same = |(password, field, _): &&(String, Vec<Selector>, String)| {
            *password == taken.value
                || *field == taken.selectors && taken.value.starts_with(password)
        };
        let name = match self.passwords.iter().find(is_the_same).map(|(.., name)| name.clone()) {
            None if taken.is_a_password() => {
                let name = self.draft.add_input("password", true);
                self.passwords.push((taken.value.clone(), taken.selectors.clone(), name.clone()));
                Some(name)
            }
            known => known,
        };
        let value = name.map_or_else(|| literal(&taken.value), |name| format!("{{{{ {name} }}}}"));
        self.aimed(taken, |target| Action::Fill { target, value, typed: false })
    }

    fn wait(&mut self, taken: &Taken) -> Result<Step, String> {
        let (operator, count) =
            (taken.operator.as_deref().unwrap_or(">="), taken.count.unwrap_or(1));
        let is_absence = taken.visible == Some(false) || count == 0 && operator != ">=";
        if !is_absence && (operator == "<=" || count == 0) {
            return Err("`wait` cannot wait for at most so many".into());
        }
        if !is_absence && operator == "==" {
            self.note(taken, format!("it waits for at least {count}, not for just so many"));
        }
        let text = ["innerText", "textContent"]
            .iter()
            .find_map(|name| taken.properties.get(*name)?.as_str());
        if !taken.attributes.is_empty() || taken.properties.len() > usize::from(text.is_some()) {
            self.note(
                taken,
                "it waits for the element, not for its attributes and properties".into(),
            );
        }
        self.aimed(taken, |target| {
            let target = Target { has_text: text.map(literal), ..target };
            Action::Wait(match is_absence {
                true => Wait::Hidden(target),
                false => Wait::Visible(Target { nth: Some(count), ..target }),
            })
        })
    }

    fn enter_tab(&mut self, taken: &Taken) {
        let address = taken.target.as_ref().filter(|target| *target != "main");
        let known = address.map(|it| self.popups.iter().position(|popup| popup.contains(it)));
        let (popup, tab) = match (address, known.flatten()) {
            (None, _) => (None, Tab::First),
            (Some(address), Some(place)) => {
                let path = web_address(address).map_or(address.clone(), |url| url.path().into());
                (Some(place), Tab::Url(literal(&regex::escape(&path))))
            }
            (Some(address), None) => {
                web_address(address).inspect(|url| drop(self.draft.visit(url)));
                self.popups.push(vec![address.clone()]);
                (Some(self.popups.len() - 1), Tab::Newest)
            }
        };
        if std::mem::replace(&mut self.popup, popup) != popup {
            self.draft.steps.push(Step::new(Action::Tab(tab)));
        }
    }
}

fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}
