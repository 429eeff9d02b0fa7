//! Finds the elements that a step could have meant, and grades them. Likeness only ranks them.

use regex::Regex;
use serde_json::Value;

use crate::browser::{Candidate, Survey};
use crate::matching::likeness::{pick, rank};
use crate::matching::{
    Doubt, Purpose, Topic, Verdict, Wanted, Words, compare, has_same_shape, reads_the_same,
};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Fingerprint, Halt, Sibling};
use crate::skill::{Action, Check, ElementKind, Step, Test};
use crate::text::fold;

/// Below this likeness, an element with nothing else for it is not worth a try.
const FAINT: f64 = 0.3;

/// The best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Same,
    /// It has kept an id, an address, a form or its text.
    Likely,
    Possible,
}

#[derive(Clone)]
pub struct Choice {
    pub candidate: Candidate,
    /// With the inputs' names in place of their values.
    pub element: Element,
    pub grade: Grade,
    /// It sounds as if it does more than the old one did, and has none of its words.
    pub is_graver: bool,
    pub score: f64,
}

/// One target of a step.
pub struct Query {
    /// With any targets before this one already healed.
    pub step: Step,
    pub which: usize,
    pub wanted: Wanted,
    /// Why the likeliest element that shows is not it.
    pub struck_out: Option<String>,
    /// The paths of controls that are likely whatever they say.
    pub favoured: Vec<String>,
    /// The path of the dialog that the flow is filling in.
    pub dialog: Option<String>,
    /// Every element of its kind that showed when it was last looked for, whatever its grade.
    pub shown: Vec<Candidate>,
    /// For a read: the texts that the contract expects in its value.
    expected: Vec<String>,
    /// For a control that its author named by nothing else.
    pattern: Option<Regex>,
    /// Nothing if the page may have changed.
    found: Option<Vec<Choice>>,
}

impl Choice {
    /// By a person.
    pub fn shown(candidate: Candidate, element: Element) -> Self {
        Self { candidate, element, grade: Grade::Likely, is_graver: false, score: 1.0 }
    }
}

impl Query {
    pub fn new(
        attempt: &Attempt,
        cursor: StepCursor,
        step: &Step,
        which: usize,
        green: Option<&Fingerprint>,
    ) -> Option<Self> {
        let wanted = attempt.wanted(cursor.step, which, green)?;
        let is_about_it =
            |check: &&Check| check.output().is_some() && check.output() == step.action.output();
        let reads_text = matches!(&step.action, Action::Read(read) if read.value.gives_text());
        let checks = cursor.skill.contract.expect.iter().filter(is_about_it);
        let texts = checks.flat_map(|check| match &check.test {
            Test::Equals(Value::Array(items)) => {
                items.iter().filter_map(Value::as_str).map(str::to_owned).collect()
            }
            _ => Vec::from_iter(check.expected_text()),
        });
        let texts = texts.filter_map(|it| attempt.fill(&it).ok());
        let target =
            attempt.render(step).ok().and_then(|it| it.action.targets().into_iter().nth(which));
        let target = target.filter(|it| {
            wanted.purpose == Purpose::Press && it.chain().count() == 1 && it.nth.is_none()
        });
        Some(Self {
            pattern: target.and_then(|it| Regex::new(it.pattern()?).ok()),
            expected: texts.filter(|_| which == 0 && reads_text).map(|text| fold(&text)).collect(),
            step: step.clone(),
            which,
            wanted,
            struck_out: None,
            favoured: Vec::new(),
            dialog: None,
            shown: Vec::new(),
            found: None,
        })
    }

    /// Whether it is looked for in each record of a list.
    pub fn is_field(&self) -> bool {
        self.step.action.is_field(self.which)
    }

    /// Whether it shows, and says what the old one did in more words or fewer.
    pub fn is_akin(&self, choice: &Choice) -> bool {
        let [old, new] =
            [self.wanted.element(), &choice.element].map(|it| Words::of_text(it.words()));
        let is_read = matches!(self.wanted.purpose, Purpose::Value | Purpose::List);
        !is_read && !choice.element.hidden && old.extends_or_shortens(&new)
    }

    /// Whether it has neither a key nor the words of the old one.
    pub fn is_blind_guess(&self, choice: &Choice) -> bool {
        choice.grade == Grade::Possible && !self.is_akin(choice)
    }

    /// Whether the pattern by which the author named the old one fits its words.
    fn fits_pattern(&self, new: &Element) -> bool {
        self.pattern
            .as_ref()
            .is_some_and(|it| new.unmasked.iter().rev().take(2).any(|own| it.is_match(own)))
    }

    /// Whether it is a link of the record that the old link named.
    fn takes_over_record(&self, new: &Element) -> bool {
        let old = self.wanted.element();
        !self.wanted.wrote
            && self.wanted.record.is_named_by(old)
            && !new.href.is_empty()
            && new.is_item()
    }

    /// Whether it is near the text by which the author said where the old one was.
    fn keeps_scope(&self, new: &Element) -> bool {
        let around = fold(&format!("{} {} {}", new.heading, new.record.join(" "), new.href));
        let mut scopes =
            self.wanted.target.chain().filter_map(|it| it.held_text().or(it.under.as_ref()));
        scopes.any(|text| around.contains(&fold(text)))
    }

    /// The words that a control which leads to it might have.
    pub fn meaning(&self) -> Words {
        let (old, output) = (self.wanted.element(), self.step.action.output().unwrap_or_default());
        Words::of_text(
            &[old.words(), &old.caption, &old.heading, &old.code_words(), output].join(" "),
        )
    }

    pub fn forget(&mut self) {
        self.found = None;
    }

    /// The best first, hidden ones too.
    pub async fn choices(&mut self, attempt: &Attempt<'_>) -> Result<Vec<Choice>, Halt> {
        if self.found.is_none() {
            self.found = Some(self.find(attempt).await?);
        }
        Ok(self.found.clone().unwrap_or_default())
    }

    fn survey(&self, attempt: &Attempt) -> Result<Survey, Halt> {
        let old = self.wanted.element();
        let filled = |text: &String| attempt.fill(text).unwrap_or_default();
        let said =
            [&old.name, &old.text, &old.caption, &old.placeholder, &old.href, &old.field_name]
                .map(filled);
        let code = Words::of_code(&old.code_words());
        let list = attempt.render(&self.step)?.action.targets().into_iter().next();
        let is_odd =
            self.wanted.is_seen && (self.wanted.purpose != Purpose::Press || !old.clickable);
        let is_common =
            ["div", "span", "input"].contains(&&*old.tag) && self.wanted.purpose != Purpose::Press;
        Ok(Survey {
            kind: match self.wanted.purpose {
                Purpose::Value if old.is_choice() && old.role != "option" => ElementKind::Toggle,
                _ => self.step.action.kind_of(self.which),
            },
            list: list.filter(|_| self.is_field()),
            tag: (is_odd && !is_common).then(|| old.tag.clone()),
            with_long: old.value().chars().count() > Element::MOST_CHARACTERS * 2 / 3,
            hints: said
                .into_iter()
                .chain(code.iter().map(str::to_owned))
                .chain(self.expected.clone())
                .collect(),
            record: self.wanted.record.text().map(str::to_owned).or(old
                .record
                .first()
                .filter(|_| self.is_field())
                .map(filled)),
        })
    }

    async fn find(&mut self, attempt: &Attempt<'_>) -> Result<Vec<Choice>, Halt> {
        let (page, old) = (attempt.page()?, self.wanted.element());
        let candidates = page.survey(&self.survey(attempt)?).await?;
        let raw: Vec<&Element> = candidates.iter().map(|it| &it.element).collect();
        let elements = attempt.know(&raw, &attempt.shown_text().await);
        let mut labels = attempt.masker().apply(&page.surroundings().await?);
        let shown = elements.iter().filter(|it| !it.hidden && !it.caption.is_empty());
        labels
            .extend(shown.map(|it| Sibling { caption: it.caption.clone(), ..Sibling::default() }));
        let (picked, mut choices, mut struck_out) = (pick(old, &elements), Vec::new(), None);
        let has_written =
            attempt.traffic.lock().sent().iter().any(|it| it.is_deed() && !it.is_sign_in());
        for ranked in rank(old, &elements) {
            let element = &elements[ranked.index];
            let verdict = compare(&self.wanted, element, &labels);
            let grade = match &verdict {
                Verdict::Same | Verdict::Unsure(Doubt::Displaced) => Some(Grade::Same),
                Verdict::Unsure(_) => {
                    let grade = self.grade(element, ranked.score, picked == Some(ranked.index));
                    match self.could_pass(raw[ranked.index]) {
                        None => grade,
                        Some(false) => None,
                        Some(true) if grade.is_some() => Some(Grade::Likely),
                        // With no write to vouch for it, it is sure to be asked about.
                        Some(true) => (!has_written).then_some(Grade::Possible),
                    }
                }
                Verdict::Different(reason) => {
                    let is_telling =
                        !element.hidden && self.grade(element, ranked.score, false).is_some();
                    struck_out = struck_out.or(is_telling.then(|| format!("{element} {reason}")));
                    None
                }
            };
            tracing::trace!(%element, element.class, element.caption, element.heading, ranked.score, ?verdict, ?grade, "candidate");
            let candidate = &candidates[ranked.index];
            let score = ranked.score + self.merit(element, candidate.list_length, &verdict);
            choices.extend(grade.map(|grade| Choice {
                candidate: candidate.clone(),
                element: element.clone(),
                grade,
                is_graver: verdict == Verdict::Unsure(Doubt::Graver)
                    && Words::of_text(old.words()).overlap(&Words::of_text(element.words())) == 0.0,
                score,
            }));
        }
        choices.sort_by(|a, b| a.grade.cmp(&b.grade).then(b.score.total_cmp(&a.score)));
        self.struck_out = struck_out;
        self.shown = candidates.into_iter().filter(|it| !it.element.hidden).collect();
        Ok(choices)
    }

    /// Whether a read of it would give what the contract expects. This ranks it, and proves nothing.
    fn could_pass(&self, element: &Element) -> Option<bool> {
        let (value, is_list) = (fold(element.value()), self.wanted.purpose == Purpose::List);
        let shows = |text: &String| value.contains(text);
        let is_whole = element.value().chars().count() < Element::MOST_CHARACTERS;
        // A figure may be written in many ways.
        let is_word = |text: &&String| text.contains(char::is_alphabetic);
        match self.expected.iter().all(shows) {
            _ if self.expected.is_empty() => None,
            true => Some(true),
            false if is_list => self.expected.iter().any(shows).then_some(true),
            false => {
                (is_whole && !self.expected.iter().filter(is_word).all(shows)).then_some(false)
            }
        }
    }

    /// For an element that may or may not be it. Nothing if there is no reason to think so.
    fn grade(&self, new: &Element, likeness: f64, is_picked: bool) -> Option<Grade> {
        let old = self.wanted.element();
        if new.leaves_the_site() && !old.leaves_the_site() && self.wanted.purpose == Purpose::Press
        {
            return None;
        }
        let (meant, own) = (vocabulary(old), vocabulary(new));
        if !self.wanted.is_seen {
            let is_alike = if meant.iter().count() > 2 {
                meant.overlap(&own) >= 0.5
            } else {
                meant.containment(&own) > 0.0
            };
            return is_alike.then_some(if meant.is_within(&own) {
                Grade::Likely
            } else {
                Grade::Possible
            });
        }
        let keeps_key = old.shares_a_key_with(new) || new.leads_where(old);
        if self.wanted.purpose == Purpose::Press
            && !keeps_key
            && is_another_sort(&self.wanted, new, meant.containment(&own) > 0.0)
        {
            return None;
        }
        let is_in_dialog = self.dialog.as_ref().is_some_and(|it| new.xpath.starts_with(it));
        let (is_likely, is_possible) = match self.wanted.purpose {
            Purpose::Press | Purpose::Pager => (
                keeps_key
                    || reads_the_same(old.words(), new.words())
                    || self.fits_pattern(new)
                    || self.favoured.contains(&new.xpath)
                    || self.takes_over_record(new)
                        && new.text != "0"
                        && old.record.contains(&new.text)
                    || self.wanted.wrote && new.is_button && !new.opens && is_in_dialog
                    || new.is_button
                        && old.is_button
                        && new.shares_form_with(old)
                        && !new.opens
                        && (is_picked || new.submits),
                likeness >= FAINT
                    || Topic::Harm.is_in(old.words()) && Topic::Harm.is_in(new.words())
                    || self.takes_over_record(new)
                    || !old.clickable && new.is_editable()
                    || new.shares_form_with(old) && new.is_button
                    || new.href.is_empty()
                        && (self.wanted.wrote || self.wanted.purpose == Purpose::Pager)
                    || meant.containment(&own) >= 0.5,
            ),
            Purpose::Field | Purpose::Choice => {
                let is_now_native = old.input_type.is_empty() && old.role == new.role;
                (
                    keeps_key || is_picked,
                    likeness >= FAINT || old.input_type == new.input_type || is_now_native,
                )
            }
            Purpose::Value | Purpose::List => (
                keeps_key || reads_the_same(old.bare_value(), new.bare_value()),
                has_same_shape(old.bare_value(), new.bare_value())
                    && old.is_whole_record() == new.is_whole_record()
                    && (likeness >= FAINT + 0.1
                        || is_picked
                        || Words::of_text(&old.caption).overlap(&Words::of_text(&new.caption))
                            > 0.0)
                    || is_recut(old, new),
            ),
            // Any page has some other button or link.
            Purpose::Message if old.clickable => {
                (keeps_key && !new.text.is_empty(), new.clickable && meant.containment(&own) > 0.0)
            }
            Purpose::Message => (
                keeps_key && !new.text.is_empty(),
                old.text.is_empty()
                    && new.text.is_empty()
                    && old.tag == new.tag
                    && likeness >= FAINT
                    || !new.text.is_empty()
                        && (is_picked
                            || old.role == new.role
                                && !matches!(&*new.role, "" | "generic" | "paragraph")
                            || matches!(&*new.role, "status" | "alert")
                            || new.followed_press == Some(true) && likeness >= FAINT),
            ),
        };
        if is_likely { Some(Grade::Likely) } else { is_possible.then_some(Grade::Possible) }
    }

    /// What it gains over its likeness.
    fn merit(&self, new: &Element, list_length: usize, verdict: &Verdict) -> f64 {
        let old = self.wanted.element();
        let is_list = self.wanted.purpose == Purpose::List;
        let merits = [
            (*verdict == Verdict::Same, 0.3),
            (reads_the_same(old.bare_value(), new.bare_value()), 0.4),
            (new.shares_form_with(old) && new.is_button == old.is_button, 0.3),
            (new.shares_form_with(old) && new.submits && old.is_button, 0.3),
            (new.leads_where(old) || old.shares_a_key_with(new), 0.3),
            (reads_the_same(&old.heading, &new.heading), 0.15),
            (self.keeps_scope(new), 0.4),
            (
                is_list && !new.record.is_empty() && old.is_whole_record() == new.is_whole_record(),
                0.3,
            ),
            (is_list && list_length > 1 && list_length == self.wanted.green.matches, 0.3),
            (is_list && (new.is_item() || self.is_field()), 0.2),
            (old.followed_press == Some(true) && new.followed_press == Some(true), 0.15),
            (new.opens != old.opens, -0.2),
            (new.hidden, -0.1),
        ];
        merits.iter().filter(|(is_earned, _)| *is_earned).map(|(_, merit)| merit).sum()
    }
}

/// Whether it is a sort of control that a guess at the old one should leave alone.
fn is_another_sort(wanted: &Wanted, new: &Element, shares_a_word: bool) -> bool {
    let old = wanted.element();
    // A choice that is made on a guess stays made.
    let is_choice =
        new.role == "checkbox" || old.is_button && ["radio", "option"].contains(&&*new.role);
    // These may lead to the button, but are not it.
    let is_section = new.is_in_navigation && !new.href.is_empty() && !old.is_in_navigation;
    let is_record = new.role == "row" || new.is_whole_record() && !new.is_button;
    !shares_a_word && (is_choice || old.is_button && is_section)
        || wanted.wrote && old.is_button && is_record
}

/// Whether a value has gained or lost a word, or taken in the unit or the label that stood beside it.
fn is_recut(old: &Element, new: &Element) -> bool {
    let letters = |text: &str| Words::of_text(&text.replace(char::is_numeric, " "));
    let (own, now) = (letters(old.value()), letters(new.value()));
    let beside = letters(&format!("{} {} {}", old.value(), old.caption, old.neighbor_text));
    let has_figure = |it: &Element| it.value().contains(char::is_numeric);
    own.overlap(&now) >= 0.6
        || has_figure(old) && has_figure(new) && !now.is_empty() && now.is_within(&beside)
}

fn vocabulary(element: &Element) -> Words {
    let said = format!("{} {}", element.says().join(" "), element.caption);
    Words::union([
        &Words::of_text(&said),
        &Words::of_code(&format!("{} {} {}", element.id, element.testid, element.field_name)),
    ])
}
