//! A secret leaves by no socket for a host that it may not go to, and other messages still do.

use std::sync::{Arc, Mutex};

use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::routing::get;

use super::stage::{Stage, pages};

const SECRET: &str = "Kanarie7-Vogel";

/// Its `/socket` echoes, and notes what it hears.
async fn stage(page: &str, hosts: &str) -> (Stage, Arc<Mutex<Vec<String>>>) {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let notes = heard.clone();
    let echo = async move |upgrade: WebSocketUpgrade| {
        upgrade.protocols(["chat"]).on_upgrade(async move |mut socket| {
            while let Some(Ok(message @ (Message::Text(_) | Message::Binary(_)))) =
                socket.recv().await
            {
                notes.lock().unwrap().push(message.to_text().unwrap().to_owned());
                let _ = socket.send(message).await;
            }
        })
    };
    let service = "onmessage = ({ data: [talk, secret], source }) =>
        eval(`(${talk})`)(secret, (text) => source.postMessage(text))";
    let service = get(([("content-type", "text/javascript")], service));
    let routes = pages(&[("/", page)]).route("/socket", get(echo)).route("/service.js", service);
    let stage = Stage::serve(routes).await;
    let contract =
        format!("hosts: [localhost]\ninputs: {{ password: {{ secret: true, {hosts} }} }}");
    (stage.contract(&contract).env("SKILLWATCH_SECRET_PASSWORD", SECRET), heard)
}

const STEPS: [&str; 3] = [
    "fill: { css: input, value: '{{ password }}' }",
    "click: { text: Go }",
    "wait: { text: done }",
];

#[tokio::test]
async fn page_and_worker_send_all_but_the_secret_in_order() {
    let talk = "function talk(secret, say) {
        class Chat extends WebSocket { send(data) { super.send(data) } }
        const socket = new Chat('ws://localhost:$PORT/socket', 'chat');
        socket.onopen = () => {
          const bytes = new TextEncoder().encode('bytes');
          for (const data of [secret, bytes, JSON.stringify({ secret }), new Blob([secret]), btoa(secret),
            new TextEncoder().encode(secret), `${socket instanceof WebSocket} ${socket.readyState} ${socket.protocol}`]) socket.send(data);
          bytes.fill(0);
        };
        socket.addEventListener('message', ({ data }) => {
          if (data === 'true 1 chat') new WebSocket(`ws://localhost:$PORT/socket?p=${secret}`).onclose = () => say('done');
        });
      }";
    let in_worker = "const worker = new Worker(URL.createObjectURL(new Blob([`${talk}; onmessage = ({ data }) => talk(data, postMessage)`])));
        worker.onmessage = ({ data }) => say(data); worker.postMessage(f.value)";
    let in_service_worker = "navigator.serviceWorker.onmessage = ({ data }) => say(data);
        navigator.serviceWorker.register('/service.js');
        navigator.serviceWorker.ready.then(({ active }) => active.postMessage([`${talk}`, f.value]))";
    for go in ["talk(f.value, say)", in_worker, in_service_worker] {
        let page = format!(
            "<input id=f><button onclick='go()'>Go</button><p id=p></p>
            <script>{talk}; const say = (text) => p.textContent = text; function go() {{ {go} }}</script>"
        );
        let (stage, heard) = stage(&page, "hosts: [127.0.0.1]").await;
        let run = stage.run(&STEPS).await;
        assert!(stage.trace(run.passed()).contains("may not go to localhost"));
        assert_eq!(*heard.lock().unwrap(), ["bytes", "true 1 chat"]);
        assert_eq!(stage.requests_to("localhost"), ["GET /socket"]);
    }
}

#[tokio::test]
async fn secret_reaches_a_host_that_it_may_go_to() {
    let page = "<input id=f><button onclick='go()'>Go</button><p id=p></p><script>function go() {
        const socket = new WebSocket('/socket');
        socket.onopen = () => socket.send(f.value);
        socket.onmessage = () => p.textContent = 'done' }</script>";
    for hosts in ["hosts: [127.0.0.1]", ""] {
        let (stage, heard) = stage(page, hosts).await;
        stage.run(&STEPS).await.passed();
        assert_eq!(*heard.lock().unwrap(), [SECRET]);
    }
}
