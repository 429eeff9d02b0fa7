//! Which controls are worth a try at bringing a step's element up, and in which order.

use std::collections::HashMap;

use super::openers::Reach;
use crate::browser::Candidate;
use crate::heal::guarded_step::may_visit;
use crate::matching::{Purpose, Topic, Wanted, Words, reads_the_same};
use crate::run::{Element, Sibling};
use crate::text::fold;

/// So many controls with no words and the same classes are tried before the rest.
const MOST_NAMELESS_ALIKE: usize = 2;

pub(super) struct Clues<'a> {
    pub wanted: &'a Wanted,
    /// The words that a control which leads to the element might have.
    pub meant: Words,
    /// That of the page's address.
    pub path: &'a str,
    /// What the step before was to bring up has to come of that step, or its control may be dead.
    pub has_to_follow: bool,
    /// By the step before.
    pub hovered: Option<&'a Element>,
    /// By the step before.
    pub filled: Option<&'a Element>,
    /// The control of a record on this page that the step before used.
    pub opened: Option<&'a Element>,
    /// What this step and those after it used when green.
    pub later: Vec<&'a Element>,
    pub leads_to_a_write: bool,
    /// Those that the green run saw beside its own.
    pub controls: Vec<&'a Sibling>,
}

impl Clues<'_> {
    pub fn is_worth_a_try(&self, control: &Element, reach: Reach) -> bool {
        let is_in_reach = self.wanted.record.text().is_none_or(|text| {
            !control.is_item()
                || control.unmasked.iter().any(|piece| fold(piece).contains(&fold(text)))
        });
        let shares_a_word = || {
            Words::of_text(self.wanted.element().words()).overlap(&Words::of_text(control.words()))
                > 0.0
        };
        !control.hidden
            && is_in_reach
            && !self.opened.is_some_and(|it| {
                control.is_in_other_records
                    && it.record != control.record
                    && it.words() == control.words()
            })
            && !self.wanted.cannot_choose(control)
            && !control.leaves_the_site()
            && !Topic::Aside.is_in(control.words())
            && match reach {
                Reach::Declared => {
                    control.opens || self.hovered.is_some_and(|it| it.xpath == control.xpath)
                }
                Reach::Akin => {
                    control.is_button
                        && !control.submits
                        && (self.may_be_tried(control) && shares_a_word()
                            || self.may_open_its_form(control))
                }
                _ => self.may_be_tried(control),
            }
    }

    fn may_be_tried(&self, control: &Element) -> bool {
        let (words, has_record) = (control.words(), self.wanted.record.text().is_some());
        !self.later.iter().any(|own| reads_the_same(own.words(), words))
            && !Topic::Back.is_in(words)
            && !Topic::Close.is_in(words)
            // A record's action may have moved behind another of its own.
            && (!self.was_there(control) || has_record && control.is_item())
            && (!control.is_choice() || self.leads_to_a_write && self.wanted.is_selected_by(control))
            && (!self.has_to_follow || control.followed_press != Some(false))
            && (!control.is_item() || has_record || self.wanted.purpose != Purpose::Press)
    }

    /// A form that has moved into a dialog is often opened by the words that send it.
    fn may_open_its_form(&self, control: &Element) -> bool {
        let sent_it = |own: &&Element| own.submits && own.shares_form_with(self.wanted.element());
        let has_its_words = |own: &&Element| reads_the_same(own.words(), control.words());
        control.form.is_empty()
            && !control.is_item()
            && self.filled.is_none()
            && self.later.iter().any(|own| sent_it(own) && has_its_words(own))
    }

    fn was_there(&self, control: &Element) -> bool {
        self.controls
            .iter()
            .any(|old| reads_the_same(&old.name, control.words()) && old.href == control.href)
    }

    fn is_akin(&self, control: &Element) -> bool {
        self.meant.containment(&Words::of_text(control.words())) > 0.0
    }

    /// The page of the step's record, or a part of this page, may have taken the element over.
    fn is_below(&self, link: &Element) -> bool {
        let here = format!("{}/", self.path.trim_end_matches('/'));
        let rest = link.href.strip_prefix(&here).filter(|_| here != "/" && !link.is_item());
        rest.is_some_and(|rest| !rest.contains(char::is_numeric))
            || self.wanted.record.is_named_by(link)
    }

    pub fn is_new_section(&self, link: &Element) -> bool {
        self.controls.iter().any(|it| !it.href.is_empty())
            && self.controls.iter().all(|old| old.href != link.href)
            && is_elsewhere(link)
            && may_visit(link)
            && link.href != self.path
    }

    /// A link is followed only where something speaks for it, or its `GET` will be held.
    pub fn may_follow(&self, link: &Element) -> bool {
        let names_record =
            self.wanted.record.text().is_some_and(|it| reads_the_same(it, link.words()));
        let is_promising = self.is_akin(link)
            || link.opens
            || link.href.contains('?')
            || link.leads_above(self.wanted.element());
        !is_elsewhere(link)
            || leads_on(link)
            || self.is_below(link) && (!may_visit(link) || names_record)
            || may_visit(link) && is_promising
    }

    /// The likeliest first.
    pub fn rank(&self, controls: &mut [(Element, Candidate)]) {
        controls.sort_by_key(|(it, _)| it.distance_to(self.wanted.element()));
        // A chart's toolbar is not to use up the tries.
        let mut nameless = HashMap::<String, usize>::new();
        let is_surplus = |it: &&Element| {
            let count = nameless.entry(it.class.clone()).or_default();
            *count += usize::from(it.words().is_empty());
            it.words().is_empty() && *count > MOST_NAMELESS_ALIKE
        };
        let surplus: Vec<String> =
            controls.iter().map(|it| &it.0).filter(is_surplus).map(|it| it.xpath.clone()).collect();
        controls.sort_by_key(|(it, _)| {
            (
                !self.filled.is_some_and(|field| field.shares_form_with(it)),
                !self.is_akin(it),
                surplus.contains(&it.xpath),
                self.was_there(it),
                it.followed_press != Some(true),
                !Topic::Decline.is_in(it.words()),
                !self.is_below(it),
                is_elsewhere(it) && !it.is_button,
                !leads_on(it),
            )
        });
    }
}

/// Whether it seems to lead on to the next page, rather than to open something on this one.
pub(super) fn leads_on(control: &Element) -> bool {
    let sounds_so = [Topic::Onward, Topic::Decline].iter().any(|it| it.is_in(control.words()));
    !control.opens && (control.submits || sounds_so)
}

fn is_elsewhere(link: &Element) -> bool {
    !link.href.is_empty() && !link.href.contains('#')
}
