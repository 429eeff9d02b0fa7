//! A handler gives data or a fault. Here that becomes a page or JSON, with the headers of both.

use std::sync::Arc;

use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::{Extension, Json};
use serde_json::{Value, json};

use super::templates;
use crate::config::Invalid;

/// Nothing inline and nothing from elsewhere, so that text which got out of its place cannot act.
const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; \
    img-src 'self' blob:; connect-src 'self'; form-action 'self'; base-uri 'none'; \
    frame-ancestors 'none'";
const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

#[derive(Clone)]
pub struct Reply {
    status: StatusCode,
    data: Arc<Value>,
    page: Page,
}

#[derive(Clone)]
enum Page {
    Template(&'static str),
    /// After an action, a browser is sent on to this path.
    Redirect(String),
    /// The page of a form that was refused, with its own data.
    Form(&'static str, Arc<Value>),
}

/// Whether the browser has a sign-in that it could end.
#[derive(Clone, Copy, Default)]
pub struct SignedIn(pub bool);

pub struct Fault {
    pub status: StatusCode,
    pub message: String,
}

impl Reply {
    pub fn view(template: &'static str, data: Value) -> Self {
        Self { status: StatusCode::OK, data: data.into(), page: Page::Template(template) }
    }

    pub fn done(status: StatusCode, data: Value, next: String) -> Self {
        Self { status, data: data.into(), page: Page::Redirect(next) }
    }

    pub fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    fn render(self, is_for_a_program: bool, SignedIn(is_signed_in): SignedIn) -> Response {
        let (template, data) = match self.page {
            _ if is_for_a_program => return (self.status, Json(&*self.data)).into_response(),
            Page::Redirect(next) => return Redirect::to(&next).into_response(),
            Page::Template(name) => (name, self.data),
            Page::Form(name, data) => (name, data),
        };
        match templates::render(template, &data, is_signed_in) {
            Ok(page) => (self.status, Html(page)).into_response(),
            Err(error) => {
                tracing::error!(error = format!("{error:#}"), "a page cannot be made");
                StatusCode::INTERNAL_SERVER_ERROR.into_response()
            }
        }
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        Extension(self).into_response()
    }
}

impl Fault {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn missing(what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("there is no such {what}"))
    }

    pub fn bad(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    /// A browser gets the page at `path` again, with the message on the form that it has sent.
    pub fn on_form(
        self,
        template: &'static str,
        path: &str,
        mut page: Value,
        sent: Value,
    ) -> Reply {
        page["refused"] = json!({ "message": self.message, "path": path, "sent": sent });
        Reply { page: Page::Form(template, page.into()), ..self.reply() }
    }

    fn reply(self) -> Reply {
        let data = json!({ "status": "error", "message": self.message });
        Reply::view("fault.html", data).with_status(self.status)
    }
}

impl<E: Into<anyhow::Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        match error.into().downcast::<Invalid>() {
            Ok(invalid) => Self::bad(invalid.in_full()),
            Err(error) => {
                tracing::error!(error = format!("{error:#}"), "a request failed");
                Self::new(StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}"))
            }
        }
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        self.reply().into_response()
    }
}

pub async fn finish(request: Request, next: Next) -> Response {
    let path = request.uri().path();
    let is_for_a_program = path.starts_with("/api/") || path == "/metrics";
    let mut response = next.run(request).await;
    let signed_in = response.extensions_mut().remove::<SignedIn>().unwrap_or_default();
    if let Some(reply) = response.extensions_mut().remove::<Reply>() {
        response = reply.render(is_for_a_program, signed_in);
    } else if response.status().is_client_error() {
        // axum's own refusals are plain text, or empty.
        let status = response.status();
        let text = to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
        let text = if text.is_empty() {
            status.to_string()
        } else {
            String::from_utf8_lossy(&text).into()
        };
        response = Fault::new(status, text).reply().render(is_for_a_program, signed_in);
    }
    if response.status() == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    for (name, value) in HEADERS {
        let own = response.headers_mut().entry(HeaderName::from_static(name));
        own.or_insert(HeaderValue::from_static(value));
    }
    response
}
