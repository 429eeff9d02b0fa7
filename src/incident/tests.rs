//! What an owner hears as a monitor fails and recovers.

use super::*;

fn failed(cause: Cause) -> Event {
    let no_heal =
        (!matches!(cause, Cause::Drift | Cause::WrongResult)).then(|| "not ours to mend".into());
    Event::Failed {
        run: "run".into(),
        failure: Box::new(Failure::at_start(Some(cause), String::new())),
        no_heal,
    }
}

fn fix(location: Result<&str, &str>) -> Fix {
    Fix { diff: "diff".into(), location: location.map(str::to_owned).map_err(str::to_owned) }
}

fn healed(location: Result<&str, &str>) -> Event {
    Event::Healed { fix: fix(location), is_in_use: true }
}

/// Each line is the minute, the event, and the state and notices that follow.
#[track_caller]
fn check<const N: usize>(story: [(i64, Event, &str); N]) {
    let mut health = Health::default();
    for (line, (minute, event, expected)) in story.into_iter().enumerate() {
        let notices;
        (health, notices) =
            advance(&health, event, DateTime::UNIX_EPOCH + TimeDelta::minutes(minute));
        let kinds = notices
            .iter()
            .map(|notice| format!(" {}", serde_json::json!(notice)["kind"].as_str().unwrap()));
        assert_eq!(
            format!("{}{}", health.state, kinds.collect::<String>()),
            expected,
            "line {line}"
        );
    }
}

#[test]
fn a_fast_heal_makes_one_notice_and_its_merge_another() {
    check([
        (0, failed(Cause::Drift), "healing"),
        (0, healed(Ok("pull/1")), "patched fixed"),
        (1, Event::Passed(Some(fix(Ok("pull/1")))), "patched"),
        (2, Event::Passed(None), "passing recovered"),
        (3, Event::Passed(None), "passing"),
    ]);
}

#[test]
fn a_heal_that_failed_waits_longer_each_time_unless_the_failure_changes() {
    check([
        (0, failed(Cause::Drift), "healing"),
        (0, Event::NotHealed("gone".into()), "failing unhealed"),
        (9, failed(Cause::Drift), "failing"),
        (10, failed(Cause::Drift), "healing"),
        (10, Event::NotHealed("gone".into()), "failing"),
        (29, failed(Cause::Drift), "failing"),
        (29, failed(Cause::WrongResult), "healing failing"),
    ]);
}

#[test]
fn an_outage_is_told_once_even_while_a_patch_waits() {
    check([
        (0, failed(Cause::Drift), "healing"),
        (0, healed(Ok("pull/1")), "patched fixed"),
        (1, failed(Cause::Outage), "failing unhealed"),
        (2, failed(Cause::Outage), "failing"),
        (3, Event::Passed(Some(fix(Ok("pull/1")))), "patched recovered"),
    ]);
}

#[test]
fn a_pull_request_that_comes_late_is_told() {
    check([
        (0, failed(Cause::Drift), "healing"),
        (2, Event::HealIsSlow, "healing failing"),
        (3, healed(Err("the forge is down")), "patched fixed"),
        (4, Event::Passed(Some(fix(Err("still down")))), "patched"),
        (5, Event::Passed(Some(fix(Ok("pull/1")))), "patched fixed"),
    ]);
}

#[test]
fn our_own_failure_is_not_counted_against_the_site() {
    check([
        (0, failed(Cause::Infra), "unknown unhealed"),
        (1, Event::Passed(None), "passing recovered"),
    ]);
}
