//! Who may ask, and from where. Traces show signed-in pages, so only the health routes and the
//! status page are open.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use hmac::Mac;
use url::Url;

use super::reply::{Fault, SignedIn};
use super::sign_in::{Ticket, ask_for_token, signer};
use crate::config::{AuthProxy, Invalid, Setting, Settings};
use crate::store::Store;
use crate::text::{clip, squash};

/// Guesses are not limited, so a token has to be long.
const LEAST_TOKEN_CHARACTERS: usize = 16;
const MOST_NAME_CHARACTERS: usize = 100;

pub struct Guard {
    pub(super) token: Option<String>,
    proxy: Option<AuthProxy>,
    pub(super) public_url: Url,
}

/// Who is asking, as well as that is known.
#[derive(Clone)]
pub struct Visitor {
    /// Only a proxy knows people by name.
    pub name: String,
    /// That of a browser which has signed in.
    pub ticket: Option<Ticket>,
}

impl Visitor {
    /// Ends when their sign-in does, and with it a stream or a socket that they have open.
    pub async fn departure(self, store: Store) {
        match self.ticket {
            Some(ticket) => ticket.lapse(&store).await,
            None => std::future::pending().await,
        }
    }
}

impl Guard {
    pub fn new(settings: &Settings, address: SocketAddr) -> Result<Self, Invalid> {
        let value = |setting: &Option<Setting>| setting.as_ref().map(Setting::value).transpose();
        let (token, proxy) = (value(&settings.dashboard.token)?, settings.dashboard.proxy.clone());
        if !address.ip().is_loopback() && token.is_none() && proxy.is_none() {
            return Err(Invalid::new(format!(
                "the dashboard shows signed-in pages, and {address} is open to other machines: \
                 set `dashboard.token` or `dashboard.proxy`, or listen on 127.0.0.1"
            )));
        }
        if token.as_ref().is_some_and(|token| token.chars().count() < LEAST_TOKEN_CHARACTERS) {
            return Err(Invalid::new(format!(
                "`dashboard.token` needs {LEAST_TOKEN_CHARACTERS} characters or more: make one \
                 with `openssl rand -hex 24`"
            )));
        }
        let own = match address.ip().is_unspecified() {
            true => format!("http://localhost:{}", address.port()),
            false => format!("http://{address}"),
        };
        let public_url = Url::parse(&value(&settings.public_url)?.unwrap_or(own)).ok();
        let public_url = public_url.filter(|url| url.origin().is_tuple() && url.path() == "/");
        let public_url = public_url.ok_or_else(|| {
            Invalid::new("`public_url` is an address with no path, as in https://watch.example")
        })?;
        Ok(Self { token, proxy, public_url })
    }

    pub fn public_url(&self) -> String {
        self.public_url.origin().ascii_serialization()
    }

    /// It takes as long however much of a guess is right.
    pub(super) fn is_token(&self, guess: &str) -> bool {
        let digest = |token: &str| signer(token, "token");
        let guessed = digest(guess).finalize().into_bytes();
        self.token.as_ref().is_some_and(|token| digest(token).verify(&guessed).is_ok())
    }

    fn has_bearer(&self, headers: &HeaderMap) -> bool {
        let given = text(headers, "authorization").and_then(|value| value.split_once(' '));
        given.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && self.is_token(token.trim())
        })
    }

    /// The user whom the proxy vouches for.
    fn proxys_user(&self, headers: &HeaderMap, peer: IpAddr) -> Option<String> {
        let proxy = self.proxy.as_ref()?;
        let is_the_proxy = proxy.from.iter().any(|range| range.contains(&peer.to_canonical()));
        let user = headers.get(&proxy.header).filter(|user| is_the_proxy && !user.is_empty())?;
        Some(clip(&squash(&String::from_utf8_lossy(user.as_bytes())), MOST_NAME_CHARACTERS))
    }

    /// Nothing for one who may not ask.
    fn visitor(
        &self,
        headers: &HeaderMap,
        peer: IpAddr,
        ticket: Option<Ticket>,
    ) -> Option<Visitor> {
        let has_token = self.has_bearer(headers) || ticket.is_some();
        let is_open = self.token.is_none() && self.proxy.is_none();
        let name = self
            .proxys_user(headers, peer)
            .or(has_token.then(|| "a holder of the dashboard's token".into()))
            .or(is_open.then(|| "a user of the dashboard".into()));
        name.map(|name| Visitor { name, ticket })
    }

    /// A site can point its own name at this machine, but the browser then still sends that name.
    fn is_own_host(&self, host: &str) -> bool {
        Authority::try_from(host).is_ok_and(|authority| {
            let name = authority.host().to_lowercase();
            name == "localhost"
                || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
                || self.public_url.host_str() == Some(&name)
        })
    }
}

/// Turns away what another site has made a browser ask.
pub async fn screen(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Result<Response, Fault> {
    let (headers, refuse) = (request.headers(), |why| Fault::new(StatusCode::FORBIDDEN, why));
    let host = text(headers, "host").unwrap_or_default();
    if !guard.is_own_host(host) && !guard.has_bearer(headers) {
        return Err(refuse("the dashboard is not served under this name: set `public_url`"));
    }
    let is_own = |origin: &str| {
        origin == guard.public_url() || origin.split_once("://").is_some_and(|(_, own)| own == host)
    };
    let is_foreign = text(headers, "sec-fetch-site").is_some_and(|it| it.ends_with("-site"));
    // A link in a mail comes from another site too.
    let is_a_visit =
        request.method().is_safe() && text(headers, "sec-fetch-dest") == Some("document");
    if headers.contains_key(header::ORIGIN) && !text(headers, "origin").is_some_and(is_own)
        || is_foreign && !is_a_visit
    {
        return Err(refuse("a request from another site is refused"));
    }
    Ok(next.run(request).await)
}

/// Lets through only those who have shown the token, or whom the proxy vouches for.
pub async fn admit(
    State((guard, store)): State<(Arc<Guard>, Store)>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Result<Response, Fault> {
    let ticket = Ticket::shown(&guard, &store, request.headers()).await?;
    if let Some(visitor) = guard.visitor(request.headers(), peer.ip(), ticket) {
        let signed_in = SignedIn(visitor.ticket.is_some());
        request.extensions_mut().insert(visitor);
        let mut response = next.run(request).await;
        response.extensions_mut().insert(signed_in);
        return Ok(response);
    }
    if guard.token.is_none() {
        let why = "the dashboard is open only through its proxy";
        return Err(Fault::new(StatusCode::FORBIDDEN, why));
    }
    let wanted = request.uri().path_and_query().filter(|_| request.method().is_safe());
    Ok(ask_for_token(wanted.map_or("/", |wanted| wanted.as_str()), false).into_response())
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
