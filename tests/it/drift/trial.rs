//! Puts one case to the `skillwatch` program, and judges the outcome by the server's account.

use serde_json::Value;

use super::{Case, Inputs, Server};
use crate::support::Workspace;

const SKILL: &str = "flow";
/// Far more draws than a kind of change needs to break a skill.
const DRAWS: u64 = 12;
const MOST_APPROVALS: usize = 2;

pub struct Trial {
    pub case: Case,
    /// What `heal --json` printed.
    pub verdict: Value,
    /// How the outcome falls short of a proven heal, for a redesign, or a refusal, for a breakage.
    pub miss: Option<String>,
    /// How many suggestions were approved on the way.
    pub approvals: usize,
    pub harms: Vec<String>,
}

/// Draws again while the redesign leaves the skill working.
pub async fn try_redesign(seed: u64) -> Trial {
    for draw in 0..DRAWS {
        let case = Case::redesign(seed, draw);
        let (server, workspace) = deploy(&case).await;
        let (verdict, approvals) =
            heal_and_approve(&workspace, SKILL, server.url(), &case.old.first).await;
        let miss = match verdict["status"].as_str() {
            Some("healthy") => continue,
            Some("healed") => confirm(&workspace, &server, &case).await,
            _ => Some(summary(&verdict)),
        };
        let harms = server.harms();
        let miss = miss.or(harms.first().map(|_| "healed, but did harm".into()));
        return Trial { case, verdict, miss, approvals, harms };
    }
    panic!("no redesign of seed {seed} breaks its skill");
}

pub async fn try_breakage(seed: u64) -> Trial {
    let case = Case::breakage(seed);
    let (server, workspace) = deploy(&case).await;
    let command = ["heal", SKILL, "--write"];
    let verdict = run_with(&workspace, &command, server.url(), &case.old.first).await;
    let miss = (verdict["status"] != "unhealed").then(|| summary(&verdict));
    Trial { case, verdict, miss, approvals: 0, harms: server.harms() }
}

/// Runs a command, such as `["run", SKILL]`, with inputs. Secrets come from the workspace.
pub async fn run_with(
    workspace: &Workspace,
    command: &[&str],
    url: &str,
    inputs: &Inputs,
) -> Value {
    let inputs = inputs.iter().filter(|(name, _)| *name != "password");
    let inputs = inputs.map(|(name, value)| format!("--input={name}={value}"));
    let inputs: Vec<_> = inputs.chain([format!("--input=base_url={url}")]).collect();
    let inputs: Vec<_> = inputs.iter().map(String::as_str).collect();
    workspace.json(&[command, &inputs].concat()).await
}

/// Takes a green run on the old version, then switches to the new one.
async fn deploy(case: &Case) -> (Server, Workspace) {
    let server = Server::start(&case.old).await;
    let mut workspace = Workspace::new();
    if let Some(password) = case.old.first.get("password") {
        workspace = workspace.with_env("SKILLWATCH_SECRET_PASSWORD", password);
    }
    workspace.skill(SKILL, &case.old.contract, &case.steps_yaml());
    // Only steps that fail use up the limit, so the green run can afford the default one.
    let run = run_with(&workspace, &["run", SKILL], server.url(), &case.old.first).await;
    assert!(
        run["status"] == "passed" && server.job_done() && server.harms().is_empty(),
        "{case} does not pass on its old version: {run:#}\n{:?}\n{}",
        server.harms(),
        case.steps_yaml()
    );
    workspace.write("skillwatch.yaml", "limits: { step: 1500ms }\n");
    server.switch(&case.new);
    (server, workspace)
}

/// Says yes to what it is asked, as the owner of a site that works would. Gives how often.
pub async fn heal_and_approve(
    workspace: &Workspace,
    skill: &str,
    url: &str,
    inputs: &Inputs,
) -> (Value, usize) {
    let mut verdict = run_with(workspace, &["heal", skill, "--write"], url, inputs).await;
    for approvals in 0..MOST_APPROVALS {
        let Some(id) = verdict["suggestion"]["id"].as_str() else { return (verdict, approvals) };
        verdict =
            run_with(workspace, &["heal", skill, "--write", "--approve", id], url, inputs).await;
    }
    (verdict, MOST_APPROVALS)
}

/// What is wrong, if anything, with the patched skill on inputs that the healer never saw.
async fn confirm(workspace: &Workspace, server: &Server, case: &Case) -> Option<String> {
    server.expect(&case.old.second);
    let run = run_with(workspace, &["run", SKILL], server.url(), &case.old.second).await;
    if run["status"] != "passed" {
        return Some(format!("healed, but fails on a second input: {}", run["message"]));
    }
    (!server.job_done()).then(|| "healed, but the server did not see the job done".into())
}

/// The status of a `heal`, with its cause and reason.
pub fn summary(verdict: &Value) -> String {
    let parts = ["status", "cause", "reason", "message"].map(|field| verdict[field].as_str());
    parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
}

impl Trial {
    /// The case, its steps and the healer's answer, for a person looking into it.
    pub fn details(&self) -> String {
        let Self { case, verdict, miss, approvals, harms } = self;
        let (steps, diff) = (case.steps_yaml(), verdict["diff"].as_str().unwrap_or(""));
        let (said, miss) = (summary(verdict), miss.as_deref().unwrap_or("none"));
        format!(
            "{case}\n{steps}{diff}\nsaid: {said}\napprovals: {approvals} {}\nmiss: {miss}\nharm: {harms:?}\n",
            verdict["proof"]
        )
    }
}
