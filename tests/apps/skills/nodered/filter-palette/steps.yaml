steps:
  - open: "{{ base_url }}/"
  - wait: { text: tick }
  - fill: { css: "#palette-search input", value: "{{ type }}", typed: true }
  - wait: { css: "#palette_node_inject", state: hidden }
  - read: { css: .palette_node .palette_label, all: true, into: nodes }
