//! What a patch may bring in. It judges the change, not what the author had written.

#[cfg(test)]
mod tests;

use super::literals::{check_literals, check_secrets};
use crate::heal::patch::Author;
use crate::run::{Baseline, Fingerprint};
use crate::skill::{Action, Allowance, Clicking, Part, Skill, Step, Steps, Tab, Target, Wait};

const NOT_ALLOWED: &str = "takes a way that a user would not, which the contract does not `allow`";

pub struct Policy<'a> {
    pub old: &'a Skill,
    pub baseline: &'a Baseline,
    /// Those of the inputs.
    pub values: Vec<String>,
    pub author: Author,
}

impl Policy<'_> {
    /// `origins` is the proposer's claim of which old step each new one is.
    pub fn check(&self, new: &Steps, origins: &[Option<usize>]) -> Result<(), String> {
        let (before, after): (Vec<&Step>, Vec<&Step>) =
            (self.old.steps.all().collect(), new.all().collect());
        let claimed: Vec<usize> = origins.iter().flatten().copied().collect();
        let is_sound = |(place, origin): (usize, &usize)| {
            *origin < before.len() && !claimed[..place].contains(origin)
        };
        if origins.len() != after.len() || !claimed.iter().enumerate().all(is_sound) {
            return Err("its steps cannot be matched with the old ones".into());
        }
        for (place, (step, origin)) in after.iter().zip(origins).enumerate() {
            let opener = place.checked_sub(1).filter(|last| origins[*last].is_none());
            let was = origin.map(|origin| before[origin]);
            // A step that some designs lack is held to the rules for dropping it.
            let is_loosened = was.is_some_and(|was| step.optional && !was.optional);
            if let Some(index) = origin.filter(|_| is_loosened) {
                let loosened = |reason| format!("`{}` is made optional, and {reason}", step.action);
                self.check_drop(index, &after).map_err(loosened)?;
            }
            let strict = Step { optional: step.optional && !is_loosened, ..(*step).clone() };
            self.check_step(was, &strict, opener.map(|it| after[it]))?;
            let Some(origin) = *origin else { continue };
            let changes_part = (origin < self.old.steps.start_of(Part::Finally))
                != (place < new.start_of(Part::Finally));
            let comes_early = origins[place..].iter().flatten().any(|later| *later < origin);
            let may_come_early = step.action.sets_a_value()
                || self.author == Author::Model
                    && step.action.presses()
                    && self.sent_nothing(origin);
            if changes_part || (comes_early && !may_come_early) {
                return Err(format!("`{}` is taken out of its order", step.action));
            }
        }
        (0..before.len()).filter(|index| !claimed.contains(index)).try_for_each(|index| {
            let dropped = |reason| format!("`{}` is dropped, and {reason}", before[index].action);
            self.check_drop(index, &after).map_err(dropped)
        })
    }

    /// `was` is the step that it replaces, and `opener` one that is added just before it.
    pub fn check_step(
        &self,
        was: Option<&Step>,
        step: &Step,
        opener: Option<&Step>,
    ) -> Result<(), String> {
        let checked = match was {
            // It has no steps to be held against.
            _ if self.old.is_prose() => match step.action {
                Action::Tool(_) if !self.allows(Allowance::Tools) => Err(NOT_ALLOWED.into()),
                _ => Ok(()),
            },
            Some(was) => self.check_changed(was, step, opener),
            None => self.check_added(step),
        };
        checked
            .and_then(|()| check_secrets(self.old, was, step))
            .and_then(|()| {
                if self.old.is_prose() { Ok(()) } else { check_literals(was, step, &self.values) }
            })
            .map_err(|reason| format!("`{}` {reason}", step.action))
    }

    /// `taken` are the steps of the patched skill.
    pub fn check_drop(&self, index: usize, taken: &[&Step]) -> Result<(), &'static str> {
        if self.author == Author::Search && may_drop_wait(self.old, index, |it| self.green(it)) {
            return Ok(());
        }
        let verdict = may_drop(self.old, index, self.green(index));
        let verdict = verdict.and_then(|()| self.may_drop_unasked(index));
        let is_timed = |step: &Step| step.id.as_ref().is_some_and(|id| self.old.contract.times(id));
        let step = self.old.steps.main.get(index);
        let step = step.filter(|step| self.author == Author::Model && !is_timed(step));
        let Some(step) = step.filter(|_| self.sent_nothing(index)) else { return verdict };
        let is_new = |step: &Step| !self.old.steps.all().any(|old| old == step);
        let jumps = taken.iter().any(|it| is_new(it) && allowance_for(&it.action).is_some());
        let may_jump = [Allowance::Shortcuts, Allowance::Http, Allowance::Tools]
            .iter()
            .any(|it| self.allows(*it));
        let led_on = self.green(index).is_some_and(|green| green.arrival.is_some());
        let is_carried_on = |name: &String| taken.iter().any(|it| it.names().contains(name));
        match &step.action {
            _ if jumps && !may_jump && (led_on || verdict.is_err()) => {
                Err("a direct address replaces it, which the contract does not `allow`")
            }
            Action::Open(_) if jumps => Ok(()),
            Action::Click { .. } | Action::Press { .. }
                if !is_a_choice(self.green(index)) && step.names().iter().all(is_carried_on) =>
            {
                Ok(())
            }
            _ => verdict,
        }
    }

    /// The guard asks about a value that the search drops. A model's is checked by the contract.
    fn may_drop_unasked(&self, index: usize) -> Result<(), &'static str> {
        let step = self.old.steps.all().nth(index).filter(|_| self.author == Author::Model);
        let names = step
            .filter(|it| it.action.sets_a_value() || is_a_choice(self.green(index)))
            .map(Step::names);
        let is_checked = names.is_none_or(|it| {
            !it.is_empty() && it.iter().all(|name| self.old.contract.checks_name(name))
        });
        let led_on = self.green(index).is_some_and(|it| it.reveals_next || it.arrival.is_some());
        match step {
            _ if !is_checked => Err("the contract does not check what it chose"),
            Some(_) if !self.sent_nothing(index) && self.green(index).is_some() => {
                Err("it sent a write")
            }
            Some(step) if step.action.presses() && !(led_on && step.names().is_empty()) => {
                Err("the contract does not check what it chose")
            }
            _ => Ok(()),
        }
    }

    fn green(&self, index: usize) -> Option<&Fingerprint> {
        self.baseline.get(&(self.old.name.clone(), self.old.steps.keys().into_iter().nth(index)?))
    }

    fn sent_nothing(&self, index: usize) -> bool {
        self.green(index).is_some_and(|green| !green.wrote())
    }

    fn allows(&self, allowance: Allowance) -> bool {
        self.old.contract.allow.contains(&allowance)
    }

    fn check_added(&self, step: &Step) -> Result<(), String> {
        match (&step.action, allowance_for(&step.action)) {
            (Action::Use { .. }, _) => Err("brings in another skill".into()),
            (_, Some(needed)) if !self.allows(needed) => Err(NOT_ALLOWED.into()),
            (action, _) if action.output().is_some() => Err("sets an output".into()),
            _ => Ok(()),
        }
    }

    /// Whether a step may do in another way what the old step did.
    fn may_recast(&self, was: &Action, now: &Action) -> bool {
        use Action::{Check, Click, Fill, Hover, Http, Open, Press, Read, Select, Tool};
        let is_kept = |old: &str, new: &str| old == new || old.contains("{{");
        let is_a_choice = matches!(
            (was, now),
            (Fill { .. } | Select { .. } | Check(_), Click { .. } | Check(_))
                | (Click { .. } | Check(_), Select { .. })
                | (Select { .. }, Fill { .. })
                | (Fill { .. }, Select { .. })
        );
        if let (Action::Wait(Wait::Url { .. }), Action::Wait(Wait::Url { .. })) = (was, now) {
            // The guard asks about it.
            return self.author == Author::Search;
        }
        let doubles =
            |old: &Clicking, new: &Clicking| Clicking { count: Some(2), ..old.clone() } == *new;
        let is_doubled =
            matches!((was, now), (Click { how: old, .. }, Click { how, .. }) if doubles(old, how));
        (self.author == Author::Model || is_a_choice || is_doubled)
            && was.output() == now.output()
            && match (was, now) {
                (
                    Fill { value: old, .. } | Select { value: old, .. },
                    Fill { value, .. } | Select { value, .. },
                ) => is_kept(old, value),
                // A field has become a choice. A model's target for it has to name the input.
                (Fill { value, .. }, Click { .. } | Check(_)) => {
                    self.author == Author::Search || value.contains("{{")
                }
                (Select { .. } | Check(_), Click { .. } | Check(_))
                | (Check(_), Select { .. })
                | (
                    Click { .. } | Press { .. } | Hover(_),
                    Click { .. } | Press { .. } | Hover(_),
                )
                | (Click { .. }, Check(_) | Select { .. })
                | (Tool(_), Tool(_)) => true,
                (Read(old), Read(new)) => old.assert == new.assert,
                (Read(old), _) if old.assert => false,
                (Click { .. } | Press { .. } | Read(_), Tool(_)) => self.allows(Allowance::Tools),
                // Some other address would give the status that this one no longer does.
                (Http(old), Http(new)) => {
                    origin_of(&old.url) == origin_of(&new.url) && old.status.is_empty()
                }
                (Click { .. } | Press { .. } | Fill { .. } | Select { .. }, Open(_)) => {
                    self.allows(Allowance::Shortcuts)
                }
                (Click { .. } | Press { .. } | Open(_) | Read(_), Http(_)) => {
                    self.allows(Allowance::Http)
                }
                _ => false,
            }
    }

    fn check_changed(&self, was: &Step, step: &Step, opener: Option<&Step>) -> Result<(), String> {
        if *step != (Step { action: step.action.clone(), ..was.clone() }) {
            return Err("has another `optional`, `unless`, `timeout` or `drop_writes`".into());
        }
        if let (None, Some(output)) = (was.action.output(), step.action.output()) {
            return Err(format!(
                "sets the output `{output}`, which the step that it replaces does not"
            ));
        }
        if !does_the_same(&was.action, &step.action)? && !self.may_recast(&was.action, &step.action)
        {
            return Err("is another kind of action than the step that it replaces".into());
        }
        // The menu of an input's record stands for that record.
        let opener = opener.filter(|_| step.action.presses());
        let mut names = step.names();
        names.extend(opener.into_iter().flat_map(Step::names));
        if let Some(lost) = was.names().difference(&names).next() {
            return Err(format!("no longer depends on `{lost}`"));
        }
        let means_the_last =
            |step: &Step| step.action.targets().iter().any(Target::counts_from_the_end);
        if means_the_last(was) && !means_the_last(step) {
            return Err("no longer counts from the end of its list".into());
        }
        if let (Action::Wait(Wait::Visible(old)), Action::Wait(Wait::Visible(new))) =
            (&was.action, &step.action)
            && new.is_blind_to_words()
            && !old.is_blind_to_words()
        {
            return Err("no longer says which words it waits for".into());
        }
        check_read(was, step)
    }
}

/// What the contract has to `allow` for a patch to bring such a step in.
pub fn allowance_for(action: &Action) -> Option<Allowance> {
    match action {
        Action::Open(_) => Some(Allowance::Shortcuts),
        Action::Http(_) => Some(Allowance::Http),
        Action::Eval { .. } => Some(Allowance::Eval),
        Action::Tool(_) => Some(Allowance::Tools),
        _ => None,
    }
}

fn is_a_choice(green: Option<&Fingerprint>) -> bool {
    green
        .and_then(|it| it.snapshot(0))
        .is_some_and(|it| it.element.is_choice() || it.element.tag == "label")
}

/// What may go at all. Whether the flow does without it is the guard's to see.
pub fn may_drop(
    skill: &Skill,
    index: usize,
    green: Option<&Fingerprint>,
) -> Result<(), &'static str> {
    let step = skill.steps.all().nth(index).ok_or("there is no such step")?;
    let is_secret = |name: &String| skill.contract.input(name).is_some_and(|input| input.secret);
    let wrote = green.is_some_and(Fingerprint::wrote);
    match &step.action {
        _ if index >= skill.steps.start_of(Part::Finally) && !wrote => {
            Err("it is part of the clean-up")
        }
        _ if step.names().iter().any(is_secret) => Err("it enters a secret"),
        _ if step.id.as_ref().is_some_and(|id| skill.contract.times(id)) => {
            Err("the contract checks its timing")
        }
        Action::Hover(_) | Action::Scroll(_) | Action::Click { .. } | Action::Press { .. } => {
            Ok(())
        }
        Action::Tab(Tab::Newest | Tab::Opened) => Ok(()),
        action if action.sets_a_value() => Ok(()),
        Action::Wait(_) => Err("it may be all that checks the step before"),
        _ => Err("a read or a page is never dropped"),
    }
}

/// A wait that follows no write, and that a read follows, only bridges the two. It is asked about.
pub fn may_drop_wait<'a>(
    skill: &Skill,
    index: usize,
    green: impl Fn(usize) -> Option<&'a Fingerprint>,
) -> bool {
    let Some((before, [wait, after @ ..])) = skill.steps.main.split_at_checked(index) else {
        return false;
    };
    let acted = before.iter().rposition(|it| !it.action.is_passive()).and_then(green);
    let is_checked = |it: &Step| {
        it.action.output().is_some_and(|name| skill.contract.checks_on(name).next().is_some())
    };
    matches!(wait.action, Action::Wait(Wait::Visible(_) | Wait::Url { .. }))
        && !wait.id.as_ref().is_some_and(|id| skill.contract.times(id))
        && acted.is_some_and(|it| !it.wrote())
        && after.iter().any(is_checked)
}

/// With the old targets and address put back, it is the old action.
fn does_the_same(was: &Action, now: &Action) -> Result<bool, String> {
    let mut restored = now.clone();
    restored.targets_mut().into_iter().zip(was.targets()).for_each(|(target, old)| *target = old);
    match (&mut restored, was) {
        (Action::Open(new), Action::Open(old)) if origin_of(new) == origin_of(old) => {
            old.clone_into(new)
        }
        (Action::Open(_), Action::Open(_)) => return Err("goes to another host".into()),
        (Action::Tool(new), Action::Tool(old)) => old.name.clone_into(&mut new.name),
        (Action::Select { value, .. }, Action::Select { value: old, .. })
            if !old.contains("{{") =>
        {
            old.clone_into(value)
        }
        _ => {}
    }
    Ok(restored == *was)
}

fn check_read(was: &Step, step: &Step) -> Result<(), String> {
    let by_words = |target: &Target| {
        Target::new(target.by.clone()).is_blind_to_words().then_some(()).is_none()
    };
    let changed = step.action.targets().into_iter().zip(was.action.targets()).enumerate().flat_map(
        |(which, (new, old))| {
            let mut gained = new.alternatives();
            gained.retain(|it| !old.alternatives().contains(it));
            gained.into_iter().map(move |new| (which, (new, old.clone())))
        },
    );
    for (which, (new, old)) in changed.filter(|_| matches!(step.action, Action::Read(_))) {
        let is_value = step.action.kind_of(which) == crate::skill::ElementKind::Text;
        let is_field_label = matches!(
            new.by,
            crate::skill::Locator::Label { .. } | crate::skill::Locator::Placeholder { .. }
        );
        let gains_name =
            new.held_text().is_some_and(|text| text.contains("{{")) && old.names().is_empty();
        if is_value && (by_words(&new) && !is_field_label && !by_words(&old) || gains_name) {
            return Err("finds its element by the very value that it should check".into());
        }
    }
    Ok(())
}

/// What comes before the path: a host, or the template that gives one.
fn origin_of(address: &str) -> &str {
    let after_scheme = address.find("://").map_or(0, |scheme| scheme + 3);
    address[after_scheme..].find(['/', '?']).map_or(address, |path| &address[..after_scheme + path])
}
