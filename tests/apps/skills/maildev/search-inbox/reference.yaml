steps:
  - open: "{{ base_url }}/"
  - fill: { placeholder: Search emails..., value: "{{ query }}" }
  - wait: { text: Welcome to Acme, state: hidden }
  - read: { testid: email-list-item, all: true, into: subjects }
