//! A site with a skill of one `http` step for each of its routes, which needs no browser.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use tokio::sync::Semaphore;

use super::{Site, Workspace};

pub const OWNER: &str = "owner@example.com";
/// An interval starts at once, and this one does not come round again during a test.
pub const ONCE: &str = "every: 365d";
pub const OFTEN: &str = "every: 1s";

pub struct Service {
    pub site: Site,
    pub workspace: Workspace,
    /// `/held` answers once for each permit.
    pub release: Arc<Semaphore>,
    /// What `/scripted` answers, in turn. The last stays.
    script: Arc<Mutex<VecDeque<u16>>>,
    held: Arc<Mutex<usize>>,
}

impl Service {
    pub async fn new() -> Self {
        Self::of(Workspace::new()).await
    }

    pub async fn of(workspace: Workspace) -> Self {
        let script = Arc::new(Mutex::new(VecDeque::from([200])));
        let (release, held) = (Arc::new(Semaphore::new(0)), Arc::new(Mutex::new(0)));
        let (answers, permits, arrivals) = (script.clone(), release.clone(), held.clone());
        let scripted = move || async move {
            let mut answers = answers.lock().unwrap();
            let code = if answers.len() > 1 { answers.pop_front().unwrap() } else { answers[0] };
            StatusCode::from_u16(code).unwrap()
        };
        let hold = move || async move {
            *arrivals.lock().unwrap() += 1;
            permits.acquire().await.unwrap().forget();
        };
        let routes = Router::new()
            .route("/fine", get("ok"))
            .route("/scripted", get(scripted))
            .route("/held", get(hold));
        workspace.write("skillwatch.yaml", "limits: { step: 2m }\n");
        for name in ["fine", "scripted", "held"] {
            workspace.skill(
                name,
                "{ start: '{{ url }}', effects: repeatable, inputs: { url: {} }, \
                   expect: [{ page: status, equals: 200 }] }",
                &format!("steps:\n  - http: {{ url: '{{{{ url }}}}/{name}' }}\n"),
            );
        }
        Self { site: Site::serve(routes).await, workspace, script, release, held }
    }

    /// A monitor of the same name as its skill, in a file of its own.
    pub fn schedule(&self, name: &str, keys: &str) -> &Self {
        self.write_schedule(name, keys, &format!("{{ name: {name} }}"))
    }

    /// Monitors from `SKILL-0` on.
    pub fn schedule_many(&self, skill: &str, count: usize, keys: &str) -> &Self {
        let monitors: String =
            (0..count).map(|at| format!("{{ name: {skill}-{at} }},\n  ")).collect();
        self.write_schedule(skill, keys, &monitors)
    }

    pub fn write_schedule(&self, skill: &str, keys: &str, monitors: &str) -> &Self {
        let rest = format!("owner: {OWNER}, inputs: {{ url: '{}' }}", self.site.url);
        let text =
            format!("defaults: {{ skill: {skill}, {keys}, {rest} }}\nmonitors: [{monitors}]");
        self.workspace.write(&format!("schedules/{skill}.yaml"), text);
        self
    }

    pub fn answer(&self, codes: &[u16]) -> &Self {
        *self.script.lock().unwrap() = codes.iter().copied().collect();
        self
    }

    /// How many requests have reached `/held`.
    pub fn held(&self) -> usize {
        *self.held.lock().unwrap()
    }

    pub async fn runs(&self) -> Vec<String> {
        self.rows("SELECT purpose || ' ' || status || ' ' || flaky FROM runs ORDER BY started_at, purpose DESC").await
    }

    pub async fn incidents(&self) -> Vec<String> {
        let state = "CASE WHEN closed_at IS NULL THEN ' open' ELSE ' closed' END";
        self.rows(&format!("SELECT monitor || {state} FROM incidents")).await
    }

    pub async fn rows(&self, query: &str) -> Vec<String> {
        self.workspace.rows(query).await
    }
}
