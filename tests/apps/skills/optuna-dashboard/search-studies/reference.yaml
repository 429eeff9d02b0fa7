steps:
  - open: "{{ base_url }}/"
  - fill: { placeholder: Search study, value: price }
  - wait: { role: link, name: { matches: churn-model }, state: hidden }
  - read: { css: a h5, all: true, into: studies }
