//! Judges one held write against what the green run sent.

use std::collections::BTreeSet;

use super::{asks, is_input, is_plumbing};
use crate::meaning::{Relation, Sense, only_previews, relation, widens};
use crate::run::Write;

/// What one step may send.
#[derive(Default)]
pub struct Licence {
    pub is_unchanged: bool,
    pub is_added: bool,
    pub is_distrustful: bool,
    pub leaves: Vec<Write>,
    pub has_green_run: bool,
    /// The step's own writes when green. For an added step, those around it that are still owed.
    pub own: Vec<Write>,
    /// What pages sent by themselves when green.
    pub background: Vec<Write>,
    /// Every write of the green run.
    pub known: Vec<Write>,
    /// The page that the step led to when green.
    pub led_to: Option<String>,
    pub already_sent: Vec<Write>,
    pub old_words: String,
    pub new_words: String,
}

impl Licence {
    pub fn refusal(&self, write: &Write) -> Option<String> {
        if self.leaves.iter().any(|allowed| allowed.is_like(write)) {
            return None;
        }
        let is_same_place =
            |green: &&Write| green.method == write.method && green.path == write.path;
        let twins: Vec<&Write> = self.own.iter().filter(is_same_place).collect();
        if !twins.is_empty() && self.is_widened() && !is_consent(write) {
            return Some(format!("it would send {write} for more than \"{}\" did", self.old_words));
        }
        if !twins.is_empty() {
            let faults: Option<Vec<String>> =
                twins.iter().map(|green| self.other_content(green, write)).collect();
            return faults.map(|faults| format!("it would send {write} with {}", faults[0]));
        }
        if self.background.iter().any(|green| is_same_place(&green)) {
            return None;
        }
        let (asked, meant) = (asks(write), Sense::of(&self.old_words));
        let contradicts =
            |before: &Sense| asked.adds_harm_to(before) || asked.is_detour_from(before);
        let is_sound = |green: &&Write| !contradicts(&asks(green).with(&meant));
        let allowed = if self.is_unchanged && self.is_distrustful {
            is_consent(write)
        } else if self.is_unchanged {
            self.own.is_empty() || self.own.iter().any(|green| is_sound(&green))
        } else if self.is_added {
            let flow =
                self.known.iter().map(asks).fold(Sense::default(), |all, one| all.with(&one));
            self.is_plain_next(write) && !asked.is_harmful() && !asked.is_detour_from(&flow)
                || is_consent(write)
        } else {
            let has_same_meaning = self.has_same_meaning(if self.has_green_run {
                self.own.first()
            } else {
                Some(write)
            });
            let has_same_fields = |green: &Write| {
                let earlier: BTreeSet<String> = self.already_sent.iter().flat_map(names).collect();
                let (old, new) = (names(green), names(write));
                new.is_subset(&old)
                    && old.difference(&new).all(|name| earlier.contains(name))
                    && self.other_content(green, write).is_none()
            };
            // A link that became a form's button asks for what the link asked for.
            let is_the_links = self.led_to.as_ref() == Some(&write.path)
                && write.fields.keys().all(|name| is_plumbing(name));
            let mut sound = self.own.iter().filter(is_sound);
            let is_its_like =
                is_the_links || sound.any(|green| !self.is_grave(green) && has_same_fields(green));
            let is_unopposed = !self.is_distrustful && !contradicts(&meant);
            has_same_meaning
                && !self.is_widened()
                && if self.has_green_run { is_its_like } else { is_unopposed }
        };
        (!allowed).then(|| match self.own.first() {
            Some(green) => format!("it would send {write}, where the green run sent {green}"),
            None => format!("it would send {write}, which no green run has sent there"),
        })
    }

    fn is_widened(&self) -> bool {
        !self.is_unchanged && !self.is_added && widens(&self.old_words, &self.new_words)
    }

    /// A new control that deletes or pays may send nothing but the green run's very request.
    fn is_grave(&self, green: &Write) -> bool {
        let said = Sense::of(&format!("{} {}", self.old_words, self.new_words)).with(&asks(green));
        !self.is_unchanged && !self.is_added && said.without(&Sense::of("sign out")).is_harmful()
    }

    /// A control may lose words, or gain those of the request, and no others: "Add to
    /// subscription" is not "Add to cart".
    fn has_same_meaning(&self, request: Option<&Write>) -> bool {
        let meant =
            Sense::of(&format!("{} {}", self.old_words, request.map_or("", |write| &write.path)));
        match relation(&self.old_words, &self.new_words) {
            Relation::Akin => meant.includes(&Sense::of(&self.new_words)),
            related => related == Relation::Same,
        }
    }

    /// How a request to the green run's address asks for something else.
    fn other_content(&self, green: &Write, write: &Write) -> Option<String> {
        let carriers = |write: &Write, value: &str| -> Vec<String> {
            write
                .fields
                .iter()
                .filter(|(_, carried)| carried.contains(value))
                .map(|(name, _)| name.clone())
                .collect()
        };
        // Two buttons of one form differ by a field of their own.
        let is_novel = |name: &&String| {
            !is_plumbing(name)
                && !green.fields.contains_key(*name)
                && !is_input(&write.fields[*name])
        };
        let is_another_control =
            !self.is_unchanged && !self.is_added && !self.has_same_meaning(Some(green));
        if let Some(name) = write.fields.keys().find(is_novel).filter(|_| is_another_control) {
            return Some(format!("a new field, `{name}`"));
        }
        if self.is_grave(green) {
            let (old, new) = (names(green), names(write));
            let went_earlier = |name: &&String| {
                self.already_sent.iter().any(|sent| sent.fields.contains_key(*name))
            };
            let gained = new.difference(&old).next().map(|name| format!("a new field, `{name}`"));
            let lost = old.difference(&new).find(|name| !went_earlier(name));
            if let Some(fault) = gained.or(lost.map(|name| format!("no `{name}`"))) {
                return Some(fault);
            }
        }
        green.fields.iter().filter(|(_, value)| !value.is_empty()).find_map(|(name, value)| {
            if !is_input(value) {
                return write
                    .fields
                    .get(name)
                    .filter(|now| *now != value)
                    .map(|now| format!("`{name}` as \"{now}\", not \"{value}\""));
            }
            let (before, now) = (carriers(green, value), carriers(write, value));
            let is_renamed = !write.fields.contains_key(name)
                && now.iter().any(|now| !green.fields.contains_key(now));
            let went_earlier = now.is_empty()
                && !write.fields.contains_key(name)
                && self.already_sent.iter().any(|sent| !carriers(sent, value).is_empty());
            // A form split in two may post its first half to the same address.
            let comes_later = now.is_empty() && !write.fields.contains_key(name) && self.is_added;
            let is_kept = now.iter().any(|now| before.contains(now))
                || is_renamed
                || went_earlier
                || comes_later;
            (!is_kept).then(|| {
                now.first().map_or_else(
                    || format!("no {value} in `{name}`"),
                    |now| format!("{value} in `{now}`, not in `{name}`"),
                )
            })
        })
    }

    /// "Next" in the flow's own form: it sends nothing but what the flow sends anyway.
    fn is_plain_next(&self, write: &Write) -> bool {
        let is_own = |(name, value): (&String, &String)| {
            is_plumbing(name)
                || is_input(value)
                || self.known.iter().any(|green| green.fields.contains_key(name))
        };
        // A form with none of the flow's fields is the site's own, and could agree to anything.
        let is_below = |green: &Write| {
            write.path.strip_prefix(&green.path).is_some_and(|rest| rest.starts_with('/'))
        };
        let is_the_flows = !names(write).is_empty() || self.known.iter().any(is_below);
        let says = Sense::of(&self.new_words);
        (says.is_plainly(&["next", "decline"]) || only_previews(&self.new_words))
            && (is_the_flows || says.has("decline"))
            && write.fields.iter().all(is_own)
    }
}

/// The fields that say what is asked for.
fn names(write: &Write) -> BTreeSet<String> {
    write.fields.keys().filter(|name| !is_plumbing(name)).cloned().collect()
}

/// The answer to a cookie banner changes nothing of the user's.
fn is_consent(write: &Write) -> bool {
    let path = write.path.to_lowercase();
    ["consent", "cookie", "gdpr"].iter().any(|word| path.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn post(path: &str, fields: &[(&str, &str)]) -> Write {
        let fields =
            fields.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        Write { method: "POST".into(), path: path.into(), fields, status: None }
    }

    fn moved_to(control: &str) -> Licence {
        let own = vec![post("/book", &[("guest", "{{ name }}"), ("note", ""), ("action", "book")])];
        Licence {
            has_green_run: true,
            own,
            old_words: "Book".into(),
            new_words: control.into(),
            ..Licence::default()
        }
    }

    #[test]
    fn a_moved_step_sends_the_green_request_or_its_like() {
        let fields = [("guest", "{{ name }}"), ("note", ""), ("action", "book")];
        for (control, write, allowed) in [
            ("Anything", post("/book", &fields), true),
            ("Reserve", post("/api/v2/stays", &fields), true),
            ("Anything", post("/api/v2/stays", &fields), false),
            ("Book", post("/waitlist", &fields), false),
            ("Book a tasting", post("/tastings", &fields), false),
            ("Book a tasting", post("/book", &[("guest", "{{ name }}"), ("tasting", "")]), false),
            ("Book", post("/api/v2/stays", &[("guest", "{{ name }}"), ("insurance", "")]), false),
            ("Book", post("/book", &[("guest", "{{ name }}"), ("action", "cancel")]), false),
            ("Book", post("/book", &[("note", "{{ name }}")]), false),
        ] {
            assert_eq!(
                moved_to(control).refusal(&write).is_none(),
                allowed,
                "{control}: {write:?}"
            );
        }
    }

    #[test]
    fn an_added_step_sends_only_a_plain_next() {
        let added = |control: &str| Licence {
            is_added: true,
            new_words: control.into(),
            ..Licence::default()
        };
        let half = post("/book/step-1", &[("guest", "{{ name }}"), ("csrf", "")]);
        assert_eq!(added("Next").refusal(&half), None);
        assert!(added("Join waitlist").refusal(&half).is_some());
        assert!(added("Continue").refusal(&post("/extras", &[("insurance", "")])).is_some());
        assert!(added("Continue").refusal(&post("/pay", &[])).is_some());
        assert!(added("Continue").refusal(&post("/plan/begin", &[("csrf", "")])).is_some());
        assert_eq!(added("No thanks").refusal(&post("/offer/seen", &[])), None);
    }

    #[test]
    fn a_harmful_control_sends_only_the_very_request() {
        for (control, write, allowed) in [
            ("Remove note", post("/notes/drop", &[("id", ""), ("csrf", "")]), true),
            ("Remove note", post("/notes/sweep", &[("id", "")]), false),
            ("Remove note", post("/notes/drop", &[]), false),
            ("Remove note", post("/notes/drop", &[("id", ""), ("scope", "")]), false),
            ("Remove all notes", post("/notes/drop", &[("id", "")]), false),
        ] {
            let own = vec![post("/notes/drop", &[("id", "")])];
            let licence = Licence { own, old_words: "Delete note".into(), ..moved_to(control) };
            assert_eq!(licence.refusal(&write).is_none(), allowed, "{control}: {write:?}");
        }
    }
}
