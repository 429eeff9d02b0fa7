steps:
  - open: "{{ base_url }}/"
  - wait: { text: Orders, nth: 1 }
  - click: { css: "#btn-sidemenu" }
  - click: { text: Search flows }
  - fill: { placeholder: Search your flows, value: "{{ name }}", typed: true }
  - read: { css: .red-ui-search-result-node-label, all: true, into: found }
