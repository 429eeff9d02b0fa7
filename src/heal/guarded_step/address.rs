//! The tab is at another address than in the green run: is that the same page?

use regex::Regex;

use super::doubts::Awaits;
use super::{Guard, Outcome, Taken};
use crate::matching::is_twin_path;
use crate::replay::Attempt;
use crate::run::Halt;

impl Guard<'_> {
    /// Whether a wait for it would end only once the last step that acted has left its page.
    pub fn tells_arrival(&self, pattern: &str) -> bool {
        let left = self.acting().and_then(|(_, it)| it.left.as_ref());
        left.zip(Regex::new(pattern).ok()).is_some_and(|(left, pattern)| !pattern.is_match(left))
    }

    /// Whether the site has led to the green page's like for another account or region, where the
    /// same button acts on other data.
    pub(super) fn is_on_a_twin_page(&self, attempt: &Attempt) -> bool {
        let then = self.taken.iter().rev().find_map(|it| self.green_of(it)?.arrival.as_ref());
        let now = attempt.page().ok().and_then(|page| page.url().parse().ok());
        then.zip(now)
            .is_some_and(|(then, now)| is_twin_path(&then.path, &attempt.masker().path(&now)))
    }

    /// An error page has an address too, and often the site's one heading, so this always asks.
    pub(super) async fn judge_address(
        &mut self,
        attempt: &Attempt<'_>,
        taken: &Taken,
        pattern: &str,
    ) -> Result<Outcome, Halt> {
        let Some((origin, was)) =
            taken.origin.and_then(|it| Some((it, self.written(&taken.skill, it)?)))
        else {
            return Ok(Outcome::Done);
        };
        if !self.tells_arrival(pattern) {
            return Ok(Outcome::Refused(
                "the page had such an address before the last step".into(),
            ));
        }
        let now = attempt.arrival().await?;
        let text = format!(
            "Step {} (`{}`) no longer works. Is {} (\"{}\") the page that it waited for?",
            origin + 1,
            was.action,
            now.path,
            now.heading
        );
        self.doubt(attempt, text, &taken.about, Awaits::Person).await;
        Ok(Outcome::Done)
    }
}
