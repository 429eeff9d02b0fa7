//! The page as a model reads it: an outline, with references to its elements.

use serde_json::json;

use super::context::Context;
use super::survey::{Candidate, Frame};
use crate::run::{Halt, Trouble};

#[derive(Default)]
pub struct Snapshot {
    /// Not redacted.
    pub lines: Vec<String>,
    /// `e7` is in the first, and `f2e7` in the one at index 2.
    frames: Vec<Frame>,
}

impl Context {
    /// With the frames of listed hosts.
    pub async fn snapshot(&self) -> Result<Snapshot, Halt> {
        let mut snapshot = Snapshot { lines: Vec::new(), frames: vec![self.top_frame()] };
        let mut next = 0;
        while let Some(frame) = snapshot.frames.get(next).cloned() {
            let prefix = if next == 0 { "e".to_owned() } else { format!("f{next}e") };
            let lines: Vec<String> = self.query(&frame.id, "snapshot", json!(prefix)).await?;
            snapshot.lines.extend((next > 0).then(|| format!("frame {next}")));
            let indent = if next == 0 { "" } else { " " };
            snapshot.lines.extend(lines.iter().map(|line| format!("{indent}{line}")));
            snapshot.frames.extend(self.frames_in(&frame).await?.into_iter().map(|(_, it)| it));
            next += 1;
        }
        Ok(snapshot)
    }

    pub async fn referred_to(
        &self,
        snapshot: &Snapshot,
        reference: &str,
    ) -> Result<Candidate, Halt> {
        let place = || {
            let (frame, index) = reference.trim_matches(['[', ']', ' ']).split_once('e')?;
            let frame = if frame.is_empty() { 0 } else { frame.strip_prefix('f')?.parse().ok()? };
            Some((snapshot.frames.get::<usize>(frame)?, index.parse::<usize>().ok()?))
        };
        let (frame, index) = place().ok_or(Trouble::Missing)?;
        let candidate: Candidate = self.query(&frame.id, "referredTo", index.into()).await?;
        Ok(candidate.inside(frame))
    }
}
