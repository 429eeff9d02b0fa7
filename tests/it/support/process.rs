//! The processes that a test starts.

pub fn chromium() -> std::path::PathBuf {
    let named = std::env::var("SKILLWATCH_CHROME").unwrap_or("chromium-headless-shell".into());
    let found =
        [&named, "chromium", "google-chrome"].into_iter().find_map(|it| which::which(it).ok());
    found.expect("set SKILLWATCH_CHROME to a Chromium")
}

/// From `/proc`.
pub fn descendants(pid: u32) -> Vec<u32> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists =
        threads.filter_map(|task| std::fs::read_to_string(task.path().join("children")).ok());
    let children: Vec<u32> =
        lists.collect::<String>().split_whitespace().map(|pid| pid.parse().unwrap()).collect();
    children.into_iter().flat_map(|child| [vec![child], descendants(child)].concat()).collect()
}
