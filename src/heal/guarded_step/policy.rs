//! What the step that is about to act may send.

use std::mem::discriminant;

use super::expected::went_out;
use super::{Guard, Scrutiny, Taken};
use crate::browser::Sent;
use crate::heal::patch::Author;
use crate::heal::question::Approval;
use crate::matching::{Doubt, Topic, Words};
use crate::replay::Attempt;
use crate::run::{Element, Fingerprint, Halt, RequestKind};
use crate::skill::{Action, Part};
use crate::writes::{Reads, RequestPrint, Trust, WritePolicy};

/// Whether a link's `GET` is taken for harmless without having been seen: it is part of the site's
/// navigation, and its address names no record and asks for nothing but a tab.
pub fn may_visit(link: &Element) -> bool {
    let (path, query) = link.href.split_once('?').unwrap_or((&link.href, ""));
    link.is_in_navigation
        && path.starts_with('/')
        && !path.split('/').any(|part| part.starts_with(char::is_numeric))
        && (query.is_empty()
            || ["tab=", "view=", "section="].iter().any(|it| query.starts_with(it))
                && !query.contains('&'))
        && !Topic::Harm.is_in(&link.describes_its_deed())
}

impl Taken {
    /// Such a step of `finally` undoes no write but the sign-in.
    pub fn signs_out(&self) -> bool {
        self.part == Part::Finally && self.element.as_ref().is_some_and(Topic::signs_out)
    }
}

impl Guard<'_> {
    pub(super) async fn hold(&self, attempt: &Attempt<'_>, taken: &Taken) -> Result<(), Halt> {
        // What a wait or a read sees go out is the doing of the step before.
        if taken.step.action.is_passive()
            || !self.has_strayed
            || matches!(self.scrutiny, Scrutiny::None)
        {
            return Ok(());
        }
        let mut policy = self.policy(attempt, taken);
        self.tighten_for_control(&mut policy, attempt, taken);
        let may_act = taken.element.as_ref().is_some_and(|it| it.is_button)
            || taken.part == Part::Finally && !taken.signs_out();
        let is_answered = self.is_answered(&taken.about);
        let is_unsure = self.is_untried(taken)
            || taken.doubt.is_some_and(|it| !matches!(it, Doubt::Displaced | Doubt::OtherItem))
            || self.doubts.may_be_astray();
        let holds_frames =
            is_unsure && !is_answered && !matches!(self.scrutiny, Scrutiny::OtherInputs(_))
                || may_act && self.omitted.is_some();
        attempt.traffic.lock().policy = Some(policy);
        match attempt.page() {
            Ok(page) => page.hold_frames(holds_frames).await,
            Err(_) => Ok(()),
        }
    }

    /// What would undo an omitted write would now change something else, as "Delete" without "New".
    fn tighten_for_control(&self, policy: &mut WritePolicy, attempt: &Attempt, taken: &Taken) {
        let Some(omitted) = self.omitted.as_ref().filter(|_| !taken.signs_out()) else { return };
        let sent = attempt.sent();
        let has_nothing_to_undo = !omitted.is_empty()
            && taken.part == Part::Finally
            && !sent.iter().any(|it| it.is_deed() && !it.is_sign_in());
        let may_go = |it: &RequestPrint| {
            it.is_unasked
                || !has_nothing_to_undo
                    && (it.is_read || !omitted.iter().any(|own| own.goes_as(it)))
        };
        for requests in [&mut policy.own, &mut policy.expected, &mut policy.approved] {
            requests.retain(may_go);
        }
        policy.trust = Trust::SameRequest;
        match &taken.element {
            Some(it) if has_nothing_to_undo && !may_visit(it) => {
                let so_far = sent.iter().filter(|it| it.request.is_read && it.held.is_none());
                policy.reads = Reads::Only(so_far.map(|it| it.request.clone()).collect());
            }
            Some(it) if Topic::Harm.is_in(it.words()) => policy.reads = self.known_reads(&sent),
            _ => {}
        }
    }

    /// Whether it is added, or works its element in a way or at a time that no green run has.
    fn is_untried(&self, taken: &Taken) -> bool {
        let was = taken.origin.and_then(|origin| self.written(&taken.skill, origin));
        was.is_none_or(|was| match (&was.action, &taken.step.action) {
            _ if self.is_early(&taken.skill, taken.origin) => true,
            (Action::Click { how: then, .. }, Action::Click { how, .. }) => then != how,
            (then, now) => discriminant(then) != discriminant(now),
        })
    }

    fn policy(&self, attempt: &Attempt<'_>, taken: &Taken) -> WritePolicy {
        let sent = attempt.sent();
        let is_for_it = |about: &str| about.is_empty() || about == taken.about;
        let mut gone: Vec<&RequestPrint> = went_out(&sent).collect();
        let mut is_spent = |approval: &Approval| {
            let request = approval.request.as_ref().filter(|_| approval.is_single);
            let place = request.and_then(|own| gone.iter().position(|it| own.goes_as(it)));
            place.map(|place| gone.remove(place)).is_some()
        };
        let approved = self.approvals.iter().filter(|it| is_for_it(&it.about) && !is_spent(it));
        let last_write = sent.iter().rfind(|it| it.is_deed()).map(|it| it.step);
        let since_last_write = self
            .taken
            .iter()
            .filter(|it| Some(it.first) >= last_write && !it.step.action.is_passive());
        let mut policy = WritePolicy {
            expected: self.expected.background(),
            approved: approved.filter_map(|it| it.request.clone()).collect(),
            merged: self
                .dropped
                .iter()
                .flat_map(|(skill, index)| self.expected.of(skill, *index))
                .collect(),
            polls: sent
                .iter()
                .filter(|it| it.kind == RequestKind::Fetch && it.request.is_unasked)
                .map(|it| it.request.clone())
                .collect(),
            earlier: went_out(&sent).cloned().collect(),
            own_ids: since_last_write
                .clone()
                .filter_map(|it| it.element.as_ref())
                .filter(|it| {
                    it.is_choice() && attempt.is_in_own_record(it) && !it.sends_as_its_peers
                })
                .map(|it| it.choice.clone())
                .collect(),
            ids_are_own: since_last_write
                .chain([taken])
                .filter_map(|it| it.element.as_ref())
                .any(|it| attempt.is_in_own_record(it))
                && taken.element.as_ref().is_none_or(|it| !it.sends_as_its_peers),
            ..WritePolicy::default()
        };
        // A poll may be a post, too.
        policy.expected.extend(went_out(&sent).filter(|it| it.is_unasked).cloned());
        (policy.reads, policy.trusts_pages) = self.reads(taken, &sent);
        policy.may_page = matches!(taken.step.action, Action::Read(_));
        if let Scrutiny::OtherInputs(proved) = &self.scrutiny {
            (policy.reads, policy.trusts_pages) = (Reads::Any, true);
            policy.proved.clone_from(proved);
        }
        let Some(origin) = taken.origin else {
            // What the site has put between a press and its write may warn of anything, in any language.
            let is_confirmation = self.taken.last().is_some_and(|last| last.step.action.presses());
            if !taken.step.drops_writes && !is_confirmation {
                (policy.own, policy.forms) = (self.unsent(&sent), self.split_forms(taken));
            }
            return policy;
        };
        let green = self.green(&taken.skill, origin);
        policy.own = self.expected.of(&taken.skill, origin);
        if policy.own.is_empty() {
            policy.own = green.map(|green| green.reads.clone()).unwrap_or_default();
        }
        policy.expected.extend(self.unsent(&sent));
        if taken.doubt.is_none() {
            // A page may report every input, or post by its own clock. From a button, the same request
            // may do something else each time, as a wizard's "next" does.
            let is_sent_unpressed = |request: &RequestPrint| {
                let is_press = |it: &Sent| {
                    self.taken.iter().any(|own| own.first == it.step && own.step.action.presses())
                };
                let mut same = sent.iter().filter(|it| it.request.goes_as(request));
                !taken.step.action.presses()
                    || same.any(|it| it.request.is_unasked || !is_press(it))
            };
            let approved = self
                .approvals
                .iter()
                .filter(|it| !it.is_single)
                .filter_map(|it| it.request.as_ref());
            let is_chatter = |it: &&RequestPrint| {
                !it.carries_an_input()
                    && self.green_write_like(it).is_none()
                    && is_sent_unpressed(it)
            };
            policy.expected.extend(approved.filter(is_chatter).cloned());
        }
        // Once a model has led the way, even a step that is as written may be on another page.
        let is_led = self.author == Author::Model && (green.is_some() || taken.is_changed);
        policy.allows_blanks = taken.doubt.is_none() && taken.step.action.presses() && !is_led;
        if taken.doubt.is_none() && !self.is_wary && !self.doubts.may_be_astray() && !is_led {
            policy.trust = if green.is_some() { Trust::SameOperation } else { Trust::Anything };
            policy.proved.extend(self.sent_unprompted(&sent));
        }
        if taken.doubt.is_none() || policy.own.iter().all(|own| own.is_read) {
            // It may have lost its confirmation.
            policy.expected.extend(self.expected.after(&taken.skill, origin));
        }
        policy
    }

    /// The reads that it may send, and whether the pages that they lead to are ones that the skill means.
    fn reads(&self, taken: &Taken, sent: &[Sent]) -> (Reads, bool) {
        let sounds_harmful = taken.element.as_ref().is_some_and(|it| Topic::Harm.is_in(it.words()));
        let old = self.green_of(taken).and_then(Fingerprint::element);
        let is_in_other_section =
            old.zip(taken.element.as_ref()).is_some_and(|(old, new)| !new.keeps_section_of(old));
        let is_unsure = self.is_untried(taken)
            || taken.step.action.is_input()
                && taken.doubt.is_some_and(|it| match it {
                    Doubt::Displaced => sounds_harmful || is_in_other_section,
                    Doubt::OtherItem => false,
                    _ => true,
                });
        let is_answered = self.is_answered(&taken.about);
        if let Action::Open(_) = taken.step.action {
            return (Reads::Any, !taken.is_changed || is_answered);
        }
        if matches!(taken.step.action, Action::Read(_)) && taken.doubt == Some(Doubt::Reworded) {
            return (self.known_reads(sent), true);
        }
        if matches!(taken.step.action, Action::Scroll(_))
            && is_unsure
            && self.author == Author::Search
        {
            return (self.known_reads(sent), false);
        }
        if self.may_send_another_form(taken) && !is_answered {
            return (self.known_reads(sent), true);
        }
        let Some(new) = taken
            .element
            .as_ref()
            .filter(|_| is_unsure && !matches!(taken.step.action, Action::Hover(_)))
        else {
            return (Reads::Any, true);
        };
        // A bell's menu may mark all as read.
        let only_opens =
            new.opens && !new.has_popup && new.form.is_empty() && !new.is_item() && !sounds_harmful;
        let mut arrivals = self.greens().filter_map(|green| green.arrival.as_ref());
        let is_known = old.is_some_and(|old| new.leads_where(old))
            || arrivals.any(|arrival| arrival.path == new.href)
            || new.href.is_empty() && (new.role == "tab" || new.tag == "summary" || only_opens)
            || is_answered
                && (!new.href.is_empty()
                    || self
                        .approvals
                        .iter()
                        .all(|it| it.about != taken.about || it.request.is_none()));
        // A list of harmful words cannot vouch for a link that has nothing of the old one.
        let meaning = |it: &Element| Words::of_text(&format!("{} {}", it.words(), it.href));
        let is_akin = old.is_none_or(|old| meaning(old).overlap(&meaning(new)) > 0.0);
        if is_known || self.author == Author::Model || may_visit(new) && is_akin {
            return (Reads::Any, is_known || self.author == Author::Model);
        }
        (self.known_reads(sent), true)
    }

    /// A key has no words of its own. The field that it sends may be another form's, with the old label.
    pub(super) fn may_send_another_form(&self, key: &Taken) -> bool {
        let field = self.acting().map(|(_, it)| it).filter(|it| it.step.action.sets_a_value());
        let both = field.and_then(|it| self.green_of(it)?.element().zip(it.element.as_ref()));
        let address = |it: &Element| Words::of_text(it.form.split_once(' ').unwrap_or_default().1);
        let is_strange = |(old, new): (&Element, &Element)| {
            let (then, now) = (address(old), address(new));
            let is_akin = then.is_empty() || now.is_empty() || then.overlap(&now) > 0.0;
            new.is_sent_elsewhere_than(old)
                && (!is_akin || field.is_some_and(|it| it.doubt.is_some()))
        };
        matches!(key.step.action, Action::Press { .. }) && both.is_some_and(is_strange)
    }

    fn known_reads(&self, sent: &[Sent]) -> Reads {
        let so_far =
            sent.iter().filter(|it| it.request.is_read && it.held.is_none()).map(|it| &it.request);
        Reads::Only(self.greens().flat_map(|green| &green.reads).chain(so_far).cloned().collect())
    }

    /// The green writes of the steps so far that nothing has been sent for.
    pub fn unsent(&self, sent: &[Sent]) -> Vec<RequestPrint> {
        let Some((taken, origin)) = self
            .taken
            .iter()
            .rev()
            .find_map(|it| Some((it, it.origin?)).filter(|_| !it.step.action.is_passive()))
        else {
            return Vec::new();
        };
        let has_gone = |green: &RequestPrint| {
            sent.iter()
                .any(|it| it.step >= taken.first && it.held.is_none() && green.goes_as(&it.request))
        };
        self.expected
            .of(&taken.skill, origin)
            .into_iter()
            .filter(|green| !has_gone(green))
            .collect()
    }

    /// The write that an added press may send a part of: it is the button of the form that was just
    /// filled, in a flow that has more to fill before it writes.
    fn split_forms(&self, taken: &Taken) -> Vec<RequestPrint> {
        let form = || {
            let last = self.taken.iter().rfind(|it| it.origin.is_some())?;
            let (field, button) = (last.element.as_ref()?, taken.element.as_ref()?);
            let steps = &self.expected.flow.get(&taken.skill)?.steps;
            let is_ahead = |place: &usize| {
                !self.taken.iter().any(|it| it.skill == taken.skill && it.origin == Some(*place))
            };
            let mut ahead = steps.all().enumerate().filter(|(place, _)| {
                *place > 0 && is_ahead(place) && !self.has_dropped(&taken.skill, *place)
            });
            let (_, next) = ahead.next()?;
            let is_split = last.step.action.sets_a_value()
                && next.action.sets_a_value()
                && field.form == button.form;
            ahead
                .map(|(place, _)| self.expected.of(&taken.skill, place))
                .find(|writes| is_split && !writes.is_empty())
        };
        form().unwrap_or_default()
    }

    /// Where this run's pages have posted by themselves, or before the heal did anything, though no
    /// step of the green run did.
    fn sent_unprompted(&self, sent: &[Sent]) -> Vec<RequestPrint> {
        let first_change =
            self.taken.iter().find(|it| it.is_changed).map_or(usize::MAX, |it| it.first);
        let unprompted = sent
            .iter()
            .filter(|it| it.held.is_none() && (it.request.is_unasked || it.step < first_change));
        unprompted
            .map(|it| it.request.clone())
            .filter(|it| !it.is_read && self.green_write_like(it).is_none())
            .collect()
    }
}
