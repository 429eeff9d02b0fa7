//! A string of a test, parts of which may be known only when the skill runs.

use crate::skill::literal;

#[derive(Clone, Default, PartialEq)]
pub struct Text(pub Vec<Piece>);

#[derive(Clone, PartialEq)]
pub enum Piece {
    Plain(String),
    /// An expression of a template.
    Name(String),
    /// The input that stands for a variable of the environment.
    Env {
        input: String,
        fallback: Option<String>,
    },
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(vec![Piece::Plain(text.into())])
    }
}

impl Text {
    pub fn name(expression: &str) -> Self {
        Self(vec![Piece::Name(expression.into())])
    }

    pub fn then(mut self, other: Self) -> Self {
        for piece in other.0 {
            match (self.0.last_mut(), piece) {
                (_, Piece::Plain(more)) if more.is_empty() => {}
                (Some(Piece::Plain(text)), Piece::Plain(more)) => text.push_str(&more),
                (_, piece) => self.0.push(piece),
            }
        }
        self
    }

    /// Nothing if a part is not known yet.
    pub fn plain(&self) -> Option<&str> {
        match &self.0[..] {
            [] => Some(""),
            [Piece::Plain(text)] => Some(text),
            _ => None,
        }
    }

    pub fn size(&self) -> usize {
        self.0
            .iter()
            .map(|piece| if let Piece::Plain(text) = piece { text.len() } else { 16 })
            .sum()
    }

    /// A template, with `write` for its known parts.
    pub fn written(&self, write: impl Fn(&str) -> String) -> String {
        let piece = |piece: &Piece| match piece {
            Piece::Plain(text) => write(text),
            Piece::Name(name) | Piece::Env { input: name, .. } => format!("{{{{ {name} }}}}"),
        };
        self.0.iter().map(piece).collect()
    }

    pub fn template(&self) -> String {
        self.written(literal)
    }

    /// With one space for each run of white space, and none at the ends.
    pub fn squashed(&self) -> Self {
        let last = self.0.len().saturating_sub(1);
        let piece = |(place, piece): (usize, &Piece)| {
            let Piece::Plain(text) = piece else { return piece.clone() };
            let [before, after] =
                [place > 0, place < last].map(|is_inner| if is_inner { "." } else { "" });
            let text = crate::text::squash(&format!("{before}{text}{after}"));
            Piece::Plain(text[before.len()..text.len() - after.len()].into())
        };
        Self(self.0.iter().enumerate().map(piece).collect())
    }

    /// A pattern that finds it.
    pub fn pattern(&self) -> String {
        self.squashed().written(escaped)
    }
}

/// For a pattern that means the same to Rust and to a page, and starts no template.
pub fn escaped(text: &str) -> String {
    let one = |c: char| match c {
        '{' => r"\x7b".to_owned(),
        _ if r"\.+*?()|[]}^$".contains(c) => format!("\\{c}"),
        _ => c.into(),
    };
    text.chars().map(one).collect()
}

/// For a string in a CSS selector.
pub fn css_string(text: &Text) -> String {
    let escape =
        |text: &str| literal(&text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\a "));
    format!("\"{}\"", text.written(escape))
}

/// A JavaScript pattern as ours.
pub fn pattern(source: &str, flags: &str) -> Result<String, String> {
    let flags: String = flags.chars().filter(|flag| "ims".contains(*flag)).collect();
    let pattern = if flags.is_empty() { source.into() } else { format!("(?{flags}){source}") };
    match regex::Regex::new(&pattern.replace("{{", "").replace("}}", "")) {
        Ok(_) => Ok(pattern.replace(r"\/", "/")),
        Err(_) => Err("this pattern looks around or refers back, which ours cannot".into()),
    }
}
