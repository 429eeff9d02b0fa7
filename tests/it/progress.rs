//! Long commands say what is under way, in a terminal and only there.

use tokio::process::Command;

use crate::support::Library;

#[tokio::test]
async fn terminal_is_told_what_is_under_way_and_a_pipe_is_not() {
    let library = Library::open("Find").await;
    let workspace = library.files();
    workspace.write("skillwatch.yaml", "limits: { step: 2s }");
    let in_terminal = async |arguments: &str| {
        let line = format!("'{}' {arguments}", env!("CARGO_BIN_EXE_skillwatch"));
        let mut script = Command::new("script");
        script.args(["--quiet", "--command", &line, "/dev/null"]).current_dir(workspace.root());
        String::from_utf8(script.env("TERM", "xterm").output().await.unwrap().stdout).unwrap()
    };
    assert!(in_terminal("run --all").await.contains("[1/1] catalogue ("));
    let compared = in_terminal("compare library/search --browsers local --attempts 1").await;
    assert!(compared.contains("[1/1] library/search on local ("), "{compared}");

    library.set_button("submit-search", "Find");
    let said = in_terminal("heal --monitor catalogue").await;
    assert!(
        said.contains("running library/search (1 s)") && said.contains("proving the patch ("),
        "{said}"
    );
    assert_eq!(workspace.cli(&["heal", "--monitor", "catalogue"]).await.stderr, "");
}
