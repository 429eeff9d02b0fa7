//! Whether an element is the one that a step meant. Words may rank and veto; only sameness gives
//! `Same`. Replay, the search, the gate and the model all ask here.

mod control;
mod lexicon;
pub mod likeness;
mod miss;
mod record;
#[cfg(test)]
mod tests;
mod value;
mod verdict;
mod wanted;
mod words;

pub use lexicon::Topic;
pub use miss::why_not;
pub use record::Record;
pub use value::has_same_shape;
pub use verdict::{Doubt, Reason, Verdict};
pub use wanted::{Purpose, Wanted};
pub use words::{Words, is_generated, reads_the_same};

use crate::run::{Arrival, Element, Sibling};

/// A rule that knows a candidate to be something else.
type Veto = fn(&Wanted, &Element, &[Sibling]) -> Option<Reason>;

/// What is left to say of one that no veto has struck out.
type Judge = fn(&Wanted, &Element) -> Verdict;

/// For an element that a patch would move a step to. `page` has the labels and headings around it.
pub fn compare(wanted: &Wanted, now: &Element, page: &[Sibling]) -> Verdict {
    let (vetoes, judge): (&[Veto], Judge) = match wanted.purpose {
        Purpose::Press | Purpose::Pager => (control::PRESS_VETOES, control::judge_press),
        Purpose::Field | Purpose::Choice => (control::FIELD_VETOES, control::judge_field),
        Purpose::Value | Purpose::List => (value::VALUE_VETOES, value::judge_value),
        Purpose::Message => (value::MESSAGE_VETOES, value::judge_message),
    };
    let common: [Veto; 2] = [record::other_record, was_there_before];
    let veto = common.iter().chain(vetoes).find_map(|veto| veto(wanted, now, page));
    veto.map_or_else(|| judge(wanted, now), Verdict::Different)
}

/// For the element that a step's own target matches. Its author chose the target, so this asks only
/// whether it has slid to something else.
pub fn compare_kept(wanted: &Wanted, now: &Element, page: &[Sibling]) -> Verdict {
    match wanted.purpose {
        _ if !wanted.is_seen || !wanted.target.is_blind_to_words() => Verdict::Same,
        Purpose::Message | Purpose::Pager => Verdict::Same,
        Purpose::Value | Purpose::List => {
            let has_labels = wanted.element().fixed_label().and(now.fixed_label()).is_some();
            let slid = value::other_label(wanted, now, page).filter(|_| has_labels);
            slid.map_or(Verdict::Same, Verdict::Different)
        }
        Purpose::Press | Purpose::Field | Purpose::Choice => control::judge_kept(wanted, now, page),
    }
}

/// Whether a page is the one that the green run came to, by its address or by its name.
pub fn is_same_page(green: &Arrival, now: &Arrival) -> bool {
    let is_named_alike = match green.heading.is_empty() {
        true => reads_the_same(&green.title, &now.title),
        false => reads_the_same(&green.heading, &now.heading),
    };
    is_named_alike || green.path == now.path && !green.path.contains('*')
}

/// Whether it has another word in one part of its address, as the same page of another region or
/// account does.
pub fn is_twin_path(green: &str, now: &str) -> bool {
    let [then, now] =
        [green, now].map(|it| it.trim_end_matches('/').split('/').collect::<Vec<_>>());
    let swapped: Vec<_> = then.iter().zip(&now).filter(|(then, now)| then != now).collect();
    then.len() == now.len()
        && then.last() == now.last()
        && matches!(swapped[..], [(then, now)] if ![then, now].iter().any(|it| it.contains(char::is_numeric)))
}

/// A link that was there before the search is not its result, nor a text that was there before the
/// click its answer.
fn was_there_before(wanted: &Wanted, now: &Element, _: &[Sibling]) -> Option<Reason> {
    let old = wanted.element();
    let (then, is_now) = match wanted.purpose {
        Purpose::Message => (old.followed_press, now.followed_press),
        Purpose::Press if old.is_button => return None,
        Purpose::Press | Purpose::Value | Purpose::List => (old.followed_value, now.followed_value),
        _ => return None,
    };
    // A short figure turns up anywhere by chance.
    let is_telling = now.text.chars().filter(|c| c.is_alphabetic()).count() >= 3;
    (then == Some(true) && is_now == Some(false) && is_telling).then_some(Reason::WasThereBefore)
}
