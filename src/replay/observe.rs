//! Looks at a step's elements before it acts: to take its fingerprint, and to keep a selector that
//! now matches something else from pressing it.

use std::time::Duration;

use tokio::time::Instant;

use super::attempt::Attempt;
use super::driver::StepCursor;
use crate::browser::Patience;
use crate::run::{Arrival, ElementSnapshot, Halt, Trouble};
use crate::skill::{Action, ElementKind, Step};

impl Attempt<'_> {
    /// `action` is the step's, with its templates filled in.
    pub(super) async fn observe_and_act(
        &mut self,
        cursor: StepCursor<'_>,
        step: &Step,
        action: &Action,
        patience: Patience,
    ) -> Result<(), Halt> {
        if step == cursor.step {
            self.check_identity(cursor, action, patience).await?;
        }
        if !self.mode.takes_fingerprints || self.browser.is_none() {
            self.act(cursor.skill, action, patience).await?;
            return self.check_read(cursor, step, action).await;
        }
        let (began, mut sightings) = (Instant::now(), Vec::new());
        for which in 0..action.targets().len() {
            sightings.push(
                self.sight(action, which, if which == 0 { patience } else { Patience::none() })
                    .await
                    .ok(),
            );
        }
        for (which, green) in self.labelled_reads(cursor, step, action) {
            sightings[which].as_ref().map_or(Ok(()), |now| check_label(green, now))?;
        }
        let next = cursor
            .next()
            .filter(|_| action.presses())
            .and_then(|next| self.render(next.step).ok()?.action.targets().into_iter().next());
        let mut reveals_next = false;
        if let Some(next) = &next {
            reveals_next = self.page()?.expect_any(next, Patience::none()).await.is_err();
        }
        // On a large page a fingerprint takes seconds, which the step must not pay for.
        let was_seen = sightings.first().is_some_and(Option::is_some);
        let deadline = patience.deadline + if was_seen { began.elapsed() } else { Duration::ZERO };
        let patience = Patience { deadline, ..patience };
        let left = self.page()?.url();
        self.act(cursor.skill, action, patience).await?;
        let arrival = if self.page()?.url() == left { None } else { self.arrival().await.ok() };
        let fingerprint = &mut self.performed.last_mut().expect("a record was begun").fingerprint;
        (fingerprint.sightings, fingerprint.arrival, fingerprint.reveals_next) =
            (sightings, arrival, reveals_next);
        Ok(())
    }

    /// What one of an action's targets matches, with the inputs' names in place of their values.
    pub async fn sight(
        &self,
        action: &Action,
        which: usize,
        patience: Patience,
    ) -> Result<ElementSnapshot, Halt> {
        let (page, targets) = (self.page()?, action.targets());
        if !action.needs_its_target() {
            return Err(Trouble::Missing.into());
        }
        if matches!(action, Action::Read(_)) && which == 0 {
            page.expect_any(&targets[0], patience).await?;
            page.settle(patience.deadline).await?;
        }
        let list = action.is_field(which).then(|| &targets[0]);
        Ok(self.masker().apply(
            &page.sight(&targets[which], action.kind_of(which), list, false, patience).await?,
        ))
    }

    /// The page that the tab is on.
    pub async fn arrival(&self) -> Result<Arrival, Halt> {
        let (facts, masker) = (self.page()?.facts(Instant::now()).await?, self.masker());
        let path = facts.url.parse().map(|url| masker.path(&url)).unwrap_or_default();
        Ok(Arrival { path, title: masker.text(&facts.title), heading: masker.text(&facts.heading) })
    }

    /// Those of a read's targets that could slide to another labelled value unnoticed.
    fn labelled_reads(
        &self,
        cursor: StepCursor,
        step: &Step,
        action: &Action,
    ) -> Vec<(usize, &ElementSnapshot)> {
        let is_read = matches!(action, Action::Read(_)) && step == cursor.step;
        let Some(green) = is_read.then(|| self.mode.baseline.get(&cursor.key())).flatten() else {
            return Vec::new();
        };
        let targets = action.targets().into_iter().enumerate();
        targets
            .filter(|(which, it)| {
                it.is_blind_to_words() && action.kind_of(*which) == ElementKind::Text
            })
            .filter_map(|(which, _)| Some((which, green.snapshot(which)?)))
            .filter(|(_, green)| green.element.fixed_label().is_some())
            .collect()
    }

    /// One look, once the read has waited for the page. Of a record's fields it takes the one
    /// furthest right, which any column that comes or goes before it shifts.
    async fn check_read(
        &self,
        cursor: StepCursor<'_>,
        step: &Step,
        action: &Action,
    ) -> Result<(), Halt> {
        let reads = self.labelled_reads(cursor, step, action).into_iter();
        let Some((which, green)) = reads.max_by_key(|(_, green)| green.element.x as i64) else {
            return Ok(());
        };
        let (page, targets) = (self.page()?, action.targets());
        let list = action.is_field(which).then(|| &targets[0]);
        match page.sight(&targets[which], ElementKind::Text, list, true, Patience::none()).await {
            Ok(now) => check_label(green, &self.masker().apply(&now)),
            // The list is empty, or the value showed only for a moment.
            Err(Halt::Site(_)) => Ok(()),
            Err(halt) => Err(halt),
        }
    }

    async fn check_identity(
        &self,
        cursor: StepCursor<'_>,
        action: &Action,
        patience: Patience,
    ) -> Result<(), Halt> {
        let green =
            self.mode.baseline.get(&cursor.key()).and_then(|fingerprint| fingerprint.snapshot(0));
        let (targets, kind) = (action.targets(), action.kind_of(0));
        let Some((green, target)) = green
            .zip(targets.first())
            .filter(|(_, target)| kind != ElementKind::Text && target.is_blind_to_words())
        else {
            return Ok(());
        };
        let now = self.page()?.sight(target, kind, None, true, patience).await?;
        let element = self.masker().apply(&now.element);
        match now.matches == 1 && green.is_plainly_not(&element, kind) {
            true => Err(Trouble::Replaced(element.to_string()).into()),
            false => Ok(()),
        }
    }
}

fn check_label(green: &ElementSnapshot, now: &ElementSnapshot) -> Result<(), Halt> {
    if !green.has_slid_to(now) {
        return Ok(());
    }
    let (old, new) = (&green.element.caption, &now.element.caption);
    Err(Trouble::Replaced(format!("the value of \"{new}\", not of \"{old}\",")).into())
}
