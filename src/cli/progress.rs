//! What a long command says on standard error while it works. In a terminal, a last line also says
//! what is under way, and for how long.

use std::io::{IsTerminal, Write, stderr};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::printable;
use crate::heal::HealEvent;
use crate::text::{clip, squash};

const ERASE_LINE: &str = "\r\x1b[K";
/// A line that wraps could not be erased.
const MOST_CHARACTERS: usize = 64;

static UNDER_WAY: Mutex<String> = Mutex::new(String::new());

fn under_way() -> MutexGuard<'static, String> {
    UNDER_WAY.lock().expect("no panic holds this lock")
}

fn can_redraw() -> bool {
    stderr().is_terminal() && std::env::var("TERM").as_deref() != Ok("dumb")
}

/// Keeps the last line up to date until the work ends.
pub async fn during<T>(work: impl Future<Output = T>) -> T {
    let (began, mut pace) = (Instant::now(), tokio::time::interval(Duration::from_millis(250)));
    let mut work = std::pin::pin!(work);
    loop {
        tokio::select! {
            ended = &mut work => {
                erase();
                return ended;
            }
            _ = pace.tick(), if can_redraw() => draw(began.elapsed()),
        }
    }
}

fn draw(spent: Duration) {
    let line = under_way();
    if !line.is_empty() {
        let _ = write!(stderr(), "{ERASE_LINE}  {line} ({} s)\r", spent.as_secs());
    }
}

fn erase() {
    if can_redraw() && !under_way().is_empty() {
        let _ = write!(stderr(), "{ERASE_LINE}");
    }
}

/// Says what is under way.
pub fn begin(work: &str) {
    *under_way() = clip(&squash(&printable(work)), MOST_CHARACTERS);
    if stderr().is_terminal() && !can_redraw() {
        line(work);
    }
}

/// A line that stays.
pub fn line(text: &str) {
    erase();
    let _ = writeln!(stderr(), "  {}", printable(text));
}

pub fn of_heal(event: HealEvent) {
    event.line().inspect(|text| line(text));
    match event {
        HealEvent::Begun { title, .. } => begin(&title.to_lowercase()),
        HealEvent::Proving => begin("proving the patch"),
        HealEvent::Gated { .. } => begin("weighing the proof"),
        HealEvent::Acted { .. } | HealEvent::Stepped(_) | HealEvent::Ended { .. } => {}
    }
}
