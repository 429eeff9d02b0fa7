//! Who gives a command.

/// Under `sudo`, that is the person and not the service's account.
pub fn name() -> String {
    let named = ["SUDO_USER", "USER", "LOGNAME"].into_iter().flat_map(std::env::var);
    let id = rustix::process::getuid().as_raw().to_string();
    named.chain(account_name(&id)).find(|name| !name.is_empty()).unwrap_or(format!("user {id}"))
}

/// A container often sets none of the variables.
fn account_name(id: &str) -> Option<String> {
    let accounts = std::fs::read_to_string("/etc/passwd").ok()?;
    let account = accounts.lines().find(|line| line.split(':').nth(2) == Some(id))?;
    account.split(':').next().map(str::to_owned)
}
