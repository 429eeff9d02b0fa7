//! Templates in steps, defaults and schedule inputs.

use std::time::{SystemTime, UNIX_EPOCH};

use chrono::Utc;
use chrono_tz::Tz;
use totp_rs::{Algorithm, Secret, TOTP};

use super::stage::Stage;

/// What the site is sent for each template.
async fn rendered(stage: &Stage, templates: &[&str]) -> Vec<String> {
    let send =
        |template| format!(r#"http: {{ url: $URL/, headers: {{ x-value: "{template}" }} }}"#);
    let steps: Vec<_> = templates.iter().map(send).collect();
    let before = stage.requests().len();
    stage.run_only(&steps.iter().map(String::as_str).collect::<Vec<_>>()).await.passed();
    let sent = stage.requests().split_off(before);
    sent.iter().map(|seen| super::stage::header(&seen.headers, "x-value")).collect()
}

#[tokio::test]
async fn filters_work_on_dates_and_urls() {
    let cases = [
        ("{{ day | add_days(1) }}", "2028-02-01"),
        ("{{ day | add_days(-31) }}", "2027-12-31"),
        ("{{ day | add_months(1) }}", "2028-02-29"),
        ("{{ day | add_months(-2) }}", "2027-11-30"),
        ("{{ day | next_weekday('saturday') }}", "2028-02-05"),
        ("{{ day | next_weekday('Mon') }}", "2028-02-07"),
        ("{{ day | date('%d.%m.%Y, %B') }}", "31.01.2028, January"),
        ("{{ 'a b&c=é' | urlencode }}", "a%20b%26c%3D%C3%A9"),
        ("{{ later }}", "2028-02-02"),
    ];
    let inputs = "inputs:
  day: { default: 2028-01-31 }
  later: { default: '{{ day | add_days(2) }}' }";
    let stage = Stage::page("").await.contract(inputs);
    assert_eq!(rendered(&stage, &cases.map(|case| case.0)).await, cases.map(|case| case.1));
}

#[tokio::test]
async fn today_is_in_the_monitors_zone() {
    // At any moment these two are on different days.
    for zone in [Tz::Pacific__Kiritimati, Tz::Pacific__Pago_Pago] {
        let keys = format!("timezone: {zone}, inputs: {{ day: '{{{{ today }}}}' }}");
        let stage = Stage::page("").await.contract("inputs: { day: {} }").monitor(&keys);
        let today = || Utc::now().with_timezone(&zone).date_naive().to_string();
        let before = today();
        let day = rendered(&stage, &["{{ day }}"]).await.remove(0);
        assert!(day == before || day == today(), "{zone}: {day}");
    }
}

#[tokio::test]
async fn unique_holds_for_an_attempt_and_is_new_in_the_next() {
    let stage = Stage::page("").await;
    let first = rendered(&stage, &["{{ unique }}", "{{ unique }}"]).await;
    assert_eq!(first[0], first[1]);
    assert!(first[0].len() >= 6 && first[0].chars().all(|c| c.is_ascii_alphanumeric()));
    assert_ne!(rendered(&stage, &["{{ unique }}"]).await[0], first[0]);
}

#[tokio::test]
async fn totp_gives_a_valid_code_and_never_the_same_one_twice() {
    const SEED: &str = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP";
    let stage = Stage::page("").await.contract("inputs: { seed: { secret: true } }");
    let stage = stage.env("SKILLWATCH_SECRET_SEED", SEED).settings("limits: { step: 40s }");
    let seed = Secret::Encoded(SEED.into()).to_bytes().unwrap();
    let totp = TOTP::new(Algorithm::SHA1, 6, 1, 30, seed).unwrap();
    let mut codes = Vec::new();
    for _ in 0..2 {
        codes.extend(rendered(&stage, &["{{ seed | totp }}"]).await);
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
        assert!(totp.check(codes.last().unwrap(), now));
    }
    assert_ne!(codes[0], codes[1]);
}

#[tokio::test]
async fn earlier_outputs_are_names_but_a_pages_text_is_never_evaluated() {
    let page = "<p>{{ 6 * 7 }} {% if</p><input oninput='document.title = value'>";
    let steps = [
        "read: { css: p, into: text }",
        "fill: { css: input, value: '<{{ text }}>' }",
        "wait: { text: '{{ text }}' }",
        "eval: { script: document.title, into: title }",
    ];
    Stage::page(page).await.run(&steps).await.gave("title", "<{{ 6 * 7 }} {% if>");
}

#[tokio::test]
async fn unknown_name_is_an_error() {
    let stage = Stage::page("<input>").await;
    stage.run(&["fill: { css: input, value: '{{ prodcut }}' }"]).await.invalid().says("prodcut");
}
