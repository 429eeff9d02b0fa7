//! Turns the JSON of Chrome's Recorder into steps.

mod folding;
mod typed;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

pub use self::typed::{TELLING_CHARACTERS, names_a_password};
use self::typed::{Typed, typed_values};
use super::Draft;
use super::selectors::{Selector, targets};
use crate::config::Invalid;
use crate::secret::Secrets;
use crate::skill::{
    Action, Button, Clicking, Keystroke, Locator, Scroll, Step, Syntax, Tab, Target, Wait, literal,
};
use crate::text::{clip, fold, squash};

const LONGEST_PLAIN_WORD: usize = 7;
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
    typed: Vec<Typed>,
    /// Those of them that are not kept, and long enough to be told from other text.
    secrets: Secrets,
    /// The addresses that each popup has had.
    popups: Vec<Vec<String>>,
    /// Nothing for the main tab.
    popup: Option<usize>,
    scrolled: (f64, f64),
}

/// `keep` names the inputs whose typed values are no secret.
pub fn import(text: &str, keep: &[String]) -> Result<Imported, Invalid> {
    // serde's own words could quote a password.
    let recording: Recording =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            let what = if error.is_data() { "has no list of `steps`" } else { "is not JSON" };
            let (line, remedy) = (
                error.line(),
                "give the JSON of Chrome's Recorder, or a Playwright test that ends in .ts or .js",
            );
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
    // Folding drops a value that was typed over, which may be in another step's selector.
    let all_values: Vec<String> = all.iter().map(|step| step.value.clone()).collect();
    let kept = folding::fold(all);
    importer.typed = typed_values(&kept, keep, &mut importer.draft)?;
    for value in all_values.iter().filter(|it| it.chars().count() >= TELLING_CHARACTERS) {
        let is_it = |it: &&Typed| it.values.iter().any(|own| own.starts_with(value));
        match importer.typed.iter().find(is_it) {
            Some(typed) if typed.is_kept || typed.values.last() != Some(value) => {}
            typed => importer.secrets.add(typed.map_or("typed", |it| &it.name), value, None),
        }
    }
    let folded = count - kept.len();
    for steps in kept.chunk_by(|one, next| one.is_typing() && next.is_typing()) {
        match steps.iter().filter(|it| it.types_a_character()).count() {
            0 | 1 => steps.iter().for_each(|taken| importer.take(taken)),
            _ => importer.note(&steps[0], "left out: keys that spell a text: add a `fill`".into()),
        }
    }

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
    /// Where it is said to have led.
    fn arrivals(&self) -> impl Iterator<Item = &str> {
        self.asserted_events.iter().filter_map(|event| event.get("url")?.as_str())
    }
}

impl Importer {
    fn take(&mut self, taken: &Taken) {
        match self.step(taken).map(|step| step.map(|step| self.with_inputs(step))) {
            Ok(None) => {}
            Ok(Some(step)) if self.holds_a_secret(&step) => {
                self.note(taken, "left out: it holds a typed value that is not kept".into());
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

    /// Puts each input's name where a target or an address repeats its value.
    fn with_inputs(&self, mut step: Step) -> Step {
        let mut typed: Vec<(&String, &String)> =
            self.typed.iter().filter_map(|it| Some((it.values.last()?, &it.name))).collect();
        typed.retain(|(value, _)| value.chars().count() >= TELLING_CHARACTERS);
        typed.sort_by_key(|(value, _)| std::cmp::Reverse(value.len()));
        for (value, name) in typed {
            if let Action::Open(address) = &mut step.action {
                let mut parts: Vec<String> = Vec::new();
                for part in address.split_inclusive(['/', '?', '&', '=', '#']) {
                    let bare = part.trim_end_matches(['/', '?', '&', '#']);
                    let is_it =
                        url::form_urlencoded::parse(bare.as_bytes()).any(|it| it.0 == **value);
                    let named = format!("{{{{ {name} | urlencode }}}}{}", &part[bare.len()..]);
                    parts.push(if is_it && !bare.contains('=') { named } else { part.into() });
                }
                *address = parts.concat();
            }
            let targets = step.action.targets_mut().into_iter().chain(&mut step.hints);
            for (text, syntax) in targets.flat_map(Target::templates) {
                if syntax == Syntax::Text && !text.contains("{{") && holds_as_words(text, value) {
                    *text = text.replace(value, &format!("{{{{ {name} }}}}"));
                }
            }
        }
        step
    }

    fn holds_a_secret(&self, step: &Step) -> bool {
        match &step.action {
            Action::Eval { script, .. } => self.secrets.appear_in(script),
            _ => step.clone().templates().into_iter().any(|(text, _)| self.gives_away(text)),
        }
    }

    /// A plain word, such as "admin", is in a site's own paths and ids by chance. In a query or in an
    /// attribute's value it is no chance.
    fn gives_away(&self, text: &str) -> bool {
        let (names, values) = text.split_at(text.find(['?', '=']).unwrap_or(text.len()));
        let is_plain = |word: &&str| {
            word.chars().all(char::is_alphabetic) && word.chars().count() <= LONGEST_PLAIN_WORD
        };
        let plain = self.secrets.values().into_iter().filter(is_plain);
        let rest = plain.fold(fold(names), |names, word| names.replace(&fold(word), ""));
        self.secrets.appear_in(&(rest + values))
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
            !selector.parts().iter().any(|part| is_its_value(part) || self.quotes_a_secret(part))
        };
        let frame = taken.frame.iter().fold(None, |outer, place| {
            let xpath = format!("(//iframe | //frame)[{}]", place + 1);
            Some(Box::new(Target { frame: outer, ..Target::new(Locator::Xpath { xpath }) }))
        });
        let mut all =
            targets(taken.selectors.iter().filter(is_usable), &self.own_attribute).into_iter();
        let target = Target { frame, ..all.next().ok_or("it has no selector that can be used")? };
        let is_safe = |hint: &Target| !self.gives_away(&hint.to_string());
        let hints = all.filter(is_safe).take(MOST_HINTS).collect();
        Ok(Step { hints, ..Step::new(action(target)) })
    }

    /// A `text/` selector may hold only its beginning. A name gets the input in its place.
    fn quotes_a_secret(&self, part: &str) -> bool {
        let secrets = self.typed.iter().filter(|it| !it.is_kept).flat_map(|it| &it.values);
        match part.split_once('/') {
            Some(("text", text)) => {
                secrets.into_iter().any(|it| it.starts_with(text)) || self.secrets.appear_in(text)
            }
            Some(("aria", _)) => false,
            _ => self.gives_away(part),
        }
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
        self.aimed(taken, |target| Action::Click {
            target,
            how: Clicking { count, button, ..Clicking::default() },
        })
    }

    fn change(&mut self, taken: &Taken) -> Result<Step, String> {
        if taken.value.contains("fakepath") {
            return Err("put the file in the skill's folder, and add an `upload` step".into());
        }
        let typed = self.typed.iter().find(|it| it.values.contains(&taken.value));
        let value = typed.map(|it| format!("{{{{ {} }}}}", it.name)).unwrap_or_default();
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
                false => Wait::Visible(Target { nth: i32::try_from(count).ok(), ..target }),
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

fn holds_as_words(text: &str, value: &str) -> bool {
    text.match_indices(value).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + value.len()..].starts_with(char::is_alphanumeric)
    })
}

fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}
