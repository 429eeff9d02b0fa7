//! `skillwatch guide`

use std::path::Path;

use anyhow::Result;
use serde_json::json;
use url::Url;

use super::ask::{confirm, needs_a_display};
use super::job::JobArguments;
use super::peers::with_peers;
use super::{Exit, Output, patches, printable, progress, serve, unproved, user};
use crate::author::guide::{self, Ending, Guided};
use crate::browser::Pool;
use crate::config::Workspace;
use crate::heal::shown::{self, Shower};
use crate::heal::{Healing, Peer, Question};
use crate::replay::Services;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    job: JobArguments,
    /// Use a tab of your own Chrome, by its debugging address, as in http://127.0.0.1:9222
    #[arg(long, value_name = "URL", value_parser = debugging_address)]
    chrome: Option<Url>,
    /// Write the patch for what you have shown, once it is proved
    #[arg(long)]
    write: bool,
}

pub async fn guide(root: &Path, arguments: &Arguments) -> Result<Output> {
    let (settings, workspace) = (arguments.job.values.settings(root)?, Workspace::load(root));
    let (job, mut services) = (arguments.job.job(&workspace)?, Services::new(settings).await?);
    services.pool = match &arguments.chrome {
        Some(address) => services.pool.attached_to(address.clone()),
        None => needs_a_display("`guide`").map(|()| services.pool.with_a_window())?,
    };
    services.stopping = serve::cancelled_by_a_signal()?;
    progress::line("Follow the card in the browser.");
    let guided = guide::guide(&services, &job, &services.stopping).await;
    services.pool.close().await;
    let guided = guided?;
    let mut output = describe(&guided);
    if guided.patches.is_empty() || services.stopping.is_cancelled() {
        return Ok(output);
    }

    progress::line("Testing your patch in another browser.");
    services.pool = Pool::new(&services.settings);
    services.pool.warm_ahead();
    let person = Shower { name: user::name(), allows: &allows };
    let proving = async |peers: &[Peer]| {
        shown::prove(&services, (&job, peers), guided.patches, person, &progress::of_heal).await
    };
    let healing = with_peers(&services, &workspace, &job, proving).await;
    services.pool.close().await;
    match healing? {
        Healing::Healed(verified) => {
            (output.exit, output.json["status"]) = (Exit::Fine, "healed".into());
            patches::offer(&mut output, &verified, arguments.write.then_some(root))?;
            if !arguments.write
                && confirm(&format!("{}\nWrite this patch?", printable(&verified.diff())), "")
                    .unwrap_or(false)
            {
                output.text = guided.ending.to_string();
                patches::offer(&mut output, &verified, Some(root))?;
            }
        }
        Healing::Unhealed { reason, refused, .. } => {
            output.text += &format!("\nunhealed: {reason}");
            (output.exit, output.json["status"]) = (Exit::SkillFailed, "unhealed".into());
            output.json["reason"] = reason.into();
            refused.inspect(|diff| unproved::add_refused(&mut output, diff));
        }
        Healing::Healthy => {}
    }
    Ok(output)
}

fn debugging_address(text: &str) -> Result<Url, &'static str> {
    let url =
        Url::parse(text).ok().filter(|it| ["http", "https", "ws", "wss"].contains(&it.scheme()));
    url.ok_or("write it as in http://127.0.0.1:9222")
}

/// With no answer, it is a no.
fn allows(Question { text, held, green, .. }: &Question) -> bool {
    let requests = [("not sent yet:    ", held), ("last passing run:", green)].into_iter();
    let lines = requests.filter_map(|(label, it)| Some(format!("  {label} {}\n", it.as_ref()?)));
    let question = lines.collect::<String>() + text;
    confirm(&printable(&question), "").unwrap_or(false)
}

fn describe(Guided { ending, unmet, unchecked, skipped, .. }: &Guided) -> Output {
    let mut text = ending.to_string();
    for (label, lines) in [("expected", unmet), ("not checked", unchecked), ("skipped", skipped)] {
        text.extend(lines.iter().map(|line| format!("\n  {label}: {line}")));
    }
    let json = json!({ "status": ending, "verdict": ending, "unmet": unmet, "unchecked": unchecked, "skipped": skipped, "diff": null });
    Output {
        exit: if *ending == Ending::Passed { Exit::Fine } else { Exit::SkillFailed },
        text,
        json,
    }
}
