//! The last sound text of each skill and schedule, which stands in while the file has a problem.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::reader::Document;
use super::schedules::read_monitors;
use super::skills::Skills;
use crate::schedule::Monitor;
use crate::skill::{CONTRACT, steps_file};

/// By path from the workspace's folder.
pub type Texts = BTreeMap<String, String>;

/// What to remember of skills as they have just been read.
pub fn skill_texts(root: &Path, skills: &Skills, earlier: &Texts) -> Texts {
    let is_still_needed = |path: &str| {
        let skill = path.strip_prefix("skills/").and_then(|rest| rest.rsplit_once('/'));
        // A broken skill may have used or extended one that is gone.
        !skills.broken.is_empty() && skill.is_some_and(|(it, _)| !skills.usable.contains_key(it))
    };
    let kept = earlier.iter().filter(|(path, _)| is_still_needed(path));
    let mut texts: Texts = kept.map(|(path, text)| (path.clone(), text.clone())).collect();
    for (name, skill) in &skills.usable {
        let path = |file: &str| format!("skills/{name}/{file}");
        texts.extend(skill.notes.iter().map(|(file, text)| (path(file), text.clone())));
        if !skill.steps_text.is_empty() {
            texts.insert(steps_file(name), skill.steps_text.clone());
        }
        let contract = std::fs::read_to_string(root.join(path(CONTRACT)));
        texts.extend(contract.map(|text| (path(CONTRACT), text)));
    }
    texts
}

pub fn write_texts(folder: &Path, texts: &Texts) -> std::io::Result<()> {
    for (path, text) in texts {
        let file = folder.join(path);
        file.parent().map(std::fs::create_dir_all).transpose()?;
        std::fs::write(&file, text)?;
    }
    Ok(())
}

/// Makes each broken skill usable as it last was. It stays among the broken ones too.
pub fn restore_skills(root: &Path, skills: &mut Skills, texts: &Texts) -> std::io::Result<()> {
    if skills.broken.is_empty() {
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    write_texts(folder.path(), texts)?;
    // The files that steps upload are not remembered, and are taken as they are now.
    let present = walkdir::WalkDir::new(root.join("skills")).into_iter().flatten();
    for file in present.filter(|file| file.file_type().is_file()) {
        let copy = folder.path().join(file.path().strip_prefix(root).unwrap_or(file.path()));
        let is_read = [CONTRACT, "steps.yaml", "contract.yml", "steps.yml"].map(Into::into);
        if !copy.exists() && !is_read.contains(&file.file_name().to_owned()) {
            copy.parent().map(std::fs::create_dir_all).transpose()?;
            std::fs::write(copy, "")?;
        }
    }
    for (name, mut skill) in Skills::load(folder.path()).usable {
        let was_remembered = |file| texts.contains_key(&format!("skills/{name}/{file}"));
        let has_text = skill.instructions().is_some_and(|(file, _)| was_remembered(file));
        if skills.broken.contains_key(&name) && (has_text || !skill.is_prose()) {
            let restored = Arc::make_mut(&mut skill);
            restored.folder = root.join("skills").join(&name);
            restored.notes.retain(|_, text| !text.is_empty());
            skills.usable.insert(name, skill);
        }
    }
    Ok(())
}

/// Those of a schedule as it last was.
pub fn earlier_monitors(root: &Path, file: &str, text: &str, skills: &Skills) -> Vec<Monitor> {
    let document = Document::unparsed(file, text.to_owned()).parsed();
    read_monitors(&document, root, skills, &mut HashSet::new())
}
