//! A secret goes only to listed hosts, and is stored nowhere.

use axum::extract::RawQuery;
use axum::response::Redirect;
use axum::routing::get;
use base64::prelude::{BASE64_STANDARD, Engine};

use super::stage::{BOTH_HOSTS, Run, Stage, header, pages};

/// Every encoding changes its middle, and none but base64 changes its ends.
const CANARY: &str = "Kanarie7 <&\"/+é>' Vogel9x";
const FILL: &str = "fill: { css: input, value: '{{ password }}' }";
const MISSING: &str = "wait: { text: Absent }, timeout: 2s";

fn with_secret(stage: Stage, value: &str) -> Stage {
    let inputs = "inputs: { password: { secret: true, hosts: [127.0.0.1] } }";
    stage.contract(inputs).env("SKILLWATCH_SECRET_PASSWORD", value)
}

fn assert_nowhere(stage: &Stage, run: &Run, words: &[&str]) {
    stage.workspace.assert_nowhere(&run.to_string(), words);
}

fn assert_no_canary(stage: &Stage, run: &Run) {
    // In base64 a text has three spellings, by its offset.
    let [a, b, c] =
        [0, 1, 2].map(|skip| BASE64_STANDARD.encode(&CANARY.as_bytes()[skip..skip + 6]));
    assert_nowhere(stage, run, &["Kanarie7", "Vogel9x", &a, &b, &c]);
}

#[tokio::test]
async fn secret_that_the_page_echoes_in_any_encoding_is_stored_nowhere() {
    let page = "<input id=f><p id=out></p><button onclick='echo(f.value)'>Go</button><script>
        function echo(secret) {
          const base64 = text => btoa(String.fromCharCode(...new TextEncoder().encode(text)));
          const html = Object.assign(document.createElement('p'), { textContent: secret }).innerHTML;
          const forms = [secret, encodeURIComponent(secret), encodeURI(secret), html,
            new URLSearchParams({ secret }), JSON.stringify(secret),
            base64(secret), base64(`a${secret}`), base64(`ada:x${secret}!`)];
          for (const form of forms) { console.error(`${form}`); fetch(`/echo?q=${form}`) }
          document.title = out.textContent = out.title = forms.join(' | ');
          history.pushState(0, '', `/${secret}?q=${secret}#${secret}`);
          alert(secret);
          throw new Error(secret);
        }</script>";
    let stage =
        with_secret(Stage::page(page).await, CANARY).env("SKILLWATCH_LOG", "trace").impatient();
    let steps = [
        &format!("{FILL}, timeout: 30s"),
        "click: { text: Go }, timeout: 30s",
        "read: { css: p, into: echo }, timeout: 30s",
        "read: { css: input, into: value }, timeout: 30s",
    ];
    let run = stage.run(&steps).await;
    run.gave("value", "[secret:password]");
    assert_no_canary(&stage, &run);

    let run = stage.run(&[&steps[..], &["click: { text: '{{ password }}!' }"]].concat()).await;
    assert_no_canary(&stage, run.did_not_pass().at_step(6));
    let run = stage.run_with("expect: [{ page: text, contains: Absent }]", &steps).await;
    assert_no_canary(&stage, run.did_not_pass());
}

#[tokio::test]
async fn secret_in_an_http_step_is_stored_nowhere() {
    let echo = get(async |RawQuery(query): RawQuery| query.unwrap());
    let stage = with_secret(Stage::serve(pages(&[]).route("/", echo)).await, CANARY);
    let steps = [
        "http: { url: '$URL/?key={{ password | urlencode }}', into: echo }",
        "http: { url: '$URL/gone?key={{ password }}', select: $.x, into: x }",
    ];
    assert_no_canary(&stage, stage.run_only(&steps).await.did_not_pass().at_step(2));
}

#[tokio::test]
async fn secret_cut_short_by_a_size_limit_leaves_no_part_behind() {
    let page = "<input oninput='for (const n of [90, 190, 490, 990]) console.error(`x`.repeat(n) + value);
        for (const n of [30, 50, 70, 90, 110, 150, 190, 290]) document.body.append(
          Object.assign(document.createElement(`button`), { textContent: `x`.repeat(n) + value }))'>";
    let stage = with_secret(Stage::page(page).await, CANARY);
    let run = stage.run(&[FILL, "click: { role: button }, timeout: 2s"]).await;
    assert_no_canary(&stage, run.failed("drift"));
}

#[tokio::test]
async fn screenshot_is_the_same_whatever_the_secret() {
    let page =
        "<input style='caret-color:transparent' spellcheck=false oninput='p.textContent = q.placeholder = o.label = value'>
        <p id=p></p><textarea id=q></textarea><select style='width: 9em'><option id=o></select>";
    let mut screenshots = Vec::new();
    for secret in ["first-secret", "OTHER_SECRET"] {
        let stage = with_secret(Stage::page(page).await, secret);
        let run = stage.run(&[FILL, MISSING]).await;
        screenshots.push(
            std::fs::read(stage.file(&run.failed("drift").at_step(3).json["screenshot"])).unwrap(),
        );
    }
    assert!(screenshots[0] == screenshots[1]);
}

#[tokio::test]
async fn cookies_authorization_and_oauth_codes_are_not_stored() {
    let page = "<button onclick='fetch(`/api`, { headers: { authorization: `Bearer ` + `bearer`
        + 4711 } }).then(() => location = `/authorize`)'>Go</button>";
    let back = Redirect::to("/callback?code=code4711&state=s#access_token=token4711");
    let site = pages(&[("/", page), ("/callback", "<p>Back")])
        .route("/authorize", get(([("set-cookie", "sid=cookie4711")], back)));
    let stage = Stage::serve(site).await;
    let run = stage.run(&["click: { text: Go }", "wait: { text: Back }", MISSING]).await;
    assert!(stage.trace(run.failed("drift").at_step(4)).contains("/callback"));
    assert_nowhere(&stage, &run, &["bearer4711", "cookie4711", "code4711", "token4711"]);
}

#[tokio::test]
async fn secret_is_typed_or_sent_only_to_its_own_hosts() {
    let page = "<input oninput='fetch(`/typed`)'><iframe src=$OTHER/field></iframe>";
    let redirect = get(async |RawQuery(to): RawQuery| Redirect::temporary(&to.unwrap()));
    let site = pages(&[("/", page), ("/field", "<input oninput='fetch(`/typed`)'>")]);
    let stage = Stage::serve(site.route("/redirect", redirect)).await;
    let stage = with_secret(stage, "hunter-22").contract(BOTH_HOSTS);
    for steps in [
        &["open: $OTHER/field", FILL][..],
        &["fill: { css: input, frame: { css: iframe }, value: '{{ password }}' }"],
        &["open: $OTHER/field", "fill: { css: input, value: '{{ password | upper }}' }"],
        &["open: '$OTHER/field?p={{ password }}'"],
        &["http: { url: $OTHER/field, headers: { x-key: '{{ password }}' } }"],
        &["http: { url: $OTHER/field, method: POST, json: { key: '{{ password }}' } }"],
    ] {
        stage.run(steps).await.did_not_pass().says("localhost");
    }
    let hop = "http: { url: '$URL/redirect?$OTHER/field', headers: { x-key: '{{ password }}' } }";
    stage.run_only(&[hop]).await;
    let script =
        "eval: { script: '(inputs) => fetch(`/field?${inputs.password}`).then(() => 1)', into: x }";
    stage.run(&["open: $OTHER/field", script]).await;

    assert_eq!((stage.count("GET /typed"), stage.count("POST")), (0, 0));
    for seen in stage.requests().iter().filter(|seen| seen.host == "localhost") {
        assert!(
            !seen.line.contains("hunter") && header(&seen.headers, "x-key").is_empty(),
            "{seen:?}"
        );
    }
}

#[tokio::test]
async fn secret_is_read_from_the_secrets_folder() {
    let stage = Stage::page("<input oninput='document.title = value.length'>").await;
    let stage = stage.contract("inputs: { password: { secret: true } }");
    let stage = stage.settings("secrets_dir: vault\nlimits: { step: 30s }");
    stage.run(&[FILL]).await.invalid().says("SKILLWATCH_SECRET_PASSWORD");
    stage.write("vault/password", "hunter-22\n");
    stage.titled(&[FILL], "9").await;
}
