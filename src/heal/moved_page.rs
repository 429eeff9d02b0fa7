//! Finds a page that has moved, by the site's own links.

use url::Url;

use super::explorer::{Explorer, decline};
use super::patch::Planned;
use super::relocate::{Relocation, Sought};
use crate::browser::Patience;
use crate::meaning::{Relation, Sense, relation};
use crate::replay::{Attempt, Turn};
use crate::run::{Arrival, Halt};
use crate::skill::{Action, ElementKind, Step};

const MOST_LINKS: usize = 4;

/// Whether the page says that it is the one that the green run came to.
pub fn is_same_page(green: &Arrival, now: &Arrival) -> bool {
    green.path == now.path
        || super::identity::same_anchor(&green.heading, &now.heading)
        || (green.heading.is_empty() && relation(&green.title, &now.title) == Relation::Same)
}

impl Explorer<'_> {
    /// After an `open`. Its entry is the last of `planned`.
    pub(super) async fn follow_moved_page(
        &mut self,
        attempt: &mut Attempt<'_>,
        turn: Turn<'_>,
    ) -> Result<(), Halt> {
        let Action::Open(template) = &turn.step.action else { return Ok(()) };
        let green = self.green(turn).and_then(|green| green.arrival.as_ref());
        let (now, status) = (attempt.arrival().await?, attempt.page()?.status());
        let is_gone = matches!(status, Some(404 | 410));
        let says_it_moved = ["moved", "not found", "404"]
            .iter()
            .any(|words| now.heading.to_lowercase().contains(words));
        let is_elsewhere = green.is_some_and(|green| {
            says_it_moved && green.heading != now.heading || !is_same_page(green, &now)
        });
        if status >= Some(500)
            || !(is_gone || is_elsewhere)
            || self.offers_next(attempt, turn).await?
        {
            return Ok(());
        }

        let old: Url = attempt.fill(template)?.parse().map_err(anyhow::Error::from)?;
        let meant = Sense::of(&format!(
            "{} {}",
            attempt.stencil().path(&old),
            green.map_or("", |green| &green.heading)
        ));
        let start =
            turn.skill.contract.start.as_ref().map(|start| attempt.fill(start)).transpose()?;
        let mut hubs = vec![None, start.and_then(|start| start.parse().ok()), old.join("/").ok()];
        hubs.dedup();
        let mut seen = Vec::new();
        for hub in hubs {
            if let Some(hub) = hub.filter(|hub| *hub != old) {
                self.visit(attempt, turn, hub.as_str()).await?;
            }
            let links = attempt.page()?.survey(ElementKind::Press).await?;
            let links = links
                .into_iter()
                .map(|link| link.element)
                .filter(|link| link.href.starts_with('/') && !link.does().is_harmful());
            let fit = |link: &crate::run::Element| {
                [&link.words(), &link.href]
                    .map(|text| Sense::of(text).relation(&meant).max(Relation::Unknown))
            };
            let mut links: Vec<_> = links
                .filter(|link| {
                    fit(link).iter().any(|fit| *fit >= Relation::Akin)
                        || (says_it_moved || is_gone) && seen.is_empty()
                })
                .collect();
            links.sort_by_key(|link| {
                std::cmp::Reverse(fit(link).map(|fit| fit as u8).iter().sum::<u8>())
            });
            for link in links.iter().take(MOST_LINKS) {
                let Some(address) = readdress(attempt, template, &old, &link.href)
                    .filter(|address| address != template && !seen.contains(address))
                else {
                    continue;
                };
                seen.push(address.clone());
                let step = self.visit(attempt, turn, &address).await?;
                let arrived = attempt.arrival().await?;
                let is_it = green.is_none_or(|green| {
                    is_same_page(green, &arrived)
                        || relation(&green.heading, &arrived.heading) != Relation::Conflict
                });
                let has_target_next =
                    turn.next().is_some_and(|next| !next.step.action.targets().is_empty());
                let is_named = green.is_some_and(|green| is_same_page(green, &arrived));
                if attempt.page()?.status() < Some(400)
                    && is_it
                    && (is_named || has_target_next && self.offers_next(attempt, turn).await?)
                {
                    let why = format!(
                        "the page has moved, and the site's link \"{}\" leads to it",
                        attempt.stencil().text(&link.words())
                    );
                    self.planned.pop();
                    self.planned.push(Planned { origin: Some(turn.index), step, why });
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
        self.visit(attempt, turn, template).await.map(drop)
    }

    async fn visit(
        &self,
        attempt: &mut Attempt<'_>,
        turn: Turn<'_>,
        address: &str,
    ) -> Result<Step, Halt> {
        let step = Step { action: Action::Open(address.to_owned()), ..turn.step.clone() };
        attempt.perform(turn, &step, Patience::until(attempt.deadline(&step))).await.map(|()| step)
    }

    /// Whether the element of the step that follows is on this page.
    async fn offers_next(&self, attempt: &Attempt<'_>, turn: Turn<'_>) -> Result<bool, Halt> {
        let Some(next) = turn.next().filter(|next| !next.step.action.targets().is_empty()) else {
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
        .stencil()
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
