//! `skillwatch demo`

use std::io::IsTerminal;

use anyhow::Result;
use serde_json::json;

use super::serve::stop_signal;
use super::{Exit, Output};
use crate::demo;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only serve the shop, until stopped. POST /_version/original, redesigned or broken changes it
    #[arg(long)]
    shop_only: bool,
    /// Keep the dashboard open at the end, as is done in a terminal
    #[arg(long)]
    stay: bool,
    /// The shop's port; by default, any that is free
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
}

pub async fn demo(arguments: &Arguments, as_json: bool) -> Result<Output> {
    let stop = stop_signal()?;
    // With --json, standard output is kept for the result.
    let mut out: Box<dyn std::io::Write> =
        if as_json { Box::new(std::io::stderr()) } else { Box::new(std::io::stdout()) };
    let playing = async {
        if !arguments.shop_only {
            let stays = arguments.stay || !as_json && std::io::stdout().is_terminal();
            return demo::play(arguments.port, stays, &mut out).await;
        }
        writeln!(out, "{}", demo::open_shop(arguments.port).await?.1)?;
        std::future::pending().await
    };
    let status =
        tokio::select! { played = playing => played.map(|()| "ok")?, () = stop => "stopped" };
    Ok(Output { exit: Exit::Fine, text: String::new(), json: json!({ "status": status }) })
}
