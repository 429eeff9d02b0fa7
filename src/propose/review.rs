//! The proposals that share a branch, and so one pull request.

use std::path::Path;

use anyhow::Result;

use super::body;
use super::proposal::Proposal;
use super::push::Content;
use crate::forge::FileChange;
use crate::text::clip;

/// A forge takes 65,536.
const MOST_CHARACTERS: usize = 60_000;

pub struct Review {
    /// The oldest first. There is at least one.
    pub members: Vec<Proposal>,
    pub branch: String,
    pub pull_request: Option<u64>,
}

impl Review {
    pub fn of(mut members: Vec<Proposal>) -> Self {
        members.sort_by_key(|it| (it.proposed_at, it.patch.skill.clone()));
        let pull_request = members.iter().find_map(|it| it.pull_request);
        Self { branch: members[0].branch.clone(), pull_request, members }
    }

    pub fn title(&self) -> String {
        match &self.members[..] {
            [only] => only.title.clone(),
            all => body::shared_title(&all[0].patch, all.len() - 1),
        }
    }

    /// Whole sections are left out, as one that is cut could leave a page's text outside its code.
    pub fn body(&self) -> Result<String> {
        let mut sections = Vec::new();
        let mut room = MOST_CHARACTERS;
        for member in &self.members {
            let heading = format!("# {}\n", clip(&member.title, 200));
            let heading = if self.members.len() > 1 { &*heading } else { "" };
            let section = heading.to_owned() + &body::in_full(member)?;
            match room.checked_sub(section.chars().count()) {
                None if !sections.is_empty() => {
                    sections.push(format!("{heading}Its proof is on the dashboard."));
                }
                left => {
                    room = left.unwrap_or_default();
                    sections.push(section);
                }
            }
        }
        Ok(format!("{}\n\n{}", sections.join("\n\n"), include_str!("ending.md")))
    }

    /// It has a patch that nobody has been shown.
    pub fn is_news(&self) -> bool {
        self.members.iter().any(|it| it.location.is_err())
    }

    /// `workspace` is the folder's place in the repository.
    pub fn files(&self, workspace: &Path) -> Vec<FileChange> {
        self.members.iter().flat_map(|it| it.files(workspace)).collect()
    }

    /// For a branch with no pull request, whose commit has to say it all.
    pub fn as_a_commit(&self) -> Content {
        let bodies: Vec<&str> = self.members.iter().map(|it| &*it.body).collect();
        Content {
            title: format!("{}\n\n{}", self.title(), bodies.join("\n\n")),
            files: self.files(Path::new("")),
        }
    }

    pub fn diff(&self) -> String {
        self.members.iter().map(|it| it.patch.diff()).collect()
    }
}
