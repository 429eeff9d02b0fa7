//! Decides why a run failed, from its evidence alone.

use std::sync::LazyLock;

use regex::Regex;

use crate::run::{Cause, PageFacts, Request, RequestKind, Trouble};

/// A wall says little else. A long page that uses such words is about them.
const WALL_CHARACTERS: usize = 1500;

pub struct Evidence<'a> {
    pub trouble: &'a Trouble,
    /// Up to the failure, in order.
    pub requests: &'a [Request],
    pub page: Option<&'a PageFacts>,
    /// The password fields that a secret was typed into, and then submitted from.
    pub submitted_fields: &'a [String],
    /// The signatures of requests that fail in green runs too.
    pub harmless_failures: &'a [String],
}

/// No cause means that the skill is at fault. The text is what decided it.
pub fn diagnose(evidence: &Evidence) -> (Option<Cause>, Option<String>) {
    if let Trouble::BadSkill(_) = evidence.trouble {
        return (None, None);
    }
    if let Trouble::OverLimit(_) = evidence.trouble {
        return (Some(Cause::WrongResult), None);
    }
    let findings = [
        (Cause::Blocked, bot_wall as fn(&Evidence) -> _),
        (Cause::Auth, refused_sign_in),
        (Cause::Outage, outage),
    ];
    if let Some((cause, finding)) =
        findings.into_iter().find_map(|(cause, find)| Some((cause, find(evidence)?)))
    {
        return (Some(cause), Some(finding));
    }
    // A password field that comes back after a server error says nothing about the password.
    if let Some(finding) = password_again(evidence) {
        return (Some(Cause::Auth), Some(finding));
    }
    let cause = match evidence.trouble {
        Trouble::Unreachable(_) => Cause::Outage,
        Trouble::Status(404 | 410) => Cause::Drift,
        Trouble::BadValue(_) | Trouble::Status(_) => Cause::WrongResult,
        _ => Cause::Drift,
    };
    let gone = evidence
        .requests
        .iter()
        .rfind(|request| request.kind == RequestKind::Page)
        .filter(|page| page.status >= Some(400));
    let refused = evidence
        .requests
        .iter()
        .rfind(|request| request.refused && request.kind != RequestKind::Other);
    (Some(cause), gone.or(refused).map(Request::to_string))
}

impl Evidence<'_> {
    fn relevant(&self) -> impl DoubleEndedIterator<Item = &Request> {
        self.requests.iter().filter(|request| {
            request.matters && !self.harmless_failures.contains(&request.signature())
        })
    }
}

fn bot_wall(evidence: &Evidence) -> Option<String> {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"(verify|confirm|prove)(ing)? (that )?you('re| are) (a |not a )?(human|robot)|are you a (human|robot)|not a robot|unusual traffic|checking your browser|^just a moment|automated (access|requests|traffic)|bot (detect|protect)|(solve|complete) the (captcha|security check)|press (&|and) hold";
        Regex::new(&format!("(?i){words}")).expect("a valid pattern")
    });
    if let Some(request) = evidence.relevant().find(|request| request.is_turned_away()) {
        return Some(request.to_string());
    }
    let page = evidence.page?;
    let text = format!("{} {}", page.title, page.text);
    match WORDS.find(&text).filter(|_| text.len() < WALL_CHARACTERS) {
        Some(words) => Some(format!("the page says \"{}\"", words.as_str())),
        None => page.has_challenge.then(|| "the page shows a CAPTCHA".to_owned()),
    }
}

fn refused_sign_in(evidence: &Evidence) -> Option<String> {
    let since_secret = evidence.requests.iter().skip_while(|request| !request.carried_secret);
    let mut refusals =
        since_secret.filter(|request| request.matters && matches!(request.status, Some(401 | 403)));
    let refusal =
        refusals.find(|request| !evidence.harmless_failures.contains(&request.signature()))?;
    Some(format!("after a secret was sent, {refusal}"))
}

fn password_again(evidence: &Evidence) -> Option<String> {
    static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
        let (what, bad) = ("password|credentials", "incorrect|invalid|wrong");
        let words = format!(
            r"({bad}) ((user ?name|e-?mail|login) or )?({what})|({what}) (is |are |was )?({bad})|account (is|has been) locked"
        );
        Regex::new(&format!("(?i){words}")).expect("a valid pattern")
    });
    let page = evidence.page.filter(|_| !evidence.submitted_fields.is_empty())?;
    if page.password_fields.iter().any(|field| evidence.submitted_fields.contains(field)) {
        return Some("after the password was sent, the page asks for it again".to_owned());
    }
    let words = REFUSAL.find(&page.text).filter(|_| page.text.len() < WALL_CHARACTERS)?;
    Some(format!("after the password was sent, the page says \"{}\"", words.as_str()))
}

fn outage(evidence: &Evidence) -> Option<String> {
    evidence
        .relevant()
        .find(|request| request.is_server_failure() && !request.was_made_good(evidence.requests))
        .map(Request::to_string)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(path: &str, status: u16) -> Request {
        let url = format!("https://shop.example{path}");
        Request {
            method: "GET".into(),
            url,
            status: Some(status),
            matters: true,
            ..Request::default()
        }
    }

    fn cause(requests: &[Request], page: &PageFacts) -> Option<Cause> {
        let (submitted_fields, harmless_failures) = (
            &["password".to_owned()],
            &[request("/noisy", 500).signature(), request("/guest", 401).signature()],
        );
        diagnose(&Evidence {
            trouble: &Trouble::Missing,
            requests,
            page: Some(page),
            submitted_fields,
            harmless_failures,
        })
        .0
    }

    #[test]
    fn a_server_error_makes_an_outage_only_if_the_flow_depended_on_it() {
        let page = PageFacts::default();
        assert_eq!(
            cause(&[request("/api", 500), request("/next", 200)], &page),
            Some(Cause::Outage)
        );
        assert_eq!(
            cause(&[Request { matters: false, ..request("/collect", 500) }], &page),
            Some(Cause::Drift)
        );
        assert_eq!(cause(&[request("/noisy", 500)], &page), Some(Cause::Drift));
        assert_eq!(cause(&[request("/api", 503), request("/api", 200)], &page), Some(Cause::Drift));
        assert_eq!(
            cause(&[request("/api?a", 503), request("/api?b", 200)], &page),
            Some(Cause::Outage)
        );
        assert_eq!(cause(&[request("/guest", 503)], &page), Some(Cause::Outage));
    }

    #[test]
    fn a_refusal_is_auth_only_after_a_secret_was_sent() {
        let page = PageFacts::default();
        let sign_in = Request { carried_secret: true, ..request("/login", 302) };
        assert_eq!(cause(&[request("/me", 401), sign_in.clone()], &page), Some(Cause::Drift));
        assert_eq!(cause(&[sign_in, request("/me", 401)], &page), Some(Cause::Auth));
    }

    #[test]
    fn the_same_password_field_again_is_auth_and_another_is_not() {
        let asking =
            |field: &str| PageFacts { password_fields: vec![field.into()], ..PageFacts::default() };
        assert_eq!(cause(&[], &asking("password")), Some(Cause::Auth));
        assert_eq!(cause(&[], &asking("new_password")), Some(Cause::Drift));
        assert_eq!(cause(&[request("/login", 500)], &asking("password")), Some(Cause::Outage));
    }

    #[test]
    fn a_bot_wall_is_blocked_whatever_its_status() {
        let wall = PageFacts { text: "Please verify you are human".into(), ..PageFacts::default() };
        assert_eq!(cause(&[request("/", 503)], &wall), Some(Cause::Blocked));
        let busy = PageFacts { text: "Just a moment, loading".into(), ..PageFacts::default() };
        assert_eq!(cause(&[], &busy), Some(Cause::Drift));
        assert_eq!(cause(&[request("/", 429)], &PageFacts::default()), Some(Cause::Blocked));
    }
}
