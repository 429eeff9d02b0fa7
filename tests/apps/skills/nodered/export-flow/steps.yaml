steps:
  - open: "{{ base_url }}/"
  - wait: { text: tick }
  - click: { css: "#btn-sidemenu" }
  - hover: { css: "#menu-item-export" }
  - click: { css: "#menu-item-export-clipboard" }
  - read: { css: "#clipboard-export", into: json }
