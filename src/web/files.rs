//! The dashboard's own files, and those of runs and heals, none of which a browser may take for a page.

use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, include_dir};

use super::Served;
use super::reply::Fault;
use crate::text::path_segment;

static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/web/assets");

pub const SCREENSHOT: &str = "failure.png";
const BRIEFLY_CACHED: (header::HeaderName, &str) = (header::CACHE_CONTROL, "private, max-age=600");

pub async fn asset(Path(name): Path<String>) -> Result<Response, Fault> {
    let file = ASSETS.get_file(&name).ok_or(Fault::missing("file"))?;
    let kind = mime_guess::from_path(&name).first_or_text_plain();
    Ok(([(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))], file.contents())
        .into_response())
}

pub async fn of_suggestion(
    State(daemon): Served,
    Path(heal): Path<String>,
) -> Result<Response, Fault> {
    let (store, missing) = (&daemon.services.store, || Fault::missing("picture"));
    let heal = store.heal(&heal).await?.ok_or_else(missing)?;
    let (suggestion, monitor) = heal.suggestion.zip(heal.monitor).ok_or_else(missing)?;
    let picture = store.suggestion_picture(&suggestion.id, &monitor).await?.ok_or_else(missing)?;
    Ok(([(header::CONTENT_TYPE, "image/png"), BRIEFLY_CACHED], picture).into_response())
}

/// The proved, suggested or refused one, byte for byte.
pub async fn of_heal(State(daemon): Served, Path(id): Path<String>) -> Result<Response, Fault> {
    let missing = || Fault::missing("patch");
    let heal = daemon.services.store.heal(&id).await?.ok_or_else(missing)?;
    let diff = heal.diff.or(heal.suggestion.map(|it| it.diff)).or(heal.refused_diff);
    let name = format!("{}.patch", heal.skill.replace('/', "--"));
    Ok(attachment(&name, diff.ok_or_else(missing)?.into()))
}

pub async fn of_run(
    State(daemon): Served,
    Path((id, name)): Path<(String, String)>,
) -> Result<Response, Fault> {
    let (services, missing) = (&daemon.services, || Fault::missing("file"));
    // Only a download has a folder in its name, and only that is a site's own.
    let Some((_, own_name)) = name.split_once('/') else {
        let (kind, picture) = match name.as_str() {
            SCREENSHOT => ("image/png", services.store.screenshot(&id).await?),
            _ => ("image/jpeg", services.store.run_file(&id, &name).await?),
        };
        let headers = [(header::CONTENT_TYPE, kind), BRIEFLY_CACHED];
        return Ok((headers, picture.ok_or_else(missing)?).into_response());
    };
    let run = services.store.run(&id).await?.filter(|run| run.report.files.contains(&name));
    let file = services.trace_folder(&run.ok_or_else(missing)?.report.id).join(&name);
    let content = match services.store.run_file(&id, &name).await? {
        Some(shared) => shared,
        None => tokio::fs::read(file).await.map_err(|_| missing())?,
    };
    Ok(attachment(own_name, content))
}

fn attachment(name: &str, content: Vec<u8>) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".into()),
        (
            header::CONTENT_DISPOSITION,
            format!("attachment; filename*=UTF-8''{}", path_segment(name)),
        ),
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'".into()),
    ];
    (headers, content).into_response()
}
