//! The data of each page, which is also what the API gives.

mod aftermath;
pub mod fleet;
pub mod heals;
pub mod history;
pub mod library;
pub mod monitor;
pub mod runs;

use serde_json::Value;

use crate::text::fold;

const PAGE_LENGTH: usize = 50;

/// Whether each word of a search, which is folded, is in one of the texts.
fn matches<'a>(search: &str, texts: impl IntoIterator<Item = &'a str>) -> bool {
    if search.is_empty() {
        return true;
    }
    let all = fold(&texts.into_iter().collect::<Vec<_>>().join(" "));
    search.split(' ').all(|word| all.contains(word))
}

/// The page that is nearest to the one asked for, counted from 1, how many there are, and its items.
pub fn paged<T>(all: &[T], page: usize) -> (usize, usize, &[T]) {
    let pages = all.len().div_ceil(PAGE_LENGTH).max(1);
    let page = page.clamp(1, pages);
    (page, pages, all.chunks(PAGE_LENGTH).nth(page - 1).unwrap_or_default())
}

/// Both are objects.
fn joined(mut one: Value, other: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut one, other) {
        fields.extend(more);
    }
    one
}
