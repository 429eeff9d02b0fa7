//! Our requests to each provider of browsers, beside those of its own SDK.

use serde_json::json;
use tokio::process::Command;

use super::output_of;
use crate::support::{PROVIDERS, Providers, Workspace};

#[tokio::test]
#[ignore = "needs the providers' SDKs: make interop"]
async fn creates_and_releases_are_those_of_the_official_sdks() {
    // Each holds what we would add to it, so that the SDK is given the same.
    let bodies = json!({
        "browserbase": { "keepAlive": true, "browserSettings": { "solveCaptchas": false }, "proxies": true },
        "kernel": { "stealth": true, "timeout_seconds": 90 },
        "steel": { "useProxy": true, "timeout": 90000 },
        "hyperbrowser": { "useStealth": true, "timeoutMinutes": 2 },
        "browser-use": { "proxyCountryCode": null, "solveCaptchas": false, "timeout": 2 },
        "anchor": { "session": { "timeout": { "max_duration": 20, "idle_timeout": 2 } } },
    });
    let providers = Providers::open().await;
    let workspace =
        Workspace::new().with_env("SSL_CERT_FILE", providers.authority.path().to_str().unwrap());
    for (name, ..) in PROVIDERS {
        let browser = format!("{}, params: {}", providers.keys(name), bodies[name]);
        workspace.write("skillwatch.yaml", format!("browsers: {{ far: {{ {browser} }} }}"));
        let doctor = workspace.cli(&["doctor"]).await;
        assert!(doctor.code == 0 && doctor.stdout.contains("browser far"), "{doctor:#?}");
    }
    let ours = providers.calls();

    let mut node = Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peer/providers.mjs"));
    node.args([&providers.url, Providers::KEY]).env("BODIES", bodies.to_string());
    output_of(node.env("NODE_EXTRA_CA_CERTS", providers.authority.path())).await;
    assert_eq!((ours.len(), providers.running()), (12, 0));
    assert_eq!(ours, providers.calls());
}
