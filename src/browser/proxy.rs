//! Each context's own SOCKS proxy. Every connection passes through it, WebSockets too, and it
//! connects to the very address that it checked.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream, lookup_host};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::private_ca::Relay;
use super::state::Shared;
use super::traffic::SharedTraffic;

const CONNECT_DEADLINE: Duration = Duration::from_secs(25);

pub struct Proxy {
    pub address: SocketAddr,
    _serving: AbortOnDropHandle<()>,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Refusal(String);

impl Proxy {
    pub async fn start(shared: Arc<Shared>, relay: Arc<Relay>) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let address = listener.local_addr()?;
        let serving = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                while connections.try_join_next().is_some() {}
                if let Some(traffic) = shared.traffic.get() {
                    connections.spawn(serve(client, traffic.clone(), relay.clone()));
                }
            }
        });
        Ok(Self { address, _serving: AbortOnDropHandle::new(serving) })
    }
}

pub fn credentials(proxy: &Url) -> Option<(String, String)> {
    let decoded = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
    (!proxy.username().is_empty())
        .then(|| (decoded(proxy.username()), decoded(proxy.password().unwrap_or_default())))
}

async fn serve(mut client: TcpStream, traffic: SharedTraffic, relay: Arc<Relay>) -> Result<()> {
    const GRANTED: [u8; 10] = [5, 0, 0, 1, 0, 0, 0, 0, 0, 0];
    const FAILED: [u8; 10] = [5, 1, 0, 1, 0, 0, 0, 0, 0, 0];
    client.set_nodelay(true)?;
    let (host, port) = destination(&mut client).await?;
    let note = |error: &anyhow::Error| {
        traffic.lock().connected(&host, port, Some((format!("{error:#}"), error.is::<Refusal>())))
    };
    let connected = tokio::time::timeout(CONNECT_DEADLINE, connect(&host, port, &traffic)).await;
    let server = match connected.context("the connection timed out").flatten() {
        Ok(server) => server,
        Err(error) => {
            note(&error);
            return Ok(client.write_all(&FAILED).await?);
        }
    };
    traffic.lock().connected(&host, port, None);
    server.set_nodelay(true)?;
    client.write_all(&GRANTED).await?;
    let authorities = {
        let traffic = traffic.lock();
        if traffic.rules.hosts.lists(&host, port) {
            traffic.access.authorities.clone()
        } else {
            Vec::new()
        }
    };
    if !authorities.is_empty() && Relay::is_tls(&client).await? {
        let keep = |certificate: &[u8]| traffic.lock().saw_certificate(&host, port, certificate);
        return relay.carry(client, server, &host, authorities, note, keep).await;
    }
    Ok(carry(client, server).await?)
}

/// Copies both ways until both sides have closed.
async fn carry(mut client: TcpStream, mut server: TcpStream) -> std::io::Result<()> {
    let (mut from_client, mut to_client) = client.split();
    let (mut from_server, mut to_server) = server.split();
    let requests = async {
        tokio::io::copy(&mut from_client, &mut to_server).await?;
        to_server.shutdown().await
    };
    let answers = async {
        let mut bytes = Vec::with_capacity(64 << 10);
        while from_server.read_buf(&mut bytes).await? > 0 {
            // A server may hold a body back until its headers are acknowledged, which Linux puts off for 40 ms.
            #[cfg(target_os = "linux")]
            from_server.as_ref().set_quickack(true)?;
            to_client.write_all(&bytes).await?;
            bytes.clear();
        }
        to_client.shutdown().await
    };
    tokio::try_join!(requests, answers).map(drop)
}

/// The SOCKS5 greeting and request.
async fn destination(client: &mut TcpStream) -> Result<(String, u16)> {
    async fn counted(client: &mut TcpStream) -> Result<Vec<u8>> {
        let mut bytes = vec![0; client.read_u8().await?.into()];
        client.read_exact(&mut bytes).await?;
        Ok(bytes)
    }
    ensure!(client.read_u8().await? == 5);
    counted(client).await?;
    client.write_all(&[5, 0]).await?;
    let host = match client.read_u32().await?.to_be_bytes() {
        [5, 1, 0, 1] => Ipv4Addr::from_bits(client.read_u32().await?).to_string(),
        [5, 1, 0, 3] => String::from_utf8(counted(client).await?)?,
        [5, 1, 0, 4] => Ipv6Addr::from_bits(client.read_u128().await?).to_string(),
        _ => bail!("not a SOCKS5 connect"),
    };
    Ok((host.trim_matches(['[', ']']).to_owned(), client.read_u16().await?))
}

async fn connect(host: &str, port: u16, traffic: &SharedTraffic) -> Result<TcpStream> {
    let (rules, upstream) = {
        let traffic = traffic.lock();
        (traffic.rules.clone(), traffic.access.proxy.clone())
    };
    let literal_refusal = || rules.refuse_address(host, port, host.parse().ok()?);
    if let Some(refusal) = rules.refuse_host(host, port).or_else(literal_refusal) {
        return Err(Refusal(refusal).into());
    }
    if let Some(upstream) = upstream {
        return tunnel(&upstream, host, port).await.context("the monitor's proxy failed");
    }
    // Browsers take every name below `localhost` for this machine, whatever DNS says.
    let name = if host.ends_with(".localhost") { "localhost" } else { host };
    let addresses: Vec<SocketAddr> = lookup_host((name, port))
        .await
        .with_context(|| format!("DNS does not know {host}"))?
        .collect();
    if let Some(refusal) =
        addresses.iter().find_map(|address| rules.refuse_address(host, port, address.ip()))
    {
        return Err(Refusal(refusal).into());
    }
    // Staggered, so that a dead first address, as with broken IPv6, costs little.
    let attempt = |(turn, address): (u32, SocketAddr)| {
        Box::pin(async move {
            if turn > 0 {
                tokio::time::sleep(Duration::from_millis(50) * turn).await;
            }
            TcpStream::connect(address).await
        })
    };
    ensure!(!addresses.is_empty(), "DNS has no address for {host}");
    let connected = futures::future::select_ok((0..).zip(addresses).map(attempt)).await;
    Ok(connected.with_context(|| format!("cannot connect to {host}:{port}"))?.0)
}

async fn tunnel(proxy: &Url, host: &str, port: u16) -> Result<TcpStream> {
    let address = format!(
        "{}:{}",
        proxy.host_str().unwrap_or_default(),
        proxy.port_or_known_default().unwrap_or(80)
    );
    let mut stream = TcpStream::connect(address).await?;
    let target =
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") };
    let login =
        credentials(proxy).map(|(user, password)| STANDARD.encode(format!("{user}:{password}")));
    let login =
        login.map(|login| format!("Proxy-Authorization: Basic {login}\r\n")).unwrap_or_default();
    stream
        .write_all(format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{login}\r\n").as_bytes())
        .await?;
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") && head.len() < 16 << 10 {
        head.push(stream.read_u8().await?);
    }
    let head = String::from_utf8_lossy(&head);
    ensure!(
        head.split(' ').nth(1).is_some_and(|status| status.starts_with('2')),
        "it answered {}",
        head.lines().next().unwrap_or_default()
    );
    Ok(stream)
}
