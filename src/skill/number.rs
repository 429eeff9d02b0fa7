//! Reads a number out of text such as `1.234,50 €`, by a locale's rules.

use std::sync::LazyLock;

use num_format::Locale;
use regex::Regex;

/// A space separates thousands only before exactly three digits, so `2 45.00` starts with 2.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let digits = r"[0-9]+(?:[.,'’][0-9]+|[ \u{a0}\u{202f}][0-9]{3}\b)*|[.,][0-9]+";
    // After a word, a dash that stands apart only separates, as in `Mug - 5.00`.
    let minus = r"[^\w][-−]|(?:^|:)\s*[-−–]\s?";
    let currency = r"(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3})\s?";
    Regex::new(&format!(r"((?:{minus})(?:{currency})?)?({digits})")).expect("a valid pattern")
});

pub fn is_known_locale(locale: &str) -> bool {
    rules(locale).is_some()
}

/// The first number in `text`. One that the locale would not write, as `12,50` in English, is
/// refused rather than guessed at.
pub fn read_number(text: &str, locale: &str) -> Result<f64, String> {
    let found = NUMBER.captures(text).ok_or_else(|| format!("\"{text}\" holds no number"))?;
    let digits = found.get(2).expect("the pattern's second group is not optional");
    let ends_a_word = text[..digits.start()].ends_with(char::is_alphabetic);
    let digits = match ends_a_word {
        true => digits.as_str().trim_start_matches(['.', ',']),
        false => digits.as_str(),
    };
    let decimal = rules(locale).unwrap_or(Locale::en).decimal();
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, "0"));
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
    let fraction = fraction.split_whitespace().next().unwrap_or("0");
    match format!("0{}.{fraction}", groups.concat()).parse::<f64>() {
        Ok(number) if well_grouped => Ok(if found.get(1).is_some() { -number } else { number }),
        _ => Err(format!(
            "\"{digits}\" is not how {locale} writes a number; set the monitor's `locale`"
        )),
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
        ] {
            assert_eq!(read_number(text, locale), Ok(number), "{text}");
        }
    }

    #[test]
    fn another_locales_number_is_refused() {
        for (text, locale) in [("12,50", "en-US"), ("12.50", "de-DE"), ("1.234,50", "en-US")] {
            assert!(read_number(text, locale).unwrap_err().contains("locale"), "{text}");
        }
    }
}
