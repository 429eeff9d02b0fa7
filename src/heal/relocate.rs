//! Stage 1: finds the element that a step meant, by what it is, where it sits and what it did. It
//! gives none rather than a doubtful one.

use super::identity::{lost_anchor, objection, same_anchor};
use super::likeness::{likeness, nested, pick, rank};
use crate::browser::{Brief, Candidate};
use crate::meaning::{Relation, Sense, relation};
use crate::replay::Attempt;
use crate::run::{Element, Fingerprint, Halt, Sighting};
use crate::skill::{Action, ElementKind, Locator, Step, Target, Wait};
use crate::text::fold;

/// How far ahead of the next candidate the best has to be.
const LEAD: f64 = 0.06;

/// One target of a step, and what is known of the element that it meant.
pub struct Sought<'a> {
    /// As written, with any targets before this one already mended.
    pub step: &'a Step,
    pub which: usize,
    pub fingerprint: Option<&'a Fingerprint>,
    pub green: Sighting,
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
        let seen = fingerprint.and_then(|green| green.sighting(which)).cloned();
        let is_imagined = seen.is_none();
        let green = seen.unwrap_or_else(|| Sighting::imagine(&original.action.targets()[which]));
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
        let key = self.green.record_key.clone().filter(|key| {
            !self.is_list() && (place.is_none() || key.contains("{{") || old.does().is_harmful())
        });
        let lone = old.record.iter().find(|piece| {
            piece.starts_with("{{") && self.kind() == ElementKind::Press && place.is_none()
        });
        let key = key.filter(|_| !self.is_read() || !old.has_caption() || old.record.len() > 2);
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
        let (page, stencil, record) = (attempt.page()?, attempt.stencil(), self.record(attempt)?);
        let mut candidates = match self.step.action.is_field(self.which) {
            true => page.survey_record(&attempt.render(self.step)?.action.targets()[0]).await?,
            false => page.survey(self.kind()).await?,
        };
        let had_any = !candidates.is_empty();
        candidates.retain(|candidate| record.holds(candidate));
        if let (Record::With(text, _), true) = (&record, had_any && candidates.is_empty()) {
            return Ok(Relocation::Absent(Some(format!(
                "no record on the page is that of \"{}\"",
                stencil.text(text)
            ))));
        }
        let elements: Vec<Element> =
            candidates.iter().map(|candidate| stencil.apply(&candidate.element)).collect();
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
                ElementKind::Text => self.merit_as_value(new, is_in_record),
                _ => self.merit_as_control(new, ranked.score, picked == Some(ranked.index)),
            };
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
            let leads_alike =
                self.kind() == ElementKind::Press && !a.href.is_empty() && a.href == b.href;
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

    /// What a control gains over its likeness, and whether it is sure. Nothing if there is no
    /// reason to think that it is the one.
    fn merit_as_control(
        &self,
        new: &Element,
        likeness: f64,
        is_picked: bool,
    ) -> Result<Option<(f64, bool)>, String> {
        let (old, kind) = (&self.green.element, self.kind());
        if self.is_imagined {
            return self.merit_by_target_alone(new);
        }
        if let Some(reason) = objection(&self.green, new, kind) {
            return Err(reason);
        }
        let related = relation(&old.words(), &new.words());
        let same = |old: &String, new: &String| !old.is_empty() && old == new;
        let keeps_key = old.shares_a_key_with(new) || same(&old.href, &new.href);
        let is_plausible = match (kind, related) {
            (_, Relation::Same) => true,
            (ElementKind::Press, Relation::Akin) => keeps_key || likeness >= 0.25,
            (ElementKind::Press, _) => {
                let only_leads_on = Sense::of(&new.words())
                    .is_plainly(&["next", "close", "decline", "back", "menu"]);
                // What the step did when green is checked afterwards, and a write before it is sent.
                let wrote = self.fingerprint.is_some_and(|green| !green.writes.is_empty());
                let arrived = self.fingerprint.is_some_and(|green| green.arrival.is_some());
                let is_same_forms = same(&old.form, &new.form) && new.is_button;
                let says_it_in_code =
                    Sense::of(&old.words()).known().relation(&Sense::of(&new.code_words()).known())
                        >= Relation::Akin;
                keeps_key
                    || !only_leads_on
                        && (is_picked
                            || says_it_in_code
                            || is_same_forms
                            || (wrote && new.is_button && likeness >= 0.35)
                            || (arrived && likeness >= 0.55))
            }
            _ => {
                let is_renamed = !old.field_name.is_empty()
                    && relation(&old.field_name, &new.field_name) != Relation::Same;
                let has_telling_type = same(&old.input_type, &new.input_type)
                    && matches!(new.input_type.as_str(), "password" | "search");
                let adds_a_meaning =
                    !Sense::of(&old.words()).known().includes(&Sense::of(&new.words()).known())
                        && !Sense::of(&new.words()).known().is_empty();
                same(&old.field_name, &new.field_name)
                    || same(&old.testid, &new.testid)
                    || has_telling_type
                    || (related == Relation::Akin && !(is_renamed && adds_a_meaning))
                    || (keeps_key && !is_renamed)
            }
        };
        let bonus = [
            (related == Relation::Same, 0.45),
            (related == Relation::Akin, 0.25),
            (keeps_key, 0.25),
            (same(&old.form, &new.form), 0.1),
            (same_anchor(&old.heading, &new.heading), 0.1),
        ];
        Ok(is_plausible.then(|| {
            (
                bonus.iter().filter(|(earned, _)| *earned).map(|(_, bonus)| bonus).sum(),
                related == Relation::Same
                    || same(&old.href, &new.href)
                    || kind != ElementKind::Press && same(&old.field_name, &new.field_name),
            )
        }))
    }

    /// With no green run, the target's own words have to be on the element, or in its names.
    fn merit_by_target_alone(&self, new: &Element) -> Result<Option<(f64, bool)>, String> {
        let old = &self.green.element;
        if let Some(reason) = objection(&self.green, new, self.kind()) {
            return Err(reason);
        }
        let (meant, related) = (Sense::of(&old.words()), relation(&old.words(), &new.words()));
        Ok(match related {
            Relation::Same => Some((0.6, true)),
            _ if Sense::of(&new.code_words()).includes(&meant) => Some((0.4, false)),
            Relation::Akin if self.kind() == ElementKind::Press => Some((0.25, false)),
            _ => None,
        })
    }

    fn merit_as_value(
        &self,
        new: &Element,
        is_in_record: bool,
    ) -> Result<Option<(f64, bool)>, String> {
        let old = &self.green.element;
        let awaits_words = matches!(&self.step.action, Action::Wait(Wait::Visible(target)) if !target.is_blind_to_words());
        if new.hidden && !self.is_read()
            || self.is_read()
                && new.tag.starts_with('h')
                && new.tag.len() == 2
                && new.record.is_empty()
                && !old.tag.starts_with('h')
        {
            return Ok(None);
        }
        if !self.is_read() {
            // What is waited for says that something happened, so it has to say the same.
            let says_the_same =
                same_anchor(&old.words(), &new.words()) || shape(&old.text) == shape(&new.text);
            let is_same_notice = old.role == new.role
                && new.role == "status"
                && !Sense::of(&new.text).is_bad_news(&Sense::of(&old.text));
            let is_same_thing = !awaits_words
                && old.shares_a_key_with(new)
                && !Sense::of(&new.text).is_bad_news(&Sense::of(&old.text));
            if !says_the_same && !is_same_thing && !is_same_notice {
                return Ok(None);
            }
            let anchor =
                old.text.contains("{{").then(|| lost_anchor(&self.green, new, true)).flatten();
            return anchor.map_or(Ok(Some((0.4, says_the_same))), |reason| {
                Err(format!("{new} is not what was waited for: {reason}"))
            });
        }
        let names = format!(
            "{} {} {}",
            new.code_words(),
            new.caption,
            if is_in_record { &new.ancestry } else { "" }
        );
        if self.is_imagined {
            let setting = format!("{names} {}", if self.is_list() { &new.heading } else { "" });
            let fits = Sense::of(&setting).includes(&Sense::of(&old.words()))
                && lost_anchor(&self.green, new, true).is_none();
            let is_item = !self.is_list() || !new.record.is_empty();
            return Ok(
                (fits && is_item).then_some((if old.tag == new.tag { 0.4 } else { 0.2 }, false))
            );
        }
        let has_same_shape = shape(&old.text) == shape(&new.text);
        let has_same_caption = old.has_caption() && same_anchor(&old.caption, &new.caption);
        let is_named_alike = Sense::of(&format!("{} {}", old.code_words(), old.caption))
            .relation(&Sense::of(&names))
            >= Relation::Akin;
        let is_whole_record = |element: &Element| {
            element.record.len() > 1
                && element.record.iter().all(|piece| element.text.contains(piece.as_str()))
        };
        let has_digits = |element: &Element| element.text.contains(|c: char| c.is_ascii_digit());
        let is_alike = has_digits(old) == has_digits(new)
            && if is_in_record { !new.record.is_empty() } else { likeness(old, new) >= 0.45 };
        if is_whole_record(old) != is_whole_record(new) && is_in_record
            || !(has_same_shape
                || has_same_caption
                || is_named_alike
                || old.shares_a_key_with(new)
                || is_alike)
        {
            return Ok(None);
        }
        if let Some(reason) = lost_anchor(&self.green, new, is_in_record) {
            return Err(format!("{new} is not the value that was read: {reason}"));
        }
        let is_item = self.is_list() && !new.record.is_empty();
        let bonus = [
            (is_item, 0.2),
            (has_same_caption, 0.4),
            (has_same_shape, 0.3),
            (is_named_alike, 0.15),
            (old.shares_a_key_with(new), 0.2),
        ];
        Ok(Some((
            bonus.iter().filter(|(earned, _)| *earned).map(|(_, bonus)| bonus).sum(),
            has_same_caption || has_same_shape,
        )))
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
            all: self.is_list(),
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
    let (stencil, mut general) = (attempt.stencil(), target.clone());
    for (text, syntax) in general.templates() {
        // A class may be spelled like an input by chance.
        let is_code = syntax == crate::skill::Syntax::Css && !text.contains('"');
        *text = if is_code { text.clone() } else { stencil.text(text) };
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

/// What a value looks like, whatever its numbers are.
fn shape(text: &str) -> String {
    let mut shape: Vec<char> = fold(text)
        .chars()
        .map(|c| if c.is_ascii_digit() || c == ',' || c == '.' { '9' } else { c })
        .collect();
    shape.dedup();
    shape.into_iter().collect()
}
