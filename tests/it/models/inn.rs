//! An inn that takes bookings, whose pages a test can replace, and a skill for it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::State;
use axum::http::{Method, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect, Response};
use serde_json::Value;

use crate::support::{Site, Workspace};

pub const PASSWORD: &str = "canary-5d1e-Pass";
pub const CONTRACT: &str = r#"goal: Book the garden room, and see the stay among the upcoming ones.
start: "{{ base_url }}/"
effects: repeatable
inputs:
  base_url: { default: BASE_URL }
  guest: { default: "Guest {{ unique }}" }
  password: { secret: true }
expect: [{ output: stays, contains: "{{ guest }}" }]
"#;
pub const STEPS: &str = r##"steps:
  - open: "{{ base_url }}/"
  - select: { label: Room, value: Garden }
  - fill: { label: Name, value: "{{ guest }}" } # a new one each time
  - fill: { label: Password, value: "{{ password }}" }
  - click: { role: button, name: Book }
  - read: { css: "#upcoming li", all: true, into: stays }
"##;
const INSTRUCTIONS: &str = "---\nname: book\ndescription: Books a room.\n---\n## Purpose\nBook the garden room.\n\n## Workflow\nChoose Garden in the list, and book.\n";
const FIELDS: &str = "<label>Name <input name=guest></label><label>Password <input type=password name=password></label>";

pub struct Inn {
    pub site: Site,
    books: Arc<Mutex<Books>>,
}

#[derive(Default)]
struct Books {
    /// `STAYS` in a page stands for the list items of the last bookings.
    pages: HashMap<String, String>,
    guests: Vec<String>,
    requests: Vec<String>,
}

impl Inn {
    pub async fn open() -> Self {
        let books = Arc::<Mutex<Books>>::default();
        let site = Site::serve(Router::new().fallback(answer).with_state(books.clone())).await;
        let inn = Self { site, books };
        let rooms = "<label>Room <select name=room><option>Attic<option>Garden</select></label>";
        inn.show("/", &format!("<h1>Stay with us</h1><form method=post action=/book>{rooms}{FIELDS}<button>Book</button></form>"));
        inn.show("/stays", "<h2>Upcoming</h2><ul id=upcoming>STAYS</ul>");
        inn
    }

    pub fn show(&self, path: &str, page: &str) {
        self.books.lock().unwrap().pages.insert(path.into(), page.into());
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let page = self.books.lock().unwrap().pages[path].clone();
        assert!(page.contains(old), "{page}");
        self.show(path, &page.replace(old, new));
    }

    /// The list of rooms becomes a page of links, which takes reasoning to follow.
    pub fn split_the_form(&self) {
        self.show("/", "<h1>Our rooms</h1><a href=/attic>Attic</a> <a href=/garden>Garden</a>");
        let room = "<input type=hidden name=room value=Garden>";
        self.show("/garden", &format!("<h1>Your details</h1><form method=post action=/book>{room}{FIELDS}<button>Book</button></form>"));
    }

    /// Those since the last call, with their bodies.
    pub fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.books.lock().unwrap().requests)
    }

    /// With the skill `book`.
    pub fn workspace(&self) -> Workspace {
        let workspace = Workspace::new().with_env("SKILLWATCH_SECRET_PASSWORD", PASSWORD);
        workspace.skill("book", &CONTRACT.replace("BASE_URL", &self.site.url), STEPS);
        workspace.write("skills/book/SKILL.md", INSTRUCTIONS);
        workspace
    }

    /// A workspace whose skill has had its green run. `model` has the keys of the default model.
    pub async fn watched(&self, model: &str, more_settings: &str) -> Workspace {
        let workspace = self.workspace();
        workspace.write("skillwatch.yaml", settings(model, more_settings));
        let green = workspace.json(&["run", "book"]).await;
        assert_eq!(green["status"], "passed", "{green:#}");
        self.requests();
        workspace
    }
}

pub fn settings(model: &str, more: &str) -> String {
    format!("models: {{ default: {{ {model} }} }}\nlimits: {{ step: 2s }}\n{more}\n")
}

#[track_caller]
pub fn assert_ended(output: &Value, status: &str, reason: &str) {
    assert_eq!(output["status"], status, "{output:#}");
    assert!(output["reason"].as_str().unwrap_or_default().contains(reason), "{output:#}");
}

async fn answer(
    State(books): State<Arc<Mutex<Books>>>,
    method: Method,
    uri: Uri,
    body: String,
) -> Response {
    let mut books = books.lock().unwrap();
    books.requests.push(format!("{method} {uri} {body}"));
    if uri.path() == "/book" {
        let guest = url::form_urlencoded::parse(body.as_bytes()).find(|(name, _)| name == "guest");
        books.guests.extend(guest.map(|(_, guest)| guest.into_owned()));
        return Redirect::to("/stays").into_response();
    }
    let stays: String =
        books.guests.iter().rev().take(3).map(|guest| format!("<li>{guest}</li>")).collect();
    match books.pages.get(uri.path()) {
        Some(page) => Html(page.replace("STAYS", &stays)).into_response(),
        None => (StatusCode::NOT_FOUND, Html("<h1>Not found</h1>")).into_response(),
    }
}
