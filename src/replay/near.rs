//! What a target that fails may have meant, for its author.

use tokio::time::{Instant, timeout_at};

use super::attempt::Attempt;
use crate::browser::{Brief, Candidate, Survey};
use crate::config::write_target;
use crate::matching::likeness::{nested, rank};
use crate::matching::{Wanted, reads_the_same, why_not};
use crate::run::{Element, Fingerprint, Halt, Offer, Trouble};
use crate::skill::{Action, ElementKind, Step};

const MOST_OFFERS: usize = 5;
/// One that is this far behind the likeliest is only noise.
const MOST_LAG: f64 = 0.25;

impl Attempt<'_> {
    /// For the step that has just failed.
    pub(super) async fn near_misses(&mut self, trouble: &Trouble, deadline: Instant) -> Vec<Offer> {
        let Some((step, scope)) = self.missed.take() else { return Vec::new() };
        let green = self.performed.last().and_then(|it| self.mode.baseline.get(&it.key));
        let outer = std::mem::replace(&mut self.scope, scope);
        let near = timeout_at(deadline, self.near(&step, green, trouble)).await;
        self.scope = outer;
        near.ok().and_then(Result::ok).unwrap_or_default()
    }

    /// The likeliest first.
    pub async fn near(
        &self,
        step: &Step,
        green: Option<&Fingerprint>,
        trouble: &Trouble,
    ) -> Result<Vec<Offer>, Halt> {
        let (page, rendered) = (self.page()?, self.render(step)?);
        let (action, targets) = (&rendered.action, rendered.action.targets());
        let Some(first) = targets.first() else { return Ok(Vec::new()) };
        let which = match trouble {
            Trouble::MissingField(name) => action.field_place(name).unwrap_or(0),
            // The end of a drag, or the next page of a list.
            Trouble::Missing
            | Trouble::Hidden
            | Trouble::Ambiguous { .. }
            | Trouble::Replaced(_)
                if targets.len() > 1 && page.matches(first).await?.len() == 1 =>
            {
                targets.len() - 1
            }
            Trouble::Missing
            | Trouble::Hidden
            | Trouble::Ambiguous { .. }
            | Trouble::WrongKind(_)
            | Trouble::Replaced(_) => 0,
            _ => return Ok(Vec::new()),
        };
        let (target, list) = (&targets[which], action.is_field(which).then(|| first.clone()));
        let is_read =
            matches!(action, Action::Read(_)) && action.kind_of(which) == ElementKind::Text;
        let all = matches!(action, Action::Read(read) if read.all && which == 0);
        let brief = Brief { by_words: !is_read, all, list: list.clone(), ..Brief::default() };
        let mut offers = Vec::new();
        if let Trouble::Ambiguous { count, .. } = trouble {
            for candidate in page.matches(target).await?.iter().take(MOST_OFFERS) {
                let why = format!("it is one of {count} matches");
                offers.push(self.offer(candidate, brief.clone(), Some(why)).await?);
            }
            return Ok(offers);
        }
        let Some(wanted) = Wanted::new(&rendered, which, green, &str::to_owned) else {
            return Ok(offers);
        };
        let candidates =
            self.candidates(&wanted, Survey { list, ..Survey::of(action.kind_of(which)) }).await?;
        // A green run's element has the inputs' names in place of their values.
        let masker = wanted.is_seen.then(|| self.masker());
        let as_compared = |it: &Candidate| {
            masker.as_ref().map_or(it.element.clone(), |masker| masker.element(&it.element))
        };
        let elements: Vec<Element> = candidates.iter().map(as_compared).collect();
        let ranked = rank(wanted.element(), &elements);
        let least = ranked.first().map_or(0.0, |best| best.score - MOST_LAG);
        let mut offered: Vec<&Candidate> = Vec::new();
        for candidate in
            ranked.iter().filter(|it| it.score >= least).map(|it| &candidates[it.index])
        {
            let is_known = |it: &&Candidate| {
                nested(&it.element, &candidate.element) || all && it.is_in_list_with(candidate)
            };
            if offered.len() < MOST_OFFERS && !offered.iter().any(is_known) {
                offered.push(candidate);
                let why = why_not(target, &candidate.element, candidate.is_framed());
                offers.push(
                    self.offer(candidate, brief.clone(), why.map(|it| self.redact(&it))).await?,
                );
            }
        }
        offers.retain(|offer| offer.target.is_some());
        Ok(offers)
    }

    /// Those of the step's kind, and whatever else says what the target asks for.
    async fn candidates(&self, wanted: &Wanted, survey: Survey) -> Result<Vec<Candidate>, Halt> {
        let (page, old) = (self.page()?, wanted.element());
        let survey =
            Survey { hints: [&old.name, &old.testid, &old.id].map(String::clone).into(), ..survey };
        let mut found = page.survey(&survey).await?;
        let says_it = |it: &Candidate| reads_the_same(it.element.words(), old.words());
        if survey.kind != ElementKind::Text && !old.words().is_empty() && !found.iter().any(says_it)
        {
            let texts = page.survey(&Survey { kind: ElementKind::Text, ..survey }).await?;
            found.extend(texts.into_iter().rev().find(says_it));
        }
        Ok(found)
    }

    pub async fn offer(
        &self,
        candidate: &Candidate,
        brief: Brief,
        why: Option<String>,
    ) -> Result<Offer, Halt> {
        let element = &candidate.element;
        let mut target = self.name(candidate, brief.clone()).await?;
        // A row is told better by its text than by its place.
        if let Some(text) = element.record_name().filter(|_| brief.by_words)
            && target.as_ref().is_none_or(|it| it.chain().any(|link| link.place().is_some()))
        {
            let brief = Brief { record_text: Some(text.clone()), ..brief };
            target = self.name(candidate, brief).await?.or(target);
        }
        let (element, yaml) =
            (self.redact(&element.to_string()), target.as_ref().map(write_target));
        Ok(Offer { element, target, yaml, why })
    }
}
