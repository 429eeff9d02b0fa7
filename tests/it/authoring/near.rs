//! A target that fails says what was probably meant.

use crate::replay::stage::Stage;

const PAGE: &str = r#"<title>Basket</title><h1>Your basket</h1>
<a href=# onclick="document.title = 'saved'">Save draft</a> <button hidden>Archive</button>
<button onclick="document.title = 'paid'">Pay now</button>
<ul><li>Tea <button onclick="document.title = 'tea'">Remove</button><li>Jam <button>Remove</button></ul>
<iframe title=Coupon srcdoc="<button onclick='top.document.title = `applied`'>Apply</button>"></iframe>"#;

#[tokio::test]
async fn nearest_element_says_why_it_did_not_count_and_its_target_can_be_pasted() {
    let cases = [
        ("Save draft", "its role is link, not button", Some("saved")),
        ("Pay", "its name is \"Pay now\"", Some("paid")),
        ("Apply", "it is in a frame", Some("applied")),
        ("Remove", "it is one of 2 matches", Some("tea")),
        ("Archive", "it is hidden", None),
    ];
    let try_one = async |(name, why, title): (&str, &str, Option<&str>)| {
        let stage = Stage::page(PAGE).await.impatient();
        let run = stage.run(&[&format!("click: {{ role: button, name: {name} }}")]).await;
        let nearest = &run.did_not_pass().json["near"][0];
        assert_eq!(nearest["why"], why, "{run}");
        assert!(stage.trace(&run).contains(r#"heading \"Your basket\""#));
        if let Some(title) = title {
            assert!(nearest["target"].is_object());
            stage.titled(&[&format!("click: {}", nearest["yaml"].as_str().unwrap())], title).await;
        }
    };
    futures::future::join_all(cases.map(try_one)).await;
}

#[tokio::test]
async fn no_secret_on_the_page_is_in_an_offer_or_the_outline() {
    let page = "<label>Key <input oninput='go.textContent = `Use ${value}`'></label><button id=go>Use</button>";
    let stage = Stage::page(page).await.impatient().env("SKILLWATCH_SECRET_KEY", "Zinnober-8841");
    let steps = ["fill: { label: Key, value: '{{ key }}' }", "click: { role: button, name: Use }"];
    let run = stage.run_with("inputs: { key: { secret: true } }", &steps).await;
    assert_eq!(run.failed("drift").json["near"][0]["element"], "button \"Use [secret:key]\"");
    stage.workspace.assert_nowhere(&run.to_string(), &["Zinnober", "zinnober"]);
}
