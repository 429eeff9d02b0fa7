//! Where a skill's secrets come from: `SKILLWATCH_SECRET_*`, as a variable or as one of systemd's
//! credentials, and `secrets_dir`. Nowhere else.

use std::path::{Path, PathBuf};

use super::Invalid;

#[derive(Clone, Debug, Default)]
pub struct SecretStore {
    pub folder: Option<PathBuf>,
}

pub fn is_secret_name(name: &str) -> bool {
    name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

pub fn variable(name: &str) -> String {
    format!("SKILLWATCH_SECRET_{}", name.to_uppercase().replace('-', "_"))
}

/// Without the line end that editors and `echo` add, or a byte order mark.
pub fn read_value(file: &Path) -> std::io::Result<String> {
    let text = std::fs::read_to_string(file)?;
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned())
}

impl SecretStore {
    /// Read afresh each time, so that a rotated file needs no restart.
    pub fn get(&self, name: &str) -> Result<String, Invalid> {
        let variable = variable(name);
        if let Some(value) = std::env::var(&variable).ok().filter(|value| !value.is_empty()) {
            return Ok(value);
        }
        let spellings = [name.to_owned(), name.to_lowercase(), name.to_uppercase()];
        let own =
            self.folder.iter().flat_map(|folder| spellings.iter().map(|name| folder.join(name)));
        let credentials = std::env::var_os("CREDENTIALS_DIRECTORY").map(PathBuf::from);
        let credentials = credentials.iter().flat_map(|folder| {
            spellings.iter().map(|name| folder.join(format!("SKILLWATCH_SECRET_{name}")))
        });
        let mut files = credentials.chain(own).filter(|_| is_secret_name(name));
        let Some(file) = files.find(|file| file.is_file()) else {
            return Err(Invalid::new(format!(
                "the secret `{name}` has no value: set {variable}, or put a file named {name} in `secrets_dir`"
            )));
        };
        match read_value(&file) {
            Ok(value) if value.is_empty() => {
                Err(Invalid::new(format!("the secret in {} is empty", file.display())))
            }
            Ok(value) => Ok(value),
            Err(error) => Err(Invalid::new(format!("{} cannot be read: {error}", file.display()))),
        }
    }
}
