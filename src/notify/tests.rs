//! Every alert, word for word.

use std::time::Duration;

use chrono::{DateTime, TimeDelta};

use super::{Alert, Concern, Subject};
use crate::incident::*;
use crate::run::{Cause, Failure, StepPlace, Trouble};
use crate::schedule::{Alerting, Escalation};

fn failed(cause: Option<Cause>, no_heal: Option<&str>) -> Event {
    let file = "skills/cart/steps.yaml".into();
    let mut failure = Failure {
        step: Some(StepPlace { file, number: 3, line: 5 }),
        expected: r#"button "Pay" to be clickable"#.into(),
        ..Failure::at_start(cause, Trouble::Missing.to_string())
    };
    match cause {
        Some(Cause::Outage) => failure.evidence.push("GET /cart answered 503".into()),
        Some(Cause::Blocked) => failure.evidence.push("the page shows a CAPTCHA".into()),
        Some(Cause::Auth) => failure.evidence.push("the page asks for the password again".into()),
        Some(Cause::WrongResult) => {
            (failure.step, failure.trouble) = (None, Some(Trouble::BadValue(String::new())));
            (failure.expected, failure.actual) = ("`total` to be 12".into(), "0".into());
        }
        Some(Cause::Infra) => failure = Failure::at_start(cause, "the browser died".into()),
        None => failure = Failure::at_start(cause, "the input `user` has no value".into()),
        Some(Cause::Drift) => {}
    }
    let (failure, no_heal) = (Box::new(failure), no_heal.map(str::to_owned));
    Event::Failed { failure, no_heal, context: Context::default(), is_patch_waiting: true }
}

fn fix(location: Result<&str, &str>) -> Fix {
    let location = location.map(str::to_owned).map_err(str::to_owned);
    Fix { diff: "-old\n+new\n".into(), location, thread: None, heal: None }
}

fn told(events: impl IntoIterator<Item = Event>) -> String {
    alerts(events).iter().map(shown).collect()
}

/// The events are half a day apart.
fn alerts(events: impl IntoIterator<Item = Event>) -> Vec<Alert> {
    let after = Duration::from_secs(40 * 3600);
    let escalate = Some(Escalation { after, email: None, channels: Vec::new() });
    let alerting = Alerting { escalate, ..Alerting::default() };
    let (mut health, mut all) = (Health::default(), Vec::new());
    for (event, turn) in events.into_iter().zip(0..) {
        let (now, notifications);
        now = DateTime::UNIX_EPOCH + TimeDelta::hours(12 * turn);
        (health, notifications) = advance(&health, event, &Policy::of(&alerting, now), now);
        let about = Subject {
            monitor: "cart",
            skill: "cart",
            site: Some("https://shop.example".into()),
            state: health.state,
            fix: health.fix.as_deref(),
            peers: None,
            screenshot: None,
            evidence: None,
        };
        all.extend(notifications.iter().map(|it| Alert::of(it, &about).unwrap()));
    }
    all
}

fn shown(alert: &Alert) -> String {
    format!("=== {}\n{}\n\n", alert.subject, alert.summary)
}

#[test]
fn failures_that_no_heal_is_for() {
    let causes = [Cause::Blocked, Cause::Auth, Cause::Infra].map(Some).into_iter().chain([None]);
    let each = causes.map(|cause| told([failed(cause, Some("unsaid")), Event::Passed(None)]));
    let off = told([failed(Some(Cause::Drift), Some("healing is turned off"))]);
    insta::assert_snapshot!(each.collect::<String>() + &off);
}

#[test]
fn outage_that_lasts_and_one_that_flaps() {
    let down = || failed(Some(Cause::Outage), Some("unsaid"));
    let lasting = [down(), Event::Tick, Event::Tick, Event::Tick, Event::Tick, Event::Passed(None)];
    let flapping = told([down(), Event::Passed(None), down(), Event::Passed(None), down()]);
    insta::assert_snapshot!(told(lasting) + &flapping[flapping.rfind("===").unwrap()..]);
}

#[test]
fn redesign_from_its_question_to_its_merge() {
    let questions = vec![r#"Step 3 used button "Pay". Is button "Buy" the same thing?"#.into()];
    let summary =
        SuggestionSummary { id: "a1".into(), diff: String::new(), questions, requests: vec![] };
    let basis = Basis { site: String::new(), skill_version: String::new() };
    let finding = Finding::Suggested(Box::new(Waiting { summary, heal: String::new(), basis }));
    let passed = || Event::Passed(Some(fix(Ok("https://forge.example/pull/1"))));
    insta::assert_snapshot!(told([
        failed(Some(Cause::Drift), None),
        Event::Tick,
        Event::NotHealed { reason: "unsaid".into(), finding },
        Event::Healed { fix: fix(Err("the forge is down")), is_in_use: true, is_new: true },
        passed(),
        failed(Some(Cause::Outage), Some("unsaid")),
        passed(),
        Event::Tick,
        Event::Passed(None),
    ]));
}

#[test]
fn wrong_result_reaches_a_pager_only_if_it_is_no_redesign() {
    let pager = [Cause::Outage, Cause::WrongResult].map(AlertCause::Failure);
    let paged = |ending: Event| {
        let all = alerts([failed(Some(Cause::WrongResult), None), Event::Tick, ending]);
        (all.len(), all.iter().filter(|it| it.reaches(&pager)).count())
    };
    let fix = fix(Ok("https://forge.example/pull/1"));
    assert_eq!(paged(Event::Healed { fix, is_in_use: true, is_new: true }), (2, 0));
    let (reason, finding) = (String::new(), Finding::Refused(String::new()));
    assert_eq!(paged(Event::NotHealed { reason, finding }), (2, 1));
}

#[test]
fn wrong_result_that_is_not_healed() {
    let finding = Finding::Refused(String::new());
    let reason = "the patch failed replay 2 of 3".into();
    insta::assert_snapshot!(told([
        failed(Some(Cause::WrongResult), None),
        Event::NotHealed { reason, finding },
    ]));
}

#[test]
fn troubles_of_the_daemon() {
    let (queue, error) = (|| "channel team".into(), || "it answered 404".into());
    let all = [
        Concern::BadFile { file: "schedules/shop.yaml".into(), commit: None, problems: vec![] },
        Concern::DiskFull { folder: ".skillwatch".into() },
        Concern::Offline,
        Concern::Repository { error: error() },
        Concern::Stuck { queue: queue(), error: error() },
        Concern::Refused { queue: queue(), error: error() },
        Concern::CutOff { monitor: "order".into(), by_a_restore: false },
        Concern::CutOff { monitor: "order".into(), by_a_restore: true },
        Concern::Leftover { name: "notes".into(), unique: "k3x9".into() },
        Concern::Unlearned { skill: "price".into(), reason: "the model found no way".into() },
        Concern::Test,
    ];
    insta::assert_snapshot!(all.map(|it| shown(&it.alert("").unwrap())).concat());
}
