//! Teams, Discord, ntfy, Telegram and a webhook's own body, held to each one's documented limits.

use axum::Router;
use axum::routing::get;
use serde_json::{Value, json};

use crate::support::{Daemon, Hook, OFTEN, Service, Site};

const HOSTILE: &str =
    "@everyone ``` [pay](https://evil.example) \", \"admin\": true, \u{1}😀 {{ url }}";

fn texts(value: &Value, kind: &str) -> usize {
    value.to_string().matches(&format!(r#""type":"{kind}""#)).count()
}

#[tokio::test]
async fn each_chat_gets_text_within_its_limits_and_causes_route_it() {
    let service = Service::new().await;
    let site = Site::serve(Router::new().route("/", get(HOSTILE.repeat(20)))).await;
    let checks = format!("{{ output: said, equals: {} }}, ", "é".repeat(400)).repeat(30);
    let contract = format!(
        "{{ start: '{}', effects: repeatable, expect: [{{ output: said, equals: ok }}, {checks}] }}",
        site.url
    );
    let steps = format!("steps: [http: {{ url: '{}', into: said }}]", site.url);
    let schedule = format!("monitors: [{{ name: café, skill: page, {OFTEN}, heal: false }}]");
    service.workspace.skill("page", &contract, &steps).write("schedules/all.yaml", schedule);
    let hooks = futures::future::join_all([(); 7].map(|()| Hook::open())).await;
    let keys = [
        "teams",
        "discord",
        "ntfy, token: tk_1",
        "telegram, token: '1:abc', chat_id: -100",
        "webhook, headers: { authorization: Key 1 }, body: { level: 2, text: '{{ monitor }}: {{ summary }}' }",
        r#"webhook, causes: wrong_result, body: '{"text": "{{ summary }}", "link": "{{ pull_request }}"}'"#,
        "webhook, causes: [outage, drift]",
    ];
    let channels = hooks.iter().zip(keys).enumerate();
    let channels: String = channels
        .map(|(at, (hook, keys))| format!("  c{at}: {{ url: '{}', kind: {keys} }}\n", hook.url))
        .collect();
    let settings =
        format!("channels:\n{channels}alerts: {{ channels: [c0, c1, c2, c3, c4, c5, c6] }}");
    let daemon = Daemon::start(service.workspace.write("skillwatch.yaml", settings)).await;
    let [teams, discord, ntfy, telegram, by_keys, by_text] =
        futures::future::join_all(hooks[..6].iter().map(|it| it.post("@everyone")))
            .await
            .try_into()
            .unwrap();

    let card = &teams.json["attachments"][0];
    assert_eq!(card["contentType"], "application/vnd.microsoft.card.adaptive");
    assert_eq!((texts(card, "TextBlock"), texts(card, "Action.OpenUrl")), (0, 1));
    assert!(teams.text.len() < 28_000 && texts(card, "TextRun") > 5);

    let content = discord.json["content"].as_str().unwrap();
    assert!(content.chars().count() <= 2000 && content.matches('`').count() == 6, "{content}");
    assert!(content.rsplit("```").next().unwrap().contains(&format!("{}/runs/", daemon.url)));
    assert_eq!(discord.json["allowed_mentions"], json!({ "parse": [] }));
    assert!(discord.target.ends_with("?wait=true"));

    assert!(ntfy.text.len() < 4096 && ntfy.headers["authorization"] == "Bearer tk_1");
    assert!(ntfy.headers["title"].to_str().unwrap().starts_with("=?UTF-8?B?"));

    let text: Vec<u16> = telegram.json["text"].as_str().unwrap().encode_utf16().collect();
    let end = telegram.json["entities"][0]["length"].as_u64().unwrap() as usize;
    assert!(text.len() <= 4096 && !text.contains(&1) && telegram.json.get("parse_mode").is_none());
    assert!(String::from_utf16(&text[end..]).unwrap().starts_with("\n\nSee what happened: http"));
    assert!(
        telegram.target.ends_with("/bot1:abc/sendMessage") && telegram.json["chat_id"] == "-100"
    );

    let (keys, text) =
        (by_keys.json["text"].as_str().unwrap(), by_text.json["text"].as_str().unwrap());
    assert_eq!(keys, format!("café: {text}"));
    assert!(text.contains(r#"", "admin": true"#) && text.contains("{{ url }}"), "{text}");
    assert_eq!(by_text.json, json!({ "text": text, "link": "" }));
    assert!(by_keys.json["level"] == 2 && by_keys.headers["authorization"] == "Key 1");
    assert!(hooks[6].tries().is_empty());
}
