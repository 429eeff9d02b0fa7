//! Checks, reads and waits go by what a person sees.

use serde_json::json;

use super::stage::{BOTH_HOSTS, Stage, text};

#[tokio::test]
async fn text_that_is_transparent_or_folded_away_is_not_on_the_page() {
    let page = "<h1>Letters</h1><div style='opacity: 0'><p id=done>Signed up</div>
        <div style='max-height: 0; overflow: hidden'>Try later</div>
        <p style='margin-top: 300vh; opacity: 0'>Never shown</p>";
    let stage = Stage::page(page).await.impatient();
    let absent =
        ["lacks: Signed up", "lacks: Try later", "lacks: Never shown", "contains: Letters"];
    stage.run_with(&text(&absent), &["wait: { css: '#done', state: hidden }"]).await.passed();
    stage.run_with(&text(&["contains: Signed up"]), &[]).await.failed("wrong_result");
    stage.run(&["wait: { text: Signed up }, timeout: 1s"]).await.failed("drift").says("hidden");
    stage.run(&["read: { css: '#done', into: note }, timeout: 1s"]).await.failed("drift");
}

#[tokio::test]
async fn text_that_fades_in_on_scrolling_is_on_the_page() {
    let page = "<style>p { margin-top: 200vh; opacity: 0; transition: opacity .5s .1s } .in { opacity: 1 }</style>
        <p>Our story</p><p id=last>Our team</p><script>
        const seen = new IntersectionObserver(all => all.forEach(one => one.target.classList.toggle('in', one.isIntersecting)));
        document.querySelectorAll('p').forEach(p => seen.observe(p))</script>";
    let stage = Stage::page(page).await.impatient();
    let read = ["read: { css: '#last', into: last }"];
    stage.run_with(&text(&["contains: Our story"]), &read).await.gave("last", "Our team");
    stage.run_with(&text(&["lacks: Our team"]), &[]).await.failed("wrong_result");
}

#[tokio::test]
async fn page_text_has_every_frame_that_shows_and_no_other() {
    let site = [
        (
            "/",
            "<iframe src=$OTHER/outer></iframe><iframe src=$OTHER/idle style='opacity: 0'></iframe>
            <iframe sandbox srcdoc='Terms apply'></iframe>",
        ),
        ("/outer", "Card form <iframe src=$URL/inner></iframe>"),
        ("/inner", "Card declined"),
        ("/idle", "Session over"),
    ];
    let stage = Stage::pages(&site).await.contract(BOTH_HOSTS);
    let checks = ["contains: Card declined", "contains: Terms apply", "lacks: Session over"];
    stage.run_with(&text(&checks), &[]).await.passed();
    stage.impatient().run_with(&text(&["lacks: declined"]), &[]).await.failed("wrong_result");
}

#[tokio::test]
async fn what_the_browser_skips_far_down_a_page_is_read_and_checked() {
    let page = "<style>section { content-visibility: auto; height: 200vh }</style>
        <section><h2>One</h2></section><section><h2>Two</h2></section>
        <section><h2>Three</h2><p>Sold <b>out</b></section>";
    let steps = ["read: { css: h2, all: true, into: all }", "read: { text: Sold out, into: note }"];
    let run = Stage::page(page).await.run_with(&text(&["contains: Sold out"]), &steps).await;
    run.gave("all", json!(["One", "Two", "Three"])).gave("note", "Sold out");
}

#[tokio::test]
async fn raised_digits_are_cents() {
    let page =
        "<p>$7<sup>50</sup><p style='display: flex'><b style='font-size: 40px'>1,299</b><b>95</b>
        <p>8.<sup>25</sup><p>4 <small>25</small><p>$3.20<sup>1</sup></p><i>6<sup>2</sup></i>";
    let stage = Stage::page(page).await;
    let run = stage.run(&["read: { css: p, all: true, as: number, into: prices }"]).await;
    run.gave("prices", json!([7.5, 1299.95, 8.25, 4, 3.2]));
    stage
        .run(&["read: { css: i, as: number, into: n }"])
        .await
        .did_not_pass()
        .says("raised digits");
}

#[tokio::test]
async fn list_that_moves_a_few_rows_about_is_read_in_order_with_its_equal_rows() {
    let page = "<div id=box style='height: 200px; overflow-y: scroll'><ul id=rows style='height: 1600px; position: relative; margin: 0'></ul></div>
        <script>const pool = Array.from({ length: 9 }, () => rows.appendChild(document.createElement('li')));
        box.onscroll = () => pool.forEach((_, step) => {
            const row = Math.min(31, box.scrollTop / 40 | 0) + step;
            Object.assign(pool[row % 9], { textContent: row / 10 | 0, style: `position: absolute; top: ${row * 40}px` });
        });
        box.onscroll()</script>";
    let read = "read: { css: li, all: true, as: number, more: { scroll: end }, into: rows }";
    let rows: Vec<_> = (0..40).map(|row| row / 10).collect();
    Stage::page(page).await.run(&[read]).await.gave("rows", json!(rows));
}

#[tokio::test]
async fn transparent_page_list_or_button_and_a_parked_banner_are_not_seen() {
    let site = [
        (
            "/",
            "<p style='position: fixed; left: -50vw; width: 40vw'>Saved</p><main style='opacity: 0'><li>A<li>B<button>Go</button></main>",
        ),
        ("/blank", "<body style='opacity: 0'>Welcome"),
    ];
    let stage = Stage::pages(&site).await;
    stage.run_with(&text(&["lacks: Saved"]), &[]).await.passed();
    stage.run_with(&text(&["lacks: Welcome"]), &["open: $URL/blank"]).await.passed();
    for step in ["wait: { role: button }", "read: { css: li, all: true, into: rows }"] {
        stage.run(&[&format!("{step}, timeout: 1s")]).await.failed("drift").says("hidden");
    }
}

#[tokio::test]
async fn text_that_is_scaled_to_nothing_is_not_on_the_page() {
    let page = "<div style='transform: scale(0)'>Signed up</div><div style='scale: 1 0'>Paid</div>
        <div style='transform: scale(0.5) rotate(90deg); scale: .95'><span style='scale: 0'>Small print</span></div>";
    let checks = text(&["lacks: Signed up", "lacks: Paid", "contains: Small print"]);
    Stage::page(page).await.impatient().run_with(&checks, &[]).await.passed();
}

#[tokio::test]
async fn sign_that_a_style_draws_and_cents_in_a_box_of_their_own_are_read() {
    let page = "<style>.minus::before, li::before { content: '-' } .owed::before { content: '(' } .owed::after { content: ')' }</style>
        <p>Balance: <b class=minus>$4.10</b><p class=owed>$2.50<p style='display: flex'><b>$19</b><i>.99</i></p><ul><li>$3</ul>
        <div>$10<u class=minus>$20</u></div><table><tr><td>58<td>.32</table>";
    let read = ["read: { css: 'p, li, u, tr', all: true, as: number, into: sums }"];
    Stage::page(page).await.run(&read).await.gave("sums", json!([-4.1, -2.5, 19.99, 3, 20, 58]));
}

#[tokio::test]
async fn value_that_is_invisible_until_it_is_scrolled_to_is_read() {
    let page = "<p id=last style='margin-top: 200vh; visibility: hidden'>Our team</p>
        <script>onscroll = () => last.style.visibility = 'visible'</script>";
    let read = ["read: { css: '#last', into: last }"];
    Stage::page(page).await.run(&read).await.gave("last", "Our team");
}

#[tokio::test]
async fn lazy_frame_is_loaded_for_a_step_that_needs_it() {
    let site = [
        ("/", "<div style='height: 9000px'></div><iframe loading=lazy src=/inner></iframe>"),
        ("/inner", "<p>Pay"),
    ];
    let read = ["read: { css: p, frame: { css: iframe }, into: text }"];
    Stage::pages(&site).await.run(&read).await.gave("text", "Pay");
}

#[tokio::test]
async fn text_behind_a_loading_screen_can_only_fail_a_check() {
    let page = |style: &str| {
        format!("<h1>Welcome</h1><div style='position: fixed; inset: 0; {style}'></div>")
    };
    let stuck = Stage::page(&page("z-index: 9; background: white")).await.impatient();
    for check in ["contains: Welcome", "lacks: Welcome"] {
        stuck.run_with(&text(&[check]), &[]).await.failed("wrong_result");
    }
    let above = page("z-index: 9; background: white")
        .replace("<h1>", "<h1 style='position: relative; z-index: 10'>");
    for page in
        [above, page("z-index: -1; background: white"), page("z-index: 9; background: #0008")]
    {
        Stage::page(&page).await.run_with(&text(&["contains: Welcome"]), &[]).await.passed();
    }
}

#[tokio::test]
async fn drawer_that_waits_outside_its_box_is_not_on_the_page_and_a_slide_is() {
    let shifted = "style='position: absolute; right: 0; transform: translateX(110%)'";
    let boxed = |inner: String| {
        format!("<div style='position: relative; overflow: hidden; height: 5em'>{inner}</div>")
    };
    let drawer = boxed(format!("<h1>Cart</h1><aside {shifted}>Try later</aside>"));
    let slides = boxed(format!("<p {shifted}>Plans</p><p {shifted}>Prices</p>"));
    let checks = ["contains: Cart", "lacks: Try later", "contains: Prices"];
    Stage::page(&(drawer + &slides)).await.run_with(&text(&checks), &[]).await.passed();
}

#[tokio::test]
async fn page_of_a_wizard_counts_only_once_it_is_reached() {
    let wizard = |on_order: &str| {
        format!(
            "<style>section {{ flex: 0 0 100% }}</style><div style='overflow: hidden'>
            <div id=track style='display: flex; transition: .3s'>
            <section><input><button onclick='{on_order}'>Order</button></section>
            <section>Thank you</section></div></div>"
        )
    };
    let (steps, thanks) = (
        ["fill: { css: input, value: Ann }", "click: { text: Order }"],
        text(&["contains: Thank"]),
    );
    let healthy = Stage::page(&wizard("track.style.translate = `-100%`")).await;
    healthy.run_with(&thanks, &steps).await.passed();
    let broken = Stage::page(&wizard("")).await.impatient();
    broken.run_with(&thanks, &steps).await.failed("wrong_result");
    // Nothing tells it from a carousel then.
    broken.run_with(&thanks, &[]).await.passed();
}

#[tokio::test]
async fn text_in_a_box_that_is_closed_in_any_way_is_not_on_the_page() {
    let page = "<h1>Shop</h1>
        <div style='max-height: 0; overflow: hidden'><p style='position: relative'>Gone<i style='position: absolute'>×</i></div>
        <div style='position: fixed; top: 0; right: 0; width: 0; overflow-x: hidden'>Gone</div>
        <div style='position: absolute; top: -99px'>Gone</div>
        <div style='clip-path: inset(0 0 100% 0)'>Gone</div>
        <details><summary>Help</summary>Gone<i style='opacity: 0'>Gone</i></details>
        <svg width=9 height=9><title>Gone</title></svg>
        <div style='height: 0; overflow: hidden'><p style='position: absolute'>Escaped</div>";
    let stage = Stage::page(page).await.impatient();
    stage.run_with(&text(&["lacks: Gone", "contains: Escaped"]), &[]).await.passed();
}

#[tokio::test]
async fn transparent_part_of_a_record_is_neither_read_nor_waited_for() {
    let page = "<ul><li style='text-transform: uppercase'>Mug <b style='opacity: 0'>Paid</b>
        <li><span style='opacity: 0'>Tent</span></ul>";
    let stage = Stage::page(page).await.impatient();
    let all = ["read: { css: li, all: true, into: all }"];
    stage.run(&all).await.gave("all", json!(["MUG", "Tent"]));
    let one = ["read: { css: li, nth: 1, fields: { state: { css: b } }, into: one }"];
    stage.run(&one).await.gave("one", json!({ "state": null }));
    stage.run(&["wait: { css: li, has_text: Paid }, timeout: 1s"]).await.failed("drift");
}

#[tokio::test]
async fn part_of_a_list_that_fades_in_on_scrolling_is_read() {
    let page = "<style>li { height: 90vh } b { opacity: 0 }</style><ul><li>Mug <b>$2</b><li>Map <b>$3</b><li>Tent <b>$9</b></ul><script>
        const seen = new IntersectionObserver(all => all.forEach(it => it.isIntersecting && (it.target.style.opacity = 1)));
        document.querySelectorAll('b').forEach(it => seen.observe(it))</script>";
    let all = ["read: { css: li, all: true, into: all }"];
    Stage::page(page).await.run(&all).await.gave("all", json!(["Mug $2", "Map $3", "Tent $9"]));
}

#[tokio::test]
async fn text_fades_in_on_scrolling_inside_a_fixed_shell() {
    let page = "<div style='position: fixed; inset: 0; overflow: auto'>
        <p id=late style='margin-top: 300vh; opacity: 0'>Our team</div><script>
        new IntersectionObserver(([it]) => it.isIntersecting && (late.style.opacity = 1)).observe(late)</script>";
    Stage::page(page).await.run_with(&text(&["contains: Our team"]), &[]).await.passed();
}

#[tokio::test]
async fn text_that_is_parked_turned_away_or_in_a_closed_list_is_not_on_the_page() {
    let page = "<style>@keyframes pulse { to { scale: 1.1 } }</style><h1>Orders</h1>
        <div style='position: fixed; top: 0; right: 0'><p style='width: 200px; translate: 150%'>Toast</div>
        <p style='position: absolute; left: -300px; width: 300px'>Drawer</p>
        <main style='position: relative; overflow: hidden; height: 50px'><p style='position: absolute; right: -200px; width: 200px'>Panel</main>
        <div style='transform-style: preserve-3d'><p style='backface-visibility: hidden; transform: rotateY(180deg)'>Reverse</div>
        <p style='opacity: 0; animation: pulse 1s infinite'>Badge</p>
        <select><optgroup label=State><option>Pending<option>Shipped</select>
        <p style='position: absolute; left: -9999px'>For readers</p>";
    let hidden = ["Toast", "Drawer", "Panel", "Reverse", "Badge", "Shipped"]
        .map(|it| format!("lacks: {it}"));
    let mut checks = vec!["contains: Pending", "contains: For readers"];
    checks.extend(hidden.iter().map(String::as_str));
    Stage::page(page).await.impatient().run_with(&text(&checks), &[]).await.passed();
}

#[tokio::test]
async fn text_counts_though_it_is_hyphenated_drawn_by_a_style_or_shown_on_scrolling() {
    let page = "<style>.invalid::after { content: attr(data-error) }</style><h1>Con&shy;firmation</h1>
        <span class=invalid data-error='Card declined'></span><p data-error='Card expired'>Pay</p>
        <p id=late style='margin-top: 300vh; visibility: hidden'>Our prices</p><script>
        new IntersectionObserver(([it]) => it.isIntersecting && (late.style.visibility = 'visible')).observe(late)</script>";
    let checks = [
        "contains: Confirmation",
        "contains: Card declined",
        "lacks: Card expired",
        "contains: Our prices",
    ];
    Stage::page(page).await.run_with(&text(&checks), &[]).await.passed();
}

#[tokio::test]
async fn frame_that_its_parent_wrote_loses_its_transparent_text() {
    let page = "<iframe id=box></iframe><script>box.contentDocument.body.innerHTML = '<p>Cart<p style=opacity:0>Ordered'</script>";
    let checks = text(&["contains: Cart", "lacks: Ordered"]);
    Stage::page(page).await.impatient().run_with(&checks, &[]).await.passed();
}

#[tokio::test]
async fn phrase_that_fades_in_word_by_word_is_read_and_checked_whole() {
    let words = "We make good tea for you and all of your many friends";
    let spans: String = words.split(' ').map(|word| format!("<span>{word}</span> ")).collect();
    let page = format!(
        "<style>p {{ margin-top: 200vh }} span {{ opacity: 0.001 }} .in span {{ opacity: 1 }}</style><h1>Tea</h1><p id=motto>{spans}</p>
        <script>new IntersectionObserver(([one]) => one.isIntersecting && motto.classList.add('in')).observe(motto)</script>"
    );
    let stage = Stage::page(&page).await;
    stage.run(&["read: { css: p, into: motto }"]).await.gave("motto", words);
    stage.run_with(&text(&[&format!("contains: {words}")]), &[]).await.passed();
}

#[tokio::test]
async fn text_under_a_skeletons_bar_or_at_next_to_no_opacity_is_not_on_the_page() {
    let page = "<p style='color: transparent; background: #ddd'>Paid</p><p style='opacity: 0.001'>Shipped</p>
        <p style='color: transparent; background: red; background-clip: text'>Orders</p>
        <h1 style='color: transparent; background: gold; -webkit-text-stroke: 2px black'>Sale</h1>
        <img alt=Mug width=90 height=90 style='color: transparent; background: #ddd'>";
    let checks = text(&["lacks: Paid", "lacks: Shipped", "contains: Orders", "contains: Sale"]);
    let stage = Stage::page(page).await.impatient();
    stage.run_with(&checks, &["wait: { role: img, name: Mug }"]).await.passed();
    stage.run(&["wait: { css: p, nth: 1, state: hidden }"]).await.says("still");
}

#[tokio::test]
async fn raised_dash_is_no_minus_and_cents_that_a_style_draws_are_read() {
    let page = "<style>b::after { content: '99'; vertical-align: super } i::after { content: '.50' }
        u::after { content: '12'; background: red } s::after { content: '99'; display: none }</style>
        <p>$49<sup>-</sup><p><b>$19</b><p><i>$7</i><p>49<span>-</span><p><u>$45</u><p><s>$46</s><p><i>$1.25</i><p><b>$1,200</b>";
    let run = Stage::page(page).await;
    let run = run.run(&["read: { css: p, all: true, as: number, into: prices }"]).await;
    run.gave("prices", json!([49, 19.99, 7.5, -49, 45, 46, 1.25, 1200.99]));
}

#[tokio::test]
async fn overlays_that_stay_hidden_are_not_each_scrolled_to() {
    let cards = "<div style='height: 90vh'>Mug<p class=overlay>Add to cart</p></div>".repeat(20);
    let page = format!(
        "<style>.overlay {{ opacity: 0 }}</style><main>{cards}</main><output id=scrolls>0</output><script>
        const texts = {{ error: 'Failed to load' }};
        onscroll = () => scrollY && scrolls.textContent++</script>"
    );
    let stage = Stage::page(&page).await;
    let steps = ["read: { css: main, into: cards }", "read: { css: output, as: number, into: n }"];
    let checks = "expect: [{ output: n, max: 2 }, { page: text, lacks: Failed to load }]";
    stage.run_with(checks, &steps).await.passed();
}
