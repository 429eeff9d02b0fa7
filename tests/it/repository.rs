//! Repositories as teams really have them: large, renamed, public, under rules and behind a proxy.

use rustix::process::Signal;

use crate::support::{
    Daemon, Github, Library, Story, Workspace, behind_tls, commit_all, eventually, git, ssh_key,
    tunnel_to,
};

#[tokio::test]
async fn own_key_signs_and_a_branch_that_may_not_be_rewritten_gives_way_to_the_next() {
    let (library, workspace) = (Library::open("Find").await, Workspace::new());
    ssh_key(&workspace);
    workspace.write("key", workspace.read("key").replace('\n', "\r\n"));
    let (files, keys) =
        (library.files(), "author: Monitor <bot@example.com>, signing_key: { file: key }");
    let story = Story::begin_from(library, &files, workspace, keys).await;
    let (github, workspace) = (&story.github, &story.workspace);
    github.set_rules(&["required_signatures", "non_fast_forward"]);
    story.redesign();
    let pull = story.proposed(1).await;
    workspace.write("signers", format!("bot@example.com {}", workspace.read("key.pub")));
    let signers = format!("gpg.ssh.allowedSignersFile={}", workspace.path("signers").display());
    let told = github.git(&["-c", &signers, "log", "-1", "--format=%G? %an %ce", &pull.head]);
    assert_eq!(told, "G Monitor bot@example.com");

    github.merge(1);
    story.state("passing").await;
    story.library.set_button("submit-search", "Find books");
    assert_eq!(story.proposed(2).await.head, format!("{}.2", Library::BRANCH));
}

#[tokio::test]
async fn plain_remote_that_keeps_a_merged_branch_and_denies_rewriting_gets_the_next() {
    let (library, remote, workspace) =
        (Library::open("Find").await, Workspace::new(), Workspace::new());
    let (files, url) = (library.files(), remote.root().to_str().unwrap());
    git(remote.root(), &["init", "--bare", "--initial-branch=main"]);
    git(remote.root(), &["config", "receive.denyNonFastForwards", "true"]);
    let publish = || {
        commit_all(&files);
        git(files.root(), &["push", url, "main"]);
    };
    publish();
    let settings = format!("repo: {{ url: '{url}', poll: 1s }}\nlimits: {{ step: 2s }}");
    let daemon = Daemon::start(workspace.write("skillwatch.yaml", settings)).await;
    for (caption, branch) in
        [("Find", Library::BRANCH), ("Find books", "skillwatch/library--search.2")]
    {
        daemon.state(Library::MONITOR, "passing").await;
        library.set_button("submit-search", caption);
        workspace.mail(&format!("the branch {branch} of")).await;
        let steps = git(remote.root(), &["show", &format!("{branch}:{}", Library::STEPS_FILE)]);
        files.write(Library::STEPS_FILE, steps + "\n");
        publish();
    }
}

#[tokio::test]
async fn public_transferred_repository_with_a_branch_in_our_way_gets_one_pull_request_and_no_picture()
 {
    let story = Story::begin().await;
    let github = &story.github;
    github.make_public();
    github.transfer();
    github.git(&["branch", "skillwatch"]);
    github.git(&["branch", "--move", "main", "trunk"]);
    github.push("trunk", |files| _ = files.write("README.md", "Renamed."));
    story.more_runs(3).await;
    story.redesign();
    let pull = story.proposed(1).await;
    assert_eq!([&*pull.head, &pull.base], ["skillwatch-library--search", "trunk"]);
    assert!(!pull.body.contains(".png"), "{}", pull.body);
    assert_eq!(github.git(&["for-each-ref", "refs/skillwatch"]), "");

    story.library.set_button("submit-search", "Find books");
    eventually("the update", async || github.pulls()[0].body.contains("Find books").then_some(()))
        .await;
    story.library.set_button("go", "Find");
    eventually("the closing", async || github.pulls()[0].closed.then_some(())).await;
    assert_eq!(github.pulls().len(), 1);
}

#[tokio::test]
async fn monorepo_is_fetched_without_its_history_or_its_other_files() {
    let (library, files) = (Library::open("Find").await, Workspace::new());
    let own = library.files();
    for file in
        [Library::STEPS_FILE, "skills/library/search/contract.yaml", "schedules/library.yaml"]
    {
        files.write(&format!("ops/my [checks]/{file}"), own.read(file));
    }
    files.write("app/large.bin", "the application");
    let mut story =
        Story::begin_from(library, &files, Workspace::new(), "path: 'ops/my [checks]'").await;
    story.github.push("main", |files| _ = files.write("app/larger.bin", "more of it"));
    story.redesign();
    let pull = story.proposed(1).await;
    let changed = story.github.git(&["diff", "--name-only", &format!("main...{}", pull.head)]);
    assert_eq!(changed, format!("ops/my [checks]/{}", Library::STEPS_FILE));

    story.daemon.stop(Signal::TERM).await;
    let mirror = story.workspace.path(".skillwatch/mirror");
    let objects = git(&mirror, &["cat-file", "--batch-all-objects", "--batch-check"]);
    for file in ["main:app/large.bin", "main:app/larger.bin"] {
        assert!(!objects.contains(&story.github.git(&["rev-parse", file])), "{file}");
    }
    assert_eq!(git(&mirror, &["rev-list", "--count", "HEAD"]), "1");
}

#[tokio::test]
async fn ssh_address_with_no_key_works_by_its_token_through_a_proxy() {
    let library = Library::open("Find").await;
    let github = Github::start(&library.files()).await;
    let port = url::Url::parse(&github.api_url()).unwrap().port().unwrap();
    let (tls, authority) = behind_tls(port, "forge.invalid").await;
    let workspace = Workspace::new();
    let file = workspace.write("ca.pem", authority).path("ca.pem").display().to_string();
    let workspace = workspace
        .with_env("HTTPS_PROXY", &tunnel_to(&tls).await)
        .with_env("SSL_CERT_FILE", &file)
        .with_env("GIT_SSL_CAINFO", &file)
        .with_env("GIT_SSH_COMMAND", "false");
    let repo = format!("url: 'git@forge.invalid:acme/checks.git', token: {}", Github::TOKEN);
    workspace.write("skillwatch.yaml", format!("repo: {{ {repo} }}\nlimits: {{ step: 2s }}"));
    let daemon = Daemon::start(&workspace).await;
    daemon.state(Library::MONITOR, "passing").await;
    library.set_button("submit-search", "Find");
    eventually("the pull request", async || github.pulls().pop()).await;
}
