//! Trusts a monitor's own certificate authority for that monitor alone. Chromium has no such
//! setting for one context, so our proxy verifies the site, name and dates included, and speaks
//! to the browser under a key that exists only in this process.

use std::sync::Arc;

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::PublicKeyData;
use rustls::ServerConfig;
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::server::Acceptor;
use sha2::{Digest, Sha256};
use tokio::net::TcpStream;
use tokio_rustls::{LazyConfigAcceptor, TlsConnector};

use super::authorities::trusting;

pub struct Relay {
    config: ServerConfig,
    /// The browser is told to trust it.
    pub key_hash: String,
}

impl Relay {
    pub fn new() -> Result<Self> {
        let identity = rcgen::generate_simple_self_signed(["skillwatch.invalid".to_owned()])?;
        let key = PrivateKeyDer::Pkcs8(identity.signing_key.serialize_der().into());
        Ok(Self {
            config: ServerConfig::builder_with_provider(default_provider().into())
                .with_safe_default_protocol_versions()?
                .with_no_client_auth()
                .with_single_cert(vec![identity.cert.der().clone()], key)?,
            key_hash: STANDARD
                .encode(Sha256::digest(identity.signing_key.subject_public_key_info())),
        })
    }

    pub async fn is_tls(client: &TcpStream) -> Result<bool> {
        const HANDSHAKE: u8 = 0x16;
        let mut first = [0];
        Ok(client.peek(&mut first).await? == 1 && first == [HANDSHAKE])
    }

    /// `on_failure` hears why the site was not trusted, before the browser does.
    pub async fn carry(
        &self,
        client: TcpStream,
        server: TcpStream,
        host: &str,
        authorities: Vec<CertificateDer<'static>>,
        on_failure: impl Fn(&anyhow::Error),
        on_certificate: impl Fn(&[u8]),
    ) -> Result<()> {
        let greeting = LazyConfigAcceptor::new(Acceptor::default(), client).await?;
        let mut outward = trusting(authorities)?;
        outward.alpn_protocols =
            greeting.client_hello().alpn().into_iter().flatten().map(<[u8]>::to_vec).collect();
        let verified = TlsConnector::from(Arc::new(outward))
            .connect(ServerName::try_from(host.to_owned())?, server)
            .await;
        let mut server =
            verified.with_context(|| format!("TLS with {host} failed")).inspect_err(on_failure)?;
        if let Some([own, ..]) = server.get_ref().1.peer_certificates() {
            on_certificate(own);
        }
        let mut inward = self.config.clone();
        inward.alpn_protocols =
            server.get_ref().1.alpn_protocol().map(<[u8]>::to_vec).into_iter().collect();
        let mut client = greeting.into_stream(Arc::new(inward)).await?;
        tokio::io::copy_bidirectional(&mut client, &mut server).await?;
        Ok(())
    }
}
