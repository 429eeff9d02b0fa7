//! The stand-in's REST API, which refuses what GitHub refuses.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use aws_lc_rs::signature::{RSA_PKCS1_2048_8192_SHA256, UnparsedPublicKey};
use axum::http::header;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::{APP_KEY, Call, Fault, Github, Pull};
use crate::support::git;

pub const RETRY_AFTER: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Model {
    pub url: String,
    pub repository: PathBuf,
    pub pulls: Vec<Pull>,
    pub calls: Vec<Call>,
    pub fault: Option<Fault>,
    pub is_public: bool,
    /// It now belongs to `globex`, and its old name redirects.
    pub is_transferred: bool,
    /// The types of those that hold for every branch.
    pub rules: Vec<&'static str>,
    /// The token is an installation's.
    pub is_app: bool,
    limited_until: Option<Instant>,
    /// A call came before `retry-after` was over.
    pub is_banned: bool,
}

/// Either way, a status and a body.
pub type Answer = Result<(u16, Value), (u16, Value)>;

impl Model {
    fn owner(&self) -> &'static str {
        if self.is_transferred { "globex" } else { "acme" }
    }

    pub fn answer(&mut self, call: &Call) -> Answer {
        if matches!(self.fault, Some(Fault::ApiDown | Fault::AllDown)) {
            return Err(refusal(503, "No server is currently available to service your request."));
        }
        if !call.headers.contains_key(header::USER_AGENT) {
            return Err(refusal(403, "Request forbidden by administrative rules."));
        }
        self.is_banned |= self.limited_until.is_some_and(|until| Instant::now() < until);
        if self.is_banned {
            return Err(refusal(403, "This integration has been banned."));
        }
        if call.path.contains("/installation") {
            self.is_app = true;
            return as_an_app(call);
        }
        let bearer = format!("Bearer {}", Github::TOKEN);
        if call.headers.get(header::AUTHORIZATION).is_none_or(|given| *given != bearer) {
            return Err(refusal(401, "Bad credentials"));
        }
        let names = [format!("/repos/{}/checks", self.owner()), "/repositories/9".into()];
        let route = names.iter().find_map(|it| call.path.strip_prefix(it)).ok_or_else(not_found)?;
        match (call.method.as_str(), &route.split('/').skip(1).collect::<Vec<_>>()[..]) {
            ("GET", []) => {
                let name = format!("{}/checks", self.owner());
                let page = format!("{}/{name}", self.url);
                Ok((
                    200,
                    json!({ "full_name": name, "html_url": page, "private": !self.is_public }),
                ))
            }
            ("GET", ["rules", "branches", _]) => {
                let rule = |kind| json!({ "type": kind, "ruleset_id": 3 });
                Ok((200, self.rules.iter().map(rule).collect()))
            }
            ("GET", ["rulesets", "3"]) => Ok((200, json!({ "current_user_can_bypass": "never" }))),
            ("POST", ["git", "trees"]) => self.create_tree(&call.body),
            ("POST", ["git", "commits"]) => self.create_commit(&call.body),
            ("POST", ["git", "refs"]) => self.create_ref(&call.body),
            ("PATCH", ["git", name @ ..]) => self.move_ref(&name.join("/"), &call.body),
            ("GET", ["pulls"]) => self.list(&call.query),
            ("POST", ["pulls"]) => self.create(&call.body),
            ("GET", ["pulls", number]) => Ok((200, self.pull(number)?.in_full())),
            ("PATCH", ["pulls", number]) => self.pull(number)?.edit(&call.body),
            ("POST", ["pulls", number, "requested_reviewers"]) => {
                self.pull(number)?.ask(&call.body)
            }
            ("POST", ["issues", number, "labels"]) => {
                self.pull(number)?.labels.extend(words(&call.body["labels"]));
                Ok((200, json!([])))
            }
            ("POST", ["issues", number, "comments"]) => {
                let comment = text(&call.body, "body")?;
                self.pull(number)?.comments.push(comment);
                Ok((201, json!({ "id": self.calls.len(), "body": call.body["body"] })))
            }
            _ => Err(not_found()),
        }
    }

    fn pull(&mut self, number: &str) -> Result<&mut Pull, (u16, Value)> {
        self.pulls.iter_mut().find(|pull| pull.number.to_string() == number).ok_or_else(not_found)
    }

    fn list(&mut self, query: &HashMap<String, String>) -> Answer {
        if self.fault == Some(Fault::ListRateLimited) {
            self.limited_until = Some(Instant::now() + RETRY_AFTER);
            return Err(refusal(403, "You have exceeded a secondary rate limit."));
        }
        let state = query.get("state").map_or("open", String::as_str);
        // A `head` without its owner is ignored.
        let head = query.get("head").and_then(|head| head.split_once(':'));
        let pulls = (self.pulls.iter().rev())
            .filter(|pull| state == "all" || state == pull.state())
            .filter(|pull| head.is_none_or(|head| head == (self.owner(), &pull.head)));
        Ok((200, pulls.map(Pull::in_list).collect()))
    }

    fn create(&mut self, fields: &Value) -> Answer {
        let (head, base) = (text(fields, "head")?, text(fields, "base")?);
        let head = head.trim_start_matches("acme:").to_owned();
        for branch in [&head, &base] {
            if git(&self.repository, &["branch", "--list", branch]).is_empty() {
                return Err(invalid(&format!("There is no branch {branch}")));
            }
        }
        if self.pulls.iter().any(|pull| !pull.closed && pull.head == head && pull.base == base) {
            return Err(invalid(&format!("A pull request already exists for acme:{head}.")));
        }
        if git(&self.repository, &["rev-list", &format!("{base}..{head}")]).is_empty() {
            return Err(invalid(&format!("No commits between {base} and {head}")));
        }
        let number = self.pulls.len() + 1;
        let url = format!("{}/acme/checks/pull/{number}", self.url);
        let title = text(fields, "title")?;
        let mut pull = Pull { number, url, head, base, title, ..Pull::default() };
        let (_, created) = pull.edit(fields)?;
        self.pulls.push(pull);
        if self.fault == Some(Fault::CreateReplyLost) {
            return Err(refusal(502, "Server Error"));
        }
        Ok((201, created))
    }
}

impl Pull {
    fn edit(&mut self, fields: &Value) -> Answer {
        if fields["body"].as_str().is_some_and(|body| body.chars().count() > 65_536) {
            return Err(invalid("body is too long (maximum is 65536 characters)"));
        }
        for (name, field) in
            [("title", &mut self.title), ("body", &mut self.body), ("base", &mut self.base)]
        {
            if let Some(value) = fields[name].as_str() {
                *field = value.into();
            }
        }
        if let Some(state) = fields["state"].as_str() {
            self.closed = self.merged || state == "closed";
        }
        Ok((200, self.in_full()))
    }

    fn ask(&mut self, fields: &Value) -> Answer {
        for login in fields["reviewers"].as_array().into_iter().flatten() {
            if login != Github::COLLABORATOR {
                return Err(refusal(422, "Reviews may only be requested from collaborators."));
            }
            self.reviewers = vec![Github::COLLABORATOR.into()];
        }
        if words(&fields["team_reviewers"]).iter().any(|team| team == "hidden") {
            return Err(refusal(422, "Could not resolve to a node with the global id of 'T_1'."));
        }
        self.teams.extend(words(&fields["team_reviewers"]));
        Ok((201, self.in_list()))
    }

    fn state(&self) -> &str {
        if self.closed { "closed" } else { "open" }
    }

    /// As on GitHub, this form has no `merged`.
    fn in_list(&self) -> Value {
        let branch = |name: &str| json!({ "ref": name, "label": format!("acme:{name}") });
        json!({
            "number": self.number,
            "html_url": self.url,
            "state": self.state(),
            "title": self.title,
            "body": Some(&self.body).filter(|body| !body.is_empty()),
            "merged_at": self.merged.then_some("2026-01-01T00:00:00Z"),
            "head": branch(&self.head),
            "base": branch(&self.base),
        })
    }

    fn in_full(&self) -> Value {
        let mut pull = self.in_list();
        pull["merged"] = self.merged.into();
        pull
    }
}

/// An app's JWT gets it the token.
fn as_an_app(call: &Call) -> Answer {
    let claims = || {
        let jwt = call.headers.get(header::AUTHORIZATION)?.to_str().ok()?;
        let (signed, signature) = jwt.strip_prefix("Bearer ")?.rsplit_once('.')?;
        let key = UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, APP_KEY.public_key_raw());
        key.verify(signed.as_bytes(), &BASE64_URL_SAFE_NO_PAD.decode(signature).ok()?).ok()?;
        let claims = BASE64_URL_SAFE_NO_PAD.decode(jwt.split('.').nth(1)?).ok()?;
        serde_json::from_slice::<Value>(&claims).ok()
    };
    let (claims, now) = (claims().unwrap_or_default(), chrono::Utc::now());
    let lasts = claims["exp"].as_i64().unwrap_or_default() - now.timestamp();
    if claims["iss"].to_string().trim_matches('"').parse() != Ok(Github::APP)
        || !(1..=600).contains(&lasts)
    {
        return Err(refusal(401, "A JSON web token could not be decoded"));
    }
    let expires_at = (now + chrono::TimeDelta::hours(1)).to_rfc3339();
    match (call.method.as_str(), call.path.as_str()) {
        ("GET", "/repos/acme/checks/installation") => Ok((200, json!({ "id": 7 }))),
        ("POST", "/app/installations/7/access_tokens") => Ok((
            201,
            json!({ "token": Github::TOKEN, "expires_at": expires_at, "permissions": {} }),
        )),
        _ => Err(not_found()),
    }
}

fn words(list: &Value) -> Vec<String> {
    serde_json::from_value(list.clone()).unwrap_or_default()
}

pub fn text(fields: &Value, name: &str) -> Result<String, (u16, Value)> {
    fields[name].as_str().map(String::from).ok_or_else(|| invalid(&format!("{name} is missing")))
}

pub fn refusal(status: u16, message: &str) -> (u16, Value) {
    (status, json!({ "message": message, "documentation_url": "https://docs.github.com/rest" }))
}

fn not_found() -> (u16, Value) {
    refusal(404, "Not Found")
}

fn invalid(reason: &str) -> (u16, Value) {
    let (status, mut body) = refusal(422, "Validation Failed");
    body["errors"] = json!([{ "resource": "PullRequest", "code": "custom", "message": reason }]);
    (status, body)
}
