//! The `http` step. It keeps the same rules as the browser, hop by hop, and shares its cookies.

use std::io::Read;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use cookie_store::{CookieDomain, CookieExpiration, CookieStore, RawCookie};
use flate2::read::MultiGzDecoder;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::{
    ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE, COOKIE, HeaderName, HeaderValue, LOCATION,
    SET_COOKIE,
};
use reqwest::tls::TlsInfo;
use reqwest::{Client, Method, Response};
use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use super::attempt::Attempt;
use super::checks::{Answer, StandsFor};
use super::json_path::select;
use crate::browser::{Access, Cookie, Outgoing, trusting};
use crate::run::{Halt, RequestKind, Trouble};
use crate::skill::{Http, Part, is_link_local};

const MOST_RESPONSE_BYTES: usize = 10 << 20;
const MOST_REDIRECTS: usize = 10;

/// Monitors with no proxy or authority of their own share one client, and its connections.
#[derive(Default)]
pub struct Clients(OnceLock<Client>);

/// Only listed hosts are asked for, and a listed name may be private but not link-local.
struct NoLinkLocal;

impl Resolve for NoLinkLocal {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let addresses: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            match addresses.iter().find(|address| is_link_local(address.ip())) {
                Some(address) => {
                    Err(format!("{} is at the link-local address {}", name.as_str(), address.ip())
                        .into())
                }
                None => Ok(Box::new(addresses.into_iter()) as Addrs),
            }
        })
    }
}

impl Clients {
    fn get(&self, access: &Access) -> Result<Client> {
        let is_plain = access.proxy.is_none() && access.authorities.is_empty();
        if let Some(shared) = self.0.get().filter(|_| is_plain) {
            return Ok(shared.clone());
        }
        let mut builder = Client::builder()
            .no_proxy()
            // It would take `content-encoding` and `content-length` out of the answer.
            .no_gzip()
            .redirect(reqwest::redirect::Policy::none())
            .dns_resolver(Arc::new(NoLinkLocal));
        if let Some(proxy) = &access.proxy {
            builder = builder.proxy(reqwest::Proxy::all(proxy.clone())?);
        }
        let mut tls = trusting(access.authorities.clone())?;
        tls.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        let builder = builder.tls_backend_preconfigured(tls).tls_info(true);
        let client = builder.user_agent(concat!("skillwatch/", env!("CARGO_PKG_VERSION"))).build();
        let client = client.context("cannot make an HTTP client")?;
        Ok(if is_plain { self.0.get_or_init(|| client).clone() } else { client })
    }
}

impl Attempt<'_> {
    pub(super) async fn request(&mut self, step: &Http, deadline: Instant) -> Result<(), Halt> {
        let exchanged = tokio::time::timeout_at(deadline, self.exchange(step)).await;
        let answer = exchanged
            .map_err(|_| Trouble::Unreachable("the site did not answer in time".into()))??;
        let Answer { status, text, .. } = self.last_answer.insert(answer).clone();
        let body = serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}'));
        // A contract that checks this very answer decides for itself which statuses are wrong.
        let is_clean_up = self.performed.last().is_some_and(|step| step.part == Part::Finally);
        let had_nothing_to_remove = is_clean_up
            && matches!(status, 404 | 410)
            && self.job.flow.root().contract.checks_status();
        let is_error =
            status >= 500 || (status >= 400 && !self.checks_ahead.status && !had_nothing_to_remove);
        if step.status.is_empty() && is_error {
            return Err(Trouble::Status(status).into());
        }
        // A stated status is a check, so even a 404 is a wrong result and no sign of a move.
        if !step.status.is_empty() && !step.status.contains(&status) {
            return Err(Trouble::BadValue(Trouble::Status(status).to_string()).into());
        }
        let value = match &step.select {
            None => body.unwrap_or(Value::String(text)),
            Some(path) => {
                let body = body.map_err(|_| Trouble::BadValue("the answer is not JSON".into()))?;
                let found = select(path, &body).map_err(|error| {
                    Trouble::BadSkill(format!("{path} is not a JSONPath: {error}"))
                })?;
                let may_be_empty = step
                    .into
                    .as_ref()
                    .is_some_and(|into| self.job.flow.root().contract.admits_empty(into));
                match found[..] {
                    [] if !may_be_empty => {
                        return Err(Trouble::NothingCame(format!(
                            "nothing in the answer matches {path}"
                        ))
                        .into());
                    }
                    [one] => one.clone(),
                    ref all => all.iter().copied().cloned().collect(),
                }
            }
        };
        step.into.as_ref().map_or(Ok(()), |into| self.keep(into, value))
    }

    async fn exchange(&mut self, step: &Http) -> Result<Answer, Halt> {
        let access = self.traffic.lock().access.clone();
        let client = self.services.clients.get(&access)?;
        let mut first_sent = None;
        let follows_redirects = !step.status.iter().any(|status| (300..400).contains(status));
        let first = self.visitable(&step.url)?;
        let (mut url, mut method) = (
            first.clone(),
            Method::from_bytes(step.method.as_bytes()).map_err(anyhow::Error::from)?,
        );
        let form = step.form.as_ref().map(|form| {
            url::form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish()
        });
        let mut body = form
            .map(|form| ("application/x-www-form-urlencoded", form))
            .or(step.json.as_ref().map(|json| ("application/json", json.to_string())))
            .or(step.body.clone().map(|body| ("text/plain; charset=utf-8", body)));
        self.traffic.lock().touched();
        for hop in 0..=MOST_REDIRECTS {
            // A step's own headers, which may hold a token, do not follow it to another origin.
            let own = step.headers.iter().filter(|_| url.origin() == first.origin());
            let headers: Vec<(&String, &String)> =
                access.headers.iter().map(|(name, value)| (name, value)).chain(own).collect();
            let id = format!("http-{}-{hop}", self.performed.len());
            let login =
                access.basic_auth.iter().map(|(_, password)| ("authorization", &**password));
            let sent: Vec<_> =
                headers.iter().map(|(name, value)| (&***name, &***value)).chain(login).collect();
            let outgoing =
                Outgoing { id: &id, method: method.as_str(), url: &url, kind: RequestKind::Page };
            let content = body.as_ref().map_or("", |(_, content)| content);
            if let Some(reason) = self.traffic.lock().refuse(&outgoing, &sent, content) {
                return Err(Trouble::Refused(reason).into());
            }

            let mut jar = self.jar().await?;
            let mut request = client
                .request(method.clone(), url.clone())
                .header(ACCEPT_ENCODING, "gzip")
                .header("accept-language", &self.job.setup.locale);
            let cookies: Vec<String> = jar
                .get_request_values(&url)
                .map(|(name, value)| format!("{name}={value}"))
                .collect();
            if !cookies.is_empty() {
                request = request.header(COOKIE, cookies.join("; "));
            }
            if let Some((username, password)) = &access.basic_auth {
                request = request.basic_auth(username, Some(password));
            }
            if let Some((kind, content)) = body.clone() {
                request = request.header(CONTENT_TYPE, kind).body(content);
            }
            let parent = self.traffic.lock().traceparent.clone();
            if let Some(parent) = parent {
                request = request.header("traceparent", parent);
            }
            let typed = |(name, value): &(&String, &String)| {
                Some((name.parse().ok()?, value.parse().ok()?))
            };
            let headers = headers.iter().map(typed).collect::<Option<_>>();
            let request = request
                .headers(headers.ok_or_else(|| {
                    Trouble::BadSkill("a header must be one line of text".into())
                })?);
            let began = *first_sent.get_or_insert_with(Instant::now);
            let response = request.send().await.map_err(|error| self.unreachable(&id, error))?;

            let (status, first_byte) = (response.status().as_u16(), Some(began.elapsed()));
            let shown = response.extensions().get::<TlsInfo>().and_then(TlsInfo::peer_certificate);
            if let (Some(shown), Some(host)) = (shown, url.host_str()) {
                let port = url.port_or_known_default().unwrap_or_default();
                self.traffic.lock().saw_certificate(host, port, shown);
            }
            self.traffic.lock().answered(
                &id,
                status,
                "",
                response.headers().contains_key("cf-mitigated"),
            );
            let set = response
                .headers()
                .get_all(SET_COOKIE)
                .iter()
                .filter_map(|header| RawCookie::parse(header.to_str().ok()?.to_owned()).ok());
            jar.store_response_cookies(set, &url);
            if response.headers().contains_key(SET_COOKIE) {
                self.keep_cookies(&jar).await?;
            }
            let location = response
                .headers()
                .get(LOCATION)
                .and_then(|location| url.join(location.to_str().ok()?).ok());
            let is_followed = follows_redirects && response.status().is_redirection();
            let Some(next) = location.filter(|_| is_followed) else {
                let line = |(name, value): (&HeaderName, &HeaderValue)| {
                    (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
                };
                let headers = response.headers().iter().map(line).collect();
                let text = self.text(response, &id).await?;
                self.traffic.lock().ended(&id, None);
                if status >= 400 && step.status.contains(&status) {
                    self.traffic.lock().expected(&id);
                }
                let (url, stands_for) = (url.into(), StandsFor::Status);
                return Ok(Answer { url, status, headers, text, first_byte, stands_for });
            };
            url = next;
            // As in a browser.
            let becomes_get = match status {
                301 | 302 => method == Method::POST,
                _ => status == 303 && method != Method::HEAD,
            };
            if becomes_get {
                (method, body) = (Method::GET, None);
            }
        }
        Err(Trouble::Unreachable(format!("it redirects more than {MOST_REDIRECTS} times")).into())
    }

    async fn text(&self, mut response: Response, id: &str) -> Result<String, Halt> {
        let (headers, mut bytes) = (response.headers().clone(), Vec::new());
        while let Some(chunk) =
            response.chunk().await.map_err(|error| self.unreachable(id, error))?
        {
            bytes.extend(chunk);
            check_size(&bytes)?;
        }
        if !bytes.is_empty() && headers.get(CONTENT_ENCODING).is_some_and(|it| it == "gzip") {
            let packed = std::mem::take(&mut bytes);
            let mut unpacked =
                MultiGzDecoder::new(&packed[..]).take(MOST_RESPONSE_BYTES as u64 + 1);
            unpacked.read_to_end(&mut bytes).map_err(|error| {
                Trouble::Unreachable(format!("the answer's gzip is damaged: {error}"))
            })?;
            check_size(&bytes)?;
        }
        let mut whole = axum::http::Response::new(bytes);
        *whole.headers_mut() = headers;
        Ok(Response::from(whole).text().await.map_err(anyhow::Error::from)?)
    }

    fn unreachable(&self, id: &str, error: reqwest::Error) -> Trouble {
        let reason = format!("{:#}", anyhow::Error::from(error.without_url()));
        self.traffic.lock().ended(id, Some(&reason));
        Trouble::Unreachable(reason)
    }

    async fn jar(&self) -> Result<CookieStore> {
        let cookies = match &self.browser {
            Some(browser) => browser.cookies().await?,
            None => self.session.cookies.clone(),
        };
        let mut jar = CookieStore::default();
        let now = chrono::Utc::now().timestamp() as f64;
        for cookie in cookies {
            let mut line = format!("{}={}; Path={}", cookie.name, cookie.value, cookie.path);
            let attributes = [
                cookie.domain.starts_with('.').then(|| format!("; Domain={}", cookie.domain)),
                (cookie.expires > 0.0).then(|| format!("; Max-Age={:.0}", cookie.expires - now)),
                cookie.secure.then(|| "; Secure".to_owned()),
                cookie.http_only.then(|| "; HttpOnly".to_owned()),
                cookie.same_site.map(|rule| format!("; SameSite={rule}")),
            ];
            line.extend(attributes.into_iter().flatten());
            if let Ok(home) =
                Url::parse(&format!("https://{}/", cookie.domain.trim_start_matches('.')))
            {
                let _ = jar.parse(&line, &home);
            }
        }
        Ok(jar)
    }

    async fn keep_cookies(&mut self, jar: &CookieStore) -> Result<()> {
        let plain = |cookie: &cookie_store::Cookie| {
            Some(Cookie {
                partition_key: None,
                name: cookie.name().to_owned(),
                value: cookie.value().to_owned(),
                domain: match &cookie.domain {
                    CookieDomain::HostOnly(host) => host.clone(),
                    CookieDomain::Suffix(domain) => format!(".{domain}"),
                    _ => return None,
                },
                path: String::from(&cookie.path),
                expires: match cookie.expires {
                    // A time in the past deletes the browser's copy too.
                    CookieExpiration::AtUtc(time) => time.unix_timestamp().max(1) as f64,
                    CookieExpiration::SessionEnd => -1.0,
                },
                http_only: cookie.http_only().unwrap_or(false),
                secure: cookie.secure().unwrap_or(false),
                same_site: cookie.same_site().map(|rule| rule.to_string()),
            })
        };
        self.session.cookies = jar.iter_any().filter_map(plain).collect();
        match &self.browser {
            Some(browser) => browser.set_cookies(&self.session.cookies).await,
            None => Ok(()),
        }
    }
}

fn check_size(answer: &[u8]) -> Result<(), Trouble> {
    match answer.len() > MOST_RESPONSE_BYTES {
        true => Err(Trouble::BadValue("the answer is larger than the limit of 10 MB".into())),
        false => Ok(()),
    }
}
