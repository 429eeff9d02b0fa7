steps:
  - open: "{{ base_url }}/"
  - fill: { css: input.search-input, value: "{{ invoice }}" }
  - click: { text: "Invoice {{ invoice }}" }
  - click: { text: Attachments }
  - read: { css: .panel-attachments a, all: true, into: files }
