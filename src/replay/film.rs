//! A picture of each step, with its element outlined. It costs time, so most runs take none.

use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::attempt::Attempt;
use crate::browser::Patience;
use crate::skill::{Action, Target};

const MOST_PICTURES: usize = 60;
const PICTURE_DEADLINE: Duration = Duration::from_secs(4);

impl Attempt<'_> {
    /// What a step acts on may be gone afterwards. Gives how long the picture took.
    pub(super) async fn film_before(&mut self, action: &Action, patience: Patience) -> Duration {
        let is_acted_on = action.needs_its_target() && !matches!(action, Action::Read(_));
        let page = self.browser.as_ref().filter(|_| self.job.setup.films && is_acted_on);
        let Some(page) = page else { return Duration::ZERO };
        let Some(target) = action.targets().into_iter().next() else { return Duration::ZERO };
        if page.expect_any(&target, patience).await.is_err() {
            return Duration::ZERO;
        }
        let began = Instant::now();
        self.shoot(self.performed.len() - 1, Some(&target)).await;
        began.elapsed()
    }

    pub(super) async fn film_after(&mut self, action: &Action) {
        let index = self.performed.len() - 1;
        match action {
            _ if self.film.contains_key(&index) => {}
            Action::Http(_) | Action::Dialog(_) => {}
            Action::Read(read) => self.shoot(index, Some(&read.value.target)).await,
            _ => self.shoot(index, None).await,
        }
    }

    pub(super) async fn shoot(&mut self, index: usize, outlined: Option<&Target>) {
        let has_film = self.job.setup.films && self.film.len() < MOST_PICTURES;
        if let Some(page) = self.browser.as_ref().filter(|_| has_film)
            && let Ok(Some(picture)) = timeout(PICTURE_DEADLINE, page.still(outlined)).await
        {
            self.film.insert(index, picture);
        }
    }
}
