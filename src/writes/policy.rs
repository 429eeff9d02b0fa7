//! What one step may send. Each request is held until this has seen it.

use super::{Diff, Leeway, RequestPrint, Verdict, compare, is_part_of};

#[derive(Clone, Debug, Default)]
pub struct WritePolicy {
    pub trust: Trust,
    pub reads: Reads,
    /// It may be a pager, so a read that names a page by some value goes out too.
    pub may_page: bool,
    /// What the step sent when green: its writes, or else its reads.
    pub own: Vec<RequestPrint>,
    /// The green run's other writes that it may send as they were: those that the page sent
    /// unasked, and those of the steps around it that have not gone out.
    pub expected: Vec<RequestPrint>,
    /// The data that this run's pages have fetched by themselves, and so may fetch again at any time.
    pub polls: Vec<RequestPrint>,
    /// The green writes that it may send a part of.
    pub forms: Vec<RequestPrint>,
    pub approved: Vec<RequestPrint>,
    /// What the same patch sent when it was proved with other inputs, which give other values.
    pub proved: Vec<RequestPrint>,
    /// This run's writes so far.
    pub earlier: Vec<RequestPrint>,
    /// The green writes of the steps that were left out.
    pub merged: Vec<RequestPrint>,
    /// Its control is in a record that this run made.
    pub ids_are_own: bool,
    /// The values of the boxes that were ticked in such records.
    pub own_ids: Vec<String>,
    /// Its control says the same, though something before it is in doubt.
    pub allows_blanks: bool,
    /// It leads only to pages that the skill means, which may send what they like as they load.
    pub trusts_pages: bool,
    /// One of `own` or `approved` has gone out.
    pub is_proved: bool,
    /// The places of those of `own` that have gone out.
    pub spent: Vec<usize>,
    /// What has gone out says enough of the control for any read to follow, as a list's refresh does.
    pub may_read_on: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Trust {
    /// Only the very requests that are listed.
    #[default]
    SameRequest,
    /// Its control says the same, so anything by the method and operation of one of its own.
    SameOperation,
    /// Its control says the same, and no green run has shown what that sends.
    Anything,
}

/// A `GET` can change something too, so a control in doubt gets only those that are known.
#[derive(Clone, Debug, Default)]
pub enum Reads {
    #[default]
    Any,
    Only(Vec<RequestPrint>),
}

impl WritePolicy {
    /// An error holds the request back.
    pub fn admit(&mut self, held: &RequestPrint) -> Result<(), Diff> {
        let leeway = Leeway {
            earlier: &self.earlier,
            merged: &self.merged,
            ids_are_own: self.ids_are_own,
            own_ids: &self.own_ids,
            allows_blanks: self.allows_blanks,
        };
        let is_it =
            |green: &RequestPrint| !matches!(compare(green, held, leeway), Verdict::Changed(_));
        // A write goes out as often as it did when green.
        let is_left = |place: &usize| held.is_read || !self.spent.contains(place);
        let own = (0..self.own.len()).filter(is_left).find(|place| is_it(&self.own[*place]));
        let is_approved = self.approved.iter().any(is_it);
        if own.is_some() || is_approved {
            self.spent.extend(own);
            self.is_proved = true;
            self.may_read_on |= is_approved || !held.is_read;
            return Ok(());
        }
        let is_admitted = match (&self.reads, self.trust) {
            (Reads::Only(known), _) if held.is_read => {
                self.may_read_on
                    || held.is_unasked
                    || self.may_page && held.values.keys().any(|name| !name.ends_with(':'))
                    || known.iter().any(is_it)
                    || self.polls.iter().any(|poll| poll.is_repeated_by(held))
            }
            _ if held.is_read || held.is_unasked && self.trusts_pages => true,
            (_, Trust::Anything) => true,
            (_, Trust::SameOperation) if self.own.iter().any(|own| is_as_safe(own, held)) => true,
            _ => {
                self.expected.iter().any(is_it)
                    || self.proved.iter().any(|proved| proved.goes_as(held))
                    || self.forms.iter().any(|green| is_part_of(green, held))
            }
        };
        if is_admitted {
            return Ok(());
        }
        Err(match self.nearest(held).map(|green| compare(green, held, leeway)) {
            Some(Verdict::Changed(diff)) => diff,
            Some(Verdict::Same) => Diff::Repeated,
            _ => Diff::Unexpected,
        })
    }

    /// The green request that a held one is best shown beside. A write that comes on top of the step's own has none.
    pub fn nearest(&self, held: &RequestPrint) -> Option<&RequestPrint> {
        let mut all = self.own.iter().chain(&self.expected);
        all.find(|green| green.goes_as(held))
            .or(self.own.last().filter(|_| !self.is_proved || held.is_read))
    }
}

/// The same operation, unless it empties or drops a field, has lost an input, or deletes the whole of which
/// the green one deleted a part.
fn is_as_safe(green: &RequestPrint, held: &RequestPrint) -> bool {
    let whole = format!("{}/", held.path.trim_end_matches('/'));
    let is_wider = green.path.strip_prefix(&whole).is_some_and(|part| !part.is_empty());
    let may_do_more = held.deletes() && is_wider
        || green.is_cut_short_by(held)
        || green.is_emptied_by(held)
        || green.is_misdirected_by(held);
    // A form's `_method` may become the real one, for the same record.
    let is_same_way = green.method == held.method || held.path.ends_with(&green.path);
    green.does_as(held) && is_same_way && !may_do_more
}
