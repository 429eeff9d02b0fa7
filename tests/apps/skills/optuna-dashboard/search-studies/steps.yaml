steps:
  - open: "{{ base_url }}/"
  - fill: { placeholder: Search study, value: price }
  - wait: { text: churn-model, state: hidden }
  - read: { css: tbody a, all: true, into: studies }
