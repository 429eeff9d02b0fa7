//! The scripts that every document gets before its own.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// The isolated world that `ISOLATED` runs in.
pub const WORLD: &str = "skillwatch";

pub static ISOLATED: LazyLock<String> = LazyLock::new(|| {
    compact(concat!(
        "const GENERATED_ID = /",
        include_str!("../matching/generated_id.regex"),
        "/i;\n",
        include_str!("page/dom.js"),
        include_str!("page/aria.js"),
        include_str!("page/query.js"),
        include_str!("page/wait.js"),
        include_str!("page/calm.js"),
        include_str!("page/ticks.js"),
        include_str!("page/seen.js"),
        include_str!("page/act.js"),
        include_str!("page/wiring.js"),
        include_str!("page/fields.js"),
        include_str!("page/left-fields.js"),
        include_str!("page/drawn-list.js"),
        include_str!("page/scroll.js"),
        include_str!("page/properties.js"),
        include_str!("page/figures.js"),
        include_str!("page/read.js"),
        include_str!("page/messages.js"),
        include_str!("page/facts.js"),
        include_str!("page/storage.js"),
        include_str!("page/mask.js"),
        include_str!("page/lists.js"),
        include_str!("page/describe.js"),
        include_str!("page/scope.js"),
        include_str!("page/sight.js"),
        include_str!("page/survey.js"),
        include_str!("page/naming.js"),
        include_str!("page/snapshot.js"),
        include_str!("page/vitals.js"),
        include_str!("page/warm-up.js"),
    ))
});

/// These run in the page's own world.
pub static IN_PAGE: LazyLock<String> = LazyLock::new(|| {
    compact(concat!(
        include_str!("page/tasks.js"),
        include_str!("page/listeners.js"),
        include_str!("page/sockets.js")
    ))
});

/// Drops JSDoc, comment lines and indentation, and escapes all but ASCII: one wider character
/// would double the size of each copy that the browser makes.
fn compact(source: &str) -> String {
    let spare = Regex::new(r"(?ms)/\*\*.*?\*/|^[ \n]*//[^\n]*|^ +|([^\x00-\x7F])")
        .expect("a valid pattern");
    let escaped = |found: &Captures| -> String {
        let wide = found.get(1).map_or("", |it| it.as_str());
        wide.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect()
    };
    spare.replace_all(source, escaped).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compact_script_keeps_its_code_and_its_lines() {
        let source = "// Why.\n/** A\n * b */\nf(/** @type {X} */ (a), 'https://é🙂');\n  // So.\n  g(/…$/u)\n";
        assert_eq!(
            compact(source),
            "\n\nf( (a), 'https://\\u00e9\\ud83d\\ude42');\n\ng(/\\u2026$/u)\n"
        );
    }
}
