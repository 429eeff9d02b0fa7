//! Made-up elements for the changes that web apps go through.

use serde_json::{Value, json};

use super::{pick, rank};
use crate::matching::words::is_generated;
use crate::run::Element;

fn element(mut base: Value, more: Value) -> Element {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    serde_json::from_value(base).unwrap()
}

fn button(more: Value) -> Element {
    let base = json!({"tag": "button", "role": "button", "is_button": true, "clickable": true, "class": "btn",
        "heading": "Profile", "x": 100, "y": 400, "width": 80, "height": 30});
    element(base, more)
}

fn field(label: &str, key: &str, y: u32, more: Value) -> Element {
    let base = json!({"tag": "input", "role": "textbox", "input_type": "text", "class": "form-control",
        "name": label, "caption": label, "id": key, "field_name": key, "heading": "Profile", "form": "POST /profile",
        "ancestry": "form-row profile", "x": 100, "y": y, "width": 300, "height": 30});
    element(base, more)
}

#[track_caller]
fn check(old: &Element, candidates: &[Element], expected: Option<usize>) {
    assert_eq!(pick(old, candidates), expected, "{:?}", rank(old, candidates));
}

#[test]
fn no_candidates_give_no_pick() {
    check(&button(json!({"text": "Save"})), &[], None);
}

#[test]
fn button_that_swapped_places_is_followed() {
    let page = [
        button(json!({"text": "Save and add another"})),
        button(json!({"text": "Save", "x": 600})),
    ];
    check(&button(json!({"text": "Save"})), &page, Some(1));
}

#[test]
fn link_turned_button_is_found() {
    let old = button(
        json!({"tag": "a", "role": "link", "text": "Log out", "href": "/logout/", "class": ""}),
    );
    let page = [button(json!({"text": "Help"})), button(json!({"text": "LOGOUT", "x": 200}))];
    check(&old, &page, Some(1));
}

#[test]
fn text_turned_icon_is_found_by_its_name() {
    let icon =
        |name: &str, x: u32| button(json!({"name": name, "icon": "glyph", "width": 30, "x": x}));
    check(
        &button(json!({"text": "Search"})),
        &[icon("Settings", 100), icon("Search", 300)],
        Some(1),
    );
}

#[test]
fn test_id_outlives_a_translation() {
    let page = [
        button(json!({"text": "Abbrechen"})),
        button(json!({"text": "Speichern", "testid": "save", "x": 200})),
    ];
    check(&button(json!({"text": "Save", "testid": "save"})), &page, Some(1));
}

#[test]
fn field_is_found_by_its_label_or_by_its_key() {
    let old = field("Phone", "phone", 100, json!({}));
    let city = field("City", "city", 100, json!({}));
    check(&old, &[city.clone(), field("Phone", "contact_tel", 200, json!({}))], Some(1));
    check(&old, &[city, field("Mobile number", "phone", 200, json!({}))], Some(1));
}

#[test]
fn field_that_took_the_place_of_another_is_refused() {
    check(&field("Phone", "phone", 100, json!({})), &[field("City", "city", 100, json!({}))], None);
    check(
        &field("First name", "first_name", 100, json!({})),
        &[field("Last name", "last_name", 100, json!({}))],
        None,
    );
    let old = field(
        "Address line 1",
        "address1",
        100,
        json!({"neighbor_text": "Address line 1 Address line 2"}),
    );
    check(&old, &[field("Address line 2", "address2", 100, json!({}))], None);
}

#[test]
fn generated_id_does_not_outweigh_the_label() {
    let page =
        [field("City", "input-17", 100, json!({})), field("Phone", "input-18", 150, json!({}))];
    check(&field("Phone", "input-17", 100, json!({})), &page, Some(1));
}

#[test]
fn value_is_found_by_its_caption() {
    let cell = |caption: &str, text: &str, y: u32| {
        element(
            json!({"tag": "td", "width": 80, "height": 20}),
            json!({"caption": caption, "text": text, "y": y}),
        )
    };
    let page = [cell("Subtotal", "$12.00", 300), cell("Total", "$15.50", 330)];
    check(&cell("Total", "$12.00", 300), &page, Some(1));
}

#[test]
fn twins_are_refused_but_a_wrapper_is_no_rival() {
    let at = |xpath: &str, y: u32| button(json!({"text": "Delete", "xpath": xpath, "y": y}));
    let old = at("/div[1]", 400);
    check(&old, &[at("/p[1]", 380), at("/p[2]", 420)], None);
    check(&old, &[at("/p[1]/a[1]", 400), at("/p[1]", 400)], Some(0));
}

#[test]
fn generated_identifiers_are_told_from_chosen_ones() {
    for code in [
        ":r3:",
        "input-7",
        "ember412",
        "css-1x2y3z",
        "sc-kAzzGY",
        "trigger-GNtOnV",
        "button-vbAEsE",
    ] {
        assert!(is_generated(code), "{code}");
    }
    for code in ["q", "address2", "saveButton", "id_user-name", "größe", "tab-API", "nav-userMenu"]
    {
        assert!(!is_generated(code), "{code}");
    }
}
