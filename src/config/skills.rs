//! Finds the skills of a workspace, and follows `use` and `extends` between them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::checks::StepNames;
use super::contract::read_contract;
use super::problem::{Problem, suggest};
use super::reader::{Document, unknown_name};
use super::skill_md::read_notes;
use super::steps::read_steps;
use crate::skill::{
    Action, Check, Contract, Flow, INSTRUCTIONS, Prose, Skill, Step, Steps, Subject, steps_file,
};

#[derive(Clone, Default)]
pub struct Skills {
    pub usable: BTreeMap<String, Arc<Skill>>,
    /// With the problems of their own files, and of those that they depend on.
    pub broken: BTreeMap<String, Vec<Problem>>,
}

struct Loader<'a> {
    root: &'a Path,
    names: &'a BTreeSet<String>,
    skills: Skills,
    /// The skills whose `use` steps are being followed.
    open: Vec<String>,
}

impl Skills {
    pub fn load(root: &Path) -> Self {
        let names = skill_folders(root);
        let mut loader =
            Loader { root, names: &names, skills: Skills::default(), open: Vec::new() };
        names.iter().for_each(|name| loader.load(name));
        loader.skills
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.usable.keys().chain(self.broken.keys()).map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.usable.contains_key(name) || self.broken.contains_key(name)
    }
}

fn skill_folders(root: &Path) -> BTreeSet<String> {
    let skills = root.join("skills");
    let marks =
        [&INSTRUCTIONS[..], &["steps.yaml", "contract.yaml", "steps.yml", "contract.yml"]].concat();
    let files = walkdir::WalkDir::new(&skills).follow_links(true).min_depth(2).into_iter();
    let files = files
        .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .flatten();
    let marked = files.filter(|file| marks.iter().any(|mark| file.file_name() == *mark));
    marked
        .filter_map(|file| {
            Some(file.path().parent()?.strip_prefix(&skills).ok()?.to_str()?.to_owned())
        })
        .collect()
}

impl Loader<'_> {
    fn has_file(&self, skill: &str, file: &str) -> bool {
        self.root.join("skills").join(skill).join(file).is_file()
    }

    fn load(&mut self, name: &str) {
        if self.skills.has(name) {
            return;
        }
        let mut problems = Vec::new();
        let notes = read_notes(self.root, name, &mut problems);
        for stem in ["steps", "contract"]
            .into_iter()
            .filter(|stem| self.has_file(name, &format!("{stem}.yml")))
        {
            let misnamed = Document::unparsed(&format!("skills/{name}/{stem}.yml"), String::new());
            misnamed.report(1, "this file is not read", format!("rename it to {stem}.yaml"));
            problems.extend(misnamed.problems());
        }
        let mut skill = Skill {
            name: name.to_owned(),
            folder: self.root.join("skills").join(name),
            notes,
            ..Skill::default()
        };
        if self.has_file(name, "steps.yaml") {
            self.read_skill(&mut skill, &mut problems);
        } else {
            self.read_prose(&mut skill, &mut problems);
        }
        if !problems.is_empty() {
            self.skills.broken.insert(name.to_owned(), problems);
        } else if !skill.is_prose() || skill.instructions().is_some() {
            self.skills.usable.insert(name.to_owned(), Arc::new(skill));
        }
    }

    fn read_prose(&self, skill: &mut Skill, problems: &mut Vec<Problem>) {
        let mut own = Contract::default();
        if self.has_file(&skill.name, "contract.yaml") {
            let layers = self.contract_layers(&skill.name);
            own = read_contract(&layers, None);
            skill.contract_text.clone_from(&layers[0].text);
            problems.extend(layers.iter().flat_map(Document::problems));
        }
        skill.contract = Prose::new(skill.instructions().unwrap_or_default().1).contract(own);
    }

    fn read_skill(&mut self, skill: &mut Skill, problems: &mut Vec<Problem>) {
        let name = skill.name.as_str();
        let document = Document::read(self.root, &steps_file(name)).parsed();
        let steps = read_steps(&document);
        self.open.push(name.to_owned());
        self.follow_uses(&steps, &document, problems);
        self.open.pop();

        let is_whole = document.errors() == 0 && problems.is_empty();
        let outputs: Vec<String> =
            steps.all().flat_map(|step| self.outputs(&step.action)).collect();
        let outputs: Vec<&str> = outputs.iter().map(String::as_str).collect();
        let used = steps.used_skills().filter_map(|it| Flow::gather(it, &self.skills.usable));
        let used: Vec<Flow> = used.collect();
        let inner = used.iter().flat_map(Flow::skills).flat_map(|skill| &skill.steps.main);
        let ids: Vec<&str> =
            steps.main.iter().chain(inner).filter_map(|it| it.id.as_deref()).collect();
        let mut contract = Contract::default();
        if self.has_file(name, "contract.yaml") {
            let layers = self.contract_layers(name);
            contract = read_contract(
                &layers,
                is_whole.then_some(StepNames { outputs: &outputs, ids: &ids }),
            );
            skill.contract_text.clone_from(&layers[0].text);
            problems.extend(layers.iter().flat_map(Document::problems));
            let is_of_a_page = |check: &&Check| match &check.subject {
                Subject::Timing(name) => ["fcp", "lcp", "inp"].contains(&name.as_str()),
                _ => check.is_a_measure(),
            };
            let has_a_page = !is_whole
                || steps
                    .all()
                    .chain(used.iter().flat_map(Flow::skills).flat_map(|it| it.steps.all()))
                    .any(Step::needs_browser);
            if let Some(check) = contract
                .limits
                .iter()
                .chain(&contract.warn)
                .find(is_of_a_page)
                .filter(|_| !has_a_page)
            {
                let message = format!("the contract expects {check}, and these steps open no page");
                document.report(1, message, "add an `open` step, or remove that check");
            }
            if layers.iter().all(|layer| layer.root.is_some()) {
                self.check_names(&steps, &contract, &document, is_whole);
            }
        } else {
            document.report(
                1,
                "nothing says what success means for these steps",
                "add a contract.yaml beside them",
            );
        }
        problems.extend(document.problems());
        (skill.contract, skill.steps, skill.steps_text) = (contract, steps, document.text);
    }

    fn follow_uses(&mut self, steps: &Steps, document: &Document, problems: &mut Vec<Problem>) {
        for step in steps.all() {
            let Action::Use { skill: used, .. } = &step.action else { continue };
            if self.open.contains(used) {
                let cycle =
                    format!("`use` goes round in a cycle: {} → {used}", self.open.join(" → "));
                document.report(step.line, cycle, "remove one of these `use` steps");
            } else if !self.names.contains(used) {
                document.report(
                    step.line,
                    format!("there is no skill `{used}`"),
                    suggest(used, self.names.iter().map(String::as_str)),
                );
            } else if !self.has_file(used, "steps.yaml") {
                document.report(
                    step.line,
                    format!("`{used}` has no steps to use"),
                    "give it a steps.yaml",
                );
            } else {
                self.load(used);
                problems.extend(self.skills.broken.get(used).cloned().unwrap_or_default());
            }
        }
    }

    fn outputs(&self, action: &Action) -> Vec<String> {
        let Action::Use { skill, .. } = action else {
            return action.output().map(str::to_owned).into_iter().collect();
        };
        let flow = Flow::gather(skill, &self.skills.usable);
        let steps = flow.iter().flat_map(Flow::skills).flat_map(|skill| skill.steps.all());
        steps.filter_map(|step| step.action.output().map(str::to_owned)).collect()
    }

    /// `is_whole` is false if a step was lost to a problem, and its output with it.
    fn check_names(&self, steps: &Steps, contract: &Contract, document: &Document, is_whole: bool) {
        let mut known: Vec<String> =
            contract.inputs.iter().map(|input| input.name.clone()).collect();
        let may_be_lost = |template: &str| {
            let names = crate::skill::template_names(template).unwrap_or_default();
            !is_whole && names.iter().any(|name| document.text.contains(&format!("into: {name}")))
        };
        for step in steps.all() {
            let names: Vec<&str> = known.iter().map(String::as_str).collect();
            for (template, _) in
                step.clone().templates().into_iter().filter(|(template, _)| !may_be_lost(template))
            {
                if let Some((message, remedy)) = unknown_name(template, &names) {
                    document.report(step.line, message, remedy);
                }
            }
            // A check of the output against the input would compare it with itself.
            if let Some(output) = step.action.output().filter(|name| contract.input(name).is_some())
            {
                document.report(
                    step.line,
                    format!("`{output}` is already an input"),
                    "give the output another name",
                );
            }
            if let Action::Use { skill, with } = &step.action
                && let Some(used) = self.skills.usable.get(skill)
            {
                let inputs = &used.contract.inputs;
                for name in with.keys().filter(|name| used.contract.input(name).is_none()) {
                    document.report(
                        step.line,
                        format!("`{skill}` has no input `{name}`"),
                        suggest(name, inputs.iter().map(|it| it.name.as_str())),
                    );
                }
                let required = inputs
                    .iter()
                    .filter(|input| input.default.is_none() && !input.secret)
                    .map(|input| &input.name);
                for name in
                    required.filter(|name| !with.contains_key(*name) && !known.contains(name))
                {
                    document.report(
                        step.line,
                        format!("`{skill}` needs the input `{name}`"),
                        format!(
                            "pass it by `with: {{ {name}: … }}`, or add it to this skill's inputs"
                        ),
                    );
                }
            }
            known.extend(self.outputs(&step.action));
        }
    }

    /// A skill's contract, then each that it extends.
    fn contract_layers(&self, name: &str) -> Vec<Document> {
        let mut layers: Vec<Document> = Vec::new();
        let mut next = Some(name.to_owned());
        while let Some(name) = next.take() {
            let layer = Document::read(self.root, &format!("skills/{name}/contract.yaml")).parsed();
            if let Some((key, base)) = layer.root.as_ref().and_then(|root| root.entry("extends")) {
                let base = base.text().unwrap_or_default();
                let file = format!("skills/{base}/contract.yaml");
                if !self.names.contains(base) || !self.has_file(base, "contract.yaml") {
                    layer.report(
                        key.line,
                        format!("there is no contract `{base}` to extend"),
                        suggest(base, self.names.iter().map(String::as_str)),
                    );
                } else if layers.iter().chain([&layer]).any(|seen| seen.file == file) {
                    layer.report(
                        key.line,
                        "`extends` goes round in a cycle",
                        "remove it from one of the contracts",
                    );
                } else {
                    next = Some(base.to_owned());
                }
            }
            layers.push(layer);
        }
        layers
    }
}
