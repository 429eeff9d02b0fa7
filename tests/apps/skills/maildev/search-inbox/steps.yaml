steps:
  - open: "{{ base_url }}/"
  - fill: { placeholder: Search, value: "{{ query }}" }
  - wait: { text: Welcome to Acme, state: hidden }
  - read: { css: .email-list .title, all: true, into: subjects }
