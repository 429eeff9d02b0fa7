//! Which fingerprints a step is judged by.

use sqlx::AssertSqlSafe;

use super::*;

const FORM: &str = "<form method=post action=/orders><input type=hidden name=item value=mug> \
    <button id=send>Order</button></form>";

#[tokio::test]
async fn released_fingerprint_is_unsure_until_a_green_run_renews_it() {
    let shop = Shop::open(FORM).await;
    let workspace = shop.watched(CONTRACT, STEPS).await;
    let released =
        include_str!("../../stored/fingerprints.sql").replace("BASE_URL", &shop.site.url);
    let rows = AssertSqlSafe(format!("DELETE FROM fingerprints; {released}"));
    sqlx::raw_sql(rows).execute(&mut workspace.database().await).await.unwrap();

    let reworded = FORM.replace("id=send>Order", ">Zamów");
    shop.show(&reworded);
    assert_asks(&heal(&workspace).await, "were not recorded");
    assert_eq!(shop.writes(), [""; 0]);
    shop.show(&FORM.replace("id=send", ""));
    assert_eq!(workspace.json(&["heal", "order"]).await["status"], "healed");

    shop.show(FORM);
    assert_eq!(workspace.json(&["run", "order"]).await["status"], "passed");
    shop.show(&reworded);
    assert_eq!(heal(&workspace).await["status"], "healed");
}

#[tokio::test]
async fn patch_that_waits_for_review_leaves_the_baseline_alone() {
    let shop = Shop::open(FORM).await;
    let workspace = shop.watched(CONTRACT, STEPS).await;
    let query =
        "SELECT step || taken_at || data FROM fingerprints WHERE site LIKE '% en-US' ORDER BY step";
    let before = workspace.rows(query).await;
    assert_eq!(before.len(), 2);

    shop.show(&format!("<h1>New shop</h1>{}", FORM.replace("id=send", "")));
    workspace.write("schedules/order.yaml", "monitors: [{ name: order, skill: order, every: 2s }]");
    let daemon = Daemon::start(&workspace).await;
    daemon.state("order", "patched").await;
    daemon.more_runs("order", 2).await;
    assert_eq!(workspace.rows(query).await, before);
}

#[tokio::test]
async fn added_step_does_not_take_the_fingerprint_of_one_that_is_written_alike() {
    let shop = Shop::open(FORM).await;
    let click = "click: { css: '#send' }";
    let workspace = shop.watched(CONTRACT, &steps(&[click])).await;
    shop.show(&format!(
        "<button id=send onclick='this.replaceWith(next.content)'>Begin</button><template id=next>{FORM}</template>"
    ));
    workspace.write("skills/order/steps.yaml", steps(&[click, click]));
    let run = workspace.json(&["run", "order"]).await;
    assert_eq!(run["status"], "passed", "{run:#}");
}
