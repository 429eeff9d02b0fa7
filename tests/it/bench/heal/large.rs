//! The time to heal one renamed test id, by the size of its page.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::response::Html;

use super::print_table;
use crate::support::{Site, Workspace};

const SIZES: [usize; 3] = [1_250, 5_000, 20_000];
const ELEMENTS_A_ROW: usize = 5;
const CONTRACT: &str = r#"
start: "BASE_URL/"
effects: repeatable
expect: [{ page: title, equals: Opened }]
"#;

pub async fn measure() {
    for elements in SIZES {
        let [beside, inside] =
            [heal_seconds(elements, false).await, heal_seconds(elements, true).await];
        print_table(&[
            (
                &format!("{elements} elements, a button after the table"),
                "under 10 s",
                format!("{beside:.1} s"),
                None,
            ),
            (
                &format!("{elements} elements, a button in its last row"),
                "under 10 s",
                format!("{inside:.1} s"),
                None,
            ),
        ]);
        assert!(beside.max(inside) < 10.0, "too slow");
    }
}

async fn heal_seconds(elements: usize, is_in_a_row: bool) -> f64 {
    let (rows, is_new) = (elements / ELEMENTS_A_ROW, Arc::new(AtomicBool::new(false)));
    let version = is_new.clone();
    let page = move || {
        let id = if version.load(Ordering::SeqCst) { "view" } else { "open" };
        let button = |id: &str, words| {
            format!(
                "<button data-testid={id} onclick=\"document.title = 'Opened'\">{words}</button>"
            )
        };
        let row = |n| format!("<tr><td>Parcel {n}<td>{} kg<td>{}", n % 40, button(id, "Open"));
        let rows: String = (1..=rows).map(row).collect();
        let head = "<tr><th>Parcel<th>Weight<th>";
        std::future::ready(Html(format!(
            "<h1>Parcels</h1><table>{head}{rows}</table>{}",
            button(&format!("{id}-all"), "Open all")
        )))
    };
    let site = Site::serve(Router::new().fallback(page)).await;
    let target = match is_in_a_row {
        true => format!("testid: open, within: {{ role: row, has_text: Parcel {rows} }}"),
        false => "testid: open-all".into(),
    };
    let workspace = Workspace::new();
    let steps = format!("steps:\n  - open: {}/\n  - click: {{ {target} }}\n", site.url);
    workspace.skill("open", &CONTRACT.replace("BASE_URL", &site.url), &steps);
    let run = workspace.json(&["run", "open"]).await;
    assert_eq!(run["status"], "passed", "{run:#}");
    is_new.store(true, Ordering::SeqCst);
    let verdict = workspace.json(&["heal", "open"]).await;
    assert_eq!(verdict["status"], "healed", "{verdict:#}");
    verdict["heal_ms"].as_f64().unwrap() / 1000.0
}
