//! Reads `skillwatch.yaml`.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use super::alerting::{self, alerting, words};
use super::browsers::{RemoteBrowser, browsers};
use super::channels::{Channel, channels};
use super::dashboard::{Dashboard, StatusPage, dashboard, status_page};
use super::models::{Budget, ModelChoice, budget, models};
use super::operations::{Heartbeat, Retention, heartbeat, retention};
use super::problem::{Invalid, Problem, suggest};
use super::reader::{At, Document};
use super::schedules::owner;
use super::secrets::{SecretStore, read_value};
use crate::forge;
use crate::schedule::{Alerting, Owner};

pub(super) const FILE: &str = "skillwatch.yaml";
const MISNAMED: &str = "skillwatch.yml";
pub(super) const KEYS: [&str; 23] = [
    "browsers",
    "browser_socket",
    "session_key",
    "listen",
    "public_url",
    "dashboard",
    "status_page",
    "database",
    "state",
    "secrets_dir",
    "owner",
    "operator",
    "repo",
    "email",
    "limits",
    "sandbox",
    "models",
    "budget",
    "channels",
    "alerts",
    "heartbeat",
    "probe",
    "retention",
];
pub(super) const REPO_KEYS: [&str; 15] = [
    "author",
    "signing_key",
    "forge",
    "url",
    "token",
    "poll",
    "branch",
    "path",
    "api_url",
    "name",
    "app",
    "labels",
    "screenshots",
    "max_open",
    "max_per_hour",
];
const DATABASE_VARIABLE: &str = "SKILLWATCH_DATABASE";
const SESSION_KEY_VARIABLE: &str = "SKILLWATCH_SESSION_KEY";

#[derive(Clone)]
pub struct Settings {
    /// The workspace's folder.
    pub root: PathBuf,
    pub state: PathBuf,
    pub listen: Setting,
    /// Where people reach the dashboard.
    pub public_url: Option<Setting>,
    pub dashboard: Dashboard,
    pub status_page: Option<StatusPage>,
    /// The address of PostgreSQL. With none, the state folder holds SQLite.
    pub database: Option<Setting>,
    pub secrets: SecretStore,
    pub owner: Owner,
    pub operator: Owner,
    pub repo: Option<Repo>,
    pub email: Email,
    pub channels: BTreeMap<String, Channel>,
    /// For monitors that say nothing of their own.
    pub alerts: Alerting,
    pub heartbeat: Option<Heartbeat>,
    /// An address that answers whenever our own network works.
    pub probe: Option<Setting>,
    pub retention: Retention,
    pub limits: Limits,
    pub models: ModelChoice,
    pub budget: Budget,
    pub sandbox: bool,
    /// Where `skillwatch browser` starts Chromium for us.
    pub browser_socket: Option<PathBuf>,
    /// What saved sessions are encrypted with.
    pub session_key: Option<Setting>,
    /// By name. Nothing stands for this machine's own.
    pub browsers: BTreeMap<String, Option<RemoteBrowser>>,
}

/// A value that is looked up when it is needed, so that `check` and `run` work without it.
#[derive(Clone)]
pub enum Setting {
    Text(String),
    Env(String),
    File(PathBuf),
}

#[derive(Clone)]
pub struct Repo {
    pub forge: forge::Kind,
    pub url: Setting,
    pub token: Option<Setting>,
    pub poll: Duration,
    /// By default, the repository's own default branch.
    pub branch: Option<Setting>,
    /// The workspace's folder inside the repository.
    pub path: PathBuf,
    pub api_url: Option<Setting>,
    pub name: Option<Setting>,
    pub app: Option<App>,
    /// Of our commits, as a mail address.
    pub author: Option<Setting>,
    /// A private SSH key.
    pub signing_key: Option<Setting>,
    pub labels: Vec<String>,
    pub screenshots: bool,
    /// Of our pull requests.
    pub max_open: u32,
    pub max_per_hour: u32,
}

/// A GitHub App.
#[derive(Clone)]
pub struct App {
    pub id: Setting,
    pub key: Setting,
}

#[derive(Clone, Default)]
pub struct Email {
    pub smtp: Option<Setting>,
    pub from: Option<Setting>,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub step: Duration,
    pub run: Duration,
    pub heal: Duration,
    pub model_reply: Duration,
    /// How long a run waits for a person who has taken its browser over.
    pub take_over: Duration,
    pub browsers: usize,
    /// How many run at once, in all replicas together.
    pub heals: usize,
    pub per_host: usize,
}

impl Settings {
    /// With defaults in place of whatever has a problem.
    pub fn read(root: &Path) -> (Self, Vec<Problem>) {
        let document = match root.join(FILE).exists() {
            true => Document::read(root, FILE).parsed(),
            false => Document::unparsed(FILE, String::new()),
        };
        let top = document.top(&KEYS);
        let get = |key| top.and_then(|top| top.get(key)).filter(|value| !value.node.is_null());
        let folder = |key| Some(root.join(now(get(key)?, root)?));
        let person = |key| get(key).map(|at| person(at, root)).unwrap_or_default();
        let listen = get("listen").and_then(|at| {
            checked(at, root, "an address and port, as in 127.0.0.1:7700", |text| {
                text.rsplit_once(':')
                    .is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok())
            })
        });
        let database = get("database").and_then(|at| {
            checked(at, root, "an address, as in postgres://user@host/name", is_postgres)
        });
        let variable = |name: &str| Some(Setting::Env(name.into())).filter(|it| it.value().is_ok());
        let channels = get("channels").map(|at| channels(at, root)).unwrap_or_default();
        let alerts = get("alerts").and_then(|at| alerts(at, &channels)).unwrap_or_default();
        let settings = Self {
            root: root.to_owned(),
            state: folder("state").unwrap_or_else(|| root.join(".skillwatch")),
            listen: listen.unwrap_or_else(|| Setting::Text("127.0.0.1:7700".into())),
            public_url: get("public_url").and_then(|at| web_address(at, root)),
            dashboard: get("dashboard").and_then(|at| dashboard(at, root)).unwrap_or_default(),
            status_page: get("status_page").and_then(status_page),
            database: database.or_else(|| variable(DATABASE_VARIABLE)),
            session_key: get("session_key")
                .and_then(|at| setting(at, root))
                .or_else(|| variable(SESSION_KEY_VARIABLE)),
            browser_socket: folder("browser_socket"),
            secrets: SecretStore { folder: folder("secrets_dir") },
            owner: person("owner"),
            operator: person("operator"),
            repo: get("repo").and_then(|at| repo(at, root)),
            email: get("email").and_then(|at| email(at, root)).unwrap_or_default(),
            browsers: browsers(get("browsers"), root),
            channels,
            alerts,
            heartbeat: get("heartbeat").and_then(|at| heartbeat(at, root)),
            probe: get("probe").and_then(|at| web_address(at, root)),
            retention: retention(get("retention"), root),
            limits: limits(get("limits"), root),
            models: models(get("models"), root),
            budget: budget(get("budget"), root),
            sandbox: get("sandbox")
                .and_then(|at| resolved(at, root, |at| at.flag()))
                .unwrap_or(true),
        };
        let mut problems = document.problems();
        if root.join(MISNAMED).exists() {
            let misnamed = Document::unparsed(MISNAMED, String::new());
            misnamed.report(1, "this file is not read", format!("rename it to {FILE}"));
            problems.extend(misnamed.problems());
        }
        for problem in &mut problems {
            let credential = [
                "token:",
                "key:",
                "secret:",
                "heartbeat:",
                "database:",
                "/services/",
                "/webhooks/",
                "/workflows/",
                "/bot",
                "ntfy",
                "headers:",
                "uthorization:",
                "ws:",
                "wss:",
            ]
            .iter()
            .filter_map(|key| Some(problem.excerpt.find(key)? + key.len()))
            .min();
            credential.inspect(|start| problem.excerpt.replace_range(start - 1.., "…"));
        }
        problems.sort();
        (settings, problems)
    }

    /// Where the `repo` branch is checked out.
    pub fn mirror(&self) -> PathBuf {
        self.state.join("mirror")
    }

    /// Where the daemon's skills and schedules are.
    pub fn served_folder(&self) -> PathBuf {
        self.repo.as_ref().map_or_else(|| self.root.clone(), |repo| self.mirror().join(&repo.path))
    }

    pub fn forge(&self) -> Option<forge::Kind> {
        self.repo.as_ref().map(|repo| repo.forge)
    }

    pub fn load(root: &Path) -> Result<Self, Invalid> {
        let (settings, mut problems) = Self::read(root);
        problems.retain(|problem| !problem.is_warning);
        if problems.is_empty() {
            Ok(settings)
        } else {
            Err(Invalid { message: "the settings have problems".into(), problems })
        }
    }
}

impl Setting {
    pub fn value(&self) -> Result<String, Invalid> {
        match self {
            Self::Text(text) => Ok(text.clone()),
            Self::Env(name) => {
                let value = std::env::var(name)
                    .ok()
                    .map(|value| value.trim().to_owned())
                    .filter(|value| !value.is_empty());
                value.ok_or_else(|| {
                    Invalid::new(format!(
                        "{FILE} needs the environment variable {name}, which is not set"
                    ))
                })
            }
            Self::File(file) => read_value(file)
                .map_err(|error| Invalid::new(format!("{FILE} needs {}: {error}", file.display()))),
        }
    }
}

pub fn is_postgres(url: &str) -> bool {
    url.starts_with("postgres://") || url.starts_with("postgresql://")
}

pub(super) fn setting(at: At, root: &Path) -> Option<Setting> {
    if !at.is_map() {
        return at.word().map(Setting::Text);
    }
    match (at.with_keys(&["env", "file"])?.get("env"), at.get("file")) {
        (Some(name), None) => name.word().map(Setting::Env),
        (None, Some(file)) => Some(Setting::File(root.join(file.word()?))),
        _ => at.fail("this value needs one source", "write `{ env: NAME }` or `{ file: PATH }`"),
    }
}

/// A setting that, where it is written out, has to be `what`.
pub(super) fn checked(
    at: At,
    root: &Path,
    what: &str,
    is_sound: impl Fn(&str) -> bool,
) -> Option<Setting> {
    match setting(at, root)? {
        Setting::Text(text) if !is_sound(&text) => {
            at.fail("this value has the wrong form", format!("give {what}"))
        }
        setting => Some(setting),
    }
}

pub(super) fn web_address(at: At, root: &Path) -> Option<Setting> {
    checked(at, root, "an address that starts with https:// or http://", |text| {
        url::Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
    })
}

/// A setting that every command needs.
fn now(at: At, root: &Path) -> Option<String> {
    setting(at, root)?.value().map_or_else(|missing| at.fail(missing.message, "provide it"), Some)
}

/// Reads a setting that every command needs as if its value stood in the file.
pub(super) fn resolved<T>(at: At, root: &Path, read: impl Fn(At) -> Option<T>) -> Option<T> {
    read(at.at(&at.node.holding(now(at, root)?)))
}

fn person(at: At, root: &Path) -> Owner {
    if at.get("email").or(at.get("reviewer")).is_none() {
        return resolved(at, root, |at| Some(owner(at))).unwrap_or_default();
    }
    at.with_keys(&["email", "reviewer"]);
    let email = at.get("email").and_then(|email| resolved(email, root, |email| owner(email).email));
    Owner { email, reviewer: at.get("reviewer").and_then(|reviewer| now(reviewer, root)) }
}

fn alerts(at: At, channels: &BTreeMap<String, Channel>) -> Option<Alerting> {
    at.with_keys(&alerting::KEYS)?;
    let alerts = alerting(|key| at.get(key), chrono_tz::Tz::UTC);
    for name in alerts.named_channels().filter(|name| !channels.contains_key(*name)) {
        let remedy = suggest(name, channels.keys().map(String::as_str));
        at.fail::<()>(format!("there is no channel `{name}`"), remedy);
    }
    Some(alerts)
}

fn repo(at: At, root: &Path) -> Option<Repo> {
    at.with_keys(&REPO_KEYS)?;
    let get = |key| setting(at.get(key)?, root);
    let kinds = [("github", forge::Kind::Github), ("gitea", forge::Kind::Gitea)];
    let forge =
        at.get("forge").and_then(|forge| resolved(forge, root, |forge| forge.choice(&kinds)));
    let path = at.get("path").and_then(|path| {
        let folder = PathBuf::from(now(path, root)?);
        if folder.components().any(|part| part == Component::ParentDir) {
            return path.fail("this path leaves the repository", "give a folder inside it");
        }
        Some(folder.components().filter(|part| matches!(part, Component::Normal(_))).collect())
    });
    let api_url = at.get("api_url").and_then(|url| {
        checked(url, root, "an address, as in https://git.example/api/v1", |text| {
            text.starts_with("http")
        })
    });
    let name = at.get("name").and_then(|name| {
        checked(name, root, "owner/repository", |text| text.split('/').count() == 2)
    });
    let poll = at.get("poll").and_then(|poll| resolved(poll, root, |poll| poll.duration()));
    let (token, branch) = (get("token"), get("branch"));
    let app = at.get("app").and_then(|app| {
        app.with_keys(&["id", "key"])?;
        if token.is_some() || forge == Some(forge::Kind::Gitea) {
            return app.fail("an app is for GitHub, in place of `token`", "remove one of the two");
        }
        let [id, key] = [("id", "12345"), ("key", "{ file: PATH }")]
            .map(|(key, example)| setting(app.need(key, example)?, root));
        Some(App { id: id?, key: key? })
    });
    let count = |key| resolved(at.get(key)?, root, |at| at.positive());
    let screenshots = at.get("screenshots").and_then(|at| resolved(at, root, |at| at.flag()));
    let author = at.get("author").and_then(|author| {
        checked(author, root, "a mail address, as in Monitor <bot@example.com>", is_mailbox)
    });
    Some(Repo {
        app,
        author,
        signing_key: get("signing_key"),
        labels: at.get("labels").map(words).unwrap_or_default(),
        screenshots: screenshots.unwrap_or(true),
        max_open: count("max_open").unwrap_or(10),
        max_per_hour: count("max_per_hour").unwrap_or(5),
        url: setting(at.need("url", "https://github.com/OWNER/REPOSITORY.git")?, root)?,
        forge: forge.unwrap_or(forge::Kind::Github),
        poll: poll.unwrap_or(Duration::from_secs(60)),
        path: path.unwrap_or_default(),
        token,
        branch,
        api_url,
        name,
    })
}

fn is_mailbox(text: &str) -> bool {
    text.parse::<lettre::message::Mailbox>().is_ok()
}

fn email(at: At, root: &Path) -> Option<Email> {
    at.with_keys(&["smtp", "from"])?;
    let is_smtp = |text: &str| text.starts_with("smtp://") || text.starts_with("smtps://");
    Some(Email {
        smtp: at.get("smtp").and_then(|url| {
            checked(url, root, "an address, as in smtps://user:password@mail.example", is_smtp)
        }),
        from: at.get("from").and_then(|from| checked(from, root, "a mail address", is_mailbox)),
    })
}

fn limits(at: Option<At>, root: &Path) -> Limits {
    let at = at.and_then(|at| {
        let times = ["step", "run", "heal", "model_reply", "take_over"];
        at.with_keys(&[&times[..], &["browsers", "heals", "per_host"]].concat())
    });
    let time = |key, seconds| {
        at.and_then(|at| resolved(at.get(key)?, root, |at| at.duration()))
            .unwrap_or(Duration::from_secs(seconds))
    };
    let count = |key, usual| {
        at.and_then(|at| resolved(at.get(key)?, root, |at| at.positive())).unwrap_or(usual) as usize
    };
    Limits {
        step: time("step", 10),
        run: time("run", 120),
        heal: time("heal", 900),
        model_reply: time("model_reply", 120),
        take_over: time("take_over", 600),
        browsers: count("browsers", 4),
        heals: count("heals", 4),
        per_host: count("per_host", 16),
    }
}
