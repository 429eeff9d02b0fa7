//! The tutorial's commands, as they stand in it.

use std::path::Path;
use std::process::Stdio;

use regex::Regex;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::Command;

use crate::support::{Github, Workspace, eventually, free_port};

/// The shell, and all that it has started.
struct Group(Pid);

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(self.0, Signal::KILL);
    }
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[tokio::test]
#[ignore = "needs Python: make interop"]
async fn commands_lead_from_a_first_skill_to_a_merged_pull_request() {
    let site_port = free_port().to_string();
    let page = include_str!("../../../docs/tutorial.md")
        .replace("8000", &site_port)
        .replace("7700", &free_port().to_string());
    let mut commands = blocks(&page, "sh");
    // The site starts in the background, while a reader is busy with the next step.
    let pause = format!("until (: </dev/tcp/127.0.0.1/{site_port}) 2>&-; do sleep 0.1; done\n");
    commands.insert(1, &pause);
    let home = Workspace::new();
    let github = Github::start(home.write("README.md", "")).await;
    github.git(&["update-ref", "-d", "refs/heads/main"]);
    let helper = format!("!echo username=you; echo password={} #", Github::TOKEN);
    let person = "[user]\nname = Reader\nemail = reader@example.com";
    home.write("gitconfig", format!("{person}\n[credential]\nhelper = \"{helper}\"\n"));
    let folder = Path::new(env!("CARGO_BIN_EXE_skillwatch")).parent().unwrap();
    let output = std::fs::File::create(home.path("output")).unwrap();
    let mut shell = Command::new("bash");
    shell.args(["-ec", &commands.concat()]).current_dir(home.root()).process_group(0);
    shell.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
    shell.env("GIT_CONFIG_GLOBAL", home.path("gitconfig"));
    shell.env("REPO_URL", github.clone_url()).env("GITHUB_TOKEN", Github::TOKEN);
    let mut shell = shell.stdin(Stdio::null()).stdout(output).spawn().unwrap();
    let _group = Group(Pid::from_raw(shell.id().unwrap().cast_signed()).unwrap());

    let has_pull = async || {
        assert_eq!(shell.try_wait().unwrap(), None, "{}", home.read("output"));
        home.read("output").contains("/pull/").then_some(())
    };
    eventually("the pull request", has_pull).await;
    github.merge(1);
    assert!(eventually("the end", async || shell.try_wait().unwrap()).await.success());
    let timeless = |text: &str| Regex::new(r"\d+ ms").unwrap().replace_all(text, "").into_owned();
    let output = timeless(&home.read("output"));
    for line in timeless(&blocks(&page, "text").concat()).lines() {
        assert!(output.contains(line.trim()), "{line}\n{output}");
    }
}
