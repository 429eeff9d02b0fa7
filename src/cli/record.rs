//! `skillwatch record`

use std::path::Path;

use anyhow::{Result, bail};
use chrono::DateTime;
use serde_json::json;
use url::Url;

use super::ask::{NewSkill, ask, ask_secret, confirm, needs_a_display};
use super::{Exit, Output, progress, run};
use crate::author::{self, Draft, DraftInput, Recorded};
use crate::config::{Invalid, Settings, Workspace, new_skill_folder, variable};
use crate::replay::{Job, Services};
use crate::schedule::{Given, Setup};

#[derive(clap::Args)]
pub struct Arguments {
    /// The page to begin on
    url: Url,
    #[command(flatten)]
    skill: NewSkill,
    /// Another host of a private network that it may visit
    #[arg(long = "host", value_name = "HOST")]
    hosts: Vec<String>,
}

pub async fn record(root: &Path, Arguments { url, skill, hosts }: &Arguments) -> Result<Output> {
    let (name, _) = new_skill_folder(root, &skill.name)?;
    if !matches!(url.scheme(), "http" | "https") || url.password().is_some() {
        bail!(Invalid::new("the URL is an http or https address, with no password in it"));
    }
    needs_a_display("`record`")?;
    let services = Services::new(Settings::load(root)?).await?;
    progress::line(
        "Do the task in the browser. \"Check something\" adds a check on the way. At the end, click the blue button, and the text that proves success.",
    );
    let Recorded { mut draft, fingerprints, notes, uploads } =
        author::record(&services.settings, url, hosts).await?;
    notes.iter().for_each(|note| progress::line(note));
    draft.goal =
        format!("Do {name} on {}, as it was recorded.", url.host_str().unwrap_or_default());
    draft.expect.extend(skill.expectation(draft.expect.is_empty())?);
    // With no answer, the careful one saves the recording.
    let effects = skill.effects().unwrap_or("irreversible");
    for (file, content) in uploads {
        let is_wanted =
            || confirm(&format!("Copy {file} into the skill's folder?"), "").unwrap_or(false);
        match content.filter(|_| is_wanted()) {
            Some(content) => draft.files.push((file, content)),
            None => progress::line(&format!("put a file named {file} in the skill's folder")),
        }
    }
    draft.write(root, &name, effects)?;
    let written = format!("wrote skills/{name}: {} steps", draft.steps.len());

    let mut job = Job::new(Workspace::load(root).flow(&name)?, Setup::default());
    let keys = job.flow.root().steps.keys().into_iter().map(|key| (name.clone(), key));
    // Dated long ago, so that the first green run takes fuller ones.
    let (site, baseline) = (services.site(&job), keys.zip(fingerprints).collect());
    services.store.save_fingerprints(&site, &baseline, DateTime::UNIX_EPOCH).await?;
    let is_wanted = !job.flow.is_irreversible()
        || confirm("It is irreversible. Replay it once all the same?", "").unwrap_or(false);
    let inputs: Vec<&String> = draft.inputs.iter().map(|input| &input.name).collect();
    let open = draft.inputs.iter().filter(|input| !input.is_secret);
    let flags: String = open.map(|input| format!(" --input {}=VALUE", input.name)).collect();
    let next = format!("Next: skillwatch run {name}{flags}");
    if !is_wanted || ask_for_inputs(&services.settings, &draft, &mut job.setup).is_err() {
        let text = format!("{written}\nIt was not replayed. {next}");
        let json = json!({ "status": "recorded", "skill": name, "inputs": inputs });
        return Ok(Output { exit: Exit::Fine, text, json });
    }
    let replayed = run::repeat(&services, &job, 1).await;
    services.pool.close().await;
    let mut output = replayed?;
    output.text = format!(
        "{written}\n{}\nCheck contract.yaml: it alone says what success means. {next}",
        output.text
    );
    (output.json["skill"], output.json["inputs"]) = (json!(name), json!(inputs));
    Ok(output)
}

fn ask_for_inputs(settings: &Settings, draft: &Draft, setup: &mut Setup) -> Result<()> {
    for DraftInput { name, is_secret, .. } in &draft.inputs {
        let step = draft.steps.iter().find(|step| step.names().contains(name));
        step.inspect(|step| progress::line(&step.action.to_string()));
        let value = match is_secret {
            true if settings.secrets.get(name).is_ok() => continue,
            true => {
                ask_secret(&format!("{name}, which later runs take from {}:", variable(name)), "")?
            }
            false => ask(&format!("{name}, for the replay:"), "")?,
        };
        setup.inputs.insert(name.clone(), Given::Text(value));
    }
    Ok(())
}
