//! A form takes the same values, by other kinds of field or in another order.

use super::namesakes::{checking, post};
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
async fn locked_field_is_unlocked_only_with_approval() {
    let field = "<input id=box name=note placeholder=Note";
    let locked = |more: &str| {
        form(&format!(
            "{field} readonly><p>Ann is editing</p><button type=button onclick='box.readOnly = false; {more}'>Edit</button>"
        ))
    };
    let (old, steps) =
        (form(&format!("{field}>")), steps(&["fill: { placeholder: Note, value: tea }", SEND]));
    let diff = approved(CONTRACT, &steps, [&old, &locked("")], "Ann is editing").await;
    assert_has(&diff, "name: Edit");
    let writing = locked("fetch(`/orders`, { method: `POST` })");
    assert_eq!(refused(CONTRACT, &steps, &old, &writing).await["status"], "unhealed");
}

#[tokio::test]
async fn field_that_is_set_early_sends_nothing_new_and_is_not_undone() {
    let page = |city: &str, speed: &str| {
        form(&format!(
            "<input id=city name=city placeholder=City {city}>\
             <select id=speed name=speed onchange='city.disabled = false; {speed}'><option>Express<option>Free</select>"
        ))
    };
    let (city, speed) =
        ("fill: { placeholder: City, value: Oslo }", "select: { css: select, value: Free }");
    let steps = steps(&[city, speed, SEND]);
    let undoing = page("disabled oninput='speed.value = `Express`'", "");
    assert_asks(&refused(CONTRACT, &steps, &page("", ""), &undoing).await, "`speed`");

    let save =
        "fetch(`/orders`, { method: `POST`, body: new URLSearchParams({ to: city.value }) })";
    let healed = refused(CONTRACT, &steps, &page("", save), &page("disabled", save)).await;
    assert_eq!(healed["status"], "unhealed");
}

#[tokio::test]
async fn other_field_with_some_effect_is_asked_about_if_the_contract_names_no_result() {
    let page = |label: &str| {
        format!("<label>{label} <input oninput='hits.textContent = 12'></label><p id=hits>0")
    };
    let read = "read: { css: '#hits', as: number, into: hits }";
    let steps = steps(&["fill: { label: Bedrooms, value: '3' }", read]);
    let (old, new) = (page("Bedrooms"), page("Distance"));
    assert_asks(&refused(&checking("output: hits, min: 1"), &steps, &old, &new).await, "Distance");
}

#[tokio::test]
async fn list_that_became_a_dead_text_field_is_asked_about() {
    let page = |field: &str| format!("<label>Region {field}</label><p>Thank you");
    let (old, new) = (page("<select><option>All<option>North</select>"), page("<input>"));
    let steps = steps(&["select: { label: Region, value: North }"]);
    assert_asks(&refused(CONTRACT, &steps, &old, &new).await, "Region");
}

#[tokio::test]
async fn field_in_doubt_and_an_added_scroll_send_no_unknown_get() {
    let shop = Shop::open(&form("<label>Quantity <input name=count></label>")).await;
    let steps = steps(&["fill: { label: Quantity, value: '3' }", SEND]);
    let workspace = shop.watched(CONTRACT, &steps).await;
    for new in [
        "<label>Trinkgeld <input name=tip oninput='fetch(`/tip`)'></label>",
        "<p style='height: 400vh'>Terms<script>onscroll = () => fetch('/tip')</script>",
    ] {
        shop.show(&form(new));
        assert_eq!(heal(&workspace).await["status"], "unhealed");
        assert!(!shop.pages.lock().unwrap().reads.contains(&"/tip".into()), "{new}");
    }
}

#[tokio::test]
async fn radio_buttons_may_become_a_list_that_a_script_draws() {
    let old = form(
        "<fieldset><legend>Theme</legend><label><input type=radio name=theme value=Light checked>Light</label>\
         <label><input type=radio name=theme value=Dark id=dark>Dark</label></fieldset>",
    );
    let new = form(
        "<input type=hidden id=theme name=theme value=Light><div id=menu></div>\
         <div id=shown role=combobox aria-label=Theme onclick='menu.innerHTML = options.innerHTML'>Light</div>\
         <template id=options><ul role=listbox onclick='theme.value = shown.textContent = event.target.textContent; remove()'>\
         <li role=option>Light<li role=option>Dark</ul></template>",
    );
    let steps = steps(&["check: { css: '#dark' }", SEND]);
    assert_has(&patched(CONTRACT, &steps, &old, &new).await, "select:");
}

#[tokio::test]
async fn list_may_become_buttons_in_a_closed_section() {
    let old = form("<label>Theme <select name=theme><option>Light<option>Dark</select></label>");
    let new = form(
        "<input type=hidden id=theme name=theme value=Light>\
         <button type=button aria-expanded=false onclick='looks.innerHTML = options.innerHTML'>Appearance</button>\
         <div id=looks></div><template id=options><div role=group aria-label=Theme onclick='theme.value = event.target.textContent'>\
         <button type=button>Light</button><button type=button>Dark</button></div></template>",
    );
    let steps = steps(&["select: { label: Theme, value: Dark }", SEND]);
    assert_has(&patched(CONTRACT, &steps, &old, &new).await, "name: Appearance");
}

#[tokio::test]
async fn button_is_dropped_if_the_list_now_sends_the_same_form() {
    let page = |list: &str, button: &str, id: &str| {
        format!(
            "<form><label>Port <select name=port {list}><option>East<option>West</select></label>{button}</form>\
             <dl><dt>High tide<dd id={id}></dl><script>{id}.append(location.search.slice(6))</script>"
        )
    };
    let (old, new) =
        (page("", "<button>Show</button>", "tide"), page("onchange=form.submit()", "", "high"));
    let steps = steps(&[
        "select: { label: Port, value: West }",
        "click: { text: Show }",
        "read: { css: '#tide', into: tide }",
    ]);
    let healed = patched(&checking("output: tide, equals: West"), &steps, &old, &new).await;
    assert!(!healed.contains("click"), "{healed}");
}

#[tokio::test]
async fn guess_behind_the_dialog_that_the_flow_opened_does_not_close_it() {
    let page = |field: &str| {
        format!(
            "<input class=key placeholder=Address><button onclick='box.hidden = false'>Unlock</button>\
             <div id=box hidden style='position: fixed; inset: 0; background: white'>\
             <button onclick='box.hidden = true'>Close</button>{}</div>",
            form(field)
        )
    };
    let steps = steps(&["click: { text: Unlock }", "fill: { css: '#key', value: abc }", SEND]);
    let healed = refused(CONTRACT, &steps, &page("<input id=key name=key>"), &page("")).await;
    assert!(!healed.to_string().contains("Close"), "{healed:#}");
}

#[tokio::test]
async fn option_of_another_field_is_not_chosen() {
    let cities = "<option>Linz<option>Graz<option>Wien";
    let old = format!(
        "<label>Von <select name=from>{cities}</select></label><select name=to>{cities}</select><p>Thank you"
    );
    let new = "<details><summary>Nach: Graz</summary><label><input type=radio name=to>Wien</label></details><p>Thank you";
    let steps = steps(&["select: { label: Von, value: Wien }"]);
    let healed = refused(CONTRACT, &steps, &old, new).await;
    assert!(healed["status"] == "unhealed" && !healed.to_string().contains("check:"), "{healed:#}");
}

#[tokio::test]
async fn option_with_the_same_words_and_another_name_is_asked_about() {
    let old =
        "<label>Departure <select name=from><option>Rome<option>Paris</select></label><p>Thank you";
    let new = "<fieldset><legend>Arrival</legend><label><input type=radio name=to>Paris</label></fieldset><p>Thank you";
    let steps = steps(&["select: { label: Departure, value: Paris }"]);
    assert_eq!(refused(CONTRACT, &steps, old, new).await["status"], "unhealed");
}

#[tokio::test]
async fn field_in_a_new_dialog_is_preferred_to_a_search_box() {
    let fields = form("<label>Bucket name <input name=name></label>");
    let new = format!(
        "<input placeholder='Search buckets'><button onclick='box.append(fields.content)'>New bucket</button>\
         <div id=box></div><template id=fields>{fields}</template>"
    );
    let steps = steps(&["fill: { label: Bucket name, value: logs }", SEND]);
    assert_has(&patched(CONTRACT, &steps, &fields, &new).await, "name: New bucket");
}

#[tokio::test]
async fn list_may_become_restyled_radio_buttons() {
    let old = form("<label>Level <select name=level><option>All<option>Error</select></label>");
    let option = |it| {
        format!(
            "<input type=radio name=level value={it} id=level-{it} style='display: none'><label for=level-{it}>{it}</label>"
        )
    };
    let new = form(&["All", "Error"].map(option).concat());
    let steps = steps(&["select: { label: Level, value: Error }", SEND]);
    assert_has(&patched(CONTRACT, &steps, &old, &new).await, "check: { label: Error }");
}

#[tokio::test]
async fn text_field_may_become_a_list_and_a_checkbox_a_switch_with_no_name() {
    let form = |city: &str, news: &str| {
        format!(
            "<form method=post action=/orders><p><label>City {city}</label><p>{news}<p><button>Order</button></form>"
        )
    };
    let old =
        form("<input id=city name=city>", "<label><input type=checkbox name=news> News</label>");
    let new = form(
        "<select name=city><option>Oslo<option>Lima</select>",
        "<input type=checkbox role=switch name=news> <span>News</span>",
    );
    let steps = steps(&[
        "fill: { css: '#city', value: Lima }",
        "check: { label: News }",
        "click: { text: Order }",
    ]);
    assert_has(&patched(CONTRACT, &steps, &old, &new).await, "select:");
}

#[tokio::test]
async fn dialogs_button_may_take_the_words_of_a_control_behind_it() {
    let page = |toolbar: &str, yes: &str| {
        format!(
            "{toolbar}<button id=ask onclick='sure.showModal()'>Delete</button><dialog id=sure><h2>Sure?</h2>
            <button>Cancel</button><button onclick='fetch(`/orders/4`, {{ method: `DELETE` }})
            .then(() => document.body.append(`Thank you`))'>{yes}</button></dialog>"
        )
    };
    let steps = steps(&["click: { css: '#ask' }", "click: { text: OK }"]);
    for yes in ["Delete", "Yes, delete"] {
        let new = page("<button disabled>Delete</button>", yes);
        assert_has(&patched(CONTRACT, &steps, &page("", "OK"), &new).await, yes);
    }
}

#[tokio::test]
async fn button_that_was_late_in_coming_is_waited_for() {
    let page = |id: &str| {
        format!(
            "<button onclick='setTimeout(() => box.hidden = false, 4000)'>Prepare</button>
            <form id=box hidden method=post action=/orders><button id={id}>Order</button></form>"
        )
    };
    let steps = steps(&["click: { text: Prepare }", "{ click: { css: '#send' }, timeout: 20s }"]);
    let healed = patched(CONTRACT, &steps, &page("send"), &page("go")).await;
    assert_eq!(healed.matches("click").count(), 2, "{healed}");
}
