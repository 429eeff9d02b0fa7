steps:
  - open: "{{ base_url }}/backups/"
  - click: { role: link, name: Restoring, within: { css: .md-sidebar--secondary } }
  - read: { css: .admonition.warning, into: warning }
