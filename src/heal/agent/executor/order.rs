//! One thing that the model asks for, and the step that it becomes.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::{naming, templates};
use crate::browser::{Brief, Candidate, Snapshot};
use crate::config::{is_output_name, parse_steps, write_steps};
use crate::replay::Attempt;
use crate::run::{Element, Halt, Trouble};
use crate::skill::{
    Action, Clicking, DialogAnswer, Http, Locator, More, Read, ReadField, Scroll, Step, Steps, Tab,
    Target, TextMatch, ToolCall, Wait, strings_in,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    #[serde(rename = "do")]
    pub verb: Verb,
    #[serde(rename = "ref")]
    reference: Option<String>,
    value: Option<Value>,
    pub replaces: Option<usize>,
    pub step: Option<usize>,
    optional: Option<bool>,
    pub record: Option<String>,
    pub into: Option<String>,
    all: Option<bool>,
    fields: Option<BTreeMap<String, String>>,
    next: Option<String>,
    number: Option<bool>,
    attribute: Option<String>,
    method: Option<String>,
    json: Option<Value>,
    select: Option<String>,
}

/// There is none that runs a script or writes a file.
#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    Click,
    Hover,
    Fill,
    Select,
    Check,
    Uncheck,
    Press,
    Wait,
    Read,
    Download,
    Open,
    Back,
    Scroll,
    Tab,
    Dialog,
    Http,
    Tool,
    Resume,
    Finish,
}

/// The steps that would carry an order out, the most lasting first.
pub struct Choices {
    pub steps: Vec<Step>,
    /// What they act on, with the inputs' names in place of their values.
    pub element: Option<Element>,
}

/// The model's mistake, which it is told of.
pub fn mistake<T>(text: impl Into<String>) -> Result<T, Halt> {
    Err(Trouble::Declined(text.into()).into())
}

impl Order {
    /// Before any of them is rendered.
    pub fn check_templates(&self, written: &Steps) -> Result<(), Halt> {
        let data = [&self.value, &self.json].into_iter().flatten().map(Value::to_string);
        let texts = [&self.record, &self.attribute, &self.select].into_iter().flatten().cloned();
        let written = write_steps(written);
        data.chain(texts).try_for_each(|text| templates::check(&text, &written)).or_else(mistake)
    }

    /// `old` is the written step that it replaces.
    pub async fn choices(
        &self,
        attempt: &Attempt<'_>,
        snapshot: &Snapshot,
        old: Option<&Step>,
    ) -> Result<Choices, Halt> {
        let shape = old.cloned().unwrap_or_else(|| Step {
            optional: self.optional == Some(true),
            ..Step::new(Action::Reload)
        });
        let step = |action| checked(Step { action, ..shape.clone() });
        let old = old.map(|old| &old.action);
        let Some(reference) = &self.reference else {
            return Ok(Choices {
                steps: vec![step(self.untargeted(attempt, old)?)?],
                element: None,
            });
        };
        let candidate = find(attempt, snapshot, reference).await?;
        let old_read = if let Some(Action::Read(read)) = old { Some(read) } else { None };
        let all = old_read.map_or(self.all == Some(true), |read| read.all);
        let brief = Brief { by_words: self.verb != Verb::Read, all, ..Brief::default() };
        let old_target = old.and_then(|old| old.targets().into_iter().next());
        let old_scope = old_target.iter().flat_map(Target::chain).find_map(Target::held_text);
        let record =
            self.record.as_ref().or(old_scope).map(|text| attempt.fill(text)).transpose()?;
        let mut targets = naming::targets(attempt, &candidate, brief, record).await?;
        if let (
            Verb::Click | Verb::Check,
            Some(Action::Fill { value, .. } | Action::Select { value, .. }),
        ) = (self.verb, old)
        {
            let frame = targets.first().and_then(|target| target.frame.clone());
            let named = naming::by_value(attempt, &candidate.element, value);
            targets.splice(..0, named.map(|target| Target { frame, ..target }));
        }
        let mut steps = Vec::new();
        for target in targets {
            steps.push(step(match self.verb {
                Verb::Read => Action::Read(self.read(attempt, snapshot, target, old_read).await?),
                _ => self.targeted(attempt, target, old)?,
            })?);
        }
        if steps.is_empty() {
            return mistake(format!(
                "no lasting target names {reference} alone: give `record`, or take an element in it or around it"
            ));
        }
        Ok(Choices { steps, element: Some(attempt.masker().apply(&candidate.element)) })
    }

    fn text(&self) -> Result<String, Halt> {
        match &self.value {
            Some(Value::String(text)) => Ok(text.clone()),
            Some(other) => Ok(other.to_string()),
            None => mistake("`value` is missing"),
        }
    }

    /// With an input's name in place of its value.
    fn template(&self, attempt: &Attempt) -> Result<String, Halt> {
        let text = self.text()?;
        Ok(if text.contains("{{") { text } else { attempt.masker().text(&text) })
    }

    fn address(&self, attempt: &Attempt) -> Result<String, Halt> {
        let mut address = self.text()?;
        if address.starts_with('/') {
            address.insert_str(0, &attempt.origin().unwrap_or_default());
        }
        let (plain, rest) = address.split_at(address.find("{{").unwrap_or(address.len()));
        let plain = attempt.masker().text(plain);
        let (start, path) = plain.split_at(plain.find('/').unwrap_or(plain.len()));
        Ok(format!("{start}{}{rest}", path.replace(" }}", " | urlencode }}")))
    }

    fn output(&self) -> Result<String, Halt> {
        match &self.into {
            Some(name) if is_output_name(name) => Ok(name.clone()),
            _ => mistake("`into` needs a name of letters, digits and _"),
        }
    }

    fn targeted(
        &self,
        attempt: &Attempt,
        target: Target,
        old: Option<&Action>,
    ) -> Result<Action, Halt> {
        // What the model cannot give stays as its author wrote it.
        let typed = matches!(old, Some(Action::Fill { typed: true, .. }));
        let how = match old {
            Some(Action::Click { how, .. }) => how.clone(),
            _ => Clicking::default(),
        };
        Ok(match self.verb {
            Verb::Click => Action::Click { target, how },
            Verb::Hover => Action::Hover(target),
            Verb::Fill => Action::Fill { target, value: self.template(attempt)?, typed },
            Verb::Select => Action::Select { target, value: self.template(attempt)? },
            Verb::Check => Action::Check(target),
            Verb::Uncheck => Action::Uncheck(target),
            Verb::Press => Action::Press { target: Some(target), key: self.text()? },
            Verb::Wait => Action::Wait(Wait::Visible(target)),
            Verb::Scroll => Action::Scroll(Scroll::To(target)),
            Verb::Download => Action::Download { target, into: self.output()? },
            _ => return mistake("this step takes no `ref`"),
        })
    }

    fn untargeted(&self, attempt: &Attempt, old: Option<&Action>) -> Result<Action, Halt> {
        let word = self.text().unwrap_or_default();
        Ok(match self.verb {
            Verb::Open => Action::Open(self.address(attempt)?),
            Verb::Back => Action::Back,
            Verb::Press => Action::Press { target: None, key: self.text()? },
            Verb::Scroll => Action::Scroll(Scroll::By { by: [0, 600] }),
            Verb::Tab => Action::Tab(if word == "first" { Tab::First } else { Tab::Newest }),
            Verb::Dialog if word == "accept" => Action::Dialog(DialogAnswer::Accept),
            Verb::Dialog => Action::Dialog(DialogAnswer::Dismiss),
            Verb::Wait => {
                let text = TextMatch::Whole(self.template(attempt)?);
                Action::Wait(Wait::Visible(Target::new(Locator::Text { text })))
            }
            Verb::Http => {
                let old = if let Some(Action::Http(old)) = old { Some(old) } else { None };
                let method = self.method.as_ref().or(old.map(|old| &old.method));
                Action::Http(Http {
                    url: self.address(attempt)?,
                    method: method.map_or("GET".into(), |method| method.to_uppercase()),
                    headers: old.map(|old| old.headers.clone()).unwrap_or_default(),
                    json: self.json.clone().or_else(|| old?.json.clone()),
                    form: old.and_then(|old| old.form.clone()).filter(|_| self.json.is_none()),
                    into: self.into.as_ref().map(|_| self.output()).transpose()?,
                    select: self.select.clone(),
                    body: old.and_then(|old| old.body.clone()).filter(|_| self.json.is_none()),
                    status: Vec::new(),
                })
            }
            Verb::Tool => {
                let mut with =
                    self.json.as_ref().and_then(Value::as_object).cloned().unwrap_or_default();
                let texts = with.values_mut().flat_map(strings_in).filter(|it| !it.contains("{{"));
                texts.for_each(|text| *text = attempt.masker().text(text));
                let into = self.into.as_ref().map(|_| self.output()).transpose()?;
                Action::Tool(ToolCall { name: self.text()?, with, into })
            }
            _ => return mistake("`ref` is missing"),
        })
    }

    /// One that replaces another gives a value of the same shape.
    async fn read(
        &self,
        attempt: &Attempt<'_>,
        snapshot: &Snapshot,
        target: Target,
        old: Option<&Read>,
    ) -> Result<Read, Halt> {
        let mut read = old.cloned().unwrap_or(Read {
            value: ReadField {
                attribute: self.attribute.clone(),
                number: self.number == Some(true),
                ..ReadField::new(target.clone())
            },
            all: self.all == Some(true),
            ..Read::new(target.clone(), &self.output()?)
        });
        read.value.target = target;
        let list =
            attempt.render(&Step::new(Action::Read(read.clone())))?.action.targets().remove(0);
        let first = async |reference: &str, brief| {
            let candidate = find(attempt, snapshot, reference).await?;
            match naming::targets(attempt, &candidate, brief, None).await?.into_iter().next() {
                Some(target) => Ok(target),
                None => mistake(format!("no lasting target names {reference} alone")),
            }
        };
        for (name, reference) in self.fields.iter().flatten() {
            let target =
                first(reference, Brief { list: Some(list.clone()), ..Brief::default() }).await?;
            read.fields.entry(name.clone()).or_insert(ReadField::new(target.clone())).target =
                target.clone();
        }
        if let Some(next) = &self.next {
            read.more =
                Some(More::Click(first(next, Brief { by_words: true, ..Brief::default() }).await?));
        }
        Ok(read)
    }
}

async fn find(
    attempt: &Attempt<'_>,
    snapshot: &Snapshot,
    reference: &str,
) -> Result<Candidate, Halt> {
    let Ok(page) = attempt.page() else { return mistake("this skill has no page") };
    match page.referred_to(snapshot, reference).await {
        Err(Halt::Site(_)) => mistake(format!("{reference} is not on the page as it is now")),
        found => found,
    }
}

/// A step that a person could not write in `steps.yaml`, a model may not take.
fn checked(step: Step) -> Result<Step, Halt> {
    let steps = Steps { main: vec![step], finally: Vec::new() };
    match parse_steps("", &write_steps(&steps)) {
        Ok(mut read) => Ok(read.main.remove(0)),
        Err(problems) => mistake(format!("{}: {}", problems[0].message, problems[0].remedy)),
    }
}
