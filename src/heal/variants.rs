//! Makes one patch of those for several designs of a site, or carries one over to another skill.
//! What comes of it is only a proposal, for the gate.

use std::collections::BTreeMap;

use super::patch::{Plan, Planned, SkillPatch};
use crate::config::parse_steps;
use crate::skill::{Flow, Locator, Part, Skill, Step, Target};

/// The steps that one design needs.
#[derive(Clone, Copy)]
pub enum Variant<'a> {
    Unpatched,
    Patched(&'a [SkillPatch]),
}

/// What a patch makes of one written step.
#[derive(Clone, Default)]
struct Slot {
    /// Added before it, which only the first of a part has.
    before: Vec<Planned>,
    /// Nothing if it is dropped.
    own: Option<Planned>,
    after: Vec<Planned>,
}

/// Where the variants differ, a step gets `any` of their targets, in their order, and one that
/// some lack becomes optional. Nothing if they differ in any other way.
pub fn merge(flow: &Flow, variants: &[Variant]) -> Option<Vec<SkillPatch>> {
    let mut merged = Vec::new();
    for skill in flow.skills() {
        let own = |variant: &Variant<'_>| match variant {
            Variant::Unpatched => None,
            Variant::Patched(patches) => patches.iter().find(|it| it.skill == skill.name).cloned(),
        };
        let patches: Vec<Option<SkillPatch>> = variants.iter().map(own).collect();
        let Some(last) = patches.iter().flatten().last() else { continue };
        let unchanged = SkillPatch::unchanged(skill);
        let each = patches.iter().map(|it| slots(it.as_ref().unwrap_or(&unchanged)));
        let each: Vec<Vec<Slot>> = each.collect::<Option<_>>()?;
        let mut plan = Plan::new();
        for (index, written) in skill.steps.all().enumerate() {
            let here: Vec<&Slot> = each.iter().map(|slots| &slots[index]).collect();
            let mut steps = merge_added(here.iter().map(|it| &it.before[..]).collect());
            steps.extend(merge_own(written, here.iter().map(|it| it.own.as_ref()).collect())?);
            steps.extend(merge_added(here.iter().map(|it| &it.after[..]).collect()));
            plan.insert(index, steps);
        }
        let patch = SkillPatch::from_plan(skill, &plan).ok()??;
        merged.push(SkillPatch { beside: last.beside.clone(), ..patch });
    }
    let patches = variants.iter().flat_map(|variant| match variant {
        Variant::Unpatched => &[][..],
        Variant::Patched(patches) => patches,
    });
    let mut approvals: Vec<_> = patches.flat_map(|patch| patch.approvals.clone()).collect();
    approvals.sort_by(|one, other| one.about.cmp(&other.about));
    approvals.dedup();
    merged.iter_mut().for_each(|patch| patch.approvals.clone_from(&approvals));
    Some(merged)
}

/// The same change to each step of the flow that is written as one which `proved` changes.
pub fn carry_over(flow: &Flow, proved: &SkillPatch) -> Option<Vec<SkillPatch>> {
    let old = parse_steps(&proved.skill, &proved.before).ok()?;
    let (old, slots): (Vec<&Step>, _) = (old.all().collect(), slots(proved)?);
    let patch = |skill: &std::sync::Arc<Skill>| {
        let steps: Vec<&Step> = skill.steps.all().collect();
        let replacement = |(index, step): (usize, &&Step)| {
            let place = old.iter().position(|it| it == step)?;
            let Slot { own, after, .. } = slots[place].clone();
            // What was added between two steps belongs only between the same two.
            let is_between = steps.get(index + 1) == old.get(place + 1);
            let own = Planned { origin: Some(index), ..own? };
            Some((
                index,
                [own].into_iter().chain(after.into_iter().filter(|_| is_between)).collect(),
            ))
        };
        let plan: BTreeMap<_, _> = steps.iter().enumerate().filter_map(replacement).collect();
        SkillPatch::from_plan(skill, &plan).ok()?
    };
    Some(flow.skills().filter_map(patch).collect::<Vec<_>>()).filter(|it| !it.is_empty())
}

/// One for each written step. Nothing if the patch takes them in another order.
fn slots(patch: &SkillPatch) -> Option<Vec<Slot>> {
    let parse = |text| parse_steps(&patch.skill, text).ok();
    let (old, new) = (parse(&patch.before)?, parse(&patch.after)?);
    let (mut slots, mut last) = (vec![Slot::default(); old.all().count()], None);
    for (place, (step, origin)) in new.all().zip(&patch.origins).enumerate() {
        let said = Some(step.action.to_string());
        let change = patch.changes.iter().find(|it| it.after == said);
        let why = change.map(|it| it.why.clone()).unwrap_or_default();
        let planned = Planned { origin: *origin, step: step.clone(), why };
        let part = if place < new.start_of(Part::Finally) { Part::Main } else { Part::Finally };
        let first = old.start_of(part);
        match (*origin, last.filter(|last| *last >= first)) {
            (Some(origin), _) if Some(origin) <= last => return None,
            (Some(origin), _) => (slots.get_mut(origin)?.own, last) = (Some(planned), Some(origin)),
            (None, Some(last)) => slots[last].after.push(planned),
            (None, None) => slots.get_mut(first)?.before.push(planned),
        }
    }
    Some(slots)
}

fn merge_added(each: Vec<&[Planned]>) -> Vec<Planned> {
    let mut merged: Vec<Planned> = Vec::new();
    for planned in each.iter().copied().flatten() {
        let is_it = |other: &Planned| other.step.action == planned.step.action;
        if !merged.iter().any(is_it) {
            let needs_it = |own: &&[Planned]| own.iter().any(|it| is_it(it) && !it.step.optional);
            let step = Step { optional: !each.iter().all(needs_it), ..planned.step.clone() };
            merged.push(Planned { step, ..planned.clone() });
        }
    }
    merged
}

/// The inner nothing is for a step that every variant drops.
fn merge_own(written: &Step, each: Vec<Option<&Planned>>) -> Option<Option<Planned>> {
    let kept: Vec<&Planned> = each.iter().copied().flatten().collect();
    let Some(mut merged) = kept.first().copied().cloned() else { return Some(None) };
    for (which, target) in merged.step.action.targets_mut().into_iter().enumerate() {
        let own = kept.iter().map(|it| it.step.action.targets().into_iter().nth(which));
        *target = any_of(own.collect::<Option<_>>()?)?;
    }
    let differs_otherwise = |other: &&Planned| {
        let mut action = other.step.action.clone();
        let targets = action.targets_mut().into_iter().zip(merged.step.action.targets());
        targets.for_each(|(own, merged)| *own = merged);
        action != merged.step.action
    };
    if kept.iter().any(differs_otherwise) {
        return None;
    }
    merged.step.optional = kept.len() < each.len() || kept.iter().any(|it| it.step.optional);
    let why = kept.iter().rev().map(|it| &*it.why).find(|why| !why.is_empty());
    merged.why = match why {
        _ if merged.step == *written => String::new(),
        Some(why) if kept.iter().all(|it| it.step == merged.step) => why.into(),
        Some(why) => format!("{} {ON_SOME}", why.trim_end_matches(ON_SOME).trim_end()),
        None => format!("Its element is gone. {ON_SOME}"),
    };
    Some(Some(merged))
}

const ON_SOME: &str =
    "This holds for only some of the site's designs, and the patch works with all.";

/// Nothing if they are in different frames.
fn any_of(targets: Vec<Target>) -> Option<Target> {
    let frame = targets[0].frame().cloned().map(Box::new);
    let mut any: Vec<Target> = Vec::new();
    for mut target in targets.iter().flat_map(Target::alternatives) {
        if target.take_frame() != frame {
            return None;
        }
        if !any.contains(&target) {
            any.push(target);
        }
    }
    Some(if any.len() == 1 {
        targets[0].clone()
    } else {
        Target { frame, ..Target::new(Locator::Any { any }) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "steps:
  - click: { text: Menu }
  - click: { testid: buy }
";

    fn flow(name: &str, steps_text: &str) -> Flow {
        let steps = parse_steps(name, steps_text).unwrap();
        Flow::of(Skill {
            name: name.into(),
            steps,
            steps_text: steps_text.into(),
            ..Skill::default()
        })
    }

    fn patch(after: &str, origins: &[Option<usize>]) -> [SkillPatch; 1] {
        let unchanged = SkillPatch::unchanged(flow("shop", OLD).root());
        [SkillPatch { after: after.into(), origins: origins.into(), ..unchanged }]
    }

    fn merged(variants: &[Variant]) -> Option<Vec<String>> {
        let patches = merge(&flow("shop", OLD), variants)?;
        let steps = parse_steps("shop", &patches[0].after).unwrap();
        let said = |it: &Step| format!("{}{}", it.action, if it.optional { "?" } else { "" });
        Some(steps.all().map(said).collect())
    }

    #[test]
    fn designs_merge_into_alternatives_and_optional_steps() {
        let renamed = patch(&OLD.replace("buy", "order"), &[Some(0), Some(1)]);
        let reshaped = patch(
            "steps:
  - click: { testid: buy }
  - click: { text: Sure }
",
            &[Some(1), None],
        );
        assert_eq!(
            merged(&[Variant::Unpatched, Variant::Patched(&renamed), Variant::Patched(&reshaped)])
                .unwrap(),
            [
                r#"click text "Menu"?"#,
                r#"click (testid "buy" or testid "order")"#,
                r#"click text "Sure"?"#
            ]
        );
    }

    #[test]
    fn merging_a_design_that_is_served_changes_nothing() {
        let (shop, new) =
            (flow("shop", OLD), patch(&OLD.replace("buy", "order"), &[Some(0), Some(1)]));
        let both = merge(&shop, &[Variant::Unpatched, Variant::Patched(&new)]).unwrap();
        let again = merge(&shop, &[Variant::Patched(&both), Variant::Patched(&new)]).unwrap();
        assert_eq!(again[0].after, both[0].after);
    }

    #[test]
    fn another_kind_of_step_does_not_merge() {
        let hovered = patch(&OLD.replacen("click", "hover", 1), &[Some(0), Some(1)]);
        assert_eq!(merged(&[Variant::Unpatched, Variant::Patched(&hovered)]), None);
    }

    #[test]
    fn change_carries_over_only_to_a_step_that_is_written_alike() {
        let [proved] = patch(&OLD.replace("buy", "order"), &[Some(0), Some(1)]);
        let carried = carry_over(
            &flow(
                "gift",
                "steps:
  - click: { testid: buy }
",
            ),
            &proved,
        );
        assert_eq!(
            carried.unwrap()[0].after,
            "steps:
  - click: { testid: order }
"
        );
        assert_eq!(
            carry_over(
                &flow(
                    "gift",
                    "steps:
  - click: { testid: wrap }
"
                ),
                &proved
            ),
            None
        );
    }
}
