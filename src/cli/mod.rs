//! Arguments in, text out.

mod answer;
mod ask;
mod browser;
mod check;
mod command;
mod compare;
mod demo;
mod doctor;
mod editors;
mod forget;
mod guide;
mod heal;
mod import;
mod improve;
mod init;
mod inspect;
mod job;
mod learn;
mod mcp;
mod patches;
mod peers;
mod progress;
mod record;
mod recorded;
mod run;
mod serve;
mod status;
mod stored;
mod tune;
mod unproved;
mod user;

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{Parser, Subcommand, ValueEnum};
use serde_json::{Value, json};
use tracing_subscriber::EnvFilter;

use crate::browser::await_releases;
use crate::config::Invalid;
use crate::incident::Command as Order;
use crate::telemetry::Telemetry;

/// Replays browser skills on a schedule, heals them when a site changes, and alerts when it breaks.
#[derive(Parser)]
#[command(name = "skillwatch", version)]
struct Arguments {
    /// The workspace: the folder that holds skills/ and schedules/
    #[arg(long, global = true, default_value = ".", value_name = "WORKSPACE")]
    dir: PathBuf,
    /// Print one JSON object, for errors too
    #[arg(long, global = true)]
    json: bool,
    /// How logs are written to standard error; SKILLWATCH_LOG sets their level
    #[arg(long, global = true, value_enum, default_value = "text", env = "SKILLWATCH_LOG_FORMAT")]
    log_format: LogFormat,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Watch a bundled shop be redesigned and healed, and then really break
    Demo(demo::Arguments),
    /// Write a small workspace to start from
    Init,
    /// Make skills from Playwright tests, or from a recording of Chrome's Recorder
    Import(import::Arguments),
    /// Make a skill by doing the task once in a browser
    Record(record::Arguments),
    /// See a page as a skill does, and try targets and steps on it
    Inspect(inspect::Arguments),
    /// Replay a skill once, with no retry
    Run(run::Arguments),
    /// Replay a skill, and if the site has changed, find a patch and prove it
    Heal(heal::Arguments),
    /// Lead a person through a skill in a window, where they can show a control that has changed
    Guide(guide::Arguments),
    /// Drop what passing runs have taught about a skill's elements and requests
    Forget(forget::Arguments),
    /// Offer the skills to an agent, as a Model Context Protocol server on standard input and output
    Mcp(mcp::Arguments),
    /// Let the model improve its own instructions from its failures, and measure that
    Tune(tune::Arguments),
    /// Turn a goal in plain words into a skill
    Learn(learn::Arguments),
    /// Find a faster or shorter way for a skill that passes, and measure it
    Improve(improve::Arguments),
    /// Run the same skills on several browsers, and compare how they fare
    Compare(compare::Arguments),
    /// Validate every file, offline
    Check(check::Arguments),
    /// Run the monitors on their schedules, heal them, and alert their owners
    Serve(serve::Arguments),
    /// Start Chromium for a daemon in another container
    Browser(browser::Arguments),
    /// Show each monitor's state
    Status,
    /// Stop running monitors, for a time or until `resume`
    Pause(command::PauseArguments),
    /// Run paused monitors again
    Resume(command::Chosen),
    /// Say that somebody is on it: no more reminders, and no escalation
    Ack(command::Chosen),
    /// Ask for a fix again, although one was closed or a heal has just failed
    Retry(command::Chosen),
    /// Say yes to the patch that is suggested for a monitor, so that its heal goes on
    Approve(answer::Arguments),
    /// Say no to the patch that is suggested for a monitor, so that it is not suggested again
    Decline(answer::Arguments),
    /// Check the browser, the database, the repository, the models and the channels
    Doctor(doctor::Arguments),
    /// Write a stored run's trace and screenshot to the state folder
    Trace(stored::Run),
    /// Write a consistent copy of the SQLite database, also while the daemon runs
    Backup(stored::File),
    /// Fill an empty database, SQLite or PostgreSQL, from a backup
    Restore(stored::File),
    /// Print the JSON Schema of a kind of file, for editors
    Schema(editors::SchemaArguments),
    /// Print a shell's completion script
    Completions(editors::CompletionsArguments),
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

/// What a command has to say, in both forms.
struct Output {
    exit: Exit,
    text: String,
    json: Value,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    #[default]
    Fine = 0,
    SkillFailed = 1,
    BadInput = 2,
    OurFault = 3,
}

pub fn main() -> ExitCode {
    let (output, as_json) = match Arguments::try_parse() {
        Ok(arguments) => (execute(&arguments).unwrap_or_else(failure), arguments.json),
        Err(usage) if usage.use_stderr() && std::env::args_os().any(|word| word == "--json") => {
            (failure(Invalid::new(usage.render().to_string().trim()).into()), true)
        }
        Err(usage) => usage.exit(),
    };
    // A reader that has gone away, as `head` does, is no reason to panic.
    let _ = match output.exit {
        _ if as_json => writeln!(std::io::stdout(), "{}", output.json),
        _ if output.text.is_empty() => Ok(()),
        _ if output.json["status"] == "error" => {
            writeln!(std::io::stderr(), "{}", printable(&output.text))
        }
        _ => writeln!(std::io::stdout(), "{}", printable(&output.text)),
    };
    ExitCode::from(output.exit as u8)
}

/// As large as the main thread's, so that what a command can heal, the daemon can too.
const WORKER_STACK: usize = 8 << 20;

fn execute(arguments: &Arguments) -> Result<Output> {
    start_logging(
        arguments.log_format,
        if matches!(arguments.command, Command::Serve(_)) { "info" } else { "warn" },
    );
    let root = std::path::absolute(&arguments.dir)?;
    if !root.is_dir() && !matches!(arguments.command, Command::Init) {
        return Err(Invalid::new(format!("there is no folder {}", root.display())).into());
    }
    use Command::{Compare, Doctor, Heal, Improve, Learn, Mcp, Run, Serve, Tune};
    let replays = matches!(
        arguments.command,
        Run(_) | Heal(_) | Learn(_) | Improve(_) | Compare(_) | Serve(_) | Mcp(_) | Tune(_)
    );
    let _telemetry = if replays { Telemetry::start()? } else { None };
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    runtime.enable_all().thread_stack_size(WORKER_STACK).build()?.block_on(async {
        let work = Box::pin(dispatch(arguments, &root));
        let output = match arguments.command {
            // These may have rented a browser, which a signal must not leave running.
            Run(_) | Heal(_) | Learn(_) | Improve(_) | Compare(_) | Doctor(_) | Tune(_) => {
                let stop = serve::stop_signal()?;
                progress::during(async {
                    tokio::select! { output = work => output, () = stop => Err(anyhow!("interrupted")) }
                })
                .await
            }
            _ => work.await,
        };
        await_releases().await;
        output
    })
}

async fn dispatch(arguments: &Arguments, root: &Path) -> Result<Output> {
    match &arguments.command {
        Command::Demo(own) => demo::demo(own, arguments.json).await,
        Command::Init => init::init(root),
        Command::Serve(arguments) => serve::serve(root, arguments).await,
        Command::Browser(arguments) => browser::browser(arguments).await,
        Command::Status => status::status(root).await,
        Command::Pause(arguments) => command::pause(root, arguments).await,
        Command::Resume(chosen) => command::give(root, chosen, Order::Resume).await,
        Command::Ack(chosen) => command::give(root, chosen, Order::Acknowledge(None)).await,
        Command::Retry(chosen) => command::give(root, chosen, Order::Retry).await,
        Command::Approve(arguments) => answer::approve(root, arguments).await,
        Command::Decline(arguments) => answer::decline(root, arguments).await,
        Command::Doctor(arguments) => doctor::doctor(root, arguments).await,
        Command::Trace(run) => stored::trace(root, run).await,
        Command::Backup(file) => stored::backup(root, file).await,
        Command::Restore(file) => stored::restore(root, file).await,
        Command::Schema(arguments) => editors::schema(arguments),
        Command::Completions(arguments) => editors::completions(arguments),
        Command::Import(arguments) => import::import(root, arguments),
        Command::Record(arguments) => record::record(root, arguments).await,
        Command::Compare(arguments) => compare::compare(root, arguments).await,
        Command::Run(arguments) => run::run(root, arguments).await,
        Command::Heal(arguments) => heal::heal(root, arguments).await,
        Command::Inspect(own) => inspect::inspect(root, own, arguments.json).await,
        Command::Guide(arguments) => guide::guide(root, arguments).await,
        Command::Forget(arguments) => forget::forget(root, arguments).await,
        Command::Mcp(arguments) => mcp::serve(root, arguments).await,
        Command::Tune(arguments) => tune::tune(root, arguments).await,
        Command::Learn(arguments) => learn::learn(root, arguments).await,
        Command::Improve(arguments) => improve::improve(root, arguments).await,
        Command::Check(arguments) => Ok(check::check(root, arguments)),
    }
}

fn start_logging(format: LogFormat, usual_level: &str) {
    let level = std::env::var("SKILLWATCH_LOG").unwrap_or_else(|_| usual_level.into());
    // A bare level is ours alone: at debug, libraries would log the headers that they send.
    let filter = if level.contains('=') { level } else { format!("error,skillwatch={level}") };
    let logs = tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::new(filter))
        .with_writer(std::io::stderr)
        // Its complaint about a full disk would go to the same place, and panic.
        .log_internal_errors(false)
        .with_target(false);
    match format {
        LogFormat::Text => logs.with_ansi(std::io::stderr().is_terminal()).init(),
        LogFormat::Json => logs.json().flatten_event(true).init(),
    }
}

fn failure(error: anyhow::Error) -> Output {
    let message = format!("{error:#}");
    match error.downcast_ref::<Invalid>() {
        Some(invalid) => Output {
            exit: Exit::BadInput,
            text: format!("error: {}", invalid.in_full()),
            json: json!({ "status": "error", "cause": null, "message": message, "problems": invalid.problems }),
        },
        None => Output {
            exit: Exit::OurFault,
            text: format!("error: {message}"),
            json: json!({ "status": "error", "cause": "infra", "message": message }),
        },
    }
}

/// A page's text must not steer the terminal. A diff keeps its carriage returns.
fn printable(text: &str) -> String {
    let shown = |line: &str| {
        line.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
    };
    text.split("\r\n").map(shown).collect::<Vec<_>>().join("\r\n")
}
