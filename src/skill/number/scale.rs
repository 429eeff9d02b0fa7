//! Reads the suffix that scales a figure, as in `1.2k`.

use super::Figure;

const UNIT_OR_SCALE: &str = "its suffix may be a unit or a scale";
const BY_LANGUAGE: &str = "its suffix differs from language to language";

/// The powers of ten that follow a figure, in lower case.
const SCALES: [(&str, i32); 6] = [
    ("k thousand tsd tys тыс 千 천", 3),
    ("万 萬 만", 4),
    ("lakh lakhs", 5),
    ("million millions millionen millones milhões milioni mio mln mn млн", 6),
    ("crore crores", 7),
    ("bn milliard milliards milliarde milliarden mrd mld млрд", 9),
];

/// The suffixes and powers of ten of a locale's short format.
fn local_scales(locale: &str) -> impl Iterator<Item = (&'static str, i32)> {
    let is_its = |language: &str| locale.split('-').next() == Some(language);
    let mut lines = include_str!("scales.txt").lines().filter_map(|line| line.split_once(' '));
    let entries = lines.find(|(name, _)| is_its(name)).map_or("", |(_, entries)| entries);
    let entries = entries.split(' ').filter_map(|entry| entry.split_once(':'));
    entries.map(|(suffix, power)| (suffix, power.parse().expect("a power of ten")))
}

impl<'a> Figure<'a> {
    /// The power of ten that a suffix stands for, and the text after it.
    pub(super) fn scale(&self, locale: &str) -> Result<(i32, &'a str), &'static str> {
        let local = local_scales(locale).find_map(|(suffix, power)| {
            let rest = self.after.trim_start().strip_prefix(suffix)?;
            let is_word = !rest.starts_with(|c: char| c.is_alphabetic() && !"원円".contains(c));
            is_word.then_some((suffix, power, rest))
        });
        let (power, rest) = match (local, self.common_scale(locale)) {
            (Some((_, own, _)), Ok((common, _))) if common != 0 && common != own => {
                return Err(BY_LANGUAGE);
            }
            (Some((suffix, ..)), Ok((0, _)) | Err(_)) if suffix.len() == 1 => {
                return Err(UNIT_OR_SCALE);
            }
            (Some((_, power, rest)), _) => (power, rest),
            (None, common) => common?,
        };
        let goes_on = |c: char| c.is_ascii_digit() || "万萬億亿만억".contains(c);
        match power != 0 && rest.starts_with(goes_on) {
            true => Err("more digits or another suffix follow its suffix"),
            false => Ok((power, rest)),
        }
    }

    /// As `scale`, by the suffixes that many languages share.
    fn common_scale(&self, locale: &str) -> Result<(i32, &'a str), &'static str> {
        let spaced = self.after.trim_start();
        let is_attached = spaced.len() == self.after.len();
        let end = match spaced.chars().next() {
            // These scripts have no spaces between words.
            Some(first) if first > '\u{3000}' => first.len_utf8(),
            _ => spaced.find(|c: char| !c.is_alphabetic()).unwrap_or(spaced.len()),
        };
        let (word, rest) = spaced.split_at(end);
        let (lower, is_english) = (word.to_lowercase(), locale.starts_with("en"));
        let listed = SCALES.iter().find(|(words, _)| words.split(' ').any(|it| it == lower));
        let power = match (word, listed) {
            _ if rest.starts_with(['²', '³']) => return Ok((0, self.after)),
            ("K" | "M", _) if !is_attached && !self.is_money() => return Err(UNIT_OR_SCALE),
            (_, Some((_, power))) => *power,
            ("億" | "亿" | "억", _) => 8,
            ("M", _) => 6,
            ("m" | "MM", _) if self.is_money() => 6,
            ("B" | "b", _) if self.is_money() => 9,
            ("B", _) if is_attached && !self.fraction.is_empty() => 9,
            ("T" | "tn", _) if self.is_money() => 12,
            ("billion" | "Billion", _) if is_english => 9,
            ("trillion" | "Trillion", _) if is_english => 12,
            ("m" | "B" | "T", _) if is_attached => return Err(UNIT_OR_SCALE),
            ("B" | "b", _) if !self.fraction.is_empty() => return Err(UNIT_OR_SCALE),
            ("L" | "Cr", _) if is_attached && (self.is_money() || locale == "en-IN") => {
                return Err(UNIT_OR_SCALE);
            }
            (
                "mil" | "mi" | "Md" | "Cr" | "bi" | "Bio" | "billion" | "Billion" | "Billionen",
                _,
            ) if !is_english || self.is_money() => return Err(BY_LANGUAGE),
            _ => return Ok((0, self.after)),
        };
        Ok((power, rest))
    }
}
