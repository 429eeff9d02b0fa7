//! For a wait for an address, where the step before now leads to another.

use url::Url;

use super::pass::{Progress, Search};
use crate::heal::patch::Planned;
use crate::replay::{Attempt, StepCursor};
use crate::skill::{Action, Wait};

impl Search<'_> {
    /// The guard asks whether it is the same page.
    pub(super) fn await_new_address(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        base: &Planned,
    ) -> Option<Progress> {
        let here: Url = attempt.page().ok()?.url().parse().ok()?;
        let shape = attempt.masker().path(&here);
        let segments = here.path().split('/').zip(shape.split('/'));
        let pattern = |(raw, shape)| if shape == "*" { "[^/]+".into() } else { regex::escape(raw) };
        // A hyphen means nothing outside brackets.
        let path = segments.map(pattern).collect::<Vec<_>>().join("/").replace(r"\-", "-");
        let patterns = [path.clone(), format!("{path}([?#]|$)")];
        let url = patterns.into_iter().find(|it| self.guard.tells_arrival(it))?;
        let why = "The step before now leads to this address.".into();
        self.begin_try(cursor, "address")
            .then(|| Progress::Try(Box::new(base.with(Action::Wait(Wait::Url { url }), why))))
    }
}
