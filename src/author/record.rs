//! Turns what a person does in a browser into steps. What they type is held only to be taken out of
//! all that is kept: each field becomes an input.

use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Result, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::{Value, json};
use tokio::time::Instant;
use url::{Position, Url};

use super::{Draft, DraftInput};
use crate::browser::{BrowserDeed, Deed, Marked, Persona, Pool, SharedTraffic};
use crate::config::{Invalid, Settings, is_output_name};
use crate::run::{ElementSnapshot, Fingerprint, Halt, InputMasker};
use crate::schedule::Setup;
use crate::secret::Secrets;
use crate::skill::{
    Action, DialogAnswer, DragEnd, Locator, Property, Read, Step, Tab, Target, literal,
};
use crate::text::{fold, slug};

const OPENING: Duration = Duration::from_secs(60);
const PROOF: &str = "result";
const PROOF_BYTES: usize = 100;

#[derive(Default)]
pub struct Recorded {
    /// It has no `expect` if the window was closed with no proof.
    pub draft: Draft,
    /// One for each step.
    pub fingerprints: Vec<Fingerprint>,
    /// What the person has to add by hand.
    pub notes: Vec<&'static str>,
    /// The files that they chose, by name. A large one has no content.
    pub uploads: Vec<(String, Option<Vec<u8>>)>,
}

#[derive(Default)]
struct Notebook {
    recorded: Recorded,
    /// One for each of the draft's inputs, in its order.
    typed: Vec<Typed>,
    /// What was typed into dialogs.
    answers: Vec<String>,
    /// Tells the element of the last step from others.
    last: String,
    /// The places of the tabs that steps have been to.
    tabs: Vec<usize>,
    is_done: bool,
}

struct Typed {
    /// As it is now.
    text: String,
    field: String,
    /// How many steps there were with its own.
    steps: usize,
}

/// Returns when the person has pointed at the proof, or closed the window. `hosts` may be private.
pub async fn record(settings: &Settings, start: &Url, hosts: &[String]) -> Result<Recorded> {
    let (traffic, usual) = (SharedTraffic::default(), Setup::default());
    for host in hosts.iter().map(String::as_str).chain(start.host_str()) {
        traffic.lock().rules.hosts.add(host).map_err(Invalid::new)?;
    }
    // The page is as large as its window.
    let persona = Persona {
        trusted_sockets: None,
        viewport: (0, 0),
        locale: usual.locale,
        timezone: usual.timezone.name().into(),
        is_learning: false,
    };
    let pool = Pool::new(settings).with_a_window();
    let recording = async {
        let context = pool.context(&traffic, &persona).await?;
        let (mut recorder, mut notebook) = (context.record().await?, Notebook::default());
        context.open(start, Instant::now() + OPENING).await?;
        notebook.open(start);
        while !notebook.is_done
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
            Deed::Click(marked) => self.aim(marked, Action::click),
            Deed::Hover(marked) => self.aim(marked, Action::Hover),
            Deed::Drag { from, to, by } => {
                // The press began the drag.
                if self.is_on(&from) && matches!(self.last_action(), Some(Action::Click { .. })) {
                    self.pop();
                }
                let end =
                    to.and_then(|to| self.target_of(&to)).map_or(DragEnd::By(by), DragEnd::To);
                self.aim(from, |from| Action::Drag { from, end });
            }
            Deed::Double if matches!(&steps[..], [.., one, other] if one == other) => {
                self.pop();
                if let Some(Action::Click { how, .. }) = self.last_action() {
                    how.count = Some(2);
                }
            }
            Deed::Browser(BrowserDeed::Download) => {
                if let Some(action @ Action::Click { .. }) = self.last_action() {
                    *action = Action::Download {
                        target: action.targets().remove(0),
                        into: "file".into(),
                    };
                }
            }
            Deed::Upload { field, is_behind_a_click, name, content } => {
                let name = name.replace(['/', '\\'], "-");
                let file = literal(&name);
                match self.last_action() {
                    Some(action @ Action::Click { .. }) if is_behind_a_click => {
                        *action = Action::Upload { target: action.targets().remove(0), file };
                    }
                    _ => self.aim(field, |target| Action::Upload { target, file }),
                }
                self.recorded
                    .uploads
                    .push((name, content.and_then(|it| BASE64_STANDARD.decode(it).ok())));
            }
            Deed::Fill { field, text, is_secret } => self.fill(field, text, is_secret),
            Deed::Select { list, text } => {
                if self.is_on(&list) {
                    self.pop();
                }
                let value = self.masker().text(&text);
                self.aim(list, |target| Action::Select { target, value });
            }
            Deed::Toggle { toggle, is_on: true } => self.aim(toggle, Action::Check),
            Deed::Toggle { toggle, .. } => self.aim(toggle, Action::Uncheck),
            Deed::Key { key } => self.push(Action::Press { target: None, key }),
            Deed::Browser(BrowserDeed::Accept { answer }) => {
                if !answer.is_empty() {
                    self.recorded.notes.push("a dialog was answered, and a replay only accepts it");
                    self.answers.push(answer);
                }
                let place = steps.len().saturating_sub(1);
                steps.insert(place, Step::new(Action::Dialog(DialogAnswer::Accept)));
                self.recorded.fingerprints.insert(place, Fingerprint::default());
            }
            Deed::Browser(BrowserDeed::Open { url }) => self.open(&url),
            Deed::Browser(BrowserDeed::Back) => self.push(Action::Back),
            Deed::Browser(BrowserDeed::Reload) => self.push(Action::Reload),
            Deed::Browser(BrowserDeed::Visit { url }) if url.origin().is_tuple() => {
                self.recorded.draft.visit(&url);
            }
            Deed::Tab { place, url } => self.switch(place, &url),
            Deed::Proof { element, text, is_on, is_last } => {
                self.is_done = is_last;
                self.prove(element, &text, is_on);
            }
            Deed::Double
            | Deed::Browser(BrowserDeed::Visit { .. })
            | Deed::Hello
            | Deed::Point { .. } => {}
        }
    }

    /// One that comes before the end has to hold before the next step is taken.
    fn prove(&mut self, element: Marked, text: &str, is_on: Option<bool>) {
        let number = self.recorded.draft.expect.len() + 1;
        let into = if self.is_done { PROOF.into() } else { format!("check_{number}") };
        let (assert, steps) = (!self.is_done, self.recorded.draft.steps.len());
        self.aim(element, |target| {
            let mut read = Read { assert, ..Read::new(target, &into) };
            read.value.property = is_on.map(|_| Property::Checked);
            Action::Read(read)
        });
        let check = match is_on {
            Some(is_on) => json!({ "output": into, "equals": is_on.to_string() }),
            None if text.is_empty() => json!({ "output": into, "equals": "" }),
            None => check(&into, beginning(&self.masker().text(text))),
        };
        let is_read = self.recorded.draft.steps.len() > steps;
        self.recorded.draft.expect.extend(is_read.then_some(check));
    }

    fn close(mut self) -> Recorded {
        let masker = self.masker();
        let mut fingerprints = masker.apply(&self.recorded.fingerprints);
        for fingerprint in &mut fingerprints {
            if self.holds_a_beginning(&json!(fingerprint).to_string()) {
                *fingerprint = Fingerprint::default();
            }
        }
        self.recorded.fingerprints = fingerprints;
        self.recorded
    }

    fn fill(&mut self, field: Marked, text: String, is_secret: bool) {
        // The click only gave it the focus.
        while self.is_on(&field)
            && self.recorded.draft.steps.last().is_some_and(|it| it.action.presses())
        {
            self.pop();
        }
        let (own, Draft { steps, inputs, .. }) = (identity(&field.sighting), &self.recorded.draft);
        let mut earlier = self.typed.iter_mut().zip(inputs).rfind(|(it, _)| it.field == own);
        // A secret is also corrected after a press, which shows it.
        if let Some((typed, DraftInput { is_secret: was_secret, .. })) = &mut earlier
            && (steps.iter().skip(typed.steps).all(|step| step.action.sets_a_value())
                || *was_secret && strsim::levenshtein(&typed.text, &text) == 1)
        {
            typed.text = text;
            return;
        }
        let is_secret = is_secret || earlier.is_some_and(|(_, input)| input.is_secret);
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
        self.typed.push(Typed { text, field: own, steps: self.recorded.draft.steps.len() });
    }

    fn open(&mut self, url: &Url) {
        // A query may hold what was typed, in any encoding.
        let (mut url, masker) = (url.clone(), self.masker());
        let is_typed = |(_, value): (_, std::borrow::Cow<str>)| masker.text(&value) != value;
        if url.query_pairs().any(is_typed) {
            url.set_query(None);
            self.recorded.notes.push("an address held what was typed, so its query is left out");
        }
        let (address, rest) = (self.recorded.draft.visit(&url), &url[Position::BeforePath..]);
        let plain = percent_decode_str(rest).decode_utf8_lossy();
        let open = Action::Open(match masker.text(&plain) {
            kept if kept == plain => address,
            kept if kept.contains("[secret:") => {
                return self.recorded.notes.push("an address held a secret, and is left out");
            }
            kept => format!("{}{kept}", address.trim_end_matches(&literal(rest))),
        });
        if self.last_action().is_none_or(|last| *last != open) {
            self.push(open);
        }
    }

    fn switch(&mut self, place: usize, url: &str) {
        let path = Url::parse(url).map(|url| self.masker().path(&url)).unwrap_or_default();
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

    fn aim(&mut self, marked: Marked, action: impl FnOnce(Target) -> Action) {
        if let Some(target) = self.target_of(&marked) {
            self.push(action(target));
            self.last = identity(&marked.sighting);
            if let Some(fingerprint) = self.recorded.fingerprints.last_mut() {
                fingerprint.snapshots.push(Some(marked.sighting));
            }
        }
    }

    /// The most lasting that holds nothing which was typed, but as a template.
    fn target_of(&self, marked: &Marked) -> Option<Target> {
        let masker = self.masker();
        let is_sound = |(raw, kept): &(&Target, Target)| {
            let spells_it = |(raw, kept): (&Target, &Target)| {
                raw.by != kept.by && matches!(raw.by, Locator::Css { .. } | Locator::Testid { .. })
            };
            let shown = kept.to_string();
            !shown.contains("[secret:")
                && !self.holds_a_beginning(&shown)
                && !raw.chain().zip(kept.chain()).any(spells_it)
        };
        marked.targets.iter().map(|raw| (raw, masker.apply(raw))).find(is_sound).map(|it| it.1)
    }

    fn push(&mut self, action: Action) {
        self.recorded.draft.steps.push(Step::new(action));
        self.recorded.fingerprints.push(Fingerprint::default());
        self.last.clear();
    }

    fn pop(&mut self) {
        self.recorded.draft.steps.pop();
        self.recorded.fingerprints.pop();
        let last = self.recorded.fingerprints.last().and_then(|it| it.snapshot(0));
        self.last = last.map(identity).unwrap_or_default();
    }

    fn last_action(&mut self) -> Option<&mut Action> {
        self.recorded.draft.steps.last_mut().map(|step| &mut step.action)
    }

    /// Whether the last step was on this element too.
    fn is_on(&self, marked: &Marked) -> bool {
        self.last == identity(&marked.sighting)
    }

    /// Pages and fingerprints cut a long text short, and a masker knows only the whole.
    fn holds_a_beginning(&self, text: &str) -> bool {
        let long = self.typed.iter().map(|typed| fold(&typed.text));
        let mut beginnings =
            long.filter_map(|it| Some(it[..it.char_indices().nth(20)?.0].to_owned()));
        beginnings.any(|beginning| fold(text).contains(&beginning))
    }

    fn masker(&self) -> InputMasker {
        let (mut values, mut secrets) = (Vec::new(), Secrets::default());
        self.answers.iter().for_each(|answer| secrets.add("answer", answer, None));
        for (DraftInput { name, is_secret, .. }, Typed { text, .. }) in
            self.recorded.draft.inputs.iter().zip(&self.typed)
        {
            // A masker knows no longer value, so that is blacked out as a secret is.
            match *is_secret || text.len() > 200 {
                true => secrets.add(name, text, None),
                false => values.push((name.clone(), text.clone())),
            }
        }
        InputMasker::new(values, secrets)
    }
}

fn identity(sighting: &ElementSnapshot) -> String {
    format!("{} {}", sighting.element.xpath, sighting.element.name)
}

/// A template would not take it for a name.
fn is_keyword(name: &str) -> bool {
    ["and", "or", "not", "in", "is", "if", "else", "true", "false", "none", "self"].contains(&name)
}

/// Its first words, with no template cut in two.
fn beginning(text: &str) -> &str {
    let is_between_words = |(at, _): &(usize, &str)| {
        *at >= PROOF_BYTES && !text[..*at].ends_with("{{") && !text[*at..].starts_with(" }}")
    };
    &text[..text.match_indices(' ').find(is_between_words).map_or(text.len(), |(at, _)| at)]
}

/// What differs from run to run, as an order's number or a time, may be any.
fn check(output: &str, text: &str) -> Value {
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
                if whole.as_str().starts_with('[') { "(?s:.+)" } else { r"\S+" }.into()
            }
        };
        end = whole.end();
    }
    match varies {
        true => {
            json!({ "output": output, "matches": format!("(?i){pattern}{}", plain(&text[end..])) })
        }
        false => json!({ "output": output, "contains": text }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_orders_and_times_may_vary_and_amounts_may_not() {
        assert_eq!(check(PROOF, "2 items, $140.50")["contains"], "2 items, $140.50");
        assert_eq!(
            check(PROOF, "Order A1042 (for {{ name }}) at 09:41")["matches"],
            r"(?i)Order\s+\S+\s+\(for\s+{{ name }}\)\s+at\s+\S+"
        );
    }

    #[test]
    fn what_was_typed_stays_out_of_addresses_and_long_proofs() {
        let mut notebook = Notebook::default();
        for (name, text) in [("user", "marigold"), ("note", &"word ".repeat(30))] {
            notebook.recorded.draft.add_input(name, false);
            notebook.typed.push(Typed { text: text.into(), field: name.into(), steps: 0 });
        }
        notebook.open(&"https://inn.test/u/marigold.html#marigold".parse().unwrap());
        let open = Action::Open("{{ base_url }}/u/{{ user }}.html#{{ user }}".into());
        assert_eq!(notebook.recorded.draft.steps[0].action, open);
        assert!(notebook.holds_a_beginning("Sent: word word word word word"));
        let long = format!("{} {{{{ note }}}} and more", "x".repeat(98));
        assert!(beginning(&long).ends_with("{{ note }}"));
    }
}
