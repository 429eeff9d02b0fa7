//! Saved sessions are encrypted wherever they are kept.

use axum::http::HeaderMap;
use axum::routing::get;

use crate::replay::stage::{Stage, header, pages};

const COOKIE: &str = "Kanarie7Vogel";
const KEY: &str = "session_key: the-first-key-of-the-test";

/// Its skill reads whether it was signed in already.
async fn stage() -> Stage {
    let page = async |headers: HeaderMap| {
        let said = if header(&headers, "cookie").contains(COOKIE) { "known" } else { "new" };
        ([("set-cookie", format!("sid={COOKIE}"))], said)
    };
    let stage = Stage::serve(pages(&[]).route("/", get(page))).await.monitor("session: my-shop");
    stage.skill("test", "", "steps: [http: { url: $URL/, into: said }]");
    stage
}

async fn stored(stage: &Stage) -> String {
    match stage.workspace.postgres() {
        Some(_) => stage.workspace.rows("SELECT data FROM sessions").await.concat(),
        None => stage.workspace.read(".skillwatch/sessions/my-shop.json"),
    }
}

#[tokio::test]
async fn session_is_nowhere_in_plain_text_and_a_lost_key_costs_one_sign_in() {
    let stage = stage().await;
    for settings in ["", KEY, "session_key: the-second-key-of-the-test"] {
        stage.write("skillwatch.yaml", settings);
        stage.again(&[]).await.gave("said", "new");
        stage.again(&[]).await.gave("said", "known");
        stage.workspace.assert_nowhere(&stored(&stage).await, &[COOKIE]);
    }
    stage.workspace.write("skillwatch.yaml", "").write(".skillwatch/session.key", "");
    if stage.workspace.postgres().is_none() {
        assert!(stage.workspace.cli(&["doctor"]).await.stdout.contains("shorter than 16"));
    }
    stage.write("skillwatch.yaml", "session_key: { env: UNSET_KEY }");
    stage.again(&[]).await.did_not_pass().says("UNSET_KEY");
}

#[tokio::test]
async fn plain_session_of_the_first_release_is_encrypted_at_the_start_and_still_signs_in() {
    let stage = stage().await.settings(KEY);
    stage.skill("other", "", "steps: [http: { url: $URL/ }]");
    stage.cli(&["other"]).await.passed();
    let cookie =
        r#""domain":"127.0.0.1","path":"/","expires":-1.0,"httpOnly":false,"secure":false"#;
    let plain =
        format!(r#"{{"cookies":[{{"name":"sid","value":"{COOKIE}",{cookie}}}],"storage":{{}}}}"#);
    match stage.workspace.postgres() {
        Some(_) => drop(
            stage
                .workspace
                .rows(&format!("INSERT INTO sessions VALUES ('my-shop', '{plain}')"))
                .await,
        ),
        None => stage.write(".skillwatch/sessions/my-shop.json", &plain),
    }
    stage.cli(&["other"]).await.passed();
    assert!(!stored(&stage).await.contains(COOKIE));
    stage.again(&[]).await.gave("said", "known");
}

#[tokio::test]
async fn partitioned_cookie_stays_partitioned() {
    let page = "<p id=p></p><script>cookieStore.get('a').then(async (old) => {
        await cookieStore.set({ name: 'a', value: '1', partitioned: true });
        p.textContent = old ? old.partitioned : 'new' })</script>";
    let stage = Stage::page(page).await.monitor("session: true");
    let steps = ["open: $OTHER/", "wait: { text: { matches: . } }", "read: { css: p, into: was }"];
    let stage = stage.contract("start: $OTHER/");
    stage.run_only(&steps).await.gave("was", "new");
    stage.again(&[]).await.gave("was", "true");
}
