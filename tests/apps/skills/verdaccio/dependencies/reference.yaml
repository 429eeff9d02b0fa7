steps:
  - open: "{{ base_url }}/"
  - click: { text: acme-ui-kit }
  - click: { testid: dependencies-tab }
  - read: { role: button, name: { matches: ': \^' }, all: true, into: dependencies }
