//! A browser's sign-in with the dashboard's token, and its end.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Form;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use chrono::{DateTime, TimeDelta, Utc};
use hmac::{Hmac, Mac};
use serde::Deserialize;
use serde_json::json;
use sha2::Sha256;

use super::guard::Guard;
use super::reply::{Fault, Reply};
use crate::store::Store;

const COOKIE: &str = "skillwatch";
const SIGNED_IN_FOR: TimeDelta = TimeDelta::days(7);
const RECHECK: Duration = Duration::from_secs(1);

type Gate = State<(Arc<Guard>, Store)>;

/// What a cookie says. It is signed with the token, so any replica knows it, and a new token signs
/// everybody out.
#[derive(Clone)]
pub struct Ticket {
    id: String,
    lapses_at: DateTime<Utc>,
}

#[derive(Deserialize)]
pub struct SignIn {
    token: String,
    #[serde(default)]
    next: String,
}

impl Ticket {
    /// The request's, if it has one that holds.
    pub async fn shown(guard: &Guard, store: &Store, headers: &HeaderMap) -> Result<Option<Self>> {
        let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
        let mut cookies = lines.flat_map(|line| line.split(';'));
        match cookies.find_map(|cookie| Self::read(guard.token.as_ref()?, cookie)) {
            Some(ticket) if ticket.holds(store).await? => Ok(Some(ticket)),
            _ => Ok(None),
        }
    }

    fn read(token: &str, cookie: &str) -> Option<Self> {
        let (text, mark) =
            cookie.trim().strip_prefix(COOKIE)?.strip_prefix('=')?.split_once('.')?;
        signer(token, text).verify_slice(&hex::decode(mark).ok()?).ok()?;
        let (seconds, id) = text.split_once('-')?;
        Some(Self { id: id.into(), lapses_at: DateTime::from_timestamp(seconds.parse().ok()?, 0)? })
    }

    async fn holds(&self, store: &Store) -> Result<bool> {
        Ok(Utc::now() < self.lapses_at && !store.is_signed_out(&self.id).await?)
    }

    pub async fn lapse(&self, store: &Store) {
        while self.holds(store).await.unwrap_or(false) {
            tokio::time::sleep(RECHECK).await;
        }
    }
}

pub async fn show(State((guard, _)): Gate) -> Response {
    match guard.token {
        Some(_) => ask_for_token("/", false).with_status(StatusCode::OK).into_response(),
        None => Redirect::to("/").into_response(),
    }
}

pub async fn sign_in(State((guard, _)): Gate, Form(form): Form<SignIn>) -> Response {
    let Some(token) = guard.token.as_ref().filter(|_| guard.is_token(form.token.trim())) else {
        return ask_for_token(&form.next, true).into_response();
    };
    let text =
        format!("{}-{:032x}", (Utc::now() + SIGNED_IN_FOR).timestamp(), rand::random::<u128>());
    let mark = hex::encode(signer(token, &text).finalize().into_bytes());
    // Only ever on to a page of ours.
    let next = guard.public_url.join(&form.next).ok();
    let next = next
        .filter(|url| url.origin() == guard.public_url.origin() && !url.path().starts_with("//"));
    let next = next.as_ref().map_or("/", |url| &url[url::Position::BeforePath..]);
    with_cookie(&guard, &format!("{text}.{mark}"), SIGNED_IN_FOR, next)
}

pub async fn sign_out(State((guard, store)): Gate, headers: HeaderMap) -> Result<Response, Fault> {
    if let Some(ticket) = Ticket::shown(&guard, &store, &headers).await? {
        store.sign_out(&ticket.id, ticket.lapses_at).await?;
    }
    Ok(with_cookie(&guard, "", TimeDelta::zero(), "/sign-in"))
}

fn with_cookie(guard: &Guard, value: &str, lasts: TimeDelta, next: &str) -> Response {
    let secure = if guard.public_url.scheme() == "https" { "; Secure" } else { "" };
    let seconds = lasts.num_seconds();
    let cookie =
        format!("{COOKIE}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    ([(header::SET_COOKIE, cookie)], Redirect::to(next)).into_response()
}

pub fn ask_for_token(next: &str, was_wrong: bool) -> Reply {
    let message = "send `dashboard.token` as `Authorization: Bearer TOKEN`";
    let data =
        json!({ "status": "error", "message": message, "next": next, "was_wrong": was_wrong });
    Reply::view("sign_in.html", data).with_status(StatusCode::UNAUTHORIZED)
}

pub fn signer(token: &str, text: &str) -> Hmac<Sha256> {
    let signer = Hmac::<Sha256>::new_from_slice(token.as_bytes());
    signer.expect("a key may have any length").chain_update(text)
}
