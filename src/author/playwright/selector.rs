//! Playwright's selectors: CSS with its own pseudo-classes, and its other engines.

use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;

use super::locator::{Place, by_text, one_of};
use super::text::{Piece, Text, css_string, pattern};
use super::value::{Arguments, Carried, Fields, Value};
use crate::skill::{Filter, Locator, Target};

/// The pieces of a text that are not known yet stand in a selector as these, in order.
const FIRST_MARK: u32 = 0xF0000;

struct Selector<'a>(&'a Text);

pub fn select(from: &Place, selector: &Text) -> Carried<Place> {
    let marked = selector.0.iter().zip(FIRST_MARK..).map(|(piece, mark)| match piece {
        Piece::Plain(text) => text.clone(),
        _ => char::from_u32(mark).unwrap_or_default().into(),
    });
    let marked: String = marked.collect();
    split(&marked, ">>")
        .into_iter()
        .try_fold(from.clone(), |place, part| Selector(selector).part(&place, part.trim()))
}

/// The places that are outside quotes and brackets.
fn outermost(text: &str) -> Vec<usize> {
    let (mut depth, mut quote, mut is_escaped, mut places) = (0, None, false, Vec::new());
    for (at, c) in text.char_indices() {
        if depth == 0 && quote.is_none() && !is_escaped {
            places.push(at);
        }
        match c {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = true,
            _ if quote.is_some() => quote = quote.filter(|open| *open != c),
            // The apostrophe in `text=Don't` opens nothing.
            '"' | '\'' if !text[..at].ends_with(char::is_alphanumeric) => quote = Some(c),
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ => {}
        }
    }
    places
}

fn split<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for at in outermost(text) {
        if at >= start && text[at..].starts_with(separator) {
            parts.push(&text[start..at]);
            start = at + separator.len();
        }
    }
    [parts, vec![&text[start..]]].concat()
}

fn unquoted(text: &str) -> Option<String> {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\(.)").expect("a valid pattern"));
    let inner =
        ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))?;
    Some(ESCAPE.replace_all(inner, "$1").into())
}

impl Selector<'_> {
    fn text(&self, marked: &str) -> Text {
        marked.chars().fold(Text::default(), |text, c| {
            let piece =
                u32::from(c).checked_sub(FIRST_MARK).and_then(|place| self.0.0.get(place as usize));
            text.then(Text(vec![piece.cloned().unwrap_or(Piece::Plain(c.into()))]))
        })
    }

    /// A quoted text, a pattern or bare words, and whether it was quoted.
    fn value(&self, written: &str) -> Carried<(Value, bool)> {
        let slashed = written.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'));
        Ok(
            match (
                unquoted(written),
                slashed.filter(|(_, flags)| flags.chars().all(|it| "gimsuy".contains(it))),
            ) {
                (Some(text), _) => (Value::Text(self.text(&text)), true),
                (_, Some((source, flags))) => (
                    Value::Pattern(pattern(&self.text(source).written(str::to_owned), flags)?),
                    false,
                ),
                _ => (Value::Text(self.text(written)), false),
            },
        )
    }

    fn part(&self, place: &Place, part: &str) -> Carried<Place> {
        static ENGINE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?s)^([\w:-]+)\s*=\s*(.*)").expect("a valid pattern"));
        let (engine, body) = match ENGINE.captures(part).map(|found| found.extract().1) {
            Some([engine, body]) => (engine, body),
            None if unquoted(part).is_some() => ("text", part),
            None if part.trim_start_matches('(').starts_with("//") || part.starts_with("..") => {
                ("xpath", part)
            }
            None => ("css", part),
        };
        match engine {
            "css" => self.css(place, body),
            "xpath" => {
                Ok(place.inside(Target::new(Locator::Xpath { xpath: self.text(body).template() })))
            }
            "text" => {
                let (text, is_exact) = self.value(body)?;
                Ok(place.inside(by_text(&text, is_exact)?))
            }
            "id" | "data-testid" | "data-test-id" | "data-test" => {
                let value = css_string(&self.value(body)?.0.text()?);
                Ok(place.inside(Target::css(format!("[{engine}={value}]"))))
            }
            "nth" => place.nth(body.parse().map_err(|_| "`nth=` needs a number")?),
            "visible" if body == "true" => Ok(place.visible()),
            "role" => self.role(place, body),
            _ => Err(format!("the selector `{engine}=` has no equal in a target").into()),
        }
    }

    /// As in `button[name="Save" i]`.
    fn role(&self, place: &Place, body: &str) -> Carried<Place> {
        let (mut parts, mut options) = (split(body, "[").into_iter(), Fields::new());
        let role = parts.next().unwrap_or_default();
        for option in parts.map(|it| it.trim().trim_end_matches(']')) {
            let value = match option.split_once('=').unwrap_or((option, "true")) {
                ("name", name) => {
                    let loose = name.strip_suffix('i').filter(|it| !it.starts_with('/'));
                    options.insert("exact".into(), Value::Bool(loose.is_none()));
                    self.value(loose.unwrap_or(name).trim())?.0
                }
                (_, value) => value.parse().map_or(Value::Bool(value == "true"), Value::Number),
            };
            options.insert(option.split('=').next().unwrap_or_default().into(), value);
        }
        place.by_role(role, &Arguments(vec![Value::Undefined, Value::Object(Rc::new(options))]))
    }

    fn css(&self, place: &Place, css: &str) -> Carried<Place> {
        static OWN: LazyLock<Regex> = LazyLock::new(|| {
            let names = "has-text|text-is|text-matches|text|visible|nth-match|(left|right)-of|above|below|near|light";
            Regex::new(&format!(r":({names})\b")).expect("a valid pattern")
        });
        let plain = |css: &str| {
            let (scope, any) =
                (css.starts_with(['>', '+', '~']), css.is_empty() || css.ends_with([' ', '>']));
            let css = format!(
                "{}{css}{}",
                if scope { ":scope " } else { "" },
                if any { "*" } else { "" }
            );
            Target::css(self.text(&css).template())
        };
        let (alternatives, places) = (split(css, ","), outermost(css));
        let Some(found) = OWN.captures(css) else { return Ok(place.inside(plain(css))) };
        if alternatives.len() > 1 {
            let each =
                alternatives.iter().map(|it| self.css(&Place::default(), it.trim())?.target());
            return Ok(place.inside(one_of(each.collect::<Carried<_>>()?)));
        }
        let (start, name) = (found.get_match().start(), &found[1]);
        let no_equal = || Err(format!("`:{name}` in this place has no equal in a target").into());
        if !places.contains(&start) {
            return no_equal();
        }
        let mut place = place.inside(plain(&css[..start]));
        let mut rest = &css[start..];
        while let Some(found) = OWN.captures(rest).filter(|it| it.get_match().start() == 0) {
            let after = &rest[found[0].len()..];
            let end = if after.starts_with('(') {
                outermost(after).get(1).copied().unwrap_or(after.len())
            } else {
                0
            };
            let argument = after[..end].trim_start_matches('(').trim_end_matches(')').trim();
            let text = Value::Text(self.text(&unquoted(argument).unwrap_or(argument.into())));
            place = match &found[1] {
                "visible" => place.visible(),
                "has-text" => place.filtered(Filter::Contains(text.text()?.template()))?,
                name @ ("text" | "text-is") => {
                    place.filtered(Filter::Is(vec![by_text(&text, name == "text-is")?]))?
                }
                _ => return no_equal(),
            };
            rest = &after[end..];
        }
        match rest.trim_start() {
            "" => Ok(place),
            inner
                if (inner != rest || inner.starts_with('>')) && !inner.starts_with(['+', '~']) =>
            {
                self.css(&place, inner)
            }
            _ => no_equal(),
        }
    }
}
