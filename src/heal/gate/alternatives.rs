//! A patch for several designs is watched as the one that the page has.

use crate::browser::{Depth, Patience};
use crate::replay::Attempt;
use crate::run::Halt;
use crate::skill::Step;

/// Whether the patch has given the step a choice of targets, or made it optional.
pub fn serves_several(written: &Step, step: &Step) -> bool {
    let mut targets = step.action.targets().into_iter().zip(written.action.targets());
    step.optional && !written.optional
        || targets.any(|(new, old)| new != old && new.alternatives().len() > 1)
}

/// The step with the targets that a plain run would use here. Nothing if that would skip a step
/// which the patch has made optional.
pub async fn as_it_applies(
    attempt: &Attempt<'_>,
    written: &Step,
    step: &Step,
    patience: Patience,
) -> Result<Option<Step>, Halt> {
    let mut applied = Step { optional: written.optional, ..step.clone() };
    let rendered = attempt.render(step)?.action.targets();
    match attempt.page()?.expect_any(&rendered[0], patience).await {
        Err(Halt::Site(_)) if step.optional && !written.optional => return Ok(None),
        Err(Halt::Site(_)) | Ok(()) => {}
        Err(halt) => return Err(halt),
    }
    let targets = step.action.targets().into_iter().zip(written.action.targets());
    for (which, (new, old)) in targets.enumerate().filter(|(_, (new, old))| new != old) {
        let mut matching = None;
        for alternative in new.alternatives() {
            *applied.action.targets_mut()[which] = alternative.clone();
            let action = attempt.render(&applied)?.action;
            match attempt.sight(&action, which, Depth::Glance, Patience::none()).await {
                Ok(_) => matching = Some(alternative),
                Err(Halt::Site(_)) => continue,
                Err(halt) => return Err(halt),
            }
            break;
        }
        let is_old = |it: &_| old.alternatives().contains(it);
        *applied.action.targets_mut()[which] = match matching {
            Some(alternative) if is_old(&alternative) => old,
            Some(alternative) => alternative,
            None => new,
        };
    }
    Ok(Some(applied))
}
