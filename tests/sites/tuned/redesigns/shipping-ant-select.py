"""A quote form gets an Ant select (an input under a span, options in a portal), a number input and a Statistic."""
from components import doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, country: { default: Norway } }
expect: [{ output: total, min: 20, max: 60 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - select: { label: Destination, value: "{{ country }}" }
  - fill: { css: "#weight", value: "3" }
  - click: { text: Get quote }
  - read: { css: "#quote-total", as: number, into: total }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: .ant-select }
  - click: { css: .ant-select-item, has_text: "{{ country }}" }
  - fill: { role: spinbutton, value: "3" }
  - click: { text: Get a quote }
  - read: { css: .ant-statistic-content, nth: 2, as: number, into: total }
"""
OUTPUTS = {'total': 31}


def page(r):
    if r.path == "/quote":
        base = {"Denmark": 2, "Norway": 9, "Sweden": 3}[r.query["to"]] * int(r.query.get("kg", 1))
        return {"base": base, "total": base + 4}
    if r.new:
        return doc("Quote", """<main><h1>Shipping quote</h1><div class=ant-form-item><label for=rc_select_0>Destination</label>
        <div class="ant-select css-1p3hq3p" style="position:relative;width:200px;height:30px;border:1px solid" onclick=drop(this)><div class=ant-select-selector><span class=ant-select-selection-search><input id=rc_select_0 type=search role=combobox readonly aria-haspopup=listbox aria-expanded=false aria-controls=rc_select_0_list style="opacity:0;position:absolute;inset:0"></span><span class=ant-select-selection-item style="position:relative;display:block;height:30px">Denmark</span></div></div></div>
        <div class=ant-form-item><label for=":r1:">Weight (kg)</label><div class=ant-input-number><input id=":r1:" role=spinbutton class=ant-input-number-input></div></div>
        <button class="ant-btn ant-btn-primary" onclick=quote()><span>Get a quote</span></button><div class="ant-row css-flex"></div></main>
        <script>function drop(el){const b=el.getBoundingClientRect();if($('.css-pop'))return;rc_select_0.ariaExpanded=true;const d=portal(`<div class="ant-select-dropdown css-pop" style="top:${b.bottom}px;left:${b.left}px"><div role=listbox id=rc_select_0_list style="height:0;width:0;overflow:hidden;padding:0"><div role=option aria-label=Denmark>Denmark</div><div role=option aria-label=Norway>Norway</div></div>${['Denmark','Norway','Sweden'].map(c=>`<div class="ant-select-item ant-select-item-option" title=${c}><div class=ant-select-item-option-content>${c}</div></div>`).join('')}</div>`);
        d.onclick=e=>{const o=e.target.closest('[title]');if(o)$('.ant-select-selection-item').textContent=o.title;rc_select_0.ariaExpanded=false;d.remove()}}
        function quote(){fetch(`/quote?to=${$('.ant-select-selection-item').textContent}&kg=${$('[role=spinbutton]').value}`).then(r=>r.json()).then(a=>$('.ant-row').innerHTML=[['Freight',a.base],['Total',a.total]].map(([k,v])=>`<div class=ant-statistic><div class=ant-statistic-title>${k}</div><div class=ant-statistic-content><span class=ant-statistic-content-prefix>€</span><span class=ant-statistic-content-value><span>${v}</span><span>.00</span></span></div></div>`).join(''))}</script>""")
    return doc("Quote", """<div class=container><h1>Shipping quote</h1><label for=to>Destination</label><select id=to><option>Denmark<option>Norway<option>Sweden</select><label for=weight>Weight in kg</label><input id=weight type=number>
    <button class="btn btn-primary" onclick="fetch(`/quote?to=${to.value}&kg=${weight.value}`).then(r=>r.json()).then(a=>out.innerHTML=`<p>Freight: <b id=quote-base>€${a.base}.00</b><p>Total: <b id=quote-total>€${a.total}.00</b>`)">Get quote</button><div id=out class=well></div></div>""")
