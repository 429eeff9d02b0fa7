//! Signing in through another host with a one-time code, and downloading an invoice.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Form;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, Redirect};
use axum::routing::{get, post};
use chrono::{Months, Utc};
use totp_rs::{Algorithm, Secret, TOTP};

use crate::replay::stage::{addressed, header, pages, port_of};

const SEED: &str = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP";
const PASSWORD: &str = "correct horse";
const LOGIN: &str = "<form method=post action=/password><label>Email <input name=email></label>
    <label>Password <input name=password type=password></label><button>Continue</button></form>";
const CODE: &str = "<form method=post action=/code>
    <label>One-time code <input name=code></label><button>Verify</button></form>";
const SCHEDULE: &str = "monitors:
  - name: invoice
    skill: examples/invoice
    cron: 0 9 3 * *
    session: true
    inputs: { base_url: $URL, login_host: localhost, email: owner@example.com }";

type Fields = Form<HashMap<String, String>>;

async fn portal(headers: HeaderMap) -> Html<String> {
    if header(&headers, "cookie") != "sid=signed-in" {
        return Html(addressed("<a href=$OTHER/login>Sign in</a>", port_of(&headers)));
    }
    let row = |ago| {
        let month = (Utc::now() - Months::new(ago)).format("%B %Y");
        format!("<tr><td>{month}<td><a href=/invoices/{ago}.pdf download>PDF</a>")
    };
    Html(format!("<button>Sign out</button><table>{}</table>", [0, 1, 2].map(row).concat()))
}

async fn check_password(Form(fields): Fields) -> Result<Html<&'static str>, StatusCode> {
    (fields["password"] == PASSWORD).then_some(Html(CODE)).ok_or(StatusCode::UNAUTHORIZED)
}

async fn check_code(headers: HeaderMap, Form(fields): Fields) -> Result<Redirect, StatusCode> {
    let seed = Secret::Encoded(SEED.into()).to_bytes().unwrap();
    let valid = TOTP::new(Algorithm::SHA1, 6, 1, 30, seed).unwrap().check_current(&fields["code"]);
    let back = Redirect::to(&addressed("$URL/callback?code=granted", port_of(&headers)));
    valid.unwrap().then_some(back).ok_or(StatusCode::UNAUTHORIZED)
}

#[tokio::test]
async fn invoice_is_fetched_with_one_sign_in_and_an_error_page_is_no_invoice() {
    let broken = Arc::new(AtomicBool::new(false));
    let is_broken = broken.clone();
    let invoice = async move |Path(name): Path<String>| {
        let body = match is_broken.load(Ordering::SeqCst) {
            true => "<!DOCTYPE html><h1>Something went wrong</h1>".to_owned(),
            false => format!("%PDF-1.7\n{name}"),
        };
        ([("content-type", "application/pdf")], body)
    };
    let signed_in = ([("set-cookie", "sid=signed-in; HttpOnly")], Redirect::to("/"));
    let site = pages(&[("/login", LOGIN)])
        .route("/", get(portal))
        .route("/password", post(check_password))
        .route("/code", post(check_code))
        .route("/callback", get(signed_in))
        .route("/invoices/{name}", get(invoice));
    let stage = super::stage(site).await.env("SKILLWATCH_SECRET_PASSWORD", PASSWORD);
    let stage = stage.env("SKILLWATCH_SECRET_TOTP_SEED", SEED);
    stage.write("schedules/invoice.yaml", SCHEDULE);

    for _ in 0..2 {
        let run = stage.cli(&["--monitor", "invoice"]).await;
        let file = stage.file(&run.passed().json["outputs"]["invoice"]["path"]);
        assert_eq!(std::fs::read_to_string(file).unwrap(), "%PDF-1.7\n1.pdf");
        assert_eq!(stage.count("POST /password"), 1);
    }

    broken.store(true, Ordering::SeqCst);
    stage.cli(&["--monitor", "invoice"]).await.failed("wrong_result").says("text/html");
}
