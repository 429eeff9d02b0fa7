//! What an owner hears as a monitor fails and recovers.

use std::time::Duration;

use super::*;
use crate::schedule::Escalation;

fn failed(cause: Cause) -> Event {
    failed_in(cause, Context::default())
}

fn failed_in(cause: Cause, context: Context) -> Event {
    let no_heal =
        (!matches!(cause, Cause::Drift | Cause::WrongResult)).then(|| "not ours to heal".into());
    let failure = Box::new(Failure::at_start(Some(cause), String::new()));
    Event::Failed { failure, no_heal, context, is_patch_waiting: true }
}

fn fix(location: Result<&str, &str>) -> Fix {
    Fix {
        diff: "diff".into(),
        location: location.map(str::to_owned).map_err(str::to_owned),
        thread: None,
        heal: None,
    }
}

fn healed(location: Result<&str, &str>) -> Event {
    Event::Healed { fix: fix(location), is_in_use: true, is_new: true }
}

#[track_caller]
fn check(story: impl IntoIterator<Item = (i64, Event, &'static str)>) {
    check_with(&Alerting::default(), story);
}

/// Each line is the minute, the event, and the state and notice that follow.
#[track_caller]
fn check_with(alerting: &Alerting, story: impl IntoIterator<Item = (i64, Event, &'static str)>) {
    let mut health = Health::default();
    for (line, (minute, event, expected)) in story.into_iter().enumerate() {
        let now = DateTime::UNIX_EPOCH + TimeDelta::minutes(minute);
        let is_awake = health.wake_at.is_some_and(|time| time <= now);
        let is_tick = matches!(event, Event::Tick);
        let told;
        (health, told) = advance(&health, event, &Policy::of(alerting, now), now);
        assert!(!is_tick || is_awake || told.is_empty(), "line {line} would be slept through");
        let words = [vec![health.shown_state(now).to_string()], kinds(&told)].concat();
        assert_eq!(words.join(" "), expected, "line {line}");
    }
}

fn kinds(told: &[Notification]) -> Vec<String> {
    told.iter().map(|it| serde_json::json!(it.notice)["kind"].as_str().unwrap().into()).collect()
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
        (0, Event::not_tried("gone"), "failing unhealed"),
        (9, failed(Cause::Drift), "failing"),
        (10, failed(Cause::Drift), "healing"),
        (10, Event::not_tried("gone"), "failing"),
        (29, failed(Cause::Drift), "failing"),
        (29, failed(Cause::WrongResult), "healing failing"),
    ]);
}

#[test]
fn runs_during_a_heal_count_and_its_end_does_not_undo_them() {
    let ended = |end| Event::HealEnded(Box::new(end));
    check([
        (0, failed(Cause::Drift), "healing"),
        (0, Event::HealBegun, "healing"),
        (1, failed(Cause::Outage), "failing unhealed"),
        (1, ended(healed(Ok("pull/1"))), "failing"),
    ]);
    check([
        (0, failed(Cause::Drift), "healing"),
        (0, Event::HealBegun, "healing"),
        (1, failed(Cause::Drift), "healing"),
        (1, ended(healed(Ok("pull/1"))), "patched fixed"),
    ]);
    check([
        (0, failed(Cause::Drift), "healing"),
        (0, Event::HealBegun, "healing"),
        (1, Event::Passed(None), "healing"),
        (1, ended(Event::not_tried("gone")), "passing"),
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

/// After each event: the causes of the open incidents, the present one last, and the verdict.
fn incidents_after(events: impl IntoIterator<Item = Event>) -> Vec<String> {
    let (mut health, now) = (Health::default(), DateTime::UNIX_EPOCH);
    let step = |event| {
        health = advance(&health, event, &Policy::of(&Alerting::default(), now), now).0;
        let causes = health.open_incidents().map(|it| it.failure.cause.unwrap().to_string());
        let impact = health.verdict().map(|it| it.impact).unwrap_or_default();
        format!("{}: {impact}", causes.collect::<Vec<_>>().join(" "))
    };
    events.into_iter().map(step).collect()
}

#[test]
fn each_cause_has_an_incident_and_a_verdict_of_its_own() {
    let with_the_patch = || Event::Passed(Some(fix(Ok("pull/1"))));
    let events = [
        failed(Cause::Outage),
        failed(Cause::Drift),
        healed(Ok("pull/1")),
        failed(Cause::Outage),
        failed(Cause::WrongResult),
        with_the_patch(),
        failed(Cause::Drift),
        Event::not_tried("gone"),
        Event::Passed(None),
    ];
    assert_eq!(
        incidents_after(events),
        [
            "outage: Users are affected.",
            "outage drift: It is not known yet whether users are affected.",
            "drift: Users are not affected.",
            "drift outage: Users are affected.",
            "drift outage wrong_result: Users are probably affected.",
            "drift: Users are not affected.",
            "drift: It is not known yet whether users are affected.",
            "drift: Users may be affected.",
            ": ",
        ]
    );
}

#[test]
fn a_fix_that_is_not_in_use_says_nothing_of_another_failure() {
    let unused = Event::Healed { fix: fix(Ok("pull/1")), is_in_use: false, is_new: true };
    let elsewhere = failed_in(Cause::Drift, Context { page: "b".into(), ..Context::default() });
    let seen = incidents_after([failed(Cause::Drift), unused, failed(Cause::Drift), elsewhere]);
    assert_eq!(seen[2], "drift: Users are probably not affected.");
    assert_eq!(seen[3], "drift: It is not known yet whether users are affected.");
}

#[test]
fn a_site_that_flaps_under_a_patch_is_told_once_and_the_patch_is_not_told_again() {
    let passed = || Event::Passed(Some(fix(Ok("pull/1"))));
    let start = [
        (0, failed(Cause::Drift), "healing"),
        (0, healed(Ok("pull/1")), "patched fixed"),
        (1, passed(), "patched"),
        (2, failed(Cause::Outage), "failing unhealed"),
        (3, passed(), "patched recovered"),
        (4, failed(Cause::Outage), "failing unhealed"),
        (5, passed(), "patched recovered"),
        (6, failed(Cause::Outage), "failing flapping"),
        (7, passed(), "patched"),
        (8, failed(Cause::Outage), "failing"),
        (9, passed(), "patched"),
    ];
    check(
        start.into_iter().chain([(70, passed(), "patched recovered"), (71, passed(), "patched")]),
    );
}

#[test]
fn a_pull_request_that_comes_late_is_told() {
    check([
        (0, failed(Cause::Drift), "healing"),
        (1, Event::Tick, "healing"),
        (2, Event::Tick, "healing failing"),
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

#[test]
fn a_heal_is_tried_at_once_on_another_page() {
    let on =
        |page: &str| failed_in(Cause::Drift, Context { page: page.into(), ..Context::default() });
    check([
        (0, on("a"), "healing"),
        (0, Event::not_tried("gone"), "failing unhealed"),
        (1, on("a"), "failing"),
        (2, on("b"), "healing"),
    ]);
}

#[test]
fn thresholds_ask_for_results_in_a_row() {
    let alerting = Alerting { alert_after: Some(2), recover_after: Some(2), ..Alerting::default() };
    check_with(
        &alerting,
        [
            (0, failed(Cause::Outage), "failing"),
            (1, Event::Passed(None), "passing"),
            (2, failed(Cause::Outage), "failing"),
            (3, failed(Cause::Outage), "failing unhealed"),
            (4, Event::Passed(None), "failing"),
            (5, failed(Cause::Outage), "failing"),
            (6, Event::Passed(None), "failing"),
            (7, Event::Passed(None), "passing recovered"),
        ],
    );
}

#[test]
fn trouble_is_escalated_once_and_recalled_again_and_again() {
    let minutes = |count: u64| Duration::from_secs(count * 60);
    let escalate = Some(Escalation { after: minutes(30), email: None, channels: Vec::new() });
    let alerting = Alerting { remind: Some(Some(minutes(20))), escalate, ..Alerting::default() };
    check_with(
        &alerting,
        [
            (0, failed(Cause::Outage), "failing unhealed"),
            (19, Event::Tick, "failing"),
            (20, Event::Tick, "failing reminder"),
            (30, Event::Tick, "failing escalated"),
            (49, Event::Tick, "failing"),
            (500, Event::Tick, "failing reminder"),
            (501, Event::Tick, "failing"),
        ],
    );
    check_with(
        &alerting,
        [
            (0, failed(Cause::Drift), "healing"),
            (0, healed(Ok("pull/1")), "patched fixed"),
            (40, Event::Tick, "patched reminder"),
            (41, Event::Tick, "patched"),
        ],
    );
}

fn flapping() -> Vec<(i64, Event, &'static str)> {
    vec![
        (0, failed(Cause::Outage), "failing unhealed"),
        (1, Event::Passed(None), "passing recovered"),
        (2, failed(Cause::Outage), "failing unhealed"),
        (3, Event::Passed(None), "passing recovered"),
        (4, failed(Cause::Outage), "failing flapping"),
        (5, Event::Passed(None), "passing"),
        (6, failed(Cause::Outage), "failing"),
        (7, Event::Passed(None), "passing"),
    ]
}

#[test]
fn flapping_is_told_once_and_so_is_how_it_settles() {
    let calm = (8..16).map(|minute| (minute, Event::Passed(None), "passing"));
    let end = (16, Event::Passed(None), "passing recovered");
    check(flapping().into_iter().chain(calm).chain([end]));
    check(flapping().into_iter().chain([
        (8, failed(Cause::Outage), "failing"),
        (68, failed(Cause::Outage), "failing unhealed"),
    ]));
}

#[test]
fn a_covered_failure_is_told_only_if_it_outlasts_its_cover() {
    let covered = |by: Option<&str>| {
        let (topic, covered_by) = (Some("host".into()), by.map(str::to_owned));
        failed_in(Cause::Outage, Context { topic, covered_by, ..Context::default() })
    };
    check([
        (0, covered(Some("other")), "failing"),
        (2000, Event::Tick, "failing"),
        (2001, Event::Passed(None), "passing"),
        (2002, covered(Some("other")), "failing"),
        (2003, covered(None), "failing"),
        (2003, covered(None), "failing unhealed"),
    ]);
    check([(0, covered(Some("other")), "failing"), (1440, covered(None), "failing unhealed")]);
}

#[test]
fn each_leftover_is_told_in_an_open_incident_too() {
    let (mut health, mut told) = (Health::default(), Vec::new());
    let leaving = |value: &str| {
        failed_in(Cause::Outage, Context { leftover: Some(value.into()), ..Context::default() })
    };
    for (minute, event) in [
        (0, failed(Cause::Outage)),
        (1, leaving("a")),
        (1, Event::Tick),
        (2, leaving("b")),
        (3, leaving("c")),
        (60, Event::Tick),
        (61, Event::Tick),
        (62, leaving("d")),
        (63, Event::Passed(None)),
    ] {
        let notification;
        let now = DateTime::UNIX_EPOCH + TimeDelta::minutes(minute);
        (health, notification) =
            advance(&health, event, &Policy::of(&Alerting::default(), now), now);
        told.extend(notification.iter().map(|it| format!("{minute}:{}", it.leftovers.concat())));
    }
    assert_eq!(told, ["0:", "1:a", "61:bc", "63:d"]);
}

/// What happens to a monitor whose heals end with suggestions.
enum Happens {
    Event(Event),
    Order(Command),
}

fn fails() -> Happens {
    Happens::Event(failed(Cause::Drift))
}

fn suggests(id: &str) -> Happens {
    let summary = SuggestionSummary {
        id: id.into(),
        diff: "diff".into(),
        questions: vec![],
        requests: vec![],
    };
    let basis = Basis { site: "site".into(), skill_version: "1".into() };
    let waiting = Waiting { summary, heal: "heal".into(), basis };
    ends_with(Finding::Suggested(Box::new(waiting)))
}

fn ends_with(finding: Finding) -> Happens {
    Happens::Event(Event::NotHealed { reason: "unsure".into(), finding })
}

fn answers(command: fn(Answer) -> Command, id: &str) -> Happens {
    Happens::Order(command(Answer { id: Some(id.into()), by: "ada".into() }))
}

/// Each line is what happens an hour after the last, and what follows: the notice or the refusal,
/// `?` and the suggestion that waits, and `!` and the one whose approval is owed a heal.
#[track_caller]
fn check_answers(story: impl IntoIterator<Item = (Happens, &'static str)>) {
    let mut health = Health::default();
    for (line, (happens, expected)) in story.into_iter().enumerate() {
        let now = DateTime::UNIX_EPOCH + TimeDelta::hours(line as i64);
        let said = match happens {
            Happens::Order(command) => health.obey(&command, now).err().map(|_| "refused".into()),
            Happens::Event(event) => {
                let notification;
                let policy = Policy::of(&Alerting::default(), now);
                (health, notification) = advance(&health, event, &policy, now);
                Some(kinds(&notification).join(" ")).filter(|it| !it.is_empty())
            }
        };
        let waiting = health.waiting().map(|it| format!("?{}", it.summary.id));
        let owed = health.unused_approval().map(|it| format!("!{}", it.id));
        let words: Vec<String> = [said, waiting, owed].into_iter().flatten().collect();
        assert_eq!(words.join(" "), expected, "line {line}");
    }
}

#[test]
fn a_question_is_asked_once_and_waits_through_an_outage() {
    check_answers([
        (fails(), ""),
        (suggests("a"), "suggested ?a"),
        (Happens::Order(Command::Retry), "?a"),
        (fails(), "?a"),
        (suggests("a"), "?a"),
        (ends_with(Finding::Unknown), "?a"),
        (Happens::Event(failed(Cause::Outage)), "unhealed ?a"),
        (fails(), "?a"),
        (suggests("b"), "suggested ?b"),
        (answers(Command::Approve, "a"), "refused ?b"),
        (Happens::Event(Event::Passed(None)), "recovered recovered"),
        (answers(Command::Approve, "b"), "refused"),
    ]);
}

#[test]
fn an_approval_is_owed_a_heal_that_began_after_it_and_an_outcome() {
    check_answers([
        (fails(), ""),
        (ends_with(Finding::Nothing), "unhealed"),
        (suggests("a"), "suggested ?a"),
        (fails(), "?a"),
        (answers(Command::Approve, "a"), "!a"),
        (suggests("a"), "!a"),
        (Happens::Event(Event::HealBegun), "!a"),
        (ends_with(Finding::Refused("heal".into())), "unhealed"),
    ]);
}

#[test]
fn an_approval_lapses_with_its_skill() {
    check_answers([
        (fails(), ""),
        (suggests("a"), "suggested ?a"),
        (answers(Command::Approve, "a"), "!a"),
        (Happens::Event(Event::BasisChanged), ""),
    ]);
}

#[test]
fn a_declined_suggestion_is_not_asked_in_a_later_incident_either() {
    check_answers([
        (fails(), ""),
        (suggests("a"), "suggested ?a"),
        (answers(Command::Decline, "a"), ""),
        (suggests("a"), ""),
        (Happens::Event(Event::Passed(None)), "recovered"),
        (fails(), ""),
        (suggests("a"), "unhealed"),
    ]);
}

fn failed_as(signature: &str) -> Event {
    failed_in(Cause::Drift, Context { signature: signature.into(), ..Context::default() })
}

fn after(events: impl IntoIterator<Item = Event>) -> Health {
    let policy = Policy::of(&Alerting::default(), DateTime::UNIX_EPOCH);
    let next = |health: Health, event| advance(&health, event, &policy, DateTime::UNIX_EPOCH).0;
    events.into_iter().fold(Health::default(), next)
}

#[test]
fn unused_patch_says_that_the_site_works_only_while_the_page_is_the_one_that_it_fixed() {
    let unused = || Event::Healed { fix: fix(Ok("pull/1")), is_in_use: false, is_new: true };
    let tone =
        |last| after([failed_as("renamed"), unused(), failed_as(last)]).verdict().unwrap().tone;
    assert_eq!(["renamed", "error page"].map(tone), [State::Patched, State::Failing]);
}

#[test]
fn patched_monitors_verdict_returns_to_the_failure_that_was_fixed() {
    let passed = || Event::Passed(Some(fix(Ok("pull/1"))));
    let relapse =
        [failed_as("renamed"), healed(Ok("pull/1")), failed_as("gone"), Event::not_tried("no")];
    let health = after(relapse.into_iter().chain([passed()]));
    assert_eq!(health.incident.unwrap().context.signature, "renamed");
}

#[test]
fn nobody_is_reminded_of_an_outage_while_its_runs_pass() {
    let alerting = Alerting { recover_after: Some(3), ..Alerting::default() };
    check_with(
        &alerting,
        [
            (0, failed(Cause::Outage), "failing unhealed"),
            (1, Event::Passed(None), "failing"),
            (2000, Event::Tick, "failing"),
            (2001, failed(Cause::Outage), "failing"),
            (2002, Event::Tick, "failing reminder"),
        ],
    );
}

#[test]
fn time_is_counted_until_the_next_run_is_due_and_no_further() {
    let minute = |minutes| DateTime::UNIX_EPOCH + TimeDelta::minutes(minutes);
    let mut up = after([Event::Passed(None)]);
    let first = up.count_time(&Health::default(), Some(minute(0)..minute(5)), minute(1));
    assert_eq!(first, [(Availability::Up, minute(0)..minute(1))]);
    let mut down = after([failed(Cause::Outage)]);
    down.uncounted = up.uncounted.clone();
    assert_eq!(
        down.count_time(&up, Some(minute(60)..minute(65)), minute(61)),
        [(Availability::Up, minute(1)..minute(5)), (Availability::Down, minute(60)..minute(61))]
    );
}
