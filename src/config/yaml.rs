//! YAML as a tree that remembers where each value was written, and keeps every scalar as the text
//! that was typed: `007`, `1.10` and `no` mean what the key that holds them asks for.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Span, StructureStyle};

/// Both count aliases as what they expand to.
const MOST_VALUES: usize = 250_000;
const MOST_TEXT_BYTES: usize = 8 << 20;
const MOST_DEPTH: usize = 40;

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub line: usize,
    /// Bytes of the file. For an alias, those of the alias itself.
    pub span: Range<usize>,
    /// Some of it is written elsewhere, by an alias or a merge key.
    pub borrowed: bool,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Scalar { text: String, quoted: bool },
    List { items: Vec<Node>, inline: bool },
    Map { entries: Vec<(Node, Node)>, inline: bool },
}

pub struct Fault {
    pub line: usize,
    pub message: String,
    pub remedy: &'static str,
}

struct Builder<'a> {
    text: &'a str,
    /// The length of the byte order mark, which the parser does not see.
    shift: usize,
    events: Box<dyn Iterator<Item = Result<(Event<'a>, Span), Fault>> + 'a>,
    anchors: HashMap<usize, (Node, Size)>,
    size: Size,
}

#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
}

/// Nothing if the file holds no document. A key given twice is a fault that spares the tree.
pub fn parse(text: &str, faults: &mut Vec<Fault>) -> Result<Option<Node>, Fault> {
    let body = text.trim_start_matches('\u{feff}');
    let events = Parser::new_from_str(body)
        .map(|event| {
            event.map_err(|error| Fault {
                line: error.marker().line(),
                message: format!("this is not valid YAML: {}", error.info()),
                remedy: "indent with spaces, close each bracket, and put quotes around a value that \
                         holds `: `, ` #` or `{{`, or starts with `*` or `@`",
            })
        })
        .filter(|event| !matches!(event, Ok((Event::Comment { .. } | Event::Anchor { .. }, _))));
    let shift = text.len() - body.len();
    let mut builder = Builder {
        text,
        shift,
        events: Box::new(events),
        anchors: HashMap::new(),
        size: Size::default(),
    };
    let mut root = None;
    while let Some((event, span)) = builder.events.next().transpose()? {
        if !event.is_node() {
            continue;
        }
        let node = builder.node(event, span, 0, faults)?;
        if !node.is_null() && root.replace(node).is_some() {
            let message = "a second document starts here".into();
            return Err(Fault {
                line: span.start.line(),
                message,
                remedy: "remove the `---` and join the two",
            });
        }
    }
    Ok(root)
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    /// Other text in this node's place.
    pub fn holding(&self, text: String) -> Self {
        Self {
            kind: Kind::Scalar { text, quoted: true },
            line: self.line,
            span: self.span.clone(),
            borrowed: true,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.kind, Kind::Scalar { text, quoted: false } if matches!(text.as_str(), "" | "~" | "null"))
    }

    pub fn entries(&self) -> &[(Node, Node)] {
        match &self.kind {
            Kind::Map { entries, .. } => entries,
            _ => &[],
        }
    }

    pub fn entry(&self, name: &str) -> Option<&(Node, Node)> {
        self.entries().iter().find(|(key, _)| key.text() == Some(name))
    }

    fn depth(&self) -> usize {
        let below = match &self.kind {
            Kind::Scalar { .. } => None,
            Kind::List { items, .. } => items.iter().map(Self::depth).max(),
            Kind::Map { entries, .. } => {
                entries.iter().map(|(key, value)| key.depth().max(value.depth())).max()
            }
        };
        below.map_or(0, |depth| depth + 1)
    }
}

impl<'a> Builder<'a> {
    fn node(
        &mut self,
        event: Event<'a>,
        span: Span,
        depth: usize,
        faults: &mut Vec<Fault>,
    ) -> Result<Node, Fault> {
        let (line, before, anchor) = (span.start.line(), self.size, event.anchor_id());
        let mut node = Node {
            kind: Kind::List { items: vec![], inline: true },
            line,
            span: self.bytes(span),
            borrowed: false,
        };
        self.grow(
            Size { values: 1, bytes: event.scalar().map_or(0, |(text, _)| text.len()) },
            depth,
            line,
        )?;
        match event {
            Event::Scalar { value, style, .. } => {
                let quoted = !matches!(style, ScalarStyle::Plain { .. });
                let text = if !quoted && node.span.is_empty() {
                    String::new()
                } else {
                    value.into_owned()
                };
                node.span.end = node.span.start + self.text[node.span.clone()].trim_end().len();
                node.kind = Kind::Scalar { text, quoted };
            }
            Event::SequenceStart { style, .. } => {
                let inline = style == StructureStyle::Flow;
                node.kind =
                    Kind::List { items: self.children(&mut node, inline, depth, faults)?, inline };
            }
            Event::MappingStart { style, .. } => {
                let inline = style == StructureStyle::Flow;
                let mut children = self.children(&mut node, inline, depth, faults)?.into_iter();
                let pairs = std::iter::from_fn(|| children.next().zip(children.next()));
                let (merges, own): (Vec<_>, _) =
                    pairs.partition(|(key, _)| key.text() == Some("<<"));
                node.borrowed = !merges.is_empty();
                node.kind = Kind::Map { entries: merge(own, merges, faults), inline };
            }
            _ => {
                let anchored = event.alias_id().and_then(|id| self.anchors.get(&id));
                let Some((size, reach)) =
                    anchored.map(|(node, size)| (*size, depth + node.depth()))
                else {
                    let message = "this alias lies inside its own anchor".into();
                    return Err(Fault { line, message, remedy: "write the value out" });
                };
                self.grow(size, reach, line)?;
                node.kind = self.anchors[&event.alias_id().unwrap_or_default()].0.kind.clone();
                node.borrowed = true;
            }
        }
        if let Some(anchor) = anchor {
            let size = Size {
                values: self.size.values - before.values,
                bytes: self.size.bytes - before.bytes,
            };
            self.anchors.insert(anchor, (node.clone(), size));
        }
        Ok(node)
    }

    fn children(
        &mut self,
        parent: &mut Node,
        inline: bool,
        depth: usize,
        faults: &mut Vec<Fault>,
    ) -> Result<Vec<Node>, Fault> {
        let mut children = Vec::new();
        while let Some((event, span)) = self.events.next().transpose()? {
            if !event.is_node() {
                let last_end = children.last().map_or(parent.span.end, |last: &Node| last.span.end);
                // A block ends where the next thing starts, which is past any comments between.
                parent.span.end = if inline { self.bytes(span).end } else { last_end };
                break;
            }
            children.push(self.node(event, span, depth + 1, faults)?);
        }
        Ok(children)
    }

    fn bytes(&self, span: Span) -> Range<usize> {
        let [start, end] =
            [span.start, span.end].map(|mark| mark.byte_offset().unwrap_or_default() + self.shift);
        start..end.max(start)
    }

    fn grow(&mut self, by: Size, depth: usize, line: usize) -> Result<(), Fault> {
        self.size =
            Size { values: self.size.values + by.values, bytes: self.size.bytes + by.bytes };
        let message = if depth > MOST_DEPTH {
            format!("values are nested more than {MOST_DEPTH} deep")
        } else if self.size.values > MOST_VALUES || self.size.bytes > MOST_TEXT_BYTES {
            format!(
                "with its aliases expanded, the file passes the limit of {MOST_VALUES} values or 8 MB"
            )
        } else {
            return Ok(());
        };
        Err(Fault { line, message, remedy: "use fewer aliases, or split the file" })
    }
}

/// A map's own entries, then those that `<<` brings in and it does not have yet.
fn merge(
    own: Vec<(Node, Node)>,
    merges: Vec<(Node, Node)>,
    faults: &mut Vec<Fault>,
) -> Vec<(Node, Node)> {
    let mut seen = HashSet::new();
    let mut is_new = |key: &Node| key.text().is_none_or(|name| seen.insert(name.to_owned()));
    let mut entries = Vec::new();
    for (key, value) in own {
        if is_new(&key) {
            entries.push((key, value));
        } else {
            let message = format!("`{}` is given twice", key.text().unwrap_or_default());
            faults.push(Fault {
                line: key.line,
                message,
                remedy: "remove one, or start a new item with `- `",
            });
        }
    }
    for (key, value) in merges {
        let sources = match value.kind {
            Kind::List { items, .. } => items,
            _ => vec![value],
        };
        for source in sources {
            match source.kind {
                Kind::Map { entries: brought, .. } => {
                    entries.extend(brought.into_iter().filter(|(key, _)| is_new(key)))
                }
                _ => faults.push(Fault {
                    line: key.line,
                    message: "`<<` takes a map".into(),
                    remedy: "give it an alias of a map",
                }),
            }
        }
    }
    entries
}
