//! Exact exchanges with a scripted server. The whole story is in `tests/it`.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::http::{StatusCode, Uri};
use axum::{Json, Router};

use super::*;

const TOKEN: &str = "token-for-tests";
const BOTH: [Kind; 2] = [Kind::Github, Kind::Gitea];

type Requests = Arc<Mutex<Vec<String>>>;

/// A forge that gives these replies in turn, and the requests that it got.
async fn scripted(kind: Kind, replies: &[(u16, Value)]) -> (Forge, Requests) {
    let replies = Arc::new(Mutex::new(VecDeque::from(replies.to_vec())));
    let requests = Requests::default();
    let seen = requests.clone();
    let answer = move |method: Method, uri: Uri, body: String| async move {
        let route = uri.path().strip_prefix("/api/repos/acme/checks/").unwrap();
        seen.lock().unwrap().push(format!("{method} {route} {body}").trim().into());
        let (status, reply) = replies.lock().unwrap().pop_front().unwrap();
        (StatusCode::from_u16(status).unwrap(), Json(reply))
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/api/", listener.local_addr().unwrap()).parse().unwrap();
    tokio::spawn(async { axum::serve(listener, Router::new().fallback(answer)).await });
    (
        Forge::new(kind, &url, "acme/checks", Credential::Token(format!("{TOKEN}\n").into()))
            .unwrap(),
        requests,
    )
}

fn draft() -> Draft {
    let [head, base, title, body] = ["fix", "main", "Heal", "Why"].map(Into::into);
    Draft { head, base, title, body, is_news: false, is_refresh: false }
}

fn pull(number: u64, head: &str) -> Value {
    json!({
        "number": number, "html_url": format!("https://forge.example/{number}"),
        "state": "open", "title": "WIP: Heal", "body": signed("Why"),
        "head": { "ref": head, "repo_id": 1 }, "base": { "ref": "main", "repo_id": 1 },
    })
}

fn with(mut pull: Value, field: &str, value: Value) -> Value {
    pull[field] = value;
    pull
}

fn writes(requests: &Requests) -> Vec<String> {
    requests.lock().unwrap().iter().filter(|line| !line.starts_with("GET")).cloned().collect()
}

#[tokio::test]
async fn only_a_body_that_nobody_has_edited_is_updated() {
    let (old, new) = (signed("Before\nthis"), json!({ "body": signed("Why") }));
    for (body, is_news, written) in [
        (old.replace('\n', "\r\n"), false, Some(format!("PATCH pulls/7 {new}"))),
        (signed("Why"), true, None),
        (format!("My notes\n{old}"), false, None),
        (format!("{old}\nMy notes"), true, Some(format!("POST issues/7/comments {new}"))),
    ] {
        for kind in BOTH {
            let open = with(pull(7, "fix"), "body", body.as_str().into());
            let (forge, requests) = scripted(kind, &[(200, json!([open])), (200, json!({}))]).await;
            let draft = Draft { is_news, base: "other".into(), ..draft() };
            assert_eq!(forge.ensure_pull_request(&draft).await.unwrap().number, 7);
            assert_eq!(writes(&requests), Vec::from_iter(written.clone()));
        }
    }
}

#[tokio::test]
async fn refresh_of_one_that_has_just_ended_opens_no_other() {
    let (forge, requests) = scripted(Kind::Github, &[(200, json!([]))]).await;
    forge.ensure_pull_request(&Draft { is_refresh: true, ..draft() }).await.unwrap_err();
    assert_eq!(writes(&requests), [""; 0]);
}

#[tokio::test]
async fn lost_reply_or_duplicate_error_finds_the_one_that_exists() {
    for (kind, status) in [(Kind::Github, 502), (Kind::Github, 422), (Kind::Gitea, 409)] {
        let replies = [(200, json!([])), (status, json!({})), (200, json!([pull(7, "fix")]))];
        let (forge, requests) = scripted(kind, &replies).await;
        assert_eq!(forge.ensure_pull_request(&draft()).await.unwrap().number, 7);
        assert_eq!(writes(&requests).len(), 1);
    }
}

#[tokio::test]
async fn failed_list_creates_nothing_and_its_error_hides_the_token() {
    for kind in BOTH {
        let refusal = json!({ "message": format!("slow down, {TOKEN}") });
        let (forge, requests) = scripted(kind, &[(429, refusal)]).await;
        let error = format!("{:#}", forge.ensure_pull_request(&draft()).await.unwrap_err());
        assert!(error.ends_with("429 Too Many Requests: slow down, [token]"), "{error}");
        assert_eq!(requests.lock().unwrap().len(), 1);
    }
}

#[tokio::test]
async fn refusal_keeps_githubs_reason() {
    let refusal =
        json!({ "message": "Validation Failed", "errors": [{ "message": "No commits between" }] });
    let replies = [(200, json!([])), (422, refusal), (200, json!([]))];
    let (forge, _) = scripted(Kind::Github, &replies).await;
    let error = format!("{:#}", forge.ensure_pull_request(&draft()).await.unwrap_err());
    assert!(error.ends_with("Validation Failed; No commits between"), "{error}");
}

#[tokio::test]
async fn gitea_is_paged_past_other_branches_and_forks() {
    let fork = with(pull(9, "fix"), "head", json!({ "ref": "fix", "repo_id": 2 }));
    let replies = [(200, json!([fork, pull(8, "other")])), (200, json!([pull(7, "fix")]))];
    let (forge, _) = scripted(Kind::Gitea, &replies).await;
    assert_eq!(forge.ensure_pull_request(&draft()).await.unwrap().number, 7);
}

#[tokio::test]
async fn reviewer_is_a_person_or_a_team() {
    let (forge, requests) = scripted(Kind::Github, &[(201, json!({})), (201, json!({}))]).await;
    forge.request_review(7, "@octo-owner").await.unwrap();
    forge.request_review(7, "acme/web").await.unwrap();
    let expected = [
        r#"POST pulls/7/requested_reviewers {"reviewers":["octo-owner"]}"#,
        r#"POST pulls/7/requested_reviewers {"team_reviewers":["web"]}"#,
    ];
    assert_eq!(writes(&requests), expected);
}

#[tokio::test]
async fn closing_twice_leaves_one_note() {
    for kind in BOTH {
        let closed = with(pull(7, "fix"), "state", json!("closed"));
        let replies =
            [(200, pull(7, "fix")), (200, closed.clone()), (201, json!({})), (200, closed)];
        let (forge, requests) = scripted(kind, &replies).await;
        forge.close(7, "Not needed").await.unwrap();
        forge.close(7, "Not needed").await.unwrap();
        let expected = [
            r#"PATCH pulls/7 {"state":"closed"}"#,
            r#"POST issues/7/comments {"body":"Not needed"}"#,
        ];
        assert_eq!(writes(&requests), expected);
    }
}

#[tokio::test]
async fn bad_repository_or_token_is_refused() {
    let url = "http://127.0.0.1".parse().unwrap();
    for (repository, token) in
        [("checks", TOKEN), ("a/b/c", TOKEN), ("a/..", TOKEN), ("a/b", " "), ("a/b", "two\nlines")]
    {
        assert!(
            Forge::new(Kind::Github, &url, repository, Credential::Token(token.into())).is_err()
        );
    }
}
