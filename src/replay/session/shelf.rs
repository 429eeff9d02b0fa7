//! Where saved sessions are kept: in files, or in the database where replicas share them.

use std::io::Write;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::cipher::{Cipher, KeySource, SEALED};
use crate::browser::SavedSession;
use crate::config::Settings;
use crate::store::Store;

pub struct Sessions {
    store: Store,
    folder: PathBuf,
    key: KeySource,
    cipher: OnceLock<Cipher>,
}

impl Sessions {
    pub fn new(settings: &Settings, store: Store) -> Self {
        let (folder, key) = (settings.state.join("sessions"), KeySource::of(settings));
        Self { store, folder, key, cipher: OnceLock::new() }
    }

    /// With its stored text. One that cannot be read is empty, which costs one sign-in.
    pub async fn load(&self, name: &str) -> Result<(SavedSession, String)> {
        let text = match self.store.is_shared() {
            true => self.store.session(name).await.ok().flatten(),
            false => std::fs::read_to_string(self.file(name)).ok(),
        };
        let text = text.unwrap_or_default();
        let opened = self.cipher()?.open(name, &text);
        if opened.is_none() && !text.is_empty() {
            tracing::warn!(session = name, "the key does not open this session, so it begins anew");
        }
        Ok((opened.and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default(), text))
    }

    /// With `before`, it is not saved over any other stored text than that.
    pub async fn save(
        &self,
        name: &str,
        session: &SavedSession,
        before: Option<&str>,
    ) -> Result<()> {
        let text = self.cipher()?.seal(name, &serde_json::to_string(session)?)?;
        match self.store.is_shared() {
            true => self.store.save_session(name, &text, before).await,
            false => self.write(name, &text, before),
        }
    }

    /// Migrates those that were stored as plain text.
    pub async fn encrypt_all(&self) -> Result<()> {
        for file in std::fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let (name, text) = (file.file_name(), std::fs::read_to_string(file.path()));
            let name = name.to_str().and_then(|name| name.strip_suffix(".json"));
            if let Some((name, text)) = name.zip(text.ok().filter(|it| !it.starts_with(SEALED))) {
                let name = percent_decode_str(name).decode_utf8_lossy();
                self.write(&name, &self.cipher()?.seal(&name, &text)?, Some(&text))?;
            }
        }
        if !self.store.is_shared() {
            return Ok(());
        }
        let plain = self.store.sessions_not_starting_with(SEALED).await?;
        for (name, text) in &plain {
            self.store.save_session(name, &self.cipher()?.seal(name, text)?, Some(text)).await?;
        }
        if plain.is_empty() { Ok(()) } else { self.store.purge_replaced_sessions().await }
    }

    fn cipher(&self) -> Result<&Cipher> {
        if let Some(cipher) = self.cipher.get() {
            return Ok(cipher);
        }
        let cipher = Cipher::new(&self.key)?;
        Ok(self.cipher.get_or_init(|| cipher))
    }

    fn file(&self, name: &str) -> PathBuf {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
        self.folder.join(format!("{}.json", utf8_percent_encode(name, ESCAPED)))
    }

    fn write(&self, name: &str, text: &str, before: Option<&str>) -> Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let (turn, file) = (std::fs::File::open(&self.folder)?, self.file(name));
        turn.lock()?;
        if before.is_some_and(|it| it != std::fs::read_to_string(&file).unwrap_or_default()) {
            return Ok(());
        }
        // Made with mode 0600, and moved into place whole.
        let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
        draft.write_all(text.as_bytes())?;
        draft.persist(&file)?;
        Ok(())
    }
}
