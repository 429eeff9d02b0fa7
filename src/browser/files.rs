//! Files that go to a page, and files that come from it.

use std::path::{Path, PathBuf};

use anyhow::anyhow;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::connection::{BROWSER, text};
use super::context::Context;
use super::page::{Patience, Purpose};
use super::pool::Chromium;
use crate::run::{Halt, Trouble};
use crate::skill::Target;

pub const MOST_DOWNLOAD_BYTES: u64 = 100 << 20;

pub struct Download {
    pub name: String,
    /// What the server said that it is.
    pub declared_type: Option<String>,
    content: Content,
}

enum Content {
    /// In the browser's profile.
    Saved(PathBuf),
    Fetched(Vec<u8>),
}

impl Download {
    pub fn move_to(&self, path: &Path) -> std::io::Result<()> {
        match &self.content {
            Content::Saved(file) => std::fs::rename(file, path),
            Content::Fetched(bytes) => std::fs::write(path, bytes),
        }
    }
}

impl Context {
    pub async fn upload(
        &self,
        target: &Target,
        file: &Path,
        patience: Patience,
    ) -> Result<(), Halt> {
        let found = self.find_wired(target, Purpose::Upload, patience).await?;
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
            self.click(target, patience).await?;
            let chooser =
                self.shared.until(patience.deadline, |state| state.file_chooser.take()).await;
            let (session, node) =
                chooser.ok_or_else(|| Trouble::NothingCame("it opened no file chooser".into()))?;
            (session, json!({ "backendNodeId": node }))
        };
        self.touch();
        if let Some(Chromium::Child(_)) = self.browser.local() {
            input["files"] = json!([file]);
            let set = self.browser.connection.call(&session, "DOM.setFileInputFiles", input);
            set.await.map_err(|error| anyhow!(error))?;
        } else {
            self.hand_over(&session, input, file).await?;
        }
        self.invoke(&found.frame, "whenParsed", &[], patience.deadline).await?;
        self.follow(&found.frame, patience.deadline).await
    }

    /// For a browser that cannot read our disk.
    async fn hand_over(&self, session: &str, input: Value, file: &Path) -> anyhow::Result<()> {
        let call = |method, params| self.browser.connection.call(session, method, params);
        let object = match input.get("objectId") {
            Some(object) => object.clone(),
            None => call("DOM.resolveNode", input).await?["object"]["objectId"].take(),
        };
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let kind = mime_guess::from_path(file).first_raw().unwrap_or_default();
        let content = BASE64_STANDARD.encode(std::fs::read(file)?);
        let arguments = json!([{ "value": name }, { "value": kind }, { "value": content }]);
        let function = include_str!("page/upload.js").trim_end().trim_end_matches(';');
        let upload =
            json!({ "functionDeclaration": function, "objectId": object, "arguments": arguments });
        Ok(call("Runtime.callFunctionOn", upload).await.map(drop)?)
    }

    /// A remote browser's disk is out of reach, so the page fetches the file's address once more.
    async fn fetch_download(&self, target: &Target, patience: Patience) -> Result<Download, Halt> {
        self.ask(
            "Browser.setDownloadBehavior",
            json!({ "behavior": "deny", "eventsEnabled": true }),
        )
        .await?;
        let earlier = self.shared.state().downloads.len();
        if let Some(shown) = self.click_for_file(target, patience).await? {
            return Ok(shown);
        }
        let begun = self.shared.until(patience.deadline, |state| {
            state.downloads.get(earlier).map(|it| (it.name.clone(), it.url.clone()))
        });
        let (name, url) =
            begun.await.ok_or_else(|| Trouble::NothingCame("no download began".into()))?;
        self.fetch_file(&self.tab(), name, url, patience).await
    }

    async fn fetch_file(
        &self,
        tab: &str,
        name: String,
        url: String,
        patience: Patience,
    ) -> Result<Download, Halt> {
        let arguments = [json!(url), json!(MOST_DOWNLOAD_BYTES)];
        let fetched = self.invoke(tab, "fetchFile", &arguments, patience.deadline).await?;
        let content = fetched.as_ref().and_then(|it| BASE64_STANDARD.decode(it.as_str()?).ok());
        let content = content.ok_or_else(|| {
            anyhow!("the download has to be fetched again from its address, and this one cannot be")
        })?;
        let declared_type = self.traffic().lock().content_type(&url);
        Ok(Download { name, declared_type, content: Content::Fetched(content) })
    }

    /// Clicks, and waits for a download to begin. Gives the file if a new tab shows it instead.
    async fn click_for_file(
        &self,
        target: &Target,
        patience: Patience,
    ) -> Result<Option<Download>, Halt> {
        let (downloads, tabs) = {
            let state = self.shared.state();
            (state.downloads.len(), state.tabs.clone())
        };
        self.click(target, patience).await?;
        let shown = self.shared.until(patience.deadline, |state| {
            if state.downloads.len() > downloads {
                return Some(None);
            }
            let mut new = state.tabs.iter().filter(|tab| !tabs.contains(tab));
            let frame = |tab: &String| Some((tab.clone(), state.frames.get(tab)?.file.clone()?));
            new.find_map(frame).map(Some)
        });
        let began = Instant::now();
        let shown = shown.await.flatten();
        self.site_was_busy(began);
        let Some((tab, url)) = shown else { return Ok(None) };
        let name = url.split(['?', '#']).next().and_then(|path| path.rsplit('/').next());
        let name = name.unwrap_or_default().to_owned();
        let file = self.fetch_file(&tab, name, url, patience).await?;
        self.browser.connection.send(BROWSER, "Target.closeTarget", json!({ "targetId": tab }));
        Ok(Some(file))
    }

    pub async fn download(&self, target: &Target, patience: Patience) -> Result<Download, Halt> {
        let folder = match self.browser.local() {
            Some(Chromium::Child(process)) => process.folder().join("downloads"),
            Some(Chromium::Sidecar(sidecar)) => sidecar.folder.clone(),
            None => return self.fetch_download(target, patience).await,
        };
        self.ask(
            "Browser.setDownloadBehavior",
            json!({ "behavior": "allowAndName", "downloadPath": folder, "eventsEnabled": true }),
        )
        .await?;
        let earlier = self.shared.state().downloads.len();
        let shown = self.click_for_file(target, patience).await?;
        let deadline = if shown.is_some() { Instant::now() } else { patience.deadline };
        let ended = self.shared.until(deadline, |state| {
            let download = state.downloads.get(earlier)?;
            Some((
                download.ended?,
                download.is_too_large,
                download.id.clone(),
                download.name.clone(),
                download.url.clone(),
            ))
        });
        let began = Instant::now();
        let ended = ended.await;
        self.site_was_busy(began);
        self.ask(
            "Browser.setDownloadBehavior",
            json!({ "behavior": "deny", "eventsEnabled": true }),
        )
        .await?;
        if let Some(shown) = shown {
            return Ok(shown);
        }
        Err(match ended {
            Some((true, false, id, name, url)) => {
                let content = match self.browser.local() {
                    Some(Chromium::Sidecar(sidecar)) => {
                        Content::Fetched(sidecar.take_download(&id)?)
                    }
                    _ => Content::Saved(folder.join(id)),
                };
                let declared_type = self.traffic().lock().content_type(&url);
                return Ok(Download { name, declared_type, content });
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
