//! Keeps secrets off sockets to hosts that they may not go to. The browser pauses no socket for us,
//! so a script in the page asks before it opens one or sends on it. The page is given no secret.

use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::connection::{Connection, Message, text};
use super::context::Persona;
use super::traffic::SharedTraffic;

pub const QUESTION: &str = "skillwatchMaySend";

#[derive(Deserialize)]
struct Question {
    id: u64,
    url: Url,
    content: String,
}

/// Gives the script that the session's documents, or its worker, have to run.
pub fn bind(connection: &Connection, session: &str, persona: &Persona) -> Option<String> {
    let trusted = json!(persona.trusted_sockets.as_ref()?);
    connection.send(session, "Runtime.addBinding", json!({ "name": QUESTION }));
    Some(format!("{{ {} guardSockets({trusted}); }}", include_str!("page/socket-guard.js")))
}

pub fn answer(connection: &Connection, traffic: &SharedTraffic, event: &Message) {
    let Ok(Question { id, url, content }) = serde_json::from_str(text(&event.params["payload"]))
    else {
        return;
    };
    let may = !traffic.lock().refuses_on_socket(&url, &content);
    let expression = format!(
        "dispatchEvent(new CustomEvent('skillwatch:may-send', {{ detail: [{id}, {may}] }}))"
    );
    let call = json!({ "expression": expression, "contextId": event.params["executionContextId"] });
    connection.send(&event.session, "Runtime.evaluate", call);
}
