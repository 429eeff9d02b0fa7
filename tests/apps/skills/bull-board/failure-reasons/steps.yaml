steps:
  - open: "{{ base_url }}/"
  - click: { css: .menu-item.failed, within: { css: section, has_text: payments } }
  - wait: { role: button, name: Retry all }
  - read: { css: tbody tr, all: true, into: jobs }
