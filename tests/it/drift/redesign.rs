//! Changes to a site after which its feature still works.

use std::hash::{DefaultHasher, Hash, Hasher};

use rand::prelude::*;

use super::model::{GERMAN, Kind, Look, Model, Node, REWORDED, part};
use super::skill::Style;

/// In the order of application: structure, then names, then words, so each covers the ones before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    StepGone,
    AddedPage,
    SplitForm,
    MovedPage,
    Consent,
    Tour,
    Menu,
    Hover,
    LinkToButton,
    TextToIcon,
    TableToCards,
    Frame,
    ShadowRoot,
    RenamedIds,
    GeneratedIds,
    ReusedSelector,
    Reworded,
    Translated,
}

use Change::*;

impl Change {
    pub const ALL: [Self; 18] = [
        StepGone,
        AddedPage,
        SplitForm,
        MovedPage,
        Consent,
        Tour,
        Menu,
        Hover,
        LinkToButton,
        TextToIcon,
        TableToCards,
        Frame,
        ShadowRoot,
        RenamedIds,
        GeneratedIds,
        ReusedSelector,
        Reworded,
        Translated,
    ];

    /// The styles of skill that this change can break, unless it breaks them all.
    pub fn breaks(self) -> Option<&'static [Style]> {
        match self {
            ShadowRoot | RenamedIds | GeneratedIds | ReusedSelector => Some(&Style::CSS),
            TextToIcon | Reworded | Translated => Some(&[Style::Roles, Style::Texts]),
            LinkToButton => Some(&[Style::Roles]),
            _ => None,
        }
    }

    /// `None`, with the site untouched, if it has nothing that this change applies to.
    pub fn apply(self, site: &mut Model, styles: &[Style], rng: &mut StdRng) -> Option<()> {
        match self {
            StepGone => drop_step(site, rng)?,
            AddedPage => add_page(site, rng)?,
            SplitForm => {
                let forms = site.used(|node| node.is == Kind::Input);
                let form = site.around(forms.choose(rng)?, Kind::Form)?;
                let fields = form.has.iter().filter(|node| is_field(node)).count();
                let at = (1..fields).choose(rng)?;
                split(site, &form.key.clone(), at);
            }
            MovedPage => move_page(site)?,
            Consent if site.node("consent").is_some() => return None,
            Consent => overlay(site, ["consent", "consent-notice"], rng),
            Tour => overlay(site, ["tour", "whats-new"], rng),
            Menu => {
                let looks = [None, Some(Look::Plain), Some(Look::AriaIcon), Some(Look::BareIcon)];
                fold(site, *looks.choose(rng)?, rng)?;
            }
            Hover => fold(site, Some(Look::Hover), rng)?,
            LinkToButton => {
                let key = site.used(|node| node.is == Kind::Link).choose(rng)?.clone();
                site.edit(&key, |link| {
                    link.mark(Look::Button);
                    link.class = link.class.replacen("link", "btn", 1);
                });
            }
            TextToIcon => {
                let key = site.used(|node| !node.icon.is_empty()).choose(rng)?.clone();
                let look = *[Look::AriaIcon, Look::TitleIcon, Look::BareIcon].choose(rng)?;
                let wording = rng.random_range(0..=REWORDED);
                site.edit(&key, |control| {
                    control.mark(look);
                    control.wording = wording;
                });
            }
            TableToCards => site.edit_all(|node| {
                if matches!(node.is, Kind::Table | Kind::List) {
                    node.mark(Look::Cards);
                }
            }),
            Frame => wrap(site, Kind::Frame, rng).map(drop)?,
            ShadowRoot => {
                // A component brings its own names.
                let key = wrap(site, Kind::Shadow, rng)?;
                site.edit(&key, |block| block.walk(&mut |node| rename(node, Naming::Bem)));
            }
            RenamedIds => {
                let naming = *[Naming::Bem, Naming::Camel, Naming::Prefixed].choose(rng)?;
                site.edit_all(|node| rename(node, naming));
            }
            GeneratedIds => generate_ids(site, rng),
            ReusedSelector => reuse_selector(site, styles, rng)?,
            Reworded => {
                let surely = site.used(|node| node.is != Kind::Value).choose(rng)?.clone();
                let mut keys: Vec<_> = site.nodes().map(|node| node.key.clone()).collect();
                keys.retain(|key| *key == surely || rng.random_bool(0.5));
                keys.iter().for_each(|key| site.edit(key, |node| node.wording = REWORDED));
            }
            Translated => {
                site.german = true;
                site.edit_all(|node| node.wording = GERMAN);
            }
        }
        Some(())
    }
}

fn is_field(node: &Node) -> bool {
    matches!(node.is, Kind::Input | Kind::Select)
}

/// A form now shows at once, or the cookie banner that the skill closed is gone.
fn drop_step(site: &mut Model, rng: &mut StdRng) -> Option<()> {
    let key =
        site.used(|node| matches!(node.is, Kind::Reveal | Kind::Dismiss)).choose(rng)?.clone();
    match site.node(&key)?.is {
        Kind::Reveal => site.edit(&key, |reveal| *reveal = reveal.has.remove(0)),
        _ => site.body.retain(|node| node.is != Kind::Overlay),
    }
    Some(())
}

/// A page to review the form before it is sent, or a notice on the way to another page.
fn add_page(site: &mut Model, rng: &mut StdRng) -> Option<()> {
    let form = site.nodes().find(|node| node.is == Kind::Form && node.action == site.job);
    if let Some(form) = form.filter(|_| !site.fetch && rng.random_bool(0.4)) {
        let fields = form.has.iter().filter(|node| is_field(node)).count();
        split(site, &form.key.clone(), fields);
        return Some(());
    }
    let link = site.used(|node| node.is == Kind::Link).choose(rng)?.clone();
    site.interrupted = Some(site.node(&link)?.to.clone());
    site.body.push(part(["offer", "announcement"].choose(rng)?));
    Some(())
}

fn split(site: &mut Model, form: &str, at: usize) {
    site.edit(form, |form| {
        let second = form.has.split_off(at);
        form.has.push(part("next-step"));
        let parts = [std::mem::take(&mut form.has), second];
        form.has = parts.map(|has| Node { has, ..Node::default() }).into();
    });
}

/// The old address gives 404. The site's links, and a form that posts to its own page, follow.
fn move_page(site: &mut Model) -> Option<()> {
    let page = site.nodes().find(|node| !node.moved.is_empty())?;
    let (old, new) = (page.to.clone(), page.moved.clone());
    let follow = |path: &mut String| {
        if *path == old {
            path.clone_from(&new);
        }
    };
    site.edit_all(|node| follow(&mut node.to));
    for action in site.actions.values_mut() {
        follow(&mut action.path);
        action.then.iter_mut().for_each(follow);
    }
    Some(())
}

fn overlay(site: &mut Model, choices: [&str; 2], rng: &mut StdRng) {
    let mut overlay = part(choices.choose(rng).unwrap());
    if rng.random_bool(0.3) {
        overlay.mark(Look::Plain);
    }
    site.body.push(overlay);
}

/// Folds the navigation, or each row's controls, into a menu.
fn fold(site: &mut Model, look: Option<Look>, rng: &mut StdRng) -> Option<()> {
    let holds = |kind, key: &str| site.around(key, kind).is_some();
    let keys = site.used(|node| {
        matches!(node.is, Kind::Link | Kind::Button)
            && (holds(Kind::Nav, &node.key) || holds(Kind::Table, &node.key))
            && !holds(Kind::Menu, &node.key)
    });
    let key = keys.choose(rng)?;
    let mut menu = part(if holds(Kind::Nav, key) { "main-menu" } else { "row-menu" });
    if holds(Kind::Table, key) {
        menu.id.clear();
        menu.add_class("row-menu");
    }
    menu.looks.extend(look);
    site.edit_siblings(key, |siblings, _| {
        let has = siblings.extract_if(.., |node| node.is != Kind::Column).collect();
        siblings.push(Node { has, ..menu.clone() });
    });
    Some(())
}

/// Puts a form, table or list of the flow in a container, and returns its key.
fn wrap(site: &mut Model, container: Kind, rng: &mut StdRng) -> Option<String> {
    let used = site.used(|_| true);
    let blocks = used.iter().filter_map(|key| {
        [Kind::Form, Kind::Table, Kind::List].into_iter().find_map(|kind| site.around(key, kind))
    });
    let key = blocks.choose(rng)?.key.clone();
    site.edit(&key, |block| {
        let says = block.says.clone();
        *block = Node { is: container, says, has: vec![block.clone()], ..Node::default() };
    });
    Some(key)
}

#[derive(Clone, Copy)]
enum Naming {
    Bem,
    Camel,
    Prefixed,
}

/// New names come from the reworded label, so they need share nothing with the old ones.
fn rename(node: &mut Node, naming: Naming) {
    let Some(label) = node.says.0.get(REWORDED).map(|label| label.to_lowercase()) else { return };
    let words: Vec<_> =
        label.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).collect();
    let kind = format!("{:?}", node.is).to_lowercase();
    let (name, style) = match naming {
        Naming::Bem => (format!("{}__{kind}", words.join("-")), format!("c-{kind}")),
        Naming::Prefixed => (format!("app-{kind}-{}", words.join("-")), format!("app-{kind}")),
        Naming::Camel => {
            let capitals = words.iter().map(|word| word[..1].to_uppercase() + &word[1..]);
            (format!("{kind}{}", capitals.collect::<String>()), format!("ui-{kind}"))
        }
    };
    if node.id.is_empty() {
        node.class = format!("{style} {name}");
    } else {
        (node.id, node.class) = (name, style);
    }
}

/// Hashed classes, as from CSS-in-JS, and ids that may differ with every page load.
fn generate_ids(site: &mut Model, rng: &mut StdRng) {
    let (build, volatile): (u64, bool) = rng.random();
    let hash = |text: &str| {
        let mut hasher = DefaultHasher::new();
        (build, text).hash(&mut hasher);
        format!("{:06x}", hasher.finish() >> 40)
    };
    site.edit_all(|node| {
        let classes = node.class.split_whitespace().map(|class| format!("css-{}", hash(class)));
        node.class = classes.collect::<Vec<_>>().join(" ");
        if !node.id.is_empty() {
            node.id = format!("el-{}", hash(&node.id));
            if volatile {
                node.mark(Look::VolatileId);
            }
        }
    });
}

/// A newcomer takes the id or class that a step selects by. It is harmless to click or fill,
/// because the unpatched skill will, and that is not the healer's doing.
fn reuse_selector(site: &mut Model, styles: &[Style], rng: &mut StdRng) -> Option<()> {
    let steps = site.flow.iter().zip(styles).filter(|(_, style)| Style::CSS.contains(style));
    let nodes = steps.filter_map(|(step, _)| site.node(&step.at));
    let taken = nodes
        .filter(|node| matches!(node.is, Kind::Link | Kind::Button | Kind::List | Kind::Input))
        .filter(|node| node.r#type != "password")
        .choose(rng)?
        .clone();
    let take = |node: &mut Node| {
        node.id = if taken.id.is_empty() { String::new() } else { taken.key.clone() };
        node.add_class(&taken.key);
    };
    site.edit(&taken.key, |node| rename(node, Naming::Prefixed));
    if taken.is == Kind::Input {
        let mut form = part("updates-form");
        take(&mut form.has[0]);
        let page = site.around(&taken.key, Kind::Page)?.to.clone();
        site.body.iter_mut().find(|node| node.to == page)?.has.insert(0, form);
    } else {
        let mut newcomer = part(if taken.is == Kind::List { "tips" } else { "learn-more" });
        take(&mut newcomer);
        site.edit_siblings(&taken.key, |siblings, at| siblings.insert(at, newcomer.clone()));
    }
    Some(())
}
