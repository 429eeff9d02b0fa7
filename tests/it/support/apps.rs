//! Real web apps in two versions, run by the scripts in `tests/apps`.

use std::path::Path;

use rustix::process::{Signal, kill_process_group};
use tokio::net::TcpStream;
use tokio::process::Command;

use super::eventually;
use super::server::Server;

/// Killed on drop, with whatever it has started.
pub struct App {
    /// As in `http://127.0.0.1:40001`.
    pub url: String,
    server: Server,
}

impl App {
    /// Serves version `old` or `new` of an app with fresh data, installing it first if need be.
    pub async fn start(name: &str, version: &str, port: u16) -> Self {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/apps/{name}.sh"));
        // Apart from the start, so that a slow download does not count against its deadline.
        let install = Command::new(&script).arg(version).output().await.unwrap();
        assert!(install.status.success(), "{}", String::from_utf8_lossy(&install.stderr));

        let mut command = Command::new(&script);
        command.arg(version).arg(port.to_string()).process_group(0);
        let server = Server::start(command, port).await;
        Self { url: server.url.clone(), server }
    }

    /// Returns once the port is free for another version.
    pub async fn stop(self) {
        let address = self.url.replace("http://", "");
        drop(self);
        eventually("its port to close", async || TcpStream::connect(&address).await.err()).await;
    }
}

impl Drop for App {
    fn drop(&mut self) {
        let _ = kill_process_group(self.server.pid(), Signal::KILL);
    }
}
