//! A library's catalogue whose one button can be redesigned, with a skill and a monitor for it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Query;
use axum::response::Html;
use axum::routing::get;

use super::{Github, Site, Workspace};

pub struct Library {
    site: Site,
    button: Arc<Mutex<String>>,
}

impl Library {
    pub const MONITOR: &str = "catalogue";
    pub const OWNER: &str = "owner@example.com";
    pub const BRANCH: &str = "skillwatch/library--search";
    pub const STEPS_FILE: &str = "skills/library/search/steps.yaml";
    /// The one line that a redesign breaks is the click.
    pub const STEPS: &str = r##"# Looks a book up as a visitor would.
steps:
  - open: "{{ base_url }}/"
  - fill: { label: Title, value: "{{ title }}" }
  - click: { css: "#go" }
  - read: { css: "#shelf", into: shelf }   # where the book stands
"##;
    const CONTRACT: &str = r#"goal: Find the shelf of a book.
start: "{{ base_url }}/"
effects: repeatable
inputs:
  base_url: {}
  title: { default: Middlemarch }
expect:
  - { output: shelf, equals: F-12 }
"#;

    /// The button starts with the id that the skill knows.
    pub async fn open(caption: &str) -> Self {
        let button = Arc::new(Mutex::new(String::new()));
        let shown = button.clone();
        let home = move || async move {
            let field = r#"<label for="title">Title</label> <input id="title" name="title">"#;
            page(&format!(r#"<form action="/search">{field} {}</form>"#, shown.lock().unwrap()))
        };
        let search = async |Query(query): Query<HashMap<String, String>>| {
            let known = query.get("title").is_some_and(|title| title == "Middlemarch");
            page(&format!(
                r#"<h2>Shelf</h2><p id="shelf">{}</p>"#,
                if known { "F-12" } else { "none" }
            ))
        };
        let router = Router::new().route("/", get(home)).route("/search", get(search));
        let library = Self { site: Site::serve(router).await, button };
        library.set_button("go", caption);
        library
    }

    pub fn set_button(&self, id: &str, caption: &str) {
        *self.button.lock().unwrap() =
            format!(r#"<button id="{id}" class="primary" type="submit">{caption}</button>"#);
    }

    /// The skill, and a monitor that runs it every second.
    pub fn files(&self) -> Workspace {
        let files = Workspace::new();
        files.skill("library/search", Self::CONTRACT, Self::STEPS);
        files.write("schedules/library.yaml", self.schedule(Self::MONITOR));
        files
    }

    pub fn schedule(&self, monitor: &str) -> String {
        format!(
            r#"monitors:
  - name: {monitor}
    skill: library/search
    every: 1s
    owner: {{ email: {}, reviewer: {} }}
    inputs: {{ base_url: "{}" }}
"#,
            Self::OWNER,
            Github::COLLABORATOR,
            self.site.url,
        )
    }
}

fn page(content: &str) -> Html<String> {
    Html(format!("<!doctype html><title>Library</title><main><h1>Catalogue</h1>{content}</main>"))
}
