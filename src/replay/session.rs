//! A monitor's `session`: its cookies and storage between runs, in a file that only we can read, or
//! in the database where replicas share it.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::attempt::Attempt;

impl Attempt<'_> {
    fn session_file(&self, name: &str) -> PathBuf {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
        let name = utf8_percent_encode(name, ESCAPED);
        self.services.settings.state.join("sessions").join(format!("{name}.json"))
    }

    /// A session that cannot be read costs one sign-in.
    pub(super) async fn load_session(&mut self) {
        let (Some(name), store) = (&self.job.setup.session, &self.services.store) else { return };
        let text = match store.is_shared() {
            true => store.session(name).await.ok().flatten(),
            false => std::fs::read_to_string(self.session_file(name)).ok(),
        };
        let text = self.session_before.insert(text.unwrap_or_default());
        self.session = serde_json::from_str(text).unwrap_or_default();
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
        let (text, file) = (serde_json::to_string(&self.session)?, self.session_file(name));
        let before = self.session_before.as_deref();
        if self.services.store.is_shared() {
            return self.services.store.save_session(name, &text, before).await;
        }
        let folder = file.parent().expect("it lies in the state folder");
        std::fs::create_dir_all(folder)?;
        let turn = std::fs::File::open(folder)?;
        turn.lock()?;
        if before.is_some_and(|it| it != std::fs::read_to_string(&file).unwrap_or_default()) {
            return Ok(());
        }
        // Made with mode 0600, and moved into place whole.
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(text.as_bytes())?;
        draft.persist(&file)?;
        Ok(())
    }
}
