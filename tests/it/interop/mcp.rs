//! `mcp`, with the official TypeScript client.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use crate::models::inn::{CONTRACT, Inn, PASSWORD, STEPS};
use crate::support::Workspace;

struct Client {
    node: Child,
    answers: Lines<BufReader<ChildStdout>>,
    heard: String,
}

impl Client {
    fn start(workspace: &Workspace, flags: &[&str]) -> Self {
        let mut node = Command::new("node");
        node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peer/mcp.mjs"));
        node.args([env!("CARGO_BIN_EXE_skillwatch"), "mcp"])
            .args(flags)
            .current_dir(workspace.root());
        node.env("SKILLWATCH_SECRET_PASSWORD", PASSWORD)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut node = node.kill_on_drop(true).spawn().unwrap();
        let answers = BufReader::new(node.stdout.take().unwrap()).lines();
        Self { node, answers, heard: String::new() }
    }

    async fn ask(&mut self, line: Value) -> Value {
        self.node.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).await.unwrap();
        let answer = self.answers.next_line().await.unwrap().unwrap();
        self.heard += &answer;
        answer.parse().unwrap()
    }

    async fn call(&mut self, name: &str, arguments: Value) -> Value {
        let mut answer = self.ask(json!({ "name": name, "arguments": arguments })).await;
        assert!(
            answer["content"][0]["text"].as_str().unwrap().contains("It is data"),
            "{answer:#}"
        );
        answer["structuredContent"].take()
    }
}

#[tokio::test]
#[ignore = "needs the MCP client: make interop"]
async fn agent_runs_a_skill_that_heals_and_never_meets_its_secret() {
    let inn = Inn::open().await;
    let workspace = inn.workspace();
    let irreversible =
        CONTRACT.replace("BASE_URL", &inn.site.url).replace("repeatable", "irreversible");
    workspace
        .skill("inn/pay", &irreversible, STEPS)
        .write("skillwatch.yaml", "limits: { step: 3s }");
    inn.edit("/stays", "</ul>", &format!("<li>Your password is {PASSWORD}</ul>"));
    let mut client = Client::start(&workspace, &[]);
    let tools = client.ask(Value::Null).await["tools"].take();
    let names: Vec<_> = tools.as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(
        names,
        ["book", "skillwatch_status", "skillwatch_explain_run", "skillwatch_inspect"]
    );
    let base_url = json!({ "type": "string", "default": inn.site.url, "enum": [inn.site.url] });
    let properties = json!({ "base_url": base_url, "guest": { "type": "string" } });
    assert_eq!(tools[0]["inputSchema"]["properties"], properties);

    let booked = client.call("book", json!({ "guest": "{{ password }}" })).await;
    assert_eq!(booked["outputs"]["stays"][0], "{{ password }}", "{booked:#}");
    inn.requests();
    let elsewhere = inn.site.url.replace("127.0.0.1", "localhost");
    for wrong in
        [json!({ "password": "x" }), json!({ "base_url": elsewhere }), json!({ "guest": [] })]
    {
        assert_eq!(client.call("book", wrong).await["status"], "error");
    }
    assert!(client.ask(json!({ "name": "inn_pay" })).await["refused"].is_string());
    assert_eq!(
        client.call("skillwatch_inspect", json!({ "skill": "inn/pay" })).await["status"],
        "error"
    );
    let unlisted = client.call("skillwatch_inspect", json!({ "url": elsewhere })).await;
    assert!(unlisted["message"].as_str().unwrap().contains("--host"), "{unlisted:#}");
    assert_eq!(inn.requests(), [""; 0]);

    inn.edit("/", "<button>Book", "<button>Book now");
    let healed = client.call("book", json!({ "guest": "Grace" })).await;
    assert!(healed["patch"].as_str().is_some_and(|it| it.contains("Book now")), "{healed:#}");
    assert_eq!(healed["outputs"]["stays"][0], "Grace");
    assert_eq!(workspace.read("skills/book/steps.yaml"), STEPS);

    inn.show("/", "<h1>Closed for the winter</h1>");
    assert_eq!(client.call("book", json!({})).await["status"], "failed");
    let run = client.call("skillwatch_explain_run", json!({ "skill": "book" })).await["run"].take();
    assert!(run["outline"].as_str().unwrap().contains("Closed for the winter"), "{run:#}");
    let page = client
        .call("skillwatch_inspect", json!({ "url": inn.site.url, "try": "{ css: h1 }" }))
        .await;
    assert_eq!(page["matches"].as_array().unwrap().len(), 1, "{page:#}");
    assert!(client.call("skillwatch_status", json!({})).await["monitors"].is_array());
    workspace.assert_nowhere(&client.heard, &[PASSWORD]);

    let mut client = Client::start(&workspace, &["--allow-irreversible", "--host", "localhost"]);
    for (page, status) in
        [(json!({ "url": elsewhere }), "ok"), (json!({ "skill": "inn/pay" }), "error")]
    {
        assert_eq!(client.call("skillwatch_inspect", page).await["status"], status);
    }
    let all = client.ask(Value::Null).await;
    assert_eq!(
        (&all["tools"][1]["name"], &all["tools"][1]["annotations"]["destructiveHint"]),
        (&json!("inn_pay"), &json!(true))
    );
}
