//! No call is made that could pass a budget.

use serde_json::json;

use super::inn::{Inn, assert_ended, settings};
use super::server::{Model, Say};

/// Each call of the stand-in then costs $0.60, and could cost no more than $0.66.
const DEAR: &str = "price: { input: 0, output: 6000 }, extra: { max_tokens: 110 }";

async fn endless() -> Model {
    Model::serve(|_| Say::Call("look", json!({}))).await
}

#[tokio::test]
async fn heal_stops_before_its_dollars_with_or_without_a_price_and_before_its_tokens() {
    let (inn, model) = (Inn::open().await, endless().await);
    let keys = model.keys("openai");
    let workspace = inn.watched(&format!("{keys}, {DEAR}"), "budget: { usd_per_heal: 2 }").await;
    inn.split_the_form();
    let priced = workspace.json(&["heal", "book"]).await;
    assert_ended(&priced, "unhealed", "`usd_per_heal`, which is 2");
    assert_eq!(priced["model_calls"], 3);

    workspace.write("skillwatch.yaml", settings(&keys, "budget: { usd_per_heal: 1 }"));
    let assumed = workspace.json(&["heal", "book"]).await;
    assert_ended(&assumed, "unhealed", "`usd_per_heal`, which is 1");
    let each = assumed["cost_usd"].as_f64().unwrap() / assumed["model_calls"].as_f64().unwrap();
    assert!((each - (6000.0 * 15.0 + 100.0 * 75.0) / 1e6).abs() < 1e-4, "{assumed:#}");

    workspace.write("skillwatch.yaml", settings(&keys, "budget: { tokens_per_heal: 30000 }"));
    let unpriced = workspace.json(&["heal", "book"]).await;
    assert_ended(&unpriced, "unhealed", "`tokens_per_heal`");
    assert!((6100..=30_000).contains(&unpriced["tokens"].as_u64().unwrap()), "{unpriced:#}");
}

#[tokio::test]
async fn day_is_shared_by_parallel_heals_and_kept_for_later_ones() {
    let (inn, model) = (Inn::open().await, endless().await);
    let keys = format!("{}, {DEAR}", model.keys("openai"));
    let workspace = inn.watched(&keys, "budget: { usd_per_day: 2.6, usd_per_heal: 9 }").await;
    inn.split_the_form();
    let heal = async || workspace.json(&["heal", "book"]).await;
    let (first, second) = tokio::join!(heal(), heal());
    for healed in [first, second, heal().await] {
        assert_ended(&healed, "unhealed", "`usd_per_day`");
    }
    assert_eq!(model.asks().len(), 4);
}

#[tokio::test]
async fn day_holds_for_a_router_that_reports_its_own_cost() {
    let (inn, model) = (Inn::open().await, endless().await);
    let keys = format!(
        "{}, price: {{ input: 0, output: 0 }}, extra: {{ usage: {{ include: true }} }}",
        model.keys("openai")
    );
    let workspace = inn.watched(&keys, "budget: { usd_per_day: 0.9 }").await;
    inn.split_the_form();
    let healed = workspace.json(&["heal", "book"]).await;
    assert_ended(&healed, "unhealed", "`usd_per_day`");
    assert_eq!(healed["cost_usd"], 1.0);
}
