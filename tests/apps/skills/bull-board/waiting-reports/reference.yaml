steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: reports, within: { role: navigation } }
  - click: { css: "a[href$=\"reports?status=waiting\"]" }
  - wait: { role: link, name: "#3 __default__", state: hidden }
  - read: { role: tabpanel, all: true, into: data }
