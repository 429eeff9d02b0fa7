//! A monitor's `session`: its cookies and storage between runs.

mod cipher;
mod shelf;

use anyhow::Result;
pub use cipher::KeySource;
pub use shelf::Sessions;

use super::attempt::Attempt;

impl Attempt<'_> {
    pub(super) async fn load_session(&mut self) -> Result<()> {
        if let Some(name) = &self.job.setup.session {
            let (session, text) = self.services.sessions.load(name).await?;
            (self.session, self.session_before) = (session, Some(text));
        }
        Ok(())
    }

    /// Storage can be read only while its origin is open, so it is noted after each step.
    pub(super) async fn note_storage(&mut self) {
        if let Some(browser) = self.browser.as_ref().filter(|_| self.job.setup.session.is_some()) {
            browser.note_storage(&mut self.session).await;
        }
    }

    /// Not over what another run has saved meanwhile, which may be a person's sign-in.
    pub(super) async fn save_session(&mut self) -> Result<()> {
        let Some(name) = self.job.setup.session.as_ref().filter(|_| !self.performed.is_empty())
        else {
            return Ok(());
        };
        self.note_storage().await;
        if let Some(browser) = &self.browser {
            self.session.cookies = browser.cookies().await?;
        }
        self.services.sessions.save(name, &self.session, self.session_before.as_deref()).await
    }
}
