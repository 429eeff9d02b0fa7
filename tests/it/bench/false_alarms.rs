//! Healthy sites, replayed on a busy machine through a slow and uneven network. No run may fail.
//!
//! `SHARE=10` makes a tenth of the runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::extract::ws::{WebSocket, WebSocketUpgrade};
use axum::routing::any;
use futures::{FutureExt, StreamExt};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use super::workloads::{app_skills, busy_site, start_app};
use crate::replay::stage::{late, list, pages};
use crate::support::{Site, Workspace};

const RUNS_OF_AN_APP: usize = 50;
const RUNS_OF_A_PAGE: usize = 110;
const AT_ONCE: usize = 6;
const MOST_DELAY_MS: u64 = 150;

const GO: &str = "click: { role: button, name: Go }";
const DONE: &str = "expect: [{ page: text, contains: All done }, { page: text, lacks: Oops }]";
const READ: &str = "read: { css: '#out', into: out }";
const GOT: &str = "expect: [{ output: out, equals: All done }]";

/// A name, a page that has `done()` and `#out`, the steps after opening it, and the checks.
const PAGES: [(&str, &str, &[&str], &str); 14] = [
    ("late-script", "<button id=go>Go</button><script async src=$OTHER/wire.js></script>", &[GO], DONE),
    ("late-timer", "<button id=go>Go</button><script>setTimeout(() => go.onclick = done, 400)</script>", &[GO], DONE),
    ("on-load", "<img src=/text><button id=go>Go</button><script>onload = () => go.onclick = done</script>", &[GO], DONE),
    (
        "fragment",
        "<a href=# onclick='fetch(`/text`).then(() => { this.after(Object.assign(document.createElement(`button`), { id: `go`, innerText: `Go` }));
            setTimeout(() => go.onclick = done, 150) })'>More</a>",
        &["click: { text: More }", GO],
        DONE,
    ),
    (
        "scripted-form",
        "<a href=/>Next</a><form id=f method=post action=/sent></form><a href=# onclick='f.submit()'>Send</a>",
        &["click: { text: Send }", "click: { text: Next }"],
        DONE,
    ),
    (
        "delayed-form",
        "<a href=/>Next</a><form id=f method=post action=/sent></form><button onclick='setTimeout(() => f.submit(), 200)'>Go</button>",
        &[GO, "click: { text: Next }"],
        DONE,
    ),
    (
        "toast",
        "<button onclick='fetch(`/text`, { method: `POST` }).then(() => { done(); setTimeout(() => out.innerText = ``, 1000) })'>Go</button>",
        &[GO, READ],
        DONE,
    ),
    ("other-domain", "<script>out.innerText = 0; fetch('$OTHER/text').then(done)</script>", &[READ], GOT),
    ("socket", "<script>out.innerText = 0; new WebSocket('ws://127.0.0.1:$PORT/live').onmessage = done</script>", &[READ], GOT),
    (
        "mask",
        "<input oninput='const end = value.length; setSelectionRange(0, 0); setTimeout(() => setSelectionRange(end, end)); if (value == 123456) done()'>",
        &["fill: { css: input, value: '123456', typed: true }"],
        DONE,
    ),
    (
        "restyled",
        "<input type=checkbox id=box onchange=done() style='position: absolute; clip: rect(0 0 0 0)'><label for=box>Wrap it</label>",
        &["check: { label: Wrap it }"],
        DONE,
    ),
    (
        "pulse",
        "<style>@keyframes a { to { scale: 1.1 } }</style><button onclick=done() style='animation: a 1s infinite'>Go</button>",
        &[GO],
        DONE,
    ),
    (
        "fade-in",
        "<p id=far style='margin-top: 300vh; opacity: 0; transition: opacity .3s'>All done</p>
            <script>new IntersectionObserver(([it]) => far.style.opacity = +it.isIntersecting).observe(far)</script>",
        &[],
        DONE,
    ),
    ("frame", "<iframe src=$OTHER/done></iframe>", &[], DONE),
];

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a benchmark: make bench"]
async fn healthy_sites_never_fail() {
    let is_over = Arc::new(AtomicBool::new(false));
    for _ in 0..std::thread::available_parallelism().unwrap().get() {
        let is_over = is_over.clone();
        std::thread::spawn(move || while !is_over.load(Ordering::Relaxed) {});
    }
    let apps = app_skills().map(|skill| {
        FutureExt::boxed_local(async move {
            let (app, workspace) = start_app(skill).await;
            replay(&workspace, skill, &app.url, RUNS_OF_AN_APP).await
        })
    });
    let busy = FutureExt::boxed_local(async {
        let (site, workspace) = (Site::serve(busy_site()).await, Workspace::new());
        workspace.copy("tests/peer/busy", "skills/busy");
        replay(&workspace, "busy", &site.url, RUNS_OF_A_PAGE).await
    });
    let pages = PAGES.map(|(name, page, steps, expect)| {
        FutureExt::boxed_local(async move {
            let (site, workspace) = (Site::serve(site_of(page)).await, Workspace::new());
            let contract = "start: '{{ base_url }}'\neffects: repeatable\ninputs: { base_url: {} }";
            let steps = list(&[&["open: '{{ base_url }}/'"], steps].concat());
            let contract = format!("{contract}\nhosts: [localhost]\n{expect}");
            workspace.skill(name, &contract, &format!("steps:\n{steps}"));
            replay(&workspace, name, &site.url, RUNS_OF_A_PAGE).await
        })
    });
    let all = futures::stream::iter(apps.chain([busy]).chain(pages)).buffer_unordered(AT_ONCE);
    let (runs, failures): (Vec<usize>, Vec<usize>) = all.unzip().await;
    is_over.store(true, Ordering::Relaxed);
    let [runs, failures] = [runs, failures].map(|counts| counts.into_iter().sum::<usize>());
    println!("\n{failures} of {runs} runs failed");
    assert_eq!(failures, 0);
}

fn site_of(page: &str) -> Router {
    let page =
        format!("<p id=out></p><script>done = () => out.innerText = 'All done'</script>{page}");
    let live = async |upgrade: WebSocketUpgrade| {
        upgrade.on_upgrade(async |mut socket: WebSocket| {
            tokio::time::sleep(Duration::from_millis(300)).await;
            let _ = socket.send("news".into()).await;
            while socket.recv().await.is_some() {}
        })
    };
    pages(&[("/", &page), ("/sent", "<a href=/done>Next</a>"), ("/done", "All done")])
        .route("/wire.js", late(300, "text/javascript", "go.onclick = done"))
        .route("/text", late(200, "text/plain", "text"))
        .route("/live", any(live))
}

/// How many runs were made, and how many failed.
async fn replay(workspace: &Workspace, skill: &str, url: &str, runs: usize) -> (usize, usize) {
    let runs = runs / std::env::var("SHARE").map_or(1, |share| share.parse().unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let input = format!("base_url=http://{}", listener.local_addr().unwrap());
    let network = tokio::spawn(relay_slowly(listener, url.replace("http://", "")));
    let args = ["run", skill, "--json", "--input", &input, "--repeat", &runs.to_string()];
    let output = workspace.command(&args).output().await.unwrap();
    network.abort();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let all = report["runs"].as_array().unwrap_or_else(|| panic!("{report:#}"));
    let failed: Vec<_> = all.iter().filter(|run| run["status"] != "passed").collect();
    println!("{skill}: {} of {} failed", failed.len(), all.len());
    report["message"].as_str().inspect(|first| println!("{first}"));
    (all.len(), failed.len())
}

async fn relay_slowly(listener: TcpListener, site: String) {
    let mut connections = JoinSet::new();
    for seed in 0.. {
        let (mut near, _) = listener.accept().await.unwrap();
        let mut far = TcpStream::connect(&site).await.unwrap();
        connections.spawn(async move {
            let ((from_near, mut to_near), (mut from_far, to_far)) = (near.split(), far.split());
            tokio::select! {
                _ = copy_slowly(from_near, to_far, StdRng::seed_from_u64(seed)) => {}
                _ = tokio::io::copy(&mut from_far, &mut to_near) => {}
            }
        });
    }
}

async fn copy_slowly(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    mut random: StdRng,
) -> std::io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    while let count @ 1.. = from.read(&mut buffer).await? {
        tokio::time::sleep(Duration::from_millis(random.random_range(..MOST_DELAY_MS))).await;
        to.write_all(&buffer[..count]).await?;
    }
    Ok(())
}
