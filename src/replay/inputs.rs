//! Gives a skill its inputs, and a run the rules and secrets that follow from them.

use chrono::Utc;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use url::Url;

use super::services::Job;
use crate::browser::{Access, SharedTraffic};
use crate::config::SecretStore;
use crate::schedule::Given;
use crate::skill::{Hosts, Inputs, Scope, Skill, Syntax};

/// Where values come from. Each error is the fault of the user's files or environment.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub job: &'a Job,
    pub secrets: &'a SecretStore,
    pub traffic: &'a SharedTraffic,
    pub unique: &'a str,
}

/// The job's inputs, without its secrets.
pub fn open_inputs(job: &Job, secrets: &SecretStore) -> Option<Scope> {
    let sources = Sources { job, secrets, traffic: &SharedTraffic::default(), unique: "unique0" };
    let mut scope = sources.new_scope();
    for input in job.flow.root().contract.inputs.iter().filter(|input| !input.secret) {
        let value = match job.setup.inputs.get(&input.name) {
            Some(given) => sources.value(&input.name, given).ok()?,
            None => render(&scope, input.default.as_deref()?).ok()?,
        };
        scope.set(&input.name, value);
    }
    Some(scope)
}

pub fn start(job: &Job, secrets: &SecretStore) -> Option<Url> {
    let start =
        render(&open_inputs(job, secrets)?, job.flow.root().contract.start.as_deref()?).ok()?;
    Url::parse(&start).ok()
}

fn render(scope: &Scope, template: &str) -> Result<String, String> {
    scope.render(template, Syntax::Text, Utc::now())
}

impl Sources<'_> {
    fn new_scope(&self) -> Scope {
        Scope::new(self.unique, Utc::now().with_timezone(&self.job.setup.timezone).date_naive())
    }

    fn value(&self, name: &str, given: &Given) -> Result<String, String> {
        match given {
            Given::Text(text) => Ok(text.clone()),
            Given::Template(template) => render(&self.new_scope(), template),
            Given::Secret(secret) => {
                let value = self.secrets.get(secret).map_err(|invalid| invalid.message)?;
                self.traffic.lock().secrets.add(name, &value, None);
                Ok(value)
            }
        }
    }

    /// The scope of a skill. One that is used has a caller, and what the `use` step passes.
    pub fn enter(&self, skill: &Skill, caller: Option<(&Scope, &Inputs)>) -> Result<Scope, String> {
        let mut scope = self.new_scope();
        for input in &skill.contract.inputs {
            let name = &input.name;
            let passed = caller.and_then(|(scope, with)| {
                with.get(name)
                    .map(|value| value.as_str().into())
                    .or_else(|| scope.get(name).cloned())
            });
            let given =
                self.job.setup.inputs.get(name).filter(|_| caller.is_none() || input.secret);
            let value: serde_json::Value = match (passed, given, &input.default) {
                (Some(passed), ..) => passed,
                (None, Some(given), _) => self.value(name, given)?.into(),
                (None, None, Some(default)) => render(&scope, default)?.into(),
                (None, None, None) if input.secret => {
                    self.value(name, &Given::Secret(name.clone()))?.into()
                }
                (None, None, None) => {
                    return Err(format!(
                        "the input `{name}` has no value: give it with --input {name}=…"
                    ));
                }
            };
            if input.secret {
                let mut hosts = Hosts::default();
                input.hosts.iter().try_for_each(|host| hosts.add(&render(&scope, host)?))?;
                self.traffic.lock().secrets.add(
                    name,
                    value.as_str().unwrap_or_default(),
                    (!input.hosts.is_empty()).then_some(hosts),
                );
            }
            scope.set(name, value);
        }
        let mut hosts: Vec<String> = skill
            .contract
            .hosts
            .iter()
            .map(|host| render(&scope, host))
            .collect::<Result<_, _>>()?;
        if let Some(start) = &skill.contract.start {
            let start = render(&scope, start)?;
            let host = Url::parse(&start).ok().and_then(|url| url.host_str().map(str::to_owned));
            hosts.push(host.ok_or_else(|| {
                format!("the start, \"{start}\", is not a whole http or https address")
            })?);
        }
        hosts.iter().try_for_each(|host| self.traffic.lock().rules.hosts.add(host))?;
        Ok(scope)
    }

    pub fn access(&self) -> Result<Access, String> {
        let setup = &self.job.setup;
        let hide = |name: &str, value: &str| self.traffic.lock().secrets.add(name, value, None);
        let mut access = Access::default();
        for (name, given) in &setup.headers {
            let value = self.value(name, given)?;
            reqwest::header::HeaderValue::try_from(&value)
                .map_err(|_| format!("the header {name} must be one line of text"))?;
            if ["authorization", "cookie"].contains(&name.to_lowercase().as_str()) {
                hide(name, &value);
            }
            access.headers.push((name.clone(), value));
        }
        if let Some((username, password)) = &setup.basic_auth {
            let password = self.value("basic_auth", password)?;
            hide("basic_auth", &password);
            access.basic_auth = Some((self.value("basic_auth_username", username)?, password));
        }
        if let Some(given) = &setup.proxy {
            let proxy =
                Url::parse(&self.value("proxy", given)?).ok().filter(|url| url.scheme() == "http");
            access.proxy = Some(proxy.ok_or("the monitor's `proxy` must be an address such as http://user:password@proxy.example:3128")?);
        }
        if let Some(file) = &setup.ca {
            let read = CertificateDer::pem_file_iter(file)
                .and_then(Iterator::collect::<Result<Vec<_>, _>>)
                .ok();
            access.authorities = read
                .filter(|all| !all.is_empty())
                .ok_or_else(|| format!("{} holds no PEM certificate", file.display()))?;
        }
        Ok(access)
    }
}
