//! A server that keeps what it is sent: a stand-in for Slack, PagerDuty, a webhook or a heartbeat.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use serde_json::Value;

use super::{Site, eventually};

pub struct Hook {
    /// Its path is a secret, as Slack's is.
    pub url: String,
    state: Arc<Mutex<(u16, Vec<Post>)>>,
    _site: Site,
}

#[derive(Clone, Debug)]
pub struct Post {
    /// Its path and query.
    pub target: String,
    pub headers: HeaderMap,
    pub text: String,
    pub json: Value,
    pub was_taken: bool,
}

impl Hook {
    pub const PATH: &str = "/services/T0/B0/secret-of-the-hook";

    pub async fn open() -> Self {
        let state = Arc::new(Mutex::new((200, Vec::new())));
        let shared = state.clone();
        let keep = move |uri: Uri, headers, text: String| async move {
            let (mut state, json) = (shared.lock().unwrap(), serde_json::from_str(&text));
            let (status, json) = (state.0, json.unwrap_or_default());
            state.1.push(Post {
                target: uri.to_string(),
                headers,
                text,
                json,
                was_taken: status == 200,
            });
            (StatusCode::from_u16(status).unwrap(), format!("this is {}", Self::PATH))
        };
        let site = Site::serve(Router::new().fallback(keep)).await;
        Self { url: format!("{}{}", site.url, Self::PATH), state, _site: site }
    }

    pub fn answer(&self, status: u16) {
        self.state.lock().unwrap().0 = status;
    }

    /// Those that it refused too.
    pub fn tries(&self) -> Vec<Post> {
        self.state.lock().unwrap().1.clone()
    }

    pub fn posts(&self) -> Vec<Post> {
        self.tries().into_iter().filter(|post| post.was_taken).collect()
    }

    /// Waits until it has taken a post with these words.
    pub async fn post(&self, words: &str) -> Post {
        eventually(words, async || self.posts().into_iter().find(|it| it.text.contains(words)))
            .await
    }

    /// One field of each post.
    pub fn all(&self, pointer: &str) -> Vec<String> {
        let field = |post: Post| post.json.pointer(pointer).unwrap().as_str().unwrap().to_owned();
        self.posts().into_iter().map(field).collect()
    }
}
