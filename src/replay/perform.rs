//! Takes one step.

use std::time::Duration;

use chrono::Utc;
use regex::Regex;
use serde_json::{Map, Value};
use tokio::time::Instant;
use url::Url;

use super::attempt::Attempt;
use super::checks::{Answer, RECHECK, StandsFor};
use super::driver::StepCursor;
use crate::browser::{Context, Headers, Patience, shows_as_pdf};
use crate::run::{Halt, Trouble};
use crate::skill::{
    Action, DialogAnswer, Http, Keystroke, More, Read, Scroll, Skill, Step, Verdict, Wait,
};
use crate::writes::WritePolicy;

/// A code this close to its end may be stale by the time that the site checks it.
const TOTP_MARGIN: chrono::TimeDelta = chrono::TimeDelta::seconds(3);
const MOST_VALUE_BYTES: usize = 1 << 20;

impl Attempt<'_> {
    /// For a heal, which has looked at the step's elements and holds its requests. `step` is the
    /// cursor's own, or one that is tried in its place.
    pub async fn perform(
        &mut self,
        cursor: StepCursor<'_>,
        step: &Step,
        patience: Patience,
    ) -> Result<(), Halt> {
        self.recorded(cursor, step, patience, false).await
    }

    pub(super) async fn perform_as_written(
        &mut self,
        cursor: StepCursor<'_>,
        patience: Patience,
    ) -> Result<(), Halt> {
        self.recorded(cursor, cursor.step, patience, true).await
    }

    async fn recorded(
        &mut self,
        cursor: StepCursor<'_>,
        step: &Step,
        mut patience: Patience,
        is_checked: bool,
    ) -> Result<(), Halt> {
        self.begin_record(cursor, step);
        let began = Instant::now();
        let action = self.render_with_fresh_codes(step).await?.action;
        patience.deadline += began.elapsed();
        self.performed.last_mut().expect("a record was just begun").expected = expectation(&action);
        self.pace(cursor, step);
        let mut began = Instant::now();
        let asked = began;
        let filming = self.film_before(&action, patience).await;
        (began, patience.deadline) = (began + filming, patience.deadline + filming);
        let acted = match is_checked {
            true if step.drops_writes => self.act_without_writes(cursor, &action, patience).await,
            true => self.act_checked(cursor, &action, patience).await,
            false => self.observe_and_act(cursor, &action, patience).await,
        };
        let performed = self.performed.last_mut().expect("a record was just begun");
        performed.record.duration_ms = began.elapsed().as_millis() as u64;
        performed.timed.window = Some(asked..Instant::now());
        self.end_record(if acted.is_ok() { "done" } else { "failed" });
        self.missed = acted.is_err().then(|| (step.clone(), self.scope.clone()));
        self.browser.iter().for_each(|page| page.assume(self.habits()));
        self.note_habits();
        if acted.is_ok() {
            self.note_storage().await;
            self.film_after(&action).await;
        }
        acted
    }

    async fn act_checked(
        &mut self,
        cursor: StepCursor<'_>,
        action: &Action,
        patience: Patience,
    ) -> Result<(), Halt> {
        self.check_control(cursor, action, patience).await?;
        self.observe_and_act(cursor, action, patience).await?;
        self.check_effect(action, patience).await?;
        self.check_labels(cursor, action).await
    }

    async fn act_without_writes(
        &mut self,
        cursor: StepCursor<'_>,
        action: &Action,
        patience: Patience,
    ) -> Result<(), Halt> {
        // A step that is skipped must not cost the page its own writes.
        if let Some(target) = action.targets().first() {
            self.page()?.expect_any(target, patience).await?;
        }
        let dropping = WritePolicy { trusts_pages: true, ..WritePolicy::default() };
        let outer = self.traffic.lock().policy.replace(dropping);
        let acted = self.observe_and_act(cursor, action, patience).await;
        self.settle(patience.deadline).await?;
        self.traffic.lock().policy = outer;
        acted
    }

    /// Sites refuse a one-time code that they have seen, so a run that comes too soon waits.
    async fn render_with_fresh_codes(&self, step: &Step) -> Result<Step, Halt> {
        'render: loop {
            self.scope.take_codes();
            let rendered = self.render(step)?;
            for made in self.scope.take_codes() {
                let left = made.expires - Utc::now();
                if left < TOTP_MARGIN
                    || !self.services.store.claim_code(&made.seed_hash, made.expires).await?
                {
                    tokio::time::sleep(
                        left.to_std().unwrap_or_default() + Duration::from_millis(50),
                    )
                    .await;
                    continue 'render;
                }
                self.traffic.lock().secrets.add("totp", &made.code, None);
            }
            return Ok(rendered);
        }
    }

    pub(super) async fn act(
        &mut self,
        cursor: StepCursor<'_>,
        action: &Action,
        patience: Patience,
    ) -> Result<(), Halt> {
        let left = self.browser.as_ref().map(Context::url).unwrap_or_default();
        let last_file = self.browser.as_ref().and_then(Context::opened_file);
        self.dispatch(cursor.skill, action, patience).await?;
        self.await_aftermath(cursor, action, (&left, patience)).await?;
        let is_shown =
            |file: &(_, _, Headers)| last_file.as_ref() != Some(file) && shows_as_pdf(&file.2);
        let file =
            self.browser.as_ref().and_then(Context::opened_file).filter(|file| match action {
                Action::Open(_) => true,
                Action::Click { .. } | Action::Press { .. } | Action::Tab(_) => is_shown(file),
                _ => false,
            });
        if let Some((url, status, headers)) = file {
            let (text, stands_for) = (String::new(), StandsFor::Page);
            self.last_answer =
                Some(Answer { url, status, headers, text, first_byte: None, stands_for });
        }
        Ok(())
    }

    async fn dispatch(
        &mut self,
        skill: &Skill,
        action: &Action,
        patience: Patience,
    ) -> Result<(), Halt> {
        let deadline = patience.deadline;
        match action {
            Action::Http(request) => return self.request(request, deadline).await,
            Action::Wait(Wait::For(time)) => {
                tokio::time::sleep(*time).await;
                return Ok(());
            }
            _ => {}
        }
        let is_on_pdf = self
            .last_answer
            .as_ref()
            .is_some_and(|it| it.stands_for == StandsFor::Page && shows_as_pdf(&it.headers));
        if let Some(answer) = self.last_answer.as_mut().filter(|_| !action.is_passive()) {
            answer.stands_for = StandsFor::Nothing;
        }
        let page = self.page()?;
        match action {
            Action::Open(address) => page.open(&self.visitable(address)?, deadline).await,
            // The tab has never left the page before it.
            Action::Back if is_on_pdf => Ok(()),
            Action::Back => page.back(deadline).await,
            Action::Reload => page.reload(deadline).await,
            Action::Click { target, how } => page.click_so(target, how, patience).await,
            Action::Hover(target) => page.hover(target, patience).await,
            Action::Check(target) => page.set_checked(target, true, patience).await,
            Action::Uncheck(target) => page.set_checked(target, false, patience).await,
            Action::Fill { target, value, typed } => {
                let password_field = page.fill(target, value, *typed, patience).await?;
                let is_secret = self.traffic.lock().secrets.appear_in(value);
                self.secret_fields.extend(
                    password_field
                        .filter(|_| is_secret)
                        .map(|field| (self.performed.len() - 1, field)),
                );
                Ok(())
            }
            Action::Select { target, value } => page.select(target, value, patience).await,
            Action::Press { target, key } => {
                page.press(
                    target.as_ref(),
                    &Keystroke::parse(key).map_err(Trouble::BadSkill)?,
                    patience,
                )
                .await
            }
            Action::Drag { from, end } => page.drag(from, end, patience).await,
            Action::Scroll(Scroll::To(target)) => page.scroll_to(target, patience).await,
            Action::Scroll(Scroll::By { by }) => page.scroll_by(*by, patience).await,
            Action::Upload { target, file } => {
                let inside = skill.folder.canonicalize().ok().and_then(|folder| {
                    folder
                        .join(file)
                        .canonicalize()
                        .ok()
                        .filter(|path| path.starts_with(&folder) && path.is_file())
                });
                let file = inside.ok_or_else(|| {
                    Trouble::BadSkill(format!("there is no file {file} inside the skill's folder"))
                })?;
                page.upload(target, &file, patience).await
            }
            Action::Download { target, into } => {
                let download = page.download(target, patience).await?;
                self.keep_download(download, into)
            }
            Action::Wait(Wait::Visible(target)) => page.expect_shown_once(target, patience).await,
            Action::Wait(Wait::Hidden(target)) => page.expect_gone(target, patience).await,
            Action::Wait(Wait::Url { url }) => {
                page.expect_url(
                    &Regex::new(url).map_err(|error| Trouble::BadSkill(error.to_string()))?,
                    deadline,
                )
                .await
            }
            Action::Read(read) => self.read_and_keep(skill, read, patience).await,
            Action::Tool(call) => {
                let value = page.call_tool(call, patience).await?;
                call.into.as_ref().map_or(Ok(()), |into| self.keep(into, value))
            }
            Action::Dialog(answer) => {
                page.answer_next_dialog(*answer == DialogAnswer::Accept);
                Ok(())
            }
            Action::Tab(tab) => page.switch_tab(tab, deadline).await,
            Action::Eval { script, into } => {
                let value =
                    page.evaluate(script, &self.arguments(skill, script)?, deadline).await?;
                into.as_ref().map_or(Ok(()), |into| self.keep(into, value))
            }
            Action::Use { .. } | Action::Http(_) | Action::Wait(Wait::For(_)) => {
                unreachable!("these need no page")
            }
        }
    }

    async fn read_and_keep(
        &mut self,
        skill: &Skill,
        read: &Read,
        patience: Patience,
    ) -> Result<(), Halt> {
        let contract = &skill.contract;
        loop {
            let value = self.read(read, contract, patience).await?;
            self.keep(&read.into, value)?;
            if !read.assert {
                return Ok(());
            }
            match self.first_broken_check_on(contract, &read.into).await? {
                None => return Ok(()),
                Some(_) if Instant::now() < patience.deadline => tokio::time::sleep(RECHECK).await,
                Some(Verdict { expected, actual, .. }) => {
                    self.performed.last_mut().expect("a record was begun").expected = expected;
                    return Err(Trouble::BadValue(actual).into());
                }
            }
        }
    }

    pub(super) fn visitable(&self, address: &str) -> Result<Url, Halt> {
        let url = Url::parse(address.trim()).map_err(|error| {
            Trouble::BadSkill(format!("\"{address}\" is not an address: {error}"))
        })?;
        self.traffic
            .lock()
            .rules
            .refuse_visit(&url)
            .map_or(Ok(url), |reason| Err(Trouble::Refused(reason).into()))
    }

    pub(super) fn keep(&mut self, name: &str, value: Value) -> Result<(), Halt> {
        if value.to_string().len() > MOST_VALUE_BYTES {
            return Err(Trouble::BadValue("it is larger than the limit of 1 MB".into()).into());
        }
        self.set_output(name, value);
        Ok(())
    }

    /// A secret is handed to the page only if the script names it.
    fn arguments(&self, skill: &Skill, script: &str) -> Result<Map<String, Value>, Halt> {
        let inputs = skill
            .contract
            .inputs
            .iter()
            .filter(|input| !input.secret || script.contains(&input.name));
        let names = inputs
            .map(|input| input.name.as_str())
            .chain(self.outputs.keys().map(String::as_str))
            .chain(["unique", "today"]);
        let arguments: Map<_, _> = names
            .filter_map(|name| Some((name.to_owned(), self.scope.get(name)?.clone())))
            .collect();
        let named: Vec<String> = arguments
            .iter()
            .filter(|(name, _)| script.contains(*name))
            .map(|(_, value)| value.to_string())
            .collect();
        self.page()?.check_destination(&named.join("\n"), &self.page()?.url())?;
        Ok(arguments)
    }
}

fn expectation(action: &Action) -> String {
    match (action, action.targets().first()) {
        (Action::Open(url), _) => format!("{url} to open"),
        (Action::Http(Http { method, url, status, .. }), _) if !status.is_empty() => {
            let statuses: Vec<_> = status.iter().map(u16::to_string).collect();
            format!("{method} {url} to answer {}", statuses.join(" or "))
        }
        (Action::Http(request), _) => format!("{} {} to succeed", request.method, request.url),
        (Action::Click { .. } | Action::Check(_) | Action::Uncheck(_), Some(target)) => {
            format!("{target} to be clickable")
        }
        (Action::Fill { .. }, Some(target)) => format!("{target} to take text"),
        (Action::Select { value, .. }, Some(target)) => format!("{target} to offer \"{value}\""),
        (Action::Download { .. }, Some(target)) => format!("{target} to give a download"),
        (Action::Read(Read { more: Some(More::Click(next)), into, .. }), Some(target)) => {
            format!("{target} to give `{into}`, page after page by {next}")
        }
        (Action::Read(read), Some(target)) => format!("{target} to give `{}`", read.into),
        (Action::Tool(call), _) => format!("the page's tool `{}` to answer", call.name),
        (Action::Wait(Wait::Hidden(_)), Some(target)) => format!("{target} to go away"),
        (Action::Wait(Wait::Visible(_)), Some(target)) => format!("{target} to show"),
        _ => format!("to {action}"),
    }
}
