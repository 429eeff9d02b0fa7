//! Whether a request is the one that a green run sent, and what a step may send.

mod answer;
mod body;
mod collectors;
mod headers;
mod policy;
mod print;
#[cfg(test)]
mod tests;
mod value;

use std::fmt;

pub use answer::reports_failure;
pub use body::{UNSEEN_BODY, is_write};
pub use collectors::is_collector;
pub use policy::{Reads, Trust, WritePolicy};
pub use print::{Observer, RequestPrint};
use value::Value;
pub use value::ids_in;

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Same,
    /// It is the same as one that the page sent unasked.
    Background,
    Changed(Diff),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Diff {
    /// The green run sent nothing to hold it against.
    Unexpected,
    /// It has gone out as often as it did when green.
    Repeated,
    Operation,
    Address,
    /// The green run's was stored without its values.
    NoValues,
    /// The fields that were added, that are gone, or that have another value.
    Fields(Vec<String>),
}

/// What this run knows that may excuse a difference.
#[derive(Clone, Copy, Default)]
pub struct Leeway<'a> {
    /// This run's writes so far, which may have taken the first half of a form.
    pub earlier: &'a [RequestPrint],
    /// The green writes of steps that are gone, whose fields may now come with a later one.
    pub merged: &'a [RequestPrint],
    /// The control is in a record that this run made, so its ids are new in each run.
    pub ids_are_own: bool,
    /// The values of the boxes that were ticked in such records.
    pub own_ids: &'a [String],
    /// The control says the same, so a field that is new and empty is one that its form has gained.
    pub allows_blanks: bool,
}

pub fn compare(green: &RequestPrint, held: &RequestPrint, leeway: Leeway) -> Verdict {
    if !green.does_as(held) {
        return Verdict::Changed(Diff::Operation);
    }
    if green.path != held.path {
        return Verdict::Changed(Diff::Address);
    }
    if green.lacks_values() {
        return Verdict::Changed(Diff::NoValues);
    }
    let went_earlier =
        |name: &str| leeway.earlier.iter().any(|sent| green.agrees_on(name, sent, leeway));
    let is_gone = |(name, value): &(&String, &Value)| {
        !held.values.contains_key(*name) && !value.is_noise() && !went_earlier(name)
    };
    let gone = green.values.iter().filter(is_gone).map(|(name, _)| name.clone());
    let changed: Vec<String> = green.strangers_in(held, leeway).chain(gone).collect();
    match changed.is_empty() {
        true if green.is_unasked => Verdict::Background,
        true => Verdict::Same,
        false => Verdict::Changed(Diff::Fields(changed)),
    }
}

/// Whether `part` is one page of a form that was split: it sends some of the green write's fields
/// with their values, and nothing else, to an address that shares a name with the green one. At the
/// same address it could be the whole form less a field, and with every field another job.
pub fn is_part_of(green: &RequestPrint, part: &RequestPrint) -> bool {
    let count = |it: &RequestPrint| {
        let is_field = |name: &str| !name.starts_with('/') && !name.ends_with(':');
        it.values.iter().filter(|(name, value)| !value.is_noise() && is_field(name)).count()
    };
    let names = |it: &RequestPrint| -> Vec<String> {
        let names = it.path.split(|c: char| !c.is_alphabetic());
        names.filter(|name| name.len() > 1 && *name != "api").map(str::to_owned).collect()
    };
    green.does_as(part)
        && green.path != part.path
        && green.path.split('/').next() == part.path.split('/').next()
        && names(green).iter().any(|name| names(part).contains(name))
        && (1..count(green)).contains(&count(part))
        && green.strangers_in(part, Leeway::default()).all(|name| name.starts_with('/'))
}

/// Whether `whole` has every field of the green write, as when two forms have become one.
pub fn is_merged_into(green: &RequestPrint, whole: &RequestPrint) -> bool {
    let mut fields = green
        .values
        .iter()
        .filter(|(name, value)| !value.is_noise() && !name.ends_with(':'))
        .peekable();
    fields.peek().is_some()
        && fields.all(|(name, _)| green.agrees_on(name, whole, Leeway::default()))
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unexpected => f.write_str("the last passing run sent no such request"),
            Self::Repeated => f.write_str("it has been sent as often as in the last passing run"),
            Self::Operation => f.write_str("its method or operation is not the same"),
            Self::Address => f.write_str("its address is not the same"),
            Self::NoValues => f.write_str("the values of the earlier request were not recorded"),
            Self::Fields(names) => {
                let place = |name: &String| match name.as_str() {
                    "" => "the body".to_owned(),
                    name if name.starts_with('/') => "the record in the address".to_owned(),
                    name if name.ends_with(':') => {
                        format!("the header `{}`", name.trim_end_matches(':'))
                    }
                    name => format!("`{name}`"),
                };
                let places: Vec<String> = names.iter().take(5).map(place).collect();
                write!(f, "it differs in {}", places.join(", "))
            }
        }
    }
}
