//! The stand-in's API for trees, commits and refs, and the rules that it shares with a push.

use serde_json::{Value, json};

use super::api::{Answer, Model, refusal, text};
use crate::support::{Workspace, git, ssh_key};

/// Refuses what the rules in the file beside it refuse.
pub const PRE_RECEIVE: &str = r#"#!/bin/sh
refuse() { echo "GH013: Repository rule violations found: $1"; exit 1; }
while read -r old new name; do
  case $name in refs/heads/skillwatch*) ;; *) continue ;; esac
  grep -q required_signatures rules && ! git cat-file commit "$new" | grep -q '^gpgsig ' &&
    refuse "Commits must have verified signatures."
  grep -q non_fast_forward rules && git cat-file -e "$old" && ! git merge-base --is-ancestor "$old" "$new" &&
    refuse "Cannot force-push to this branch"
done 2>/dev/null
exit 0
"#;

impl Model {
    pub fn create_tree(&self, fields: &Value) -> Answer {
        let files = Workspace::new();
        let git = |args: &[&str]| {
            git(
                &self.repository,
                &[&["--work-tree", files.root().to_str().unwrap()], args].concat(),
            )
        };
        git(&["read-tree", fields["base_tree"].as_str().unwrap_or("--empty")]);
        for entry in fields["tree"].as_array().unwrap() {
            let path = text(entry, "path")?;
            match (entry["content"].as_str(), entry.get("sha")) {
                (Some(content), None) => drop(files.write(&path, content)),
                (None, Some(Value::Null)) => {}
                _ => return Err(refusal(422, "Must supply either tree.sha or tree.content.")),
            }
            git(&["update-index", "--add", "--remove", &path]);
        }
        Ok((201, json!({ "sha": git(&["write-tree"]) })))
    }

    /// Only an app's commit that names nobody is signed.
    pub fn create_commit(&self, fields: &Value) -> Answer {
        let keys = Workspace::new();
        let is_signed = self.is_app && fields.get("author").or(fields.get("committer")).is_none();
        let signing = format!("--gpg-sign={}", ssh_key(&keys).display());
        let (tree, message) = (text(fields, "tree")?, text(fields, "message")?);
        let mut args = vec!["-c", "gpg.format=ssh", "commit-tree", &tree, "-m", &message];
        args.extend(is_signed.then_some(&*signing));
        let parents = fields["parents"].as_array().into_iter().flatten();
        args.extend(parents.flat_map(|parent| ["-p", parent.as_str().unwrap()]));
        Ok((201, json!({ "sha": git(&self.repository, &args) })))
    }

    pub fn create_ref(&self, fields: &Value) -> Answer {
        let name = text(fields, "ref")?;
        if !git(&self.repository, &["for-each-ref", &name]).is_empty() {
            return Err(refusal(422, "Reference already exists"));
        }
        git(&self.repository, &["update-ref", &name, &text(fields, "sha")?]);
        Ok((201, json!({ "ref": name })))
    }

    pub fn move_ref(&self, name: &str, fields: &Value) -> Answer {
        let commit = text(fields, "sha")?;
        let rewrites =
            !git(&self.repository, &["rev-list", &format!("{commit}..{name}")]).is_empty();
        if rewrites && (fields["force"] != true || self.rules.contains(&"non_fast_forward")) {
            return Err(refusal(422, "Update is not a fast forward"));
        }
        git(&self.repository, &["update-ref", name, &commit]);
        Ok((200, json!({ "ref": name })))
    }
}
