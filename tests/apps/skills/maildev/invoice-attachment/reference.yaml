steps:
  - open: "{{ base_url }}/"
  - fill: { testid: search-input, value: "{{ invoice }}" }
  - click: { text: "Invoice {{ invoice }}" }
  - read: { testid: email-attachment, all: true, into: files }
