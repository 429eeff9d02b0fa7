//! Verifies a site against the system's authorities and a monitor's `ca`.

use std::sync::Arc;

use anyhow::Result;
use rustls::client::Resumption;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme};
use rustls_platform_verifier::Verifier;

#[derive(Debug)]
struct Authorities {
    usual: Verifier,
    own: Vec<CertificateDer<'static>>,
}

pub fn trusting(own: Vec<CertificateDer<'static>>) -> Result<ClientConfig> {
    let builder = ClientConfig::builder_with_provider(default_provider().into())
        .with_safe_default_protocol_versions()?;
    let usual = Verifier::new_with_extra_roots(own.clone(), builder.crypto_provider().clone())?;
    let verifier = Arc::new(Authorities { usual, own });
    let mut config =
        builder.dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth();
    // A resumed session would go on showing a certificate that has been replaced, or has expired.
    config.resumption = Resumption::disabled();
    Ok(config)
}

impl ServerCertVerifier for Authorities {
    fn verify_server_cert(
        &self,
        site: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.usual.verify_server_cert(site, chain, name, ocsp, now) {
            // `openssl req -x509` marks a site's own certificate as an authority's. That is
            // objected to only once its dates have been found good.
            Err(Error::InvalidCertificate(CertificateError::Other(fault)))
                if self.own.contains(site)
                    && format!("{fault:?}").contains("CaUsedAsEndEntity") =>
            {
                rustls::client::verify_server_name(&ParsedCertificate::try_from(site)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verified => verified,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        site: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls12_signature(message, site, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        site: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls13_signature(message, site, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}
