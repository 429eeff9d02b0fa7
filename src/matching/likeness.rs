//! Finds an element again on a page that has changed, from its description alone.
//!
//! A score is the weighted mean of the clues that two elements offer: what they say, what they are
//! called, where they lead, where they sit. Nothing here knows a site or the meaning of a word.

#[cfg(test)]
mod bench;
mod clues;
mod profile;
#[cfg(test)]
mod tests;

use crate::run::Element;
use clues::Comparison;
use profile::{Profile, Rarity};

/// The score below which the best candidate is more likely a stranger than the element.
const MIN_SCORE: f64 = 0.62;
/// How far the best candidate must be ahead of the best one that is not nested with it.
const MIN_LEAD: f64 = 0.05;
/// Whatever fills a removed element's place shares its position, size and neighbours, so those
/// alone never make a pick.
const MIN_IDENTITY: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ranked {
    /// Its place among the candidates.
    pub index: usize,
    /// From 0 to 1.
    pub score: f64,
}

/// Every candidate, best first; ties keep their order. A word that many candidates share counts less.
pub fn rank(old: &Element, candidates: &[Element]) -> Vec<Ranked> {
    compare_all(old, candidates).into_iter().map(|(ranked, _)| ranked).collect()
}

/// The index of the best candidate, unless it is too unlike `old` or has a close rival.
pub fn pick(old: &Element, candidates: &[Element]) -> Option<usize> {
    let compared = compare_all(old, candidates);
    let ((best, comparison), others) = compared.split_first()?;
    let rival =
        others.iter().find(|(other, _)| !nested(&candidates[best.index], &candidates[other.index]));
    let confident = best.score >= MIN_SCORE
        && rival.is_none_or(|(rival, _)| best.score - rival.score >= MIN_LEAD)
        && comparison.identity().is_none_or(|identity| identity >= MIN_IDENTITY)
        && !comparison.is_another();
    confident.then_some(best.index)
}

fn compare_all(old: &Element, candidates: &[Element]) -> Vec<(Ranked, Comparison)> {
    let old = Profile::of(old);
    let profiles: Vec<_> = candidates.iter().map(Profile::of).collect();
    let rarity = Rarity::among(&profiles);
    let comparisons = profiles.iter().map(|new| Comparison::of(&rarity, &old, new));
    let mut compared: Vec<_> = comparisons
        .enumerate()
        .map(|(index, comparison)| (Ranked { index, score: comparison.score() }, comparison))
        .collect();
    compared.sort_by(|(a, _), (b, _)| b.score.total_cmp(&a.score));
    compared
}

/// A link, its wrapper and the span in it are one thing to a user, not rivals.
pub fn nested(a: &Element, b: &Element) -> bool {
    let holds = |outer: &str, inner: &str| {
        !outer.is_empty() && inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'))
    };
    holds(&a.xpath, &b.xpath) || holds(&b.xpath, &a.xpath)
}
