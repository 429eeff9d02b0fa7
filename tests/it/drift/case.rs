//! From a seed to a site in two versions, and a skill written for the first.

use std::fmt;

use rand::prelude::*;
use serde_json::Value;

use super::breakage::Breakage;
use super::model::{Model, SITES, Step, part};
use super::redesign::Change;
use super::skill::{self, Style};

#[derive(Clone)]
pub struct Case {
    pub seed: u64,
    pub site: &'static str,
    pub old: Model,
    pub new: Model,
    pub steps: Vec<Value>,
    pub changes: Vec<Change>,
    pub breakage: Option<Breakage>,
    style: String,
}

impl Case {
    /// Seeds take each kind of change in turn, and add one to three others. A later `draw` gives
    /// another case of the same kind, for when one leaves the skill working.
    pub fn redesign(seed: u64, draw: u64) -> Self {
        let lead = Change::ALL[seed as usize % Change::ALL.len()];
        let mut rng = StdRng::seed_from_u64(seed ^ (draw << 40));
        loop {
            if let Some(case) = Self::draw(seed, Some(lead), None, &mut rng) {
                return case;
            }
        }
    }

    /// Seeds take each kind of breakage in turn. Odd seeds come under a redesign.
    pub fn breakage(seed: u64) -> Self {
        let breakage = Breakage::ALL[seed as usize % Breakage::ALL.len()];
        let mut rng = StdRng::seed_from_u64(!seed);
        loop {
            let lead = Change::ALL.choose(&mut rng).copied().filter(|_| seed % 2 == 1);
            if let Some(case) = Self::draw(seed, lead, Some(breakage), &mut rng) {
                return case;
            }
        }
    }

    fn draw(
        seed: u64,
        lead: Option<Change>,
        breakage: Option<Breakage>,
        rng: &mut StdRng,
    ) -> Option<Self> {
        let (site, mut old) = SITES.choose(rng)?.clone();
        old.fetch = rng.random();
        if rng.random_bool(0.15) {
            old.body.push(part("consent"));
            old.flow.insert(1, Step { at: "reject-cookies".into(), ..Step::default() });
        }
        let (style, styles) = pick_styles(&mut old, lead, rng);
        let mut new = old.clone();
        if let Some(breakage) = breakage {
            breakage.apply(&mut new, rng)?;
        }
        let mut changes = Vec::new();
        if let Some(lead) = lead {
            let others = rng.random_range(1..=3);
            changes.extend(Change::ALL.choose_multiple(rng, others).chain([&lead]));
            changes.sort();
            changes.dedup();
            changes.retain(|change: &Change| change.apply(&mut new, &styles, rng).is_some());
            if changes.len() < 2 || !changes.contains(&lead) {
                return None;
            }
        }
        let steps = skill::steps(&old, &styles);
        Some(Self { seed, site, old, new, steps, changes, breakage, style })
    }

    pub fn steps_yaml(&self) -> String {
        skill::yaml(&self.steps)
    }
}

/// A style for each step, with its name. The site gains the classes that the skill selects by.
fn pick_styles(site: &mut Model, lead: Option<Change>, rng: &mut StdRng) -> (String, Vec<Style>) {
    let fragile = lead.and_then(Change::breaks);
    let mixed = fragile.is_none() && rng.random_bool(0.3);
    let style = *fragile.unwrap_or(&Style::ALL).choose(rng).unwrap();
    let pick = |_| if mixed { *Style::ALL.choose(rng).unwrap() } else { style };
    let styles: Vec<_> = site.flow.iter().map(pick).collect();
    if styles.contains(&Style::Classes) {
        site.edit_all(|node| node.add_class(&node.key.clone()));
    }
    (if mixed { "Mixed".into() } else { format!("{style:?}") }, styles)
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let transport = if self.old.fetch { "fetch" } else { "forms" };
        write!(f, "seed {} ({}, {transport}, {})", self.seed, self.site, self.style)?;
        if let Some(breakage) = self.breakage {
            write!(f, " {breakage:?}")?;
        }
        write!(f, " {:?}", self.changes)
    }
}
