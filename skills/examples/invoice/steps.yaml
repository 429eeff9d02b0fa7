steps:
  - open: "{{ base_url }}/"
  - use: examples/sign-in
    unless: { text: Sign out }
  - download: { role: link, name: PDF, within: { role: row, has_text: "{{ month }}" }, into: invoice }
