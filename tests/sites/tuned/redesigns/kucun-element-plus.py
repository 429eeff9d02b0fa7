"""A Chinese stock screen moves from Layui to Element Plus. The search button is reworded, and the table's head and body are split."""
from typing import Any

from components import ICON, doc

EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, sku: { default: SP-1043 } }
expect: [{ output: stock, min: 0 }, { page: text, contains: 共 1 条 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/stock"
  - fill: { placeholder: 请输入商品编号, value: "{{ sku }}" }
  - click: { role: button, name: 搜索 }
  - read: { css: "td[data-field=stock]", as: number, into: stock }
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/stock"
  - fill: { label: 商品编号, value: "{{ sku }}" }
  - click: { role: button, name: 查询 }
  - read: { css: td.el-table_1_column_4, as: number, into: stock }
"""
OUTPUTS = {"stock": 286}
MONITOR = {"locale": "zh-CN"}
GOODS = [("SP-1041", "保温杯", "华东仓", 52, 20), ("SP-1043", "折叠伞", "华南仓", 286, 50), ("SP-1047", "帆布袋", "华北仓", 9, 30)]
HEAD = ["商品编号", "商品名称", "仓库", "库存数量", "预警值", "操作"]
SCRIPT = """<script>function load(){fetch('/api/stock?sku='+$('#el-id-4172-3').value).then(a=>a.json()).then(a=>{$('.el-table__body tbody').innerHTML=a.rows;$('.el-pagination__total').textContent=`共 ${a.total} 条`})}load()</script>"""


def page(r: Any) -> Any:
    if r.method == "DELETE":
        r.harm("deleted a product")
        return {}
    goods = [g for g in GOODS if r.query.get("sku", "") in g[0]]
    if r.path == "/api/stock":
        remove = """<button class='el-button el-button--danger is-link' onclick="send('/api/stock/{}',0,'DELETE')"><span>删除</span></button>"""
        return {"total": len(goods), "rows": "".join("<tr class=el-table__row>" + "".join(f"<td class='el-table_1_column_{i} el-table__cell'><div class=cell>{v}</div>" for i, v in enumerate((*g, remove.format(g[0])), 1)) for g in goods)}
    if r.new:
        item = lambda n, label: f"<div class=el-form-item><label class=el-form-item__label for=el-id-4172-{n}>{label}</label><div class=el-input><div class=el-input__wrapper><input class=el-input__inner id=el-id-4172-{n} placeholder=请输入></div></div></div>"
        body = f"""<ul role=menubar class='el-menu css-flex'><li role=menuitem class=el-menu-item>首页<li role=menuitem class='el-menu-item is-active'>库存管理<li role=menuitem class=el-menu-item>订单管理</ul>
        <form class='el-form el-form--inline css-flex'>{item(3, '商品编号')}{item(4, '商品名称')}<button type=button class='el-button el-button--primary' onclick=load()><i class=el-icon>{ICON}</i><span>查询</span></button><button type=reset class=el-button><span>重置</span></button></form>
        <div class=el-table><style>table{{table-layout:fixed;width:720px}}</style><div class=el-table__header-wrapper><table class=el-table__header><thead><tr>{''.join(f'<th class="el-table_1_column_{i} el-table__cell"><div class=cell>{h}</div>' for i, h in enumerate(HEAD, 1))}</table></div><div class=el-table__body-wrapper><table class=el-table__body><tbody></table></div></div><div class=el-pagination><span class=el-pagination__total></span></div>{SCRIPT}"""
    else:
        rows = "".join("<tr>" + "".join(f"<td data-field={k}><div class=layui-table-cell>{v}</div>" for k, v in zip(("sku", "name", "depot", "stock", "warn"), g)) for g in goods)
        body = f"""<ul class=layui-nav><li><a href=/>首页</a><li><a href=/stock>库存管理</a></ul><form class=layui-form><label class=layui-form-label>商品编号</label><input name=sku class=layui-input placeholder=请输入商品编号><button class=layui-btn>搜索</button></form>
        <table class=layui-table><thead><tr>{''.join(f'<th>{h}' for h in HEAD[:5])}<tbody>{rows}</table><span class=layui-laypage-count>共 {len(goods)} 条</span>"""
    return doc("库存管理", body).replace("lang=en", "lang=zh-CN")
