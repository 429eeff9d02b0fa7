//! Keys by the names that `press` gives them, as on a US keyboard.

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    /// `KeyboardEvent.key`
    pub name: String,
    /// `KeyboardEvent.code`
    pub code: String,
    /// `KeyboardEvent.keyCode`
    pub number: u32,
    /// What it types, if anything.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Keystroke {
    pub modifiers: Vec<Key>,
    pub key: Key,
}

const NAMED: [(&str, &str, u32); 21] = [
    ("Backspace", "", 8),
    ("Tab", "", 9),
    ("Enter", "Return", 13),
    ("Shift", "", 16),
    ("Control", "Ctrl", 17),
    ("Alt", "Option", 18),
    ("Escape", "Esc", 27),
    ("PageUp", "", 33),
    ("PageDown", "", 34),
    ("End", "", 35),
    ("Home", "", 36),
    ("ArrowLeft", "Left", 37),
    ("ArrowUp", "Up", 38),
    ("ArrowRight", "Right", 39),
    ("ArrowDown", "Down", 40),
    ("Insert", "", 45),
    ("Delete", "Del", 46),
    ("Meta", "Cmd", 91),
    ("ContextMenu", "", 93),
    ("CapsLock", "", 20),
    ("NumLock", "", 144),
];
/// The characters on a key, without and with Shift.
const PUNCTUATION: [(&str, &str, u32); 12] = [
    (" ", "Space", 32),
    (";:", "Semicolon", 186),
    ("=+", "Equal", 187),
    (",<", "Comma", 188),
    ("-_", "Minus", 189),
    (".>", "Period", 190),
    ("/?", "Slash", 191),
    ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221),
    ("'\"", "Quote", 222),
];

impl Keystroke {
    pub fn parse(text: &str) -> Result<Self, String> {
        // The last character is never a separator, so that `Control++` is a key too.
        let last = text.char_indices().last().map_or(0, |(start, _)| start);
        let (held, name) =
            text[..last].rfind('+').map_or(("", text), |plus| (&text[..plus], &text[plus + 1..]));
        let modifier = |name: &str| {
            Key::named(name.trim())
                .filter(Key::is_modifier)
                .ok_or_else(|| format!("\"{name}\" is not Control, Alt, Shift or Meta"))
        };
        let modifiers: Vec<Key> =
            held.split_terminator('+').map(modifier).collect::<Result<_, _>>()?;
        let name = if name == " " { name } else { name.trim() };
        let mut key = Key::named(name).ok_or_else(|| format!("there is no key \"{name}\""))?;
        if modifiers.iter().any(|held| held.name == "Shift") && key.code.starts_with("Key") {
            key = Key::typing(key.number as u8 as char);
        }
        if modifiers.iter().any(|held| held.name != "Shift") {
            key.text.clear();
        }
        Ok(Self { modifiers, key })
    }
}

impl Key {
    pub fn typing(c: char) -> Self {
        let upper = c.to_ascii_uppercase();
        let (code, number) = match c {
            '\n' => return Self::named("Enter").expect("Enter is in the table"),
            'a'..='z' | 'A'..='Z' => (format!("Key{upper}"), u32::from(upper)),
            '0'..='9' => (format!("Digit{c}"), u32::from(c)),
            _ => {
                let found = PUNCTUATION.iter().find(|(characters, ..)| characters.contains(c));
                found.map_or((String::new(), 0), |(_, code, number)| (code.to_string(), *number))
            }
        };
        Self { name: c.into(), code, number, text: c.into() }
    }

    fn named(name: &str) -> Option<Self> {
        if let Ok(c) = name.parse() {
            return Some(Self::typing(c));
        }
        if name.eq_ignore_ascii_case("Space") {
            return Some(Self::typing(' '));
        }
        let function = name
            .strip_prefix(['F', 'f'])
            .and_then(|n| n.parse().ok())
            .filter(|n| (1..=12u32).contains(n));
        let is_it = |known: &str| !known.is_empty() && known.eq_ignore_ascii_case(name);
        let (name, number) = match function {
            Some(n) => (format!("F{n}"), 111 + n),
            None => NAMED
                .iter()
                .find(|(name, alias, _)| is_it(name) || is_it(alias))
                .map(|it| (it.0.to_owned(), it.2))?,
        };
        let text = if name == "Enter" { "\r" } else { "" }.to_owned();
        let mut key = Self { code: name.clone(), name, number, text };
        if key.is_modifier() {
            key.code.push_str("Left");
        }
        Some(key)
    }

    fn is_modifier(&self) -> bool {
        ["Control", "Alt", "Shift", "Meta"].contains(&self.name.as_str())
    }
}
