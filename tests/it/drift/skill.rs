//! Writes a site's flow as steps, in the styles that people use.

use serde_json::{Value, json};

use super::model::{Kind, Model, Node, Step};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Ids,
    Classes,
    /// Roles with names, and labels.
    Roles,
    /// Visible texts, and the `name` of a field.
    Texts,
}

impl Style {
    pub const ALL: [Self; 4] = [Self::Ids, Self::Classes, Self::Roles, Self::Texts];
    pub const CSS: [Self; 2] = [Self::Ids, Self::Classes];
}

/// The steps for `site`, given a style for each.
pub fn steps(site: &Model, styles: &[Style]) -> Vec<Value> {
    site.flow.iter().zip(styles).map(|(step, &style)| write(site, step, style)).collect()
}

/// One step a line, as in `steps.yaml`.
pub fn yaml(steps: &[Value]) -> String {
    let lines = steps.iter().flat_map(|step| step.as_object().unwrap());
    let lines = lines.map(|(verb, argument)| format!("  - {verb}: {}\n", inline(argument)));
    format!("steps:\n{}", lines.collect::<String>())
}

fn write(site: &Model, step: &Step, style: Style) -> Value {
    if let Some(path) = &step.open {
        return json!({ "open": format!("{{{{ base_url }}}}{path}") });
    }
    let node = site.node(&step.at).unwrap();
    let mut target = target(site, node, style);
    let template = |input: &String| {
        format!("{{{{ {input} }}}}{}", if step.unique { " {{ unique }}" } else { "" })
    };
    if let Some(input) = &step.row {
        target["within"] = match style {
            Style::Roles | Style::Texts => json!({ "role": "row" }),
            _ => json!({ "css": rows(site.around(&node.key, Kind::Table).unwrap(), style) }),
        };
        target["within"]["has_text"] = template(input).into();
    }
    if let Some(input) = &step.input {
        target["value"] = template(input).into();
    }
    if let Some(output) = &step.into {
        target["into"] = output.as_str().into();
    }
    match (node.is, &step.after) {
        (_, Some(action)) => {
            let message = &site.actions[action].says.0[0];
            match style {
                Style::Roles | Style::Texts => json!({ "wait": { "text": message } }),
                // A flow with two messages must tell them apart.
                _ if site.used(|node| node.is == Kind::Flash).len() > 1 => {
                    target["has_text"] = message.as_str().into();
                    json!({ "wait": target })
                }
                _ => json!({ "wait": target }),
            }
        }
        (Kind::Input, _) => json!({ "fill": target }),
        (Kind::Select, _) => json!({ "select": target }),
        (Kind::List | Kind::Table | Kind::Value, _) => json!({ "read": target }),
        _ => json!({ "click": target }),
    }
}

fn target(site: &Model, node: &Node, style: Style) -> Value {
    match (node.is, style) {
        (Kind::Table, _) => {
            let columns = node.has.iter().filter(|node| node.is == Kind::Column).zip(1..);
            let fields = columns.map(|(column, position)| {
                let css = match style {
                    Style::Ids | Style::Classes => format!(".{}", column.key),
                    _ => format!("td:nth-child({position})"),
                };
                (column.name.clone(), json!({ "css": css }))
            });
            json!({ "css": rows(node, style), "all": true, "fields": fields.collect::<Value>() })
        }
        (Kind::List, Style::Roles) => {
            json!({ "role": "listitem", "within": { "role": "list", "name": node.text() }, "all": true })
        }
        (Kind::List, _) => json!({ "css": format!("{} li", css(node, style)), "all": true }),
        (Kind::Value | Kind::Flash, _) | (_, Style::Ids | Style::Classes) => {
            json!({ "css": css(node, style) })
        }
        (Kind::Input | Kind::Select, Style::Roles) => json!({ "label": node.text() }),
        (Kind::Input | Kind::Select, Style::Texts) => {
            let form = site.around(&node.key, Kind::Form).unwrap();
            json!({ "css": format!("#{} [name={}]", form.id, node.name) })
        }
        (_, Style::Texts) => json!({ "text": node.text() }),
        (Kind::Link, Style::Roles) => json!({ "role": "link", "name": node.text() }),
        (_, Style::Roles) => json!({ "role": "button", "name": node.text() }),
    }
}

fn css(node: &Node, style: Style) -> String {
    let by_class = style == Style::Classes || node.id.is_empty();
    format!("{}{}", if by_class { '.' } else { '#' }, node.key)
}

fn rows(table: &Node, style: Style) -> String {
    format!("{} tbody tr", css(table, style))
}

fn inline(value: &Value) -> String {
    let plain = |text: &str| text.chars().all(|c| c.is_ascii_alphabetic() || c == ' ');
    match value {
        Value::Object(map) => {
            let pairs: Vec<_> = map.iter().map(|(k, v)| format!("{k}: {}", inline(v))).collect();
            format!("{{ {} }}", pairs.join(", "))
        }
        Value::String(text) if plain(text) => text.clone(),
        other => other.to_string(),
    }
}
