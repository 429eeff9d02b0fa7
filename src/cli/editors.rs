//! `skillwatch schema` and `completions`

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::{Map, Value, json};

use super::{Arguments, Exit, Output};
use crate::config::{self, FILE_KINDS};

#[derive(clap::Args)]
pub struct SchemaArguments {
    /// The kind of file [default: all of them, by kind]
    #[arg(value_parser = FILE_KINDS)]
    kind: Option<String>,
}

#[derive(clap::Args)]
pub struct CompletionsArguments {
    shell: Shell,
}

pub fn schema(SchemaArguments { kind }: &SchemaArguments) -> Result<Output> {
    let json = match kind {
        Some(kind) => config::schema(kind)?,
        None => {
            let all = FILE_KINDS.iter().map(|kind| Ok((kind.to_string(), config::schema(kind)?)));
            Value::Object(all.collect::<Result<Map<_, _>>>()?)
        }
    };
    Ok(Output { exit: Exit::Fine, text: serde_json::to_string_pretty(&json)?, json })
}

pub fn completions(CompletionsArguments { shell }: &CompletionsArguments) -> Result<Output> {
    let mut script = Vec::new();
    clap_complete::generate(*shell, &mut Arguments::command(), "skillwatch", &mut script);
    let text = String::from_utf8(script)?;
    Ok(Output { exit: Exit::Fine, json: json!({ "status": "ok", "script": text }), text })
}
