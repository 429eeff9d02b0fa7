//! Chromium in a container of its own, which has no secret and no state. Each connection to its
//! socket starts one browser, and carries that browser's pipe.

use std::io::Read;
use std::net::Shutdown;
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::fs::OFlags;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio_util::task::TaskTracker;

use super::files::MOST_DOWNLOAD_BYTES;
use super::launch::{Face, Process};

/// The two containers start in any order.
const CONNECT_PAUSES_MS: [u64; 5] = [100, 400, 1500, 3000, 5000];

/// The daemon's end. Dropping it ends the browser.
pub struct Sidecar {
    socket: std::os::unix::net::UnixStream,
    /// Both containers have it, and downloads pass through it.
    pub folder: PathBuf,
}

impl Sidecar {
    pub async fn start(path: &Path, trusted_key: &str) -> Result<(Self, UnixStream)> {
        let mut connected = UnixStream::connect(path).await;
        for pause in CONNECT_PAUSES_MS.map(Duration::from_millis) {
            if connected.is_err() {
                tokio::time::sleep(pause).await;
                connected = UnixStream::connect(path).await;
            }
        }
        let mut pipe = connected.with_context(|| {
            format!("no `skillwatch browser` listens on {}, the `browser_socket`", path.display())
        })?;
        pipe.write_all(format!("{trusted_key}\n").as_bytes()).await?;
        let socket = pipe.into_std()?;
        let pipe = UnixStream::from_std(socket.try_clone()?)?;
        Ok((Self { socket, folder: path.with_file_name("") }, pipe))
    }

    pub fn kill(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }

    /// A browser that a page has taken over could leave a link to one of our own files.
    pub fn take_download(&self, name: &str) -> Result<Vec<u8>> {
        let (path, flags) = (self.folder.join(name), OFlags::NOFOLLOW | OFlags::NONBLOCK);
        let flags = flags.bits().cast_signed();
        let file = std::fs::File::options().read(true).custom_flags(flags).open(&path);
        let _ = std::fs::remove_file(&path);
        let (file, mut bytes) = (file.context("the download cannot be read")?, Vec::new());
        ensure!(file.metadata()?.is_file(), "the download is no file");
        file.take(MOST_DOWNLOAD_BYTES).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl Drop for Sidecar {
    fn drop(&mut self) {
        self.kill();
    }
}

/// After `stop`, the browsers that are in use go on until the daemon has finished its runs.
pub async fn serve(path: &Path, sandbox: bool, stop: impl Future<Output = ()>) -> Result<()> {
    if path.metadata().is_ok_and(|left| left.file_type().is_socket()) {
        ensure!(UnixStream::connect(path).await.is_err(), "{} is in use", path.display());
        std::fs::remove_file(path)?;
    }
    let listener =
        UnixListener::bind(path).with_context(|| format!("cannot listen on {}", path.display()))?;
    let browsers = TaskTracker::new();
    let accepting = async {
        while let Ok((daemon, _)) = listener.accept().await {
            browsers.spawn(async move {
                if let Err(error) = run_browser(daemon, sandbox).await {
                    tracing::warn!(error = format!("{error:#}"), "a browser ended");
                }
            });
        }
    };
    tokio::select! { () = accepting => {}, () = stop => {} }
    browsers.close();
    browsers.wait().await;
    Ok(())
}

async fn run_browser(daemon: UnixStream, sandbox: bool) -> Result<()> {
    let (mut daemon, mut trusted_key) = (BufReader::new(daemon), String::new());
    if daemon.read_line(&mut trusted_key).await? == 0 {
        return Ok(());
    }
    let profiles = std::env::temp_dir().join("skillwatch-profiles");
    let (mut process, mut pipe) =
        Process::start(&profiles, sandbox, Face::Headless, trusted_key.trim())?;
    let complaints = process.complaints();
    let ((mut from_daemon, mut to_daemon), (mut from_browser, mut to_browser)) =
        (tokio::io::split(daemon), pipe.split());
    tokio::select! {
        _ = tokio::io::copy(&mut from_daemon, &mut to_browser) => Ok(()),
        carried = tokio::io::copy(&mut from_browser, &mut to_daemon) => {
            process.kill();
            ensure!(carried.is_ok_and(|bytes| bytes > 0), "Chromium said: {}", complaints.await?);
            Ok(())
        }
    }
}
