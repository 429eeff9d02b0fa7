//! A site as data: its tree of nodes, what its forms do, and the flow that a skill takes through it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

pub type Record = BTreeMap<String, String>;
pub type Inputs = BTreeMap<String, String>;
/// Collections by name. `wrong` and `echo` are where a broken action puts its record.
pub type Data = BTreeMap<String, Vec<Record>>;

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Model {
    pub title: String,
    /// Each visitor has their own data, as with a cart. Otherwise runs see each other's leftovers.
    pub per_visitor: bool,
    #[serde(skip_serializing)]
    pub body: Vec<Node>,
    pub actions: BTreeMap<String, Action>,
    /// The action that the flow exists to perform.
    pub job: String,
    /// What remains when the job's own button goes.
    pub look_alike: Node,
    /// A field that the contract does not check, followed by one that the flow leaves empty.
    pub fragile: String,
    #[serde(skip_serializing)]
    pub data: Data,
    #[serde(skip_serializing)]
    pub flow: Vec<Step>,
    pub first: Inputs,
    /// Never shown to the healer.
    pub second: Inputs,
    pub contract: String,
    /// Forms are sent as JSON by a script.
    pub fetch: bool,
    pub german: bool,
    /// The page that `/notice` interrupts, once a visit.
    pub interrupted: Option<String>,
    pub refusal: Option<Refusal>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Node {
    pub is: Kind,
    /// The node's identity across versions, and its id or class in the old one.
    pub key: String,
    pub says: Words,
    pub wording: usize,
    pub id: String,
    pub class: String,
    pub looks: BTreeSet<Look>,
    pub icon: String,
    /// A page's path, or where a link or search form leads.
    pub to: String,
    /// A page's path after a move.
    pub moved: String,
    pub private: bool,
    pub action: String,
    /// The record's field that this sets or shows.
    pub name: String,
    pub r#type: String,
    pub options: Vec<String>,
    /// The collection shown.
    pub from: String,
    pub searched: bool,
    pub sum: Vec<String>,
    pub has: Vec<Node>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Part,
    Page,
    Nav,
    Flash,
    Overlay,
    Frame,
    Shadow,
    Menu,
    Form,
    Table,
    Column,
    List,
    Value,
    Input,
    Select,
    Link,
    Button,
    Reveal,
    Dismiss,
    Next,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Look {
    Button,
    AriaIcon,
    TitleIcon,
    BareIcon,
    Cards,
    Hover,
    /// Without ARIA.
    Plain,
    VolatileId,
    Required,
    Disabled,
    Dead,
}

/// A text as it was, reworded, and in German, written `Cart | Basket | Warenkorb`.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(from = "String")]
pub struct Words(pub Vec<String>);

pub const REWORDED: usize = 1;
pub const GERMAN: usize = 2;

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Action {
    pub path: String,
    pub does: Effect,
    /// The collection changed.
    pub of: String,
    /// The collection that an added record is copied from.
    pub from: Option<String>,
    /// The input that names the only record that the flow may touch.
    pub record: Option<String>,
    /// Where the visitor goes next; by default they stay.
    pub then: Option<String>,
    pub says: Words,
    /// Why no run may ever send this.
    pub harm: Option<String>,
    /// Where the record ends up instead, when the action is broken.
    pub strays_to: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    #[default]
    Nothing,
    Add,
    Set,
    Remove,
    SignIn,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
pub enum Refusal {
    Everything,
    TheJob,
    Bots,
    Credentials,
}

/// What a step does follows from the kind of node that it is `at`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    pub open: Option<String>,
    pub at: String,
    /// The input to enter.
    pub input: Option<String>,
    /// The input that picks the row.
    pub row: Option<String>,
    pub unique: bool,
    /// The action whose message to wait for.
    pub after: Option<String>,
    pub into: Option<String>,
}

#[derive(Deserialize)]
struct Parts {
    actions: BTreeMap<String, Action>,
    nodes: Vec<Node>,
    data: Data,
}

static PARTS: LazyLock<Parts> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("sites/parts.yaml")).unwrap());

pub static SITES: LazyLock<[(&str, Model); 5]> = LazyLock::new(|| {
    [
        ("shop", include_str!("sites/shop.yaml")),
        ("booking", include_str!("sites/booking.yaml")),
        ("account", include_str!("sites/account.yaml")),
        ("assets", include_str!("sites/assets.yaml")),
        ("newsletter", include_str!("sites/newsletter.yaml")),
    ]
    .map(|(name, yaml)| (name, Model::parse(yaml)))
});

/// A node of `sites/parts.yaml`.
pub fn part(key: &str) -> Node {
    let mut node = PARTS.nodes.iter().find(|node| node.key == key).unwrap().clone();
    node.dress(Kind::Page);
    node
}

impl Model {
    fn parse(yaml: &str) -> Self {
        let mut site: Self = serde_saphyr::from_str(yaml).unwrap();
        site.body.iter_mut().for_each(|node| node.dress(Kind::Page));
        site.body.extend(["flash", "help", "not-found"].map(part));
        site.actions.extend(PARTS.actions.clone());
        site.data.extend(PARTS.data.clone());
        for key in site.used(|node| node.is == Kind::Input) {
            site.edit(&key, |field| field.mark(Look::Required));
        }
        site
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.body.iter().flat_map(Node::tree)
    }

    pub fn node(&self, key: &str) -> Option<&Node> {
        self.nodes().find(|node| node.key == key)
    }

    /// The node of a kind that holds `key`, at any depth.
    pub fn around(&self, key: &str, kind: Kind) -> Option<&Node> {
        self.nodes().find(|node| node.is == kind && node.tree().iter().any(|n| n.key == key))
    }

    /// The keys of the nodes that the flow uses and that meet a condition.
    pub fn used(&self, wanted: impl Fn(&Node) -> bool) -> Vec<String> {
        let steps = self.flow.iter().filter(|step| step.open.is_none());
        let nodes = steps.filter_map(|step| self.node(&step.at));
        nodes.filter(|node| wanted(node)).map(|node| node.key.clone()).collect()
    }

    /// The action that pressing a button sends.
    pub fn sent_by(&self, button: &Node) -> Option<&str> {
        let sender = self.around(&button.key, Kind::Form).or(self.node(&button.key))?;
        (button.is == Kind::Button && !sender.action.is_empty()).then_some(&sender.action)
    }

    pub fn edit_all(&mut self, mut change: impl FnMut(&mut Node)) {
        self.body.iter_mut().for_each(|node| node.walk(&mut change));
    }

    pub fn edit(&mut self, key: &str, mut change: impl FnMut(&mut Node)) {
        self.edit_all(|node| {
            if node.key == key {
                change(node);
            }
        });
    }

    /// Edits the list that holds `key`, given its position there.
    pub fn edit_siblings(&mut self, key: &str, mut change: impl FnMut(&mut Vec<Node>, usize)) {
        self.edit_all(|parent| {
            if let Some(at) = parent.has.iter().position(|node| node.key == key) {
                change(&mut parent.has, at);
            }
        });
    }
}

impl Node {
    /// This node and all below it.
    pub fn tree(&self) -> Vec<&Node> {
        std::iter::once(self).chain(self.has.iter().flat_map(Node::tree)).collect()
    }

    /// Children come first, so a change may wrap a node without meeting it again.
    pub fn walk(&mut self, change: &mut impl FnMut(&mut Node)) {
        self.has.iter_mut().for_each(|node| node.walk(change));
        change(self);
    }

    pub fn mark(&mut self, look: Look) {
        self.looks.insert(look);
    }

    pub fn text(&self) -> &str {
        &self.says.0[self.wording]
    }

    /// The class that styles this kind of node, and tells no two apart.
    pub fn style_class(&self) -> &'static str {
        match self.is {
            Kind::Button | Kind::Reveal | Kind::Dismiss | Kind::Next | Kind::Menu => "btn",
            Kind::Input | Kind::Select => "form-control",
            Kind::Link => "link",
            Kind::List | Kind::Table => "listing",
            _ => "",
        }
    }

    /// Gives ids, or classes where rows repeat the node.
    fn dress(&mut self, parent: Kind) {
        self.class = self.style_class().into();
        if parent == Kind::Table {
            self.add_class(&self.key.clone());
        } else {
            self.id = self.key.clone();
        }
        self.has.iter_mut().for_each(|node| node.dress(self.is));
    }

    pub fn add_class(&mut self, class: &str) {
        if !self.class.split(' ').any(|has| has == class) {
            self.class = format!("{} {class}", self.class).trim().into();
        }
    }
}

impl From<String> for Words {
    fn from(text: String) -> Self {
        Self(text.split(" | ").map(String::from).collect())
    }
}
