//! The live view shows no secret.

use futures::StreamExt;
use tokio_tungstenite::tungstenite::Message;

use crate::replay::stage::Stage;
use crate::support::Daemon;

/// Of a run that types the secret into a page which repeats it.
async fn last_picture(secret: &str) -> Vec<u8> {
    let page = "<style>* { outline: 0; caret-color: transparent; font: 20px monospace }</style>
        <input spellcheck=false oninput='p.textContent = value'><p id=p></p>";
    let stage = Stage::page(page).await.monitor("retries: 0").env("SKILLWATCH_SECRET_KEY", secret);
    let steps =
        "steps: [open: $URL/, wait: 1s, fill: { css: input, value: '{{ key }}' }, wait: 3s]";
    stage.skill("test", "inputs: { key: { secret: true } }", steps);
    let daemon = Daemon::start(&stage.workspace).await;
    daemon.state("test", "passing").await;
    let address = format!("{}/api/v1/browsers/test?mode=run", daemon.url.replace("http", "ws"));
    let (socket, _) = tokio_tungstenite::connect_async(address).await.unwrap();
    let all: Vec<Vec<u8>> = socket
        .filter_map(
            async |it| if let Ok(Message::Binary(bytes)) = it { Some(bytes.into()) } else { None },
        )
        .collect()
        .await;
    assert!(all.len() > 1);
    all[all.len() - 1].clone()
}

#[tokio::test]
async fn picture_is_the_same_whatever_the_secret() {
    assert!(last_picture("first-secret").await == last_picture("OTHER_SECRET").await);
}
