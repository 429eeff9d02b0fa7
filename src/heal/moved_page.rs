//! Finds a page that has moved, by the site's own links.

use url::Url;

use super::explorer::{Explorer, decline};
use super::identity::same_anchor;
use super::patch::Planned;
use super::relocate::{Relocation, Sought};
use crate::browser::Patience;
use crate::meaning::{Relation, Sense, relation};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Arrival, Element, Halt};
use crate::skill::{Action, ElementKind, Step};

const MOST_LINKS: usize = 4;

/// Whether the page says that it is the one that the green run came to.
pub fn is_same_page(green: &Arrival, now: &Arrival) -> bool {
    let (old, new) = (Sense::of(&green.heading), Sense::of(&now.heading));
    let is_reworded =
        (old.includes(&new) || new.includes(&old)) && same_anchor(&green.heading, &now.heading);
    let has_same_title =
        green.heading.is_empty() && relation(&green.title, &now.title) == Relation::Same;
    green.path == now.path
        || relation(&green.heading, &now.heading) == Relation::Same
        || is_reworded
        || has_same_title
}

impl Explorer<'_> {
    /// After an `open`. Its entry is the last of `planned`.
    pub(super) async fn follow_moved_page(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<(), Halt> {
        let Action::Open(template) = &cursor.step.action else { return Ok(()) };
        let green = self.green(cursor).and_then(|green| green.arrival.as_ref());
        let (now, status) = (attempt.arrival().await?, attempt.page()?.status());
        let is_gone = matches!(status, Some(404 | 410));
        let says_it_moved = ["moved", "not found", "404"]
            .iter()
            .any(|words| now.heading.to_lowercase().contains(words));
        let is_elsewhere = green.is_some_and(|green| {
            says_it_moved && green.heading != now.heading || !is_same_page(green, &now)
        });
        if status >= Some(500)
            || !is_gone && (!is_elsewhere || self.offers_next(attempt, cursor).await?)
        {
            return Ok(());
        }

        let old: Url = attempt.fill(template)?.parse().map_err(anyhow::Error::from)?;
        let known = self.ledger.links();
        let old_names: Vec<&str> =
            known.iter().filter(|(href, _)| *href == old.path()).map(|(_, name)| *name).collect();
        let path_words = attempt.masker().path(&old);
        let meanings: Vec<Sense> = old_names
            .iter()
            .copied()
            .chain([path_words.as_str()])
            .chain(green.map(|green| green.heading.as_str()))
            .map(Sense::of)
            .collect();
        // The site's link to the page now has an address that no link had before.
        let is_new = |link: &Element| {
            !known.is_empty()
                && link.href != "/"
                && known.iter().all(|(href, _)| *href != link.href)
        };
        let start =
            cursor.skill.contract.start.as_ref().map(|start| attempt.fill(start)).transpose()?;
        let mut hubs = vec![None, start.and_then(|start| start.parse().ok()), old.join("/").ok()];
        hubs.dedup();
        let mut seen = Vec::new();
        for hub in hubs {
            if let Some(hub) = hub.filter(|hub| *hub != old) {
                self.visit(attempt, cursor, hub.as_str()).await?;
            }
            let links = attempt.page()?.survey(ElementKind::Press).await?;
            let links = links
                .into_iter()
                .map(|link| link.element)
                .filter(|link| link.href.starts_with('/') && !link.does().is_harmful());
            let fit = |link: &Element| {
                let best = |text: &str| {
                    meanings
                        .iter()
                        .map(|meant| Sense::of(text).relation(meant))
                        .max()
                        .unwrap_or(Relation::Unknown)
                };
                let points = |relation| {
                    [Relation::Akin, Relation::Same]
                        .iter()
                        .filter(|least| relation >= **least)
                        .count()
                };
                points(best(&link.words())) + points(best(&link.href)) + usize::from(is_new(link))
            };
            let mut links: Vec<_> =
                links.filter(|link| fit(link) > 0 || says_it_moved && seen.is_empty()).collect();
            links.sort_by_key(|link| std::cmp::Reverse(fit(link)));
            links.dedup_by_key(|link| link.href.clone());
            for link in links.iter().take(MOST_LINKS) {
                let Some(address) = readdress(attempt, template, &old, &link.href)
                    .filter(|address| address != template && !seen.contains(address))
                else {
                    continue;
                };
                seen.push(address.clone());
                let step = self.visit(attempt, cursor, &address).await?;
                let arrived = attempt.arrival().await?;
                let is_named = green.is_some_and(|green| is_same_page(green, &arrived));
                // A page that the site had before, or whose heading says otherwise, is another page.
                let may_be_it = (is_new(link) || known.is_empty())
                    && green.is_none_or(|green| {
                        relation(&green.heading, &arrived.heading) != Relation::Conflict
                    });
                if attempt.page()?.status() < Some(400)
                    && (is_named || may_be_it && self.offers_next(attempt, cursor).await?)
                {
                    let why = format!(
                        "the page has moved, and the site's link \"{}\" leads to it",
                        attempt.masker().text(&link.words())
                    );
                    self.planned.pop();
                    self.planned.push(Planned { origin: Some(cursor.index), step, why });
                    return Ok(());
                }
            }
        }
        if is_gone {
            return decline(format!(
                "{} answers {}, and no link of the site leads to that page elsewhere",
                old.path(),
                status.unwrap_or_default()
            ));
        }
        // It may be a page that the site has put in front, which the next step can pass.
        self.visit(attempt, cursor, template).await.map(drop)
    }

    async fn visit(
        &self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        address: &str,
    ) -> Result<Step, Halt> {
        let step = Step { action: Action::Open(address.to_owned()), ..cursor.step.clone() };
        attempt
            .perform(cursor, &step, Patience::until(attempt.deadline(&step)))
            .await
            .map(|()| step)
    }

    /// Whether the element of the step that follows is on this page.
    async fn offers_next(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<bool, Halt> {
        let Some(next) = cursor.next().filter(|next| !next.step.action.targets().is_empty()) else {
            return Ok(false);
        };
        let (target, deadline) =
            (attempt.render(next.step)?.action.targets().remove(0), attempt.deadline(next.step));
        if attempt.page()?.expect_any(&target, Patience::until_settled(deadline)).await.is_ok() {
            return Ok(true);
        }
        let relocation = Sought::new(next.step, next.step, 0, self.green(next))
            .relocate(attempt, &|_| false)
            .await?;
        Ok(matches!(relocation, Relocation::Found(choice) if choice.is_sure))
    }
}

/// The `open` template with the link's path in place of its own. What gave the origin stays, and
/// so does any part that holds an input which the link lacks.
fn readdress(attempt: &Attempt, template: &str, old: &Url, link: &str) -> Option<String> {
    let origin_end = match template.strip_prefix("{{") {
        Some(_) => template.find("}}")? + 2,
        None => template.match_indices('/').nth(2).map_or(template.len(), |(slash, _)| slash),
    };
    let (base, rest) = template.split_at(origin_end);
    let base_path = Url::parse(&attempt.fill(base).ok()?)
        .ok()
        .filter(|base| base.origin() == old.origin())?
        .path()
        .trim_end_matches('/')
        .to_owned();
    let path = attempt
        .masker()
        .text(link.strip_prefix(&base_path).filter(|path| path.starts_with(['/', '?']))?);
    let path =
        if rest.contains("{{") { path } else { link[base_path.len()..].replace(['{', '}'], "") };
    let tail = rest
        .find('?')
        .into_iter()
        .chain(rest.find("{{").and_then(|input| rest[..input].rfind(['/', '?'])))
        .min()
        .map_or("", |start| &rest[start..]);
    let lacks_tail = !tail.is_empty() && !path.contains("{{") && !path.contains('?');
    Some(format!(
        "{base}{}{}",
        if lacks_tail && tail.starts_with('/') { path.trim_end_matches('/') } else { &path },
        if lacks_tail { tail } else { "" }
    ))
}
