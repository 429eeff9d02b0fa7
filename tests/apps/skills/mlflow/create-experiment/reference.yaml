steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Experiments }
  - click: { role: button, name: Create }
  - fill: { label: Experiment Name, value: "trial-{{ unique }}" }
  - click: { role: button, name: Create, within: { role: dialog } }
  - read: { role: link, has_text: "trial-{{ unique }}", within: { role: navigation, name: Breadcrumb }, into: heading }
