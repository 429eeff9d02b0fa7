//! Git's smart HTTP protocol, answered by `git http-backend`.

use std::path::Path;
use std::process::Stdio;

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

/// Serves the bare repositories below `root` to a client whose password is `token`.
pub async fn serve_git(root: &Path, token: &str, request: Request) -> Response {
    if password(&request).as_deref() != Some(token) {
        let challenge = [(header::WWW_AUTHENTICATE, r#"Basic realm="GitHub""#)];
        return (StatusCode::UNAUTHORIZED, challenge, "Invalid username or token.").into_response();
    }
    let (request, body) = request.into_parts();
    let Ok(body) = to_bytes(body, usize::MAX).await else {
        return StatusCode::BAD_REQUEST.into_response();
    };
    let header = |name| request.headers.get(name).map_or("", |value| value.to_str().unwrap());
    let mut backend = Command::new("git")
        .arg("http-backend")
        .env("GIT_PROJECT_ROOT", root)
        .envs([
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_HTTP_EXPORT_ALL", "1"),
            // Only a named user may push.
            ("REMOTE_USER", "bot"),
            ("REQUEST_METHOD", request.method.as_str()),
            ("PATH_INFO", request.uri.path()),
            ("QUERY_STRING", request.uri.query().unwrap_or("")),
            ("CONTENT_TYPE", header("content-type")),
            ("CONTENT_LENGTH", &body.len().to_string()),
            ("HTTP_CONTENT_ENCODING", header("content-encoding")),
            ("HTTP_GIT_PROTOCOL", header("git-protocol")),
        ])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut input = backend.stdin.take().unwrap();
    // A backend that refuses the request stops reading it, and its output says why.
    let writing = async move { input.write_all(&body).await };
    let (_, output) = tokio::join!(writing, backend.wait_with_output());
    from_cgi(&output.unwrap().stdout)
}

fn password(request: &Request) -> Option<String> {
    let (scheme, encoded) =
        request.headers().get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    let pair = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
    let (_user, password) = pair.split_once(':')?;
    scheme.eq_ignore_ascii_case("basic").then(|| password.into())
}

fn from_cgi(output: &[u8]) -> Response {
    let Some(end) = output.windows(4).position(|bytes| bytes == b"\r\n\r\n") else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    let mut response = Response::builder();
    for line in str::from_utf8(&output[..end]).unwrap().lines() {
        response = match line.split_once(": ").unwrap() {
            ("Status", status) => response.status(&status[..3]),
            (name, value) => response.header(name, value),
        };
    }
    response.body(Body::from(output[end + 4..].to_vec())).unwrap()
}
