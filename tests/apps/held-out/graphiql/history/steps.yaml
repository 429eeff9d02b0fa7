steps:
  - open: "{{ base_url }}/?query={{ query | urlencode }}"
  - click: { css: .execute-button }
  - click: { role: button, name: History }
  - read: { css: .history-label, all: true, into: history }
