//! Keeps a context's state and traffic in step with what its pages report.

use serde_json::{Map, Value, json};
use tokio::time::Instant;
use url::Url;

use super::connection::{Connection, Message, text};
use super::events::kind_of;
use super::loan::Dialog;
use super::reading::LEAVING;
use super::scripts::WORLD;
use super::state::{Navigation, State};
use super::traffic::{Outgoing, SharedTraffic};
use super::{tools, vitals};

const MOST_CONSOLE_LINES: usize = 200;
const MOST_CONSOLE_ERRORS: usize = 1000;
const CONSOLE_LINE_CHARACTERS: usize = 1000;

pub fn on_frame_event(
    state: &mut State,
    traffic: Option<&SharedTraffic>,
    connection: &Connection,
    event: &Message,
) {
    let (params, session) = (&event.params, event.session.as_str());
    let id = [&params["frameId"], &params["frame"]["id"], &params["context"]["auxData"]["frameId"]];
    let id = id.into_iter().find_map(Value::as_str).unwrap_or_default();
    let left = || traffic.inspect(|traffic| traffic.lock().left(id));
    match (event.method.as_str(), state.frames.get_mut(id)) {
        ("Page.frameAttached", _) => {
            state.sources.insert(id.to_owned());
            session.clone_into(&mut state.frames.entry(id.to_owned()).or_default().session);
        }
        ("Page.frameDetached", _) if params["reason"] == "remove" => {
            state.frames.remove(id);
            left();
        }
        ("Runtime.executionContextCreated", _) if params["context"]["name"] == WORLD => {
            let frame = state.frames.entry(id.to_owned()).or_default();
            (frame.session, frame.world) = (session.to_owned(), params["context"]["id"].as_i64());
            if let Some(lookout) = state.lookout.as_mut().filter(|lookout| !lookout.is_empty()) {
                lookout.follows_write |= traffic.is_some_and(|it| it.lock().has_written_in_step());
                lookout.post(connection, frame, true);
            }
        }
        ("Runtime.executionContextDestroyed" | "Runtime.executionContextsCleared", _) => {
            let ended = params["executionContextId"].as_i64();
            for frame in state.frames.values_mut().filter(|frame| frame.session == session) {
                frame.world.take_if(|world| ended.is_none_or(|ended| ended == *world));
            }
        }
        ("Page.frameRequestedNavigation", Some(frame)) if params["disposition"] == "currentTab" => {
            // A link to "#" leaves nothing, and its handler may have just submitted a form.
            let to = text(&params["url"]).split_once('#').map(|(page, _)| page);
            if to != frame.url.split('#').next() || params["reason"] == "formSubmissionPost" {
                frame.navigation = Some(Navigation::Requested(Instant::now()));
                frame.requested_url = Some(text(&params["url"]).to_owned());
            }
        }
        ("Page.frameStartedNavigating", Some(frame))
            if !text(&params["navigationType"]).to_lowercase().ends_with("samedocument") =>
        {
            frame.navigation = Some(Navigation::Started(Instant::now()));
            text(&params["loaderId"]).clone_into(&mut frame.loader);
        }
        ("Page.frameNavigated", Some(frame)) => {
            let new = &params["frame"];
            frame.url = format!(
                "{}{}",
                new["unreachableUrl"].as_str().unwrap_or(text(&new["url"])),
                text(&new["urlFragment"])
            );
            frame.status =
                traffic.and_then(|traffic| traffic.lock().find(text(&new["loaderId"]))?.status);
            (frame.is_unreachable, frame.navigation) = (new.get("unreachableUrl").is_some(), None);
            (frame.document, frame.requested_url) = (text(&new["loaderId"]).to_owned(), None);
            let is_file = !text(&new["mimeType"]).contains("html") && frame.status < Some(400);
            frame.file = is_file.then(|| text(&new["url"]).to_owned());
            // The document has taken over its window, where no script is evaluated anew.
            if let Some(world) = frame.world {
                let call =
                    json!({ "functionDeclaration": "enterDocument", "executionContextId": world });
                connection.send(session, "Runtime.callFunctionOn", call);
            }
            state.unsettle();
            tools::forget(state, id);
            traffic.filter(|_| new.get("parentId").is_none()).inspect(|it| it.lock().loaded());
            left();
        }
        ("Page.navigatedWithinDocument", Some(frame)) => {
            text(&params["url"]).clone_into(&mut frame.url);
            if frame.requested_url.as_ref().is_none_or(|url| *url == frame.url) {
                frame.navigation.take_if(|it| matches!(it, Navigation::Requested(_)));
            }
        }
        ("Page.frameStoppedLoading", Some(frame)) => {
            frame.navigation.take_if(|navigation| matches!(navigation, Navigation::Started(_)));
        }
        ("Page.javascriptDialogOpening", _)
            if state.loan.is_some() && params["type"] != "beforeunload" =>
        {
            let [kind, message] = ["type", "message"].map(|key| text(&params[key]).to_owned());
            state.dialog = Some(Dialog { session: session.to_owned(), kind, message });
        }
        ("Page.javascriptDialogClosed", _) => state.dialog = None,
        ("Page.javascriptDialogOpening", _) => {
            // To stay on a page that asks "leave?" would undo the step that is leaving it.
            let accept =
                params["type"] == "beforeunload" || std::mem::take(&mut state.accepts_next_dialog);
            if params["type"] == "alert" {
                state.messages_left_behind.messages.push(text(&params["message"]).to_owned());
            }
            if !accept && params["type"] == "confirm" {
                state.declined_question = Some(text(&params["message"]).to_owned());
            }
            connection.send(
                session,
                "Page.handleJavaScriptDialog",
                json!({ "accept": accept, "promptText": text(&params["defaultPrompt"]) }),
            );
        }
        ("Page.fileChooserOpened", _) => {
            state.file_chooser =
                params["backendNodeId"].as_i64().map(|node| (session.to_owned(), node))
        }
        ("Runtime.bindingCalled", _) if params["name"] == LEAVING => {
            let (messages, values): (_, Map<_, _>) =
                serde_json::from_str(text(&params["payload"])).unwrap_or_default();
            state.messages_left_behind.add(messages);
            state.lookout.iter_mut().for_each(|lookout| lookout.carried.extend(values.clone()));
        }
        (method, _) if method.starts_with("WebMCP.") => tools::note(state, event),
        ("Input.dragIntercepted", _) => state.drag = Some(params["data"].clone()),
        ("Inspector.targetCrashed", _) => {
            state.has_crashed |= state
                .tabs
                .iter()
                .any(|tab| state.frames.get(tab).is_some_and(|frame| frame.session == session));
            connection.abandon(session);
        }
        _ => {}
    }
}

pub fn on_run_event(state: &mut State, traffic: &SharedTraffic, event: &Message) {
    let (params, id) = (&event.params, text(&event.params["requestId"]));
    let answered = |response: &Value| {
        let status = response["status"].as_u64().and_then(|status| u16::try_from(status).ok());
        let mut headers = response["headers"].as_object().into_iter().flatten();
        let challenged = headers.any(|(name, _)| {
            ["cf-mitigated", "x-amzn-waf-action"].contains(&name.to_lowercase().as_str())
        });
        let (Some(status), mut traffic) = (status, traffic.lock()) else { return };
        traffic.answered(id, status, text(&response["mimeType"]), challenged);
        let [from, until] =
            ["validFrom", "validTo"].map(|it| response["securityDetails"][it].as_f64());
        if let (Some(from), Some(until), Ok(url)) = (from, until, text(&response["url"]).parse()) {
            traffic.saw_validity(&url, from, until);
        }
    };
    let saw_headers = |headers: &Value| {
        let all = headers.as_object().into_iter().flatten().flat_map(|(name, values)| {
            text(values).lines().map(|value| (name.to_lowercase(), value.to_owned()))
        });
        traffic.lock().saw_headers(id, all);
    };
    let mut log = |line: String| {
        if state.console.len() >= MOST_CONSOLE_LINES {
            state.console.remove(0);
        }
        let beginning = crate::text::clip(&line, CONSOLE_LINE_CHARACTERS * 10);
        let line = traffic.lock().secrets.redact(&beginning);
        let line = crate::text::clip(&line, CONSOLE_LINE_CHARACTERS - 1);
        let is_error = ["error:", "assert:", "uncaught:"].iter().any(|it| line.starts_with(it));
        if is_error && state.console_errors.len() < MOST_CONSOLE_ERRORS {
            state.console_errors.push(line.clone());
        }
        state.console.push(line);
    };
    match event.method.as_str() {
        "Runtime.consoleAPICalled" => {
            let shown = |arg: &Value| {
                arg["value"]
                    .as_str()
                    .or(arg["description"].as_str())
                    .map_or_else(|| arg["value"].to_string(), str::to_owned)
            };
            let args: Vec<String> =
                params["args"].as_array().into_iter().flatten().map(shown).collect();
            log(format!("{}: {}", text(&params["type"]), args.join(" ")));
        }
        "Runtime.exceptionThrown" => {
            log(format!("uncaught: {}", super::page::thrown(&params["exceptionDetails"])))
        }
        "Page.javascriptDialogOpening" => {
            log(format!("{} dialog: {}", text(&params["type"]), text(&params["message"])))
        }
        "Network.requestWillBeSent" => {
            answered(&params["redirectResponse"]);
            if let Some(url) = Url::parse(text(&params["request"]["url"]))
                .ok()
                .filter(|url| url.scheme().starts_with("http"))
            {
                let kind = kind_of(state, &params["type"], &params["frameId"]);
                let outgoing =
                    Outgoing { id, method: text(&params["request"]["method"]), url: &url, kind };
                traffic.lock().begun(&outgoing, text(&params["frameId"]));
            }
        }
        "Network.responseReceived" => {
            answered(&params["response"]);
            saw_headers(&params["response"]["headers"]);
        }
        // A redirect's may come after the next hop has begun.
        "Network.responseReceivedExtraInfo"
            if !matches!(params["statusCode"].as_u64(), Some(300..400)) =>
        {
            saw_headers(&params["headers"])
        }
        "Runtime.bindingCalled" if params["name"] == vitals::BINDING => vitals::note(state, event),
        method @ ("Network.webSocketCreated" | "Network.webSocketFrameSent")
            if state.workers.contains(&event.session) =>
        {
            traffic.lock().worker_used_a_socket(method.ends_with("Created"))
        }
        "Network.dataReceived" => traffic.lock().await_rest_of_body(id),
        "Network.loadingFinished" => traffic.lock().ended(id, None),
        "Network.loadingFailed" => {
            // One that the page called off, or that the browser's own rules stopped, is no outage.
            let is_failure = params["canceled"] != true
                && params.get("blockedReason").is_none()
                && params.get("corsErrorStatus").is_none();
            if params.get("corsErrorStatus").is_some() {
                traffic.lock().answer_was_withheld(id);
            }
            match is_failure {
                true => traffic.lock().ended(id, Some(text(&params["errorText"]))),
                false => traffic.lock().called_off(id),
            }
            // A 204, a download or a refusal ends a navigation with no new document.
            if params["type"] == "Document" && params["canceled"] == true {
                let frames = state.frames.values_mut().filter(|frame| frame.loader == id);
                frames.for_each(|frame| frame.navigation = None);
            }
        }
        _ => {}
    }
}
