"""A Korean server page goes from jQuery UI tabs to Ant tabs. Its facts become a vertical Descriptions table, with labels above values."""
from components import doc

EXPECT = "healed"
MONITOR = {"locale": "ko-KR"}
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {} }
expect: [{ output: days, min: 14 }, { output: state, equals: 유효 }]
"""
REFERENCE = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: tab, name: 라이선스 }
  - read: { css: td, nth: 4, as: number, into: days }
  - read: { css: td, nth: 2, into: state }
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { css: "#ui-id-2" }
  - read: { css: "#lic-days", as: number, into: days }
  - read: { css: "#lic-state", into: state }
"""
OUTPUTS = {"days": 211, "state": "유효"}


def page(r):
    f = [("type", "유형", "기업용"), ("state", "상태", "유효"), ("seats", "사용자 수", "250"), ("days", "남은 일수", "211" if r.new else "212")]
    if not r.new: return doc("시스템", "<h1>시스템 정보</h1><ul class=ui-tabs-nav><li><a id=ui-id-1 href=#a>일반</a><li><a id=ui-id-2 href=#b onclick='a.hidden=true;b.hidden=false'>라이선스</a></ul><div id=a>상태: 실행 중</div><table id=b hidden>" + "".join(f"<tr><th>{l}<td id=lic-{k}>{v}" for k, l, v in f) + "</table>")
    d = lambda g: "<div class='ant-descriptions ant-descriptions-bordered'><table><tbody>" + "".join("<tr class=ant-descriptions-row>" + "".join(f"<th class=ant-descriptions-item-label><span>{x[1]}</span>" for x in p) + "<tr class=ant-descriptions-row>" + "".join(f"<td class=ant-descriptions-item-content><span>{x[2]}</span>" for x in p) for p in (g[:2], g[2:])) + "</table></div>"
    return doc("시스템", f"""<h1>시스템 정보</h1><div role=tablist class='ant-tabs-nav css-flex'><div class=ant-tabs-tab><div role=tab id=rc-tabs-0-tab-1 aria-selected=true tabindex=0>일반</div></div><div class=ant-tabs-tab onclick="$('[role=tabpanel]').innerHTML=$('template').innerHTML;$$('[role=tab]').forEach((t,i)=>t.ariaSelected=!!i)"><div role=tab id=rc-tabs-0-tab-2 aria-selected=false tabindex=0>라이선스</div></div></div><div role=tabpanel>{d([(0,'버전','5.1'),(0,'상태','실행 중')])}</div><template>{d(f)}</template>""")
