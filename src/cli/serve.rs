//! `skillwatch serve`

use std::io::IsTerminal;
use std::path::Path;

use anyhow::Result;
use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::{Exit, Output};
use crate::config::Settings;
use crate::web::Server;

#[derive(clap::Args)]
pub struct Arguments {
    /// The address of the dashboard, in place of the settings' `listen`
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
}

pub async fn serve(root: &Path, arguments: &Arguments) -> Result<Output> {
    let stop = stop_signal()?;
    let settings = Settings::load(root)?;
    let listen = arguments.listen.clone().map_or_else(|| settings.listen.value(), Ok)?;
    Server::bind(settings, &listen).await?.run(stop).await?;
    Ok(Output { exit: Exit::Fine, text: String::new(), json: json!({ "status": "stopped" }) })
}

/// Listens from now on, so that a signal during start-up is not lost.
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    // A terminal may be closed. Under `nohup` there is none, and the signal stays ignored.
    let has_terminal = std::io::stderr().is_terminal();
    let mut hang_up =
        signal(if has_terminal { SignalKind::hangup() } else { SignalKind::terminate() })?;
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {}, _ = hang_up.recv() => {} }
    })
}

/// For a command that cleans up before it ends.
pub fn cancelled_by_a_signal() -> Result<CancellationToken> {
    let (stop, token) = (stop_signal()?, CancellationToken::new());
    let cancels = token.clone().drop_guard();
    tokio::spawn(async move {
        stop.await;
        drop(cancels);
    });
    Ok(token)
}
