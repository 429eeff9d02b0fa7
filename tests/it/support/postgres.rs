//! A PostgreSQL server of the test's own.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::free_port;
use super::tls::certificate_for;

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

pub struct Postgres {
    pub url: String,
    port: u16,
    pub folder: TempDir,
}

impl Postgres {
    pub fn start() -> Self {
        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        if rustix::process::geteuid().is_root() {
            std::os::unix::fs::chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let server =
            Self { url: format!("postgres://test@127.0.0.1:{port}/postgres"), port, folder };
        let options = ["--username=test", "--auth=trust", "--encoding=UTF8", "--no-locale", "-N"];
        assert!(server.run("initdb", &options));
        server.resume();
        server
    }

    /// From now on it takes only TLS, as `localhost`. Gives its authority as PEM.
    pub fn require_tls(&self) -> String {
        let (authority, leaf, key) = certificate_for("localhost");
        let mut settings =
            std::fs::read_to_string(self.folder.path().join("data/postgresql.conf")).unwrap();
        settings += "ssl = on\n";
        for (name, text) in [
            ("server.crt", leaf.pem()),
            ("server.key", key.serialize_pem()),
            ("pg_hba.conf", "hostssl all all all trust\n".into()),
            ("postgresql.conf", settings),
        ] {
            let file = self.folder.path().join("data").join(name);
            std::fs::write(&file, text).unwrap();
            std::fs::set_permissions(&file, PermissionsExt::from_mode(0o600)).unwrap();
            if rustix::process::geteuid().is_root() {
                std::os::unix::fs::chown(file, Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        self.halt();
        self.resume();
        authority
    }

    pub fn resume(&self) {
        let options = format!("-h 127.0.0.1 -p {} -k '' -c shared_buffers=32MB", self.port);
        assert!(self.run("pg_ctl", &["start", "--log=log", "--options", &options]));
    }

    /// As a crash would: connections break, and the next start has to recover.
    pub fn halt(&self) -> bool {
        self.run("pg_ctl", &["stop", "--mode=immediate"])
    }

    fn run(&self, program: &str, arguments: &[&str]) -> bool {
        let mut command = Command::new(find(program));
        command.args(arguments).current_dir(&self.folder).env("PGDATA", "data");
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.stdout(Stdio::null()).status().unwrap().success()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.halt();
    }
}

/// Debian keeps them off the path.
fn find(program: &str) -> PathBuf {
    let versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let debians = versions.map(|version| version.path().join("bin").join(program));
    let found = debians.filter(|path| path.exists()).max().or_else(|| which::which(program).ok());
    found.expect("PostgreSQL is missing: run `make test`")
}
