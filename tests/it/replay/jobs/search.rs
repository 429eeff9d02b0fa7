//! Searches that return records, and one contract for several shops.

use axum::extract::RawQuery;
use axum::response::Html;
use axum::routing::get;
use chrono::{Datelike, Utc, Weekday};
use serde_json::json;

use super::{run, stage};
use crate::replay::stage::pages;

#[tokio::test]
async fn flights_are_records_and_none_is_an_outcome() {
    let form = "<form action=/flights><label>To <input name=to></label>
        <label>Date <input name=day type=date></label><button>Search</button></form>";
    let results = async |RawQuery(query): RawQuery| match query.unwrap().contains("Lisbon") {
        true => {
            Html("<ul><li><h2>TP 101</h2><p class=price>€129.50<li><h2>TP 205</h2>Call us</ul>")
        }
        false => Html("<p>No flights on this day"),
    };
    let stage = stage(pages(&[("/", form)]).route("/flights", get(results))).await.impatient();
    let days = Utc::now().date_naive().iter_days();
    let saturday = days.skip(1).find(|day| day.weekday() == Weekday::Sat).unwrap();

    let flights =
        json!([{ "number": "TP 101", "price": 129.5 }, { "number": "TP 205", "price": null }]);
    assert!(run(&stage, "flights", &[]).await.gave("flights", flights).json["outcome"].is_null());
    assert_eq!(stage.count(&format!("GET /flights?to=Lisbon&day={saturday}")), 1);

    let none = run(&stage, "flights", &["--input", "city=Nuuk"]).await;
    assert_eq!(none.passed().json["outcome"], "no_flights");
}

#[tokio::test]
async fn two_shops_answer_to_one_contract() {
    let site = pages(&[
        ("/", "<form action=/product><input type=search></form>"),
        ("/product", "<h1>Trail Mug, steel</h1><p data-testid=price>$14.50"),
        ("/catalogue", "<table><tr><td>Trail Mug<td>$13<tr><td>Camp Stove<td>$0</table>"),
    ]);
    let stage = stage(site).await;
    run(&stage, "price", &[]).await.gave("price", 14.5);
    run(&stage, "price-in-catalogue", &[]).await.gave("price", 13);
    for shop in ["price", "price-in-catalogue"] {
        run(&stage, shop, &["--input", "product=Camp Stove"]).await.failed("wrong_result");
    }
}
