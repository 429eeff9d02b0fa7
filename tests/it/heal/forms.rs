//! A form takes the same values, by other kinds of field or in another order.

use super::namesakes::post;
use super::*;

const SEND: &str = "click: { role: button, name: Order }";

fn form(fields: &str) -> String {
    post(&format!("{fields}<button>Order</button>"))
}

#[tokio::test]
async fn list_may_become_a_text_field_if_the_same_value_is_sent() {
    let list = |option: &str| {
        form(&format!("<label>City <select name=city><option>Rome{option}</select></label>"))
    };
    let field = form("<label>City <input name=city></label>");
    let steps = steps(&["select: { label: City, value: Oslo }", SEND]);
    assert_has(&patched(CONTRACT, &steps, &list("<option>Oslo"), &field).await, "fill:");
    let coded = list("<option value=osl>Oslo");
    assert_asks(&refused(CONTRACT, &steps, &coded, &field).await, "`city`");
}

#[tokio::test]
async fn text_field_may_become_its_own_options_and_no_others() {
    let options = |group: &str| {
        let option = |it| format!("<label><input type=radio name={group} value={it}>{it}</label>");
        form(&format!(
            "<fieldset><legend>{group}</legend>{}{}</fieldset>",
            option("S"),
            option("L")
        ))
    };
    let old = form("<label>Size <input name=size></label>");
    let steps = steps(&["fill: { label: Size, value: L }", SEND]);
    assert_has(&patched(CONTRACT, &steps, &old, &options("size")).await, "check:");
    assert_eq!(refused(CONTRACT, &steps, &old, &options("box")).await["status"], "unhealed");
}

#[tokio::test]
async fn number_field_may_become_a_slider() {
    let old = form("<label>Seats <input id=seats type=number name=seats></label>");
    let steps = steps(&["fill: { css: '#seats', value: '4' }", SEND]);
    let new = old.replace("id=seats type=number", "type=range");
    assert_has(&patched(CONTRACT, &steps, &old, &new).await, "label: Seats");
}

#[tokio::test]
async fn field_that_waits_for_a_later_one_is_set_after_it() {
    let fields = |state: &str| {
        form(&format!(
            "<input id=city name=city placeholder=City {state}>\
             <input name=land placeholder=Country oninput='city.disabled = city.hidden = false'>"
        ))
    };
    let city = "fill: { placeholder: City, value: Oslo }";
    let country = "fill: { placeholder: Country, value: Norway }";
    for state in ["disabled", "hidden"] {
        let healed =
            patched(CONTRACT, &steps(&[city, country, SEND]), &fields(""), &fields(state)).await;
        assert_eq!(healed, steps(&[country, city, SEND]));
    }
}

#[tokio::test]
async fn locked_field_is_unlocked_by_a_button_that_sends_nothing() {
    let field = "<input id=box name=note placeholder=Note";
    let locked = |more: &str| {
        form(&format!(
            "{field} readonly><button type=button onclick='box.readOnly = false; {more}'>Edit</button>"
        ))
    };
    let (old, steps) =
        (form(&format!("{field}>")), steps(&["fill: { placeholder: Note, value: tea }", SEND]));
    assert_has(&patched(CONTRACT, &steps, &old, &locked("")).await, "name: Edit");
    let writing = locked("fetch(`/orders`, { method: `POST` })");
    assert_eq!(refused(CONTRACT, &steps, &old, &writing).await["status"], "unhealed");
}
