//! `skillwatch demo`, which needs nothing but the program.

use crate::support::Workspace;

#[tokio::test]
async fn demo_heals_the_redesign_and_not_the_broken_cart_from_any_folder() {
    let elsewhere = Workspace::new();
    let mut command = elsewhere.command(&["demo"]);
    let output = command.current_dir(elsewhere.root()).output().await.unwrap();
    let shown = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{shown}{}", String::from_utf8_lossy(&output.stderr));

    let mut rest = shown.as_str();
    for words in [
        "cart is passing",
        "cart is patched",
        "To: owner@example.com",
        "a fix is ready for review",
        r##"-  - click: { css: "#search-go" }"##,
        "+  - click: {",
        "cart is passing",
        "cart passes again",
        "cart is failing",
        "Subject: [skillwatch] cart is failing",
        "Why it is not healed",
        "the dashboard stays open: http://127.0.0.1:",
    ] {
        let found = rest.split_once(words);
        rest = found.unwrap_or_else(|| panic!("{words:?} is not in its place:\n{shown}")).1;
    }
    assert_eq!(std::fs::read_dir(elsewhere.root()).unwrap().count(), 0);
}
