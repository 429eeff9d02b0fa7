//! Takes a skill's steps up to one of them, and lets its author look at the page there.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures::future::BoxFuture;
use serde::Serialize;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::Draft;
use crate::browser::{Brief, PageTool, Patience};
use crate::config::{Invalid, parse_target};
use crate::replay::{Attempt, Job, Mode, Outline, Quota, Services, StepCursor, StepDriver};
use crate::run::{Cause, Failure, Halt, Offer, Trouble};
use crate::schedule::{Given, Setup};
use crate::skill::{Action, Contract, Flow, Locator, Skill, Step, Steps, Target, Wait};

/// More matches are listed, but not each given a target of its own.
pub const MOST_NAMED: usize = 20;
/// The page has settled by then, and its author is waiting.
const TRY: Duration = Duration::from_secs(3);

/// What is done while the page stays open.
pub trait Visitor: Send {
    fn visit<'a>(&'a mut self, inspection: Inspection<'a, '_>) -> BoxFuture<'a, Result<(), Halt>>;
}

pub struct Inspection<'a, 'r> {
    attempt: &'a mut Attempt<'r>,
    /// The place among the skill's steps of the one that comes next.
    pub next: usize,
    /// That of an earlier step, which is why it stopped here.
    pub failure: Option<&'a Failure>,
    outline: Outline,
}

/// Redacted.
#[derive(Serialize)]
pub struct Look {
    pub url: String,
    pub title: String,
    pub outline: String,
    pub tools: Vec<PageTool>,
}

#[derive(Default, Serialize)]
pub struct Tried {
    pub matches: Vec<Offer>,
    /// If nothing matches.
    pub near: Vec<Offer>,
}

/// One look, and one try of a target.
#[derive(Default)]
pub struct Glance {
    pub target: Option<String>,
    pub look: Option<Look>,
    pub tried: Option<Tried>,
    /// The step that comes next, from 1.
    pub step: usize,
    pub failure: Option<Failure>,
    /// What the step that failed may have meant.
    pub near: Vec<Offer>,
}

struct Inspector<'a> {
    visitor: &'a mut dyn Visitor,
    root: &'a Skill,
    has_arrived: bool,
    visited: Option<Result<(), Halt>>,
}

/// A skill that only opens this page.
pub fn page_job(
    url: &Url,
    hosts: &[String],
    mut inputs: BTreeMap<String, Given>,
) -> Result<Job, Invalid> {
    if !matches!(url.scheme(), "http" | "https") || url.password().is_some() {
        return Err(Invalid::new("the URL is an http or https address, with no password in it"));
    }
    let start = Draft::default().visit(url);
    let steps = Steps { main: vec![Step::new(Action::Open(start.clone()))], finally: Vec::new() };
    let contract = Contract { start: Some(start), hosts: hosts.to_vec(), ..Contract::default() };
    inputs.insert("base_url".into(), Given::Text(url.origin().ascii_serialization()));
    let setup =
        Setup { inputs, effects: Some(crate::skill::Effects::Repeatable), ..Setup::default() };
    Ok(Job::new(
        Flow::of(Skill { name: "page".into(), contract, steps, ..Skill::default() }),
        setup,
    ))
}

/// Stops before step `number`, or else after the last. The clean-up runs afterwards, and if that
/// fails, this gives what is left on the site.
pub async fn inspect(
    services: &Services,
    job: &Job,
    number: Option<usize>,
    visitor: &mut dyn Visitor,
    cut_off: &CancellationToken,
) -> Result<Option<String>> {
    let root = job.flow.root();
    let (all, main) = (root.steps.all().count(), root.steps.main.len());
    let taken = number.map_or(main, |number| number.wrapping_sub(1));
    if root.is_prose() || !job.flow.needs_browser() {
        let lack = if root.is_prose() { "has no steps" } else { "opens no page" };
        return Err(
            Invalid::new(format!("`{}` {lack}: inspect an address instead", root.name)).into()
        );
    }
    if taken > all {
        return Err(Invalid::new(format!(
            "`{}` has {all} steps: give a step from 1 to {}",
            root.name,
            all + 1
        ))
        .into());
    }
    let flow = job.flow.clone().changing(&root.name, |skill| {
        let mut steps = root.steps.all().cloned();
        let main_steps = steps.by_ref().take(taken).collect();
        skill.steps =
            Steps { main: main_steps, finally: steps.skip(main.saturating_sub(taken)).collect() };
        skill.contract.expect.retain(|check| !check.needs_a_judge());
        skill.contract.outcomes.clear();
    });
    let baseline = &services.baseline(job).await?.0;
    let mode = Mode::steered(baseline, Quota::Runs);
    let mut inspector = Inspector { visitor, root, has_arrived: false, visited: None };
    let _turn = services.lock(job.setup.lock.as_deref()).await?;
    let report = services
        .attempt(&Job { flow, setup: job.setup.clone() }, mode, &mut inspector, cut_off)
        .await
        .report;
    match (inspector.visited, report.failure) {
        (Some(Ok(())), _) => Ok(report.leftover),
        (Some(Err(Halt::Site(trouble))), _) => Err(Invalid::new(trouble.to_string()).into()),
        (Some(Err(Halt::Machinery(error))), _) => Err(error),
        (None, Some(Failure { cause: None, actual, .. })) => Err(Invalid::new(actual).into()),
        (None, failure) => Err(anyhow!(failure.map(|it| it.actual).unwrap_or_default())),
    }
}

impl StepDriver for Inspector<'_> {
    fn before_checks<'a>(
        &'a mut self,
        _: &'a mut Attempt<'_>,
        skill: &'a Skill,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        self.has_arrived = skill.name == self.root.name;
        let stop = self.has_arrived.then(|| Trouble::Declined("it is inspected here".into()));
        Box::pin(async { stop.map_or(Ok(()), |stop| Err(stop.into())) })
    }

    fn before_clean_up<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        failure: Option<&'a Failure>,
    ) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            let failure = failure.filter(|_| !self.has_arrived);
            if attempt.page().is_err()
                || failure.is_some_and(|it| matches!(it.cause, None | Some(Cause::Infra)))
            {
                return;
            }
            let last = attempt.performed().iter().rfind(|it| it.key.0 == self.root.name);
            let next = last.map_or(0, |it| it.record.place.number - usize::from(failure.is_some()));
            let inspection = Inspection { attempt, next, failure, outline: Outline::default() };
            self.visited = Some(self.visitor.visit(inspection).await);
        })
    }
}

impl Inspection<'_, '_> {
    /// The references in its outline hold until the next look.
    pub async fn look(&mut self) -> Result<Look, Halt> {
        let page = self.attempt.page()?;
        page.settle(Instant::now() + TRY).await?;
        let title = self.attempt.page_now().await.map(|facts| facts.title).unwrap_or_default();
        self.outline = self.attempt.outline().await?;
        let (outline, tools) = (self.outline.snapshot.lines.join("\n"), self.outline.tools.clone());
        Ok(Look {
            url: self.attempt.redact(&page.url()),
            title: self.attempt.redact(&title),
            outline,
            tools,
        })
    }

    pub async fn near_the_failure(&self) -> Vec<Offer> {
        let step = self.attempt.flow().root().steps.main.get(self.next);
        let Some((step, trouble)) = step.zip(self.failure.and_then(|it| it.trouble.as_ref()))
        else {
            return Vec::new();
        };
        self.attempt.near(step, None, trouble).await.unwrap_or_default()
    }

    /// `written` is a target, or a reference from the outline.
    pub async fn try_target(&self, written: &str) -> Result<Tried, Halt> {
        let (page, by_words) = (self.attempt.page()?, Brief { by_words: true, ..Brief::default() });
        if is_reference(written) {
            let gone = |_| {
                Trouble::BadSkill(format!(
                    "{written} is not in the outline, or no longer on the page"
                ))
            };
            let element = page.referred_to(&self.outline.snapshot, written).await.map_err(gone)?;
            let offer = self.attempt.offer(&element, by_words, None).await?;
            return Ok(Tried { matches: vec![offer], near: Vec::new() });
        }
        let target =
            parse_target(written).map_err(|invalid| Trouble::BadSkill(invalid.in_full()))?;
        let step = Step::new(likeliest_use(target));
        let found = page.matches(&self.attempt.render(&step)?.action.targets()[0]).await?;
        let mut tried = Tried::default();
        for (place, element) in found.iter().enumerate() {
            tried.matches.push(match place < MOST_NAMED {
                true => self.attempt.offer(element, by_words.clone(), None).await?,
                false => Offer {
                    element: self.attempt.redact(&element.element.to_string()),
                    ..Offer::default()
                },
            });
        }
        if found.is_empty() {
            tried.near = self.attempt.near(&step, None, &Trouble::Missing).await?;
        }
        Ok(tried)
    }

    /// Gives what the step read, or why it failed and what it may have meant.
    pub async fn take(
        &mut self,
        step: &Step,
    ) -> Result<Result<Option<String>, (String, Vec<Offer>)>, Halt> {
        if matches!(step.action, Action::Use { .. }) {
            return Ok(Err((
                "`use` cannot be tried here: stop after it, with --at-step".into(),
                Vec::new(),
            )));
        }
        // Only an element that is there is worth the usual wait.
        let target =
            self.attempt.render(step).ok().and_then(|it| it.action.targets().into_iter().next());
        let is_missing = match target.filter(|_| !matches!(step.action, Action::Wait(_))) {
            Some(target) => {
                self.attempt.page()?.expect_one(&target, Patience::none()).await.is_err()
            }
            None => false,
        };
        let step = Step { timeout: step.timeout.or(is_missing.then_some(TRY)), ..step.clone() };
        let skill = self.attempt.flow().root().clone();
        let cursor = StepCursor::after(&skill, &step);
        match self.attempt.take_as_written(cursor).await {
            Ok(()) => {
                let read = step
                    .action
                    .output()
                    .and_then(|name| Some(format!("{name} = {}", self.attempt.output(name)?)));
                Ok(Ok(read.map(|it| self.attempt.redact(&it))))
            }
            Err(Halt::Site(trouble)) => {
                self.attempt.abandon();
                let near = self.attempt.near(&step, None, &trouble).await.unwrap_or_default();
                Ok(Err((self.attempt.redact(&trouble.to_string()), near)))
            }
            Err(halt) => Err(halt),
        }
    }

    /// Whether the step would write a password into a file.
    pub async fn spells_a_password(&self, step: &Step) -> bool {
        let (Action::Fill { value, .. }, Ok(rendered), Ok(page)) =
            (&step.action, self.attempt.render(step), self.attempt.page())
        else {
            return false;
        };
        let fields = page.matches(&rendered.action.targets()[0]).await.unwrap_or_default();
        !value.is_empty()
            && !value.contains("{{")
            && fields.iter().any(|it| it.element.input_type == "password")
    }
}

/// As in `e12`.
pub fn is_reference(text: &str) -> bool {
    let text = text.trim().trim_matches(['[', ']']);
    text.starts_with(['e', 'f'])
        && text.ends_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_digit() || "ef".contains(c))
}

/// It decides among which elements the nearest are looked for.
fn likeliest_use(target: Target) -> Action {
    let fill = |target| Action::Fill { target, value: String::new(), typed: false };
    match &target.by {
        Locator::Label { .. } | Locator::Placeholder { .. } => fill(target),
        Locator::Role { role, .. } => match role.as_str() {
            "textbox" | "searchbox" | "spinbutton" => fill(target),
            "combobox" | "listbox" => Action::Select { target, value: String::new() },
            "checkbox" | "radio" | "switch" => Action::Check(target),
            "button" | "link" | "tab" | "menuitem" | "any" => Action::click(target),
            _ => Action::Wait(Wait::Visible(target)),
        },
        _ => Action::Wait(Wait::Visible(target)),
    }
}

impl Visitor for Glance {
    fn visit<'a>(
        &'a mut self,
        mut inspection: Inspection<'a, '_>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move {
            (self.step, self.failure) = (inspection.next + 1, inspection.failure.cloned());
            self.look = Some(inspection.look().await?);
            self.near = inspection.near_the_failure().await;
            if let Some(target) = &self.target {
                self.tried = Some(inspection.try_target(target).await?);
            }
            Ok(())
        })
    }
}
