//! Finds a page that has moved, by the site's own links.

use std::collections::HashSet;

use url::Url;

use super::grading::Grade;
use super::pass::{Search, decline};
use crate::browser::{Patience, Survey};
use crate::heal::guarded_step::{Outcome, may_visit};
use crate::heal::patch::Planned;
use crate::matching::{Topic, Words, is_same_page, reads_the_same};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Arrival, Element, Halt};
use crate::skill::{Action, ElementKind, Step};

const MOST_LINKS: usize = 6;

/// A link that may lead to the page.
struct Lead {
    planned: Planned,
    /// As in `link "Insights"`.
    link: String,
    /// It is named as the page was, or is in the site's navigation. Any other is opened only
    /// after an answer.
    is_likely: bool,
    /// It may be the same page for another region, year or account.
    is_a_twin: bool,
}

impl Search<'_> {
    /// After an `open`, which is the last of the planned steps.
    pub(super) async fn follow_moved_page(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<(), Halt> {
        let Action::Open(template) = &cursor.step.action else { return Ok(()) };
        let green = self.green(cursor).and_then(|green| green.arrival.as_ref());
        let (now, status) = (attempt.arrival().await?, attempt.page()?.status());
        let is_gone = matches!(status, Some(404 | 410));
        let is_elsewhere = green
            .is_some_and(|it| !reads_the_same(&it.heading, &now.heading) && !it.heading.is_empty());
        if status >= Some(500)
            || !is_gone
                && (!is_elsewhere || self.offers_next(attempt, cursor, Grade::Likely).await?)
        {
            return Ok(());
        }
        let old: Url = attempt.fill(template)?.parse().map_err(anyhow::Error::from)?;
        let start =
            cursor.skill.contract.start.as_ref().map(|start| attempt.fill(start)).transpose()?;
        let mut hubs: Vec<Url> = start
            .and_then(|it| it.parse().ok())
            .into_iter()
            .chain(old.join("/").ok())
            .filter(|hub| *hub != old)
            .collect();
        hubs.dedup();
        let mut leads = self.leads(attempt, cursor, template, &old, green).await?;
        for hub in hubs.iter().filter(|_| is_gone || leads.is_empty()).collect::<Vec<_>>() {
            let step = Step::new(Action::Open(hub.as_str().replace(['{', '}'], "")));
            attempt.perform(cursor, &step, Patience::until(attempt.deadline(&step))).await?;
            leads.extend(self.leads(attempt, cursor, template, &old, green).await?);
        }
        leads.sort_by_key(|lead| !lead.is_likely);
        let mut seen = HashSet::new();
        leads.retain(|it| {
            (is_gone || it.is_likely) && seen.insert(it.planned.step.action.to_string())
        });
        leads.truncate(MOST_LINKS);
        let (about, question) = ask_to_open(cursor, &old, &leads);
        let as_written = self.step.planned.pop();
        // A page that says so is the same. Of the rest, the first that has the next step's element
        // is asked about. A guess at that element is no reason to leave a page that still answers.
        let least = if is_gone { Grade::Likely } else { Grade::Same };
        let mut second_best = None;
        for lead in &leads {
            let what = format!("visit {}", lead.planned.step.action);
            if !self.begin_try(cursor, &what) {
                continue;
            }
            let mark = self.guard.mark();
            if !lead.is_likely
                && !self
                    .guard
                    .is_approved(attempt, &cursor.skill.name, &about, question.clone())
                    .await
            {
                if second_best.is_none() {
                    self.set_aside(Some(&lead.planned), mark);
                } else {
                    self.guard.take_back(mark);
                }
                continue;
            }
            let is_there = self.visit(attempt, cursor, &lead.planned).await?
                && attempt.page()?.status() < Some(400);
            let arrived = attempt.arrival().await?;
            if is_there
                && green.is_some_and(|green| {
                    is_same_page(green, &Arrival { path: String::new(), ..arrived })
                })
            {
                if lead.is_a_twin {
                    let (number, path, link) = (cursor.index + 1, old.path(), &lead.link);
                    let question = format!(
                        "Step {number} opened {path}, which is gone. Does {link} lead to the same page?"
                    );
                    self.guard.is_last_approved(attempt, None, question).await;
                }
                self.step.planned.push(lead.planned.clone());
                return Ok(());
            }
            if is_there
                && second_best.is_none()
                && (cursor.next().is_none() || self.offers_next(attempt, cursor, least).await?)
            {
                second_best = Some(&lead.planned);
            }
            self.guard.take_back(mark);
        }
        // What is not gone may be a page that the site has put in front, which the next step can pass.
        match second_best.cloned().or(as_written.filter(|_| !is_gone)) {
            Some(planned) if self.visit(attempt, cursor, &planned).await? => {
                self.step.planned.push(planned);
                Ok(())
            }
            _ => decline(format!(
                "{} answers {}, and no link on the site leads to a new address for that page",
                old.path(),
                status.unwrap_or_default()
            )),
        }
    }

    /// The page's links that no green run has seen, the likeliest first.
    async fn leads(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        template: &str,
        old: &Url,
        green: Option<&Arrival>,
    ) -> Result<Vec<Lead>, Halt> {
        let seen = self.guard.greens().flat_map(|green| green.snapshots.iter().flatten());
        let known: Vec<_> =
            seen.flat_map(|it| &it.siblings).filter(|it| !it.href.is_empty()).collect();
        let old_names = known.iter().filter(|it| it.href == old.path()).map(|it| it.name.as_str());
        let names: Vec<&str> = old_names.chain(green.map(|it| it.heading.as_str())).collect();
        let meant = Words::of_text(&format!("{} {}", names.join(" "), old.path()));
        let fit = |link: &Element| {
            let is_named = names.iter().any(|name| reads_the_same(name, link.words()));
            f64::from(is_named)
                + meant.overlap(&Words::of_text(&format!("{} {}", link.words(), link.href)))
        };
        let last = |path: &'_ str| path.trim_end_matches('/').rsplit('/').next().map(str::to_owned);
        let is_likely = |link: &Element| {
            fit(link) >= 1.0 || may_visit(link) || last(&link.href) == last(old.path())
        };
        let mut links: Vec<Element> = attempt
            .page()?
            .survey(&Survey::of(ElementKind::Press))
            .await?
            .into_iter()
            .map(|it| it.element)
            .collect();
        links.retain(|link| {
            link.href.starts_with('/')
                && link.href != "/"
                && link
                    .href
                    .split_once('#')
                    .is_none_or(|(_, route)| route.len() > 1 && is_route(route))
                && !Topic::Harm.is_added(&names.join(" "), &link.describes_its_deed())
                && known.iter().all(|it| it.href != link.href)
        });
        links.sort_by(|a, b| fit(b).total_cmp(&fit(a)));
        let lead = |link: &Element| {
            let address =
                readdress(attempt, template, old, &link.href).filter(|it| it != template)?;
            let (step, name) = (
                Step { action: Action::Open(address), ..cursor.step.clone() },
                attempt.masker().element(link).to_string(),
            );
            let why = format!("The page has moved. The site's {name} leads to its new address.");
            Some(Lead {
                planned: Planned { origin: Some(cursor.index), step, why },
                link: name,
                is_likely: is_likely(link),
                is_a_twin: names_a_swapped_part(link, old.path()),
            })
        };
        Ok(links.iter().filter_map(lead).collect())
    }

    async fn visit(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        planned: &Planned,
    ) -> Result<bool, Halt> {
        let patience = Patience::until(attempt.deadline(&planned.step));
        Ok(matches!(self.try_step(attempt, cursor, planned, patience).await?, Outcome::Done))
    }
}

/// An address's fragment names a part of the same page, unless it is a path of its own.
pub(super) fn is_route(fragment: &str) -> bool {
    fragment.starts_with(['/', '!'])
}

/// As "US status" at `/us/status` does, for `/eu/status`.
fn names_a_swapped_part(link: &Element, old: &str) -> bool {
    let [now, then] =
        [&*link.href, old].map(|it| it.trim_end_matches('/').split('/').collect::<Vec<_>>());
    let words = Words::of_text(link.words());
    let is_named = |part: &str| words.containment(&Words::of_text(part)) > 0.0;
    now.len() == then.len()
        && now.last() == then.last()
        && now.iter().zip(&then).any(|(new, old)| new != old && is_named(new))
}

/// One question for all the links that are not to be opened unasked, and a step that stands for them.
fn ask_to_open(cursor: StepCursor, old: &Url, leads: &[Lead]) -> (Step, String) {
    let unknown = || leads.iter().filter(|it| !it.is_likely);
    let links = unknown().map(|it| &*it.link).collect::<Vec<_>>().join(", ");
    let (number, path) = (cursor.index + 1, old.path());
    let question =
        format!("Step {number} opened {path}, which is gone. May the heal look for it at {links}?");
    let all = unknown().map(|it| it.planned.step.action.to_string()).collect();
    (Step::new(Action::Open(all)), question)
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
