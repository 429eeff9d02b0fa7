//! TLS in front of a plain server, under an authority that is made for the test.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

/// Serves a port of loopback over TLS, with a certificate for `name`. Gives the URL and the CA as PEM.
pub async fn behind_tls(port: u16, name: &str) -> (String, String) {
    let (authority, leaf, key) = certificate_for(name);
    (serve(port, &leaf, &key).await, authority)
}

/// As `behind_tls`, for 127.0.0.1, with a certificate of this age that has this long left.
pub async fn ageing_tls(port: u16, age: Duration, left: Duration) -> (String, String) {
    let mut own = CertificateParams::new(["127.0.0.1".into()]).unwrap();
    let now = SystemTime::now();
    (own.not_before, own.not_after) = ((now - age).into(), (now + left).into());
    let (authority, leaf, key) = signed(&own);
    (serve(port, &leaf, &key).await, authority)
}

/// After the PEM of a new authority that signs it.
pub fn certificate_for(name: &str) -> (String, rcgen::Certificate, KeyPair) {
    signed(&CertificateParams::new([name.into()]).unwrap())
}

fn signed(own: &CertificateParams) -> (String, rcgen::Certificate, KeyPair) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "Test CA");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let leaf = own.signed_by(&key, &authority).unwrap();
    (authority.pem(), leaf, key)
}

/// As `openssl req -x509` makes it: the site's own certificate says that it is an authority's.
pub async fn self_signed_tls(port: u16, name: &str, last_year: i32) -> (String, String) {
    let (mut own, key) =
        (CertificateParams::new([name.into()]).unwrap(), KeyPair::generate().unwrap());
    own.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    own.not_after = rcgen::date_time_ymd(last_year, 1, 1);
    let own = own.self_signed(&key).unwrap();
    (serve(port, &own, &key).await, own.pem())
}

/// The address of an HTTP proxy that takes every `CONNECT` to this server on loopback.
pub async fn tunnel_to(url: &str) -> String {
    let port = url::Url::parse(url).unwrap().port().unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            tokio::spawn(async move {
                let mut head = Vec::new();
                while !head.ends_with(b"\r\n\r\n") {
                    head.push(client.read_u8().await?);
                }
                client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
                let mut server = TcpStream::connect(("127.0.0.1", port)).await?;
                copy_bidirectional(&mut client, &mut server).await
            });
        }
    });
    address
}

async fn serve(port: u16, leaf: &rcgen::Certificate, key: &KeyPair) -> String {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![leaf.der().clone()], key.serialize_der().try_into().unwrap());
    let acceptor = TlsAcceptor::from(Arc::new(config.unwrap()));

    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("https://{}/", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let _ = client.set_nodelay(true);
            let handshake = acceptor.accept(client);
            tokio::spawn(async move {
                let mut site = TcpStream::connect(("127.0.0.1", port)).await?;
                site.set_nodelay(true)?;
                copy_bidirectional(&mut handshake.await?, &mut site).await
            });
        }
    });
    url
}
