//! The Debian package and its unit. This installs the package, and purges it again.

use std::path::Path;

use tokio::process::Command;

use super::{deployed, output_of};

fn as_root(arguments: &[&str]) -> Command {
    let mut command =
        Command::new(if rustix::process::geteuid().is_root() { "env" } else { "sudo" });
    command.args(arguments);
    command
}

#[tokio::test]
#[ignore = "needs outside programs: make interop"]
async fn package_installs_a_hardened_unit_that_systemd_accepts() {
    const UNIT: &str = "/lib/systemd/system/skillwatch.service";
    assert!(
        !Path::new("/etc/skillwatch").exists(),
        "skillwatch is installed here, and this test would purge it"
    );
    let folder = tempfile::tempdir().unwrap();
    let mut build = Command::new(deployed("deb/build.sh"));
    let package = output_of(build.arg(env!("CARGO_BIN_EXE_skillwatch")).arg(folder.path())).await;
    output_of(&mut as_root(&["dpkg", "--install", &package])).await;

    let verified = Command::new("systemd-analyze").args(["verify", UNIT]).output().await.unwrap();
    // The threshold is in tenths.
    let security = ["security", "--offline=true", "--threshold=40", UNIT];
    let rated = Command::new("systemd-analyze").args(security).output().await.unwrap();
    let check =
        ["runuser", "-u", "skillwatch", "--", "skillwatch", "--dir", "/etc/skillwatch", "check"];
    let checked = as_root(&check).output().await.unwrap();
    let tokens = as_root(&["runuser", "-u", "skillwatch", "--", "ls", "/etc/skillwatch/tokens"])
        .output()
        .await
        .unwrap();
    output_of(&mut as_root(&["dpkg", "--purge", "skillwatch"])).await;

    assert!(verified.status.success() && verified.stderr.is_empty(), "{verified:?}");
    assert!(rated.status.success(), "{}", String::from_utf8_lossy(&rated.stdout));
    assert!(checked.stdout.starts_with(b"ok"), "{checked:?}");
    assert!(String::from_utf8_lossy(&tokens.stderr).contains("denied"), "{tokens:?}");
    assert!(!Path::new(UNIT).exists());
    assert!(!Path::new("/etc/skillwatch").exists(), "the purge left the session key behind");
}
