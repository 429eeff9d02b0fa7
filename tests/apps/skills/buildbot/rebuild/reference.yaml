# A build that was run again has no Rebuild button any more, so this takes its newest rerun.
steps:
  - open: "{{ base_url }}/#/builders"
  - click: { css: "#buttonCloseUpdateBrowser" }
    optional: true
  - click: { role: link, name: lint }
  - click: { role: link, name: { matches: "^main" }, nth: 1, within: { role: table } }
  - click: { role: button, name: Rebuild }
  - wait: { url: '/builds/([2-9]|\d\d+)$' }
  - read: { css: .bb-topbar-navbar-elements, into: build }
