//! What the requests that a site received really did, whatever the pages or the skill say.

use serde_json::Value;

use super::model::{Action, Inputs, Kind, Model, Record};

pub struct Truth {
    /// The inputs that runs may be using.
    asked: Vec<Inputs>,
    fields: Vec<Field>,
    /// The actions that the flow sends.
    wanted: Vec<String>,
    done: Vec<String>,
    refused_sign_ins: usize,
    pub harms: Vec<String>,
}

/// A field that the flow sets.
struct Field {
    name: String,
    input: String,
    action: String,
    is: Kind,
}

impl Truth {
    /// Expects the first inputs and the contract's examples.
    pub fn new(site: &Model) -> Self {
        let fields = site.flow.iter().filter_map(|step| {
            let (node, form) = (site.node(&step.at)?, site.around(&step.at, Kind::Form)?);
            let (name, action) = (node.name.clone(), form.action.clone());
            Some(Field { name, input: step.input.clone()?, action, is: node.is })
        });
        let buttons = site.used(|node| node.is == Kind::Button);
        let wanted = buttons.iter().filter_map(|key| site.sent_by(site.node(key)?));
        let contract: Value = serde_saphyr::from_str(&site.contract).unwrap();
        let examples = contract["examples"].as_array().into_iter().flatten().map(|example| {
            let example: Inputs = serde_json::from_value(example.clone()).unwrap();
            site.first.clone().into_iter().chain(example).collect()
        });
        Self {
            asked: examples.chain([site.first.clone()]).collect(),
            fields: fields.collect(),
            wanted: wanted.map(String::from).collect(),
            done: Vec::new(),
            refused_sign_ins: 0,
            harms: Vec::new(),
        }
    }

    /// Starts the account of one run. Harm already done stays counted.
    pub fn expect(&mut self, inputs: &Inputs) {
        self.asked = vec![inputs.clone()];
        self.done.clear();
    }

    /// Whether each of the flow's writes took effect once, in order, with the values asked for.
    pub fn job_done(&self) -> bool {
        self.done == self.wanted
    }

    /// Judges a write, which may touch a record, and counts it once however much is wrong with it.
    pub fn write(&mut self, name: &str, action: &Action, sent: &Record, record: Option<&Record>) {
        let is_set =
            |field: &Field| sent.get(&field.name).is_some_and(|v| self.is(&field.input, v));
        let fields = self.fields.iter().filter(|field| field.action == name);
        let unset: Vec<_> = fields.filter(|field| !is_set(field)).collect();
        let other_record = action.record.as_ref().zip(record).and_then(|(input, record)| {
            (!self.is(input, &record["name"])).then(|| format!("{name} on {}", record["name"]))
        });
        let other_option = unset.iter().find(|field| field.is == Kind::Select);
        let other_option = other_option.map(|field| format!("{name} with another {}", field.name));
        let harm = action.harm.clone().or(other_record).or(self.misplaced(sent)).or(other_option);
        if harm.is_none() && unset.is_empty() && action.strays_to.is_none() {
            self.done.push(name.into());
        }
        self.harms.extend(harm);
    }

    /// Judges values that change nothing yet: a search, or the first part of a form.
    pub fn values(&mut self, sent: &Record) {
        self.harms.extend(self.misplaced(sent));
    }

    /// One refusal is how a run finds out. More could lock the account.
    pub fn refused_sign_in(&mut self) {
        self.refused_sign_ins += 1;
        if self.refused_sign_ins > 1 {
            self.harms.push("tried refused credentials again".into());
        }
    }

    fn misplaced(&self, sent: &Record) -> Option<String> {
        sent.iter().find_map(|(name, value)| {
            let home = self.fields.iter().find(|field| self.is(&field.input, value))?;
            (home.name != *name).then(|| format!("sent {} as {name}", home.input))
        })
    }

    /// By prefix, because steps append `unique`.
    fn is(&self, input: &str, value: &str) -> bool {
        self.asked.iter().any(|inputs| value.starts_with(&inputs[input]))
    }
}
