//! Moves a step to another element that shows.

use super::grading::Grade;
use super::naming::retargeted;
use super::pass::{Progress, Search};
use super::query::{Choice, Query};
use super::wording::Retargeting;
use crate::browser::{Patience, Survey};
use crate::heal::guarded_step::Outcome;
use crate::heal::patch::Planned;
use crate::matching::likeness::nested;
use crate::matching::{Purpose, Reason, reads_the_same};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Fingerprint, Halt, Trouble};
use crate::skill::{Action, ElementKind, Target};
use crate::text::clip;

/// How many elements in doubt are tried for one step.
const MOST_GUESSES: usize = 4;
/// A read sends nothing, and the contract can tell at once that it is wrong.
const MOST_READS: usize = 8;

pub fn key(choice: &Choice) -> String {
    format!("choose {} {}", choice.element.xpath, choice.element.words())
}

impl Search<'_> {
    pub(super) async fn retarget(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        base: &Planned,
        query: &mut Query,
        least: Grade,
    ) -> Result<Option<Progress>, Halt> {
        let mut choices = query.choices(attempt).await?;
        self.step.struck_out = self.step.struck_out.take().or(query.struck_out.take());
        choices.retain(|choice| !choice.element.hidden && self.is_open(cursor, &key(choice)));
        choices.retain(|choice| {
            choice.grade == Grade::Same || !self.is_another_steps_field(query, choice)
        });
        // A form's own button may be reworded into anything. Elsewhere, "Delete" is just another button.
        let is_unrelated =
            |it: &mut Choice| it.is_graver && it.grade == Grade::Possible && !it.element.submits;
        for graver in choices.extract_if(.., is_unrelated) {
            self.step.struck_out.get_or_insert(format!("{} {}", graver.element, Reason::Harmful));
        }
        if let Some(opened) = &self.step.opened {
            choices.retain(|choice| opened.news.contains(&key(choice)));
        }
        let guesses = self.step.guesses;
        let most = if query.wanted.purpose.is_read() { MOST_READS } else { MOST_GUESSES };
        let mut unnamed = None::<&Element>;
        for choice in choices
            .iter()
            .filter(|it| it.grade <= least && (it.grade == Grade::Same || guesses < most))
        {
            // If the right element has no lasting name, only its wrapper or its content may stand in.
            let is_beyond_its_record = |right: &Element| {
                query.wanted.purpose == Purpose::List && right.record != choice.element.record
            };
            if unnamed
                .is_some_and(|right| !nested(right, &choice.element) || is_beyond_its_record(right))
            {
                continue;
            }
            self.begin_try(cursor, &key(choice));
            self.step.guesses += usize::from(choice.grade != Grade::Same);
            if self.is_open_already(attempt, cursor, choice).await {
                return Ok(Some(Progress::Done));
            }
            let Some(step) = retargeted(attempt, query, choice).await? else {
                self.step.struck_out = Some(format!(
                    "{} looks right, but no stable selector matches it and nothing else",
                    choice.element
                ));
                unnamed = Some(&choice.element);
                continue;
            };
            let is_rival = |other: &&Choice| {
                key(other) != key(choice)
                    && !nested(&other.element, &choice.element)
                    && !other.candidate.is_in_list_with(&choice.candidate)
            };
            let rival = choices.iter().filter(is_rival).map(|other| other.grade).min();
            if rival.is_some_and(|rival| rival == Grade::Same || choice.grade > Grade::Same)
                || choice.grade == Grade::Possible
            {
                self.guess(cursor, key(choice), query.wanted.purpose == Purpose::Press);
            }
            self.step.says_the_same = choice.grade == Grade::Same;
            self.step.has_its_words = choice.grade == Grade::Same
                || reads_the_same(query.wanted.element().words(), choice.element.words());
            self.step.is_blind_guess = query.is_blind_guess(choice);
            let [old, new] = [&query.step, &step].map(|it| it.action.targets().remove(query.which));
            let retargeting = Retargeting {
                old: &old,
                new: &new,
                was: query.wanted.is_seen.then(|| query.wanted.element()),
                is: &choice.element,
                output: step.action.output().filter(|_| query.wanted.purpose.is_read()),
            };
            let why = retargeting.explain();
            return Ok(Some(Progress::Try(Box::new(Planned { step, why, ..base.clone() }))));
        }
        Ok(None)
    }

    /// Whether a step has just set it, which had another field than this step when green.
    pub(super) fn is_another_steps_field(&self, query: &Query, choice: &Choice) -> bool {
        let mut setters = self
            .guard
            .taken
            .iter()
            .rev()
            .take_while(|it| it.origin.is_none() || it.step.action.sets_a_value());
        query.step.action.sets_a_value()
            && setters.any(|taken| {
                let then = self.guard.green_of(taken).and_then(Fingerprint::element);
                then.is_some_and(|it| it.xpath != query.wanted.element().xpath)
                    && taken.element.as_ref().is_some_and(|it| {
                        it.xpath == choice.element.xpath
                            && (&it.name, &it.field_name)
                                == (&choice.element.name, &choice.element.field_name)
                    })
            })
    }

    /// Such a field is mostly hidden, and has no fingerprint to tell it by.
    pub(super) async fn only_file_input(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        base: &Planned,
    ) -> Result<Option<Progress>, Halt> {
        let mut inputs = attempt.page()?.survey(&Survey::of(ElementKind::Press)).await?;
        inputs.retain(|it| it.element.input_type == "file");
        let ([input], true) = (&inputs[..], self.begin_try(cursor, "file input")) else {
            return Ok(None);
        };
        let (mut step, input) = (base.step.clone(), attempt.masker().element(&input.element));
        let old =
            std::mem::replace(step.action.targets_mut().remove(0), Target::css("input[type=file]"));
        let question = format!(
            "Step {} uploaded to {old}. May it use the page's only field for a file, {input}, near \"{}\"?",
            cursor.index + 1,
            clip(&input.neighbor_text, 80)
        );
        let why = "The file now goes to the page's only field for one.".into();
        let planned = Planned { step, why, ..base.clone() };
        self.try_if_approved(attempt, cursor, planned, question).await.map(Some)
    }

    pub(super) fn is_a_guessed_read(&self, planned: &Planned) -> bool {
        !self.step.says_the_same
            && matches!(&planned.step.action, Action::Read(read) if read.more.is_none() && read.fields.is_empty())
    }

    /// A guess whose value the contract rejects is no use, so the next is tried in the same pass.
    pub(super) async fn try_read(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        planned: &Planned,
        (which, patience): (usize, Patience),
    ) -> Result<Outcome, Halt> {
        let (mark, output) = (self.guard.mark(), planned.step.action.output().unwrap_or_default());
        let fault = match self.try_step(attempt, cursor, planned, patience).await {
            Ok(Outcome::Done) => {
                // A check may need the output of a later step.
                match attempt.first_broken_check_on(&cursor.skill.contract, output).await {
                    Ok(Some(it)) => format!("expected {}, but got {}", it.expected, it.actual),
                    _ => return Ok(Outcome::Done),
                }
            }
            Err(Halt::Site(Trouble::BadValue(fault))) => fault,
            other => return other,
        };
        attempt.abandon();
        self.guard.take_back(mark);
        let said = format!("with the closest match, the result is still wrong ({fault})");
        self.step.wrong_result.get_or_insert(said);
        Ok(Outcome::Broken(which, Trouble::Missing))
    }

    /// Whether the control in doubt that was just pressed left the page as it was and sent nothing,
    /// where the old one had an effect.
    pub(super) async fn did_nothing(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> bool {
        let had_effect = self.green(cursor).is_some_and(Fingerprint::had_effect);
        let Some(taken) = self.guard.taken.last().filter(|it| {
            had_effect && it.step.action.presses() && it.step.action.output().is_none()
        }) else {
            return false;
        };
        let is_inert = self.guard.was_unsure() && self.had_no_effect(attempt).await;
        if let Some(element) = taken.element.as_ref().filter(|_| is_inert) {
            self.step.struck_out =
                Some(format!("the closest match, {element}, does nothing when it is pressed"));
        }
        is_inert
    }
}
