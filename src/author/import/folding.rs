//! Takes out of a recording what only prepares or repeats another step.

use super::Taken;

const MODIFIERS: [&str; 4] = ["Control", "Alt", "Shift", "Meta"];
const MOST_HELD_STEPS: usize = 50;
/// They edit a field, whose `change` has the result.
const EDITING: [&str; 9] = [
    "Backspace",
    "Delete",
    "ArrowLeft",
    "ArrowRight",
    "Home",
    "End",
    "CapsLock",
    "Dead",
    "Process",
];

pub fn fold(all: Vec<Taken>) -> Vec<Taken> {
    let mut kept: Vec<Taken> = Vec::new();
    for taken in join_keys(all) {
        let last = kept.last();
        match taken.kind.as_str() {
            // The click before it has ticked the box.
            "change"
                if ["on", "true", "false"].contains(&taken.value.as_str())
                    && last.is_some_and(|last| last.is_a_plain_click_on(&taken)) =>
            {
                continue;
            }
            "change" => {
                // Keys that went to another element are steps of their own.
                let keys = kept.iter().rev().take_while(|step| step.is_typing()).count();
                let focus = kept.iter().rev().nth(keys);
                if focus.is_some_and(|it| it.shares_element_with(&taken) || it.is_key(&["Tab"])) {
                    kept.truncate(kept.len() - keys);
                }
                kept.pop_if(|last| last.kind == "change" && last.shares_element_with(&taken));
                let only_focuses = |last: &mut Taken| {
                    last.is_a_plain_click_on(&taken) || last.is_key(&["Tab", "Shift+Tab"])
                };
                while kept.pop_if(only_focuses).is_some() {}
            }
            "doubleClick" => {
                for _ in 0..2 {
                    kept.pop_if(|last| last.kind == "click" && last.is_a_plain_click_on(&taken));
                }
            }
            "keyDown" if taken.is_typing() && last.is_some_and(|it| it.kind == "change") => {
                continue;
            }
            "scroll" => {
                drop(kept.pop_if(|last| last.kind == "scroll" && last.selectors == taken.selectors))
            }
            _ => {}
        }
        kept.push(taken);
    }
    kept
}

/// Each `keyDown` and click names the modifiers that are held, as in `Control+k`. The other key
/// steps go.
fn join_keys(all: Vec<Taken>) -> Vec<Taken> {
    let mut held: Vec<String> = Vec::new();
    // One that is let go in another window has no `keyUp`.
    let is_let_go = |(at, taken): (usize, &Taken)| {
        let mut later = all[at + 1..].iter().take(MOST_HELD_STEPS);
        later.any(|it| it.key == taken.key && it.kind == "keyUp")
    };
    let are_let_go: Vec<bool> = all.iter().enumerate().map(is_let_go).collect();
    let join = |(mut taken, is_let_go): (Taken, bool)| {
        let is_modifier = MODIFIERS.contains(&taken.key.as_str());
        match taken.kind.as_str() {
            "keyDown" if !is_modifier => {
                taken.key = [&held[..], &[taken.key]].concat().join("+");
                return Some(taken);
            }
            "keyDown" if is_let_go && !held.contains(&taken.key) => held.push(taken.key),
            "keyDown" => {}
            "keyUp" => held.retain(|key| *key != taken.key),
            _ => return Some(Taken { key: held.join("+"), ..taken }),
        }
        None
    };
    all.into_iter().zip(are_let_go).filter_map(join).collect()
}

impl Taken {
    pub(super) fn shares_element_with(&self, other: &Self) -> bool {
        (&self.target, &self.frame) == (&other.target, &other.frame)
            && self
                .selectors
                .iter()
                .any(|own| other.selectors.iter().any(|it| it.parts() == own.parts()))
    }

    fn is_a_plain_click_on(&self, other: &Self) -> bool {
        ["click", "doubleClick"].contains(&self.kind.as_str())
            && self.asserted_events.is_empty()
            && self.shares_element_with(other)
    }

    fn is_key(&self, keys: &[&str]) -> bool {
        self.kind == "keyDown" && keys.contains(&self.key.as_str())
    }

    pub(super) fn types_a_character(&self) -> bool {
        self.kind == "keyDown" && self.key.trim_start_matches("Shift+").chars().count() == 1
    }

    /// A character, or a key that edits text.
    pub(super) fn is_typing(&self) -> bool {
        let plain = self.key.trim_start_matches("Shift+");
        let command = plain.strip_prefix("Control+").or(plain.strip_prefix("Meta+"));
        let edits = |key| EDITING.contains(&key) || ["a", "v", "x", "z"].contains(&key);
        self.kind == "keyDown"
            && self.asserted_events.is_empty()
            && (self.types_a_character() || EDITING.contains(&plain) || command.is_some_and(edits))
    }
}
