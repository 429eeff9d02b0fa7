//! What the model is shown of the page. A conversation repeats all of it in every request, so
//! after the first look it gets only what has changed.

use std::collections::HashSet;

use serde::Deserialize;
use tokio::time::Instant;

use crate::browser::Snapshot;
use crate::llm::Fence;
use crate::replay::{Attempt, Outline};
use crate::run::Halt;
use crate::skill::{Action, Allowance, Skill};
use crate::text::{clip, fold};

const SHOWN_CHARACTERS: usize = 7000;
/// After a line that was searched for.
const FOLLOWING_LINES: usize = 6;

#[derive(Default)]
pub struct View {
    pub snapshot: Snapshot,
    /// The address, status and title.
    head: String,
}

#[derive(Deserialize)]
pub struct Look {
    find: Option<String>,
    from_line: Option<usize>,
    pub screenshot: Option<bool>,
}

impl View {
    /// Empty if there are none.
    pub async fn changes(&mut self, attempt: &Attempt<'_>, fence: &Fence) -> Result<String, Halt> {
        let (old_head, old) = (self.head.clone(), std::mem::take(&mut self.snapshot.lines));
        self.refresh(attempt).await?;
        let lines = &self.snapshot.lines;
        let known: HashSet<&str> = old.iter().map(|line| line.trim_start()).collect();
        let is_new = |place: usize| !known.contains(lines[place].trim_start());
        let added = (0..lines.len()).filter(|place| is_new(*place)).count();
        let gone = old.len().saturating_sub(lines.len() - added);
        Ok(match (added, gone) {
            (0, 0) if self.head == old_head => String::new(),
            _ if added * 2 >= lines.len() || gone * 2 > old.len() => {
                format!("The page:\n{}", self.show(0, &|_| true, fence))
            }
            _ => format!(
                "The page's new or changed lines, under their holders ({gone} old ones are gone):\n{}",
                self.show(0, &is_new, fence)
            ),
        })
    }

    pub async fn look(
        &mut self,
        attempt: &Attempt<'_>,
        look: &Look,
        fence: &Fence,
    ) -> Result<String, Halt> {
        self.refresh(attempt).await?;
        let (lines, wanted) =
            (&self.snapshot.lines, fold(look.find.as_deref().unwrap_or_default()));
        let is_found = |place: usize| {
            let before = &lines[place.saturating_sub(FOLLOWING_LINES)..=place];
            before.iter().any(|line| fold(line).contains(&wanted))
        };
        Ok(self.show(look.from_line.unwrap_or(1).saturating_sub(1), &is_found, fence))
    }

    async fn refresh(&mut self, attempt: &Attempt<'_>) -> Result<(), Halt> {
        let Some(page) = attempt.page().ok().filter(|page| page.url() != "about:blank") else {
            return Ok(());
        };
        let seen = async { Ok((page.facts(Instant::now()).await?, attempt.outline().await?)) };
        let (head, snapshot) = match seen.await {
            Ok((facts, Outline { mut snapshot, tools })) => {
                if attempt.flow().skills().any(may_call_tools) {
                    snapshot.lines.splice(..0, tools.iter().map(ToString::to_string));
                }
                let failed = facts.status.filter(|status| *status >= 400);
                let status = failed.map(|status| format!(" (status {status})")).unwrap_or_default();
                (format!("{}{status} \"{}\"", facts.url, facts.title), snapshot)
            }
            Err(Halt::Site(trouble)) => {
                (format!("{} cannot be read: {trouble}", page.url()), Snapshot::default())
            }
            Err(halt) => return Err(halt),
        };
        (self.head, self.snapshot) = (clip(&attempt.redact(&head), 400), snapshot);
        Ok(())
    }

    /// The wanted lines from `first` on, each under the lines that hold it.
    fn show(&self, first: usize, is_wanted: &dyn Fn(usize) -> bool, fence: &Fence) -> String {
        let lines = &self.snapshot.lines;
        let depth = |line: &str| line.len() - line.trim_start().len();
        let (mut shown, mut holders) = (self.head.clone(), Vec::<&str>::new());
        for (place, line) in lines.iter().enumerate() {
            holders.retain(|holder| depth(holder) < depth(line));
            holders.push(line);
            if place < first || !is_wanted(place) {
                continue;
            }
            if shown.len() > SHOWN_CHARACTERS {
                let rest = format!("This stops at line {place} of {}", lines.len());
                return format!(
                    "{}\n{rest}: `look` with `find` or `from_line`.",
                    fence.around(&shown)
                );
            }
            holders.drain(..).for_each(|line| shown.extend(["\n", line]));
        }
        fence.around(&shown)
    }
}

fn may_call_tools(skill: &std::sync::Arc<Skill>) -> bool {
    skill.contract.allow.contains(&Allowance::Tools)
        || skill.steps.all().any(|step| matches!(step.action, Action::Tool(_)))
}
