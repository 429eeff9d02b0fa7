//! Stage 3's head. It reads a round's whole trace, and says what to try, to trim and to write down.

mod answer;

pub use answer::answer;
use anyhow::Result;
use minijinja::context;
use serde::Deserialize;
use serde_json::Value;

use crate::config::{Role, write_step};
use crate::heal::agent::task::{AgentRun, Task};
use crate::heal::context::HealContext;
use crate::heal::patch::FileEdit;
use crate::llm::{Conversation, Fence, Message, Tool};
use crate::run::{Report, RequestKind};
use crate::skill::{STRATEGY, Skill};
use crate::text::{clip, squash};

const MOST_REQUESTS: usize = 30;
const MOST_CONSOLE_LINES: usize = 10;
const PAGE_CHARACTERS: usize = 2500;

#[derive(Deserialize)]
pub struct Lesson {
    pub hypothesis: String,
    next: Next,
    pub strategy: Option<String>,
    pub keep: Option<usize>,
    drop: Option<Vec<usize>>,
    edits: Option<Vec<Edit>>,
    pub expect: Option<Vec<Value>>,
    pub description: Option<String>,
    pub workflow: Option<String>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Next {
    GoOn,
    Stop,
}

#[derive(Deserialize)]
struct Edit {
    old: String,
    new: String,
}

/// A round, as the teacher gets it.
pub struct Review<'a> {
    pub round: &'a AgentRun,
    /// How it ended, with the gate's refusal if it got that far. Nothing if it passed, and is to
    /// be made ready for the gate.
    pub result: Option<&'a str>,
    pub history: &'a [String],
    /// The latest that the teacher wrote.
    pub strategy: Option<&'a str>,
}

/// The skill that the round is about: the first whose steps it changed, or else that which failed.
pub fn subject<'a>(task: Task<'a>, round: &AgentRun) -> &'a Skill {
    let flow = &task.job.flow;
    let changed =
        round.route.steps().find(|(_, step)| !step.why.is_empty()).map(|(skill, _)| skill);
    let last = round.attempted.performed.last().filter(|_| !round.is_green());
    let name = changed.or(last.map(|step| step.key.0.as_str()));
    name.and_then(|name| flow.get(name)).unwrap_or(flow.root())
}

pub async fn review(
    context: &HealContext<'_>,
    task: Task<'_>,
    review: Review<'_>,
) -> Result<Lesson> {
    let (round, report) = (review.round, &review.round.attempted.report);
    let (skill, evidence) = (subject(task, round), round.attempted.evidence.as_ref());
    let keys = skill.steps.keys();
    let written = skill.steps.all().zip(keys).zip(1..).map(|((step, key), number)| {
        let green = task.baseline.get(&(skill.name.clone(), key)).map(|green| green.summary());
        format!("{number}. {} # {}", write_step(step), green.unwrap_or_default())
    });
    let mut done = report.trace.steps.iter();
    let route = round.route.steps().zip(1..).map(|((_, planned), number)| {
        let action = planned.step.action.to_string();
        let ran = done.clone().position(|ran| ran.action == action && ran.result == "done");
        let ran = ran.and_then(|place| done.nth(place));
        let origin = planned.origin.map_or("added".into(), |it| format!("written step {}", it + 1));
        let how = ran.map(|ran| format!(", {} ms, then at {}", ran.duration_ms, ran.url));
        format!("{number}. {} # {origin}{}", write_step(&planned.step), how.unwrap_or_default())
    });
    let failed_page = report.trace.page.as_ref().map(|page| format!("{}\n{}", page.url, page.text));
    let page = evidence.map(|evidence| evidence.page.clone()).or(failed_page).unwrap_or_default();
    let values = context! {
        name => skill.name,
        goal => skill.contract.goal,
        inputs => context.services.open_inputs(task.job),
        checks => skill.contract.stated_checks(),
        allow => skill.contract.allow,
        is_prose => skill.is_prose(),
        drafts_contract => !skill.contract.is_written,
        instructions => skill.instructions().map(|(_, text)| text),
        strategy => review.strategy.or(skill.strategy()),
        written => written.collect::<Vec<_>>(),
        history => review.history,
        route => route.collect::<Vec<_>>(),
        log => round.log,
        requests => requests(report),
        console => report.trace.console.iter().rev().take(MOST_CONSOLE_LINES).rev().map(|line| clip(line, 300)).collect::<Vec<_>>(),
        outputs => clip(&serde_json::to_string(&report.outputs)?, 1500),
        page => clip(&page, PAGE_CHARACTERS),
        result => review.result.unwrap_or("the run passed"),
        polishes => review.result.is_none(),
        aim => task.aim,
    };
    let fence = Fence::default();
    let screenshot = evidence.and_then(|it| it.screenshot.clone()).or(report.screenshot.clone());
    let trace = Message {
        pngs: screenshot.into_iter().collect(),
        ..Message::text(fence.render(include_str!("trace.md"), values)?)
    };
    let system =
        fence.render(include_str!("prompt.md"), context! { harness => &*task.job.flow.harness })?;
    let tools = Tool::list(include_str!("plan.json"));
    let lesson: Lesson =
        Conversation::new(&context.account, Role::Teacher, system, tools)?.decide(trace).await?;
    Ok(Lesson { hypothesis: clip(&squash(&lesson.hypothesis), 600), ..lesson })
}

/// The latest of those for pages and data, and of those that failed.
fn requests(report: &Report) -> Vec<String> {
    let telling = report.trace.requests.iter().filter(|request| {
        matches!(request.kind, RequestKind::Page | RequestKind::Frame | RequestKind::Fetch)
            || request.matters && request.status.is_none_or(|status| status >= 400)
    });
    let mut lines: Vec<String> = telling.map(|request| clip(&request.to_string(), 250)).collect();
    lines.dedup();
    lines.split_off(lines.len().saturating_sub(MOST_REQUESTS))
}

impl Lesson {
    pub fn stops(&self) -> bool {
        self.next == Next::Stop
    }

    pub fn dropped(&self) -> &[usize] {
        self.drop.as_deref().unwrap_or_default()
    }

    pub fn advice(&self) -> String {
        format!("{}\n{}", self.hypothesis, self.strategy.as_deref().unwrap_or_default())
    }

    /// Its changes to `strategy.md` and `SKILL.md`. An edit whose passage is not there is left out.
    pub fn notes(&self, skill: &Skill) -> Vec<FileEdit> {
        let strategy = self.strategy.as_deref().map(str::trim).filter(|text| !text.is_empty());
        let strategy = strategy.map(|text| FileEdit::of(skill, STRATEGY, format!("{text}\n")));
        let instructions = skill.instructions().map(|(file, text)| {
            let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
            let lines = |text: &str| text.replace("\r\n", "\n").replace('\n', newline);
            let edited = self.edits.iter().flatten().fold(text.to_owned(), |text, edit| {
                let old = lines(&edit.old);
                if text.matches(&old).count() == 1 {
                    text.replace(&old, &lines(&edit.new))
                } else {
                    text
                }
            });
            FileEdit::of(skill, file, edited)
        });
        let all = instructions.into_iter().chain(strategy);
        all.filter(|edit| edit.before.as_ref() != Some(&edit.after)).collect()
    }
}
