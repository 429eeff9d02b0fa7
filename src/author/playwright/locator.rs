//! Playwright's locators as targets, with their meaning: a name matches in part and in any case,
//! and hidden elements count.

use super::selector;
use super::text::{Text, css_string, escaped};
use super::value::{Arguments, Carried, Fields, Value, is_set};
use crate::config::is_role;
use crate::skill::{Filter, Locator, Target, TextMatch};

pub const USUAL_TEST_ID: &str = "data-testid";
const STATES: [(&str, &str); 5] = [
    ("checked", ":checked, [aria-checked=true]"),
    ("disabled", ":disabled, [aria-disabled=true]"),
    ("expanded", "[aria-expanded=true]"),
    ("pressed", "[aria-pressed=true]"),
    ("selected", "option:checked, [aria-selected=true]"),
];

/// A page, a frame in it, or elements in one of those.
#[derive(Clone, Default)]
pub struct Place {
    pub tab: usize,
    frame: Option<Target>,
    elements: Option<Target>,
    /// It has been narrowed to what shows.
    is_visible: bool,
}

impl Place {
    pub fn page(tab: usize) -> Self {
        Self { tab, ..Self::default() }
    }

    pub fn is_page(&self) -> bool {
        self.frame.is_none() && self.elements.is_none()
    }

    pub fn target(&self) -> Carried<Target> {
        Ok(Target { frame: self.frame.clone().map(Box::new), ..self.elements()? })
    }

    /// For a read, which may take hidden elements too.
    pub fn list(&self) -> Carried<Target> {
        let target = self.target()?;
        Ok(Target { count_hidden: target.count_hidden || self.counts_hidden(&target), ..target })
    }

    pub fn is_locator(&self) -> bool {
        self.elements.is_some()
    }

    fn elements(&self) -> Carried<Target> {
        self.elements.clone().ok_or("a locator is expected here".into())
    }

    fn counts_hidden(&self, target: &Target) -> bool {
        !self.is_visible && !matches!(target.by, Locator::Role { .. } | Locator::Any { .. })
    }

    pub fn inside(&self, mut inner: Target) -> Self {
        let mut outermost = &mut inner.within;
        while let Some(outer) = outermost {
            outermost = &mut outer.within;
        }
        *outermost = self.elements.clone().map(Box::new);
        Self { elements: Some(inner), is_visible: false, ..self.clone() }
    }

    /// `nth` comes last in a target, so what follows it needs a target around that one.
    fn narrowed(&self, narrow: impl FnOnce(&mut Target)) -> Carried<Self> {
        let mut target = match self.elements()? {
            counted if counted.nth.is_some() => Target::new(Locator::Any { any: vec![counted] }),
            target => target,
        };
        narrow(&mut target);
        Ok(Self { elements: Some(target), ..self.clone() })
    }

    pub fn filtered(&self, filter: Filter) -> Carried<Self> {
        self.narrowed(|target| target.filter.push(filter))
    }

    pub fn visible(&self) -> Self {
        Self { is_visible: true, ..self.clone() }
    }

    /// From 0, or back from -1.
    pub fn nth(&self, index: i32) -> Carried<Self> {
        if let (None, Some(frame)) = (&self.elements, &self.frame) {
            let holder = Self {
                elements: Some(Target { frame: None, ..frame.clone() }),
                frame: frame.frame().cloned(),
                ..self.clone()
            };
            return holder.nth(index)?.content();
        }
        self.narrowed(|target| {
            target.count_hidden = self.counts_hidden(target);
            target.nth = Some(index.saturating_add(i32::from(index >= 0)));
        })
    }

    fn content(&self) -> Carried<Self> {
        Ok(Self { frame: Some(self.target()?), ..Self::page(self.tab) })
    }

    fn with_options(self, options: &Fields) -> Carried<Self> {
        options.iter().try_fold(self, |place, (name, value)| {
            place.filtered(match (name.as_str(), value) {
                ("hasText", Value::Pattern(pattern)) => Filter::Matches(pattern.clone()),
                ("hasText", text) => Filter::Contains(text.text()?.template()),
                ("hasNotText", Value::Pattern(pattern)) => Filter::NotMatches(pattern.clone()),
                ("hasNotText", text) => {
                    Filter::NotMatches(format!("(?i){}", text.text()?.pattern()))
                }
                ("has", inner) => Filter::Has(inner.place()?.elements()?),
                ("hasNot", inner) => Filter::HasNo(inner.place()?.elements()?),
                (_, visible) if visible.truth()? => return Ok(place.visible()),
                _ => return Err("a step cannot use a hidden element".into()),
            })
        })
    }

    /// Nothing if the method gives no locator or frame.
    pub fn call(&self, method: &str, given: &Arguments, test_id: &str) -> Carried<Option<Self>> {
        const FILTERS: [&str; 5] = ["hasText", "hasNotText", "has", "hasNot", "visible"];
        let first = given.get(0);
        let is_exact = || is_set(&given.options(1, &["exact"])?, "exact");
        let by = |by| self.inside(Target::new(by));
        let by_attribute = |name: &str, is_exact: bool| -> Carried<Self> {
            let value = css_string(&first.text()?);
            let css =
                if is_exact { format!("[{name}={value}]") } else { format!("[{name}*={value} i]") };
            Ok(self.inside(Target::css(css)))
        };
        Ok(Some(match (method, &first) {
            ("getByRole", _) => self.by_role(&first.plain()?, given)?,
            ("getByText", _) => self.inside(by_text(&first, is_exact()?)?),
            ("getByLabel", _) => by(Locator::Label { label: text_match(&first, is_exact()?)? }),
            ("getByPlaceholder", _) => {
                by(Locator::Placeholder { placeholder: text_match(&first, is_exact()?)? })
            }
            ("getByAltText" | "getByTitle" | "getByTestId", Value::Pattern(_)) => {
                return Err(format!(
                    "`{method}` can be carried over only with a text, not a pattern"
                )
                .into());
            }
            ("getByAltText", _) => by_attribute("alt", is_exact()?)?,
            ("getByTitle", _) => by_attribute("title", is_exact()?)?,
            ("getByTestId", _) if test_id == USUAL_TEST_ID => {
                by(Locator::Testid { testid: first.text()?.template() })
            }
            ("getByTestId", _) => by_attribute(test_id, true)?,
            ("locator", Value::Place(inner)) => {
                self.inside(inner.elements()?).with_options(&given.options(1, &FILTERS)?)?
            }
            ("locator", _) => selector::select(self, &first.text()?)?
                .with_options(&given.options(1, &FILTERS)?)?,
            ("filter", _) => self.clone().with_options(&given.options(0, &FILTERS)?)?,
            ("first", _) => self.nth(0)?,
            ("last", _) => self.nth(-1)?,
            ("nth", _) => self.nth(first.number()? as i32)?,
            ("and", _) => self.filtered(Filter::Is(vec![first.place()?.elements()?]))?,
            ("or", _) => {
                let either = one_of(vec![self.elements()?, first.place()?.elements()?]);
                Self { elements: Some(either), is_visible: false, ..self.clone() }
            }
            ("frameLocator", _) => selector::select(self, &first.text()?)?.content()?,
            ("contentFrame", _) => self.content()?,
            ("frame", _) => {
                let name = first.text().or_else(|_| {
                    given.options(0, &["name"])?.remove("name").unwrap_or_default().text()
                })?;
                self.inside(Target::css(format!(":is(iframe, frame)[name={}]", css_string(&name))))
                    .content()?
            }
            ("describe" | "mainFrame", _) => self.clone(),
            _ => return Ok(None),
        }))
    }

    pub fn by_role(&self, role: &str, given: &Arguments) -> Carried<Self> {
        let known =
            [&["name", "description", "exact", "level"][..], &STATES.map(|state| state.0)].concat();
        let (options, role) = (given.options(1, &known)?, role.to_lowercase());
        if !is_role(&role) {
            return Err(format!("a target has no role \"{role}\"").into());
        }
        let name = options.get("name").map(|name| text_match(name, is_set(&options, "exact")?));
        let mut target = Target::new(Locator::Role { role, name: name.transpose()? });
        if let Some(text) = options.get("description") {
            let pattern = text_match(text, is_set(&options, "exact")?)?;
            target.filter.push(Filter::Description(pattern.text().into()));
        }
        let mut is = |css: String| target.filter.push(Filter::Is(vec![Target::css(css)]));
        if let Some(level) = options.get("level").map(Value::number).transpose()? {
            is(format!("h{level}:not([aria-level]), [aria-level='{level}']"));
        }
        for (state, css) in STATES.iter().filter(|(state, _)| options.contains_key(*state)) {
            is(if is_set(&options, state)? { (*css).into() } else { format!(":not({css})") });
        }
        Ok(self.inside(target))
    }
}

/// All matches of each, in the page's order.
pub fn one_of(targets: Vec<Target>) -> Target {
    Target { filter: vec![Filter::Is(targets)], ..Target::css("*") }
}

fn anchored(pattern: String, is_exact: bool) -> TextMatch {
    TextMatch::Pattern {
        matches: if is_exact { format!("^{pattern}$") } else { format!("(?i){pattern}") },
    }
}

fn text_match(value: &Value, is_exact: bool) -> Carried<TextMatch> {
    match value {
        Value::Pattern(pattern) => Ok(TextMatch::Pattern { matches: pattern.clone() }),
        text => Ok(anchored(text.text()?.pattern(), is_exact)),
    }
}

/// Playwright joins the texts of two blocks with nothing between, where a person sees a break.
pub fn by_text(value: &Value, is_exact: bool) -> Carried<Target> {
    let with_breaks = |text: &str| {
        let one = |(before, c): (char, char)| {
            let is_joint = before.is_lowercase() && c.is_uppercase()
                || before.is_alphanumeric()
                    && (before.is_numeric() != c.is_numeric() && c.is_alphanumeric()
                        || "$€£".contains(c))
                || ".!?:)".contains(before) && c.is_uppercase();
            format!("{}{}", if is_joint { r"\s*" } else { "" }, escaped(&c.to_string()))
        };
        [' '].into_iter().chain(text.chars()).zip(text.chars()).map(one).collect()
    };
    let text = match value {
        Value::Pattern(_) => text_match(value, is_exact)?,
        text => anchored(Text::squashed(&text.text()?).written(with_breaks), is_exact),
    };
    Ok(Target::new(Locator::Text { text }))
}
