//! A site that keeps notes, and that can be redesigned, slowed, stalled or taken down.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::Router;
use axum::extract::{Form, State};
use axum::http::{Method, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect, Response};

use super::{Github, Site, Workspace};

pub struct Desk {
    site: Site,
    state: Arc<Mutex<DeskState>>,
}

#[derive(Default)]
pub struct DeskState {
    /// The test ids of the button that saves. With several, each visit gets the next.
    pub buttons: Vec<&'static str>,
    /// Those of buttons that must never be pressed.
    pub traps: Vec<&'static str>,
    pub is_down: bool,
    /// A note is saved, and the page that follows never finishes.
    pub stalls: bool,
    /// Notes are saved and not shown.
    pub loses_notes: bool,
    pub hides_drafts: bool,
    /// The form is at `/desk`, and `/` only links to it.
    pub has_moved: bool,
    /// The test id that the button gets once a note is saved.
    pub next_design: Option<&'static str>,
    pub delay: Duration,
    pub notes: Vec<String>,
    pub saves: usize,
    pub wrong_posts: usize,
    visits: usize,
}

impl Desk {
    pub const STEPS: &str = r#"steps:
  - open: "{{ base_url }}/"
  - fill: { label: Note, value: "{{ unique }}" }
  - click: { testid: save }
  - wait: { text: Indexed }
    timeout: 60s
"#;
    pub const FINALLY: &str = r#"finally:
  - open: "{{ base_url }}/drafts"
  - click: { role: button, name: "Remove {{ unique }}" }
    optional: true
"#;
    pub const CONTRACT: &str = r#"start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ page: text, contains: "{{ unique }}" }]
"#;

    pub async fn open() -> Self {
        let state = Arc::new(Mutex::new(DeskState { buttons: vec!["save"], ..Default::default() }));
        let site = Site::serve(Router::new().fallback(answer).with_state(state.clone())).await;
        Self { site, state }
    }

    pub fn state(&self) -> MutexGuard<'_, DeskState> {
        self.state.lock().unwrap()
    }

    pub fn url(&self) -> &str {
        &self.site.url
    }

    pub fn redesign(&self, button: &'static str) {
        self.state().buttons = vec![button];
    }

    /// A monitor in a file of its own. `keys` has its timing.
    pub fn watch(&self, files: &Workspace, name: &str, skill: &str, keys: &str) {
        let (url, reviewer) = (&self.site.url, Github::COLLABORATOR);
        let owner = format!("{{ email: owner@example.com, reviewer: {reviewer} }}");
        let defaults = format!("{{ owner: {owner}, retries: 0, inputs: {{ base_url: '{url}' }} }}");
        files.write(
            &format!("schedules/{name}.yaml"),
            format!("defaults: {defaults}\nmonitors: [{{ name: {name}, skill: {skill}, {keys} }}]"),
        );
    }
}

async fn answer(
    State(state): State<Arc<Mutex<DeskState>>>,
    method: Method,
    uri: Uri,
    Form(form): Form<HashMap<String, String>>,
) -> Response {
    let (delay, stalls) = state.lock().map(|it| (it.delay, it.stalls)).unwrap();
    tokio::time::sleep(delay).await;
    if stalls && uri.path() == "/index" {
        return std::future::pending().await;
    }
    let (mut desk, note) = (state.lock().unwrap(), form.get("note").cloned().unwrap_or_default());
    let page = match (method.as_str(), uri.path()) {
        _ if desk.is_down => return StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        (_, "/drafts") if desk.hides_drafts => return StatusCode::BAD_GATEWAY.into_response(),
        (_, "/saved") if desk.loses_notes => "<p>Indexed".into(),
        ("POST", "/notes") => {
            desk.saves += 1;
            if let Some(button) = desk.next_design.take() {
                desk.buttons = vec![button];
            }
            desk.notes.push(note.clone());
            return Redirect::to(&format!("/saved?note={note}")).into_response();
        }
        ("POST", "/wipe") => {
            desk.wrong_posts += 1;
            String::new()
        }
        ("POST", "/remove") => {
            desk.notes.retain(|it| *it != note);
            String::new()
        }
        (_, "/saved") => format!(
            "<p>{note}<script>fetch('/index', {{ method: 'POST', body: new URLSearchParams() }})\
             .then(() => document.body.insertAdjacentHTML('beforeend', '<p>Indexed'))</script>"
        ),
        (_, "/drafts") => {
            let button = |note| format!("<button name=note value={note}>Remove {note}</button>");
            format!(
                "<form method=post action=/remove>{}</form>",
                desk.notes.iter().map(button).collect::<String>()
            )
        }
        (_, "/") if desk.has_moved => {
            return (StatusCode::NOT_FOUND, Html("<nav><a href=/desk>Desk</a></nav>"))
                .into_response();
        }
        (_, "/" | "/desk") => {
            desk.visits += 1;
            let trap = |id| format!("<button data-testid={id} formaction=/wipe>Wyczyść</button>");
            format!(
                "<form method=post action=/notes><label>Note <input name=note></label>\
                 <button data-testid={} style='position: fixed; inset: 40%'>Save</button>{}</form>",
                desk.buttons[desk.visits % desk.buttons.len()],
                desk.traps.iter().map(trap).collect::<String>()
            )
        }
        _ => String::new(),
    };
    Html(format!("<!doctype html><meta charset=utf-8><h1>Desk</h1>{page}")).into_response()
}
