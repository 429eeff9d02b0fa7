//! The templates that a model may write. Any other could compute: it could spell a secret that was
//! read backwards, past redaction, or never end.

use std::sync::LazyLock;

use regex::Regex;

/// `written` is the text of the skill's own steps, whose templates may be used again.
pub fn check(text: &str, written: &str) -> Result<(), String> {
    static ANY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)\{[{%].*?([}%]\}|$)").expect("a valid pattern"));
    static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
        let filter = r#"urlencode|totp|add_(days|months)\(-?\d{1,4}\)|(next_weekday|date)\(\\?["'][\w%.,:/ -]*\\?["']\)"#;
        Regex::new(&format!(r"^\{{\{{ *[\w.]+ *(\| *({filter}) *)*\}}\}}$"))
            .expect("a valid pattern")
    });
    let is_known =
        |found: &str| found.starts_with("{{") && found.ends_with("}}") && written.contains(found);
    match ANY.find_iter(text).map(|it| it.as_str()).find(|it| !PLAIN.is_match(it) && !is_known(it)) {
        Some(_) => Err("a template is one name, with no filter but urlencode, totp, add_days, add_months, next_weekday and date".into()),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_with_our_own_filters_is_all() {
        for (text, is_allowed) in [
            ("Guest {{unique}} on {{ today | add_days(3) | date('%d.%m.%Y') }}", true),
            ("{{ city | upper }}", true),
            ("{{ who | reverse }}", false),
            ("{{ who[:4] }}", false),
            ("{{ 'a' * 99999999999 }}", false),
            ("{{ 1 }}{% for n in range(9999) %}{% endfor %}", false),
        ] {
            assert_eq!(
                super::check(text, "fill: {{ city | upper }}").is_ok(),
                is_allowed,
                "{text}"
            );
        }
    }
}
