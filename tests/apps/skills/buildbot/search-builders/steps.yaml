steps:
  - open: "{{ base_url }}/#/builders"
  - click: { css: "#buttonCloseUpdateBrowser" }
    optional: true
  - fill: { placeholder: Search for builders, value: "{{ builder }}" }
  - wait: { role: link, name: deploy, state: hidden }
  - read: { css: "table td:first-child a", all: true, into: names }
