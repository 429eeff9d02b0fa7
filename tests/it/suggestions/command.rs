//! `heal` and `heal --approve`.

use super::*;

async fn suggested(shop: &Shop, files: &Workspace) -> String {
    assert_eq!(files.json(&["run", "order"]).await["status"], "passed");
    shop.redesign();
    let healing = files.json(&["heal", "order", "--write"]).await;
    assert_eq!(healing["status"], "unhealed", "{healing:#}");
    healing["suggestion"]["id"].as_str().unwrap_or_else(|| panic!("{healing:#}")).to_owned()
}

#[tokio::test]
async fn suggestion_sends_and_writes_nothing_until_the_printed_command_approves_it() {
    let shop = Shop::open().await;
    let files = shop.files();
    let id = suggested(&shop, &files).await;
    let suggestion = files.json(&["heal", "order"]).await["suggestion"].take();
    assert_eq!(suggestion["id"], id);
    let requests = &suggestion["requests"][0];
    assert!(requests["held"].as_str().unwrap().contains("/purchases"), "{suggestion:#}");
    assert!(requests["green"].as_str().unwrap().contains("/orders"), "{suggestion:#}");
    assert!(
        std::fs::read(suggestion["picture"].as_str().unwrap()).unwrap().starts_with(b"\x89PNG")
    );

    let printed = files.cli(&["heal", "--monitor", "order", "--write"]).await;
    for part in [&suggestion["diff"], &suggestion["questions"][0], &requests["held"]] {
        assert!(printed.stdout.contains(part.as_str().unwrap()), "{printed:#?}");
    }
    assert_eq!((printed.code, shop.writes_to("/purchases")), (1, 0));
    assert_eq!(files.read(STEPS_FILE), STEPS);

    let command: Vec<&str> = printed.stdout.lines().last().unwrap().split_whitespace().collect();
    assert_eq!(command[..3], ["skillwatch", "--dir", files.root().to_str().unwrap()]);
    assert_eq!(command[3..], ["heal", "--monitor", "order", "--write", "--approve", &id]);
    let healed = files.json(&command[3..]).await;
    assert_eq!(healed["status"], "healed", "{healed:#}");
    assert!(healed["proof"].to_string().contains("ada"), "{healed:#}");
    assert_eq!(files.json(&["run", "order"]).await["status"], "passed");
}

#[tokio::test]
async fn approval_holds_only_for_the_skill_and_the_site_that_were_asked_about() {
    let (shop, elsewhere) = (Shop::open().await, Shop::open().await);
    let files = shop.files();
    let (id, other_site) =
        (suggested(&shop, &files).await, format!("base_url={}", elsewhere.site.url));
    let refused = async |arguments: &[&str], words: &str| {
        let ran = files.cli(&[&["heal"], arguments].concat()).await;
        assert!(ran.code == 2 && ran.stderr.contains(words), "{ran:#?}");
    };
    refused(&["order", "--approve", "0123"], "no suggestion `0123` is kept").await;
    refused(&["order", "--approve", &id, "-i", &other_site], "is for another site").await;
    files.skill("twin", &files.read("skills/order/contract.yaml"), STEPS);
    refused(&["twin", "--approve", &id], "is for the skill `order`, not `twin`").await;
    files.write(STEPS_FILE, STEPS.replace("#send", "#order"));
    refused(&["order", "--approve", &id], "have changed since").await;
    assert_eq!((shop.writes_to("/purchases"), elsewhere.writes_to("/orders")), (0, 0));
}

#[tokio::test]
async fn printed_command_quotes_inputs_and_leaves_out_a_typed_secret() {
    let shop = Shop::open().await;
    let (files, contract) = (shop.files(), "skills/order/contract.yaml");
    let inputs = "inputs: { note: {}, pin: { secret: true },";
    files.write(contract, files.read(contract).replace("inputs: {", inputs));
    let given = ["order", "-i", "note=it's mine", "-i", "pin=Kanarie7"];
    assert_eq!(files.cli(&[&["run"], &given[..]].concat()).await.code, 0);
    shop.redesign();
    let printed = files.cli(&[&["heal"], &given[..]].concat()).await.stdout;
    assert!(
        printed.contains(r"--input 'note=it'\''s mine' --input pin=VALUE --approve"),
        "{printed}"
    );
    files.assert_nowhere(&printed, &["Kanarie7"]);
}

#[tokio::test]
async fn refused_patch_is_shown_and_never_written() {
    let shop = Shop::open().await;
    let files = shop.files();
    assert_eq!(files.json(&["run", "order"]).await["status"], "passed");
    shop.thank_too_soon();
    let healing = files.json(&["heal", "order", "--write"]).await;
    assert!(healing["status"] == "unhealed" && healing["diff"].is_null(), "{healing:#}");
    let diff = healing["refused_diff"].as_str().unwrap_or_else(|| panic!("{healing:#}"));
    assert!(files.cli(&["heal", "order", "--write"]).await.stdout.contains(diff.trim_end()));
    assert_eq!(files.read(STEPS_FILE), STEPS);
}
