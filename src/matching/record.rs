//! Which row, item or card of a list a step is about.

use super::lexicon::Topic;
use super::words::{Words, phrase, reads_the_same};
use super::{Purpose, Reason, Wanted};
use crate::run::{Element, ElementSnapshot, Sibling};
use crate::skill::Target;
use crate::text::fold;

#[derive(Clone, Debug, PartialEq)]
pub enum Record {
    Any,
    With {
        /// As the step or the green run has it.
        template: String,
        text: String,
        /// It was a whole piece of the green record, so "report" is not "report final".
        is_whole: bool,
        /// The target names it, or it is an input. Otherwise it only stood beside the element.
        is_meant: bool,
    },
    /// Counted from 1.
    At(usize),
    Last,
}

impl Record {
    pub(super) fn of(
        target: &Target,
        green: &ElementSnapshot,
        purpose: Purpose,
        fill: &dyn Fn(&str) -> String,
    ) -> Self {
        let old = &green.element;
        let is_label = |text: &str| old.label().is_some_and(|label| reads_the_same(label, text));
        let is_in_record =
            |text: &str| old.record.iter().any(|piece| fold(piece).contains(&fold(text)));
        let mut scopes = target.chain().filter_map(|link| link.held_text().cloned());
        let scoped =
            scopes.find(|text| text.contains("{{") || is_in_record(text) && !is_label(text));
        // An input in a selector need not be in the page's text.
        let named = target.names().into_iter().map(|name| format!("{{{{ {name} }}}}")).find(|it| {
            old.tag.is_empty() || is_in_record(it) || old.name.contains(it) || old.text.contains(it)
        });
        let place = target.chain().find_map(Target::place).filter(|_| {
            green.twins > 0
                || target.chain().any(|link| link.nth.is_some()) && !old.record.is_empty()
        });
        // The selector may count columns, where the green run counted records.
        let place = place.map(|stated| if old.place > 0 { old.place } else { stated });
        let is_last = target.chain().any(|link| link.nth == Some(-1));
        // A list of one has no twins to be told from, and may still lose its record to another.
        let is_about_record = matches!(purpose, Purpose::Press | Purpose::Choice | Purpose::Value);
        let own = green.record_key.as_ref().or(old.record_name()).filter(|key| {
            is_about_record
                && (purpose == Purpose::Press || !is_label(key))
                && !old.says().iter().any(|said| said == key)
                && (place.is_none() && !is_last
                    || key.contains("{{")
                    || Topic::Harm.is_in(old.words()))
        });
        let own = Some(&old.text)
            .filter(|_| {
                purpose == Purpose::Press && place.is_none() && names_its_record(target, old)
            })
            .or(own);
        let lone = old
            .record
            .iter()
            .find(|piece| piece.starts_with("{{") && purpose == Purpose::Press && place.is_none());
        let is_named = scoped.is_some() || named.is_some();
        match (scoped.or(named).or(own.or(lone).cloned()), place) {
            (Some(template), _) => {
                let is_whole = old.record.iter().any(|piece| fold(piece) == fold(&template))
                    || old.tag.is_empty() && !template.contains("unique");
                let is_meant = is_named || template.contains("{{") || green.twins > 0;
                Self::With { text: fill(&template), template, is_whole, is_meant }
            }
            (None, _) if is_last => Self::Last,
            (None, Some(place))
                if is_about_record && (!is_label(&old.caption) || old.xpath.contains("/tr[")) =>
            {
                Self::At(place)
            }
            _ => Self::Any,
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::With { text, .. } = self { Some(text) } else { None }
    }

    /// Whether it is a link that says the record's name.
    pub fn is_named_by(&self, link: &Element) -> bool {
        !link.href.is_empty() && self.text().is_some_and(|text| has_words(link.words(), text))
    }

    pub fn holds(&self, element: &Element) -> bool {
        let pieces = || element.unmasked.iter();
        match self {
            Self::Any => true,
            Self::At(place) => element.place == *place,
            Self::Last => !element.has_later_peers,
            // A card may have nothing but its title to show that it is one.
            Self::With { template, .. }
                if element.record.is_empty() && fold(&element.heading) == fold(template) =>
            {
                true
            }
            Self::With { text, template, is_whole: true, .. }
                if !element.record.is_empty() && !template.contains("unique") =>
            {
                // "1042" is still the key in "1042 for Ann", and "db1" in "Server db1", but not in "db1 replica".
                let is_number = text.matches(char::is_numeric).count() >= 3
                    || !text.contains(char::is_alphabetic);
                let is_in = |piece: &String| {
                    let words: Vec<&str> = piece.split_whitespace().collect();
                    let mut runs = words.windows(text.split_whitespace().count().max(1)).rev();
                    let is_it = |run: &[&str]| reads_the_same(&run.join(" "), text);
                    match is_number {
                        true => runs.any(is_it),
                        false => text.contains(char::is_numeric) && runs.next().is_some_and(is_it),
                    }
                };
                pieces().any(|it| reads_the_same(it, text) || is_in(it))
            }
            Self::With { text, is_whole: true, .. } => pieces().any(|it| has_words(it, text)),
            Self::With { text, .. } => pieces().any(|it| fold(it).contains(&fold(text))),
        }
    }
}

/// Whether its record has the old one's name only inside a longer text, or is built as the old one
/// was and has new words where that may have had its name.
pub(super) fn may_be_renamed(wanted: &Wanted, now: &Element) -> bool {
    let old = wanted.element();
    let may_be_name = |piece: &String| match &wanted.record {
        Record::With { template, is_meant: true, .. } => piece == template,
        Record::With { template, .. } if *template == old.text => false,
        Record::With { .. } | Record::Any => piece.contains(char::is_alphabetic),
        Record::At(_) | Record::Last => false,
    };
    let is_new = |piece: &String| !old.record.iter().any(|it| reads_the_same(it, piece));
    let is_only_mentioned = matches!(&wanted.record, Record::With { template, is_whole: true, is_meant: true, .. }
        if now.is_item() && !template.contains("unique") && !now.record.iter().chain([&now.text]).any(|it| reads_the_same(it, template)));
    let has_new_name = old.record.len() == now.record.len()
        && old.record.iter().zip(&now.record).any(|(then, now)| may_be_name(then) && is_new(now));
    old.is_item() && (is_only_mentioned || has_new_name)
}

/// Whether it is a link at the head of its record, with only counts beside it or with its own
/// number in its address. Whatever else stands there, such as an age, may change.
fn names_its_record(target: &Target, link: &Element) -> bool {
    let Some((first, rest)) = link.record.split_first() else { return false };
    let has_only_counts = *target == Target::new(target.by.clone())
        && !rest.iter().any(|it| it.contains(char::is_alphabetic));
    let is_its_id = first.contains(char::is_numeric) && has_words(&link.href, first);
    *first == link.text
        && !link.href.is_empty()
        && !target.is_blind_to_words()
        && (has_only_counts || is_its_id)
}

fn has_words(piece: &str, text: &str) -> bool {
    phrase(piece).contains(&phrase(text))
}

fn is_retitled_tile(wanted: &Wanted, title: &str, now: &Element) -> bool {
    let is_akin = |it: &String| Words::of_text(title).extends_or_shortens(&Words::of_text(it));
    let was_there = |it: &String| {
        let mut titles = wanted.green.siblings.iter().flat_map(|it| [&it.caption, &it.heading]);
        titles.any(|title| reads_the_same(title, it))
    };
    wanted.purpose == Purpose::Value
        && !title.contains("{{")
        && wanted.element().is_in_tile()
        && now.is_in_tile()
        && now.record.iter().any(|it| is_akin(it) && !was_there(it))
}

pub(super) fn other_record(wanted: &Wanted, now: &Element, _: &[Sibling]) -> Option<Reason> {
    let key = match &wanted.record {
        // A control that has left its list is in no other record. It has to do the same.
        Record::With { is_meant: false, .. }
            if wanted.purpose == Purpose::Press && !now.is_item() =>
        {
            return None;
        }
        _ if wanted.is_on_record_page && wanted.purpose == Purpose::Value => return None,
        // A table of one row may have become a list of labels and values. It is asked about.
        Record::With { is_meant: false, .. }
            if wanted.purpose == Purpose::Value
                && now.record.len() == 2
                && wanted
                    .element()
                    .label()
                    .is_some_and(|it| reads_the_same(it, &now.record[0])) =>
        {
            return None;
        }
        // A tile's title is a label, which may be reworded.
        Record::With { template, .. } if is_retitled_tile(wanted, template, now) => return None,
        Record::With { template, .. } => template.clone(),
        Record::At(place) => format!("number {place}"),
        Record::Last => "the last item".into(),
        Record::Any => return None,
    };
    // What stands alone is the first and the last of its kind.
    let has_left_its_list = matches!(wanted.record, Record::At(_) | Record::Last)
        && wanted.wrote
        && wanted.element().is_item()
        && !now.is_item();
    (!wanted.record.holds(now) || has_left_its_list).then_some(Reason::OtherRecord(key))
}
