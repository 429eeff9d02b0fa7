//! Keeps a downloaded file beside the run's trace, and says what it really is.

use anyhow::Context;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::attempt::Attempt;
use crate::browser::Download;
use crate::run::{FileKind, Halt, Trouble};

impl Attempt<'_> {
    pub(super) fn keep_download(&mut self, download: Download, into: &str) -> Result<(), Halt> {
        let name = self.traffic.lock().secrets.redact(&download.name).replace(['/', '\0'], "_");
        let folder = self.services.trace_folder(&self.id).join(into);
        let path = folder.join(if name.trim_matches('.').is_empty() { "download" } else { &name });
        let keep = || {
            std::fs::create_dir_all(&folder)?;
            download.move_to(&path)?;
            let mut hash = Sha256::new();
            let size = std::io::copy(&mut std::fs::File::open(&path)?, &mut hash)?;
            Ok::<_, std::io::Error>((
                size,
                hex::encode(hash.finalize()),
                infer::get_from_path(&path)?,
            ))
        };
        let (size, sha256, sniffed) = keep().context("cannot keep the download")?;
        let kept = format!("{into}/{}", path.file_name().unwrap_or_default().display());
        self.files.retain(|earlier| *earlier != kept);
        self.files.push(kept);
        // The content decides. A name or a header that promises a format with a signature, which
        // the content lacks, is not believed.
        let claimed =
            mime_guess::from_path(&name).first_raw().map(str::to_owned).or(download.declared_type);
        let sniffed = sniffed.map(|kind| kind.mime_type());
        let believable = claimed
            .as_deref()
            .filter(|claimed| !infer::is_mime_supported(claimed) || claimed.starts_with("text/"));
        let kind = sniffed.or(believable).unwrap_or("application/octet-stream");
        let file = FileKind { media_type: kind.into(), is_empty: size == 0 };
        self.performed.last_mut().expect("a record was begun").fingerprint.file = Some(file);
        self.set_output(
            into,
            json!({ "name": name, "type": kind, "size": size, "sha256": sha256, "path": path }),
        );
        match claimed.as_deref() {
            Some(claimed) if believable.is_none() && kind == "text/html" => {
                Err(Trouble::BadValue(format!("{name} is a web page (text/html), not {claimed}"))
                    .into())
            }
            _ => Ok(()),
        }
    }
}
