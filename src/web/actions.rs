//! What a form or a program can ask for.

use std::collections::HashMap;

use axum::Extension;
use axum::body::Bytes;
use axum::extract::{FromRequest, Path, Request, State};
use axum::http::{StatusCode, header};
use chrono::Utc;
use serde_json::{Map, Value, json};
use url::{Url, form_urlencoded};

use super::guard::Visitor;
use super::reply::{Fault, Reply};
use super::{Served, views};
use crate::author::{LearnRequest, MOST_EXPLORERS};
use crate::daemon::Daemon;
use crate::incident::{Answer, Command, Pause};
use crate::schedule::Monitor;
use crate::text::{clip, path_segment, slug, squash};

const MOST_GOAL_CHARACTERS: usize = 2000;

/// From the query, and from a body that is a form or JSON. An empty one counts as absent.
pub struct Fields(HashMap<String, String>);

impl<S: Send + Sync> FromRequest<S> for Fields {
    type Rejection = Fault;

    async fn from_request(request: Request, state: &S) -> Result<Self, Fault> {
        let pairs = |bytes: &[u8]| form_urlencoded::parse(bytes).into_owned().collect::<Vec<_>>();
        let mut fields = pairs(request.uri().query().unwrap_or_default().as_bytes());
        let kind = request.headers().get(header::CONTENT_TYPE);
        let is_json = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
        let body = Bytes::from_request(request, state).await;
        let body = body.map_err(|refused| Fault::new(refused.status(), refused.body_text()))?;
        if is_json && !body.is_empty() || body.starts_with(b"{") {
            let object: Map<String, Value> = serde_json::from_slice(&body)
                .map_err(|error| Fault::bad(format!("the body is no JSON object: {error}")))?;
            let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
            let given = object.iter().filter(|(_, value)| !value.is_null());
            fields.extend(given.map(|(name, value)| (name.clone(), text(value))));
        } else {
            fields.extend(pairs(&body));
        }
        Ok(Self(fields.into_iter().collect()))
    }
}

impl Fields {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    fn is_true(&self, name: &str) -> Result<bool, Fault> {
        match self.get(name).map(str::to_lowercase).as_deref() {
            None | Some("false" | "0") => Ok(false),
            Some("true" | "1") => Ok(true),
            Some(_) => Err(Fault::bad(format!("`{name}` is true or false"))),
        }
    }

    /// An `id` that is misspelt or empty must not answer whichever suggestion waits.
    fn answer(&self, by: String) -> Result<Answer, Fault> {
        self.only(&["id"])?;
        Ok(Answer { id: self.0.get("id").map(|id| id.trim().to_owned()), by })
    }

    /// A misspelt `wait` must not let a pipeline go on with no result.
    fn only(&self, known: &[&str]) -> Result<(), Fault> {
        match self.0.keys().find(|name| !known.contains(&name.as_str())) {
            Some(name) => Err(Fault::bad(format!("unknown field `{name}`: known are {known:?}"))),
            None => Ok(()),
        }
    }
}

pub async fn act(
    State(daemon): Served,
    Path((name, action)): Path<(String, String)>,
    Extension(visitor): Extension<Visitor>,
    fields: Fields,
) -> Result<Reply, Fault> {
    let page = format!("/monitors/{}", path_segment(&name));
    match obey(&daemon, &name, &action, visitor, &fields, page.clone()).await {
        Err(fault) if fault.status != StatusCode::NOT_FOUND => {
            let view = views::monitor::view(&daemon, &name).await?;
            let sent = json!({ "action": action, "fields": fields.0 });
            Ok(fault.on_form("monitor.html", &page, view, sent))
        }
        done => done,
    }
}

/// `page` is the monitor's.
async fn obey(
    daemon: &Daemon,
    name: &str,
    action: &str,
    visitor: Visitor,
    fields: &Fields,
    mut page: String,
) -> Result<Reply, Fault> {
    let monitor = views::monitor::find(daemon, name)?;
    let command = match action {
        "run" => {
            fields.only(&["wait", "confirm", "seen"])?;
            // A bare `wait` must not let a pipeline go on with no result either.
            let waits =
                fields.is_true("wait")? || fields.0.get("wait").is_some_and(String::is_empty);
            need_confirmation(daemon, &monitor, fields.is_true("confirm")?)?;
            let seen = fields.get("seen").map(str::parse::<u32>).transpose();
            let seen =
                seen.map_err(|_| Fault::bad("`seen` is the monitor's count of `requests`"))?;
            let Some(result) =
                daemon.manual_runs.run_now(&monitor, None, seen.map(i64::from)).await?
            else {
                // A form that is sent twice shows the run that its first sending began.
                return match seen.filter(|_| !waits) {
                    Some(_) => {
                        Ok(Reply::done(StatusCode::OK, json!({ "status": "repeated" }), page))
                    }
                    None => Err(already_asked()),
                };
            };
            if !waits {
                return Ok(Reply::done(StatusCode::ACCEPTED, json!({ "status": "started" }), page));
            }
            let (report, fix) = result.await?;
            let mut run = views::runs::summary(&report, Some(name), "request");
            run["patched"] = fix.is_some().into();
            run["pull_request"] = json!(fix.and_then(|fix| fix.location.ok()));
            return Ok(Reply::done(StatusCode::OK, run, format!("/runs/{}", report.id)));
        }
        "pause" => {
            fields.only(&["for", "reason"])?;
            let lasts = fields.get("for").map(humantime::parse_duration).transpose();
            let lasts = lasts
                .map_err(|_| Fault::bad("give the length with a unit, as in 90m, 4h or 2d"))?;
            let reason = fields.get("reason").map(|reason| clip(&squash(reason), 300));
            Command::Pause(Pause::new(lasts, reason, Utc::now()).map_err(Fault::bad)?)
        }
        "approve" => Command::Approve(fields.answer(visitor.name)?),
        "decline" => Command::Decline(fields.answer(visitor.name)?),
        "resume" => Command::Resume,
        "ack" => {
            page = fields.get("run").map_or(page, |run| format!("/runs/{}", path_segment(run)));
            Command::Acknowledge(fields.get("incident").map(str::to_owned))
        }
        "heal" => Command::Retry,
        _ => return Err(Fault::missing("action")),
    };
    daemon.manual_runs.obey(&monitor, &command).await?;
    Ok(Reply::done(StatusCode::OK, json!({ "status": "ok" }), page))
}

pub fn already_asked() -> Fault {
    let why =
        "somebody has already asked for a run or a take-over of this monitor: wait for it to end";
    Fault::new(StatusCode::CONFLICT, why)
}

pub fn need_confirmation(
    daemon: &Daemon,
    monitor: &Monitor,
    is_confirmed: bool,
) -> Result<(), Fault> {
    if daemon.catalog.job(monitor)?.flow.is_irreversible() && !is_confirmed {
        let why = "the skill is irreversible, so one more run needs `confirm=true`";
        return Err(Fault::new(StatusCode::CONFLICT, why));
    }
    Ok(())
}

pub async fn learn(State(daemon): Served, fields: Fields) -> Reply {
    start_learning(&daemon, &fields).await.unwrap_or_else(|fault| {
        let view = views::library::view(&daemon, &Default::default());
        fault.on_form("library.html", "/skills", view, json!({ "fields": fields.0 }))
    })
}

async fn start_learning(daemon: &Daemon, fields: &Fields) -> Result<Reply, Fault> {
    fields.only(&["goal", "url", "name", "email", "explorers"])?;
    let goal = fields.get("goal").filter(|goal| goal.chars().count() <= MOST_GOAL_CHARACTERS);
    let goal = goal
        .ok_or(Fault::bad(format!("give a `goal` of up to {MOST_GOAL_CHARACTERS} characters")))?;
    let start = fields.get("url").and_then(|url| Url::parse(url).ok());
    let start = start.ok_or(Fault::bad("give a whole `url`, as in https://shop.example/"))?;
    let usual = || format!("{}/{}", slug(start.host_str().unwrap_or_default()), slug(goal));
    let name = fields.get("name").map_or_else(usual, str::to_owned);
    let explorers = fields.get("explorers").map_or(Some(1), |count| count.parse().ok());
    let explorers = explorers.filter(|count| (1..=MOST_EXPLORERS).contains(count));
    let explorers = explorers.ok_or(Fault::bad(format!("`explorers` is 1 to {MOST_EXPLORERS}")))?;
    let email = fields.get("email").map(str::to_owned);
    if email.as_ref().is_some_and(|email| email.parse::<lettre::Address>().is_err()) {
        return Err(Fault::bad("`email` is one mail address"));
    }
    let id = daemon
        .offers
        .learn(
            LearnRequest { name: &name, goal, start: &start, hosts: &[], allow: &[] },
            fields.get("name").is_none(),
            explorers,
            email,
        )
        .await?;
    let next = format!("/heals/{id}");
    Ok(Reply::done(StatusCode::ACCEPTED, json!({ "status": "started", "id": id }), next))
}
