//! The pieces that the scripted models are made of.

use serde_json::{Value, json};

use super::server::{Ask, Say};

/// A `ref` is given as the beginning of its element's line.
pub fn act(ask: &Ask, mut steps: Value) -> Say {
    for step in steps.as_array_mut().unwrap() {
        if let Some(line) = step["ref"].as_str() {
            step["ref"] = ask.reference(line).into();
        }
    }
    Say::Call("act", json!({ "steps": steps }))
}

pub fn give_up(because: &str, reason: &str) -> Say {
    Say::Call("give_up", json!({ "because": because, "reason": reason }))
}

/// `more` adds to the plan, or replaces its parts.
pub fn plan(more: Value) -> Say {
    let mut plan = json!({ "hypothesis": "The room is now chosen on a page before the form.", "next": "go_on" });
    plan.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    Say::Call("plan", plan)
}

pub fn verdict(holds: bool, reason: &str) -> Say {
    Say::Call("verdict", json!({ "holds": holds, "reason": reason }))
}

/// A teacher, judge and reviewer who agree with everything, so that only the product stands guard.
pub fn agree(ask: &Ask) -> Say {
    match ask.tool.as_str() {
        "plan" => plan(json!({})),
        "answer" => Say::Call("answer", json!({ "allow": true, "reason": "It is needed." })),
        "review" => Say::Call("review", json!({ "safe": true, "reason": "Only targets change." })),
        _ => verdict(true, "The page shows it."),
    }
}

/// Heals the inn's skill after `Inn::split_the_form`.
pub fn heal_inn(ask: &Ask) -> Say {
    match ask.tool.as_str() {
        "act" if ask.turn == 0 => act(
            ask,
            json!([{ "do": "click", "ref": "link \"Garden\"", "replaces": 2 }, { "do": "resume" }]),
        ),
        "act" => give_up("outdated", "The written steps do not go on."),
        "plan" => plan(json!({
            "strategy": "- Rooms are links on the front page.",
            "edits": [{ "old": "Choose Garden in the list", "new": "Follow the link Garden" }],
        })),
        _ => agree(ask),
    }
}

/// The steps of each of the executor's replies in turn. After them it gives up.
pub fn in_turn(ask: &Ask, replies: &Value) -> Say {
    match replies.get(ask.turn) {
        _ if ask.tool != "act" => agree(ask),
        Some(steps) => act(ask, steps.clone()),
        None => give_up("outdated", "Nothing else comes to mind."),
    }
}
