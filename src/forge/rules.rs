//! The rules that a forge keeps for a branch. A dry run of a push shows none of them.

use anyhow::Result;
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;

use super::{Forge, Kind};
use crate::text::path_segment;

/// As GitHub names it.
pub const REQUIRED_SIGNATURES: &str = "required_signatures";

#[derive(Deserialize)]
struct Rule {
    #[serde(rename = "type")]
    kind: String,
    ruleset_id: Option<u64>,
}

impl Forge {
    /// The types of those that hold for us on this branch, which need not exist.
    pub async fn rules(&self, branch: &str) -> Result<Vec<String>> {
        let branch = path_segment(branch);
        // Only an administrator may read a classic protection, so a refusal says nothing.
        let (protection, flag) = match self.api.kind {
            Kind::Github => {
                (format!("branches/{branch}/protection/required_signatures"), "enabled")
            }
            Kind::Gitea => (format!("branch_protections/{branch}"), "require_signed_commits"),
        };
        let protection: Value = self.send(Method::GET, &protection, None).await.unwrap_or_default();
        let mut kinds =
            Vec::from_iter((protection[flag] == true).then(|| REQUIRED_SIGNATURES.into()));
        if self.api.kind == Kind::Gitea {
            return Ok(kinds);
        }
        let route = format!("rules/branches/{branch}?per_page=100");
        for rule in self.send::<Vec<Rule>>(Method::GET, &route, None).await? {
            // A person merges, so our own leave to bypass does not spare the signature.
            if rule.kind == REQUIRED_SIGNATURES || !self.may_bypass(&rule).await {
                kinds.push(rule.kind);
            }
        }
        Ok(kinds)
    }

    async fn may_bypass(&self, rule: &Rule) -> bool {
        let Some(id) = rule.ruleset_id else { return false };
        let ruleset = self.send::<Value>(Method::GET, &format!("rulesets/{id}"), None).await;
        matches!(
            ruleset.unwrap_or_default()["current_user_can_bypass"].as_str(),
            Some("always" | "exempt")
        )
    }
}
