//! What a monitor sets for its browser, and certificates.

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::get;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};

use super::stage::{Stage, addressed, header, pages, port_of};
use crate::support::{behind_tls, self_signed_tls};

/// A proxy that leads only to the site. Gives its port, and the head of each request to it.
async fn proxy_to(stage: &Stage) -> (u16, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let heads = Arc::new(Mutex::new(Vec::new()));
    let proxy = (listener.local_addr().unwrap().port(), heads.clone());
    let port = stage.port;
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let heads = heads.clone();
            tokio::spawn(async move {
                let (mut client, mut head) = (BufReader::new(client), String::new());
                while client.read_line(&mut head).await? > 2 {}
                if !head.to_lowercase().contains("proxy-authorization") {
                    let challenge = "HTTP/1.1 407 Who\r\nProxy-Authenticate: Basic\r\n\
                        Content-Length: 0\r\nConnection: close\r\n\r\n";
                    return client.write_all(challenge.as_bytes()).await.map(|()| (0, 0));
                }
                heads.lock().unwrap().push(head.clone());
                let mut site = TcpStream::connect(("127.0.0.1", port)).await?;
                if head.starts_with("CONNECT") {
                    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
                } else {
                    site.write_all(head.as_bytes()).await?;
                }
                copy_bidirectional(&mut client, &mut site).await
            });
        }
    });
    proxy
}

/// A step of each kind that fetches the URL.
fn fetches(url: &str) -> [String; 2] {
    [format!("open: '{url}'"), format!("http: {{ url: '{url}' }}")]
}

#[tokio::test]
async fn viewport_locale_and_zone_reach_the_page() {
    let script = "[innerWidth, innerHeight, navigator.language, (1234.5).toLocaleString(), \
        Intl.DateTimeFormat().resolvedOptions().timeZone]";
    let keys = "viewport: { width: 400, height: 700 }, locale: de-DE, timezone: Asia/Tokyo";
    let stage = Stage::page("<p>1.234,50 €").await.monitor(keys);
    let steps = [
        &format!("eval: {{ script: '{script}', into: seen }}"),
        "read: { css: p, as: number, into: price }",
        "read: { css: p, into: text }",
    ];
    let run = stage.run_with("expect: [{ output: text, min: 1234, max: 1235 }]", &steps).await;
    run.gave("seen", json!([400, 700, "de-DE", "1.234,5", "Asia/Tokyo"])).gave("price", 1234.5);
    assert!(header(&stage.requests()[0].headers, "accept-language").starts_with("de-DE"));
}

#[tokio::test]
async fn headers_and_basic_auth_are_sent() {
    let guarded = async |headers: HeaderMap| {
        let credentials = format!("Basic {}", BASE64_STANDARD.encode("ada:open sesame"));
        if header(&headers, "authorization") != credentials {
            return (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic")]).into_response();
        }
        Html(format!("<p>{} {}", header(&headers, "x-team"), header(&headers, "x-key").len()))
            .into_response()
    };
    let keys = "headers: { X-Team: web, X-Key: { secret: KEY } }, \
        basic_auth: { username: ada, password: { secret: PASSWORD } }";
    let stage = Stage::serve(pages(&[]).route("/", get(guarded))).await.monitor(keys);
    let stage = stage.env("SKILLWATCH_SECRET_KEY", "k3y-k3y");
    let stage = stage.env("SKILLWATCH_SECRET_PASSWORD", "open sesame");
    let run = stage.run(&["read: { css: p, into: page }", "http: { url: $URL/, into: api }"]).await;
    run.gave("page", "web 7").gave("api", "<p>web 7");
}

#[tokio::test]
async fn headers_and_basic_auth_go_to_no_unlisted_host() {
    let page = "<img src=$OTHER/guarded><script src=/away></script><p>Done";
    let away =
        async |headers: HeaderMap| Redirect::to(&addressed("$OTHER/guarded", port_of(&headers)));
    let challenge = (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic")]);
    let site = pages(&[("/", page)]).route("/away", get(away)).route("/guarded", get(challenge));
    let keys = "headers: { X-Team: web }, basic_auth: { username: ada, password: open sesame }";
    let stage = Stage::serve(site).await.monitor(keys);
    stage.run(&["read: { css: p, into: text }"]).await.passed();
    assert!(!stage.requests_to("localhost").is_empty());
    for seen in stage.requests().iter().filter(|seen| seen.host == "localhost") {
        assert_eq!(["x-team", "authorization"].map(|name| header(&seen.headers, name)), [""; 2]);
    }
}

#[tokio::test]
async fn private_address_is_not_asked_of_the_monitors_proxy() {
    let stage = Stage::page("<script src=http://127.0.0.2:$PORT/inside></script>").await;
    let (port, _) = proxy_to(&stage).await;
    let stage = stage.monitor(&format!("proxy: 'http://ada:secret@127.0.0.1:{port}'"));
    stage.run(&[]).await.passed();
    assert_eq!(stage.requests_to("127.0.0.2"), [""; 0]);
}

#[tokio::test]
async fn pages_and_http_steps_go_through_the_monitors_proxy() {
    let stage = Stage::page("<p>Hello").await;
    let (port, heads) = proxy_to(&stage).await;
    let stage = stage.monitor(&format!("proxy: 'http://ada:p%40ss@127.0.0.1:{port}'"));
    for step in fetches("$URL/") {
        stage.run_only(&[&step]).await.passed();
        let heads = std::mem::take(&mut *heads.lock().unwrap());
        assert!(heads.concat().contains(&BASE64_STANDARD.encode("ada:p@ss")), "{step}: {heads:?}");
    }
}

#[tokio::test]
async fn certificate_of_an_unknown_authority_is_an_outage() {
    let stage = Stage::page("<p>Hello").await;
    let (url, _) = behind_tls(stage.port, "127.0.0.1").await;
    for step in fetches(&url) {
        stage.run_only(&[&step]).await.failed("outage").says("cert");
    }
    assert!(stage.requests().is_empty());
}

#[tokio::test]
async fn private_ca_is_trusted_for_the_names_that_it_signed_and_nothing_else() {
    let stage = Stage::page("<p>Hello").await.monitor("ca: ca.pem");
    let (right, right_ca) = behind_tls(stage.port, "127.0.0.1").await;
    let (misnamed, misnamed_ca) = behind_tls(stage.port, "other.test").await;
    let (stranger, _) = behind_tls(stage.port, "127.0.0.1").await;
    stage.write("ca.pem", &(right_ca + &misnamed_ca));
    for step in [fetches(&misnamed), fetches(&stranger)].concat() {
        stage.run_only(&[&step]).await.failed("outage").says("cert");
    }
    assert!(stage.requests().is_empty());
    for step in fetches(&right) {
        stage.run_only(&[&step]).await.passed();
    }
}

#[tokio::test]
async fn sites_own_certificate_serves_as_its_ca_for_its_name_and_its_time() {
    let stage = Stage::page("<p>Hello").await.monitor("ca: ca.pem");
    for (name, last_year, is_good) in
        [("127.0.0.1", 2999, true), ("other.test", 2999, false), ("127.0.0.1", 2001, false)]
    {
        let (url, own) = self_signed_tls(stage.port, name, last_year).await;
        stage.write("ca.pem", &own);
        for step in fetches(&url) {
            let run = stage.run_only(&[&step]).await;
            if is_good {
                run.passed()
            } else {
                run.failed("outage").says("cert")
            };
        }
    }
}

#[tokio::test]
async fn worker_has_the_monitors_language_and_the_page_has_webgl() {
    let page =
        "<script>const hasGl = Boolean(document.createElement('canvas').getContext('webgl'));
        new Worker(URL.createObjectURL(new Blob(['postMessage(navigator.language)']))).onmessage =
          ({ data }) => document.title = `${data} ${hasGl}`</script>";
    Stage::page(page).await.impatient().monitor("locale: de-DE").titled(&[], "de-DE true").await;
}

#[cfg(unix)]
#[tokio::test]
async fn session_keeps_cookies_and_storage_in_a_file_for_its_owner_only() {
    use std::os::unix::fs::PermissionsExt;

    let page = "<p id=p></p><script>localStorage.visits = +(localStorage.visits ?? 0) + 1;
        p.textContent = localStorage.visits</script>";
    let login = get(([("set-cookie", "sid=abc; HttpOnly")], "Welcome"));
    let stage = Stage::serve(pages(&[("/", page)]).route("/login", login)).await;
    let stage = stage.monitor("session: true");
    let steps = ["open: $URL/", "read: { css: p, into: visits }", "open: $URL/login"];
    stage.run(&steps).await.gave("visits", "2");
    let before = stage.requests().len();
    stage.again(&[]).await.gave("visits", "4");
    assert_eq!(header(&stage.requests()[before].headers, "cookie"), "sid=abc");
    stage.cli(&["test"]).await.gave("visits", "2");

    let sessions = std::fs::read_dir(stage.workspace.path(".skillwatch/sessions")).unwrap();
    let modes = sessions.map(|file| file.unwrap().metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes.collect::<Vec<_>>(), [0o600]);
}

#[tokio::test]
async fn session_keeps_indexed_db_with_its_types_and_indexes() {
    let page = "<p id=p></p><script>
        const opening = indexedDB.open('app', 3);
        opening.onupgradeneeded = () => opening.result.createObjectStore('users', { keyPath: 'id' }).createIndex('name', 'name');
        opening.onsuccess = () => {
            const users = opening.result.transaction('users', 'readwrite').objectStore('users');
            users.index('name').get('ada').onsuccess = ({ target: { result: user } }) => {
                users.put({ id: 1, name: 'ada', at: new Date(5), key: new Uint8Array([7]), roles: new Set(['admin']) });
                users.transaction.oncomplete = () => p.textContent = user ? [user.at.getTime(), user.key[0], ...user.roles] : 'nobody';
            };
        }</script>";
    let stage = Stage::page(page).await.monitor("session: true");
    stage.run(&["read: { css: p, into: user }"]).await.gave("user", "nobody");
    stage.again(&[]).await.gave("user", "5,7,admin");
}
