//! `guide`, in a real window, with a person who goes where the light is.

use std::process::Stdio;

use tokio::process::Command;

use super::desktop::{Desktop, REPORTER, result_of};
use crate::models::inn::{Inn, PASSWORD};
use crate::replay::stage::Stage;
use crate::support::eventually;

const STEPS: &str = "steps:
  - open: $URL/
  - fill: { label: Name, value: Ada }
  - fill: { label: Password, value: '{{ password }}' }
  - check: { label: Newsletter }
  - fill: { role: textbox, frame: { css: iframe }, value: Quiet }
  - click: { role: button, name: Book }
  - click: { role: link, name: Receipt }
  - tab: newest
  - click: { role: button, name: Confirm }
";

fn titled(title: &str, body: &str) -> String {
    format!("<title>{title}</title><h1>{title}</h1>{body}{REPORTER}")
}

#[tokio::test]
#[ignore = "needs Xvfb and xdotool: make interop"]
async fn it_follows_across_frames_pages_and_tabs_and_keeps_nothing() {
    let form = "<form method=post action=/booked><p><label>Name <input data-at=name></label>
        <p><label>Password <input type=password data-at=password></label>
        <p><label><input type=checkbox data-at=news> Newsletter</label>
        <p><iframe data-at=wish height=60 src=$OTHER/wish></iframe><p><button data-at=book>Book</button></form>";
    let stage = Stage::pages(&[
        ("/", &titled("Form", form)),
        ("/wish", "<textarea aria-label=Wish style=width:95%;height:70vh></textarea>"),
        (
            "/booked",
            &titled("Booked", "<a href=/receipt target=_blank data-at=receipt>Receipt</a>"),
        ),
        (
            "/receipt",
            &titled(
                "Receipt",
                "<button data-at=confirm onclick=\"this.after(' Confirmed')\">Confirm</button>",
            ),
        ),
    ])
    .await;
    let contract = "hosts: [127.0.0.1, localhost]\neffects: irreversible
inputs: { password: { secret: true } }\nexpect: [{ page: text, contains: Confirmed }]";
    stage.skill("book", contract, STEPS);
    let desktop = Desktop::beside(&stage).await;
    let guide = desktop.start(&["guide", "book"], "").await;
    desktop.fill("Form/lit-name", "Lovelace\t").await;
    desktop.click("Form/back").await;
    desktop.fill("Form/lit-name", "x").await;
    desktop.fill("Form/password", &format!("{PASSWORD}\t")).await;
    desktop.click("Form/lit-news").await;
    desktop.point("Form/lit-wish").await;
    desktop.click("Form/back").await;
    desktop.point("Form/lit-news").await;
    desktop.click("Form/skip").await;
    desktop.fill("Form/lit-wish", "Seaview\t").await;
    desktop.point("Form/lit-book").await;
    desktop
        .act(&["mousedown", "1", "mousemove_relative", "200", "0", "mouseup", "1", "sleep", "1"])
        .await;
    assert_eq!(stage.count("POST"), 0);
    for name in ["Form/lit-book", "Booked/lit-receipt", "Receipt/lit-confirm", "Receipt/finish"] {
        desktop.click(name).await;
    }
    let guided = result_of(guide).await;
    assert_eq!(guided["status"], "passed", "{guided:#}");
    assert_eq!(stage.count("POST"), 1);
    stage.workspace.assert_nowhere(&guided.to_string(), &["Lovelace", "Seaview", PASSWORD]);
}

#[tokio::test]
#[ignore = "needs Xvfb and xdotool: make interop"]
async fn control_that_a_person_shows_is_a_patch_only_if_the_gate_agrees() {
    let (inn, stage) = (Inn::open().await, Stage::page("").await);
    let show = |buttons: &str| {
        let page = titled(
            "Inn",
            &format!(
                "<form method=post action=/book><input type=hidden name=guest value=Ada>{buttons}</form>"
            ),
        );
        inn.show("/", &page.replace("`/at/", &format!("`{}/at/", stage.url)));
    };
    inn.show(
        "/stays",
        &titled("Stays", "<ul>STAYS</ul>").replace("`/at/", &format!("`{}/at/", stage.url)),
    );
    let url = &inn.site.url;
    let contract = format!("start: {url}/\nexpect: [{{ page: text, contains: Ada }}]");
    stage.skill(
        "book",
        &contract,
        &format!("steps:\n  - open: {url}/\n  - click: {{ role: button, name: Book }}\n"),
    );
    show("<button>Book</button>");
    stage.cli(&["book"]).await.passed();

    let stage = &stage;
    let desktop = Desktop::beside(stage).await;
    show(
        "<button data-at=stay>Stay with us</button> <button data-at=leave name=cancel value=all>Part ways</button>",
    );
    for (control, status) in [("leave", "unhealed"), ("stay", "healed")] {
        inn.requests();
        let guide = desktop.start(&["guide", "book", "--write"], "n\n").await;
        desktop.click("Inn/show").await;
        desktop.click(&format!("Inn/{control}")).await;
        desktop.point(&format!("Inn/lit-{control}")).await;
        assert!(!inn.requests().concat().contains("POST"));
        desktop.click(&format!("Inn/{control}")).await;
        desktop.click("Stays/finish").await;
        inn.requests();
        let guided = result_of(guide).await;
        assert_eq!(guided["status"], status, "{guided:#}");
        assert!(!inn.requests().concat().contains("cancel"));
        stage.forget_requests();
    }
    assert!(stage.workspace.read("skills/book/steps.yaml").contains("name: Stay with us"));
}

#[tokio::test]
#[ignore = "needs Xvfb and xdotool: make interop"]
async fn own_chrome_keeps_its_sign_in_and_stays_open_after_a_failed_verdict() {
    let account =
        "<button data-at=pay onclick=\"this.after(' Declined'); fetch('/pay')\">Pay</button>";
    let home =
        titled("Home", "<script>document.cookie = 'member=ada'</script><p data-at=home>Hello");
    let stage =
        Stage::pages(&[("/", &titled("Account", account)), ("/home", &home)]).await.impatient();
    stage.skill(
        "pay",
        "expect: [{ page: text, contains: Paid }]",
        "steps: [open: $URL/, click: { text: Pay }]",
    );
    let desktop = Desktop::beside(&stage).await;
    let profile = stage.workspace.path("profile");
    let mut chrome = Command::new("chromium");
    chrome.args([
        "--no-sandbox",
        "--test-type",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    chrome.args([
        "--remote-debugging-port=0",
        "--window-size=1300,900",
        &format!("{}/home", stage.url),
    ]);
    chrome.arg(format!("--user-data-dir={}", profile.display())).env("DISPLAY", &desktop.display);
    let mut chrome = chrome.stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    desktop.point("Home/home").await;
    let port = async || std::fs::read_to_string(profile.join("DevToolsActivePort")).ok();
    let address =
        format!("http://127.0.0.1:{}", eventually("a port", port).await.lines().next().unwrap());

    let guide = desktop.start(&["guide", "pay", "--chrome", &address], "").await;
    desktop.click("Account/lit-pay").await;
    desktop.click("Account/finish").await;
    let guided = result_of(guide).await;
    assert_eq!(guided["status"], "failed", "{guided:#}");
    assert_eq!(guided["unmet"][0], "the page's text to contain \"Paid\"");
    let paid = stage.requests().into_iter().find(|it| it.line == "GET /pay").unwrap();
    assert_eq!(paid.headers["cookie"], "member=ada");
    let tabs = reqwest::get(format!("{address}/json")).await.unwrap().text().await.unwrap();
    assert!(tabs.contains("/home") && chrome.try_wait().unwrap().is_none(), "{tabs}");
}
