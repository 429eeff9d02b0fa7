steps:
  - open: "{{ base_url }}/"
  - click: { css: "[title='New Experiment']" }
  - fill: { label: Experiment Name, value: "trial-{{ unique }}" }
  - click: { role: button, name: Save }
  - read: { role: heading, has_text: trial-, into: heading }
