//! The steps that an exploration took, in their order, and in whose place each stands.

use std::collections::BTreeMap;

use anyhow::Result;

use super::patch::{Plan, Planned, SkillPatch};
use crate::skill::{Flow, Skill};

#[derive(Clone, Default)]
pub struct Route {
    legs: Vec<Leg>,
    /// The last leg is unfinished, and the executor takes over there.
    is_open: bool,
}

/// What was done at one point of the flow.
#[derive(Clone)]
struct Leg {
    at: Point,
    steps: Vec<Planned>,
}

/// A skill, and the place of the step whose turn it is. With none, its checks are next.
pub type Point = (String, Option<usize>);

impl Route {
    pub fn of_plans(plans: &BTreeMap<String, Plan>) -> Self {
        let legs = plans.iter().flat_map(|(skill, plan)| {
            let leg = |(index, steps): (&usize, &Vec<Planned>)| Leg {
                at: (skill.clone(), Some(*index)),
                steps: steps.clone(),
            };
            plan.iter().map(leg)
        });
        Self { legs: legs.collect(), is_open: false }
    }

    pub fn steps(&self) -> impl Iterator<Item = (&str, &Planned)> {
        self.legs.iter().flat_map(|leg| leg.steps.iter().map(|step| (leg.at.0.as_str(), step)))
    }

    pub fn steps_of(&self, skill: &str) -> impl Iterator<Item = &Planned> {
        self.steps().filter(move |(name, _)| *name == skill).map(|(_, step)| step)
    }

    pub fn len(&self) -> usize {
        self.steps().count()
    }

    /// Whether some step stands for the skill's step at this place.
    pub fn has(&self, skill: &str, origin: usize) -> bool {
        self.steps_of(skill).any(|step| step.origin == Some(origin))
    }

    /// What was done there, and whether the executor is to go on from it.
    pub fn leg(&self, at: &Point) -> Option<(Vec<Planned>, bool)> {
        let place = self.legs.iter().position(|leg| leg.at == *at)?;
        Some((self.legs[place].steps.clone(), self.is_open && place + 1 == self.legs.len()))
    }

    pub fn begin(&mut self, at: Point) {
        self.legs.push(Leg { at, steps: Vec::new() });
    }

    /// A step that stands for the same old one as an earlier step takes its place.
    pub fn push(&mut self, step: Planned) {
        let Some(skill) = self.legs.last().map(|leg| leg.at.0.clone()) else { return };
        let output = step.step.action.output();
        for leg in self.legs.iter_mut().filter(|leg| leg.at.0 == skill) {
            leg.steps.retain(|earlier| match step.origin {
                Some(_) => earlier.origin != step.origin,
                None => output.is_none() || earlier.step.action.output() != output,
            });
        }
        self.legs.last_mut().expect("a leg was begun").steps.push(step);
    }

    pub fn opened(self) -> Self {
        Self { is_open: true, ..self }
    }

    /// Without the steps of these numbers, which count from 1.
    pub fn without(mut self, numbers: &[usize]) -> Self {
        let mut number = 0;
        for leg in &mut self.legs {
            leg.steps.retain(|_| {
                number += 1;
                !numbers.contains(&number)
            });
        }
        self
    }

    /// Its first steps, after which the executor takes over.
    pub fn cut(mut self, keep: usize) -> Self {
        let mut left = keep;
        for (place, leg) in self.legs.iter_mut().enumerate() {
            if leg.steps.len() > left {
                leg.steps.truncate(left);
                self.legs.truncate(place + 1);
                break;
            }
            left -= leg.steps.len();
        }
        self.opened()
    }

    /// One for each skill of the flow whose steps it changes.
    pub fn patches(&self, flow: &Flow) -> Result<Vec<SkillPatch>> {
        let with_steps = flow.skills().filter(|skill| !skill.is_prose());
        with_steps
            .filter_map(|skill| SkillPatch::from_plan(skill, &self.plan(skill)).transpose())
            .collect()
    }

    fn plan(&self, skill: &Skill) -> Plan {
        let (mut plan, last) = (Plan::new(), skill.steps.main.len() - 1);
        for leg in self.legs.iter().filter(|leg| leg.at.0 == skill.name) {
            // A `use` has no leg, as it is never in question.
            let used = || vec![Planned::as_written(last, &skill.steps.main[last])];
            let steps = match leg.at.1 {
                Some(index) => plan.entry(index).or_default(),
                None => plan.entry(last).or_insert_with(used),
            };
            steps.extend(leg.steps.iter().cloned());
        }
        plan
    }
}
