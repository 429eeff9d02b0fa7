//! Files that go to a page, and files that come from it.

use std::path::{Path, PathBuf};

use anyhow::anyhow;
use serde_json::{Value, json};

use super::connection::text;
use super::context::Context;
use super::page::{Patience, Purpose};
use crate::run::{Halt, Trouble};
use crate::skill::{Button, Target};

pub const MOST_DOWNLOAD_BYTES: u64 = 100 << 20;

pub struct Download {
    pub name: String,
    /// What the server said that it is.
    pub declared_type: Option<String>,
    /// In the browser's profile, for the caller to move.
    pub file: PathBuf,
}

impl Context {
    pub async fn upload(
        &self,
        target: &Target,
        file: &Path,
        patience: Patience,
    ) -> Result<(), Halt> {
        let found = self.find(target, Purpose::Upload, patience).await?;
        let (session, mut input) = if self.on_chosen(&found, "isFileInput", Value::Null).await? {
            let element = self
                .invoke(&found.frame, "chosenElement", &[], patience.deadline)
                .await?
                .ok_or(Trouble::Missing)?;
            (text(&element["session"]).to_owned(), json!({ "objectId": element["objectId"] }))
        } else {
            let session = self
                .shared
                .state()
                .frames
                .get(&found.frame)
                .map(|frame| frame.session.clone())
                .ok_or(Trouble::Missing)?;
            let _ = self
                .browser
                .connection
                .call(&session, "Page.setInterceptFileChooserDialog", json!({ "enabled": true }))
                .await;
            self.click(target, 1, Button::Left, patience).await?;
            let chooser =
                self.shared.until(patience.deadline, |state| state.file_chooser.take()).await;
            let (session, node) =
                chooser.ok_or_else(|| Trouble::NothingCame("it opened no file chooser".into()))?;
            (session, json!({ "backendNodeId": node }))
        };
        input["files"] = json!([file]);
        self.touch();
        self.browser
            .connection
            .call(&session, "DOM.setFileInputFiles", input)
            .await
            .map_err(|error| anyhow!(error))?;
        self.invoke(&found.frame, "whenParsed", &[], patience.deadline).await?;
        self.follow(&found.frame, patience.deadline).await
    }

    pub async fn download(&self, target: &Target, patience: Patience) -> Result<Download, Halt> {
        let folder = self.browser.process.folder().join("downloads");
        self.ask(
            "Browser.setDownloadBehavior",
            json!({ "behavior": "allowAndName", "downloadPath": folder, "eventsEnabled": true }),
        )
        .await?;
        let earlier = self.shared.state().downloads.len();
        self.click(target, 1, Button::Left, patience).await?;
        let ended = self.shared.until(patience.deadline, |state| {
            let download = state.downloads.get(earlier)?;
            Some((
                download.ended?,
                download.is_too_large,
                download.id.clone(),
                download.name.clone(),
                download.url.clone(),
            ))
        });
        let ended = ended.await;
        self.ask(
            "Browser.setDownloadBehavior",
            json!({ "behavior": "deny", "eventsEnabled": true }),
        )
        .await?;
        Err(match ended {
            Some((true, false, id, name, url)) => {
                return Ok(Download {
                    name,
                    declared_type: self.traffic().lock().content_type(&url),
                    file: folder.join(id),
                });
            }
            Some((_, true, id, ..)) => {
                let _ = std::fs::remove_file(folder.join(id));
                Trouble::BadValue("the download is larger than the limit of 100 MB".into())
            }
            Some(_) => Trouble::Unreachable("the download broke off".into()),
            None if self.shared.state().downloads.len() > earlier => {
                Trouble::Unreachable("the download did not finish in time".into())
            }
            None => Trouble::NothingCame("no download began".into()),
        }
        .into())
    }
}
