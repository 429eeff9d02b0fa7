//! The main job: a site changes, and its owner gets one pull request that heals the skill.

use std::os::unix::fs::PermissionsExt;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;
use rustix::process::Signal;

use crate::support::{
    Daemon, Fault, Github, Library, Story, Workspace, commit_all, eventually, git,
};

const BROKEN_LINE: &str = r##"-  - click: { css: "#go" }"##;
const HEALED_LINE: &str = "+  - click: { role: button, name: Find }";

#[tokio::test]
async fn redesign_becomes_one_pull_request_and_its_merge_recovers() {
    whole_story().await;
}

/// Also run by `interop`, which checks the requests that it makes.
pub async fn whole_story() -> Story {
    let story = Story::begin().await;
    let (github, workspace) = (&story.github, &story.workspace);
    let main = github.git(&["rev-parse", "main"]);

    story.redesign();
    let pull = story.proposed(1).await;
    assert_eq!((pull.head.as_str(), pull.base.as_str()), (Library::BRANCH, "main"));
    assert_eq!(pull.reviewers, [Github::COLLABORATOR]);
    assert!(pull.title.contains("library/search"), "{}", pull.title);
    for (what, pattern) in [
        ("what broke", r"(?is)step 3.*#go"),
        ("since when", r"\d{4}-\d\d-\d\d.\d\d:\d\d"),
        ("the old step", &regex::escape(BROKEN_LINE)),
        ("the new step", &regex::escape(HEALED_LINE)),
        ("the step before and after", r"Before: `click.*#go.*\n.*After: `click.*Find"),
        ("the proof", "3 of 3"),
        ("the cost", "cost nothing"),
    ] {
        assert!(Regex::new(pattern).unwrap().is_match(&pull.body), "lacks {what}:\n{}", pull.body);
    }

    let pictures = Regex::new(r"!\[.*?\]\(http\S*?/acme/checks/raw/(\w{40})/(\w+\.png)\)").unwrap();
    assert_eq!(pictures.find_iter(&pull.body).count(), 2, "{}", pull.body);
    for (_, [commit, file]) in pictures.captures_iter(&pull.body).map(|found| found.extract()) {
        let bytes = github.git(&["cat-file", "-s", &format!("{commit}:{file}")]);
        assert!(bytes.parse::<u32>().unwrap() > 1000);
        assert_eq!(github.git(&["branch", "--contains", commit]), "");
    }

    assert_eq!(github.git(&["rev-parse", "main"]), main);
    assert_eq!(github.git(&["rev-parse", &format!("{}^", pull.head)]), main);
    assert_eq!(github.git(&["diff", "--name-only", "main", &pull.head]), Library::STEPS_FILE);
    assert_heals(&github.git(&["diff", "main", &pull.head]));

    assert_eq!(story.more_runs(3).await["state"], "patched");
    let status = workspace.json(&["status"]).await;
    assert_eq!(status["monitors"][0]["pull_request"], pull.url);
    let mails = workspace.mails();
    assert_eq!(mails.len(), 1, "{mails:#?}");
    assert_eq!(mails[0].to, Library::OWNER);
    assert!(mails[0].subject.contains("(drift)") && mails[0].has_screenshot, "{mails:#?}");
    assert!(mails[0].html.contains("Open the pull request</a>"), "{}", mails[0].html);

    github.merge(1);
    assert!(story.state("passing").await["pull_request"].is_null());
    assert_eq!(workspace.mail("recovered").await.in_reply_to.as_ref(), Some(&mails[0].id));
    assert_eq!(story.more_runs(2).await["state"], "passing");
    assert_eq!(workspace.mails().len(), 2);
    assert_eq!(github.pulls().len(), 1);
    let branches = github.git(&["branch", "--format=%(refname:short)"]);
    assert_eq!(branches, format!("main\n{}", Library::BRANCH));
    story
}

#[tokio::test]
async fn second_redesign_updates_the_open_pull_request() {
    redesigned_twice().await;
}

/// Also run by `interop`.
pub async fn redesigned_twice() -> Story {
    let story = Story::begin().await;
    story.redesign();
    story.proposed(1).await;

    story.library.set_button("submit-search", "Find books");
    let updated = async || story.github.pulls()[0].body.contains("Find books").then_some(());
    eventually("the pull request's new body", updated).await;
    story.state("patched").await;
    assert_eq!(story.github.pulls().len(), 1);
    assert_eq!(
        story.github.git(&["rev-list", "--count", &format!("main..{}", Library::BRANCH)]),
        "2"
    );
    assert!(story.github.git(&["diff", "main", Library::BRANCH]).contains("Find books"));
    story
}

#[tokio::test]
async fn redesign_after_a_merge_gets_a_new_pull_request() {
    let story = Story::begin().await;
    story.redesign();
    story.proposed(1).await;
    story.github.merge(1);
    story.state("passing").await;

    story.library.set_button("submit-search", "Find books");
    let pull = story.proposed(2).await;
    let parent = story.github.git(&["rev-parse", &format!("{}^", pull.head)]);
    assert_eq!(parent, story.github.git(&["rev-parse", "main"]));
}

#[tokio::test]
async fn page_text_stays_text() {
    let caption = "Find ``` @acme/everyone ` fixes #1";
    let story = Story::begin_with(Library::open(caption).await, Workspace::new()).await;
    story.library.set_button("submit-search", caption);
    let pull = story.proposed(1).await;

    assert!(pull.body.contains("acme/everyone"), "the caption is not shown:\n{}", pull.body);
    let commit = story.github.git(&["log", "-1", "--format=%B", &pull.head]);
    for live in [outside_code(&pull.body), pull.title, commit] {
        assert!(!live.contains("@acme") && !live.contains("fixes #1"), "{live}");
    }
}

#[tokio::test]
async fn skills_and_schedules_follow_the_branch() {
    let story = Story::begin().await;
    story.github.push("main", |files| {
        files.write("schedules/more.yaml", story.library.schedule("added"));
    });
    story.daemon.state("added", "passing").await;

    story.github.push("main", |files| {
        files.write(Library::STEPS_FILE, Library::STEPS.replace("{{ title }}", "Emma"));
    });
    story.monitor(|monitor| monitor["cause"] == "wrong_result").await;
}

#[tokio::test]
async fn restart_makes_no_second_pull_request_or_mail() {
    let mut story = Story::begin().await;
    story.redesign();
    let pull = story.proposed(1).await;
    let commit = story.github.git(&["rev-parse", &pull.head]);

    story.restart(Signal::TERM).await;
    let monitor = story.more_runs(3).await;
    assert_eq!(monitor["state"], "patched");
    assert_eq!(monitor["pull_request"], pull.url);
    assert_eq!(story.github.pulls().len(), 1);
    assert_eq!(story.github.git(&["rev-parse", &pull.head]), commit);
    assert_eq!(story.workspace.mails().len(), 1);
}

#[tokio::test]
async fn lost_reply_makes_no_duplicate() {
    let story = Story::begin().await;
    story.github.set_fault(Some(Fault::CreateReplyLost));
    story.redesign();
    assert_eq!(story.proposed(1).await.reviewers, [Github::COLLABORATOR]);
    assert_eq!(creations(&story.github), 1);
}

#[tokio::test]
async fn nothing_is_created_while_the_list_is_rate_limited() {
    let story = Story::begin().await;
    story.github.set_fault(Some(Fault::ListRateLimited));
    story.redesign();
    story.workspace.mail(HEALED_LINE).await;
    assert_eq!(creations(&story.github), 0);
}

#[tokio::test]
async fn with_the_api_down_the_mail_carries_the_diff_and_the_pull_request_comes_later() {
    let story = Story::begin().await;
    story.github.set_fault(Some(Fault::ApiDown));
    story.redesign();
    let mail = story.workspace.mail(HEALED_LINE).await;
    assert!(mail.text.contains(BROKEN_LINE) && mail.text.contains("503"), "{}", mail.text);

    story.github.set_fault(None);
    story.proposed(1).await;
}

#[tokio::test]
async fn token_is_in_no_log_file_or_git_argument() {
    // A `git` that notes its arguments where the search below will find them.
    let workspace = Workspace::new();
    let (real, notes) = (which::which("git").unwrap(), workspace.path("git-arguments"));
    workspace
        .write("bin/git", format!("#!/bin/sh\necho \"$*\" >>{notes:?}\nexec {real:?} \"$@\"\n"));
    std::fs::set_permissions(workspace.path("bin/git"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", workspace.path("bin").display(), std::env::var("PATH").unwrap());
    let workspace = workspace.with_env("PATH", &path);

    let mut story = Story::begin_with(Library::open("Find").await, workspace).await;
    story.redesign();
    let pull = story.proposed(1).await;
    story.daemon.stop(Signal::TERM).await;
    assert!(story.workspace.read("git-arguments").contains("push"));

    let mut texts =
        vec![("the log".to_owned(), story.daemon.log()), ("the body".into(), pull.body)];
    for entry in walkdir::WalkDir::new(story.workspace.root()).into_iter().flatten() {
        if let Ok(bytes) = std::fs::read(entry.path()) {
            texts
                .push((entry.path().display().to_string(), String::from_utf8_lossy(&bytes).into()));
        }
    }
    let basic = BASE64_STANDARD.encode(format!("x-access-token:{}", Github::TOKEN));
    for (place, text) in texts {
        assert!(!text.contains(Github::TOKEN) && !text.contains(&basic), "the token is in {place}");
    }
}

#[tokio::test]
async fn without_a_forge_a_git_workspace_gets_a_local_branch() {
    let (library, workspace) = without_a_forge().await;
    let git = |args: &[&str]| git(workspace.root(), args);
    commit_all(&workspace);
    workspace.write("notes.txt", "staged, not committed");
    git(&["add", "notes.txt"]);

    let (daemon, proposal) = heal_locally(&library, &workspace).await;
    assert!(proposal.contains(Library::BRANCH), "{proposal}");
    assert_eq!(git(&["branch", "--show-current"]), "main");
    assert_eq!(git(&["status", "--porcelain"]), "A  notes.txt");
    assert_heals(&git(&["diff", "main", Library::BRANCH]));
    workspace.mail(Library::BRANCH).await;

    git(&["merge", "--ff-only", Library::BRANCH]);
    daemon.state(Library::MONITOR, "passing").await;
}

#[tokio::test]
async fn without_git_a_heal_is_a_patch_file() {
    let (library, workspace) = without_a_forge().await;
    let (daemon, patch) = heal_locally(&library, &workspace).await;
    assert!(patch.contains(".skillwatch/patches/") && patch.ends_with(".patch"), "{patch}");
    assert_eq!(workspace.read(Library::STEPS_FILE), Library::STEPS);
    assert_heals(&workspace.read(&patch));
    workspace.mail(".patch").await;

    git(workspace.root(), &["apply", &patch]);
    daemon.state(Library::MONITOR, "passing").await;
    workspace.mail("recovered").await;
}

#[tokio::test]
async fn workspace_in_a_folder_of_another_branch_is_patched_there_with_its_line_ends() {
    let (library, repository) = (Library::open("Find").await, Workspace::new());
    let files = library.files();
    for file in ["skills/library/search/contract.yaml", "schedules/library.yaml"] {
        repository.write(&format!("checks/{file}"), files.read(file));
    }
    let steps = format!("checks/{}", Library::STEPS_FILE);
    repository.write(&steps, from_windows(Library::STEPS));
    commit_all(&repository);
    let git = |args: &[&str]| git(repository.root(), args);
    git(&["branch", "live"]);
    git(&["rm", "-r", "checks"]);
    git(&["commit", "--message=Keep the checks on their own branch"]);

    let workspace = Workspace::new();
    let repo = format!("{{ url: {:?}, branch: live, path: checks }}", repository.root());
    workspace.write("skillwatch.yaml", format!("repo: {repo}\nlimits: {{ step: 2s }}\n"));
    let (_daemon, proposal) = heal_locally(&library, &workspace).await;
    assert!(proposal.contains(Library::BRANCH), "{proposal}");
    assert_eq!(git(&["diff", "--name-only", "live", Library::BRANCH]), steps);
    assert_heals(&git(&["diff", "live", Library::BRANCH]));
}

#[tokio::test]
async fn heal_prints_the_diff_and_writes_it_only_when_told_to() {
    let (library, workspace) = without_a_forge().await;
    let before = from_windows(Library::STEPS);
    workspace.write(Library::STEPS_FILE, &before);
    assert_eq!(workspace.json(&["run", "--monitor", Library::MONITOR]).await["status"], "passed");
    library.set_button("submit-search", "Find");

    let shown = workspace.cli(&["heal", "--monitor", Library::MONITOR]).await;
    assert_eq!(shown.code, 0, "{shown:#?}");
    assert_heals(&shown.stdout);
    assert_eq!(workspace.read(Library::STEPS_FILE), before);

    let healed = workspace.json(&["heal", "--monitor", Library::MONITOR, "--write"]).await;
    assert_eq!(healed["status"], "healed");
    let after = before.replace(&BROKEN_LINE[1..], &HEALED_LINE[1..]);
    assert_eq!(workspace.read(Library::STEPS_FILE), after);
}

fn from_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

async fn without_a_forge() -> (Library, Workspace) {
    let library = Library::open("Find").await;
    let workspace = library.files();
    workspace.write("skillwatch.yaml", "limits: { step: 2s }\n");
    (library, workspace)
}

/// Gives the daemon, and where it says that the patch is.
async fn heal_locally(library: &Library, workspace: &Workspace) -> (Daemon, String) {
    let daemon = Daemon::start(workspace).await;
    daemon.state(Library::MONITOR, "passing").await;
    library.set_button("submit-search", "Find");
    let monitor = daemon
        .monitor(Library::MONITOR, |it| it["state"] == "patched" && it["pull_request"].is_string())
        .await;
    (daemon, monitor["pull_request"].as_str().unwrap().into())
}

/// The diff changes the click and nothing else.
#[track_caller]
fn assert_heals(diff: &str) {
    let changed: Vec<_> = diff
        .lines()
        .filter(|line| line.starts_with(['-', '+']))
        .filter(|line| !line.starts_with("---") && !line.starts_with("+++"))
        .collect();
    assert_eq!(changed, [BROKEN_LINE, HEALED_LINE], "{diff}");
}

fn creations(github: &Github) -> usize {
    github
        .calls()
        .iter()
        .filter(|call| call.method == "POST" && call.path.ends_with("/pulls"))
        .count()
}

/// What is left of Markdown without its fenced blocks and code spans: the part where a mention
/// notifies somebody.
fn outside_code(markdown: &str) -> String {
    let backticks = Regex::new("`+").unwrap();
    let mut prose = String::new();
    let mut fence = None;
    for line in markdown.lines() {
        let after = line.trim().trim_start_matches('`');
        let leading = line.trim().len() - after.len();
        match fence {
            Some(length) if leading >= length && after.is_empty() => fence = None,
            Some(_) => {}
            None if leading >= 3 && !after.contains('`') => fence = Some(leading),
            None => {
                let mut rest = line;
                while let Some(open) = backticks.find(rest) {
                    prose += &rest[..open.start()];
                    rest = &rest[open.end()..];
                    let close = backticks.find_iter(rest).find(|run| run.len() == open.len());
                    rest = &rest[close.map_or(0, |run| run.end())..];
                }
                prose += rest;
                prose += "\n";
            }
        }
    }
    prose
}
