//! How much speaks for a try at an element. This only orders the tries, and proves nothing.

use super::query::Query;
use crate::matching::{Purpose, Topic, Verdict, Wanted, Words, has_same_shape, reads_the_same};
use crate::run::Element;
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

impl Query {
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

    /// Whether a read of it would give what the contract expects.
    pub(super) fn could_pass(&self, element: &Element) -> Option<bool> {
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
    pub(super) fn grade(&self, new: &Element, likeness: f64, is_picked: bool) -> Option<Grade> {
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
                    || !new.opens
                        && (self.wanted.wrote && new.is_button && is_in_dialog
                            || self.wanted.may_be_sent_by(new))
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
                let is_akin =
                    Words::of_text(old.words()).extends_or_shortens(&Words::of_text(new.words()));
                (
                    keeps_key || is_picked,
                    likeness >= FAINT
                        || old.input_type == new.input_type
                        || is_now_native
                        || is_akin,
                )
            }
            Purpose::Value | Purpose::List => (
                keeps_key
                    || reads_the_same(old.bare_value(), new.bare_value())
                    || self.wanted.purpose == Purpose::Value
                        && new.keeps_label_of(old)
                        && !new.is_whole_record()
                        && new.keeps_section_of(old),
                has_same_shape(old.bare_value(), new.bare_value())
                    && old.is_whole_record() == new.is_whole_record()
                    && (likeness >= FAINT + 0.1
                        || is_picked
                        || self.wanted.record.text().is_some()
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
                        && !["svg", "canvas", "img"].contains(&&*old.tag)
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
    pub(super) fn merit(&self, new: &Element, list_length: usize, verdict: &Verdict) -> f64 {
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
            // A wrapper has the text of its content, and nothing to be named by.
            (
                new.tag == "div" && new.role == "generic" && new.code_words().trim().is_empty(),
                -0.15,
            ),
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
