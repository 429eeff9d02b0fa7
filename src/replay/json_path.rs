//! An `http` step's `select`, with long whole numbers compared to the last digit.

use std::cmp::Ordering;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use serde_json_path::{JsonPath, ParseError};

pub fn select<'a>(path: &str, body: &'a Value) -> Result<Vec<&'a Value>, ParseError> {
    static LONG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("-?[0-9]{16,}").expect("it is valid"));
    let query = JsonPath::parse(path)?;
    let literals: Vec<i128> =
        LONG.find_iter(path).filter_map(|it| it.as_str().parse().ok()).collect();
    if literals.is_empty() {
        return Ok(query.query(body).all());
    }
    let mut spread = body.clone();
    set_apart(&mut spread, &literals);
    let found = query.query_located(&spread);
    Ok(found.locations().filter_map(|place| body.pointer(&place.to_json_pointer())).collect())
}

/// A filter compares floats. So a number that only rounds to one of the path's is moved to the next
/// float on its own side.
fn set_apart(value: &mut Value, literals: &[i128]) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| set_apart(it, literals)),
        Value::Object(fields) => fields.values_mut().for_each(|it| set_apart(it, literals)),
        Value::Number(number) => {
            let Some(own) = number.as_i128() else { return };
            let float = own as f64;
            let twins = literals.iter().filter(|it| **it as f64 == float);
            match twins.min_by_key(|it| it.abs_diff(own)).map(|it| own.cmp(it)) {
                Some(Ordering::Less) => *value = float.next_down().into(),
                Some(Ordering::Greater) => *value = float.next_up().into(),
                _ => {}
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::select;

    #[test]
    fn filter_tells_neighbouring_long_ids_apart() {
        let id = 1_152_921_506_151_679_043_u64;
        let body = json!([{ "id": id - 1 }, { "id": id }, { "id": id + 1 }, { "id": 7 }]);
        for (test, ids) in [("==", vec![id]), (">", vec![id + 1]), ("<", vec![id - 1, 7])] {
            let found = select(&format!("$[?@.id {test} {id}].id"), &body).unwrap();
            assert_eq!(json!(found), json!(ids), "{test}");
        }
    }
}
