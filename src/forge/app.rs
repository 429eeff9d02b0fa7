//! A GitHub App, which trades a JWT for a token of its installation.

use anyhow::{Context, Result};
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use chrono::{DateTime, TimeDelta, Utc};
use reqwest::Method;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Mutex;

use super::api::Api;

/// Long enough for the slowest fetch.
const LEAST_LIFE: TimeDelta = TimeDelta::minutes(20);

pub struct App {
    id: u64,
    key: RsaKeyPair,
    token: Mutex<Option<(SecretString, DateTime<Utc>)>>,
}

#[derive(Deserialize)]
struct Installation {
    id: u64,
}

#[derive(Deserialize)]
struct Granted {
    token: String,
    expires_at: DateTime<Utc>,
}

impl App {
    pub fn new(id: u64, pem: &str) -> Result<Self> {
        let key = match PrivateKeyDer::from_pem_slice(pem.as_bytes()) {
            Ok(PrivateKeyDer::Pkcs1(key)) => RsaKeyPair::from_der(key.secret_pkcs1_der()).ok(),
            Ok(PrivateKeyDer::Pkcs8(key)) => RsaKeyPair::from_pkcs8(key.secret_pkcs8_der()).ok(),
            _ => None,
        };
        let key = key.context("`repo.app.key` is not an RSA key in PEM")?;
        Ok(Self { id, key, token: Mutex::default() })
    }

    /// The installation is looked up each time, as a transferred repository has another.
    pub(super) async fn token(&self, api: &Api, repository: &str) -> Result<SecretString> {
        let mut kept = self.token.lock().await;
        if let Some((token, _)) = kept.as_ref().filter(|(_, end)| *end - Utc::now() > LEAST_LIFE) {
            return Ok(token.clone());
        }
        let (jwt, path) = (self.jwt()?, format!("repos/{repository}/installation"));
        let found = api.send(Method::GET, &path, &jwt, None).await;
        let Installation { id } = found.context("cannot find the app's installation")?;
        let path = format!("app/installations/{id}/access_tokens");
        let granted: Granted = api.send(Method::POST, &path, &jwt, Some(json!({}))).await?;
        Ok(kept.insert((granted.token.into(), granted.expires_at)).0.clone())
    }

    /// It is dated a minute back, as our clock may be ahead of GitHub's.
    fn jwt(&self) -> Result<SecretString> {
        let now = Utc::now().timestamp();
        let claims = json!({ "iat": now - 60, "exp": now + 9 * 60, "iss": self.id });
        let parts = [json!({ "alg": "RS256", "typ": "JWT" }), claims];
        let text = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let mut signature = vec![0; self.key.public_modulus_len()];
        self.key.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), text.as_bytes(), &mut signature)?;
        Ok(format!("{text}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)).into())
    }
}
