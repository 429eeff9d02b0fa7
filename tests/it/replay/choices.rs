//! `select` and `check`, on native controls and on those that a page draws.

use super::stage::Stage;

#[tokio::test]
async fn select_takes_a_label_or_a_value_and_waits_for_the_option() {
    let page = "<label>Size <select id=s onchange='document.title += ` ${value}`'>
        <option value=s>Small<option value=m>Medium<option value=l>Large</select></label>
        <script>setTimeout(() => s.add(new Option('Huge', 'xl')), 700)</script>";
    let stage = Stage::page(page).await;
    let steps = [
        "select: { label: Size, value: Medium }",
        "select: { role: combobox, name: Size, value: l }",
        "select: { label: Size, value: Huge }",
    ];
    stage.titled(&steps, "m l xl").await;
    let run = stage.run(&["select: { label: Size, value: Tiny }, timeout: 2s"]).await;
    run.failed("drift").says("Tiny").says("Medium");
}

#[tokio::test]
async fn select_opens_a_combobox_and_presses_its_option() {
    let page = "<button role=combobox aria-label=Size aria-controls=sizes onclick='sizes.hidden = false'>Any</button>
        <ul id=sizes role=listbox hidden onclick='document.title = event.target.innerText; hidden = true'>
        <li role=option>Small<li role=option>Medium</ul>";
    Stage::page(page).await.titled(&["select: { label: Size, value: Medium }"], "Medium").await;
}

#[tokio::test]
async fn check_and_uncheck_click_only_when_the_state_differs() {
    let page = "<form onchange='document.title += ` ${event.target.name}:${event.target.checked}`'>
        <label><input type=checkbox name=a>A</label><label><input type=checkbox name=b checked>B</label>
        <label><input type=radio name=c>C</label></form><div role=switch aria-checked=false
          onclick='ariaChecked = `true`; document.title += ` d`'>D</div>";
    let steps = [
        "check: { label: A }",
        "check: { label: A }",
        "check: { label: B }",
        "uncheck: { label: B }",
        "uncheck: { label: B }",
        "check: { role: radio, name: C }",
        "check: { role: switch }",
        "check: { role: switch }",
    ];
    Stage::page(page).await.titled(&steps, "a:true b:false c:true d").await;
}

#[tokio::test]
async fn styled_checkbox_is_checked_through_the_label_that_covers_it() {
    let page = "<label style='position:relative'><input type=checkbox style='opacity:0'
        onchange='document.title = checked'><span style='position:absolute; inset:0'></span>Agree</label>";
    Stage::page(page).await.titled(&["check: { label: Agree }"], "true").await;
}

#[tokio::test]
async fn check_that_does_not_take_fails_after_one_click() {
    let stage = Stage::page("<input type=checkbox onclick='fetch(`/hit`); return false'>").await;
    stage.run(&["check: { role: checkbox }, timeout: 3s"]).await.failed("drift").at_step(2);
    assert_eq!(stage.count("GET /hit"), 1);
}

#[tokio::test]
async fn option_that_nobody_can_see_is_not_chosen() {
    let page = "<select><option>Slow<option hidden>Fast<optgroup style='display: none'><option>Free</select>";
    let stage = Stage::page(page).await;
    for value in ["Fast", "Free"] {
        let step = format!("select: {{ css: select, value: {value} }}, timeout: 1s");
        stage.run(&[&step]).await.failed("drift").says("the only options are: Slow");
    }
}

#[tokio::test]
async fn select_types_into_a_combobox_that_offers_only_what_was_typed() {
    let page = "<input role=combobox aria-label=City oninput='hits.innerHTML = `<li role=option>${value}`'>
        <ul role=listbox id=hits onclick='document.title = textContent'></ul>";
    Stage::page(page).await.titled(&["select: { label: City, value: Oslo }"], "Oslo").await;
}

#[tokio::test]
async fn select_presses_a_plain_row_of_a_list_whose_options_are_for_screen_readers_only() {
    let page = "<input role=combobox readonly aria-label=City aria-controls=cities onclick='popup.hidden = false'>
        <button onclick='document.title = `Pressed`'>Rome</button>
        <div id=popup hidden><div id=cities role=listbox style='width: 0; height: 0; overflow: hidden'>
        <div role=option>Oslo</div></div><div onclick='document.title = event.target.innerText'><p>Bern<p>Oslo</div></div>";
    let stage = Stage::page(page).await;
    stage.titled(&["select: { label: City, value: Oslo }"], "Oslo").await;
    let lacking = stage.run(&["select: { label: City, value: Rome }, timeout: 2s"]).await;
    lacking.failed("drift").says("no option");
}

#[tokio::test]
async fn select_fails_if_the_list_goes_back_and_nothing_comes_of_it() {
    let page = "<select id=stuck onchange='selectedIndex = 0'><option>Slow<option>Fast</select>
        <select id=menu onchange='this.after(value); selectedIndex = 0'><option>Add<option>Fast</select>";
    let stage = Stage::page(page).await;
    stage.run(&["select: { css: '#menu', value: Fast }"]).await.passed();
    stage
        .run(&["select: { css: '#stuck', value: Fast }"])
        .await
        .failed("wrong_result")
        .says("went back");
}

#[tokio::test]
async fn select_fails_if_a_drawn_list_does_not_take_the_option() {
    let page = |handler: &str| {
        format!(
            "<button role=combobox aria-label=City id=city onclick='popup.hidden = false'>Rome</button>
            <ul role=listbox id=popup hidden onclick='hidden = true; {handler}'><li role=option>Oslo</ul>"
        )
    };
    let select = ["select: { role: combobox, name: City, value: Oslo }"];
    Stage::page(&page("city.textContent = `OSL`")).await.run(&select).await.passed();
    Stage::page(&page("").replace("Rome", "OSL")).await.run(&select).await.passed();
    Stage::page(&page("")).await.run(&select).await.failed("wrong_result").says("did not take");
}

#[tokio::test]
async fn closing_popup_and_what_a_screen_reader_hears_do_not_show_that_a_list_took_its_option() {
    let page = |handler: &str| {
        format!(
            "<div><button role=combobox aria-label=City id=city onclick='popup.hidden = false'>Rome</button>
            <span id=said aria-live=polite style='position: absolute; width: 1px; overflow: hidden'></span>
            <ul role=listbox id=popup hidden style='position: absolute'
            onclick='said.append(`Oslo, selected`); setTimeout(() => hidden = true, 300); {handler}'><li role=option>Oslo</ul></div>"
        )
    };
    let select = ["select: { role: combobox, name: City, value: Oslo }"];
    Stage::page(&page("city.textContent = `Oslo`")).await.run(&select).await.passed();
    Stage::page(&page("")).await.run(&select).await.failed("wrong_result").says("did not take");
}

#[tokio::test]
async fn select_scrolls_a_list_that_draws_only_the_options_in_view() {
    let page = "<button role=combobox aria-label=Floor aria-controls=floors onclick='floors.hidden = false'>Any</button>
        <div role=listbox id=floors hidden style='height: 100px; overflow: hidden' onscroll='draw()'
        onclick='document.title = event.target.textContent'><div id=rows style='height: 1000px; position: relative'></div></div>
        <script>(draw = () => rows.innerHTML = [0, 1, 2, 3, 4].map((n) => n + (floors.scrollTop / 20 | 0))
        .map((n) => `<div role=option style='position: absolute; top: ${n * 20}px'>Floor ${n}</div>`).join(''))()</script>";
    let stage = Stage::page(page).await;
    stage.titled(&["select: { role: combobox, value: Floor 37 }"], "Floor 37").await;
    let absent = ["select: { role: combobox, value: Roof }, timeout: 2s"];
    stage.run(&absent).await.failed("drift").says("has no option");
}

#[tokio::test]
async fn untied_label_over_a_box_is_pressed_only_where_the_result_is_checked() {
    let page = "<input type=checkbox style='position: absolute; opacity: 0'><label style='position: relative; padding: 2em'
        onclick='previousSibling.click()'>Dry run</label>";
    let stage = Stage::page(page).await.impatient();
    stage.run(&["check: { css: input }"]).await.passed();
    stage.run(&["click: { css: input }"]).await.failed("drift");
}

#[tokio::test]
async fn button_is_not_pressed_if_a_list_has_dropped_its_option_when_left() {
    let steps = ["select: { css: input, value: Green }", "click: { text: Send }"];
    for (leaving, is_lost) in
        [("value = ``", true), ("after(value); value = ``", false), ("title = ``", false)]
    {
        let page = format!(
            "<button onclick='fetch(`/`, {{ method: `POST` }})'>Send</button>
            <input id=colour role=combobox onclick='colours.hidden = false' onblur='this.{leaving}'>
            <ul id=colours role=listbox hidden onmousedown='return false'>
            <li role=option onclick='colour.value = `Green`; colours.hidden = true'>Green</ul>"
        );
        let stage = Stage::page(&page).await;
        let run = stage.run(&steps).await;
        match is_lost {
            true => run.failed("wrong_result").says("dropped its text"),
            false => run.passed(),
        };
        assert_eq!(stage.count("POST /"), usize::from(!is_lost), "{leaving}");
    }
}

#[tokio::test]
async fn option_is_picked_from_its_own_list_though_another_is_only_transparent() {
    let list = |id| {
        format!(
            "<div role=combobox id={id} aria-controls={id}s onclick='nextSibling.style.opacity = 1'>Choose</div>\
            <ul role=listbox id={id}s style='opacity: 0' onclick='document.title = {id}.textContent = id'><li role=option>Rome</ul>"
        )
    };
    let stage = Stage::page(&(list("origin") + &list("goal"))).await;
    stage.titled(&["select: { css: '#goal', value: Rome }"], "goals").await;
}

#[tokio::test]
async fn select_opens_a_list_whose_search_field_is_put_off_the_page() {
    let page = "<div onclick='sizes.hidden = false'><span id=shown>Small</span>
        <input role=combobox aria-label=Size aria-controls=sizes style='position: absolute; left: -10000px; opacity: 0'></div>
        <ul id=sizes role=listbox hidden onclick='document.title = shown.textContent = event.target.innerText; hidden = true'>
        <li role=option>Small<li role=option>Medium</ul>";
    Stage::page(page).await.titled(&["select: { label: Size, value: Medium }"], "Medium").await;
}

#[tokio::test]
async fn select_types_into_the_search_field_of_a_popup_and_into_no_other() {
    let list = "<b role=combobox aria-label=City aria-controls=hits onclick='popup.hidden = false'>Pick</b>";
    let field = "<p><input oninput='hits.innerHTML = `<li role=option>${value}`'></p>";
    let hits =
        "<ul role=listbox id=hits onclick='document.title = textContent'><li>Type a name</ul>";
    let steps = ["select: { label: City, value: Oslo }"];
    let page = format!("{list}<div id=popup hidden>{field}<div>{hits}</div></div>");
    Stage::page(&page).await.titled(&steps, "Oslo").await;
    let restyled = "<select aria-label=City hidden></select><b class=select onclick='popup.hidden = false'>Pick</b>";
    let hint = "<style>li::after { content: ' Press to select' }</style>";
    let page = format!("{hint}{restyled}<div id=popup hidden>{field}{hits}</div>");
    Stage::page(&page).await.titled(&steps, "Oslo").await;
    let page = format!("{list}<div>{field}<div id=popup hidden>{hits}</div></div>");
    Stage::page(&page).await.impatient().run(&steps).await.failed("drift").says("no option");
}

#[tokio::test]
async fn select_scrolls_if_a_popups_search_does_not_know_the_options_text() {
    let page = "<b role=combobox aria-label=Code aria-controls=list onclick='popup.hidden = false'>Pick</b>
        <div id=popup hidden><input id=search oninput=draw()>
        <div role=listbox id=list style='height: 40px; overflow: auto' onscroll=draw() onclick='document.title = textContent'>
        <div style='height: 200px'><b role=option id=row style='position: sticky; top: 0'>Chad (+235)</b></div></div></div>
        <script>draw = () => row.textContent = search.value ? 'No hits' : list.scrollTop > 100 ? 'Peru (+51)' : 'Chad (+235)'</script>";
    let steps = ["select: { label: Code, value: Peru (+51) }"];
    Stage::page(page).await.titled(&steps, "Peru (+51)").await;
}

#[tokio::test]
async fn part_of_another_option_or_of_another_list_is_not_picked() {
    for (hit, recent) in [
        ("<b>York</b>shire", ""),
        ("<span>New </span><span>York</span>", ""),
        ("<p>Minster<p>York", ""),
        ("Leeds", "<p>York"),
    ] {
        let page = format!(
            "<input role=combobox aria-label=Place oninput='hits.hidden = false'>
            <ul role=listbox id=hits hidden><li role=option>{hit}</ul><div role=listbox>{recent}</div>
            <script>onclick = ({{ target }}) => document.title = target.textContent</script>"
        );
        let stage = Stage::page(&page).await.impatient();
        let run = stage.run(&["select: { label: Place, value: York }"]).await;
        run.failed("drift").says("no option");
    }
}

#[tokio::test]
async fn plain_list_with_a_drawn_arrow_is_waited_for_until_it_has_options() {
    let page = "<select id=city aria-label=City onchange='document.title = value'></select><i class=select-arrow>▾</i>
        <script>setTimeout(() => city.innerHTML = '<option><option>Oslo', 2200)</script>";
    Stage::page(page).await.titled(&["select: { label: City, value: Oslo }"], "Oslo").await;
}

#[tokio::test]
async fn select_takes_an_option_of_a_datalist_and_no_other_text() {
    let page = "<label>City <input list=cities oninput='document.title = value;
        if (value == `Rom`) setTimeout(() => cities.append(new Option(`Rome`, `FCO`)), 300)'></label>
        <datalist id=cities><option value=OSL>Oslo<option value=Bern disabled></datalist>";
    let stage = Stage::page(page).await;
    for (wanted, value) in [("Oslo", "OSL"), ("osl", "OSL"), ("Rome", "FCO")] {
        stage.titled(&[&format!("select: {{ label: City, value: {wanted} }}")], value).await;
    }
    let step = "select: { label: City, value: Bern }, timeout: 1s";
    stage.run(&[step]).await.failed("drift").says("the only options are: Oslo");
}
