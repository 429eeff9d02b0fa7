//! Git as a person uses it.

use std::path::Path;
use std::process::Command;

use super::Workspace;

/// Runs git, with none of this machine's settings, and gives its trimmed output.
pub fn git(dir: &Path, args: &[&str]) -> String {
    let output = Command::new("git")
        .current_dir(dir)
        .args(["-c", "user.name=Owner", "-c", "user.email=owner@example.com"])
        .args(args)
        .envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")])
        .env("GIT_TERMINAL_PROMPT", "0")
        .output()
        .unwrap();
    assert!(output.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().into()
}

/// Makes the folder a repository, with all its files in one commit on `main`.
pub fn commit_all(files: &Workspace) {
    git(files.root(), &["init", "--initial-branch=main"]);
    git(files.root(), &["add", "."]);
    git(files.root(), &["commit", "--message=Add the skills"]);
}

/// Writes a new private key to the file `key`, and its public half to `key.pub`.
pub fn ssh_key(files: &Workspace) -> std::path::PathBuf {
    let mut keygen = Command::new("ssh-keygen");
    keygen.args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(files.path("key"));
    assert!(keygen.status().unwrap().success());
    files.path("key")
}
