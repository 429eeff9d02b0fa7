//! Which requests are the same, and which of them each kind of step may send.

use std::collections::HashSet;

use chrono::DateTime;

use super::*;

const TOKENS: [&str; 2] = ["k3Jx9QpL2mZ7aVb4Tn8c", "Zq81bXw5Rr2LmN7yKd3e"];
const UUIDS: [&str; 2] =
    ["7c9e6679-7425-40de-944b-e07fc1f90ae7", "16fd2706-8baf-433b-82eb-8c7fada847da"];

/// As in `POST /notes text=hi`, in a run whose input `guest` is Ann and that was given the id 77 or 78.
/// A header may follow, after a line break and a tab.
fn request(text: &str) -> RequestPrint {
    let (line, rest) = text.split_once("\n\t").unwrap_or((text, ""));
    let header = |(name, value): (&str, &str)| (name.to_owned(), value.to_owned());
    let headers: Vec<_> = rest.split_once(": ").map(header).into_iter().collect();
    let mut parts = line.splitn(3, ' ');
    let (method, address) = (parts.next().unwrap(), parts.next().unwrap());
    let url: url::Url = format!("https://site.example{address}").parse().unwrap();
    let shape =
        |part| if str::contains(part, char::is_numeric) || part == "Ann" { "*" } else { part };
    let observer = Observer {
        mask: &|text| text.replace("Ann", "{{ guest }}"),
        path: url.path().split('/').map(shape).collect::<Vec<_>>().join("/"),
        given: &HashSet::from(["77".into(), "78".into()]),
        now: DateTime::from_timestamp(1_800_000_000, 0).unwrap(),
        key: line.len().to_string(),
    };
    RequestPrint::new(method, &url, &headers, parts.next().unwrap_or_default(), observer)
}

/// As it comes back from the store.
fn green(line: &str) -> RequestPrint {
    serde_json::from_value(serde_json::to_value(request(line)).unwrap()).unwrap()
}

fn is_same(old: &str, new: &str) -> bool {
    compare(&green(old), &request(new), Leeway::default()) == Verdict::Same
}

#[test]
fn any_other_value_makes_another_request() {
    let by_uuid = UUIDS.map(|id| format!("POST /drop env={id}"));
    let by_session = UUIDS.map(|id| format!("POST /book sessionId={id}"));
    let by_long_id = TOKENS.map(|id| format!(r#"POST /drop {{"noteId":"{id}"}}"#));
    let by_price = TOKENS.map(|id| format!("POST /subscribe price=price_{id}"));
    let by_header = TOKENS.map(|id| format!("POST / [42]\n\tNext-Action: {id}"));
    for (old, new) in [
        (&*by_price[0], &*by_price[1]),
        (&by_header[0], &by_header[1]),
        ("POST /posts title=Ann", "POST /posts title=Ann&published_at=1800000000123"),
        (r#"PATCH /u {"status":"archived"}"#, r#"PATCH /u {"status":"banned"}"#),
        (r#"POST /pay {"dry_run":true}"#, r#"POST /pay {"dry_run":false}"#),
        (
            r#"POST /pay {"from":{"id":1},"to":{"id":2}}"#,
            r#"POST /pay {"from":{"id":2},"to":{"id":1}}"#,
        ),
        (r#"POST /drop {"ids":[1]}"#, r#"POST /drop {"ids":[1,2]}"#),
        (r#"POST /drop {"only":[]}"#, "POST /drop {}"),
        ("POST /drop id=1", "POST /drop id=1&id=2"),
        ("DELETE /notes/4", "DELETE /notes/5"),
        ("POST /notes?mode=draft", "POST /notes?mode=live"),
        ("POST /notes _method=put", "POST /notes _method=delete"),
        ("POST /notes guest=Ann&next=stay", "POST /notes guest=Ann&next=leave"),
        ("POST /notes guest=Ann", "POST /notes host=Ann"),
        ("POST /notes guest=Ann", "POST /notes guest=Ann&_addanother="),
        ("POST /notes", "POST /cookies/consent"),
        ("POST /pay to=GB29NWBK60161331926819", "POST /pay to=GB94BARC10201530093459"),
        ("POST /pay to=1234567890", "POST /pay to=1234567891"),
        ("POST /book at=2031-01-01T10:00:00", "POST /book at=2031-01-02T10:00:00"),
        ("POST /mute until=1800003600", "POST /mute until=1800043200"),
        ("POST /reply annonce_id=17", "POST /reply annonce_id=93"),
        (&by_session[0], &by_session[1]),
        (&by_uuid[0], &by_uuid[1]),
        (&by_long_id[0], &by_long_id[1]),
    ] {
        assert!(is_same(old, old), "{old}");
        assert!(!is_same(old, new), "{old} / {new}");
    }
    let stream = format!("POST /file {UNSEEN_BODY}");
    assert!(!is_same(&stream, &stream));
}

#[test]
fn times_tokens_and_given_ids_are_left_out() {
    let by_token = TOKENS.map(|token| format!("POST /notes guest=Ann&csrf={token}"));
    let by_uuid = UUIDS.map(|id| format!("POST /notes request_id={id}"));
    for (old, new) in [
        (&*by_token[0], &*by_token[1]),
        ("POST /notes guest=Ann", &by_token[1]),
        ("POST /notes guest=Ann&csrf=abcdefghijklmnop", &by_token[1]),
        (&by_uuid[0], &by_uuid[1]),
        ("POST /notes at=1800000000123", "POST /notes at=1800000004567"),
        ("POST /notes at=2027-01-15T08:00:01.2Z", "POST /notes at=2027-01-15T08:00:09Z"),
        ("POST /mute until=1800003600", "POST /mute until=1800003660"),
        ("POST /notes _wpnonce=17", "POST /notes _wpnonce=93"),
        ("POST /notes a=1\n\tX-App-Version: 1.0", "POST /notes a=1\n\tX-App-Version: 2.0"),
        ("DELETE /notes/77", "DELETE /notes/78"),
        ("POST /notes a=1\n\tReferer: /old", "POST /notes a=1\n\tReferer: /new"),
    ] {
        assert!(is_same(old, new), "{old} / {new}");
    }
    assert!(!is_same("DELETE /notes/77", "DELETE /notes/5"));
}

#[test]
fn value_that_differed_between_green_runs_counts_again_once_it_is_steady() {
    let mut stored = green("POST /notes rev=1&mode=save");
    let mut run = |line: &str| {
        let mut now = request(line);
        now.follow(&stored);
        stored = now;
        ["rev=9&mode=save", "rev=9&mode=wipe"].map(|body| {
            compare(&stored, &request(&format!("POST /notes {body}")), Leeway::default())
                == Verdict::Same
        })
    };
    assert_eq!(run("POST /notes rev=2&mode=save"), [true, false]);
    assert_eq!((0..20).map(|_| run("POST /notes rev=2&mode=save")).last(), Some([false, false]));
}

#[test]
fn values_are_stored_as_hashes() {
    let stored = serde_json::to_string(&request("POST /users/4217 guest=Ann&plan=gold")).unwrap();
    assert!(!stored.contains("gold") && !stored.contains("Ann") && !stored.contains("\"4217"));
}

#[test]
fn write_that_was_stored_without_values_is_never_the_same() {
    let stored = r#"{"method":"POST","path":"/notes","fields":{"mode":""},"status":200}"#;
    let (old, held) = (serde_json::from_str(stored).unwrap(), request("POST /notes mode=a"));
    assert_eq!(compare(&old, &held, Leeway::default()), Verdict::Changed(Diff::NoValues));
}

#[test]
fn control_that_says_the_same_keeps_its_method_and_operation() {
    let mutation = |field| format!(r#"POST /gql {{"query":"mutation M {{ {field}(id: 1) }}"}}"#);
    for (own, held, is_admitted) in [
        ("POST /book guest=Ann", "POST /api/stays name=Ann", true),
        ("POST /book guest=Ann", "DELETE /book", false),
        ("POST /ban user=Ann", "POST /ban user=root", false),
        ("POST /ban user=Ann", "POST /ban user=17", true),
        ("POST /ban user=Ann", "POST /ban user=guest&name=Ann", true),
        ("POST /users/Ann/ban", "POST /users/admin/ban", false),
        ("POST /users/Ann/ban", "POST /users/17/ban", true),
        ("POST /users/Ann/ban", "POST /v2/people/Ann/ban", true),
        ("POST /me nick=Ann&town=Oslo", "POST /me nick=Ann&town=", false),
        ("POST /me nick=Ann&town=", "POST /v2/me nick=Ann&town=&phone=", true),
        ("DELETE /albums/7/cover", "DELETE /v2/albums/7/cover", true),
        ("DELETE /albums/7/cover", "DELETE /albums/7", false),
        ("DELETE /cart?id=7", "DELETE /cart", false),
        ("POST /me town=Oslo", r#"POST /me {"town":null}"#, false),
        ("POST /me town=", r#"POST /me {"town":null}"#, true),
        ("PUT /me age=4&town=Oslo", "PUT /me age=4", false),
        ("PUT /me age=4&town=Oslo", "PUT /me age=4&city=Oslo", true),
        ("POST /me age=4&nick=Ann", "POST /me age=4", false),
        ("POST /me nick=Ann&commit=Save", "POST /me nick=Ann", true),
        ("POST /me _method=patch&nick=Ann", "PATCH /api/me nick=Ann", true),
        ("POST /drafts/5 _method=delete", "DELETE /projects/1", false),
        ("POST /book guest=Ann", "POST /book _method=delete", false),
        (&mutation("archive"), &mutation("archive").replace("id: 1", "key: 1"), true),
        (&mutation("archive"), &mutation("purge"), false),
        ("POST /book guest=Ann", "POST /book guest=Ann\n\tX-HTTP-Method-Override: DELETE", false),
    ] {
        let (trust, own) = (Trust::SameOperation, vec![green(own)]);
        let mut policy = WritePolicy { trust, own, ..WritePolicy::default() };
        assert_eq!(policy.admit(&request(held)).is_ok(), is_admitted, "{held}");
    }
}

#[test]
fn answer_may_report_a_failure_in_spite_of_its_status() {
    for (answer, is_failure) in [
        (r#"{"ok":false}"#, true),
        (r#"{"Success":false,"data":null}"#, true),
        (r#"{"data":null,"errors":[{"message":"denied"}]}"#, true),
        (r#"{"jsonrpc":"2.0","error":{"code":-32000}}"#, true),
        (r#"{"status":"fail"}"#, true),
        (r#"{"ok":true,"error":null,"errors":[]}"#, false),
        (r#"{"error":false,"errors":0,"status":"draft"}"#, false),
        (r#"{"last_job":{"status":"failed"}}"#, false),
        (r#"{"error":{"code":"0","message":""}}"#, false),
        (r#"{"data":{"save":{"id":1}},"errors":[{"message":"no avatar"}]}"#, false),
        (r#"{"data":{"save":null},"errors":[{"message":"denied"}]}"#, true),
        ("error", false),
    ] {
        assert_eq!(reports_failure(answer), is_failure, "{answer}");
    }
}

#[test]
fn added_step_sends_only_a_part_of_the_green_form() {
    for (held, is_admitted) in [
        ("POST /book/start guest=Ann", true),
        ("POST /book/start guest=Ann&insurance=yes", false),
        ("POST /book/start room=suite", false),
        ("POST /book guest=Ann", false),
        ("POST /waitlist guest=Ann&room=attic", false),
        ("POST /partners/optin guest=Ann", false),
        ("POST /consents/revoke", false),
        ("DELETE /book guest=Ann", false),
    ] {
        let forms = vec![green("POST /book guest=Ann&room=attic")];
        let mut policy = WritePolicy { forms, ..WritePolicy::default() };
        assert_eq!(policy.admit(&request(held)).is_ok(), is_admitted, "{held}");
    }
}

#[test]
fn rest_of_a_split_form_is_the_same_write() {
    let (whole, rest) =
        (green("POST /book guest=Ann&room=attic"), request("POST /book room=attic"));
    let earlier = &[request("POST /book/start guest=Ann")];
    assert_eq!(compare(&whole, &rest, Leeway { earlier, ..Leeway::default() }), Verdict::Same);
    assert_ne!(compare(&whole, &rest, Leeway::default()), Verdict::Same);
}

#[test]
fn control_in_doubt_reads_only_what_is_known_until_its_write_is_proved() {
    let admitted = |own: &str, held: [&str; 3]| {
        let (own, reads) = (vec![green(own)], Reads::Only(Vec::new()));
        let mut policy = WritePolicy { own, reads, ..WritePolicy::default() };
        held.map(|it| policy.admit(&request(it)).is_ok())
    };
    let (find, save) = ("GET /find?q=Ann", "POST /save q=Ann");
    assert_eq!(
        admitted(find, ["GET /find?q=Ann&do=wipe", find, "GET /send"]),
        [false, true, false]
    );
    assert_eq!(admitted(save, ["GET /list", save, "GET /list"]), [false, true, true]);
    assert_eq!(admitted(save, [save, save, save]), [true, false, false]);
}

#[test]
fn poll_goes_on_while_a_control_is_in_doubt() {
    for (held, is_admitted) in [
        ("GET /feed/3?after=4&view=all", true),
        ("GET /feed/4?after=0&view=all", false),
        ("GET /feed/3?after=0&view=wipe", false),
        ("GET /feed/3?after=0&view=all&drop=1", false),
        ("POST /feed/3?after=4&view=all", false),
    ] {
        let (polls, reads) =
            (vec![request("GET /feed/3?after=0&view=all")], Reads::Only(Vec::new()));
        let mut policy = WritePolicy { polls, reads, ..WritePolicy::default() };
        assert_eq!(policy.admit(&request(held)).is_ok(), is_admitted, "{held}");
    }
}

#[test]
fn record_that_the_run_made_excuses_only_its_id() {
    let (old, leeway) =
        (green("POST /set id=4&status=9"), Leeway { ids_are_own: true, ..Leeway::default() });
    assert_eq!(compare(&old, &request("POST /set id=5&status=9"), leeway), Verdict::Same);
    assert_ne!(compare(&old, &request("POST /set id=5&status=3"), leeway), Verdict::Same);
}

#[test]
fn only_a_collectors_own_domain_is_one() {
    for (url, expected) in [
        ("https://region1.google-analytics.com/g/collect", true),
        ("https://o1.ingest.sentry.io/api/1/envelope", true),
        ("https://stats.shop.example/collect", false),
        ("https://notsentry.io/", false),
    ] {
        assert_eq!(is_collector(&url.parse().unwrap()), expected, "{url}");
    }
}
