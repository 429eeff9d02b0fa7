//! Turns what a person does in a browser into steps. What they type is held only to be taken out of
//! all that is kept: each field becomes an input.

use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Result, anyhow};
use regex::Regex;
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;

use super::Draft;
use crate::browser::{Deed, Marked, Persona, Pool, SharedTraffic};
use crate::config::{Invalid, Settings, is_output_name};
use crate::run::{Fingerprint, Halt, Sighting, Stencil};
use crate::schedule::Setup;
use crate::secret::Secrets;
use crate::skill::{Action, DialogAnswer, Locator, Read, ReadField, Step, Tab, Target};
use crate::text::slug;

const OPENING: Duration = Duration::from_secs(60);
const PROOF: &str = "result";

#[derive(Default)]
pub struct Recorded {
    /// It has no `expect` if the window was closed with no proof.
    pub draft: Draft,
    /// One for each step.
    pub fingerprints: Vec<Fingerprint>,
    /// What the person has to add by hand.
    pub notes: Vec<&'static str>,
}

#[derive(Default)]
struct Notebook {
    recorded: Recorded,
    /// The latest text of each input, in the draft's order.
    typed: Vec<String>,
    /// Tells the element of the last step from others.
    last: String,
    /// The places of the tabs that steps have been to.
    tabs: Vec<usize>,
}

/// Returns when the person has pointed at the proof, or closed the window. `hosts` may be private.
pub async fn record(settings: &Settings, start: &Url, hosts: &[String]) -> Result<Recorded> {
    let (traffic, usual) = (SharedTraffic::default(), Setup::default());
    for host in hosts.iter().map(String::as_str).chain(start.host_str()) {
        traffic.lock().rules.hosts.add(host).map_err(Invalid::new)?;
    }
    // The page is as large as its window.
    let persona =
        Persona { viewport: (0, 0), locale: usual.locale, timezone: usual.timezone.name().into() };
    let pool = Pool::new(&settings.state, settings.sandbox, 1).with_a_window();
    let recording = async {
        let context = pool.context(&traffic, &persona).await?;
        let (mut recorder, mut notebook) = (context.record().await?, Notebook::default());
        context.open(start, Instant::now() + OPENING).await?;
        notebook.open(start);
        while notebook.recorded.draft.expect.is_empty()
            && let Some(deed) = recorder.next().await
        {
            notebook.note(deed);
        }
        Ok(notebook.close())
    };
    let recorded = recording.await;
    pool.close().await;
    recorded.map_err(|halt| match halt {
        Halt::Site(trouble) => Invalid::new(format!("{start} cannot be opened: {trouble}")).into(),
        Halt::Machinery(error) => anyhow!("{error:#}"),
    })
}

impl Notebook {
    fn note(&mut self, deed: Deed) {
        let steps = &mut self.recorded.draft.steps;
        match deed {
            Deed::Click(marked) => {
                self.aim(marked, |target| Action::Click { target, count: None, button: None })
            }
            Deed::Double if matches!(&steps[..], [.., one, other] if one == other) => {
                self.pop();
                if let Some(Action::Click { count, .. }) = self.last_action() {
                    *count = Some(2);
                }
            }
            Deed::Download => {
                if let Some(action @ Action::Click { .. }) = self.last_action() {
                    *action = Action::Download {
                        target: action.targets().remove(0),
                        into: "file".into(),
                    };
                }
            }
            Deed::Upload => {
                self.recorded.notes.push("a file was chosen: add an `upload` step for it")
            }
            Deed::Fill { field, text, is_secret } => self.fill(field, text, is_secret),
            Deed::Select { list, text } => {
                if self.is_on(&list) {
                    self.pop();
                }
                let value = self.stencil().text(&text);
                self.aim(list, |target| Action::Select { target, value });
            }
            Deed::Toggle { toggle, is_on: true } => self.aim(toggle, Action::Check),
            Deed::Toggle { toggle, .. } => self.aim(toggle, Action::Uncheck),
            Deed::Key { key } => self.push(Action::Press { target: None, key }),
            Deed::Accept => {
                let place = steps.len().saturating_sub(1);
                steps.insert(place, Step::new(Action::Dialog(DialogAnswer::Accept)));
                self.recorded.fingerprints.insert(place, Fingerprint::default());
            }
            Deed::Open { url } => self.open(&url),
            Deed::Back => self.push(Action::Back),
            Deed::Reload => self.push(Action::Reload),
            Deed::Visit { url } if url.origin().is_tuple() => drop(self.recorded.draft.visit(&url)),
            Deed::Tab { place, url } => self.switch(place, &url),
            Deed::Proof { element, text } => {
                self.recorded.draft.expect.push(check(&self.stencil().text(&text)));
                self.aim(element, |target| {
                    let value = ReadField { target, attribute: None, number: false };
                    let (fields, into) = (Default::default(), PROOF.into());
                    Action::Read(Read {
                        value,
                        all: false,
                        fields,
                        more: None,
                        max: None,
                        key: None,
                        into,
                    })
                });
            }
            Deed::Double | Deed::Visit { .. } | Deed::Hello | Deed::Finish => {}
        }
    }

    fn close(mut self) -> Recorded {
        let stencil = self.stencil();
        self.recorded.fingerprints = stencil.apply(&self.recorded.fingerprints);
        self.recorded
    }

    fn fill(&mut self, field: Marked, text: String, is_secret: bool) {
        if self.is_on(&field) && matches!(self.last_action(), Some(Action::Fill { .. })) {
            self.typed.pop();
            return self.typed.push(text);
        }
        // The click only gave it the focus.
        while self.is_on(&field)
            && self.recorded.draft.steps.last().is_some_and(|it| it.action.presses())
        {
            self.pop();
        }
        let element = &field.sighting.element;
        let words = [&element.name, &element.placeholder, &element.field_name, &element.id];
        let names = words.map(|words| slug(words).replace('-', "_"));
        let is_sound = |name: &String| name.is_ascii() && is_output_name(name) && !is_keyword(name);
        let wanted = match element.input_type.as_str() {
            "password" => "password".into(),
            _ => names.into_iter().find(is_sound).unwrap_or("field".into()),
        };
        let value = format!("{{{{ {} }}}}", self.recorded.draft.add_input(&wanted, is_secret));
        self.aim(field, |target| Action::Fill { target, value, typed: false });
        self.typed.push(text);
    }

    fn open(&mut self, url: &Url) {
        // A query may hold what was typed, in any encoding.
        let (mut url, stencil) = (url.clone(), self.stencil());
        let is_typed = |(_, value): (_, std::borrow::Cow<str>)| stencil.text(&value) != value;
        if url.query_pairs().any(is_typed) {
            url.set_query(None);
            self.recorded.notes.push("an address held what was typed, so its query is left out");
        }
        let open = Action::Open(self.recorded.draft.visit(&url));
        if self.last_action().is_none_or(|last| *last != open) {
            self.push(open);
        }
    }

    fn switch(&mut self, place: usize, url: &str) {
        let path = Url::parse(url).map(|url| self.stencil().path(&url)).unwrap_or_default();
        let tab = match place {
            0 => Tab::First,
            _ if self.tabs.contains(&place) => {
                Tab::Url(regex::escape(&path).replace("\\*", "[^/]+"))
            }
            _ => Tab::Newest,
        };
        self.tabs.push(place);
        self.push(Action::Tab(tab));
    }

    /// Takes the most lasting target that holds nothing which was typed, but as a template.
    fn aim(&mut self, marked: Marked, action: impl FnOnce(Target) -> Action) {
        let stencil = self.stencil();
        let is_sound = |(raw, kept): &(&Target, Target)| {
            let spells_it = |(raw, kept): (&Target, &Target)| {
                raw.by != kept.by && matches!(raw.by, Locator::Css { .. } | Locator::Testid { .. })
            };
            !kept.to_string().contains("[secret:") && !raw.chain().zip(kept.chain()).any(spells_it)
        };
        let mut targets = marked.targets.iter().map(|raw| (raw, stencil.apply(raw)));
        if let Some((_, target)) = targets.find(is_sound) {
            self.push(action(target));
            self.last = identity(&marked.sighting);
            if let Some(fingerprint) = self.recorded.fingerprints.last_mut() {
                fingerprint.sightings.push(Some(marked.sighting));
            }
        }
    }

    fn push(&mut self, action: Action) {
        self.recorded.draft.steps.push(Step::new(action));
        self.recorded.fingerprints.push(Fingerprint::default());
        self.last.clear();
    }

    fn pop(&mut self) {
        self.recorded.draft.steps.pop();
        self.recorded.fingerprints.pop();
        let last = self.recorded.fingerprints.last().and_then(|it| it.sighting(0));
        self.last = last.map(identity).unwrap_or_default();
    }

    fn last_action(&mut self) -> Option<&mut Action> {
        self.recorded.draft.steps.last_mut().map(|step| &mut step.action)
    }

    /// Whether the last step was on this element too.
    fn is_on(&self, marked: &Marked) -> bool {
        self.last == identity(&marked.sighting)
    }

    fn stencil(&self) -> Stencil {
        let (mut values, mut secrets) = (Vec::new(), Secrets::default());
        for ((name, is_secret), text) in self.recorded.draft.inputs.iter().zip(&self.typed) {
            // A stencil knows no longer value, so that is blacked out as a secret is.
            match *is_secret || text.len() > 200 {
                true => secrets.add(name, text, None),
                false => values.push((name.clone(), text.clone())),
            }
        }
        Stencil::new(values, secrets)
    }
}

fn identity(sighting: &Sighting) -> String {
    format!("{} {}", sighting.element.xpath, sighting.element.name)
}

/// A template would not take it for a name.
fn is_keyword(name: &str) -> bool {
    ["and", "or", "not", "in", "is", "if", "else", "true", "false", "none", "self"].contains(&name)
}

/// What differs from run to run, as an order's number or a time, may be any.
fn check(text: &str) -> Value {
    static VARYING: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(\{\{ \w+ \}\})|\[secret:\w+\]|\d+([:/-]\d+)+|\d+\.\d+\.\d+|(\d+[.,]\d\d\b)|\w*\d{3}\w*";
        Regex::new(pattern).expect("a valid pattern")
    });
    let plain = |text: &str| regex::escape(text).replace(' ', r"\s+");
    let (mut pattern, mut end, mut varies) = (String::new(), 0, false);
    for found in VARYING.captures_iter(text) {
        let whole = found.get_match();
        pattern += &plain(&text[end..whole.start()]);
        pattern += &match (found.get(1), found.get(3)) {
            (Some(input), _) => input.as_str().into(),
            (_, Some(amount)) => plain(amount.as_str()),
            _ => {
                varies = true;
                r"\S+".into()
            }
        };
        end = whole.end();
    }
    match varies {
        true => {
            json!({ "output": PROOF, "matches": format!("(?i){pattern}{}", plain(&text[end..])) })
        }
        false => json!({ "output": PROOF, "contains": text }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_orders_and_times_may_vary_and_amounts_may_not() {
        assert_eq!(check("2 items, $140.50")["contains"], "2 items, $140.50");
        assert_eq!(
            check("Order A1042 (for {{ name }}) at 09:41")["matches"],
            r"(?i)Order\s+\S+\s+\(for\s+{{ name }}\)\s+at\s+\S+"
        );
    }
}
