//! Sets an attempt up: its inputs, its network rules, its session and its browser.

use super::attempt::Attempt;
use super::services::Services;
use crate::browser::{Context, Persona};
use crate::llm::ModelError;
use crate::run::{Halt, Trouble};
use crate::skill::{Hosts, Network, Skill};

impl Attempt<'_> {
    pub(super) async fn begin(&mut self, root: &Skill) -> Result<(), Halt> {
        if self.job.flow.needs_a_model() && !self.services.models.are_set_up() {
            let why = if root.is_prose() { "has no steps.yaml" } else { "has a `judge` check" };
            return Err(Trouble::BadSkill(format!(
                "the skill {why}, and {}",
                ModelError::NotSetUp
            ))
            .into());
        }
        self.scope = self.sources().enter(root, None).map_err(Trouble::BadSkill)?;
        let access = self.sources().access().map_err(Trouble::BadSkill)?;
        {
            let mut traffic = self.traffic.lock();
            (traffic.access, traffic.is_thorough) = (access, self.mode.takes_fingerprints);
            let home = self.services.origin(self.job).and_then(|it| url::Url::parse(&it).ok());
            traffic.known_long_polls = self.habits().ticks;
            traffic.home = home.map(|url| url.origin());
            for contract in self.job.flow.skills().map(|skill| &skill.contract) {
                traffic.rules.forbid.extend(contract.forbid.iter().cloned());
                traffic.rules.background.extend(contract.background.iter().cloned());
                if contract.network == Network::Strict {
                    traffic.rules.network = Network::Strict;
                }
            }
        }
        self.load_session().await?;
        if self.job.flow.needs_browser() {
            let setup = &self.job.setup;
            let persona = Persona {
                viewport: setup.viewport,
                locale: setup.locale.clone(),
                timezone: setup.timezone.name().to_owned(),
                is_learning: self.mode.takes_fingerprints,
                trusted_sockets: self.trusted_sockets(),
            };
            let browser = self.open_browser(&persona).await?;
            setup.label.iter().for_each(|label| self.services.pool.show(label, &browser));
            browser.assume(self.habits());
            self.browser.insert(browser).restore(&self.session).await?;
        }
        Ok(())
    }

    /// The hosts to which each of the flow's secrets may go. Nothing if it has none.
    fn trusted_sockets(&self) -> Option<Hosts> {
        let inputs = self.job.flow.skills().flat_map(|skill| &skill.contract.inputs);
        let secrets: Vec<_> = inputs.filter(|input| input.secret).collect();
        let traffic = self.traffic.lock();
        if secrets.iter().any(|secret| !secret.hosts.is_empty()) {
            return Some(Hosts::default());
        }
        let has_any = !secrets.is_empty() || !traffic.secrets.values().is_empty();
        has_any.then(|| traffic.rules.hosts.clone())
    }

    async fn open_browser(&self, persona: &Persona) -> Result<Context, Halt> {
        let (Services { pool, remotes, .. }, setup) = (self.services, &self.job.setup);
        let bad = |message| Halt::from(Trouble::BadSkill(message));
        Ok(match setup.browsers.first() {
            Some(name) if remotes.check(name).map_err(|invalid| bad(invalid.message))? => {
                if setup.proxy.is_some() || setup.ca.is_some() {
                    return Err(bad(format!(
                        "`proxy` and `ca` do not reach the remote browser `{name}`: use its `params`"
                    )));
                }
                remotes.context(name, &self.traffic, persona).await?
            }
            _ => pool.context(&self.traffic, persona).await?,
        })
    }
}
