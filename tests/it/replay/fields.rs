//! `fill` and `press`, on every kind of field.

use super::stage::Stage;

#[tokio::test]
async fn fill_replaces_and_clears() {
    let page =
        "<input id=a value=old><textarea id=b>old</textarea><input id=c type=email value=o@ld>
        <input id=d type=number value=1><input id=e value=old>
        <script>oninput = () => document.title = JSON.stringify([a, b, c, d, e].map(f => f.value))
        </script>";
    let steps = [
        "fill: { css: '#a', value: 007 }",
        r#"fill: { css: '#b', value: "two\nlines" }"#,
        "fill: { css: '#c', value: a@b.example }",
        "fill: { css: '#d', value: 1.10 }",
        "fill: { css: '#e', value: '' }",
    ];
    Stage::page(page).await.titled(&steps, r#"["007","two\nlines","a@b.example","1.10",""]"#).await;
}

#[tokio::test]
async fn any_unicode_is_found_filled_typed_and_read() {
    let text = "Zoë e\u{301} 東京 مرحبا 👩‍👩‍👧 \"<&>\\";
    let page = "<label>Größe 名前 <input oninput='out.textContent = value'></label><p id=out></p>";
    let steps = [
        &format!("fill: {{ label: GRÖßE 名前, value: '{text}' }}"),
        "read: { css: '#out', into: filled }",
        &format!("fill: {{ label: größe 名前, value: '{text}!', typed: true }}"),
        "read: { css: '#out', into: typed }",
    ];
    Stage::page(page)
        .await
        .run(&steps)
        .await
        .gave("filled", text)
        .gave("typed", format!("{text}!"));
}

#[tokio::test]
async fn typed_fill_sends_a_key_event_for_each_character() {
    let page = "<input onkeyup='if (event.key.length == 1) document.title += `[${event.key}]`'>";
    let steps = ["fill: { role: textbox, value: aB 1-é, typed: true }"];
    Stage::page(page).await.titled(&steps, "[a][B][ ][1][-][é]").await;
}

#[tokio::test]
async fn typed_fill_follows_focus_through_the_boxes_of_a_code() {
    let page = "<form oninput='event.target.nextElementSibling?.focus();
        document.title = [...this].map(box => box.value).join()'
        ><input maxlength=1><input maxlength=1><input maxlength=1></form>";
    let steps = ["fill: { role: textbox, nth: 1, value: 123, typed: true }"];
    Stage::page(page).await.titled(&steps, "1,2,3").await;
}

#[tokio::test]
async fn controlled_fields_see_the_change() {
    // As React does: an event counts only if the value differs from the last one that script set.
    let page = "<input aria-label=Name><input type=date aria-label=Day><script>
        const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value');
        for (const field of document.querySelectorAll('input')) {
          let tracked = '';
          Object.defineProperty(field, 'value', { get: () => native.get.call(field),
            set(value) { tracked = value; native.set.call(field, value) } });
          document.addEventListener('input', ({ target }) => {
            if (target == field && field.value != tracked) document.title += ` ${tracked = field.value}`;
          });
        }</script>";
    let steps = ["fill: { label: Name, value: Ada }", "fill: { label: Day, value: 2031-02-03 }"];
    Stage::page(page).await.titled(&steps, "Ada 2031-02-03").await;
}

#[tokio::test]
async fn date_and_time_fields_take_iso_values_and_refuse_others() {
    let page = "<form onchange='document.title += ` ${event.target.value}`'><input type=date>
        <input type=time><input type=datetime-local><input type=month><input type=color></form>";
    let stage = Stage::page(page).await;
    let steps = [
        "fill: { css: input, nth: 1, value: 2031-02-03 }",
        "fill: { css: input, nth: 2, value: '14:30' }",
        "fill: { css: input, nth: 3, value: '2031-02-03T14:30' }",
        "fill: { css: input, nth: 4, value: 2031-02 }",
        "fill: { css: input, nth: 5, value: '#ff0000' }",
    ];
    stage.titled(&steps, "2031-02-03 14:30 2031-02-03T14:30 2031-02 #ff0000").await;
    let run = stage.run(&["fill: { css: input, nth: 1, value: tomorrow }, timeout: 2s"]).await;
    run.did_not_pass().at_step(2);
}

#[tokio::test]
async fn contenteditable_is_filled() {
    let page = "<div contenteditable aria-label=Note oninput='document.title = innerText'>
        <p>old <b>text</b></p></div>";
    Stage::page(page).await.titled(&["fill: { label: Note, value: new }"], "new").await;
}

#[tokio::test]
async fn fill_waits_for_a_read_only_field_and_refuses_what_is_no_field() {
    let page = "<input id=f readonly oninput='document.title = value'><p>Text</p>
        <script>setTimeout(() => f.readOnly = false, 500)</script>";
    let stage = Stage::page(page).await;
    stage.titled(&["fill: { role: textbox, value: late }"], "late").await;
    stage.run(&["fill: { text: Text, value: x }, timeout: 2s"]).await.failed("drift");
}

#[tokio::test]
async fn fill_does_not_type_into_a_field_that_steals_the_focus() {
    let page = "<input id=a onfocus='this.onfocus = null; b.focus()'><input id=b>
        <script>oninput = () => document.title = `${a.value}|${b.value}`</script>";
    Stage::page(page).await.titled(&["fill: { css: '#a', value: mine }"], "mine|").await;
}

#[tokio::test]
async fn press_sends_keys_and_chords_to_the_focus_or_a_target() {
    let page = "<form onsubmit='document.title += ` ${a.value}|${b.value}`; return false'>
        <input id=a><input id=b><button>Send</button></form><script>
        onkeydown = e => { if (e.ctrlKey && e.key == 'k') document.title += e.code }</script>";
    let steps = [
        "press: Control+k",
        "fill: { css: '#a', value: abc }",
        "press: Backspace",
        "press: Tab",
        "press: x",
        "press: Control+a",
        "press: Z",
        "press: { css: '#a', key: Enter }",
    ];
    Stage::page(page).await.titled(&steps, "KeyK ab|Z").await;
}

#[tokio::test]
async fn fill_fails_if_the_field_does_not_keep_the_text() {
    let page = "<input id=short maxlength=5><input id=count type=number><input id=stuck value=10 oninput='value = 10'>
        <input id=mail oninput='value = value.replace(`+`, ``)'><p oninput='innerHTML = innerHTML'><input id=redrawn></p>
        <input id=whole oninput='value = value.replace(/\\D/g, ``)'><input id=least oninput='value = Math.max(10, value)'>";
    let stage = Stage::page(page).await;
    for (field, value, said) in [
        ("short", "INV-2041", "kept only 5 of 8"),
        ("count", "many", "is empty"),
        ("stuck", "'1'", "did not take"),
        ("mail", "a+b@example.test", "did not take"),
        ("redrawn", "text", "is empty"),
        ("whole", "'12.5'", "did not take"),
        ("least", "'1'", "did not take"),
    ] {
        let run = stage.run(&[&format!("fill: {{ css: '#{field}', value: {value} }}")]).await;
        run.failed("wrong_result").at_step(2).says(said);
    }
}

#[tokio::test]
async fn fill_accepts_what_masks_tags_and_boxes_make_of_the_text() {
    let page = "<input id=card oninput='value = value.replace(/\\D/g, ``).replace(/(\\d{4})(?=.)/g, `$1 `)'>
        <input id=sum oninput='value = `$` + Number(value).toLocaleString(`en`, { minimumFractionDigits: 2 })'>
        <input id=upper oninput='value = value.toUpperCase()'>
        <p><input id=tags oninput='this.before(value); value = ``'></p>
        <p id=code><input maxlength=1><input maxlength=1><input maxlength=1></p><script>
        code.oninput = ({ target }) => setTimeout(() => {
            target.nextElementSibling?.focus();
            document.title = [...code.children].map(box => box.value).join('');
        }, 30)</script>";
    let steps = [
        "fill: { css: '#card', value: '4242424242424242' }",
        "fill: { css: '#sum', value: '1234.5' }",
        "fill: { css: '#upper', value: ab-1 }",
        "fill: { css: '#tags', value: urgent }",
        "fill: { css: '#code input', nth: 1, value: '907' }",
    ];
    Stage::page(page).await.titled(&steps, "907").await;
}

#[tokio::test]
async fn typed_digits_stay_in_order_where_a_mask_moves_the_caret_late() {
    let page = "<input oninput='const end = value.length; setSelectionRange(0, 0);
        requestAnimationFrame(() => setTimeout(() => setSelectionRange(end, end), 20))'>";
    let steps =
        ["fill: { css: input, value: '123456', typed: true }", "read: { css: input, into: held }"];
    Stage::page(page).await.run(&steps).await.gave("held", "123456");
}

#[tokio::test]
async fn restyled_controls_are_used_through_what_is_drawn_for_them() {
    let page = "<style>.off { position: absolute; left: -999px } .must::after { content: ' *' }</style>
        <form onchange='document.title = new URLSearchParams(new FormData(this))'>
        <p><input type=checkbox name=news id=news hidden><label for=news>News</label>
        <p><input type=checkbox name=terms id=terms class=off><label for=terms>Yes to <a href=/terms>all of the terms</a></label>
        <p><label for=mail class=must>Mail</label><span style='position: relative'><input name=mail id=mail>
            <i style='position: absolute; inset: 0'>you at home</i></span>
        <p><label for=size>Size</label><select name=size id=size hidden><option>Small<option>Large</select><span>Small</span>
        </form>";
    let steps = [
        "check: { label: News }",
        "check: { role: checkbox, name: Yes to all of the terms }",
        "fill: { label: Mail, value: a }",
        "fill: { role: textbox, name: Mail, value: b }",
        "select: { label: Size, value: Large }",
    ];
    Stage::page(page).await.titled(&steps, "news=on&terms=on&mail=b&size=Large").await;
}

#[tokio::test]
async fn keys_reach_a_slider_that_its_thumb_draws_unless_the_thumb_is_covered() {
    let page = "<div style='width: 20px; height: 20px'><div style='width: 1px; height: 1px; overflow: hidden'>
        <input type=range value=5 oninput='document.title = value'></div></div>";
    let press = "press: { role: slider, key: ArrowRight }";
    Stage::page(page).await.titled(&[press], "6").await;
    let covered = format!("{page}<div style='position: fixed; inset: 0'></div>");
    Stage::page(&covered).await.impatient().run(&[press]).await.failed("drift").says("covered");
}

#[tokio::test]
async fn fill_fails_if_the_page_takes_the_value_back() {
    for (field, value) in [
        ("<input id=box oninput='requestAnimationFrame(() => value = ``)'>", "tea"),
        (
            "<input id=box oninput='value = (+value.replace(/\\D/g, ``)).toLocaleString()'>",
            "1234.50",
        ),
        ("<input id=box oninput='value = value.replace(/\\d/g, `$&$&`)'>", "415550123"),
        ("<input id=box type=date value=2020-01-01 onchange='value = defaultValue'>", "2031-05-06"),
        ("<select id=box onchange='selectedIndex = 0'><option>Slow<option>Fast</select>", "Fast"),
    ] {
        let fill = format!("fill: {{ css: '#box', value: '{value}' }}");
        Stage::page(field).await.impatient().run(&[&fill]).await.failed("wrong_result");
    }
}

#[tokio::test]
async fn click_follows_a_button_that_leaving_a_field_pushes_aside() {
    let page =
        "<input onblur='hint.hidden = false'><p id=hint hidden style='height: 80px'>Looks good</p>
        <div><button onclick='document.title = `Sent`'>Send</button></div>";
    let steps = ["fill: { css: input, value: tea }", "click: { text: Send }"];
    Stage::page(page).await.titled(&steps, "Sent").await;
}

#[tokio::test]
async fn hint_with_a_handler_does_not_cover_its_field_and_a_veil_does() {
    let page = |style: &str| {
        format!(
            "<div style='position: relative'><input id=mail oninput='document.title = value'>
            <span onclick='mail.focus()' style='position: absolute; inset: 0; {style}'>Address</span></div>"
        )
    };
    let fill = ["fill: { css: input, value: tea }"];
    Stage::page(&page("")).await.titled(&fill, "tea").await;
    let veiled = Stage::page(&page("background: white")).await.impatient();
    veiled.run(&fill).await.failed("drift").says("covered");
}

#[tokio::test]
async fn field_that_hears_only_keys_is_typed_into() {
    let page = "<input onkeydown=1 onpaste=1 onkeypress='this.own = (this.own ?? ``) + event.key' onkeyup='document.title = this.own'>";
    Stage::page(page).await.titled(&["fill: { css: input, value: '2500' }"], "2500").await;
}

#[tokio::test]
async fn form_is_not_sent_if_leaving_a_field_has_dropped_or_clamped_its_text() {
    let steps = ["fill: { css: input, value: '25' }", "click: { text: Send }"];
    for (leaving, fault) in [
        ("value = ``", Some("dropped its text")),
        ("value = Math.min(value, 10)", Some("changed its text")),
        ("value = `$${value}.00`", None),
        ("value = `25 March`", None),
        ("after(`${value} ×`); value = ``", None),
    ] {
        let page = format!(
            "<form method=post><button>Send</button><input name=n onblur='this.{leaving}'></form>"
        );
        let stage = Stage::page(&page).await;
        let run = stage.run(&steps).await;
        match fault {
            Some(fault) => run.failed("wrong_result").says(fault),
            None => run.passed(),
        };
        assert_eq!(stage.count("POST /"), usize::from(fault.is_none()), "{leaving}");
    }
    let stepper = "<input id=n><button onmousedown='n.value++'>+</button><button>Send</button>";
    Stage::page(stepper).await.run(&[steps[0], "click: { text: + }", steps[1]]).await.passed();
}

#[tokio::test]
async fn field_that_did_not_take_its_value_is_not_excused_by_the_page_around_it() {
    let clock =
        "<p id=clock></p><script>setInterval(() => clock.textContent = Date.now(), 200)</script>";
    for (field, step) in [
        ("<p>$12.00 <input oninput='value = ``'>", "fill: { css: input, value: '2' }"),
        ("<input maxlength=6>", "fill: { css: input, value: 'Summer!#' }"),
        (
            "<select onchange='selectedIndex = 0'><option>Small<option>Large</select>",
            "select: { css: select, value: Large }",
        ),
    ] {
        let stage = Stage::page(&format!("<div>{field}</div>{clock}")).await.impatient();
        stage.run(&[step]).await.failed("wrong_result").at_step(2);
    }
}

#[tokio::test]
async fn enter_does_not_send_a_form_whose_field_has_clamped_its_value() {
    let page = "<form method=post><input name=n onchange='value = 10'><button>Send</button></form>";
    let stage = Stage::page(page).await;
    for enter in ["press: { css: input, key: Enter }", "press: Enter"] {
        let run = stage.run(&["fill: { css: input, value: '25' }", enter]).await;
        run.failed("wrong_result").says("changed its text");
    }
    assert_eq!(stage.count("POST /"), 0);
}

#[tokio::test]
async fn field_that_keeps_its_old_text_is_not_taken_for_emptied() {
    for (old, is_empty) in [
        ("Oslo", false),
        ("2500", false),
        ("$0.00", true),
        ("+47 ___", true),
        ("https://", true),
        ("1", true),
    ] {
        let page = format!("<input value='{old}' oninput='value = defaultValue'>");
        let run = Stage::page(&page).await.run(&["fill: { css: input, value: '' }"]).await;
        match is_empty {
            true => run.passed(),
            false => run.failed("wrong_result").says("kept its old text"),
        };
    }
}

#[tokio::test]
async fn word_that_has_lost_its_punctuation_was_not_taken() {
    let stage = Stage::page("<input oninput='value = value.replace(/\\W/g, ``)'>").await;
    for lost in ["Winter24!", "Mary-Jane"] {
        stage
            .run(&[&format!("fill: {{ css: input, value: '{lost}' }}")])
            .await
            .failed("wrong_result");
    }
    stage.run(&["fill: { css: input, value: AB-123-CD }"]).await.passed();
}

#[tokio::test]
async fn fields_are_reached_through_a_skin_a_referenced_label_or_a_lock_that_focus_lifts() {
    let page = "<style>#mail::after { content: ' *' }</style>
        <span id=mail>Email</span><input aria-labelledby=mail readonly onfocus='readOnly = false'>
        <div style='position: relative; width: 40px; height: 20px' onclick='box.checked = true'>
        <input id=box type=checkbox style='position: absolute; opacity: 0; width: 0; height: 0; margin: 0'></div>
        <style>label::before { content: ''; position: absolute; width: 18px; height: 18px }</style>
        <p><input id=news type=checkbox hidden><label for=news></label></p>";
    let steps =
        ["fill: { label: Email, value: ann }", "check: { css: '#box' }", "check: { css: '#news' }"];
    Stage::page(page).await.run(&steps).await.passed();
}

#[tokio::test]
async fn boxes_of_a_code_that_count_their_inputs_are_typed_into_from_the_start() {
    let page = "<script>at = 0</script><form oninput='this[++at]?.focus();
        document.title = [...this].map(box => box.value).join()'
        ><input maxlength=1><input maxlength=1><input maxlength=1></form>";
    Stage::page(page).await.titled(&["fill: { role: textbox, nth: 1, value: 123 }"], "1,2,3").await;
}

#[tokio::test]
async fn narrow_fields_of_several_rows_are_no_boxes_of_a_code() {
    let page = "<main oninput='document.title = event.target.value; event.target.blur()'>
        <p><input size=1 style='height: 40px'><p><input size=1 style='height: 40px'><p><input size=1 style='height: 40px'></main>";
    Stage::page(page).await.titled(&["fill: { role: textbox, nth: 1, value: 120 }"], "120").await;
}
