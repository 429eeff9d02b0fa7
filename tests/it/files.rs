//! The files that people write, as `check`, `run` and `init` meet them.

use axum::Router;
use axum::response::Html;
use axum::routing::{get, post};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Daemon, Site, Workspace, eventually};

const CONTRACT: &str = r#"start: "{{ base_url }}"
effects: repeatable
inputs: { base_url: { default: "http://127.0.0.1" } }
expect: [{ page: status, equals: 200 }]
"#;
const STEPS: &str = "steps:\n  - http: { url: \"{{ base_url }}\" }\n";

#[tokio::test]
async fn check_reports_every_problem_at_once() {
    let workspace = Workspace::new();
    workspace.write("skillwatch.yaml", "limits: { stepp: 5s }\n");
    workspace.skill(
        "shop/cart",
        r#"start: "{{ base_url }}/"
inputs:
  base_url: {}
expect:
  - { page: text, contians: Mug }
"#,
        r#"steps:
  - open: "{{ base_ulr }}/"
  - clik: { text: Add }
  - click: { role: buton, name: Add }
  - fill: { label: Search }
  - open: {{ base_url }}
"#,
    );
    workspace.write(
        "schedules/shop.yaml",
        r#"monitors:
  - name: cart
    skill: shop/crat
    cron: "61 * * * *"
    timezone: Berlin
"#,
    );
    workspace.write("schedules/tabs.yaml", "monitors:\n\t- name: tabbed\n");
    let ran = workspace.cli(&["check"]).await;
    assert_eq!(ran.code, 2);
    assert_snapshot!(ran.stdout, @r#"
    skillwatch.yaml:1: unknown key `stepp`
      | limits: { stepp: 5s }
      remedy: did you mean `step`?
    schedules/shop.yaml:3: there is no skill `shop/crat`
      | skill: shop/crat
      remedy: did you mean `shop/cart`?
    schedules/shop.yaml:4: "61 * * * *" is not a usable cron line: Component error: Number out of bounds.
      | cron: "61 * * * *"
      remedy: write minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-7), as in "*/15 * * * *", or @daily
    schedules/shop.yaml:5: there is no time zone "Berlin"
      | timezone: Berlin
      remedy: did you mean `Europe/Berlin`?
    schedules/tabs.yaml:2: this is not valid YAML: tabs disallowed within this context (block indentation)
      | - name: tabbed
      remedy: indent with spaces, close each bracket, and put quotes around a value that holds `: `, ` #` or `{{`, or starts with `*` or `@`
    skills/shop/cart/contract.yaml:1: `effects` is missing
      | start: "{{ base_url }}/"
      remedy: add `effects: repeatable` if the skill is safe to run again and again, or else `effects: irreversible`
    skills/shop/cart/contract.yaml:5: unknown key `contians`
      | - { page: text, contians: Mug }
      remedy: did you mean `contains`?
    skills/shop/cart/steps.yaml:2: `base_ulr` is neither an input nor an earlier output
      | - open: "{{ base_ulr }}/"
      remedy: did you mean `base_url`?
    skills/shop/cart/steps.yaml:3: unknown step `clik`
      | - clik: { text: Add }
      remedy: did you mean `click`?
    skills/shop/cart/steps.yaml:4: "buton" is not an ARIA role
      | - click: { role: buton, name: Add }
      remedy: did you mean `button`?
    skills/shop/cart/steps.yaml:5: `value` is missing
      | - fill: { label: Search }
      remedy: add `value: …`
    skills/shop/cart/steps.yaml:6: a template needs quotes around it
      | - open: {{ base_url }}
      remedy: write "{{ name }}"
    invalid: 12 problems
    "#);

    let report = workspace.json(&["check"]).await;
    assert_eq!(report["status"], "invalid");
    assert_eq!(
        report["problems"][0],
        json!({
            "file": "skillwatch.yaml",
            "line": 1,
            "message": "unknown key `stepp`",
            "excerpt": "limits: { stepp: 5s }",
            "remedy": "did you mean `step`?",
        })
    );
}

#[tokio::test]
async fn values_read_as_they_were_typed_whatever_the_editor() {
    let contract = r#"# A comment
start: "{{ base_url }}"   # and another
effects: repeatable
inputs:
  base_url: {}
  agent: { default: 007 }
  version: {}
expect:
  - { output: sent, contains: 1.10 }
  - { output: code, equals: 007 }
"#;
    let steps = r#"x-request: &request
  url: "{{ base_url }}/echo"
  method: POST
steps:
  - http:
      <<: *request
      form: { a: "{{ agent }}", b: "{{ version }}", c: &answer no, d: *answer, e: 1e3 }
      into: sent
  # The same, as JSON.
  - http: { <<: *request, json: { code: 007 }, select: $.code, into: code }
"#;
    let echo = async |body: String| body;
    let site = Site::serve(Router::new().route("/echo", post(echo))).await;
    let schedule = format!(
        "monitors:\n  - name: no\n    skill: echo\n    every: 5m\n    \
         inputs:\n      base_url: {}\n      version: 1.10\n",
        site.url
    );
    for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let saved = |text: &str| format!("{mark}{}", text.replace('\n', line_end));
        let workspace = Workspace::new();
        workspace.skill("echo", &saved(contract), &saved(steps));
        workspace.write("schedules/echo.yaml", saved(&schedule));
        workspace.write("skills/echo/SKILL.md", saved("---\nname: echo\n---\nEcho it.\n"));
        workspace.write("skillwatch.yaml", saved("limits:\n  step: 30s\n"));
        let run = workspace.json(&["run", "--monitor", "no"]).await;
        assert_eq!(run["status"], "passed", "{run:#}");
        assert_eq!(
            run["outputs"],
            json!({ "sent": "a=007&b=1.10&c=no&d=no&e=1e3", "code": "007" })
        );
    }
}

#[tokio::test]
async fn file_over_1_mb_is_refused() {
    let steps = format!("{STEPS}# {}\n", "x".repeat(1 << 20));
    let problem = only_problem(Workspace::new().skill("big", CONTRACT, &steps)).await;
    assert_eq!(problem["message"], "the file is larger than the limit of 1 MB");
}

#[tokio::test]
async fn alias_bomb_is_refused() {
    let mut bomb = "x-0: &a0 lol\n".to_owned();
    for level in 1..30 {
        bomb += &format!("x-{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9));
    }
    let problem = only_problem(Workspace::new().write("schedules/bomb.yaml", bomb)).await;
    assert!(problem["message"].as_str().unwrap().contains("aliases expanded"), "{problem}");
}

#[tokio::test]
async fn output_may_not_take_an_inputs_name() {
    let steps = "steps:\n  - http: { url: \"{{ base_url }}\", into: base_url }\n";
    let problem = only_problem(Workspace::new().skill("page", CONTRACT, steps)).await;
    assert_eq!(problem["message"], "`base_url` is already an input");
}

#[tokio::test]
async fn misnamed_settings_are_not_passed_over() {
    let problem =
        only_problem(Workspace::new().write("skillwatch.yml", "owner: a@b.example")).await;
    assert_eq!(problem["remedy"], "rename it to skillwatch.yaml");
}

#[tokio::test]
async fn file_that_an_editor_saved_wrongly_is_named_by_check_and_by_the_daemon() {
    let schedule = "monitors: [{ name: a, skill: page, every: 1h }]";
    let owners = "\u{feff}* owner@example.com".encode_utf16().flat_map(u16::to_le_bytes);
    let deep = format!("{{{{ base_url{} }}}}", " | trim".repeat(50_000));
    for (file, content, cause) in [
        ("CODEOWNERS", owners.collect(), "is not UTF-8 text"),
        ("schedules/b.yaml.txt", Vec::from(schedule), "the name ends in `.txt`"),
        ("skills/page/steps.yaml", STEPS.replace("{{ base_url }}", &deep).into(), "template"),
    ] {
        let workspace = Workspace::new();
        workspace.skill("page", CONTRACT, STEPS).write("schedules/a.yaml", schedule);
        let said = workspace.write(file, content).cli(&["check"]).await.stdout;
        assert!(said.contains(file) && said.contains(cause), "{said:.900}");
        let daemon = Daemon::start(&workspace).await;
        eventually(cause, async || daemon.log().contains(cause).then_some(())).await;
    }
}

#[tokio::test]
async fn monitor_does_not_run_without_its_misspelled_defaults() {
    let workspace = Workspace::new();
    let schedule =
        "default: { timezone: Asia/Tokyo }\nmonitors: [{ name: a, skill: page, every: 1h }]";
    workspace.skill("page", CONTRACT, STEPS).write("schedules/a.yaml", schedule);
    assert_eq!(only_problem(&workspace).await["remedy"], "did you mean `defaults`?");
    assert_eq!(workspace.json(&["check"]).await["monitors"], json!([]));
}

#[tokio::test]
async fn schedule_that_would_be_misread_is_named() {
    for (timing, list, words) in [
        ("every: 5M", "problems", "write minutes as 5m"),
        ("every:\u{a0}5m", "problems", "line 4 has a no-break space"),
        ("every: 5m\n```", "problems", "Markdown's fence"),
        ("cron: '*/90 * * * *'", "warnings", "write `every: 90m`"),
    ] {
        let schedule = format!("monitors:\n  - name: a\n    skill: page\n    {timing}\n");
        let workspace = Workspace::new();
        workspace.skill("page", CONTRACT, STEPS).write("schedules/A.YAML", schedule);
        let report = workspace.json(&["check"]).await;
        assert!(report[list].to_string().contains(words), "{report:#}");
    }
}

#[tokio::test]
async fn problem_in_the_settings_shows_no_password_or_token() {
    let settings = "email: { smtp: 'smtps://me:canary@mail.example', form: a@b.example }
repo: { url: 'https://git.example/a/b', pol: 1m, token: canary }
";
    let ran = Workspace::new().write("skillwatch.yaml", settings).cli(&["check"]).await;
    assert!(ran.stdout.contains("2 problems") && !ran.stdout.contains("canary"), "{}", ran.stdout);
}

#[tokio::test]
async fn prose_skill_counts_and_an_empty_folder_is_fine() {
    let workspace = Workspace::new();
    assert_eq!(workspace.json(&["check"]).await["status"], "ok");
    let prose = "---\nname: find\ndescription: Not strict YAML: two colons\nsite: x\n---\n# Find\n";
    let report = workspace.write("skills/a/find/SKILL.md", prose).json(&["check"]).await;
    assert_eq!((&report["status"], &report["skills"]), (&json!("ok"), &json!(1)));
}

#[tokio::test]
async fn repositorys_own_examples_have_no_problem() {
    let workspace = Workspace::new();
    let report = workspace.copy("skills", "skills").copy("schedules", "schedules");
    let report = report.json(&["check"]).await;
    assert_eq!((&report["problems"], &report["warnings"]), (&json!([]), &json!([])));
}

#[tokio::test]
async fn cron_lines_read_as_people_write_them() {
    // A Thursday.
    let lines = [
        "cron: '*/15 * * * *'",
        "cron: 30 0 9 * * *",
        "cron: 0 9 * * 0",
        "cron: 0 9 * * 7",
        "cron: 0 9 * * mon-FRI",
        "cron: 0 0 1 Feb,aug *",
        "cron: 0 0 5 * FRI",
        "cron: '@daily'",
        "cron: '@hourly'",
        "every: 90m",
    ];
    assert_snapshot!(due_times("UTC", "2026-01-01T00:00:00Z", &lines).await, @r"
    '*/15 * * * *'   01-01T00:15:00 01-01T00:30:00 01-01T00:45:00
    30 0 9 * * *     01-01T09:00:30 01-02T09:00:30 01-03T09:00:30
    0 9 * * 0        01-04T09:00:00 01-11T09:00:00 01-18T09:00:00
    0 9 * * 7        01-04T09:00:00 01-11T09:00:00 01-18T09:00:00
    0 9 * * mon-FRI  01-01T09:00:00 01-02T09:00:00 01-05T09:00:00
    0 0 1 Feb,aug *  02-01T00:00:00 08-01T00:00:00 02-01T00:00:00
    0 0 5 * FRI      01-02T00:00:00 01-05T00:00:00 01-09T00:00:00
    '@daily'         01-02T00:00:00 01-03T00:00:00 01-04T00:00:00
    '@hourly'        01-01T01:00:00 01-01T02:00:00 01-01T03:00:00
    90m              01-01T00:40:25 01-01T02:10:25 01-01T03:40:25
    ");
}

#[tokio::test]
async fn due_times_are_right_across_both_clock_changes() {
    // Berlin's clocks change at 01:00 UTC: 02:30 is skipped in March, and comes twice in October.
    let lines = ["cron: 0 9 * * *", "cron: 30 2 * * *"];
    assert_snapshot!(due_times("Europe/Berlin", "2026-03-28T00:00:00Z", &lines).await, @r"
    0 9 * * *        03-28T08:00:00 03-29T07:00:00 03-30T07:00:00
    30 2 * * *       03-28T01:30:00 03-29T01:00:00 03-30T00:30:00
    ");
    assert_snapshot!(due_times("Europe/Berlin", "2026-10-24T00:00:00Z", &lines).await, @r"
    0 9 * * *        10-24T07:00:00 10-25T08:00:00 10-26T08:00:00
    30 2 * * *       10-24T00:30:00 10-25T00:30:00 10-26T01:30:00
    ");
    let hourly = ["cron: 0 * * * *"];
    assert_snapshot!(due_times("Europe/Berlin", "2026-10-24T23:30:00Z", &hourly).await,
        @"0 * * * *        10-25T00:00:00 10-25T01:00:00 10-25T02:00:00");
}

#[tokio::test]
async fn exit_code_says_whose_fault_it_is_and_errors_are_json_too() {
    let site = Site::serve(Router::new().route("/", get("ok"))).await;
    let workspace = Workspace::new().with_env("SKILLWATCH_CHROME", "/no/such/browser");
    workspace.skill("page", CONTRACT, STEPS).skill("broken", CONTRACT, "steps: [clik]");
    workspace.skill("browsing", CONTRACT, "steps: [open: '{{ base_url }}']");
    let [found, missing] = ["", "/gone"].map(|path| format!("--input=base_url={}{path}", site.url));
    for (arguments, code, status) in [
        (&["run", "page", &found][..], 0, "passed"),
        (&["heal", "page", &found], 0, "healthy"),
        (&["run", "page", &missing], 1, "failed"),
        (&["heal", "page", &missing], 1, "unhealed"),
        (&["check"], 2, "invalid"),
        (&["run", "broken"], 2, "error"),
        (&["run", "nothing"], 2, "error"),
        (&["run", "page", "--input", "nothing=1"], 2, "error"),
        (&["run", "--no-such-flag"], 2, "error"),
        (&["serve", "--listen", "nonsense"], 2, "error"),
        (&["run", "browsing", &found], 3, "error"),
    ] {
        let ran = workspace.cli(&[arguments, &["--json"]].concat()).await;
        assert_eq!((ran.code, &ran.json()["status"]), (code, &json!(status)), "{ran:#?}");
        assert_eq!(workspace.cli(arguments).await.code, code, "{arguments:?}");
    }
}

#[tokio::test]
async fn init_writes_a_workspace_that_checks_and_runs_and_overwrites_nothing() {
    let site = Site::serve(Router::new().route("/", get(Html("<h1>Welcome</h1>")))).await;
    let workspace = Workspace::new();
    assert_eq!(workspace.cli(&["init"]).await.code, 0);
    let report = workspace.json(&["check"]).await;
    assert_eq!((&report["status"], &report["skills"]), (&json!("ok"), &json!(1)));
    assert_eq!(report["monitors"][0]["name"], "home-page");
    let input = format!("base_url={}", site.url);
    let run = workspace.json(&["run", "home-page", "--input", &input]).await;
    assert_eq!(run["status"], "passed", "{run:#}");

    workspace.write("skillwatch.yaml", "# mine\n");
    assert_eq!(workspace.json(&["init"]).await["written"], json!([]));
    assert_eq!(workspace.read("skillwatch.yaml"), "# mine\n");
}

async fn only_problem(workspace: &Workspace) -> Value {
    let report = workspace.json(&["check"]).await;
    let [problem] = &report["problems"].as_array().unwrap()[..] else { panic!("{report:#}") };
    problem.clone()
}

/// A line for each timing, with its next three times in UTC, less the year.
async fn due_times(zone: &str, after: &str, timings: &[&str]) -> String {
    let mut schedule = format!("defaults: {{ skill: page, timezone: {zone} }}\nmonitors:\n");
    for (place, timing) in timings.iter().enumerate() {
        schedule += &format!("  - name: m{place}\n    {timing}\n");
    }
    let workspace = Workspace::new();
    workspace.skill("page", CONTRACT, STEPS).write("schedules/all.yaml", schedule);
    let report = workspace.json(&["check", "--at", after]).await;
    assert_eq!(report["problems"], json!([]));
    let line = |(timing, monitor): (&&str, &Value)| {
        let times = monitor["next"].as_array().unwrap().iter();
        let times: Vec<_> = times.map(|time| &time.as_str().unwrap()[5..19]).collect();
        format!("{:16} {}\n", timing.split_once(": ").unwrap().1, times.join(" "))
    };
    timings.iter().zip(report["monitors"].as_array().unwrap()).map(line).collect()
}
