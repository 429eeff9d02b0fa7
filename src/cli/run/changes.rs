//! Tells what a change to a workspace touches, through `use` and `extends` too.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::entry::{Entry, entries};
use crate::config::{Invalid, Workspace};
use crate::forge::Git;
use crate::replay::Job;

/// The digests of a commit's monitors and skills, by name.
pub struct Earlier(HashMap<String, Vec<u8>>);

impl Earlier {
    pub async fn check_out(root: &Path, name: &str) -> Result<Self> {
        let git = Git::new(root);
        let commit =
            git.resolve(&format!("{name}^{{commit}}")).await.filter(|_| !name.starts_with('-'));
        let commit = commit.ok_or_else(|| {
            Invalid::new(format!("git knows no commit \"{name}\" here: fetch it first"))
        })?;
        let (top, below) = (
            git.run(&["rev-parse", "--show-toplevel"]).await?,
            git.run(&["rev-parse", "--show-prefix"]).await?,
        );
        let folder = tempfile::tempdir()?;
        let copy = Git::new(folder.path());
        copy.run(&["clone", "--quiet", "--shared", "--no-checkout", "--", &top, "."]).await?;
        copy.run(&["checkout", "--quiet", "--detach", &commit]).await?;
        let earlier = entries(&Workspace::load(&folder.path().join(below)));
        Ok(Self(earlier.into_iter().map(|entry| (entry.name, digest(&entry.job))).collect()))
    }

    pub fn differs_from(&self, entry: &Entry) -> bool {
        self.0.get(&entry.name) != Some(&digest(&entry.job))
    }
}

fn digest(job: &Job) -> Vec<u8> {
    let mut digest = Sha256::new_with_prefix(format!("{:?}", job.setup));
    for skill in job.flow.skills() {
        // As read, it holds what it extends. The folder holds the files that steps upload.
        digest.update(format!("{:?}", skill.contract));
        let files = walkdir::WalkDir::new(&skill.folder).sort_by_file_name().into_iter().flatten();
        files
            .filter_map(|file| std::fs::read(file.path()).ok())
            .for_each(|bytes| digest.update(bytes));
    }
    digest.finalize().to_vec()
}
