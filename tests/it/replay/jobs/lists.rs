//! Lists with pages, and lists with no end.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use axum::extract::RawQuery;
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};

use super::{run, stage};
use crate::replay::stage::pages;

/// Three pages, each of which repeats the last row of the one before, as in a list that shifts.
fn orders(next: Arc<Mutex<&'static str>>) -> Router {
    let page = async move |RawQuery(page): RawQuery| {
        let page: u32 = page.map_or(0, |page| page.parse().unwrap());
        let row = |id| format!("<tr><td>A{id}<td>${id}.50");
        let rows: String = (page * 4 + 1..=page * 4 + 5).map(row).collect();
        let link = |to: u32, words: &str| format!("<a href=/orders?{to}>{words}</a> ");
        let previous = page.checked_sub(1).map(|to| link(to, "Previous")).unwrap_or_default();
        let next = if page < 2 { link(page + 1, &next.lock().unwrap()) } else { String::new() };
        Html(format!("<table>{rows}</table><nav class=pagination>{previous}{next}</nav>"))
    };
    Router::new().route("/orders", get(page))
}

fn posts(numbers: RangeInclusive<u32>) -> Value {
    numbers
        .map(|n| json!({ "title": format!("Post {n}"), "link": format!("/posts/{n}") }))
        .collect()
}

#[tokio::test]
async fn paged_list_is_read_whole_and_a_renamed_next_is_drift() {
    let next = Arc::new(Mutex::new("Next"));
    let stage = stage(orders(next.clone())).await;
    let order = |id: u32| json!({ "id": format!("A{id}"), "total": f64::from(id) + 0.5 });
    run(&stage, "paged-list", &[]).await.gave("orders", (1..=13).map(order).collect::<Value>());

    let stage = stage.impatient();
    for words in ["Older orders", "Continue"] {
        *next.lock().unwrap() = words;
        run(&stage, "paged-list", &[]).await.failed("drift").at_step(2).says("Next");
    }
}

#[tokio::test]
async fn endless_list_is_read_to_its_end_or_to_max_with_no_row_missed() {
    for (length, read) in [(33, 33), (u32::MAX, 50)] {
        let more = async move |RawQuery(after): RawQuery| {
            let after: u32 = after.unwrap().parse().unwrap();
            Json((after + 1..=length).take(20).collect::<Vec<_>>())
        };
        let site = pages(&[("/feed", include_str!("feed.html"))]).route("/posts", get(more));
        run(&stage(site).await, "endless-list", &[]).await.gave("posts", posts(1..=read));
    }
}

#[tokio::test]
async fn rate_limit_is_not_the_end_of_an_endless_list() {
    let more = async |RawQuery(after): RawQuery| match after.as_deref() {
        Some("0") => Ok(Json((1..=20).collect::<Vec<_>>())),
        _ => Err(StatusCode::TOO_MANY_REQUESTS),
    };
    let site = pages(&[("/feed", include_str!("feed.html"))]).route("/posts", get(more));
    run(&stage(site).await, "endless-list", &[]).await.failed("blocked");
}
