//! What tokens cost.

use super::message::Usage;
use crate::config::Price;

/// For a model whose price is not known. It is above that of every flagship.
pub const ASSUMED: Price =
    Price { input: 15.0, output: 75.0, cache_read: 15.0, cache_write: 18.75 };

/// The name may have a router's `vendor/` before it and a date after it. Any other ending, as in
/// `-pro`, may cost many times as much.
pub fn known(model: &str) -> Option<Price> {
    let model = model.rsplit('/').next()?;
    let is_date = |rest: &str| rest.starts_with("-20") && !rest.contains(char::is_alphabetic);
    include_str!("prices.txt").lines().find_map(|line| {
        let mut words = line.split_whitespace();
        model.strip_prefix(words.next()?).filter(|rest| rest.is_empty() || is_date(rest))?;
        let mut next = || words.next()?.parse().ok();
        Some(Price { input: next()?, output: next()?, cache_read: next()?, cache_write: next()? })
    })
}

pub fn cost(usage: &Usage, price: Price) -> f64 {
    let parts = [
        (usage.input, price.input),
        (usage.output, price.output),
        (usage.cache_read, price.cache_read),
        (usage.cache_write, price.cache_write),
    ];
    usage
        .usd
        .unwrap_or_else(|| parts.iter().map(|(tokens, each)| *tokens as f64 * each / 1e6).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_its_own_price_or_none() {
        for (model, output) in [
            ("gpt-5.5", Some(30.0)),
            ("gpt-5.5-pro", Some(180.0)),
            ("openai/gpt-5.5-2026-04-23", Some(30.0)),
            ("claude-opus-5-5", Some(20.0)),
            ("claude-opus-5-7", None),
            ("gpt-6-luna-pro", None),
        ] {
            assert_eq!(known(model).map(|price| price.output), output, "{model}");
        }
    }
}
