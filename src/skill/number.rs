//! Reads a number out of text such as `1.234,50 €`, by a locale's rules.

mod scale;

use std::cmp::Ordering;
use std::sync::LazyLock;

use num_format::Locale;
use regex::Regex;
use serde_json::Number;
use unicode_normalization::UnicodeNormalization;

const CURRENCY: &str = r"(?:[A-Z]{0,3}\p{Sc}|\b[A-Z]{3}\b|\b[A-Z]{3}|kr\.?|zł)";
/// Above this, a float no longer holds every whole number.
const MOST_EXACT: f64 = 9_007_199_254_740_992.0;

/// A space separates thousands only before exactly three digits, so `2 45.00` starts with 2.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let digits = r"[0-9]+(?:[.,'’][0-9]+|[ \u{a0}\u{202f}][0-9]{3}\b)*|[.,][0-9]+";
    // After a word, a dash that stands apart only separates, as in `Mug - 5.00`.
    let minus = r"[^\w][-−]|[^\d\s]\s–|[(\p{Sc}]–|(?:^|:)\s*(?:\p{Sc}\s?)?[-−–]\s?";
    let raised = r"[.,\p{Sc}]?(?<raised>[⁰¹²³⁴-⁹]+)";
    let exponent = r"[eE](?<exponent>[-+]?[0-9]{1,3})\b";
    let sign = format!(r"(?<minus>(?:{minus})(?:{CURRENCY}\s?)?)?");
    Regex::new(&format!("{sign}(?<digits>{digits})(?:{raised}|{exponent})?")).expect("it is valid")
});

pub fn is_known_locale(locale: &str) -> bool {
    rules(locale).is_some()
}

/// The first number in `text`. One that could be read in two ways, or that the locale would not
/// write, as `12,50` in English, is refused rather than guessed at.
pub fn read_number(text: &str, locale: &str) -> Result<Number, String> {
    // Marks of direction stand between a sign and its figure.
    static UNSEEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\p{Cf}").expect("it is valid"));
    static DASH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[‐‑‒﹣－](\p{Sc}?[0-9])").expect("it is valid"));
    let text = UNSEEN.replace_all(text, "");
    let text = &*DASH.replace_all(&text, "-$1");
    let found = NUMBER.captures(text).ok_or_else(|| format!("\"{text}\" holds no number"))?;
    let digits = found.name("digits").expect("that group is not optional");
    let (before, after) = (&text[..digits.start()], &text[found.get_match().end()..]);
    let digits = match before.ends_with(char::is_alphabetic) {
        true => digits.as_str().trim_start_matches(['.', ',']),
        false => digits.as_str(),
    };
    let (whole, mut fraction) = split(digits, locale)?;
    let doubt = |what: &str| format!("\"{text}\" cannot be read as a number: {what}");
    if is_spelt_out(text) {
        return Err(doubt("its digits stand apart, as on a rolling counter"));
    }
    if may_be_two(before, digits, after) && !groups_by_space(locale) {
        return Err(doubt("a space may part two numbers"));
    }
    if locale.starts_with("ja") && before.trim_end_matches([' ', '¥', '￥']).ends_with(['▲', '△'])
    {
        return Err(doubt("its triangle may mean a rise or a negative"));
    }
    // After a fraction, it is a footnote.
    if let Some(raised) = found.name("raised").filter(|_| fraction.is_empty()) {
        fraction = raised.as_str().nfkc().collect();
        if fraction.len() != 2 {
            return Err(doubt("the raised digits may be a power or a footnote"));
        }
    }
    let figure =
        Figure { before, after, fraction: &fraction, is_grouped: digits.len() > whole.len() };
    let (power, after) = match found.name("exponent") {
        Some(power) => (power.as_str().parse().unwrap_or(0), after),
        None => figure.scale(locale).map_err(doubt)?,
    };
    let is_negative = found.name("minus").is_some()
        || Figure { after, ..figure }.is_marked_negative().map_err(doubt)?;
    let sign = if is_negative { "-" } else { "" };
    let is_whole = power == 0 && fraction.bytes().all(|digit| digit == b'0');
    let exact = format!("{sign}0{whole}").parse().ok().and_then(Number::from_i128);
    let float: f64 = format!("{sign}0{whole}.{fraction}0e{power}").parse().unwrap_or(f64::NAN);
    match exact.filter(|_| is_whole) {
        Some(exact) => Ok(exact),
        None if float.abs() < MOST_EXACT && float.fract() == 0.0 => Ok((float as i64).into()),
        None => Number::from_f64(float)
            .filter(|_| float.abs() < MOST_EXACT || power != 0)
            .ok_or_else(|| doubt("it has too many digits; read it as text")),
    }
}

/// As `$45 100% cotton` and `$4 120 sold` may.
fn may_be_two(before: &str, digits: &str, after: &str) -> bool {
    let is_grouped_by_space = digits.rsplit_once(' ').is_some_and(|(_, last)| last.len() == 3);
    let has_own_unit = after.trim_start().starts_with(|c: char| c == '%' || c.is_lowercase());
    before.ends_with(['$', '£']) && is_grouped_by_space && has_own_unit
}

fn groups_by_space(locale: &str) -> bool {
    rules(locale).is_some_and(|rules| rules.separator().contains(char::is_whitespace))
}

/// Whether each of its digits stands by itself. The second of two may belong to a word, as in `3 2 new`.
fn is_spelt_out(text: &str) -> bool {
    static APART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\D*\d(?:\s+(?:[.,]\s+)?\d){2,}\D*$|^\D*\d\s+\d[^\d\p{L}]*$")
            .expect("it is valid")
    });
    APART.is_match(text)
}

/// Whole numbers are compared exactly. Refuses where one of them has lost its last digits.
pub fn compare_numbers(one: &Number, other: &Number) -> Result<Ordering, String> {
    if let Some((one, other)) = one.as_i128().zip(other.as_i128()) {
        return Ok(one.cmp(&other));
    }
    let [a, b] = [one, other].map(|number| number.as_f64().unwrap_or_default());
    if a == b && a.abs() >= MOST_EXACT {
        return Err(format!("{one} has too many digits to be compared exactly"));
    }
    Ok(a.partial_cmp(&b).unwrap_or(Ordering::Equal))
}

/// The digits before and after the locale's decimal sign.
fn split(digits: &str, locale: &str) -> Result<(String, String), String> {
    let decimal = rules(locale).unwrap_or(Locale::en).decimal();
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let groups: Vec<&str> = whole.split(|c: char| !c.is_ascii_digit()).collect();
    let well_grouped = match groups.as_slice() {
        [first, middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(|group| (2..=3).contains(&group.len()))
                && last.len() == 3
        }
        _ => true,
    };
    let fraction = fraction.split_whitespace().next().unwrap_or_default();
    if !well_grouped || !fraction.bytes().all(|digit| digit.is_ascii_digit()) {
        return Err(format!(
            "\"{digits}\" is not how {locale} writes a number; set the monitor's `locale`"
        ));
    }
    Ok((groups.concat(), fraction.to_owned()))
}

/// What stands around a number's digits.
#[derive(Clone, Copy)]
struct Figure<'a> {
    before: &'a str,
    after: &'a str,
    fraction: &'a str,
    is_grouped: bool,
}

impl Figure<'_> {
    fn is_money(&self) -> bool {
        static SIGN: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            [
                format!(r"{CURRENCY}[\s(−-]*$"),
                r"^\p{L}{0,3}\.?\)?\s?\p{Sc}|^\s\p{L}{1,3}\.?\s\p{Sc}".into(),
            ]
            .map(|pattern| Regex::new(&pattern).expect("it is valid"))
        });
        SIGN[0].is_match(self.before) || SIGN[1].is_match(self.after)
    }

    /// As in a statement: `($5.00)`, `5.00-` or `5.00 DR`.
    fn is_marked_negative(&self) -> Result<bool, &'static str> {
        static MARK: LazyLock<[Regex; 4]> = LazyLock::new(|| {
            let unit = format!(r"\s?(?:{CURRENCY}|%)?\s?");
            [
                format!(r"\({unit}$"),
                format!(r"^{unit}\)"),
                format!(r"^[-−]{unit}(?:$|\s\D|\)|[.,;](?:\s|$))|^\s?{CURRENCY}[-−]$|^\s?D[Rr]\b"),
                format!(r"(?:^|[:：▼↓])\s*{CURRENCY}?$|\p{{Sc}}$"),
            ]
            .map(|pattern| Regex::new(&pattern).expect("it is valid"))
        });
        let [opening, closing, trailing, bare_lead] = &*MARK;
        let Some(bracket) = opening.find(self.before).filter(|_| closing.is_match(self.after))
        else {
            return match trailing.is_match(self.after) {
                false if self.may_be_negative() => Err("a dash or brackets may make it negative"),
                is_marked => Ok(is_marked),
            };
        };
        let lead = self.before[..bracket.start()].trim_end();
        let is_amount = self.is_money() || self.fraction.len() == 2;
        let is_after_words = !bare_lead.is_match(lead);
        match (is_amount, is_after_words) {
            (true, false) => Ok(true),
            // A count, as in `Inbox (3)`.
            (false, true) if self.fraction.is_empty() => Ok(false),
            (false, false) if !self.is_grouped && !self.after.starts_with('%') => Ok(false),
            _ => Err("its brackets may or may not mean a negative"),
        }
    }

    /// Whether a few letters that may be a currency keep a sign from the digits, as in `-Rp 500`, or
    /// a word runs into the sign of an amount, as in `Balance-$5`.
    fn may_be_negative(&self) -> bool {
        static MARK: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            let unit = r"\p{L}{1,3}[./]{0,2}";
            [
                format!(r"(?:^|\W)[-−–]{unit}\s?$|\p{{L}}-[A-Z]{{0,3}}\p{{Sc}}\s?$|−\s?(?:{CURRENCY}\s?)?$"),
                format!(r"\b{unit}-#|\({unit}\s?#\)|\(#\s?{unit}\)|#\s?{unit}[-−]$"),
                r"#\s?(?:[kKMGT]i?B|[km]?g|lbs?|oz|[kcm]?m|mi|ft|in|m?s|sec|min|h|m?[lL])\)".into(),
            ]
            .map(|pattern| Regex::new(&pattern).expect("it is valid"))
        });
        let [leading, at_an_amount, measure] = &*MARK;
        let around = format!("{}#{}", self.before, self.after);
        let is_amount = self.fraction.len() == 2 || self.is_grouped;
        leading.is_match(self.before)
            || is_amount && at_an_amount.is_match(&around) && !measure.is_match(&around)
    }
}

fn rules(locale: &str) -> Option<Locale> {
    let language = locale.split('-').next()?;
    Locale::from_name(locale).or_else(|_| Locale::from_name(language)).ok()
}

#[cfg(test)]
mod tests {
    use super::read_number;

    #[test]
    fn numbers_are_read_by_locale() {
        for (text, locale, number) in [
            ("Total: $1,234.50", "en-US", 1234.5),
            ("1.234,50 €", "de-DE", 1234.5),
            ("1.234", "de-DE", 1234.0),
            ("1\u{202f}234,5", "fr-FR", 1234.5),
            ("CHF 1’234.50", "de-CH", 1234.5),
            ("₹12,34,567", "en-IN", 1_234_567.0),
            ("-$5.00", "en-US", -5.0),
            ("-CHF 5.00", "en-US", -5.0),
            ("Balance: - US$5.00", "en-US", -5.0),
            ("–€ 5,00", "de-DE", -5.0),
            ("$-5.00", "en-US", -5.0),
            ("Mug - $5.00", "en-US", 5.0),
            ("$.99", "en-US", 0.99),
            ("Rs.500", "en-IN", 500.0),
            ("SKU-12", "en-US", 12.0),
            ("3 items.", "en-US", 3.0),
            ("($5.00)", "en-US", -5.0),
            ("Balance: $(1,234.50)", "en-US", -1234.5),
            ("(5,00 €)", "de-DE", -5.0),
            ("(1.20)", "en-US", -1.2),
            ("($1.2M)", "en-US", -1_200_000.0),
            ("5.00-", "en-US", -5.0),
            ("5,00 €-", "de-DE", -5.0),
            ("5 €- Gutschein", "de-DE", 5.0),
            ("Report (2.45 MB)", "en-US", 2.45),
            ("Fläche (ca. 1.200 qm)", "de-DE", 1200.0),
            ("skillwatch-1.25", "en-US", 1.25),
            ("-\u{200e}$5.00", "en-US", -5.0),
            ("RM 5.00", "en-MY", 5.0),
            ("Flour (5 kg)", "en-US", 5.0),
            ("Wi-Fi 6", "en-US", 6.0),
            ("5.00 DR", "en-GB", -5.0),
            ("1,250.00- overdue", "en-US", -1250.0),
            ("Change –3.2%", "en-US", -3.2),
            ("25 M²", "en-US", 25.0),
            ("3-day pass", "en-US", 3.0),
            ("5,-", "de-DE", 5.0),
            ("10-20", "en-US", 10.0),
            ("Inbox (3)", "en-US", 3.0),
            ("Reviews (1,204)", "en-US", 1204.0),
            ("(3)", "en-US", 3.0),
            ("1.2k stars", "en-US", 1200.0),
            ("4.1K", "en-US", 4100.0),
            ("£2.5m", "en-GB", 2_500_000.0),
            ("1.2B views", "en-US", 1_200_000_000.0),
            ("3 million", "en-US", 3_000_000.0),
            ("1,2 Mio. €", "de-DE", 1_200_000.0),
            ("3.5万人", "ja-JP", 35_000.0),
            ("12 kg", "en-US", 12.0),
            ("5 m", "en-US", 5.0),
            ("20MB", "en-US", 20.0),
            ("3 messages", "en-US", 3.0),
            ("1.5e3", "en-US", 1500.0),
            ("$19⁹⁹", "en-US", 19.99),
            ("19€⁹⁹", "fr-FR", 19.99),
            ("$19.99¹", "en-US", 19.99),
            ("$–5.00", "en-US", -5.0),
            ("€ - 5,00", "nl-NL", -5.0),
            ("－500円", "ja-JP", -500.0),
            ("¥5,000－", "ja-JP", 5000.0),
            ("8조각", "ko-KR", 8.0),
            ("5,000.00 Cr", "en-IN", 5000.0),
            ("▼ ($1.25)", "en-US", -1.25),
            ("INBOX (1,204)", "en-US", 1204.0),
            ("12 tn", "sv-SE", 12_000.0),
            ("1,2 mil. Kč", "cs-CZ", 1_200_000.0),
            ("12 timer", "da-DK", 12.0),
        ] {
            assert_eq!(read_number(text, locale).map(|it| it.as_f64()), Ok(Some(number)), "{text}");
        }
    }

    #[test]
    fn a_long_whole_number_keeps_every_digit() {
        let number = read_number("Id 1152921506151679043", "en-US").unwrap();
        assert_eq!(number.as_u64(), Some(1_152_921_506_151_679_043));
    }

    #[test]
    fn what_can_be_read_in_two_ways_is_refused() {
        let long = "1".repeat(25);
        for text in [
            "Mug ($5.00)",
            "CHECKOUT ($5.00)",
            "★★★★★ (4.75)",
            "1.2b views",
            "3千万円",
            "(1,234)",
            "(4%)",
            "5m ago",
            "512B",
            "$45 100% cotton",
            "$4 120 sold",
            "₹1.5L",
            "10³",
            "4 , 5 6 7",
            "$ 4 2",
            "1万2000",
            &long,
        ] {
            assert!(read_number(text, "en-US").unwrap_err().contains("cannot be read"), "{text}");
        }
    }

    #[test]
    fn sign_beside_an_unknown_currency_is_not_lost() {
        for text in [
            "-RM 42",
            "-Rs. 500",
            "(RM 1,242.10)",
            "(42.10 Kč)",
            "CHF-42.10",
            "Due-$42",
            "Due − $42",
            "4.10 Ft-",
        ] {
            assert!(read_number(text, "en-US").unwrap_err().contains("negative"), "{text}");
        }
    }

    #[test]
    fn triangle_is_a_rise_but_in_japanese_accounts() {
        assert_eq!(read_number("▲1,234", "en-US"), Ok(1234.into()));
        assert!(read_number("▲1,234", "ja-JP").unwrap_err().contains("negative"));
    }

    #[test]
    fn suffix_that_a_locale_reads_otherwise_is_refused() {
        for (text, locale) in [("1,2B", "tr-TR"), ("12 t", "da-DK"), ("1,2M", "id-ID")] {
            assert!(read_number(text, locale).unwrap_err().contains("suffix"), "{text}");
        }
    }

    #[test]
    fn another_locales_number_is_refused() {
        for (text, locale) in [("12,50", "en-US"), ("12.50", "de-DE"), ("1.234,50", "en-US")] {
            assert!(read_number(text, locale).unwrap_err().contains("locale"), "{text}");
        }
    }
}
