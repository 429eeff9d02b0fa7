//! Encrypts a saved session, with a key that is never in the database.

use std::io::Write;
use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::pbkdf2::{PBKDF2_HMAC_SHA256, derive};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::config::{Setting, Settings};

/// How the text of an encrypted session begins.
pub const SEALED: &str = r#"{"sealed":"#;
const FEWEST_CHARACTERS: usize = 16;
/// The key may be a password that a person chose.
const ROUNDS: NonZeroU32 = NonZeroU32::new(100_000).expect("it is not zero");

pub struct Cipher(LessSafeKey);

/// Where the key comes from. Replicas have to find the same one, so they take a secret that they share.
pub enum KeySource {
    Stated(Setting),
    DashboardToken(Setting),
    DatabasePassword(String),
    /// It is made when it is first needed.
    OwnFile(PathBuf),
}

#[derive(Serialize, Deserialize)]
struct Envelope {
    /// The nonce and then the encrypted text, in base64.
    sealed: String,
}

impl KeySource {
    pub fn of(settings: &Settings) -> Self {
        let password =
            |url: &Setting| Some(Url::parse(&url.value().ok()?).ok()?.password()?.into());
        let shared = settings.database.as_ref().and_then(|url| match &settings.dashboard.token {
            Some(token) => Some(Self::DashboardToken(token.clone())),
            None => password(url).map(Self::DatabasePassword),
        });
        let found = settings.session_key.clone().map(Self::Stated).or(shared);
        let folder = || settings.database.as_ref().and_then(|_| users_folder());
        found.unwrap_or_else(|| {
            Self::OwnFile(folder().unwrap_or(settings.state.clone()).join("session.key"))
        })
    }

    pub fn read(&self) -> Result<String> {
        Ok(match self {
            Self::Stated(setting) => long_enough(setting.value()?, "`session_key`")?,
            Self::DashboardToken(token) => token.value()?,
            Self::DatabasePassword(password) => password.clone(),
            Self::OwnFile(file) => {
                if !file.exists() {
                    // Made with mode 0600. Of two processes, the first one's key stays.
                    let mut draft = tempfile::NamedTempFile::new_in(file.with_file_name("."))?;
                    writeln!(draft, "{}", hex::encode(rand::random::<[u8; 32]>()))?;
                    draft.as_file().sync_all()?;
                    let _ = draft.persist_noclobber(file);
                }
                long_enough(Setting::File(file.clone()).value()?, &file.display().to_string())?
            }
        })
    }
}

fn long_enough(key: String, name: &str) -> Result<String> {
    let is_long = key.chars().count() >= FEWEST_CHARACTERS;
    ensure!(is_long, "{name} is shorter than {FEWEST_CHARACTERS} characters");
    Ok(key)
}

/// Replicas on one machine share it.
fn users_folder() -> Option<PathBuf> {
    let stated = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
    let folder = stated.or_else(|| Some(std::env::home_dir()?.join(".config")))?.join("skillwatch");
    std::fs::create_dir_all(&folder).ok().map(|()| folder)
}

impl Cipher {
    pub fn new(source: &KeySource) -> Result<Self> {
        let text = source.read().context("there is no key for saved sessions")?;
        let mut key = [0; 32];
        derive(PBKDF2_HMAC_SHA256, ROUNDS, b"skillwatch session", text.as_bytes(), &mut key);
        Ok(Self(LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &key)?)))
    }

    /// It opens under no other name.
    pub fn seal(&self, name: &str, text: &str) -> Result<String> {
        let (nonce, mut bytes) = (rand::random::<[u8; NONCE_LEN]>(), text.as_bytes().to_vec());
        let (once, about) = (Nonce::assume_unique_for_key(nonce), Aad::from(name));
        self.0.seal_in_place_append_tag(once, about, &mut bytes)?;
        let sealed = BASE64_STANDARD.encode([&nonce[..], &bytes].concat());
        Ok(serde_json::to_string(&Envelope { sealed })?)
    }

    /// Nothing if it is damaged, or was sealed with another key.
    pub fn open(&self, name: &str, text: &str) -> Option<Vec<u8>> {
        let Envelope { sealed } = serde_json::from_str(text).ok()?;
        let mut bytes = BASE64_STANDARD.decode(sealed).ok()?;
        let (nonce, rest) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
        let nonce = Nonce::assume_unique_for_key(*nonce);
        Some(self.0.open_in_place(nonce, Aad::from(name), rest).ok()?.to_vec())
    }
}
