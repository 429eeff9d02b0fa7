# The field now takes only a number, in tasks a second, so it cannot hold 100/m.
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: worker@shop }
  - click: { role: tab, name: Limits }
  - fill: { role: spinbutton, nth: 1, within: { role: row, has_text: "{{ task }}" }, value: 2 }
  - click: { role: button, name: Apply, within: { role: row, has_text: "{{ task }}" } }
  - read: { css: "#alert-container", into: message }
