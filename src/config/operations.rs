//! Reads the settings by which the daemon looks after itself.

use std::path::Path;
use std::time::Duration;

use super::reader::At;
use super::settings::{Setting, resolved, web_address};

#[derive(Clone)]
pub struct Heartbeat {
    pub url: Setting,
    pub every: Duration,
}

#[derive(Clone, Copy)]
pub struct Retention {
    pub age: Duration,
    pub bytes: u64,
}

pub fn heartbeat(at: At, root: &Path) -> Option<Heartbeat> {
    let usual = Duration::from_secs(60);
    if at.get("url").or(at.get("every")).is_none() {
        return Some(Heartbeat { url: web_address(at, root)?, every: usual });
    }
    at.with_keys(&["url", "every"]);
    let every = at.get("every").and_then(|every| resolved(every, root, |at| at.duration()));
    let url = web_address(at.need("url", "{ env: NAME }")?, root)?;
    Some(Heartbeat { url, every: every.unwrap_or(usual) })
}

pub fn retention(at: Option<At>, root: &Path) -> Retention {
    let at = at.and_then(|at| at.with_keys(&["age", "size"]));
    let age = at.and_then(|at| resolved(at.get("age")?, root, |at| at.duration()));
    let bytes = at.and_then(|at| resolved(at.get("size")?, root, size));
    Retention {
        age: age.unwrap_or(Duration::from_secs(30 * 24 * 3600)),
        bytes: bytes.unwrap_or(1_000_000_000),
    }
}

fn size(at: At) -> Option<u64> {
    let text = at.text()?.to_uppercase();
    let bytes = [("MB", 1e6), ("GB", 1e9)].into_iter().find_map(|(unit, bytes)| {
        Some(text.trim().strip_suffix(unit)?.trim().parse::<f64>().ok()? * bytes)
    });
    let bytes = bytes.filter(|bytes| (1e6..1e15).contains(bytes)).map(|bytes| bytes as u64);
    bytes.or_else(|| at.fail("this is not a size of 1 MB or more", "write it as in 500MB or 2GB"))
}
