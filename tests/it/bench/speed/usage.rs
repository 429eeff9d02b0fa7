//! What a process and everything below it has used so far, from `/proc`.

use std::time::{Duration, Instant};

use crate::support::descendants;

/// Linux reports CPU time in hundredths of a second on every architecture.
const TICK: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub at: Instant,
    /// Of the whole tree, with the processes that have ended.
    pub cpu: Duration,
    pub processes: usize,
    pub tree_mb: f64,
    /// The rest is of the top process alone.
    pub own_mb: f64,
    pub own_peak_mb: f64,
    pub open_files: usize,
}

impl Usage {
    pub fn of(pid: u32) -> Self {
        let at = Instant::now();
        let tree = [vec![pid], descendants(pid)].concat();
        Self {
            at,
            cpu: TICK * tree.iter().map(|&pid| ticks(pid)).sum(),
            processes: tree.len(),
            tree_mb: tree.iter().map(|&pid| megabytes(pid, "RssAnon:")).sum(),
            own_mb: megabytes(pid, "VmRSS:"),
            own_peak_mb: megabytes(pid, "VmHWM:"),
            open_files: std::fs::read_dir(format!("/proc/{pid}/fd")).map_or(0, Iterator::count),
        }
    }
}

pub fn load() -> String {
    read("loadavg").split(' ').next().unwrap().to_owned()
}

/// Empty for a process that has just ended.
fn read(file: &str) -> String {
    std::fs::read_to_string(format!("/proc/{file}")).unwrap_or_default()
}

/// User and system time, its own and that of the children that it has waited for.
fn ticks(pid: u32) -> u32 {
    let stat = read(&format!("{pid}/stat"));
    let after_name = stat.rsplit(')').next().unwrap_or_default();
    after_name.split_whitespace().skip(11).take(4).map(|field| field.parse::<u32>().unwrap()).sum()
}

fn megabytes(pid: u32, key: &str) -> f64 {
    let status = read(&format!("{pid}/status"));
    let kilobytes = status.split_whitespace().skip_while(|word| *word != key).nth(1);
    kilobytes.map_or(0.0, |kilobytes| kilobytes.parse::<f64>().unwrap() / 1024.0)
}
