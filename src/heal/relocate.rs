//! Stage 1: finds the element that a step meant, by what it is, where it sits and what it did. It
//! gives none rather than a doubtful one.

mod merit;

use super::identity::{label_is_elsewhere, other_value, same_anchor};
use super::likeness::{nested, pick, rank};
use crate::browser::{Brief, Candidate};
use crate::meaning::{Relation, Sense, relation};
use crate::replay::Attempt;
use crate::run::{Element, ElementSnapshot, Fingerprint, Halt};
use crate::skill::{Action, ElementKind, Locator, Step, Target};
use crate::text::fold;

/// How far ahead of the next candidate the best has to be.
const LEAD: f64 = 0.06;

/// One target of a step, and what is known of the element that it meant.
pub struct Sought<'a> {
    /// As written, with any targets before this one already mended.
    pub step: &'a Step,
    pub which: usize,
    pub fingerprint: Option<&'a Fingerprint>,
    pub green: ElementSnapshot,
    /// There is no green run, so `green` is only what the target itself says.
    pub is_imagined: bool,
}

pub struct Choice {
    pub candidate: Candidate,
    /// With the inputs' names in place of their values.
    pub element: Element,
    /// Its words or its anchor say that it is the same, not only its looks.
    pub is_sure: bool,
}

pub enum Relocation {
    Found(Box<Choice>),
    /// With the reason that the closest candidate was struck out for, if there was one.
    Absent(Option<String>),
    /// No other move should be tried.
    Unsafe(String),
}

/// Which record of a list the step is about.
enum Record {
    Any,
    /// The text, and whether it was a whole piece of the green record.
    With(String, bool),
    At(usize),
}

impl<'a> Sought<'a> {
    pub fn new(
        step: &'a Step,
        original: &Step,
        which: usize,
        fingerprint: Option<&'a Fingerprint>,
    ) -> Self {
        let seen = fingerprint.and_then(|green| green.snapshot(which)).cloned();
        let is_imagined = seen.is_none();
        let green = seen.or_else(|| ElementSnapshot::imagine(original, which)).unwrap_or_default();
        Self { step, which, fingerprint, green, is_imagined }
    }

    fn kind(&self) -> ElementKind {
        self.step.action.kind_of(self.which)
    }

    fn is_list(&self) -> bool {
        matches!(&self.step.action, Action::Read(read) if read.all && self.which == 0)
    }

    fn is_read(&self) -> bool {
        matches!(self.step.action, Action::Read(_)) && self.kind() == ElementKind::Text
    }

    /// It was pressed though it gave no sign of being a control, as a shape in a drawing.
    fn was_plain(&self) -> bool {
        self.kind() == ElementKind::Press && !self.is_imagined && !self.green.element.clickable
    }

    fn record(&self, attempt: &Attempt) -> Result<Record, Halt> {
        let target = &self.step.action.targets()[self.which];
        if self.step.action.is_field(self.which) {
            return Ok(Record::Any);
        }
        let old = &self.green.element;
        let in_record =
            |text: &&String| old.record.iter().any(|piece| fold(piece).contains(&fold(text)));
        let scoped = target.chain().filter_map(|link| link.has_text.as_ref()).find(|text| {
            text.contains("{{") || in_record(text) && !same_anchor(text, &old.caption)
        });
        let named = target.names().into_iter().next().map(|name| format!("{{{{ {name} }}}}"));
        let place = target.chain().find_map(Target::place).filter(|_| {
            self.green.twins > 0
                || target.chain().any(|link| link.nth.is_some()) && !old.record.is_empty()
        });
        // A list of one has no twins to be told from, and may still lose its record to another.
        let is_about_its_record =
            self.is_read() || matches!(self.kind(), ElementKind::Press | ElementKind::Toggle);
        let own_name = old.record_name().filter(|name| {
            is_about_its_record && (old.clickable || !same_anchor(name, &old.caption))
        });
        let key = self.green.record_key.as_ref().or(own_name).cloned().filter(|key| {
            !self.is_list() && (place.is_none() || key.contains("{{") || old.does().is_harmful())
        });
        let lone = old.record.iter().find(|piece| {
            piece.starts_with("{{") && self.kind() == ElementKind::Press && place.is_none()
        });
        let is_labelled_pair =
            old.has_caption() && old.record.len() <= 2 && in_record(&&old.caption);
        let key = key.filter(|_| !self.is_read() || !is_labelled_pair);
        Ok(match (scoped.cloned().or(named).or(key).or(lone.cloned()), place) {
            (Some(text), _) => Record::With(
                attempt.fill(&text)?,
                old.record.iter().any(|piece| fold(piece) == fold(&text)),
            ),
            (None, Some(place)) if !self.is_list() => Record::At(place),
            _ => Record::Any,
        })
    }

    /// The text that tells the step's record from the others.
    pub fn record_text(&self, attempt: &Attempt) -> Result<Option<String>, Halt> {
        Ok(if let Record::With(text, _) = self.record(attempt)? { Some(text) } else { None })
    }

    /// `ruled_out` says which candidates were tried already.
    pub async fn relocate(
        &self,
        attempt: &Attempt<'_>,
        ruled_out: &(dyn Fn(&Element) -> bool + Sync),
    ) -> Result<Relocation, Halt> {
        let (page, masker, record) = (attempt.page()?, attempt.masker(), self.record(attempt)?);
        let mut candidates = match self.step.action.is_field(self.which) {
            true => page.survey_record(&attempt.render(self.step)?.action.targets()[0]).await?,
            false if self.was_plain() => page.survey_with_plain(&self.green.element.tag).await?,
            false => page.survey(self.kind()).await?,
        };
        let had_any = !candidates.is_empty();
        candidates.retain(|candidate| record.holds(candidate));
        if let Record::With(text, _) = &record
            && self.is_imagined
            && self.kind() != ElementKind::Text
        {
            candidates.retain(|candidate| self.is_wholly_of(text, &candidate.element));
        }
        if let (Record::With(text, _), true) = (&record, had_any && candidates.is_empty()) {
            return Ok(Relocation::Absent(Some(format!(
                "no record on the page is that of \"{}\"",
                masker.text(text)
            ))));
        }
        let elements: Vec<Element> =
            candidates.iter().map(|candidate| masker.apply(&candidate.element)).collect();
        let is_in_record = self.is_list()
            || self.step.action.is_field(self.which)
            || !matches!(record, Record::Any);
        let picked = pick(&self.green.element, &elements);

        let (mut scored, mut struck_out) = (Vec::new(), None);
        for ranked in rank(&self.green.element, &elements)
            .into_iter()
            .filter(|ranked| !ruled_out(&elements[ranked.index]))
        {
            let new = &elements[ranked.index];
            let merit = match self.kind() {
                ElementKind::Text => self.merit_as_value(new, is_in_record).and_then(|merit| {
                    merit
                        .and_then(|_| self.wraps_another_value(new, &elements))
                        .map_or(Ok(merit), Err)
                }),
                _ => self.merit_as_control(new, ranked.score, picked == Some(ranked.index)),
            };
            let has_label = self.is_read() || self.kind() == ElementKind::Field;
            let merit = merit.and_then(|merit| {
                merit
                    .filter(|_| has_label)
                    .and_then(|_| label_is_elsewhere(&self.green.element, new, &elements))
                    .map_or(Ok(merit), Err)
            });
            tracing::trace!(%new, new.class, new.heading, ranked.score, ?merit, "candidate");
            match merit {
                Ok(Some((bonus, is_sure))) => scored.push((
                    ranked.score + bonus - if new.hidden { 0.1 } else { 0.0 },
                    ranked.index,
                    is_sure,
                )),
                Err(reason) if ranked.score >= 0.3 && !new.hidden => {
                    struck_out = struck_out.or(Some(reason))
                }
                _ => {}
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let Some(&(score, best, is_sure)) = scored.first() else {
            return Ok(Relocation::Absent(struck_out));
        };
        let is_equivalent = |other: usize| {
            let (a, b) = (&elements[best], &elements[other]);
            let leads_alike = self.kind() == ElementKind::Press && a.leads_where(b);
            nested(a, b)
                || leads_alike
                || (b.hidden && !a.hidden)
                || (self.is_list() && candidates[best].is_in_list_with(&candidates[other]))
        };
        if let Some(&(other_score, other, _)) =
            scored[1..].iter().find(|(_, other, _)| !is_equivalent(*other))
        {
            let (a, b) = (&elements[best], &elements[other]);
            let are_both_harmful =
                self.kind() == ElementKind::Press && a.does().is_harmful() && b.does().is_harmful();
            if are_both_harmful {
                return Ok(Relocation::Unsafe(format!(
                    "both {a} and {b} could be meant, and a wrong guess cannot be undone: narrow the target by hand"
                )));
            }
            let is_same_submit = !a.form.is_empty()
                && (&a.form, &a.name, &a.field_name, &a.record)
                    == (&b.form, &b.name, &b.field_name, &b.record);
            if score - other_score < LEAD && !(is_same_submit && self.kind() == ElementKind::Press)
            {
                return Ok(Relocation::Absent(Some(format!("{a} and {b} are equally likely"))));
            }
        }
        Ok(Relocation::Found(Box::new(Choice {
            element: elements[best].clone(),
            candidate: candidates.swap_remove(best),
            is_sure,
        })))
    }

    /// With no green run, nothing says that the record of "report" was ever "report final".
    fn is_wholly_of(&self, text: &str, element: &Element) -> bool {
        let rest = |piece: &String| {
            let (piece, text) = (fold(piece), fold(text));
            let (before, after) = piece.split_once(&text)?;
            let is_cut =
                before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
            (!is_cut).then(|| format!("{before} {after}"))
        };
        // "1042" is still the key in "Order 1042".
        let is_key = text.contains(|c: char| c.is_ascii_digit()) && !element.does().is_harmful();
        let meant = Sense::of(&self.green.element.words());
        let mut pieces = element.record.iter().filter_map(rest);
        pieces.any(|rest| is_key || !rest.contains(char::is_alphanumeric))
            || [&element.name, &element.text].into_iter().filter_map(rest).any(|rest| {
                !rest.contains(char::is_numeric) && !Sense::of(&rest).adds_subject_to(&meant)
            })
    }

    /// A bare wrapper is whatever its content is.
    fn wraps_another_value(&self, new: &Element, all: &[Element]) -> Option<String> {
        let mut same =
            all.iter().filter(|it| self.is_read() && it.text == new.text && nested(it, new));
        let reason = same.find_map(|it| other_value(&self.green.element, it))?;
        Some(format!("{new} is not the value that was read: {reason}"))
    }

    /// The step with a target for the choice that keeps the old one's meaning.
    pub async fn retarget(
        &self,
        attempt: &Attempt<'_>,
        choice: &Choice,
    ) -> Result<Option<Step>, Halt> {
        let (record, old) = (self.record(attempt)?, &self.step.action.targets()[self.which]);
        let mut brief = Brief {
            by_words: !self.is_read(),
            // Words that have nothing of the old ones may depend on the record's state.
            by_address: choice.element.leads_where(&self.green.element)
                && relation(&self.green.element.words(), &choice.element.words()) < Relation::Akin,
            all: self.is_list(),
            old_css: match &old.by {
                Locator::Css { css } if *old == Target::new(old.by.clone()) => Some(css.clone()),
                _ => None,
            },
            values: attempt.input_values(),
            ..Brief::default()
        };
        match record {
            Record::With(text, _) => brief.record_text = Some(text),
            Record::At(_) => brief.by_place = true,
            Record::Any if self.step.action.is_field(self.which) => {
                brief.list = attempt.render(self.step)?.action.targets().into_iter().next()
            }
            Record::Any => {}
        }
        let scope = old
            .chain()
            .filter_map(|link| link.has_text.clone())
            .find(|text| attempt.fill(text).ok() == brief.record_text);
        for target in attempt.page()?.targets_for(&choice.candidate, &brief).await? {
            let mut general = generalize(attempt, &target);
            // The author's own template is kept, filters and all.
            let mut link = Some(&mut general);
            while let Some(target) = link {
                target.has_text = target.has_text.take().map(|text| {
                    scope
                        .clone()
                        .filter(|scope| attempt.fill(scope).ok() == attempt.fill(&text).ok())
                        .unwrap_or(text)
                });
                link = target.within.as_deref_mut();
            }
            let mut step = self.step.clone();
            *step.action.targets_mut()[self.which] = general.clone();
            let renders_back = attempt.render(&step).is_ok_and(|step| {
                fold(&step.action.targets()[self.which].to_string()) == fold(&target.to_string())
            });
            // A read that finds its element by the value under test would always find it.
            let selects_by_value = self.is_read()
                && !general.names().is_subset(&old.names())
                && brief.record_text.is_none();
            if renders_back && general.names().is_superset(&old.names()) && !selects_by_value {
                return Ok(Some(step));
            }
        }
        Ok(None)
    }
}

/// The target with the inputs' names in place of their values.
pub fn generalize(attempt: &Attempt, target: &Target) -> Target {
    let (masker, mut general) = (attempt.masker(), target.clone());
    for (text, syntax) in general.templates() {
        // A class may be spelled like an input by chance.
        let is_code = syntax == crate::skill::Syntax::Css && !text.contains('"');
        *text = if is_code { text.clone() } else { masker.text(text) };
    }
    if let Locator::Testid { .. } = target.by {
        general.by = target.by.clone();
    }
    general
}

impl Record {
    fn holds(&self, candidate: &Candidate) -> bool {
        let element = &candidate.element;
        match self {
            Self::Any => true,
            Self::At(place) => candidate.place == *place,
            Self::With(text, true) if !element.record.is_empty() => {
                element.record.iter().any(|piece| fold(piece) == fold(text))
            }
            Self::With(text, _) => element
                .record
                .iter()
                .chain([&element.name, &element.text])
                .any(|piece| fold(piece).contains(&fold(text))),
        }
    }
}
