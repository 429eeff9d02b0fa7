//! Gives an element a target that lasts, and that keeps the old one's meaning.

use super::query::{Choice, Query};
use crate::browser::{Brief, Candidate};
use crate::matching::{Purpose, Record, Words, reads_the_same};
use crate::replay::{Attempt, generalize, renders_as};
use crate::run::{Element, Halt};
use crate::skill::{Action, Locator, Step, Target};
use crate::text::fold;

/// The step with a new target for the choice.
pub async fn retargeted(
    attempt: &Attempt<'_>,
    query: &Query,
    choice: &Choice,
) -> Result<Option<Step>, Halt> {
    let (wanted, old) = (&query.wanted, &query.step.action.targets()[query.which]);
    let is_read = wanted.purpose.is_read();
    let (before, now) =
        (Words::of_text(wanted.element().words()), Words::of_text(choice.element.words()));
    let label = wanted.element().label().filter(|label| choice.element.is_labelled(label));
    let mut rendered = attempt.render(&query.step)?.action.targets();
    let mut brief = Brief {
        // A wait that named no words is not to depend on them.
        by_words: !is_read
            && (wanted.purpose != Purpose::Message
                || !old.is_blind_to_words()
                || reads_the_same(&choice.element.text, &wanted.element().text)),
        // Words that have nothing of the old ones may depend on the record's state.
        by_address: choice.element.leads_where(wanted.element())
            && before.overlap(&now) == 0.0
            && choice.element.is_item(),
        all: wanted.purpose == Purpose::List && query.which == 0,
        count: wanted.green.matches,
        old: Some(rendered.remove(query.which)),
        label: label.filter(|_| choice.element.caption.is_empty()).map(str::to_owned),
        values: attempt.input_values(),
        ..Brief::default()
    };
    let is_outside_record = wanted.record.text().is_some() && !wanted.record.holds(&choice.element);
    match &wanted.record {
        Record::With { .. } if is_outside_record => {}
        Record::With { text, .. } => brief.record_text = Some(text.clone()),
        Record::At(_) | Record::Last => brief.by_place = true,
        Record::Any if query.is_field() => brief.list = rendered.into_iter().next(),
        Record::Any => {}
    }
    let mut targets = attempt.page()?.targets_for(&choice.candidate, &brief).await?;
    if let (Action::Wait(_), Some(old)) = (&query.step.action, &brief.old) {
        targets = as_strict_as(old, targets, &choice.candidate.element);
    }
    for mut target in targets {
        if wanted.record == Record::Last {
            target.nth = Some(-1);
        }
        let mut general = generalize(attempt, &target);
        // The author's own template is kept, filters and all.
        let mut link = Some(&mut general);
        while let Some(target) = link {
            if let (Record::With { template, text, .. }, Some(own)) =
                (&wanted.record, &mut target.has_text)
                && attempt.fill(own).is_ok_and(|own| own == *text)
            {
                own.clone_from(template);
            }
            link = target.within.as_deref_mut();
        }
        let mut step = query.step.clone();
        *step.action.targets_mut()[query.which] = general.clone();
        // A read that finds its element by the value under test would always find it.
        let selects_by_value =
            is_read && !general.names().is_subset(&old.names()) && brief.record_text.is_none();
        if general != *old
            && renders_as(attempt, &general, &target)
            && (is_outside_record || general.names().is_superset(&old.names()))
            && !selects_by_value
        {
            return Ok(Some(step));
        }
    }
    Ok(None)
}

/// For a wait. An element that is always there, such as a status line, would end it whatever it said.
fn as_strict_as(old: &Target, mut targets: Vec<Target>, element: &Element) -> Vec<Target> {
    if old.is_blind_to_words() {
        // A class or an attribute may have named a state, which only the words now show.
        if matches!(&old.by, Locator::Css { css } if css.contains(['.', '['])) && !element.is_item()
        {
            targets.sort_by_key(Target::is_blind_to_words);
        }
        return targets;
    }
    let held = old.held_text().filter(|it| fold(&element.text).contains(&fold(it)));
    let with_words = |target: Target| match target.is_blind_to_words() {
        true => held.map(|text| Target { has_text: Some(text.clone()), ..target }),
        false => Some(target),
    };
    targets.into_iter().filter_map(with_words).collect()
}

/// A target for a control that a new step uses. `record_text` keeps it with the step's own record.
pub async fn name(
    attempt: &Attempt<'_>,
    control: &Candidate,
    record_text: Option<&str>,
) -> Result<Option<Target>, Halt> {
    let element = &control.element;
    // A card that is hovered is the record itself, and its whole text would not last.
    let card = Some(&element.text).filter(|_| !element.clickable);
    let is_its = |text: &&str| {
        element.record.iter().chain(card).any(|piece| fold(piece).contains(&fold(text)))
    };
    let record_text = record_text.filter(is_its).map(str::to_owned);
    let by_words = card.is_none() || record_text.is_none();
    attempt.name(control, Brief { by_words, record_text, ..Brief::default() }).await
}
