//! Finds Chromium and starts it, with a profile that is removed even after a crash.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, anyhow};
use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::TempDir;
use tokio::net::UnixStream;
use tokio::process::{Child, Command};

/// The headless shell first: it needs half the time of a full browser.
const PROGRAMS: [&str; 8] = [
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
];

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--mute-audio",
    "--disable-gpu",
    // With no GPU, WebGL needs this fallback, which Chromium is ceasing to take by itself.
    "--enable-unsafe-swiftshader",
    "--disable-dev-shm-usage",
    "--password-store=basic",
    "--use-mock-keychain",
    // The browser makes no request of its own.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    // Nothing goes round a run's proxy.
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    // A page takes input as soon as it is parsed, and keeps its pace when it is not in front.
    "--allow-pre-commit-input",
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
    "--disable-popup-blocking",
    "--enable-features=WebMCP",
    // Without a display, the browser would tell pages that it has no mouse.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    // A new frame host for each document costs a tenth of a short run.
    "--disable-features=RenderDocument,BackForwardCache,PaintHolding,HttpsUpgrades,Translate,MediaRouter,Prerender2,LocalNetworkAccessChecks,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
];

/// The browser runs strangers' code, so it gets none of our tokens or secrets.
const INHERITED: [&str; 9] =
    ["PATH", "HOME", "LANG", "LC_", "TMPDIR", "XDG_", "FONTCONFIG_", "LD_LIBRARY_PATH", "CHROME"];

const DISPLAY: [&str; 3] = ["DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY"];

#[derive(Clone, Copy, PartialEq)]
pub enum Face {
    Headless,
    Window,
}

pub struct Process {
    child: Child,
    group: Option<Pid>,
    profile: TempDir,
    _in_use: File,
}

impl Process {
    pub fn start(
        profiles: &Path,
        sandbox: bool,
        face: Face,
        trusted_key: &str,
    ) -> Result<(Self, UnixStream)> {
        let program = find_program(face)?;
        let (profile, in_use) = new_profile(profiles)
            .with_context(|| format!("cannot make a profile in {}", profiles.display()))?;
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        let end = |child_fd| {
            Ok::<_, std::io::Error>(FdMapping {
                parent_fd: OwnedFd::from(theirs.try_clone()?),
                child_fd,
            })
        };
        let inherited = std::env::vars_os().filter(|(name, _)| {
            let mut known = INHERITED.iter().chain(DISPLAY.iter().filter(|_| face == Face::Window));
            known.any(|start| name.to_string_lossy().starts_with(start))
        });
        let mut command = Command::new(&program);
        command
            .args(FLAGS)
            .arg(format!("--ignore-certificate-errors-spki-list={trusted_key}"))
            .arg(format!("--user-data-dir={}", profile.path().display()));
        command.args(match face {
            Face::Headless => ["--headless", "--hide-scrollbars", "--window-size=1280,720"],
            Face::Window => ["--no-default-browser-check", "--test-type", "--window-size=1280,860"],
        });
        if !sandbox || !can_sandbox() {
            command.arg("--no-sandbox");
        }
        command.env_clear().envs(inherited).process_group(0).fd_mappings(vec![end(3)?, end(4)?])?;
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        let child =
            command.spawn().with_context(|| format!("cannot start {}", program.display()))?;
        let group = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        ours.set_nonblocking(true)?;
        Ok((Self { child, group, profile, _in_use: in_use }, UnixStream::from_std(ours)?))
    }

    pub fn folder(&self) -> &Path {
        self.profile.path()
    }

    /// Its first complaints, once it has exited. The rest is dropped: it holds pages' console text.
    pub fn complaints(&mut self) -> tokio::task::JoinHandle<String> {
        use tokio::io::AsyncReadExt;
        let mut stderr = self.child.stderr.take().expect("it is piped, and taken once");
        tokio::spawn(async move {
            let mut first = Vec::new();
            let _ = (&mut stderr).take(1500).read_to_end(&mut first).await;
            let _ = tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await;
            String::from_utf8_lossy(&first).trim().to_owned()
        })
    }

    /// The whole group, as the program that we started may be a wrapper script.
    pub fn kill(&self) {
        if let Some(group) = self.group {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Chromium refuses to start its sandbox as root.
pub fn can_sandbox() -> bool {
    !rustix::process::geteuid().is_root()
}

/// On Ubuntu, `chromium` is a link or a short script that starts a snap.
fn is_snap(program: &Path) -> bool {
    let is_script = program.metadata().is_ok_and(|file| file.len() < 64 << 10);
    program.canonicalize().is_ok_and(|real| real.ends_with("snap"))
        || is_script && std::fs::read_to_string(program).is_ok_and(|it| it.contains("/snap/bin/"))
}

/// What to do about a browser that said this as it died.
pub fn remedy(said: &str, face: Face) -> &'static str {
    match find_program(face) {
        Ok(program) if is_snap(&program) => {
            "it is a snap, which cannot run in a service or outside /home: install Google Chrome's deb"
        }
        _ if said.to_lowercase().contains("sandbox") || said.contains("namespace") => {
            "its sandbox needs user namespaces: allow them, or in a container run `skillwatch browser` in another one"
        }
        _ => "check that it starts for this user, or name another in SKILLWATCH_CHROME",
    }
}

fn find_program(face: Face) -> Result<PathBuf> {
    let fits = |program: &str| face == Face::Headless || !program.contains("headless");
    let named = std::env::var("SKILLWATCH_CHROME").ok().filter(|it| !it.is_empty() && fits(it));
    if let Some(named) = named {
        return which::which(&named).with_context(|| format!("SKILLWATCH_CHROME names {named}"));
    }
    let found = PROGRAMS.iter().filter(|it| fits(it)).filter_map(|it| which::which(it).ok());
    let found = found.min_by_key(|program| is_snap(program));
    let wanted = if face == Face::Headless { "chromium-headless-shell" } else { "chromium" };
    found.ok_or_else(|| {
        anyhow!("no Chromium found: install {wanted} or Chrome, or set SKILLWATCH_CHROME")
    })
}

/// A profile is locked while it is in use, so one that is not was left by a process that died.
pub fn clear_stale_profiles(profiles: &Path) -> std::io::Result<File> {
    std::fs::create_dir_all(profiles)?;
    let folder = File::open(profiles)?;
    folder.lock()?;
    for profile in std::fs::read_dir(profiles)?.flatten().map(|entry| entry.path()) {
        if File::open(&profile).is_ok_and(|profile| profile.try_lock().is_ok()) {
            let _ = std::fs::remove_dir_all(&profile);
        }
    }
    Ok(folder)
}

fn new_profile(profiles: &Path) -> std::io::Result<(TempDir, File)> {
    let _no_other_clearing = clear_stale_profiles(profiles)?;
    let profile = tempfile::Builder::new().prefix("chromium-").tempdir_in(profiles)?;
    let in_use = File::open(profile.path())?;
    in_use.lock()?;
    // A full browser blocks third-party cookies in a fresh context, and the headless shell does not.
    let default = profile.path().join("Default");
    std::fs::create_dir(&default)?;
    std::fs::write(default.join("Preferences"), r#"{"profile":{"cookie_controls_mode":0}}"#)?;
    Ok((profile, in_use))
}
