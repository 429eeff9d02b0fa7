//! Pull requests among people: what they do to ours, and what we never do to theirs.

use rustix::process::Signal;

use crate::support::{
    Daemon, Fault, Github, Hook, Library, ONCE, Service, Story, Workspace, eventually,
};

#[tokio::test]
async fn site_that_goes_back_closes_the_pull_request_and_deliveries_say_what_was_patched() {
    let (library, hook, workspace) =
        (Library::open("Find").await, Hook::open().await, Workspace::new());
    let files = library.files();
    files.write(
        "schedules/library.yaml",
        library.schedule(Library::MONITOR) + "    deliver: data\n",
    );
    workspace.write(
        "skillwatch.yaml",
        format!("channels: {{ data: {{ kind: webhook, url: '{}' }} }}", hook.url),
    );
    let mut story = Story::begin_from(library, &files, workspace, "").await;
    story.redesign();
    let pull = story.proposed(1).await;
    assert_eq!(hook.post(r#""patched":true"#).await.json["data"]["pull_request"], pull.url);

    // The patch passes on the old page too.
    story.library.set_button("go", "Find");
    story.workspace.mail("recovered").await;
    let pulls = story.github.pulls();
    assert!(pulls.len() == 1 && pulls[0].closed, "{pulls:#?}");
    assert_eq!(
        pulls[0].comments,
        ["The site has changed back, and the skill passes without this patch."]
    );

    story.daemon.stop(Signal::TERM).await;
    let scheduled = "SELECT id FROM runs WHERE purpose IN ('schedule', 'retry') AND status = 'passed' ORDER BY started_at";
    assert_eq!(hook.all("/data/run"), story.workspace.rows(scheduled).await);
    assert!(hook.all("/data/outputs/shelf").iter().all(|shelf| shelf == "F-12"));
    assert_eq!(hook.posts()[0].json["data"]["patched"], false);
}

#[tokio::test]
async fn monitor_that_may_not_run_its_patch_hears_of_a_late_pull_request_and_withdraws_it() {
    let library = Library::open("Find").await;
    let (files, keys) = (library.files(), "    use_pending: never\n    retries: 0\n");
    files.write("schedules/library.yaml", library.schedule(Library::MONITOR) + keys);
    let story = Story::begin_from(library, &files, Workspace::new(), "screenshots: false").await;
    story.github.set_fault(Some(Fault::ApiDown));
    story.redesign();
    assert!(story.workspace.mail("Until then, the monitor keeps failing").await.says("name: Find"));
    story.github.set_fault(None);
    story.workspace.mail("/pull/1").await;

    story.library.set_button("go", "Find");
    eventually("the note", async || story.github.pulls()[0].comments.pop()).await;
    assert!(story.github.pulls()[0].closed);
}

#[tokio::test]
async fn amended_branch_is_neither_rebuilt_overwritten_nor_closed() {
    let story = Story::begin().await;
    let github = &story.github;
    story.redesign();
    let pull = story.proposed(1).await;
    let theirs = github.amend(&pull.head);
    github.push("main", |files| _ = files.write("README.md", "The base moves."));

    story.library.set_button("submit-search", "Find books");
    assert!(story.workspace.mail("a person has committed").await.says("name: Find books"));
    story.library.set_button("go", "Find");
    story.state("passing").await;
    let pulls = github.pulls();
    assert!(pulls.len() == 1 && !pulls[0].closed, "{pulls:#?}");

    // Once that pull request is over, the next fix goes beside their work.
    github.close(1);
    story.redesign();
    assert_eq!(story.proposed(2).await.head, format!("{}.2", Library::BRANCH));
    assert_eq!(github.git(&["rev-parse", &pull.head]), theirs);
}

#[tokio::test]
async fn persons_commit_is_not_closed_when_the_skill_changes_on_the_base() {
    let story = Story::begin().await;
    story.redesign();
    let pull = story.proposed(1).await;
    let theirs = story.github.push(&pull.head, |files| _ = files.write("notes.md", "Not stable."));
    story.github.push("main", |files| {
        files.write(Library::STEPS_FILE, Library::STEPS.replace("#go", "#submit-search"));
    });
    story.state("passing").await;
    story.more_runs(2).await;
    assert_eq!(story.github.git(&["rev-parse", &pull.head]), theirs);
    assert!(!story.github.pulls()[0].closed);
}

#[tokio::test]
async fn closed_fix_is_neither_run_nor_sought_again_until_they_ask_or_the_site_changes() {
    let story = Story::begin().await;
    story.redesign();
    story.proposed(1).await;
    story.github.close(1);
    assert_eq!(story.workspace.mail("a person closed the fix").await.to, Library::OWNER);
    let monitor = story.more_runs(1).await;
    assert!(monitor["state"] == "failing" && monitor["pull_request"].is_null(), "{monitor}");
    assert_eq!((story.github.pulls().len(), story.daemon.count("healing")), (1, 1));

    assert_eq!(story.workspace.cli(&["retry", Library::MONITOR]).await.code, 0);
    story.proposed(2).await;
    story.github.close(2);
    story.state("failing").await;
    story.library.set_button("submit-search", "Find books");
    assert!(story.proposed(3).await.body.contains("Find books"));
}

#[tokio::test]
async fn apps_pull_request_is_signed_has_labels_and_codeowners_and_outlasts_a_moving_base() {
    pull_request_of_an_app().await;
}

/// Also run by `interop`.
pub async fn pull_request_of_an_app() -> Story {
    let (library, workspace) = (Library::open("Find").await, Workspace::new());
    let files = library.files();
    let schedule = library.schedule(Library::MONITOR).replace(", reviewer: octo-owner", "");
    files
        .write("schedules/library.yaml", schedule)
        .write("CODEOWNERS", "* @acme/web @acme/hidden @stranger @octo-owner");
    workspace.write("app.pem", Github::app_key());
    let repo = format!(
        "app: {{ id: {}, key: {{ file: app.pem }} }}, labels: [bot, qa], screenshots: false",
        Github::APP
    );
    let story = Story::begin_from(library, &files, workspace, &repo).await;
    let github = &story.github;
    github.set_rules(&["required_signatures", "non_fast_forward"]);
    story.redesign();
    let pull = story.proposed(1).await;
    let approved = github.git(&["rev-parse", &pull.head]);
    assert!(github.git(&["cat-file", "commit", &approved]).contains("\ngpgsig "));
    assert!(pull.comments[0].starts_with("`@acme/hidden` could not be asked"), "{pull:#?}");
    assert_eq!(
        [pull.labels, pull.teams, pull.reviewers].concat(),
        ["bot", "qa", "web", "octo-owner"]
    );
    assert!(!pull.body.contains(".png"), "{}", pull.body);

    let proofs =
        async || story.workspace.rows("SELECT id FROM runs WHERE purpose = 'proof'").await.len();
    let (before, base) =
        (proofs().await, github.push("main", |files| _ = files.write("README.md", "Hi")));
    let words = format!("proved again on {base}, where it passed 3 of 3");
    eventually("the new proof", async || github.pulls()[0].body.contains(&words).then_some(()))
        .await;
    assert_eq!(github.git(&["rev-parse", &pull.head]), approved);
    assert_eq!(
        (proofs().await - before, github.pulls().len(), story.workspace.mails().len()),
        (3, 1, 1)
    );
    assert_eq!(
        github.calls().iter().filter(|call| call.path.ends_with("/access_tokens")).count(),
        1
    );

    story.library.set_button("submit-search", "Find books");
    let updated = async || github.pulls()[0].body.contains("Find books").then_some(());
    eventually("the second patch", updated).await;
    assert_eq!(github.git(&["rev-parse", &format!("{}^", pull.head)]), approved);
    story
}

#[tokio::test]
async fn limits_hold_back_further_pull_requests() {
    let library = Library::open("Find").await;
    let files = library.files();
    files.skill("twin", &files.read("skills/library/search/contract.yaml"), Library::STEPS);
    // With the same owner, the two would share a pull request.
    let twin = library.schedule("twin").replace("library/search", "twin");
    files.write("schedules/twin.yaml", twin.replace(Library::OWNER, "other@example.com"));
    let story =
        Story::begin_from(library, &files, Workspace::new(), "max_open: 1, max_per_hour: 1").await;
    story.daemon.state("twin", "passing").await;
    story.redesign();
    assert!(story.workspace.mail("`repo.max_open` allows").await.says("name: Find"));

    story.github.merge(1);
    eventually("the other limit", async || {
        story.daemon.log().contains("max_per_hour").then_some(())
    })
    .await;
    assert_eq!(story.github.pulls().len(), 1);
    story.workspace.rows("UPDATE openings SET opened_at = opened_at - 3600000").await;
    story.workspace.mail("/pull/2").await;
}

#[tokio::test]
async fn bad_commit_and_dead_forge_are_reported_while_the_last_good_skill_runs() {
    let service = Service::new().await;
    let github = Github::start(&service.schedule("fine", "every: 1s").workspace).await;
    let (workspace, url, token) = (Workspace::new(), github.clone_url(), Github::TOKEN);
    let settings = format!(
        "repo: {{ url: {url}, api_url: {}, token: {token}, poll: 1s }}\noperator: operator@example.com",
        github.api_url()
    );
    let mut daemon = Daemon::start(workspace.write("skillwatch.yaml", settings)).await;
    let commit =
        github.push("main", |files| _ = files.write("skills/fine/steps.yaml", "steps: [clik: Go]"));
    assert!(workspace.mail(&commit[..12]).await.says("unknown step `clik`"));

    github.set_fault(Some(Fault::AllDown));
    daemon.stop(Signal::TERM).await;
    let daemon = Daemon::start(&workspace).await;
    assert_eq!(daemon.more_runs("fine", 2).await["state"], "passing");
    assert_eq!(workspace.mail("the repository cannot be fetched").await.to, "operator@example.com");
    github.set_fault(None);
    workspace.mail("the repository is back").await;
    assert_eq!(workspace.mails().len(), 3);
}

#[tokio::test]
async fn skills_that_use_one_make_one_heal_and_one_mail() {
    shared_skill_breaks(4).await;
}

/// Also run by `bench`, with fifty.
pub async fn shared_skill_breaks(count: usize) {
    let (library, workspace) = users_of_one_skill(count).await;
    library.set_button("submit-search", "Find");
    let mut daemon = Daemon::start(&workspace).await;
    for number in 0..count {
        daemon.state(&format!("user{number}"), "patched").await;
    }
    daemon.stop(Signal::TERM).await;
    let mails = workspace.mails();
    let fixes: Vec<_> = mails.iter().filter(|mail| mail.says("a fix is ready")).collect();
    assert_eq!((daemon.count("patch proved"), fixes.len()), (1, 1), "{mails:#?}");
    assert_eq!(mails.iter().filter(|mail| mail.in_reply_to.is_none()).count(), 1);
    assert!(fixes[0].says(&format!("{count} of your monitors take the steps of skills/library/")));
}

#[tokio::test]
async fn skills_that_use_one_share_a_heal_that_fails_too() {
    let (library, workspace) = users_of_one_skill(3).await;
    library.set_button("delete", "Delete my account");
    let mut daemon = Daemon::start(&workspace).await;
    for number in 0..3 {
        daemon.state(&format!("user{number}"), "failing").await;
    }
    daemon.stop(Signal::TERM).await;
    assert_eq!((daemon.count("healing"), workspace.mails().len()), (1, 1));
}

async fn users_of_one_skill(count: usize) -> (Library, Workspace) {
    let library = Library::open("Find").await;
    let workspace = library.files();
    workspace.write("skillwatch.yaml", "limits: { step: 2s }");
    assert_eq!(workspace.json(&["run", "--monitor", Library::MONITOR]).await["status"], "passed");
    std::fs::remove_file(workspace.path("schedules/library.yaml")).unwrap();
    for name in (0..count).map(|number| format!("user{number}")) {
        workspace.skill(&name, "extends: library/search", "steps: [use: library/search]");
        let monitor =
            library.schedule(&name).replace("library/search", &name).replace("every: 1s", ONCE);
        workspace.write(&format!("schedules/{name}.yaml"), monitor + "    retries: 0\n");
    }
    (library, workspace)
}
