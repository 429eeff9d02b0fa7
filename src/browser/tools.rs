//! The tools that a page declares by WebMCP. Whatever they say or give is the page's own text.

use std::fmt;
use std::time::Duration;

use anyhow::anyhow;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::time::Instant;

use super::connection::{Message, text};
use super::context::Context;
use super::page::{Patience, thrown};
use super::state::State;
use crate::run::{Element, Halt, Trouble};
use crate::skill::{Keystroke, ToolCall};
use crate::text::{clip, squash};

const MOST_TOOLS: usize = 200;
const RECHECK: Duration = Duration::from_millis(100);

#[derive(Clone, Deserialize, Serialize)]
pub struct PageTool {
    pub name: String,
    #[serde(default)]
    pub description: String,
    #[serde(default, alias = "inputSchema")]
    pub schema: Value,
    #[serde(default)]
    pub annotations: Map<String, Value>,
    #[serde(default, alias = "frameId", skip_serializing)]
    frame: String,
    /// That of its form, if a form declares it.
    #[serde(default, alias = "backendNodeId", skip_serializing)]
    node: Option<i64>,
}

impl PageTool {
    /// As the healer compares it with the tool of a green run.
    pub fn element(&self) -> Element {
        Element {
            tag: "tool".into(),
            role: "tool".into(),
            name: spaced(&self.name),
            lead_in: clip(&self.description, Element::MOST_CHARACTERS),
            is_button: true,
            clickable: true,
            is_consequential: self.annotations.get("consequential") == Some(&Value::Bool(true)),
            ..Element::default()
        }
    }

    /// With each value of the type that the schema asks for, as a template gives only text.
    pub fn arguments(&self, given: &Map<String, Value>) -> Result<Value, String> {
        let arguments = typed(Value::Object(given.clone()), &self.schema);
        if self.schema.is_null() {
            return Ok(arguments);
        }
        let name = &self.name;
        let validator = jsonschema::validator_for(&self.schema)
            .map_err(|error| format!("the schema of `{name}` cannot be read: {error}"))?;
        if let Err(error) = validator.validate(&arguments) {
            let place = error.instance_path().to_string().replacen('/', "`", 1);
            let place = if place.is_empty() { place } else { format!(" in {place}`") };
            return Err(format!("`{name}` does not take these arguments: {error}{place}"));
        }
        // A tool passes over an argument that it no longer has, and answers another question.
        let known = self.schema["properties"]
            .as_object()
            .filter(|_| self.schema.get("additionalProperties").is_none());
        match given.keys().find(|key| known.is_some_and(|known| !known.contains_key(*key))) {
            Some(key) => Err(format!("`{name}` has no argument `{key}`")),
            None => Ok(arguments),
        }
    }
}

impl fmt::Display for PageTool {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (name, description) = (clip(&squash(&self.name), 130), clip(&self.description, 300));
        write!(
            f,
            "tool {name} {} takes {}",
            json!(description),
            clip(&self.schema.to_string(), 1500)
        )
    }
}

/// `searchFlights` and `search_flights` say the same words.
fn spaced(name: &str) -> String {
    let starts = |(before, c): (char, char)| match c {
        '_' | '-' | '.' => " ".to_owned(),
        _ if before.is_lowercase() && c.is_uppercase() => format!(" {c}"),
        _ => c.into(),
    };
    [' '].into_iter().chain(name.chars()).zip(name.chars()).map(starts).collect()
}

fn typed(value: Value, schema: &Value) -> Value {
    let kinds =
        schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    let takes = |kind: &str| kinds.iter().any(|own| own == kind);
    match value {
        Value::Object(fields) => {
            let field = |(name, value): (String, Value)| {
                (name.clone(), typed(value, &schema["properties"][name]))
            };
            Value::Object(fields.into_iter().map(field).collect())
        }
        Value::Array(items) => {
            items.into_iter().map(|item| typed(item, &schema["items"])).collect()
        }
        Value::String(text) if !takes("string") => match text.trim().parse() {
            Ok(number @ Value::Number(_)) if takes("number") || takes("integer") => number,
            Ok(flag @ Value::Bool(_)) if takes("boolean") => flag,
            _ => text.into(),
        },
        Value::Number(_) | Value::Bool(_) if kinds == ["string"] => value.to_string().into(),
        value => value,
    }
}

impl Context {
    /// Those of the tab, and of its frames on listed hosts. Not redacted.
    pub async fn tools(&self) -> Vec<PageTool> {
        let session = self.tab_session();
        if self.shared.state().tool_sessions.insert(session.clone()) {
            let _ = self.tell_tab("WebMCP.enable", json!({})).await;
        }
        let (mut tools, tab) = (Vec::new(), self.tab());
        let state = self.shared.state();
        for tool in &state.tools {
            let frame = state.frames.get(&tool.frame).filter(|it| it.session == session);
            tools.extend(frame.map(|it| (tool.clone(), it.url.clone())));
        }
        drop(state);
        let listed = tools.into_iter().filter(|(_, url)| self.is_listed(url));
        let mut tools: Vec<PageTool> = listed.map(|(tool, _)| tool).collect();
        tools.sort_by_key(|tool| tool.frame != tab);
        tools
    }

    /// Waits until the page declares it.
    pub async fn tool(&self, name: &str, patience: Patience) -> Result<PageTool, Halt> {
        let (began, mut is_last_look) = (Instant::now(), false);
        loop {
            self.check_page()?;
            let tools = self.tools().await;
            if let Some(tool) = tools.iter().find(|tool| tool.name == name) {
                self.site_was_busy(began);
                return Ok(tool.clone());
            }
            match self.invoke(&self.tab(), "toolSupport", &[], patience.deadline).await? {
                Some(lack) if lack == "browser" => {
                    let remedy = "use Chromium 156 or later, and start a remote one with --enable-features=WebMCP";
                    return Err(anyhow!(
                        "this browser has no WebMCP, which a `tool` step needs: {remedy}"
                    )
                    .into());
                }
                Some(lack) if lack == "https" && self.status() < Some(400) => {
                    let reason = "a page has WebMCP tools only on https or localhost: `open` such a page first";
                    return Err(Trouble::BadSkill(reason.into()).into());
                }
                _ => {}
            }
            if is_last_look || Instant::now() >= patience.deadline {
                let names: Vec<String> =
                    tools.iter().take(20).map(|it| clip(&it.name, 60)).collect();
                let others = if names.is_empty() { "none".into() } else { names.join(", ") };
                let reason = format!("the page has no tool `{name}`; it has {others}");
                return Err(Trouble::NothingCame(reason).into());
            }
            if patience.ends_when_settled.is_some_and(|from| from <= Instant::now()) {
                is_last_look = self.settle(patience.deadline.min(Instant::now() + RECHECK)).await?;
            }
            tokio::time::sleep(RECHECK).await;
        }
    }

    pub async fn call_tool(&self, call: &ToolCall, patience: Patience) -> Result<Value, Halt> {
        let tool = self.tool(&call.name, patience).await?;
        let input = tool.arguments(&call.with).map_err(Trouble::NothingCame)?;
        let address = self.shared.state().frames.get(&tool.frame).map(|it| it.url.clone());
        self.check_destination(&input.to_string(), &address.unwrap_or_default())?;
        self.touch();
        let (began, name) = (Instant::now(), &call.name);
        let late = || Trouble::Unreachable(format!("the tool `{name}` did not answer in time"));
        let request = json!({ "frameId": tool.frame, "toolName": name, "input": input });
        let invoked = tokio::time::timeout_at(
            patience.deadline.max(began + RECHECK),
            self.tell_tab("WebMCP.invokeTool", request),
        );
        let invoked = invoked.await.map_err(|_| late())?;
        self.check_alive()?;
        let invoked = invoked
            .map_err(|error| Trouble::NothingCame(format!("`{name}` cannot be called: {error}")))?;
        let id = text(&invoked["invocationId"]);
        // Such a form is only filled in, and waits with the focus on its button.
        let mut needs_sending =
            tool.node.is_some() && tool.annotations.get("autosubmit") != Some(&Value::Bool(true));
        let answer = loop {
            let look = patience.deadline.min(Instant::now() + RECHECK);
            if let Some(answer) =
                self.shared.until(look, |state| state.tool_answers.remove(id)).await
            {
                break answer;
            }
            self.check_alive()?;
            if Instant::now() >= patience.deadline {
                return Err(late().into());
            }
            if needs_sending
                && self.invoke(&tool.frame, "awaitsSending", &[json!(name)], look).await?
                    == Some(true.into())
            {
                needs_sending = false;
                self.press(None, &Keystroke::parse("Enter").map_err(Trouble::BadSkill)?, patience)
                    .await?;
            }
        };
        self.site_was_busy(began);
        self.follow(&tool.frame, patience.deadline).await?;
        let failed =
            |reason: String| Trouble::BadValue(format!("the tool `{name}` failed: {reason}"));
        Ok(result_of(answer).map_err(failed)?)
    }
}

/// An answer in the Model Context Protocol's own form is unwrapped.
fn result_of(mut answer: Value) -> Result<Value, String> {
    if answer["status"] != "Completed" {
        let reasons = [text(&answer["errorText"]), thrown(&answer), text(&answer["status"])];
        return Err(reasons
            .into_iter()
            .find_map(|it| it.lines().next())
            .unwrap_or_default()
            .into());
    }
    let output = answer["output"].take();
    let parts =
        output["content"].as_array().filter(|all| all.iter().all(|it| it["type"] == "text"));
    let said =
        parts.map(|all| all.iter().map(|it| text(&it["text"])).collect::<Vec<_>>().join("\n"));
    match (said, output.get("structuredContent")) {
        (said, _) if output["isError"] == true => Err(said.unwrap_or_default()),
        (_, Some(structured)) => Ok(structured.clone()),
        (Some(said), None) => {
            let data = said.parse().ok().filter(|it: &Value| it.is_object() || it.is_array());
            Ok(data.unwrap_or(said.into()))
        }
        // That is how the browser reports a function that returns nothing.
        (None, None) if output == "undefined" => Ok(Value::Null),
        (None, None) => Ok(output),
    }
}

pub(super) fn note(state: &mut State, event: &Message) {
    let named = event.params["tools"].as_array().into_iter().flatten();
    let named: Vec<PageTool> = named.filter_map(|it| PageTool::deserialize(it).ok()).collect();
    state
        .tools
        .retain(|old| named.iter().all(|it| (&it.name, &it.frame) != (&old.name, &old.frame)));
    match event.method.as_str() {
        "WebMCP.toolsAdded" => state.tools.extend(named),
        "WebMCP.toolResponded" if state.tool_answers.len() < MOST_TOOLS => {
            state
                .tool_answers
                .insert(text(&event.params["invocationId"]).into(), event.params.clone());
        }
        _ => {}
    }
    state.tools.truncate(MOST_TOOLS);
}

/// A document takes its tools with it, and the browser does not say so.
pub(super) fn forget(state: &mut State, frame: &str) {
    state.tools.retain(|tool| tool.frame != frame);
}
