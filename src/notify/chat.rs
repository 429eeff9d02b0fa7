//! An alert for Teams, Discord, ntfy and Telegram. In each, a page's text is never read as markup
//! or as a mention.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::Alert;
use super::payload::fit;

/// The whole request may have 28 KB.
const TEAMS_TEXT: usize = 6000;
const TEAMS_LINES: usize = 60;
const DISCORD_CONTENT: usize = 2000;
const SUPPRESS_EMBEDS: u32 = 1 << 2;
const SUPPRESS_NOTIFICATIONS: u32 = 1 << 12;
/// A longer message would become an attachment.
const NTFY_MESSAGE: usize = 4000;
const TELEGRAM_TEXT: usize = 4096;
const TITLE: usize = 250;

/// A card for a workflow's webhook. A `TextBlock` would be read as Markdown, and a `TextRun` is not.
pub fn teams(alert: &Alert) -> Value {
    let block = |run: Value, spacing| json!({ "type": "RichTextBlock", "spacing": spacing, "inlines": [run] });
    let colour = match (alert.is_calm, alert.is_quiet()) {
        (true, _) => "Good",
        (false, true) => "Warning",
        (false, false) => "Attention",
    };
    let title = fit(&alert.subject, TITLE, String::from);
    let title = json!({ "type": "TextRun", "text": title, "weight": "Bolder", "color": colour });
    let mut body = vec![block(title, "Default")];
    let text = text(alert, TEAMS_TEXT);
    let lines = text.split("\n\n").flat_map(|paragraph| paragraph.lines().enumerate());
    body.extend(lines.take(TEAMS_LINES).map(|(place, line)| {
        block(
            json!({ "type": "TextRun", "text": line }),
            if place == 0 { "Medium" } else { "None" },
        )
    }));
    let action = |(title, url)| json!({ "type": "Action.OpenUrl", "title": title, "url": url });
    let card = json!({
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.4",
        "msteams": { "width": "Full" },
        "body": body,
        "actions": alert.links().into_iter().map(action).collect::<Vec<_>>(),
    });
    let kind = "application/vnd.microsoft.card.adaptive";
    json!({ "type": "message", "attachments": [{ "contentType": kind, "contentUrl": null, "content": card }] })
}

/// All but the links is in a code block, which has no escape for its own fence.
pub fn discord(alert: &Alert) -> Value {
    let links = links(alert, DISCORD_CONTENT / 2);
    let room = DISCORD_CONTENT - links.len() - "```\n\n```".len();
    let text = format!("{}\n\n{}", alert.subject, text(alert, room)).replace('`', "'");
    json!({
        "content": format!("```\n{}\n```{links}", fit(&text, room, String::from)),
        "allowed_mentions": { "parse": [] },
        "flags": SUPPRESS_EMBEDS | if alert.is_quiet() { SUPPRESS_NOTIFICATIONS } else { 0 },
    })
}

/// The headers, and the message as plain text.
pub fn ntfy(alert: &Alert) -> (Vec<(&'static str, String)>, String) {
    let title = fit(&alert.subject, TITLE, String::from);
    // ntfy decodes RFC 2047, also where it was not meant.
    let title = match title.is_ascii() && !title.contains("=?") {
        true => title,
        false => format!("=?UTF-8?B?{}?=", BASE64_STANDARD.encode(title)),
    };
    let priority = if alert.is_quiet() { "2" } else { "4" };
    let mut headers = vec![("title", title), ("priority", priority.into())];
    headers.extend(alert.page.clone().map(|page| ("click", page)));
    let links = links(alert, NTFY_MESSAGE / 2);
    (headers, format!("{}\n{links}", text(alert, NTFY_MESSAGE - links.len() - 1)))
}

/// In preformatted text, Telegram finds no mentions, commands or links.
pub fn telegram(alert: &Alert, chat: &str) -> Value {
    let links = links(alert, TELEGRAM_TEXT / 2);
    let room = TELEGRAM_TEXT - links.len() - 1;
    let text = fit(&format!("{}\n\n{}", alert.subject, text(alert, room)), room, String::from);
    json!({
        "chat_id": chat,
        "text": format!("{text}\n{links}").trim_end(),
        "entities": [{ "type": "pre", "offset": 0, "length": text.trim_end().encode_utf16().count() }],
        "link_preview_options": { "is_disabled": true },
        "disable_notification": alert.is_quiet(),
    })
}

/// Control characters are left out: Telegram would drop them, and so move an entity's end.
fn text(alert: &Alert, limit: usize) -> String {
    let parts = [Some(alert.summary.clone()), alert.details.clone(), alert.shown_diff()];
    let all = parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    fit(&all.replace(|c: char| c.is_control() && c != '\n', " "), limit, String::from)
}

/// Each begins a new line. A link is never cut, so those that do not fit are left out.
fn links(alert: &Alert, limit: usize) -> String {
    let lines = alert.links().into_iter().map(|(words, url)| format!("\n{words}: {url}"));
    lines.fold(
        String::new(),
        |all, line| if all.len() + line.len() > limit { all } else { all + &line },
    )
}
