"""A Chinese attendance system moves from Element to Ant Design, which also spaces out a button's two characters."""
EXPECT = "healed"
MONITOR = {"locale": "zh-CN"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, staff: { default: T002 } }
expect: [{ output: cells, contains: "{{ staff }}" }, { output: cells, count: 3 }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - fill: { css: .el-input__inner, value: "{{ staff }}" }
  - click: { css: .el-button--primary }
  - read: { css: .el-table__row td, all: true, into: cells }
"""
REFERENCE = STEPS.replace("el-input__inner", "ant-input").replace("el-button--primary", "ant-btn-primary").replace("el-table__", "ant-table-")
OUTPUTS = {"cells": ["T002", "测试部", "21"]}
STAFF = [["T001", "财务部", "19"], ["T002", "测试部", "21"]]
SCRIPT = """<script>async function query() {
  const {data} = await (await fetch('/api/attendance?no=' + document.querySelector('input').value)).json();
  rows.innerHTML = data.map(row => `<tr class=${rows.dataset.row}><td>${row.join('<td>')}`).join('');
}</script>"""


def page(r):
    if r.path == "/api/attendance":
        return {"code": 200, "data": [row for row in STAFF if r.query.get("no", row[0]) == row[0]]}
    if r.new:
        bar = """<span class=ant-input-affix-wrapper><input class=ant-input placeholder=请输入工号></span>
        <button class="ant-btn ant-btn-default" type=reset><span>重 置</span></button>
        <button class="ant-btn ant-btn-primary"><span>查 询</span></button>"""
    else:
        bar = """<div class=el-input><input class=el-input__inner placeholder=请输入工号></div>
        <button class="el-button el-button--primary"><span>查询</span></button><button class=el-button type=reset><span>重置</span></button>"""
    return f"""<!doctype html><html lang=zh-CN><title>考勤管理</title><h1>考勤记录</h1><form onsubmit="query(); return false">{bar}</form>
    <table><thead><tr><th>工号<th>部门<th>出勤天数<tbody id=rows data-row={'ant-table-row' if r.new else 'el-table__row'}></table>{SCRIPT}"""
