//! `check` names each bad value, with its line.

use crate::support::{Service, Workspace};

#[tokio::test]
async fn bad_values_are_named_with_their_lines() {
    let contract = "start: https://shop.example/
effects: repeatable
expect: [{ page: title, contains: Shop }]
warn:
  - { timing: chekout, max: 2s }
  - { timing: run, max: 2000 }
  - { timing: lcp, contains: x }
  - { page: cls, max: low }
  - { header: cache control, contains: x }
  - { judge: It is fast. }
outcomes: { slow: [{ timing: run, min: 9s }] }";
    let steps = "steps:\n  - { open: 'https://shop.example/', id: checkout }";
    let requests = "steps:
  - http: { url: 'https://shop.example/', status: 2xx }
  - http: { url: 'https://shop.example/', status: [200, 999] }
  - http: { url: 'https://shop.example/', body: { a: 1 } }
  - http: { url: 'https://shop.example/', body: a, json: {} }
  - http: { url: 'https://shop.example/', headers: { api key: a } }";
    let schedule = "defaults: { skill: cart, every: 5m, owner: a@example.com }
monitors:
  - { name: a, each: [staging] }
  - { name: b, each: { staging: { evry: 1m } } }
  - { name: c, each: { eu/west: {} } }
  - { name: d, certificates: [14] }";
    let settings = "status_page: { title: Acme }
channels:
  a: { kind: discord, url: 'https://chat.example/', causes: [outages] }
  b: { kind: telegram, token: x }
  c: { kind: webhook, url: 'https://hook.example/', body: { text: '{{ subjet }}' } }
  d: { kind: webhook, url: 'https://hook.example/', body: '{ \"text\": {{ subject }} }' }
  e: { kind: teams }";
    let workspace = Workspace::new();
    workspace.skill("cart", contract, steps).skill(
        "requests",
        contract.split("warn:").next().unwrap(),
        requests,
    );
    workspace.write("schedules/all.yaml", schedule).write("skillwatch.yaml", settings);
    let problems = workspace.json(&["check"]).await["problems"].take();
    let said = |problem: &serde_json::Value| {
        let text = |key: &str| problem[key].as_str().unwrap().to_owned();
        format!("{}:{} {}; {}\n", text("file"), problem["line"], text("message"), text("remedy"))
    };
    insta::assert_snapshot!(problems.as_array().unwrap().iter().map(said).collect::<String>());
}

#[tokio::test]
async fn status_page_tag_that_no_monitor_has_is_a_warning() {
    let service = Service::new().await;
    let workspace = &service.schedule("fine", "every: 5m, tags: public").workspace;
    workspace.write("skillwatch.yaml", "status_page:\n  tags: [public, pubilc]");
    let checked = workspace.cli(&["check"]).await;
    let warning = "skillwatch.yaml:2: warning: the status page shows the tag `pubilc`";
    assert!(checked.code == 0 && checked.stdout.contains(warning), "{checked:?}");
    assert_eq!(checked.stdout.matches("the status page").count(), 1);
}
