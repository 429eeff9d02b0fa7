//! An added step has brought the next one's element up: is it the real one, or a stand-in such as
//! cached figures, a demo or another account's?

use super::doubts::Awaits;
use super::{Guard, Taken};
use crate::heal::patch::Author;
use crate::heal::question::Question;
use crate::matching::{Purpose, Topic, Wanted, Words, reads_the_same};
use crate::replay::Attempt;
use crate::run::Element;

impl Guard<'_> {
    pub(super) async fn weigh_opener(
        &mut self,
        attempt: &Attempt<'_>,
        taken: &Taken,
        wanted: &Wanted,
        new: &Element,
    ) {
        let is_opener = |it: &&Taken| {
            it.origin.is_none()
                && !it.step.optional
                && it.step.action.presses()
                && !it.has_written(attempt)
        };
        let added = self.taken.last().filter(|_| self.author == Author::Search).filter(is_opener);
        // A tab, a link of the site's and a record's own control say where they lead.
        let is_plain = |it: &&Element| it.role != "tab" && !it.is_in_navigation && !it.is_item();
        let Some(opener) = added.and_then(|it| it.element.as_ref()).filter(is_plain) else {
            return;
        };
        let (old, number) = (wanted.element(), taken.origin.unwrap_or_default() + 1);
        let notice = match has_new_notice(opener, old) {
            true => format!("The site now says \"{}\". ", opener.lead_in),
            false if wanted.is_seen && shows_another_value(opener, wanted, new) => String::new(),
            false => return,
        };
        let text =
            format!("{notice}Step {number} used {old}. Is {new}, behind {opener}, the same?");
        self.doubt(attempt, Question::new(text, &taken.about), Awaits::Write).await;
    }
}

/// A sentence that did not stand near the old element may say, in any language, why that is gone.
fn has_new_notice(opener: &Element, old: &Element) -> bool {
    let said = &opener.lead_in;
    let before = [&old.neighbor_text, &old.lead_in, &old.heading].map(|it| Words::of_text(it));
    (said.ends_with(['.', '!', '…', '。', '！']) || Topic::Failure.is_in(said))
        && !Words::of_text(said).has_letters_within(&Words::union(&before))
}

/// Another section may use the same label, so only one that is named as the old was is taken for it.
fn shows_another_value(opener: &Element, wanted: &Wanted, new: &Element) -> bool {
    let old = wanted.element();
    wanted.purpose == Purpose::Value
        && !reads_the_same(old.bare_value(), new.bare_value())
        && !old.is_under(opener.words())
        && !old.is_labelled(opener.words())
        && old.followed_press != Some(true)
}
