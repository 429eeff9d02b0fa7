//! Finds the elements that a step could have meant.

use regex::Regex;
use serde_json::Value;

use super::grading::Grade;
use crate::browser::{Candidate, Survey};
use crate::matching::likeness::{pick, rank};
use crate::matching::{Doubt, Purpose, Verdict, Wanted, Words, compare};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Fingerprint, Halt, Sibling};
use crate::skill::{Action, Check, ElementKind, Step, Test};
use crate::text::fold;

#[derive(Clone)]
pub struct Choice {
    pub candidate: Candidate,
    /// With the inputs' names in place of their values.
    pub element: Element,
    pub grade: Grade,
    /// It sounds as if it does more than the old one did, and has none of its words.
    pub is_graver: bool,
    pub score: f64,
}

/// One target of a step.
pub struct Query {
    /// With any targets before this one already healed.
    pub step: Step,
    pub which: usize,
    pub wanted: Wanted,
    /// Why the likeliest element that shows is not it.
    pub struck_out: Option<String>,
    /// The paths of controls that are likely whatever they say.
    pub favoured: Vec<String>,
    /// The path of the dialog that the flow is filling in.
    pub dialog: Option<String>,
    /// Every element of its kind that showed when it was last looked for, whatever its grade.
    pub shown: Vec<Candidate>,
    /// For a read: the texts that the contract expects in its value.
    pub(super) expected: Vec<String>,
    /// For a control that its author named by nothing else.
    pub(super) pattern: Option<Regex>,
    /// Nothing if the page may have changed.
    found: Option<Vec<Choice>>,
}

impl Choice {
    /// By a person.
    pub fn shown(candidate: Candidate, element: Element) -> Self {
        Self { candidate, element, grade: Grade::Likely, is_graver: false, score: 1.0 }
    }
}

impl Query {
    pub fn new(
        attempt: &Attempt,
        cursor: StepCursor,
        step: &Step,
        which: usize,
        green: Option<&Fingerprint>,
    ) -> Option<Self> {
        let wanted = attempt.wanted(cursor.step, which, green)?;
        let is_about_it =
            |check: &&Check| check.output().is_some() && check.output() == step.action.output();
        let reads_text = matches!(&step.action, Action::Read(read) if read.value.gives_text());
        let checks = cursor.skill.contract.expect.iter().filter(is_about_it);
        let texts = checks.flat_map(|check| match &check.test {
            Test::Equals(Value::Array(items)) => {
                items.iter().filter_map(Value::as_str).map(str::to_owned).collect()
            }
            _ => Vec::from_iter(check.expected_text()),
        });
        let texts = texts.filter_map(|it| attempt.fill(&it).ok());
        let target =
            attempt.render(step).ok().and_then(|it| it.action.targets().into_iter().nth(which));
        let target = target.filter(|it| {
            wanted.purpose == Purpose::Press && it.chain().count() == 1 && it.nth.is_none()
        });
        Some(Self {
            pattern: target.and_then(|it| Regex::new(it.pattern()?).ok()),
            expected: texts.filter(|_| which == 0 && reads_text).map(|text| fold(&text)).collect(),
            step: step.clone(),
            which,
            wanted,
            struck_out: None,
            favoured: Vec::new(),
            dialog: None,
            shown: Vec::new(),
            found: None,
        })
    }

    /// Whether it is looked for in each record of a list.
    pub fn is_field(&self) -> bool {
        self.step.action.is_field(self.which)
    }

    /// Whether it shows, and says what the old one did in more words or fewer.
    pub fn is_akin(&self, choice: &Choice) -> bool {
        let [old, new] =
            [self.wanted.element(), &choice.element].map(|it| Words::of_text(it.words()));
        let is_read = self.wanted.purpose.is_read();
        !is_read && !choice.element.hidden && old.extends_or_shortens(&new)
    }

    /// Whether it has neither a key nor the words of the old one.
    pub fn is_blind_guess(&self, choice: &Choice) -> bool {
        choice.grade == Grade::Possible && !self.is_akin(choice)
    }

    /// The words that a control which leads to it might have.
    pub fn meaning(&self) -> Words {
        let (old, output) = (self.wanted.element(), self.step.action.output().unwrap_or_default());
        Words::of_text(
            &[old.words(), &old.caption, &old.heading, &old.code_words(), output].join(" "),
        )
    }

    pub fn forget(&mut self) {
        self.found = None;
    }

    /// The best first, hidden ones too.
    pub async fn choices(&mut self, attempt: &Attempt<'_>) -> Result<Vec<Choice>, Halt> {
        if self.found.is_none() {
            self.found = Some(self.find(attempt).await?);
        }
        Ok(self.found.clone().unwrap_or_default())
    }

    fn survey(&self, attempt: &Attempt) -> Result<Survey, Halt> {
        let old = self.wanted.element();
        let filled = |text: &String| attempt.fill(text).unwrap_or_default();
        let said =
            [&old.name, &old.text, &old.caption, &old.placeholder, &old.href, &old.field_name]
                .map(filled);
        let code = Words::of_code(&old.code_words());
        let list = attempt.render(&self.step)?.action.targets().into_iter().next();
        let is_odd =
            self.wanted.is_seen && (self.wanted.purpose != Purpose::Press || !old.clickable);
        let is_common =
            ["div", "span", "input"].contains(&&*old.tag) && self.wanted.purpose != Purpose::Press;
        Ok(Survey {
            kind: match self.wanted.purpose {
                Purpose::Value if old.is_choice() && old.role != "option" => ElementKind::Toggle,
                _ => self.step.action.kind_of(self.which),
            },
            list: list.filter(|_| self.is_field()),
            tag: (is_odd && !is_common).then(|| old.tag.clone()),
            with_long: old.value().chars().count() > Element::MOST_CHARACTERS * 2 / 3,
            hints: said
                .into_iter()
                .chain(code.iter().map(str::to_owned))
                .chain(self.expected.clone())
                .collect(),
            record: self.wanted.record.text().map(str::to_owned).or(old
                .record
                .first()
                .filter(|_| self.is_field())
                .map(filled)),
        })
    }

    async fn find(&mut self, attempt: &Attempt<'_>) -> Result<Vec<Choice>, Halt> {
        let (page, old) = (attempt.page()?, self.wanted.element());
        let candidates = page.survey(&self.survey(attempt)?).await?;
        let elements = attempt.know_all(&candidates).await;
        let mut labels = attempt.masker().apply(&page.surroundings().await?);
        let shown = elements.iter().filter(|it| !it.hidden && !it.caption.is_empty());
        labels
            .extend(shown.map(|it| Sibling { caption: it.caption.clone(), ..Sibling::default() }));
        let (picked, mut choices, mut struck_out) = (pick(old, &elements), Vec::new(), None);
        let has_written = attempt.sent().iter().any(|it| it.is_deed() && !it.is_sign_in());
        for ranked in rank(old, &elements) {
            let element = &elements[ranked.index];
            let verdict = compare(&self.wanted, element, &labels);
            let grade = match &verdict {
                Verdict::Same | Verdict::Unsure(Doubt::Displaced) => Some(Grade::Same),
                Verdict::Unsure(_) => {
                    let grade = self.grade(element, ranked.score, picked == Some(ranked.index));
                    match self.could_pass(&candidates[ranked.index].element) {
                        None => grade,
                        Some(false) => None,
                        Some(true) if grade.is_some() => Some(Grade::Likely),
                        // With no write to vouch for it, it is sure to be asked about.
                        Some(true) => (!has_written).then_some(Grade::Possible),
                    }
                }
                Verdict::Different(reason) => {
                    let is_telling =
                        !element.hidden && self.grade(element, ranked.score, false).is_some();
                    struck_out = struck_out.or(is_telling.then(|| format!("{element} {reason}")));
                    None
                }
            };
            tracing::trace!(%element, element.class, element.caption, element.heading, ranked.score, ?verdict, ?grade, "candidate");
            let candidate = &candidates[ranked.index];
            let score = ranked.score + self.merit(element, candidate.list_length, &verdict);
            choices.extend(grade.map(|grade| Choice {
                candidate: candidate.clone(),
                element: element.clone(),
                grade,
                is_graver: verdict == Verdict::Unsure(Doubt::Graver)
                    && Words::of_text(old.words()).overlap(&Words::of_text(element.words())) == 0.0,
                score,
            }));
        }
        choices.sort_by(|a, b| a.grade.cmp(&b.grade).then(b.score.total_cmp(&a.score)));
        self.struck_out = struck_out;
        self.shown = candidates.into_iter().filter(|it| !it.element.hidden).collect();
        Ok(choices)
    }
}
