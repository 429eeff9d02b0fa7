//! A web site on loopback that lasts as long as its value.

use axum::Router;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

pub struct Site {
    /// As in `http://127.0.0.1:40001`.
    pub url: String,
    server: JoinHandle<()>,
}

impl Site {
    pub async fn serve(router: Router) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let server = tokio::spawn(async { axum::serve(listener, router).await.unwrap() });
        Self { url: format!("http://127.0.0.1:{port}"), server }
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.abort();
    }
}

/// A port for a program that cannot be handed a listener.
pub fn free_port() -> u16 {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().port()
}
