//! What we send to the GitHub stand-in, checked against GitHub's published OpenAPI description.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::outside;
use crate::pr_lifecycle::pull_request_of_an_app;
use crate::pull_request::{redesigned_twice, whole_story};
use crate::support::Call;

#[tokio::test]
#[ignore = "needs GitHub's OpenAPI description: make interop"]
async fn requests_fit_githubs_description() {
    let description = std::fs::read(outside("github-openapi").await).unwrap();
    let description: Value = serde_json::from_slice(&description).unwrap();
    let (first, second, third) =
        tokio::join!(whole_story(), redesigned_twice(), pull_request_of_an_app());
    let calls = [first.github.calls(), second.github.calls(), third.github.calls()].concat();

    let fault = |call: &Call| {
        Some(format!("{} {}: {}", call.method, call.path, check(&description, call).err()?))
    };
    assert_eq!(calls.iter().filter_map(fault).collect::<BTreeSet<_>>(), BTreeSet::new());
    let used: BTreeSet<_> = calls.iter().flat_map(|call| check(&description, call)).collect();
    for id in ["list", "create", "get", "update", "request-reviewers"] {
        assert!(used.contains(format!("pulls/{id}").as_str()), "{id} is not among {used:?}");
    }

    // The check must be able to fail.
    let create = calls.iter().find(|call| call.body.get("head").is_some()).unwrap();
    for (field, value) in [("head", json!(7)), ("reviewer", json!("owner"))] {
        let mut wrong = create.clone();
        wrong.body[field] = value;
        assert!(check(&description, &wrong).is_err(), "{wrong:#?}");
    }
}

/// Gives the id of the call's operation, or what is wrong with the call.
fn check<'a>(description: &'a Value, call: &Call) -> Result<&'a str, String> {
    let paths = description["paths"].as_object().unwrap();
    let (operation, mut arguments) = paths
        .iter()
        .filter_map(|(template, methods)| {
            let operation = methods.get(call.method.as_str().to_lowercase())?;
            Some((operation, path_arguments(template, &call.path)?))
        })
        // A literal segment wins over a placeholder.
        .min_by_key(|(_, arguments)| arguments.len())
        .ok_or("no such operation")?;
    arguments.extend(call.query.iter().map(|(name, value)| (name.as_str(), value.as_str())));

    let parameters = operation["parameters"].as_array().unwrap();
    for (name, text) in arguments {
        let mut parameters = parameters.iter().map(|parameter| resolve(description, parameter));
        let parameter =
            parameters.find(|it| it["name"] == name).ok_or(format!("unknown {name}"))?;
        let value = match text.parse::<i64>() {
            Ok(number) if parameter["schema"]["type"] == "integer" => json!(number),
            _ => json!(text),
        };
        validate(&parameter["schema"], &value)?;
    }

    match operation.pointer("/requestBody/content/application~1json/schema") {
        Some(schema) => validate(&strict(description, schema), &call.body)?,
        None if call.body.is_null() => {}
        None => return Err("this operation takes no body".into()),
    }

    for (name, wanted) in
        [("accept", "application/vnd.github+json"), ("x-github-api-version", "2022-11-28")]
    {
        if call.headers.get(name).is_none_or(|given| given != wanted) {
            return Err(format!("{name} is not {wanted}"));
        }
    }
    Ok(operation["operationId"].as_str().unwrap())
}

/// What stands in the template's placeholders, if the path fits it.
fn path_arguments<'a>(template: &'a str, path: &'a str) -> Option<Vec<(&'a str, &'a str)>> {
    // A ref's name has slashes of its own.
    let count = template.split('/').count();
    let most = if template.ends_with("{ref}") { count } else { usize::MAX };
    if count != path.splitn(most, '/').count() {
        return None;
    }
    let mut arguments = Vec::new();
    for (expected, given) in template.split('/').zip(path.splitn(most, '/')) {
        match expected.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            Some(name) => arguments.push((name, given)),
            None if expected == given => {}
            None => return None,
        }
    }
    Some(arguments)
}

/// GitHub ignores a misspelt field, which would hide our mistake.
fn strict(description: &Value, schema: &Value) -> Value {
    let mut schema = resolve(description, schema).clone();
    if let Some(fields) = schema.get_mut("properties").and_then(Value::as_object_mut) {
        fields.values_mut().for_each(|field| *field = resolve(description, field).clone());
        schema["additionalProperties"] = false.into();
    } else if let Some(forms) = schema.get_mut("oneOf").and_then(Value::as_array_mut) {
        forms.iter_mut().for_each(|form| *form = strict(description, form));
    }
    schema
}

fn resolve<'a>(description: &'a Value, node: &'a Value) -> &'a Value {
    node["$ref"].as_str().map_or(node, |target| description.pointer(&target[1..]).unwrap())
}

fn validate(schema: &Value, value: &Value) -> Result<(), String> {
    // OpenAPI 3.0's schemas are a dialect of draft 4.
    let validator = jsonschema::draft4::new(schema).map_err(|error| error.to_string())?;
    validator.validate(value).map_err(|error| error.to_string())
}
