steps:
  - open: "{{ base_url }}/?query={{ query | urlencode }}"
  - click: { css: .graphiql-execute-button }
  - click: { role: button, name: Show History }
  - read: { css: .graphiql-history-item-label, all: true, into: history }
