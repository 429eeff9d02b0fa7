//! An element says the same as the old one: is it the real one, or a stand-in such as cached figures,
//! a demo, a placeholder or another account's?

use super::doubts::Awaits;
use super::{Guard, Taken};
use crate::heal::patch::Author;
use crate::heal::question::notice;
use crate::matching::{Purpose, Record, Topic, Wanted, Words, reads_the_same};
use crate::replay::Attempt;
use crate::run::{Element, Request, RequestKind};
use crate::skill::Target;

impl Guard<'_> {
    pub(super) async fn weigh_stand_in(
        &mut self,
        attempt: &Attempt<'_>,
        taken: &Taken,
        wanted: &Wanted,
        new: &Element,
    ) {
        if self.author != Author::Search {
            return;
        }
        let (old, number) = (wanted.element(), taken.origin.unwrap_or_default() + 1);
        let has_other_value = wanted.is_seen
            && wanted.purpose.is_read()
            && !reads_the_same(old.bare_value(), new.bare_value());
        let warning = match has_other_value && (taken.is_changed || self.has_used_the_patch()) {
            true => self.warning(attempt, new).await,
            false => None,
        };
        let text = match (warning, self.doubtful_opener(attempt, wanted, has_other_value)) {
            (Some(warning), _) => {
                format!("{warning} Step {number} read {old}. Is {new} the real value?")
            }
            (None, Some((opener, notice))) => {
                format!("{notice}Step {number} used {old}. Is {new}, behind {opener}, the same?")
            }
            (None, None) => return,
        };
        self.doubt(attempt, text, &taken.about, Awaits::Write).await;
    }

    /// For the step that was last taken. A broken export may give an error page, or nothing.
    pub(super) async fn weigh_download(&mut self, attempt: &Attempt<'_>) {
        let other = self.taken.last().filter(|_| self.has_used_the_patch()).and_then(|taken| {
            let then = self.green_of(taken)?.file.as_ref()?;
            let now = attempt.performed().last()?.fingerprint.file.as_ref()?;
            let number = taken.origin? + 1;
            (then != now).then(|| {
                format!("Step {number} downloaded {then}, and now gets {now}. Is that right?")
            })
        });
        if let Some(text) = other {
            self.is_last_approved(attempt, Some(&text.clone()), text).await;
        }
    }

    /// A sign, as a sentence, that the page has not got what it should show.
    async fn warning(&self, attempt: &Attempt<'_>, new: &Element) -> Option<String> {
        if new.is_placeholder {
            return Some("The page marks this part as loading or inactive.".into());
        }
        let last = self.acting().map(|(_, it)| it)?;
        if last.follows_an_alert && !last.step.optional {
            return Some("The page showed an alert where the value was.".into());
        }
        let mut requests = attempt.traffic.lock().requests();
        requests.retain(|it| it.step >= last.first && it.matters && it.method == "GET");
        let is_known = |it: &Request| {
            self.greens().any(|green| green.harmless_failures.contains(&it.signature()))
        };
        let has_failed = |it: &&Request| {
            it.kind == RequestKind::Fetch && it.status >= Some(400) && !is_known(it)
        };
        if let Some(failed) = requests.iter().find(has_failed) {
            return Some(attempt.masker().text(&format!("{failed}.")));
        }
        let sent = attempt.sent();
        let mut answered = sent.iter().filter(|it| it.step >= last.first).map(|it| &it.request);
        let is_usual = |it| self.green_write_like(it).is_some_and(|green| green.is_turned_down);
        if let Some(request) = answered.find(|it| it.is_turned_down && !is_usual(it)) {
            return Some(format!("The answer to {request} reports a failure."));
        }
        let then = &self.green_of(last)?.arrival.as_ref()?.path;
        let now = attempt.arrival().await.ok()?.path;
        let is_redirect =
            |it: &Request| it.kind == RequestKind::Page && matches!(it.status, Some(300..400));
        (then.trim_end_matches('/') != now.trim_end_matches('/')
            && requests.iter().any(is_redirect))
        .then(|| format!("The site now leads to {now} in place of {then}."))
    }

    /// The added control that has brought the element up, and what the site says before it.
    fn doubtful_opener(
        &self,
        attempt: &Attempt,
        wanted: &Wanted,
        has_other_value: bool,
    ) -> Option<(&Element, String)> {
        let added = self.taken.last().filter(|it| {
            it.origin.is_none()
                && !it.step.optional
                && it.step.action.presses()
                && !it.has_written(attempt)
        });
        // A tab, a link of the site's and a control of the step's own record say where they lead.
        let is_in_record =
            |it: &Element| it.is_item() && wanted.record != Record::Any && wanted.record.holds(it);
        let is_plain =
            |it: &&Element| it.role != "tab" && !it.is_in_navigation && !is_in_record(it);
        let (opener, old) = (added?.element.as_ref().filter(is_plain)?, wanted.element());
        // Another section may use the same label, so only one that is named as the old was is taken for it.
        let is_another_section = has_other_value
            && wanted.purpose == Purpose::Value
            && !old.is_under(opener.words())
            && !old.is_labelled(opener.words())
            && old.followed_press != Some(true);
        match has_new_notice(opener, old) {
            true => Some((opener, notice(&opener.lead_in))),
            false => is_another_section.then(|| (opener, String::new())),
        }
    }
}

pub(super) async fn shows_an_alert(attempt: &Attempt<'_>) -> bool {
    let Ok(page) = attempt.page() else { return false };
    let alerts = page.matches(&Target::css("[role=alert]")).await.unwrap_or_default();
    alerts.iter().any(|it| !it.element.hidden && !it.element.text.is_empty())
}

/// A sentence that did not stand near the old element may say, in any language, why that is gone.
fn has_new_notice(opener: &Element, old: &Element) -> bool {
    let said = &opener.lead_in;
    let before = [&old.neighbor_text, &old.lead_in, &old.heading].map(|it| Words::of_text(it));
    (said.ends_with(['.', '!', '…', '。', '！']) || Topic::Failure.is_in(said))
        && !Words::of_text(said).has_letters_within(&Words::union(&before))
}
