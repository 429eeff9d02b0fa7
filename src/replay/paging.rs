//! Joins what a list shows from one page or scroll to the next.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::browser::Item;
use crate::skill::More;

pub(super) fn values(items: &[Item]) -> Vec<Value> {
    items.iter().map(|item| item.value.clone()).collect()
}

/// The first item with each value of the field `key`.
pub(super) fn distinct<'a>(
    items: &'a [Value],
    key: Option<&'a str>,
) -> impl Iterator<Item = &'a Value> {
    let mut seen = HashSet::new();
    items.iter().filter(move |item| {
        key.map(|key| &item[key]).is_none_or(|key| key.is_null() || seen.insert(key))
    })
}

/// `list` ends with the items that showed `before`. One that grows, or slides, shows again what it
/// showed. A new page does not.
pub(super) fn extend(list: &mut Vec<Value>, before: &[Item], now: &[Item], more: &More) {
    let (is_click, is_longer) = (matches!(more, More::Click(_)), now.len() > before.len());
    if is_longer && values(now).starts_with(&values(before)) {
        return list.extend(values(&now[before.len()..]));
    }
    // New items may have come on top or in several columns, and an old one's age may have changed.
    let least_kept = if is_click { before.len() / 2 + 1 } else { before.len() };
    let top = |items: &[Item]| items.iter().map(|it| it.depth).min();
    let has_slid = !is_click && top(now) > top(before);
    let has_grown = is_longer && !has_slid && count_kept(before, now) >= least_kept;
    if has_grown {
        list.truncate(list.len().saturating_sub(before.len()));
    }
    if is_click {
        return list.extend(values(now));
    }
    let [before, now] = [before, now].map(from_the_top);
    let known = if has_grown { 0 } else { overlap(&before, &now) };
    list.extend(values(&now[known..]));
}

fn count_kept(before: &[Item], now: &[Item]) -> usize {
    let mut left = HashMap::<&Value, usize>::new();
    now.iter().for_each(|item| *left.entry(&item.value).or_default() += 1);
    let is_kept = |item: &&Item| {
        left.get_mut(&item.value).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    };
    before.iter().filter(is_kept).count()
}

/// A list that moves a few rows about has them in any order in the document.
fn from_the_top(items: &[Item]) -> Vec<Item> {
    let mut sorted = items.to_vec();
    sorted.sort_by_key(|item| item.depth);
    sorted
}

/// How many items at the top of a list that has slid showed before.
fn overlap(before: &[Item], now: &[Item]) -> usize {
    let is_last = |it: &Item| {
        before.last().is_some_and(|last| (last.depth, &last.value) == (it.depth, &it.value))
    };
    let by_place = now.iter().rposition(is_last).map(|place| place + 1);
    let (before, now) = (values(before), values(now));
    let by_value =
        || (1..=before.len().min(now.len())).rfind(|count| before.ends_with(&now[..*count]));
    by_place.or_else(by_value).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skill::Target;

    /// Each letter is an item, and lies further down the later it comes in the alphabet.
    fn joined(views: &[&str], more: &More) -> String {
        let item = |letter: char| Item { value: letter.to_string().into(), depth: letter as i64 };
        let views: Vec<Vec<Item>> = views.iter().map(|it| it.chars().map(item).collect()).collect();
        let mut list = values(&views[0]);
        views.windows(2).for_each(|pair| extend(&mut list, &pair[0], &pair[1], more));
        list.iter().filter_map(Value::as_str).collect()
    }

    #[test]
    fn each_item_is_read_once_wherever_the_list_grows() {
        let (click, scroll) = (More::Click(Target::css("button")), More::Scroll(()));
        for (views, more, list) in [
            (&["ab", "cd", "e"][..], &click, "abcde"),
            (&["ab", "abcd"], &click, "abcd"),
            (&["ab", "cdab", "efcdab"], &click, "efcdab"),
            (&["abc", "Abcdef"], &click, "Abcdef"),
            (&["ab", "bcd"], &click, "abbcd"),
            (&["abc", "bcde", "def"], &scroll, "abcdef"),
            (&["adz", "abdezy"], &scroll, "abdeyz"),
        ] {
            assert_eq!(joined(views, more), list, "{views:?}");
        }
    }
}
