//! What tokens cost.

use super::message::Usage;
use crate::config::Price;

/// Input, output, cache read and cache write, as listed in December 2026. Where sources differ,
/// the higher price stands.
const KNOWN: [(&str, [f64; 4]); 9] = [
    ("claude-sonnet-5-6", [2.0, 10.0, 0.2, 2.5]),
    ("claude-sonnet-5-5", [2.0, 10.0, 0.2, 2.5]),
    ("claude-opus-5-6", [4.0, 20.0, 0.2, 5.0]),
    ("claude-opus-5-5", [4.0, 20.0, 0.2, 5.0]),
    ("claude-fable-5-2", [8.0, 40.0, 0.2, 10.0]),
    // Its price for a long prompt.
    ("claude-haiku-5-5", [0.5, 2.5, 0.01, 0.125]),
    ("claude-haiku-4-5", [1.0, 5.0, 0.1, 1.25]),
    ("gpt-6.1-terra", [1.0, 5.0, 1.0, 1.0]),
    ("gpt-6-luna", [0.1, 0.5, 0.1, 0.1]),
];

pub fn known(model: &str) -> Option<Price> {
    let (_, [input, output, cache_read, cache_write]) =
        KNOWN.into_iter().find(|(name, _)| model.starts_with(name))?;
    Some(Price { input, output, cache_read, cache_write })
}

pub fn cost(usage: &Usage, price: Option<Price>) -> Option<f64> {
    let by_list = |price: Price| {
        let parts = [
            (usage.input, price.input),
            (usage.output, price.output),
            (usage.cache_read, price.cache_read),
            (usage.cache_write, price.cache_write),
        ];
        parts.into_iter().map(|(tokens, each)| tokens as f64 * each / 1e6).sum()
    };
    usage.usd.or(price.map(by_list))
}
