//! Our Web Vitals beside those of the `web-vitals` library, on the same page in the same run.

use axum::response::Html;
use axum::routing::get;

use crate::replay::stage::{Stage, late, pages};

/// Two bursts of shifts, the first the larger; a late, large paint; and clicks that block.
const PAGE: &str = r#"<!doctype html><script src=/library.js></script>
<button id=slow onclick="block(150)">Slow</button><button id=slower onclick="block(300)">Slower</button>
<div id=gap></div><p style="height: 300px; background: #ccc">Prices</p><h1 id=hero></h1><script>
const block = (ms) => { for (const end = performance.now() + ms; performance.now() < end; ); };
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const frame = async () => { for (let turn = 0; turn < 4; turn++) await new Promise(requestAnimationFrame); };
window.theirs = {};
for (const name of ["TTFB", "FCP", "LCP", "INP", "CLS"]) {
  webVitals[`on${name}`]((metric) => (theirs[name.toLowerCase()] = metric.value), { reportAllChanges: true });
}
(async () => {
  for (const [wait, height] of [[300, 60], [100, 150], [1300, 180]]) {
    await pause(wait).then(frame);
    gap.style.height = `${height}px`;
  }
  hero.textContent = "A headline that is larger than all before it";
  await frame();
  document.body.append("Ready");
})()</script>"#;

#[tokio::test]
#[ignore = "needs the library: make interop"]
async fn vitals_are_the_librarys() {
    let library = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/node_modules/web-vitals/dist/web-vitals.iife.js"
    );
    let library = std::fs::read_to_string(library).unwrap().leak();
    let slowly = async || {
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        Html(PAGE)
    };
    let router = pages(&[])
        .route("/", get(slowly))
        .route("/library.js", late(0, "text/javascript", library));
    let steps = [
        "wait: { text: { matches: Ready } }",
        "click: { css: '#slower' }",
        "click: { css: '#slow' }",
        "wait: 2s",
        "eval: { script: theirs, into: theirs }",
    ];
    let run =
        Stage::serve(router).await.run_with("warn: { timing: inp, max: 200ms }", &steps).await;
    let (ours, theirs) = (&run.passed().json["vitals"][0], &run.json["outputs"]["theirs"]);
    for (name, least, rounding) in [
        ("ttfb", 200.0, 0.5),
        ("fcp", 200.0, 0.5),
        ("lcp", 1700.0, 0.5),
        ("inp", 296.0, 0.5),
        ("cls", 0.01, 0.0001),
    ] {
        let [ours, theirs] =
            [ours, theirs].map(|all| all[name].as_f64().unwrap_or_else(|| panic!("{run}")));
        assert!(ours >= least && (ours - theirs).abs() <= rounding, "{name}: {run}");
    }
    assert_eq!(run.json["warnings"].as_array().unwrap().len(), 1);
}
