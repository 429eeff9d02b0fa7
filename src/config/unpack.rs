//! Writes files that are bundled in the program into a workspace.

use std::path::Path;

use anyhow::{Context, Result};
use include_dir::{Dir, DirEntry};

/// Writes the files that are not there yet, and gives their names.
pub fn unpack(files: &Dir, to: &Path) -> Result<Vec<String>> {
    let mut written = Vec::new();
    for entry in files.entries() {
        let path = to.join(entry.path());
        match entry {
            DirEntry::Dir(inner) => written.extend(unpack(inner, to)?),
            DirEntry::File(_) if path.exists() => {}
            DirEntry::File(file) => {
                let wrote = std::fs::create_dir_all(path.parent().unwrap_or(to))
                    .and_then(|()| std::fs::write(&path, file.contents()));
                wrote.with_context(|| format!("cannot write {}", path.display()))?;
                written.push(entry.path().display().to_string());
            }
        }
    }
    Ok(written)
}
