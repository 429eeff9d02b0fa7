//! Reads a target.

use super::problem::{Invalid, suggest};
use super::reader::{At, Document};
use crate::skill::{Filter, Locator, Target, TextMatch};

const KINDS: [&str; 8] = ["role", "label", "text", "placeholder", "testid", "css", "xpath", "any"];
const NARROWERS: [&str; 9] =
    ["name", "within", "frame", "has_text", "under", "column", "filter", "nth", "count_hidden"];
const FILTERS: [&str; 7] =
    ["has", "has_no", "is", "contains", "matches", "not_matches", "description"];
const ROLES: &str = "alert alertdialog application article banner blockquote button caption cell \
    checkbox code columnheader combobox complementary contentinfo definition deletion dialog document \
    emphasis feed figure form generic grid gridcell group heading image img insertion link list listbox \
    listitem log main mark marquee math menu menubar menuitem menuitemcheckbox menuitemradio meter \
    navigation note option paragraph progressbar radio radiogroup region row rowgroup rowheader scrollbar \
    search searchbox separator slider spinbutton status strong subscript superscript switch tab table \
    tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem";

pub fn is_role(word: &str) -> bool {
    ROLES.split(' ').any(|known| known == word)
}

pub fn is_target(at: At) -> bool {
    KINDS.iter().any(|kind| at.get(kind).is_some())
}

/// `beside` names the other keys that the same map may have.
pub fn target(at: At, beside: &[&str]) -> Option<Target> {
    if !at.is_map() {
        return at.fail(
            "expected a target here",
            "write one as in `{ role: button, name: Save }` or `{ text: Save }`",
        );
    }
    let known = [&KINDS[..], &NARROWERS, beside].concat();
    at.with_keys(&known)?;
    let kinds: Vec<_> = KINDS.into_iter().filter_map(|kind| Some((kind, at.get(kind)?))).collect();
    let has_stray_key =
        at.node.entries().iter().any(|(key, _)| key.text().is_none_or(|key| !known.contains(&key)));
    let by = match kinds[..] {
        [(kind, value)] => locator(kind, value, at.get("name")),
        // The stray key, which is reported, is most likely the missing one misspelled.
        [] if has_stray_key => None,
        [] => at.fail(
            "the target does not say what to look for",
            format!("add one of: {}", KINDS.join(", ")),
        ),
        [(first, _), (second, _), ..] => at.fail(
            format!("a target takes `{first}` or `{second}`, not both"),
            "keep one, and narrow it with `name`, `has_text` or `within`",
        ),
    };
    let inner = |key| at.get(key).and_then(|inner| target(inner, &[])).map(Box::new);
    let (within, frame) = (inner("within"), inner("frame"));
    let [has_text, under, column] =
        ["has_text", "under", "column"].map(|key| at.get(key).and_then(|text| text.template()));
    let nth = at.get("nth").and_then(|nth| match nth.parse("a whole number", "2")? {
        0 => nth.fail("`nth` counts from 1", "write 1 for the first match, or -1 for the last"),
        place => Some(place),
    });
    let filter = at.get("filter").iter().flat_map(At::list).filter_map(filter).collect();
    let count_hidden = at.is_set("count_hidden");
    Some(Target { by: by?, has_text, under, column, filter, nth, count_hidden, within, frame })
}

/// One that was typed on a command line.
pub fn parse_target(text: &str) -> Result<Target, Invalid> {
    let document = Document::unparsed("the target", text.to_owned()).parsed();
    let read = document.value().and_then(|at| target(at, &[]));
    read.filter(|_| document.errors() == 0).ok_or_else(|| Invalid {
        message: "that is not a target, as `{ role: button, name: Save }` is".into(),
        problems: document.problems(),
    })
}

fn filter(at: At) -> Option<Filter> {
    let [(key, value)] = at.with_keys(&FILTERS)?.entries()[..] else {
        return at.fail("a filter has one key", "make each key an item of the list");
    };
    let inner = |at| match target(at, &[])? {
        inner if inner.frame().is_some() => at.fail("a filter's target has a `frame`", "remove it"),
        inner => Some(inner),
    };
    Some(match key {
        "has" => Filter::Has(inner(value)?),
        "has_no" => Filter::HasNo(inner(value)?),
        "is" if value.is_map() => Filter::Is(vec![inner(value)?]),
        "is" => Filter::Is(value.list().into_iter().filter_map(inner).collect()),
        "contains" => Filter::Contains(value.template()?),
        "matches" => Filter::Matches(value.pattern()?),
        "description" => Filter::Description(value.pattern()?),
        "not_matches" => Filter::NotMatches(value.pattern()?),
        _ => return None,
    })
}

fn locator(kind: &str, value: At, name: Option<At>) -> Option<Locator> {
    if let Some(name) = name.filter(|_| kind != "role") {
        return name.fail("`name` goes only with `role`", "use `has_text`, or look for a `role`");
    }
    Some(match kind {
        "role" => {
            let role = value.word()?.to_lowercase();
            if role == "any" && name.is_none() {
                return value.fail("`role: any` needs a name", "add `name: …`");
            }
            if role != "any" && !is_role(&role) {
                return value.fail(
                    format!("\"{role}\" is not an ARIA role"),
                    suggest(&role, ROLES.split(' ')),
                );
            }
            Locator::Role { role, name: name.and_then(text_match) }
        }
        "any" => Locator::Any { any: alternatives(value)? },
        "label" => Locator::Label { label: text_match(value)? },
        "text" => Locator::Text { text: text_match(value)? },
        "placeholder" => Locator::Placeholder { placeholder: text_match(value)? },
        "testid" => Locator::Testid { testid: value.template()? },
        "css" => Locator::Css { css: value.word().and_then(|_| value.template())? },
        _ => Locator::Xpath { xpath: value.word().and_then(|_| value.template())? },
    })
}

fn alternatives(at: At) -> Option<Vec<Target>> {
    let read: Vec<Option<Target>> = at.list().into_iter().map(|it| target(it, &[])).collect();
    let any: Vec<Target> = read.into_iter().collect::<Option<_>>()?;
    if any.is_empty() {
        return at.fail(
            "`any` has no targets",
            "list them, as in `any: [{ text: Save }, { text: Apply }]`",
        );
    }
    if any.iter().any(|it| it.frame().is_some()) {
        return at
            .fail("a target in `any` has a `frame`", "put `frame` beside `any`, for all of them");
    }
    Some(any)
}

fn text_match(at: At) -> Option<TextMatch> {
    if at.node.entries().iter().any(|(key, _)| key.text().is_some()) {
        let pattern = at.with_keys(&["matches"])?.get("matches")?;
        return Some(TextMatch::Pattern { matches: pattern.pattern()? });
    }
    at.template().map(TextMatch::Whole)
}
