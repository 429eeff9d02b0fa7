//! Tells whether two failures are the same one, whatever changes from run to run.

use sha2::{Digest, Sha256};

use crate::run::{PageFacts, Report};

/// Leaves out each word with a digit in it: times, counts and ids.
pub fn signature(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric());
    let lasting = words.filter(|word| !word.is_empty() && !word.contains(char::is_numeric));
    hex::encode(&Sha256::digest(lasting.collect::<Vec<_>>().join(" "))[..8])
}

/// Which page it is, whatever it says.
pub fn page_signature(page: Option<&PageFacts>) -> String {
    let sign = |PageFacts { url, status, title, .. }: &PageFacts| {
        let path = url.split(['?', '#']).next().unwrap_or_default();
        format!("{} {}", status.unwrap_or_default(), signature(&format!("{path} {title}")))
    };
    page.map(sign).unwrap_or_default()
}

/// Where a run failed, and what the page said there.
pub fn failure_signature(report: &Report) -> String {
    let Some(failure) = &report.failure else { return String::new() };
    let (page, step) = (report.trace.page.as_ref(), failure.step.as_ref());
    let said = page.map_or(&failure.actual, |page| &page.text);
    let place = step.map(|step| format!("{}:{}", step.file, step.number)).unwrap_or_default();
    let words = signature(&format!("{} {said}", failure.expected));
    format!("{:?} {place} {} {words}", failure.cause, page_signature(page))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_and_ids_make_no_difference_and_words_do() {
        assert_eq!(signature("Order a1b2 at 10:15"), signature("Order 77x  at 9:00"));
        assert_ne!(signature("Find"), signature("Find books"));
    }
}
