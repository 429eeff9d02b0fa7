steps:
  - open: "{{ base_url }}/"
  - click: { css: "#n2 rect.node", count: 2 }
  - fill: { css: "#node-input-name", value: "{{ name }} {{ unique }}" }
  - click: { css: "#node-dialog-ok" }
  - click: { css: "#btn-deploy" }
  - wait: { text: Successfully deployed }
  - open: "{{ base_url }}/"
  - read: { css: "#n2 .node_label", into: label }
