steps:
  - open: "{{ base_url }}/admin/"
  - fill: { placeholder: Enter your username, value: admin }
  - fill: { placeholder: Enter password, value: "{{ password }}" }
  - click: { role: button, name: Sign in }
  - click: { role: link, name: { matches: Pages created in Acme } }
  - click: { role: link, name: Add child page }
  - fill: { css: "#id_title", value: "News {{ unique }}", typed: true }
  # The slug is filled in a moment after the title.
  - wait: 1s
  - click: { role: button, name: More actions }
  - click: { role: button, name: Publish }
  - open: "{{ base_url }}/news-{{ unique | lower }}/"
  - read: { role: heading, into: heading }
