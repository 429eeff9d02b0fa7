# Model-written and model-labelled. The input `item` is Mug. See `Scene` in tests.rs for the keys.

button that wrote:
  step: "click: { css: '#save' }"
  was: { tag: button, role: button, is_button: true, name: Save, id: save, heading: Profile, form: POST /me }
  beside: [{ name: Preview }, { name: Save, heading: Newsletter }]
  wrote: true
  moved:
    - [{ id: "", name: SAVE }, Same]
    - [{ name: Zapisz }, unsure Reworded]
    - [{ name: Update }, unsure Reworded]
    - [{ heading: Your details }, unsure Displaced]
    - [{ namesakes: 1 }, unsure Displaced]
    - [{ name: Pay now }, unsure Graver]
    - [{ name: Save draft }, unsure Graver]
    - [{ name: Delete account, form: POST /account }, Harmful]
    - [{ name: Cancel }, WayOut]
    - [{ name: Preview }, Neighbour]
    - [{ heading: Newsletter }, Neighbour]
    - [{ heading: Recommended for you }, Aside]
  kept:
    - [{ heading: Your details }, Same]
    - [{ name: Zapisz }, unsure Reworded]
    - [{ name: Preview }, Neighbour]

button that deleted:
  step: "click: { role: button, name: Delete Scratch }"
  was: { tag: button, is_button: true, name: Delete Scratch }
  wrote: true
  moved:
    - [{ name: Remove Scratch }, unsure Reworded]
    - [{ name: Delete Production }, unsure Graver]
    - [{ name: Delete all Scratch }, unsure Graver]
    - [{ namesakes: 1 }, Namesake]

icon with a test id:
  step: "click: { css: .tool }"
  was: { tag: button, is_button: true, icon: pencil, testid: edit }
  beside: [{ icon: copy }]
  kept:
    - [{ testid: remove-formatting }, Same]
    - [{ icon: pen }, unsure Reworded]
    - [{ icon: copy }, Neighbour]

button in a record:
  step: "click: { text: Add, within: { role: row, has_text: '{{ item }}' } }"
  was: { tag: button, is_button: true, name: Add, xpath: "/tr[2]/button[1]", record: [Mug, $9, Add] }
  moved:
    - [{ xpath: "/article[1]/button[1]" }, Same]
    - [{ record: [Map, $9, Add] }, OtherRecord]
    - [{ record: [Mug XL, $9, Add] }, OtherRecord]

link that a search brought up:
  step: "click: { css: .hit }"
  was: { tag: a, name: left-pad, text: left-pad, href: /p/left-pad, followed_value: true }
  beside: [{ name: Help, href: /help }]
  moved:
    - [{ class: result }, Same]
    - [{ followed_value: false }, WasThereBefore]
    - [{ name: Support, text: Support, href: /help }, Neighbour]

link in the row of an input:
  step: "click: { css: .edit, within: { role: row, has_text: Scanner } }"
  was: { tag: a, name: Edit, href: /assets/1, record: [Scanner, Edit], xpath: "/tr[1]/td[2]/a[1]" }
  beside: [{ name: Edit, href: /assets/2 }]
  kept:
    - [{ href: /assets/2 }, Same]

link to the latest article:
  step: "click: { css: '#latest' }"
  was: { tag: a, name: Spring sale, href: /news/41 }
  kept:
    - [{ name: New opening hours, href: /news/42 }, unsure OtherItem]
    - [{ name: Opróżnij, href: /empty }, unsure Reworded]

field:
  step: "fill: { css: '#city', value: Ghent }"
  was: { tag: input, role: textbox, input_type: text, name: City, field_name: city }
  beside: [{ name: Street, field_name: street }]
  moved:
    - [{ name: Miasto }, Same]
    - [{ field_name: town }, Same]
    - [{ name: Birth city, field_name: born_in }, unsure Reworded]
    - [{ name: Ulica, field_name: street }, Neighbour]
    - [{ input_type: password }, OtherKindOfField]

radio button:
  step: "check: { label: Basic plan }"
  was: { tag: input, role: radio, name: Basic plan, field_name: plan, choice: basic }
  moved:
    - [{ name: Starter }, Same]
    - [{ name: Enterprise, choice: enterprise }, OtherOption]

labelled figure:
  step: "read: { css: '#total', into: total }"
  was: { tag: dd, text: $40.00, caption: Total, heading: Cart, xpath: "/dd[2]" }
  beside: [{ caption: Shipping, heading: Cart, name: $4.00 }]
  moved:
    - [{ tag: b, text: $42.50 }, Same]
    - [{ tag: b, heading: Basket }, Same]
    - [{ text: $4.25, neighbor_text: Total a month }, unsure OtherValue]
    - [{ neighbor_text: Total with tax }, Same]
    - [{ tag: b, text: $42.50, heading: Basket }, unsure OtherHeading]
    - [{ caption: "", record: [Total, $40.00, +2%] }, Same]
    - [{ caption: Amount due }, unsure OtherLabel]
    - [{ text: "+2%" }, unsure OtherValue]
    - [{ caption: Shipping }, OtherLabel]
    - [{ caption: "", text: $4.00 }, Neighbour]
    - [{ struck: true }, StruckThrough]
    - [{ text: Sold out }, OtherKindOfValue]
    - [{ text: Error 503 }, BadNews]
    - [{ tag: input, role: textbox }, Typed]
  kept:
    - [{ caption: Amount due }, Same]
    - [{ caption: Shipping }, OtherLabel]

figure with no label:
  step: "read: { css: .price, into: price }"
  was: { tag: span, text: $40, class: price, heading: Kettle, xpath: "/p[1]/span[1]" }
  moved:
    - [{ class: css-1x2y }, Same]
    - [{ class: css-1x2y, text: $41 }, Same]
    - [{ class: wysylka, text: $4 }, unsure OtherValue]

field of a sign-in form:
  step: "fill: { css: '#sign-in [name=email]', value: ann@shop.example }"
  was: { tag: input, role: textbox, name: Email, field_name: email, heading: Sign in, form: POST /login }
  moved:
    - [{ form: POST /session }, Same]
    - [{ heading: Register, form: POST /join }, unsure Displaced]

message with counts:
  step: "wait: { css: .alert-success }"
  was: { tag: p, text: "Imported (5), 0 skipped" }
  moved:
    - [{ text: "Imported (7), 0 skipped" }, Same]
    - [{ text: "Imported (0), 0 skipped" }, unsure OtherMessage]
    - [{ text: "Imported (0), 5 skipped" }, unsure OtherMessage]

second field of a form:
  step: "fill: { css: '#mail', value: ann@shop.example }"
  was: { tag: input, role: textbox, name: Email, form: POST /book }
  field_before: { form: POST /book }
  moved:
    - [{ name: Courriel }, unsure Reworded]
    - [{ name: Courriel, form: POST /lettre }, OtherForm]

list:
  step: "read: { css: '#found li', all: true, into: stays }"
  was: { tag: li, text: Ribeira House, heading: Upcoming, xpath: "/ul[1]/li[1]", record: [Ribeira House] }
  page: [{ heading: Upcoming }]
  moved:
    - [{ text: Casa Azul }, Same]
    - [{ text: Braga Lodge, lead_in: Trochę dalej od centrum }, unsure OtherHeading]
    - [{ heading: Porto, outer_headings: [Upcoming] }, unsure OtherHeading]
    - [{ heading: Odwołane }, OtherList]
    - [{ text: Braga Lodge, lead_in: No matches. Try these }, Aside]
    - [{ tag: main, text: Upcoming Odwołane Ribeira House, inner_heading: Odwołane, record: [] }, WholeSection]

value with a common label:
  step: "read: { testid: credit, into: amount }"
  was: { tag: dd, text: $900.00, caption: Amount, heading: Available credit, xpath: "/dl[1]/dd[1]" }
  page: [{ heading: Available credit }]
  moved:
    - [{ text: $35.00 }, Same]
    - [{ heading: Summary }, Same]
    - [{ text: $35.00, heading: Overdue }, OtherList]

row that has become a card:
  step: "read: { css: '#found tr', all: true, into: stays }"
  was: { tag: tr, text: Ribeira House 2 nights, heading: Upcoming, record: [Ribeira House, 2 nights] }
  moved:
    - [{ tag: div, text: Ribeira House Stay 2 nights, inner_heading: Ribeira House, record: [Ribeira House, Stay, 2 nights] }, Same]
    - [{ tag: div, text: Odwołane Ribeira House, heading: "", inner_heading: Odwołane, record: [Odwołane, Ribeira House] }, unsure OtherHeading]

icon whose classes are its library's:
  step: "click: { testid: edit }"
  was: { tag: button, icon: SvgIcon-root, drawing: pencil, is_button: true }
  wrote: true
  moved:
    - [{ testid: change }, Same]
    - [{ drawing: cross }, unsure Reworded]
  kept:
    - [{ drawing: cross }, unsure Reworded]

count that has moved to the other side of its word:
  step: "click: { text: 2 waiting }"
  was: { tag: div, text: 2 waiting }
  beside: [{ name: 2 failed }]
  moved:
    - [{ text: Waiting 2 }, unsure Reworded]
    - [{ text: Failed 2 }, Neighbour]

figure that has lost its label:
  step: "read: { css: '#done', as: number, into: done }"
  was: { tag: a, text: "Processed: 6", caption: Processed }
  beside: [{ name: "6" }, { name: "1" }]
  moved:
    - [{ text: "6", caption: "" }, unsure OtherValue]
    - [{ text: "1", caption: "" }, Neighbour]

button of no record:
  step: "click: { testid: confirm }"
  was: { tag: button, name: Confirm, is_button: true }
  moved:
    - [{ name: More, record: [Mug, More], is_in_other_records: true }, InEveryRecord]
    - [{ record: [Mug, Confirm], is_in_other_records: true }, InEveryRecord]
    - [{ record: [Sure?, Confirm] }, Same]

message:
  step: "wait: { text: Payment received }"
  was: { tag: p, text: Payment received, followed_press: true }
  moved:
    - [{ text: Payment received! }, Same]
    - [{ text: Płatność odrzucona }, unsure OtherMessage]
    - [{ text: No payment received }, BadNews]
    - [{ followed_press: false }, WasThereBefore]

no green run:
  step: "click: { role: link, name: Export }"
  moved:
    - [{ tag: button, name: Export }, Same]
    - [{ tag: button, name: Download }, unsure NeverSeen]

link that its author named by a pattern:
  step: "click: { role: link, name: { matches: ^Inbox } }"
  was: { tag: a, role: link, name: Inbox 12 }
  moved:
    - [{ role: tab, name: Inbox 14 }, Same]
    - [{ role: tab, name: Inbox rules }, unsure Reworded]
    - [{ role: tab, name: Inbox }, unsure Reworded]

link that is its record's number:
  step: "click: { role: link, name: '7', within: { role: table } }"
  was: { tag: a, role: link, name: "7", text: "7", href: /builds/7, xpath: "/tr[1]/a[1]", record: ["7", just now] }
  moved:
    - [{ record: ["7", an hour ago] }, Same]
    - [{ name: "8", text: "8", href: /builds/8, record: ["8", just now] }, OtherRecord]

wait for a bare figure:
  step: "wait: { text: '#1' }"
  was: { tag: td, text: "#1", caption: Job, xpath: "/tr[1]/td[1]" }
  moved:
    - [{ text: "1" }, Same]
    - [{ text: "1", caption: Delayed }, unsure OtherMessage]

figure in a tile:
  step: "read: { css: b, within: { css: .tile, has_text: Open tickets }, into: open }"
  was: { tag: b, text: "4", record: [Open tickets, "4"] }
  beside: [{ heading: Tickets }]
  moved:
    - [{ record: [Open, "4"] }, unsure OtherTitle]
    - [{ record: [Closed, "4"] }, OtherRecord]
    - [{ record: [Tickets, "4"] }, OtherRecord]

total that stood alone:
  step: "read: { css: '#total', into: total }"
  was: { tag: p, text: "Processed: 6", caption: Processed }
  moved:
    - [{ text: "6" }, Same]
    - [{ text: "6", record: [worker, Online, "6"], xpath: "/tbody[1]/tr[1]/td[3]" }, unsure OtherHeading]
    - [{ role: textbox, text: "", content: "6" }, Typed]
    - [{ role: textbox, text: "", content: "6", is_output: true }, Same]
    - [{ role: textbox, text: "", content: "6", is_output: true, caption: "" }, Typed]

last message:
  step: "read: { css: .message, nth: -1, into: last }"
  was: { tag: p, text: Hello, record: [Hello], place: 2 }
  moved:
    - [{ tag: span, place: 3 }, Same]
    - [{ has_later_peers: true }, OtherRecord]

list with no heading:
  step: "read: { css: .file, all: true, into: files }"
  was: { tag: li, text: notes, record: [notes] }
  moved:
    - [{ text: Running, record: [Running], is_in_navigation: true }, unsure OtherValue]

button of the last row:
  step: "click: { role: button, name: Archive, nth: -1 }"
  was: { tag: button, is_button: true, name: Archive, record: [Memo, Archive] }
  wrote: true
  moved:
    - [{ record: [Note, Archive] }, Same]
    - [{ record: [] }, OtherRecord]

status that stood alone:
  step: "read: { css: '#state', into: state }"
  was: { tag: p, id: state, text: Operational, heading: Status }
  moved:
    - [{ id: "", tag: span }, Same]
    - [{ id: "", tag: span, is_one_of_several: true }, unsure OtherValue]

wait for a stage:
  step: "wait: { css: .badge, has_text: Deployed }"
  was: { tag: span, text: Deployed }
  moved:
    - [{ tag: li }, Same]
    - [{ tag: li, is_one_of_several: true }, unsure OtherMessage]

value under its record's name:
  step: "read: { css: '#state', into: state }"
  was: { tag: dd, text: In stock, caption: State, heading: Mug }
  moved:
    - [{ heading: About the Mug }, Same]
    - [{ heading: Map }, unsure OtherHeading]

figure that has moved into a row:
  step: "read: { css: '#sales', into: sales }"
  was: { tag: dd, text: "870", caption: Sales }
  moved:
    - [{ record: [Costs, "310", Sales, "870"], xpath: "/tbody[1]/tr[1]/td[2]" }, Same]
    - [{ text: "950", record: [Sales, "950", "–"], xpath: "/tbody[1]/tr[1]/td[1]" }, unsure OtherHeading]

button that confirmed:
  step: "click: { role: button, name: 'Yes, reboot' }"
  was: { tag: button, is_button: true, name: "Yes, reboot", heading: Are you sure?, followed_press: true }
  wrote: true
  beside: [{ name: Reboot, heading: Servers }]
  moved:
    - [{ name: Reboot }, unsure Reworded]
    - [{ name: Reboot, heading: SERVERS }, Neighbour]
    - [{ name: Reboot, followed_press: false }, Neighbour]

figure in the row of an input:
  step: "read: { css: .stock, within: { role: row, has_text: '{{ item }}' }, into: stock }"
  was: { tag: td, text: "7", caption: Stock, record: [Mug, "7", "$4"] }
  moved:
    - [{ record: [], heading: Mug }, Same]
    - [{ record: [], heading: Item }, OtherRecord]

button of the form that was just filled in:
  step: "click: { css: '#save' }"
  was: { tag: button, is_button: true, name: Save, submits: true, heading: Settings, neighbor_text: Nickname }
  wrote: true
  field_before: { xpath: "/form[1]/input[1]" }
  moved:
    - [{ xpath: "/form[1]/div[1]/button[2]", neighbor_text: Cancel }, Same]
    - [{ xpath: "/form[1]/button[2]", namesakes: 1 }, unsure Displaced]
    - [{ xpath: "/form[1]/button[2]", neighbor_text: Credit, form: POST /credit }, unsure Displaced]
    - [{ xpath: "/form[1]/button[1]", heading: Profile, outer_headings: [Settings] }, Same]
    - [{ xpath: "/form[2]/button[1]", neighbor_text: Cancel }, unsure Displaced]
    - [{ xpath: "/form[1]/button[2]", heading: Billing }, unsure Displaced]

button in the row of a name with a digit:
  step: "click: { text: Restart, within: { role: row, has_text: db1 } }"
  was: { tag: button, is_button: true, name: Restart, record: [db1, none, Restart] }
  moved:
    - [{ record: [db1, up, Restart] }, Same]
    - [{ record: [none, db1, Restart] }, Same]
    - [{ record: [Server db1, Restart] }, unsure Displaced]
    - [{ record: [Replica of db1, Restart] }, unsure Displaced]
    - [{ record: [db1-prod, none, Restart] }, OtherRecord]
    - [{ record: [db1 replica, none, Restart] }, OtherRecord]
    - [{ record: [live, db1, Restart] }, unsure Displaced]

button in the row of a number:
  step: "click: { text: Ship, within: { role: row, has_text: '1042' } }"
  was: { tag: button, is_button: true, name: Ship, record: ["1042", Ship] }
  moved:
    - [{ record: ["Order #1042", Paid, Ship] }, unsure Displaced]
    - [{ record: [1042-B, Ship] }, OtherRecord]

button in a list of one card:
  step: "click: { testid: restart }"
  was: { tag: button, is_button: true, name: Restart, record: [Running, staging, 3 h, Restart] }
  moved:
    - [{ testid: again }, Same]
    - [{ record: [Running, live, 3 h, Restart] }, unsure Displaced]

icon that another button had too:
  step: "click: { testid: star }"
  was: { tag: button, is_button: true, icon: icon }
  beside: [{ icon: icon }]
  moved:
    - [{ testid: "" }, unsure Displaced]

field with a common placeholder:
  step: "fill: { css: '#price', value: '49' }"
  was: { tag: input, role: textbox, input_type: number, name: Price, placeholder: "0.00", field_name: price }
  moved:
    - [{ field_name: amount }, Same]
    - [{ input_type: tel }, Same]
    - [{ input_type: tel, field_name: phone }, OtherKindOfField]
    - [{ name: Shipping, field_name: shipping }, unsure Reworded]
    - [{ name: "0.00", field_name: shipping }, unsure Reworded]

list under a page's title:
  step: "read: { css: li, all: true, into: orders }"
  was: { tag: li, text: Kettle, heading: Orders }
  moved:
    - [{ heading: Order history }, unsure OtherHeading]
    - [{ heading: Order history, outer_headings: [Account] }, Aside]
    - [{ heading: Recently viewed }, Aside]

message that is named by a part:
  step: "wait: { css: .alert, has_text: was queued }"
  was: { tag: p, text: Job 12 was queued for tonight }
  moved:
    - [{ text: Job 43 was queued for tonight }, Same]
    - [{ text: Job 43 was queued }, unsure OtherMessage]
    - [{ text: "Job 43 was queued for tonight, then dropped" }, unsure OtherMessage]
    - [{ text: "Job 43 was queued, with errors" }, BadNews]
    - [{ text: "Job 43 was queued, with 0 errors" }, unsure OtherMessage]

row that is waited for:
  step: "wait: { css: '#list tr', has_text: '{{ item }}' }"
  was: { tag: tr, role: row, text: Mug Paid, record: [Mug, Paid] }
  moved:
    - [{ text: Mug Paid Lima, record: [Mug, Paid, Lima] }, Same]
    - [{ text: Mug Offen Lima, record: [Mug, Offen, Lima] }, unsure OtherMessage]

result under a heading:
  step: "read: { css: pre, into: result }"
  was: { tag: pre, text: "42 rows", heading: Result }
  moved:
    - [{ tag: textarea, role: textbox, is_output: true }, Same]
    - [{ tag: textarea, role: textbox, is_output: true, caption: Result, heading: Convert }, Same]
    - [{ tag: textarea, role: textbox, is_output: true, caption: Query }, Typed]
    - [{ text: "3", caption: Result, heading: "", is_in_navigation: true }, unsure OtherHeading]

figure beside another tile:
  step: "read: { css: '#errors', into: errors }"
  was: { tag: div, text: "12", caption: Errors, record: [Errors, "12"] }
  beside: [{ caption: Requests }]
  moved:
    - [{ text: "70", caption: "", record: [Requests, "70", Last hour] }, OtherLabel]
    - [{ text: "Errors: 12", record: [] }, Same]
    - [{ text: "Errors: 12 failed to load", record: [] }, BadNews]

button with a number in brackets:
  step: "click: { css: '#pay' }"
  was: { tag: button, role: button, name: Pay with Visa (4242), is_button: true, clickable: true }
  wrote: true
  moved:
    - [{ id: go }, Same]
    - [{ name: Pay with Visa (1881) }, unsure Displaced]

heading of a page behind a sign-in:
  step: "wait: { role: heading, name: Mon espace }"
  was: { tag: h1, role: heading, name: Mon espace, text: Mon espace }
  moved:
    - [{ tag: h6, is_in_navigation: true }, Same]
    - [{ tag: div, role: generic }, Same]
    - [{ tag: a, role: link, clickable: true, href: /espace, caption: Connexion }, unsure OtherMessage]
    - [{ tag: span, role: generic, is_in_navigation: true }, unsure OtherMessage]

figure that was in no card:
  step: "read: { css: '#stock', into: stock }"
  was: { tag: dd, text: "14", caption: Bestand, heading: Kessel }
  beside: [{ caption: Preis }]
  moved:
    - [{ text: "31", record: [Bestand, "31", heute] }, Same]
    - [{ text: "31", record: [Preis, "98 €", Bestand, "31"] }, Same]
    - [{ text: "31", record: [Kessel, Bestand, "31"] }, Same]
    - [{ record: [Lager, Bestand, "14"] }, Same]
    - [{ text: "31", record: [Teekanne, Preis, "22 €", Bestand, "31"] }, unsure OtherHeading]
